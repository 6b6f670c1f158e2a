//! A run's one table of classes.

use askless_core::Label;

use crate::{
    Error, Result,
    log::{ClassId, Names},
    profile::Profile,
};

/// Every class that a run meets: in the log, in the profile or in an answer.
///
/// A class gets its [`ClassId`] when it is first met, but its [`Label`] only when a labeler first
/// hears of it. So not even the numbers tell a labeler of labels that it did not ask for.
pub(crate) struct Classes {
    names: Names,
    /// The class of each label.
    labels: Vec<ClassId>,
    /// The class of each of the log's own numbers, which saves looking up a name for each sample.
    in_log: [Option<ClassId>; Label::COUNT],
}

impl Classes {
    pub(crate) fn new() -> Self {
        Self { names: Names::classes(), labels: Vec::new(), in_log: [None; _] }
    }

    /// The classes for a labeler with this profile. Those that come `first` get no label yet.
    pub(crate) fn of(profile: &Profile, first: &[String]) -> Result<Self> {
        let mut classes = Self::new();
        for name in first.iter().filter(|name| !name.trim().is_empty()) {
            classes.class(name)?;
        }
        for name in profile.class_names()?.as_slice() {
            classes.class(name).map(|class| classes.label(class))?;
        }
        Ok(classes)
    }

    /// The class of this name in any spelling, which may be new.
    pub(crate) fn class(&mut self, name: &str) -> Result<ClassId> {
        self.names.class(name).map_err(Error::input)
    }

    /// The same for the label of a row, which an error names.
    pub(crate) fn class_of_row(&mut self, name: &str, row: u64) -> Result<ClassId> {
        self.class(name).map_err(|limit| Error::input(format!("the label of row {row}: {limit}")))
    }

    /// The same for a class that the log's reader has given a `number`.
    pub(crate) fn class_in_log(&mut self, number: ClassId, name: &str) -> Result<ClassId> {
        let class = self.in_log[number.index()].map_or_else(|| self.class(name), Ok)?;
        Ok(*self.in_log[number.index()].insert(class))
    }

    /// The class of a labeler's label. One without a name, such as a button's, goes by its number.
    pub(crate) fn class_of(&mut self, label: Label) -> Result<ClassId> {
        let known = self.labels.get(label.index()).copied();
        known.map_or_else(|| self.class(&label.get().to_string()), Ok)
    }

    /// What to call a class before a labeler, which is about to hear of it.
    pub(crate) fn label(&mut self, class: ClassId) -> Label {
        let number = self.labels.iter().position(|&known| known == class).unwrap_or_else(|| {
            self.labels.push(class);
            self.labels.len() - 1
        });
        Label::new(number as u8)
    }

    /// The class of this name, if it has been met.
    pub(crate) fn find(&self, name: &str) -> Option<ClassId> {
        self.names.find(name).map(|number| ClassId::new(number as u8))
    }

    /// The class of this name, if it has a label.
    pub(crate) fn find_labelled(&self, name: &str) -> Option<ClassId> {
        self.find(name).filter(|class| self.labels.contains(class))
    }

    /// The name of each class, by [`ClassId::index`].
    pub(crate) fn names(&self) -> &[String] {
        self.names.as_slice()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classes(of_profile: &[&str], first: &[&str]) -> Classes {
        let owned = |names: &[&str]| names.iter().map(|&name| name.into()).collect::<Vec<_>>();
        let profile = Profile { classes: owned(of_profile), ..Profile::new(vec![], vec![]) };
        Classes::of(&profile, &owned(first)).unwrap()
    }

    #[test]
    fn another_spelling_is_no_new_class() {
        let classes = classes(&["sit down", "1", "caf\u{e9}"], &[]);
        let found = ["Sit  Down", "1.0", "cafe\u{301}", "sit"].map(|name| classes.find(name));
        assert_eq!(found.map(|class| class.map(ClassId::get)), [Some(0), Some(1), Some(2), None]);
    }

    #[test]
    fn labels_follow_the_profile_and_the_answers_whatever_else_was_met() {
        let mut classes = classes(&["Sit"], &["run", "unasked", "sit"]);
        let [run, unasked, sit] = [0, 1, 2].map(ClassId::new);
        assert_eq!([run, sit, run].map(|class| classes.label(class).get()), [1, 0, 1]);
        assert_eq!(
            (classes.find("unasked"), classes.find_labelled("unasked")),
            (Some(unasked), None)
        );
        let named = [0, 1, 2].map(|label| classes.class_of(Label::new(label)).unwrap().index());
        assert_eq!(named.map(|class| &classes.names()[class]), ["sit", "run", "2"]);
    }
}
