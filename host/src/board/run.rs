//! Labeling on a board, with a person at the host to answer.

use std::{path::Path, thread, time::Duration};

use askless_core::{Action, Ticket, wire::Oracle};

use super::{
    Device,
    backlog::{Backlog, HeardQuestion},
    record::Recording,
};
use crate::{
    Result,
    file::AtomicFile,
    log::{ClassId, Note},
    outcome::{Classes, LabelledWriter, Outcome, Outcomes, Recorder},
    profile::Profile,
    samples::{Log, Sample},
    text::printable,
};

/// How long to rest when neither the board nor the person has anything to say.
const PAUSE: Duration = Duration::from_millis(10);

/// Whoever answers a board's questions. The board does not wait, so no call may block for long.
pub trait Person {
    /// Whether the run is to end.
    fn has_left(&mut self) -> bool;

    /// Shows a question about `what`, with the name of each value and the classes so far.
    fn ask(&mut self, what: &str, names: &[String], values: &[f32], classes: &[String]);

    /// Waits a little for the name of a class, which is empty to skip the question.
    fn listen(&mut self, wait: Duration, is_known: &dyn Fn(&str) -> bool) -> Option<String>;

    /// Tells them something.
    fn tell(&mut self, note: Note);
}

/// What the output holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Recorded {
    /// The readings: one row each.
    pub readings: u64,
    /// The samples that the board made of them.
    pub samples: u64,
    /// The samples that an answer labelled.
    pub asked: u64,
    /// The samples that the board labelled.
    pub inferred: u64,
    /// The samples that joined a question and got its answer.
    pub joined: u64,
    /// The samples with no label.
    pub unlabeled: u64,
    /// The readings that the board did not take or could not deliver.
    pub missing: u64,
}

/// One run on a board that has been started with a profile.
pub struct BoardRun<'a> {
    device: &'a mut Device,
    person: &'a mut dyn Person,
    profile: Profile,
    /// A board outlives any one run, so a new class goes into the profile's file.
    path: &'a Path,
    /// The most samples to label.
    limit: u64,
    outcomes: Outcomes,
}

impl<'a> BoardRun<'a> {
    /// `profile` was loaded from `path`. The run ends after `limit` samples.
    pub fn new(
        device: &'a mut Device,
        person: &'a mut dyn Person,
        profile: Profile,
        path: &'a Path,
        limit: u64,
    ) -> Result<Self> {
        let classes = Classes::new(profile.class_names()?, &profile.classes)?;
        let outcomes = Outcomes::new(classes, Recorder::total_only());
        Ok(Self { device, person, profile, path, limit, outcomes })
    }

    /// Sends a log. However the run ends, `out` has every row that could be read.
    pub fn send(mut self, log: &mut Log, out: &Path) -> Result<Recorded> {
        self.profile.lend_features(log);
        let mut samples = log.samples()?;
        let names = samples.feature_names().to_vec();
        self.outcomes.out = Some(LabelledWriter::create(out, &samples)?);
        let (mut result, mut readings) = (Ok(()), 0);
        while let Some(sample) = samples.next_into(self.outcomes.out.as_mut())? {
            let mut outcome = Outcome::Unlabeled;
            if result.is_ok() && self.goes_on(self.outcomes.recorder.total.samples) {
                result = self.label(&sample, &names, &mut outcome);
            }
            self.outcomes.record(outcome, None)?;
            readings = samples.reader().rows();
        }
        self.finish(result, readings, 0)
    }

    /// Records the board's sensor in `out`, which must be new: a recording cannot be made again.
    /// However the run ends, the file gets all that was heard.
    pub fn record(mut self, oracle: Oracle, out: &Path) -> Result<Recorded> {
        let (file, Profile { window, label_at, .. }) = (AtomicFile::growing(out)?, &self.profile);
        let columns = [&["reading".to_owned()], &self.profile.features[..]].concat();
        self.outcomes.out = Some(LabelledWriter::start(file, &columns, *window, *label_at)?);
        let mut recording = Recording::new(label_at.lag(*window));
        let result = self.follow(&mut recording, oracle);
        recording.backlog.give_up();
        recording.backlog.write(&mut self.outcomes)?;
        self.finish(result, recording.readings, recording.missing)
    }

    fn goes_on(&mut self, samples: u64) -> bool {
        samples < self.limit && !self.person.has_left()
    }

    /// Labels a sample. An answer is in `outcome` even if the board then fails.
    fn label(&mut self, sample: &Sample, names: &[String], outcome: &mut Outcome) -> Result<()> {
        let ticket = match self.device.decide(sample.features)? {
            Action::Ask(ticket) => ticket,
            Action::Infer(label) => {
                *outcome = Outcome::Inferred(self.outcomes.classes.class_of(label)?);
                return Ok(());
            }
            // A log waits for each answer, so an earlier run left this question open.
            Action::Follow(ticket) | Action::Join(ticket) => {
                return self.reply(ticket, None).map(drop);
            }
            _ => return Ok(()),
        };
        *outcome = Outcome::Unanswered;
        let what = format!("row {}", sample.row.number());
        self.person.ask(&what, names, sample.features, &self.profile.classes);
        while !self.person.has_left() {
            if let Some(heard) = self.listen(PAUSE)? {
                *outcome = heard;
                break;
            }
        }
        self.reply(ticket, outcome.class()).map(drop)
    }

    /// The board samples on while the person thinks.
    fn follow(&mut self, recording: &mut Recording, oracle: Oracle) -> Result<()> {
        let joins = self.device.settings()?.is_some_and(|settings| settings.join);
        let (patience, mut shown) = (self.profile.settings.patience, None);
        while self.goes_on(recording.backlog.samples) {
            let is_behind = recording.poll(self.device, &mut self.outcomes)?;
            let backlog = &mut recording.backlog;
            backlog.expire(patience, shown);
            backlog.write(&mut self.outcomes)?;
            if oracle == Oracle::Link {
                // What an earlier run left open is declined, so that no more samples wait for it.
                for ticket in backlog.unheard.drain() {
                    self.reply(ticket, None)?;
                }
                shown = shown.or_else(|| Some(self.show(backlog.next_question()?, joins)));
            }
            let pause = if is_behind { Duration::ZERO } else { PAUSE };
            let Some(ticket) = shown else {
                thread::sleep(pause);
                continue;
            };
            if let Some(outcome) = self.listen(pause)? {
                self.settle(backlog, ticket, outcome)?;
                shown = None;
                // If it had expired, nobody has watched the questions after it from their start.
                let next = |backlog: &Backlog| backlog.next_question().map(|it| it.ticket);
                while joins && let Some(ticket) = next(backlog) {
                    self.settle(backlog, ticket, Outcome::Unanswered)?;
                }
            }
        }
        Ok(())
    }

    fn show(&mut self, question: &HeardQuestion, joins: bool) -> Ticket {
        let Profile { features, classes, .. } = &self.profile;
        let since =
            if joins { " and all until you answer (if the class changes, skip)" } else { "" };
        let what = format!("reading {}{since}", question.reading);
        self.person.ask(&what, features, &question.values, classes);
        question.ticket
    }

    /// An answer is in the backlog even if the board then fails.
    fn settle(&mut self, backlog: &mut Backlog, ticket: Ticket, outcome: Outcome) -> Result<()> {
        let taken = self.reply(ticket, outcome.class());
        backlog.close(ticket, outcome, matches!(taken, Ok(true)));
        taken.map(drop)
    }

    /// What the person makes of the question shown, if they reply within `wait`.
    fn listen(&mut self, wait: Duration) -> Result<Option<Outcome>> {
        let classes = &mut self.outcomes.classes;
        let is_known = |name: &str| classes.has_label(name);
        let Some(name) = self.person.listen(wait, &is_known) else { return Ok(None) };
        if name.is_empty() {
            return Ok(Some(Outcome::Unanswered));
        }
        let (is_new, class) = (!is_known(&name), classes.class(&name)?);
        if is_new {
            self.profile.add_class(&name, self.path)?;
            let name = printable(&name);
            self.person.tell(Note::info(format!("added the class {name} to the profile")));
        }
        Ok(Some(Outcome::Answered { class, guess: None }))
    }

    /// Says whether the question was still open.
    fn reply(&mut self, ticket: Ticket, answer: Option<ClassId>) -> Result<bool> {
        let label = answer.map(|class| self.outcomes.classes.label(class)).transpose()?;
        let was_open = self.device.answer(ticket, label)?;
        if !was_open && label.is_some() {
            let late = "recorded, but too late for the board; raise the profile's patience";
            self.person.tell(Note::info(late.into()));
        }
        Ok(was_open)
    }

    fn finish(mut self, result: Result<()>, readings: u64, missing: u64) -> Result<Recorded> {
        self.outcomes.commit().and(result)?;
        let total = self.outcomes.recorder.total;
        let (samples, asked, inferred) = (total.samples, total.answered, total.inferred);
        Ok(Recorded {
            readings,
            samples,
            asked,
            inferred,
            joined: total.joined,
            unlabeled: total.without_label(),
            missing,
        })
    }
}
