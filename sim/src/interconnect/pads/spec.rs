//! A chip's description of its pads.

use crate::circuit::PadSet;

/// A pad, one of its IO_MUX functions, and the signal that this joins it to without the matrix.
pub type DirectFunction = (usize, u32, u32);

/// The first of the functions that IO_MUX cannot choose. Their signals have numbers beyond those
/// that the matrix can.
pub const RTC_FUNCTIONS: u32 = 8;

pub struct PadSpec {
    pub count: usize,
    /// The IO_MUX function that hands any pad to the GPIO matrix.
    pub matrix_function: u32,
    /// The pads whose function 0 does so too.
    pub matrix_at_reset: PadSet,
    pub pulled_up_at_reset: PadSet,
    pub direct_inputs: &'static [DirectFunction],
    pub direct_outputs: &'static [DirectFunction],
    /// How many input signals the matrix has.
    pub input_signals: usize,
    /// The output signal of no block: the pad follows `GPIO_OUT`.
    pub gpio_signal: u32,
    /// The source for each of the pins' interrupts.
    pub interrupts: &'static [u32],
    pub console: ConsoleSpec,
    pub straps: StrapSpec,
    pub flash: [FlashPin; 6],
}

/// A pad that leads to the flash.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FlashPin {
    pub pad: usize,
    pub name: &'static str,
    /// The output signal by which the GPIO matrix can serve it too.
    pub signal: u32,
    /// A flash on two data lines needs the others only to be left alone.
    pub is_needed: bool,
}

impl FlashPin {
    /// Each is a pad and a signal, in the order CS, CLK, D, Q, WP and HD.
    pub const fn all(pins: [(usize, u32); 6]) -> [Self; 6] {
        const fn pin((pad, signal): (usize, u32), name: &'static str, is_needed: bool) -> FlashPin {
            FlashPin {
                pad,
                name,
                signal,
                is_needed,
            }
        }
        [
            pin(pins[0], "chip select", true),
            pin(pins[1], "clock", true),
            pin(pins[2], "data input", true),
            pin(pins[3], "data output", true),
            pin(pins[4], "write-protect", false),
            pin(pins[5], "hold", false),
        ]
    }
}

/// Where a board's serial adapter is.
pub struct ConsoleSpec {
    pub tx_pad: usize,
    pub rx_pad: usize,
    /// For each UART by number, the signal of its data, in both directions.
    pub uart_signals: &'static [u32],
}

pub struct StrapSpec {
    /// Each strapping pad, and its bit in `GPIO_STRAP`.
    pub pads: &'static [(usize, u32)],
    /// Low at the end of a reset, it makes the ROM wait for a download.
    pub boot_pad: usize,
    /// The bits of `GPIO_STRAP` that choose how to boot, and their value for a download.
    pub boot_mode_mask: u32,
    pub download_mode: u32,
}
