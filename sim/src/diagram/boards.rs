//! The ESP32-C3 boards that a diagram can name, and what their pins lead to.

use crate::circuit::{GROUND, SUPPLY};

pub struct BoardType {
    pub name: &'static str,
    /// Whether its USB socket goes to the chip itself, and not through a UART bridge.
    pub native_usb: bool,
    /// Pins named by their GPIO's number.
    numbered: &'static [usize],
    /// `None` for a pin that is not simulated.
    named: &'static [(&'static str, Option<usize>)],
}

const POWER: [(&str, Option<usize>); 3] = [
    ("GND", Some(GROUND)),
    ("3V3", Some(SUPPLY)),
    ("5V", Some(SUPPLY)),
];

#[rustfmt::skip]
pub const BOARDS: &[BoardType] = &[
    BoardType {
        name: "board-esp32-c3-devkitm-1",
        native_usb: false,
        numbered: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 18, 19],
        named: &[("RX", Some(20)), ("TX", Some(21)), ("RST", None)],
    },
    BoardType {
        name: "board-esp32-c3-rust-1",
        native_usb: false,
        numbered: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 18, 19, 20, 21],
        named: &[("RST", None), ("EN", None), ("BAT+", None)],
    },
    BoardType {
        name: "board-xiao-esp32-c3",
        native_usb: true,
        numbered: &[],
        named: &[
            ("D0", Some(2)), ("D1", Some(3)), ("D2", Some(4)), ("D3", Some(5)), ("D4", Some(6)),
            ("D5", Some(7)), ("D6", Some(21)), ("D7", Some(20)), ("D8", Some(8)), ("D9", Some(9)),
            ("D10", Some(10)),
        ],
    },
    BoardType {
        name: "board-aitewinrobot-esp32c3-supermini",
        native_usb: false,
        numbered: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
        named: &[("RX", Some(20)), ("TX", Some(21))],
    },
];

impl BoardType {
    /// Each pin's name, and its terminal.
    pub fn pins(&self) -> impl Iterator<Item = (String, Option<usize>)> {
        let numbered = self
            .numbered
            .iter()
            .map(|&pad| (pad.to_string(), Some(pad)));
        let named = self.named.iter().chain(&POWER);
        numbered.chain(named.map(|&(name, terminal)| (name.to_owned(), terminal)))
    }
}

/// Whether a part type that we do not know is a microcontroller board.
pub fn is_other_board(kind: &str) -> bool {
    let families = [
        "esp32",
        "arduino",
        "pi-pico",
        "attiny",
        "nucleo",
        "stm32",
        "franzininho",
    ];
    families.iter().any(|family| kind.contains(family))
}
