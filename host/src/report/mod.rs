//! Self-contained HTML reports.
//!
//! A [`Page`] is one file with no script that needs no network. Whatever text it is given stays
//! text. Each command's result has a method `page` that makes one.

mod axis;
mod bars;
mod canvas;
mod curve;
mod page;
mod plot;
mod run;
mod sweep;
#[cfg(test)]
mod tests;
mod timeline;
mod tune;

pub(crate) use axis::Axis;
pub(crate) use bars::Bars;
pub use page::Page;
pub(crate) use plot::{Plot, Series};

#[doc(hidden)]
pub use crate::text::Table;
