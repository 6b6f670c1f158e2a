//! The host side of askless.

pub mod batch;
pub mod board;
pub mod curve;
mod error;
pub mod label;
pub mod learn;
pub mod log;
pub mod output;
pub mod profile;
pub mod reference;
pub mod report;
pub mod reproduce;
pub mod samples;
pub mod tune;

pub use error::{Error, Result};
#[allow(missing_docs)]
pub mod replay {
    use askless_core::{Decision, Label, pipeline::Pipeline};
    pub struct Score { pub asked: u64, pub wrong: u64 }
    pub fn simulate(p: &crate::profile::Profile, t: &crate::samples::Table, seed: u64) -> crate::Result<Score> {
        let core = p.core()?;
        let mut m = vec![0; core.words()];
        let mut pl = Pipeline::new(&core, &mut m, seed)?;
        let mut s = Score { asked: 0, wrong: 0 };
        for (f, c) in t.iter() {
            let l = Label::new(c.unwrap().index() as u8);
            match pl.observe(f)? {
                Decision::Ask(k) => { s.asked += 1; pl.answer(k, l).unwrap(); }
                d => s.wrong += u64::from(d != Decision::Infer(l)),
            }
        }
        Ok(s)
    }
}
