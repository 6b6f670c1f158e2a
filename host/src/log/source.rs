//! Where a log's bytes come from.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, Cursor},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use super::{
    Frame, Note, decode,
    spool::{Bytes, Spool, SpoolReader, lock},
};
use crate::{
    Error, Result,
    text::{path_name, printable, several},
};

const STDIN: &str = "standard input";
/// What a log's name ends in, before any `.gz`, for it to be taken from a folder.
const TABLES: [&str; 7] = ["csv", "tsv", "txt", "log", "dat", "data", "tab"];
/// The same where there are no tables. Beside tables, such files tend to describe or repeat them.
const OTHERS: [&str; 5] = ["json", "jsonl", "ndjson", "wav", "arff"];

/// One or more files that are read as one log. Cheap to clone.
///
/// A source can be read any number of times. A pipe's bytes wait in a temporary file for that.
#[derive(Clone)]
pub struct Source {
    name: String,
    files: Arc<[SourceFile]>,
    /// In place of files.
    frame: Option<Arc<Frame>>,
    note: Option<Note>,
}

pub(super) struct SourceFile {
    /// For messages.
    pub(super) name: String,
    content: Content,
}

enum Content {
    Path(PathBuf),
    Memory(Shared),
    Spool(Arc<Mutex<Spool>>),
}

impl Source {
    /// Files, folders of logs, and `-` for standard input. A pipe is read to its end now.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self> {
        Self::gather(paths, Spool::filled)
    }

    /// As [`open`](Self::open), but a pipe is read as it comes.
    pub fn streaming(paths: &[impl AsRef<Path>]) -> Result<Self> {
        Self::gather(paths, Spool::live)
    }

    /// A log in memory.
    pub fn bytes(name: &str, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        let content = Content::Memory(Shared(Arc::new(bytes.into())));
        let name = printable(name).into_owned();
        let files = Arc::new([SourceFile { name: name.clone(), content }]);
        Self { name, files, frame: None, note: None }
    }

    /// Rows that need no parsing.
    #[doc(hidden)]
    pub fn frame(name: &str, frame: Frame) -> Self {
        let frame = Some(Arc::new(frame));
        Self { name: printable(name).into(), files: Arc::new([]), frame, note: None }
    }

    pub(crate) fn as_frame(&self) -> Option<&Arc<Frame>> {
        self.frame.as_ref()
    }

    /// What to call the log in a message.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Tells of the files in a folder that might be logs, and are not read.
    #[doc(hidden)]
    pub fn note(&self) -> Option<&Note> {
        self.note.as_ref()
    }

    /// Whether it is a pipe that is read as it comes, and may never end.
    pub fn is_stream(&self) -> bool {
        self.files.iter().any(SourceFile::is_stream)
    }

    /// Says that one more pass is all that is needed, so that an endless pipe fills no disk.
    #[doc(hidden)]
    pub fn stop_recording(&self) {
        self.spools().for_each(|spool| lock(spool).stop_recording());
    }

    /// Whether it can be read more than once.
    pub(crate) fn is_repeatable(&self) -> bool {
        self.spools().all(|spool| lock(spool).is_repeatable())
    }

    /// Whether `path` leads to one of the log's files.
    #[doc(hidden)]
    pub fn holds(&self, path: &Path) -> bool {
        let Ok(path) = path.canonicalize() else { return false };
        self.files.iter().any(|file| match &file.content {
            Content::Path(own) => own.canonicalize().is_ok_and(|own| own == path),
            _ => false,
        })
    }

    /// Its size in bytes as stored, for a progress bar. A stream counts as empty.
    pub fn size(&self) -> u64 {
        let files = self.files.iter().map(|file| file.size().unwrap_or(0));
        files.chain(self.frame.as_deref().map(Frame::bytes)).sum()
    }

    fn spools(&self) -> impl Iterator<Item = &Mutex<Spool>> {
        self.files.iter().filter_map(|file| match &file.content {
            Content::Spool(spool) => Some(&**spool),
            _ => None,
        })
    }

    pub(super) fn files(&self) -> &[SourceFile] {
        &self.files
    }

    fn gather(
        paths: &[impl AsRef<Path>],
        take_pipe: fn(Bytes) -> io::Result<Spool>,
    ) -> Result<Self> {
        let (mut files, mut passed_over) = (Vec::new(), Vec::new());
        for path in paths.iter().map(AsRef::as_ref) {
            let pipe: Bytes = if path == Path::new("-") {
                Box::new(io::stdin())
            } else {
                let metadata = fs::metadata(path).map_err(Error::io(name_of(path)))?;
                if metadata.is_dir() {
                    let (logs, others) = logs_in(path)?;
                    files.extend(logs.into_iter().map(SourceFile::at));
                    passed_over.extend(others);
                    continue;
                } else if metadata.is_file() {
                    files.push(SourceFile::at(path.to_owned()));
                    continue;
                }
                Box::new(File::open(path).map_err(Error::io(name_of(path)))?)
            };
            let spool = take_pipe(pipe).map_err(Error::io(name_of(path)))?;
            let content = Content::Spool(Arc::new(Mutex::new(spool)));
            files.push(SourceFile { name: name_of(path), content });
        }
        let name = match paths {
            [] => return Err(Error::input("name a log to read, or - for standard input")),
            [only] => name_of(only.as_ref()),
            _ => format!("{} and {} more", files[0].name, files.len() - 1),
        };
        let note = passed_over.first().map(|first| {
            Note::info(format!(
                "passed over {} of another kind, such as {}; a file that is named is read",
                several(passed_over.len() as u64, "file"),
                name_of(first)
            ))
        });
        Ok(Self { name, files: files.into(), frame: None, note })
    }
}

impl SourceFile {
    fn at(path: PathBuf) -> Self {
        Self { name: name_of(&path), content: Content::Path(path) }
    }

    /// The file's name up to its first dot, which is where Edge Impulse keeps the class.
    pub(super) fn stem(&self) -> Option<&str> {
        match self.content {
            Content::Path(_) | Content::Memory(_) => {
                Path::new(&self.name).file_name()?.to_str()?.split('.').next()
            }
            Content::Spool(_) => None,
        }
    }

    /// Whether more follows the stem than an extension, as in `wave.17.csv`.
    pub(super) fn has_infix(&self) -> bool {
        let name = lower_case_name(Path::new(&self.name));
        name.trim_end_matches(".gz").matches('.').count() > 1
    }

    pub(super) fn is_stream(&self) -> bool {
        match &self.content {
            Content::Path(_) | Content::Memory(_) => false,
            Content::Spool(spool) => lock(spool).is_live(),
        }
    }

    pub(super) fn open(&self) -> io::Result<Bytes> {
        Ok(match &self.content {
            Content::Path(path) => Box::new(File::open(path)?),
            Content::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
            Content::Spool(spool) => Box::new(SpoolReader::new(spool.clone())),
        })
    }

    fn size(&self) -> Option<u64> {
        match &self.content {
            Content::Path(path) => Some(fs::metadata(path).ok()?.len()),
            Content::Memory(bytes) => Some(bytes.as_ref().len() as u64),
            Content::Spool(spool) => lock(spool).size(),
        }
    }
}

fn name_of(path: &Path) -> String {
    if path == Path::new("-") { STDIN.into() } else { path_name(path) }
}

/// The logs in a folder, by name, and the files in other formats that gave way to them. A folder
/// that holds none stands for the folders in it, as Edge Impulse's `training` and `testing`.
fn logs_in(folder: &Path) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let (own, mut inner) = (visible_entries(folder)?, Vec::new());
    if ending_in(&TABLES, &own).is_empty() {
        for path in own.iter().filter(|path| path.is_dir()) {
            inner.extend(visible_entries(path)?);
        }
    }
    let is_description = |path: &PathBuf| {
        extension(path).is_some_and(|it| it == "json")
            && decode::is_other_json(&SourceFile::at(path.clone()))
    };
    for (extensions, paths) in
        [(&TABLES[..], &own), (&TABLES, &inner), (&OTHERS, &own), (&OTHERS, &inner)]
    {
        let mut logs = ending_in(extensions, paths);
        logs.retain(|path| !is_description(path));
        if !logs.is_empty() {
            let mut others = ending_in(&OTHERS, paths);
            others.retain(|path| logs.binary_search(path).is_err());
            return Ok((logs, others));
        }
    }
    Err(Error::input(format!(
        "{}: the folder has no log that ends in .{}; name the files themselves",
        name_of(folder),
        [&TABLES[..], &OTHERS].concat().join(", .")
    )))
}

fn visible_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>())
        .map_err(Error::io(name_of(folder)))?;
    paths.retain(|path| !lower_case_name(path).starts_with(['.', '~']));
    paths.sort();
    Ok(paths)
}

fn ending_in(extensions: &[&str], paths: &[PathBuf]) -> Vec<PathBuf> {
    let is_wanted = |path: &&PathBuf| extension(path).is_some_and(|it| extensions.contains(&&*it));
    paths.iter().filter(is_wanted).filter(|path| path.is_file()).cloned().collect()
}

/// What the name ends in before any `.gz`, unless the file is one for people to read.
fn extension(path: &Path) -> Option<String> {
    let name = lower_case_name(path);
    let (stem, extension) = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?;
    (!["readme", "license"].contains(&stem)).then(|| extension.to_owned())
}

fn lower_case_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

#[derive(Clone)]
struct Shared(Arc<Cow<'static, [u8]>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
