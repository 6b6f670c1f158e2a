//! Profiles.

use std::{path::PathBuf, sync::Arc};

use askless::{output::AtomicFile, profile};
use pyo3::prelude::*;

use crate::error::raise;

/// The library's profile.
#[pyclass(frozen, eq, module = "askless._native")]
#[derive(PartialEq)]
pub(crate) struct Profile(pub(crate) Arc<profile::Profile>);

impl From<profile::Profile> for Profile {
    fn from(profile: profile::Profile) -> Self {
        Self(Arc::new(profile))
    }
}

#[pymethods]
impl Profile {
    #[new]
    fn new(toml: &str) -> PyResult<Self> {
        profile::Profile::from_toml(toml, "the profile").map(Self::from).map_err(raise)
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.to_toml(),)
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        profile::Profile::load(path).map(Self::from).map_err(raise)
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        AtomicFile::save(&path, self.to_toml()).map_err(raise)
    }

    fn to_toml(&self) -> String {
        self.0.to_toml()
    }

    fn to_rust(&self) -> PyResult<String> {
        self.0.core().map(|_| self.0.to_rust()).map_err(raise)
    }

    fn to_c(&self, name: &str) -> PyResult<String> {
        self.0.to_c(name).map_err(raise)
    }

    /// The same with these switched off, which no flag can do.
    fn without(&self, follow: bool, join: bool) -> Self {
        let mut profile = (*self.0).clone();
        profile.settings.follow &= !follow;
        profile.settings.join &= !join;
        profile.into()
    }

    fn columns(&self) -> Vec<String> {
        self.0.features.clone()
    }

    fn features(&self) -> Vec<String> {
        self.0.feature_names()
    }

    fn classes(&self) -> Vec<String> {
        self.0.classes.clone()
    }
}
