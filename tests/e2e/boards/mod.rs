//! The firmware on emulated boards. These tests fail where an emulator or a target is missing.

mod c;
mod device;
mod lab;
mod late_oracle;
mod log;
mod minimal;
mod mishaps;
mod pico;
mod power;
mod promise;
mod releases;
mod resume;
mod story;
mod verify;
mod waiting;
