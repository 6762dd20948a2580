//! The boards that a diagram can name, what their pins lead to, and what is on them.

use std::borrow::Cow;

use crate::chips::Chip;
use crate::circuit::{GROUND, SUPPLY};

/// The chip's `EN`, which holds it in reset while it is low.
pub const ENABLE: usize = SUPPLY + 1;

pub struct BoardType {
    pub name: &'static str,
    pub chip: Chip,
    pub socket: Socket,
    /// In megabytes, unless an attribute gives another size. No flash is smaller than its image.
    pub flash: usize,
    pub psram: usize,
    pub is_psram_octal: bool,
    /// Pins named by their GPIO's number.
    numbered: &'static [usize],
    named: &'static [(&'static str, usize)],
    /// How many pins it has for `GND`, `3V3` and `5V`.
    power_legs: [usize; 3],
    /// Pins `NC1` and on, which lead nowhere.
    unconnected: usize,
    lights_and_sensors: &'static [Fitted],
}

/// What a board's USB socket leads to.
#[derive(Clone, Copy, PartialEq)]
pub enum Socket {
    /// A serial adapter on UART0.
    Adapter,
    /// The chip's own USB port.
    Usb,
    /// The same, but Wokwi shows UART0.
    UsbExceptInWokwi,
}

/// A part that is soldered to a board.
#[derive(Clone)]
pub struct Fitted {
    pub name: &'static str,
    pub kind: &'static str,
    /// Each pin, and its terminal.
    pub wires: Cow<'static, [(&'static str, usize)]>,
}

const POWER: [(&str, usize); 3] = [("GND", GROUND), ("3V3", SUPPLY), ("5V", SUPPLY)];

const fn fitted(
    name: &'static str,
    kind: &'static str,
    wires: &'static [(&'static str, usize)],
) -> Fitted {
    Fitted {
        name,
        kind,
        wires: Cow::Borrowed(wires),
    }
}

/// What a board with this chip has, unless its row says more.
const ESP32C3: BoardType = BoardType {
    name: "",
    chip: Chip::Esp32c3,
    socket: Socket::Adapter,
    flash: 4,
    psram: 0,
    is_psram_octal: false,
    numbered: &[],
    named: &[],
    power_legs: [1, 1, 1],
    unconnected: 0,
    lights_and_sensors: &[],
};
const ESP32C6: BoardType = BoardType {
    chip: Chip::Esp32c6,
    ..ESP32C3
};
const ESP32: BoardType = BoardType {
    chip: Chip::Esp32,
    psram: 4,
    ..ESP32C3
};
const ESP32S3: BoardType = BoardType {
    chip: Chip::Esp32s3,
    ..ESP32
};

#[rustfmt::skip]
pub const BOARDS: &[BoardType] = &[
    BoardType {
        name: "board-esp32-c3-devkitm-1",
        numbered: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 18, 19],
        named: &[("RX", 20), ("TX", 21), ("RST", ENABLE)],
        power_legs: [10, 2, 2],
        lights_and_sensors: &[
            fitted("rgb", "wokwi-neopixel", &[("DIN", 8), ("VDD", SUPPLY), ("VSS", GROUND)]),
        ],
        ..ESP32C3
    },
    BoardType {
        name: "board-esp32-c3-rust-1",
        socket: Socket::UsbExceptInWokwi,
        numbered: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 18, 19, 20, 21],
        named: &[("8.1", 8), ("8.2", 8), ("RST", ENABLE), ("EN", ENABLE), ("BAT+", SUPPLY)],
        unconnected: 6,
        lights_and_sensors: &[
            fitted("led", "wokwi-led", &[("A", 7), ("C", GROUND)]),
            fitted("rgb", "wokwi-neopixel", &[("DIN", 2), ("VDD", SUPPLY), ("VSS", GROUND)]),
            fitted("shtc3", "chip-shtc3", RUST_BOARD_I2C),
            fitted("imu", "chip-icm42670p", RUST_BOARD_I2C),
        ],
        ..ESP32C3
    },
    BoardType {
        name: "board-xiao-esp32-c3",
        socket: Socket::Usb,
        named: &[
            ("D0", 2), ("D1", 3), ("D2", 4), ("D3", 5), ("D4", 6), ("D5", 7), ("D6", 21),
            ("D7", 20), ("D8", 8), ("D9", 9), ("D10", 10),
        ],
        ..ESP32C3
    },
    BoardType {
        name: "board-aitewinrobot-esp32c3-supermini",
        socket: Socket::UsbExceptInWokwi,
        numbered: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
        named: &[("RX", 20), ("TX", 21)],
        // Lit by a high level, as in Wokwi. On the real board it is the other way round.
        lights_and_sensors: &[fitted("led", "wokwi-led", &[("A", 8), ("C", GROUND)])],
        ..ESP32C3
    },
    BoardType {
        name: "board-esp32-c6-devkitc-1",
        numbered: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 15, 18, 19, 20, 21, 22, 23],
        named: &[("RX", 17), ("TX", 16), ("RST", ENABLE)],
        power_legs: [4, 1, 1],
        lights_and_sensors: &[
            fitted("rgb", "wokwi-neopixel", &[("DIN", 8), ("VDD", SUPPLY), ("VSS", GROUND)]),
        ],
        ..ESP32C6
    },
    BoardType {
        name: "board-xiao-esp32-c6",
        socket: Socket::Usb,
        named: &[
            ("D0", 0), ("D1", 1), ("D2", 2), ("D3", 21), ("D4", 22), ("D5", 23), ("D6", 16),
            ("D7", 17), ("D8", 19), ("D9", 20), ("D10", 18),
        ],
        lights_and_sensors: &[fitted("led", "wokwi-led", &[("A", SUPPLY), ("C", 15)])],
        ..ESP32C6
    },
    BoardType {
        name: "board-esp32-s3-devkitc-1",
        numbered: &[
            0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
            35, 36, 37, 38, 39, 40, 41, 42, 45, 46, 47, 48,
        ],
        named: &[("RX", 44), ("TX", 43), ("RST", ENABLE)],
        power_legs: [4, 2, 1],
        lights_and_sensors: &[
            fitted("rgb", "wokwi-neopixel", &[("DIN", 38), ("VDD", SUPPLY), ("VSS", GROUND)]),
        ],
        ..ESP32S3
    },
    BoardType {
        name: "board-xiao-esp32-s3",
        socket: Socket::Usb,
        flash: 8,
        psram: 8,
        named: &[
            ("D0", 1), ("D1", 2), ("D2", 3), ("D3", 4), ("D4", 5), ("D5", 6), ("D6", 43),
            ("D7", 44), ("D8", 7), ("D9", 8), ("D10", 9),
        ],
        lights_and_sensors: &[fitted("led", "wokwi-led", &[("A", SUPPLY), ("C", 21)])],
        ..ESP32S3
    },
    BoardType {
        name: "board-arduino-nano-esp32",
        socket: Socket::UsbExceptInWokwi,
        named: &[
            ("RX0", 44), ("TX1", 43), ("D2", 5), ("D3", 6), ("D4", 7), ("D5", 8), ("D6", 9),
            ("D7", 10), ("D8", 17), ("D9", 18), ("D10", 21), ("D11", 38), ("D12", 47), ("D13", 48),
            ("A0", 1), ("A1", 2), ("A2", 3), ("A3", 4), ("A4", 11), ("A5", 12), ("A6", 13), ("A7", 14),
            ("B0", 46), ("B1", 0), ("RST", ENABLE), ("VBUS", SUPPLY), ("VIN", SUPPLY),
        ],
        power_legs: [2, 1, 1],
        lights_and_sensors: &[
            fitted("led", "wokwi-led", &[("A", 48), ("C", GROUND)]),
            fitted("rgb", "wokwi-rgb-led", &[("R", 46), ("G", 0), ("B", 45), ("COM", SUPPLY)]),
        ],
        ..ESP32S3
    },
    S3_BOX,
    BoardType { name: "board-esp32-s3-box-3", psram: 16, ..S3_BOX },
    BoardType {
        name: "board-m5stack-core-s3",
        socket: Socket::UsbExceptInWokwi,
        named: &[
            ("G0", 0), ("G1", 1), ("G2", 2), ("G5", 5), ("G6", 6), ("G7", 7), ("G8", 8), ("G9", 9),
            ("G10", 10), ("G11", 11), ("G12", 12), ("G13", 13), ("G14", 14), ("G17", 17),
            ("G18", 18), ("G35", 35), ("G36", 36), ("G37", 37), ("G43", 43), ("G44", 44),
            ("G8.2", 8), ("G9.2", 9), ("SDA", 1), ("SCL", 2), ("RX", 18), ("TX", 17),
            ("RST.1", ENABLE), ("BAT", SUPPLY), ("3V3.1", SUPPLY), ("5V.1", SUPPLY),
            ("VCC.1", SUPPLY), ("VCC.2", SUPPLY), ("VCC.3", SUPPLY),
        ],
        power_legs: [6, 1, 1],
        lights_and_sensors: &[fitted("lcd", "chip-ili9342c", &[
            ("SCL", 36), ("SDA", 37), ("CS", 3), ("DC", 35), ("VCC", SUPPLY), ("GND", GROUND),
        ])],
        ..ESP32S3
    },
    BoardType {
        name: "board-esp32-devkit-c-v4",
        numbered: &[0, 2, 4, 5, 12, 13, 14, 15, 16, 17, 18, 19, 21, 22, 23, 25, 26, 27, 32, 33, 34, 35],
        named: &[
            ("VP", 36), ("VN", 39), ("RX", 3), ("TX", 1), ("CLK", 6), ("D0", 7), ("D1", 8),
            ("D2", 9), ("D3", 10), ("CMD", 11), ("EN", ENABLE),
        ],
        power_legs: [3, 1, 1],
        ..ESP32
    },
    BoardType { name: "wokwi-esp32-devkit-v1", ..DEVKIT_V1 },
    DEVKIT_V1,
    BoardType {
        name: "board-esp32-cam",
        numbered: &[0, 2, 4, 12, 13, 14, 15, 16],
        named: &[
            ("RX", 3), ("TX", 1), ("VCC", SUPPLY), ("5V.1", SUPPLY), ("GNd.3", GROUND),
        ],
        power_legs: [3, 1, 1],
        lights_and_sensors: &[
            fitted("led", "wokwi-led", &[("A", SUPPLY), ("C", 33)]),
            // Lit by a low level, as in Wokwi. On the real board it is the other way round.
            fitted("flash", "wokwi-led", &[("A", SUPPLY), ("C", 4)]),
        ],
        ..ESP32
    },
    BoardType {
        name: "board-wemos-lolin32-lite",
        named: &[
            ("GPIO0", 0), ("GPIO2", 2), ("GPIO4", 4), ("GPIO5", 5), ("GPIO12", 12), ("GPIO13", 13),
            ("GPIO14", 14), ("GPIO15", 15), ("GPIO16", 16), ("GPIO17", 17), ("GPIO18", 18),
            ("GPIO19", 19), ("GPIO22", 22), ("GPIO23", 23), ("GPIO25", 25), ("GPIO26", 26),
            ("GPIO27", 27), ("GPIO32", 32), ("GPIO33", 33), ("GPIO34", 34), ("GPIO35", 35),
            ("VP", 36), ("VN", 39), ("EN", ENABLE), ("3V", SUPPLY), ("BAT+", SUPPLY),
            ("BAT-", GROUND),
        ],
        lights_and_sensors: &[fitted("led", "wokwi-led", &[("A", SUPPLY), ("C", 22)])],
        ..ESP32
    },
    BoardType {
        name: "board-esp32-2432s028r",
        named: &[
            ("IO21", 21), ("IO22", 22), ("IO27", 27), ("IO35", 35), ("RX", 3), ("TX", 1),
            ("VIN", SUPPLY), ("3.3V", SUPPLY),
        ],
        power_legs: [3, 1, 1],
        lights_and_sensors: &[
            fitted("lcd", "board-ili9341-xpt2046", &[
                ("SCK", 14), ("MOSI", 13), ("MISO", 12), ("CS", 15), ("D/C", 2),
                ("T_CLK", 25), ("T_DIN", 32), ("T_DO", 39), ("T_CS", 33), ("T_IRQ", 36),
                ("VCC", SUPPLY), ("GND", GROUND),
            ]),
            fitted("rgb", "wokwi-rgb-led", &[("R", 4), ("G", 16), ("B", 17), ("COM", SUPPLY)]),
        ],
        ..ESP32
    },
];

#[rustfmt::skip]
const S3_BOX: BoardType = BoardType {
    name: "board-esp32-s3-box",
    socket: Socket::UsbExceptInWokwi,
    flash: 16,
    psram: 8,
    is_psram_octal: true,
    named: &[
        ("G9", 9), ("G10", 10), ("G11", 11), ("G12", 12), ("G13", 13), ("G14", 14), ("G19", 19),
        ("G20", 20), ("G21", 21), ("G38", 38), ("G39", 39), ("G40", 40), ("G41", 41), ("G42", 42),
        ("G43", 43), ("G44", 44),
    ],
    power_legs: [4, 4, 1],
    // The display's reset is left open, since the two models drive it with opposite levels.
    lights_and_sensors: &[fitted("lcd", "chip-ili9342c-turned", &[
        ("SCL", 7), ("SDA", 6), ("CS", 5), ("DC", 4), ("VCC", SUPPLY), ("GND", GROUND),
    ])],
    ..ESP32S3
};

#[rustfmt::skip]
const DEVKIT_V1: BoardType = BoardType {
    name: "board-esp32-devkit-v1",
    named: &[
        ("D2", 2), ("D4", 4), ("D5", 5), ("D12", 12), ("D13", 13), ("D14", 14), ("D15", 15),
        ("D18", 18), ("D19", 19), ("D21", 21), ("D22", 22), ("D23", 23), ("D25", 25),
        ("D26", 26), ("D27", 27), ("D32", 32), ("D33", 33), ("D34", 34), ("D35", 35),
        ("VP", 36), ("VN", 39), ("RX0", 3), ("TX0", 1), ("RX2", 16), ("TX2", 17),
        ("EN", ENABLE), ("VIN", SUPPLY),
    ],
    power_legs: [2, 1, 1],
    lights_and_sensors: &[fitted("led", "wokwi-led", &[("A", 2), ("C", GROUND)])],
    ..ESP32
};

pub const RUST_BOARD_I2C: &[(&str, usize)] =
    &[("SDA", 10), ("SCL", 8), ("VCC", SUPPLY), ("GND", GROUND)];

impl BoardType {
    /// Each pin's name, and its terminal if it leads to one.
    pub fn pins(&self) -> Vec<(String, Option<usize>)> {
        let numbered = self.numbered.iter().map(|&pad| (pad.to_string(), pad));
        let named = self.named.iter().chain(&POWER);
        let mut pins: Vec<_> = numbered.collect();
        pins.extend(named.map(|&(name, terminal)| (name.to_owned(), terminal)));
        for (&(name, terminal), legs) in POWER.iter().zip(self.power_legs) {
            let legs = (1..=legs).filter(|_| legs > 1);
            pins.extend(legs.map(|leg| (format!("{name}.{leg}"), terminal)));
        }
        let unconnected = (1..=self.unconnected).map(|number| (format!("NC{number}"), None));
        let pins = pins
            .into_iter()
            .map(|(name, terminal)| (name, Some(terminal)));
        pins.chain(unconnected).collect()
    }

    pub fn fitted(&self) -> impl Iterator<Item = Fitted> {
        let button = |name, terminal| Fitted {
            name,
            kind: "wokwi-pushbutton",
            wires: vec![("1", terminal), ("2", GROUND)].into(),
        };
        let boot = button("boot", self.chip.spec().pads.straps.boot_pad);
        (self.lights_and_sensors.iter().cloned()).chain([boot, button("reset", ENABLE)])
    }
}

/// Whether a part type that we do not know is a microcontroller board.
pub fn is_other_board(kind: &str) -> bool {
    let families = "esp32 esp8266 esp-01 m5stack wemos tinypico mch2022 arduino pi-pico attiny \
                    nucleo stm32 franzininho";
    !kind.starts_with("chip-") && families.split(' ').any(|family| kind.contains(family))
}
