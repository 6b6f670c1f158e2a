//! Your own classifier behind the auditor, which keeps the promise even when the classifier fails.
//!
//!     cargo run -p askless-core --example own_classifier
//!
//! The model is a fixed threshold. For a while the sensor slips and the model is confidently wrong,
//! so the auditor asks more; when the sensor recovers, it asks less again.

use std::error::Error;

use askless_core::{
    Auditor, Decision, Label, Settings,
    predictor::{Guess, Predictor, Risk},
};

const SETTINGS: Settings = Settings::new(1);
const STRETCH: u32 = 20_000;

/// A model that was trained elsewhere. One that learns would also implement `learn`.
struct Threshold(u8);

impl Predictor for Threshold {
    fn predict(&mut self, point: &[u8]) -> Option<Guess> {
        let &[level] = point else { return None };
        let margin = u32::from(level.abs_diff(self.0));
        let risk = Risk::from_counts(1, 2 + margin * margin);
        Some(Guess::new(Label::new(u8::from(level >= self.0)), risk))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    // The auditor needs memory only for its open questions.
    let mut memory = [0; Auditor::<Threshold>::words(&SETTINGS)];
    let mut auditor = Auditor::new(Threshold(128), &SETTINGS, &mut memory, 2024)?;

    let mut wrong = 0;
    for (sensor, true_threshold) in [("sound", 128), ("slipped", 200), ("sound again", 128)] {
        let before = auditor.tally().asked;
        for level in (0..STRETCH).map(|tick| (tick * 37 % 251) as u8) {
            let truth = Label::new(u8::from(level >= true_threshold));
            match auditor.observe(&[level])? {
                Decision::Infer(label) => wrong += u64::from(label != truth),
                Decision::Ask(ticket) => _ = auditor.answer(ticket, truth)?,
                Decision::Unlabeled { .. } => unreachable!("no question is left open"),
            }
        }
        let tally = auditor.tally();
        let asked = 100.0 * (tally.asked - before) as f64 / f64::from(STRETCH);
        let wrong_so_far = wrong as f64 / tally.samples as f64;
        println!("{sensor:>11}: {asked:4.1}% asked, {:.1}% wrong so far", 100.0 * wrong_so_far);
        assert!(wrong_so_far <= SETTINGS.epsilon.get());
    }
    Ok(())
}
