//! The methods and the promises in words.

use askless_core::{Epsilon, Method, Promise, Protection, Settings};

use super::{Engine, Recorder};

use crate::{
    batch::Procedure,
    profile::{
        Horizon,
        names::{METHODS, PROMISES, name_in},
    },
    text::{count, excerpt, percent, rounded, several},
};

/// What a summary adds to the promise if there is a window.
pub(crate) const COUNTS_WINDOWS: &str = "The promise counts windows, not rows.";

/// The name of the whole-file procedure, if there is one, and else that of the settings' method.
pub(crate) fn method_name(settings: &Settings, procedure: Option<Procedure>) -> &'static str {
    procedure.map_or(name_in(METHODS, settings.method), Procedure::name)
}

/// The promise's name, if the method is audited.
pub(super) fn promise_name(
    settings: &Settings,
    procedure: Option<Procedure>,
) -> Option<&'static str> {
    let is_audited = procedure.is_none() && settings.method != Method::Plal;
    is_audited.then(|| name_in(PROMISES, settings.promise))
}

/// What one labeler promises, in a sentence. `classes` has the name of each of its labels.
pub fn promise(settings: &Settings, classes: &[String]) -> String {
    Terms { settings: *settings, classes, per_task: false, is_all: false }.sentence("")
}

/// The same for a finished run.
pub(super) fn promise_made(settings: &Settings, engine: &Engine, recorder: &Recorder) -> String {
    let Some(labelers) = engine.labelers() else {
        return format!(
            "With a probability of {}, at most {} of the labels are wrong in the finished file, \
             whatever the order of its rows.",
            exact(1.0 - settings.delta.get()),
            exact(settings.epsilon.get()),
        );
    };
    let (mut settings, profile, per_task) = (*settings, labelers.profile(), labelers.is_per_task());
    settings.horizon = labelers.horizon(0);
    settings.join &= recorder.total.joined > 0;
    let labels = recorder.total.promised();
    let allowed = percent(recorder.share_allowed());
    let shortfall = match recorder.is_before_horizon() && labels > 0 {
        true if per_task => {
            format!("; some tasks gave fewer, so up to {allowed} of all labels may be wrong")
        }
        true => format!(
            "; this run gave only {}, so up to {allowed} of them may be wrong",
            several(labels, "label"),
        ),
        false => String::new(),
    };
    let is_all = per_task && profile.horizon() == Horizon::All;
    Terms { settings, classes: &profile.classes, per_task, is_all }.sentence(&shortfall)
}

struct Terms<'a> {
    settings: Settings,
    classes: &'a [String],
    per_task: bool,
    /// Whether the horizon is each task's number of samples, which no one number can say.
    is_all: bool,
}

impl Terms<'_> {
    fn sentence(&self, shortfall: &str) -> String {
        let Settings { method, epsilon, delta, horizon, protect, .. } = self.settings;
        let (chance, share) = (exact(1.0 - delta.get()), exact(epsilon.get()));
        let start = match (self.is_average(), self.per_task) {
            (true, false) => "On average over runs".into(),
            (true, true) => "For each task, on average over runs".into(),
            (false, false) => format!("With a probability of {chance}"),
            (false, true) => format!("For each task, with a probability of {chance}"),
        };
        let mut text = format!("{start}, at most {share} of the labels are wrong");
        if method == Method::Plal {
            return text + ", provided that the samples come in random order.";
        }
        text += &match self.is_all {
            true => {
                format!(" once every sample has one, and at most {share} of the samples until then")
            }
            false => self.until(epsilon, horizon),
        };
        if !self.is_average() {
            text += ", at every moment and on any stream";
        }
        text += &self.proviso();
        text += shortfall;
        for protection in protect.as_slice() {
            let own = match self.is_average() {
                true => "on average".into(),
                false => format!("with its own probability of {chance}"),
            };
            text += &format!("; {own}, {}", self.of_class(protection));
        }
        text + if self.is_average() { "; a single run can have more." } else { "." }
    }

    fn is_average(&self) -> bool {
        self.settings.promise == Promise::Average && self.settings.method != Method::Plal
    }

    /// What a horizon makes of a share of the labels.
    fn until(&self, epsilon: Epsilon, horizon: u32) -> String {
        if horizon == 0 {
            return String::new();
        }
        // A count is whole, and so can be rounded down. A mean cannot.
        let (parts, whole) = (u64::from(horizon) * u64::from(epsilon.ppb()), 1_000_000_000);
        let most = if self.is_average() { parts.div_ceil(whole) } else { parts / whole };
        format!(" once there are {}, and at most {} until then", count(horizon.into()), count(most))
    }

    fn of_class(&self, &Protection { class, epsilon, horizon, .. }: &Protection) -> String {
        let name = self.classes.get(class.index());
        let name =
            name.map_or(format!("class {}", class.get()), |it| format!("\"{}\"", excerpt(it)));
        format!(
            "the false and missed cases of {name} together are at most {} of its labels{}",
            exact(epsilon.get()),
            self.until(epsilon, horizon),
        )
    }

    fn proviso(&self) -> String {
        match self.settings.answer_rate {
            Some(rate) => format!(
                ", provided that each question is answered with a chance of {}",
                exact(rate.get())
            ),
            None if self.settings.join => {
                ", provided that each answer holds for all the time that its question was open"
                    .into()
            }
            None => String::new(),
        }
    }
}

/// A share in per cent, as a promise states it: never rounded.
pub fn exact(share: f64) -> String {
    format!("{}%", rounded(100.0 * share, 9))
}
