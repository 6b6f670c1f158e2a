//! `askless device run`.

use std::{path::PathBuf, thread, time::Duration};

use askless::{
    Error, Result,
    board::{Classes, Device, Recorded, Recording},
    log::Labels,
    output::{LabelledWriter, Origin, is_stdout},
    profile::Profile,
    samples::{Log, Sample},
};
use askless_core::{
    Decision, Label,
    wire::{Oracle, Setup, Source},
};

use super::{
    SetupArgs,
    person::{Heard, Person},
};
use crate::{
    input::{self, InputArgs},
    outputs, terminal,
};

/// How long to rest when neither the board nor the person has anything to say.
const PAUSE: Duration = Duration::from_millis(10);

#[derive(clap::Args)]
#[command(
    after_help = "Type a class to answer, or nothing to skip. Ctrl-C ends the run and keeps all.
A board that has no labeler is configured first; one that runs the profile goes on with it.

Example:
  askless device run --board mps2 --sensor 500 --profile room.toml --out room.csv"
)]
pub(super) struct Args {
    /// A log to send as the board's samples [default: the board reads its sensor]
    files: Vec<PathBuf>,
    /// The profile that the board runs. New classes are added to it
    #[arg(long, value_name = "FILE")]
    profile: PathBuf,
    /// Where to write the stream, with the columns `assigned` and `source`
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// End after so many samples
    #[arg(long, value_name = "N")]
    samples: Option<u64>,
    /// Print the counts as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setup: SetupArgs,
    #[command(flatten)]
    input: InputArgs,
}

struct Run {
    device: Device,
    person: Person,
    classes: Classes,
    limit: u64,
}

pub(super) fn run(args: Args, connect: impl FnOnce() -> Result<Device>) -> Result<()> {
    let profile = Profile::load(&args.profile)?;
    let layout = Some((&profile.features[..], profile.window));
    if args.files.iter().any(|file| file == "-") {
        return Err(Error::input("standard input carries the answers; give the log as a file"));
    }
    let log =
        (!args.files.is_empty()).then(|| args.input.open(&args.files, Labels::Optional, layout));
    let log = log.transpose()?;
    let source = log.as_ref().map(Log::source);
    let summary = outputs::check([&args.out], source, [&args.profile], args.json)?;
    if log.is_none() && is_stdout(&args.out) {
        return Err(Error::input("a sensor's recording needs a file; name one in place of -"));
    }
    let mut device = connect()?;
    let setup = prepare(&mut device, &profile, &args)?;
    let classes = Classes::new(&profile, &args.profile);
    let mut run =
        Run { device, person: Person::new()?, classes, limit: args.samples.unwrap_or(u64::MAX) };

    let counts = match log {
        Some(mut log) => run.send(&mut log, &args)?,
        None => {
            let mut recording =
                Recording::create(&args.out, &profile.features, &profile.core()?, setup.oracle)?;
            let followed = run.follow(&mut recording, &profile.features);
            // Whatever went wrong, the file gets all that was heard.
            let counts = recording.finish(&run.classes)?;
            followed.map(|()| counts)?
        }
    };
    if setup.save_seconds.is_some() {
        run.device.save()?;
    }
    if counts.missing > 0 {
        terminal::warn(format!(
            "{} readings are missing; the column `reading` shows where",
            counts.missing
        ));
    }
    let Recorded { samples, asked, inferred, unlabeled, .. } = counts;
    let text =
        format!("{samples} samples: {asked} asked, {inferred} inferred, {unlabeled} unlabeled");
    summary.print(text, &counts)
}

/// Sees to it that the board runs the profile in a way that suits the run, and never replaces a
/// labeler to that end.
fn prepare(device: &mut Device, profile: &Profile, args: &Args) -> Result<Setup> {
    let check = |has_sensor: bool, has_buttons: bool| match (args.files.is_empty(), has_sensor) {
        (true, false) => {
            Err(Error::input("give a log to send, or configure the board with --sensor MS"))
        }
        (false, true) => Err(Error::input("the board is to read its sensor; leave out the log")),
        (false, false) if has_buttons => {
            Err(Error::input("a log's questions cannot go to the buttons"))
        }
        _ => Ok(()),
    };
    if device.status()?.is_none() {
        check(args.setup.sensor.is_some(), args.setup.buttons.is_some())?;
        return args.setup.configure(device, profile);
    }
    match device.runs(&profile.core()?)? {
        Some(setup) if args.setup == SetupArgs::default() => {
            check(setup.source != Source::Link, setup.oracle != Oracle::Link).map(|()| setup)
        }
        Some(_) => Err(Error::input(
            "the board already runs this profile; leave out the flags that say what it does, or \
             start it afresh with `askless device configure`",
        )),
        None => Err(Error::input(format!(
            "the board runs another profile than {}; replace that with `askless device configure`",
            args.profile.display()
        ))),
    }
}

impl Run {
    /// Follows the board's sensor. The board samples on while the person thinks.
    fn follow(&mut self, recording: &mut Recording, axes: &[String]) -> Result<()> {
        let mut shown = None;
        while recording.samples() < self.limit && !self.person.has_left() {
            let is_behind = recording.step(&mut self.device, &self.classes)?;
            let pause = if is_behind { Duration::ZERO } else { PAUSE };
            if let Some(question) = recording.next_question() {
                let what = format!("reading {}", question.reading);
                self.person.ask(&what, axes, &question.values, &self.classes);
                shown = Some(question);
            }
            let Some(question) = &shown else {
                thread::sleep(pause);
                continue;
            };
            match self.person.listen(pause, &mut self.classes)? {
                Heard::Nothing => continue,
                Heard::Answer(label) => {
                    if !recording.answer(&mut self.device, question, label)? && label.is_some() {
                        terminal::note(
                            "recorded, but too late for the board; raise the profile's patience",
                        );
                    }
                }
            }
            shown = None;
        }
        Ok(())
    }

    /// Sends a log. However the run ends, the output has every row that could be read.
    fn send(&mut self, log: &mut Log, args: &Args) -> Result<Recorded> {
        // A bad row is found before anyone has been asked.
        input::scan(log, |_| {})?;
        let mut samples = log.samples()?;
        let names = samples.feature_names().to_vec();
        let mut out = LabelledWriter::create(&args.out, &samples)?;
        let mut counts = Recorded::default();
        let mut failure = None;
        while let Some(sample) = samples.next_into(Some(&mut out))? {
            let mut assigned = (None, Origin::Unlabeled);
            if failure.is_none() && counts.samples < self.limit && !self.person.has_left() {
                failure = self.label(&sample, &names, &mut assigned).err();
            }
            let (label, origin) = assigned;
            out.assign(label.map(|label| self.classes.name(label)).as_deref(), origin)?;
            counts.add(origin);
            counts.readings = sample.row.number();
        }
        out.finish()?;
        failure.map_or(Ok(counts), Err)
    }

    /// Labels a sample. An answer is in `assigned` even if the board then fails.
    fn label(
        &mut self,
        sample: &Sample,
        names: &[String],
        assigned: &mut (Option<Label>, Origin),
    ) -> Result<()> {
        match self.device.observe(sample.features)? {
            Decision::Infer(label) => *assigned = (Some(label), Origin::Inferred),
            Decision::Unlabeled { .. } => {}
            Decision::Ask(ticket) => {
                let what = format!("row {}", sample.row.number());
                self.person.ask(&what, names, sample.features, &self.classes);
                let mut heard = Heard::Nothing;
                while heard == Heard::Nothing && !self.person.has_left() {
                    heard = self.person.listen(PAUSE, &mut self.classes)?;
                }
                if let Heard::Answer(Some(label)) = heard {
                    *assigned = (Some(label), Origin::Asked);
                }
                self.device.answer(ticket, assigned.0)?;
            }
        }
        Ok(())
    }
}
