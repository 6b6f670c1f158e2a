//! Power cuts on the emulated micro:bit, made by a watchpoint on its flash and a reset.

use std::thread;

use askless::board::{Board, Device};
use askless_core::{
    Decision, Label,
    wire::{Origin, Setup},
};
use serde_json::json;

use super::lab::{Control, Lab, STORE, temperatures, thermometer};

const PAGE: u32 = 1024;
const PAYLOAD: u32 = 48;

/// A debugger. The board stands still from the moment that it attaches.
struct Gdb(Control);

impl Gdb {
    fn send(&mut self, packet: &str) {
        self.0.send(&format!("+${packet}#{:02x}", packet.bytes().fold(0, u8::wrapping_add)));
    }

    fn receive(&mut self) -> String {
        self.0.until(b'$');
        self.0.until(b'#')
    }

    fn ask(&mut self, packet: &str) -> String {
        self.send(packet);
        self.receive()
    }

    fn word(&mut self, address: u32) -> u32 {
        u32::from_str_radix(&self.ask(&format!("m{address:x},4")), 16).unwrap().swap_bytes()
    }
}

fn stream(device: &mut Device, samples: usize) {
    for celsius in temperatures().take(samples) {
        if let Decision::Ask(ticket) = device.observe(&[celsius]).unwrap() {
            assert!(device.answer(ticket, Some(Label::new(u8::from(celsius > 20.0)))).unwrap());
        }
    }
}

#[test]
fn a_cut_during_a_save_leaves_the_old_state_or_the_new() {
    let lab = Lab::with_debugger(Board::Microbit);
    let mut device = lab.device();
    let mut setup = Setup::TETHERED;
    setup.save_seconds = Some(3600);
    device.configure(&thermometer().core().unwrap(), setup, None).unwrap();
    stream(&mut device, 100);
    device.save().unwrap();

    let mut gdb = Gdb(lab.control("gdb"));
    assert!(gdb.receive().starts_with('T'));
    let end = PAYLOAD + gdb.word(STORE + 8).next_multiple_of(16) + gdb.word(STORE + 12);
    let third_record = STORE + 2 * end.next_multiple_of(PAGE);

    // In the order of their writing: the payload, then the header, whose fifth word is the CRC.
    for offset in [PAYLOAD, (end / 2) & !3, (end - 1) & !3, 0, 12, 20] {
        let watchpoint = format!("2,{:x},4", third_record + offset);
        assert_eq!(gdb.ask(&format!("Z{watchpoint}")), "OK");
        gdb.send("c");
        stream(&mut device, 10);
        let new = device.status().unwrap().unwrap();
        let saving = thread::spawn(move || device.save());

        assert!(gdb.receive().contains("watch"));
        assert_eq!(gdb.ask(&format!("z{watchpoint}")), "OK");
        lab.qmp("system_reset", json!({}));
        gdb.send("c");
        assert!(saving.join().unwrap().unwrap_err().to_string().contains("it has restarted"));

        device = lab.device();
        let status = device.status().unwrap().unwrap();
        if offset == 20 {
            assert_eq!(
                (status.origin, status.state_checksum),
                (Origin::Resumed, new.state_checksum)
            );
        } else {
            assert_eq!(
                (status.origin, status.tally.samples, status.saves),
                (Origin::Reopened, 100, 2)
            );
        }
        gdb.0.send("\x03");
        assert!(gdb.receive().starts_with('T'));
    }
}

#[test]
fn each_unclean_boot_draws_its_own_seed() {
    let lab = Lab::new(Board::Microbit);
    lab.scratch.write("p.toml", thermometer().to_toml());
    lab.scratch.run(&lab.on("device configure --profile p.toml"));
    stream(&mut lab.device(), 1);
    let [first, second] = [(); 2].map(|()| {
        lab.qmp("system_reset", json!({}));
        lab.status()
    });
    assert_eq!((&first["origin"], &first["tally"]), (&json!("reopened"), &second["tally"]));
    assert_ne!(first["state_checksum"], second["state_checksum"]);
}
