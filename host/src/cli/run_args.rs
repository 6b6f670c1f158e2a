//! The flags that `replay` and `label` share, beside those of the labeler and the log.

use std::{path::PathBuf, slice};

use super::input::{self, InputArgs};
use crate::{Result, learn::Learner, log::Labels, profile::Profile, samples::Table};

#[derive(clap::Args)]
pub(crate) struct RunArgs {
    /// Write a self-contained HTML report
    #[arg(long, value_name = "FILE")]
    pub(crate) report: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub(crate) json: bool,
    /// Give each task a fresh labeler
    #[arg(long)]
    pub(crate) per_task: bool,
    /// Learn a model from the assigned labels, and score it on this labelled log
    #[arg(long, value_name = "FILE")]
    pub(crate) test: Option<PathBuf>,
    /// The model: `knn[:K]`, `nn-plal`, `erm[:DEPTH]` or `rlm[:PENALTY]`
    #[arg(long, value_name = "LEARNER", requires = "test", default_value = "knn")]
    pub(crate) learn: Learner,
}

impl RunArgs {
    /// The log of `--test`, read with the profile's columns.
    pub(crate) fn test(&self, input: &InputArgs, profile: &Profile) -> Result<Option<Table>> {
        let open = |path| input.open(slice::from_ref(path), Labels::Sparse, Some(profile));
        self.test.as_ref().map(|path| input::table(&mut open(path)?)).transpose()
    }
}
