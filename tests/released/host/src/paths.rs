//! Every public path of the release, and the hidden ones that are still there.

pub mod root {
    pub use askless::{Error, Result};
}

pub mod batch {
    pub use askless::batch::{Batch, Labeling, Outcome, Procedure, Question};
}

pub mod board {
    pub use askless::board::{
        Board, Device, Emulator, Port, Recorded,
    };
}

pub mod curve {
    pub use askless::curve::{Curve, Curves, Options, measure};
}

pub mod label {
    pub use askless::label::{
        ClassCounts, Counts, Neighbour, Oracle, Plan, Program, Progress, Question, Reply,
        RowFields, Session, Summary, Surroundings,
    };
}

pub mod learn {
    pub use askless::learn::{Examples, Learner, Model, Score, StatisticalOracle};
}

pub mod log {
    pub use askless::log::{
        ClassId, Decimal, Labels, MAX_CLASSES, MAX_COLUMNS, MAX_FEATURES, MAX_LINE_BYTES,
        MAX_NAME_BYTES, MAX_TASKS, Missing, Note, ReadOptions, Reader, Row, Separator, Source,
    };
}

pub mod output {
    pub use askless::output::{
        AtomicFile, LabelledWriter, Origin, STDOUT, excerpt, is_stdout, printable,
    };
}

pub mod profile {
    pub use askless::profile::{
        Candidate, Candidates, MOST_MEMORY, Profile, RULES, load_kernels, rule,
    };
}

pub mod reference_lipschitz {
    pub use askless::reference::lipschitz::{
        Pairs, conditional, cover_number, multi_task, pairs, pairwise, unary,
    };
}

pub mod reference_plal {
    pub use askless::reference::plal::{label, quota};
}

pub mod replay {
    pub use askless::replay::{
        Baselines, ClassScore, Lesson, Plan, Score, Storage, Summary, Sweep, Tested, simulate,
    };
}

pub mod report {
    pub use askless::report::{Page, Table};
}

pub mod reproduce {
    pub use askless::reproduce::{Experiment, Reproduction};
}

pub mod run {
    pub use askless::run::{METHODS, PROMISES, Question, Reply, Run, Step, Switch};
}

pub mod samples {
    pub use askless::samples::{Log, Points, RangeFinder, Sample, Samples, Table, clipping};
}

pub mod tune {
    pub use askless::tune::{
        Choice, Options, Standing, Trial, Tuned, from_counters, is_counters_file, tune,
    };
}

pub mod verify {
    pub use askless::verify::{
        BoardCheck, CountersCheck, Findings, PlalCheck, ResumeCheck, Trial, Verdict,
    };
}
