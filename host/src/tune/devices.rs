//! Chooses a kernel from counters that were read off devices.

use std::{
    collections::HashMap,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use askless_core::pairs::{Counters, MergeError, Rule};
use serde::Serialize;

use super::Standing;
use crate::{
    Error, Result,
    profile::{self, Candidates, Profile},
};

/// A profile with the kernel that merged counters prefer in first place.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Choice {
    /// The profile.
    #[serde(skip)]
    pub profile: Profile,
    /// The tasks that were counted.
    pub tasks: u32,
    /// The labelled samples in them.
    pub samples: u64,
    /// The name of the chosen kernel, unless none passed the rule.
    pub chosen: Option<String>,
    /// The kernels, in their order in the devices' profile.
    pub kernels: Vec<Standing>,
}

/// Whether the file starts as encoded counters do. A pipe is not looked into.
pub fn is_counters_file(path: &Path) -> bool {
    let mut start = [0; 8];
    let read =
        path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    read && matches!(start, [b'A', b'L', b'P', b'C', _, _, _, 0])
}

/// Merges the counters in `files`, all made with the profile `base`, and chooses by `rule`.
pub fn from_counters(base: &Profile, files: &[PathBuf], rule: Rule) -> Result<Choice> {
    let core = base.core_for_any_log()?;
    let mut settings = core.counters.ok_or_else(|| {
        Error::input("the profile has no `[counters]`; give the one that the devices ran")
    })?;
    (settings.across_tasks, settings.rule) = (true, rule);
    let mut memory = vec![0; settings.words(core.kernels.len(), core.ranges.len())];
    let mut counters = Counters::new(&settings, core.kernels, core.scaling(), &mut memory, 0)?;

    let mut seen = HashMap::new();
    for path in files {
        let (bytes, name, before) = (profile::read_small(path)?, path.display(), counters.tasks());
        counters.merge_encoded(&bytes).map_err(|error| match error {
            MergeError::OtherProfile => {
                Error::input(format!("{name}: {error}; give the one that the device ran"))
            }
            _ => Error::input(format!("{name}: {error}")),
        })?;
        if let Some(duplicate) = seen.insert(bytes, path).filter(|_| counters.tasks() > before) {
            let duplicate = duplicate.display();
            return Err(Error::input(format!(
                "{name} has the same counts as {duplicate}; give it once"
            )));
        }
    }
    if counters.tasks() == 0 {
        return Err(Error::input(
            "the counters hold no pair yet; let the devices get answers first",
        ));
    }

    let (mut list, chosen) = (base.kernels.as_slice().to_vec(), counters.choose(rule, None));
    let standing = |(index, kernel): (usize, &profile::Candidate)| Standing {
        name: kernel.name().to_owned(),
        equal_share: counters.disagreement(index),
        neighbours: None,
    };
    let kernels: Vec<Standing> = list.iter().enumerate().map(standing).collect();
    list[..=chosen.unwrap_or(0)].rotate_right(1);
    Ok(Choice {
        profile: Profile { kernels: Candidates::new(list, core.ranges.len())?, ..base.clone() },
        tasks: counters.tasks(),
        samples: counters.all_points(),
        chosen: chosen.map(|index| kernels[index].name.clone()),
        kernels,
    })
}
