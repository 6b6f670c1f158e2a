//! The firmware on emulated boards. These tests fail where QEMU or a target is missing.

mod device;
mod lab;
mod late_oracle;
mod minimal;
mod mishaps;
mod power;
mod promise;
mod releases;
mod verify;
mod waiting;
