//! A profile, as `askless tune --c` writes it.

use askless_core::{
    Code, ConfigError, Delta, Epsilon,
    kernel::Kernels,
    pairs::{CounterSettings, Rule, Sampling},
    pipeline::{Profile, WindowFeatures, WindowShape},
};
use bytemuck::{Pod, Zeroable, must_cast_slice};

use crate::{
    code::askless_code,
    pointer::{self, Growable, optional_array},
    settings::{self, askless_settings},
    status::Refusal,
};

/// The values of a feature that the labeler tells apart. Those beyond are clipped.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct askless_range {
    /// The lower end.
    pub lo: f32,
    /// The upper end.
    pub hi: f32,
}

/// One of the values in a reading, for the integer window.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct askless_axis {
    /// The values that it can have.
    pub range: askless_range,
    /// A bit for each feature that is left out: mean, deviation, minimum, maximum, then the bands.
    pub dropped: u32,
}

/// Prefers the kernel with the fewest different labels among an equal share of close pairs.
pub const ASKLESS_RULE_EQUAL_SHARE: u8 = 0;
/// Pentina and Ben-David's rule 18, with epsilon, delta and the dimension.
pub const ASKLESS_RULE_NEAREST: u8 = 1;
/// Their rule 24, with epsilon, the dimension and the exponent.
pub const ASKLESS_RULE_KNOWN_EXPONENT: u8 = 2;
/// Their rule 27, with epsilon and the dimension.
pub const ASKLESS_RULE_UNKNOWN_EXPONENT: u8 = 3;

/// The pair counters by which a labeler chooses among its kernels.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct askless_counters {
    /// The size of this structure.
    pub size: u32,
    /// Pairs fewer than this many samples apart are left out.
    pub gap: u32,
    /// How many points are stored.
    pub points: u16,
    /// How many scales each kernel has.
    pub scales: u8,
    /// Nonzero to store a uniform sample of the points, and 0 for the latest.
    pub reservoir: u8,
    /// Nonzero to keep sums over earlier tasks.
    pub across_tasks: u8,
    /// One of `ASKLESS_RULE_*`.
    pub rule: u8,
    /// The rule's epsilon, in parts per billion.
    pub epsilon_ppb: u32,
    /// The rule's delta.
    pub delta_ppb: u32,
    /// The rule's dimension.
    pub dimension: u16,
    /// The rule's exponent.
    pub exponent: u16,
}

/// All that defines a labeler. `askless tune --c` writes one. An empty array may be null.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct askless_profile {
    /// The size of this structure.
    pub size: u32,
    /// The number of features in a sample, and the length of `ranges`.
    pub features: u16,
    /// The length of `code`.
    pub code_count: u16,
    /// The readings in a window. With this and the hop 0, each reading is a sample.
    pub window_length: u16,
    /// The readings from one window to the next.
    pub window_hop: u16,
    /// The length of `axes`.
    pub axis_count: u8,
    /// The bands of frequencies in each of the `axes`.
    pub bands: u8,
    /// The length of `kernels`.
    pub kernel_bytes: u32,
    /// The length of `warm`.
    pub warm_bytes: u32,
    /// The settings.
    pub settings: *const askless_settings,
    /// The range of each feature.
    pub ranges: *const askless_range,
    /// The values in a reading, for the integer window. Without them a window is in floating point.
    pub axes: *const askless_axis,
    /// The encoded kernels. The labeler starts with the first.
    pub kernels: *const u8,
    /// Points to start from: for each, its label and a byte for each feature.
    pub warm: *const u8,
    /// The pair counters, or null.
    pub counters: *const askless_counters,
    /// The parts of the library that all this needs.
    pub code: *const *const askless_code,
}

// SAFETY: it starts with its size, and has only integers.
unsafe impl Growable for askless_counters {}
// SAFETY: it starts with its size, and has only integers and pointers.
unsafe impl Growable for askless_profile {}

/// Sets `to`, which borrows the caller's arrays, and adds the code that the profile lists.
pub(crate) unsafe fn read(
    from: *const askless_profile,
    to: &mut Profile<'static>,
    code: &mut Code,
) -> Result<(), Refusal> {
    // SAFETY: the contract is the same throughout. `askless_code` is opaque, so the caller can only
    // have the address of one of ours.
    unsafe {
        let from = &pointer::read(from)?;
        let settings = &pointer::read(from.settings)?;
        to.settings.features = from.features;
        settings::read(settings, &mut to.settings)?;
        to.ranges = must_cast_slice(optional_array(from.ranges, from.features.into())?);
        to.warm = optional_array(from.warm, from.warm_bytes)?;
        let (length, hop) = (from.window_length, from.window_hop);
        to.window = (length | hop != 0 || from.has_axes()).then_some(WindowShape { length, hop });
        for &part in optional_array(from.code, from.code_count.into())? {
            pointer::check(part)?;
            code.add(&(*part).code);
            ((*part).read)(from, settings, to)?;
        }
        // Nothing may be ignored because the part that reads it is missing.
        let is_unread = (settings.has_budget() || settings.protect_count != 0)
            && to.settings.budget.is_none()
            && to.settings.protect.is_empty()
            || from.kernel_bytes != 0 && to.kernels.is_empty()
            || from.has_axes() && to.window_features.is_none()
            || !from.counters.is_null() && to.counters.is_none();
        if is_unread { Err(Code::MISSING.into()) } else { Ok(()) }
    }
}

impl askless_profile {
    fn has_axes(&self) -> bool {
        self.axis_count | self.bands != 0
    }
}

pub(crate) unsafe fn read_kernels(
    from: &askless_profile,
    to: &mut Profile<'_>,
) -> Result<(), Refusal> {
    // SAFETY: the contract is the same.
    let bytes = unsafe { optional_array(from.kernels, from.kernel_bytes)? };
    to.kernels = Kernels::from_bytes(bytes, from.features)?;
    Ok(())
}

pub(crate) unsafe fn read_axes(
    from: &askless_profile,
    to: &mut Profile<'_>,
) -> Result<(), Refusal> {
    // SAFETY: the contract is the same.
    let axes = must_cast_slice(unsafe { optional_array(from.axes, from.axis_count.into())? });
    to.window_features = from.has_axes().then(|| WindowFeatures::new(axes, from.bands));
    Ok(())
}

pub(crate) unsafe fn read_counters(
    from: &askless_profile,
    to: &mut Profile<'_>,
) -> Result<(), Refusal> {
    if !from.counters.is_null() {
        // SAFETY: the contract is the same.
        to.counters = Some(counters(&unsafe { pointer::read(from.counters)? })?);
    }
    Ok(())
}

fn counters(from: &askless_counters) -> Result<CounterSettings, ConfigError> {
    let askless_counters { dimension, exponent, .. } = *from;
    let (epsilon, delta) = (Epsilon::from_ppb(from.epsilon_ppb), Delta::from_ppb(from.delta_ppb));
    let mut to = CounterSettings::new();
    (to.points, to.gap, to.across_tasks) = (from.points, from.gap, from.across_tasks != 0);
    to.scales = from.scales;
    to.sampling = if from.reservoir == 0 { Sampling::Window } else { Sampling::Reservoir };
    to.rule = match from.rule {
        ASKLESS_RULE_EQUAL_SHARE => Rule::EqualShare,
        ASKLESS_RULE_NEAREST => Rule::Nearest { epsilon: epsilon?, delta: delta?, dimension },
        ASKLESS_RULE_KNOWN_EXPONENT => {
            Rule::KnownExponent { epsilon: epsilon?, growth: dimension, exponent }
        }
        ASKLESS_RULE_UNKNOWN_EXPONENT => {
            Rule::UnknownExponent { epsilon: epsilon?, growth: dimension }
        }
        _ => return Err(ConfigError::Invalid("there is no such rule")),
    };
    Ok(to)
}
