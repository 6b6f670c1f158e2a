//! Protected classes, by name.

use askless_core::{Epsilon, Label, Promise, Protection, Protections};

use super::Profile;
use crate::{
    Error, Result,
    log::{self, Labels, Note},
    samples::Log,
    text::{count, excerpt, percent, shell_word},
};

/// Under `sure`, a class's ledger can pay for no guess until it allows about so many wrong labels.
const LEAST_ALLOWANCE: f64 = 10.0;

impl Profile {
    /// Gives a class a promise of its own, in place of any that it had, and gives its label.
    ///
    /// A new name is added to the end of [`classes`](Self::classes). So warm points keep their
    /// numbers, and the class has one before any label is seen.
    pub fn protect(&mut self, class: &str, epsilon: Epsilon, horizon: u32) -> Result<Label> {
        if class.trim().is_empty() {
            return Err(Error::input("a protected class needs a name"));
        }
        let mut names = self.class_names()?;
        let label = Label::new(names.class(class).map_err(Error::input)?.get());
        let mut protection = Protection::new(label, epsilon);
        protection.horizon = horizon;
        let mut others = self.settings.protect.as_slice().iter().filter(|it| it.class != label);
        let others = others.try_fold(Protections::NONE, |all, &other| all.with(other))?;
        self.settings.protect = others.with(protection)?;
        self.classes.extend_from_slice(&names.as_slice()[self.classes.len()..]);
        Ok(label)
    }

    /// Each protected class's name and promise.
    pub fn protected(&self) -> impl Iterator<Item = (&str, Protection)> {
        let name = |class: Label| self.classes.get(class.index()).map_or("", String::as_str);
        self.settings.protect.as_slice().iter().map(move |it| (name(it.class), *it))
    }

    /// Spells the protected classes as `log` does, so that its labels are written as they were
    /// read, and says what is amiss with their promises.
    #[doc(hidden)]
    pub fn match_protected(&mut self, log: &mut Log) -> Result<Vec<Note>> {
        let mut notes: Vec<_> = self.protected().filter_map(|it| self.slow_start(it)).collect();
        if self.settings.protect.is_empty() || log.source().is_stream() {
            return Ok(notes);
        }
        let in_log = log.census()?.classes;
        for protection in self.settings.protect.as_slice() {
            let Some(name) = self.classes.get_mut(protection.class.index()) else { continue };
            match in_log.iter().find(|it| log::key(it) == log::key(name)) {
                Some(spelling) => name.clone_from(spelling),
                None if log.labels() == Labels::Given || in_log.is_empty() => {}
                None => notes.push(Note::warning(format!(
                    "no sample has the protected class \"{}\"; the log's classes are {}",
                    excerpt(name),
                    log::list(&in_log),
                ))),
            }
        }
        Ok(notes)
    }

    fn slow_start(&self, (name, protection): (&str, Protection)) -> Option<Note> {
        let (name, epsilon) = (excerpt(name), protection.epsilon.get());
        let enough = (LEAST_ALLOWANCE / epsilon).round() as u64;
        (self.settings.promise == Promise::Sure && u64::from(protection.horizon) < enough).then(|| {
            Note::info(format!(
                "under --promise sure, nearly every sample is asked until \"{name}\" has about {} \
                 labels; if it will have that many, say so with --protect {}",
                count(enough),
                shell_word(&format!("{name}:{}@{enough}", percent(epsilon))),
            ))
        })
    }
}
