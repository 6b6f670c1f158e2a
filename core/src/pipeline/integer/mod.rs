//! Statistics and band energies of a sliding window, in integers and in constant time.
//!
//! The stream is cut into panes of one hop, and no reading is stored. A ring holds what each pane
//! of the window needs of the past.

mod features;
mod filter;
mod quantiser;
mod statistics;

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, must_cast_slice, must_cast_slice_mut};

pub use features::{Axis, Feature, WindowFeatures};

use self::{
    filter::{Filter, Meter},
    quantiser::{FRACTION_BITS, Quantiser, Value},
    statistics::{Length, Pane, Running},
};
use super::WindowShape;
use crate::{
    ConfigError, InputError,
    arena::{Arena, WORD},
    snapshot::Persist,
};

/// One axis.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Channel {
    running: Running,
    quantiser: Quantiser,
    /// The bits of the statistics that it gives.
    statistics: u32,
    /// The number of its filters.
    filters: u32,
}

/// Where the stream stands.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct Cursor {
    /// The readings so far, up to the length of a window.
    seen: u16,
    /// The readings in the newest pane.
    readings: u16,
    /// That pane's place in the ring.
    slot: u16,
    /// The finished panes in the block that is filling.
    in_block: u16,
}

/// The mean, deviation, minimum, maximum and band energies of each axis over a sliding window.
///
/// A reading costs a fixed amount of work for each axis and band, and so does a window. Neither
/// depends on the window's length.
///
/// ```
/// use askless_core::pipeline::{Axis, IntegerWindow, WindowFeatures, WindowShape};
///
/// const SHAPE: WindowShape = WindowShape { length: 64, hop: 64 };
/// const FEATURES: WindowFeatures<'_> = WindowFeatures::new(&[Axis::I16], 2);
/// let mut memory = [0; FEATURES.words(SHAPE)];
/// let mut window = IntegerWindow::new(SHAPE, FEATURES, &mut memory)?;
/// for reading in [0, 100, 0, -100].into_iter().cycle().take(64) {
///     if let Some(&[mean, _, min, max, slow, fast]) = window.push_i16(&[reading])? {
///         assert_eq!([mean, min, max], [0.0, -100.0, 100.0]);
///         assert!(fast > slow + 3.0);
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct IntegerWindow<'m> {
    shape: WindowShape,
    /// The panes in the ring.
    slots: u16,
    /// The readings that a window takes of its newest pane.
    tail: u16,
    length: Length,
    meter: Meter,
    fingerprint: u32,
    cursor: Cursor,
    channels: &'m mut [Channel],
    /// The first axis's bands, then the second's, and so on.
    filters: &'m mut [Filter],
    /// For each slot of the ring, a pane for each axis.
    panes: &'m mut [Pane],
    /// For each slot, each filter's energy when that pane started.
    energies: &'m mut [u32],
    pub(super) features: &'m mut [f32],
}

impl<'m> IntegerWindow<'m> {
    /// A window in [`WindowFeatures::words`] of memory.
    pub fn new(
        shape: WindowShape,
        features: WindowFeatures<'_>,
        memory: &'m mut [u64],
    ) -> Result<Self, ConfigError> {
        shape.check()?;
        features.check()?;
        let (WindowFeatures { axes, bands }, slots) = (features, shape.panes());
        let mut arena = Arena::new(memory, features.words(shape).saturating_mul(WORD))?;
        let mut window = Self {
            shape,
            slots: slots as u16,
            tail: shape.length - (slots as u16 - 1) * shape.hop,
            length: Length::new(shape.length),
            meter: Meter::new(shape.length),
            fingerprint: features.extend_digest(bytemuck::must_cast([shape.length, shape.hop])),
            cursor: Cursor::default(),
            channels: arena.take(axes.len()),
            filters: arena.take(features.filters()),
            panes: arena.take(slots * axes.len()),
            energies: arena.take(slots * features.filters()),
            features: arena.take(features.count()),
        };
        let mut filters = window.filters.iter_mut();
        for (channel, axis) in window.channels.iter_mut().zip(axes) {
            channel.quantiser = Quantiser::new(axis.range);
            channel.statistics = axis.kept(0);
            let kept = (0..bands).filter(|&band| axis.keeps(Feature::Band(band)));
            for (band, filter) in kept.zip(&mut filters) {
                *filter = Filter::new(filter::warped_edges(shape.length, bands, band));
                channel.filters += 1;
            }
        }
        window.reset();
        Ok(window)
    }

    /// Takes one reading, and gives the features of the window that it ends, if any. An error
    /// changes nothing.
    pub fn push(&mut self, reading: &[f32]) -> Result<Option<&[f32]>, InputError> {
        InputError::check_width(self.channels.len(), reading.len())?;
        InputError::check_finite(reading)?;
        Ok(self.take(reading))
    }

    /// The same for integers, with the result that floats of the same values would give.
    pub fn push_i16(&mut self, reading: &[i16]) -> Result<Option<&[f32]>, InputError> {
        InputError::check_width(self.channels.len(), reading.len())?;
        Ok(self.take(reading))
    }

    /// Forgets the readings so far, as after a gap in the recording.
    pub fn reset(&mut self) {
        self.cursor = Cursor::default();
        self.channels.iter_mut().for_each(|channel| channel.running = Running::START);
        self.filters.iter_mut().for_each(|filter| filter.state = Zeroable::zeroed());
        self.open_pane();
    }

    fn take(&mut self, reading: &[impl Value]) -> Option<&[f32]> {
        add(self.channels, reading);
        if !self.filters.is_empty() {
            self.filter();
        }
        let Cursor { seen, readings, .. } = &mut self.cursor;
        *seen = seen.saturating_add(1).min(self.shape.length);
        *readings = readings.saturating_add(1);
        let ends_window = *seen == self.shape.length && *readings == self.tail;
        let ends_pane = *readings >= self.shape.hop;
        if ends_window {
            self.summarise();
        }
        if ends_pane {
            self.close_pane();
            self.open_pane();
        }
        ends_window.then_some(self.features)
    }

    #[inline(never)]
    fn filter(&mut self) {
        let mut filters = &mut *self.filters;
        for Channel { running, filters: count, .. } in &*self.channels {
            let own = filters.split_off_mut(..*count as usize).unwrap_or_default();
            let [latest, before] = running.latest.map(i32::from);
            match self.cursor.seen {
                0 => own.iter_mut().for_each(|filter| filter.settle(latest)),
                _ => feed(own, latest + before),
            }
        }
    }

    /// The slot of the pane that came so many before the newest.
    fn slot_before(&self, panes: u16) -> usize {
        let (slot, is_wrapped) = self.cursor.slot.overflowing_sub(panes);
        if is_wrapped { slot.wrapping_add(self.slots) } else { slot }.into()
    }

    /// A window's oldest pane has the slot after the newest.
    fn oldest_slot(&self) -> usize {
        self.slot_before(self.slots - 1)
    }

    /// Visits each axis with its pane in a slot.
    fn for_each_pane(&mut self, slot: usize, mut visit: impl FnMut(&mut Running, &mut Pane)) {
        let panes = self.panes.get_mut(slot * self.channels.len()..).unwrap_or_default();
        self.channels.iter_mut().zip(panes).for_each(|(it, pane)| visit(&mut it.running, pane));
    }

    #[inline(never)]
    fn open_pane(&mut self) {
        let slot = self.cursor.slot.into();
        self.for_each_pane(slot, Running::open);
        let starts = self.energies.get_mut(slot * self.filters.len()..).unwrap_or_default();
        self.filters.iter().zip(starts).for_each(|(it, start)| *start = self.meter.read(it));
        self.cursor.readings = 0;
    }

    #[inline(never)]
    fn close_pane(&mut self) {
        // A window within one pane has no use for blocks.
        if self.slots > 1 {
            let in_block = self.cursor.in_block.saturating_add(1);
            let ends_block = in_block >= self.slots / 2;
            self.for_each_pane(self.cursor.slot.into(), |it, pane| it.close(pane, ends_block));
            if !ends_block {
                self.for_each_pane(self.slot_before(2 * in_block), Running::extend_suffix);
            }
            self.cursor.in_block = if ends_block { 0 } else { in_block };
            self.cursor.slot = self.oldest_slot() as u16;
        }
    }

    #[inline(never)]
    fn summarise(&mut self) {
        let (slot, length) = (self.oldest_slot(), self.length);
        let mut features = self.features.iter_mut();
        let mut put = |value| features.next().into_iter().for_each(|feature| *feature = value);
        let panes = self.panes.get(slot * self.channels.len()..).unwrap_or_default();
        let with = |feature: Feature| {
            let all = self.channels.iter().zip(panes);
            all.filter(move |(channel, _)| channel.statistics & feature.bit() != 0)
        };
        for (Channel { running, quantiser, .. }, oldest) in with(Feature::Mean) {
            put(quantiser.reading(running.mean(oldest, length)));
        }
        for (Channel { running, quantiser, .. }, oldest) in with(Feature::Std) {
            put(quantiser.distance(running.deviation(oldest, length)));
        }
        for (Channel { running, quantiser, .. }, oldest) in with(Feature::Min) {
            put(quantiser.reading(i32::from(running.extremes(oldest).min) << FRACTION_BITS));
        }
        for (Channel { running, quantiser, .. }, oldest) in with(Feature::Max) {
            put(quantiser.reading(i32::from(running.extremes(oldest).max) << FRACTION_BITS));
        }
        let starts = self.energies.get(slot * self.filters.len()..).unwrap_or_default();
        let mut filters = self.filters.iter().zip(starts);
        for channel in &*self.channels {
            for (filter, &start) in filters.by_ref().take(channel.filters as usize) {
                put(self.meter.decibels(filter, start, channel.quantiser.exponent));
            }
        }
    }
}

/// This and [`feed`] are functions of their own, so that each loop has the registers to itself.
#[inline(never)]
fn add(channels: &mut [Channel], reading: &[impl Value]) {
    for (channel, &value) in channels.iter_mut().zip(reading) {
        channel.running.add(channel.quantiser.count(value));
    }
}

#[inline(never)]
fn feed(filters: &mut [Filter], pair: i32) {
    filters.iter_mut().for_each(|filter| filter.add(pair));
}

impl Persist for IntegerWindow<'_> {
    fn fingerprint(&self) -> u32 {
        self.fingerprint
    }

    fn parts(&self, visit: &mut dyn FnMut(&[u8])) {
        visit(bytes_of(&self.cursor));
        self.channels.iter().for_each(|channel| visit(bytes_of(&channel.running)));
        self.filters.iter().for_each(|filter| visit(bytes_of(&filter.state)));
        visit(must_cast_slice(self.panes));
        visit(must_cast_slice(self.energies));
    }

    fn parts_mut(&mut self, visit: &mut dyn FnMut(&mut [u8])) {
        visit(bytes_of_mut(&mut self.cursor));
        self.channels.iter_mut().for_each(|channel| visit(bytes_of_mut(&mut channel.running)));
        self.filters.iter_mut().for_each(|filter| visit(bytes_of_mut(&mut filter.state)));
        visit(must_cast_slice_mut(self.panes));
        visit(must_cast_slice_mut(self.energies));
    }
}
