//! Plain batch versions of what the core does online, in `f64`.
//!
//! They share no logic with the core, which is what makes comparing the two worth something.

pub mod lipschitz;
pub mod plal;
