//! A journal is used or refused, and either way keeps every whole line.

use std::{fs, path::Path};

use askless::{
    Result,
    batch::Procedure,
    label::{Oracle, Plan, Question, Reply, Session},
    log::{Labels, ReadOptions, Source},
    profile::Profile,
    samples::Log,
};
use askless_core::{pipeline::Range, wire::checksum};

const LOG: &str = "tilt,label\n1.5,\n80,\n85,open\n40,\n2,\n";
const SEAL: &str = ",\"crc\":\"";

struct Door;

impl Oracle for Door {
    fn ask(&mut self, question: &Question) -> Result<Reply> {
        Ok(if question.row.number == 4 { Reply::Skip } else { Reply::Label("fermé".into()) })
    }
}

/// One journal in the order of the rows, and one in random order.
pub fn seeds() -> Vec<Vec<u8>> {
    let seed = |procedure| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        open(&path, procedure).unwrap().run(Some(&mut Door), &folder.path().join("out")).unwrap();
        fs::read(path).unwrap()
    };
    vec![seed(None), seed(Some(Procedure::KdTree))]
}

pub fn check(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let text: String = text.split_inclusive('\n').map(resealed).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal");
    fs::write(&path, &text).unwrap();

    let procedure = text.contains("batch").then_some(Procedure::KdTree);
    let result = open(&path, procedure)
        .and_then(|mut session| session.run(None, &folder.path().join("out")));
    if let Err(error) = &result {
        assert!(!error.to_string().contains(char::is_control), "{error:?}");
    }
    let whole = &text[..text.rfind('\n').map_or(0, |end| end + 1)];
    if whole.lines().any(|line| !line.starts_with("{\"askless_journal\"")) {
        assert!(fs::read_to_string(&path).unwrap().starts_with(whole), "answers were lost");
    }
    result.is_ok()
}

fn open(journal: &Path, procedure: Option<Procedure>) -> Result<Session> {
    let log =
        Log::new(Source::bytes("door.csv", LOG.as_bytes()), ReadOptions::new(Labels::Given), None);
    let mut plan = Plan::new(Profile::new(vec!["tilt".into()], vec![Range::new(0.0, 90.0)]));
    (plan.procedure, plan.seed) = (procedure, Some(1));
    Session::open(log, plan, journal)
}

fn resealed(line: &str) -> String {
    match line.rsplit_once(SEAL).filter(|_| line.ends_with('\n')) {
        Some((body, _)) => format!("{body}{SEAL}{:08x}\"}}\n", checksum(body.as_bytes())),
        None => line.into(),
    }
}
