//! The subcommands, on frames.

use std::{
    fmt::Display,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError, TryLockError},
};

use askless::{
    Error, Result, cli,
    label::{MemoryJournal, Oracle, Session},
    log::Origin,
    output::RowLabel,
    replay,
    report::Page,
    samples::Log,
};
use askless_core::pipeline::Range;
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::{
    error::raise,
    frame::{Frame, single},
    job::{self, Notes},
    profile::Profile,
};

/// A row's source goes by its place here.
pub(crate) const ORIGINS: [Origin; 5] =
    [Origin::Inferred, Origin::Asked, Origin::Joined, Origin::Given, Origin::Unlabeled];

/// What the command gives: with `--json`, without it, and in `--report`.
type Report = (String, String, String);

/// The names of the classes, and for each row its place among them or -1, and its source.
type Rows<'py> = (Vec<String>, Bound<'py, PyArray1<i16>>, Bound<'py, PyArray1<u8>>);

/// Each sample's features, and the row that has its label.
type Samples<'py> = (Bound<'py, PyArray2<f32>>, Bound<'py, PyArray1<i64>>);

fn report(json: Value, text: &impl Display, page: Page) -> Result<Report> {
    Ok((json.to_string(), text.to_string(), page.html()?))
}

fn rows<'py>(py: Python<'py>, names: Vec<String>, rows: &[RowLabel]) -> Rows<'py> {
    let classes = rows.iter().map(|(class, _)| class.map_or(-1, |class| class.get().into()));
    let place =
        |(_, origin): &RowLabel| ORIGINS.iter().take_while(|it| *it != origin).count() as u8;
    (names, PyArray1::from_iter(py, classes), PyArray1::from_iter(py, rows.iter().map(place)))
}

/// A journal in memory.
#[pyclass(frozen, module = "askless._native")]
pub(crate) struct Journal(Arc<(MemoryJournal, Mutex<()>)>);

#[pymethods]
impl Journal {
    #[new]
    fn new(content: Vec<u8>) -> Self {
        Self(Arc::new((MemoryJournal::new(content), Mutex::new(()))))
    }

    fn content(&self) -> Vec<u8> {
        self.0.0.bytes().clone()
    }
}

/// Settings, as the command's flags and a profile.
#[pyclass(frozen, module = "askless._native")]
pub(crate) struct Call(cli::Call);

#[pymethods]
impl Call {
    #[new]
    fn new(flags: Vec<String>, profile: Option<&Profile>) -> Self {
        Self(cli::Call { flags, profile: profile.map(|profile| (*profile.0).clone()) })
    }

    fn profile_of(&self, columns: Vec<String>, ranges: Vec<(f64, f64)>) -> PyResult<Profile> {
        let ranges = ranges.into_iter().map(|(lo, hi)| Range::new(single(lo), single(hi)));
        self.0.clone().profile_of(columns, ranges.collect()).map(Profile::from).map_err(raise)
    }

    fn profile_for(&self, py: Python<'_>, frame: &Frame) -> PyResult<(Profile, Notes)> {
        let (call, source) = (self.0.clone(), frame.0.clone());
        job::run(py, None, |_| call.profile_for(source).map(Profile::from))
    }

    fn samples<'py>(&self, py: Python<'py>, frame: &Frame) -> PyResult<(Samples<'py>, Notes)> {
        let (call, source) = (self.0.clone(), frame.0.clone());
        let (table, notes) = job::run(py, None, |_| call.samples(source))?;
        let values = PyArray1::from_iter(py, table.iter().flat_map(|it| it.0).copied());
        let rows = PyArray1::from_iter(py, (0..table.len()).map(|at| table.row(at) as i64 - 1));
        Ok(((values.reshape([table.len(), table.width()])?, rows), notes))
    }

    fn replay<'py>(
        &self,
        py: Python<'py>,
        frame: &Frame,
    ) -> PyResult<((Replay, String, Rows<'py>), Notes)> {
        let (call, source) = (self.0.clone(), frame.0.clone());
        let ((log, plan, mut summary), notes) = job::run(py, None, |caller| {
            let (mut log, plan) = call.replay(source)?;
            let summary = plan.run_in_memory(&mut log)?;
            caller.notes.extend_from_slice(&summary.notes);
            // A clone holds only the rows, and none of the samples that were made of them.
            Ok((log.clone(), plan, summary))
        })?;
        let names = summary.classes.iter().map(|class| class.name.clone()).collect();
        let rows = rows(py, names, &std::mem::take(&mut summary.rows));
        let mut json = json!(summary);
        json["baselines"].take();
        Ok(((Replay(Arc::new(Mutex::new((log, plan, summary)))), json.to_string(), rows), notes))
    }

    /// `oracle` gets a row and the names of the classes so far, and gives a name or `None`.
    fn label<'py>(
        &self,
        py: Python<'py>,
        frame: &Frame,
        oracle: Option<&Bound<'py, PyAny>>,
        journal: &Bound<'py, PyAny>,
        undo: bool,
    ) -> PyResult<((Report, Rows<'py>), Notes)> {
        let (call, source, has_oracle) = (self.0.clone(), frame.0.clone(), oracle.is_some());
        let store = match journal.cast::<Journal>() {
            Ok(memory) => Store::Memory(memory.get().0.clone()),
            Err(_) => Store::File(journal.extract()?),
        };
        let ((report, summary), notes) = job::run(py, oracle, move |caller| {
            let (log, plan) = call.label(source)?;
            let (mut session, _lock) = match &store {
                Store::File(path) => (Session::open(log, plan, path)?, None),
                Store::Memory(shared) => {
                    let lock = shared.1.try_lock().or_else(|error| match error {
                        TryLockError::Poisoned(lock) => Ok(lock.into_inner()),
                        TryLockError::WouldBlock => Err(Error::input(JOURNAL_IN_USE)),
                    })?;
                    (Session::open_in_memory(log, plan, shared.0.clone())?, Some(lock))
                }
            };
            caller.notes.extend_from_slice(session.notes());
            if undo && session.undo()?.is_none() {
                return Err(Error::input("the journal has no answer to take back"));
            }
            let summary =
                session.run_in_memory(has_oracle.then_some(&mut *caller as &mut dyn Oracle))?;
            let summary = summary.ok_or_else(|| Error::input("the caller has given up"))?;
            caller.notes.extend_from_slice(&summary.notes);
            Ok((report(json!(summary), &summary, summary.page()?)?, summary))
        })?;
        let names = summary.classes.into_iter().map(|class| class.name).collect();
        Ok(((report, rows(py, names, &summary.rows)), notes))
    }

    fn curve(&self, py: Python<'_>, frame: &Frame) -> PyResult<(Report, Notes)> {
        let (call, source) = (self.0.clone(), frame.0.clone());
        job::run(py, None, move |_| {
            let curves = call.curve(source.clone())?;
            report(curves.json(), &curves, curves.page(source.name()))
        })
    }

    fn tune(&self, py: Python<'_>, frame: &Frame) -> PyResult<((Report, Profile), Notes)> {
        let (call, source) = (self.0.clone(), frame.0.clone());
        job::run(py, None, move |_| {
            let tuned = call.tune(source.clone())?;
            Ok((report(tuned.json(), &tuned, tuned.page(source.name()))?, tuned.profile.into()))
        })
    }
}

const JOURNAL_IN_USE: &str = "another run is using this journal; let it end";

enum Store {
    File(PathBuf),
    /// With the lock that a file would have.
    Memory(Arc<(MemoryJournal, Mutex<()>)>),
}

/// A replay whose baselines, which take as long again, have not been run.
#[pyclass(frozen, module = "askless._native")]
pub(crate) struct Replay(Arc<Mutex<(Log, replay::Plan, replay::Summary)>>);

#[pymethods]
impl Replay {
    fn report(&self, py: Python<'_>) -> PyResult<Report> {
        let shared = self.0.clone();
        let work = job::run(py, None, move |_| {
            let (log, plan, summary) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            plan.add_baselines(summary, log, &|_| ())?;
            report(json!(summary), summary, summary.page()?)
        });
        Ok(work?.0)
    }
}
