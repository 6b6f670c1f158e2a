//! Another device's pair counters: they are merged whole or not at all.

use std::sync::LazyLock;

use askless::profile::Profile;
use askless_core::pipeline::Pipeline;

use super::exercise::{COUNTING, profiles, resealed, stream, with_pipeline};

static PROFILE: LazyLock<Profile> = LazyLock::new(|| profiles()[COUNTING].clone());

pub fn seeds() -> Vec<Vec<u8>> {
    vec![counting(|pipeline| encoded(pipeline))]
}

pub fn check(bytes: &[u8]) -> bool {
    counting(|pipeline| {
        let before = encoded(pipeline);
        let accepted = pipeline.merge_counters(&resealed(bytes)).is_ok();
        assert!(accepted || encoded(pipeline) == before);
        stream(pipeline, 2, 20);
        accepted
    })
}

fn counting<T>(work: impl FnOnce(&mut Pipeline) -> T) -> T {
    let result = with_pipeline(&PROFILE.core().unwrap(), |mut pipeline| {
        stream(&mut pipeline, 2, 20);
        work(&mut pipeline)
    });
    result.unwrap()
}

fn encoded(pipeline: &Pipeline) -> Vec<u8> {
    let counters = pipeline.counters().unwrap();
    let mut bytes = vec![0; counters.encoded_len()];
    counters.encode_at(0, &mut bytes);
    bytes
}
