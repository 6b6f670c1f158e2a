//! State of an earlier layout is converted as it arrives, as `docs/snapshot.md` describes.

use askless_core::{
    Auditor, Decision, Label, Settings,
    pipeline::Pipeline,
    predictor::{Guess, Lesson, Predictor, Risk},
    snapshot::{self, LayoutVersion, Persist, SnapshotError},
};
use bytemuck::{bytes_of, bytes_of_mut, must_cast_slice_mut};

use crate::{
    released::assert_goes_on,
    runs::{RUNS, restored, saved, start},
};

const SETTINGS: Settings = Settings::new(1);

/// A predictor's first layout: a table that it no longer needs, and a byte for each class.
struct Before {
    table: [u8; 100],
    lessons: [u8; 2],
}

/// Its second: no table, wider counts, and a new total.
#[derive(Debug, PartialEq)]
struct After {
    lessons: [u32; 2],
    total: u64,
}

fn guess(point: &[u8]) -> Option<Guess> {
    Some(Guess::new(Label::new(point[0] / 128), Risk::from_counts(1, 100)))
}

impl Predictor for Before {
    fn predict(&mut self, point: &[u8]) -> Option<Guess> {
        guess(point)
    }

    fn learn(&mut self, lesson: &Lesson<'_>) {
        self.lessons[lesson.label.index()] += 1;
    }
}

impl Predictor for After {
    fn predict(&mut self, point: &[u8]) -> Option<Guess> {
        guess(point)
    }
}

impl Persist for Before {
    fn fingerprint(&self) -> u32 {
        7
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(&self.table);
        visit(&self.lessons);
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(&mut self.table);
        visit(&mut self.lessons);
    }
}

impl Persist for After {
    fn fingerprint(&self) -> u32 {
        7
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.lessons));
        visit(bytes_of(&self.total));
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.lessons));
        visit(bytes_of_mut(&mut self.total));
    }

    fn layout_version(&self) -> LayoutVersion {
        LayoutVersion { own: 1, ..LayoutVersion::FIRST }
    }

    fn parts_mut_at(&mut self, version: LayoutVersion, visit: &mut dyn FnMut(&mut [u8])) {
        if version.own < 1 {
            snapshot::discard(100, visit);
            visit(&mut must_cast_slice_mut(&mut self.lessons)[..2]);
        } else {
            self.parts_mut(visit);
        }
    }

    fn migrate(&mut self, from: LayoutVersion) {
        if from.own < 1 {
            let [first, second, ..] = self.lessons[0].to_le_bytes();
            self.lessons = [first.into(), second.into()];
            self.total = u64::from(first) + u64::from(second);
        }
    }
}

fn audited<P: Predictor>(predictor: P) -> Auditor<'static, P> {
    Auditor::new(predictor, &SETTINGS, vec![0; Auditor::<P>::words(&SETTINGS)].leak(), 1).unwrap()
}

/// With values that must not outlast a restore.
fn after() -> Auditor<'static, After> {
    audited(After { lessons: [u32::MAX; 2], total: u64::MAX })
}

fn before() -> Auditor<'static, Before> {
    let mut auditor = audited(Before { table: [0xAB; 100], lessons: [0; 2] });
    for class in [0, 1, 1, 0, 1] {
        auditor.teach(&[0], Label::new(class)).unwrap();
    }
    auditor
}

#[test]
fn a_predictor_is_converted_inside_its_auditor_from_chunks_of_any_size() {
    let mut old = before();
    let Ok(Decision::Ask(ticket)) = old.observe(&[200]) else { panic!("it has no credit yet") };
    let bytes = saved(&old);
    for chunk in 1..=bytes.len() {
        let mut new = after();
        restored(&mut new, &bytes, chunk).unwrap();
        assert_eq!(*new.predictor(), After { lessons: [2, 3], total: 5 });
        assert_eq!(new.save_ledger().as_bytes(), old.save_ledger().as_bytes());

        // What it saves is in the new layout, which is not converted again.
        let mut again = restored(after(), &saved(&new), chunk).unwrap();
        assert_eq!(again.predictor(), new.predictor());
        assert_eq!(again.answer(ticket, Label::new(1)).unwrap().point, [200]);
    }
}

#[test]
fn damage_to_an_earlier_layout_is_found_even_in_the_bytes_that_are_discarded() {
    let bytes = saved(&before());
    for place in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[place] ^= 1;
        assert!(restored(after(), &changed, 16).is_err(), "byte {place}");
        assert_eq!(restored(after(), &bytes[..place], 16).err(), Some(SnapshotError::Damaged));
    }
}

#[test]
fn a_later_layout_is_refused_by_its_version_and_touches_nothing() {
    let (mut old, new) = (before(), after());
    let (untouched, LayoutVersion { library, own }) = (saved(&old), new.layout_version());
    let expected = SnapshotError::Version(u32::from(own) << 16 | u32::from(library));
    assert_eq!(restored(&mut old, &saved(&new), 16).err(), Some(expected));
    assert!(saved(&old) == untouched);
}

/// A pipeline as the next version might have it, with a new part in front that is always there.
struct NextPipeline {
    migrated_at: u64,
    today: Pipeline<'static>,
}

impl NextPipeline {
    fn is_earlier(&self, version: LayoutVersion) -> bool {
        version.library < self.layout_version().library
    }
}

impl Persist for NextPipeline {
    fn fingerprint(&self) -> u32 {
        self.today.fingerprint()
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.migrated_at));
        self.today.parts(visit);
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        self.parts_mut_at(self.layout_version(), visit);
    }

    fn layout_version(&self) -> LayoutVersion {
        LayoutVersion { library: 100, own: 0 }.latest(self.today.layout_version())
    }

    fn parts_mut_at(&mut self, version: LayoutVersion, visit: &mut dyn FnMut(&mut [u8])) {
        if !self.is_earlier(version) {
            visit(bytes_of_mut(&mut self.migrated_at));
        }
        self.today.parts_mut_at(version, visit);
    }

    fn migrate(&mut self, from: LayoutVersion) {
        self.today.migrate(from);
        if self.is_earlier(from) {
            self.migrated_at = self.today.labeler().tally().asked;
        }
    }
}

#[test]
fn every_frozen_pipeline_opens_under_a_layout_with_one_more_part() {
    for run in &RUNS {
        let blank = || NextPipeline { migrated_at: 0, today: start(&run.profile(), 2) };
        let bytes = saved(&restored(blank(), run.snapshot(), 16).unwrap());
        let mut next = restored(blank(), &bytes, 16).unwrap();
        assert_eq!(next.migrated_at, run.asked);
        assert_goes_on(run, &mut next.today);
        assert_eq!(restored(next.today, &bytes, 16).err(), Some(SnapshotError::Version(100)));
    }
}
