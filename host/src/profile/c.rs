//! Writes a profile as a header for C and C++. Its fields are those of `askless.h`, in order, since
//! C++ has designated initialisers only from 2020.

use std::fmt::{self, Display, Formatter};

use askless_core::{
    Settings,
    pairs::{CounterSettings, Rule, Sampling},
    pipeline::{self, Axis, Feature, Range},
};

use super::Profile;
use crate::{Error, Result};

pub(super) struct Header<'a> {
    profile: &'a Profile,
    core: pipeline::Profile<'a>,
    /// What the names in the header start with.
    name: String,
}

impl<'a> Header<'a> {
    pub(super) fn new(profile: &'a Profile, name: &str) -> Result<Self> {
        let plain = name.replace(|c: char| !c.is_ascii_alphanumeric(), " ").to_ascii_lowercase();
        let mut words = Vec::from_iter(plain.split_whitespace());
        if words == ["askless"] {
            return Err(Error::input("askless.h is the library's header; choose another name"));
        }
        if !plain.trim_start().starts_with(char::is_alphabetic) {
            words.insert(0, "labeler");
        }
        Ok(Self { profile, core: profile.core()?, name: words.join("_") })
    }

    /// The parts of the library that the profile needs. The linker leaves out the others.
    fn code(&self) -> Vec<String> {
        let pipeline::Profile { settings, window, window_features, kernels, counters, .. } =
            self.core;
        let method = format!("{:?}", settings.method).to_lowercase();
        let parts = [
            (true, method.as_str()),
            (settings.has_extras(), "extras"),
            (!kernels.is_empty(), "kernels"),
            (window_features.is_some(), "integer_window"),
            (window.is_some() && window_features.is_none(), "float_window"),
            (counters.is_some(), "counters"),
        ];
        parts
            .iter()
            .filter(|part| part.0)
            .map(|(_, name)| format!("&askless_code_{name}"))
            .collect()
    }

    fn write_profile(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let pipeline::Profile { settings, ranges, window, kernels, warm, .. } = self.core;
        let (axes, bands) =
            self.core.window_features.map_or((&[][..], 0), |it| (it.axes, it.bands));
        let (code, bytes) = (self.code(), kernels.as_bytes());
        let pointers = [
            ("settings", write_settings(f, &settings)?),
            array(f, "askless_range", "ranges", ranges.iter().map(range))?,
            array(f, "askless_axis", "axes", axes.iter().map(|it| axis(it, bands)))?,
            array(f, "uint8_t", "kernels", bytes.chunks(16).map(numbers))?,
            array(f, "uint8_t", "warm", warm.chunks(ranges.len() + 1).map(numbers))?,
            ("counters", self.core.counters.map_or(Ok(NULL.into()), |it| write_counters(f, &it))?),
            array(f, "askless_code *const", "code", code.iter().cloned())?,
        ];
        let counts = [
            ("features", ranges.len()),
            ("code_count", code.len()),
            ("window_length", window.map_or(0, |it| it.length.into())),
            ("window_hop", window.map_or(0, |it| it.hop.into())),
            ("axis_count", axes.len()),
            ("bands", bands.into()),
            ("kernel_bytes", bytes.len()),
            ("warm_bytes", warm.len()),
        ];
        let counts = counts.map(|(name, count)| (name, count.to_string()));
        let address = structure(f, "profile", counts.into_iter().chain(pointers))?;
        writeln!(f, "    return {address};")
    }

    fn write_names(&self, f: &mut Formatter<'_>, of: &str, names: &[String]) -> fmt::Result {
        writeln!(f, "static inline const char *{}_{of}_name(int32_t number) {{", self.name)?;
        writeln!(f, "    switch (number) {{")?;
        for (number, name) in names.iter().enumerate() {
            writeln!(f, "    case {number}: return {};", string(name))?;
        }
        writeln!(f, "    default: return NULL;\n    }}\n}}\n")
    }
}

impl Display for Header<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (name, upper, core) = (&self.name, self.name.to_uppercase(), &self.core);
        writeln!(
            f,
            "// An askless profile. Give {name}_profile() and its memory to askless_init.\n"
        )?;
        writeln!(f, "#ifndef {upper}_PROFILE_H\n#define {upper}_PROFILE_H\n")?;
        writeln!(f, "#include \"askless.h\"\n")?;
        writeln!(f, "// The memory to lend: `static uint64_t memory[{upper}_WORDS];`")?;
        writeln!(f, "#define {upper}_WORDS ASKLESS_WORDS({})", core.words())?;
        writeln!(f, "#define {upper}_BYTES ({upper}_WORDS * 8)")?;
        writeln!(
            f,
            "// The values in a reading, the features of a sample, and the named classes."
        )?;
        writeln!(f, "#define {upper}_VALUES {}", core.axes())?;
        writeln!(f, "#define {upper}_FEATURES {}", core.ranges.len())?;
        writeln!(f, "#define {upper}_CLASSES {}\n", self.profile.classes.len())?;
        writeln!(f, "// The column that each value of a reading comes from.")?;
        self.write_names(f, "value", &self.profile.features)?;
        writeln!(f, "// A label's name, or null if it has none.")?;
        self.write_names(f, "class", &self.profile.classes)?;
        writeln!(f, "static inline const askless_profile *{name}_profile(void) {{")?;
        self.write_profile(f)?;
        writeln!(f, "}}\n\n#endif")
    }
}

const NULL: &str = "NULL";

/// A field's name, and its value in C.
type Field = (&'static str, String);

/// Declares a structure, and returns its address.
fn structure(
    f: &mut Formatter<'_>,
    name: &str,
    fields: impl IntoIterator<Item = Field>,
) -> Result<String, fmt::Error> {
    writeln!(f, "    static const askless_{name} {name} = {{\n        sizeof(askless_{name}),")?;
    for (field, value) in fields {
        writeln!(f, "        /* {field} */ {value},")?;
    }
    writeln!(f, "    }};").map(|()| format!("&{name}"))
}

/// Declares an array unless it is empty, which C forbids, and returns the field that points to it.
fn array(
    f: &mut Formatter<'_>,
    item: &str,
    name: &'static str,
    lines: impl Iterator<Item = String>,
) -> Result<Field, fmt::Error> {
    let lines: String = lines.map(|line| format!("        {line},\n")).collect();
    if lines.is_empty() {
        return Ok((name, NULL.into()));
    }
    writeln!(f, "    static const {item} {name}[] = {{\n{lines}    }};")
        .map(|()| (name, name.into()))
}

fn numbers(bytes: &[u8]) -> String {
    Vec::from_iter(bytes.iter().map(u8::to_string)).join(", ")
}

/// The shortest digits that give the same `float`.
fn range(Range { lo, hi }: &Range) -> String {
    format!("{{{lo:?}f, {hi:?}f}}")
}

fn axis(axis: &Axis, bands: u8) -> String {
    let bits = Feature::all(bands).enumerate().map(|(bit, it)| u32::from(!axis.keeps(it)) << bit);
    format!("{{{}, {:#x}}}", range(&axis.range), bits.sum::<u32>())
}

fn share(value: f64) -> String {
    format!("ASKLESS_PPB({value})")
}

fn flag(is_set: bool) -> String {
    u8::from(is_set).to_string()
}

/// A string literal in plain ASCII. An octal escape ends after three digits, and `??` would start a
/// trigraph.
fn string(text: &str) -> String {
    let byte = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(byte).collect::<String>())
}

fn write_settings(f: &mut Formatter<'_>, settings: &Settings) -> Result<String, fmt::Error> {
    let protected = settings.protect.as_slice();
    let classes = protected
        .iter()
        .map(|it| format!("{{{}, {}, {}}}", it.class.get(), share(it.epsilon.get()), it.horizon));
    let [questions, samples] = settings.budget.map_or([0; 2], Into::into);
    let fields = [
        ("method", format!("ASKLESS_METHOD_{:?}", settings.method).to_uppercase()),
        ("promise", format!("ASKLESS_PROMISE_{:?}", settings.promise).to_uppercase()),
        ("tickets", settings.tickets.to_string()),
        ("epsilon_ppb", share(settings.epsilon.get())),
        ("delta_ppb", share(settings.delta.get())),
        ("answer_rate_ppb", settings.answer_rate.map_or("0".into(), |rate| share(rate.get()))),
        ("memory", settings.memory.to_string()),
        ("patience", settings.patience.to_string()),
        ("horizon", settings.horizon.to_string()),
        ("budget_questions", questions.to_string()),
        ("budget_samples", samples.to_string()),
        ("adapt_weights", flag(settings.adapt_weights)),
        ("follow", flag(settings.follow)),
        ("join", flag(settings.join)),
        ("protect_count", protected.len().to_string()),
        array(f, "askless_protection", "protect", classes)?,
    ];
    structure(f, "settings", fields)
}

fn write_counters(f: &mut Formatter<'_>, settings: &CounterSettings) -> Result<String, fmt::Error> {
    let (rule, epsilon, delta, dimension, exponent) = match settings.rule {
        Rule::Nearest { epsilon, delta, dimension } => {
            ("NEAREST", epsilon.get(), delta.get(), dimension, 0)
        }
        Rule::KnownExponent { epsilon, growth, exponent } => {
            ("KNOWN_EXPONENT", epsilon.get(), 0.0, growth, exponent)
        }
        Rule::UnknownExponent { epsilon, growth } => {
            ("UNKNOWN_EXPONENT", epsilon.get(), 0.0, growth, 0)
        }
        _ => ("EQUAL_SHARE", 0.0, 0.0, 0, 0),
    };
    let fields = [
        ("gap", settings.gap.to_string()),
        ("points", settings.points.to_string()),
        ("scales", settings.scales.to_string()),
        ("reservoir", flag(settings.sampling == Sampling::Reservoir)),
        ("across_tasks", flag(settings.across_tasks)),
        ("rule", format!("ASKLESS_RULE_{rule}")),
        ("epsilon_ppb", share(epsilon)),
        ("delta_ppb", share(delta)),
        ("dimension", dimension.to_string()),
        ("exponent", exponent.to_string()),
    ];
    structure(f, "counters", fields)
}
