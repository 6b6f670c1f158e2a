//! The constants that were fitted to data. They bear on the number of questions, never on a promise.
//!
//! In a normal build each is a plain `const`. The fitter compiles the core with
//! `--cfg askless_fit`, which makes them variables of each thread. It is a `cfg` and not a feature,
//! so that neither another crate nor `--all-features` can turn it on.

#[cfg(askless_fit)]
pub mod adjustable;

/// Declares a `const` for each entry of `values.rs`, and for the fitter a table of them all.
macro_rules! declare {
    ($(
        $(#[doc = $meaning:literal])+
        $name:ident: $unit:ident = $value:literal, in $least:literal..=$most:literal;
    )+) => {
        use super::units::*;

        $(
            $(#[doc = $meaning])+
            pub(crate) const $name: i32 = $unit($value);
            const _: () = assert!($unit($least) <= $name && $name <= $unit($most));
        )+

        #[cfg(askless_fit)]
        #[allow(non_camel_case_types, reason = "`fitted!` takes the constant's own name")]
        pub(crate) enum Index {
            $($name),+
        }

        /// Every fitted constant, in the order of the generated file.
        #[cfg(askless_fit)]
        pub const CONSTANTS: &[super::adjustable::Constant] = &[$(super::adjustable::Constant {
            name: stringify!($name),
            meaning: &[$($meaning),+],
            unit: stringify!($unit),
            one: $unit(1 as _),
            value: $name,
            least: $unit($least),
            most: $unit($most),
        }),+];
    };
}

pub(crate) mod values;

/// How the values in `values.rs` become integers.
mod units {
    pub(super) use crate::fixed::q8;

    pub(super) const fn integer(value: i32) -> i32 {
        value
    }
}

/// The value of the constant with this name in `values.rs`, as an `i32`.
macro_rules! fitted {
    ($name:ident) => {
        cfg_select! {
            askless_fit => {
                $crate::fitted::adjustable::read($crate::fitted::values::Index::$name)
            }
            _ => { $crate::fitted::values::$name }
        }
    };
}
pub(crate) use fitted;

/// Tells the fitter of search work, in coordinates compared. In a normal build it is no code.
macro_rules! count_work {
    ($coordinates:expr) => {
        #[cfg(askless_fit)]
        $crate::fitted::adjustable::add_work($coordinates);
    };
}
pub(crate) use count_work;
