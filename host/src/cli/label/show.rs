//! `--show`: a command that runs at each question, as to seek a video.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek},
    process::{Child, Stdio},
    thread,
    time::{Duration, Instant},
};

use super::time::Timing;
use crate::{
    Error, Result,
    cleanup::Cleanup,
    cli::input,
    label::{Oracle, Progress, Question, Reply, RowFields, shell},
    log::Note,
    output::{excerpt, printable},
};

/// How long a command may run before the next question ends it.
const LEAST_TIME: Duration = Duration::from_secs(2);

/// An oracle, with a command that runs beside each of its questions.
pub(super) struct Showing {
    oracle: Box<dyn Oracle>,
    command: String,
    timing: Timing,
    latest: Option<Shown>,
}

/// One run of the command.
struct Shown {
    job: Cleanup<Job>,
    start: Instant,
    /// Its standard error, which would get among the lines of the prompt.
    complaints: File,
}

impl Showing {
    pub(super) fn new(oracle: Box<dyn Oracle>, command: &str, timing: Timing) -> Self {
        Self { oracle, command: command.into(), timing, latest: None }
    }

    /// Text from the log goes only into the environment, where a shell does not run it.
    fn start(&self, row: &RowFields) -> io::Result<Shown> {
        let seconds = self.timing.seconds(&row.moment).map(|seconds| seconds.to_string());
        let recording = ["file", "task"].iter().find_map(|name| row.fields.get(*name)?.as_str());
        let (mut command, complaints) = (shell(&self.command), tempfile::tempfile()?);
        command
            .env("ASKLESS_ROW", row.number.to_string())
            .env("ASKLESS_SECONDS", seconds.unwrap_or_default())
            .env("ASKLESS_TIME", &*printable(row.moment.text.as_deref().unwrap_or_default()))
            .env("ASKLESS_RECORDING", &*printable(recording.unwrap_or_default()))
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(complaints.try_clone()?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let job = Cleanup::new(|| command.spawn().map(Job))?;
        Ok(Shown { job, start: Instant::now(), complaints })
    }

    /// Sees the latest command out, so that two never race. Its failure costs no answer.
    fn end(&mut self) {
        let Some(Shown { job, start, mut complaints }) = self.latest.take() else { return };
        let status = || job.with(|job| job.0.try_wait().ok().flatten());
        while status().is_none() && start.elapsed() < LEAST_TIME {
            thread::sleep(Duration::from_millis(1));
        }
        if let Some(status) = status().filter(|status| !status.success()) {
            let _ = complaints.rewind();
            let reason = BufReader::new(complaints.take(1024)).lines().next().and_then(Result::ok);
            let reason = reason.map_or(String::new(), |line| format!(": {}", printable(&line)));
            let command = excerpt(&self.command);
            input::tell([Note::warning(format!("--show `{command}` failed ({status}){reason}"))]);
        }
    }
}

impl Oracle for Showing {
    fn ask(&mut self, question: &Question) -> Result<Reply> {
        self.end();
        self.latest = Some(self.start(question.row).map_err(Error::io("starting --show"))?);
        self.oracle.ask(question)
    }

    fn hear(&mut self, progress: &Progress) {
        self.oracle.hear(progress);
    }

    fn dismiss(&mut self) -> Result<()> {
        self.end();
        self.oracle.dismiss()
    }
}

/// A shell that is ended, with what it has started, if it still runs when this is dropped.
struct Job(Child);

impl Drop for Job {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            #[cfg(unix)]
            {
                use rustix::process::{Pid, Signal, kill_process_group};
                let _ = kill_process_group(Pid::from_child(&self.0), Signal::TERM);
            }
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
}
