//! Probabilistic Lipschitzness, counted pair by pair.
