//! Telling a header from a title, a setting, a row of units and a row of data.

use std::collections::{HashMap, HashSet};

use super::{
    ReadOptions, Separator,
    names::column_key,
    pattern::Pattern,
    pieces::{Piece, pieces, unstamped},
    record::{Record, usual_width},
    vocabulary::Words,
};
use crate::text::number::{decimals, is_absent, is_number, split_unit, truth};

/// What the rows of data look like. Titles and settings come first and may be many, so the later
/// half of the head's lines decides.
pub(super) struct RowShape {
    pub(super) width: usize,
    /// The columns that mostly hold numbers.
    numeric: Vec<usize>,
    /// Those of them whose numbers stand amid text.
    patterns: HashMap<usize, Pattern>,
    /// The words in the other columns.
    words: HashSet<String>,
    /// Whether no row starts with a word, as a setting for each channel does.
    starts_without_word: bool,
    /// The keys of the names that only a header would hold.
    roles: Vec<String>,
    separator: Separator,
}

/// How much a line is like a header. Earlier fields count for more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct HeaderScore {
    roles: usize,
    is_not_units: bool,
    shares_no_word_with_rows: bool,
    has_distinct_cells: bool,
    has_only_words: bool,
    has_width: bool,
    names_time: bool,
    /// A title comes before the header.
    line: u64,
}

impl RowShape {
    pub(super) fn of(
        records: &[Record],
        separator: Separator,
        options: &ReadOptions,
    ) -> Option<Self> {
        let whole = match records {
            [whole @ .., last] if whole.len() > 1 && !last.complete => whole,
            _ => records,
        };
        let later = &whole[whole.len() / 2..];
        let width = Some(usual_width(later)).filter(|&width| width > 0)?;
        let (mut numeric, mut words) = (Vec::new(), HashSet::new());
        let mut patterns = HashMap::new();
        for column in 0..width {
            let cells = later.iter().filter(|row| row.len() == width).map(|row| row.get(column));
            let (numbers, others): (Vec<&str>, Vec<&str>) =
                cells.filter(|cell| !is_absent(cell)).partition(|cell| is_value(cell));
            if numbers.len() >= others.len().max(1) {
                numeric.push(column);
                continue;
            }
            let pattern = Pattern::of(others.iter().copied()).filter(|it| it.numbers() > 0);
            patterns.extend(pattern.map(|pattern| (column, pattern)));
            words.extend(others.into_iter().map(String::from));
        }
        patterns.retain(|_, pattern| numeric.is_empty() || !pattern.may_be_names);
        numeric.extend(patterns.keys());
        numeric.sort_unstable();
        let starts_without_word =
            !later.iter().any(|row| row.get(0).starts_with(char::is_alphabetic));
        let named = options
            .label
            .iter()
            .chain(&options.task)
            .chain(&options.features)
            .chain(&options.ignore);
        let named = named.map(String::as_str).chain(["label", "task", "timestamp"]);
        let roles = named.filter(|name| !is_number(name)).map(column_key).collect();
        Some(Self { width, numeric, patterns, words, starts_without_word, roles, separator })
    }

    /// The header, and the index of the first row of data.
    pub(super) fn locate(
        &self,
        records: &[Record],
        comments: &[Record],
    ) -> (Option<Record>, usize) {
        let separator = self.separator;
        if counts_columns(records) {
            return (Some(records[0].clone()), 1);
        }
        let first = (0..records.len()).find(|&index| self.starts_data(records, index));
        let (above, data) = records.split_at(first.unwrap_or(records.len()));
        let candidates = above.iter().enumerate().filter(|(_, record)| self.is_header(record));
        if let Some((index, header)) =
            candidates.max_by_key(|(_, record)| self.header_score(record))
        {
            let annotations = above[index + 1..].iter().take_while(|record| {
                is_annotation(record) && record.cells().all(|cell| !self.words.contains(cell))
                    || record.is_message(self.numeric.iter().copied())
            });
            return (Some(header.uncommented(separator)), index + 1 + annotations.count());
        }
        // NumPy and gnuplot write the header as the last comment.
        let first_line = data.first().map_or(u64::MAX, |row| row.line);
        let comment = comments.iter().rfind(|comment| comment.line < first_line);
        let header = comment.map(|comment| comment.uncommented(separator)).filter(|header| {
            header.len() == self.width && self.is_header(header) && !self.is_data(header)
        });
        let damaged = above.iter().rev().take_while(|record| self.is_damaged_row(record));
        (header, above.len() - damaged.count())
    }

    fn starts_data(&self, records: &[Record], index: usize) -> bool {
        let (record, next) = (&records[index], records.get(index + 1));
        // Wavelengths head their columns with numbers: 410, 435, label.
        let is_header =
            || self.names_role(record) && next.is_some_and(|next| !self.names_role(next));
        // A setting such as "Rate,50" has the header below it, not above.
        let is_setting = || {
            self.patterns.is_empty()
                && next.is_some_and(|next| !self.is_data(next) && self.is_header(next))
                && !records[..index].last().is_some_and(|before| self.is_header(before))
        };
        // So has one for each channel, though not at once.
        let is_named = || {
            self.starts_without_word
                && record.get(0).starts_with(char::is_alphabetic)
                && records[index..]
                    .iter()
                    .take(40)
                    .any(|it| !self.is_data(it) && self.is_header(it))
        };
        self.is_data(record) && !is_named() && !is_header() && !is_setting()
    }

    fn is_data(&self, record: &Record) -> bool {
        let numbers = self.numeric.iter().filter(|&&column| self.fits(record, column));
        record.len() >= self.width && 2 * numbers.count() > self.numeric.len()
    }

    fn fits(&self, record: &Record, column: usize) -> bool {
        let cell = record.get(column);
        self.patterns.get(&column).map_or_else(|| is_value(cell), |pattern| pattern.fits(cell))
    }

    /// Whether the row has just its cells, and no text in place of a number.
    pub(super) fn is_whole(&self, record: &Record) -> bool {
        let is_sound = |&column: &usize| self.fits(record, column) || is_absent(record.get(column));
        !self.numeric.is_empty() && record.len() == self.width && self.numeric.iter().all(is_sound)
    }

    /// Whether one of the lines above the header is an earlier form of it, with rows of its own.
    pub(super) fn has_earlier_header(&self, above: &[Record], header: &Record) -> bool {
        above.windows(2).any(|pair| {
            pair[1].line < header.line
                && shares_names(&pair[0], header)
                && self.roles_in(&pair[0]) >= self.roles_in(header)
                && is_like_a_row(&pair[1])
        })
    }

    fn is_damaged_row(&self, record: &Record) -> bool {
        let is_full = record.len() == self.width && record.filled_len() == self.width;
        record.cells().all(|cell| is_absent(cell) || is_number(cell))
            || is_full && record.cells().any(is_number) && !self.is_banner(record)
    }

    fn names_role(&self, record: &Record) -> bool {
        self.roles_in(record) > 0
    }

    fn roles_in(&self, record: &Record) -> usize {
        let names = record.cells().filter(|cell| !is_number(cell));
        names.filter(|cell| self.roles.contains(&column_key(unstamped(cell)))).count()
    }

    /// Whether the line could be the header. That of R's row names is one cell short.
    fn is_header(&self, record: &Record) -> bool {
        if record.len() > 1 && self.names_role(record) {
            return 2 * record.filled_len() >= self.width.min(8);
        }
        let is_word =
            |cell: &&str| cell.contains(char::is_alphabetic) || !cell.contains(char::is_numeric);
        let words = record
            .cells()
            .filter(|cell| !is_absent(cell) && !is_number(cell))
            .filter(is_word)
            .count();
        let is_title = record.len() == 1 && self.width > 1;
        let is_wide_enough = record.len() + 1 >= self.width;
        // Rows may leave off their empty cells at the end, but a title has many more words.
        let is_narrow_enough = record.filled_len() <= self.width + 1;
        let is_wordy = 2 * words > self.numeric.len().max(self.width.saturating_sub(2));
        !is_title && is_wide_enough && is_narrow_enough && is_wordy && !self.is_banner(record)
    }

    /// Whether the line is a sentence or a list of settings, which may have a header's commas.
    fn is_banner(&self, record: &Record) -> bool {
        let cells = || record.cells().map(unstamped);
        let (line, phrases) = (unstamped(record.written()), cells().filter(|it| it.contains(' ')));
        let is_spaced = self.separator == Separator::Space
            || line.contains(", ")
            || 2 * phrases.count() >= record.len();
        let is_sentence = is_spaced && Words::of(line).is_message()
            || self.separator == Separator::Space && line.contains(": ") && !line.ends_with(':')
            || cells().any(|cell| cell.ends_with('!') || cell.ends_with("..."));
        // Names that hold numbers differ in those, as "band 5 Hz" and "band 9 Hz" do.
        let settings: HashSet<&str> = cells().filter_map(setting).collect();
        is_sentence || 2 * settings.len() > record.len()
    }

    fn header_score(&self, record: &Record) -> HeaderScore {
        let mut seen = HashSet::new();
        HeaderScore {
            roles: self.roles_in(record),
            is_not_units: !is_annotation(record),
            shares_no_word_with_rows: record.cells().all(|cell| !self.words.contains(cell)),
            has_distinct_cells: record.cells().all(|cell| cell.is_empty() || seen.insert(cell)),
            has_only_words: record
                .cells()
                .all(|cell| !unstamped(cell).starts_with(|c: char| c.is_ascii_digit())),
            has_width: record.len() == self.width,
            names_time: self.width > 1 && record.cells().any(|cell| Words::of(cell).names_time()),
            line: record.line,
        }
    }

    /// A serial port is opened in mid-line. That shows in missing cells, or in a first number that
    /// lacks the form which all those below it have.
    pub(super) fn starts_cut(&self, rows: &[Record]) -> bool {
        const LEAST_ROWS: usize = 8;
        let [first, rest @ ..] = rows else { return false };
        let whole = || rest.iter().filter(|row| row.len() == self.width).map(|row| row.get(0));
        if rest.is_empty() || self.numeric.first() != Some(&0) {
            return false;
        } else if first.len() < self.width {
            return true;
        } else if self.patterns.contains_key(&0) {
            return !self.fits(first, 0);
        } else if !is_value(first.get(0)) {
            return !first.get(0).contains(|c: char| c.is_ascii_alphabetic() && c != 'e');
        }
        let form = |cell: &str| (decimals(cell), cell.starts_with('.'));
        let usual = form(rest[0].get(0));
        whole().count() >= LEAST_ROWS
            && whole().all(|cell| form(cell) == usual)
            && (usual.0 > 1 && decimals(first.get(0)) == 0
                || !usual.1 && first.get(0).starts_with('.'))
    }
}

fn is_value(cell: &str) -> bool {
    split_unit(cell).is_some() || truth(cell).is_some()
}

/// The name in `rate=50` or `range 4 g`.
fn setting(cell: &str) -> Option<&str> {
    let (name, value) = cell.split_at(cell.find([':', '=']).or_else(|| {
        pieces(cell, b'.')
            .find(|(piece, _)| *piece == Piece::Number)
            .map(|(_, number)| number.start)
    })?);
    // A lone digit numbers a sensor, and brackets hold its range or its serial number.
    let is_amount = name.ends_with(' ') && value.len() > 1 && value.split(' ').count() < 3;
    let is_assigned = value.starts_with([':', '=']) && value.len() > 1;
    let is_setting = (is_assigned || is_amount) && !cell.contains([')', ']']);
    (is_setting && name.starts_with(char::is_alphabetic)).then_some(name)
}

/// Whether most of the names of the shorter line are in the other too.
pub(super) fn shares_names(one: &Record, other: &Record) -> bool {
    let names = |record: &Record| -> HashSet<String> {
        let cells = record.cells().map(unstamped);
        cells.filter(|cell| !is_absent(cell) && !is_value(cell)).map(column_key).collect()
    };
    let shared = names(one).intersection(&names(other)).count();
    2 * shared > one.filled_len().min(other.filled_len()) && 2 * shared >= one.filled_len()
}

/// Whether a line is mostly numbers, and no setting with its name in front.
pub(super) fn is_like_a_row(record: &Record) -> bool {
    let numbers = record.cells().map(unstamped).filter(|cell| is_value(cell)).count();
    2 * numbers >= record.filled_len().max(1)
        && (!record.get(0).starts_with(char::is_alphabetic) || numbers > 2)
}

/// A data frame without names heads its columns 0, 1, 2.
fn counts_columns(records: &[Record]) -> bool {
    let [first, second, ..] = records else { return false };
    let names = first.cells().skip_while(|cell| cell.is_empty());
    first.len() > 2
        && names.enumerate().all(|(index, cell)| cell == index.to_string())
        && second.cells().any(|cell| decimals(cell) > 0)
}

/// A row of units, or a rule, under the header.
fn is_annotation(record: &Record) -> bool {
    let is_unit = |cell: &str| {
        cell.starts_with(['(', '[', '°'])
            || cell.contains('^') && cell.len() < 9
            || Words::of(cell).is_unit()
            || split_unit(&format!("1 {cell}")).is_some_and(|(_, unit)| unit == cell)
            || cell.len() > 1 && cell.chars().all(|c| "-=:+".contains(c))
    };
    let filled = || record.cells().filter(|cell| !matches!(*cell, "" | "-"));
    !record.cells().any(is_number)
        && (filled().count() == 0
            || 2 * filled().filter(|cell| is_unit(cell)).count() > filled().count())
}
