//! A pipeline that borrows nothing.

use std::sync::Arc;

use askless_core::pipeline::Pipeline;
use self_cell::{MutBorrow, self_cell};

use crate::{Result, profile::Profile};

self_cell! {
    /// A pipeline together with all that it borrows.
    pub struct OwnedPipeline {
        owner: (Arc<Profile>, MutBorrow<Vec<u64>>),
        #[covariant]
        dependent: Pipeline,
    }
}

impl OwnedPipeline {
    /// A pipeline with this `horizon`, in place of the profile's.
    pub fn start(profile: &Arc<Profile>, horizon: u32, seed: u64) -> Result<Self> {
        let memory = MutBorrow::new(vec![0; profile.core_for_any_log()?.words()]);
        Self::try_new((Arc::clone(profile), memory), |(profile, memory)| {
            let mut core = profile.core_for_any_log()?;
            core.settings.horizon = horizon;
            Ok(Pipeline::new(&core, memory.borrow_mut(), seed)?)
        })
    }
}
