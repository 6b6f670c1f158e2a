//! A log as feature vectors: a stream in constant memory, or a [`Table`], and their ranges.
//!
//! ```
//! use askless::{log::{ReadOptions, Source}, samples::Log};
//!
//! let source = Source::bytes("door.csv", "tilt,label\n1.5,open\n0.25,shut\n".as_bytes());
//! let mut log = Log::new(source, ReadOptions::default(), None);
//! let ranges = log.samples()?.ranges()?;
//! let table = log.samples()?.table()?;
//! assert_eq!(table.points(&ranges)?.as_bytes(), [255, 0]);
//! # Ok::<(), askless::Error>(())
//! ```

mod feature_set;
mod label_at;
mod middles;
mod passes;
mod ranges;
mod readings;
mod stream;
mod table;

pub use feature_set::{Bands, FeatureSet};
pub(crate) use feature_set::{feature_names, key as feature_key};
pub use label_at::LabelAt;
pub use passes::Log;
pub use ranges::RangeFinder;
#[doc(hidden)]
pub use ranges::clipping;
pub(crate) use stream::Place;
pub use stream::{Sample, Samples};
pub(crate) use table::SampleView;
pub use table::{Points, Table};
