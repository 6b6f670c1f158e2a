//! Asked and wrong for each labelled CSV file in a folder, under one setting for all.
//!
//!     cargo run --release --example bench_questions -- FOLDER [--help]

use std::{fs, path::PathBuf};

use askless::{
    Error, Result,
    log::{Labels, ReadOptions, Source},
    output::Table,
    profile::{self, Horizon, Profile},
    replay::{Plan, Score},
    run::{METHODS, PROMISES},
    samples::{self, LabelAt, Log},
};
use askless_core::{AnswerRate, Budget, Epsilon, Promise, Protection, pipeline::WindowShape};
use clap::Parser;
use rayon::prelude::*;

#[derive(Parser)]
struct Args {
    /// A folder of labelled CSV files, or one such file
    folder: PathBuf,
    /// Files to leave out, by their names without the extension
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
    /// Windows of so many rows, labelled at the centre
    #[arg(long, requires = "hop")]
    window: Option<u16>,
    #[arg(long, requires = "window")]
    hop: Option<u16>,
    /// Streams each file so many times over
    #[arg(long, default_value_t = 1)]
    repeat: usize,
}

/// One file under one setting, over all seeds.
struct Cell {
    asked: f64,
    wrong: f64,
    /// The runs that ended with more than ε wrong.
    over: usize,
    /// What else the flags make worth telling.
    more: String,
}

impl Args {
    fn files(&self) -> Result<Vec<PathBuf>> {
        if self.folder.is_file() {
            return Ok(vec![self.folder.clone()]);
        }
        let entries = fs::read_dir(&self.folder).map_err(Error::io(self.folder.display()))?;
        let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        files.retain(|path| path.extension().is_some_and(|extension| extension == "csv"));
        files.retain(|path| !self.skip.contains(&stem(path)));
        files.sort();
        Ok(files)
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

fn stem(path: &std::path::Path) -> String {
    path.file_stem().unwrap_or_default().display().to_string()
}

fn main() -> Result<()> {
    let args = Args::parse();
    let columns: Vec<_> = args
        .epsilon
        .iter()
        .flat_map(|&epsilon| PROMISES.iter().map(move |it| (it, epsilon)))
        .collect();
    let titles = columns.iter().map(|((name, _), epsilon)| format!("{name} {epsilon}"));
    let mut results = Table::new(["file".to_owned()].into_iter().chain(titles));
    let (files, mut logs) = (args.files()?, vec![0f64; columns.len()]);
    for path in &files {
        let (source, options) = (Source::open(&[path])?, ReadOptions::new(Labels::Required));
        let window = args.window.zip(args.hop).map(|(length, hop)| WindowShape { length, hop });
        let table =
            Log::new(source, options, window).with_label_at(LabelAt::Centre).samples()?.table()?;
        let table = table.subset((0..args.repeat).flat_map(|_| 0..table.len()));
        let mut row = vec![stem(path)];
        for (&(&(_, promise), epsilon), log) in columns.iter().zip(&mut logs) {
            let Cell { asked, wrong, over, more } = args.measure(&table, promise, epsilon)?;
            *log += asked.ln() / files.len() as f64;
            row.push(format!("{asked:.2} ({wrong:.2}, {over}){more}"));
        }
        results = results.row(row);
    }
    let means = logs.iter().map(|log| format!("{:.2}", log.exp()));
    println!("{}\n", results.row(["geometric mean".to_owned()].into_iter().chain(means)));
    println!("Per cent asked (per cent wrong, runs of {} that ended above ε).", args.seeds);
    Ok(())
}
