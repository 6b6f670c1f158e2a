//! A log that is numbers in memory, and never was text.

use std::sync::Arc;

use super::{ClassId, Labels, MAX_FEATURES, Names, ReadOptions, Row, row::RowState};
use crate::{Error, Result, text::excerpt};

/// Rows that are in memory already, such as a binding's arrays. As a [`Source`](super::Source) they
/// go wherever a file's do.
pub struct Frame {
    columns: Vec<String>,
    values: Vec<f32>,
    classes: Vec<String>,
    /// Empty, or an entry for each row.
    labels: Vec<Option<ClassId>>,
    tasks: Vec<String>,
    /// Likewise.
    task_of_row: Vec<u32>,
}

impl Frame {
    /// One task without labels. `values` has whole rows, one after the other.
    pub fn new(columns: Vec<String>, values: Vec<f32>) -> Result<Self> {
        let width = columns.len();
        if !(1..=MAX_FEATURES).contains(&width) {
            return Err(Error::input(format!("give 1 to {MAX_FEATURES} columns, not {width}")));
        } else if values.is_empty() || !values.len().is_multiple_of(width) {
            return Err(Error::input("give at least one row, and a value for each column"));
        }
        // Without an early exit, the usual case is checked with vector instructions.
        if !values.iter().fold(true, |all, value| all & value.is_finite()) {
            let at = values.iter().take_while(|value| value.is_finite()).count();
            return Err(Error::input(format!(
                "row {} (from 0), column \"{}\": {} is not a finite 32-bit float",
                at / width,
                excerpt(&columns[at % width]),
                values[at]
            )));
        }
        let (classes, labels, task_of_row) = Default::default();
        Ok(Self { columns, values, classes, labels, tasks: vec!["0".into()], task_of_row })
    }

    /// The same with each row's label, as its place among the `names`. Any other number means none.
    pub fn with_labels(mut self, names: &[String], codes: &[i32]) -> Result<Self> {
        let class = |number: Option<usize>| number.map(|it| ClassId::new(it as u8));
        (self.classes, self.labels) = self.number(Names::classes(), names, codes, class)?;
        Ok(self)
    }

    /// The same for each row's task.
    pub fn with_tasks(mut self, names: &[String], codes: &[i32]) -> Result<Self> {
        let (names, tasks) =
            self.number(Names::tasks(), names, codes, |it| it.map(|it| it as u32))?;
        let tasks: Option<_> = tasks.into_iter().collect();
        self.task_of_row = tasks.ok_or_else(|| Error::input("every row needs a task"))?;
        Ok(Self { tasks: names, ..self })
    }

    /// Numbers the names in order of appearance, as a file's are.
    fn number<T>(
        &self,
        mut met: Names,
        names: &[String],
        codes: &[i32],
        entry: impl Fn(Option<usize>) -> T,
    ) -> Result<(Vec<String>, Vec<T>)> {
        if codes.len() != self.rows() {
            let (codes, rows) = (codes.len(), self.rows());
            return Err(Error::input(format!("there are {codes} entries for {rows} rows")));
        }
        let (mut numbers, mut entries) = (vec![None; names.len()], Vec::with_capacity(codes.len()));
        for code in codes.iter().map(|&code| usize::try_from(code).unwrap_or(usize::MAX)) {
            if let Some(new @ None) = numbers.get_mut(code) {
                *new = Some(met.number(&names[code]).map_err(Error::input)?);
            }
            entries.push(entry(numbers.get(code).copied().flatten()));
        }
        Ok((met.as_slice().to_vec(), entries))
    }

    fn rows(&self) -> usize {
        self.values.len() / self.columns.len()
    }

    pub(super) fn bytes(&self) -> u64 {
        size_of_val(&*self.values) as u64
    }
}

/// One pass over a frame. It knows every class and task from the start.
pub(super) struct FrameCursor {
    frame: Arc<Frame>,
    /// The rows so far.
    rows: usize,
}

impl FrameCursor {
    /// Whoever made the frame has chosen its columns, so `options` can only agree with them.
    pub(super) fn open(frame: &Arc<Frame>, options: &ReadOptions) -> Result<Self> {
        if !options.features.is_empty() && options.features != frame.columns {
            let wanted = super::list(&options.features);
            return Err(Error::input(format!("the columns must be {wanted}, in that order")));
        }
        let labelled = frame.labels.iter().take_while(|label| label.is_some()).count();
        if options.labels == Labels::Required && labelled < frame.rows() {
            return Err(Error::input(format!(
                "row {labelled} (from 0) has no label, and a replay needs them all"
            )));
        }
        Ok(Self { frame: Arc::clone(frame), rows: 0 })
    }

    pub(super) fn features(&self) -> &[String] {
        &self.frame.columns
    }

    pub(super) fn classes(&self) -> &[String] {
        &self.frame.classes
    }

    pub(super) fn tasks(&self) -> &[String] {
        &self.frame.tasks
    }

    pub(super) fn bytes_read(&self) -> u64 {
        (self.rows * self.frame.columns.len() * size_of::<f32>()) as u64
    }

    pub(super) fn rows(&self) -> u64 {
        self.rows as u64
    }

    #[inline]
    pub(super) fn advance(&mut self) -> Option<RowState> {
        let Frame { columns, values, task_of_row: tasks, .. } = &*self.frame;
        let next = Some(self.rows).filter(|row| row * columns.len() < values.len())?;
        self.rows += 1;
        let starts_stretch = next == 0 || tasks.get(next) != tasks.get(next - 1);
        Some(RowState { usable: true, starts_stretch })
    }

    #[inline]
    pub(super) fn row(&self, state: RowState) -> Row<'_> {
        let Frame { columns, values, classes, labels, task_of_row, .. } = &*self.frame;
        let index = self.rows - 1;
        let class = labels.get(index).copied().flatten();
        Row {
            number: self.rows(),
            values: Some(&values[index * columns.len()..][..columns.len()]),
            class: class.map(|class| (class, classes[class.index()].as_str())),
            task: task_of_row.get(index).map_or(0, |&task| task as usize),
            starts_stretch: state.starts_stretch,
            text: None,
        }
    }
}
