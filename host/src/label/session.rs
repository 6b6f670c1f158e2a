//! A run that can stop and go on.

use std::{collections::BTreeMap, path::Path};

use askless_core::Settings;

use super::{
    Oracle, Summary,
    digest::{self, Digest},
    interview::{Interview, Stop},
    journal::{Entry, Journal, Subject},
    lesson, streaming, whole,
};
use crate::{
    Error, Result,
    batch::Procedure,
    learn::Learner,
    log::{Names, Note},
    profile::Profile,
    run::{METHODS, PROMISES, name_in},
    samples::{Log, Table},
};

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
        }
    }

    pub(super) fn method(&self) -> &'static str {
        self.procedure.map_or(name_in(METHODS, self.profile.settings.method), Procedure::name)
    }

    /// All that decides which questions come, under names that the user knows.
    fn settings(&self) -> Result<BTreeMap<String, String>> {
        let Self { profile, per_task, .. } = self;
        let (core, settings) = (profile.core()?, profile.settings);
        let digest = |bytes: &[u8]| (!bytes.is_empty()).then(|| digest::of_bytes(bytes));
        let ends = profile.ranges.iter().flat_map(|range| [range.lo, range.hi]);
        let named = [
            ("features", Some(profile.features.join(","))),
            (
                "window",
                profile.window.map(|window| format!("{} every {}", window.length, window.hop)),
            ),
            ("ranges", digest(&ends.flat_map(f32::to_le_bytes).collect::<Vec<_>>())),
            ("method", Some(self.method().into())),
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
            ("profile classes", digest(profile.classes.join("\n").as_bytes())),
            ("warm points", digest(core.warm)),
        ];
        Ok(named.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect())
    }
}

/// What a first pass finds, in a log that is not a stream.
struct Survey {
    digest: String,
    /// The samples with a label, and those without.
    given: u64,
    open: u64,
    classes: Vec<String>,
    notes: Vec<Note>,
}

impl Survey {
    fn of(log: &mut Log) -> Result<Self> {
        let (mut samples, mut digest) = (log.samples()?, Digest::new());
        let (mut given, mut open) = (0, 0);
        while let Some(sample) = digest.next(&mut samples, None)? {
            *(if sample.class.is_some() { &mut given } else { &mut open }) += 1;
        }
        let classes = samples.reader().classes().to_vec();
        Ok(Self { digest: digest.value(), given, open, classes, notes: samples.notes() })
    }
}

/// A log, a plan and their journal.
pub struct Session {
    log: Log,
    plan: Plan,
    survey: Option<Survey>,
    journal: Journal,
    /// The answer that was last taken back, until its question has come again.
    withdrawn: Option<Entry>,
}

impl Session {
    /// Reads the log through, unless it is a stream, so that no flaw turns up after the answers.
    /// Then opens the journal, or starts it. One with answers for another log or plan is refused.
    ///
    /// The log should be read for [`Labels::Given`](crate::log::Labels::Given).
    pub fn open(mut log: Log, plan: Plan, journal: &Path) -> Result<Self> {
        let is_stream = log.source().is_stream();
        if plan.procedure.is_some() && (is_stream || plan.per_task) {
            return Err(Error::input(
                "a whole-file method takes the log as one, so neither a live pipe nor --per-task",
            ));
        }
        lesson::check(&plan, &log)?;
        let settings = plan.settings()?;
        let survey = (!is_stream).then(|| Survey::of(&mut log)).transpose()?;
        let subject = Subject {
            log: survey.as_ref().map(|survey| survey.digest.clone()),
            settings,
            seed: plan.seed,
            keeps_answers: plan.keep_answers,
        };
        Ok(Self { journal: Journal::open(journal, subject)?, log, plan, survey, withdrawn: None })
    }

    /// The seed in use.
    pub fn seed(&self) -> u64 {
        self.journal.seed()
    }

    /// The number of replies in the journal.
    pub fn answers(&self) -> u64 {
        self.journal.entries()
    }

    /// What the reader had to tell of the whole log.
    pub fn notes(&self) -> &[Note] {
        self.survey.as_ref().map_or(&[], |survey| &survey.notes)
    }

    /// Takes back the last reply, if there is one, and gives its row.
    pub fn undo(&mut self) -> Result<Option<u64>> {
        self.withdrawn = self.journal.withdraw()?;
        Ok(self.withdrawn.as_ref().map(|entry| entry.row))
    }

    /// Labels the log from its start, asking only what the journal does not hold, and writes `out`.
    /// Gives `None`, and leaves `out` as it was, if the oracle quits.
    ///
    /// Without an oracle, the samples that the journal does not reach stay unlabeled.
    pub fn run(
        &mut self,
        mut oracle: Option<&mut dyn Oracle>,
        out: &Path,
    ) -> Result<Option<Summary>> {
        loop {
            self.journal.rewind()?;
            let (classes, seed, survey) =
                (self.known_classes()?, self.seed(), self.survey.as_ref());
            let oracle = oracle.as_mut().map(|oracle| &mut **oracle as &mut dyn Oracle);
            let has_given = survey.is_some_and(|survey| survey.given > 0);
            let total = survey.map(|survey| survey.open);
            let interview = &mut Interview::new(
                &mut self.journal,
                oracle,
                classes,
                total,
                self.withdrawn.take(),
            );
            let result = match self.plan.procedure {
                Some(procedure) => {
                    whole::pass(&mut self.log, &self.plan, procedure, seed, interview, out)
                }
                None => streaming::pass(&mut self.log, &self.plan, has_given, seed, interview, out),
            };
            match result {
                Ok(results) => {
                    let test = lesson::examine(&self.plan, &mut self.log, &results)?;
                    let mut summary =
                        Summary::new(&self.plan, self.log.source().name(), seed, results);
                    summary.test = test;
                    return Ok(Some(summary));
                }
                Err(Stop::Quit) => return Ok(None),
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::Back) => self.undo()?,
            };
        }
    }

    fn known_classes(&self) -> Result<Names> {
        let mut classes = Names::classes();
        let given = self.survey.iter().flat_map(|survey| &survey.classes);
        let names = self.plan.classes.iter().chain(&self.plan.profile.classes).chain(given);
        for name in names.filter(|name| !name.trim().is_empty()) {
            classes.number(name).map_err(Error::input)?;
        }
        Ok(classes)
    }
}
