//! Numbering the names of classes and tasks, and matching those of columns.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::{MAX_CLASSES, MAX_NAME_BYTES, MAX_TASKS, Note};
use crate::text::{excerpt, number::narrowed, unguarded};

/// A class of a log. Classes are numbered from 0 in the order in which they first appear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassId(u8);

impl ClassId {
    /// The class with this number.
    pub const fn new(number: u8) -> Self {
        Self(number)
    }

    /// The class's number.
    pub const fn get(self) -> u8 {
        self.0
    }

    /// The class's place in the log's list of classes.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Names numbered in order of appearance. Spellings with one [`key`] share a number.
#[derive(Clone)]
pub(crate) struct Names {
    plural: &'static str,
    limit: usize,
    names: Vec<String>,
    /// The first spelling of each, which is its name before trimming.
    spellings: Vec<String>,
    by_key: HashMap<String, usize>,
    /// Saves working out a key for each row.
    by_spelling: HashMap<String, usize>,
    latest: usize,
    /// The first few other spellings, each with its number.
    respelt: Vec<(String, usize)>,
}

impl Names {
    pub(crate) fn classes() -> Self {
        Self::new("classes", MAX_CLASSES)
    }

    pub(super) fn tasks() -> Self {
        Self::new("tasks", MAX_TASKS)
    }

    fn new(plural: &'static str, limit: usize) -> Self {
        let (by_key, by_spelling) = Default::default();
        Self {
            plural,
            limit,
            names: vec![],
            spellings: vec![],
            by_key,
            by_spelling,
            latest: 0,
            respelt: vec![],
        }
    }

    pub(crate) fn as_slice(&self) -> &[String] {
        &self.names
    }

    pub(crate) fn find(&self, spelling: &str) -> Option<usize> {
        self.by_key.get(&key(spelling)).copied()
    }

    /// The name's number, which is the next one if the name is new. The error names the limit hit.
    pub(crate) fn number(&mut self, spelling: &str) -> Result<usize, String> {
        if self.spellings.get(self.latest).is_none_or(|latest| latest != spelling) {
            self.latest = match self.by_spelling.get(spelling) {
                Some(&number) => number,
                None => self.learn(spelling)?,
            };
        }
        Ok(self.latest)
    }

    /// [`number`](Self::number), among [`classes`](Self::classes).
    pub(crate) fn class(&mut self, spelling: &str) -> Result<ClassId, String> {
        self.number(spelling).map(|number| ClassId(number as u8))
    }

    fn learn(&mut self, spelling: &str) -> Result<usize, String> {
        const SPELLINGS: usize = 4096;
        const RESPELT: usize = 5;
        if spelling.len() > MAX_NAME_BYTES {
            return Err(format!("the name is longer than the limit of {MAX_NAME_BYTES} bytes"));
        }
        let name = unguarded(spelling.trim());
        let number = match self.find(name) {
            Some(number) => number,
            None if self.names.len() == self.limit => {
                let (name, Self { limit, plural, .. }) = (excerpt(name), self);
                return Err(format!(
                    "with \"{name}\" there are more than {limit} {plural}, which is the limit"
                ));
            }
            None => {
                self.by_key.insert(key(name), self.names.len());
                self.names.push(name.to_owned());
                self.spellings.push(spelling.to_owned());
                self.names.len() - 1
            }
        };
        if self.spellings[number] != spelling && self.respelt.len() < RESPELT {
            self.respelt.push((spelling.to_owned(), number));
        }
        if self.by_spelling.len() < SPELLINGS {
            self.by_spelling.insert(spelling.to_owned(), number);
        }
        Ok(number)
    }

    /// `"Walk" as "walk"`, for the first few spellings that were merged.
    pub(super) fn merged(&self) -> Option<String> {
        let pairs = self.respelt.iter().map(|(spelling, number)| {
            format!("\"{}\" as \"{}\"", excerpt(spelling), excerpt(&self.names[*number]))
        });
        (!self.respelt.is_empty()).then(|| pairs.collect::<Vec<_>>().join(", "))
    }
}

/// Warns of the first few classes that only trailing punctuation sets apart.
pub(crate) fn near_twins(names: &[String]) -> Option<Note> {
    let bare = |name: &str| key(name.trim_end_matches(['.', ',', ';', ':', '!', '?', '。', ' ']));
    let mut firsts = HashMap::new();
    let pairs = names.iter().filter_map(|name| {
        let first = *firsts.entry(bare(name)).or_insert(name);
        (first != name).then(|| format!("\"{}\" and \"{}\"", excerpt(first), excerpt(name)))
    });
    let pairs = pairs.take(5).collect::<Vec<_>>().join(", ");
    let text = format!("classes differ only by punctuation at their end: {pairs}");
    (!pairs.is_empty()).then(|| Note::warning(text))
}

/// What is left of a name without letter case, spacing, the way its accents are composed, the
/// width of its letters, and the `.0` that a data frame adds to whole numbers in a column with gaps.
pub(crate) fn key(name: &str) -> String {
    if let Some((whole, zeros)) = name.split_once(['.', ','])
        && whole.parse::<i64>().is_ok()
        && matches!(zeros, "0" | "00")
    {
        return whole.to_owned();
    }
    let spaced = name.split_whitespace().collect::<Vec<_>>().join(" ");
    let spaced: String = spaced.chars().map(narrowed).collect();
    // Going through upper case joins ß with ss, and ς with σ.
    spaced.to_uppercase().to_lowercase().nfc().collect()
}

/// The key that a class of this name shares with its other spellings, unless the name cannot be
/// a class's just as it is.
pub fn key_of_exact(name: &str) -> Option<String> {
    let is_exact = (1..=MAX_NAME_BYTES).contains(&name.len()) && unguarded(name.trim()) == name;
    is_exact.then(|| key(name))
}

/// As [`key`], but a space, an underscore and a hyphen also count for nothing.
pub(super) fn column_key(name: &str) -> String {
    key(unguarded(name)).replace([' ', '_', '-'], "")
}

/// What a column without a name is called.
pub(super) fn unnamed(index: usize) -> String {
    format!("column{}", index + 1)
}

/// Where a column stands, if this is what it is called for want of a name.
pub(super) fn place_of_unnamed(name: &str) -> Option<usize> {
    name.strip_prefix("column")?.parse::<usize>().ok()?.checked_sub(1)
}

pub(super) fn is_unnamed(name: &str) -> bool {
    place_of_unnamed(name.split('_').next().unwrap_or(name)).is_some()
}
