//! A file that appears whole or not at all.

use std::{
    fs::{File, OpenOptions},
    io::{self, BufWriter, Read, Write},
    path::{Path, PathBuf},
};

use atomic_write_file::AtomicWriteFile;

use crate::{Error, Result, cleanup::Cleanup, text::path_name};

/// A draft's name is 8 bytes longer, and one of more than 255 would fail only at the commit.
const MAX_FILE_NAME_BYTES: usize = 247;
/// How a journal starts, whatever its version.
pub(crate) const JOURNAL_MAGIC: &[u8] = b"{\"askless_journal\":";
/// What an error calls standard output.
pub const STDOUT: &str = "standard output";

/// Whether an output's path stands for standard output.
pub fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

/// A file that takes its name only at [`commit`](Self::commit). Until then, and if that never
/// comes, whatever has the name stays as it is. On Linux the draft has no name, where the file
/// system allows that, so not even a kill leaves it behind. A journal of answers is never replaced.
///
/// A device or a pipe cannot be replaced, so it is written to directly. So is standard output,
/// under the name `-`.
pub struct AtomicFile {
    name: String,
    sink: Sink,
}

enum Sink {
    Draft { writer: BufWriter<File>, draft: Cleanup<AtomicWriteFile>, target: PathBuf },
    Direct(BufWriter<Box<dyn Write + Send>>),
    Growing(BufWriter<File>),
}

impl AtomicFile {
    /// Starts the file. A path that cannot be written is refused now, before any long work.
    pub fn create(path: &Path) -> Result<Self> {
        if is_stdout(path) {
            let sink = Sink::Direct(BufWriter::new(Box::new(io::stdout())));
            return Ok(Self { name: STDOUT.into(), sink });
        }
        let name = path_name(path);
        Ok(Self { sink: Sink::open(path).map_err(Error::io(&name))?, name })
    }

    /// Starts a file that has its name at once and grows with each flush, for what cannot be made
    /// again. So it must be new.
    pub(crate) fn growing(path: &Path) -> Result<Self> {
        let name = path_name(path);
        let file = File::create_new(path).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => {
                Error::input(format!("{name} exists already; record to a new file"))
            }
            _ => Error::io(&name)(error),
        })?;
        Ok(Self { name, sink: Sink::Growing(BufWriter::new(file)) })
    }

    /// Writes a whole file in one step.
    pub fn save(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
        let mut file = Self::create(path)?;
        file.write_all(content.as_ref()).map_err(Error::io(&file.name))?;
        file.commit()
    }

    /// What to call the file in a message.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether what is written goes out as it comes.
    pub(crate) fn is_direct(&self) -> bool {
        matches!(self.sink, Sink::Direct(_))
    }

    /// Puts the file in place, and on the disk.
    pub fn commit(self) -> Result<()> {
        self.sink.commit().map_err(Error::io(&self.name))
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Draft { writer, .. } => writer,
            Sink::Direct(direct) => direct,
            Sink::Growing(file) => file,
        }
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        spare_journal(path)?;
        if path.exists() {
            // This also refuses a folder, and a file that is protected.
            let existing = OpenOptions::new().append(true).open(path)?;
            if !existing.metadata()?.is_file() || path.starts_with("/dev/fd") {
                return Ok(Self::Direct(BufWriter::new(Box::new(existing))));
            }
        } else if path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        // A link stays a link, and its target is replaced.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        if target.file_name().is_some_and(|name| name.len() > MAX_FILE_NAME_BYTES) {
            let limit = format!("the name is longer than {MAX_FILE_NAME_BYTES} bytes");
            return Err(io::Error::new(io::ErrorKind::InvalidFilename, limit));
        }
        let mut options = AtomicWriteFile::options();
        // Some mounts refuse a change of owner even to root, which would fail the whole write.
        #[cfg(unix)]
        atomic_write_file::unix::OpenOptionsExt::preserve_owner(&mut options, false);
        let draft = Cleanup::new(|| options.open(&target))?;
        let file = draft.with(|draft| draft.as_file().try_clone())?;
        Ok(Self::Draft { writer: BufWriter::with_capacity(1 << 16, file), draft, target })
    }

    fn commit(self) -> io::Result<()> {
        match self {
            Self::Draft { writer, draft, target } => {
                // A signal waits for the commit, so the slow part comes before it.
                writer.into_inner()?.sync_all()?;
                spare_journal(&target)?;
                // This renames the draft, and syncs its folder.
                draft.finish(AtomicWriteFile::commit)
            }
            Self::Direct(mut direct) => direct.flush(),
            Self::Growing(file) => file.into_inner()?.sync_all(),
        }
    }
}

/// An error if `path` leads to a journal. Its content tells that under any name, in any command.
fn spare_journal(path: &Path) -> io::Result<()> {
    // Opening a named pipe would wait for a writer.
    let Some(Ok(file)) = path.is_file().then(|| File::open(path)) else { return Ok(()) };
    let mut start = Vec::new();
    file.take(JOURNAL_MAGIC.len() as u64).read_to_end(&mut start)?;
    if start == JOURNAL_MAGIC {
        let refusal = "this is a journal of answers; name another output, or delete it";
        return Err(io::Error::new(io::ErrorKind::AlreadyExists, refusal));
    }
    Ok(())
}

#[test]
fn a_journal_that_appears_under_a_draft_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    let draft = AtomicFile::create(&path).unwrap();
    std::fs::write(&path, JOURNAL_MAGIC).unwrap();
    assert!(draft.commit().unwrap_err().to_string().contains("journal"));
    assert_eq!(std::fs::read(&path).unwrap(), JOURNAL_MAGIC);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_name_that_is_too_long_is_refused_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let path = |length| folder.path().join("a".repeat(length));
    AtomicFile::save(&path(MAX_FILE_NAME_BYTES), "text").unwrap();
    assert!(AtomicFile::create(&path(MAX_FILE_NAME_BYTES + 1)).is_err());
}
