//! Which line is the header, and what becomes of the lines that are no rows.

use askless::log::Missing;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use super::{
    amid_text::{FORMS, expected, line, printed, readings},
    *,
};

fn rows() -> String {
    printed("{x},{y},{z}")
}

fn read_missing(log: &str, missing: Missing) -> Read {
    read_with(log, |o| (o.labels, o.missing) = (Labels::Optional, missing))
}

fn unlabelled_refusal(log: &str, missing: Missing) -> String {
    refusal_with(log, |o| (o.labels, o.missing) = (Labels::Optional, missing))
}

#[test]
fn the_header_is_the_line_of_names() {
    for above in [
        "p,q,r\nfloat32,float32,float32\ndeg,deg,deg\n",
        "p,q,r\nVolts,Deg C,%\nMin,Avg,Smp\n",
        "Sensor ready, range wide, go\np,q,r\n",
        "p,q,r\nSensor ready\n",
        "Gain,1,1,2\nOffset,0.5,0.25,0.5\np,q,r\n",
    ] {
        let log = read_unlabelled(format!("{above}{}", rows()));
        assert_eq!((log.features.join(","), log.values), ("p,q,r".into(), expected(60)), "{above}");
    }
    for header in ["accel x,accel y,motion detected", "band 10 Hz,band 20 Hz,band 40 Hz", "p, q, r"]
    {
        let log = read_unlabelled(format!("{header}\n{}", rows()));
        assert_eq!(log.features.join(","), header.replace(", ", ","));
    }
}

#[test]
fn a_message_is_no_header() {
    for above in [
        "rate=50,range=4,mode=fast\n",
        "Probe test, version 2, by us\n",
        "ets Jan  8 2013,rst cause:2, boot mode:(3,6)\nload 0x4010f000, len 1384, room 16\n",
        "Wait,wait,go!\n",
        "load:0x4008,len:6352,entry:0x400\n",
    ] {
        let log = read_unlabelled(format!("{above}{}", rows()));
        assert_eq!((&*log.features[0], log.values), ("column1", expected(60)), "{above}");
        assert_says(&log.notes, &["above the data"]);
    }
}

#[test]
fn a_boards_own_log_above_its_readings_is_passed_over() {
    let rows = printed("I ({ms}) imu: x:{x} y:{y} z:{z}");
    let log = read_unlabelled(format!("I (310) main: Calling app_main() now\n{rows}"));
    assert_eq!((log.features.join(","), log.values), ("x,y,z".into(), expected(60)));
}

#[test]
fn a_header_of_another_width_is_told_of() {
    let timed = read_unlabelled(format!("p,q,r\n{}", printed("{ms},{x},{y},{z}")));
    assert_eq!((timed.features.join(","), timed.values), ("p,q,r".into(), expected(60)));
    assert_says(
        &read_unlabelled(format!("p,q,r,s\n{}", rows())).warnings,
        &["ends in s", "shifted"],
    );
    assert_eq!(read_unlabelled(format!("p,q,r,comment\n{}", rows())).warnings, "");
}

#[test]
fn a_later_header_may_only_add_columns() {
    for at in [3, 30, 57] {
        let parts = |first: &str, second: &str, forms: [&str; 2]| {
            let line = |n| if n == at { format!("{second}\n") } else { String::new() } + &line(forms[usize::from(n >= at)], n);
            format!("{first}\n") + &(0..60).map(line).collect::<String>()
        };
        let wider = read_unlabelled(parts("p,q,r", "p,q,r,s", ["{x},{y},{z}", "{x},{y},{z},{x}"]));
        assert_eq!(wider.values, expected(60));
        assert_says(&wider.warnings, &["later header", &format!("line {}", at + 2)]);
        for (header, form) in
            [("q,p,r", "{y},{x},{z}"), ("p,q", "{x},{y}"), ("p,s,q,r", "{x},1,{y},{z}")]
        {
            let log = parts("p,q,r", header, ["{x},{y},{z}", form]);
            let message = unlabelled_refusal(&log, Missing::Skip);
            assert_says(&message, &[&format!("line {}", at + 2), "header changes", header]);
        }
    }
}

#[test]
fn a_first_row_of_starting_times_is_a_warning() {
    let log = format!("{}\n{}", ["1930000000.0"; 3].join(","), rows());
    assert_says(&read_unlabelled(log).warnings, &["line 1", "time of the start"]);
}

#[test]
fn rows_above_another_table_are_a_warning() {
    let log = format!("a,b\n{}p,q,r\n{}", "1.5,2.5\n".repeat(9), rows());
    assert_says(&read_unlabelled(log).warnings, &["passed over 10 lines", "--header-line"]);
}

#[test]
fn an_empty_line_of_a_file_with_one_column_is_an_empty_cell() {
    for gap in ["", "\"\""] {
        let log = with_line(&format!("pulse\n{}\n\n", printed("{x}")), 9, gap);
        assert_says(&read_unlabelled(&log).warnings, &["1 empty cell", "line 9", "--missing hold"]);
        let held = read_missing(&log, Missing::Hold);
        assert_eq!((held.values.len(), &held.values[7]), (60, &held.values[6]));
        assert_says(&read_missing(&log, Missing::Skip).warnings, &["skipped 1 incomplete row"]);
    }
    let spaced = read_missing(&printed("{x}\n"), Missing::Hold);
    assert_eq!((spaced.values.len(), spaced.warnings.as_str()), (60, ""));
}

#[test]
fn messages_and_broken_lines_are_not_held() {
    for message in
        ["sensor ready", "load 0x4000, len 900, room 12", "rst:4,boot:1,7", "1.5,\0\0\0-2.5,3.5"]
    {
        let log = with_line(&with_line(&rows(), 20, message), 21, "1.5,1.5,");
        assert_says(&unlabelled_refusal(&log, Missing::Error), &["line 20"]);
        let held = read_missing(&log, Missing::Hold);
        assert_eq!((held.values.len(), held.values[19][2]), (59, expected(19)[18][2]), "{message}");
    }
    assert_eq!(
        read_missing(&with_line(&rows(), 20, "ERR,ERR,ERR"), Missing::Hold).values.len(),
        60
    );
}

#[test]
fn zeros_from_a_memory_card_are_told_of() {
    let zeros = "\0".repeat(4096);
    let log =
        read_unlabelled(edit(
            &rows(),
            |n, line| if n == 9 { zeros.clone() + line } else { line.into() },
        ));
    assert_eq!(log.values, expected(60));
    assert_says(&log.warnings, &["NUL bytes", "line 9"]);
    let within = with_line(&rows(), 9, &format!("1.5,2{zeros}1.5,2.5,3.5"));
    assert_says(&unlabelled_refusal(&within, Missing::Error), &["line 9", "NUL bytes"]);
}

#[test]
fn stray_quotes_swallow_no_rows() {
    for [opens, closes] in [["\"", "\""], ["\"big", "pipe 5\""]] {
        let log = format!("x,y,z,note\n{}", printed("{x},{y},{z},ok"));
        let log = with_line(&log, 5, &format!("1,2,3,{opens}"));
        let log = with_line(&log, 6, &format!("1,2,3,{closes}"));
        assert_says(&unlabelled_refusal(&log, Missing::Skip), &["line 5", "stray quote", "line 6"]);
    }
}

#[test]
fn a_spreadsheets_totals_are_no_rows() {
    for (name, rows) in [("Total", 60), ("Grand total:", 1500), ("Average", 60)] {
        let log = table("day,x,y,z", rows, |n| format!("mon,{}", readings(n).join(",")));
        let log = read_unlabelled(format!("{log}{name},1,2,3\n"));
        assert_eq!(log.values, expected(rows));
        assert_says(&log.warnings, &["1 Total row", &format!("line {}", rows + 2)]);
    }
    let grades =
        table("grade,x", 60, |n| format!("{},{}", ["good", "average"][n / 50], readings(n)[0]));
    assert_eq!(read_unlabelled(grades).values.len(), 60);
    let sums = (0..3).map(|axis| expected(60).iter().map(|row| row[axis]).sum::<f32>().to_string());
    let unnamed = rows() + &sums.collect::<Vec<_>>().join(",") + "\n";
    assert_says(&read_unlabelled(unnamed).warnings, &["sum of those above", "Total"]);
}

/// Lines that come among the rows, none of which is one.
const OTHER_LINES: [&str; 9] = [
    "",
    "  ",
    "# paused",
    "// paused",
    "sensor ready",
    "rst:0x1 (POWERON),boot:0x13",
    "\0\0\0\0",
    "Total,1,2",
    "\"\"",
];

/// The lines that the notes say they passed over, skipped or left out.
fn counted(log: &Read) -> usize {
    let count = |note: &str| -> Option<usize> {
        let verbs = ["passed over ", "skipped ", "left out "];
        let rest = verbs.iter().find_map(|verb| Some(note.split_once(verb)?.1));
        let is_cut = note.contains("lacks its start");
        rest.map_or(is_cut.then_some(1), |rest| rest.split(' ').next()?.parse().ok())
    };
    log.notes.lines().chain(log.warnings.lines()).filter_map(count).sum()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_line_is_a_sample_or_is_counted(
        (form, _) in select(&FORMS[..]),
        rows in 40..90_usize,
        others in vec((any::<prop::sample::Index>(), select(&OTHER_LINES[..])), 0..6),
        missing in select(&[Missing::Skip, Missing::Hold][..]),
    ) {
        let mut lines: Vec<String> = (0..rows).map(|n| line(form, n)).collect();
        for (at, other) in others {
            lines.insert(1 + at.index(lines.len()), format!("{other}\n"));
        }
        let log = read_missing(&lines.concat(), missing);
        prop_assert_eq!(&log.values, &expected(rows), "{}", log.warnings);
        prop_assert_eq!(rows + counted(&log), lines.len(), "{}{}", log.notes, log.warnings);
    }

    #[test]
    fn every_varying_number_is_a_feature_amid_any_text(
        before in "([a-z]{2,5} )?([a-z]{1,4}(: |:|=| = ))?[(\\[<]?",
        between in vec("( ?(g|mg|%|m/s2))?(, ?|; ?| |\t| \\| )([A-Za-z]{1,4}(: |:|=))?", 2),
        after in "( ?(g|mg|%|m/s2))?[)\\]>;]?",
        stamp in select(&["", "{t} -> ", "[{t}] "][..]),
    ) {
        let form = format!("{stamp}{before}{{x}}{}{{y}}{}{{z}}{after}", between[0], between[1]);
        let log = read_source(&source(printed(&form)), &ReadOptions::default());
        prop_assert_eq!(log.map(|log| log.values).map_err(|it| it.to_string()), Ok(expected(60)), "{}", form);
    }
}
