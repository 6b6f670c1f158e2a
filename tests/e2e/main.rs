//! End-to-end tests of the `askless` command, as one binary so that it links once.

mod boards;
mod command;
mod export;
mod fuzz;
mod input;
mod kernels;
mod label;
mod layers;
mod pty;
mod readme;
mod replay;
mod reports;
mod reproduce;
mod support;
mod windows;
