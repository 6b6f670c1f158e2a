//! Snapshots in chunks, and the ledger alone.

use core::ffi::c_void;

use askless_core::snapshot::Snapshot;

use crate::{
    handle::{askless_labeler, each},
    pointer,
    status::*,
};

/// No saved ledger is longer.
pub const ASKLESS_LEDGER_BYTES: usize = 528;

/// The length of a snapshot in bytes. It depends only on the profile, and is less than the memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_snapshot_size(
    labeler: *mut askless_labeler,
    size: *mut usize,
) -> askless_status {
    // SAFETY: the contract is the same.
    call(|| unsafe {
        let state = askless_labeler::any(labeler)?.kind.state();
        pointer::place(size)?.write(Snapshot::resume(state, 0).size());
        Ok(())
    })
}

/// Copies a snapshot's bytes from `offset` on into `chunk`, and says how many in `*length`: fewer than
/// `capacity` only at the end. Start at offset 0, which passes over the state once for the checksum.
///
/// If the labeler has changed since, the status is `ASKLESS_ERROR_STATE`: start again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_save(
    labeler: *mut askless_labeler,
    offset: usize,
    chunk: *mut c_void,
    capacity: usize,
    length: *mut usize,
) -> askless_status {
    // SAFETY: the contract is the same.
    call(|| unsafe {
        askless_labeler::whole(labeler)?;
        let (it, length) = (askless_labeler::any(labeler)?, pointer::place(length)?);
        let snapshot = match offset {
            0 => Snapshot::new(it.kind.state()),
            _ => Snapshot::resume(it.kind.state(), it.saving.ok_or(ASKLESS_ERROR_STATE)?),
        };
        let left = snapshot.size().checked_sub(offset).ok_or(ASKLESS_ERROR_RANGE)?;
        length.write(snapshot.read_at(offset, pointer::buffer(chunk.cast(), capacity.min(left))?));
        it.saving = Some(snapshot.checksum());
        Ok(())
    })
}

/// Takes the bytes of a snapshot from `offset` on. Start at 0, give them in order, and then call
/// `askless_restore_finish`. The labeler must have been made with the same profile.
///
/// A snapshot that is refused by its first 16 bytes, as erased flash is, leaves the labeler as it
/// was. After any later failure, the labeler must be restored from another one, or made anew.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_restore(
    labeler: *mut askless_labeler,
    offset: usize,
    chunk: *const c_void,
    length: usize,
) -> askless_status {
    // SAFETY: the contract is the same.
    call(|| unsafe {
        let (it, chunk) = (askless_labeler::any(labeler)?, pointer::array(chunk.cast(), length)?);
        let progress = match &mut it.restoring {
            restoring if offset == 0 => restoring.insert(Default::default()),
            Some(progress) if progress.written() == offset => progress,
            Some(_) => return Err(ASKLESS_ERROR_RANGE),
            None => return Err(ASKLESS_ERROR_STATE),
        };
        let result = progress.write(it.kind.state(), chunk);
        if progress.has_begun() {
            (it.is_damaged, it.saving, it.has_features) = (true, None, false);
        }
        Ok(result.inspect_err(|_| it.restoring = None)?)
    })
}

/// Checks that the whole snapshot has arrived unchanged. The labeler then goes on exactly as the
/// saved one would have.
///
/// A snapshot holds credit for wrong labels, which must be spent once. Unless the last run stopped
/// right after the save, and you now mark that save as used, call `askless_reopen`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_restore_finish(labeler: *mut askless_labeler) -> askless_status {
    call(|| {
        // SAFETY: the contract is the same.
        let it = unsafe { askless_labeler::any(labeler)? };
        it.restoring.take().ok_or(ASKLESS_ERROR_STATE)?.finish(it.kind.state())?;
        it.is_damaged = false;
        Ok(())
    })
}

/// After an unclean stop: keeps what was learnt, drops the open questions and the window so far, and
/// starts the promise afresh with a new `seed`, no credit and no horizon.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_reopen(
    labeler: *mut askless_labeler,
    seed: u64,
) -> askless_status {
    // SAFETY: the contract is the same.
    unsafe {
        askless_labeler::change(labeler, |it| {
            each!(&mut it.kind, any => any.reopen(seed));
            Ok(())
        })
    }
}

/// Saves only what the promise needs, for the backup RAM of a deep sleep, and says how many bytes in
/// `*length`. That is 160 without a budget or a protected class. PLAL has no ledger.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_save_ledger(
    labeler: *const askless_labeler,
    buffer: *mut c_void,
    capacity: usize,
    length: *mut usize,
) -> askless_status {
    // SAFETY: the contract is the same.
    call(|| unsafe {
        let (kind, length) = (&askless_labeler::whole(labeler)?.kind, pointer::place(length)?);
        pointer::check(buffer)?;
        let mut bytes = [0; ASKLESS_LEDGER_BYTES];
        let written = each!(labeler of kind, any => any.write_ledger(&mut bytes));
        let ledger = written.and_then(|it| bytes.get(..it)).ok_or(ASKLESS_ERROR_UNSUPPORTED)?;
        if capacity < ledger.len() {
            return Err(ASKLESS_ERROR_MEMORY);
        }
        pointer::buffer(buffer.cast(), ledger.len())?.copy_from_slice(ledger);
        length.write(ledger.len());
        Ok(())
    })
}

/// Carries on the promise of a saved ledger, with whatever the labeler knows now. Open questions are
/// dropped. It holds credit too, so restore only the latest one, and only once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_restore_ledger(
    labeler: *mut askless_labeler,
    saved: *const c_void,
    length: usize,
) -> askless_status {
    // SAFETY: the contract is the same.
    unsafe {
        askless_labeler::change(labeler, |it| {
            let saved = pointer::array(saved.cast(), length)?;
            Ok(each!(&mut it.kind, any => any.read_ledger(saved))?)
        })
    }
}
