//! A release with one more setting, which needs one more part of state, as `docs/wire.md` describes.

use std::num::NonZeroU32;

use askless_core::{
    ConfigError, Decision, Settings,
    pipeline::Pipeline,
    snapshot::{LayoutVersion, Persist, SnapshotError},
    wire::{
        self, Image, KnownSettings, Refusal,
        tagged::{LONGEST_VALUE, Tagged, Value},
    },
};

use crate::{
    released::assert_goes_on,
    runs::{RUNS, aligned, fixture, label, restored, saved, start},
};

const TAG: u8 = 63;

/// The new setting: how many of the latest decisions to remember. By default, none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct History(Option<NonZeroU32>);

impl Value for History {
    fn encode(&self, buffer: &mut [u8; LONGEST_VALUE]) -> usize {
        self.0.map_or(0, |length| {
            buffer[..4].copy_from_slice(&length.get().to_le_bytes());
            4
        })
    }

    fn decode(&mut self, bytes: &[u8]) -> Option<()> {
        self.0 = Some(NonZeroU32::new(u32::from_le_bytes(bytes.try_into().ok()?))?);
        Some(())
    }
}

#[derive(Clone, Copy)]
struct NextImage {
    today: Image<'static>,
    history: History,
}

impl Tagged for NextImage {
    fn tagged(&mut self, visit: &mut impl FnMut(u8, &'static str, &mut dyn Value)) {
        self.today.tagged(visit);
        visit(TAG, "history", &mut self.history);
    }
}

impl NextImage {
    fn parse(bytes: &[u8]) -> Result<Self, ConfigError> {
        let (today, records) = Image::parse_untagged(aligned(bytes))?;
        let mut image = Self { today, history: History::default() };
        image.read_records(records).map(|()| image)
    }

    /// The first frozen image, with the setting in use.
    fn with_history(length: u32) -> Self {
        Self { history: History(NonZeroU32::new(length)), ..Self::parse(RUNS[0].image()).unwrap() }
    }

    fn bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.today.size()];
        self.today.write(&mut bytes).unwrap();
        let (_, records) = Image::parse_untagged(aligned(&bytes)).unwrap();
        bytes.truncate(bytes.len() - records.len());
        self.write_records(|record| bytes.extend(record));
        bytes
    }

    fn start(self) -> NextPipeline {
        let history = vec![0; self.history.0.map_or(0, |length| length.get() as usize)];
        NextPipeline { image: self, today: start(&self.today.profile, 9), history }
    }
}

struct NextPipeline {
    image: NextImage,
    today: Pipeline<'static>,
    /// The new part, which is empty at the default.
    history: Vec<u8>,
}

impl Persist for NextPipeline {
    fn fingerprint(&self) -> u32 {
        self.image.extend_fingerprint(self.today.fingerprint())
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        self.today.parts(visit);
        visit(&self.history);
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        self.parts_mut_at(self.layout_version(), visit);
    }

    fn layout_version(&self) -> LayoutVersion {
        self.today.layout_version()
    }

    fn parts_mut_at(&mut self, version: LayoutVersion, visit: &mut dyn FnMut(&mut [u8])) {
        self.today.parts_mut_at(version, visit);
        visit(&mut self.history);
    }

    fn migrate(&mut self, from: LayoutVersion) {
        self.today.migrate(from);
    }
}

#[test]
fn every_frozen_pipeline_still_opens_with_its_questions_answerable() {
    for run in &RUNS {
        let image = NextImage::parse(run.image()).unwrap();
        let mut next = restored(image.start(), run.snapshot(), 16).unwrap();
        assert!(saved(&next) == saved(&next.today), "the default changes a stored byte");
        assert_goes_on(run, &mut next.today);
    }
}

#[test]
fn every_frozen_image_has_the_default_and_is_written_as_it_was() {
    let in_flash = |name| {
        let record = fixture(name);
        &record[48..][..record[8].into()]
    };
    let others = [fixture("profile/v1.bin"), in_flash("flash/nearest-v1.bin")];
    for frozen in RUNS.iter().map(|run| run.image()).chain(others) {
        let image = NextImage::parse(frozen).unwrap();
        assert_eq!((image.history, &image.bytes()[..]), (History(None), frozen));
    }
}

#[test]
fn in_use_it_is_one_record_and_its_part_is_saved() {
    let image = NextImage::with_history(5);
    assert_eq!(image.bytes(), [RUNS[0].image(), &[TAG, 4, 5, 0, 0, 0]].concat());

    let mut next = image.start();
    let (decisions, _) = label(&mut next.today, 0..100);
    let asked = decisions.iter().map(|decision| u8::from(matches!(decision, Decision::Ask(_))));
    next.history = asked.take(5).collect();
    let again = NextImage::parse(&image.bytes()).unwrap().start();
    let again = restored(again, &saved(&next), 7).unwrap();
    assert!(again.history == [1; 5] && saved(&again) == saved(&next));
}

#[test]
fn state_is_never_restored_under_another_value_of_it() {
    let [off, five, six] = [0, 5, 6].map(|length| NextImage::with_history(length).start());
    assert!(off.fingerprint() != five.fingerprint() && five.fingerprint() != six.fingerprint());
    let bytes = saved(&five);
    assert_eq!(restored(five, RUNS[0].snapshot(), 16).err(), Some(SnapshotError::Settings));
    assert_eq!(restored(off.today, &bytes, 16).err(), Some(SnapshotError::Settings));
}

#[test]
fn this_release_refuses_it_by_tag_and_the_next_names_it_for_a_board_without_it() {
    let image = NextImage::with_history(5);
    let error = Image::parse(aligned(&image.bytes())).unwrap_err();
    assert_eq!(Refusal::from(error), Refusal::UnknownSetting(TAG));

    let missing = |board: KnownSettings, image: NextImage| {
        let mut names = Vec::new();
        board.missing(image, |name| names.push(name));
        names
    };
    assert_eq!(missing(KnownSettings::NONE, image), ["history"]);
    assert_eq!(missing(KnownSettings::built_in(), image), ["history"]);
    assert!(missing(KnownSettings::of(image), image).is_empty());
    assert!(missing(KnownSettings::NONE, NextImage::with_history(0)).is_empty());
}

#[test]
fn a_record_that_is_cut_empty_or_out_of_range_is_refused() {
    let records: [&[u8]; 5] =
        [&[TAG], &[TAG, 0], &[TAG, 4, 5, 0, 0], &[TAG, 1, 5], &[TAG, 4, 0, 0, 0, 0]];
    for record in records {
        let parsed = NextImage::parse(&[RUNS[0].image(), record].concat());
        assert!(matches!(parsed, Err(ConfigError::Invalid(_))), "{record:?}");
    }
}

#[test]
fn no_two_settings_share_a_tag_and_each_tag_has_a_bit() {
    let mut tags = Vec::new();
    NextImage::with_history(0).tagged(&mut |tag, name, _| {
        assert!(tag < 64 && !tags.contains(&tag), "{name} has the tag {tag}");
        tags.push(tag);
    });
    assert_eq!(tags.last(), Some(&TAG));
}

/// Users may have stored `Settings` through serde, by position as postcard does.
#[test]
fn the_serde_form_of_default_settings_is_the_first_releases() {
    const BYTES: [u8; 19] =
        [3, 0, 0, 128, 225, 235, 23, 128, 225, 235, 23, 0, 128, 64, 4, 232, 7, 1, 99];
    let (mut rest, mut written) = (&BYTES[..], [0; 18]);
    assert_eq!((wire::take(&mut rest), rest), (Some(Settings::new(3)), &[99][..]));
    assert_eq!(wire::put(&Settings::new(3), &mut written), Some(18));
    assert_eq!(written, BYTES[..18]);
}
