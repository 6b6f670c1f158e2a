//! The flags that say how to read a log.
