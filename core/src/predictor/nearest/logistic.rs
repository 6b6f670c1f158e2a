//! Online logistic regression in base 2, with AdaGrad steps.

use bytemuck::{Pod, Zeroable};

use crate::fixed::{self, Log, ONE};

/// The steps stop shrinking at this sum of squared gradients, so that drift is still followed.
const MATURE: u32 = 256 * ONE;

/// One input's weight.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Weight {
    /// In units of 2⁻¹².
    value: i16,
    /// The sum of squared gradients in units of 2⁻⁸, counted down from [`MATURE`].
    youth: u16,
}

impl Weight {
    /// `value` is in 256ths. So is `inertia`, which stands for gradients already seen.
    pub(super) fn new(value: i32, inertia: i32) -> Self {
        Self { value: (value << 4) as i16, youth: (i32::from(u16::MAX) - inertia) as u16 }
    }
}

/// The log of the odds. Inputs are in 256ths.
pub(super) fn score<const N: usize>(weights: &[Weight; N], inputs: &[i16; N]) -> Log {
    let terms = weights.iter().zip(inputs).map(|(w, &x)| (i32::from(w.value) * i32::from(x)) >> 12);
    terms.sum()
}

/// One step towards `outcome`, of a `pace` in 256ths.
pub(super) fn learn<const N: usize>(
    weights: &mut [Weight; N],
    inputs: &[i16; N],
    outcome: bool,
    pace: i32,
) {
    let error = 256 * i32::from(outcome) - fixed::sigmoid(score(weights, inputs));
    for (weight, &input) in weights.iter_mut().zip(inputs) {
        let gradient = fixed::scale(input.into(), error).clamp(-2048, 2048);
        if gradient.abs() > 1 {
            weight.youth = weight.youth.saturating_sub(((gradient * gradient) >> 8) as u16);
            let squares = MATURE - (u32::from(weight.youth) << 8);
            let inverse_root = (fixed::exp2(-fixed::log2_q16(squares) / 2) >> 8) as i32;
            let step = fixed::scale(gradient * pace, inverse_root) >> 4;
            weight.value = weight.value.saturating_add(step as i16);
        }
    }
}
