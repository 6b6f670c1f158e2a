//! Base-2 logarithms and powers in a few integer instructions.
//!
//! Both functions round down, so that the ledger can rest on them as well as the predictors.

/// A base-2 logarithm, in 256ths.
pub(crate) type Log2Q8 = i32;

/// The [`Log2Q8`] of 2.
pub(crate) const OCTAVE: Log2Q8 = 256;

/// What [`exp2`] gives for 0.
pub(crate) const ONE: u32 = 1 << 16;

/// `value` in 256ths, for constants.
pub(crate) const fn q8(value: f64) -> i32 {
    (value * 256.0) as i32
}

/// `value` times a `factor` in 256ths.
pub(crate) const fn scale(value: i32, factor: i32) -> i32 {
    value.wrapping_mul(factor) >> 8
}

/// Keeps the `if` around it a branch. A core without conditional instructions would otherwise work
/// out both cases, and then branch once for each value that they set.
#[inline(always)]
pub(crate) const fn branch() {
    if cfg!(any(target_arch = "riscv32", not(target_has_atomic = "8"))) {
        core::hint::cold_path();
    }
}

/// An array of `$length` entries, worked out when the crate is compiled.
macro_rules! table {
    ($length:expr, |$index:ident| $entry:expr) => {{
        let mut table = [0; $length];
        let (mut rest, mut $index): (&mut [_], i32) = (&mut table, 0);
        while let [entry, tail @ ..] = rest {
            *entry = $entry;
            (rest, $index) = (tail, $index + 1);
        }
        table
    }};
}
pub(crate) use table;

/// 2 to the power `x` for tables, to within rounding errors far below the margins added to it.
pub(crate) const fn power(x: Log2Q8) -> f64 {
    const ROOT_OF_TWO: f64 = 1.002_711_275_050_202_5;
    let (mut value, mut left) = (f64::from_bits(((1023 + (x >> 8)) as u64) << 52), x & 0xff);
    while left > 0 {
        (value, left) = (value * ROOT_OF_TWO, left - 1);
    }
    value
}

/// The [`Log2Q8`] of 1 + i/128.
static LOGS: [u8; 128] = table!(128, |i| {
    let mut log = 2 * i;
    while power(log + 1) * 128.0 < (128 + i) as f64 {
        log += 1;
    }
    log as u8
});

/// 2^(i/128) − 1 in 256ths.
static POWERS: [u8; 128] = table!(128, |i| (power(2 * i) * 256.0 - 256.0) as u8);

/// log₂ `x`, too low by less than 0.02. Zero counts as one.
#[cfg_attr(not(target_has_atomic = "8"), inline(never))]
pub(crate) fn log2(x: u32) -> Log2Q8 {
    let (leading, exponent) = normalise(x);
    let top = (leading >> 24) as usize;
    exponent * OCTAVE + LOGS.get(top % 128).map_or(0, |&log| Log2Q8::from(log))
}

/// `x` shifted up until its first bit is set, and the place that this bit had.
#[inline(always)]
pub(crate) fn normalise(x: u32) -> (u32, i32) {
    // The Cortex-M0 and RV32IMAC cannot count leading zeros in one instruction.
    let by_halves = cfg!(any(target_arch = "riscv32", not(target_has_atomic = "8")));
    if by_halves { normalise_by_halves(x) } else { normalise_by_zeros(x) }
}

fn normalise_by_zeros(x: u32) -> (u32, i32) {
    let zeros = (x | 1).leading_zeros();
    (x << zeros, 31 - zeros as i32)
}

#[inline(always)]
fn normalise_by_halves(mut x: u32) -> (u32, i32) {
    let mut exponent = 31;
    let mut lift = |bits: i32| {
        if x >> (32 - bits) == 0 {
            branch();
            (x, exponent) = (x << bits, exponent - bits);
        }
    };
    lift(16);
    lift(8);
    lift(4);
    lift(2);
    lift(1);
    (x, exponent)
}

/// [`log2`] of a count, as far as 32 bits go.
pub(crate) fn log2_count(count: u64) -> Log2Q8 {
    log2(u32::try_from(count).unwrap_or(u32::MAX))
}

/// log₂ of a number that is counted in [`ONE`]s.
pub(crate) fn log2_q16(x: u32) -> Log2Q8 {
    log2(x) - 16 * OCTAVE
}

/// 2 to the power `x` in [`ONE`]s, too low by less than 1% and a unit. Stops rising at 2¹².
#[cfg_attr(not(target_has_atomic = "8"), inline(never))]
pub(crate) fn exp2(x: Log2Q8) -> u32 {
    let x = x.clamp(-17 * OCTAVE, 12 * OCTAVE);
    let mantissa = POWERS.get((x as usize / 2) % 128).map_or(0, |&power| u32::from(power));
    ((256 + mantissa) << 20) >> (12 - (x >> 8))
}

/// The chance whose log is `x`, in 256ths.
pub(crate) fn chance(x: Log2Q8) -> i32 {
    (exp2(x) >> 8) as i32
}

/// log₂(1 + 2^`x`).
pub(crate) fn log2_1p(x: Log2Q8) -> Log2Q8 {
    x.max(0) + log2_q16(ONE + exp2(-x.saturating_abs()))
}

/// The chance, in 256ths, of an event whose odds are 2^`x`.
pub(crate) fn sigmoid(x: Log2Q8) -> i32 {
    ((exp2(-log2_1p(x.saturating_neg())) + 128) >> 8) as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn log2_is_a_close_lower_bound() {
        assert_eq!((log2(0), normalise_by_halves(0)), (0, normalise_by_zeros(0)));
        // Only the leading eight bits matter, and the first of a run is the one at risk.
        for x in (1..512u32).flat_map(|top| (0..24).map(move |shift| top << shift)) {
            let error = f64::from(x).log2() - f64::from(log2(x)) / 256.0;
            assert!((0.0..0.02).contains(&error), "{x}: {error}");
            assert_eq!(normalise_by_halves(x), normalise_by_zeros(x));
        }
    }

    #[test]
    fn exp2_is_a_close_lower_bound() {
        for x in -20 * OCTAVE..=12 * OCTAVE {
            let (exact, found) = ((f64::from(x) / 256.0 + 16.0).exp2(), f64::from(exp2(x)));
            assert!(found <= exact && found > 0.99 * exact - 1.0, "{x}: {found} for {exact}");
        }
        assert_eq!((exp2(Log2Q8::MIN), exp2(Log2Q8::MAX)), (0, ONE << 12));
    }

    #[test]
    fn sigmoid_is_close() {
        for x in -12 * OCTAVE..12 * OCTAVE {
            let exact = 256.0 / (1.0 + (-f64::from(x) / 256.0).exp2());
            assert!((f64::from(sigmoid(x)) - exact).abs() < 5.0, "{x}");
        }
    }
}
