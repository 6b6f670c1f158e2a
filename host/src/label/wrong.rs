//! What the ledgers say of the wrong labels, where nobody knows the truth.

use askless_core::{Promise, WrongLabels};
use serde::Serialize;

use crate::{
    outcome::{Overview, exact},
    run::Labelers,
    text::{count, excerpt},
};

/// A ledger's two numbers, summed over the tasks if each has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Wrong {
    /// As [`WrongLabels::bound`]: under the average promise it bounds only the mean over runs.
    pub bound: u64,
    /// As [`WrongLabels::estimate`]: unbiased if no question was skipped, and coarse.
    pub estimate: u64,
}

/// A class with a promise of its own.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Protected {
    /// The class's name.
    pub name: String,
    /// The share of its labels that its false and missed cases may come to.
    pub epsilon: f64,
    /// The number of its labels from which that share holds.
    pub horizon: u32,
    /// The samples that this run gave it.
    pub labels: u64,
    /// Its false and missed cases together.
    pub wrong_labels: Wrong,
}

/// Reads the ledgers, and adds what they say to the overview's lines.
pub(super) fn read(
    labelers: &Labelers,
    overview: &mut Overview,
) -> (Option<Wrong>, Vec<Protected>) {
    let of = |WrongLabels { bound, estimate, .. }| Wrong { bound, estimate };
    let overall = labelers.wrong_labels().map(of);
    let protected = overview.recorder.protected.iter().filter_map(|it| {
        Some(Protected {
            name: overview.classes[it.class.index()].clone(),
            epsilon: it.protection.epsilon.get(),
            horizon: it.protection.horizon,
            labels: it.score().labels,
            wrong_labels: of(labelers.wrong_labels_of(it.protection.class)?),
        })
    });
    let protected: Vec<_> = protected.collect();
    let lines = overall.iter().map(|it| ("wrong", it.in_words("", labelers, overview)));
    let lines = lines.chain(protected.iter().map(|it| {
        let words = it.wrong_labels.in_words(" false or missed", labelers, overview);
        ("protected", format!("{}: {words}", excerpt(&it.name)))
    }));
    overview.ledgers = lines.collect();
    (overall, protected)
}

impl Wrong {
    fn in_words(self, what: &str, labelers: &Labelers, overview: &Overview) -> String {
        let (settings, total) = (&labelers.profile().settings, overview.recorder.total);
        if total.inferred == 0 {
            return format!("none{what}, since no label was inferred");
        }
        let (most, chance) = (count(self.bound), exact(1.0 - settings.delta.get()));
        let bound = match settings.promise {
            _ if total.inferred <= self.bound => {
                format!("at most {}{what}, since no more were inferred", count(total.inferred))
            }
            Promise::Average => {
                format!("{most}{what} allowed on average over runs, and this run can have more")
            }
            _ if labelers.is_per_task() => {
                format!("at most {most}{what}, with a probability of {chance} for each task's part")
            }
            _ => format!("at most {most}{what}, with a probability of {chance}"),
        };
        // A skipped audit catches nothing, and only a stated answer rate makes up for that.
        let is_low = total.unanswered > 0 && settings.answer_rate.is_none();
        format!(
            "{bound}; a rough estimate for this run is {}{}",
            count(self.estimate.min(total.inferred)),
            if is_low { ", or more if skipped questions hid some" } else { "" },
        )
    }
}
