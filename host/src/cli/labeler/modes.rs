//! The flags that fit a labeler to its oracle and to rare classes, on the host or on a board.

use askless_core::{Budget, Epsilon, Protection};

use super::share;
use crate::{
    Error, Result,
    profile::{self, Horizon, Profile},
};

#[derive(Clone, PartialEq)]
struct ProtectedClass {
    name: String,
    epsilon: Epsilon,
    horizon: u32,
}

#[derive(clap::Args, Clone, Default, PartialEq)]
pub(crate) struct ModeArgs {
    /// Ask less by promising ε only once there are N labels, and at most εN wrong ones until then; all is the log's length [default: none]
    #[arg(long, value_name = "N|all|none", allow_negative_numbers = true)]
    pub(crate) horizon: Option<Horizon>,
    /// Let a sample take an open question's answer, under audit; it saves questions when answers come late
    #[arg(long)]
    follow: bool,
    /// Keep one question open, and let its answer cover the samples that pass meanwhile
    #[arg(long)]
    join: bool,
    /// Ask at most Q questions for each N samples, and leave samples unlabeled where that is too few
    #[arg(long, value_name = "Q/N", value_parser = profile::budget)]
    budget: Option<Budget>,
    /// Give a class its own promise, as in fall:20%, or fall:20%@300 with a horizon other than 100; up to four times
    #[arg(long, value_name = "CLASS:EPS", value_parser = protected_class)]
    protect: Vec<ProtectedClass>,
}

impl ModeArgs {
    /// Overrides the settings for which a flag was given.
    pub(crate) fn apply(&self, profile: &mut Profile) -> Result<()> {
        let settings = &mut profile.settings;
        settings.follow |= self.follow;
        settings.join |= self.join;
        settings.budget = self.budget.or(settings.budget);
        if let Some(horizon) = self.horizon {
            profile.set_horizon(horizon);
        }
        self.protect(profile)
    }

    /// A flag overrides the profile's promise for its class, but not another flag's.
    fn protect(&self, profile: &mut Profile) -> Result<()> {
        let mut done = Vec::new();
        for ProtectedClass { name, epsilon, horizon } in &self.protect {
            let label = profile.protect(name, *epsilon, *horizon)?;
            if done.contains(&label) {
                return Err(Error::input(format!("--protect names the class {name:?} twice")));
            }
            done.push(label);
        }
        Ok(())
    }
}

/// Reads `fall:20%` or `fall:0.2@300`. The name ends at the last colon.
fn protected_class(text: &str) -> Result<ProtectedClass, String> {
    let (name, promise) = text.rsplit_once(':').ok_or("give a class and its ε, as in fall:20%")?;
    let (epsilon, horizon) = match promise.split_once('@') {
        Some((epsilon, labels)) => (epsilon, labels.trim().parse().ok()),
        None => (promise, Some(Protection::DEFAULT_HORIZON)),
    };
    let horizon = horizon.ok_or("after the @, give a number of labels, as in fall:20%@300")?;
    Ok(ProtectedClass { name: name.into(), epsilon: share(epsilon, Epsilon::new)?, horizon })
}
