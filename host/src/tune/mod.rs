//! Learning a kernel across tasks.
