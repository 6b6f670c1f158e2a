//! The smallest use: a labeler whose memory is a `static`, as it would be on a microcontroller.
//!
//!     cargo run -p askless-core --example smallest

use std::error::Error;

use askless_core::{Auditor, Decision, Label, Settings, kernel::Kernels};
use static_cell::ConstStaticCell;

const SETTINGS: Settings = {
    let mut settings = Settings::new(2);
    settings.memory = 2048;
    settings
};

static MEMORY: ConstStaticCell<[u64; SETTINGS.words()]> = ConstStaticCell::new([0; _]);

/// Stands for two sensors, each scaled to a byte.
fn read_sensors(tick: u32) -> [u8; 2] {
    [(tick * 37 % 251) as u8, (tick * 101 % 241) as u8]
}

/// Stands for whatever is too dear to consult every time.
fn oracle([warmth, damp]: [u8; 2]) -> Label {
    Label::new(u8::from(warmth > 150 && damp > 100))
}

fn main() -> Result<(), Box<dyn Error>> {
    // A device draws this from its random number generator at each boot.
    let seed = 2024;
    let mut labeler = Auditor::nearest(&SETTINGS, Kernels::NONE, MEMORY.take(), seed)?;

    let mut wrong = 0;
    for point in (0..20_000).map(read_sensors) {
        match labeler.observe(&point)? {
            // Only a simulation can count these.
            Decision::Infer(label) => wrong += u64::from(label != oracle(point)),
            Decision::Ask(ticket) => _ = labeler.answer(ticket, oracle(point))?,
            Decision::Unlabeled { .. } => unreachable!("no question is left open"),
        }
    }

    let tally = labeler.tally();
    println!("{} samples: {} asked, {wrong} wrong", tally.samples, tally.asked);
    assert!(wrong <= tally.samples / 20 && tally.asked < tally.samples / 4);
    Ok(())
}
