//! The estimate of the questions left, against those that really came.

use askless::{
    label::{Oracle, Plan, Progress, Question, Reply, Session},
    log::{Labels, ReadOptions, Source},
    profile::{Horizon, Profile},
    samples::Log,
};
use askless_core::{Budget, Promise};

use super::{recording, watch};

struct Truthful<'a> {
    labels: Vec<&'a str>,
    heard: Vec<Progress>,
}

impl Oracle for Truthful<'_> {
    fn ask(&mut self, question: &Question) -> askless::Result<Reply> {
        self.heard.push(question.progress);
        Ok(Reply::Label(self.labels[question.row.number as usize].into()))
    }
}

/// The progress at each question about the smartwatch recording.
fn heard(change: impl FnOnce(&mut Plan)) -> Vec<Progress> {
    let truth = watch(usize::MAX);
    let scratch = recording(&truth);
    let source = Source::open(&[scratch.path("log.csv")]).unwrap();
    let mut log = Log::new(source, ReadOptions::new(Labels::Given), None);
    let table = log.samples().unwrap().table().unwrap();
    let mut plan = Plan::new(Profile::new(table.feature_names().to_vec(), table.ranges()));
    plan.seed = Some(1);
    change(&mut plan);
    let labels = truth.lines().map(|line| line.rsplit(',').next().unwrap()).collect();
    let mut oracle = Truthful { labels, heard: Vec::new() };
    let mut session = Session::open(log, plan, &scratch.path("journal")).unwrap();
    session.run(Some(&mut oracle), &scratch.path("out.csv")).unwrap();
    oracle.heard
}

#[test]
fn it_waits_for_evidence_and_is_then_mostly_within_a_factor_of_two() {
    let plans: [fn(&mut Plan); 5] = [
        |_| (),
        |plan| plan.profile.settings.promise = Promise::Average,
        |plan| plan.profile.set_horizon(Horizon::All),
        |plan| plan.profile.settings.budget = Budget::new(10, 1000).ok(),
        |plan| (plan.per_task, plan.profile.settings.promise) = (true, Promise::Average),
    ];
    for (case, plan) in plans.into_iter().enumerate() {
        let heard = heard(plan);
        assert!(heard.iter().all(|it| it.settled > it.asked || it.questions_left.is_none()));
        let factor = |it: &Progress| {
            let ratio = it.questions_left? as f64 / (heard.len() as u64 - it.asked) as f64;
            Some(ratio.max(ratio.recip()))
        };
        let mut factors: Vec<f64> = heard.iter().filter_map(factor).collect();
        factors.sort_by(f64::total_cmp);
        assert!(2 * factors.len() > heard.len(), "case {case} has {} estimates", factors.len());
        let median = factors[factors.len() / 2];
        println!("case {case}: off by a factor of {median:.2} at the median");
        assert!(median < 2.0, "case {case}");
    }
}
