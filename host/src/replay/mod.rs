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

mod advice;
mod baseline;
mod index;
mod plan;
mod player;
mod score;
mod summary;
pub(crate) mod sweep;

use std::path::Path;

pub use baseline::Baselines;
pub use plan::Plan;
pub use score::{ClassScore, Protected, Score};
pub use summary::{Storage, Summary};
pub use sweep::Sweep;

use self::{
    baseline::BaselinePass,
    player::{Player, truth_of},
};
pub use crate::outcome::{Lesson, ProtectedScore, Tested};
use crate::{
    Result,
    outcome::{Engine, Output, Recorder, RowLabels, RowScorer},
    profile::Profile,
    samples::{Log, Table},
};

impl Plan {
    /// Replays samples that are in memory, and only counts.
    pub fn score(&self, table: &Table) -> Result<Score> {
        Ok(Score::of_run(&self.count(table)?))
    }

    fn count(&self, table: &Table) -> Result<Recorder> {
        self.check()?;
        let recorder = Recorder::new(self.profile.settings.epsilon).without_detail();
        let mut player = Player::new(self, Some(table), || Ok(table.task_sizes()), recorder)?;
        if let Engine::Streaming(labelers) = &mut player.engine {
            labelers.foresee_tasks((0..table.len()).map(|index| table.task(index)))?;
        }
        (0..table.len()).try_for_each(|index| player.play(table.view(index)))?;
        player.finish()?;
        Ok(player.outcomes.recorder)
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
        let mut summary =
            self.play(log, out.map(Output::File), lesson, &|it| progress(it / 2.0))?;
        self.add_baselines(&mut summary, log, &|share| progress(0.5 + share / 2.0))?;
        Ok(summary)
    }

    /// The first half of [`run`](Self::run), with the labels in the summary's
    /// [`rows`](Summary::rows). Before that is shown, [add the baselines](Self::add_baselines).
    #[doc(hidden)]
    pub fn run_in_memory(&self, log: &mut Log) -> Result<Summary> {
        self.play(log, Some(Output::Memory), None, &|_| ())
    }

    /// The second half: gives the baselines as many questions as the labeler asked.
    #[doc(hidden)]
    pub fn add_baselines(
        &self,
        summary: &mut Summary,
        log: &mut Log,
        progress: &dyn Fn(f64),
    ) -> Result<()> {
        let mut baselines = BaselinePass::new(self, summary.total.asked, summary.total.samples);
        log.scan(progress, |sample| baselines.add(sample.features, truth_of(sample)?.0))?;
        baselines.finish().map(|baselines| summary.baselines = baselines)
    }

    fn play(
        &self,
        log: &mut Log,
        out: Option<Output>,
        lesson: Option<Lesson<'_>>,
        progress: &dyn Fn(f64),
    ) -> Result<Summary> {
        self.check()?;
        self.profile.lend_features(log);
        let table = self.procedure.map(|_| log.table()).transpose()?;
        let recorder = Recorder::new(self.profile.settings.epsilon);
        let mut player =
            Player::new(self, table.as_ref(), || Ok(log.census()?.to_label), recorder)?;
        if let Engine::Streaming(labelers) = &mut player.engine {
            labelers.foresee(log)?;
        }
        player.outcomes.assigned = lesson.is_some().then(Vec::new);
        player.outcomes.rows = log.window().map(|_| RowScorer::new(log));
        // The samples alone will do, unless rows are to be written or scored.
        let lists_samples = matches!(out, Some(Output::Memory)) && log.rows_are_samples();
        let (notes, names) = if lists_samples || out.is_none() && log.window().is_none() {
            player.outcomes.list = lists_samples.then(RowLabels::default);
            (log.scan(progress, |sample| player.play(sample))?, Vec::new())
        } else {
            let mut samples = log.samples()?;
            out.map_or(Ok(()), |out| player.outcomes.start(out, &samples))?;
            while let Some(sample) =
                samples.next_seeing(|row, place| player.outcomes.hold(row, place))?
            {
                player.play(sample.into())?;
                samples.report(progress);
            }
            (samples.notes(), samples.reader().classes().to_vec())
        };
        player.finish()?;
        let rows =
            player.outcomes.rows.take().map(|it| it.finish(&names, &player.outcomes.classes));

        let Player { engine, outcomes, .. } = &player;
        let test = lesson.map(|it| it.examine(&self.profile, log, engine, outcomes)).transpose()?;
        Ok(Summary::new(self, log, player, rows, test, notes))
    }
}

/// [`Plan::score`] with an oracle that answers every question at once.
pub fn simulate(profile: &Profile, table: &Table, seed: u64) -> Result<Score> {
    Plan::new(profile.clone(), seed).score(table)
}
