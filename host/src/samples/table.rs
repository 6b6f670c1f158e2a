//! Samples in memory.

use askless_core::pipeline::{Range, Scaler};

use super::RangeFinder;
use crate::{
    Error, Result,
    log::{ClassId, MAX_FEATURES},
};

/// A sample without the text of its row.
#[derive(Clone, Copy)]
pub(crate) struct SampleView<'a> {
    pub(crate) features: &'a [f32],
    /// With its name.
    pub(crate) class: Option<(ClassId, &'a str)>,
    pub(crate) task: usize,
    pub(crate) row: u64,
}

/// Samples in memory, in order. An index past [`len`](Self::len) panics, as with a slice.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    feature_names: Vec<String>,
    class_names: Vec<String>,
    task_names: Vec<String>,
    values: Vec<f32>,
    entries: Vec<SampleInfo>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct SampleInfo {
    row: u64,
    task: u32,
    class: Option<ClassId>,
}

impl Table {
    /// A table of one task, from each sample's features and class. Features are named `x0`, `x1`
    /// and so on, and classes by their numbers.
    ///
    /// ```
    /// use askless::samples::Table;
    ///
    /// let table = Table::from_samples([([0.0, 1.0], 0), ([0.5, 0.2], 1)])?;
    /// assert_eq!((table.len(), table.features(1)), (2, &[0.5, 0.2][..]));
    /// # Ok::<(), askless::Error>(())
    /// ```
    pub fn from_samples<F: AsRef<[f32]>>(
        samples: impl IntoIterator<Item = (F, u8)>,
    ) -> Result<Self> {
        Self::from_tasks([samples])
    }

    /// The same for several tasks, one after the other, which are named by their numbers from 0.
    pub fn from_tasks<F: AsRef<[f32]>>(
        tasks: impl IntoIterator<Item = impl IntoIterator<Item = (F, u8)>>,
    ) -> Result<Self> {
        let (mut values, mut entries, mut task_names) = (Vec::new(), Vec::new(), Vec::new());
        let (mut width, mut classes) = (None, 0);
        for (task, samples) in (0_u32..).zip(tasks) {
            task_names.push(task.to_string());
            for (features, class) in samples {
                let (features, row) = (features.as_ref(), entries.len() as u64 + 1);
                let width = *width.get_or_insert(features.len());
                if features.len() != width || !features.iter().all(|value| value.is_finite()) {
                    return Err(Error::input(format!("sample {row} needs {width} finite values")));
                }
                values.extend_from_slice(features);
                entries.push(SampleInfo { row, task, class: Some(ClassId::new(class)) });
                classes = classes.max(usize::from(class) + 1);
            }
        }
        let width = width.filter(|width| (1..=MAX_FEATURES).contains(width)).ok_or_else(|| {
            Error::input(format!("a table needs a sample, of 1 to {MAX_FEATURES} features"))
        })?;
        let feature_names = (0..width).map(|feature| format!("x{feature}")).collect();
        let class_names = (0..classes).map(|class| class.to_string()).collect();
        Ok(Self { feature_names, class_names, task_names, values, entries })
    }

    /// No samples yet. Once they have been pushed, it needs the [names](Self::with_names).
    pub(super) fn empty(feature_names: &[String]) -> Self {
        let (class_names, task_names, values, entries) = Default::default();
        Self { feature_names: feature_names.to_vec(), class_names, task_names, values, entries }
    }

    pub(super) fn push(&mut self, SampleView { features, class, task, row }: SampleView) {
        self.values.extend_from_slice(features);
        self.entries.push(SampleInfo {
            row,
            task: task as u32,
            class: class.map(|(class, _)| class),
        });
    }

    pub(super) fn with_names(self, classes: &[String], tasks: &[String]) -> Self {
        Self { class_names: classes.to_vec(), task_names: tasks.to_vec(), ..self }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.values) + size_of_val(&*self.entries)
    }

    pub(crate) fn view(&self, index: usize) -> SampleView<'_> {
        let SampleInfo { row, task, class } = self.entries[index];
        let class = class.map(|class| (class, self.class_names[class.index()].as_str()));
        SampleView { features: self.features(index), class, task: task as usize, row }
    }

    /// The number of samples.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none, which only a subset can bring about.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.feature_names.len()
    }

    /// The name of each feature.
    pub fn feature_names(&self) -> &[String] {
        &self.feature_names
    }

    /// The name of each class, by [`ClassId::index`].
    pub fn class_names(&self) -> &[String] {
        &self.class_names
    }

    /// The name of each task.
    pub fn task_names(&self) -> &[String] {
        &self.task_names
    }

    /// A sample's features.
    pub fn features(&self, index: usize) -> &[f32] {
        &self.values[index * self.width()..][..self.width()]
    }

    /// A sample's class, if it has a label.
    pub fn class(&self, index: usize) -> Option<ClassId> {
        self.entries[index].class
    }

    /// A sample's task.
    pub fn task(&self, index: usize) -> usize {
        self.entries[index].task as usize
    }

    /// The number of a sample's row in the log, from 1.
    pub fn row(&self, index: usize) -> u64 {
        self.entries[index].row
    }

    /// Each sample's features and class.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[f32], Option<ClassId>)> {
        self.values.chunks_exact(self.width()).zip(self.entries.iter().map(|entry| entry.class))
    }

    /// The samples at these indices, in this order. Classes and tasks keep their numbers.
    pub fn subset(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        let mut subset = Self::empty(&self.feature_names);
        indices.into_iter().for_each(|index| subset.push(self.view(index)));
        subset.with_names(&self.class_names, &self.task_names)
    }

    /// The same samples with only these features, in this order.
    ///
    /// # Panics
    /// If `features` is empty.
    pub fn select(&self, features: &[usize]) -> Self {
        assert!(!features.is_empty(), "a table needs a feature");
        let chosen = self.iter().flat_map(|(all, _)| features.iter().map(|&feature| all[feature]));
        let names: Vec<_> = features.iter().map(|&it| self.feature_names[it].clone()).collect();
        Self { values: chosen.collect(), entries: self.entries.clone(), ..Self::empty(&names) }
            .with_names(&self.class_names, &self.task_names)
    }

    /// The samples that have a label.
    pub fn labelled(&self) -> Self {
        self.subset((0..self.len()).filter(|&index| self.class(index).is_some()))
    }

    /// The indices of each task's samples, for every task that has some.
    pub fn task_indices(&self) -> Vec<Vec<usize>> {
        let mut tasks = vec![Vec::new(); self.task_names.len()];
        (0..self.len()).for_each(|index| tasks[self.task(index)].push(index));
        tasks.retain(|indices| !indices.is_empty());
        tasks
    }

    /// The number of samples in each task, by its number.
    pub(crate) fn task_sizes(&self) -> Vec<u64> {
        let mut sizes = vec![0; self.task_names.len()];
        self.entries.iter().for_each(|entry| sizes[entry.task as usize] += 1);
        sizes
    }

    /// A table for every task that has samples.
    pub fn tasks(&self) -> Vec<Self> {
        self.task_indices().into_iter().map(|indices| self.subset(indices)).collect()
    }

    /// Each feature's range, the same as a pass over the log finds.
    pub fn ranges(&self) -> Vec<Range> {
        let mut finder = RangeFinder::new(self.width());
        self.iter().for_each(|(features, _)| finder.add(features));
        finder.ranges()
    }

    /// The samples as the core sees them under these ranges.
    pub fn points(&self, ranges: &[Range]) -> Result<Points> {
        let mut scaler = Scaler::new(ranges)?;
        let mut bytes = vec![0; self.values.len()];
        for ((features, _), point) in self.iter().zip(bytes.chunks_exact_mut(self.width())) {
            scaler.scale(features, point)?;
        }
        Ok(Points { bytes, width: self.width(), clipped: scaler.clipped() })
    }
}

/// A table's samples, scaled to one byte for each feature.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Points {
    bytes: Vec<u8>,
    width: usize,
    clipped: u64,
}

impl Points {
    /// Points of `width` coordinates, one after the other.
    pub fn new(bytes: Vec<u8>, width: usize) -> Result<Self> {
        if !(1..=MAX_FEATURES).contains(&width) || !bytes.len().is_multiple_of(width) {
            return Err(Error::input(format!(
                "points need the same 1 to {MAX_FEATURES} coordinates each"
            )));
        }
        Ok(Self { bytes, width, clipped: 0 })
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.bytes.len() / self.width
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// The number of coordinates in a point.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The point of the sample at `index`.
    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.width..][..self.width]
    }

    /// Each point.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.bytes.chunks_exact(self.width)
    }

    /// All points, one after the other.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// How many values were out of range.
    pub fn clipped(&self) -> u64 {
        self.clipped
    }
}
