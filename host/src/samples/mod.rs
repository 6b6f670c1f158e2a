//! A log as a stream of feature vectors, and their ranges.
