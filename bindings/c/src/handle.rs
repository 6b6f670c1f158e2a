//! A labeler in the caller's memory, and the checks on a pointer to one.

use askless_core::{
    Auditor, Label, Ticket,
    pipeline::Pipeline,
    snapshot::{Persist, RestoreProgress},
};

use crate::{external::External, pointer, status::*};

/// A labeler, or an auditor around your own classifier. It lives in the memory that you lend.
pub struct askless_labeler {
    /// Derived from its own address, so that other memory, and a copy, are told from it.
    seal: usize,
    pub(crate) kind: Kind,
    /// The checksum of a snapshot that is being saved. Any change clears it.
    pub(crate) saving: Option<u32>,
    pub(crate) restoring: Option<RestoreProgress>,
    /// Whether a failed restore has overwritten part of the state.
    pub(crate) is_damaged: bool,
    /// Whether a window has ended since the start or the last restore.
    pub(crate) has_features: bool,
    /// The auditor's own: a pipeline keeps this itself.
    pub(crate) is_attended: bool,
}

/// The value, which lies after the handle.
pub(crate) enum Kind {
    Pipeline(&'static mut Pipeline<'static>),
    Auditor(&'static mut OwnAuditor, Settle),
}

pub(crate) type OwnAuditor = Auditor<'static, External>;

/// Answers or declines an auditor's question. It is a pointer so that only a program that makes an
/// auditor links it.
pub(crate) type Settle = fn(&mut OwnAuditor, Ticket, Option<Label>) -> Result;

/// Evaluates one expression for both kinds. `labeler` first takes the pipeline's labeler.
macro_rules! each {
    (labeler of $kind:expr, $any:ident => $all:expr) => {
        match $kind {
            $crate::handle::Kind::Pipeline(pipeline) => {
                let $any = pipeline.labeler();
                $all
            }
            $crate::handle::Kind::Auditor($any, _) => $all,
        }
    };
    ($kind:expr, $any:ident => $all:expr) => {
        match $kind {
            $crate::handle::Kind::Pipeline($any) => $all,
            $crate::handle::Kind::Auditor($any, _) => $all,
        }
    };
}
pub(crate) use each;

impl Kind {
    pub(crate) fn state(&mut self) -> &mut dyn Persist {
        each!(self, any => *any)
    }

    pub(crate) fn pipeline(&self) -> Result<&Pipeline<'static>> {
        if let Self::Pipeline(it) = self { Ok(it) } else { Err(ASKLESS_ERROR_UNSUPPORTED) }
    }

    pub(crate) fn pipeline_mut(&mut self) -> Result<&mut Pipeline<'static>> {
        if let Self::Pipeline(it) = self { Ok(it) } else { Err(ASKLESS_ERROR_UNSUPPORTED) }
    }
}

impl askless_labeler {
    /// The value to be written at `handle`.
    pub(crate) fn new(handle: *const Self, kind: Kind) -> Self {
        Self {
            seal: Self::seal_at(handle),
            kind,
            saving: None,
            restoring: None,
            is_damaged: false,
            has_features: false,
            is_attended: true,
        }
    }

    fn seal_at(handle: *const Self) -> usize {
        handle.addr() ^ 0x4153_4b43
    }

    /// Checks that `handle` points to a labeler.
    #[inline(always)]
    unsafe fn check(handle: *const Self) -> Result {
        pointer::check(handle)?;
        // SAFETY: it is checked, and no reference to the rest is made until the seal is found.
        let is_sealed = unsafe { (*handle).seal } == Self::seal_at(handle);
        if is_sealed { Ok(()) } else { Err(ASKLESS_ERROR_HANDLE) }
    }

    /// The labeler, even in the middle of a restore.
    pub(crate) unsafe fn any<'a>(handle: *mut Self) -> Result<&'a mut Self> {
        // SAFETY: only `new` sets a seal, and the caller vouches that nobody else uses it.
        unsafe { Self::check(handle).map(|()| &mut *handle) }
    }

    /// The labeler, if its state is whole.
    #[inline(never)]
    pub(crate) unsafe fn whole<'a>(handle: *const Self) -> Result<&'a Self> {
        // SAFETY: as above.
        let it = unsafe { Self::check(handle).map(|()| &*handle)? };
        if it.is_damaged || it.restoring.is_some() { Err(ASKLESS_ERROR_STATE) } else { Ok(it) }
    }

    /// The same, to change. Once `change` has worked, a save that was under way cannot go on.
    pub(crate) unsafe fn change(
        handle: *mut Self,
        change: impl FnOnce(&mut Self) -> Result,
    ) -> askless_status {
        call(|| {
            // SAFETY: as above.
            let it = unsafe { Self::whole(handle).map(drop).map(|()| &mut *handle)? };
            change(it).map(|()| it.saving = None)
        })
    }
}
