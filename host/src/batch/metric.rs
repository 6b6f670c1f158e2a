//! The distance between two points.

use askless_core::kernel::Kernel;

use crate::{Error, Result};

/// A kernel's induced distance, or else the Euclidean distance in the unit cube.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Metric<'k>(Option<Kernel<'k>>);

impl<'k> Metric<'k> {
    pub(crate) fn new(kernel: Option<Kernel<'k>>, features: usize) -> Result<Self> {
        match kernel.map(|kernel| kernel.features()) {
            Some(its) if its != features => Err(Error::input(format!(
                "the kernel is for {its} features, and the points have {features}"
            ))),
            _ => Ok(Self(kernel)),
        }
    }

    /// A number that rises with the distance, and is quicker to get.
    pub(crate) fn rank(&self, a: &[u8], b: &[u8]) -> u32 {
        match &self.0 {
            Some(kernel) => kernel.distance(a, b),
            // At most 256 squares below 2^16 cannot wrap, and a checked sum would not vectorise.
            None => a.iter().zip(b).fold(0, |sum: u32, (&a, &b)| {
                let gap = u32::from(a.abs_diff(b));
                sum.wrapping_add(gap * gap)
            }),
        }
    }

    pub(crate) fn distance(&self, a: &[u8], b: &[u8]) -> f64 {
        match &self.0 {
            Some(kernel) => kernel.squared_distance(a, b).sqrt(),
            None => f64::from(self.rank(a, b)).sqrt() / 256.0,
        }
    }

    /// The axis's weight in the squared distance, from 0 to 1.
    pub(crate) fn weight(&self, axis: usize) -> f64 {
        self.0.map_or(1.0, |kernel| f64::from(kernel.axis_weight(axis)) / f64::from(u16::MAX))
    }
}
