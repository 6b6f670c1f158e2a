//! Numbers amid fixed text, as boards print them.

use askless::log::{Missing, Separator};

use super::*;

const STAMP: &str = "10:00:00.000";

/// Three readings of row `n`, as written.
pub(super) fn readings(n: usize) -> [String; 3] {
    [37, 59, 71].map(|step| format!("{:.2}", ((n * step + 13) % 101) as f32 / 4.0 - 12.0))
}

/// Sixty lines of this form, where `{x}`, `{y}` and `{z}` stand for readings, and `{t}` for the time.
pub(super) fn printed(form: &str) -> String {
    (0..60).map(|n| line(form, n)).collect()
}

pub(super) fn line(form: &str, n: usize) -> String {
    let [x, y, z] = readings(n);
    let padded = form.replace("{X}", &format!("{x:>6}")).replace("{Y}", &format!("{y:>6}"));
    let timed = padded.replace("{t}", &format!("10:{:02}:{:02}.250", n / 60 % 60, n % 60));
    let counted = timed.replace("{ms}", &(1000 + 20 * n).to_string());
    counted.replace("{x}", &x).replace("{y}", &y).replace("{z}", &z) + "\n"
}

pub(super) fn expected(rows: usize) -> Vec<Vec<f32>> {
    (0..rows).map(|n| readings(n).iter().map(|cell| cell.parse().unwrap()).collect()).collect()
}

/// Each form of a line, and the names that it gives.
pub(super) const FORMS: [(&str, &str); 24] = [
    ("V_1:{x},V_2:{y},V_3:{z}", "V_1 V_2 V_3"),
    ("\x1b[0;32mI ({ms}) adc: a={x} b={y} c={z}\x1b[0m", "a b c"),
    ("[Wed Apr  5 {t} 2031] {x},{y},{z}", "column1 column2 column3"),
    ("$IMU,{x},{y},{z}*4A", "column2 column3 column4"),
    ("{t} -> {x},{y},{z}", "column1 column2 column3"),
    ("[2031-03-04 {t}] {x}\t{y}\t{z}", "column3 column4 column5"),
    ("{t} -> x:{x},y:{y},z:{z}", "x y z"),
    ("acc: {x},{y},{z}", "acc_1 acc_2 acc_3"),
    ("acc:\t{x}\t{y}\t{z}", "acc_1 acc_2 acc_3"),
    ("x={X} y={Y} z={z}", "x y z"),
    ("aX = {x} | aY = {y} | aZ = {z}", "aX aY aZ"),
    ("I ({ms}) imu: ax={x} ay={y} az={z}", "ax ay az"),
    ("Damp: {x}%  Warmth: {y}°C  Wind: {z} m/s^2", "Damp Warmth Wind"),
    ("MPU6050 roll={x};pitch={y};yaw={z}", "roll pitch yaw"),
    ("({x}, {y}, {z})", "column1 column2 column3"),
    ("[{X} {Y} {z}]", "column1 column2 column3"),
    ("{'x': {x}, 'y': {y}, 'z': {z}}", "x y z"),
    ("b'{x},{y},{z}\\r\\n'", "column1 column2 column3"),
    ("<{x},{y},{z}>", "column1 column2 column3"),
    ("{x},{y},{z};", "column1 column2 column3"),
    ("X{x}Y{y}Z{z}", "X Y Z"),
    ("{x},{y}\t{z}", "column1_1 column1_2 column2"),
    ("{x}/{y}/{z}", "column1_1 column1_2 column1_3"),
    ("{ms}: {x},{y},{z}", "column1_2 column2 column3"),
];

#[test]
fn each_form_gives_all_its_numbers_under_the_names_that_it_has() {
    for (form, names) in FORMS {
        let log = read_unlabelled(printed(form));
        assert_eq!((&log.values, log.warnings.as_str()), (&expected(60), ""), "{form}");
        assert_eq!(log.features.join(" "), names, "{form}");
    }
}

#[test]
fn a_header_names_the_numbers_within_a_cell() {
    for (header, form, names) in [
        (&*format!("{STAMP} -> x,y,z"), "{t} -> {x},{y},{z}", ["x", "y", "z"]),
        ("x,y,z;", "{x},{y},{z};", ["x", "y", "z"]),
        ("n,acc", "{ms},\"({x}, {y}, {z})\"", ["acc_1", "acc_2", "acc_3"]),
        ("high/low,pulse", "{x}/{y},{z} bpm", ["high", "low", "pulse"]),
    ] {
        let log = read_unlabelled(format!("{header}\n{}", printed(form)));
        assert_eq!((log.features, log.values), (names.map(String::from).into(), expected(60)));
    }
}

#[test]
fn separators_may_change_from_line_to_line() {
    let lines = (0..60).map(|n| readings(n).join([",", "\t", ", "][n * n % 7 % 3]) + "\n");
    assert_eq!(read_unlabelled(lines.collect::<String>()).values, expected(60));
}

#[test]
fn decimal_commas_amid_text() {
    let log = read_unlabelled(printed("a={x}kg;b={y}kg;c={z}kg").replace('.', ","));
    assert_eq!(log.values, expected(60));
}

#[test]
fn whole_numbers_after_a_key_are_a_list_unless_they_could_be_one_number() {
    let lines =
        |form: fn(usize) -> String| (0..60).map(|n| form(100 + n * 37 % 61)).collect::<String>();
    let three = read_unlabelled(lines(|x| format!("acc: {x},{x},{x}\n")));
    assert_eq!(three.values[0], [100.0; 3]);
    let stamped = read_unlabelled(lines(|x| format!("{STAMP} -> {x},{x}\n")));
    assert_eq!(stamped.values[0], [100.0; 2]);
    let two = lines(|x| format!("acc: {x},{x}\n"));
    assert_says(&refusal(&two), &["one number or two", "--separator comma"]);
    let told =
        read_with(&two, |o| (o.labels, o.separator) = (Labels::Optional, Some(Separator::Comma)));
    assert_eq!(told.values[0], [100.0; 2]);
}

#[test]
fn a_time_that_goes_up_and_down_is_a_measurement() {
    let log = read_unlabelled(printed("time: {x} us, near: {y}, far: {z}"));
    assert_eq!((&*log.features[0], log.values), ("time", expected(60)));
}

#[test]
fn a_label_may_follow_the_monitors_time() {
    let log = read(printed("{t} -> walk,{x},{y},{z}") + &printed("{t} -> sit,{x},{y},{z}"));
    assert_eq!([&log.labels[0], &log.labels[119]], [&Some("walk".into()), &Some("sit".into())]);
}

#[test]
fn a_line_with_other_text_is_never_read_as_a_row() {
    for other in ["gyr: 1.5,2.5,3.5", "1.5,2.5,3.5", "acc: 1.5 mg,2.5,3.5"] {
        let log = with_line(&printed("acc: {x},{y},{z}"), 20, other);
        assert_says(&refusal_with(&log, |o| o.labels = Labels::Optional), &["line 20", other]);
        let held = read_with(&log, |o| (o.labels, o.missing) = (Labels::Optional, Missing::Hold));
        assert_eq!(held.values.len(), 59);
        assert_says(&held.warnings, &["skipped 1 line", "line 20"]);
    }
}

#[test]
fn a_reading_that_failed_amid_its_text_can_be_held() {
    let log = with_line(&printed("x:{x},y:{y},z:{z}"), 20, "x:1.5,y:nan,z:3.5");
    let held = read_with(&log, |o| (o.labels, o.missing) = (Labels::Optional, Missing::Hold));
    assert_eq!(held.values[19], [1.5, expected(19)[18][1], 3.5]);
}

#[test]
fn lines_that_were_cut_at_either_end_are_left_out() {
    let text = printed("x:{x},y:{y},z:{z}");
    let log = read_unlabelled(&text[3..text.rfind(':').unwrap()]);
    assert_eq!(log.values, expected(59)[1..]);
    assert_says(&log.warnings, &["line 1 lacks its start", "line 60", "cut off"]);
}

#[test]
fn digits_in_names_and_dates_are_no_measurements() {
    let cells: [Cell<String>; 8] = [
        |n| format!("10:{}:{}", n / 30, n % 30),
        |n| format!("0.0{} inch", 7 + n / 20),
        |n| format!("v1.{}", n / 30),
        |n| format!("Class {}", n / 20),
        |n| format!("img_{}.png", n * 37 % 61),
        |n| format!("Mon Mar {} {:02}:00:00 2031", 4 + n / 24, n % 24),
        |n| format!("10.0.0.{}", n * 37 % 61),
        |n| format!("{}:{:02}.5", n / 10, n % 10 * 6),
    ];
    for cell in cells {
        let log = table("what,x,y,z", 60, |n| format!("{},{}", cell(n), readings(n).join(",")));
        assert_eq!(read_unlabelled(log).values, expected(60), "{}", cell(7));
    }
}

#[test]
fn numbers_that_follow_no_pattern_are_not_dropped_in_silence() {
    let log = table("raw,x", 60, |n| format!("0x{:03X},{}", n * 997 % 4096, readings(n)[0]));
    assert_says(&read_unlabelled(log).warnings, &["amid the text of raw", "--ignore"]);
}

/// The names are those that the first release gave these columns.
#[test]
fn a_profile_keeps_the_columns_that_it_names() {
    let rows = printed("{x},{y},{z}");
    for (log, names, columns) in [
        (printed("{t} -> {x},{y},{z}"), "column2,column3", 1..3),
        (printed("acc: {x},{y},{z}"), "column2,column3", 1..3),
        (printed("Tilt X: {x}, Y: {y}, Z: {z} m/s^2"), "column7", 2..3),
        (printed("{x},{y}\t{z}"), "column2", 2..3),
        (format!("Probe found,range 4 g,rate 50 Hz\n{rows}"), "range 4 g", 1..2),
        (format!("a,b,c\nno_units,volts,counts\n{rows}"), "no_units", 0..1),
    ] {
        let wanted: Vec<String> = names.split(',').map(String::from).collect();
        let log = read_with(log, |o| (o.labels, o.features) = (Labels::Optional, wanted.clone()));
        assert_eq!((log.features, &log.values[7][..]), (wanted, &expected(8)[7][columns]));
    }
    let log = "subject,x,class\n1,0.5,0\n2,0.7,1\n";
    let named = vec!["subject".into(), "class".into()];
    let log = read_with(log, |o| (o.labels, o.features) = (Labels::Optional, named));
    assert_eq!(log.values, [[1.0, 0.0], [2.0, 1.0]]);
}
