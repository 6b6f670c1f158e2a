//! `--to label-studio`.

use serde_json::{Value, json};

use super::{WALK, classes, listing, log};
use crate::support::Scratch;

/// The tasks, and their labeling configuration.
fn export(scratch: &Scratch) -> (Value, String) {
    scratch.run("export log.csv --to label-studio --out tasks.json");
    (serde_json::from_str(&scratch.read("tasks.json")).unwrap(), scratch.read("tasks.json.xml"))
}

fn regions(task: &Value) -> Vec<&Value> {
    task["annotations"][0]["result"].as_array().unwrap().iter().map(|it| &it["value"]).collect()
}

#[test]
fn each_recording_is_a_task_with_its_readings_and_regions() {
    let (tasks, config) = export(&log(WALK));
    let bob = json!({
        "annotations": [{"result": [{
            "id": "row8",
            "from_name": "label",
            "to_name": "ts",
            "type": "timeserieslabels",
            "value": {"start": 0.0, "end": 0.02, "instant": false, "timeserieslabels": ["walk"]},
        }]}],
        "data": {"task": "bob", "ts": {"time": [0, 0.02], "ax": [3.5, 0.125], "ay": [4.5, 5.5]}},
    });
    assert_eq!(tasks.as_array().unwrap()[1..], [bob]);
    assert_eq!(tasks[0]["data"]["ts"]["time"], json!([0, 0.02, 0.04, 0.06, 0.08, 0.1, 0.12]));
    let spans: Vec<_> = regions(&tasks[0]).iter().map(|it| [&it["start"], &it["end"]]).collect();
    assert_eq!(json!(spans), json!([[0.0, 0.02], [0.04, 0.06], [0.1, 0.12]]));
    let expected = r#"<View>
  <TimeSeriesLabels name="label" toName="ts">
    <Label value="sit"/>
    <Label value="walk"/>
  </TimeSeriesLabels>
  <TimeSeries name="ts" value="$ts" valueType="json" timeColumn="time" durationDisplayFormat=".4">
    <Channel column="ax" legend="ax" displayFormat=".4"/>
    <Channel column="ay" legend="ay" displayFormat=".4"/>
  </TimeSeries>
</View>
"#;
    assert_eq!(config, expected);
}

#[test]
fn without_times_the_axis_is_the_row_and_a_task_without_labels_has_no_annotation() {
    let (tasks, config) =
        export(&log("Acc.X,acc x,ROW,task,label\n1.5,2.5,0.5,a,\n1e30,0.5,1.5,b,up\n"));
    let data = json!({"row": [1], "acc_x": [1.5], "acc x": [2.5], "row_2": [0.5]});
    assert_eq!(tasks[0], json!({"data": {"task": "a", "ts": data}}));
    let region = json!({"start": 2.0, "end": 2.0, "instant": true, "timeserieslabels": ["up"]});
    assert_eq!(regions(&tasks[1]), [&region]);
    assert_eq!(tasks[1]["data"]["ts"]["acc_x"], json!([1e30]));
    assert!(config.contains(r#"timeColumn="row""#), "{config}");
    assert!(config.contains(r#"column="acc_x" legend="Acc.X""#), "{config}");
}

#[test]
fn classes_stay_text_and_the_configuration_names_each() {
    let names = ["1", "007", "true", "=a", "<a & \"b\">", "$ts", "bell\u{7}"];
    let (tasks, config) = export(&classes(&names));
    let labels: Vec<_> = regions(&tasks[0]).iter().map(|it| &it["timeserieslabels"][0]).collect();
    assert_eq!(labels[..6], names[..6]);
    assert_eq!(labels[6], "bell\\u{7}");
    for tag in [
        r#""007""#,
        r#""&lt;a &amp; &quot;b&quot;&gt;""#,
        r#""＄ts" alias="$ts""#,
        r#""bell\u{7}""#,
    ] {
        assert!(config.contains(&format!("<Label value={tag}/>")), "{tag} in {config}");
    }
}

#[test]
fn a_recording_that_outgrows_memory_is_whole_and_so_is_the_next() {
    const ROWS: usize = 40_000;
    let values: Vec<f64> = (0..ROWS + 2).map(|n| (n * 37 % 1009) as f64 + 0.125).collect();
    let rows = values.iter().enumerate().map(|(n, x)| format!("{x},{},up\n", n / ROWS));
    let (tasks, _) = export(&log("x,task,label\n".to_owned() + &rows.collect::<String>()));
    assert!(tasks[0]["data"]["ts"]["x"] == json!(values[..ROWS]));
    assert_eq!(tasks[1]["data"]["ts"]["x"], json!(values[ROWS..]));
}

#[test]
fn beside_standard_output_the_configuration_is_a_note() {
    let scratch = log(WALK);
    let (tasks, notes) = scratch.run("export log.csv --to label-studio --out -");
    assert_eq!(listing(&scratch, ""), ["log.csv"]);
    let (filed, config) = export(&scratch);
    assert_eq!(serde_json::from_str::<Value>(&tasks).unwrap(), filed);
    assert!(notes.contains(&config), "{notes}");
}
