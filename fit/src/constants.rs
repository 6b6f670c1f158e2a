//! The constants as text: their names, their values in decimals, and the generated file.

use anyhow::{Context, Result, ensure};
use askless_core::adjustable::{CONSTANTS, Constant, Values};

const HEADER: &str = "\
//! The fitted constants. Logs are to base 2.
//!
//! `fit/run` writes this file, and `docs/methods.md` says what the values were fitted to. To add a
//! constant, add an entry in the same form and read it with `fitted!(NAME)`. No combination of
//! values within the ranges may overflow the core, and no proof may depend on any of them.
";

/// The text of `core/src/fitted/values.rs` with these values.
pub fn source(values: &Values) -> String {
    let entries: Vec<_> = CONSTANTS.iter().zip(values).collect();
    let group = |constant: &Constant| constant.name.split('_').next();
    let groups = entries.chunk_by(|a, b| group(a.0) == group(b.0));
    let groups: Vec<String> =
        groups.map(|group| group.iter().map(|&(it, &value)| entry(it, value)).collect()).collect();
    format!("{HEADER}\ndeclare! {{\n{}}}\n", groups.join("\n"))
}

fn entry(constant: &Constant, value: i32) -> String {
    let Constant { name, unit, meaning, .. } = constant;
    let meaning: String = meaning.iter().map(|line| format!("    ///{line}\n")).collect();
    let [value, least, most] = [value, constant.least, constant.most].map(|x| decimal(constant, x));
    format!("{meaning}    {name}: {unit} = {value}, in {least}..={most};\n")
}

/// The shortest decimal that the core turns into `value`.
pub fn decimal(constant: &Constant, value: i32) -> String {
    if constant.one == 1 {
        return value.to_string();
    }
    let exact = f64::from(value) / f64::from(constant.one);
    // The core rounds towards zero, so each candidate is rounded away from it.
    let scales = (1..=8).map(|places| 10f64.powi(places));
    let mut candidates = scales.map(|scale| ((exact.abs() * scale).ceil() / scale).copysign(exact));
    format!("{:?}", candidates.find(|&it| quantise(constant, it) == value).unwrap_or(exact))
}

fn quantise(constant: &Constant, decimal: f64) -> i32 {
    (decimal * f64::from(constant.one)) as i32
}

/// The indices of the constants that `pattern` names: one name, or a prefix and `*`.
pub fn matching(pattern: &str) -> Result<Vec<usize>> {
    let wanted = pattern.to_uppercase();
    let matches =
        |name: &str| wanted.strip_suffix('*').map_or(name == wanted, |it| name.starts_with(it));
    let found: Vec<_> = (0..CONSTANTS.len()).filter(|&it| matches(CONSTANTS[it].name)).collect();
    ensure!(!found.is_empty(), "no constant is named {pattern}; see core/src/fitted/values.rs");
    Ok(found)
}

/// Sets the constants that `pattern` names to a value in their range.
pub fn set(values: &mut Values, pattern: &str, text: &str) -> Result<()> {
    for index in matching(pattern)? {
        let constant @ Constant { name, least, most, one, .. } = &CONSTANTS[index];
        let number = text.parse().ok().filter(|it: &f64| it.is_finite());
        let number = number.with_context(|| format!("{name} needs a number, not {text:?}"))?;
        ensure!(*one > 1 || number.fract() == 0.0, "{name} needs a whole number, not {text}");
        values[index] = quantise(constant, number);
        ensure!(
            (*least..=*most).contains(&values[index]),
            "{name} must be from {} to {}, not {text}",
            decimal(constant, *least),
            decimal(constant, *most),
        );
    }
    Ok(())
}
