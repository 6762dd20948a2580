//! Space's own music and effects.

use crate::tunes::{REST, Tune};

const E3: u16 = 165;
const B3: u16 = 247;
const E4: u16 = 330;
const F_SHARP4: u16 = 370;
const G4: u16 = 392;
const A4: u16 = 440;
const B4: u16 = 494;
const C_SHARP5: u16 = 554;
const D5: u16 = 587;
const E5: u16 = 659;
const F_SHARP5: u16 = 740;

/// Slow arpeggios in E Dorian.
#[rustfmt::skip]
pub const THEME: Tune = Tune {
    notes: &[
        (E3, 200), (B3, 200), (F_SHARP4, 200), (G4, 200), (D5, 600), (B4, 200),
        (E3, 200), (B3, 200), (F_SHARP4, 200), (A4, 200), (C_SHARP5, 600), (A4, 200),
        (G4, 200), (B4, 200), (D5, 200), (F_SHARP5, 200), (E5, 400), (D5, 200), (A4, 200),
        (B4, 400), (F_SHARP4, 400), (E4, 600), (REST, 800),
    ],
    looped: true,
};

pub const LASER: Tune = Tune::once(&[(2400, 25), (1900, 25), (1500, 25), (1150, 25), (880, 40)]);

/// The Death Star charges, and fires.
#[rustfmt::skip]
pub const SUPERLASER: Tune = Tune::once(&[
    (220, 70), (294, 70), (392, 70), (523, 70), (698, 70), (932, 140), (REST, 60),
    (131, 70), (98, 70), (123, 70), (87, 220),
]);
