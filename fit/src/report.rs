//! Scores on seeds that the search never uses, as Markdown tables.

use std::{fmt, iter};

use anyhow::Result;
use askless_core::adjustable::Values;
use rayon::prelude::*;

use crate::{
    modes::PROMISES,
    objective::{Objective, Run, weighted_mean},
};

/// One group of streams under the starting values and, once they are added, the fitted ones.
pub struct Report<'a> {
    title: &'a str,
    objective: Objective<'a>,
    seeds: u16,
    /// For each set of values, each seed's runs.
    scores: Vec<Vec<Vec<Run>>>,
}

impl<'a> Report<'a> {
    /// A report on the seeds from 1 to `seeds`, with no values scored yet.
    pub fn new(title: &'a str, objective: Objective<'a>, seeds: u16) -> Self {
        Self { title, objective, seeds, scores: Vec::new() }
    }

    /// Scores another set of values.
    pub fn add(&mut self, values: &Values) -> Result<()> {
        let seeds = (1..=self.seeds).into_par_iter();
        let cases = Vec::from_iter(0..self.objective.cases());
        let runs = seeds.map(|seed| self.objective.runs(values, seed.into(), &cases));
        self.scores.push(runs.collect::<Result<_>>()?);
        Ok(())
    }

    /// Whether any replay so far has read the constant at `index`.
    pub fn reads(&self, index: usize) -> bool {
        self.scores.iter().flatten().flatten().any(|run| run.read[index])
    }

    /// Each case's mean cost under the first values.
    pub fn starting_costs(&self) -> Vec<f64> {
        self.scores.first().map_or(Vec::new(), |scores| mean_costs(scores))
    }

    /// The mean rise in the loss from the first values to the second, and its standard error.
    pub fn change(&self) -> Option<(f64, f64)> {
        let [before, after] = &self.scores[..] else { return None };
        let rises = iter::zip(self.losses(before), self.losses(after)).map(|(a, b)| b - a);
        let rises: Vec<_> = rises.collect();
        let rise = mean(rises.iter().copied());
        let variance = mean(rises.iter().map(|it| (it - rise).powi(2)));
        Some((rise, (variance / f64::from(self.seeds - 1)).sqrt()))
    }

    fn losses(&self, scores: &[Vec<Run>]) -> impl Iterator<Item = f64> {
        let typical = mean_costs(scores);
        scores.iter().map(move |runs| self.objective.loss(runs, &typical))
    }

    /// A figure for each set of values, as `before -> after`.
    fn cell(&self, places: usize, figure: impl Fn(&[Vec<Run>]) -> f64) -> String {
        let figures = self.scores.iter().map(|scores| format!("{:.places$}", figure(scores)));
        figures.collect::<Vec<_>>().join(" -> ")
    }

    /// The weighted geometric means over these streams of the per cent asked, and the mean work.
    fn row(&self, name: &str, mode: usize, streams: &[usize]) -> Vec<String> {
        let weighted = |figure: &dyn Fn(usize) -> f64| {
            weighted_mean(streams.iter().map(|&it| (figure(it), self.objective.streams[it].weight)))
        };
        let of = |scores: &[Vec<Run>], stream, figure: &dyn Fn(&Run) -> Option<f64>| {
            let runs =
                scores.iter().flatten().filter(|run| (run.stream, run.mode) == (stream, mode));
            mean(runs.filter_map(figure))
        };
        let costs = (0..PROMISES.len()).map(|promise| {
            let cost = |run: &Run| (run.promise == promise).then_some(run.cost);
            self.cell(2, |scores| 100.0 * weighted(&|it| of(scores, it, &cost).ln()).exp())
        });
        let work = self.cell(0, |scores| weighted(&|it| of(scores, it, &|run| Some(run.work))));
        iter::once(name.to_owned()).chain(costs).chain([work]).collect()
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Objective { streams, modes, .. } = self.objective;
        writeln!(f, "## {}\n", self.title)?;
        for (mode, about) in modes.iter().enumerate() {
            let titles = iter::once(about.name).chain(PROMISES.map(|it| it.0)).chain(["work"]);
            let mut rows = vec![titles.map(String::from).collect()];
            let all: Vec<_> = (0..streams.len()).collect();
            rows.extend(all.iter().map(|&it| self.row(&streams[it].name, mode, &[it])));
            rows.push(self.row("mean", mode, &all));
            write_table(f, &rows)?;
        }
        write!(f, "{} loss: {}", self.title, self.cell(4, |scores| mean(self.losses(scores))))?;
        if let Some((rise, error)) = self.change() {
            write!(f, ", a change of {rise:+.4} with a standard error of {error:.4}")?;
        }
        writeln!(f)
    }
}

fn mean_costs(scores: &[Vec<Run>]) -> Vec<f64> {
    let cases = 0..scores.first().map_or(0, Vec::len);
    cases.map(|case| mean(scores.iter().map(|runs| runs[case].cost))).collect()
}

fn write_table(f: &mut fmt::Formatter<'_>, rows: &[Vec<String>]) -> fmt::Result {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..rows[0].len()).filter_map(width).collect();
    let rule = widths.iter().map(|&width| "-".repeat(width)).collect();
    for row in [&rows[0], &rule].into_iter().chain(&rows[1..]) {
        iter::zip(row, &widths).try_for_each(|(cell, &width)| write!(f, "| {cell:width$} "))?;
        writeln!(f, "|")?;
    }
    writeln!(f)
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    weighted_mean(values.map(|value| (value, 1.0)))
}
