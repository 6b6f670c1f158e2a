//! The ways in which each stream is replayed.

use askless::{
    Result,
    profile::Horizon,
    replay::{Plan, Score},
    samples::Table,
};
use askless_core::{Budget, Epsilon, Method, Promise, Protection};

/// One way to use the labeler. It is replayed under each of the [`PROMISES`].
#[derive(Debug)]
pub struct Mode {
    /// Its name in `--modes` and in the report.
    pub name: &'static str,
    /// Its weight in the loss, relative to the other modes.
    pub weight: f64,
    /// Changes the default replay of a stream into this mode's.
    pub configure: fn(&mut Plan, &Table) -> Result<()>,
    /// The share to minimise. It must be above zero, since the loss takes its logarithm.
    pub cost: fn(&Score) -> f64,
}

/// Every mode. To fit to another, add it here.
pub const MODES: &[Mode] = &[
    Mode { name: "nearest", weight: 1.0, configure: |_, _| Ok(()), cost: questions_per_label },
    // It shares the policy's constants with the default method, which should decide them.
    Mode { name: "dyadic", weight: 0.25, configure: dyadic, cost: questions_per_label },
    Mode { name: "horizon", weight: 1.0, configure: horizon, cost: questions_per_label },
    Mode { name: "delay", weight: 0.1, configure: delay, cost: questions_per_label },
    Mode { name: "follow", weight: 0.25, configure: follow, cost: questions_per_label },
    Mode {
        name: "follow-horizon",
        weight: 0.25,
        configure: |plan, table| follow(plan, table).and(horizon(plan, table)),
        cost: questions_per_label,
    },
    Mode { name: "drop-horizon", weight: 0.25, configure: drop_horizon, cost: questions_per_label },
    Mode { name: "join", weight: 0.1, configure: join, cost: questions_per_label },
    Mode { name: "budget", weight: 0.1, configure: budget, cost: |it| 1.01 - it.share_labelled() },
    Mode { name: "protect", weight: 0.25, configure: protect, cost: questions_per_label },
    Mode {
        name: "follow-protect",
        weight: 0.1,
        configure: |plan, table| protect(plan, table).and(follow(plan, table)),
        cost: questions_per_label,
    },
];

/// How many samples late the answers come, in the modes where they are late.
const DELAY: u32 = 25;

/// The share asked, where every sample gets a label.
fn questions_per_label(score: &Score) -> f64 {
    score.asked as f64 / score.labels().max(1) as f64
}

fn dyadic(plan: &mut Plan, _: &Table) -> Result<()> {
    plan.profile.settings.method = Method::Dyadic;
    Ok(())
}

fn horizon(plan: &mut Plan, _: &Table) -> Result<()> {
    plan.profile.set_horizon(Horizon::All);
    Ok(())
}

fn delay(plan: &mut Plan, _: &Table) -> Result<()> {
    plan.delay = DELAY;
    plan.await_answers();
    Ok(())
}

fn follow(plan: &mut Plan, table: &Table) -> Result<()> {
    plan.profile.settings.follow = true;
    delay(plan, table)
}

/// Nothing can be inferred for long if more than a share ε of the questions go unanswered.
fn drop_horizon(plan: &mut Plan, table: &Table) -> Result<()> {
    plan.drop = plan.profile.settings.epsilon.get() / 4.0;
    horizon(plan, table)
}

/// In a shuffled stream no question that others join gets an answer, and the cost is all noise.
fn join(plan: &mut Plan, table: &Table) -> Result<()> {
    let changes = (1..table.len()).filter(|&it| table.class(it) != table.class(it - 1)).count();
    plan.delay = DELAY.min((table.len() / (4 * changes + 1)) as u32);
    plan.profile.settings.join = true;
    horizon(plan, table)
}

fn budget(plan: &mut Plan, table: &Table) -> Result<()> {
    plan.profile.settings.budget = Some(Budget::new(20, 1000)?);
    horizon(plan, table)
}

/// Protects the rarest class that reaches its horizon, or else the commonest.
fn protect(plan: &mut Plan, table: &Table) -> Result<()> {
    let mut counts = vec![0; table.class_names().len()];
    table.iter().filter_map(|(_, class)| class).for_each(|class| counts[class.index()] += 1);
    let (classes, horizon) = (counts.iter().zip(table.class_names()), Protection::DEFAULT_HORIZON);
    let rarest = classes.clone().filter(|&(&count, _)| count >= horizon).min().or(classes.max());
    rarest.map_or(Ok(()), |(_, name)| {
        plan.profile.protect(name, Epsilon::new(0.2)?, horizon).map(drop)
    })
}

/// The promises and their ε, with their titles in the report. They have equal weights.
pub const PROMISES: [(&str, Promise, f64); 4] = [
    ("sure 0.05", Promise::Sure, 0.05),
    ("average 0.05", Promise::Average, 0.05),
    ("sure 0.01", Promise::Sure, 0.01),
    ("average 0.01", Promise::Average, 0.01),
];
