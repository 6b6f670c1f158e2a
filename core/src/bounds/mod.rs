//! The papers' intervals and bounds.
