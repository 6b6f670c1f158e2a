//! From a sensor's readings to decisions, as a [`Profile`] describes.
//!
//! ```text
//! readings -> window -> Scaler -> point -> Labeler -> Decision
//!                                             ^          |
//!                                             +- kernel <- Counters <- answer
//! ```
//!
//! The host and the firmware both run a [`Pipeline`], which is why they agree bit for bit.
//!
//! ```
//! use askless_core::pipeline::{Pipeline, Profile, Range};
//! use askless_core::{Decision, Label, Settings};
//!
//! const PROFILE: Profile<'_> = Profile::new(Settings::new(1), &[Range::new(-20.0, 40.0)]);
//! let mut memory = [0; PROFILE.words()];
//! let mut pipeline = Pipeline::new(&PROFILE, &mut memory, 7)?;
//! for celsius in (-15..35).map(|degrees| degrees as f32).cycle().take(5_000) {
//!     if let Decision::Ask(ticket) = pipeline.observe(&[celsius])? {
//!         pipeline.answer(ticket, Label::new(u8::from(celsius < 0.0)))?;
//!     }
//! }
//! assert!(pipeline.labeler().tally().asked < 1_000);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod any_window;
pub(crate) mod build;
mod counting;
mod integer;
mod profile;
mod scale;
mod window;

#[doc(hidden)]
pub use any_window::AnyWindow;
pub use integer::{Axis, Feature, IntegerWindow, WindowFeatures};
pub use profile::Profile;
pub use scale::{Range, Scaler};
pub use window::{Window, WindowShape};

use self::counting::Counting;
use crate::{
    Action, Answered, Decision, InputError, Label, Labeler, MAX_FEATURES, SavedLedger, StaleTicket,
    Ticket, Verdict,
    decision::Allowed,
    pairs::{Counters, MergeError},
    snapshot::{CRC, LayoutVersion, Persist, SnapshotError},
};

/// Adds up the time spent in the labeler, by a clock that the caller may lend.
#[derive(Debug, Default)]
struct Stopwatch {
    clock: Option<fn() -> u32>,
    ticks: u32,
}

impl Stopwatch {
    fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        self.ticks = self.ticks.wrapping_sub(self.now());
        let result = work();
        self.ticks = self.ticks.wrapping_add(self.now());
        result
    }

    fn now(&self) -> u32 {
        self.clock.map_or(0, |clock| clock())
    }
}

/// A labeler with all that feeds it.
pub struct Pipeline<'m> {
    window: Option<AnyWindow<'m>>,
    scaler: Scaler<'m>,
    point: &'m mut [u8],
    labeler: Labeler<'m>,
    counting: Option<Counting<'m>>,
    switches: u64,
    scaling: u32,
    attended: bool,
    stopwatch: Stopwatch,
}

impl<'m> Pipeline<'m> {
    /// Takes one raw reading, and decides on the window that it ends, if any. Without a window
    /// every reading is a sample. An error changes nothing.
    pub fn decide_reading(&mut self, reading: &[f32]) -> Result<Option<Verdict>, InputError> {
        self.scale_reading(reading)?.then(|| self.verdict()).transpose()
    }

    /// The same for a sensor's integers, with the result that floats of the same values would give.
    pub fn decide_reading_i16(&mut self, reading: &[i16]) -> Result<Option<Verdict>, InputError> {
        match self.window.as_mut().map(|window| window.push_i16(reading)).transpose()? {
            None => self.scaler.scale_i16(reading, self.point)?,
            Some(Some(features)) => self.scaler.scale(features, self.point)?,
            Some(None) => return Ok(None),
        }
        self.verdict().map(Some)
    }

    /// Decides on a sample whose features are already made. An error changes nothing.
    pub fn decide(&mut self, features: &[f32]) -> Result<Verdict, InputError> {
        self.scaler.scale(features, self.point)?;
        self.verdict()
    }

    /// Like [`decide_reading`](Self::decide_reading), but the sample never follows or joins a question.
    pub fn push(&mut self, reading: &[f32]) -> Result<Option<Decision>, InputError> {
        let action = self.scale_reading(reading)?.then(|| self.act(Allowed::Asking)).transpose()?;
        Ok(action.map(Action::immediate))
    }

    /// Like [`decide`](Self::decide), but the sample never follows or joins a question.
    pub fn observe(&mut self, features: &[f32]) -> Result<Decision, InputError> {
        self.scaler.scale(features, self.point)?;
        self.act(Allowed::Asking).map(Action::immediate)
    }

    /// Says whether the reading has made a point.
    fn scale_reading(&mut self, reading: &[f32]) -> Result<bool, InputError> {
        let features = match &mut self.window {
            Some(window) => window.push(reading)?,
            None => Some(reading),
        };
        features.map_or(Ok(false), |it| self.scaler.scale(it, self.point).map(|_| true))
    }

    fn verdict(&mut self) -> Result<Verdict, InputError> {
        let sample = self.labeler.tally().samples;
        Ok(Verdict { sample, action: self.act(Allowed::AskingOrWaiting)? })
    }

    fn act(&mut self, allowed: Allowed) -> Result<Action, InputError> {
        let allowed = if self.attended { allowed } else { Allowed::Neither };
        self.stopwatch.time(|| self.labeler.act(self.point, allowed))
    }

    /// Gives the oracle's answer to the labeler and to the counters, and then hands the labeler the
    /// kernel that the counters prefer. Returns the number of the answered sample, from 0.
    pub fn answer(&mut self, ticket: Ticket, label: Label) -> Result<u64, StaleTicket> {
        let Answered { point, sample, .. } =
            self.stopwatch.time(|| self.labeler.answer(ticket, label))?;
        if let Some(counting) = &mut self.counting
            && counting.record(point, label, sample).is_ok()
        {
            self.follow_counters();
        }
        Ok(sample)
    }

    /// Tells the labeler that a question will get no answer.
    pub fn decline(&mut self, ticket: Ticket) -> Result<(), StaleTicket> {
        self.stopwatch.time(|| self.labeler.decline(ticket))
    }

    /// Learns from a label that was not asked for. It counts towards no promise.
    pub fn teach(&mut self, features: &[f32], label: Label) -> Result<(), InputError> {
        self.scaler.scale(features, self.point)?;
        self.labeler.teach(self.point, label)?;
        if let Some(counting) = &mut self.counting {
            counting.record(self.point, label, self.labeler.tally().samples)?;
            self.follow_counters();
        }
        Ok(())
    }

    /// Learns a scaled point of an earlier task, as a profile's warm points are learnt. The
    /// counters do not see it, since their pairs lie within one task.
    pub fn teach_point(&mut self, point: &[u8], label: Label) -> Result<(), InputError> {
        self.labeler.teach(point, label)
    }

    /// [`Labeler::classify`] for a sample's features. It takes [`MAX_FEATURES`] bytes of stack.
    pub fn classify(&self, features: &[f32]) -> Result<Option<Label>, InputError> {
        let mut room = [0; MAX_FEATURES];
        let point = room.get_mut(..self.point.len()).unwrap_or_default();
        // A copy, so that clipped values are not counted.
        self.scaler.clone().scale(features, point)?;
        self.labeler.classify(point)
    }

    /// Tells the counters that a new task begins, such as another wearer. Counters that keep no
    /// sums [across tasks](crate::pairs::CounterSettings::across_tasks) go on as if it had not.
    pub fn end_task(&mut self) -> Result<(), MergeError> {
        let counters = self.counting.as_mut().map(|it| &mut it.counters);
        counters.filter(|it| it.settings().across_tasks).map_or(Ok(()), Counters::end_task)
    }

    /// Adds another device's [encoded counts](Counters::encode_at) to those that choose the kernel.
    pub fn merge_counters(&mut self, encoded: &[u8]) -> Result<(), MergeError> {
        self.counting.as_mut().ok_or(MergeError::OtherProfile)?.counters.merge_encoded(encoded)?;
        self.follow_counters();
        Ok(())
    }

    fn follow_counters(&mut self) {
        if self.counting.as_mut().is_some_and(|it| it.switch(&mut self.labeler)) {
            self.switches = self.switches.saturating_add(1);
        }
    }

    /// Says whether an oracle is there. While none is, samples go to
    /// [`Labeler::observe_unattended`]. A snapshot does not hold this.
    pub fn set_attended(&mut self, attended: bool) {
        self.attended = attended;
    }

    /// Lends a rising, wrapping clock by which to count [`labeler_ticks`](Self::labeler_ticks).
    pub fn set_stopwatch(&mut self, clock: fn() -> u32) {
        self.stopwatch.clock = Some(clock);
    }

    /// The wrapping sum of the ticks that the labeler alone has spent on samples and answers.
    pub fn labeler_ticks(&self) -> u32 {
        self.stopwatch.ticks
    }

    /// After an unclean stop: [`Labeler::reopen`], and the window starts afresh.
    pub fn reopen(&mut self, seed: u64) {
        self.labeler.reopen(seed);
        self.window.iter_mut().for_each(AnyWindow::reset);
    }

    /// The same with [`Labeler::reopen_with_horizon`].
    pub fn reopen_with_horizon(&mut self, seed: u64) {
        self.labeler.reopen_with_horizon(seed);
        self.window.iter_mut().for_each(AnyWindow::reset);
    }

    /// See [`Labeler::read_ledger`].
    pub fn read_ledger(&mut self, saved: &[u8]) -> Result<(), SnapshotError> {
        self.labeler.read_ledger(saved)
    }

    /// See [`Labeler::restore_ledger`].
    pub fn restore_ledger(&mut self, ledger: &SavedLedger) -> Result<(), SnapshotError> {
        self.labeler.restore_ledger(ledger)
    }

    /// The labeler.
    pub fn labeler(&self) -> &Labeler<'m> {
        &self.labeler
    }

    /// The pair counters, if the profile has them.
    pub fn counters(&self) -> Option<&Counters<'m>> {
        self.counting.as_ref().map(|it| &it.counters)
    }

    /// How often the counters have changed the labeler's kernel.
    pub fn switches(&self) -> u64 {
        self.switches
    }

    /// How many values have been out of their range.
    pub fn clipped(&self) -> u64 {
        self.scaler.clipped()
    }

    /// The features of the window that ended last, as [`teach`](Self::teach) and
    /// [`classify`](Self::classify) take them. A snapshot does not hold them.
    pub fn window_features(&self) -> Option<&[f32]> {
        self.window.as_ref().map(AnyWindow::features)
    }

    /// The point that the latest sample was scaled to.
    pub fn point(&self) -> &[u8] {
        self.point
    }
}

impl Persist for Pipeline<'_> {
    fn fingerprint(&self) -> u32 {
        let counters = self.counting.as_ref().map_or(0, |it| it.counters.fingerprint());
        let parts = [self.scaling, self.labeler.fingerprint(), counters];
        CRC.checksum(bytemuck::bytes_of(&parts))
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytemuck::bytes_of(&self.scaler.clipped));
        visit(bytemuck::bytes_of(&self.switches));
        self.window.iter().for_each(|window| window.state().parts(visit));
        self.labeler.parts(visit);
        self.counting.iter().for_each(|it| it.counters.parts(visit));
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        self.parts_mut_at(self.layout_version(), visit);
    }

    fn layout_version(&self) -> LayoutVersion {
        let window = self.window.iter().map(|window| window.state().layout_version());
        let others = window.chain(self.counting.iter().map(|it| it.counters.layout_version()));
        others.fold(self.labeler.layout_version(), LayoutVersion::latest)
    }

    fn parts_mut_at(&mut self, version: LayoutVersion, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytemuck::bytes_of_mut(&mut self.scaler.clipped));
        visit(bytemuck::bytes_of_mut(&mut self.switches));
        self.window.iter_mut().for_each(|window| window.state_mut().parts_mut_at(version, visit));
        self.labeler.parts_mut_at(version, visit);
        self.counting.iter_mut().for_each(|it| it.counters.parts_mut_at(version, visit));
    }

    fn migrate(&mut self, from: LayoutVersion) {
        self.window.iter_mut().for_each(|window| window.state_mut().migrate(from));
        self.labeler.migrate(from);
        self.counting.iter_mut().for_each(|it| it.counters.migrate(from));
    }
}
