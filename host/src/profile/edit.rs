//! Changes a profile's file, and keeps the user's comments in it.

use std::{fs, path::Path};

use toml::{Spanned, Value};

use super::Profile;
use crate::{Result, file::AtomicFile};

impl Profile {
    /// Adds a class, also to the file at `path`, from which the profile was loaded.
    #[doc(hidden)]
    pub fn add_class(&mut self, name: &str, path: &Path) -> Result<()> {
        self.classes.push(name.to_owned());
        let text = self.with_classes_replaced(path).unwrap_or_else(|| self.to_toml());
        // A name that could not be read back would lock the user out of the profile.
        Self::from_toml(&text, &path.display().to_string())?;
        AtomicFile::save(path, text)
    }

    /// The file with only its list of classes changed, if it then says what this profile does.
    fn with_classes_replaced(&self, path: &Path) -> Option<String> {
        #[derive(serde::Deserialize)]
        struct Places {
            classes: Option<Spanned<Value>>,
        }

        let mut text = fs::read_to_string(path).ok()?;
        let list = Value::from(self.classes.clone());
        match toml::from_str::<Places>(&text).ok()?.classes {
            Some(old) => text.replace_range(old.span(), &list.to_string()),
            None => text.insert_str(0, &format!("classes = {list}\n")),
        }
        Self::from_toml(&text, "").is_ok_and(|read| read == *self).then_some(text)
    }
}
