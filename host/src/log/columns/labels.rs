//! Finding the labels where no column is named for them.

use super::{Resolver, Result};
use crate::{
    log::{Labels, Note, kind::Kind, names::column_key},
    text::excerpt,
};

impl Resolver<'_> {
    /// With no column named for them: the labels' column, or whether the file's name is the class.
    pub(super) fn find_labels(&mut self, kinds: &[(usize, Kind)]) -> Result<(Option<usize>, bool)> {
        let needed = matches!(self.options.labels, Labels::Required | Labels::Sparse);
        if let Some(first) = self.context.first {
            let column =
                first.label.map(|label| self.find(&first.names[label])).transpose()?.flatten();
            if column.is_some() || first.class_from_name || !needed {
                return Ok((column, first.class_from_name));
            }
        }
        let like_classes = |wanted: Kind| -> Vec<usize> {
            let alike =
                kinds.iter().filter(|(c, kind)| *kind == wanted && self.stats[*c].may_be_classes());
            alike.map(|&(column, _)| column).collect()
        };
        let mut words = like_classes(Kind::Text);
        if words.is_empty() && needed && self.table.header.is_none() {
            words = like_classes(Kind::Truth);
        }
        let named =
            kinds.iter().filter(|(_, kind)| *kind == Kind::Class).map(|&(column, _)| column);
        let numbers: Vec<usize> =
            like_classes(Kind::Measurement).into_iter().chain(named).collect();
        // ARFF has the class last, under any name.
        let is_last = |column: usize| self.table.is_made && column + 1 == self.names.len();
        if let [column] = &words[..]
            && (self.table.header.is_none() || is_last(*column))
            && self.options.labels != Labels::Given
        {
            let number = self.places[*column] + 1;
            self.notes.push(Note::info(format!(
                "taking column {number}, the one with words, for the labels"
            )));
            return Ok((Some(*column), false));
        }
        let is_timestamped = matches!(&*column_key(&self.names[0]), "timestamp" | "timestampms");
        let is_plain =
            words.is_empty() && (numbers.is_empty() || self.context.is_named_like_a_sample);
        if is_timestamped
            && is_plain
            && self.context.stem.is_some()
            && self.options.labels != Labels::Given
            && (needed || self.context.is_named_like_a_sample)
        {
            return Ok((None, true));
        } else if !needed {
            return Ok((None, false));
        } else if self.find("label")?.is_some() {
            return Err("--ignore leaves out the labels; name another column in --label".into());
        }
        let example = match (words.last().or(numbers.last()), &self.table.header) {
            (Some(&column), Some(_)) => {
                format!(", such as --label \"{}\"", excerpt(&self.names[column]))
            }
            (Some(column), None) => format!(", such as --label {}", self.places[*column] + 1),
            (None, _) => String::new(),
        };
        Err(format!(
            "no column is named \"label\"; {}. Name the one with the labels in --label{example}. \
             If the file's name is its class, give --label-from-name; \
             if it has no labels yet, use `askless label`",
            self.choice()
        ))
    }
}
