//! What a program's line says.

use serde_json::Value;

use crate::{
    label::Reply,
    log::{MAX_LINE_BYTES, MAX_NAME_BYTES, decode_line},
};

#[derive(Debug, PartialEq)]
pub(super) struct Answer {
    /// The row that it names, if it does.
    pub(super) row: Option<u64>,
    pub(super) reply: Reply,
}

impl Answer {
    /// An error says what the program wrote.
    pub(super) fn parse(line: &[u8]) -> Result<Self, String> {
        let text = decode_line(line);
        // A program that gets JSON may well answer in it.
        let (row, label) = match serde_json::from_str(&text) {
            Ok(Value::String(label)) => (None, label),
            Ok(Value::Object(ref members))
                if let (Some(row), Some(label)) = (members.get("row"), members.get("label")) =>
            {
                let row = row.as_u64().ok_or("a `row` that is no row's number")?;
                let label = match label {
                    Value::String(label) => label.clone(),
                    Value::Null => String::new(),
                    Value::Number(_) | Value::Bool(_) => label.to_string(),
                    _ => return Err("a `label` that is a list or an object".into()),
                };
                (Some(row), label)
            }
            _ => (None, text.into()),
        };
        let reply = match label.trim() {
            name if name.len() > MAX_NAME_BYTES || line.len() > MAX_LINE_BYTES => {
                return Err(format!("a label of more than {MAX_NAME_BYTES} bytes"));
            }
            "" => Reply::Skip,
            name => Reply::Label(name.into()),
        };
        Ok(Self { row, reply })
    }
}

#[test]
fn an_answer_is_bare_or_names_its_row() {
    let label = |name: &str| Reply::Label(name.into());
    for (line, row, reply) in [
        (" walk \r\n", None, label("walk")),
        ("\"a\\u00e9\"\n", None, label("aé")),
        ("1.50\n", None, label("1.50")),
        ("\n", None, Reply::Skip),
        (r#"{"row":7,"fields":{"x":1},"label":" walk"}"#, Some(7), label("walk")),
        (r#"{"label":3,"row":7}"#, Some(7), label("3")),
        (r#"{"row":7,"label":null}"#, Some(7), Reply::Skip),
    ] {
        assert_eq!(Answer::parse(line.as_bytes()), Ok(Answer { row, reply }), "{line}");
    }
    for line in [r#"{"row":"7","label":"a"}"#, r#"{"row":7,"label":["a"]}"#, &"a".repeat(1025)] {
        assert!(Answer::parse(line.as_bytes()).is_err(), "{line}");
    }
}
