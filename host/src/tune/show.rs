//! The outcome of tuning as text, JSON and a profile's opening comment.

use std::fmt::{self, Display, Formatter};

use askless_core::Method;
use serde_json::{Value, json};

use super::{Choice, Standing, Trial, Tuned};
use crate::{
    profile::Profile,
    text::{Table, bytes, count, percent, printable, several},
};

pub(crate) const STANDINGS: &str = "Different labels among each kernel's closest pairs, and among each \
    point's three nearest neighbours; lower is better.";

pub(crate) fn standings(kernels: &[Standing]) -> Table {
    let cell = |share: Option<f64>| share.map_or("-".into(), percent);
    let row = |it: &Standing| [it.name.clone(), cell(it.equal_share), cell(it.neighbours)];
    Table::new(["kernel", "closest pairs", "neighbours"]).rows(kernels.iter().map(row))
}

fn warm_points(profile: &Profile) -> usize {
    profile.warm.len() / (profile.ranges.len() + 1)
}

/// Each feature's weight under the first kernel, the largest being 1.
pub(crate) fn weights(profile: &Profile) -> Vec<(String, f64)> {
    let first = profile.kernels.core().get(0);
    let weight = |axis| first.map_or(1.0, |kernel| f64::from(kernel.axis_weight(axis)) / 65535.0);
    profile
        .feature_names()
        .into_iter()
        .enumerate()
        .map(|(axis, name)| (name, weight(axis)))
        .collect()
}

impl Tuned {
    /// The outcome in a sentence, with nothing in it from the log.
    pub fn headline(&self) -> String {
        let held_out = if self.held_out_tasks { "held-out tasks" } else { "held-out stretches" };
        let (before, after) = (percent(self.defaults.cost.mean), percent(self.best.cost.mean));
        let (asked, questions) = match self.has_budget() {
            true => ("asked or left unlabeled", "such samples"),
            false => ("asked", "questions"),
        };
        if self.kept_defaults {
            return format!(
                "The defaults were kept: on {held_out} they {asked} {before} of the samples, and \
                 nothing that was tried {asked} clearly less throughout (at best {after})."
            );
        }
        format!(
            "On {held_out} tuning {asked} {after} of the samples and the defaults {before}: {} {} \
             {questions} (standard error {}).",
            percent(self.saved.abs()),
            if self.saved < 0.0 { "more" } else { "fewer" },
            percent(self.saved_error),
        )
    }

    pub(crate) fn has_budget(&self) -> bool {
        self.profile.settings.budget.is_some()
    }

    pub(crate) fn method(&self) -> String {
        let settings = self.profile.settings;
        let waits = match settings.follow || settings.join {
            true => " Answers came at once, so no sample followed or joined a question.",
            false => "",
        };
        format!(
            "{} labelled samples in {}; {} of them replayed in {} folds, none by a profile that \
             had seen it. Seed {}.{waits}",
            count(self.samples as u64),
            several(self.tasks as u64, "task"),
            count(self.held_out_samples as u64),
            self.defaults.folds.len(),
            self.seed,
        )
    }

    pub(crate) fn comparison(&self) -> Table {
        self.table("on held-out data", [&self.defaults, &self.best])
    }

    /// Every number of bands that was tried, and how the memory was shared.
    pub(crate) fn bands(&self) -> Option<(Table, String)> {
        let Profile { window, window_features, settings, .. } = &self.profile;
        let features = window_features.as_ref().filter(|_| !self.band_trials.is_empty())?;
        let window = size_of::<u64>() * features.core().words((*window)?);
        let [window, labeler] = [window as f64, settings.memory.into()].map(bytes);
        let limit = match self.bands_are_limited {
            true => " More bands would need a longer hop or more --memory.",
            false => "",
        };
        let words = format!("The window takes {window} and the labeler {labeler}.{limit}");
        Some((self.table("untuned, on held-out data", &self.band_trials), words))
    }

    fn table<'a>(&self, title: &str, trials: impl IntoIterator<Item = &'a Trial>) -> Table {
        let row = |trial: &Trial| {
            let folds: Vec<String> = trial.folds.iter().copied().map(percent).collect();
            let cells =
                [trial.name.clone(), percent(trial.asked), percent(trial.wrong), folds.join(" · ")];
            cells.into_iter().chain(self.has_budget().then(|| percent(trial.unlabeled)))
        };
        let header = [title, "asked", "wrong", "asked by fold"];
        Table::new(header.into_iter().chain(self.has_budget().then_some("unlabeled")))
            .rows(trials.into_iter().map(row))
    }

    pub(crate) fn contents(&self) -> String {
        let profile = &self.profile;
        let kernel = profile.kernels.as_slice().first().map(|kernel| printable(kernel.name()));
        let mut parts = vec![kernel.unwrap_or("plain distance".into()).into_owned()];
        if let Some(features) = profile.window_features.as_ref().filter(|it| it.bands > 0) {
            parts.insert(
                0,
                format!("each column split into {}", several(features.bands.into(), "band")),
            );
        }
        if profile.counters.is_some() {
            parts.push(format!("the device chooses among {}", profile.kernels.as_slice().len()));
        }
        if profile.settings.method == Method::Nearest {
            let adapts = profile.settings.adapt_weights;
            parts.push(if adapts { "weights go on adapting" } else { "weights stay fixed" }.into());
        }
        if !profile.warm.is_empty() {
            parts.push(format!("{} warm points", warm_points(profile)));
        }
        if profile.window.is_some() && self.dropped.len() > profile.ranges.len() {
            parts.push(format!("keeps only {}", printable(&profile.feature_names().join(", "))));
        } else if !self.dropped.is_empty() {
            parts.push(format!("does without {}", printable(&self.dropped.join(", "))));
        }
        format!("The profile: {}.", parts.join("; "))
    }

    /// Every field, with the profile's main choices.
    pub fn json(&self) -> Value {
        let (mut value, profile) = (json!(self), &self.profile);
        value["kernel"] = json!(profile.kernels.as_slice().first().map(|kernel| kernel.name()));
        value["weights"] = weights(profile).into_iter().map(|(name, w)| (name, json!(w))).collect();
        value["adapt_weights"] = json!(profile.settings.adapt_weights);
        value["bands"] = json!(profile.window_features.as_ref().map(|features| features.bands));
        value["warm_points"] = json!(warm_points(profile));
        value
    }
}

impl Display for Tuned {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", self.method())?;
        self.bands().iter().try_for_each(|(table, words)| writeln!(f, "{table}\n\n{words}\n"))?;
        writeln!(f, "{}\n", self.comparison())?;
        writeln!(f, "{STANDINGS}\n\n{}\n", standings(&self.kernels))?;
        if let Some(name) = &self.chosen {
            writeln!(f, "The rule prefers {}.", printable(name))?;
        }
        write!(f, "{}\n{}", self.headline(), self.contents())
    }
}

impl Choice {
    /// The outcome in a sentence, with nothing in it from the profile.
    pub fn headline(&self) -> String {
        let outcome = match self.chosen {
            Some(_) => "The first kernel was chosen",
            None => "No kernel passed the rule, so their order was kept,",
        };
        format!(
            "{outcome} from the counters of {} answers in {}. Counters hold no samples to \
             replay, so the questions saved were not measured.",
            count(self.samples),
            several(self.tasks.into(), "task"),
        )
    }
}

impl Display for Choice {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{STANDINGS}\n\n{}\n", standings(&self.kernels))?;
        if let Some(name) = &self.chosen {
            writeln!(f, "The profile now starts with {}.", printable(name))?;
        }
        write!(f, "{}", self.headline())
    }
}
