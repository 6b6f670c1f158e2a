//! Logs in every form that people have them.
