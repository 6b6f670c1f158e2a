//! Reads a profile's TOML, and says where it is wrong.

use std::{collections::HashSet, fmt::Display, ops};

use askless_core::{
    AnswerRate, ConfigError, Delta, Epsilon, Label, Protection, Settings,
    kernel::{Family, Term},
    pairs::CounterSettings,
    pipeline::{Axis, Feature, Range, WindowFeatures, WindowShape},
};
use serde::{Deserialize, de::DeserializeOwned};
use toml::{Spanned, Value, de::ValueDeserializer};

use super::{
    Candidate, Candidates, Profile, VERSION,
    items::Items,
    kernels::{TermSpec, family_named},
    names::{METHODS, PROMISES, SAMPLINGS},
};
use crate::{
    Error, Result, log,
    samples::{FeatureSet, LabelAt, feature_key},
};

/// What is left of an array that [`Items`] has shortened. [`Text::items`] gives all of it.
type Long<T> = Spanned<Vec<Spanned<T>>>;

/// Read first and alone, since a later version may have keys that this one does not know.
#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
struct KernelsFile {
    #[serde(default)]
    kernel: Vec<Spanned<KernelTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: i64,
    features: Spanned<Vec<Spanned<String>>>,
    ranges: Spanned<Vec<Spanned<Vec<f64>>>>,
    #[serde(default)]
    classes: Vec<Spanned<String>>,
    window: Option<Spanned<WindowTable>>,
    labeler: Option<Spanned<LabelerTable>>,
    #[serde(default)]
    kernel: Vec<Spanned<KernelTable>>,
    counters: Option<Spanned<CountersTable>>,
    warm: Option<WarmTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WindowTable {
    length: u16,
    hop: u16,
    label_at: Option<Spanned<String>>,
    bands: Option<Spanned<Value>>,
    rate: Option<Spanned<f64>>,
    columns: Option<Spanned<Vec<ColumnTable>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ColumnTable {
    range: Spanned<Vec<f64>>,
    #[serde(default)]
    without: Vec<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LabelerTable {
    method: Option<Spanned<String>>,
    promise: Option<Spanned<String>>,
    epsilon: Option<Spanned<f64>>,
    delta: Option<Spanned<f64>>,
    answer_rate: Option<Spanned<f64>>,
    memory: Option<u32>,
    tickets: Option<u16>,
    patience: Option<u32>,
    adapt_weights: Option<bool>,
    horizon: Option<Spanned<Value>>,
    follow: Option<bool>,
    join: Option<bool>,
    budget: Option<Spanned<String>>,
    #[serde(default)]
    protect: Vec<ProtectTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProtectTable {
    class: Spanned<String>,
    epsilon: Spanned<f64>,
    horizon: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct KernelTable {
    name: Option<String>,
    family: Option<Spanned<String>>,
    share: Option<f64>,
    weights: Option<Long<f64>>,
    rows: Option<Long<Vec<f64>>>,
    #[serde(default)]
    term: Vec<Spanned<KernelTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CountersTable {
    points: Option<u16>,
    scales: Option<u8>,
    sampling: Option<Spanned<String>>,
    gap: Option<u32>,
    across_tasks: Option<bool>,
    rule: Option<Spanned<String>>,
    epsilon: Option<Spanned<f64>>,
    delta: Option<Spanned<f64>>,
    dimension: Option<u16>,
    exponent: Option<u16>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WarmTable {
    points: Long<WarmPoint>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct WarmPoint {
    class: String,
    at: Vec<u8>,
}

pub(super) fn profile(text: &str, origin: &str) -> Result<Profile> {
    let text = Text::new(text, origin)?;
    if text.version()?.is_none() {
        return Err(
            text.error(0..0, "not a profile: it has no `version`; `askless tune` writes one")
        );
    }
    let file: File = text.parse()?;
    let columns = text.distinct(file.features.get_ref(), "column", str::to_owned)?;
    let ranges = file.ranges.get_ref().iter().map(|range| text.range(range));
    let mut profile = Profile::new(columns, ranges.collect::<Result<_>>()?);
    if let Some(window) = &file.window {
        text.window(window, &mut profile)?;
    }
    let (features, found) = (profile.feature_names().len(), profile.ranges.len());
    if found != features {
        let message = format!("{found} ranges for {features} features; give one for each");
        return Err(text.error(file.ranges.span(), message));
    }
    profile.core().map_err(|error| text.error(file.features.span(), error))?;

    profile.classes = text.distinct(&file.classes, "class", log::key)?;
    if let Some(extra) = file.classes.get(Label::COUNT) {
        return Err(text.error(extra.span(), "there can be at most 256 classes"));
    }
    if let Some(labeler) = &file.labeler {
        text.labeler(labeler.get_ref(), &mut profile)?;
    }
    profile.kernels = text.kernels(&file.kernel, features)?;
    if let Some(counters) = &file.counters {
        if file.kernel.is_empty() {
            return Err(text.error(counters.span(), "counters need a `[[kernel]]` to count for"));
        }
        profile.counters = Some(text.counters(counters, &profile.settings)?);
    }
    profile.check().map_err(|error| text.error(file.labeler.map_or(0..0, |l| l.span()), error))?;
    for point in file.warm.iter().flat_map(|warm| text.items(&warm.points)) {
        text.warm_point(&point?, &mut profile)?;
    }
    Ok(profile)
}

pub(super) fn kernels_only(text: &str, origin: &str, features: usize) -> Result<Candidates> {
    let text = Text::new(text, origin)?;
    text.version()?;
    match text.parse::<KernelsFile>()?.kernel.as_slice() {
        [] => Err(text.error(0..0, "no kernel here; add a `[[kernel]]` table")),
        tables => text.kernels(tables, features),
    }
}

struct Text<'a> {
    text: &'a str,
    origin: &'a str,
    items: Items,
}

impl<'a> Text<'a> {
    fn new(text: &'a str, origin: &'a str) -> Result<Self> {
        let mut new = Self { text, origin, items: Items::default() };
        new.items = Items::take_from(text).map_err(|at| {
            new.error(at..at, "no profile is this long, apart from its points and kernels")
        })?;
        Ok(new)
    }

    fn error(&self, span: ops::Range<usize>, message: impl Display) -> Error {
        let before = &self.text[..self.text.floor_char_boundary(span.start)];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        // The parser's messages quote the file, which may hold anything.
        let message = message.to_string().replace(char::is_control, " ");
        Error::input(format!("{}, line {line}, column {column}: {message}", self.origin))
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.items.rest).map_err(|error| self.syntax_error(0, &error))
    }

    fn syntax_error(&self, offset: usize, error: &toml::de::Error) -> Error {
        let at = offset + error.span().map_or(0, |span| span.start);
        self.error(at..at, error.message())
    }

    fn items<T: DeserializeOwned + Clone>(
        &self,
        array: &Long<T>,
    ) -> impl Iterator<Item = Result<Spanned<T>>> {
        let parse = |span: &ops::Range<usize>| {
            let item = ValueDeserializer::parse(&self.text[span.clone()]).and_then(T::deserialize);
            let item = item.map_err(|error| self.syntax_error(span.start, &error))?;
            Ok(Spanned::new(span.clone(), item))
        };
        let taken = self.items.taken.get(&array.span().start).into_iter().flatten();
        taken.map(parse).chain(array.get_ref().iter().cloned().map(Ok))
    }

    fn version(&self) -> Result<Option<i64>> {
        let Some(version) = self.parse::<Versioned>()?.version else { return Ok(None) };
        match *version.get_ref() {
            known @ 1..=VERSION => Ok(Some(known)),
            other => Err(self.error(
                version.span(),
                format!("this askless reads profiles of version {VERSION}, not {other}; update it"),
            )),
        }
    }

    /// The names, unless two have the same `key`.
    fn distinct(
        &self,
        names: &[Spanned<String>],
        what: &str,
        key: fn(&str) -> String,
    ) -> Result<Vec<String>> {
        let mut seen = HashSet::new();
        match names.iter().find(|name| !seen.insert(key(name.get_ref()))) {
            Some(name) => {
                Err(self.error(name.span(), format!("{what} {:?} is named twice", name.get_ref())))
            }
            None => Ok(names.iter().map(|name| name.get_ref().clone()).collect()),
        }
    }

    fn range(&self, range: &Spanned<Vec<f64>>) -> Result<Range> {
        let ends = <[f64; 2]>::try_from(range.get_ref().as_slice()).ok();
        ends.map(|[lo, hi]| Range::new(lo as f32, hi as f32)).filter(Range::is_valid).ok_or_else(
            || self.error(range.span(), "a range is two finite numbers, the lower one first"),
        )
    }

    fn word<T: Copy>(
        &self,
        word: &Option<Spanned<String>>,
        words: &[(&str, T)],
    ) -> Result<Option<T>> {
        let Some(word) = word else { return Ok(None) };
        words.iter().find(|entry| entry.0 == word.get_ref()).map(|entry| Some(entry.1)).ok_or_else(
            || {
                let known: Vec<&str> = words.iter().map(|entry| entry.0).collect();
                self.error(word.span(), format!("{:?} is not one of {known:?}", word.get_ref()))
            },
        )
    }

    fn share<T>(
        &self,
        share: &Option<Spanned<f64>>,
        new: fn(f64) -> Result<T, ConfigError>,
    ) -> Result<Option<T>> {
        let check = |s: &Spanned<f64>| new(*s.get_ref()).map_err(|e| self.error(s.span(), e));
        share.as_ref().map(check).transpose()
    }

    fn window(&self, spanned: &Spanned<WindowTable>, profile: &mut Profile) -> Result<()> {
        let WindowTable { length, hop, label_at, bands, rate, columns } = spanned.get_ref();
        let refuse = |message: &str| Err(self.error(spanned.span(), message));
        if *length == 0 || *hop == 0 {
            return refuse("`length` and `hop` must be at least 1");
        }
        profile.window = Some(WindowShape { length: *length, hop: *hop });
        profile.label_at = self.word(label_at, LabelAt::NAMES)?.unwrap_or(profile.label_at);
        let (bands, columns) = match (bands, columns, rate) {
            (None, None, None) => return Ok(()),
            (Some(bands), Some(columns), _) => (bands, columns),
            _ => {
                return refuse(
                    "an integer window needs both `bands`, which may be 0, and `columns`",
                );
            }
        };
        let count = bands.get_ref().as_integer().and_then(|count| u8::try_from(count).ok());
        let Some(bands) = count.filter(|&count| count <= WindowFeatures::MOST_BANDS) else {
            let message = "give a number from 0 to 28; `askless tune` can choose one";
            return Err(self.error(bands.span(), message));
        };
        let (found, wanted) = (columns.get_ref().len(), profile.features.len());
        if found != wanted {
            let message =
                format!("{found} columns here, and {wanted} in `features`; give one for each");
            return Err(self.error(columns.span(), message));
        }
        let axes = columns.get_ref().iter().map(|column| self.axis(column, bands));
        let mut features = FeatureSet::new(axes.collect::<Result<_>>()?, bands);
        features.core().check().map_err(|error| self.error(spanned.span(), error))?;
        let checked = |rate: &Spanned<f64>| {
            FeatureSet::check_rate(*rate.get_ref()).map_err(|error| self.error(rate.span(), error))
        };
        features.rate = rate.as_ref().map(checked).transpose()?;
        profile.window_features = Some(features);
        Ok(())
    }

    fn axis(&self, column: &ColumnTable, bands: u8) -> Result<Axis> {
        let keys: Vec<_> = Feature::all(bands).map(|it| (feature_key(it), it)).collect();
        let keys: Vec<_> = keys.iter().map(|(key, it)| (key.as_str(), *it)).collect();
        column.without.iter().try_fold(Axis::new(self.range(&column.range)?), |axis, key| {
            Ok(self.word(&Some(key.clone()), &keys)?.map_or(axis, |it| axis.without(it)))
        })
    }

    fn labeler(&self, table: &LabelerTable, profile: &mut Profile) -> Result<()> {
        let settings = &mut profile.settings;
        settings.method = self.word(&table.method, METHODS)?.unwrap_or(settings.method);
        settings.promise = self.word(&table.promise, PROMISES)?.unwrap_or(settings.promise);
        settings.epsilon = self.share(&table.epsilon, Epsilon::new)?.unwrap_or(settings.epsilon);
        settings.delta = self.share(&table.delta, Delta::new)?.unwrap_or(settings.delta);
        settings.answer_rate = self.share(&table.answer_rate, AnswerRate::new)?;
        settings.memory = table.memory.unwrap_or(settings.memory);
        settings.tickets = table.tickets.unwrap_or(settings.tickets);
        settings.patience = table.patience.unwrap_or(settings.patience);
        settings.adapt_weights = table.adapt_weights.unwrap_or(settings.adapt_weights);
        settings.follow = table.follow.unwrap_or(settings.follow);
        settings.join = table.join.unwrap_or(settings.join);
        if let Some(budget) = &table.budget {
            let read = super::budget(budget.get_ref());
            settings.budget = Some(read.map_err(|error| self.error(budget.span(), error))?);
        }
        if let Some(horizon) = &table.horizon {
            let value = horizon.get_ref();
            let read = value.as_str().map_or_else(|| value.to_string(), str::to_owned).parse();
            profile.set_horizon(read.map_err(|error| self.error(horizon.span(), error))?);
        }
        self.protect(&table.protect, profile)
    }

    fn protect(&self, tables: &[ProtectTable], profile: &mut Profile) -> Result<()> {
        let names: Vec<_> = tables.iter().map(|table| table.class.clone()).collect();
        self.distinct(&names, "protected class", log::key)?;
        for ProtectTable { class, epsilon, horizon } in tables {
            let share = Epsilon::new(*epsilon.get_ref());
            let share = share.map_err(|error| self.error(epsilon.span(), error))?;
            profile
                .protect(class.get_ref(), share, horizon.unwrap_or(Protection::DEFAULT_HORIZON))
                .map_err(|error| self.error(class.span(), error))?;
        }
        Ok(())
    }

    fn kernels(&self, tables: &[Spanned<KernelTable>], features: usize) -> Result<Candidates> {
        let mut list = Vec::new();
        for (number, spanned) in (1..).zip(tables) {
            let table = spanned.get_ref();
            let alone = table.term.is_empty();
            if !alone && (table.weights.is_some() || table.rows.is_some() || table.family.is_some())
            {
                return Err(self.error(spanned.span(), "a mixture has only a name and its terms"));
            }
            let terms = if alone { std::slice::from_ref(spanned) } else { &table.term };
            let candidate = Candidate {
                name: table.name.clone().unwrap_or_else(|| format!("kernel {number}")),
                terms: terms.iter().map(|term| self.term(term, features)).collect::<Result<_>>()?,
            };
            list.push(candidate);
            Candidates::new(list.clone(), features).map_err(|e| self.error(spanned.span(), e))?;
        }
        Candidates::new(list, features)
    }

    fn term(&self, spanned: &Spanned<KernelTable>, features: usize) -> Result<TermSpec> {
        let table = spanned.get_ref();
        let Some(family) = table.family.as_ref().filter(|_| table.term.is_empty()) else {
            return Err(self.error(spanned.span(), "give a `family` here, such as \"linear\""));
        };
        let family = family_named(family.get_ref()).map_err(|e| self.error(family.span(), e))?;
        let coefficients = match (family == Family::Projection, &table.weights, &table.rows) {
            (true, None, Some(rows)) => {
                // One too many is enough for the kernel to be refused.
                let rows = self.items(rows).take(Term::MAX_RANK + 1).collect::<Result<Vec<_>>>()?;
                if let Some(row) = rows.iter().find(|row| row.get_ref().len() != features) {
                    return Err(self.error(row.span(), format!("a row needs {features} entries")));
                }
                rows.iter().flat_map(|row| row.get_ref()).copied().collect()
            }
            (false, None, None) => vec![1.0],
            (false, Some(weights), None) => {
                self.items(weights).map(|it| it.map(Spanned::into_inner)).collect::<Result<_>>()?
            }
            _ => {
                let message = "a projection has `rows`, and the other families have `weights`";
                return Err(self.error(spanned.span(), message));
            }
        };
        Ok(TermSpec { family, share: table.share.unwrap_or(1.0), coefficients })
    }

    fn counters(&self, spanned: &Spanned<CountersTable>, of: &Settings) -> Result<CounterSettings> {
        let (table, mut settings) = (spanned.get_ref(), CounterSettings::new());
        settings.points = table.points.unwrap_or(settings.points);
        settings.scales = table.scales.unwrap_or(settings.scales);
        settings.sampling = self.word(&table.sampling, SAMPLINGS)?.unwrap_or(settings.sampling);
        settings.gap = table.gap.unwrap_or(settings.gap);
        settings.across_tasks = table.across_tasks.unwrap_or(settings.across_tasks);
        let epsilon = self.share(&table.epsilon, Epsilon::new)?.unwrap_or(of.epsilon);
        let delta = self.share(&table.delta, Delta::new)?.unwrap_or(of.delta);
        if let Some(name) = &table.rule {
            let dimension = table.dimension.unwrap_or(of.features);
            settings.rule = super::rule(name.get_ref(), epsilon, delta, dimension, table.exponent)
                .map_err(|error| self.error(name.span(), error))?;
        }
        settings.check().map_err(|error| self.error(spanned.span(), error))?;
        Ok(settings)
    }

    fn warm_point(&self, spanned: &Spanned<WarmPoint>, profile: &mut Profile) -> Result<()> {
        let (WarmPoint { class, at }, features) = (spanned.get_ref(), profile.ranges.len());
        let Some(number) = profile.classes.iter().position(|name| name == class) else {
            return Err(self.error(spanned.span(), format!("add {class:?} to `classes`")));
        };
        if at.len() != features {
            return Err(self.error(spanned.span(), format!("a point needs {features} coordinates")));
        }
        profile.warm.push(number as u8);
        profile.warm.extend(at);
        Ok(())
    }
}
