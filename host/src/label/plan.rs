//! What a run is told.

use std::collections::BTreeMap;

use askless_core::{Settings, pipeline::WindowShape};

use super::{
    digest,
    journal::{BANDS, FEATURES, HORIZON, LABEL_AT, PROTECT},
};
use crate::{
    Error, Result,
    batch::Procedure,
    learn::Learner,
    log::Note,
    outcome::method_name,
    profile::{
        Horizon, Profile,
        names::{PROMISES, name_in},
    },
    samples::{LabelAt, Log, Table},
};

const CLASSES: &str = "profile classes";

/// How to label a log.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The labeler.
    pub profile: Profile,
    /// A whole-file procedure to use in place of the profile's method.
    pub procedure: Option<Procedure>,
    /// Whether each task gets a fresh labeler.
    pub per_task: bool,
    /// The seed. Without one, the journal's is used, or a fresh one is drawn.
    pub seed: Option<u64>,
    /// Classes to offer the oracle from the start, before any others. They change no decision.
    pub classes: Vec<String>,
    /// Whether a journal from other settings is taken over, with its answers, and not refused.
    pub keep_answers: bool,
    /// A second log with the same features, on which to score a model learnt from the result.
    pub test: Option<Table>,
    /// How that model is learnt.
    pub learner: Learner,
    /// Whether each question has the [readings](super::RowFields::readings) of its window.
    pub sends_readings: bool,
}

impl Plan {
    /// One labeler for the whole log, under a fresh seed.
    pub fn new(profile: Profile) -> Self {
        Self {
            profile,
            procedure: None,
            per_task: false,
            seed: None,
            classes: Vec::new(),
            keep_answers: false,
            test: None,
            learner: Learner::Nearest(1),
            sends_readings: false,
        }
    }

    /// Refuses what could not be done with this log, before anyone has been asked.
    pub(crate) fn check(&self, log: &Log) -> Result<()> {
        self.profile.check_settings(self.procedure.is_some())?;
        if self.profile.horizon() == Horizon::All {
            log.check_countable()?;
        }
        let source = log.source();
        let has_cells = self.procedure.is_some_and(|procedure| procedure != Procedure::Kub);
        if self.procedure.is_some() && (source.is_stream() || self.per_task) {
            Err(Error::input(
                "a whole-file method takes the log as one, so neither a live pipe nor --per-task",
            ))
        } else if self.test.is_some() && source.is_stream() {
            Err(Error::input("a model learns from the whole log, so not from a live pipe"))
        } else if self.test.is_some() && self.learner == Learner::NearestInCell && !has_cells {
            Err(Learner::needs_cells())
        } else {
            self.check_readings(log.window())
        }
    }

    pub(crate) fn check_readings(&self, window: Option<WindowShape>) -> Result<()> {
        if self.sends_readings && window.is_none() {
            return Err(Error::input(
                "--readings sends the rows of a window, and there is none; each question already \
                 has its row in `fields`",
            ));
        }
        Ok(())
    }

    /// Turns off following and joining, which need a sample to pass while a question is open. So
    /// they take no memory, and a journal resumes with them or without.
    pub(super) fn drop_waiting(&mut self) -> Option<Note> {
        let Settings { follow, join, .. } = &mut self.profile.settings;
        let flags = [("--follow", std::mem::take(follow)), ("--join", std::mem::take(join))];
        let (flag, _) = flags.into_iter().find(|&(_, was_set)| was_set)?;
        Some(Note::info(format!("{flag} does nothing here, since label waits for each answer")))
    }

    /// All that decides which questions come, under names that the user knows. What came after the
    /// first release is left out unless it is in use, so that older journals resume.
    pub(super) fn settings(&self, label_at: LabelAt) -> Result<BTreeMap<String, String>> {
        let Self { profile, per_task, .. } = self;
        let (core, settings) = (profile.core_for_any_log()?, profile.settings);
        let digest = |bytes: &[u8]| (!bytes.is_empty()).then(|| digest::of_bytes(bytes));
        let ends = profile.ranges.iter().flat_map(|range| [range.lo, range.hi]);
        let protect = profile
            .protected()
            .map(|(name, it)| format!("{name}:{}@{}", it.epsilon.get(), it.horizon));
        let named = [
            (FEATURES, Some(profile.features.join(","))),
            (
                "window",
                profile.window.map(|window| format!("{} every {}", window.length, window.hop)),
            ),
            (
                LABEL_AT,
                (label_at != LabelAt::End).then(|| name_in(LabelAt::NAMES, label_at).into()),
            ),
            (BANDS, core.window_features.map(|features| features.bands.to_string())),
            ("window columns", core.window_features.map(|_| format!("{:08x}", core.scaling()))),
            ("ranges", digest(&ends.flat_map(f32::to_le_bytes).collect::<Vec<_>>())),
            ("method", Some(method_name(&settings, self.procedure).into())),
            ("promise", Some(name_in(PROMISES, settings.promise).into())),
            ("epsilon", Some(settings.epsilon.get().to_string())),
            ("delta", Some(settings.delta.get().to_string())),
            ("answer-rate", settings.answer_rate.map(|rate| rate.get().to_string())),
            ("memory", Some(settings.memory.to_string())),
            ("adapt-weights", Some(settings.adapt_weights.to_string())),
            (
                "tickets",
                (settings.tickets != Settings::new(1).tickets)
                    .then(|| settings.tickets.to_string()),
            ),
            (HORIZON, (profile.horizon() != Horizon::None).then(|| profile.horizon().to_string())),
            ("budget", settings.budget.map(|it| format!("{}/{}", it.questions(), it.samples()))),
            (PROTECT, protect.reduce(|all, next| format!("{all},{next}"))),
            ("per-task", per_task.then(|| "set".into())),
            ("kernels", digest(core.kernels.as_bytes())),
            (
                "counters",
                profile
                    .counters
                    .map(|counters| serde_json::to_string(&counters))
                    .transpose()
                    .map_err(Error::input)?,
            ),
            (CLASSES, digest(profile.classes.join("\n").as_bytes())),
            ("warm points", digest(core.warm)),
        ];
        Ok(named.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect())
    }

    /// The same for a run on a board, whose answers add to the profile's classes.
    pub(crate) fn board_settings(&self, label_at: LabelAt) -> Result<BTreeMap<String, String>> {
        let mut settings = self.settings(label_at)?;
        settings.remove(CLASSES);
        settings.insert("board".into(), "set".into());
        Ok(settings)
    }
}
