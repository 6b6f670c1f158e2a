//! A run that can stop and go on.

use std::path::Path;

use super::{
    Oracle, Plan, Summary,
    journal::{self, Entry, FEATURES, HORIZON, Journal, LABEL_AT, MemoryJournal, Subject},
    journaled::{JournaledOracle, Stop},
    progress::Forecast,
    streaming,
    summary::Ending,
    survey::Survey,
    whole,
};
use crate::{
    Result,
    log::Note,
    outcome::{Classes, Engine, Lesson, Outcomes, Output, Recorder, RowLabels},
    profile::Horizon,
    samples::{LabelAt, Log},
};

/// A log, a plan and their journal.
pub struct Session {
    log: Log,
    plan: Plan,
    survey: Option<Survey>,
    notes: Vec<Note>,
    journal: Journal,
    /// The answer that was last taken back, until its question has come again.
    withdrawn: Option<Entry>,
}

impl Session {
    /// Reads the log through, unless it is a stream, so that no flaw turns up after the answers.
    /// Then opens the journal, or starts it. One with answers for another log or plan is refused.
    ///
    /// The log should be read for [`Labels::Given`](crate::log::Labels::Given).
    pub fn open(log: Log, plan: Plan, journal: &Path) -> Result<Self> {
        Self::start(log, plan, |subject| Journal::open(journal, subject))
    }

    /// The same with a journal that is no file.
    #[doc(hidden)]
    pub fn open_in_memory(log: Log, plan: Plan, journal: MemoryJournal) -> Result<Self> {
        Self::start(log, plan, |subject| Journal::in_memory(journal, subject))
    }

    fn start(
        mut log: Log,
        mut plan: Plan,
        open: impl FnOnce(Subject) -> Result<Journal>,
    ) -> Result<Self> {
        plan.check(&log)?;
        plan.profile.lend_features(&mut log);
        let mut notes = Vec::from_iter(plan.drop_waiting());
        let settings = plan.settings(log.label_at())?;
        let survey =
            (!log.source().is_stream()).then(|| Survey::of(&mut log, &mut notes)).transpose()?;
        notes.extend(survey.as_ref().and_then(|survey| survey.short_of_horizon(&plan)));
        let subject = Subject {
            log: survey.as_ref().map(|survey| survey.digest.clone()),
            settings,
            seed: plan.seed,
            keeps_answers: plan.keep_answers,
        };
        let journal = open(subject)?;
        Ok(Self { log, plan, survey, notes, journal, withdrawn: None })
    }

    /// Where a journal's answers put a window's label, if it can be read and has answers.
    #[doc(hidden)]
    pub fn label_at_of(journal: &Path) -> Option<LabelAt> {
        let settings = journal::settings(journal)?;
        let name = settings.get(LABEL_AT).map_or("end", String::as_str);
        LabelAt::NAMES.iter().find(|it| it.0 == name).map(|it| it.1)
    }

    /// A journal's horizon, if it can be read and has answers.
    #[doc(hidden)]
    pub fn horizon_of(journal: &Path) -> Option<Horizon> {
        journal::settings(journal)?.get(HORIZON).map_or(Some(Horizon::None), |it| it.parse().ok())
    }

    /// A journal's features with commas between them, if it can be read and has answers.
    pub(crate) fn features_of(journal: &Path) -> Option<String> {
        journal::settings(journal)?.remove(FEATURES)
    }

    /// The seed in use.
    pub fn seed(&self) -> u64 {
        self.journal.seed()
    }

    /// The number of replies in the journal.
    pub fn answers(&self) -> u64 {
        self.journal.entries()
    }

    /// What there is to tell of the plan and of the whole log.
    pub fn notes(&self) -> &[Note] {
        &self.notes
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
    pub fn run(&mut self, oracle: Option<&mut dyn Oracle>, out: &Path) -> Result<Option<Summary>> {
        self.run_to(oracle, Output::File(out))
    }

    /// The same, but the labels go to the summary's [`rows`](Summary::rows).
    #[doc(hidden)]
    pub fn run_in_memory(&mut self, oracle: Option<&mut dyn Oracle>) -> Result<Option<Summary>> {
        self.run_to(oracle, Output::Memory)
    }

    fn run_to(
        &mut self,
        mut oracle: Option<&mut dyn Oracle>,
        out: Output,
    ) -> Result<Option<Summary>> {
        loop {
            self.journal.rewind()?;
            let (mut outcomes, seed) = (self.no_outcomes()?, self.seed());
            let Self { log, plan, survey, journal, withdrawn, .. } = self;
            let oracle = oracle.as_mut().map(|oracle| &mut **oracle as &mut dyn Oracle);
            let survey = survey.as_ref();
            let forecast = Forecast::new(plan, survey.map(|survey| &*survey.to_label));
            let oracle = &mut JournaledOracle::new(journal, oracle, forecast, withdrawn.take());
            let result = match plan.procedure {
                Some(procedure) => {
                    whole::pass(log, plan, procedure, seed, oracle, &mut outcomes, out)
                }
                None => streaming::pass(log, plan, survey, seed, oracle, &mut outcomes, out),
            };
            if !matches!(result, Err(Stop::Back)) {
                oracle.dismiss()?;
            }
            let partial = oracle.is_partial();
            match result {
                Ok((engine, notes)) => {
                    return self.finish(&engine, outcomes, Ending { partial, notes }).map(Some);
                }
                Err(Stop::Quit) => return Ok(None),
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::Back) => self.undo()?,
            };
        }
    }

    /// Where a pass starts. The oracle is offered the classes in the order in which they are met.
    fn no_outcomes(&self) -> Result<Outcomes> {
        let Plan { profile, classes: offered, test, .. } = &self.plan;
        let given = self.survey.iter().flat_map(|survey| &survey.classes);
        let known = offered.iter().chain(&profile.classes).chain(given);
        let classes = Classes::new(profile.class_names()?, known)?;
        let mut outcomes = Outcomes::new(classes, Recorder::new(profile.settings.epsilon));
        outcomes.assigned = test.is_some().then(Vec::new);
        Ok(outcomes)
    }

    /// Puts the output in place, and tests a model if there is a label to learn from.
    fn finish(
        &mut self,
        engine: &Engine,
        mut outcomes: Outcomes,
        ending: Ending,
    ) -> Result<Summary> {
        outcomes.commit()?;
        let (plan, total, seed) = (&self.plan, outcomes.recorder.total, self.seed());
        let test = plan.test.as_ref().filter(|_| total.without_label() < total.samples);
        let test = test.map(|test| {
            Lesson::new(plan.learner, test).examine(&plan.profile, &mut self.log, engine, &outcomes)
        });
        let test = test.transpose()?;
        let summary = Summary::new(&plan.profile, &self.log, seed, engine, &outcomes, test, ending);
        Ok(Summary { rows: outcomes.list.map_or(Vec::new(), RowLabels::finish), ..summary })
    }
}
