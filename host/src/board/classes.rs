//! The names of a board's classes, which the board itself knows only by number.

use std::{
    fs,
    path::{Path, PathBuf},
};

use askless_core::Label;
use toml::{Spanned, Value};

use crate::{Error, Result, file::AtomicFile, log::key, profile::Profile};

/// A profile's classes. A board outlives any one run, so a new class goes into the profile's file.
#[derive(Clone, Debug)]
pub struct Classes {
    profile: Profile,
    path: PathBuf,
}

impl Classes {
    /// The classes of `profile`, which was loaded from `path`.
    pub fn new(profile: &Profile, path: &Path) -> Self {
        Self { profile: profile.clone(), path: path.to_owned() }
    }

    /// Every name, by number.
    pub fn names(&self) -> &[String] {
        &self.profile.classes
    }

    /// A class's name. One that has none, such as a button's, goes by its number.
    pub fn name(&self, label: Label) -> String {
        self.names().get(label.index()).cloned().unwrap_or_else(|| label.get().to_string())
    }

    /// The class of this name, in any spelling that a log's labels may have.
    pub fn find(&self, name: &str) -> Option<Label> {
        let index = self.names().iter().position(|known| key(known) == key(name))?;
        u8::try_from(index).ok().map(Label::new)
    }

    /// Adds a class, and writes it to the profile's file.
    pub fn add(&mut self, name: &str) -> Result<Label> {
        let number = u8::try_from(self.names().len())
            .map_err(|_| Error::input(format!("there can be only {} classes", Label::COUNT)))?;
        let mut profile = self.profile.clone();
        profile.classes.push(name.to_owned());
        let text = self.edited(&profile).unwrap_or_else(|| profile.to_toml());
        // A name that could not be read back would lock the user out of the profile.
        Profile::from_toml(&text, &self.path.display().to_string())?;
        AtomicFile::save(&self.path, text.as_bytes())?;
        self.profile = profile;
        Ok(Label::new(number))
    }

    /// The file with only its list of classes changed, so that its comments stay.
    fn edited(&self, profile: &Profile) -> Option<String> {
        #[derive(serde::Deserialize)]
        struct Places {
            classes: Option<Spanned<Value>>,
        }

        let mut text = fs::read_to_string(&self.path).ok()?;
        let list = Value::from(profile.classes.clone());
        match toml::from_str::<Places>(&text).ok()?.classes {
            Some(old) => text.replace_range(old.span(), &list.to_string()),
            None => text.insert_str(0, &format!("classes = {list}\n")),
        }
        Profile::from_toml(&text, "").is_ok_and(|read| read == *profile).then_some(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_spelling_is_no_new_class() {
        let mut profile = Profile::new(Vec::new(), Vec::new());
        profile.classes = ["sit down", "1", "caf\u{e9}"].map(String::from).into();
        let classes = Classes::new(&profile, Path::new("p.toml"));
        let found = ["Sit  Down", "1.0", "cafe\u{301}", "sit"].map(|name| classes.find(name));
        assert_eq!(found.map(|label| label.map(Label::get)), [Some(0), Some(1), Some(2), None]);
    }
}
