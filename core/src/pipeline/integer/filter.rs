//! A bank of band-pass filters, and the energy that each lets through.
//!
//! Each is a second-order Butterworth band-pass, by the bilinear transform. It is computed as a
//! state-variable filter, whose coefficients are small where the frequency is low, so that 16 bits
//! place any band. The edges are evenly spaced in the log of tan(πf), for f cycles a reading.

use bytemuck::{Pod, Zeroable};

use super::quantiser::to_float;
use crate::fixed::{self, Log2Q8, OCTAVE, ONE, q8};

/// The log of the highest edge's tangent: 0.42 cycles a reading.
const TOP: Log2Q8 = 2 * OCTAVE;
/// The log of 2π. The lowest edge makes about two cycles in a window.
const TWO_CYCLES: Log2Q8 = q8(2.65);
/// The span of all bands together. The limit on the lowest edge keeps its coefficients precise.
const LEAST_SPAN: Log2Q8 = 2 * OCTAVE;
const MOST_SPAN: Log2Q8 = 11 * OCTAVE;
/// No band is wider, which keeps a filter's state below 8 times full scale.
const WIDEST: Log2Q8 = 4 * OCTAVE;

/// A filter's state has this many bits below one count, and a coefficient this many below one.
const STATE_BITS: u32 = 13;
const COEFFICIENT_BITS: u32 = 15;
/// A larger output counts as this, whose square is below 2³¹. A steady signal stays below it.
const LARGEST_OUTPUT: u32 = 46_340;
/// Added to every energy, in the units of [`Meter`], so that silence has a logarithm.
const FLOOR: u32 = 2;

/// The tangents of a band's edges.
pub(super) fn warped_edges(length: u16, bands: u8, band: u8) -> [f32; 2] {
    let bands = i32::from(bands.max(1));
    let span = TOP + fixed::log2(length.into()) - TWO_CYCLES;
    let span = span.clamp(LEAST_SPAN, MOST_SPAN).min(bands * WIDEST);
    [i32::from(band), i32::from(band) + 1]
        .map(|edge| fixed::exp2(TOP - span + span * edge / bands) as f32 / ONE as f32)
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct State {
    /// The sum of the squares of all outputs. It wraps.
    energy: u64,
    band_pass: i32,
    low_pass: i32,
}

/// One band of one axis.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Filter {
    pub(super) state: State,
    damping: i32,
    frequency: i32,
}

impl Filter {
    /// The only floating-point operations are those that every target rounds alike.
    pub(super) fn new([lo, hi]: [f32; 2]) -> Self {
        let (width, centre_squared) = (hi - lo, hi * lo);
        let norm = 1.0 + width + centre_squared;
        let [damping, frequency] = [width / norm, libm::sqrtf(centre_squared / norm)]
            .map(|half| (half * (2 << COEFFICIENT_BITS) as f32 + 0.5) as i32);
        Self { state: State::zeroed(), damping, frequency }
    }

    /// Acts as if every reading so far had been `count`, so that an offset starts no ringing.
    pub(super) fn settle(&mut self, count: i32) {
        let (product, frequency) = (count.wrapping_mul(self.damping), self.frequency.max(1));
        let (whole, rest) = (product / frequency, product % frequency);
        self.state.band_pass = 0;
        self.state.low_pass = (whole << STATE_BITS).wrapping_add((rest << STATE_BITS) / frequency);
    }

    /// Takes the sum of the last two counts.
    #[inline(always)]
    pub(super) fn add(&mut self, pair: i32) {
        let State { energy, band_pass, low_pass } = &mut self.state;
        let error = (pair << (STATE_BITS - 1)).wrapping_sub(*band_pass);
        let step = times(error, self.damping).wrapping_sub(times(*low_pass, self.frequency));
        *band_pass = band_pass.wrapping_add(step);
        *low_pass = low_pass.wrapping_add(times(*band_pass, self.frequency));
        let output = ((band_pass.unsigned_abs() >> (STATE_BITS - 1)) + 1) >> 1;
        *energy = energy.wrapping_add(output.min(LARGEST_OUTPUT).pow(2).into());
    }
}

/// `value · coefficient`, rounded down, in two products of 32 bits: a Cortex-M0 has no wider one.
#[inline(always)]
fn times(value: i32, coefficient: i32) -> i32 {
    let (high, low) = (value >> COEFFICIENT_BITS, value & ((1 << COEFFICIENT_BITS) - 1));
    high.wrapping_mul(coefficient).wrapping_add(low.wrapping_mul(coefficient) >> COEFFICIENT_BITS)
}

/// Reads a filter's energy in units that let a window's share of it fit 32 bits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Meter {
    shift: u8,
    /// The log of the mean square, in counts, that adds one unit over a window: from −1 to 0.
    log_unit: i16,
}

impl Meter {
    pub(super) fn new(length: u16) -> Self {
        let log = fixed::log2(length.into());
        Self { shift: (log / OCTAVE) as u8, log_unit: -(log % OCTAVE) as i16 }
    }

    /// The energy so far. It wraps.
    pub(super) fn read(self, filter: &Filter) -> u32 {
        filter.state.energy.wrapping_shr(self.shift.into()) as u32
    }

    /// The mean square since it read `start`, in decibels, if a count is 2 to the power `exponent`.
    pub(super) fn decibels(self, filter: &Filter, start: u32, exponent: i32) -> f32 {
        /// 10 log₁₀ 2, in units of 2⁻¹².
        const DECIBELS_IN_AN_OCTAVE: i32 = 12_330;
        let energy = self.read(filter).wrapping_sub(start).saturating_add(FLOOR);
        let log = fixed::log2(energy) + Log2Q8::from(self.log_unit) + 2 * exponent * OCTAVE;
        to_float((log * DECIBELS_IN_AN_OCTAVE) >> 12, -8)
    }
}
