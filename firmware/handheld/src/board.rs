//! What differs between the chips: the pins and the room for heaps.

use esp_hal::gpio::AnyPin;

pub struct Pins {
    pub clock: AnyPin<'static>,
    pub data: AnyPin<'static>,
    pub panel_select: AnyPin<'static>,
    pub panel_data_command: AnyPin<'static>,
    pub latch: AnyPin<'static>,
    pub columns: [AnyPin<'static>; 3],
    pub next: AnyPin<'static>,
    pub ok: AnyPin<'static>,
}

/// A macro, since it takes some of the chip's peripherals and must leave the rest.
macro_rules! wiring {
    (
        spi: $clock:ident, $data:ident;
        panel: $select:ident, $data_command:ident;
        keys: $latch:ident, [$($column:ident),*], $next:ident, $ok:ident;
        buzzer: $buzzer:ident;
    ) => {
        /// The front's pins, and the buzzer's pin.
        macro_rules! take_pins {
            ($chip:ident) => {{
                let front = $crate::board::Pins {
                    clock: $chip.$clock.into(),
                    data: $chip.$data.into(),
                    panel_select: $chip.$select.into(),
                    panel_data_command: $chip.$data_command.into(),
                    latch: $chip.$latch.into(),
                    columns: [$($chip.$column.into()),*],
                    next: $chip.$next.into(),
                    ok: $chip.$ok.into(),
                };
                (front, $chip.$buzzer.into())
            }};
        }
        pub(crate) use take_pins;
    };
}

#[cfg(any(chip = "esp32c3", chip = "esp32c6"))]
wiring! {
    spi: GPIO6, GPIO7;
    panel: GPIO2, GPIO9;
    keys: GPIO8, [GPIO0, GPIO1, GPIO3], GPIO4, GPIO5;
    buzzer: GPIO10;
}

#[cfg(chip = "esp32s3")]
wiring! {
    spi: GPIO12, GPIO11;
    panel: GPIO10, GPIO0;
    keys: GPIO8, [GPIO15, GPIO16, GPIO17], GPIO4, GPIO5;
    buzzer: GPIO6;
}

#[cfg(chip = "esp32")]
wiring! {
    spi: GPIO14, GPIO13;
    panel: GPIO15, GPIO0;
    keys: GPIO5, [GPIO25, GPIO26, GPIO27], GPIO32, GPIO33;
    buzzer: GPIO4;
}

/// It lies where the bootloader ran.
pub const RECLAIMED_HEAP: usize = if cfg!(chip = "esp32") { 96 } else { 64 } * 1024;
/// The stack gets all that this leaves.
pub const SECOND_HEAP: usize = if cfg!(chip = "esp32") { 12 } else { 72 } * 1024;
