//! The horizon of a run for which neither a flag nor a profile gives one.

use std::path::Path;

use crate::{
    cli::terminal,
    label::{Plan, Session},
    profile::Horizon,
    samples::Log,
};

const TRADE: &str = "asks less by promising the share of wrong labels only for the finished file";

/// A person's new run gets [`Horizon::All`], since their time is dear. A script keeps the promise
/// that it may rely on, and a journal the one that it was begun with.
pub(super) fn choose(plan: &mut Plan, log: &Log, journal: &Path, is_for_person: bool) {
    let mut with_all = plan.profile.clone();
    with_all.set_horizon(Horizon::All);
    let is_possible = log.check_countable().is_ok()
        && with_all.check_settings(plan.procedure.is_some()).is_ok()
        && with_all.check().is_ok();
    if plan.profile.states_horizon() || !is_possible {
        return;
    }
    match Session::horizon_of(journal) {
        Some(Horizon::All) => terminal::note("using --horizon all, as the journal does"),
        Some(_) => return,
        // A budget may leave the labels short of the horizon, and more than ε of them wrong.
        None if plan.profile.settings.budget.is_some() => return,
        None if is_for_person => {
            terminal::note(format!("using --horizon all, which {TRADE}; --horizon none opts out"));
        }
        None => return terminal::note(format!("--horizon all {TRADE}")),
    }
    plan.profile = with_all;
}
