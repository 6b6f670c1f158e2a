//! Kernels and the distances that they induce.
//!
//! A kernel `K` induces the distance `√(K(x,x) − 2K(x,y) + K(y,y))`. Each [`Kernel`] here is a
//! convex mixture of one or more [`Term`]s, and each term is of one [`Family`]. A list of them,
//! [`Kernels`], is a view of flat bytes, so it can be a `const`, sit in flash or arrive in a frame.
//!
//! ```
//! use askless_core::kernel::{Family, KernelWriter, Part};
//!
//! let mut bytes = [0; 32];
//! let mut writer = KernelWriter::new(&mut bytes, 2);
//! writer.push(&[Part::new(Family::Linear, &[1.0, 0.0])])?;
//! let kernel = writer.finish()?.get(0).unwrap();
//!
//! // The second feature has no weight, and 128 stands for one half.
//! assert_eq!(kernel.squared_distance(&[0, 7], &[128, 200]), 0.25);
//! # Ok::<(), askless_core::ConfigError>(())
//! ```

mod term;
mod writer;

pub(crate) use term::power_of_two;
pub use term::{Family, Term};
pub use writer::{KernelWriter, Part};

use crate::{ConfigError, MAX_FEATURES};

/// The step, in coordinate units, over which a mixture's axes are compared.
const AXIS_STEP: u32 = 32;

/// A checked list of kernels over points of one width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernels<'a> {
    bytes: &'a [u8],
    features: u16,
    len: u8,
}

impl<'a> Kernels<'a> {
    /// The empty list, which suits points of any width.
    pub const NONE: Self = Self { bytes: &[], features: 0, len: 0 };
    /// The most kernels in a list.
    pub const MAX: usize = 64;

    /// Checks what a [`KernelWriter`] wrote for points of `features` coordinates.
    pub const fn from_bytes(bytes: &'a [u8], features: u16) -> Result<Self, ConfigError> {
        if bytes.is_empty() {
            return Ok(Self::NONE);
        }
        if features == 0 || features as usize > MAX_FEATURES {
            return Err(ConfigError::Invalid("a kernel needs from 1 to 256 features"));
        }
        let (mut rest, mut len) = (bytes, 0);
        while !rest.is_empty() {
            let Some((_, after)) = split_kernel(rest, features) else {
                return Err(ConfigError::Invalid("the kernels are damaged or of another width"));
            };
            if len as usize == Self::MAX {
                return Err(ConfigError::Invalid("there can be at most 64 kernels"));
            }
            (rest, len) = (after, len + 1);
        }
        Ok(Self { bytes, features, len })
    }

    /// The bytes that [`from_bytes`](Self::from_bytes) takes.
    pub const fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The width of the points, or 0 for the empty list.
    pub const fn features(&self) -> usize {
        self.features as usize
    }

    /// The number of kernels.
    pub const fn len(&self) -> usize {
        self.len as usize
    }

    /// Whether there is no kernel.
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The kernel at `index`. This walks the list, so keep the result out of inner loops.
    pub fn get(&self, index: usize) -> Option<Kernel<'a>> {
        self.iter().nth(index)
    }

    /// The kernels in order.
    pub fn iter(&self) -> impl Iterator<Item = Kernel<'a>> + use<'a> {
        let (mut rest, features) = (self.bytes, self.features);
        core::iter::from_fn(move || {
            let (terms, after) = split_kernel(rest, features)?;
            rest = after;
            Kernel::new(terms, features)
        })
    }
}

/// The terms of the first kernel in `bytes`, and what follows. A kernel ends with the term that
/// brings its shares to one.
const fn split_kernel(bytes: &[u8], features: u16) -> Option<(&[u8], &[u8])> {
    let (mut rest, mut total, mut terms) = (bytes, 0, 0);
    while total < term::WHOLE && terms < Kernel::MAX_TERMS {
        let Some((term, after)) = Term::split(rest, features) else { return None };
        (rest, total, terms) = (after, total + term.share as u32, terms + 1);
    }
    if total == term::WHOLE { bytes.split_at_checked(bytes.len() - rest.len()) } else { None }
}

/// One kernel. Points are slices of [`features`](Self::features) coordinates, `x` standing for
/// `x / 256`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel<'a> {
    first: Term<'a>,
    /// The terms after the first, which only a mixture has.
    others: &'a [u8],
    /// The right shift that brings every distance within 32 bits.
    shift: u8,
}

impl<'a> Kernel<'a> {
    /// The most terms in a mixture.
    const MAX_TERMS: usize = 8;

    fn new(terms: &'a [u8], features: u16) -> Option<Self> {
        let (first, others) = Term::split(terms, features)?;
        let mut kernel = Self { first, others, shift: 0 };
        kernel.shift = 32u32.saturating_sub(kernel.rank_key(&Term::widest).leading_zeros()) as u8;
        Some(kernel)
    }

    /// The width of the points.
    pub const fn features(&self) -> usize {
        self.first.features as usize
    }

    /// The terms of the mixture: one, unless it is a true mixture.
    pub fn terms(&self) -> impl Iterator<Item = Term<'a>> + use<'a> {
        let (mut rest, features) = (self.others, self.first.features);
        core::iter::successors(Some(self.first), move |_| {
            let (term, after) = Term::split(rest, features)?;
            rest = after;
            Some(term)
        })
    }

    /// The only term, unless the kernel is a mixture.
    pub(crate) fn single(&self) -> Option<&Term<'a>> {
        self.others.is_empty().then_some(&self.first)
    }

    /// A number for ranking neighbours, in integer arithmetic. It rises with the induced distance,
    /// and like its square for close points. Its unit differs from kernel to kernel.
    pub fn distance(&self, a: &[u8], b: &[u8]) -> u32 {
        let key = match self.single() {
            Some(term) => term.sum(a, b),
            None => self.rank_key(&|term| term.sum(a, b)),
        };
        u32::try_from(key >> self.shift).unwrap_or(u32::MAX)
    }

    /// The square of the induced distance.
    pub fn squared_distance(&self, a: &[u8], b: &[u8]) -> f64 {
        self.terms().map(|term| term.share() * term.squared(term.sum(a, b))).sum()
    }

    /// A bound on [`squared_distance`](Self::squared_distance) over all points.
    pub fn squared_diameter(&self) -> f64 {
        self.terms().map(|term| term.share() * term.squared(term.widest())).sum()
    }

    /// The axis's weight in the squared distance, the largest being 65535.
    ///
    /// A Laplacian kernel gives the squares of its weights, which order the sides of a box as it
    /// does. A mixture compares steps of an eighth of each axis.
    pub fn axis_weight(&self, axis: usize) -> u16 {
        let weight = |axis| match self.single() {
            Some(term) if term.family == Family::Laplacian => {
                let weight = term.along(axis, 1) as u32;
                u64::from(weight * weight)
            }
            Some(term) => term.along(axis, 1),
            None => self.rank_key(&|term| term.along(axis, AXIS_STEP)),
        };
        let largest = (0..self.features()).map(weight).fold(0, u64::max);
        let shift = 48u32.saturating_sub(largest.leading_zeros());
        let scaled = (weight(axis) >> shift) as u32 * u32::from(u16::MAX);
        scaled.checked_div((largest >> shift) as u32).map_or(u16::MAX, |weight| weight as u16)
    }

    /// Whether neighbours rank as under a Euclidean distance with the
    /// [`axis_weight`](Self::axis_weight)s.
    pub fn is_weighted_euclidean(&self) -> bool {
        self.single().is_some_and(|term| matches!(term.family, Family::Linear | Family::Gaussian))
    }

    /// One term is monotone in its sum, so only a mixture pays for exponentials.
    fn rank_key(&self, sum: &dyn Fn(&Term<'a>) -> u64) -> u64 {
        match self.single() {
            Some(term) => sum(term),
            None => self.terms().map(|term| term.mixed(sum(&term))).fold(0, u64::saturating_add),
        }
    }
}
