//! Ctrl-C, a hang-up and a request to terminate.
//!
//! They end the command at once, as they would any program, but only after its temporary files are
//! deleted and the terminal is as it was.

use std::{
    sync::{Mutex, Once, OnceLock, PoisonError, mpsc},
    thread,
    time::Duration,
};

use crate::{Error, Result, cleanup, label::Halt};

/// What a signal sets in place of ending the command.
static HALT: OnceLock<Halt> = OnceLock::new();

/// To be called before anything is made that needs a [`Cleanup`](cleanup::Cleanup).
pub(crate) fn watch() {
    static ONCE: Once = Once::new();
    // Without a handler, a signal still ends the command.
    ONCE.call_once(|| _ = listen(false));
}

/// From now on a signal only sets the flag that this gives, so that a run can end in good order.
pub(crate) fn halt() -> Result<Halt> {
    let halt = HALT.get_or_init(Halt::default).clone();
    listen(true).map(|()| halt)
}

/// Deals with a signal, and says whether the process is to end.
fn prepare_to_end() -> bool {
    if let Some(halt) = HALT.get() {
        halt.set();
        return false;
    }
    cleanup::run_all();
    // A terminal that takes no more output must not keep the command alive.
    let (done, cleared) = mpsc::channel();
    let _ = thread::Builder::new().spawn(move || {
        super::latest_bar().finish_and_clear();
        done.send(())
    });
    let _ = cleared.recv_timeout(Duration::from_millis(200));
    true
}

/// A signal that the command was started to ignore, as by `nohup`, is heard only `even_if_ignored`.
#[cfg(unix)]
fn listen(even_if_ignored: bool) -> Result<()> {
    use signal_hook::{
        consts::{SIGHUP, SIGINT, SIGTERM},
        iterator::{Handle, Signals},
        low_level::emulate_default_handler,
    };

    static LISTENER: Mutex<Option<Handle>> = Mutex::new(None);
    let failed = || Error::io("listening for signals");
    let mut listener = LISTENER.lock().unwrap_or_else(PoisonError::into_inner);
    let listener = match &mut *listener {
        Some(listener) => listener,
        none => {
            let mut signals = Signals::new([0; 0]).map_err(failed())?;
            let handle = signals.handle();
            let serve = move || {
                let fatal = signals.forever().find(|_| prepare_to_end());
                // A shell stops its script only if the command dies of the signal.
                fatal.map(emulate_default_handler)
            };
            thread::Builder::new().spawn(serve).map_err(failed())?;
            none.insert(handle)
        }
    };
    let wanted = [SIGHUP, SIGINT, SIGTERM].into_iter();
    let mut wanted = wanted.filter(|&signal| even_if_ignored || !is_ignored(signal));
    wanted.try_for_each(|signal| listener.add_signal(signal)).map_err(failed())
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "neither the standard library nor signal-hook tells this")]
fn is_ignored(signal: std::ffi::c_int) -> bool {
    // SAFETY: All zeros are a valid `sigaction`. Given no new action, the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn listen(_even_if_ignored: bool) -> Result<()> {
    static IS_LISTENING: Mutex<bool> = Mutex::new(false);
    let mut is_listening = IS_LISTENING.lock().unwrap_or_else(PoisonError::into_inner);
    if !*is_listening {
        let serve = || {
            if prepare_to_end() {
                std::process::exit(super::INTERRUPTED.into());
            }
        };
        ctrlc::set_handler(serve).map_err(Error::input)?;
        *is_listening = true;
    }
    Ok(())
}
