//! `reproduce`.
