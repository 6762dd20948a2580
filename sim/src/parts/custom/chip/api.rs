//! The functions that a chip can import, by the names that `wokwi-api.h` gives them.

use super::machine::Arguments;
use super::running::Running;
use super::{Context, Result, attributes, framebuffer, gpio, i2c, spi, timers, uart, wasi};

pub type Function = fn(&mut Running, Arguments, &mut Context) -> Result<f64>;

/// What a function returns that has nothing to return.
pub const VOID: Result<f64> = Ok(0.0);

pub fn find(module: &str, name: &str) -> Option<Function> {
    if module.starts_with("wasi_") {
        return Some(wasi::find(name));
    }
    Some(match name {
        "pinInit" => gpio::init,
        "pinMode" => gpio::set_mode,
        "pinRead" => gpio::read,
        "pinWrite" => gpio::write,
        "pinWatch" => gpio::watch,
        "pinWatchStop" => gpio::stop_watching,
        "pinADCRead" => gpio::read_voltage,
        "pinDACWrite" => gpio::write_voltage,
        "attrInit" | "attrInitFloat" => attributes::init,
        "attrRead" | "attrReadFloat" => attributes::read,
        "attrStringInit" => attributes::init_string,
        "stringGetLength" => attributes::string_length,
        "stringRead" => attributes::read_string,
        "i2cInit" => i2c::init,
        "spiInit" => spi::init,
        "spiStart" => spi::start,
        "spiStop" => spi::stop,
        "uartInit" => uart::init,
        "uartWrite" => uart::write,
        "timerInit" => timers::init,
        "timerStart" => timers::start_micros,
        "timerStartNanos" => timers::start_nanos,
        "timerStop" => timers::stop,
        "getSimNanos" => timers::now,
        "framebufferInit" => framebuffer::init,
        "bufferRead" => framebuffer::read,
        "bufferWrite" => framebuffer::write,
        // Chips in Rust and in AssemblyScript have no C library.
        "debugPrint" => wasi::debug_print,
        "abort" => |_, _, _| Err("aborted".into()),
        _ => return None,
    })
}
