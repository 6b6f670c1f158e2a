//! Probabilistic Lipschitzness (PL), counted pair by pair.
//!
//! The definitions are those of Pentina and Ben-David, *Multi-task Kernel Learning Based on
//! Probabilistic Lipschitzness*. A task is a slice of points with their classes, of any types. Two
//! points are close when their distance is strictly below the scale λ.
//!
//! ```
//! use askless::reference::lipschitz;
//!
//! let task = [(0.0, 'a'), (1.0, 'b'), (2.0, 'a'), (4.0, 'b')];
//! let distance = |a: &f64, b: &f64| (a - b).abs();
//! assert_eq!(lipschitz::pairwise(&task, 2.5, distance), Some(0.5));
//! ```

/// One task's unordered pairs of rows, at one scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pairs {
    /// All pairs.
    pub all: u64,
    /// The close pairs.
    pub close: u64,
    /// The close pairs whose classes differ.
    pub mixed: u64,
}

/// Counts a task's pairs at the scale `lambda`.
pub fn pairs<P, C: PartialEq>(
    task: &[(P, C)],
    lambda: f64,
    distance: impl Fn(&P, &P) -> f64,
) -> Pairs {
    let mut pairs = Pairs::default();
    for (row, (point, class)) in task.iter().enumerate() {
        for (earlier, earlier_class) in &task[..row] {
            let close = distance(earlier, point) < lambda;
            pairs.all += 1;
            pairs.close += u64::from(close);
            pairs.mixed += u64::from(close && class != earlier_class);
        }
    }
    pairs
}

/// The share of all pairs that are close and differ in class (Definition 3), if there is a pair.
pub fn pairwise<P, C: PartialEq>(
    task: &[(P, C)],
    lambda: f64,
    distance: impl Fn(&P, &P) -> f64,
) -> Option<f64> {
    let pairs = pairs(task, lambda, distance);
    share(pairs.mixed, pairs.all)
}

/// The mean of [`pairwise`] over the tasks that have a pair (Φ̂, equation 7), if any has.
pub fn multi_task<P, C: PartialEq>(
    tasks: &[impl AsRef<[(P, C)]>],
    lambda: f64,
    distance: impl Fn(&P, &P) -> f64,
) -> Option<f64> {
    let shares: Vec<f64> =
        tasks.iter().filter_map(|task| pairwise(task.as_ref(), lambda, &distance)).collect();
    (!shares.is_empty()).then(|| shares.iter().sum::<f64>() / shares.len() as f64)
}

/// The share of the close pairs that differ in class (Definition 2), if any pair is close.
///
/// This ratio does not bound the error of a nearest-neighbour classifier.
pub fn conditional<P, C: PartialEq>(
    task: &[(P, C)],
    lambda: f64,
    distance: impl Fn(&P, &P) -> f64,
) -> Option<f64> {
    let pairs = pairs(task, lambda, distance);
    share(pairs.mixed, pairs.close)
}

/// The share of points close to a point of another class (Definition 1), if there is a point.
///
/// A sample can miss such neighbours, so on average this is below the distribution's value.
pub fn unary<P, C: PartialEq>(
    task: &[(P, C)],
    lambda: f64,
    distance: impl Fn(&P, &P) -> f64,
) -> Option<f64> {
    let exposed = task.iter().filter(|(point, class)| {
        task.iter().any(|(other, its_class)| class != its_class && distance(point, other) < lambda)
    });
    share(exposed.count() as u64, task.len() as u64)
}

/// The size of a cover of `points` by sets of diameter below `lambda` (r(λ) in Theorem 6).
///
/// Each point joins the first set whose members are all close to it, so the smallest cover may be
/// smaller. It covers the sample alone; the distribution may need more sets.
pub fn cover_number<P>(points: &[P], lambda: f64, distance: impl Fn(&P, &P) -> f64) -> usize {
    let mut sets: Vec<Vec<&P>> = Vec::new();
    for point in points {
        let is_close = |member: &&P| distance(member, point) < lambda;
        match sets.iter_mut().find(|set| set.iter().all(is_close)) {
            Some(set) => set.push(point),
            None => sets.push(vec![point]),
        }
    }
    sets.len()
}

fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
