//! Labeling a log that has no labels.
