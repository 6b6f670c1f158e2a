//! Every public path of the release, the hidden ones too.

pub mod root {
    pub use askless_core::{
        AnswerRate, Answered, Auditor, ConfigError, Decision, Delta, Epsilon, InputError, Label,
        Labeler, MAX_FEATURES, Method, Promise, SavedLedger, Settings, StaleTicket, Tally, Ticket,
    };
}

pub mod bounds {
    pub use askless_core::bounds::{
        Bound, Confidence, Evidence, Interval, alpha, dyadic_diameter, kub_queries, kub_samples,
        nearest_error, nearest_failure_pairwise, nearest_failure_unary, nearest_in_cell_samples,
        passive_samples, plal_queries,
    };
}

pub mod kernel {
    pub use askless_core::kernel::{Family, Kernel, KernelWriter, Kernels, Part, Term};
}

pub mod pairs {
    pub use askless_core::pairs::{
        Count, CounterSettings, Counters, MergeError, Rule, Sampling, Scale, Share,
    };
}

pub mod pipeline {
    pub use askless_core::pipeline::{Pipeline, Profile, Range, Scaler, Window, WindowShape};
}

pub mod predictor {
    pub use askless_core::predictor::{Dyadic, Guess, Lesson, Nearest, Predictor, Risk};
}

pub mod snapshot {
    pub use askless_core::snapshot::{Persist, Restore, Snapshot, SnapshotError};
}

#[cfg(feature = "wire")]
pub mod wire {
    pub use askless_core::wire::{
        Abilities, Decoder, Event, Footprint, Frame, FrameError, Image, Oracle, Origin, Refusal,
        Reply, Request, Setup, Source, Status, VERSION, Values, checksum, put, take,
    };
}
