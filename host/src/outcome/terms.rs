//! The methods and the promises in words.

use askless_core::{Method, Promise, Settings};

use crate::{
    batch::Procedure,
    profile::names::{METHODS, PROMISES, name_in},
    text::rounded,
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

/// What the method promises, in a sentence.
pub(super) fn promise(settings: &Settings, procedure: Option<Procedure>) -> String {
    let sure = format!("With a probability of {}", exact(1.0 - settings.delta.get()));
    let share = format!("at most {} of the labels", exact(settings.epsilon.get()));
    if procedure.is_some() {
        return format!(
            "{sure}, {share} are wrong in the finished file, whatever the order of its rows."
        );
    }
    if settings.method == Method::Plal {
        return format!(
            "{sure}, {share} are wrong, provided that the samples come in random order."
        );
    }
    let proviso = settings.answer_rate.map_or(String::new(), |rate| {
        format!(", provided that each question is answered with a chance of {}", exact(rate.get()))
    });
    match settings.promise {
        Promise::Average => {
            format!("On average over runs, {share} are wrong{proviso}; a single run can have more.")
        }
        _ => format!("{sure}, {share} are wrong, at every moment and on any stream{proviso}."),
    }
}

/// A promise is never rounded.
fn exact(share: f64) -> String {
    format!("{}%", rounded(100.0 * share, 9))
}
