//! Replaying a labelled log: its labels act as the oracle, and score the result.
//!
//! ```
//! use askless::{profile::Profile, replay::Plan, samples::Table};
//!
//! let table = Table::from_samples((0..5000).map(|n| ([(n % 97) as f32], u8::from(n % 97 > 40))))?;
//! let mut plan = Plan::new(Profile::new(table.feature_names().to_vec(), table.ranges()), 1);
//! plan.delay = 2;
//! let score = plan.score(&table)?;
//! assert!(score.asked < 1000 && score.wrong <= 250);
//! # Ok::<(), askless::Error>(())
//! ```

mod baseline;
mod player;
mod scorer;
mod shelf;
mod summary;
mod sweep;
mod whole;

use std::path::Path;

pub use baseline::Baselines;
pub use scorer::{ClassScore, Score};
pub use summary::{Storage, Summary};
pub use sweep::Sweep;
pub use whole::{Lesson, Tested};

use self::{baseline::Rivals, player::Player, scorer::Scorer};
use crate::{
    Error, Result,
    batch::Procedure,
    log::{ClassId, Note},
    output::LabelledWriter,
    profile::Profile,
    samples::{Gist, Log, Table},
};

/// How to replay a log.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The labeler.
    pub profile: Profile,
    /// A whole-file procedure to use in place of the profile's method.
    pub procedure: Option<Procedure>,
    /// Whether each task gets a fresh labeler.
    pub per_task: bool,
    /// Governs every random choice.
    pub seed: u64,
    /// How many samples late each answer comes.
    pub delay: u32,
    /// The chance that an answer never comes. The question is given up when the answer was due.
    pub drop: f64,
}

impl Plan {
    /// One labeler for the whole log, and an oracle that answers every question at once.
    pub fn new(profile: Profile, seed: u64) -> Self {
        Self { profile, procedure: None, per_task: false, seed, delay: 0, drop: 0.0 }
    }

    /// Gives the profile as many tickets and as much patience as the [`delay`](Self::delay) needs,
    /// as far as half of its memory allows.
    pub fn await_answers(&mut self) {
        let settings = &mut self.profile.settings;
        let affordable = settings.memory / 2 / settings.ticket_bytes();
        let wanted = self.delay.saturating_add(1).min(affordable);
        settings.tickets = settings.tickets.max(u16::try_from(wanted).unwrap_or(u16::MAX));
        settings.patience = settings.patience.max(self.delay);
    }

    /// Replays samples that are in memory, and only counts.
    pub fn score(&self, table: &Table) -> Result<Score> {
        self.check()?;
        let mut scorer = Scorer::new(None);
        if let Some(procedure) = self.procedure {
            whole::label(self, procedure, table)?.score(&mut scorer)?;
            return Ok(scorer.total);
        }
        let mut player = Player::new(self)?;
        for (index, (features, class)) in table.iter().enumerate() {
            let truth = class.ok_or_else(|| unlabelled(table.row(index)))?;
            let truth = scorer.truth(truth, &table.class_names()[truth.index()])?;
            player.play(features, table.task(index), truth, &mut scorer)?;
        }
        player.finish(&mut scorer)?;
        Ok(scorer.total)
    }

    /// Replays a log and the baselines, and drafts the labelled rows for `out`, if given, which
    /// [`Summary::commit`] puts in place.
    ///
    /// A streaming method needs constant memory, unless there is a `lesson`. `progress` is told the
    /// share of the work that is done.
    pub fn run(
        &self,
        log: &mut Log,
        out: Option<&Path>,
        lesson: Option<Lesson<'_>>,
        progress: &dyn Fn(f64),
    ) -> Result<Summary> {
        self.check()?;
        let is_whole = self.procedure.is_some() || lesson.is_some();
        let table = is_whole.then(|| log.table()).transpose()?;
        let whole = (self.procedure.zip(table.as_ref()))
            .map(|(procedure, table)| whole::label(self, procedure, table))
            .transpose()?;

        let mut scorer = Scorer::new(Some(self.profile.settings.epsilon));
        scorer.assigned = lesson.is_some().then(Vec::new);
        let mut player = whole.is_none().then(|| Player::new(self)).transpose()?;
        let notes =
            feed(log, out, &mut scorer, &|share| progress(share / 2.0), |sample, scorer| {
                let (class, name) = truth_of(sample)?;
                let truth = scorer.truth(class, name)?;
                if let Some(player) = &mut player {
                    player.play(sample.features, sample.task, truth, scorer)?;
                } else if let Some(whole) = &whole {
                    let fate = whole.fate(scorer.total.samples as usize, scorer)?;
                    scorer.record(fate, truth)?;
                }
                Ok(())
            })?;
        let run = player.map(|player| player.finish(&mut scorer)).transpose()?;

        let mut rivals = Rivals::new(self, scorer.total.asked, scorer.total.samples);
        log.scan(&|share| progress(0.5 + share / 2.0), |sample| {
            rivals.add(sample.features, truth_of(sample)?.0)
        })?;

        let test = (lesson.zip(table.as_ref()))
            .map(|(lesson, table)| lesson.examine(&self.profile, table, whole.as_ref(), &scorer))
            .transpose()?;
        let mut summary = Summary::new(self, log.source().name(), scorer, rivals.finish()?, notes);
        run.iter().for_each(|run| summary.add_run(run, &self.profile));
        whole.iter().for_each(|whole| summary.add_whole(whole));
        summary.test = test;
        Ok(summary)
    }

    fn check(&self) -> Result<()> {
        if !(0.0..=1.0).contains(&self.drop) {
            Err(Error::input("--drop must be from 0 to 1"))
        } else if self.procedure.is_some() && (self.per_task || self.delay > 0) {
            Err(Error::input(
                "a whole-file method takes the log as one, so neither --delay nor --per-task",
            ))
        } else {
            Ok(())
        }
    }
}

/// [`Plan::score`] with an oracle that answers every question at once.
pub fn simulate(profile: &Profile, table: &Table, seed: u64) -> Result<Score> {
    Plan::new(profile.clone(), seed).score(table)
}

/// Visits every sample. Only if the scorer is to write `out` does that take the text of the rows.
fn feed(
    log: &mut Log,
    out: Option<&Path>,
    scorer: &mut Scorer,
    progress: &dyn Fn(f64),
    mut visit: impl FnMut(Gist, &mut Scorer) -> Result<()>,
) -> Result<Vec<Note>> {
    let Some(out) = out else { return log.scan(progress, |sample| visit(sample, scorer)) };
    let mut samples = log.samples()?;
    scorer.out = Some(LabelledWriter::create(out, &samples)?);
    while let Some(sample) = samples.next_into(scorer.out.as_mut())? {
        visit(sample.into(), scorer)?;
        samples.report(progress);
    }
    Ok(samples.notes())
}

fn truth_of(sample: Gist<'_>) -> Result<(ClassId, &str)> {
    sample.class.ok_or_else(|| unlabelled(sample.row))
}

fn unlabelled(row: u64) -> Error {
    Error::input(format!("row {row} has no label, and a replay needs them all"))
}
