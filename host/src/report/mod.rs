//! Self-contained HTML reports.
//!
//! A [`Page`] is one file with no script that needs no network. Whatever text it is given stays
//! text. A [`Recorder`] makes the page of a run, and a [`Sweep`] that of many settings.
//!
//! ```
//! use askless::report::{Axis, Page, Plot, Series, Table};
//!
//! let questions = Series::new("askless", [(0.01, 0.25), (0.05, 0.08)]);
//! let html = Page::new("A sweep", "A looser promise needs fewer questions.")
//!     .section("Questions")
//!     .plot(Plot::new("Asked", Axis::log("ε"), Axis::linear("asked").percent()).series(questions))
//!     .table(Table::new(["class", "samples"]).row(["<walk>", "120"]))
//!     .html()?;
//! assert!(html.contains("&lt;walk&gt;"));
//! # Ok::<(), askless::Error>(())
//! ```

mod axis;
mod canvas;
pub(crate) mod number;
mod page;
mod plot;
mod recorder;
mod run;
mod sweep;
mod table;
mod timeline;

pub use axis::Axis;
pub use page::Page;
pub use plot::{Plot, Series};
pub use recorder::{Entry, Recorder};
pub use sweep::{Curve, Sweep};
pub use table::{Bars, Table};
