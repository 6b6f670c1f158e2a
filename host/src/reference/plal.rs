//! Batch PLAL on a dyadic tree.
