//! Writes a profile as TOML with a comment on each key.

use std::fmt::{self, Display, Formatter};

use askless_core::{
    kernel::Family,
    pairs::{CounterSettings, Rule},
    pipeline::{Feature, Range, WindowShape},
};

use super::{
    Candidate, Horizon, Profile, VERSION,
    kernels::TermSpec,
    names::{FAMILIES, METHODS, PROMISES, SAMPLINGS, name_in},
};
use crate::samples::{LabelAt, feature_key};

pub(super) struct Toml<'a>(pub(super) &'a Profile);

/// A TOML string on one line. Names come from logs, so whatever a terminal or an editor might act
/// on is escaped.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("\"")?;
        for c in self.0.chars() {
            match c {
                '"' | '\\' => write!(f, "\\{c}")?,
                _ if c == '\'' || c.escape_debug().len() == 1 => write!(f, "{c}")?,
                _ if c <= '\u{ffff}' => write!(f, "\\u{:04X}", u32::from(c))?,
                _ => write!(f, "\\U{:08X}", u32::from(c))?,
            }
        }
        f.write_str("\"")
    }
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    format!("[{}]", items.join(", "))
}

fn key(f: &mut Formatter<'_>, key: &str, value: impl Display, comment: &str) -> fmt::Result {
    writeln!(f, "{:<26} # {comment}", format!("{key} = {value}"))
}

/// The shortest decimal that comes back as the same `f32` after TOML has read it as an `f64`.
fn single(value: f32) -> String {
    let short = format!("{value:?}");
    let survives = short.parse::<f64>().is_ok_and(|read| read as f32 == value);
    if survives { short } else { format!("{:?}", f64::from(value)) }
}

fn ends(range: Range) -> String {
    list([range.lo, range.hi].map(single))
}

impl Display for Toml<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let profile = self.0;
        let names = profile.feature_names();
        writeln!(f, "# An askless profile. Use it with `--profile`, and edit it as you like.")?;
        writeln!(f, "version = {VERSION}\n")?;
        writeln!(f, "# The columns that are read, in the order in which a device gets them.")?;
        writeln!(f, "features = {}\n", list(profile.features.iter().map(|name| Quoted(name))))?;
        writeln!(f, "# The classes by number, from 0. Others are added as they turn up.")?;
        writeln!(f, "classes = {}\n", list(profile.classes.iter().map(|name| Quoted(name))))?;
        writeln!(f, "# Each feature's values that become 0 and 255. Those beyond are clipped.")?;
        writeln!(f, "ranges = [")?;
        for (index, range) in profile.ranges.iter().enumerate() {
            let name = Quoted(names.get(index).map_or("", String::as_str));
            writeln!(f, "    {}, # {name}", ends(*range))?;
        }
        writeln!(f, "]")?;
        profile.window.iter().try_for_each(|shape| self.window(f, shape))?;
        self.labeler(f)?;
        for (index, candidate) in profile.kernels.as_slice().iter().enumerate() {
            let start = "\n# Kernels say which points are near. The labeler starts with the first.";
            writeln!(f, "{}", if index == 0 { start } else { "" })?;
            kernel(f, candidate, &names)?;
        }
        profile.counters.iter().try_for_each(|settings| counters(f, settings))?;
        self.warm(f)
    }
}

impl Toml<'_> {
    fn window(&self, f: &mut Formatter<'_>, shape: &WindowShape) -> fmt::Result {
        let Profile { features: columns, window_features, label_at, .. } = self.0;
        let gives = match window_features.as_ref().filter(|features| features.bands > 0) {
            Some(_) => "its mean, deviation, minimum and maximum, and each band in decibels",
            None => "four features: its mean, deviation, minimum and maximum",
        };
        writeln!(f, "\n# Each column gives {gives}.\n[window]")?;
        key(f, "length", shape.length, "readings in a window")?;
        key(f, "hop", shape.hop, "readings from one window to the next")?;
        if *label_at != LabelAt::End {
            let name = Quoted(name_in(LabelAt::NAMES, *label_at));
            key(f, "label_at", name, "the row that has a window's label: centre or end")?;
        }
        let Some(features) = window_features else { return Ok(()) };
        key(f, "bands", features.bands, "bands of frequencies in each column")?;
        if let Some(rate) = features.rate {
            key(f, "rate", format!("{rate:?}"), "readings in a second, to name the bands by")?;
        }
        key(f, "columns", "[", "the values that a reading can have, and the features left out")?;
        for (axis, name) in features.axes.iter().zip(columns) {
            let dropped = Feature::all(features.bands).filter(|&it| !axis.keeps(it));
            let dropped: Vec<String> = dropped.map(feature_key).collect();
            let (range, dropped) = (ends(axis.range), list(dropped.iter().map(|it| Quoted(it))));
            writeln!(f, "    {{ range = {range}, without = {dropped} }}, # {}", Quoted(name))?;
        }
        writeln!(f, "]")
    }

    fn labeler(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let settings = &self.0.settings;
        writeln!(f, "\n[labeler]")?;
        key(f, "method", Quoted(name_in(METHODS, settings.method)), "nearest, dyadic or plal")?;
        key(f, "promise", Quoted(name_in(PROMISES, settings.promise)), "sure or average")?;
        key(f, "epsilon", settings.epsilon.get(), "share of labels that may be wrong")?;
        key(f, "delta", settings.delta.get(), "chance that `sure` fails")?;
        if let Some(rate) = settings.answer_rate {
            key(f, "answer_rate", rate.get(), "least chance that any question is answered")?;
        }
        key(f, "memory", settings.memory, "bytes of labeler state")?;
        key(f, "tickets", settings.tickets, "questions that can be open at once")?;
        key(f, "patience", settings.patience, "samples until an open question expires")?;
        key(
            f,
            "adapt_weights",
            settings.adapt_weights,
            "whether answers go on changing the weights",
        )?;
        match self.0.horizon() {
            Horizon::None if self.0.declines_horizon => {
                key(f, "horizon", Quoted("none"), "the promise holds from the first label")?;
            }
            Horizon::None => {}
            Horizon::All => key(f, "horizon", Quoted("all"), "each log's number of samples")?,
            labels => key(f, "horizon", labels, "labels that will be recorded at least")?,
        }
        if settings.follow {
            key(f, "follow", true, "a sample may take an open question's answer")?;
        }
        if settings.join {
            key(f, "join", true, "samples join the one open question")?;
        }
        if let Some(budget) = settings.budget {
            let text = format!("{}/{}", budget.questions(), budget.samples());
            key(f, "budget", Quoted(&text), "questions for so many samples")?;
        }
        if settings.protect.is_empty() {
            return Ok(());
        }
        key(f, "protect", "[", "classes with a promise of their own")?;
        for (name, protection) in self.0.protected() {
            let (name, epsilon, horizon) =
                (Quoted(name), protection.epsilon.get(), protection.horizon);
            writeln!(f, "    {{ class = {name}, epsilon = {epsilon}, horizon = {horizon} }},")?;
        }
        writeln!(f, "]")
    }

    fn warm(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Profile { warm, classes, ranges, .. } = self.0;
        if warm.is_empty() {
            return Ok(());
        }
        writeln!(f, "\n# Points of earlier tasks to start from, in 256ths of each range.")?;
        writeln!(f, "[warm]\npoints = [")?;
        for record in warm.chunks(ranges.len() + 1) {
            let class = Quoted(classes.get(usize::from(record[0])).map_or("", String::as_str));
            writeln!(f, "    {{ class = {class}, at = {} }},", list(&record[1..]))?;
        }
        writeln!(f, "]")
    }
}

fn kernel(f: &mut Formatter<'_>, candidate: &Candidate, names: &[String]) -> fmt::Result {
    writeln!(f, "[[kernel]]\nname = {}", Quoted(&candidate.name))?;
    for TermSpec { family, share, coefficients } in &candidate.terms {
        if candidate.terms.len() > 1 {
            writeln!(f, "[[kernel.term]]")?;
        }
        if candidate.terms.len() > 1 || *share != 1.0 {
            writeln!(f, "share = {share:?}")?;
        }
        writeln!(f, "family = {}", Quoted(name_in(FAMILIES, *family)))?;
        let numbers = |row: &[f64]| list(row.iter().map(|number| format!("{number:?}")));
        if *family == Family::Projection {
            writeln!(f, "rows = [")?;
            for row in coefficients.chunks(names.len().max(1)) {
                writeln!(f, "    {},", numbers(row))?;
            }
            writeln!(f, "]")?;
        } else if coefficients.len() == names.len() {
            writeln!(f, "weights = [")?;
            for (weight, name) in coefficients.iter().zip(names) {
                writeln!(f, "    {:<8} # {}", format!("{weight:?},"), Quoted(name))?;
            }
            writeln!(f, "]")?;
        } else {
            key(f, "weights", numbers(coefficients), "the same for every feature")?;
        }
    }
    Ok(())
}

fn counters(f: &mut Formatter<'_>, settings: &CounterSettings) -> fmt::Result {
    writeln!(
        f,
        "\n# Counts of close pairs among the answers, by which the device picks its kernel."
    )?;
    writeln!(f, "[counters]")?;
    key(f, "points", settings.points, "answers stored; the counts are exact up to here")?;
    key(f, "scales", settings.scales, "four to each halving of the distance")?;
    key(f, "sampling", Quoted(name_in(SAMPLINGS, settings.sampling)), "window or reservoir")?;
    key(f, "gap", settings.gap, "pairs fewer samples apart are left out")?;
    key(f, "across_tasks", settings.across_tasks, "whether to keep sums over earlier tasks")?;
    let (name, epsilon, delta, dimension, exponent) = match settings.rule {
        Rule::Nearest { epsilon, delta, dimension } => {
            ("18", Some(epsilon), Some(delta), Some(dimension), None)
        }
        Rule::KnownExponent { epsilon, growth, exponent } => {
            ("24", Some(epsilon), None, Some(growth), Some(exponent))
        }
        Rule::UnknownExponent { epsilon, growth } => {
            ("27", Some(epsilon), None, Some(growth), None)
        }
        _ => ("equal-share", None, None, None, None),
    };
    key(f, "rule", Quoted(name), "equal-share, or the paper's 18, 24 or 27")?;
    epsilon.iter().try_for_each(|epsilon| key(f, "epsilon", epsilon.get(), "the rule's own"))?;
    delta.iter().try_for_each(|delta| key(f, "delta", delta.get(), "the rule's own"))?;
    dimension.iter().try_for_each(|value| key(f, "dimension", value, "the paper's d or kappa"))?;
    exponent.iter().try_for_each(|value| key(f, "exponent", value, "the paper's m"))
}
