//! Saved state of each version, which every later release must open and carry on from.

use std::{fs, path::Path};

use askless_core::{Decision, Labeler, Method, SavedLedger, Settings};

use crate::support::{quarters, random, restored, run, settings, start, trained};

const HINT: &str = "the layout has changed, which needs a new version and a migration";

fn small(method: Method) -> Settings {
    let mut settings = settings(method, 2);
    settings.memory = 2048;
    settings
}

fn fixture(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/snapshot");
    fs::read(folder.join(name)).unwrap()
}

/// A new labeler would ask all of these.
fn assert_has_credit(labeler: &mut Labeler<'_>) {
    let (tally, mut random) = (labeler.tally(), random(2));
    assert_eq!((tally.samples, tally.answered + tally.inferred), (5000, 5000), "{HINT}");
    let score = run(labeler, 100, || quarters(&mut random));
    assert!(score.asked < 70 && score.wrong < 15, "{score:?}: {HINT}");
}

#[test]
fn snapshots_of_version_1_open_with_their_knowledge_and_credit() {
    let names = ["nearest-v1.bin", "dyadic-v1.bin", "plal-v1.bin"];
    for (name, method) in names.into_iter().zip([Method::Nearest, Method::Dyadic, Method::Plal]) {
        let frozen = fixture(name);
        let mut labeler = restored(start(&small(method), 2), &frozen).expect(HINT);
        assert_has_credit(&mut labeler);

        let mut labeler = restored(labeler, &frozen).unwrap();
        for (class, point) in [[64, 64], [64, 192], [192, 64], [192, 192]].iter().enumerate() {
            let (Decision::Infer(guess) | Decision::Unlabeled { guess: Some(guess) }) =
                labeler.observe_unattended(point).unwrap()
            else {
                panic!("{name} has no guess: {HINT}");
            };
            assert_eq!(guess.index(), class, "{name}: {HINT}");
        }
    }
}

#[test]
fn a_ledger_of_version_1_opens_with_its_credit() {
    let settings = small(Method::Dyadic);
    let frozen = fixture("ledger-v1.bin");
    let mut labeler = trained(&settings, 2);
    labeler.reopen(3);
    labeler.restore_ledger(&SavedLedger::from_bytes(frozen.try_into().expect(HINT))).expect(HINT);
    assert_has_credit(&mut labeler);
}
