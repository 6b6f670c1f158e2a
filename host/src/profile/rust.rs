//! Writes a profile as Rust constants, for firmware that has its profile built in.

use std::fmt::{self, Display, Formatter};

use askless_core::{
    Settings,
    pairs::{CounterSettings, Rule},
    pipeline::Feature,
};

use super::{NEEDS_LOG, Profile};
use crate::samples::FeatureSet;

pub(super) struct Rust<'a>(pub(super) &'a Profile);

impl Display for Rust<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // A board only answers for windows; which row that labels is for the host to say.
        let Profile {
            features,
            classes,
            ranges,
            window,
            window_features,
            label_at: _,
            settings,
            kernels,
            counters,
            warm,
            horizon_is_all,
            declines_horizon: _,
        } = self.0;
        if *horizon_is_all {
            return writeln!(f, "compile_error!({NEEDS_LOG:?});");
        }
        writeln!(
            f,
            "// An askless profile. A pipeline needs `[0u64; PROFILE.words()]` of memory.\n"
        )?;
        writeln!(f, "/// The values of a reading, in order.\n#[allow(dead_code)]")?;
        writeln!(f, "pub const FEATURES: [&str; {}] = {features:?};\n", features.len())?;
        writeln!(f, "/// The names of the classes, by number.\n#[allow(dead_code)]")?;
        writeln!(f, "pub const CLASSES: [&str; {}] = {classes:?};\n", classes.len())?;
        writeln!(f, "/// What `Pipeline::new` takes.")?;
        writeln!(f, "pub const PROFILE: askless_core::pipeline::Profile<'static> = {{")?;
        writeln!(f, "    use askless_core::*;\n")?;
        writeln!(f, "    const fn checked<T: Copy>(result: Result<T, ConfigError>) -> T {{")?;
        writeln!(f, "        let Ok(value) = result else {{ panic!(\"a bad profile\") }};")?;
        writeln!(f, "        value\n    }}\n")?;
        writeln!(f, "    let mut settings = Settings::new({});", settings.features)?;
        let answer_rate = settings.answer_rate.map(|rate| share("AnswerRate", rate.get()));
        let fields = [
            ("method", format!("Method::{:?}", settings.method)),
            ("promise", format!("Promise::{:?}", settings.promise)),
            ("epsilon", share("Epsilon", settings.epsilon.get())),
            ("delta", share("Delta", settings.delta.get())),
            ("answer_rate", answer_rate.map_or("None".into(), |rate| format!("Some({rate})"))),
            ("memory", settings.memory.to_string()),
            ("tickets", settings.tickets.to_string()),
            ("patience", settings.patience.to_string()),
            ("adapt_weights", settings.adapt_weights.to_string()),
        ];
        assign(f, "settings", &fields)?;
        write_extras(f, settings)?;

        writeln!(f, "\n    let ranges = &[")?;
        for range in ranges {
            writeln!(f, "        pipeline::{range:?},")?;
        }
        writeln!(f, "    ];\n    let mut profile = pipeline::Profile::new(settings, ranges);")?;
        if let Some(window) = window {
            writeln!(f, "    profile.window = Some(pipeline::{window:?});")?;
        }
        window_features.iter().try_for_each(|features| write_window_features(f, features))?;
        let list = bytes(kernels.core().as_bytes(), 16);
        writeln!(f, "    let kernels = {list};")?;
        let list = format!("checked(kernel::Kernels::from_bytes(kernels, {}))", settings.features);
        assign(f, "profile", &[("kernels", list), ("warm", bytes(warm, ranges.len() + 1))])?;
        counters.iter().try_for_each(|settings| write_counters(f, settings))?;
        writeln!(f, "    profile\n}};")
    }
}

fn assign(f: &mut Formatter<'_>, to: &str, fields: &[(&str, String)]) -> fmt::Result {
    fields.iter().try_for_each(|(field, value)| writeln!(f, "    {to}.{field} = {value};"))
}

fn share(kind: &str, value: f64) -> String {
    format!("checked({kind}::new({value:?}))")
}

fn bytes(bytes: &[u8], per_line: usize) -> String {
    let line = |line: &[u8]| line.iter().map(|byte| format!(" {byte},")).collect::<String>();
    let lines: String = bytes.chunks(per_line).map(|l| format!("\n       {}", line(l))).collect();
    if bytes.is_empty() { "&[]".into() } else { format!("&[{lines}\n    ]") }
}

fn write_window_features(f: &mut Formatter<'_>, features: &FeatureSet) -> fmt::Result {
    writeln!(f, "    const AXES: &[pipeline::Axis] = &[")?;
    for axis in &features.axes {
        write!(f, "        pipeline::Axis::new(pipeline::{:?})", axis.range)?;
        for feature in Feature::all(features.bands).filter(|&it| !axis.keeps(it)) {
            write!(f, "\n            .without(pipeline::Feature::{feature:?})")?;
        }
        writeln!(f, ",")?;
    }
    writeln!(f, "    ];")?;
    let features = format!("Some(pipeline::WindowFeatures::new(AXES, {}))", features.bands);
    assign(f, "profile", &[("window_features", features)])
}

/// The settings that are written only when they are in use.
fn write_extras(f: &mut Formatter<'_>, settings: &Settings) -> fmt::Result {
    let budget = settings.budget.map(|it| (it.questions(), it.samples()));
    let fields = [
        (settings.horizon > 0).then(|| ("horizon", settings.horizon.to_string())),
        settings.follow.then(|| ("follow", "true".into())),
        settings.join.then(|| ("join", "true".into())),
        budget.map(|numbers| ("budget", format!("Some(checked(Budget::new{numbers:?}))"))),
    ];
    assign(f, "settings", &Vec::from_iter(fields.into_iter().flatten()))?;
    for protection in settings.protect.as_slice() {
        let (class, epsilon) = (protection.class.get(), share("Epsilon", protection.epsilon.get()));
        writeln!(f, "    let mut protection = Protection::new(Label::new({class}), {epsilon});")?;
        writeln!(f, "    protection.horizon = {};", protection.horizon)?;
        writeln!(f, "    settings.protect = checked(settings.protect.with(protection));")?;
    }
    Ok(())
}

fn write_counters(f: &mut Formatter<'_>, settings: &CounterSettings) -> fmt::Result {
    let with = |name, epsilon: f64, rest| {
        format!("{name} {{ epsilon: {}, {rest} }}", share("Epsilon", epsilon))
    };
    let rule = match settings.rule {
        Rule::Nearest { epsilon, delta, dimension } => {
            let rest = format!("delta: {}, dimension: {dimension}", share("Delta", delta.get()));
            with("Nearest", epsilon.get(), rest)
        }
        Rule::KnownExponent { epsilon, growth, exponent } => {
            with("KnownExponent", epsilon.get(), format!("growth: {growth}, exponent: {exponent}"))
        }
        Rule::UnknownExponent { epsilon, growth } => {
            with("UnknownExponent", epsilon.get(), format!("growth: {growth}"))
        }
        rule => format!("{rule:?}"),
    };
    writeln!(f, "\n    let mut counters = pairs::CounterSettings::new();")?;
    let fields = [
        ("points", settings.points.to_string()),
        ("scales", settings.scales.to_string()),
        ("sampling", format!("pairs::Sampling::{:?}", settings.sampling)),
        ("gap", settings.gap.to_string()),
        ("across_tasks", settings.across_tasks.to_string()),
        ("rule", format!("pairs::Rule::{rule}")),
    ];
    assign(f, "counters", &fields)?;
    writeln!(f, "    profile.counters = Some(counters);")
}
