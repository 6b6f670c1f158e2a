//! The fitted constants as variables of each thread. Only the fitter's build has this module.

#![allow(clippy::indexing_slicing, reason = "each array has an entry for every `Index`")]

use core::cell::Cell;

pub use super::values::CONSTANTS;
use super::values::Index;

/// A fitted constant. Its value and range are the integers that the core computes with.
#[derive(Clone, Copy, Debug)]
pub struct Constant {
    /// Its name in the generated file.
    pub name: &'static str,
    /// The lines of its doc comment.
    pub meaning: &'static [&'static str],
    /// The name of its unit in the generated file.
    pub unit: &'static str,
    /// The integer that stands for 1 in that unit.
    pub one: i32,
    /// Its value in the generated file.
    pub value: i32,
    /// The least legal value.
    pub least: i32,
    /// The greatest legal value.
    pub most: i32,
}

/// A value for each of the [`CONSTANTS`].
pub type Values = [i32; CONSTANTS.len()];

/// The values that a normal build has.
pub const COMPILED: Values = {
    let (mut values, mut index) = ([0; _], 0);
    while index < CONSTANTS.len() {
        values[index] = CONSTANTS[index].value;
        index += 1;
    }
    values
};

/// What the core did during a call of [`with_values`].
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// The work of the searches for neighbours, in coordinates compared.
    pub work: u64,
    /// Whether it read each of the [`CONSTANTS`].
    pub read: [bool; CONSTANTS.len()],
}

std::thread_local! {
    static VALUES: Cell<Values> = const { Cell::new(COMPILED) };
    static READ: Cell<[bool; CONSTANTS.len()]> = const { Cell::new([false; _]) };
    static WORK: Cell<u64> = const { Cell::new(0) };
}

/// Calls `run` with these values in force on this thread. Other threads keep their own.
pub fn with_values<T>(values: &Values, run: impl FnOnce() -> T) -> (T, Usage) {
    let (values, read, work) = (VALUES.replace(*values), READ.replace([false; _]), WORK.take());
    let result = run();
    VALUES.set(values);
    (result, Usage { work: WORK.replace(work), read: READ.replace(read) })
}

#[inline]
pub(crate) fn read(index: Index) -> i32 {
    let index = index as usize;
    READ.with(|read| read.as_array_of_cells()[index].set(true));
    VALUES.with(|values| values.as_array_of_cells()[index].get())
}

#[inline]
pub(crate) fn add_work(coordinates: usize) {
    WORK.set(WORK.get() + coordinates as u64);
}
