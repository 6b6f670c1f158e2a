//! No module imports, however indirectly, one that imports it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use crate::support::in_repository;

/// The code of a file, or of all below a folder, without its comments.
fn code(path: &Path) -> String {
    if let Ok(entries) = fs::read_dir(path) {
        return entries.map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}

/// The names that follow `prefix`, also within its braces.
fn imports(code: &str, prefix: &str) -> BTreeSet<String> {
    let word = |text: &str| {
        let is_in_word = |c: &char| c.is_alphanumeric() || *c == '_';
        text.trim_start().chars().take_while(is_in_word).collect()
    };
    let mut names = BTreeSet::new();
    for path in code.split(prefix).skip(1) {
        names.insert(word(path));
        let mut depth = 0;
        for (at, c) in path.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (..=0, _) => break,
                (1, '{' | ',') => _ = names.insert(word(&path[at + 1..])),
                _ => {}
            }
        }
    }
    names
}

/// The modules that are in a cycle, or that import one.
fn tangled(mut modules: BTreeMap<String, BTreeSet<String>>) -> Vec<String> {
    loop {
        let left: Vec<String> = modules.keys().cloned().collect();
        modules.retain(|name, imports| left.iter().any(|it| it != name && imports.contains(it)));
        if modules.len() == left.len() {
            return left;
        }
    }
}

#[test]
fn the_library_the_command_and_the_firmware_have_no_import_cycle() {
    let roots: [(&str, &[&str]); 3] = [
        ("host/src", &["crate::"]),
        ("host/src/cli", &["super::", "cli::"]),
        ("firmware/src", &["crate::"]),
    ];
    for (root, prefixes) in roots {
        let mut modules = BTreeMap::<String, BTreeSet<String>>::new();
        for path in fs::read_dir(in_repository(root)).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_stem().unwrap().display().to_string();
            let code = code(&path);
            let names = prefixes.iter().flat_map(|prefix| imports(&code, prefix));
            modules.entry(name).or_default().extend(names);
        }
        assert!(modules.len() > 5, "{root}");
        assert_eq!(tangled(modules), [""; 0], "in {root}");
    }
}

#[test]
fn a_cycle_is_found() {
    let modules = [("a", "use crate::{c::{x, y}, b::Z};"), ("b", "crate::a::f()"), ("c", "")];
    let modules = modules.map(|(name, code)| (name.to_owned(), imports(code, "crate::")));
    assert_eq!(tangled(modules.into()), ["a", "b"]);
}
