//! Damaged logs give rows or an error, and never a panic. `PROPTEST_CASES` makes the run longer.

use askless::log::Missing;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use super::*;

const PIECES: &[&[u8]] = &[
    b",",
    b";",
    b"\t",
    b" ",
    b"|",
    b"\"",
    b"\"\"",
    b"\n",
    b"\r",
    b"\r\n",
    b"#",
    b"# ",
    b"//",
    b"\0",
    b"\xff\xfe",
    b"\xef\xbb\xbf",
    b"\x1f\x8b",
    b"\xe9",
    b"\x1b[",
    b"1",
    b"0,5",
    b"1,234",
    b"-",
    b".",
    b"e",
    b"1e39",
    b"NaN",
    b"%",
    b"(",
    b"label",
    b"task",
    b"timestamp",
    b"assigned,source",
    b"asked",
    b"sep=",
    b"'=",
    "１".as_bytes(),
    "°C".as_bytes(),
    "\u{a0}".as_bytes(),
];

fn piece() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![4 => select(PIECES).prop_map(<[u8]>::to_vec), 1 => vec(any::<u8>(), 0..4)]
}

/// A log of some form, or none at all, with pieces written over it.
fn damaged() -> impl Strategy<Value = Vec<u8>> {
    let edits = vec((any::<prop::sample::Index>(), 0..12_usize, piece()), 0..24);
    (0..12_usize, select(&[",", ";", "\t", " "][..]), 0..16_usize, edits).prop_map(
        |(rows, separator, skip, edits)| {
            let mut bytes =
                clean(rows).replace(',', separator).into_bytes().split_off(skip / 8 * 15);
            for (at, length, piece) in edits {
                let start = at.index(bytes.len() + 1);
                bytes.splice(start..bytes.len().min(start + length / 3), piece);
            }
            bytes
        },
    )
}

fn any_options() -> impl Strategy<Value = ReadOptions> {
    let need = select(&[Labels::Required, Labels::Sparse, Labels::Optional, Labels::Given][..]);
    let missing = select(&[Missing::Error, Missing::Skip, Missing::Skip, Missing::Hold][..]);
    let rarely = |values: std::ops::Range<u64>| prop::option::weighted(0.1, values);
    (need, missing, rarely(0..4), rarely(0..5), rarely(0..5)).prop_map(
        |(need, missing, line, label, feature)| {
            options(|o| {
                (o.labels, o.missing, o.header_line) = (need, missing, line);
                o.label = label.map(|column| column.to_string());
                o.features.extend(feature.map(|column| column.to_string()));
            })
        },
    )
}

fn check(bytes: &[u8], options: &ReadOptions) -> Result<()> {
    let mut reader = Reader::open(&source(bytes), options)?;
    let (features, columns) = (reader.features().len(), reader.columns().len());
    let mut rows = 0;
    while let Some(row) = reader.next_row()? {
        rows += 1;
        assert_eq!((row.number(), row.cells().count()), (rows, columns));
        assert!(
            row.values().is_none_or(
                |values| values.len() == features && values.iter().all(|x| x.is_finite())
            )
        );
    }
    assert!(reader.notes().iter().all(|note| !note.to_string().contains(char::is_control)));
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_log_gives_sound_rows_or_a_printable_error(bytes in damaged(), options in any_options()) {
        if let Err(error) = check(&bytes, &options) {
            let message = error.to_string();
            prop_assert!(message.starts_with("log.csv") && !message.contains(char::is_control), "{message:?}");
        }
    }
}
