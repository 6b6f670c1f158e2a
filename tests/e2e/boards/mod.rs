//! The firmware on emulated boards. These tests fail where QEMU or a target is missing.

mod device;
mod lab;
mod minimal;
mod mishaps;
mod power;
mod releases;
mod verify;
