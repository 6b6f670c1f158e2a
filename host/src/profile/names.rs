//! The names of a setting's values, in profiles, flags and summaries.

use askless_core::{Method, Promise, kernel::Family, pairs::Sampling};

/// The streaming methods by name.
pub const METHODS: &[(&str, Method)] =
    &[("nearest", Method::Nearest), ("dyadic", Method::Dyadic), ("plal", Method::Plal)];

/// The promises by name.
pub const PROMISES: &[(&str, Promise)] = &[("sure", Promise::Sure), ("average", Promise::Average)];

pub(super) const SAMPLINGS: &[(&str, Sampling)] =
    &[("window", Sampling::Window), ("reservoir", Sampling::Reservoir)];

pub(super) const FAMILIES: &[(&str, Family)] = &[
    ("linear", Family::Linear),
    ("projection", Family::Projection),
    ("gaussian", Family::Gaussian),
    ("laplacian", Family::Laplacian),
];

pub(crate) fn name_in<T: PartialEq>(names: &[(&'static str, T)], value: T) -> &'static str {
    names.iter().find(|(_, named)| *named == value).map_or("unknown", |(name, _)| name)
}
