//! A labeler that takes one sample at a time. Classes go by their labels' numbers.

use askless::{Error, output::excerpt, run::OwnedPipeline};
use askless_core::{
    Action, Label, Ticket, Verdict,
    predictor::{Guess, Risk},
    snapshot::{Persist, Restore, Snapshot},
};
use numpy::PyReadonlyArray1;
use pyo3::{exceptions::PyTypeError, prelude::*};

use crate::{
    audited::{OwnedAuditor, POINT, Told},
    error::raise,
    frame::single,
    profile::Profile,
};

/// The action's name, the sample's number, and the action's label or ticket.
type Decision = (&'static str, u64, Option<u8>, Option<u32>);

enum Engine {
    Pipeline(OwnedPipeline),
    Auditor(OwnedAuditor),
}

/// Makes the same call on the pipeline's labeler or on the auditor.
macro_rules! read {
    ($engine:expr, $it:ident => $call:expr) => {
        match &$engine {
            Engine::Pipeline(owned) => {
                let $it = owned.borrow_dependent().labeler();
                $call
            }
            Engine::Auditor(owned) => {
                let $it = owned.borrow_dependent();
                $call
            }
        }
    };
}

/// Makes the same call on the pipeline or on the auditor.
macro_rules! change {
    ($engine:expr, $it:ident => $call:expr) => {
        match &mut $engine {
            Engine::Pipeline(owned) => owned.with_dependent_mut(|_, $it| $call),
            Engine::Auditor(owned) => owned.with_dependent_mut(|_, $it| $call),
        }
    };
}

/// A pipeline, or an auditor without a predictor of its own.
#[pyclass(module = "askless._native")]
pub(crate) struct Stream {
    engine: Engine,
    columns: Vec<String>,
    features: Vec<String>,
}

#[pymethods]
impl Stream {
    #[new]
    fn new(profile: &Profile, seed: u64, has_predictor: bool) -> PyResult<Self> {
        let Profile(profile) = profile;
        let settings = profile.core().map_err(raise)?.settings;
        let engine = match has_predictor {
            true => OwnedPipeline::start(profile, settings.horizon, seed).map(Engine::Pipeline),
            false => OwnedAuditor::start(&settings, seed).map(Engine::Auditor),
        };
        let (columns, features) = (profile.features.clone(), profile.feature_names());
        Ok(Self { engine: engine.map_err(raise)?, columns, features })
    }

    fn decide(&mut self, reading: PyReadonlyArray1<'_, f64>) -> PyResult<Option<Decision>> {
        let reading = checked(reading, &self.columns)?;
        let verdict = self.pipeline()?.with_dependent_mut(|_, it| it.decide_reading(&reading));
        Ok(verdict.map_err(raise)?.map(decision))
    }

    /// `guess` is a label and its risk, and `chances` are those of the protected classes.
    fn audit(&mut self, guess: Option<(u8, f32)>, chances: Vec<f32>) -> PyResult<Decision> {
        let Engine::Auditor(owned) = &mut self.engine else {
            return Err(PyTypeError::new_err("this stream makes its own guesses"));
        };
        let guess = guess.map(|(label, risk)| Guess::new(Label::new(label), Risk::new(risk)));
        owned.with_dependent_mut(|_, auditor| {
            *auditor.predictor_mut() = Told { guess, chances };
            auditor.decide(POINT).map(decision).map_err(raise)
        })
    }

    fn teach(&mut self, features: PyReadonlyArray1<'_, f64>, label: u8) -> PyResult<()> {
        let (features, label) = (checked(features, &self.features)?, Label::new(label));
        self.pipeline()?.with_dependent_mut(|_, it| it.teach(&features, label)).map_err(raise)
    }

    fn classify(&mut self, features: PyReadonlyArray1<'_, f64>) -> PyResult<Option<u8>> {
        let features = checked(features, &self.features)?;
        let label = self.pipeline()?.borrow_dependent().classify(&features);
        Ok(label.map_err(raise)?.map(Label::get))
    }

    fn end_task(&mut self) -> PyResult<()> {
        let ended = self.pipeline()?.with_dependent_mut(|_, it| it.end_task());
        ended.map_err(Error::input).map_err(raise)
    }

    /// Answers a question, or without a label declines it. Says whether it was open.
    fn close(&mut self, ticket: u32, label: Option<u8>) -> bool {
        let ticket = Ticket::new(ticket);
        change!(self.engine, it => match label {
            Some(label) => it.answer(ticket, Label::new(label)).is_ok(),
            None => it.decline(ticket).is_ok(),
        })
    }

    fn is_open(&self, ticket: u32) -> bool {
        read!(self.engine, it => it.is_open(Ticket::new(ticket)))
    }

    fn reopen(&mut self, seed: u64) {
        change!(self.engine, it => it.reopen(seed));
    }

    fn tally(&self) -> [u64; 8] {
        let it = read!(self.engine, it => it.tally());
        let (joined, unanswered) = (it.joined(), it.missing);
        [
            it.samples,
            it.asked,
            it.inferred,
            joined,
            it.unlabeled,
            it.answered,
            unanswered,
            it.caught,
        ]
    }

    /// The bound and the estimate: of all labels, or of a protected class.
    fn wrong_labels(&self, label: Option<u8>) -> Option<(u64, u64)> {
        let wrong = match (label, &self.engine) {
            (Some(label), _) => read!(self.engine, it => it.wrong_labels_of(Label::new(label))),
            (None, Engine::Pipeline(owned)) => owned.borrow_dependent().labeler().wrong_labels(),
            (None, Engine::Auditor(owned)) => Some(owned.borrow_dependent().wrong_labels()),
        };
        wrong.map(|wrong| (wrong.bound, wrong.estimate))
    }

    fn clipped(&mut self) -> PyResult<u64> {
        Ok(self.pipeline()?.borrow_dependent().clipped())
    }

    fn snapshot(&mut self) -> Vec<u8> {
        change!(self.engine, it => {
            let snapshot = Snapshot::new(it as &dyn Persist);
            let mut bytes = vec![0; snapshot.size()];
            snapshot.read_at(0, &mut bytes);
            bytes
        })
    }

    fn restore(&mut self, snapshot: &[u8]) -> PyResult<()> {
        let restored = change!(self.engine, it => {
            let mut restore = Restore::new(it);
            restore.write(snapshot).and_then(|()| restore.finish().map(drop))
        });
        restored.map_err(Error::input).map_err(raise)
    }
}

impl Stream {
    fn pipeline(&mut self) -> PyResult<&mut OwnedPipeline> {
        match &mut self.engine {
            Engine::Pipeline(owned) => Ok(owned),
            Engine::Auditor(_) => Err(PyTypeError::new_err("this stream takes only guesses")),
        }
    }
}

/// The core refuses the same, but has no names to give.
fn checked(values: PyReadonlyArray1<'_, f64>, names: &[String]) -> PyResult<Vec<f32>> {
    let values: Vec<f32> = values.as_array().iter().copied().map(single).collect();
    let problem = match names.iter().zip(&values).find(|(_, value)| !value.is_finite()) {
        _ if values.len() != names.len() => {
            format!("give {} values, not {}", names.len(), values.len())
        }
        Some((name, value)) => {
            format!("column \"{}\": {value} is not a finite 32-bit float", excerpt(name))
        }
        None => return Ok(values),
    };
    Err(raise(Error::Input(problem)))
}

fn decision(Verdict { sample, action, .. }: Verdict) -> Decision {
    match action {
        Action::Infer(label) => ("infer", sample, Some(label.get()), None),
        Action::Ask(ticket) => ("ask", sample, None, Some(ticket.get())),
        Action::Follow(ticket) => ("follow", sample, None, Some(ticket.get())),
        Action::Join(ticket) => ("join", sample, None, Some(ticket.get())),
        Action::Unlabeled { guess } => ("unlabeled", sample, guess.map(Label::get), None),
        _ => ("unlabeled", sample, None, None),
    }
}
