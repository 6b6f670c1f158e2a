//! `askless device status`.

use askless_core::{
    Promise,
    wire::{
        Abilities, LedgerStatus, Oracle, Origin, Source, Status,
        log::{LogStatus, WhenFull},
    },
};
use serde_json::{Value, json};

use crate::{
    Result,
    board::{BoardPromise, Device},
    output::{exact, printable},
};

pub(super) fn json(device: &mut Device) -> Result<Value> {
    let (labeler, footprint) = (device.status()?, device.footprint()?);
    let (load_error, promise) = (device.load_error()?, BoardPromise::read(device)?);
    let promise = promise.as_ref();
    let protected = promise.map(|promise| {
        let classes = promise.protected.iter().map(|(class, LedgerStatus { bound, estimate, horizon })| {
            json!({"class": class, "bound": bound, "estimate": estimate, "horizon": horizon})
        });
        Value::from_iter(classes)
    });
    let log = device.log()?;
    let when_full = device.setup()?.and_then(|setup| setup.log).map(name_of);
    let log = log.map(|it| json!({"bytes": size(it), "used": used(it), "when_full": when_full}));
    Ok(json!({
        "board": device.name(),
        "abilities": device.abilities(),
        "footprint": footprint,
        "labeler": labeler,
        "load_error": load_error,
        "joined": labeler.map(|it| it.tally.joined()),
        "settings": promise.map(|it| it.settings),
        "promise": promise.map(|it| it.sentence(&[])),
        "wrong_labels": promise.and_then(|it| it.ledger),
        "protected": protected,
        "log": log,
    }))
}

/// `classes` has the names of the first classes, as far as they are known.
pub(super) fn text(device: &mut Device, classes: &[String]) -> Result<String> {
    let Abilities { memory, sensor_axes, buttons, flash, random, .. } = device.abilities();
    let mut has = vec![format!("{memory} bytes for a profile")];
    has.extend((sensor_axes > 0).then(|| format!("a {sensor_axes}-axis sensor")));
    has.extend((buttons > 0).then(|| format!("{buttons} buttons")));
    has.extend(flash.then(|| "flash".to_owned()));
    has.extend(random.then(|| "a random generator".to_owned()));
    let mut lines =
        vec![("board", format!("{}, with {}", printable(device.name()), has.join(", ")))];
    match device.status()? {
        Some(status) => lines.extend(describe_labeler(&status)),
        None => lines.push(("labeler", "none; start one with `askless device configure`".into())),
    }
    lines.extend(BoardPromise::read(device)?.iter().flat_map(|it| describe_promise(it, classes)));
    lines.extend(describe_log(device)?.map(|text| ("log", text)));
    lines.extend(device.load_error()?.map(|error| ("flash", error)));
    let lines: Vec<_> = lines.iter().map(|(name, text)| format!("{name:<10}{text}")).collect();
    Ok(lines.join("\n"))
}

/// What a list of counts says of the joined samples, which most runs lack.
pub(super) fn joined_part(joined: u64) -> String {
    if joined > 0 { format!(", {joined} joined") } else { String::new() }
}

fn name_of(when_full: WhenFull) -> &'static str {
    if when_full == WhenFull::Overwrite { "overwrite" } else { "stop" }
}

fn size(log: LogStatus) -> u64 {
    u64::from(log.capacity) * u64::from(log.page_bytes)
}

fn used(log: LogStatus) -> u64 {
    (u64::from(log.end - log.first) * u64::from(log.page_bytes)).saturating_sub(log.room.into())
}

fn describe_log(device: &mut Device) -> Result<Option<String>> {
    let Some(log) = device.log()? else { return Ok(None) };
    let fill = format!("{} of {} KiB used", used(log).div_ceil(1024), size(log) / 1024);
    let state = match (device.setup()?.and_then(|setup| setup.log), log.is_full()) {
        (None, _) => "off".into(),
        (Some(WhenFull::Overwrite), true) => "full, so it overwrites its oldest samples".into(),
        (Some(_), true) => "full; make room with `askless device pull --erase`".into(),
        (Some(when_full), false) => {
            let hours = device.log_hours(size(log) - used(log))?;
            let when = hours.map_or("when full".into(), |it| format!("in about {it:.1} hours"));
            format!("it will {} {when}", name_of(when_full))
        }
    };
    Ok(Some(format!("{fill}; {state}")))
}

fn describe_labeler(status: &Status) -> Vec<(&'static str, String)> {
    let Status { setup, tally, .. } = status;
    let origin = match status.origin {
        Origin::Resumed => "resumed from a save",
        Origin::Reopened => "restarted from an earlier save, with a new ledger",
        _ => "started from its profile",
    };
    let source = match setup.source {
        Source::Sensor { period_millis } => {
            format!("its sensor, every {period_millis} ms; {} readings missed", status.missed)
        }
        _ => "the host".into(),
    };
    let oracle = match setup.oracle {
        Oracle::Buttons { timeout_millis } => {
            format!("its buttons, within {} s", timeout_millis / 1000)
        }
        _ => "the host".into(),
    };
    let saves = match setup.save_seconds {
        Some(seconds) => format!("at most every {seconds} s; {} so far", status.saves),
        None => "none; the labeler is lost at a reset".into(),
    };
    let joined = joined_part(tally.joined());
    let counts = format!(
        "{}: {} asked ({} answered), {} inferred{joined}, {} unlabeled; {} values clipped",
        tally.samples, tally.asked, tally.answered, tally.inferred, tally.unlabeled, status.clipped
    );
    let mut lines = vec![
        ("labeler", format!("{origin}; kernel {}", u16::from(status.kernel) + 1)),
        ("source", source),
        ("oracle", oracle),
        ("saves", saves),
        ("samples", counts),
    ];
    let full = |index: u64| ("memory", format!("full since sample {}", index.saturating_add(1)));
    lines.extend(status.starved_at.map(full));
    lines
}

fn describe_promise(promise: &BoardPromise, classes: &[String]) -> Vec<(&'static str, String)> {
    let settings = promise.settings;
    let mut modes = Vec::new();
    modes.extend(settings.follow.then(|| "samples may follow an open one".to_owned()));
    modes.extend(settings.join.then(|| "samples join the open one".to_owned()));
    modes.extend(settings.budget.map(|budget| {
        format!("at most {} for each {} samples", budget.questions(), budget.samples())
    }));
    let sense = match settings.promise {
        Promise::Average => "on average over runs".into(),
        _ => format!("with a probability of {}", exact(1.0 - settings.delta.get())),
    };
    let wrong = |LedgerStatus { bound, estimate, .. }| {
        format!("at most {bound}, {sense}; a rough estimate is {estimate}")
    };

    let mut lines = Vec::from_iter((!modes.is_empty()).then(|| ("questions", modes.join("; "))));
    lines.push(("promise", promise.sentence(classes)));
    lines.extend(promise.ledger.map(|ledger| ("wrong", wrong(ledger))));
    lines.extend(promise.protected.iter().map(|&(class, ledger)| {
        let name = classes.get(class.index());
        let name = name.map_or(format!("class {}", class.get()), |it| printable(it).to_string());
        ("", format!("false and missed cases of {name}: {}", wrong(ledger)))
    }));
    lines
}
