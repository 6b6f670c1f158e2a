//! The HTML reports.
