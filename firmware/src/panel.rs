//! Asking a person: an LED that lights for a question, and a button for each class.

use askless_core::{Label, Settings, Ticket, wire::Event};
use embedded_hal::digital::{InputPin, OutputPin, PinState};

/// How long the buttons must stay as they are before that is believed.
const DEBOUNCE_MILLIS: u64 = 20;

/// How long the LED stays dark between two questions, so that a person can tell them apart.
const DARK_MILLIS: u64 = 300;

/// How often to look at the buttons while a question is open.
pub(crate) const SCAN_MILLIS: u32 = 5;

/// An LED and up to eight buttons. [`Pins`] makes them from `embedded-hal` pins.
pub trait Controls {
    /// How many buttons there are.
    fn buttons(&self) -> u8;

    /// Bit `n` is set while button `n` is down.
    fn pressed(&mut self) -> u8;

    /// Turns the LED on or off.
    fn light(&mut self, on: bool);
}

/// An LED that lights when its pin is high, and buttons that pull their pins low.
pub struct Pins<L, B, const N: usize> {
    /// The LED.
    pub led: L,
    /// Button `n` answers with class `n`.
    pub buttons: [B; N],
}

impl<L: OutputPin, B: InputPin, const N: usize> Controls for Pins<L, B, N> {
    fn buttons(&self) -> u8 {
        const { assert!(N <= 8, "there is room for eight buttons") };
        N as u8
    }

    fn pressed(&mut self) -> u8 {
        let down = self.buttons.iter_mut().map(|button| button.is_low().unwrap_or(false));
        down.rev().fold(0, |bits, down| bits << 1 | u8::from(down))
    }

    fn light(&mut self, on: bool) {
        // An LED that fails to light costs an answer, and its question times out.
        let _ = self.led.set_state(PinState::from(on));
    }
}

/// Puts one question at a time.
pub(crate) struct Panel {
    timeout_millis: u32,
    /// How many samples can join a question before it expires.
    most_joined: u32,
    prompt: Option<Prompt>,
    dark_until: u64,
}

/// The question that the LED is lit for.
struct Prompt {
    ticket: Ticket,
    deadline: u64,
    /// How many more samples can join it.
    room: u32,
    /// The buttons as last seen, and since when.
    pressed: u8,
    since: u64,
    /// Whether all buttons have been up since the LED lit: an earlier press meant another sample.
    released: bool,
}

impl Panel {
    pub(crate) fn new(timeout_millis: u32, settings: &Settings) -> Self {
        let most_joined = if settings.join { settings.patience } else { 0 };
        Self { timeout_millis, most_joined, prompt: None, dark_until: 0 }
    }

    pub(crate) fn is_lit(&self) -> bool {
        self.prompt.is_some()
    }

    /// The question that the LED is lit for.
    pub(crate) fn ticket(&self) -> Option<Ticket> {
        self.prompt.as_ref().map(|prompt| prompt.ticket)
    }

    /// Whether the next sample can light the LED, or is sure to join the question that has.
    pub(crate) fn attends(&self, now: u64) -> bool {
        self.prompt.as_ref().map_or(now >= self.dark_until, |prompt| prompt.room > 0)
    }

    /// A sample has joined the question.
    pub(crate) fn join(&mut self) {
        self.prompt.iter_mut().for_each(|prompt| prompt.room = prompt.room.saturating_sub(1));
    }

    /// The labeler has closed the question, so the next scan puts the LED out.
    pub(crate) fn withdraw(&mut self) {
        self.prompt.iter_mut().for_each(|prompt| (prompt.deadline, prompt.room) = (0, 0));
    }

    pub(crate) fn ask(&mut self, ticket: Ticket, controls: &mut dyn Controls, now: u64) {
        controls.light(true);
        self.prompt = Some(Prompt {
            ticket,
            deadline: now + u64::from(self.timeout_millis),
            room: self.most_joined,
            pressed: controls.pressed(),
            since: now,
            released: false,
        });
    }

    /// Looks at the buttons, and says how the question ended if it has.
    pub(crate) fn scan(&mut self, controls: &mut dyn Controls, now: u64) -> Option<Event<'static>> {
        let prompt = self.prompt.as_mut()?;
        let pressed = controls.pressed();
        if pressed != prompt.pressed {
            (prompt.pressed, prompt.since) = (pressed, now);
        }
        let steady = now - prompt.since >= DEBOUNCE_MILLIS;
        // Two buttons at once are no answer, and nor is the one that happens to come up last.
        if steady && pressed.count_ones() != 1 {
            prompt.released = pressed == 0;
        }
        let event = if steady && prompt.released && pressed != 0 {
            Event::Answered(prompt.ticket, Label::new(pressed.trailing_zeros() as u8))
        } else if now >= prompt.deadline {
            Event::TimedOut(prompt.ticket)
        } else {
            return None;
        };
        controls.light(false);
        self.prompt = None;
        self.dark_until = now + DARK_MILLIS;
        Some(event)
    }
}
