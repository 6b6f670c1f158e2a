//! The core's labelers for one stream: a single one, or one for each task.

use std::{collections::BTreeMap, sync::Arc};

use askless_core::{Decision, Label, Method, Promise, StaleTicket, Ticket, pipeline::Pipeline};
use self_cell::{MutBorrow, self_cell};
use serde::Serialize;

use super::order::{Smoothness, out_of_order};
use crate::{Error, Result, log::Note, profile::Profile, samples::clipping, text::count};

/// The most kernel switches that are listed. All are counted.
const LISTED_SWITCHES: usize = 1000;

self_cell! {
    /// A pipeline together with all that it borrows.
    struct OwnedPipeline {
        owner: (Arc<Profile>, MutBorrow<Vec<u64>>),
        #[covariant]
        dependent: Pipeline,
    }
}

impl OwnedPipeline {
    fn start(profile: &Arc<Profile>, seed: u64) -> Result<Self> {
        let memory = MutBorrow::new(vec![0; profile.core()?.words()]);
        Self::try_new((Arc::clone(profile), memory), |(profile, memory)| {
            Ok(Pipeline::new(&profile.core()?, memory.borrow_mut(), seed)?)
        })
    }
}

/// The counters' choice of another kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Switch {
    /// How many samples had been observed.
    pub sample: u64,
    /// The name of the kernel that took over.
    pub kernel: String,
}

/// A stream's labelers, which know classes only as [`Label`]s.
pub(crate) struct Labelers {
    profile: Arc<Profile>,
    seed: u64,
    per_task: bool,
    /// By task, or only number 0.
    labelers: BTreeMap<usize, OwnedPipeline>,
    task: usize,
    samples: u64,
    switches: Vec<Switch>,
    smoothness: Smoothness,
}

impl Labelers {
    pub(crate) fn new(profile: &Profile, seed: u64, per_task: bool) -> Result<Self> {
        let profile = Arc::new(profile.clone());
        Ok(Self {
            labelers: BTreeMap::from([(0, OwnedPipeline::start(&profile, seed)?)]),
            smoothness: Smoothness::new(profile.ranges.len()),
            profile,
            seed,
            per_task,
            task: 0,
            samples: 0,
            switches: Vec::new(),
        })
    }

    pub(crate) fn observe(&mut self, features: &[f32], task: usize) -> Result<Decision> {
        self.enter(task)?;
        let decision = self.with(task, |pipeline| pipeline.observe(features))?;
        self.samples += 1;
        if self.profile.settings.method == Method::Plal {
            self.smoothness.add(self.labelers[&self.serving(task)].borrow_dependent().point());
        }
        Ok(decision)
    }

    /// Answers a question about a sample of `task`, and gives what would have been inferred.
    pub(crate) fn answer(
        &mut self,
        task: usize,
        ticket: Ticket,
        label: Label,
    ) -> Result<Option<Label>, StaleTicket> {
        self.learning(task, |pipeline| {
            let guess = pipeline.labeler().guess(ticket);
            pipeline.answer(ticket, label).map(|_| guess)
        })
    }

    pub(crate) fn decline(&mut self, task: usize, ticket: Ticket) {
        // A question that has expired has been given up already.
        let _ = self.with(task, |pipeline| pipeline.decline(ticket));
    }

    pub(crate) fn teach(&mut self, features: &[f32], task: usize, label: Label) -> Result<()> {
        self.enter(task)?;
        self.learning(task, |pipeline| pipeline.teach(features, label))?;
        self.samples += 1;
        Ok(())
    }

    /// Ends the task before, or starts a labeler for this one, if it is another.
    fn enter(&mut self, task: usize) -> Result<()> {
        let is_another = std::mem::replace(&mut self.task, task) != task;
        if is_another && !self.per_task {
            self.with(task, |pipeline| pipeline.end_task()).map_err(Error::input)?;
        } else if is_another && !self.labelers.contains_key(&task) {
            // An odd factor gives each task another seed, and no two nearby seeds share one.
            let seed = self.seed ^ (task as u64).wrapping_mul(0xd134_2543_de82_ef95);
            self.labelers.insert(task, OwnedPipeline::start(&self.profile, seed)?);
        }
        Ok(())
    }

    /// The number of the labeler that serves `task`.
    fn serving(&self, task: usize) -> usize {
        if self.per_task { task } else { 0 }
    }

    fn with<T>(&mut self, task: usize, work: impl FnOnce(&mut Pipeline<'_>) -> T) -> T {
        let owned =
            self.labelers.get_mut(&self.serving(task)).expect("questions stay with their run");
        owned.with_dependent_mut(|_, pipeline| work(pipeline))
    }

    /// The same, for work after which the counters may choose another kernel.
    fn learning<T>(&mut self, task: usize, work: impl FnOnce(&mut Pipeline<'_>) -> T) -> T {
        let (before, result, after) = self.with(task, |pipeline| {
            (pipeline.labeler().kernel(), work(pipeline), pipeline.labeler().kernel())
        });
        if before != after && self.switches.len() < LISTED_SWITCHES {
            let kernel = self.profile.kernels.as_slice()[after].name().to_owned();
            self.switches.push(Switch { sample: self.samples, kernel });
        }
        result
    }

    fn pipelines(&self) -> impl Iterator<Item = &Pipeline<'_>> {
        self.labelers.values().map(OwnedPipeline::borrow_dependent)
    }

    pub(crate) fn pipeline(&self) -> &Pipeline<'_> {
        self.labelers[&self.serving(self.task)].borrow_dependent()
    }

    pub(crate) fn clipped(&self) -> u64 {
        self.pipelines().map(Pipeline::clipped).sum()
    }

    pub(crate) fn weights(&self) -> Vec<(String, u16)> {
        let labeler = self.pipeline().labeler();
        let names = self.profile.feature_names().into_iter().enumerate();
        names.filter_map(|(feature, name)| Some((name, labeler.weight(feature)?))).collect()
    }

    pub(crate) fn switches(&self) -> (u64, &[Switch]) {
        (self.pipelines().map(Pipeline::switches).sum(), &self.switches)
    }

    pub(crate) fn notes(&self) -> Vec<Note> {
        let settings = self.profile.settings;
        let tallies = || self.pipelines().map(|pipeline| pipeline.labeler().tally());
        let missing: u64 = tallies().map(|tally| tally.missing).sum();
        let asked: u64 = tallies().map(|tally| tally.asked).sum();
        let unlabeled: u64 = tallies().map(|tally| tally.unlabeled).sum();
        let of_all = format!("{} of {} questions got no answer", count(missing), count(asked));
        let silence = match settings.answer_rate {
            _ if missing == 0 || settings.method == Method::Plal => None,
            None => Some(format!(
                "{of_all}, and each audit among them counts as a wrong guess, which costs many \
                 questions{}; if answers go missing purely by chance, give --answer-rate",
                if settings.promise == Promise::Sure { " under --promise sure" } else { "" },
            )),
            Some(rate) => {
                let rate = rate.get();
                let expected = (1.0 - rate) * asked as f64;
                (missing as f64 > expected + 3.0 * expected.sqrt()).then(|| {
                    format!(
                        "{of_all}, more than --answer-rate {rate} allows; the promise may not hold"
                    )
                })
            }
        };
        let queue = (unlabeled > 0).then(|| {
            let (samples, tickets) = (count(unlabeled), settings.tickets);
            format!("{samples} samples passed unlabeled while all {tickets} tickets were in use; raise --tickets")
        });
        let clipped = clipping(self.clipped(), self.samples, self.profile.ranges.len());
        let order = self.smoothness.are_short().then(out_of_order);
        silence.into_iter().chain(queue).map(Note::warning).chain(clipped).chain(order).collect()
    }
}
