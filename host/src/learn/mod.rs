//! Learning from a labelled result.
