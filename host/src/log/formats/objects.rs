//! JSON with an object for each row: one to a line, pretty-printed, or in an array.

use std::{
    collections::{HashMap, VecDeque},
    io::{self, BufRead},
};

use super::{
    LIVE_HEAD_LINES,
    csv::Csv,
    input::Input,
    json::{Cells, Stop, is_space},
    refusal,
};
use crate::{
    log::{MAX_LINE_BYTES, spool::Bytes},
    text::excerpt,
};

/// The lines whose keys become the columns, unless they take more memory than the second.
const HEAD_LINES: usize = 1000;
const HEAD_BYTES: usize = 16 * MAX_LINE_BYTES;
/// The column for what stands before each object, such as a serial monitor's time.
const PREFIX: &str = "prefix";

#[derive(Clone, Copy)]
pub(super) enum Layout {
    /// An object to a line, so that a broken line harms no other.
    Lines,
    /// Any white space, commas and square brackets between the objects.
    Free,
}

enum Item {
    Object(Object),
    Text(String),
    Cut,
}

pub(super) struct Object {
    prefix: String,
    cells: Cells,
}

impl Object {
    /// The object that ends a line. What stands before it must not be a comment or cells of a table.
    pub(super) fn on(line: &str) -> Option<Self> {
        let (prefix, json) = line.split_at(line.find('{')?);
        if is_comment(prefix) || prefix.contains([',', ';', '\t', '|', '"', '}']) {
            return None;
        }
        let mut input = Input::new(json.trim_end_matches(',').as_bytes());
        let cells = input.value().ok().filter(|_| matches!(input.token(), Ok(None)))?;
        Some(Self { prefix: prefix.trim_end_matches([' ', '-', '>', ':']).to_owned(), cells })
    }

    fn bytes(&self) -> usize {
        let cell = |cell: &(String, String)| size_of_val(cell) + cell.0.len() + cell.1.len();
        self.prefix.len() + self.cells.iter().map(cell).sum::<usize>()
    }
}

pub(super) fn is_comment(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("//")
}

pub(super) fn open(
    mut input: Input<impl BufRead + Send + 'static>,
    layout: Layout,
    is_live: bool,
) -> io::Result<Bytes> {
    let (mut head, mut bytes) = (VecDeque::new(), 0);
    let mut wanted = if is_live { LIVE_HEAD_LINES } else { HEAD_LINES };
    while wanted > 0
        && bytes < HEAD_BYTES
        && let Some(item) = layout.next(&mut input)?
    {
        let size = match &item {
            Item::Object(object) => object.bytes(),
            Item::Text(text) => text.len(),
            Item::Cut => 0,
        };
        (wanted, bytes) = (wanted - usize::from(size > 0), bytes + size + size_of::<Item>());
        head.push_back(item);
    }
    let mut table = Table::of(head.iter().filter_map(|item| match item {
        Item::Object(object) => Some(object),
        _ => None,
    }));
    let names = table.has_prefix.then_some(PREFIX).into_iter();
    Ok(Csv::headed(names.chain(table.keys.iter().map(String::as_str))).followed_by(move |csv| {
        let item = head.pop_front().map_or_else(|| layout.next(&mut input), |it| Ok(Some(it)))?;
        item.map_or(Ok(false), |item| table.write(item, csv).map(|()| true))
    }))
}

impl Layout {
    fn next(self, input: &mut Input<impl BufRead>) -> io::Result<Option<Item>> {
        if let Self::Free = self {
            while input.take_if(|byte| is_space(byte) || b",[]".contains(&byte))?.is_some() {}
            if input.peek()? == Some(b'{') {
                return match input.value() {
                    Ok(cells) => Ok(Some(Item::Object(Object { prefix: String::new(), cells }))),
                    Err(Stop::End) => Ok(Some(Item::Cut)),
                    Err(stop) => Err(input.explain(stop)),
                };
            }
        }
        let Some(line) = input.line()? else { return Ok(None) };
        Ok(Some(match Object::on(&line.text) {
            Some(object) => Item::Object(object),
            None if is_comment(&line.text) => Item::Text(line.text),
            // The line may hold any number of objects, which must not count as one.
            None if matches!(self, Self::Free) && line.text.contains('{') => {
                input.endings -= u64::from(line.complete);
                return Err(input.explain(Stop::Syntax));
            }
            None if line.complete => Item::Text(line.text),
            None => Item::Cut,
        }))
    }
}

#[derive(Default)]
struct Table {
    has_prefix: bool,
    keys: Vec<String>,
    places: HashMap<String, usize>,
    /// The fewest keys in a row of the head.
    least_keys: usize,
    has_rows: bool,
}

impl Table {
    /// An object that shares no key with another, where others do, is a message and gives no column.
    fn of<'a>(head: impl Iterator<Item = &'a Object> + Clone) -> Self {
        let mut counts = HashMap::<&str, usize>::new();
        for (key, _) in head.clone().flat_map(|object| &object.cells) {
            *counts.entry(key).or_default() += 1;
        }
        let usual = counts.values().copied().max().unwrap_or(0).min(2);
        let mut table = Self { least_keys: usize::MAX, ..Self::default() };
        for object in head.filter(|it| it.cells.iter().any(|(key, _)| counts[&**key] >= usual)) {
            table.has_prefix |= !object.prefix.is_empty();
            table.least_keys = table.least_keys.min(object.cells.len());
            for (key, _) in &object.cells {
                if !table.places.contains_key(key) {
                    table.places.insert(key.clone(), table.keys.len());
                    table.keys.push(key.clone());
                }
            }
        }
        table
    }

    fn write(&mut self, item: Item, csv: &mut Csv) -> io::Result<()> {
        let row = match &item {
            Item::Object(object) => self.row(object)?,
            Item::Text(text) => Err(format!("not a JSON object: {}", excerpt(text))),
            Item::Cut => Err(String::new()),
        };
        self.has_rows |= row.is_ok();
        match (&item, row) {
            (_, Ok(row)) => csv.row(row),
            (Item::Cut, _) => csv.cut(),
            (Item::Text(text), _) if text.is_empty() || is_comment(text) => csv.pass_over(text),
            (_, Err(why)) if self.has_rows => csv.bad(&why),
            // Like the lines above any table.
            (_, Err(why)) => csv.pass_over(&why),
        }
        Ok(())
    }

    /// The object's cells by column, or why it is no row. It is an error if it is a row with a key
    /// to spare, since then a measurement would be lost in it and in all like it.
    fn row<'a>(&self, object: &'a Object) -> io::Result<Result<Vec<&'a str>, String>> {
        let (mut row, mut new) = (vec![None; self.keys.len()], None);
        for (key, text) in &object.cells {
            match self.places.get(key) {
                Some(&place) if row[place].replace(text.as_str()).is_some() => {
                    return Ok(Err(format!("the key \"{}\" is there twice", excerpt(key))));
                }
                None if !text.is_empty() => new = new.or(Some(key)),
                _ => {}
            }
        }
        match new.map(|key| excerpt(key)) {
            Some(key) if row.iter().flatten().count() >= self.least_keys => Err(refusal(format!(
                "the key \"{key}\" first appears below the objects that gave the columns; \
                 put it into the first object too, with null for its value"
            ))),
            Some(key) => Ok(Err(format!("an object of another kind, with the key \"{key}\""))),
            None if !self.has_prefix && !object.prefix.is_empty() => {
                Ok(Err(format!("text before the object: {}", excerpt(&object.prefix))))
            }
            None => {
                let prefix = self.has_prefix.then_some(object.prefix.as_str()).into_iter();
                Ok(Ok(prefix.chain(row.into_iter().map(Option::unwrap_or_default)).collect()))
            }
        }
    }
}
