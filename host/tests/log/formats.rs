//! JSON, Edge Impulse's JSON, ARFF and WAV.

use std::{fs, io::Write};

use askless::log::Missing;
use flate2::{Compression, write::GzEncoder};
use hound::{SampleFormat, WavSpec, WavWriter};

use super::*;

const ROWS: usize = 60;

/// The cells of [`clean`]'s row `n`.
fn cells(n: usize) -> [String; 4] {
    clean_row(n).split(',').map(String::from).collect::<Vec<_>>().try_into().unwrap()
}

fn object(n: usize) -> String {
    let [x, y, z, label] = cells(n);
    format!(r#"{{"ax": {x}, "ay": {y}, "az": {z}, "label": "{label}"}}"#)
}

fn lines(rows: usize, line: impl Fn(usize) -> String) -> String {
    (0..rows).map(|n| line(n) + "\n").collect()
}

/// Row `n` is on line `n + 9`.
fn arff(row: impl Fn(usize) -> String) -> String {
    "% a title\n@RELATION 'a b'\n\n@attribute ax numeric % in g\n@Attribute 'ay' REAL\n\
     @attribute\t\"az\"\tinteger\n@attribute label{walk, café,'sit'}\n@data\n"
        .to_owned()
        + &lines(ROWS, row)
}

const SENSORS: &str = r#""interval_ms": 62.5, "sensors": [{"name": "ax", "units": "g"},
    {"units": "g", "name": "ay"}, {"name": "az", "units": "g"}]"#;

fn recording(payload: &str) -> String {
    format!(r#"{{"protected": {{"ver": "v1"}}, "payload": {{{payload}}}, "signature": "0"}}"#)
}

fn values(rows: usize, [open, close]: [&str; 2]) -> String {
    let rows: Vec<_> =
        (0..rows).map(|n| [open, &cells(n)[..3].join(","), close].concat()).collect();
    format!(r#""values": [{}]"#, rows.join(","))
}

#[track_caller]
fn assert_is_clean(log: &Read) {
    let clean = read(clean(ROWS));
    assert_eq!((&log.features, &log.values), (&clean.features, &clean.values));
}

/// Each row as the reader has it, with commas between its cells, below the header.
fn written(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let options = options(|it| (it.labels, it.missing) = (Labels::Given, Missing::Skip));
    let mut reader = Reader::open(&source(bytes), &options).unwrap();
    let mut rows = vec![reader.columns().join(",")];
    while let Some(row) = reader.next_row().unwrap() {
        rows.push(row.cells().map(|cell| cell.to_string()).collect::<Vec<_>>().join(","));
    }
    rows
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn each_text_format_is_known_by_its_content_in_any_encoding() {
    let edge_impulse = recording(&format!("{SENSORS}, {}", values(ROWS, ["[", "]"])));
    let array = format!("[{}]", lines(ROWS, object).trim_end().replace('\n', ","));
    for text in [lines(ROWS, object), array, edge_impulse, arff(clean_row)] {
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [
            text.clone().into_bytes(),
            format!("\u{feff}\n  {text}").into_bytes(),
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            gzip(text.as_bytes()),
            gzip(&[&[0xff, 0xfe], &utf16[..]].concat()),
            utf16,
        ] {
            let log = read(bytes);
            assert_is_clean(&log);
            assert_eq!(log.warnings, "");
        }
    }
}

#[test]
fn objects_may_be_laid_out_in_any_way() {
    let pretty = |n| object(n).replace(", ", ",\n  ").replace('{', "{\n  ").replace('}', "\n}");
    for text in [
        lines(ROWS, pretty),
        format!("booting\n{}", lines(ROWS, pretty)),
        format!("[\n{}]\n", lines(ROWS, |n| pretty(n) + ",")),
        lines(ROWS, |n| object(n) + ","),
        (0..ROWS).map(object).collect(),
        lines(ROWS, |n| format!("10:00:{n:02}.000 -> {}", object(n))),
        lines(ROWS, |n| format!("sensors/imu {}", object(n))),
        lines(ROWS, |n| match cells(n) {
            [x, y, z, it] if n % 2 == 1 => {
                format!(r#"{{"label":"{it}","az":{z},"ax":"{x}","ay":{y}}}"#)
            }
            _ => object(n),
        }),
    ] {
        let log = read(&text);
        assert_is_clean(&log);
        assert_eq!(log.labels, read(clean(ROWS)).labels);
    }
}

#[test]
fn nested_values_are_columns_and_keep_their_digits() {
    let text = r#"10:00:00.000 -> {"acc": {"x": 1.50, "y": [2e0, -0.10]}, "note": "a \"b\",\n\u00e9"}
        10:00:00.020 -> {"acc": {"y": [12345678901234567890123, null], "x": NaN}, "late": 7}"#;
    let expected = [
        "prefix,acc.x,acc.y.0,acc.y.1,note,late",
        "10:00:00.000,1.50,2e0,-0.10,a \"b\", é,",
        "10:00:00.020,NaN,12345678901234567890123,,,7",
    ];
    let whole = r#"10:00:00.040 -> {"acc": {"x": 1, "y": [2, 3]}, "late": 4}"#;
    assert_eq!(written(format!("{text}\n{whole}"))[..3], expected);
}

#[test]
fn a_null_or_missing_key_is_an_empty_cell() {
    for line in [r#"{"ax":1,"ay":null,"az":2,"label":"sit"}"#, r#"{"ax":1,"az":2,"label":"sit"}"#] {
        let text = with_line(&lines(ROWS, object), 9, line);
        assert_says(&refusal(&text), &["line 9", "(ay)"]);
        let held = read_with(&text, |it| it.missing = Missing::Hold).values;
        assert_eq!(held[8], [1.0, held[7][1], 2.0]);
    }
}

#[test]
fn a_line_that_is_no_object_is_never_a_row() {
    let narrow = lines(ROWS, |n| format!(r#"{{"x": {}}}"#, cells(n)[0]));
    let others = ["7", "1,2,3,sit", r#"{"x": 1, "a"#, "5}", r#"{"x":1,"x":2}"#, r#"{"volts": 3}"#];
    for text in [lines(ROWS, object), narrow] {
        for line in others.into_iter().filter(|it| !it.contains("\"x\":2") || !text.contains("ax"))
        {
            let text = with_line(&text, 9, line);
            let log =
                read_with(text, |it| (it.labels, it.missing) = (Labels::Given, Missing::Hold));
            assert_eq!(log.values.len(), ROWS - 1, "{line}");
            assert_says(&(log.warnings + &log.notes), &["line 9"]);
        }
    }
}

#[test]
fn messages_above_the_objects_and_cut_ends_are_left_out() {
    let above = "y\": 2, \"az\": 3}\nets Jun  8 2016\nconfig: {\"rate\": 100}\n";
    let log = read(format!("{above}{}{{\"ax\": 1.", lines(ROWS, object)));
    assert_is_clean(&log);
    assert_says(&log.warnings, &["line 64"]);

    let log = read(format!("[{}{{\"ax\": 1.", lines(ROWS, |n| object(n) + ",")));
    assert_is_clean(&log);
    assert_says(&log.warnings, &["line 61"]);
}

#[test]
fn a_key_that_appears_after_the_head_is_named() {
    let late = object(0).replace('}', r#", "heat": 21}"#);
    let text = with_line(&lines(1500, object), 1200, &late);
    let message = refusal_with(&text, |it| it.missing = Missing::Skip);
    assert_says(&message, &["line 1200", "\"heat\"", "null"]);
    let mended = with_line(&text, 1, &late.replace("21", "null"));
    assert_eq!(read(mended).values.len(), 1500);
}

#[test]
fn a_table_with_some_json_in_it_stays_a_table() {
    let settings = r#"{"rate": 100, "range": [-2, 2]}"#;
    for text in [format!("# {settings}\n{}", clean(ROWS)), format!("{settings}\n{}", clean(ROWS))] {
        assert_is_clean(&read(text));
    }
    let with_column =
        table("ax\tay\tmore", ROWS, |n| format!("{}\t{{\"a\":true}}", cells(n)[..2].join("\t")));
    assert_eq!(read_unlabelled(with_column).features[..2], ["ax", "ay"]);
}

#[test]
fn other_json_is_refused_by_name() {
    let broken_array = format!("[{},{{\"ax\" 1}},{}]", object(0), object(1));
    for text in [
        r#"{"x": [1, 2, 3], "y": [4, 5, 6]}"#,
        "{\n \"data\": [\n{\"x\": 1},\n{\"x\": 2}\n]\n}\n",
        "{\n \"x\": 1,\n \"y\": ",
        "[[1, 2],\n [3, 4]]",
        &format!("{{\"x\": [{}1]}}", "1,".repeat(5000)),
        &"[".repeat(100_000),
        &broken_array,
    ] {
        assert_says(&refusal(text), &["log.csv", "JSON"]);
    }
}

#[test]
fn a_recording_has_times_and_the_class_of_its_name() {
    let (nested, flat) = (values(ROWS, ["[\n", "\n]"]), values(ROWS, ["", ""]));
    for payload in [[SENSORS, &nested], [SENSORS, &flat], [&nested, SENSORS]] {
        let text = recording(&payload.join(","));
        let named = Source::bytes("idle.1.json", text.clone().into_bytes());
        let log = read_source(&named, &options(|_| {})).unwrap();
        assert_is_clean(&log);
        assert_eq!(log.labels, vec![Some("idle".into()); ROWS]);
        assert_says(
            &written(text)[..4].join("\n"),
            &["timestamp_ms,ax", "\n0,", "\n62.5,", "\n125,"],
        );
    }
}

#[test]
fn a_recording_may_be_longer_than_any_line() {
    let values = values(70_000, ["[", "]"]);
    assert!(values.len() > askless::log::MAX_LINE_BYTES);
    assert_eq!(read(recording(&format!("{values}, {SENSORS}"))).values.len(), 70_000);
}

#[test]
fn a_flawed_recording_loses_nothing_in_silence() {
    let whole = recording(&format!("{SENSORS}, {}", values(ROWS, ["[", "]"])));
    let cut = read(&whole[..whole.rfind("]]").unwrap() - 1]);
    assert_eq!(cut.values.len(), ROWS - 1);
    assert_says(&cut.warnings, &["line 60"]);
    assert_says(&refusal(whole.repeat(2)), &["more follows"]);
    let with = |values: &str| recording(&format!("{SENSORS}, \"values\": [{values}]"));
    assert_says(&refusal(with("\"Ref-BINARY-i16\"")), &["attachment"]);
    for short in ["[1,2,3],[2,1,5],[4,5],[3,3,1]", "1,2,3,2,1,5,4,5"] {
        let log = read_with(with(short), |it| it.missing = Missing::Hold);
        assert!(log.values.iter().all(|row| row[0] != 4.0));
        assert_says(&(log.warnings + &log.notes), &["line 3"]);
    }
}

#[test]
fn arff_rows_may_be_quoted_spaced_sparse_or_commented() {
    let forms: [fn([String; 4]) -> String; 4] = [
        |[x, y, z, label]| format!("{x}, '{y}' ,{z},\"{label}\" % it's 1,2"),
        |[x, y, z, label]| format!("{x} {y}\t{z} '{label}'"),
        |[x, y, z, label]| format!("{x},{y},{z},{label},\n% 1,2,3,sit\n"),
        |[x, y, z, label]| format!("{{0 {x}, 1 {y},2 {z}, 3 '{label}'}}").replace(", 3 'walk'", ""),
    ];
    for form in forms {
        let log = read(arff(|n| form(cells(n))) + "%\n%");
        assert_is_clean(&log);
        assert_eq!(log.labels, read(clean(ROWS)).labels);
    }
    let text = with_line(&arff(clean_row), 9, r"{1 5, 3 'it\'s, 5%'}").replace("'ay'", "'a, y'");
    assert_eq!(written(text)[..2], ["ax,a, y,az,label", "0,5,0,it's, 5%"]);
}

#[test]
fn arff_flaws_name_their_line() {
    let text = arff(clean_row);
    assert_says(&refusal(with_line(&text, 20, "1,?,3,sit")), &["line 20", "(ay)"]);
    for line in ["1,2,3", "1,2,3,4,sit", "1,2,3,'sit", "{9 1}", "{1 1, 1 2}", "{99999999999 1}"] {
        let log = read_with(with_line(&text, 20, line), |it| it.missing = Missing::Hold);
        assert_eq!(log.values.len(), ROWS - 1, "{line}");
        assert_says(&(log.warnings + &log.notes), &["line 20"]);
    }
    assert_says(&read(format!("{text}1,2")).warnings, &["line 69"]);
    assert_says(&refusal(with_line(&text, 20, "1,2,3,sit, {5}")), &["weights"]);
    assert_says(
        &refusal(with_line(&text, 5, "@attribute bag relational")),
        &["line 5", "relational"],
    );
    assert_says(&refusal(with_line(&text, 8, "")), &["line 9", "ARFF"]);
    assert_says(&refusal("@relation r\n@attribute x real\n"), &["@data"]);
}

fn wav<S: hound::Sample + Copy>(
    channels: u16,
    bits: u16,
    kind: SampleFormat,
    all: &[S],
) -> Vec<u8> {
    let spec =
        WavSpec { channels, sample_rate: 16_000, bits_per_sample: bits, sample_format: kind };
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut writer = WavWriter::new(&mut bytes, spec).unwrap();
    all.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
    writer.finalize().unwrap();
    bytes.into_inner()
}

/// Two channels of 16 bits. The header has 44 bytes, and ends with the samples' length.
fn stereo() -> Vec<u8> {
    wav(2, 16, SampleFormat::Int, &Vec::from_iter((0..2 * ROWS as i32).map(|n| n * 37 % 101 - 50)))
}

fn patched(mut bytes: Vec<u8>, at: usize, new: &[u8]) -> Vec<u8> {
    bytes[at..at + new.len()].copy_from_slice(new);
    bytes
}

#[test]
fn wav_samples_of_every_size_are_read_exactly() {
    for bits in [8, 16, 24, 32] {
        let (least, most) = (i32::MIN >> (32 - bits), i32::MAX >> (32 - bits));
        let bytes = wav(3, bits, SampleFormat::Int, &[least, -1, most, 0, 1, 2]);
        let first = format!("0,{least},-1,{most}");
        assert_eq!(
            written(gzip(&bytes)),
            ["timestamp_ms,audio1,audio2,audio3", &first, "0.0625,0,1,2"]
        );
    }
    let floats = wav(1, 32, SampleFormat::Float, &[0.1_f32, -1e-20]);
    assert_eq!(written(floats), ["timestamp_ms,audio", "0,0.1", "0.0625,-1e-20"]);
    // Format 3 is floating point, here with one channel of 8 bytes.
    let header = patched(patched(stereo()[..40].to_vec(), 20, &[3, 0, 1, 0]), 32, &[8, 0, 64, 0]);
    let doubles = [&header[..], &[8, 0, 0, 0], &0.1_f64.to_le_bytes()].concat();
    assert_eq!(written(doubles), ["timestamp_ms,audio", "0,0.1"]);
}

#[test]
fn a_wav_file_is_read_whole_whatever_its_lengths_say() {
    let (sound, list) = (stereo(), b"LIST\x03\0\0\0abc\0");
    let lengths = |file: u32, data: u32| {
        patched(patched(stereo(), 4, &file.to_le_bytes()), 40, &data.to_le_bytes())
    };
    for bytes in [
        lengths(0, 0),
        lengths(36 + 40, 40),
        lengths(u32::MAX, u32::MAX),
        lengths(0x7fff_f024, 0x7fff_f000),
        [&sound[..36], list, &sound[36..]].concat(),
        [&sound[..], list].concat(),
        [&lengths(36 + 240 + 12, 240)[..], b"cue \x04\0\0\0\0\0\0\0"].concat(),
        patched(stereo(), 28, &[0; 4]),
    ] {
        assert_eq!(written(&bytes), written(&sound));
        assert_eq!(read(bytes).warnings, "");
    }
    for lost in [1, 4] {
        let log = read(&sound[..sound.len() - lost]);
        assert_eq!(log.values.len(), ROWS - 1);
        assert_says(&log.warnings, &["line 60"]);
    }
}

#[test]
fn a_wav_file_that_cannot_be_read_says_why() {
    assert_says(&refusal(patched(stereo(), 20, &[7])), &["compressed"]);
    assert_says(&refusal(patched(stereo(), 22, &[0])), &["damaged"]);
    assert_says(&refusal(patched(stereo(), 24, &[0; 4])), &["damaged"]);
    assert_says(&refusal(patched(stereo(), 22, &[0xff; 2])), &["65535 channels"]);
    assert_says(&refusal(patched(stereo(), 16, &[0xff; 4])), &["ends before"]);
    assert_says(&refusal(stereo().repeat(2)), &["another WAV"]);
    assert_says(&refusal(b"fLaC\0\0\0\x22"), &["FLAC", "WAV"]);
}

#[test]
fn a_folder_stands_for_other_formats_only_if_it_has_no_tables() {
    let open = |files: &[(&str, &[u8])]| {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        let source = Source::open(&[folder.path()]).unwrap();
        let rows = read_source(&source, &options(|_| {})).unwrap().values.len();
        (rows / ROWS, source.note().map_or(String::new(), ToString::to_string))
    };
    let about = ("about.json", &b"{\"rate\": 100}"[..]);
    let (csv, json, arff, sound) = (clean(ROWS), lines(ROWS, object), arff(clean_row), stereo());
    let (csv, json) = (csv.as_bytes(), json.as_bytes());
    let edge_impulse = recording(&format!("{SENSORS}, {}", values(ROWS, ["[", "]"])));
    let sample = edge_impulse.as_bytes();

    let (logs, note) = open(&[("a.csv", csv), about, ("b.jsonl", json)]);
    assert_eq!(logs, 1);
    assert_says(&note, &["2 files", "about.json"]);
    assert_eq!(open(&[("inner/a.csv", csv), ("b.json", json), ("c.json", json)]).0, 1);
    let others =
        [("a.json", json), ("b.jsonl", json), ("c.NDJSON", json), ("d.arff", arff.as_bytes())];
    assert_eq!(open(&others), (4, String::new()));
    assert_eq!(open(&[("no.1.wav", &sound), ("yes.1.wav.gz", &gzip(&sound)), about]).0, 2);
    let export = [
        ("training/idle.1.json", sample),
        ("testing/wave.1.json", sample),
        ("info.labels", b"{}"),
        about,
    ];
    assert_eq!(open(&export).0, 2);
}

/// The pipe stays open while its rows are read, so reading too far would never return.
#[cfg(target_os = "linux")]
#[test]
fn a_live_pipe_is_not_waited_on() {
    use std::os::fd::AsRawFd;

    let edge_impulse = recording(&format!("{SENSORS}, {}", values(ROWS, ["[", "]"])));
    let unfinished = &edge_impulse[..=edge_impulse.rfind("]]").unwrap()];
    let sound = patched(stereo(), 40, &[0xff; 4]);
    let texts = [lines(ROWS, object), arff(clean_row), clean(ROWS), unfinished.into()];
    for bytes in texts.map(String::into_bytes).into_iter().chain([sound]) {
        let (pipe, mut writer) = std::io::pipe().unwrap();
        writer.write_all(&bytes).unwrap();
        let source = Source::streaming(&[format!("/dev/fd/{}", pipe.as_raw_fd())]).unwrap();
        let mut reader = Reader::open(&source, &ReadOptions::new(Labels::Given)).unwrap();
        assert!((0..ROWS).all(|_| reader.next_row().unwrap().unwrap().values().is_some()));
    }
}
