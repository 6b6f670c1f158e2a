//! A pipeline's pair counters, whose code is linked only where a [`Code`](crate::Code) has it.

use super::Profile;
use crate::{
    ConfigError, InputError, Label, Labeler, Method,
    code::cast,
    pairs::{CounterSettings, Counters},
};

/// Keeps the reservoir's draws apart from the labeler's coins.
const COUNTER_STREAM: u64 = 0x7061_6972_7321;

/// The calls that run much of the counters' code.
trait Choosing {
    fn record(&mut self, point: &[u8], label: Label, sample: u64) -> Result<(), InputError>;
    fn switch(&self, labeler: &mut Labeler<'_>) -> bool;
}

impl Choosing for Counters<'_> {
    fn record(&mut self, point: &[u8], label: Label, sample: u64) -> Result<(), InputError> {
        self.record_answer(point, label, sample)
    }

    fn switch(&self, labeler: &mut Labeler<'_>) -> bool {
        let in_use = labeler.kernel();
        let chosen = self.choose(self.settings().rule, Some(in_use));
        chosen.is_some_and(|chosen| chosen != in_use && labeler.use_kernel(chosen).is_ok())
    }
}

pub(super) struct Counting<'m> {
    pub(super) counters: Counters<'m>,
    cast: cast!(Counters<'_> => Choosing),
    /// PLAL's tree cannot change its axes, so it keeps the first kernel.
    can_switch: bool,
}

impl<'m> Counting<'m> {
    pub(super) fn new(
        settings: &CounterSettings,
        profile: &Profile<'m>,
        scaling: u32,
        memory: &'m mut [u64],
        seed: u64,
    ) -> Result<Self, ConfigError> {
        let can_switch = profile.settings.method != Method::Plal;
        let counters =
            Counters::new(settings, profile.kernels, scaling, memory, seed ^ COUNTER_STREAM);
        counters.map(|counters| Self { counters, cast: |it| it, can_switch })
    }

    pub(super) fn record(&mut self, point: &[u8], label: Label, at: u64) -> Result<(), InputError> {
        (self.cast)(&mut self.counters).record(point, label, at)
    }

    /// Hands the labeler the kernel that the counters prefer, and says whether that is another.
    pub(super) fn switch(&mut self, labeler: &mut Labeler<'_>) -> bool {
        self.can_switch && (self.cast)(&mut self.counters).switch(labeler)
    }
}
