//! No released fixture ever changes.

use std::{collections::BTreeSet, fs, path::Path, process::Command};

#[test]
fn every_fixture_is_listed_and_unchanged() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures");
    let mut check = Command::new("sha256sum");
    let output = check.args(["--check", "--quiet", "SHA256SUMS"]).current_dir(&root).output();
    let output = output.expect("sha256sum is needed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));

    let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let folders = entries(&root).filter(|path| path.is_dir());
    let found: BTreeSet<_> = folders.flat_map(|folder| entries(&folder)).collect();
    let list = fs::read_to_string(root.join("SHA256SUMS")).unwrap();
    let listed = list.lines().map(|line| root.join(line.split_once("  ").unwrap().1));
    assert_eq!(found, listed.collect(), "each new fixture needs a line in SHA256SUMS");
}
