//! What can be wrong with a row, and how the user can mend it.

use super::{
    long_form::{self, Verdict},
    part::Part,
    record::Record,
};
use crate::{
    Error,
    text::{excerpt, several},
};

/// Each holds the column at fault, if one is.
pub(super) enum Flaw {
    Width,
    Number(usize),
    Ambiguous(usize),
    NoLabel(Option<usize>),
    /// One class or task too many, or too long a name.
    Limit(Option<usize>, String),
    /// A column that was left out has turned to numbers.
    StartedLate(usize),
    /// A column that says what a row holds has had this value so far, and now has another.
    OtherQuantity(usize, String),
    OtherHeader,
    StrayQuote,
}

impl Flaw {
    pub(super) fn place(&self, part: &Part, record: &Record) -> String {
        match *self {
            Self::Number(column)
            | Self::Ambiguous(column)
            | Self::StartedLate(column)
            | Self::NoLabel(Some(column))
            | Self::Limit(Some(column), _) => part.cell(record, column),
            _ => part.place(record),
        }
    }

    pub(super) fn error(&self, part: &Part, record: &Record) -> Error {
        let name = |column: usize| excerpt(&part.columns.names[column]);
        let problem = match *self {
            Self::Width | Self::Number(_) if record.written().contains('\0') => {
                "NUL bytes stand in the row, as where a memory card lost power; mend the line, \
                 or leave out such rows with --missing skip"
                    .into()
            }
            Self::Width if part.is_made && record.len() > part.most_width => format!(
                "{}; mend the line, or leave out such rows with --missing skip",
                excerpt(record.get(record.len() - 1))
            ),
            Self::Width => {
                let (found, expected) = (record.len(), part.columns.names.len());
                let lack = match part.columns.names.get(found) {
                    Some(_) => format!(", so column {} ({}) is missing", found + 1, name(found)),
                    None => format!(", so column {} has no name", expected + 1),
                };
                format!(
                    "the row has {} and the table {expected}{lack}; \
                     mend the line, or leave out such rows with --missing skip",
                    several(found as u64, "cell")
                )
            }
            Self::Number(column) if record.is_misfit => format!(
                "\"{}\" lacks the text that the other rows have around their numbers; mend it, leave \
                 out such rows with --missing skip, or leave out the column with --ignore \"{}\"",
                excerpt(record.written()),
                name(column)
            ),
            Self::Number(column) => {
                let what = match record.get(column) {
                    "" => "the cell is empty".into(),
                    cell if fast_float2::parse::<f64, _>(cell).is_ok_and(f64::is_finite) => {
                        format!("{} is too large for a 32-bit float", excerpt(cell))
                    }
                    cell => format!("\"{}\" is not a finite number", excerpt(cell)),
                };
                format!(
                    "{what}; mend it, leave out such rows with --missing skip, use the last value \
                     with --missing hold, or leave out the column with --ignore \"{}\"",
                    name(column)
                )
            }
            Self::Ambiguous(column) => format!(
                "the comma in \"{}\" may mark decimals or thousands; \
                 give --decimal comma or --decimal point",
                excerpt(record.get(column))
            ),
            Self::NoLabel(_) => "the row has no label; fill it in, leave out such rows with \
                                 --missing skip, or label them with `askless label`"
                .into(),
            Self::Limit(_, ref limit) => {
                format!("{limit}; check that --label and --task name the right columns")
            }
            Self::StartedLate(column) => format!(
                "the column holds numbers here, but had none at the top of the file; leave it out \
                 with --ignore \"{}\", or name it in --features and give --missing skip",
                name(column)
            ),
            Self::OtherQuantity(column, ref before) => long_form::describe(
                Verdict::Likely,
                &part.columns.names[column],
                [before, record.get(column)].into_iter(),
            ),
            Self::OtherHeader => format!(
                "the header changes here, to \"{}\"; split the file at this line, and give both parts",
                excerpt(record.written())
            ),
            Self::StrayQuote => format!(
                "a stray quote joins the rows from here to line {} into one; remove it, or write it as \"\"\"\"",
                record.last_line
            ),
        };
        Error::input(format!("{}: {problem}", self.place(part, record)))
    }
}
