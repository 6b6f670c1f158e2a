//! What a replay, which knows the truth, can recommend.

use std::cmp::Reverse;

use askless_core::{Protections, Settings};

use super::Plan;
use crate::{
    log::Note,
    outcome::{Overview, Totals},
    run::Repeats,
    text::{excerpt, percent, several, share, shell_word},
};

/// A class is in trouble if more of its labels than this share are wrong, or than twice ε.
const MUCH_WRONG: f64 = 0.25;
/// Fewer wrong labels than this say little of a class.
const LEAST_WRONG: u64 = 5;
/// Answers that are less late than this leave too few samples to follow them.
const LEAST_DELAY: u32 = 2;
/// Following replaces wrong guesses, so it saves nothing unless this share of the answers find one.
const LEAST_CAUGHT: f64 = 0.1;

pub(super) fn notes(plan: &Plan, overview: &Overview, repeats: &Repeats) -> Vec<Note> {
    let waiting = [follow_helps, join_helps, nothing_waits].map(|it| it(plan, overview, repeats));
    let waiting = waiting.into_iter().filter(|_| overview.promise.is_some());
    waiting.chain([wrong_classes(overview), short_of_horizon(overview)]).flatten().collect()
}

fn follow_helps(plan: &Plan, overview: &Overview, repeats: &Repeats) -> Option<Note> {
    let Totals { caught, answered, .. } = overview.recorder.total;
    let guesses_lag = repeats.are_many() && caught as f64 > LEAST_CAUGHT * answered as f64;
    let Settings { follow, join, tickets, .. } = plan.profile.settings;
    (guesses_lag && plan.delay >= LEAST_DELAY && tickets > 1 && !follow && !join).then(|| {
        Note::info(format!(
            "answers come {} late and classes last, so many questions repeat one that is still \
             open; --follow lets a sample take that one's answer",
            several(plan.delay.into(), "sample")
        ))
    })
}

fn join_helps(plan: &Plan, overview: &Overview, repeats: &Repeats) -> Option<Note> {
    let Settings { follow, join, tickets, answer_rate, .. } = plan.profile.settings;
    let lacks_tickets = u32::from(tickets) <= plan.delay && overview.recorder.total.unlabeled > 0;
    // A joined question gets an answer only if its class outlasts it.
    let classes_outlast = repeats.mean_stretch() > 2 * u64::from(plan.delay);
    (lacks_tickets && classes_outlast && !join && answer_rate.is_none()).then(|| {
        Note::info(format!(
            "classes last longer than an answer takes; --join{} lets one answer cover all the \
             samples that pass while its question is open",
            if follow { ", in place of --follow," } else { "" },
        ))
    })
}

fn nothing_waits(plan: &Plan, _: &Overview, _: &Repeats) -> Option<Note> {
    let Settings { follow, join, tickets, .. } = plan.profile.settings;
    let flag = if join { "--join" } else { follow.then_some("--follow")? };
    let reason = match plan.delay {
        0 => "every answer comes at once; --delay makes them late",
        _ if follow && tickets == 1 => "a follower's audit needs a second ticket",
        _ => return None,
    };
    Some(Note::info(format!("{flag} saves nothing here, since {reason}")))
}

fn wrong_classes(overview: &Overview) -> Option<Note> {
    let recorder = &overview.recorder;
    let most = MUCH_WRONG.max(2.0 * recorder.allowance.epsilon.get());
    let is_protected = |class| recorder.protected.iter().any(|it| it.class.index() == class);
    let is_bad =
        |it: &Totals| it.wrong >= LEAST_WRONG && it.wrong as f64 > most * it.promised() as f64;
    let classes = overview.by_class().enumerate();
    let mut bad: Vec<_> = classes
        .filter_map(|(class, it)| (is_bad(&it.1) && !is_protected(class)).then_some(it))
        .collect();
    bad.sort_by_key(|(_, totals)| Reverse(totals.wrong));
    let worst = excerpt(&bad.first()?.0);
    let describe = |(name, totals): &(String, Totals)| {
        format!("{} of \"{}\"", share(totals.wrong, totals.promised()), excerpt(name))
    };
    let mut list: Vec<_> = bad.iter().take(Protections::MOST).map(describe).collect();
    list.extend((bad.len() > list.len()).then(|| "much of other classes".into()));
    let method = if overview.promise.is_some() { "" } else { "--method nearest " };
    Some(Note::warning(format!(
        "{} got a wrong label, since the promise covers only all labels together; \
         {method}--protect {} gives a class its own",
        list.join(", "),
        shell_word(&format!("{worst}:20%")),
    )))
}

fn short_of_horizon(overview: &Overview) -> Option<Note> {
    let recorder = &overview.recorder;
    let (labels, allowed) = (recorder.total.promised(), percent(recorder.share_allowed()));
    let epsilon = percent(recorder.allowance.epsilon.get());
    (recorder.is_before_horizon() && labels > 0 && allowed != epsilon).then(|| {
        Note::info(format!(
            "the horizon was not reached, for lack of {}, so {allowed} of all labels may be wrong \
             and not {epsilon}; a shorter --horizon promises more",
            several(recorder.allowance.base - labels, "label"),
        ))
    })
}
