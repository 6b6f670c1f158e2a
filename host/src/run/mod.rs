//! The core, driven with class names, and with a labeler for each task on request.
//!
//! ```
//! use askless::{profile::Profile, run::{Run, Step}};
//! use askless_core::pipeline::Range;
//!
//! let profile = Profile::new(vec!["celsius".into()], vec![Range::new(-20.0, 40.0)]);
//! let mut run = Run::new(&profile, 7, false)?;
//! let mut inferred = 0;
//! for celsius in (-15..35).map(|degrees| degrees as f32).cycle().take(5_000) {
//!     match run.observe(&[celsius], 0)? {
//!         Step::Ask(question) => drop(run.answer(question, if celsius < 0.0 { "ice" } else { "water" })?),
//!         Step::Infer(_) => inferred += 1,
//!         Step::Unlabeled => {}
//!     }
//! }
//! assert_eq!(run.classes(), ["ice", "water"]);
//! assert!(inferred > 4_000);
//! # Ok::<(), askless::Error>(())
//! ```

mod order;
mod words;

use std::{collections::BTreeMap, sync::Arc};

use askless_core::{Decision, Label, Method, Promise, Ticket, pipeline::Pipeline};
use self_cell::{MutBorrow, self_cell};
use serde::Serialize;

use order::Steps;
pub(crate) use order::{Repeats, out_of_order};
#[doc(hidden)]
pub use words::{METHODS, PROMISES};
pub(crate) use words::{name_in, promise, whole_file_promise};

use crate::{
    Error, Result,
    log::{ClassId, Names, Note},
    profile::Profile,
    samples::clipping,
    text::count,
};

/// The most kernel switches that are listed. All are counted.
const LISTED_SWITCHES: usize = 1000;

self_cell! {
    /// A pipeline together with all that it borrows.
    struct Owned {
        owner: (Arc<Profile>, MutBorrow<Vec<u64>>),
        #[covariant]
        dependent: Pipeline,
    }
}

impl Owned {
    fn start(profile: &Arc<Profile>, seed: u64) -> Result<Self> {
        let memory = MutBorrow::new(vec![0; profile.core()?.words()]);
        Self::try_new((Arc::clone(profile), memory), |(profile, memory)| {
            Ok(Pipeline::new(&profile.core()?, memory.borrow_mut(), seed)?)
        })
    }
}

/// What to do with a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Step {
    /// Give it this one of the run's [classes](Run::classes).
    Infer(ClassId),
    /// Ask the oracle.
    Ask(Question),
    /// Too many questions are open, so it gets no label.
    Unlabeled,
}

/// An open question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Question {
    labeler: usize,
    ticket: Ticket,
}

/// An answer, as one of the run's [classes](Run::classes).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// What the oracle said.
    pub class: ClassId,
    /// What the labeler would have inferred.
    pub guess: Option<ClassId>,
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

/// A stream's labelers.
///
/// Classes are numbered after the profile's, in the order of their first answers, so not even their
/// numbers tell a labeler of labels that it did not ask for.
pub struct Run {
    profile: Arc<Profile>,
    seed: u64,
    per_task: bool,
    /// By task, or only number 0.
    labelers: BTreeMap<usize, Owned>,
    task: usize,
    samples: u64,
    classes: Names,
    switches: Vec<Switch>,
    steps: Steps,
}

impl Run {
    /// One labeler for the stream, or with `per_task` a fresh one, with coins of its own, for each task.
    pub fn new(profile: &Profile, seed: u64, per_task: bool) -> Result<Self> {
        let mut classes = Names::classes();
        for (number, name) in profile.classes.iter().enumerate() {
            if classes.number(name).map_err(Error::input)? != number {
                return Err(Error::input(format!("the profile has the class {name:?} twice")));
            }
        }
        let profile = Arc::new(profile.clone());
        Ok(Self {
            labelers: BTreeMap::from([(0, Owned::start(&profile, seed)?)]),
            steps: Steps::new(profile.ranges.len()),
            profile,
            seed,
            per_task,
            task: 0,
            samples: 0,
            classes,
            switches: Vec::new(),
        })
    }

    /// Decides about the next sample, whose features have already passed through any window.
    pub fn observe(&mut self, features: &[f32], task: usize) -> Result<Step> {
        let labeler = self.enter(task)?;
        let decision = self.with(labeler, |pipeline| pipeline.observe(features))?;
        self.samples += 1;
        if self.profile.settings.method == Method::Plal {
            self.steps.add(self.labelers[&labeler].borrow_dependent().point());
        }
        Ok(match decision {
            Decision::Infer(label) => Step::Infer(class_of(label)),
            Decision::Ask(ticket) => Step::Ask(Question { labeler, ticket }),
            Decision::Unlabeled { .. } => Step::Unlabeled,
        })
    }

    /// Hands in an answer. Gives `None` if the question is no longer open.
    pub fn answer(&mut self, question: Question, class: &str) -> Result<Option<Reply>> {
        let class = self.classes.class(class).map_err(Error::input)?;
        let Question { labeler, ticket } = question;
        let guess = self.learning(labeler, |pipeline| {
            let guess = pipeline.labeler().guess(ticket);
            pipeline.answer(ticket, Label::new(class.get())).map(|_| guess)
        });
        Ok(guess.ok().map(|guess| Reply { class, guess: guess.map(class_of) }))
    }

    /// Gives up on a question, if it is still open.
    pub fn decline(&mut self, question: Question) {
        // A question that has expired has been given up already.
        let _ = self.with(question.labeler, |pipeline| pipeline.decline(question.ticket));
    }

    /// Trains on a label that was given unasked, outside the promise.
    pub fn teach(&mut self, features: &[f32], task: usize, class: &str) -> Result<ClassId> {
        let (labeler, class) =
            (self.enter(task)?, self.classes.class(class).map_err(Error::input)?);
        self.learning(labeler, |pipeline| pipeline.teach(features, Label::new(class.get())))?;
        self.samples += 1;
        Ok(class)
    }

    /// Gives the number of the labeler that serves `task`.
    fn enter(&mut self, task: usize) -> Result<usize> {
        let is_another = std::mem::replace(&mut self.task, task) != task;
        if is_another && !self.per_task {
            self.with(0, |pipeline| pipeline.end_task()).map_err(Error::input)?;
        } else if is_another && !self.labelers.contains_key(&task) {
            // An odd factor gives each task another seed, and no two nearby seeds share one.
            let seed = self.seed ^ (task as u64).wrapping_mul(0xd134_2543_de82_ef95);
            self.labelers.insert(task, Owned::start(&self.profile, seed)?);
        }
        Ok(if self.per_task { task } else { 0 })
    }

    fn with<T>(&mut self, labeler: usize, work: impl FnOnce(&mut Pipeline<'_>) -> T) -> T {
        let owned = self.labelers.get_mut(&labeler).expect("questions stay with their run");
        owned.with_dependent_mut(|_, pipeline| work(pipeline))
    }

    /// The same, for work after which the counters may choose another kernel.
    fn learning<T>(&mut self, labeler: usize, work: impl FnOnce(&mut Pipeline<'_>) -> T) -> T {
        let (before, result, after) = self.with(labeler, |pipeline| {
            (pipeline.labeler().kernel(), work(pipeline), pipeline.labeler().kernel())
        });
        if before != after && self.switches.len() < LISTED_SWITCHES {
            let kernel = self.profile.kernels.as_slice()[after].name().to_owned();
            self.switches.push(Switch { sample: self.samples, kernel });
        }
        result
    }

    fn pipelines(&self) -> impl Iterator<Item = &Pipeline<'_>> {
        self.labelers.values().map(Owned::borrow_dependent)
    }

    /// The pipeline that took the latest sample.
    pub fn pipeline(&self) -> &Pipeline<'_> {
        self.labelers[&if self.per_task { self.task } else { 0 }].borrow_dependent()
    }

    /// The name of each class, by [`ClassId::index`].
    pub fn classes(&self) -> &[String] {
        self.classes.as_slice()
    }

    /// How many values have been out of their range.
    pub fn clipped(&self) -> u64 {
        self.pipelines().map(Pipeline::clipped).sum()
    }

    /// Each feature's name and weight in the latest labeler, if its method has weights.
    pub fn weights(&self) -> Vec<(String, u16)> {
        let labeler = self.pipeline().labeler();
        let names = self.profile.feature_names().into_iter().enumerate();
        names.filter_map(|(feature, name)| Some((name, labeler.weight(feature)?))).collect()
    }

    /// How often the kernel has changed, and the first thousand changes.
    pub fn switches(&self) -> (u64, &[Switch]) {
        (self.pipelines().map(Pipeline::switches).sum(), &self.switches)
    }

    /// Warnings about what has cost questions or may void the promise.
    pub fn notes(&self) -> Vec<Note> {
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
        let order = self.steps.are_short().then(out_of_order);
        silence.into_iter().chain(queue).map(Note::warning).chain(clipped).chain(order).collect()
    }
}

fn class_of(label: Label) -> ClassId {
    ClassId::new(label.get())
}
