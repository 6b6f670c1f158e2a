//! The core's labelers for one stream: a single one, or one for each task.

use std::{collections::BTreeMap, sync::Arc};

use askless_core::{
    Action, Decision, InputError, Label, Labeler, Method, StaleTicket, Ticket, WrongLabels,
    pipeline::Pipeline,
};
use serde::Serialize;

use super::{
    OwnedPipeline,
    losses::Losses,
    order::{Smoothness, out_of_order},
};
use crate::{
    Error, Result, cancel,
    log::Note,
    profile::{Horizon, Profile, horizon_of},
    samples::clipping,
};

/// The most kernel switches that are listed. All are counted.
const LISTED_SWITCHES: usize = 1000;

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
    /// Under [`Horizon::All`], that of each labeler.
    horizons: Vec<u32>,
    losses: Losses,
    /// By task, or only number 0.
    labelers: BTreeMap<usize, OwnedPipeline>,
    task: usize,
    samples: u64,
    switches: Vec<Switch>,
    smoothness: Smoothness,
}

impl Labelers {
    /// For a stream whose length is not known, so that [`Horizon::All`] is refused.
    pub(crate) fn new(profile: &Profile, seed: u64, per_task: bool) -> Result<Self> {
        Self::counting(profile, seed, per_task, || profile.core().map(|_| Vec::new()))
    }

    /// `to_label` gives each task's number of samples to label, if the horizon needs them.
    pub(crate) fn counting(
        profile: &Profile,
        seed: u64,
        per_task: bool,
        to_label: impl FnOnce() -> Result<Vec<u64>>,
    ) -> Result<Self> {
        let horizons = match profile.horizon() {
            Horizon::All if per_task => to_label()?.into_iter().map(horizon_of).collect(),
            Horizon::All => vec![horizon_of(to_label()?.iter().sum())],
            _ => Vec::new(),
        };
        let mut new = Self {
            labelers: BTreeMap::new(),
            smoothness: Smoothness::new(profile.ranges.len()),
            profile: Arc::new(profile.clone()),
            seed,
            per_task,
            horizons,
            losses: Losses::default(),
            task: 0,
            samples: 0,
            switches: Vec::new(),
        };
        new.labelers.insert(0, OwnedPipeline::start(&new.profile, new.horizon(0), seed)?);
        Ok(new)
    }

    /// A ticket in the action is one of the labeler that is [`serving`](Self::serving) the task.
    pub(crate) fn decide(&mut self, features: &[f32], task: usize) -> Result<Action> {
        self.act(task, |pipeline| Ok(pipeline.decide(features)?.action))
    }

    /// The same, but the sample never follows or joins a question.
    pub(crate) fn observe(&mut self, features: &[f32], task: usize) -> Result<Decision> {
        self.act(task, |pipeline| pipeline.observe(features))
    }

    fn act<A: Copy + Into<Action>>(
        &mut self,
        task: usize,
        decide: impl FnOnce(&mut Pipeline<'_>) -> Result<A, InputError>,
    ) -> Result<A> {
        self.enter(task)?;
        let action = self.with(task, decide)?;
        self.samples += 1;
        let serving = self.serving(task);
        let pipeline = || self.labelers[&serving].borrow_dependent();
        if self.profile.settings.method == Method::Plal {
            self.smoothness.add(pipeline().point());
        }
        if let Action::Unlabeled { .. } = action.into() {
            self.losses.add_unlabeled(&self.profile.settings, pipeline().labeler().tally());
        }
        Ok(action)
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
        cancel::checkpoint();
        let is_another = std::mem::replace(&mut self.task, task) != task;
        if is_another && !self.per_task {
            self.with(task, |pipeline| pipeline.end_task()).map_err(Error::input)?;
        } else if is_another && !self.labelers.contains_key(&task) {
            // An odd factor gives each task another seed, and no two nearby seeds share one.
            let seed = self.seed ^ (task as u64).wrapping_mul(0xd134_2543_de82_ef95);
            self.labelers
                .insert(task, OwnedPipeline::start(&self.profile, self.horizon(task), seed)?);
        }
        Ok(())
    }

    /// The number of the labeler that serves `task`.
    pub(crate) fn serving(&self, task: usize) -> usize {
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

    pub(crate) fn profile(&self) -> &Profile {
        &self.profile
    }

    pub(crate) fn is_per_task(&self) -> bool {
        self.per_task
    }

    /// The horizon of the labeler that serves `task`.
    pub(crate) fn horizon(&self, task: usize) -> u32 {
        self.horizons.get(self.serving(task)).copied().unwrap_or(self.profile.settings.horizon)
    }

    /// What the ledgers say of the wrong labels, summed over the labelers. PLAL has none.
    pub(crate) fn wrong_labels(&self) -> Option<WrongLabels> {
        self.summed(|labeler| labeler.wrong_labels())
    }

    /// The same for the false and the missed cases of `class`, if it is protected.
    pub(crate) fn wrong_labels_of(&self, class: Label) -> Option<WrongLabels> {
        self.summed(|labeler| labeler.wrong_labels_of(class))
    }

    fn summed(&self, of: impl Fn(&Labeler<'_>) -> Option<WrongLabels>) -> Option<WrongLabels> {
        self.pipelines().try_fold(WrongLabels::default(), |mut sum, pipeline| {
            let more = of(pipeline.labeler())?;
            sum.bound += more.bound;
            sum.estimate = sum.estimate.saturating_add(more.estimate);
            Some(sum)
        })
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
        let tallies: Vec<_> = self.pipelines().map(|pipeline| pipeline.labeler().tally()).collect();
        let losses = self.losses.notes(&self.profile.settings, &tallies);
        let clipped = clipping(self.clipped(), self.samples, self.profile.ranges.len());
        let order = self.smoothness.are_short().then(out_of_order);
        losses.chain(clipped).chain(order).collect()
    }
}
