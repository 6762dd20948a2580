//! The handheld's music and sound effects.

/// A pitch in hertz, or [`REST`], and how many milliseconds it lasts.
pub type Note = (u16, u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tune {
    pub notes: &'static [Note],
    /// Starts again until something else is played.
    pub looped: bool,
}

impl Tune {
    pub const fn once(notes: &'static [Note]) -> Self {
        Self {
            notes,
            looped: false,
        }
    }
}

pub const REST: u16 = 0;
const D3: u16 = 147;
const F3: u16 = 175;
const A3: u16 = 220;
const C4: u16 = 262;
const D4: u16 = 294;
const E4: u16 = 330;
const F4: u16 = 349;
const G4: u16 = 392;
const A4: u16 = 440;
const C5: u16 = 523;
const D5: u16 = 587;
const E5: u16 = 659;
const F5: u16 = 698;
const G5: u16 = 784;
const A5: u16 = 880;
const D6: u16 = 1175;

/// Stops whatever is playing.
pub const SILENCE: Tune = Tune::once(&[]);

/// A jig in D Dorian, for title screens.
#[rustfmt::skip]
pub const TITLE: Tune = Tune {
    notes: &[
        (D4, 300), (A4, 150), (G4, 300), (A4, 150), (D5, 300), (C5, 150), (A4, 400), (REST, 50),
        (F4, 300), (C5, 150), (A4, 300), (F4, 150), (G4, 300), (E4, 150), (C4, 400), (REST, 50),
        (D4, 300), (A4, 150), (G4, 300), (A4, 150), (F5, 300), (E5, 150), (D5, 400), (REST, 50),
        (C5, 150), (A4, 150), (G4, 150), (E4, 300), (G4, 150), (D4, 600), (REST, 750),
    ],
    looped: true,
};

/// Something was accepted: a ship laid, a move added.
pub const ACCEPT: Tune = Tune::once(&[(A5, 40)]);
/// Something is not allowed.
pub const REFUSE: Tune = Tune::once(&[(F3, 70), (REST, 40), (F3, 70)]);
/// It is the player's turn.
pub const READY: Tune = Tune::once(&[(D5, 90), (A5, 160)]);
pub const FIRE: Tune = Tune::once(&[(D6, 40), (A5, 40), (F5, 40), (D5, 40)]);
pub const MISS: Tune = Tune::once(&[(E4, 70), (C4, 120)]);
pub const HIT: Tune = Tune::once(&[(D3, 60), (G5, 60), (D3, 60), (G5, 120)]);
pub const SUNK: Tune = Tune::once(&[(A5, 80), (E5, 80), (A4, 80), (E4, 80), (A3, 260)]);

#[rustfmt::skip]
pub const WIN: Tune = Tune::once(&[
    (D5, 130), (A4, 130), (D5, 130), (E5, 130), (A5, 260), (G5, 130), (A5, 130), (D6, 480),
]);

#[rustfmt::skip]
pub const LOSE: Tune = Tune::once(&[
    (A4, 240), (F4, 240), (G4, 240), (E4, 240), (D4, 240), (A3, 240), (D3, 600),
]);
