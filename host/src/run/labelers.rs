//! The core's labelers for one stream: a single one, or one for each task.

use std::{collections::BTreeMap, sync::Arc};

use askless_core::{
    Action, Decision, InputError, Label, Method, StaleTicket, Ticket, WrongLabels,
    pipeline::Pipeline,
};
use serde::Serialize;

use super::{
    OwnedPipeline,
    account::Account,
    losses::Losses,
    order::{Smoothness, out_of_order},
    tasks::{TaskSpans, check_room},
};
use crate::{
    Error, Result, cancel,
    log::Note,
    profile::{Horizon, Profile, horizon_of},
    samples::{Log, clipping},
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
    /// Those of the labelers that have been freed.
    closed: Vec<Account>,
    /// Empty unless the stream was [foreseen](Self::foresee).
    spans: TaskSpans,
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
            closed: Vec::new(),
            spans: TaskSpans::default(),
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

    /// Learns where each task of the `log` ends, so that its labeler can be freed then, and refuses
    /// tasks that overlap too much for the memory. A live pipe cannot tell.
    pub(crate) fn foresee(&mut self, log: &mut Log) -> Result<()> {
        if self.per_task && !log.source().is_stream() {
            log.scan(&|_| (), |sample| {
                self.spans.add(sample.task);
                Ok(())
            })?;
        }
        self.check_overlap()
    }

    /// The same, given the task of each sample.
    pub(crate) fn foresee_tasks(&mut self, tasks: impl Iterator<Item = usize>) -> Result<()> {
        tasks.take_while(|_| self.per_task).for_each(|task| self.spans.add(task));
        self.check_overlap()
    }

    fn check_overlap(&self) -> Result<()> {
        self.check_room(self.spans.most_at_once().saturating_sub(1))
    }

    fn check_room(&self, more: usize) -> Result<()> {
        let each = self.profile.core_for_any_log()?.words() * size_of::<u64>();
        if more == 0 { Ok(()) } else { check_room(self.labelers.len(), more, each) }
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
        if !self.labelers.contains_key(&self.serving(task)) {
            return Err(StaleTicket);
        }
        let guess = self.learning(task, |pipeline| {
            let guess = pipeline.labeler().guess(ticket);
            pipeline.answer(ticket, label).map(|_| guess)
        });
        self.free_if_done(task);
        guess
    }

    pub(crate) fn decline(&mut self, task: usize, ticket: Ticket) {
        // A question that has expired has been given up already.
        if self.labelers.contains_key(&self.serving(task)) {
            let _ = self.with(task, |pipeline| pipeline.decline(ticket));
            self.free_if_done(task);
        }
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
        if task == self.task {
            return Ok(());
        } else if self.spans.has_ended(task, self.samples) {
            return Err(Error::input("the log changed while it was being read"));
        } else if !self.per_task {
            self.task = task;
            return self.with(task, |pipeline| pipeline.end_task()).map_err(Error::input);
        } else if !self.labelers.contains_key(&task) {
            self.check_room(1)?;
            // An odd factor gives each task another seed, and no two nearby seeds share one.
            let seed = self.seed ^ (task as u64).wrapping_mul(0xd134_2543_de82_ef95);
            self.labelers
                .insert(task, OwnedPipeline::start(&self.profile, self.horizon(task), seed)?);
        }
        let before = std::mem::replace(&mut self.task, task);
        self.free_if_done(before);
        Ok(())
    }

    /// Frees a labeler that has neither samples nor answers to come, unless it is the latest.
    fn free_if_done(&mut self, task: usize) {
        if task != self.task && self.spans.has_ended(task, self.samples) {
            let account =
                Account::of(self.labelers[&task].borrow_dependent(), &self.profile.settings);
            if account.tally.asked == account.tally.answered + account.tally.missing {
                self.labelers.remove(&task);
                self.closed.push(account);
            }
        }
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

    fn accounts(&self) -> impl Iterator<Item = Account> {
        let open = self.labelers.values().map(OwnedPipeline::borrow_dependent);
        self.closed.iter().cloned().chain(open.map(|it| Account::of(it, &self.profile.settings)))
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
        self.summed(|account| account.wrong)
    }

    /// The same for the false and the missed cases of `class`, if it is protected.
    pub(crate) fn wrong_labels_of(&self, class: Label) -> Option<WrongLabels> {
        self.summed(|account| Some(account.protected.iter().find(|it| it.0 == class)?.1))
    }

    fn summed(&self, of: impl Fn(Account) -> Option<WrongLabels>) -> Option<WrongLabels> {
        self.accounts().try_fold(WrongLabels::default(), |mut sum, account| {
            let more = of(account)?;
            sum.bound += more.bound;
            sum.estimate = sum.estimate.saturating_add(more.estimate);
            Some(sum)
        })
    }

    pub(crate) fn clipped(&self) -> u64 {
        self.accounts().map(|it| it.clipped).sum()
    }

    pub(crate) fn weights(&self) -> Vec<(String, u16)> {
        let labeler = self.pipeline().labeler();
        let names = self.profile.feature_names().into_iter().enumerate();
        names.filter_map(|(feature, name)| Some((name, labeler.weight(feature)?))).collect()
    }

    pub(crate) fn switches(&self) -> (u64, &[Switch]) {
        (self.accounts().map(|it| it.switches).sum(), &self.switches)
    }

    pub(crate) fn notes(&self) -> Vec<Note> {
        let tallies: Vec<_> = self.accounts().map(|it| it.tally).collect();
        let losses = self.losses.notes(&self.profile.settings, &tallies);
        let clipped = clipping(self.clipped(), self.samples, self.profile.ranges.len());
        let order = self.smoothness.are_short().then(out_of_order);
        losses.chain(clipped).chain(order).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use askless_core::{Epsilon, pipeline::Range};

    use super::*;

    #[test]
    fn freeing_labelers_changes_no_result() {
        let mut profile = Profile::new(vec!["x".into()], vec![Range::new(0.0, 90.0)]);
        profile.protect("low", Epsilon::new(0.3).unwrap(), 50).unwrap();
        profile.settings.epsilon = Epsilon::new(0.3).unwrap();
        // Questions expire before their replies come, and with more patience they do not.
        for patience in [2, 1000] {
            profile.settings.patience = patience;
            // Twenty tasks, in pairs that take turns.
            let tasks = || (0..6000).map(|n| n / 600 * 2 + n % 2);
            let run = |is_foreseen: bool| {
                let mut labelers = Labelers::new(&profile, 1, true).unwrap();
                labelers.foresee_tasks(tasks().filter(|_| is_foreseen)).unwrap();
                let (mut story, mut open, mut most) = (String::new(), VecDeque::new(), 0);
                for (n, task) in tasks().enumerate() {
                    let x = (n * 37 % 101) as f32;
                    if let Action::Ask(ticket) = labelers.decide(&[x], task).unwrap() {
                        open.push_back((
                            n + n % 2 * 9,
                            task,
                            ticket,
                            Label::new((x > 40.0).into()),
                        ));
                    }
                    while let Some((due, task, ticket, label)) = open.pop_front_if(|it| it.0 <= n) {
                        match due % 7 {
                            0 => labelers.decline(task, ticket),
                            _ => {
                                story += &format!("{n} {:?}", labelers.answer(task, ticket, label))
                            }
                        }
                    }
                    most = most.max(labelers.labelers.len());
                }
                let wrong = [labelers.wrong_labels(), labelers.wrong_labels_of(Label::new(0))];
                (most, (story, wrong.map(Option::unwrap), labelers.clipped(), labelers.notes()))
            };
            let (kept, freed) = (run(false), run(true));
            assert!(kept.0 == 20 && freed.0 <= 4 && kept.1 == freed.1);
        }
    }
}
