//! Opens pages in a real browser, and tells what a reader would see. The end-to-end tests use it too.

use std::{env, fs, path::PathBuf, time::Duration};

use assert_cmd::Command;
use serde::Deserialize;

/// A page as the browser laid it out.
#[derive(Debug, Deserialize)]
pub(crate) struct Seen {
    pub(crate) headline: String,
    /// All of its text, that of the charts included.
    pub(crate) text: String,
    pub(crate) charts: usize,
    /// Each table, as rows of cells.
    pub(crate) tables: Vec<Vec<Vec<String>>>,
    faults: Vec<String>,
}

fn chromium() -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let names = ["chromium", "chromium-browser", "google-chrome"];
    env::split_paths(&path)
        .flat_map(|folder| names.map(|name| folder.join(name)))
        .find(|program| program.is_file())
        .expect("the browser tests need chromium on PATH; tests/run installs it")
}

/// Opens `pages` at a desktop's width and a phone's. None may have a fault that `inspect.js` finds.
pub(crate) fn open<const N: usize>(pages: [&str; N]) -> [Seen; N] {
    let scratch = tempfile::tempdir().unwrap();
    let all = scratch.path().join("all.html");
    let frame = |html: &str| {
        format!(
            "<iframe srcdoc=\"{}\"></iframe>",
            html.replace('&', "&amp;").replace('"', "&quot;")
        )
    };
    let (frames, script) = (pages.map(frame).concat(), include_str!("inspect.js"));
    fs::write(
        &all,
        format!("<!doctype html><meta charset=utf-8>{frames}<script>{script}</script>"),
    )
    .unwrap();

    let mut command = Command::new(chromium());
    command.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--dump-dom",
    ]);
    #[cfg(unix)]
    if rustix::process::geteuid().is_root() {
        command.arg("--no-sandbox");
    }
    command.arg(format!("--user-data-dir={}", scratch.path().join("profile").display()));
    command.arg(all).timeout(Duration::from_secs(180));
    let dom = String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap();

    let result = dom.split_once("<script id=\"seen\" type=\"application/json\">").expect(&dom).1;
    let seen: Vec<Seen> = serde_json::from_str(result.split_once("</script>").unwrap().0).unwrap();
    for page in &seen {
        assert!(page.faults.is_empty(), "{}: {:#?}", page.headline, page.faults);
    }
    seen.try_into().unwrap()
}
