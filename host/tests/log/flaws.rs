//! Bad cells, bad rows and the limits.

use askless::log::{
    MAX_CLASSES, MAX_COLUMNS, MAX_FEATURES, MAX_LINE_BYTES, MAX_NAME_BYTES, Missing,
};

use super::*;

#[test]
fn a_bad_cell_is_an_error_that_names_its_line_and_column() {
    for cell in ["", "NaN", "inf", "n/a", "oops", "1.2.3", "1e99", "0x1F", "--1"] {
        for line in [2, 3, 700, 1400, 1501] {
            let message = refusal(with_line(&clean(1500), line, &format!("1,{cell},3,sit")));
            assert_says(
                &message,
                &[&format!("log.csv, line {line}, column 2 (ay)"), "--missing skip"],
            );
        }
        assert_says(&refusal(format!("x,y,label\n1,2,a\n3,{cell},b\n")), &["line 3, column 2"]);
    }
}

#[test]
fn a_first_row_of_bad_cells_is_not_taken_for_a_title() {
    for row in ["NaN,NaN,NaN,sit", "ERR,ERR,ERR,sit", ",,,sit", "1,2"] {
        assert_says(&refusal(with_line(&clean(50), 2, row)), &["line 2"]);
    }
    let unnamed = table("when,heat,state", 40, |n| {
        format!("10:{n:02},{},on", if n < 3 { "ERR" } else { "21.5" })
    });
    assert_says(
        &refusal_with(unnamed, |o| o.labels = Labels::Optional),
        &["line 2, column 2 (heat)"],
    );
    let headless = with_line(&clean(50), 1, "oops,1,2,sit");
    assert_says(&refusal(headless), &["line 1, column 1"]);
}

#[test]
fn rows_can_be_skipped_or_values_held() {
    let log = "x,y,label\n,1,a\n2,5,a\n7,oops,b\n3,4,b\n";
    let skipped = read_with(log, |o| o.missing = Missing::Skip);
    assert_eq!(skipped.values, [[2.0, 5.0], [3.0, 4.0]]);
    assert_says(&skipped.warnings, &["skipped 2 incomplete rows", "line 2"]);
    let held = read_with(log, |o| o.missing = Missing::Hold);
    assert_eq!(held.values, [[2.0, 5.0], [7.0, 5.0], [3.0, 4.0]]);
    assert_says(&held.warnings, &["held the last value in 1 row", "skipped 1 incomplete row"]);
}

#[test]
fn a_row_of_the_wrong_width_is_an_error() {
    assert_says(&refusal(with_line(&clean(50), 9, "1,2")), &["line 9", "column 3 (az)"]);
    assert_says(&refusal(with_line(&clean(50), 9, "1,2,3,4,sit")), &["line 9", "5 cells"]);
    let one_more = table("ms,x,label", 9, |n| format!("{},1.5,2,3", n * 20));
    assert_says(&refusal(one_more), &["line 1", "names 3 columns"]);
    assert_says(&refusal(clean(50).replace('.', ",")), &["line 1", "decimal commas"]);
}

#[test]
fn a_missing_label_is_an_error_only_where_labels_are_required() {
    let log = "x,y,label\n1,2,a\n5,1,\n2,7,NA\n4,4\n3,3,none\n";
    assert_says(&refusal(log), &["line 3, column 3", "askless label"]);
    assert_eq!(
        read_unlabelled(log).labels,
        [Some("a".into()), None, None, None, Some("none".into())]
    );
}

#[test]
fn a_cut_off_last_line_is_a_warning() {
    let (log, last) = (clean(49), clean_row(49));
    for cut in (1..last.len()).filter(|&cut| last.is_char_boundary(cut)) {
        let read = read(format!("{log}{}", &last[..cut]));
        assert_eq!(read.values.len(), 49, "{}", &last[..cut]);
        assert_says(&read.warnings, &["line 51", "cut off"]);
    }
    let numbers = table("x,y", 20, |n| format!("{}.25,{}.125", n * 7 % 5, n % 3));
    assert_says(&read_unlabelled(numbers + "1.25,2.1").warnings, &["cut off"]);
    assert_says(&read(log.clone() + "1,2,3,\"wal").warnings, &["cut off"]);
    assert_says(&refusal(log + "1,oops,3,sit"), &["line 51, column 2"]);
}

#[test]
fn a_last_line_may_be_cut_inside_quotes_after_a_cell_with_doubled_ones() {
    let log = read("note,label,x\na,up,1.5\nb,down,0.5\n\"say \"\"ah\"\"\",\"u");
    assert_eq!(log.labels.len(), 2);
    assert_says(&log.warnings, &["cut off"]);
}

#[test]
fn an_unclosed_quote_is_an_error_at_its_own_line() {
    for rows in [20, 1500] {
        let log = with_line(&clean(rows), 9, "1,2,3,\"sit");
        assert_says(&refusal(&log), &["line 9, column 4", "quote"]);
        assert_says(&refusal(with_line(&log, 12, "1,2,3,\"sit\"")), &["line 9, column 4", "quote"]);
    }
}

#[test]
fn a_log_without_rows_is_refused() {
    for log in ["", "\n\n", "x,y,label\n", "# nothing\n"] {
        assert_says(&refusal(log), &["log.csv", "no complete row"]);
    }
    assert_says(&refusal("name,label\nann,a\nbob,b\n"), &["no column holds measurements"]);
}

#[test]
fn other_formats_are_named() {
    assert_says(&refusal(b"PK\x03\x04\x14\0\x06\0"), &["spreadsheet", "CSV"]);
    assert_says(&refusal("{\"x\": 1}\n"), &["JSON"]);
    assert_says(
        &refusal((0..4000_u32).map(|n| (n * n / 7) as u8).collect::<Vec<_>>()),
        &["not a text file"],
    );
}

#[test]
fn limits_are_reached_and_then_enforced() {
    let classes = |count| table("x,label", count, |n| format!("{},c{n}", n % 7));
    assert_eq!(read(classes(MAX_CLASSES)).values.len(), MAX_CLASSES);
    assert_says(&refusal(classes(MAX_CLASSES + 1)), &["line 258, column 2", "256 classes"]);

    let wide = |width: usize| {
        let header: String = (0..width).map(|n| format!("f{n},")).collect();
        format!("{header}label\n{}a\n", "1,".repeat(width))
    };
    assert_eq!(read(wide(MAX_FEATURES)).features.len(), MAX_FEATURES);
    assert_says(&refusal(wide(MAX_FEATURES + 1)), &["limit of 256", "--features"]);
    assert_eq!(
        read_with(wide(MAX_COLUMNS - 1), |o| o.features = vec!["f9".into()]).values,
        [[1.0]]
    );
    assert_says(&refusal(wide(MAX_COLUMNS)), &["line 1", "4096 columns"]);

    let long = |bytes: usize| format!("x,note,label\n1,ok,a\n2,{},b\n", "n".repeat(bytes - 4));
    assert_eq!(read(long(MAX_LINE_BYTES)).values.len(), 2);
    assert_says(&refusal(long(MAX_LINE_BYTES + 1)), &["line 3", "1048576 bytes"]);
    assert_says(
        &refusal(format!("x,label\n1,{}\n", "n".repeat(MAX_NAME_BYTES + 1))),
        &["line 2", "1024 bytes"],
    );
}

#[test]
fn messages_hold_no_control_characters() {
    let message = refusal("x,\x1b[2Jy,label\n1,2,a\n3,4,a\n5,\x1b]0;title\x07,b\n");
    assert!(!message.contains(char::is_control), "{message:?}");
    assert_says(&message, &["\\u{1b}[2Jy"]);
}
