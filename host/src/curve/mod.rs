//! Probabilistic Lipschitzness curves.
