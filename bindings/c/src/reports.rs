//! What a labeler says of itself. Nothing here changes it.

use askless_core::{Ticket, WrongLabels};

use crate::{
    handle::{Kind, askless_labeler, each},
    labeling::class,
    pointer::{self, Growable, Output},
    status::*,
};

/// What has happened so far. Every sample is asked, inferred, joined or unlabeled. Start it as
/// `ASKLESS_TALLY_INIT`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct askless_tally {
    /// The size of this structure.
    pub size: u32,
    /// Samples.
    pub samples: u64,
    /// Questions put.
    pub asked: u64,
    /// Questions that got an answer.
    pub answered: u64,
    /// Questions that were declined or expired.
    pub missing: u64,
    /// Answers that proved a guess wrong.
    pub caught: u64,
    /// Labels inferred, those that followed a question included.
    pub inferred: u64,
    /// Samples that joined a question and got its answer.
    pub joined: u64,
    /// Samples that passed while nobody could be asked, or that wait for an answer.
    pub unlabeled: u64,
    /// Values that were beyond their feature's range.
    pub clipped: u64,
}

/// What the ledger says of the wrong labels since it was opened. Start it as `ASKLESS_BOUND_INIT`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct askless_bound {
    /// The size of this structure.
    pub size: u32,
    /// The ledger's horizon: 0 if none is set, or after `askless_reopen`.
    pub horizon: u32,
    /// Under the sure promise no more are wrong, with probability 1 - delta. Under the average one
    /// it bounds only their mean.
    pub most_wrong: u64,
    /// Their likely number. It is coarse: one audit may stand for hundreds of labels.
    pub estimate: u64,
}

// SAFETY: it starts with its size, and has only integers.
unsafe impl Growable for askless_tally {}
// SAFETY: it starts with its size, and has only integers.
unsafe impl Growable for askless_bound {}

impl askless_bound {
    fn of(wrong: Option<WrongLabels>) -> Result<Self> {
        let WrongLabels { bound, estimate, horizon, .. } =
            wrong.ok_or(ASKLESS_ERROR_UNSUPPORTED)?;
        Ok(Self { size: 0, horizon, most_wrong: bound, estimate })
    }
}

/// Reads the tally.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_get_tally(
    labeler: *const askless_labeler,
    tally: *mut askless_tally,
) -> askless_status {
    // SAFETY: the contract is the same.
    call(|| unsafe {
        let kind = &askless_labeler::whole(labeler)?.kind;
        let from = each!(labeler of kind, any => any.tally());
        Output::new(tally)?.write(&askless_tally {
            size: 0,
            samples: from.samples,
            asked: from.asked,
            answered: from.answered,
            missing: from.missing,
            caught: from.caught,
            inferred: from.inferred,
            joined: from.joined(),
            unlabeled: from.unlabeled,
            clipped: kind.pipeline().map_or(0, |it| it.clipped()),
        });
        Ok(())
    })
}

/// Reads the bound on all wrong labels, in the time of some 40 audits. PLAL has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_get_bound(
    labeler: *const askless_labeler,
    bound: *mut askless_bound,
) -> askless_status {
    // SAFETY: the contract is the same.
    call(|| unsafe {
        let kind = &askless_labeler::whole(labeler)?.kind;
        let wrong = match kind {
            Kind::Pipeline(pipeline) => pipeline.labeler().wrong_labels(),
            Kind::Auditor(auditor, _) => Some(auditor.wrong_labels()),
        };
        Output::new(bound)?.write(&askless_bound::of(wrong)?);
        Ok(())
    })
}

/// The same for the false and the missed cases of a protected class.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_get_class_bound(
    labeler: *const askless_labeler,
    label: i32,
    bound: *mut askless_bound,
) -> askless_status {
    // SAFETY: the contract is the same.
    call(|| unsafe {
        let (kind, class) = (&askless_labeler::whole(labeler)?.kind, class(label)?);
        let wrong = each!(labeler of kind, any => any.wrong_labels_of(class));
        Output::new(bound)?.write(&askless_bound::of(wrong)?);
        Ok(())
    })
}

/// `ASKLESS_OK` while the question awaits its answer, and then `ASKLESS_ERROR_STALE_TICKET`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_check_ticket(
    labeler: *const askless_labeler,
    ticket: u32,
) -> askless_status {
    // SAFETY: the contract is the same.
    call(|| unsafe {
        let kind = &askless_labeler::whole(labeler)?.kind;
        let is_open = each!(labeler of kind, any => any.is_open(Ticket::new(ticket)));
        if is_open { Ok(()) } else { Err(ASKLESS_ERROR_STALE_TICKET) }
    })
}

/// The ticket of one of the open questions, as after a restore. With none open, the status is
/// `ASKLESS_ERROR_STALE_TICKET`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_get_open_ticket(
    labeler: *const askless_labeler,
    ticket: *mut u32,
) -> askless_status {
    // SAFETY: the contract is the same.
    call(|| unsafe {
        let (kind, ticket) = (&askless_labeler::whole(labeler)?.kind, pointer::place(ticket)?);
        let open = each!(labeler of kind, any => any.open_ticket());
        ticket.write(open.ok_or(ASKLESS_ERROR_STALE_TICKET)?.get());
        Ok(())
    })
}
