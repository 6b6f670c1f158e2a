//! Kernels and the distances that they induce.
