//! From raw readings to decisions: window, scale, labeler and pair counters, under one profile.
