//! From a sensor's readings to decisions.

mod scale;
mod window;

pub use scale::{Range, Scaler};
pub use window::{Window, WindowShape};
