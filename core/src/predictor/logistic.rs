//! Online logistic regression in base 2, with AdaGrad steps.

use bytemuck::{Pod, Zeroable};

use crate::fixed::{self, Log2Q8, OCTAVE};

/// One input's weight.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Weight {
    /// In units of 2⁻¹².
    value: i16,
    /// The sum of squared gradients, in 256ths. It saturates, so that drift is still followed.
    squares: u16,
}

impl Weight {
    /// `value` is in 256ths. So is `squares`, the initial value of AdaGrad's accumulator.
    pub(crate) const fn new(value: i32, squares: i32) -> Self {
        Self { value: (value << 4) as i16, squares: squares as u16 }
    }
}

/// The log of the odds. Inputs are in 256ths, and below 2⁶.
#[inline(always)]
pub(crate) fn score<const N: usize>(weights: &[Weight; N], inputs: &[i32; N]) -> Log2Q8 {
    let terms = weights.iter().zip(inputs).map(|(weight, &x)| x.wrapping_mul(weight.value.into()));
    terms.fold(0, i32::wrapping_add) >> 12
}

/// One step towards `outcome`, at a learning `rate` in 256ths. Inputs are in sixteenths.
#[inline(never)]
pub(crate) fn learn(weights: &mut [Weight], inputs: &[i8], outcome: bool, rate: i32) {
    let terms = weights.iter().zip(inputs).map(|(it, &x)| i32::from(it.value) * i32::from(x));
    let error = 256 * i32::from(outcome) - fixed::sigmoid(terms.sum::<i32>() >> 8);
    for (weight, &input) in weights.iter_mut().zip(inputs) {
        let gradient = (i32::from(input) * error) >> 4;
        if gradient.abs() > 1 {
            weight.squares = weight.squares.saturating_add(((gradient * gradient) >> 8) as u16);
            let log = fixed::log2(weight.squares.into()) - 8 * OCTAVE;
            let step = fixed::scale(gradient * rate, (fixed::exp2(-log / 2) >> 8) as i32) >> 4;
            weight.value = weight.value.saturating_add(step as i16);
        }
    }
}

/// An input in 256ths, rounded for [`learn`].
pub(crate) fn to_sixteenths(input: i32) -> i8 {
    ((input + 8) >> 4).clamp(-128, 127) as i8
}
