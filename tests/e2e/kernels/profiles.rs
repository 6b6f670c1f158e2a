//! Profiles as people edit and use them.

use askless::profile::{Candidate, Candidates, Profile};
use askless_core::pipeline::Range;

use super::logs::{candidates, log, stripes};
use crate::support::Scratch;

const SMALL: &str = "version = 1\nfeatures = [\"f\", \"b\"]\nranges = [[0, 1], [0, 1]]\n";

#[test]
fn features_are_matched_by_name_and_other_columns_are_passed_over() {
    let (scratch, text) = (Scratch::new(), log(1, 800, 1, stripes));
    let reorder = |(number, line): (usize, &str)| {
        let reversed: Vec<&str> = line.split(',').rev().collect();
        format!("{},{}\n", if number == 0 { "extra" } else { "7" }, reversed.join(","))
    };
    scratch
        .write("a.csv", &text)
        .write("b.csv", text.lines().enumerate().map(reorder).collect::<String>());
    scratch
        .write("p.toml", candidates("[counters]\n"))
        .write("c.csv", text.replacen(",f,", ",phi,", 1));
    let [first, second] = ["a.csv", "b.csv"].map(|log| {
        let mut run = scratch.json(&format!("replay {log} --profile p.toml"));
        run["file"].take();
        run
    });
    assert_eq!(first, second);
    for command in ["replay", "curve", "tune --out new.toml"] {
        let message = scratch.refusal(&format!("{command} c.csv --profile p.toml"));
        assert!(message.contains("c.csv") && message.contains("\"f\""), "{message}");
    }
}

#[test]
fn a_profile_saved_on_windows_reads_the_same() {
    let (scratch, text) = (Scratch::new(), format!("\u{feff}{}", SMALL.replace('\n', "\r\n")));
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    scratch.write("plain.toml", SMALL).write("marked.toml", &text).write("wide.toml", wide);
    let [plain, marked, wide] = ["plain", "marked", "wide"]
        .map(|name| scratch.run(&format!("tune --profile {name}.toml --out -")).0);
    assert!(plain.contains("epsilon = 0.05") && marked == plain && wide == plain);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let scratch = Scratch::new();
    scratch.write("a.csv", log(1, 20, 1, stripes));
    let with = |rest: &str| format!("{SMALL}{rest}");
    let kernel = "[[kernel]]\nfamily = \"linear\"\n";
    for (text, line, cause) in [
        (String::new(), 1, "not a profile"),
        (log(1, 20, 1, stripes), 1, ""),
        (SMALL.replace("= 1", "= 2"), 1, "version 1, not 2"),
        (SMALL.replace("\"b\"", "\"f\""), 2, "named twice"),
        (SMALL.replace(", [0, 1]", ""), 3, "1 ranges for 2 features"),
        (SMALL.replace("[0, 1]]", "[1, 0]]"), 3, "the lower one first"),
        (SMALL.replace("[0, 1]]", "[0, inf]]"), 3, "finite"),
        (with("classes = [\"walk\", \"Walk\"]"), 4, "named twice"),
        (with("[window]\nlength = 0\nhop = 1"), 4, "at least 1"),
        (with("[labeler]\nepsilom = 0.1"), 5, "expected one of"),
        (with("[labeler]\nepsilon = 5"), 5, "epsilon"),
        (with("[labeler]\nmethod = \"knn\""), 5, "nearest"),
        (with("[labeler]\nmemory = 8"), 4, "needs"),
        (with("[labeler]\nmemory = 4000000000"), 4, "at most 256 MiB"),
        (with(&format!("{kernel}weights = [1, 2, 3]")), 4, "one weight for each feature"),
        (with("[[kernel]]\nfamily = \"projection\"\nrows = [[1]]"), 6, "2 entries"),
        (with("[counters]"), 4, "need a `[[kernel]]`"),
        (with(&format!("{kernel}[counters]\nrule = \"19\"")), 7, "equal-share"),
        (with(&format!("{kernel}[counters]\nscales = 1")), 6, "from 2 to 96"),
        (with("[warm]\npoints = [{ class = \"x\", at = [1, 2] }]"), 5, "to `classes`"),
        (
            with("classes = [\"x\"]\n[warm]\npoints = [\n{ class = \"x\", at = [1,\n300] },\n]"),
            8,
            "300",
        ),
        (with(&format!("{kernel}weights = [\n1 2,\n3]")), 7, ""),
        (with(&format!("{kernel}weights = [1,, 3]")), 6, "comma"),
        (with(&format!("{kernel}weights = [1, # one\n2,\n]\nshares = 1")), 9, "shares"),
        (with(&format!("x = [{}]", "1,".repeat(100_000))), 4, "this long"),
    ] {
        let message = scratch.write("p.toml", &text).refusal("replay a.csv --profile p.toml");
        let place = format!("p.toml, line {line}, column");
        assert!(message.contains(&place) && message.contains(cause), "{text}\n{message}");
    }
}

#[test]
fn a_profile_at_every_limit_opens() {
    let names = |stem: &str| Vec::from_iter((0..256).map(|n| format!("{stem} = [{n}, \"")));
    let mut profile = Profile::new(names("rows"), vec![Range::new(-0.1, 0.1); 256]);
    profile.classes = names("points");
    profile.settings.memory = 1 << 19;
    let numbers = |count| vec!["0.25"; count].join(",");
    let weighted = vec![format!("gaussian:{}", numbers(256)); 7].join("+");
    let mixture = format!("projection:{}+{weighted}", numbers(32 * 256));
    let kernel: Candidate = mixture.parse().unwrap();
    profile.kernels = Candidates::new(vec![kernel; 64], 256).unwrap();
    let (limit, point) = (16 << 20, [255; 257]);
    let bare = profile.to_toml().len();
    profile.warm = point.repeat((limit - bare) / 1330);
    let text = profile.to_toml();
    assert!((limit * 99 / 100..=limit).contains(&text.len()), "{bare}, {}", text.len());
    let scratch = Scratch::new();
    assert!(Profile::load(scratch.write("p.toml", text).path("p.toml")).unwrap() == profile);
}
