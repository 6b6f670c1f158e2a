//! Boards and saves of other releases.

use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use askless::board::Board;
use askless_core::{
    Label, Ticket,
    wire::{self, Origin, Reply, Request},
};

use super::lab::{Lab, rewritten, thermometer};
use crate::support::{in_repository, tones, watch};

fn frozen_flash() -> Vec<u8> {
    fs::read(in_repository("tests/fixtures/flash/nearest-v1.bin")).unwrap()
}

/// A board that speaks as the first release does, and how many requests it has not known.
///
/// That release has 14 requests and 9 replies. The line gives each later request a number that no
/// firmware knows, so the board replies `Refused(Unknown)` and ends the frame, as that one does.
fn first_release() -> (Lab, Arc<AtomicU32>) {
    let unknown = Arc::new(AtomicU32::new(0));
    let count = Arc::clone(&unknown);
    let lab = Lab::with_fault(Board::Microbit, move |frame, is_to_board| {
        rewritten(&frame, |old, new| {
            let kind = old[0];
            if !is_to_board {
                assert!(kind < 9, "the first release has no reply {kind}");
                return wire::put(&wire::take::<Reply<'_>>(old)?, new);
            }
            let request: Request<'_> = wire::take(old)?;
            count.fetch_add(u32::from(kind >= 14), Ordering::Relaxed);
            if kind < 14 { wire::put(&request, new) } else { wire::put(&127_u8, new) }
        })
    });
    (lab, unknown)
}

#[test]
fn every_command_drives_a_board_that_knows_only_the_first_releases_requests() {
    let (lab, unknown) = first_release();
    lab.scratch.write("p.toml", thermometer().to_toml()).write("watch.csv", watch(100));
    lab.scratch.write("log.csv", "celsius\n3\n30\n");
    assert!(lab.scratch.json(&lab.on("device status"))["load_error"].is_null());
    for command in [
        "device run log.csv --profile p.toml --out out.csv --samples 0",
        "device configure --profile p.toml",
        "device save",
        "device status",
        "verify watch.csv",
    ] {
        let (_, notes) = lab.scratch.run(&lab.on(command));
        assert!(!notes.contains("warning"), "{command}: {notes}");
    }
    assert!(unknown.load(Ordering::Relaxed) > 0);
}

#[test]
fn a_setting_that_the_firmware_lacks_is_refused_by_name_but_buttons_do_without_join() {
    let (lab, _) = first_release();
    lab.scratch.write("p.toml", thermometer().to_toml());
    let configure = |flags| lab.on(&format!("device configure --profile p.toml {flags}"));
    assert!(lab.scratch.run(&configure("--buttons 9")).1.contains("too old for join"));
    let before = lab.scratch.json(&lab.on("device status"));
    assert!(before["labeler"].is_object() && before["promise"].is_null(), "{before}");
    for (flags, names) in [
        ("--horizon 500", "horizon"),
        ("--follow", "follow"),
        ("--buttons 9 --join", "join"),
        ("--budget 1/9 --protect hot:20%", "budget or protect"),
    ] {
        let said = lab.scratch.refusal(&configure(flags));
        assert!(said.contains(&format!("its firmware is too old for {names};")), "{said}");
    }
    let said = lab
        .scratch
        .write("tones.csv", tones(300))
        .refusal(&lab.on("verify tones.csv --window 32 --bands 0"));
    assert!(said.contains("its firmware is too old for bands;"), "{said}");
    assert_eq!(lab.status(), before["labeler"]);
}

#[test]
fn the_microbit_resumes_the_first_releases_flash() {
    let lab = Lab::with_flash(&frozen_flash());
    let mut device = lab.device();
    let status = device.status().unwrap().unwrap();
    assert_eq!((status.origin, status.tally.samples), (Origin::Resumed, 1021));
    assert!(device.answer(Ticket::new(2_654_436_190), Some(Label::new(0))).unwrap());
}

#[test]
fn every_command_says_why_a_save_did_not_start_and_only_configure_replaces_it() {
    const WHY: &str = "the save in its flash cannot be opened: it is damaged";
    let mut flash = frozen_flash();
    flash[500] ^= 1;
    let lab = Lab::with_flash(&flash);
    lab.scratch.write("p.toml", thermometer().to_toml()).write("log.csv", "celsius\n3\n");

    for command in ["run log.csv --profile p.toml --out o", "counters --out c", "save"] {
        let said = lab.scratch.refusal(&lab.on(&format!("device {command}")));
        assert!(said.contains(WHY) && said.contains("askless device configure"), "{said}");
    }
    assert!(lab.scratch.run(&lab.on("device status")).0.contains(WHY));
    let status = lab.scratch.json(&lab.on("device status"));
    assert!(status["labeler"].is_null() && status["load_error"] == WHY, "{status}");

    lab.scratch.run(&lab.on("device configure --profile p.toml --no-save"));
    assert!(lab.scratch.refusal(&lab.on("device save")).contains("askless device configure"));
    assert!(lab.scratch.json(&lab.on("device status"))["load_error"] == WHY);

    assert!(lab.scratch.run(&lab.on("device configure --profile p.toml")).1.contains(WHY));
    let status = lab.scratch.json(&lab.on("device status"));
    assert!(status["labeler"]["saves"] == 1 && status["load_error"].is_null(), "{status}");
}
