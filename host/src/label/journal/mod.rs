//! Every answer, on disk before the next question.
//!
//! A run is a function of its log, its settings, its seed and its answers. The journal holds the
//! last two and names the first two, so a run resumes by being done again without asking.
//!
//! Answers are found by row, not by their order. So they also serve a labeler that asks other
//! questions than the one that got them, as that of another version may.

mod format;
mod reading;
mod store;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeMap,
    fs::{self, File, OpenOptions, TryLockError},
    io,
    path::{Path, PathBuf},
};

pub(crate) use format::Entry;
use format::{Fault, Header, VERSION, encode};
use reading::{ByRow, Contents};
pub use store::MemoryJournal;
use store::Store;

use crate::{
    Error, Result,
    text::{excerpt, path_name, several},
};

/// The settings that say what a sample is. Under others, an answer would be about something else.
const DEFINING: [&str; 3] = [FEATURES, "window", LABEL_AT];
pub(super) const FEATURES: &str = "features";
/// The setting that a journal leaves out if a window's label is at its end.
pub(super) const LABEL_AT: &str = "label-at";
pub(super) const HORIZON: &str = "horizon";
/// A refusal names this before the ranges, which change with it.
pub(super) const BANDS: &str = "bands";
/// A refusal names this before the profile's classes, which change with it.
pub(super) const PROTECT: &str = "protect";

/// What a run is about. A journal serves only the run that it was started for.
pub(crate) struct Subject {
    /// The digest of the whole log, unless it is a stream.
    pub(crate) log: Option<String>,
    pub(crate) settings: BTreeMap<String, String>,
    /// The seed, if the user chose one.
    pub(crate) seed: Option<u64>,
    /// Whether answers that were given under other settings may be used.
    pub(crate) keeps_answers: bool,
}

/// An open journal, which no other run can open meanwhile.
pub(crate) struct Journal {
    path: PathBuf,
    store: Store,
    header: Header,
    entries: u64,
    /// The row of the entry that [`withdraw`](Self::withdraw) would remove.
    last_row: Option<u64>,
    /// The entries that this pass has still to come to.
    ahead: ByRow,
    /// Whether the log is known to be the journal's before it has been read.
    trusts_log: bool,
}

impl Journal {
    /// Opens the journal, or starts one if the file has no answers to lose.
    pub(crate) fn open(path: &Path, subject: Subject) -> Result<Self> {
        let failed = || Error::io(path_name(path));
        let file =
            OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path);
        let file = file.map_err(failed())?;
        if !file.metadata().map_err(failed())?.is_file() {
            return Err(explain(path, Fault::NotAJournal));
        }
        // Some network file systems have no locks, and must do without.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::input(format!(
                "{}: another run is using this journal; let it end, or choose another --out",
                path_name(path)
            )));
        }
        Self::in_store(Store::File(file.into()), path, subject)
    }

    /// The same for a journal that is no file.
    pub(super) fn in_memory(memory: MemoryJournal, subject: Subject) -> Result<Self> {
        Self::in_store(Store::Memory(memory), Path::new("journal"), subject)
    }

    fn in_store(store: Store, path: &Path, subject: Subject) -> Result<Self> {
        let failed = || Error::io(path_name(path));
        let Contents { header, entries, end, .. } =
            Contents::of(&store).map_err(|fault| explain(path, fault))?;
        let header = header.filter(|_| entries > 0);
        let difference = header.as_ref().and_then(|header| Difference::between(header, &subject));
        if let Some(difference) =
            difference.as_ref().filter(|it| !(it.spares_answers && subject.keeps_answers))
        {
            return Err(difference.refusal(path, entries));
        }
        store.truncate(if header.is_some() { end } else { 0 }).map_err(failed())?;
        let trusts_log = subject.keeps_answers
            || header.as_ref().is_some_and(|it| it.log.is_some() && it.log == subject.log);
        let header = match header {
            Some(header) if difference.is_none() => header,
            _ => begin(&store, path, subject).map_err(failed())?,
        };
        let (path, ahead) = (path.to_owned(), ByRow::default());
        let mut journal = Self { path, store, header, entries, last_row: None, ahead, trusts_log };
        journal.rewind()?;
        Ok(journal)
    }

    /// Starts the journal of a sensor's recording, which no earlier answer can be about.
    pub(crate) fn for_sensor(path: &Path) -> Result<Self> {
        if settings(path).is_some() {
            return Err(Error::input(format!(
                "{}: this journal holds the answers of an earlier run; choose another --out or \
                 --journal, or delete this file",
                path_name(path)
            )));
        }
        let settings = [("source".into(), "sensor".into())].into();
        Self::open(path, Subject { log: None, settings, seed: None, keeps_answers: false })
    }

    /// Deletes the journal, whose answers are safe elsewhere.
    pub(crate) fn discard(mut self) {
        self.entries = 0;
    }

    pub(super) fn seed(&self) -> u64 {
        self.header.seed
    }

    pub(crate) fn entries(&self) -> u64 {
        self.entries
    }

    pub(super) fn last_row(&self) -> Option<u64> {
        self.last_row
    }

    /// Starts a pass over the log.
    pub(super) fn rewind(&mut self) -> Result<()> {
        let contents = self.contents()?;
        self.ahead =
            ByRow::new(&self.store, &contents).map_err(|fault| explain(&self.path, fault))?;
        self.last_row = contents.last.map(|(_, entry)| entry.row);
        Ok(())
    }

    /// The entry about the pass's next sample, if there is one. `log` gives the digest up to its row.
    pub(super) fn recall(
        &mut self,
        row: u64,
        log: impl FnOnce() -> String,
    ) -> Result<Option<Entry>> {
        match self.ahead.take_up_to(row).map_err(|fault| explain(&self.path, fault))? {
            Some(entry) if entry.row != row || entry.log != log() => {
                Err(self.other_data(entry.row))
            }
            entry => Ok(entry),
        }
    }

    /// Before a new question: an error if it may be new only because the log is another. Its
    /// answer would then spoil the journal for the right log.
    pub(super) fn admit(&self, row: u64) -> Result<()> {
        if self.trusts_log || self.ahead.next_row().is_none() {
            return Ok(());
        }
        let text =
            format!("for other data, or to a version of askless that did not ask about row {row}");
        Err(Difference { text, spares_answers: true }.refusal(&self.path, self.entries))
    }

    /// At the end of the log: an error if the journal goes on.
    pub(super) fn expect_end(&self) -> Result<()> {
        self.ahead.next_row().map_or(Ok(()), |row| Err(self.other_data(row)))
    }

    /// Adds an answer. When this returns, it is on the disk.
    pub(crate) fn append(&mut self, entry: &Entry) -> Result<()> {
        let written = encode(entry).and_then(|line| self.store.append(&line));
        written.map_err(Error::io(path_name(&self.path)))?;
        self.entries += 1;
        self.last_row = Some(entry.row);
        Ok(())
    }

    /// Removes the answer about `row` and all later lines. Some may be right, so a file is first
    /// copied. Says what was done, if anything had been written.
    pub(super) fn retract(&mut self, row: u64) -> Result<Option<String>> {
        let start = reading::start_of(&self.store, row).map_err(|it| explain(&self.path, it))?;
        let Some(start) = start else { return Ok(None) };
        // Even on a full disk, the answers must go.
        let copy = matches!(self.store, Store::File(_)).then(|| self.copy().ok()).flatten();
        self.store.truncate(start).map_err(Error::io(path_name(&self.path)))?;
        let left = self.contents()?.entries;
        let removed = std::mem::replace(&mut self.entries, left) - left;
        let copy = copy.map(|copy| format!(" ({} is a copy from before)", path_name(&copy)));
        Ok(Some(format!(
            "The journal has dropped {} that may have shifted, from row {row} on{}",
            several(removed, "answer"),
            copy.unwrap_or_default()
        )))
    }

    /// Copies the journal to the first free one of `.suspect`, `.suspect2` and so on.
    fn copy(&self) -> io::Result<PathBuf> {
        let numbers = std::iter::once(String::new()).chain((2..).map(|n: u64| n.to_string()));
        let mut paths = numbers.map(|n| self.path.with_added_extension(format!("suspect{n}")));
        let path = paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
        let mut file = File::create_new(&path)?;
        io::copy(&mut reading::bytes(&self.store), &mut file)?;
        file.sync_all().map(|()| path)
    }

    /// Removes the last line, if it is an entry. The pass must then be done again.
    pub(super) fn withdraw(&mut self) -> Result<Option<Entry>> {
        let Some((start, entry)) = self.contents()?.last else { return Ok(None) };
        self.store.truncate(start).map_err(Error::io(path_name(&self.path)))?;
        self.entries -= 1;
        Ok(Some(entry))
    }

    fn contents(&self) -> Result<Contents> {
        Contents::of(&self.store).map_err(|fault| explain(&self.path, fault))
    }

    fn other_data(&self, row: u64) -> Error {
        let text = format!("for other data: the log differs at or before row {row}");
        Difference { text, spares_answers: false }.refusal(&self.path, self.entries)
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if self.entries == 0 && matches!(self.store, Store::File(_)) {
            // An empty journal that stays does no harm.
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// The settings of a journal that has answers. Any fault is left for [`Journal::open`] to tell.
pub(super) fn settings(path: &Path) -> Option<BTreeMap<String, String>> {
    // Opening a named pipe would wait for a writer.
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    Some(Contents::of(&Store::File(file.into())).ok().filter(|it| it.entries > 0)?.header?.settings)
}

/// Adds a header. New settings get a new seed: whoever chose them may have seen the old coins.
fn begin(store: &Store, path: &Path, subject: Subject) -> io::Result<Header> {
    let Subject { log, settings, seed, .. } = subject;
    // Small enough to type, and to survive a JSON reader that has only floats.
    let fresh = || {
        getrandom::u64().map(|bits| bits >> 16).map_err(|error| io::Error::other(error.to_string()))
    };
    let seed = seed.map_or_else(fresh, Ok)?;
    let header = Header {
        version: VERSION,
        written_by: env!("CARGO_PKG_VERSION").into(),
        seed,
        log,
        settings,
    };
    store.append(&encode(&header)?)?;
    // A new file survives a power cut only if its folder does. Not every system can flush one.
    if let Store::File(_) = store
        && let Some(Ok(folder)) = std::path::absolute(path)?.parent().map(File::open)
    {
        let _ = folder.sync_all();
    }
    Ok(header)
}

/// How a run differs from the one that its journal is for.
struct Difference {
    text: String,
    /// Whether the answers may still be about this run's samples.
    spares_answers: bool,
}

impl Difference {
    fn between(header: &Header, subject: &Subject) -> Option<Self> {
        if header.log.is_some() && subject.log.is_some() && header.log != subject.log {
            return Some(Self { text: "for other data".into(), spares_answers: false });
        }
        let (then, now) = (&header.settings, &subject.settings);
        let show = |settings: &BTreeMap<String, String>, key: &str| {
            let unset = if key == LABEL_AT { "end" } else { "not set" };
            excerpt(settings.get(key).map_or(unset, String::as_str))
        };
        let others = then.keys().chain(now.keys()).map(String::as_str);
        let mut keys = DEFINING.into_iter().chain([BANDS, PROTECT]).chain(others);
        let (key, then, now) = match keys.find(|&key| then.get(key) != now.get(key)) {
            Some(key) => (key, show(then, key), show(now, key)),
            None => (
                "seed",
                header.seed.to_string(),
                subject.seed.filter(|&seed| seed != header.seed)?.to_string(),
            ),
        };
        let text = format!("under other settings: {} was {then} and is now {now}", excerpt(key));
        Some(Self { text, spares_answers: !DEFINING.contains(&key) })
    }

    fn refusal(&self, path: &Path, entries: u64) -> Error {
        let keep = if self.spares_answers {
            "to go on with its answers all the same, add --keep-answers; "
        } else {
            ""
        };
        Error::input(format!(
            "{}: this journal holds {} given {}. To resume, repeat the earlier command; {keep}\
             to start afresh, choose another --out or --journal, or delete this file",
            path_name(path),
            several(entries, "answer"),
            self.text
        ))
    }
}

fn explain(path: &Path, fault: Fault) -> Error {
    let name = path_name(path);
    Error::input(match fault {
        Fault::Io(source) => return Error::Io { what: name, source },
        Fault::NotAJournal => {
            format!("{name}: this is not an askless journal; choose another --journal")
        }
        Fault::Version(version) => format!(
            "{name}: this journal has format {version}, and this askless reads format {VERSION}; upgrade askless"
        ),
        Fault::Damaged(line) => format!(
            "{name}, line {line}: the journal is damaged; delete this line to keep the other \
             answers, or choose another --journal"
        ),
    })
}
