//! Finding a column by its name or its number.

use super::{Resolver, Result};
use crate::{
    log::{
        Origin,
        names::{column_key, is_unnamed, place_of_unnamed},
        note::list,
    },
    text::excerpt,
};

impl Resolver<'_> {
    /// The column with this name, or failing that with this name spelt another way.
    pub(super) fn find(&self, name: &str) -> Result<Option<usize>> {
        if let Some(exact) = self.names.iter().position(|own| own == name) {
            return Ok(Some(exact));
        }
        let key = column_key(name);
        let mut alike =
            (0..self.names.len()).filter(|&column| column_key(&self.names[column]) == key);
        match (alike.next(), alike.next()) {
            (Some(one), Some(other)) => Err(format!(
                "columns {} and {} are both named \"{}\"; rename one of them",
                one + 1,
                other + 1,
                excerpt(name)
            )),
            (found, _) => Ok(found),
        }
    }

    /// The column that a flag gives by name or by number.
    pub(super) fn require(&self, flag: &str, name: &str) -> Result<usize> {
        let unnamed = place_of_unnamed(name).filter(|_| self.table.header.is_none());
        let place = name.parse().ok().and_then(|number: usize| number.checked_sub(1)).or(unnamed);
        self.find(name)?.or(place.and_then(|place| self.at(place))).ok_or_else(|| {
            format!(
                "there is no column \"{}\", which {flag} names; {}",
                excerpt(name),
                self.choice()
            )
        })
    }

    /// What became of the file's own column at this place, unless it held several numbers.
    pub(super) fn at(&self, place: usize) -> Option<usize> {
        let mut own = (0..self.places.len()).filter(|&column| self.places[column] == place);
        let numbers = own.clone().filter(|&column| !self.stats[column].is_text());
        own.next_back().filter(|_| numbers.count() < 2)
    }

    pub(super) fn choice(&self) -> String {
        match self.table.header.is_none() && self.names.iter().all(|name| is_unnamed(name)) {
            false => format!("the columns are {}", list(&self.names)),
            true => format!("with no header, columns go by number, from 1 to {}", self.names.len()),
        }
    }

    pub(super) fn ignored(&self) -> Result<Vec<usize>> {
        let columns = self.options.ignore.iter().map(|name| self.require("--ignore", name));
        columns.filter(|column| column.is_ok() || self.context.first.is_none()).collect()
    }

    pub(super) fn added(&self) -> Result<Option<[usize; 2]>> {
        let pair = self.find("assigned")?.zip(self.find("source")?).map(<[usize; 2]>::from);
        let first = self.table.rows.first();
        Ok(pair.filter(|&[_, source]| {
            first.is_some_and(|row| Origin::parse(row.get(source)).is_some())
        }))
    }
}
