//! Windows, tables and ranges.

use askless::samples::{Log, RangeFinder, Table, clipping};
use askless_core::pipeline::{Range, WindowShape};

use super::*;

fn windowed(text: &str, length: u16, hop: u16) -> Result<Table> {
    Log::new(source(text), options(|_| {}), Some(WindowShape { length, hop })).samples()?.table()
}

fn range(count: usize, value: impl Fn(usize) -> f32) -> (f32, f32) {
    let mut finder = RangeFinder::new(1);
    (0..count).for_each(|n| finder.add(&[value(n)]));
    (finder.ranges()[0].lo, finder.ranges()[0].hi)
}

#[test]
fn a_window_takes_its_last_label_and_stays_within_a_task() {
    let log = "x,task,label\n1,p,a\n5,p,b\n3,p,a\n100,q,c\n7,r,a\n9,r,c\n";
    let table = windowed(log, 2, 1).unwrap();
    assert_eq!(table.feature_names(), ["x_mean", "x_std", "x_min", "x_max"]);
    let samples: Vec<_> = (0..table.len())
        .map(|n| {
            (
                table.row(n),
                table.features(n)[0],
                table.class_names()[table.class(n).unwrap().index()].as_str(),
            )
        })
        .collect();
    assert_eq!(samples, [(2, 3.0, "b"), (3, 4.0, "a"), (6, 8.0, "c")]);
    assert_eq!(table.task_indices(), [vec![0, 1], vec![2]]);
    assert_says(&windowed(log, 4, 1).unwrap_err().to_string(), &["4 rows", "--window"]);
}

#[test]
fn a_table_from_vectors_splits_and_scales() {
    let table = Table::from_tasks([vec![([0.0], 0), ([1.0], 2)], vec![([4.0], 1)]]).unwrap();
    assert_eq!(table.class_names(), ["0", "1", "2"]);
    assert_eq!(table.tasks()[1], table.subset([2]));
    let points = table.points(&[Range::new(0.0, 2.0)]).unwrap();
    assert_eq!((points.as_bytes(), points.clipped()), (&[0, 128, 255][..], 1));
    let narrow = Table::from_samples([([1.0, 2.0, 3.0], 0)]).unwrap().select(&[2, 0]);
    assert_eq!((narrow.feature_names()[0].as_str(), narrow.features(0)), ("x2", &[3.0, 1.0][..]));
    assert!(Table::from_samples([(vec![1.0], 0), (vec![1.0, 2.0], 0)]).is_err());
    assert!(Table::from_samples([([f32::NAN], 0)]).is_err());
}

#[test]
fn ranges_are_percentiles() {
    assert_eq!(range(2001, |n| n as f32), (10.0, 1990.0));
    assert_eq!(range(3, |n| n as f32), (0.0, 2.0));
    assert_eq!(range(50, |_| 7.0), (7.0, 7.0));
}

#[test]
fn a_long_log_is_sampled_from_end_to_end_and_always_alike() {
    let (lo, hi) = range(1_000_000, |n| n as f32);
    assert!((lo - 5000.0).abs() < 1000.0 && (hi - 995_000.0).abs() < 1000.0, "{lo} {hi}");
    assert_eq!(range(1_000_000, |n| n as f32), (lo, hi));
}

#[test]
fn spikes_do_not_stretch_a_range() {
    for count in [30, 300, 30_000] {
        let spiky = |n| {
            if n % 997 == 5 {
                1e30
            } else if n % 997 == 9 {
                -9999.0
            } else {
                (n % 10) as f32
            }
        };
        assert_eq!(range(count, spiky), (0.0, 9.0));
    }
}

#[test]
fn frequent_spikes_leave_room_for_the_other_values() {
    assert_eq!(range(5000, |n| if n % 53 == 0 { 65_535.0 } else { (n % 10) as f32 }), (0.0, 81.0));
}

#[test]
fn a_feature_that_is_almost_always_zero_keeps_its_rare_values() {
    assert_eq!(range(10_000, |n| if n % 1000 == 7 { 5.0 } else { 0.0 }), (0.0, 5.0));
    assert_eq!(range(1_000_000, |n| if n == 500_000 { -3.0 } else { 0.0 }), (-3.0, 0.0));
    for count in [3000, 30_000] {
        let with_spike = |n| {
            if n == 11 {
                1e9
            } else if n % 500 == 7 {
                5.0
            } else {
                0.0
            }
        };
        assert_eq!(range(count, with_spike), (0.0, 5.0));
    }
}

#[test]
fn clipping_is_told_only_when_it_is_more_than_the_percentiles_cause() {
    for rows in [5, 20, 100, 5000] {
        let table = Table::from_samples((0..rows).map(|n| ([n as f32, -n as f32], 0))).unwrap();
        let clipped =
            |ranges: &[Range]| clipping(table.points(ranges).unwrap().clipped(), rows as u64, 2);
        assert_eq!(clipped(&table.ranges()), None);
        assert_says(
            &clipped(&[Range::new(-1.0, 1.0); 2]).unwrap().to_string(),
            &["clipped", "--range"],
        );
    }
}
