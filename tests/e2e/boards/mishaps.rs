//! Boards that are not there, do not answer or do not suit, and commands that are cut short.

use std::{
    fs::File,
    io::Read,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use askless::board::Board;
use rustix::process::{Pid, Signal, kill_process};
use serialport::{SerialPort, TTYPort};

use crate::support::{BINARY, Scratch, watch};

/// Far more than any of this takes, and far less than the stand-in for QEMU would last.
const SOON: Duration = Duration::from_secs(30);

fn with_log() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("log.csv", watch(50));
    scratch
}

#[test]
fn what_cannot_be_verified_is_refused_with_the_reason() {
    let scratch = with_log();
    scratch.write("bad.csv", "x,label\n1,a\n2,\n").write("text.elf", "no program");
    std::fs::copy(Board::Sifive.build().unwrap(), scratch.path("sifive.elf")).unwrap();
    for (arguments, reason) in [
        ("bad.csv", "line 3"),
        ("log.csv --window 100", "give a smaller --window"),
        ("log.csv --method batch-dyadic", "only nearest, dyadic and plal"),
        ("log.csv --board mps2 --port here", "not both"),
        ("log.csv --firmware text.elf", "--firmware needs --board"),
        ("log.csv --board mps2 --firmware none.elf", "none.elf"),
        ("log.csv --board mps2 --firmware text.elf", "not an ELF file for mps2"),
        ("log.csv --board mps2 --firmware sifive.elf", "not an ELF file for mps2"),
        ("log.csv --board sifive --firmware sifive.elf --memory 16KiB", "the profile needs 16"),
        ("log.csv --port log.csv", "cannot open it as a serial port"),
    ] {
        let said = scratch.refusal(&format!("verify {arguments}"));
        assert!(said.contains(reason), "{arguments}: {said}");
    }
}

#[test]
fn a_silent_board_is_given_up_on() {
    let (_cable, terminal) = TTYPort::pair().unwrap();
    let began = Instant::now();
    let said = with_log().refusal(&format!("verify log.csv --port {}", terminal.name().unwrap()));
    assert!(
        said.contains("no reply in 6s; check that it is on") && began.elapsed() < SOON,
        "{said}"
    );
}

/// `verify`, with a shell script in place of QEMU.
fn with_stand_in(scratch: &Scratch, script: &str) -> Command {
    // A shell writes it: a file that this process has open cannot be run by a sibling's child.
    let make =
        r#"mkfifo alive && printf '#!/bin/sh\n%s\n' "$0" >qemu-system-riscv32 && chmod +x qemu*"#;
    let made = Command::new("sh").args(["-c", make, script]).current_dir(scratch.path("")).status();
    assert!(made.unwrap().success());
    let mut command = Command::new(BINARY);
    command.args(["verify", "log.csv", "--board", "sifive", "--firmware"]);
    command.arg(Board::Sifive.build().unwrap()).current_dir(scratch.path(""));
    command.env("PATH", format!("{}:/usr/bin:/bin", scratch.path("").display()));
    command
}

#[test]
fn a_qemu_that_fails_is_quoted() {
    let scratch = with_log();
    let output = with_stand_in(&scratch, "echo no such machine >&2").output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(2) && said.contains("(no such machine)"), "{said}");
}

#[test]
fn qemu_ends_however_the_command_does() {
    for signal in [Some(Signal::INT), Some(Signal::TERM), Some(Signal::KILL), None] {
        let scratch = with_log();
        let mut command = with_stand_in(&scratch, "exec sleep 90 3>alive");
        let mut askless = command.stderr(Stdio::null()).spawn().unwrap();
        // The pipe opens when the stand-in has started, and ends when it has.
        let (mut alive, began) = (File::open(scratch.path("alive")).unwrap(), Instant::now());
        if let Some(signal) = signal {
            kill_process(Pid::from_child(&askless), signal).unwrap();
        }
        alive.read_to_end(&mut Vec::new()).unwrap();
        assert!(began.elapsed() < SOON && !askless.wait().unwrap().success(), "{signal:?}");
    }
}
