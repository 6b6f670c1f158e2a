//! Why samples got no label, and what would help.

use askless_core::{Method, Promise, Settings, Tally};

use crate::{
    log::Note,
    text::{count, several},
};

/// The samples that passed unlabeled, by cause. The core counts them together.
#[derive(Default)]
pub(super) struct Losses {
    no_ticket: u64,
    no_budget: u64,
}

impl Losses {
    /// Takes a sample that a labeler with this `tally` has just left unlabeled.
    pub(super) fn add_unlabeled(&mut self, settings: &Settings, tally: Tally) {
        let open = tally.asked - tally.answered - tally.missing;
        let has_ticket = open < if settings.join { 1 } else { settings.tickets.into() };
        match settings.budget {
            Some(_) if has_ticket => self.no_budget += 1,
            _ => self.no_ticket += 1,
        }
    }

    pub(super) fn notes(
        &self,
        settings: &Settings,
        tallies: &[Tally],
    ) -> impl Iterator<Item = Note> + use<> {
        let queue = (self.no_ticket > 0).then(|| {
            let (samples, tickets) = (several(self.no_ticket, "sample"), settings.tickets);
            let in_use = match tickets {
                1 => "the only ticket was".into(),
                _ => format!("all {tickets} tickets were"),
            };
            Note::warning(match settings.join {
                true => {
                    format!("{samples} passed unlabeled, since only `decide` lets a sample join")
                }
                false => {
                    format!("{samples} passed unlabeled while {in_use} in use; raise --tickets")
                }
            })
        });
        let budget = (self.no_budget > 0).then(|| {
            Note::info(format!(
                "{} passed unlabeled to keep the questions within the budget; a larger --budget \
                 labels more",
                several(self.no_budget, "sample")
            ))
        });
        [silence(settings, tallies), queue, budget].into_iter().flatten()
    }
}

fn silence(settings: &Settings, tallies: &[Tally]) -> Option<Note> {
    let missing: u64 = tallies.iter().map(|tally| tally.missing).sum();
    let asked: u64 = tallies.iter().map(|tally| tally.asked).sum();
    let of_all = format!("{} of {} questions got no answer", count(missing), count(asked));
    match settings.answer_rate {
        _ if missing == 0 || settings.method == Method::Plal => None,
        _ if settings.join => Some(Note::info(format!(
            "{of_all}, so the samples that had joined them have no label; a question gets none if \
             the class changes while it is open"
        ))),
        None => Some(Note::warning(format!(
            "{of_all}, and each audit among them counts as a wrong guess, which costs many \
             questions{}; if answers go missing purely by chance, give --answer-rate",
            if settings.promise == Promise::Sure { " under --promise sure" } else { "" },
        ))),
        Some(rate) => {
            let rate = rate.get();
            let expected = (1.0 - rate) * asked as f64;
            (missing as f64 > expected + 3.0 * expected.sqrt()).then(|| {
                Note::warning(format!(
                    "{of_all}, more than --answer-rate {rate} allows; the promise may not hold"
                ))
            })
        }
    }
}
