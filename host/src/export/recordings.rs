//! Where one recording ends and the next begins, as far as the cells tell.

use crate::log::{Reader, Row};

/// The columns by which an output tells apart the files, or a board's runs, that it joins.
pub(crate) const BOUNDARY_COLUMNS: [&str; 2] = ["file", "stretch_id"];

pub(super) struct Boundaries {
    /// Each boundary column's name and place, and its cell in the latest row.
    columns: Vec<(&'static str, usize, String)>,
}

impl Boundaries {
    pub(super) fn new(reader: &Reader) -> Self {
        let find = |name| {
            let place = reader.columns().iter().position(|own| own == name)?;
            Some((name, place, String::new()))
        };
        Self { columns: BOUNDARY_COLUMNS.into_iter().filter_map(find).collect() }
    }

    /// Whether the next complete row is of another task or file than the one before.
    pub(super) fn is_crossed_by(&mut self, row: &Row) -> bool {
        let mut is_crossed = row.starts_stretch();
        for (_, place, latest) in &mut self.columns {
            if let Some(cell) = row.cells().nth(*place).filter(|cell| cell != latest) {
                (*latest, is_crossed) = (cell.into(), true);
            }
        }
        is_crossed
    }

    /// The name of each boundary column that the log has, and its cell in the latest row.
    pub(super) fn cells(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.columns.iter().map(|(name, _, cell)| (*name, cell.as_str()))
    }
}
