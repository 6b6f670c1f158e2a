//! Taking down what a board's sensor sees, with its labels.

use std::{
    collections::VecDeque,
    fs::File,
    io::{BufWriter, ErrorKind, Write},
    path::{Path, PathBuf},
};

use askless_core::{
    Decision, Label, Ticket,
    pipeline::Profile,
    wire::{Event, Oracle, Reply, Request},
};

use super::{Classes, Device};
use crate::{Error, Result, output::Origin, text::csv_cell};

/// How many events one step fetches at most.
const POLLS: [Request<'_>; 6] = [Request::Poll; _];

/// A question that waits for the host's answer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Question {
    /// The number of the reading that raised it.
    pub reading: u32,
    /// That reading.
    pub values: Vec<f32>,
    ticket: Ticket,
}

/// What a recording holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Recorded {
    /// The readings: one row each.
    pub readings: u64,
    /// The samples that the board made of them.
    pub samples: u64,
    /// The samples that an answer labelled.
    pub asked: u64,
    /// The samples that the board labelled.
    pub inferred: u64,
    /// The samples with no label.
    pub unlabeled: u64,
    /// The readings that the board did not take or could not deliver.
    pub missing: u64,
}

impl Recorded {
    /// Counts a sample.
    pub fn add(&mut self, origin: Origin) {
        self.samples += 1;
        *match origin {
            Origin::Asked => &mut self.asked,
            Origin::Inferred => &mut self.inferred,
            _ => &mut self.unlabeled,
        } += 1;
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Open(Ticket),
    Asked(Label),
    Inferred(Label),
    Unlabeled,
}

impl Fate {
    fn assigned(self) -> (Option<Label>, Origin) {
        match self {
            Self::Asked(label) => (Some(label), Origin::Asked),
            Self::Inferred(label) => (Some(label), Origin::Inferred),
            Self::Open(_) | Self::Unlabeled => (None, Origin::Unlabeled),
        }
    }
}

/// A sample, with the readings that are new since the one before.
struct Group {
    readings: Vec<(u32, Vec<f32>)>,
    /// How many samples came before it.
    sample: u64,
    fate: Fate,
}

/// A CSV file that grows as a board reports: `reading`, the sensor's axes, `assigned`, `source`.
///
/// Rows are written as soon as they and all before them have their labels, so a crash loses little.
pub struct Recording {
    path: PathBuf,
    file: BufWriter<File>,
    window: usize,
    patience: u64,
    oracle: Oracle,
    /// The readings since the last sample.
    readings: Vec<(u32, Vec<f32>)>,
    groups: VecDeque<Group>,
    /// The question that has been handed out. It stays open until it is answered.
    put: Option<Ticket>,
    next_reading: Option<u32>,
    /// The samples heard of, and the counts of those written.
    samples: u64,
    counts: Recorded,
}

impl Recording {
    /// Starts the file, which must be new: a recording cannot be made again.
    pub fn create(
        path: &Path,
        axes: &[String],
        profile: &Profile<'_>,
        oracle: Oracle,
    ) -> Result<Self> {
        let mut file =
            BufWriter::new(File::create_new(path).map_err(|error| match error.kind() {
                ErrorKind::AlreadyExists => {
                    Error::input(format!("{} exists already; record to a new file", path.display()))
                }
                _ => Error::file(path)(error),
            })?);
        let axes: Vec<_> = axes.iter().map(|name| csv_cell(name)).collect();
        writeln!(file, "reading,{},assigned,source", axes.join(",")).map_err(Error::file(path))?;
        Ok(Self {
            path: path.to_owned(),
            file,
            window: profile.window.map_or(1, |window| window.length.into()),
            patience: profile.settings.patience.into(),
            oracle,
            readings: Vec::new(),
            groups: VecDeque::new(),
            put: None,
            next_reading: None,
            samples: 0,
            counts: Recorded::default(),
        })
    }

    /// The samples so far.
    pub fn samples(&self) -> u64 {
        self.samples
    }

    /// Fetches events and writes what is settled. Says whether the board may have more.
    pub fn step(&mut self, device: &mut Device, classes: &Classes) -> Result<bool> {
        let events = device.call(&POLLS, |reply| match reply {
            Reply::Event(event) => Some(event.map(|event| self.note(event)).is_some()),
            _ => None,
        })?;
        self.write_settled(classes)?;
        Ok(events.last() == Some(&true))
    }

    /// The oldest open question, unless one is out already or the board's buttons answer them.
    pub fn next_question(&mut self) -> Option<Question> {
        if self.put.is_some() || self.oracle != Oracle::Link {
            return None;
        }
        let question =
            self.groups.iter().find_map(|group| match (group.fate, group.readings.last()) {
                (Fate::Open(ticket), Some((reading, values))) => {
                    Some(Question { reading: *reading, values: values.clone(), ticket })
                }
                _ => None,
            })?;
        self.put = Some(question.ticket);
        Some(question)
    }

    /// Answers or declines a question, and says whether the board was still waiting.
    ///
    /// The file gets the answer either way.
    pub fn answer(
        &mut self,
        device: &mut Device,
        question: &Question,
        label: Option<Label>,
    ) -> Result<bool> {
        self.put = None;
        self.close(question.ticket, label.map_or(Fate::Unlabeled, Fate::Asked));
        device.answer(question.ticket, label)
    }

    /// Writes all that still waits, as unlabeled.
    pub fn finish(mut self, classes: &Classes) -> Result<Recorded> {
        for Group { readings, fate, .. } in std::mem::take(&mut self.groups) {
            self.write_sample(&readings, fate, classes)?;
        }
        for reading in std::mem::take(&mut self.readings) {
            self.write_row(&reading, Fate::Unlabeled, classes)?;
        }
        let synced = self.file.flush().and_then(|()| self.file.get_ref().sync_all());
        synced.map_err(Error::file(&self.path))?;
        Ok(self.counts)
    }

    fn note(&mut self, event: Event<'_>) {
        match event {
            Event::Reading { index, values, decision } => {
                let gap = self.next_reading.map_or(0, |expected| index.wrapping_sub(expected));
                self.counts.missing += u64::from(gap);
                self.next_reading = Some(index.wrapping_add(1));
                self.readings.push((index, values.iter().collect()));
                let fate = match decision {
                    None => return,
                    Some(Decision::Ask(ticket)) => Fate::Open(ticket),
                    Some(Decision::Infer(label)) => Fate::Inferred(label),
                    Some(Decision::Unlabeled { .. }) => Fate::Unlabeled,
                };
                let readings = std::mem::take(&mut self.readings);
                self.groups.push_back(Group { readings, sample: self.samples, fate });
                self.samples += 1;
            }
            Event::Answered(ticket, label) => self.close(ticket, Fate::Asked(label)),
            Event::TimedOut(ticket) => self.close(ticket, Fate::Unlabeled),
            _ => {}
        }
    }

    fn close(&mut self, ticket: Ticket, fate: Fate) {
        if let Some(group) = self.groups.iter_mut().find(|group| group.fate == Fate::Open(ticket)) {
            group.fate = fate;
        }
    }

    fn write_settled(&mut self, classes: &Classes) -> Result<()> {
        let (put, oldest) = (self.put, self.samples.saturating_sub(self.patience));
        let is_settled = |group: &mut Group| match group.fate {
            Fate::Open(ticket) => group.sample + 1 < oldest && put != Some(ticket),
            _ => true,
        };
        while let Some(Group { readings, fate, .. }) = self.groups.pop_front_if(is_settled) {
            self.write_sample(&readings, fate, classes)?;
        }
        self.file.flush().map_err(Error::file(&self.path))
    }

    /// A window's last reading has its sample's source; the others take the label as inferred.
    fn write_sample(
        &mut self,
        readings: &[(u32, Vec<f32>)],
        fate: Fate,
        classes: &Classes,
    ) -> Result<()> {
        self.counts.add(fate.assigned().1);
        for (later, reading) in (0..readings.len()).rev().zip(readings) {
            let fate = match fate {
                _ if later >= self.window => Fate::Unlabeled,
                Fate::Asked(label) if later > 0 => Fate::Inferred(label),
                fate => fate,
            };
            self.write_row(reading, fate, classes)?;
        }
        Ok(())
    }

    fn write_row(
        &mut self,
        (index, values): &(u32, Vec<f32>),
        fate: Fate,
        classes: &Classes,
    ) -> Result<()> {
        let (label, origin) = fate.assigned();
        let (assigned, source) =
            (label.map(|label| classes.name(label)).unwrap_or_default(), origin.as_str());
        let values: Vec<_> = values.iter().map(f32::to_string).collect();
        self.counts.readings += 1;
        writeln!(self.file, "{index},{},{},{source}", values.join(","), csv_cell(&assigned))
            .map_err(Error::file(&self.path))
    }
}
