//! Pipelines that the first release saved open whole, and go on.
//!
//! All but the last test hold whichever questions a release asks.

use askless_core::{
    Decision, Method, SavedLedger, StaleTicket, Tally,
    pipeline::Pipeline,
    wire::{Image, Setup},
};

use crate::runs::{
    HOP, LENGTH, RUNS, Run, fixture, label, repeat, restored, saved, start, truth, value,
};

fn opened(run: &Run, chunk: usize) -> Pipeline<'static> {
    restored(start(&run.profile(), 2), run.snapshot(), chunk).expect(run.name)
}

/// Checks that `pipeline` is where `run` stopped, answers its questions, and labels on.
pub(crate) fn assert_goes_on(run: &Run, pipeline: &mut Pipeline<'_>) {
    let Tally { samples, asked, answered, inferred, .. } = pipeline.labeler().tally();
    assert_eq!((asked, answered + 3, inferred), (run.asked, run.asked, run.inferred));
    assert_eq!(samples, ((run.readings - LENGTH) / HOP + 1).into());
    assert_eq!((pipeline.labeler().kernel(), pipeline.clipped()), (run.kernel, run.clipped));
    assert_eq!(pipeline.counters().unwrap().points(), answered);

    for (ticket, sample) in run.open_questions().into_iter().rev() {
        assert_eq!(pipeline.answer(ticket, truth(sample)), Ok(sample), "{}", run.name);
        assert_eq!(pipeline.answer(ticket, truth(sample)), Err(StaleTicket));
    }
    assert_has_credit(run, pipeline);
}

/// Under `sure`, a labeler without its ledger would ask all 200 of these.
fn assert_has_credit(run: &Run, pipeline: &mut Pipeline<'_>) {
    let (decisions, wrong) = label(pipeline, run.readings..run.readings + 200 * HOP);
    let asked = decisions.iter().filter(|decision| !matches!(decision, Decision::Infer(_))).count();
    assert!(asked < 70 && wrong <= 10, "{}: {asked} asked, {wrong} wrong", run.name);
}

#[test]
fn each_opens_in_chunks_of_any_size_with_its_questions_answerable() {
    for run in &RUNS {
        for chunk in [1, 16, 61, usize::MAX] {
            assert_goes_on(run, &mut opened(run, chunk));
        }
    }
}

#[test]
fn each_knows_every_class_and_finishes_the_window_that_it_had_begun() {
    for run in &RUNS {
        let (mut resumed, mut unbroken) = (opened(run, 16), start(&run.profile(), 3));
        label(&mut unbroken, 0..run.readings);
        resumed.set_attended(false);
        unbroken.set_attended(false);
        let mut known = 0;
        for reading in run.readings..run.readings + 150 * HOP {
            let truth = truth(resumed.labeler().tally().samples);
            let [decision, other] =
                [&mut resumed, &mut unbroken].map(|it| it.push(&[value(reading)]).unwrap());
            assert_eq!(decision.is_some(), other.is_some());
            if let Some(decision) = decision {
                assert_eq!(resumed.point(), unbroken.point(), "{} at {reading}", run.name);
                let right = [Decision::Infer(truth), Decision::Unlabeled { guess: Some(truth) }];
                known += usize::from(right.contains(&decision));
            }
        }
        assert!(known > 135, "{} knows {known} of 150", run.name);
    }
}

#[test]
fn nearest_is_saved_again_as_version_2_with_all_but_its_temporal_weights() {
    for run in RUNS.iter().filter(|run| run.profile().settings.method == Method::Nearest) {
        let (old, new) = (run.snapshot(), saved(&opened(run, 16)));
        assert_eq!((old[4], new[4], old.len()), (1, 2, new.len()));
        let state = 16..old.len() - 4;
        let changed: Vec<usize> = state.filter(|&at| old[at] != new[at]).collect();
        // Five weights of four bytes, and one input of two, all within the vote model.
        assert!((5..=22).contains(&changed.len()) && changed[changed.len() - 1] - changed[0] < 60);
        assert!(saved(&restored(start(&run.profile(), 2), &new, 16).unwrap()) == new);
    }
}

#[test]
fn a_ledger_under_average_opens_and_its_open_questions_count_as_missing() {
    let run = RUNS.iter().find(|run| run.name == "nearest-average").unwrap();
    let ledger = fixture("pipeline/nearest-average-v1.ledger").try_into().unwrap();
    let ledger = SavedLedger::from_bytes(ledger);
    let mut pipeline = start(&run.profile(), 3);
    label(&mut pipeline, 0..run.readings);
    pipeline.reopen(4);

    pipeline.restore_ledger(&ledger).unwrap();
    let Tally { asked, missing, inferred, .. } = pipeline.labeler().tally();
    assert_eq!((asked, missing, inferred), (run.asked, 3, run.inferred));
    for (ticket, sample) in run.open_questions() {
        assert_eq!(pipeline.answer(ticket, truth(sample)), Err(StaleTicket));
    }
    let mut again = start(&run.profile(), 5);
    again.restore_ledger(&pipeline.labeler().save_ledger().unwrap()).unwrap();
    assert_eq!(again.labeler().tally(), pipeline.labeler().tally());
    assert_has_credit(run, &mut pipeline);
}

#[test]
fn each_image_is_still_written_byte_for_byte() {
    for run in &RUNS {
        let image = Image { profile: run.profile(), setup: Setup::TETHERED };
        let mut bytes = vec![0; image.size()];
        image.write(&mut bytes).unwrap();
        assert_eq!(bytes, run.image(), "{}", run.name);
    }
}

/// This pins the first release's decisions and layouts. A change that refits a method's constants,
/// or gives it a new layout, takes that method off the list.
#[test]
fn the_same_runs_still_save_the_same_bytes() {
    const UNCHANGED: [Method; 2] = [Method::Dyadic, Method::Plal];
    for run in RUNS.iter().filter(|run| UNCHANGED.contains(&run.profile().settings.method)) {
        let (pipeline, readings, open) = repeat(&run.profile());
        assert_eq!((readings, &open[..]), (run.readings, &run.open[..]));
        assert!(saved(&pipeline) == run.snapshot(), "{}", run.name);
    }
}
