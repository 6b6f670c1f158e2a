//! Sending a log to a board, in a run that can stop and go on.
//!
//! A ledger that saw a row twice would earn twice from it, and the file would have it once. So a
//! run takes the board's earlier decisions from the [`Trail`], and sends only the rest.

use std::{
    collections::VecDeque,
    fs,
    path::{Path, PathBuf},
};

use askless_core::{Action, Ticket};

use super::{
    BoardRun, Recorded, Terms,
    trail::{Decided, Trail, TrailWriter},
};
use crate::{
    Error, Result,
    file::is_stdout,
    label::{
        Digest, Forecast, Journal, JournaledOracle, Legend, Oracle, Plan, Readings, RowFields,
        Stop, Subject, Survey, unasked,
    },
    log::Note,
    outcome::{LabelledWriter, Outcome},
    samples::{Log, Sample},
    text::{path_name, printable},
};

/// A log, its output and their journal, found to suit each other before the board is touched.
pub struct LogJob {
    log: Log,
    out: PathBuf,
    survey: Survey,
    journal: Journal,
    /// What earlier runs on this log have left.
    trail: Option<Trail>,
    trail_path: PathBuf,
}

impl LogJob {
    /// Reads the log through, and adds what there is to tell of it to `notes`. Refuses a journal
    /// with answers for another log or plan, and an `out` that another run wrote.
    pub fn open(
        mut log: Log,
        plan: &Plan,
        out: &Path,
        journal: &Path,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        plan.check(&log)?;
        plan.profile.lend_features(&mut log);
        let survey = Survey::of(&mut log, notes)?;
        let subject = Subject {
            log: Some(survey.digest.clone()),
            settings: plan.board_settings(log.label_at())?,
            seed: plan.seed,
            keeps_answers: plan.keep_answers,
        };
        let (trail_path, journal) = (Trail::beside(journal), Journal::open(journal, subject)?);
        let trail = Trail::read(&trail_path)
            .filter(|trail| trail.log() == survey.digest && trail.suits(journal.entries()));
        let job = Self { log, out: out.into(), survey, journal, trail, trail_path };
        let has_rows = out.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        if has_rows && !is_stdout(out) && !job.is_resumed() {
            return Err(Error::input(format!(
                "{} exists already, and no journal says that it is this log's; choose another \
                 --out, or delete it",
                path_name(out)
            )));
        }
        Ok(job)
    }

    /// Where the board's decisions are kept, beside a `journal`.
    pub fn trail_path(journal: &Path) -> PathBuf {
        Trail::beside(journal)
    }

    /// The number of replies in the journal.
    pub fn answers(&self) -> u64 {
        self.journal.entries()
    }

    /// Whether an earlier run has begun this job.
    pub fn is_resumed(&self) -> bool {
        self.answers() > 0 || self.trail.is_some()
    }

    /// The log, as it is read.
    pub fn log(&self) -> &Log {
        &self.log
    }

    /// Deletes the journal and the trail, so that the job cannot be resumed.
    pub fn forget(self) {
        self.journal.discard();
        // A trail that stays does no harm.
        let _ = fs::remove_file(self.trail_path);
    }

    /// Sends what the board has yet to see. However that ends, the output has every row, unless
    /// answers are suspect. Then it is left as it was.
    pub fn run(
        &mut self,
        mut run: BoardRun,
        oracle: &mut dyn Oracle,
        tell: &mut dyn FnMut(Note),
    ) -> Result<Recorded> {
        let mut samples = self.log.samples()?;
        run.outcomes.out = Some(LabelledWriter::create(&self.out, &samples)?);
        let total = self.survey.given + self.survey.to_label.iter().sum::<u64>();
        let Start { trail, writer, open } =
            Start::find(&mut run, self.trail.take(), &self.trail_path, &self.survey.digest, total)?;
        if open.is_none() {
            run.device.decline_open_questions()?;
        }
        if trail.decided.is_empty() && self.journal.entries() > 0 {
            tell(Note::info(
                "the board is not where the last run left it, so the log is sent from its start; \
                 no answered question comes again"
                    .into(),
            ));
        }

        let (forecast, terms) = (Forecast::new(&run.plan, Some(&[total])), trail.terms().clone());
        let mut pass = Pass {
            oracle: JournaledOracle::new(&mut self.journal, Some(oracle), forecast, None),
            legend: Legend::of(&samples),
            readings: Readings::new(&run.plan, &samples),
            digest: Digest::new(),
            earlier: trail.decided,
            writer,
            open,
            is_partial: false,
            run,
        };
        pass.oracle.make_final();
        let (mut result, mut readings) = (Ok(()), 0);
        while let Some(sample) = pass.digest.next(
            &mut samples,
            pass.run.outcomes.out.as_mut(),
            Some(&mut pass.readings),
        )? {
            let (row, classes) = (sample.row.number(), &mut pass.run.outcomes.classes);
            let recalled = pass.oracle.recall(row, classes, || pass.digest.value())?;
            let mut outcome = unasked(recalled, Outcome::Unlabeled);
            if !pass.is_partial
                && let Err(stop) = pass.settle(&sample, recalled, &mut outcome)
            {
                pass.is_partial = true;
                if let Stop::Failed(error) = stop {
                    result = Err(error);
                }
            }
            pass.run.outcomes.record(outcome, None)?;
            pass.run.notes.drain(..).for_each(&mut *tell);
            readings = samples.reader().rows();
        }
        let result = pass.oracle.dismiss().and(result);
        if let Err(error @ Error::OutOfStep { first_suspect: Some(_), .. }) = result {
            // The board's decisions may rest on those answers.
            drop(pass);
            let _ = fs::remove_file(&self.trail_path);
            return Err(error);
        }
        Ok(Recorded { readings, is_partial: pass.is_partial, ..pass.run.finish(result, &terms)? })
    }
}

/// Where a pass takes over from earlier runs.
struct Start {
    trail: Trail,
    writer: TrailWriter,
    /// The trail's last question, which the board may still have open.
    open: Option<Ticket>,
}

impl Start {
    /// One ledger must cover the whole file. So the `earlier` trail stands only if this board
    /// can go on from it, or it has all `total` samples.
    fn find(
        run: &mut BoardRun,
        earlier: Option<Trail>,
        path: &Path,
        log: &str,
        total: u64,
    ) -> Result<Self> {
        let (terms, board) = Terms::read(run.device, &run.plan.profile)?;
        let is_whole = |trail: &Trail| trail.decided.len() as u64 == total;
        let is_behind = earlier.as_ref().and_then(|trail| trail.is_behind(&board));
        let classes = &run.plan.profile.classes;
        let other_classes = earlier.as_ref().and_then(|trail| trail.other_classes(classes));
        if let (Some(names), Some(_)) = (other_classes, is_behind) {
            return Err(Error::input(format!(
                "the board has learnt the classes as {}, and knows only their numbers; list them so \
                 in the profile, or start it afresh with `askless device configure`",
                printable(&names.join(", "))
            )));
        }
        let mut trail = earlier
            .filter(|it| it.other_classes(classes).is_none())
            .filter(|it| is_behind.is_some() || (is_whole(it) && it.is_of_image(&board)))
            .unwrap_or_else(|| Trail::new(log, &board, terms));
        let (mut writer, mut open) = (trail.writer(path)?, None);
        match (is_behind, trail.decided.back()) {
            (Some(true), _) if !is_whole(&trail) => {
                writer.push(Decided::Lost, classes)?;
                trail.decided.push_back(Decided::Lost);
            }
            (Some(false), Some(&Decided::Ask(ticket))) => open = Some(ticket),
            _ => (),
        }
        Ok(Self { trail, writer, open })
    }
}

struct Pass<'r, 'j> {
    run: BoardRun<'r>,
    oracle: JournaledOracle<'j>,
    legend: Legend,
    readings: Readings,
    digest: Digest,
    /// The decisions of earlier runs that this pass has still to come to.
    earlier: VecDeque<Decided>,
    writer: TrailWriter,
    /// The one question that the board may have open.
    open: Option<Ticket>,
    /// Whether the pass has stopped labeling, and only copies rows.
    is_partial: bool,
}

impl Pass<'_, '_> {
    /// Labels a sample. An answer is in `outcome` even if the board then fails.
    fn settle(
        &mut self,
        sample: &Sample,
        recalled: Option<Outcome>,
        outcome: &mut Outcome,
    ) -> Result<(), Stop> {
        let settled = self.run.outcomes.recorder.total.samples;
        let decided = match self.earlier.pop_front() {
            Some(decided) => decided,
            None if self.run.goes_on(settled) => self.send(sample)?,
            None => return Err(Stop::Quit),
        };
        let Self { run, oracle, legend, readings, digest, open, .. } = self;
        let classes = &mut run.outcomes.classes;
        match decided {
            Decided::Infer(label) => {
                *outcome = unasked(recalled, Outcome::Inferred(classes.class_of(label)?));
            }
            Decided::Unlabeled => oracle.forecast.count_over_budget(settled),
            // The ledger may have earned from a lost sample, so the file needs a label for it.
            Decided::Ask(_) | Decided::Lost => {
                let describe = || {
                    let (row, end) = (legend.describe(sample, readings), readings.end());
                    Ok((RowFields { readings: readings.by_column(end), ..row }, digest.value()))
                };
                *outcome = oracle.ask(sample.row.number(), recalled, settled, classes, describe)?;
                if let Some(ticket) = open.take_if(|ticket| decided == Decided::Ask(*ticket)) {
                    run.reply(ticket, outcome.class())?;
                }
            }
        }
        Ok(())
    }

    fn send(&mut self, sample: &Sample) -> Result<Decided> {
        self.oracle.report(self.run.outcomes.recorder.total.samples);
        let decided = match self.run.device.decide(sample.features)? {
            Action::Ask(ticket) => Decided::Ask(*self.open.insert(ticket)),
            Action::Infer(label) => Decided::Infer(label),
            // Firmware that cannot name the questions that an earlier host left open.
            Action::Follow(ticket) | Action::Join(ticket) => {
                self.run.reply(ticket, None)?;
                Decided::Unlabeled
            }
            _ => Decided::Unlabeled,
        };
        self.writer.push(decided, &self.run.plan.profile.classes)?;
        Ok(decided)
    }
}
