//! The pages of tuning.

use super::{Bars, Page};
use crate::{
    profile::Profile,
    text::{percent, rounded},
    tune::{
        Choice, Standing, Trial, Tuned,
        show::{STANDINGS, standings, weights},
    },
};

impl Tuned {
    /// A report on the log called `name`.
    pub fn page(&self, name: &str) -> Page {
        let bar = |bars: Bars, trial: &Trial| {
            bars.bar(&trial.name, trial.cost.mean, percent(trial.cost.mean))
        };
        let title = match self.has_budget() {
            true => "Asked or unlabeled under every recipe, during the search",
            false => "Every recipe, during the search",
        };
        let all = [&self.defaults].into_iter().chain(&self.trials);
        let page = Page::new(format!("Tuning on {name}"), self.headline())
            .figure(percent(self.defaults.asked), "asked by the defaults")
            .figure(percent(self.best.asked), "asked by the best recipe")
            .figure(percent(self.best.wrong), "wrong with it")
            .section("Questions on held-out data")
            .text(format!("{} {}", self.method(), self.contents()))
            .table(self.comparison())
            .bars(all.fold(Bars::new(title), bar));
        let page = match self.bands() {
            Some((table, words)) => page.section("Bands").table(table).text(words),
            None => page,
        };
        with_profile(page, &self.kernels, &self.profile)
    }
}

impl Choice {
    /// A report.
    pub fn page(&self) -> Page {
        with_profile(Page::new("Tuning on counters", self.headline()), &self.kernels, &self.profile)
    }
}

fn with_profile(page: Page, kernels: &[Standing], profile: &Profile) -> Page {
    let bar =
        |bars: Bars, (name, weight): (String, f64)| bars.bar(name, weight, rounded(weight, 2));
    let mut page = page.section("Kernels").text(STANDINGS).table(standings(kernels));
    let weights = weights(profile);
    if weights.iter().any(|(_, weight)| *weight < 1.0) {
        page = page.bars(weights.into_iter().fold(Bars::new("Weight of each feature"), bar));
    }
    page.section("Profile").code(Profile { warm: Vec::new(), ..profile.clone() }.to_toml())
}
