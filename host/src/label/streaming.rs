//! One pass of a streaming labeler, which asks about rows in their order.

use std::path::Path;

use super::{
    Plan,
    digest::Digest,
    interview::{Interview, Stop},
    oracle::Legend,
    results::{Results, Verdict},
};
use crate::{
    Result,
    log::ClassId,
    output::LabelledWriter,
    run::{Run, Step},
    samples::{Log, Sample},
};

/// The samples between two reports of progress.
const REPORT_EVERY: u64 = 1024;

/// `has_given` says that the log is known to hold labels, which can then be learnt beforehand.
pub(super) fn pass(
    log: &mut Log,
    plan: &Plan,
    has_given: bool,
    seed: u64,
    interview: &mut Interview,
    out: &Path,
) -> Result<Results, Stop> {
    let mut run = Run::new(&plan.profile, seed, plan.per_task)?;
    // A task's own labeler does not exist until the task begins.
    if has_given && !plan.per_task {
        let mut samples = log.samples()?;
        while let Some(sample) = samples.next_sample()? {
            if let Some(class) = sample.row.class_name() {
                run.teach(sample.features, sample.task, class)?;
            }
        }
    }

    let (is_live, is_repeatable) = (log.source().is_stream(), log.source().is_repeatable());
    let mut samples = log.samples()?;
    let mut out = LabelledWriter::create(out, &samples)?;
    if out.is_direct() || !is_repeatable {
        interview.make_final();
    }
    let mut results = Results::new(plan);
    let mut pass =
        Pass { run, interview, legend: Legend::of(&samples), digest: Digest::new(), settled: 0 };
    while let Some(sample) = pass.digest.next(&mut samples, Some(&mut out))? {
        let verdict = pass.settle(&sample)?;
        results.record(verdict, pass.interview.classes(), &mut out)?;
        if out.is_direct()
            && (is_live || !matches!(verdict, Verdict::Inferred(_) | Verdict::Given(_)))
        {
            out.flush()?;
        }
    }
    pass.interview.end()?;

    results.weights = pass.run.weights();
    results.notes.extend(samples.notes());
    results.notes.extend(pass.run.notes());
    out.finish()?;
    Ok(results)
}

struct Pass<'p, 'i> {
    run: Run,
    interview: &'p mut Interview<'i>,
    legend: Legend,
    digest: Digest,
    /// The samples so far that came without a label.
    settled: u64,
}

impl Pass<'_, '_> {
    fn settle(&mut self, sample: &Sample) -> Result<Verdict, Stop> {
        let row = sample.row.number();
        if let Some(class) = sample.row.class_name() {
            // Even if it was learnt beforehand: a small memory may have lost it, and now it is apt.
            self.run.teach(sample.features, sample.task, class)?;
            return Ok(Verdict::Given(self.interview.class(class, row)?));
        }
        let known = self.interview.recall(row, || self.digest.value())?;
        let step = if self.interview.ran_out() {
            Step::Unlabeled
        } else {
            self.run.observe(sample.features, sample.task)?
        };
        let verdict = match step {
            Step::Infer(class) => Verdict::Inferred(self.renumbered(class, row)?).or_known(known),
            Step::Unlabeled => Verdict::Unreached.or_known(known),
            Step::Ask(question) => {
                let describe = || Ok((self.legend.describe(sample), self.digest.value()));
                if let Some(class) = self.interview.ask(row, known, self.settled, describe)? {
                    let reply =
                        self.run.answer(question, &self.interview.classes()[class.index()])?;
                    let guess = reply
                        .and_then(|reply| reply.guess)
                        .map(|guess| self.renumbered(guess, row));
                    Verdict::Answered { class, guess: guess.transpose()? }
                } else if self.interview.ran_out() {
                    Verdict::Unreached
                } else {
                    self.run.decline(question);
                    Verdict::Unanswered
                }
            }
        };
        self.settled += 1;
        if self.settled.is_multiple_of(REPORT_EVERY) {
            self.interview.report(self.settled);
        }
        Ok(verdict)
    }

    /// The interview's number for one of the run's classes.
    fn renumbered(&mut self, class: ClassId, row: u64) -> Result<ClassId> {
        self.interview.class(&self.run.classes()[class.index()], row)
    }
}
