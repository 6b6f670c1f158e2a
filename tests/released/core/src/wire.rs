//! A full literal of each exhaustive struct of the wire format.

use askless_core::{
    Tally,
    pipeline::Profile,
    wire::{Abilities, Footprint, Frame, Image, Origin, Setup, Status},
};

pub const FRAME: Frame<'static> = Frame { number: 0u32, body: &[0u8] };
pub const FOOTPRINT: Footprint = Footprint { flash: 0u32, statics: 0u32, stack: 0u32 };
pub const ABILITIES: Abilities = Abilities {
    memory: 0u32,
    longest_body: 0u16,
    sensor_axes: 0u8,
    buttons: 0u8,
    flash: false,
    random: false,
};

pub fn image(profile: Profile<'_>, setup: Setup) -> Image<'_> {
    Image { profile, setup }
}

pub fn status(setup: Setup, origin: Origin, tally: Tally) -> Status {
    Status {
        setup,
        origin,
        tally,
        starved_at: Some(0u64),
        image_checksum: 0u32,
        state_checksum: 0u32,
        kernel: 0u8,
        clipped: 0u64,
        missed: 0u32,
        saves: 0u32,
    }
}
