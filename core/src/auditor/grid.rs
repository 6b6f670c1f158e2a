//! The grid on which chances and rates lie, so that one table gives every charge.
//!
//! A *level* stands for a chance p of asking: the odds against are o = (1 − p)/p = 2^((level − 32)/8).
//! A *step* stands for a rate λ, in bits per wrong label, with 2^λ − 1 ≤ R · 2^(−step/8). So a
//! higher level asks less, and a higher step is a lower rate. The least valid charge for a catch,
//! −log₂(1 − o (2^λ − 1)/R), then depends only on `step − level`. Every entry is rounded to the
//! safe side, which `exact_tests.rs` checks in big integers.

use crate::fixed::{self, Log2Q8, OCTAVE, table};

/// Levels and steps in a factor of two.
const PER_OCTAVE: u8 = 8;
/// The [`Log2Q8`] of the factor between two levels, or two steps.
pub(super) const GRID_UNIT: Log2Q8 = OCTAVE / PER_OCTAVE as Log2Q8;
/// The level at which asking and inferring are equally likely.
pub(super) const EVEN_LEVEL: u8 = 32;
/// The highest level without a long horizon. It asks 0.21% of the time.
pub(super) const MAX_LEVEL: u8 = 103;
/// The step of the lowest rate, which allows the highest level.
pub(super) const MAX_STEP: u8 = 74;
/// The most that a long horizon adds to both. The tables end before that, and simpler bounds take over.
pub(super) const MAX_EXTENSION: u8 = 88;
/// Labels and bits are counted in units of 2⁻²⁴.
pub(super) const FRACTION_BITS: u32 = 24;

/// 2^(`eighths`/8).
const fn power(eighths: i32) -> f64 {
    fixed::power(eighths * GRID_UNIT)
}

/// −log₂(1 − `x`) for `x` up to 0.92, from its series.
const fn neg_log2_1m(x: f64) -> f64 {
    let (mut sum, mut power, mut k) = (0.0, x, 1.0);
    while k < 500.0 {
        (sum, power, k) = (sum + power / k, power * x, k + 1.0);
    }
    sum * core::f64::consts::LOG2_E
}

/// By level: a 32-bit coin below this asks.
static THRESHOLDS: [u32; MAX_LEVEL as usize + 1] = table!(MAX_LEVEL as usize + 1, |level| {
    ((1u64 << 32) as f64 / (1.0 + power(level - EVEN_LEVEL as i32))) as u32 + 2
});

/// By `step + EVEN_LEVEL − level − 1`: the charge for a catch.
static CHARGES: [u32; (MAX_STEP + EVEN_LEVEL) as usize] =
    table!((MAX_STEP + EVEN_LEVEL) as usize, |gap| {
        (neg_log2_1m(power(-1 - gap)) * (1 << FRACTION_BITS) as f64) as u32 + 2
    });

/// 2^(−i/8) in units of 2⁻¹⁵, rounded down.
static ROOTS: [u16; PER_OCTAVE as usize] =
    table!(PER_OCTAVE as usize, |i| (power(-i) * 32768.0) as u16);

/// log₂(2^x − 1) − x, for an x of 1/8, 2/8 and so on.
static ODDS_CORRECTIONS: [i16; 48] =
    table!(48, |i| -(neg_log2_1m(power(-1 - i)) * OCTAVE as f64) as i16);

/// Whether a uniformly random `coin` asks at this level.
pub(super) fn asks(level: u8, coin: u32) -> bool {
    let beyond = || {
        // 1/(1 + o) < 1/o, and here o > 2⁸.
        let (mantissa, shift) = root(level.wrapping_sub(EVEN_LEVEL));
        ((mantissa + 1) << 9).unbounded_shr(shift.wrapping_sub(8)) + 1
    };
    coin < THRESHOLDS.get(usize::from(level)).copied().unwrap_or_else(beyond)
}

/// The log of the chance of asking at this level, roughly.
pub(super) fn log_chance(level: u8) -> Log2Q8 {
    -fixed::log2_1p((Log2Q8::from(level) - Log2Q8::from(EVEN_LEVEL)) * GRID_UNIT)
}

/// The highest level at which a catch has a finite charge under the rate of this step.
pub(super) fn max_level_at(step: u8) -> i32 {
    i32::from(step) + i32::from(EVEN_LEVEL) - 1
}

/// What a catch at `level` charges an account with the rate of `step`, in bits. Off the grid it is
/// more than any account holds.
#[inline(never)]
pub(super) fn charge(level: u8, step: u8) -> u64 {
    let Ok(gap) = usize::try_from(max_level_at(step) - i32::from(level)) else { return u64::MAX };
    let beyond = || {
        // Here x < 2⁻¹³, so −log₂(1 − x) < 740x/512.
        let (mantissa, shift) = root(u8::try_from(gap + 1).unwrap_or(u8::MAX));
        (((mantissa + 1) * 740) >> shift) + 1
    };
    CHARGES.get(gap).copied().unwrap_or_else(beyond).into()
}

/// 2^(−`eighths`/8) as a mantissa in units of 2⁻¹⁵, rounded down, and a right shift.
fn root(eighths: u8) -> (u32, u32) {
    let mantissa = ROOTS.get(usize::from(eighths % PER_OCTAVE)).map_or(0, |&root| root.into());
    (mantissa, (eighths / PER_OCTAVE).into())
}

/// The chance R with which a question is answered, rounded to the safe side for each of its uses.
#[derive(Clone, Copy)]
pub(super) struct Reliability {
    /// R in units of 2⁻¹⁵, rounded down.
    chance: u16,
    /// 1/R in units of 2⁻⁹, rounded up.
    inverse: u16,
}

impl Reliability {
    pub(super) fn new(ppb: u32) -> Self {
        // A billion is 2⁹ · 1,953,125, which keeps this within 32 bits.
        let chance = ((ppb >> 9) * 2048 / 1_953_125 * 16).max(320);
        Self { chance: chance as u16, inverse: (1u32 << 24).div_ceil(chance) as u16 }
    }

    /// The rate of this step in bits per label, in units of 2⁻³⁰.
    pub(super) fn rate(self, step: u8) -> u32 {
        let (mantissa, shift) = root(step);
        let u = (mantissa * u32::from(self.chance)) >> shift;
        // ln(1 + u) ≥ u − u²/2, and log₂ e ≥ 1 + 113/256.
        let nats = u.saturating_sub(((u >> 15) + 1).pow(2).div_ceil(2));
        nats + (nats >> 8) * 113
    }

    /// What a catch at `level` debits under the average promise: at least o/R labels.
    pub(super) fn debit(self, level: u8) -> u64 {
        const TOP: u8 = MAX_LEVEL + MAX_EXTENSION + 1;
        let (mantissa, shift) = root(TOP.saturating_sub(level));
        let most = u64::from((mantissa + 1) * u32::from(self.inverse));
        ((most << ((TOP - EVEN_LEVEL) / PER_OCTAVE)) >> shift) + 1
    }
}

/// log₂(2^`x` − 1), roughly, for `x` of at least 1/8: the odds against a chance of 2^−`x`.
pub(super) fn odds_against(x: Log2Q8) -> Option<Log2Q8> {
    let eighths = usize::try_from(x / GRID_UNIT - 1).ok()?;
    Some(x + ODDS_CORRECTIONS.get(eighths).map_or(0, |&correction| correction.into()))
}
