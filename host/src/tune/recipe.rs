//! The ways to make a profile from training data, among which held-out data decides.

use super::{Tuning, descent::Pairing};

/// Where the kernel comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum KernelSource {
    Plain,
    EqualShare,
    Neighbours(Pairing),
    Projection,
    /// The given kernel that the rule chooses.
    ByRule,
    /// The given kernel that the cross-check chooses.
    ByNeighbours,
}

impl KernelSource {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain distance",
            Self::EqualShare => "weights by equal share",
            Self::Neighbours(Pairing::WithinTasks) => "weights by neighbours",
            Self::Neighbours(Pairing::AcrossTasks) => "weights by neighbours across tasks",
            Self::Projection => "projection",
            Self::ByRule => "given kernel by the rule",
            Self::ByNeighbours => "given kernel by neighbours",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Recipe {
    pub(super) source: KernelSource,
    pub(super) adapt: bool,
    pub(super) warm: bool,
    /// Whether features without weight are left out, which makes room for more points.
    pub(super) narrow: bool,
}

impl Recipe {
    /// The kernel from `source`, and nothing else that the caller did not ask for.
    pub(super) fn new(tuning: &Tuning<'_>, source: KernelSource) -> Self {
        let adapt = tuning.options.adapt_weights.unwrap_or(tuning.base.settings.adapt_weights);
        Self { source, adapt, warm: tuning.options.wants_warm(), narrow: false }
    }

    /// What its questions are multiplied by when recipes are compared. What is slow to recover if
    /// later data differs must win by a margin: fixed weights, the many zeros that the search by
    /// equal share leaves, and dropped columns.
    pub(super) fn penalty(self) -> f64 {
        let risks = [
            (!self.adapt, 0.05),
            (self.source == KernelSource::EqualShare, 0.05),
            (self.narrow, 0.005),
        ];
        1.0 + risks.iter().filter(|risk| risk.0).map(|risk| risk.1).sum::<f64>()
    }

    pub(super) fn name(self, tuning: &Tuning<'_>) -> String {
        let parts = [
            Some(self.source.name()),
            (self.adapt && tuning.is_nearest()).then_some("adapting"),
            self.narrow.then_some(if tuning.base.window.is_some() {
                "fewer features"
            } else {
                "fewer columns"
            }),
            self.warm.then_some("warm"),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
