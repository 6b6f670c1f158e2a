//! The main loop: a board is either stopped and awaiting an image, or running one.

use askless_core::{
    ConfigError,
    pipeline::Pipeline,
    snapshot::Restore,
    wire::{Abilities, Image, Origin, Refusal, Reply, Request},
};

use crate::{
    Board, Controls, Disconnected, Sensor, Serial, System,
    link::{LONGEST_BODY, Link, Polled},
    session::{Layout, Session},
    store::Store,
};

/// The longest sleep, so that a clock built on a counter that wraps is read in time.
pub(crate) const LONGEST_SLEEP_MILLIS: u32 = 1000;

/// The most axes of a sensor: a reading must fit a reply.
const MOST_AXES: u8 = 32;

/// Runs the application in `memory`, until the line to the host is gone; a UART's never is.
///
/// If the flash holds a save, the labeler goes on from there.
pub fn run(board: Board<'_>, memory: &mut [u64]) -> Disconnected {
    let Board { name, system, serial, stopwatch, flash, sensor, controls } = board;
    let abilities = Abilities {
        memory: size_of_val(memory) as u32,
        longest_body: LONGEST_BODY as u16,
        sensor_axes: sensor
            .as_ref()
            .map(|sensor| sensor.axes())
            .filter(|&axes| axes <= MOST_AXES)
            .unwrap_or(0),
        buttons: controls.as_ref().map_or(0, |controls| controls.buttons()),
        flash: flash.is_some(),
        random: system.seed().is_some(),
    };
    let store = flash.map(Store::open);
    let parts = Parts { name, abilities, system, stopwatch, store, sensor, controls };
    let mut app = App { serial, link: &mut const { Link::new() }, parts };
    log!(info, "askless on {=str}, with {=u32} bytes for a profile", name, abilities.memory);

    let mut start = app.parts.load_image(memory);
    loop {
        let next = match start {
            Some(start) => app.run_image(memory, start),
            None => app.await_image(memory).map(Some),
        };
        match next {
            Ok(next) => start = next,
            Err(disconnected) => return disconnected,
        }
    }
}

struct App<'a, 'l> {
    serial: &'a mut dyn Serial,
    link: &'l mut Link,
    parts: Parts<'a>,
}

/// All of a board but its line to the host.
pub(crate) struct Parts<'a> {
    name: &'static str,
    abilities: Abilities,
    pub(crate) system: &'a mut dyn System,
    pub(crate) stopwatch: fn() -> u32,
    pub(crate) store: Option<Store<'a>>,
    pub(crate) sensor: Option<&'a mut dyn Sensor>,
    pub(crate) controls: Option<&'a mut dyn Controls>,
}

/// An image at the start of memory, and how to start it.
#[derive(Clone, Copy)]
struct Start {
    image_bytes: usize,
    cause: Cause,
}

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    /// The host asked, perhaps with a seed, and awaits a reply.
    Host(Option<u64>),
    /// The flash holds the image and a snapshot.
    Save,
    /// The flash holds the image, and a snapshot that this firmware cannot read.
    ImageOnly,
}

impl App<'_, '_> {
    /// Serves the host while no labeler runs, until it starts one.
    #[inline(never)]
    fn await_image(&mut self, memory: &mut [u64]) -> Result<Start, Disconnected> {
        let memory: &mut [u8] = bytemuck::must_cast_slice_mut(memory);
        let mut image_bytes = 0_usize;
        loop {
            let (request, replies) = match self.link.poll(self.serial)? {
                Polled::Request(request, replies) => (request, replies),
                Polled::Busy => continue,
                Polled::Quiet => {
                    self.parts.system.millis();
                    self.parts.system.sleep(LONGEST_SLEEP_MILLIS);
                    continue;
                }
            };
            replies.push(&match request {
                Request::Stop => {
                    image_bytes = 0;
                    Reply::Done
                }
                // Bytes that do not fit are still counted, so that `Start` can say how many came.
                Request::Upload(bytes) => {
                    copy(bytes, memory, &mut image_bytes);
                    Reply::Done
                }
                Request::Start { seed } => {
                    return Ok(Start { image_bytes, cause: Cause::Host(seed) });
                }
                other => self.parts.describe(other).unwrap_or(Reply::Refused(Refusal::Stopped)),
            });
        }
    }

    /// Runs an image until the host stops it. Returns another way to start, if this one failed.
    #[inline(never)]
    fn run_image(
        &mut self,
        memory: &mut [u64],
        start: Start,
    ) -> Result<Option<Start>, Disconnected> {
        let (mut layout, pool) = match Layout::cut(memory, start.image_bytes, &self.parts.abilities)
        {
            Ok(cut) => cut,
            Err(refusal) => return Ok(self.refuse(start, refusal)),
        };
        let (origin, seed) = self.parts.origin(start.cause);
        // The pipeline is only ever borrowed: each move would leave a copy of it on the stack.
        let mut built = build(&layout.image, pool, seed);
        let pipeline = match &mut built {
            Ok(pipeline) => pipeline,
            Err(error) => return Ok(self.refuse(start, Refusal::from(*error))),
        };
        if origin != Origin::Fresh && self.parts.restore(pipeline).is_none() {
            log!(warn, "the saved state cannot be read");
            return Ok(Some(Start { cause: Cause::ImageOnly, ..start }));
        }
        if let (Origin::Reopened, Some(seed)) = (origin, seed) {
            pipeline.reopen(seed);
        }
        pipeline.set_stopwatch(self.parts.stopwatch);
        log!(info, "started: {}", origin);
        self.tell_host(start, &Reply::Done);
        self.serve(&mut layout, pipeline, origin).map(|()| None)
    }

    #[inline(never)]
    fn refuse(&mut self, start: Start, refusal: Refusal<'_>) -> Option<Start> {
        log!(warn, "cannot start: {}", refusal);
        self.tell_host(start, &Reply::Refused(refusal));
        None
    }

    fn tell_host(&mut self, start: Start, reply: &Reply<'_>) {
        if let Cause::Host(_) = start.cause {
            self.link.replies().push(reply);
        }
    }

    #[inline(never)]
    fn serve<'m>(
        &mut self,
        layout: &mut Layout<'m>,
        pipeline: &mut Pipeline<'m>,
        origin: Origin,
    ) -> Result<(), Disconnected> {
        let mut session = Session::new(layout, pipeline, origin, self.parts.system.millis());
        loop {
            let idle_millis = session.tick(&mut self.parts);
            match self.link.poll(self.serial)? {
                Polled::Request(Request::Stop, replies) => {
                    session.stop(&mut self.parts);
                    replies.push(&Reply::Done);
                    return Ok(());
                }
                Polled::Request(request, replies) => {
                    session.handle(request, replies, &mut self.parts);
                }
                Polled::Quiet if idle_millis > 0 => self.parts.system.sleep(idle_millis),
                Polled::Quiet | Polled::Busy => {}
            }
        }
    }
}

/// A call of its own, so that the stack that building takes is free again afterwards.
#[inline(never)]
fn build<'m>(
    image: &Image<'m>,
    pool: &'m mut [u64],
    seed: Option<u64>,
) -> Result<Pipeline<'m>, ConfigError> {
    Pipeline::new(&image.profile, pool, seed.ok_or(ConfigError::Invalid("it cannot seed itself"))?)
}

impl Parts<'_> {
    /// Replies to the requests that concern no labeler.
    pub(crate) fn describe(&self, request: Request<'_>) -> Option<Reply<'static>> {
        match request {
            Request::Hello => Some(Reply::Identity { name: self.name, abilities: self.abilities }),
            Request::Footprint => Some(Reply::Footprint(self.system.footprint())),
            _ => None,
        }
    }

    /// Copies the image of the newest save into memory.
    #[inline(never)]
    fn load_image(&mut self, memory: &mut [u64]) -> Option<Start> {
        let memory = bytemuck::must_cast_slice_mut(memory);
        let store = self.store.as_mut()?;
        let mut image_bytes = 0;
        store
            .read(store.newest()?.image(), &mut |bytes| copy(bytes, memory, &mut image_bytes))
            .ok()?;
        Some(Start { image_bytes, cause: Cause::Save })
    }

    /// How a labeler starts, and its seed unless none can be had.
    fn origin(&mut self, cause: Cause) -> (Origin, Option<u64>) {
        match cause {
            Cause::Host(seed) => (Origin::Fresh, seed.or_else(|| self.system.seed())),
            Cause::ImageOnly => (Origin::Fresh, self.system.seed()),
            Cause::Save if self.store.as_mut().is_none_or(Store::is_used) => {
                (Origin::Reopened, self.system.seed())
            }
            // The snapshot brings its own coin.
            Cause::Save => (Origin::Resumed, Some(0)),
        }
    }

    #[inline(never)]
    fn restore(&mut self, pipeline: &mut Pipeline<'_>) -> Option<()> {
        let store = self.store.as_mut()?;
        let mut restore = Restore::new(pipeline);
        let mut is_sound = true;
        let snapshot = store.newest()?.snapshot();
        store.read(snapshot, &mut |bytes| is_sound &= restore.write(bytes).is_ok()).ok()?;
        restore.finish().ok().filter(|_| is_sound).map(drop)
    }
}

/// Copies as much of `bytes` as fits to `memory` at `offset`, and moves that on by all of them.
fn copy(bytes: &[u8], memory: &mut [u8], offset: &mut usize) {
    memory.iter_mut().skip(*offset).zip(bytes).for_each(|(to, from)| *to = *from);
    *offset = offset.saturating_add(bytes.len());
}
