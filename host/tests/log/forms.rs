//! Each way to write a log gives what the clean file gives.

use std::io::Write;

use askless::log::{Decimal, Separator};
use flate2::{Compression, write::GzEncoder};

use super::*;

/// Both a log shorter than what the reader looks at first, and one longer.
#[track_caller]
fn same<T: AsRef<[u8]>>(rewrite: impl Fn(&str) -> T) -> Read {
    [3, 50, 1500]
        .map(|rows| {
            let (expected, found) = (read(clean(rows)), read(rewrite(&clean(rows))));
            assert_eq!(expected.values.len(), rows);
            assert_eq!((&found.values, &found.labels), (&expected.values, &expected.labels));
            assert_eq!(found.warnings, "");
            found
        })
        .into_iter()
        .next_back()
        .unwrap()
}

fn cells(text: &str, separator: &str, change: impl Fn(&str) -> String) -> String {
    edit(text, |_, line| line.split(',').map(&change).collect::<Vec<_>>().join(separator))
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn the_clean_log_is_read_as_written() {
    let log = read(clean(8));
    assert_eq!(log.features, ["ax", "ay", "az"]);
    assert_eq!(log.values[..2], [[-4.38, -4.375, -4.4], [0.25, 3.0, 4.5]]);
    assert_eq!(log.labels[6..], [Some("walk".into()), Some("café".into())]);
    assert_says(&log.notes, &["features: ax, ay, az; labels: label"]);
}

#[test]
fn separators() {
    for separator in [";", "\t", " ", "|", ", ", " ; ", "   ", "\t\t", " \t"] {
        assert_eq!(same(|log| log.replace(',', separator)).features, ["ax", "ay", "az"]);
    }
    same(|log| cells(log, "", |cell| format!("{cell:>10}")));
    same(|log| format!("sep=;\n{}", log.replace(',', ";")));
}

#[test]
fn a_separator_at_the_end_of_each_line() {
    same(|log| log.replace('\n', ",\n"));
    same(|log| log.replace('\n', ",\n").replacen(",\n", "\n", 1));
    same(|log| log.replacen('\n', ",\n", 1));
}

#[test]
fn decimal_commas() {
    for separator in [";", "\t", " "] {
        same(|log| cells(log, separator, |cell| cell.replace('.', ",")));
    }
    same(|log| cells(log, ",", |cell| format!("\"{}\"", cell.replace('.', ","))));
    let narrow = "heat\n20,5\n21,25\n20,5\n";
    assert_says(&refusal(narrow), &["line 2", "--decimal comma", "--separator comma"]);
    let decided =
        read_with(narrow, |o| (o.labels, o.decimal) = (Labels::Optional, Some(Decimal::Comma)));
    assert_eq!(decided.values, [[20.5], [21.25], [20.5]]);
}

#[test]
fn thousands_follow_the_decimal_mark() {
    assert_eq!(read("a;b;label\n1.234,5;1.234;x\n0,5;12;y\n").values[0], [1234.5, 1234.0]);
    assert_eq!(read("a\tb\tlabel\n1,234.5\t1,234\tx\n0.5\t12\ty\n").values[0], [1234.5, 1234.0]);
    assert_eq!(read("a;label\n1 234,5;x\n1'000;y\n").values, [[1234.5], [1000.0]]);
}

#[test]
fn an_ambiguous_comma_needs_the_flag() {
    let log = "a\tb\tlabel\n1,234\t7\tx\n2,500\t3\ty\n";
    assert_says(&refusal(log), &["line 2, column 1 (a)", "1,234", "--decimal"]);
    assert_eq!(read_with(log, |o| o.decimal = Some(Decimal::Comma)).values[1], [2.5, 3.0]);
    assert_eq!(read_with(log, |o| o.decimal = Some(Decimal::Point)).values[1], [2500.0, 3.0]);
}

#[test]
fn other_notations() {
    same(|log| log.replace('-', "−"));
    let row = "+1.5,1.5e0,15E-1,(1.5),1.5-,１．５,.5,5.";
    let log = read_unlabelled(format!("a,b,c,d,e,f,g,h\n{row}\n{row}\n"));
    assert_eq!(log.values[0], [1.5, 1.5, 1.5, -1.5, -1.5, 1.5, 0.5, 5.0]);
}

#[test]
fn units_after_numbers() {
    assert_eq!(
        read("a,b,label\n21.5 °C,40%,x\n22 °C,41%,y\n").values,
        [[21.5, 40.0], [22.0, 41.0]]
    );
    assert_says(&refusal("a,label\n5 mV,x\n6 mV,x\n7 V,y\n"), &["line 4", "7 V"]);
}

#[test]
fn quotes() {
    same(|log| cells(log, ",", |cell| format!("\"{cell}\"")));
    same(|log| cells(log, " ", |cell| format!("\"{cell}\"")));
    same(|log| cells(log, ", ", |cell| format!("\"{cell}\"")));
    let log = read("x,label\n1,\"a, \"\"b\"\"\"\n5,\"two\nlines\"\n2,5\" pipe\n");
    assert_eq!(log.labels, ["a, \"b\"", "two\nlines", "5\" pipe"].map(|label| Some(label.into())));
}

#[test]
fn byte_order_mark() {
    assert_eq!(same(|log| format!("\u{feff}{log}")).features[0], "ax");
}

#[test]
fn utf_16() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        same(|log| utf16(log, bytes));
        same(|log| {
            utf16(&format!("\u{feff}{}", log.replace(',', "\t").replace('\n', "\r\n")), bytes)
        });
    }
}

#[test]
fn windows_1252() {
    same(|log| encoding_rs::WINDOWS_1252.encode(log).0.into_owned());
}

#[test]
fn utf_16_with_no_ascii_at_its_start() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let log = same(|log| utf16(&log.replacen("ax", "\u{feff}手首の横方向の加速度", 1), bytes));
        assert_eq!(log.features[0], "手首の横方向の加速度");
    }
}

#[test]
fn windows_1252_whose_first_accent_is_far_down() {
    let log = clean(20_000).replace("café", "cafe") + "1,2,3,café\n";
    let found = read(encoding_rs::WINDOWS_1252.encode(&log).0);
    assert_eq!(found.labels[20_000].as_deref(), Some("café"));
}

#[test]
fn joined_files_in_utf_8_and_windows_1252() {
    let log = clean(30);
    for mark in ["", "\u{feff}"] {
        let joined = [mark.as_bytes(), log.as_bytes(), &encoding_rs::WINDOWS_1252.encode(&log).0];
        assert_eq!(read(joined.concat()).labels, read(log.repeat(2)).labels);
    }
}

#[test]
fn line_endings() {
    for ending in ["\r\n", "\r", "\r\r\n"] {
        same(|log| log.replace('\n', ending));
    }
    same(|log| edit(log, |number, line| format!("{line}{}", ["", "\r"][number % 2])));
    same(|log| log.trim_end().to_owned());
    assert_says(&refusal(with_line(&clean(9), 7, "1,x,3,a").replace('\n', "\r\n")), &["line 7,"]);
}

#[test]
fn empty_rows() {
    same(|log| format!("\n\n{}\n \n", log.replace('\n', "\n\n,,,\n")));
    same(|log| format!("{log}{}", "\0".repeat(700)));
}

#[test]
fn comments() {
    same(|log| format!("# logger 2, \"rev B\n#rate=50\n// on the wrist\n{log}# the end\n"));
    same(|log| log.replace("sit\n", "sit\n# pause, 1, 2, 3\n#1.0,2.0,3.0,sit\n#note\n"));
    assert_eq!(same(|log| format!("# {log}")).features, ["ax", "ay", "az"]);
    assert_eq!(same(|log| format!("#{log}")).features, ["ax", "ay", "az"]);
    same(|log| format!("```csv\n{log}```\n"));
}

#[test]
fn a_cell_that_starts_like_a_comment_is_a_cell() {
    assert_eq!(read("label,x,y\n#1,0.5,3\n#2,0.7,1\n").labels[1].as_deref(), Some("#2"));
    assert_says(&refusal(with_line(&clean(9), 4, "#N/A,1,2,sit")), &["line 4, column 1"]);
}

#[test]
fn a_title_above_the_header() {
    let titles = [
        "Wrist sensor\n",
        "Run 7 of 2024, left arm\n\n",
        "Export,,,\nRate,50,,\n,,,\n",
        "Logger,v2,left,arm\n",
    ];
    for title in titles {
        let log = same(|log| format!("{title}{log}"));
        assert_eq!(log.features, ["ax", "ay", "az"]);
        assert_says(&log.notes, &["above the data"]);
    }
    assert_eq!(read("Rate,50\nGain,2\nx,label\n1,a\n7,b\n3,a\n").values, [[1.0], [7.0], [3.0]]);
}

#[test]
fn units_under_the_header() {
    for units in ["g,g,g,", "[m/s²],[m/s²],[m/s²],[-]", "--,--,--,-----", "-,-,-,"] {
        assert_eq!(same(|log| log.replacen('\n', &format!("\n{units}\n"), 1)).features[0], "ax");
    }
}

#[test]
fn no_header() {
    let log = same(|log| log.split_once('\n').unwrap().1.to_owned());
    assert_eq!(log.features, ["column1", "column2", "column3"]);
    assert_says(&log.notes, &["no header", "column 4"]);
}

#[test]
fn no_header_and_numbers_for_labels_needs_the_flag() {
    let log: String = (0..40).map(|n| format!("{}.5,{}\n", n * 7 % 13, n % 2)).collect();
    assert_says(&refusal(&log), &["--label 2"]);
    assert_eq!(read_with(&log, |o| o.label = Some("2".into())).values.len(), 40);
}

#[test]
fn numbers_in_the_header() {
    assert_eq!(read("410,435,label\n0.5,0.7,a\n0.1,0.2,b\n").features, ["410", "435"]);
    assert_eq!(read_unlabelled("0,1,2\n0.5,0.7,0.1\n0.1,0.2,0.3\n").values.len(), 2);
}

#[test]
fn flags_overrule_the_guesses() {
    let log = "410;435\n1;5\n3;2\n";
    let with =
        |line| read_with(log, |o| (o.labels, o.header_line) = (Labels::Optional, Some(line)));
    assert_eq!((with(0).values.len(), with(1).values.len()), (3, 2));
    let forced = read_with("1,5\n2,5\n", |o| {
        (o.labels, o.separator) = (Labels::Optional, Some(Separator::Tab))
    });
    assert_eq!(forced.values, [[1.5], [2.5]]);
}

#[test]
fn spaces_and_letter_case_in_column_names() {
    same(|log| with_line(log, 1, " AX , Accel Y,az,  Label "));
    let log = read_with("Accel X,True Class\n1,a\n", |o| o.label = Some("true_class".into()));
    assert_eq!(log.features, ["Accel X"]);
}

#[test]
fn labels_in_any_script() {
    let names = ["歩く", "ходьба", "مشي", "चलना", "🚶", "걷기"];
    let log = read(table("x,label", 6, |n| format!("{}.5,{}", n * n % 5, names[n])));
    assert_eq!(log.labels, names.map(|name| Some(name.into())));
}

#[test]
fn labels_that_differ_in_case_or_spacing_are_one_class() {
    let log = read("x,label\n1,Café\n5,\" CAFÉ \"\n2,cafe\u{301}\n7,1\n3,1.0\n");
    assert_eq!(log.labels, ["Café", "Café", "Café", "1", "1"].map(|name| Some(name.into())));
    assert_says(&log.notes, &["one class", "\" CAFÉ \" as \"Café\""]);
    assert_says(&read("x,label\n1,a\n5,a \n").notes, &["one class"]);
    assert_eq!(read("x,label\n1,up2\n5,Ｕｐ２\n").labels, vec![Some("up2".into()); 2]);
}

#[test]
fn gzip_in_one_or_more_members() {
    same(|log| gzip(log));
    same(|log| [gzip(&log.as_bytes()[..40]), gzip(&log.as_bytes()[40..])].concat());
    same(|log| gzip(utf16(log, u16::to_le_bytes)));
    let whole = gzip(clean(1500));
    assert_says(&refusal(&whole[..whole.len() - 20]), &["log.csv"]);
}

#[test]
fn row_names_as_r_writes_them() {
    let named = |log: &str| {
        edit(log, |number, line| match number {
            1 => format!("\"date\",{line}"),
            _ => format!("\"{}\",\"2015-02-02 14:{:02}:00\",{line}", number + 138, number % 60),
        })
    };
    assert_says(&same(named).notes, &["row (index)", "date (time)"]);
    same(|log| {
        edit(log, |n, line| if n == 1 { line.into() } else { format!("\"{n}\",{line}") })
            .replace(',', " ")
    });
    same(|log| {
        edit(log, |n, line| if n == 1 { format!("\"\",{line}") } else { format!("\"{n}\",{line}") })
    });
}

#[test]
fn a_header_that_comes_again() {
    let log = read(clean(30) + "\u{feff}" + &clean(30));
    assert_eq!(log.values.len(), 60);
    assert_says(&log.notes, &["repeated header", "line 32"]);
}

#[test]
fn the_serial_forwarders_lines() {
    let lines = edit(&clean(40), |_, line| line.rsplit_once(',').unwrap().0.into());
    let lines = lines.split_once('\n').unwrap().1.replace('\n', "\r\n");
    let whole = read_unlabelled(&lines);
    assert_eq!((whole.values.len(), whole.warnings.as_str()), (40, ""));
    for separator in [",", "\t"] {
        // Only a cut within "-4" leaves a line that could be whole.
        for cut in 2..lines.find('\r').unwrap() {
            let log = read_unlabelled(lines[cut..].replace(',', separator));
            assert_eq!(log.values, whole.values[1..], "cut at {cut}");
            assert_says(&log.warnings, &["line 1"]);
        }
    }
    let noisy = [b"\xff\x00\xfe8,1.5\r\n", lines.as_bytes()].concat();
    assert_eq!(read_unlabelled(noisy).values, whole.values);
}
