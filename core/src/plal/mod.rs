//! PLAL (Urner, Wulff and Ben-David, *PLAL: Cluster-based Active Learning*) as a stream.
//!
//! A point walks down a dyadic tree to its leaf. A certified leaf gives its label; any other asks.
//! A leaf that has seen two labels splits and passes its answered points to its children, and one
//! with enough agreeing answers is certified. While memory lasts this asks exactly what batch PLAL
//! asks, without storing an unlabelled point. Too little memory costs questions, never the bound.

mod node;
mod paths;
mod tree;

use core::f64::consts::LN_2;

use self::tree::Tree;
use crate::{
    Action, Answered, Code, ConfigError, Delta, Epsilon, InputError, Label, Settings, StaleTicket,
    Tally, Ticket,
    arena::{Arena, WORD},
    decision::Allowed,
    kernel::Kernels,
    labeler::Labeling,
    pending::PendingQuestions,
    snapshot::{CRC, Persist},
};

/// How many agreeing answers certify a cell.
#[derive(Clone, Copy)]
struct Quota {
    epsilon: f64,
    /// ln(1/δ).
    log_inverse_delta: f64,
    /// What a restarted count must add, in the same unit.
    restart_penalty: f64,
}

impl Quota {
    fn new(epsilon: Epsilon, delta: Delta) -> Self {
        let epsilon = epsilon.get();
        // Each ancestor of a cell may restart its count once. This keeps the chance that any restarted
        // count fails within the slack of the first count's bound; `docs/promise.md` has the sum.
        let restart_penalty = libm::log(32.0 / epsilon);
        Self { epsilon, log_inverse_delta: libm::log(1.0 / delta.get()), restart_penalty }
    }

    /// The paper's q at δ/2, which is what makes its union bound total δ.
    fn at(&self, depth: u32, restarted: bool) -> u32 {
        let restart_penalty = if restarted { self.restart_penalty } else { 0.0 };
        let nats = f64::from(2 * depth + 1) * LN_2 + self.log_inverse_delta + restart_penalty;
        libm::ceil(nats / self.epsilon) as u32
    }
}

pub(crate) struct Plal<'m> {
    pending: PendingQuestions<'m>,
    tree: Tree<'m>,
    fingerprint: u32,
}

impl<'m> Plal<'m> {
    pub(crate) fn new(
        _: &Code,
        settings: &Settings,
        kernels: Kernels<'_>,
        memory: &'m mut [u64],
        seed: u64,
    ) -> Result<Self, ConfigError> {
        settings.check()?;
        settings.check_kernels(&kernels)?;
        let mut arena = Arena::new(memory, settings.words() * WORD)?;
        Ok(Self {
            tree: Tree::new(
                settings,
                kernels.get(0),
                PendingQuestions::bytes(settings, 0),
                &mut arena,
            )?,
            pending: PendingQuestions::new(settings, 0, &mut arena, seed),
            fingerprint: settings.plain_fingerprint() ^ CRC.checksum(kernels.as_bytes()),
        })
    }

    pub(crate) fn classify(&self, point: &[u8]) -> Result<Option<Label>, InputError> {
        self.pending.check(point).map(|()| self.tree.label(point))
    }

    pub(crate) fn is_open(&self, ticket: Ticket) -> bool {
        self.pending.find(ticket).is_ok()
    }

    pub(crate) fn open_ticket(&self) -> Option<Ticket> {
        self.pending.open_ticket()
    }

    /// An outcome waits in its slot for those asked before it. Otherwise an oracle that is slow on
    /// hard samples would get cells certified on the easy ones.
    fn close(&mut self, slot: usize, answer: Option<Label>) {
        self.pending.settle(slot, answer, answer.map_or([0; 2], |label| [1, label.get()]));
        while let Some(oldest) = self.pending.oldest()
            && let Some(question) =
                self.pending.question(oldest).filter(|question| !question.is_open)
        {
            let [answered, label] = question.tag;
            let answer = (answered != 0).then_some(Label::new(label));
            self.tree.record(question.asked.point, answer, question.asked.sample);
            self.pending.release(oldest);
        }
    }

    pub(crate) fn renumber(&mut self, seed: u64) {
        self.pending.renumber(seed);
    }

    pub(crate) fn tally(&self) -> Tally {
        *self.pending.tally()
    }

    pub(crate) fn occupancy(&self) -> (usize, usize) {
        self.tree.occupancy()
    }

    pub(crate) fn starved_at(&self) -> Option<u64> {
        self.tree.starved_at()
    }
}

impl Labeling for Plal<'_> {
    fn act(&mut self, point: &[u8], allowed: Allowed) -> Result<Action, InputError> {
        self.pending.check(point)?;
        while let Some(slot) = self.pending.expired() {
            self.close(slot, None);
        }
        Ok(Action::from(match self.tree.label(point) {
            Some(label) => self.pending.infer(label),
            None if allowed != Allowed::Neither => self.pending.ask(point, None, [0; 2], |_| ()),
            None => self.pending.leave_unlabeled(None),
        }))
    }

    fn answer(&mut self, ticket: Ticket, label: Label) -> Result<Answered<'_>, StaleTicket> {
        let slot = self.pending.find(ticket)?;
        self.close(slot, Some(label));
        self.pending.question(slot).map(|question| question.asked).ok_or(StaleTicket)
    }

    fn decline(&mut self, ticket: Ticket) -> Result<(), StaleTicket> {
        let slot = self.pending.find(ticket)?;
        self.close(slot, None);
        Ok(())
    }

    /// Labels given unasked are not a random sample of any cell, so they are only checked.
    fn teach(&mut self, point: &[u8], _: Label) -> Result<(), InputError> {
        self.pending.check(point)
    }
}

impl Persist for Plal<'_> {
    fn fingerprint(&self) -> u32 {
        self.fingerprint
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        self.pending.parts(visit);
        self.tree.parts(visit);
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        self.pending.parts_mut(visit);
        self.tree.parts_mut(visit);
    }
}

#[cfg(test)]
mod tests {
    use super::{paths::MAX_DEPTH, *};

    fn quota(epsilon: f64, delta: f64) -> Quota {
        Quota::new(Epsilon::new(epsilon).unwrap(), Delta::new(delta).unwrap())
    }

    #[test]
    fn quotas_are_the_papers_at_half_delta() {
        assert_eq!(
            [0, 1, 2, 3, 4, 5].map(|k| quota(0.1, 0.1).at(k, false)),
            [30, 44, 58, 72, 86, 100]
        );
        assert_eq!([0, 1, 2].map(|k| quota(0.01, 0.1).at(k, false)), [300, 439, 577]);
    }

    #[test]
    fn the_largest_quota_fits_a_node() {
        assert!(quota(0.0001, 1e-9).at(MAX_DEPTH, true) < node::MAX_COUNT);
    }

    #[test]
    fn all_tries_of_all_cells_fail_with_chance_below_delta() {
        for epsilon in [0.0001, 0.001, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.45, 0.5] {
            for delta in [1e-9, 0.001, 0.05, 0.1, 0.25, 0.4, 0.5] {
                let quota = quota(epsilon, delta);
                let fooled = |q: u32| (1.0 - epsilon).powi(q as i32) + epsilon.powi(q as i32);
                let level = |k: u32| {
                    let tries =
                        fooled(quota.at(k, false)) + f64::from(k) * fooled(quota.at(k, true));
                    f64::from(k).exp2() * tries
                };
                assert!((0..=MAX_DEPTH).map(level).sum::<f64>() <= delta, "{epsilon} {delta}");
            }
        }
    }
}
