//! Which columns are features.

use super::*;

fn with_column(name: &str, rows: usize, cell: impl Fn(usize) -> String) -> String {
    table(&format!("{name},ax,ay,az,label"), rows, |n| format!("{},{}", cell(n), clean_row(n)))
}

#[track_caller]
fn assert_left_out(name: &str, kind: &str, cell: impl Fn(usize) -> String) {
    let log = read(with_column(name, 60, cell));
    assert_eq!(log.features, ["ax", "ay", "az"], "{name}");
    assert_says(&log.notes, &["left out", &format!("{name} ({kind})")]);
}

#[test]
fn times_are_left_out() {
    assert_left_out("timestamp", "time", |n| (n / 4).to_string());
    assert_left_out("Time (s)", "time", |n| format!("{}", n as f64 * 0.02));
    assert_left_out("t", "time", |n| format!("{}", n as f64 * 0.02));
    assert_left_out("t_ms", "time", |n| (n * 20 + n * n % 17).to_string());
    assert_left_out("ts", "time", |n| format!("{}", (n * n) as f64 * 0.02));
    assert_left_out("when", "time", |n| format!("2024-05-01T10:00:{n:02}Z"));
    assert_left_out("rtc", "time", |n| (1_700_000_000 + n / 10).to_string());
    assert_left_out("czas", "time", |n| (n * 20 + n % 3).to_string());
}

#[test]
fn indices_are_left_out() {
    assert_left_out("sample", "index", |n| n.to_string());
    assert_left_out("whatever", "index", |n| n.to_string());
    assert_left_out("id", "index", |n| (n * 37 % 61).to_string());
    assert_left_out("Unnamed: 0", "index", |n| (n * 37 % 61).to_string());
    assert_left_out("device_id", "index", |n| (n % 3).to_string());
    assert_eq!(read(with_column("", 60, |n| (n * 37 % 61).to_string())).features.len(), 3);
    assert_eq!(read(with_column("#", 60, |n| n.to_string())).features, ["ax", "ay", "az"]);
}

#[test]
fn text_and_empty_columns_are_left_out() {
    assert_left_out("note", "text", |n| {
        ["left arm", "again", "5", "", "fine", "ok", "no"][n % 7].into()
    });
    assert_left_out("spare", "empty", |_| String::new());
}

#[test]
fn measurements_that_look_like_times_or_indices_stay() {
    let stays = |name, cell: fn(usize) -> String| {
        assert_eq!(read(with_column(name, 60, cell)).features[0], name)
    };
    stays("index", |n| (500 + n * 7 % 13).to_string());
    stays("T", |n| format!("{:.1}", 20.0 + (n / 5) as f32 / 10.0));
    stays("rise_time", |n| (n * 7 % 13).to_string());
    stays("id", |n| format!("{}.25", n * 7 % 13));
    stays("x", |n| n.to_string());
    stays("sorted", |n| (n * n * n).to_string());
    stays("constant", |_| "1".into());
}

#[test]
fn a_column_of_mostly_bad_cells_is_an_error_and_not_dropped() {
    let failing = with_column("co2", 60, |n| if n % 20 == 0 { "412" } else { "ERR" }.into());
    assert_says(&refusal(failing), &["line 3, column 1 (co2)", "--ignore"]);
    for asleep in ["", "NaN", "warming"] {
        let late = with_column("co2", 1300, |n| if n < 1200 { asleep } else { "412" }.into());
        assert_says(&refusal(&late), &["column 1 (co2)", "--ignore", "--features"]);
        assert_eq!(read_with(&late, |o| o.ignore = vec!["co2".into()]).values.len(), 1300);
    }
}

#[test]
fn label_and_task_are_never_features() {
    let log = read_with("x,label,TASK,truth\n1,0,7,a\n5,1,3,b\n2,1,7,a\n", |o| {
        o.label = Some("truth".into())
    });
    assert_eq!((log.features, log.tasks), (vec!["x".to_owned()], vec![0, 1, 0]));
    assert_says(&refusal("x,label,label\n1,0,0\n"), &["two columns are named"]);
    assert_says(
        &refusal_with(clean(5), |o| o.features = vec!["label".into()]),
        &["cannot be a feature"],
    );
}

#[test]
fn features_are_matched_by_name() {
    let wanted = |o: &mut ReadOptions| o.features = vec!["az".into(), "A X".into()];
    assert_eq!(read_with(clean(5), wanted).values[0], [-4.4, -4.38]);
    assert_says(
        &refusal_with("ax,ay,label\n1,2,a\n", wanted),
        &["no column \"az\"", "ax, ay, label"],
    );
    let by_place = read_with("1,2,a\n5,3,b\n", wanted);
    assert_eq!(by_place.values[0], [1.0, 2.0]);
    assert_says(&by_place.notes, &["in order as az, A X"]);
}

#[test]
fn a_feature_may_be_named_like_a_time() {
    let log = read_with("time,x,label\n1,2,a\n", |o| o.features = vec!["time".into()]);
    assert_eq!(log.values, [[1.0]]);
}

#[test]
fn an_unknown_column_is_refused_with_the_known_ones() {
    assert_says(
        &refusal_with(clean(5), |o| o.ignore = vec!["aw".into()]),
        &["\"aw\"", "--ignore", "ax, ay, az"],
    );
    let unnamed = with_line(&clean(50), 1, "ax,ay,az,activity");
    assert_says(&refusal(unnamed), &["--label \"activity\"", "askless label"]);
}

#[test]
fn a_file_that_askless_wrote_is_labelled_by_what_was_assigned() {
    let log = "x,label,assigned,source\n1,a,a,given\n5,,b,asked\n2,,b,inferred\n7,,,unlabeled\n3,a,b,inferred\n";
    let labels = |need| {
        let log = read_with(log, |o| o.labels = need);
        assert_eq!(log.features, ["x"]);
        log.labels.into_iter().map(|label| label.unwrap_or("-".into())).collect::<String>()
    };
    assert_eq!(labels(Labels::Sparse), "abb-a");
    assert_eq!(labels(Labels::Given), "ab--a");
    assert_eq!(read_with("x,assigned,source\n1,3,asked\n", |_| {}).features, ["x"]);
}

#[test]
fn subjects_classes_counters_and_clocks_are_left_out_wherever_they_stand() {
    let columns: [(&str, &str, Cell<usize>); 9] = [
        ("User", "--task", |n| n / 20),
        ("participant no", "--task", |n| n * 7 % 30),
        ("activity_id", "--label", |n| n % 4),
        ("Target", "--label", |n| n / 30),
        ("seq", "index", |n| (250 + n) % 256),
        ("frame count", "index", |n| n / 4 + n / 7),
        ("uptime", "time", |n| n / 4),
        ("year", "time", |_| 2031),
        ("second", "time", |n| n * 3 % 60),
    ];
    for (name, kind, cell) in columns {
        let row = |n| format!("{},{}", clean_row(n), cell(n));
        let log = read(table(&format!("ax,ay,az,label,{name}"), 60, row));
        assert_eq!(log.features, ["ax", "ay", "az"], "{name}");
        assert_says(&log.notes, &[name, &format!("{kind})")]);
    }
    let unnamed = (0..60).map(|n| format!("{},{}\n", clean_row(n), 20 * n + n * n % 17));
    assert_says(&read(unnamed.collect::<String>()).notes, &["left out column5 (time)"]);
}

#[test]
fn a_feature_that_may_be_none_gets_a_warning_that_names_the_flag() {
    let columns: [(&str, Cell<usize>); 3] =
        [("czas", |n| 20 * n), ("turn", |n| n % 8), ("y", |n| n % 2)];
    for (name, cell) in columns {
        let log = table(&format!("ax,ay,{name}"), 60, |n| {
            format!("{}.5,{}.5,{}", n * 7 % 13, n * 5 % 17, cell(n))
        });
        assert_says(&read_unlabelled(&log).warnings, &[&format!("--ignore {name}"), "--features"]);
        let named =
            read_with(&log, |o| (o.labels, o.features) = (Labels::Optional, vec![name.into()]));
        assert_eq!(named.warnings, "");
    }
    assert_says(&read(with_column("kto", 60, |n| (n / 20).to_string())).warnings, &["--task kto"]);
}

#[test]
fn true_and_false_are_one_and_zero_unless_they_are_the_labels() {
    let log = read(with_column("door", 60, |n| ["false", "True", "TRUE"][n % 3].into()));
    assert_eq!(log.values[..3].iter().map(|row| row[0]).collect::<Vec<_>>(), [0.0, 1.0, 1.0]);
    let unnamed: String = (0..60).map(|n| format!("{}.5,{}\n", n * 7 % 13, n > 30)).collect();
    assert_eq!(read(&unnamed).labels[0].as_deref(), Some("false"));
    assert_eq!(read_unlabelled(&unnamed).features.len(), 2);
    assert_says(&refusal(with_line(&clean(50), 9, "1,true,3,sit")), &["line 9, column 2"]);
}

#[test]
fn variation_that_32_bits_lose_is_told_of() {
    let latitude = |step: f64| move |n: usize| format!("{:.7}", 47.3 + (n * 37 % 61) as f64 * step);
    assert_says(&read(with_column("lat", 60, latitude(1e-6))).warnings, &["lat", "32-bit"]);
    assert_eq!(read(with_column("lat", 60, latitude(1e-2))).warnings, "");
}

#[test]
fn classes_that_differ_only_by_trailing_punctuation_are_told_of() {
    assert_says(&read("x,label\n1,walk\n5,Walk.\n").warnings, &["\"walk\" and \"Walk.\""]);
    assert_eq!(read("x,label\n1,A+\n5,A-\n2,A\n").warnings, "");
}
