//! Runs the core over a recording, and writes down each call and its result as
//! `bindings/c/tests/firmware/script.c` reads and writes them.

use std::collections::VecDeque;

use askless_core::{
    Action, Label, Ticket, Verdict,
    pipeline::{Pipeline, Profile},
    snapshot::{Restore, Snapshot},
};

#[derive(Clone, Copy)]
enum Call {
    Init,
    Push,
    PushI16,
    Answer,
    Decline,
    Teach,
    Classify,
    Report,
    Save,
    Restore,
    Reopen,
}

const STALE_TICKET: u32 = 10;

/// How the oracle and the device behave.
#[derive(Clone, Copy, Default)]
pub(super) struct Habits {
    /// The samples that pass before an answer.
    pub(super) delay: u64,
    /// Whether some questions are declined, some samples taught, and the device once stops uncleanly.
    pub(super) is_erratic: bool,
    /// Whether the readings are whole numbers, and are given as such.
    pub(super) has_integers: bool,
}

#[derive(Default)]
pub(super) struct Script {
    pub(super) calls: Vec<u8>,
    pub(super) results: Vec<u8>,
    /// How often each action came up, by its number in C.
    pub(super) actions: [u64; 6],
}

impl Script {
    pub(super) fn new(profile: &Profile<'_>, rows: &[(Vec<f32>, Label)], habits: Habits) -> Self {
        let (mut script, mut memory) = (Self::default(), vec![0; profile.words()]);
        let mut pipeline = Pipeline::new(profile, &mut memory, 7).unwrap();
        script.call(Call::Init, [7]);
        let mut open = VecDeque::new();
        for (row, (reading, truth)) in rows.iter().enumerate() {
            // Both carry on from the core's snapshot, and C does so in a labeler of another seed.
            if row == rows.len() / 2 + 3 {
                let snapshot = script.save(&pipeline);
                script.call(Call::Init, [99]);
                script.call(Call::Restore, []);
                script.calls.extend(&snapshot);
                let mut restore = Restore::new(&mut pipeline);
                restore.write(&snapshot).and_then(|()| restore.finish()).unwrap();
            }
            if habits.is_erratic && row == rows.len() * 3 / 4 {
                pipeline.reopen(8);
                script.call(Call::Reopen, [8]);
            }

            let push = if habits.has_integers { Call::PushI16 } else { Call::Push };
            script.call(push, reading.iter().map(|value| value.to_bits()));
            let verdict = pipeline.decide_reading(reading).unwrap();
            script.decision(verdict);
            let Some(Verdict { sample, action, .. }) = verdict else { continue };
            if let Action::Ask(ticket) = action {
                open.push_back((sample, ticket, *truth));
            }
            while let Some((asked, ticket, truth)) =
                open.pop_front_if(|it| it.0 + habits.delay <= sample)
            {
                let is_declined = habits.is_erratic && asked % 97 == 50;
                script.settle(&mut pipeline, ticket, (!is_declined).then_some(truth));
            }

            if sample % 64 == 0 {
                let features = pipeline.window_features().unwrap_or(reading).to_vec();
                script.call(Call::Classify, []);
                script.put([number(pipeline.classify(&features).unwrap())]);
                if habits.is_erratic {
                    pipeline.teach(&features, *truth).unwrap();
                    script.call(Call::Teach, [truth.get().into()]);
                }
                script.report(&pipeline);
            }
        }
        script.report(&pipeline);
        script.save(&pipeline);
        script
    }

    fn call(&mut self, call: Call, arguments: impl IntoIterator<Item = u32>) {
        self.calls.extend([call as u32].into_iter().chain(arguments).flat_map(u32::to_le_bytes));
    }

    fn put(&mut self, results: impl IntoIterator<Item = u32>) {
        self.results.extend(results.into_iter().flat_map(u32::to_le_bytes));
    }

    fn decision(&mut self, verdict: Option<Verdict>) {
        let Some(Verdict { sample, action, .. }) = verdict else { return self.put([0]) };
        let (action, label, ticket) = match action {
            Action::Infer(label) => (1, Some(label), 0),
            Action::Ask(ticket) => (2, None, ticket.get()),
            Action::Unlabeled { guess } => (3, guess, 0),
            Action::Follow(ticket) => (4, None, ticket.get()),
            Action::Join(ticket) => (5, None, ticket.get()),
            other => panic!("C has no {other:?}"),
        };
        self.actions[action as usize] += 1;
        self.put([action, sample as u32, number(label), ticket]);
    }

    fn settle(&mut self, pipeline: &mut Pipeline<'_>, ticket: Ticket, answer: Option<Label>) {
        let outcome = match answer {
            Some(label) => {
                self.call(Call::Answer, [ticket.get(), label.get().into()]);
                pipeline.answer(ticket, label).map(drop)
            }
            None => {
                self.call(Call::Decline, [ticket.get()]);
                pipeline.decline(ticket)
            }
        };
        self.put([outcome.map_or(STALE_TICKET, |()| 0)]);
    }

    fn report(&mut self, pipeline: &Pipeline<'_>) {
        let (it, wrong) = (pipeline.labeler().tally(), pipeline.labeler().wrong_labels());
        let wrong = wrong.unwrap_or_default();
        let tally = [it.samples, it.asked, it.answered, it.missing, it.caught, it.inferred];
        let rest = [it.joined(), it.unlabeled, pipeline.clipped(), wrong.bound, wrong.estimate];
        self.call(Call::Report, []);
        self.put(tally.into_iter().chain(rest).map(|count| count as u32).chain([wrong.horizon]));
    }

    fn save(&mut self, pipeline: &Pipeline<'_>) -> Vec<u8> {
        let snapshot = Snapshot::new(pipeline);
        let mut bytes = vec![0; snapshot.size()];
        snapshot.read_at(0, &mut bytes);
        self.call(Call::Save, []);
        self.results.extend(&bytes);
        bytes
    }
}

fn number(label: Option<Label>) -> u32 {
    label.map_or(u32::MAX, |label| label.get().into())
}
