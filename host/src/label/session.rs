//! A run that can stop and go on.

use std::path::Path;

use super::{
    Oracle, Plan, Summary,
    digest::Digest,
    journal::{self, Entry, Journal, Subject},
    journaled::{JournaledOracle, Stop},
    streaming, whole,
};
use crate::{
    Result,
    log::Note,
    outcome::{Classes, Engine, Lesson, Outcomes, Recorder},
    samples::{LabelAt, Log},
};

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
        let mut notes = samples.notes();
        // As when an earlier output is read again under another --label-at.
        if given == 0 && !classes.is_empty() && samples.window().is_some() {
            let row = if samples.label_at() == LabelAt::End { "last" } else { "middle" };
            notes.push(Note::warning(format!(
                "the log has labels, but none on a window's {row} row, so they are kept and not \
                 learnt from; check --window, --hop and --label-at"
            )));
        }
        Ok(Self { digest: digest.value(), given, open, classes, notes })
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
        plan.check(log.source())?;
        let settings = plan.settings(log.label_at())?;
        let survey = (!log.source().is_stream()).then(|| Survey::of(&mut log)).transpose()?;
        let subject = Subject {
            log: survey.as_ref().map(|survey| survey.digest.clone()),
            settings,
            seed: plan.seed,
            keeps_answers: plan.keep_answers,
        };
        Ok(Self { journal: Journal::open(journal, subject)?, log, plan, survey, withdrawn: None })
    }

    /// Where a journal's answers put a window's label, if it can be read and has answers.
    #[doc(hidden)]
    pub fn label_at_of(journal: &Path) -> Option<LabelAt> {
        journal::label_at(journal)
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
            let (mut outcomes, seed) = (self.no_outcomes()?, self.seed());
            let Self { log, plan, survey, journal, withdrawn } = self;
            let oracle = oracle.as_mut().map(|oracle| &mut **oracle as &mut dyn Oracle);
            let has_given = survey.as_ref().is_some_and(|survey| survey.given > 0);
            let total = survey.as_ref().map(|survey| survey.open);
            let oracle = &mut JournaledOracle::new(journal, oracle, total, withdrawn.take());
            let result = match plan.procedure {
                Some(procedure) => {
                    whole::pass(log, plan, procedure, seed, oracle, &mut outcomes, out)
                }
                None => streaming::pass(log, plan, has_given, seed, oracle, &mut outcomes, out),
            };
            match result {
                Ok((engine, notes)) => return self.finish(&engine, outcomes, notes).map(Some),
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
        notes: Vec<Note>,
    ) -> Result<Summary> {
        outcomes.commit()?;
        let (plan, total, seed) = (&self.plan, outcomes.recorder.total, self.seed());
        let test = plan.test.as_ref().filter(|_| total.without_label() < total.samples);
        let test = test.map(|test| {
            Lesson::new(plan.learner, test).examine(&plan.profile, &mut self.log, engine, &outcomes)
        });
        let test = test.transpose()?;
        Ok(Summary::new(&plan.profile.settings, &self.log, seed, engine, &outcomes, test, notes))
    }
}
