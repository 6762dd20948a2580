//! What the firmware shares with its probe. Each can be a `static`, used from any task or
//! interrupt: every field has one writer, so plain loads and stores suffice, as on a chip without
//! atomic instructions they must.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU16, AtomicU32};

/// The longest that a contact can be closed for, which means until it is opened.
const HELD: u32 = u32::MAX;
/// How many changes of pitch are kept for the host's next look.
pub(crate) const KEPT_PITCHES: usize = 32;

/// The parts that the host can reach, under the ids that they have in `diagram.json`.
#[derive(Clone, Copy, Debug)]
pub struct Parts<'a> {
    /// Buttons and keys.
    pub contacts: &'a [&'a Contact],
    /// At most 32.
    pub leds: &'a [&'a Led],
    /// The one whose tones are reported.
    pub buzzer: Option<&'a Buzzer>,
    /// The id of the display that [`Request::Screen`](crate::Request::Screen) asks for.
    pub display: Option<&'a str>,
}

impl Parts<'_> {
    /// For `..Parts::NONE`.
    pub const NONE: Self = Self {
        contacts: &[],
        leds: &[],
        buzzer: None,
        display: None,
    };
}

/// A switch that the host can close, in parallel with a real one.
#[derive(Debug)]
pub struct Contact {
    pub(crate) name: &'static str,
    closed_at: AtomicU32,
    closed_for: AtomicU32,
}

impl Contact {
    /// A button is named by its id, and a keypad's key as `keypad:5`.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            closed_at: AtomicU32::new(0),
            closed_for: AtomicU32::new(0),
        }
    }

    /// Ask wherever the pin is read, before debouncing. The clock is the one that
    /// [`Probe::receive`](crate::Probe::receive) is given.
    pub fn is_closed(&self, now_ms: u64) -> bool {
        let closed_for = self.closed_for.load(Acquire);
        let elapsed = (now_ms as u32).wrapping_sub(self.closed_at.load(Relaxed));
        closed_for == HELD || elapsed < closed_for
    }

    pub(crate) fn close(&self, now_ms: u64, millis: u32) {
        self.closed_at.store(now_ms as u32, Relaxed);
        self.closed_for.store(millis, Release);
    }

    /// Keeps a past press from coming round again when the low bits of the clock do.
    pub(crate) fn expire(&self, now_ms: u64) {
        if !self.is_closed(now_ms) {
            self.closed_for.store(0, Release);
        }
    }
}

/// Tells the host whether an LED is lit.
#[derive(Debug)]
pub struct Led {
    pub(crate) id: &'static str,
    is_lit: AtomicBool,
}

impl Led {
    /// It starts dark.
    pub const fn new(id: &'static str) -> Self {
        let is_lit = AtomicBool::new(false);
        Self { id, is_lit }
    }

    /// Call it wherever the real one is switched.
    pub fn set(&self, is_lit: bool) {
        self.is_lit.store(is_lit, Relaxed);
    }

    pub(crate) fn is_lit(&self) -> bool {
        self.is_lit.load(Relaxed)
    }
}

/// Tells the host what a buzzer plays, also between two of its looks.
#[derive(Debug)]
pub struct Buzzer {
    pub(crate) id: &'static str,
    changes: AtomicU32,
    pitches: [AtomicU16; KEPT_PITCHES],
}

impl Buzzer {
    /// It starts silent.
    pub const fn new(id: &'static str) -> Self {
        Self {
            id,
            changes: AtomicU32::new(0),
            pitches: [const { AtomicU16::new(0) }; KEPT_PITCHES],
        }
    }

    /// Call it wherever the real one starts, changes its pitch or falls silent.
    pub fn play(&self, hertz: Option<u16>) {
        let (changes, hertz) = (self.changes.load(Relaxed), hertz.unwrap_or(0));
        if self.pitch(changes.wrapping_sub(1)).load(Relaxed) != hertz {
            self.pitch(changes).store(hertz, Relaxed);
            self.changes.store(changes.wrapping_add(1), Release);
        }
    }

    /// The number of changes so far, and the latest of those that came after the first `heard`.
    pub(crate) fn after(&self, heard: u32) -> (u32, impl Iterator<Item = u16>) {
        let changes = self.changes.load(Acquire);
        let unheard = changes.wrapping_sub(heard).min(KEPT_PITCHES as u32);
        let pitch = move |back| self.pitch(changes.wrapping_sub(back)).load(Relaxed);
        (changes, (1..=unheard).rev().map(pitch))
    }

    fn pitch(&self, change: u32) -> &AtomicU16 {
        &self.pitches[change as usize % KEPT_PITCHES]
    }
}
