//! The experiment in the appendix of Urner, Wulff and Ben-David.

use askless_core::Label;
use rand::seq::SliceRandom;
use serde::Serialize;

use super::{
    Rng, Seeds, Study, Writeup,
    mixture::{Mixture, MixtureSample},
    statistics::{Estimate, series},
};
use crate::{
    Result,
    learn::vote,
    reference::plal,
    report::{Axis, Plot, Series, Table},
    text::percent,
};

/// Each set's name, and the variances of its dense and its sparse Gaussians.
const SETS: [(char, f64, f64); 3] = [('A', 0.1, 1.0), ('B', 0.01, 0.1), ('C', 0.001, 0.1)];
const DIMENSIONS: [usize; 3] = [5, 15, 25];
const EPSILONS: [f64; 7] = [0.01, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3];
const NEIGHBOURS: [usize; 4] = [1, 3, 5, 10];
/// The reference halves δ, so this gives the paper's quotas at 0.05.
const DELTA: f64 = 0.1;

/// Up to 10, as in the paper, in equal ratios.
fn lambdas() -> impl Iterator<Item = f64> {
    (-48..=24).map(|step| 10f64.powf(f64::from(step) / 24.0))
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Appendix(Vec<DataSet>);

#[derive(Serialize)]
struct DataSet {
    set: char,
    dimensions: usize,
    lambda: Vec<f64>,
    unary_pl: Vec<f64>,
    /// In the unit cube that the tree sees.
    scaled_unary_pl: Vec<f64>,
    settings: Vec<MeansAtEpsilon>,
}

#[derive(Serialize)]
struct MeansAtEpsilon {
    epsilon: f64,
    asked: Estimate,
    wrong: Estimate,
    most_wrong: f64,
    knn_plal: Estimate,
    knn_random: Estimate,
    /// `knn_random` less `knn_plal`, run by run.
    gain: Estimate,
}

/// One draw of one data set.
struct MixtureDraw {
    /// Of the raw points, and of the scaled ones.
    margins: [Vec<f64>; 2],
    /// For each ε.
    runs: Vec<DrawAtEpsilon>,
}

struct DrawAtEpsilon {
    asked: f64,
    wrong: f64,
    knn_plal: f64,
    knn_random: f64,
}

fn trial(mixture: &Mixture, rng: &mut Rng) -> MixtureDraw {
    let (train, test) = (mixture.sample(rng), mixture.sample(rng));
    let scaled = train.scaled();
    let ranked: Vec<Vec<usize>> =
        test.points.iter().map(|point| train.by_distance(point)).collect();
    let run = |&epsilon: &f64| {
        let labels =
            plal::label(&scaled.points, epsilon, DELTA, usize::MAX, |row| train.classes[row]);
        let asked: Vec<bool> = labels.iter().map(|label| label.1).collect();
        let mut random = asked.clone();
        random.shuffle(rng);
        DrawAtEpsilon {
            asked: share(asked.iter().copied()),
            wrong: share(labels.iter().zip(&train.classes).map(|(label, class)| label.0 != *class)),
            knn_plal: knn_error(&train, &asked, &test, &ranked),
            knn_random: knn_error(&train, &random, &test, &ranked),
        }
    };
    MixtureDraw {
        runs: EPSILONS.iter().map(run).collect(),
        margins: [train.margins(), scaled.margins()],
    }
}

/// The test error of k-NN on the `known` rows, at the best k. `ranked` has each test point's rows.
fn knn_error(
    train: &MixtureSample,
    known: &[bool],
    test: &MixtureSample,
    ranked: &[Vec<usize>],
) -> f64 {
    let nearest = |rows: &Vec<usize>| -> Vec<Label> {
        let rows = rows.iter().filter(|&&row| known[row]).take(NEIGHBOURS[NEIGHBOURS.len() - 1]);
        rows.map(|&row| train.classes[row]).collect()
    };
    let nearest: Vec<Vec<Label>> = ranked.iter().map(nearest).collect();
    let error = |k: usize| {
        let votes = nearest.iter().map(|labels| vote(&labels[..k.min(labels.len())]));
        share(votes.zip(&test.classes).map(|(vote, &class)| vote != Some(class)))
    };
    NEIGHBOURS.map(error).into_iter().fold(1.0, f64::min)
}

fn share(facts: impl Iterator<Item = bool>) -> f64 {
    let (true_ones, all) = facts.fold((0, 0), |(t, all), fact| (t + u32::from(fact), all + 1));
    f64::from(true_ones) / f64::from(all)
}

impl DataSet {
    fn measure(seeds: Seeds, (set, dense, sparse): (char, f64, f64), dimensions: usize) -> Self {
        let trials = seeds.repeat(&format!("appendix {set} {dimensions}"), |rng| {
            trial(&Mixture::new(dimensions, dense, sparse, rng), rng)
        });
        let [unary_pl, scaled_unary_pl] = [0, 1].map(|kind| {
            let margins = || trials.iter().flat_map(|trial| &trial.margins[kind]);
            lambdas().map(|lambda| share(margins().map(|&margin| margin < lambda))).collect()
        });
        let setting = |(index, epsilon): (usize, f64)| {
            let runs = || trials.iter().map(|trial| &trial.runs[index]);
            MeansAtEpsilon {
                epsilon,
                asked: Estimate::of(runs().map(|run| run.asked)),
                wrong: Estimate::of(runs().map(|run| run.wrong)),
                most_wrong: runs().map(|run| run.wrong).fold(0.0, f64::max),
                knn_plal: Estimate::of(runs().map(|run| run.knn_plal)),
                knn_random: Estimate::of(runs().map(|run| run.knn_random)),
                gain: Estimate::of(runs().map(|run| run.knn_random - run.knn_plal)),
            }
        };
        Self {
            set,
            dimensions,
            lambda: lambdas().collect(),
            unary_pl,
            scaled_unary_pl,
            settings: EPSILONS.into_iter().enumerate().map(setting).collect(),
        }
    }

    fn against_epsilon(&self, name: &str, value: fn(&MeansAtEpsilon) -> Estimate) -> Series {
        series(name, self.settings.iter().map(|setting| (setting.epsilon, value(setting))))
    }
}

impl Appendix {
    fn plots(&self) -> Vec<Plot> {
        let mut plots = Vec::new();
        for d in DIMENSIONS {
            let plot = |what: &str, x: Axis, y: &str| {
                Plot::new(format!("{what}, {d} dimensions"), x, Axis::linear(y).percent())
            };
            let y = "points within λ of another class (dashed: scaled)";
            let mut pl = plot("Empirical PL", Axis::log("λ"), y);
            let mut asked = plot("Questions", Axis::linear("ε"), "share asked");
            for (colour, data) in self.0.iter().filter(|data| data.dimensions == d).enumerate() {
                let name = format!("set {}", data.set);
                let curve =
                    |name, pl: &[f64]| Series::new(name, lambdas().zip(pl.to_vec())).colour(colour);
                pl = pl.series(curve(name.as_str(), &data.unary_pl));
                pl = pl.series(curve("", &data.scaled_unary_pl).dashed());
                asked = asked.series(data.against_epsilon(&name, |setting| setting.asked));
            }
            plots.extend([pl, asked]);
        }
        let mut gains = Plot::new(
            "PLAL's gain, mean of the dimensions",
            Axis::linear("ε"),
            Axis::linear("k-NN error on random points, less that on PLAL's").percent(),
        );
        for (colour, of_set) in self.0.chunks(DIMENSIONS.len()).enumerate() {
            let gain =
                |i: usize| Estimate::of(of_set.iter().map(|data| data.settings[i].gain.mean)).mean;
            let means = EPSILONS.iter().enumerate().map(|(i, &epsilon)| (epsilon, gain(i)));
            gains = gains.series(Series::new(format!("set {}", of_set[0].set), means));
            plots.extend(of_set.iter().map(|data| {
                let title = format!("k-NN, set {}, {} dimensions", data.set, data.dimensions);
                let random = data.against_epsilon("as many random points", |s| s.knn_random);
                Plot::new(title, Axis::linear("ε"), Axis::linear("test error").percent())
                    .series(data.against_epsilon("PLAL's questions", |s| s.knn_plal).colour(colour))
                    .series(random.dashed().colour(6))
            }));
        }
        plots.push(gains);
        plots
    }

    /// A row for each data set and a column for each ε.
    fn table(&self, what: &str, cell: fn(&MeansAtEpsilon) -> String) -> Table {
        let header = [what.to_owned()].into_iter().chain(EPSILONS.map(|e| format!("ε = {e}")));
        Table::new(header).rows(self.0.iter().map(|data| {
            let name = format!("{}, d = {}", data.set, data.dimensions);
            [name].into_iter().chain(data.settings.iter().map(cell))
        }))
    }
}

impl Study for Appendix {
    const NAME: &str = "appendix";

    fn run(seeds: Seeds) -> Result<Self> {
        let cases = SETS.into_iter().flat_map(|set| DIMENSIONS.map(|d| (set, d)));
        Ok(Self(cases.map(|(set, d)| DataSet::measure(seeds, set, d)).collect()))
    }

    fn writeup(&self) -> Writeup {
        let settings = || self.0.iter().flat_map(|data| &data.settings);
        let clear = |sign: f64| {
            settings().filter(|s| sign * s.gain.mean > 2.0 * s.gain.standard_error).count()
        };
        let worst = settings().map(|s| s.most_wrong / s.epsilon).fold(0.0, f64::max);
        Writeup {
            heading: "PLAL on Gaussian mixtures",
            outcome: format!(
                "PLAL used at most {} of its allowance of wrong labels, and its questions clearly \
                 beat random ones in {} of {} settings and lost in {}.",
                percent(worst),
                clear(1.0),
                settings().count(),
                clear(-1.0)
            ),
            method: "Each set is 2,000 points from four dense and four sparse Gaussians, each a \
                     class; A overlaps most and C least. PLAL runs on the points scaled to the \
                     unit cube, with a dyadic tree and the paper's quotas at δ = 0.05. \
                     k-NN learns from the asked points alone, with the best k \
                     of 1, 3, 5 and 10 on 2,000 new points. Clearly means by two standard errors.",
            plots: self.plots(),
            tables: vec![
                self.table("% asked / wrong", |s| {
                    format!("{:.0} / {:.1}", 100.0 * s.asked.mean, 100.0 * s.wrong.mean)
                }),
                self.table("% k-NN error: PLAL / random", |s| {
                    format!("{:.1} / {:.1}", 100.0 * s.knn_plal.mean, 100.0 * s.knn_random.mean)
                }),
            ],
        }
    }
}
