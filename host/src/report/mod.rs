//! Self-contained HTML reports.
//!
//! A [`Page`] is one file with no script that needs no network. Whatever text it is given stays
//! text. Each command's result has a method `page` that makes one.

mod axis;
mod canvas;
mod page;
mod plot;
mod recorder;
mod run;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
mod timeline;

pub(crate) use axis::Axis;
pub use page::Page;
pub(crate) use plot::{Plot, Series};
pub(crate) use recorder::{Entry, Recorder};
pub(crate) use sweep::{Curve, Sweep};
pub(crate) use table::Bars;
#[doc(hidden)]
pub use table::Table;
