//! A real pseudo-terminal to run the command on.

#![cfg(unix)]

use std::{
    ffi::OsStr,
    fs::File,
    io::{Read, Write},
    os::unix::{ffi::OsStrExt, process::ExitStatusExt},
    process::{Child, Command},
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    fs::{Mode, OFlags},
    process::{Pid, Signal, kill_process},
    pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt},
    termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize},
};

use crate::support::{BINARY, Scratch};

/// A shell command on a terminal of 24 lines by 80 columns.
pub(crate) struct Terminal {
    master: File,
    child: Child,
    unread: Vec<u8>,
}

impl Terminal {
    /// `"$0"` in `command` is askless.
    pub(crate) fn run(scratch: &Scratch, command: &str) -> Self {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let name = ptsname(&master, Vec::new()).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave =
            rustix::fs::open(OsStr::from_bytes(name.as_bytes()), flags, Mode::empty()).unwrap();
        tcsetwinsize(&slave, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 })
            .unwrap();
        let child = Command::new("sh")
            .args(["-c", command, BINARY])
            .current_dir(scratch.path(""))
            .env("TERM", "xterm")
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR")
            .stdin(slave.try_clone().unwrap())
            .stdout(slave.try_clone().unwrap())
            .stderr(slave)
            .spawn()
            .unwrap();
        Self { master: master.into(), child, unread: Vec::new() }
    }

    /// All that appears up to and including `text`.
    #[track_caller]
    pub(crate) fn expect(&mut self, text: &str) -> String {
        loop {
            if let Some(at) =
                self.unread.windows(text.len()).position(|window| window == text.as_bytes())
            {
                return String::from_utf8(self.unread.drain(..at + text.len()).collect()).unwrap();
            }
            let patience = Timespec { tv_sec: 60, tv_nsec: 0 };
            // The end of another test's child interrupts the wait.
            let wait = || poll(&mut [PollFd::new(&self.master, PollFlags::IN)], Some(&patience));
            let ready = rustix::io::retry_on_intr(wait).unwrap();
            let mut chunk = [0; 4096];
            let length = if ready > 0 { self.master.read(&mut chunk).unwrap_or(0) } else { 0 };
            assert!(length > 0, "no {text:?} in {:?}", String::from_utf8_lossy(&self.unread));
            self.unread.extend(&chunk[..length]);
        }
    }

    /// All that is left to read, once the command has ended.
    pub(crate) fn rest(&mut self) -> String {
        // The end of a terminal is an error.
        let _ = self.master.read_to_end(&mut self.unread);
        String::from_utf8_lossy(&self.unread).into()
    }

    /// Presses keys, once the prompt is reading them one by one.
    pub(crate) fn press(&mut self, keys: &str) {
        while tcgetattr(&self.master).unwrap().local_modes.contains(LocalModes::ICANON) {
            assert_eq!(self.child.try_wait().unwrap(), None);
            std::thread::yield_now();
        }
        self.master.write_all(keys.as_bytes()).unwrap();
    }

    /// Whether typing shows, as it does at a shell's prompt.
    pub(crate) fn echoes(&self) -> bool {
        tcgetattr(&self.master).unwrap().local_modes.contains(LocalModes::ECHO)
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// The signal of which the command dies.
    pub(crate) fn fatal_signal(&mut self) -> Option<i32> {
        self.child.wait().unwrap().signal()
    }

    pub(crate) fn status(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}
