//! Base-2 logarithms and powers in a few integer instructions.
//!
//! Both functions round down, so that the ledger can rest on them as well as the predictors.

/// A base-2 logarithm, in 256ths.
pub(crate) type Log = i32;

/// The [`Log`] of 2.
pub(crate) const OCTAVE: Log = 256;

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

/// log₂ `x`, too low by less than 0.03. Zero counts as one.
pub(crate) fn log2(x: u32) -> Log {
    let zeros = (x | 1).leading_zeros();
    let m = (x << zeros >> 23) & 0xff;
    // On [0, 1], log₂(1 + m) ≥ m + 0.278 m (1 − m).
    (((31 - zeros) << 8) + m + ((m * (256 - m) * 71) >> 16)) as Log
}

/// log₂ of a number that is counted in [`ONE`]s.
pub(crate) fn log2_q16(x: u32) -> Log {
    log2(x) - 16 * OCTAVE
}

/// 2 to the power `x` in [`ONE`]s, too low by less than 1% and a unit. Stops rising at 2¹².
pub(crate) fn exp2(x: Log) -> u32 {
    let x = x.clamp(-17 * OCTAVE, 12 * OCTAVE);
    let m = (x & 0xff) as u32;
    // On [0, 1], 2^m ≥ 1 + m − 0.387 m (1 − m).
    let mantissa = ONE + (m << 8) - (m * (256 - m) * 100).div_ceil(256);
    (mantissa << 12) >> (12 - (x >> 8))
}

/// log₂(1 + 2^`x`).
pub(crate) fn log2_1p(x: Log) -> Log {
    x.max(0) + log2_q16(ONE + exp2(-x.saturating_abs()))
}

/// The chance, in 256ths, of an event whose odds are 2^`x`.
pub(crate) fn sigmoid(x: Log) -> i32 {
    ((exp2(-log2_1p(x.saturating_neg())) + 128) >> 8) as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn log2_is_a_close_lower_bound() {
        // Only the leading nine bits matter, and the first of a run is the one at risk.
        for x in (1..512u32).flat_map(|top| (0..24).map(move |shift| top << shift)) {
            let error = f64::from(x).log2() - f64::from(log2(x)) / 256.0;
            assert!((0.0..0.03).contains(&error), "{x}: {error}");
        }
    }

    #[test]
    fn exp2_is_a_close_lower_bound() {
        for x in -20 * OCTAVE..=12 * OCTAVE {
            let (exact, found) = ((f64::from(x) / 256.0 + 16.0).exp2(), f64::from(exp2(x)));
            assert!(found <= exact && found > 0.99 * exact - 1.0, "{x}: {found} for {exact}");
        }
        assert_eq!((exp2(Log::MIN), exp2(Log::MAX)), (0, ONE << 12));
    }

    #[test]
    fn sigmoid_is_close() {
        for x in -12 * OCTAVE..12 * OCTAVE {
            let exact = 256.0 / (1.0 + (-f64::from(x) / 256.0).exp2());
            assert!((f64::from(sigmoid(x)) - exact).abs() < 5.0, "{x}");
        }
    }
}
