//! A new folder that appears whole or not at all.

use std::{
    env, fs,
    io::{self, BufWriter},
    path::{self, Path, PathBuf},
};

use tempfile::TempDir;

use crate::{Error, Result, cleanup::Cleanup, file::is_stdout, text::path_name};

pub(super) struct AtomicFolder {
    /// For messages.
    pub(super) name: String,
    target: PathBuf,
    /// Removes what is left in it. Only its owner may read it, so the draft is a folder within.
    holder: Cleanup<TempDir>,
}

impl AtomicFolder {
    /// Refuses a path that holds anything but an empty folder.
    pub(super) fn create(path: &Path) -> Result<Self> {
        let name = path_name(path);
        let target = path.canonicalize().or_else(|_| path::absolute(path));
        let target = target.map_err(Error::io(&name))?;
        let refusal =
            |what| Err(Error::input(format!("{name} {what}; name a new folder in --out")));
        if is_stdout(path) {
            return refusal("is standard output, which cannot take a folder");
        } else if target.exists() && !target.is_dir() {
            return refusal("is a file");
        } else if fs::read_dir(&target).is_ok_and(|mut entries| entries.next().is_some()) {
            return refusal("is not empty");
        } else if env::current_dir().and_then(fs::canonicalize).is_ok_and(|it| it == target) {
            return refusal("is the current folder, which cannot be replaced");
        }
        let parent = target.parent().unwrap_or(&target);
        let holder = fs::metadata(parent)
            .and_then(|_| Cleanup::new(|| TempDir::with_prefix_in(".askless-", parent)));
        let folder = Self { holder: holder.map_err(Error::io(&name))?, name, target };
        folder.with_draft(fs::create_dir).map_err(Error::io(&folder.name))?;
        Ok(folder)
    }

    pub(super) fn file(&self, name: &str) -> io::Result<BufWriter<fs::File>> {
        self.with_draft(|draft| fs::File::create_new(draft.join(name))).map(BufWriter::new)
    }

    /// Every file must be closed by now.
    pub(super) fn commit(self) -> Result<()> {
        // Windows renames nothing onto a folder. This fails on one that has been filled meanwhile.
        let cleared = if self.target.exists() { fs::remove_dir(&self.target) } else { Ok(()) };
        cleared
            .and_then(|()| self.with_draft(|draft| fs::rename(draft, &self.target)))
            .map_err(Error::io(&self.name))
    }

    fn with_draft<T>(&self, work: impl FnOnce(PathBuf) -> T) -> T {
        self.holder.with(|holder| work(holder.path().join("draft")))
    }
}
