//! Asked and wrong for each labelled CSV file in a folder, under one setting for all. Beside
//! them stands the share asked by repeating every k-th answer, with k chosen in hindsight.
//!
//!     cargo run --release --example bench_questions -- FOLDER [--help]

use std::{
    fs,
    path::{Path, PathBuf},
};

use askless::{
    Error, Result,
    log::{Labels, ReadOptions, Source},
    output::Table,
    profile::{self, Horizon, Profile},
    replay::{Plan, Score},
    run::{METHODS, PROMISES},
    samples::{self, Bands, LabelAt, Log},
};
use askless_core::{AnswerRate, Budget, Epsilon, Promise, Protection, pipeline::WindowShape};
use clap::Parser;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

/// Every k-th tries each k up to this one, and beyond it one for each number of questions.
const DENSE_STEPS: usize = 1000;

#[derive(Parser)]
struct Args {
    /// A folder of labelled CSV files, gzipped or not, or one such file
    folder: PathBuf,
    /// Files to leave out, by their names up to the first dot
    #[arg(long, value_delimiter = ',')]
    skip: Vec<String>,
    #[arg(long, default_value_t = 30)]
    seeds: u64,
    #[arg(long, default_value = "nearest")]
    method: String,
    #[arg(long, value_delimiter = ',', default_value = "0.05,0.01")]
    epsilon: Vec<f64>,
    #[arg(long, default_value_t = 0)]
    delay: u32,
    #[arg(long, default_value_t = 0.0)]
    drop: f64,
    #[arg(long)]
    answer_rate: Option<f64>,
    #[arg(long, default_value = "none")]
    horizon: Horizon,
    #[arg(long)]
    follow: bool,
    #[arg(long)]
    join: bool,
    #[arg(long, value_parser = profile::budget)]
    budget: Option<Budget>,
    /// A class to protect, and its ε
    #[arg(long, requires = "class_epsilon")]
    protect: Option<String>,
    #[arg(long, requires = "protect")]
    class_epsilon: Option<f64>,
    /// The window of each file of raw readings, labelled at its centre
    #[arg(long, value_name = "NAME=LENGTH/HOP", value_delimiter = ',', value_parser = window)]
    window: Vec<(String, WindowShape)>,
    #[arg(long, default_value = "none", requires = "window")]
    bands: Bands,
    /// Streams each file so many times over
    #[arg(long, default_value_t = 1)]
    repeat: usize,
    /// Prints a line of JSON for each file instead, with its samples as the labeler sees them
    #[arg(long)]
    json: bool,
}

/// One file under one setting, over all seeds.
#[derive(Serialize)]
struct Cell {
    asked: f64,
    wrong: f64,
    /// The runs that ended with more than ε wrong.
    over: usize,
    /// What else the flags make worth telling.
    #[serde(skip)]
    more: String,
}

impl Args {
    fn files(&self) -> Result<Vec<PathBuf>> {
        if self.folder.is_file() {
            return Ok(vec![self.folder.clone()]);
        }
        let entries = fs::read_dir(&self.folder).map_err(Error::io(self.folder.display()))?;
        let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        files.retain(|path| path.to_string_lossy().trim_end_matches(".gz").ends_with(".csv"));
        files.retain(|path| !self.skip.contains(&stem(path)));
        files.sort();
        Ok(files)
    }

    fn table(&self, path: &Path) -> Result<samples::Table> {
        let (source, options) = (Source::open(&[path])?, ReadOptions::new(Labels::Required));
        let window = self.window.iter().find(|it| it.0 == stem(path)).map(|it| it.1);
        let log = Log::new(source, options, window).with_label_at(LabelAt::Centre);
        let table = log.with_bands(self.bands, None)?.samples()?.table()?;
        Ok(table.subset((0..self.repeat).flat_map(|_| 0..table.len())))
    }

    /// What `benches/peers/questions.py` needs to run the peers on the same stream.
    fn describe(&self, path: &Path) -> Result<Value> {
        let table = self.table(path)?;
        let mut figures = Vec::new();
        for &epsilon in &self.epsilon {
            let mut figure = json!({"epsilon": epsilon, "every_kth": every_kth(&table, epsilon)});
            for &(name, promise) in PROMISES.iter() {
                figure[name] = json!(self.measure(&table, promise, epsilon)?);
            }
            figures.push(figure);
        }
        let points = table.points(&table.ranges())?;
        let points: Vec<_> = points.iter().collect();
        let classes: Vec<_> = table.iter().map(|(_, class)| class.map(|it| it.index())).collect();
        Ok(json!({"file": stem(path), "figures": figures, "points": points, "classes": classes}))
    }

    fn measure(&self, table: &samples::Table, promise: Promise, epsilon: f64) -> Result<Cell> {
        let mut profile = Profile::new(table.feature_names().to_vec(), table.ranges());
        let method = METHODS.iter().find(|(name, _)| *name == self.method);
        let settings = &mut profile.settings;
        settings.method = method.ok_or_else(|| Error::input("no such method"))?.1;
        (settings.promise, settings.epsilon) = (promise, Epsilon::new(epsilon)?);
        settings.answer_rate = self.answer_rate.map(AnswerRate::new).transpose()?;
        (settings.follow, settings.join, settings.budget) = (self.follow, self.join, self.budget);
        profile.set_horizon(self.horizon);
        if let Some((class, epsilon)) = self.protect.as_ref().zip(self.class_epsilon) {
            profile.protect(class, Epsilon::new(epsilon)?, Protection::DEFAULT_HORIZON)?;
        }
        let score = |seed| {
            let mut plan = Plan::new(profile.clone(), seed);
            (plan.delay, plan.drop) = (self.delay, self.drop);
            plan.await_answers();
            plan.score(table)
        };
        let scores: Vec<_> = (1..=self.seeds).into_par_iter().map(score).collect::<Result<_>>()?;
        let mean = |share: fn(&Score) -> f64| {
            100.0 * scores.iter().map(share).sum::<f64>() / scores.len() as f64
        };
        let over = scores.iter().filter(|score| score.share_wrong() > epsilon).count();
        let mut more = String::new();
        if self.join || self.budget.is_some() || self.repeat > 1 {
            let (questions, labelled) =
                (mean(|it| it.asked as f64) / 100.0, mean(Score::share_labelled));
            more += &format!(", {questions:.0} questions, {labelled:.1} labelled");
        }
        if let Some(epsilon) = self.class_epsilon {
            let over = scores.iter().filter(|score| share_missed(score) > epsilon).count();
            more += &format!(
                ", {:.1} of the class missed, {over} runs above its ε",
                mean(share_missed)
            );
        }
        Ok(Cell { asked: mean(Score::share_asked), wrong: mean(Score::share_wrong), over, more })
    }
}

fn share_missed(score: &Score) -> f64 {
    score.protected().map(|class| class.missed as f64 / class.samples as f64).sum()
}

fn stem(path: &Path) -> String {
    path.file_prefix().unwrap_or_default().display().to_string()
}

fn window(text: &str) -> Result<(String, WindowShape), &'static str> {
    let parse = || {
        let (name, (length, hop)) =
            text.split_once('=').and_then(|(a, b)| Some((a, b.split_once('/')?)))?;
        Some((name.into(), WindowShape { length: length.parse().ok()?, hop: hop.parse().ok()? }))
    };
    parse().ok_or("write it as in walk=128/32")
}

/// The per cent asked by repeating every k-th answer: for the largest k up to which every k ends
/// with at most ε wrong, and for the largest that does at all.
fn every_kth(table: &samples::Table, epsilon: f64) -> [f64; 2] {
    let classes: Vec<_> = table.iter().map(|(_, class)| class).collect();
    let samples = classes.len();
    let is_within = |&k: &usize| {
        let mut wrong = classes.chunks(k).flat_map(|run| run.iter().filter(|&&it| it != run[0]));
        wrong.nth((epsilon * samples as f64) as usize).is_none()
    };
    let sparse = (1..=samples / DENSE_STEPS).rev().map(|questions| samples.div_ceil(questions));
    let mut steps = (1..=samples.min(DENSE_STEPS)).chain(sparse);
    [steps.clone().take_while(is_within).last(), steps.rfind(is_within)]
        .map(|k| 100.0 * samples.div_ceil(k.unwrap_or(1)) as f64 / samples as f64)
}

fn main() -> Result<()> {
    let args = Args::parse();
    if args.json {
        for path in args.files()? {
            println!("{}", args.describe(&path)?);
        }
        return Ok(());
    }
    let columns: Vec<_> = args
        .epsilon
        .iter()
        .flat_map(|&epsilon| PROMISES.iter().map(move |it| (it, epsilon)))
        .collect();
    let titles = columns.iter().map(|((name, _), epsilon)| format!("{name} {epsilon}"));
    let titles = titles.chain(args.epsilon.iter().map(|epsilon| format!("every k-th {epsilon}")));
    let mut results = Table::new(["file".to_owned()].into_iter().chain(titles));
    let (files, mut logs) = (args.files()?, vec![0f64; columns.len() + args.epsilon.len()]);
    for path in &files {
        let table = args.table(path)?;
        let mut row = vec![stem(path)];
        for (&(&(_, promise), epsilon), log) in columns.iter().zip(&mut logs) {
            let Cell { asked, wrong, over, more } = args.measure(&table, promise, epsilon)?;
            *log += asked.ln() / files.len() as f64;
            row.push(format!("{asked:.2} ({wrong:.2}, {over}){more}"));
        }
        for (&epsilon, log) in args.epsilon.iter().zip(&mut logs[columns.len()..]) {
            let [asked, luckiest] = every_kth(&table, epsilon);
            *log += asked.ln() / files.len() as f64;
            row.push(format!("{asked:.2} ({luckiest:.3})"));
        }
        results = results.row(row);
    }
    let means = logs.iter().map(|log| format!("{:.2}", log.exp()));
    println!("{}\n", results.row(["geometric mean".to_owned()].into_iter().chain(means)));
    println!("Per cent asked (per cent wrong, runs of {} that ended above ε).", args.seeds);
    println!("For every k-th, the brackets hold the luckiest k's.");
    Ok(())
}
