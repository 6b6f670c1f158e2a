//! What a run reports of one labeler, which outlasts the labeler's memory.

use askless_core::{Label, Settings, Tally, WrongLabels, pipeline::Pipeline};

#[derive(Clone)]
pub(super) struct Account {
    pub(super) tally: Tally,
    pub(super) clipped: u64,
    pub(super) switches: u64,
    pub(super) wrong: Option<WrongLabels>,
    /// The same for each protected class.
    pub(super) protected: Vec<(Label, WrongLabels)>,
}

impl Account {
    pub(super) fn of(pipeline: &Pipeline<'_>, settings: &Settings) -> Self {
        let labeler = pipeline.labeler();
        let protected = settings.protect.as_slice().iter().map(|it| it.class);
        Self {
            tally: labeler.tally(),
            clipped: pipeline.clipped(),
            switches: pipeline.switches(),
            wrong: labeler.wrong_labels(),
            protected: protected
                .filter_map(|it| Some((it, labeler.wrong_labels_of(it)?)))
                .collect(),
        }
    }
}
