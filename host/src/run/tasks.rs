//! Where each task ends, and whether the labelers of those that overlap fit in memory.

use std::hint::black_box;

use crate::{
    Error, Result,
    text::{bytes, several},
};

/// What is left for the rest of the run, in bytes.
const HEADROOM: usize = 16 << 20;

/// For each task, the numbers of its first and its last sample in the stream.
#[derive(Default)]
pub(super) struct TaskSpans {
    spans: Vec<Option<(u64, u64)>>,
    samples: u64,
}

impl TaskSpans {
    /// Takes the task of the next sample.
    pub(super) fn add(&mut self, task: usize) {
        self.spans.resize(self.spans.len().max(task + 1), None);
        self.spans[task].get_or_insert((self.samples, 0)).1 = self.samples;
        self.samples += 1;
    }

    /// Whether the task is known to have ended once so many `samples` have passed.
    pub(super) fn has_ended(&self, task: usize, samples: u64) -> bool {
        matches!(self.spans.get(task), Some(&Some((_, last))) if last < samples)
    }

    /// The most tasks that have begun and not ended at one time.
    pub(super) fn most_at_once(&self) -> usize {
        let (mut firsts, mut lasts): (Vec<u64>, Vec<u64>) =
            self.spans.iter().flatten().copied().unzip();
        firsts.sort_unstable();
        lasts.sort_unstable();
        let open = |(first, begun): (u64, usize)| begun - lasts.partition_point(|&it| it < first);
        firsts.into_iter().zip(1..).map(open).max().unwrap_or(0)
    }
}

/// Refuses `more` labelers of `each` bytes, beside those that are `held`, unless the system grants
/// their memory. An allocation that fails later would abort the program.
pub(super) fn check_room(held: usize, more: usize, each: usize) -> Result<()> {
    let mut trial = Vec::<u8>::new();
    let granted = trial.try_reserve_exact(more.saturating_mul(each).saturating_add(HEADROOM));
    black_box(&trial);
    granted.map_err(|_| {
        Error::input(format!(
            "--per-task needs {} of {} at once, and there is not that much memory; lower --memory, \
             or give a file in which each task's rows stand together",
            several((held + more) as u64, "labeler"),
            bytes(each as f64),
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_tasks_that_overlap_count_together() {
        for (tasks, most) in [(&[0, 0, 1, 3][..], 1), (&[0, 1, 0, 2, 2], 2), (&[2, 1, 0, 1, 2], 3)]
        {
            let mut spans = TaskSpans::default();
            tasks.iter().for_each(|&task| spans.add(task));
            assert_eq!(spans.most_at_once(), most);
        }
    }
}
