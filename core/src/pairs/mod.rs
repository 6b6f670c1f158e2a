//! Counts of close pairs, and the choice of a kernel from them.
