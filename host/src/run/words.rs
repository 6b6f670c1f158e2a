//! The methods and the promises in words.

use askless_core::{Method, Promise, Settings};

use crate::text::rounded;

/// The streaming methods by name.
pub const METHODS: &[(&str, Method)] =
    &[("nearest", Method::Nearest), ("dyadic", Method::Dyadic), ("plal", Method::Plal)];

/// The promises by name.
pub const PROMISES: &[(&str, Promise)] = &[("sure", Promise::Sure), ("average", Promise::Average)];

pub(crate) fn name_in<T: PartialEq>(names: &[(&'static str, T)], value: T) -> &'static str {
    names.iter().find(|(_, named)| *named == value).map_or("unknown", |(name, _)| name)
}

/// What a streaming labeler with these settings promises, in a sentence.
pub(crate) fn promise(settings: &Settings) -> String {
    let (sure, share) = terms(settings);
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

/// What a whole-file procedure with these settings promises, in a sentence.
pub(crate) fn whole_file_promise(settings: &Settings) -> String {
    let (sure, share) = terms(settings);
    format!("{sure}, {share} are wrong in the finished file, whatever the order of its rows.")
}

fn terms(settings: &Settings) -> (String, String) {
    (
        format!("With a probability of {}", exact(1.0 - settings.delta.get())),
        format!("at most {} of the labels", exact(settings.epsilon.get())),
    )
}

/// A promise is never rounded.
fn exact(share: f64) -> String {
    format!("{}%", rounded(100.0 * share, 9))
}
