//! Samples in, decisions out, and the oracle's answers.

use askless_core::{
    Action, InputError, Label, Ticket, Verdict,
    pipeline::Pipeline,
    predictor::{Guess, Risk},
};

use self::askless_action::*;
use crate::{
    external::External,
    handle::{Kind, askless_labeler},
    pointer::{self, Growable, Output},
    status::*,
};

/// In place of a label, where there is none. Labels are from 0 to 255.
pub const ASKLESS_NO_LABEL: i32 = -1;

/// What to do with a sample. Treat one that you do not know as `ASKLESS_UNLABELED`.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum askless_action {
    /// The reading ended no window, so there is no sample.
    ASKLESS_NO_SAMPLE = 0,
    /// Give it `label`. The promise covers it.
    ASKLESS_INFER = 1,
    /// Ask the oracle, and hand in the answer with `ticket` whenever it comes.
    ASKLESS_ASK = 2,
    /// Nobody could be asked, or the budget is spent. `label` is a guess outside the promise.
    ASKLESS_UNLABELED = 3,
    /// Give it the answer to `ticket`, if `askless_answer` accepts one. The promise covers it.
    ASKLESS_FOLLOW = 4,
    /// The same, but the oracle must answer only if its answer holds for this sample too.
    ASKLESS_JOIN = 5,
}

/// A decision about one sample. Start it as `ASKLESS_DECISION_INIT`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct askless_decision {
    /// The size of this structure.
    pub size: u32,
    /// One of `askless_action`.
    pub action: u32,
    /// The sample's place in the stream, from 0.
    pub sample: u64,
    /// The label or the guess that the action speaks of, or `ASKLESS_NO_LABEL`.
    pub label: i32,
    /// The question that the action speaks of.
    pub ticket: u32,
}

// SAFETY: it starts with its size, and has only integers.
unsafe impl Growable for askless_decision {}

impl askless_decision {
    #[inline(always)]
    fn of(verdict: Option<(u64, Action)>) -> Self {
        let (action, label, ticket) = match verdict.map(|(_, action)| action) {
            None => (ASKLESS_NO_SAMPLE, None, None),
            Some(Action::Infer(label)) => (ASKLESS_INFER, Some(label), None),
            Some(Action::Ask(ticket)) => (ASKLESS_ASK, None, Some(ticket)),
            Some(Action::Follow(ticket)) => (ASKLESS_FOLLOW, None, Some(ticket)),
            Some(Action::Join(ticket)) => (ASKLESS_JOIN, None, Some(ticket)),
            Some(Action::Unlabeled { guess }) => (ASKLESS_UNLABELED, guess, None),
            Some(_) => (ASKLESS_UNLABELED, None, None),
        };
        let (sample, ticket) = (verdict.map_or(0, |it| it.0), ticket.map_or(0, Ticket::get));
        Self { size: 0, action: action as u32, sample, label: number(label), ticket }
    }
}

fn number(label: Option<Label>) -> i32 {
    label.map_or(ASKLESS_NO_LABEL, |label| label.get().into())
}

pub(crate) fn class(number: i32) -> Result<Label> {
    u8::try_from(number).map(Label::new).or(Err(ASKLESS_ERROR_RANGE))
}

unsafe fn push<T>(
    (labeler, reading, length): (*mut askless_labeler, *const T, usize),
    decision: *mut askless_decision,
    decide: impl Fn(&mut Pipeline<'_>, &[T]) -> core::result::Result<Option<Verdict>, InputError>,
) -> askless_status {
    // SAFETY: the contract is the same.
    unsafe {
        askless_labeler::change(labeler, |it| {
            let (reading, decision) = (pointer::array(reading, length)?, Output::new(decision)?);
            let verdict = decide(it.kind.pipeline_mut()?, reading)?;
            it.has_features |= verdict.is_some();
            decision.write(&askless_decision::of(verdict.map(|it| (it.sample, it.action))));
            Ok(())
        })
    }
}

/// Takes one reading, and decides about the window that it ends, if any. Without a window, each
/// reading is a sample. The work is bounded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_push(
    labeler: *mut askless_labeler,
    reading: *const f32,
    length: usize,
    decision: *mut askless_decision,
) -> askless_status {
    // SAFETY: the contract is the same.
    unsafe { push((labeler, reading, length), decision, |it, values| it.decide_reading(values)) }
}

/// The same for a sensor's integers, with the result that floats of the same values would give.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_push_i16(
    labeler: *mut askless_labeler,
    reading: *const i16,
    length: usize,
    decision: *mut askless_decision,
) -> askless_status {
    // SAFETY: the contract is the same.
    unsafe {
        push((labeler, reading, length), decision, |it, values| it.decide_reading_i16(values))
    }
}

/// For an auditor: decides about the next sample, of which your classifier says `guess`, with the
/// chance `risk` of being wrong. Without a guess, give `ASKLESS_NO_LABEL` and the sample is asked.
///
/// A poor risk costs questions, and never the promise. Keep the guess from the oracle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_audit(
    labeler: *mut askless_labeler,
    guess: i32,
    risk: f32,
    decision: *mut askless_decision,
) -> askless_status {
    // SAFETY: the contract is the same.
    unsafe {
        askless_labeler::change(labeler, |it| {
            let decision = Output::new(decision)?;
            let Kind::Auditor(auditor, _) = &mut it.kind else {
                return Err(ASKLESS_ERROR_UNSUPPORTED);
            };
            let label = (guess != ASKLESS_NO_LABEL).then(|| class(guess)).transpose()?;
            if !(0.0..=1.0).contains(&risk) {
                return Err(if risk.is_finite() {
                    ASKLESS_ERROR_RANGE
                } else {
                    ASKLESS_ERROR_NOT_FINITE
                });
            }
            auditor.predictor_mut().0 = label.map(|it| Guess::new(it, Risk::new(risk)));
            let sample = auditor.tally().samples;
            let action = match it.is_attended {
                true => auditor.decide(&External::POINT)?.action,
                false => auditor.observe_unattended(&External::POINT)?.into(),
            };
            decision.write(&askless_decision::of(Some((sample, action))));
            Ok(())
        })
    }
}

unsafe fn settle(
    labeler: *mut askless_labeler,
    ticket: u32,
    answer: Option<Label>,
) -> askless_status {
    let ticket = Ticket::new(ticket);
    // SAFETY: the contract is the same.
    unsafe {
        askless_labeler::change(labeler, |it| match (&mut it.kind, answer) {
            (Kind::Pipeline(pipeline), Some(label)) => {
                Ok(pipeline.answer(ticket, label).map(drop)?)
            }
            (Kind::Pipeline(pipeline), None) => Ok(pipeline.decline(ticket)?),
            (Kind::Auditor(auditor, settle), _) => settle(auditor, ticket, answer),
        })
    }
}

/// Takes the oracle's answer to an open question, whenever it comes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_answer(
    labeler: *mut askless_labeler,
    ticket: u32,
    label: i32,
) -> askless_status {
    match class(label) {
        // SAFETY: the contract is the same.
        Ok(label) => unsafe { settle(labeler, ticket, Some(label)) },
        Err(status) => status,
    }
}

/// Gives up on an open question. Its sample stays without a label, as do those that wait for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_decline(
    labeler: *mut askless_labeler,
    ticket: u32,
) -> askless_status {
    // SAFETY: the contract is the same.
    unsafe { settle(labeler, ticket, None) }
}

/// Says whether an oracle is there, as one is at the start. While none is, nothing is asked, and
/// samples are left unlabeled with a guess. A snapshot does not hold this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_set_attended(
    labeler: *mut askless_labeler,
    attended: bool,
) -> askless_status {
    call(|| {
        // SAFETY: the contract is the same.
        let it = unsafe { askless_labeler::any(labeler)? };
        it.is_attended = attended;
        it.kind.pipeline_mut().into_iter().for_each(|it| it.set_attended(attended));
        Ok(())
    })
}

/// Tells the pair counters that a new task begins, such as a new wearer. It does nothing unless they
/// keep sums `across_tasks`. If those are full, the status is `ASKLESS_ERROR_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_end_task(labeler: *mut askless_labeler) -> askless_status {
    // SAFETY: the contract is the same.
    unsafe {
        askless_labeler::change(labeler, |it| {
            it.kind.pipeline_mut()?.end_task().or(Err(ASKLESS_ERROR_MEMORY))
        })
    }
}

/// Copies the features of the window that ended last, for `askless_teach`, `askless_classify` or a
/// model of your own. `length` is the profile's number of features.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_window_features(
    labeler: *const askless_labeler,
    features: *mut f32,
    length: usize,
) -> askless_status {
    // SAFETY: the contract is the same.
    call(|| unsafe {
        let it = askless_labeler::whole(labeler)?;
        let latest = it.kind.pipeline()?.window_features().ok_or(ASKLESS_ERROR_UNSUPPORTED)?;
        if length != latest.len() {
            return Err(ASKLESS_ERROR_LENGTH);
        }
        if !it.has_features {
            return Err(ASKLESS_ERROR_STATE);
        }
        pointer::buffer(features, length).map(|to| to.copy_from_slice(latest))
    })
}

/// Learns from a sample's features and a label that was given unasked. It counts towards no promise.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_teach(
    labeler: *mut askless_labeler,
    features: *const f32,
    length: usize,
    label: i32,
) -> askless_status {
    // SAFETY: the contract is the same.
    unsafe {
        askless_labeler::change(labeler, |it| {
            Ok(it.kind.pipeline_mut()?.teach(pointer::array(features, length)?, class(label)?)?)
        })
    }
}

/// The class that what has been learnt gives to a sample's features, or `ASKLESS_NO_LABEL`. It
/// changes nothing, and no promise covers it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn askless_classify(
    labeler: *const askless_labeler,
    features: *const f32,
    length: usize,
    label: *mut i32,
) -> askless_status {
    // SAFETY: the contract is the same.
    call(|| unsafe {
        let pipeline = askless_labeler::whole(labeler)?.kind.pipeline()?;
        let class = pipeline.classify(pointer::array(features, length)?)?;
        pointer::place(label)?.write(number(class));
        Ok(())
    })
}
