//! The registers of the ESP32's GPIO, where a pin has two interrupts for each core.

use super::PAD_SPEC;
use crate::bits::Field;
use crate::chips::forward::forward;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::common::word_index;
use crate::peripherals::gpio::{self as shared, GpioFields};

const STATUS1_W1TC: u32 = 0x58;
/// Each is followed by `ACPU_NMI_INT`, `PCPU_INT` and `PCPU_NMI_INT`.
pub const ACPU_INT: u32 = 0x60;
const CPUSDIO_INT: u32 = 0x70;
pub const ACPU_INT1: u32 = 0x74;
const CPUSDIO_INT1: u32 = 0x84;
pub const PIN0: u32 = 0x88;
const CALI_CONF: u32 = 0x128;
pub const FUNC0_IN_SEL_CFG: u32 = 0x130;
pub const FUNC0_OUT_SEL_CFG: u32 = 0x530;

pub const FIELDS: GpioFields = GpioFields {
    in_sel: Field(5, 0),
    in_sel_high: 0x38,
    out_sel: Field(8, 0),
};

#[derive(Clone)]
pub struct Gpio {
    gpio: shared::Gpio,
}

impl Default for Gpio {
    fn default() -> Self {
        Self {
            gpio: shared::Gpio::new(&PAD_SPEC, FIELDS),
        }
    }
}

fn shared_offset(offset: u32) -> Result<u32, Unmodelled> {
    Ok(match offset {
        ..=STATUS1_W1TC => offset,
        PIN0..CALI_CONF => offset - PIN0 + shared::PIN0,
        FUNC0_IN_SEL_CFG..FUNC0_OUT_SEL_CFG => offset - FUNC0_IN_SEL_CFG + shared::FUNC0_IN_SEL_CFG,
        FUNC0_OUT_SEL_CFG.. => offset - FUNC0_OUT_SEL_CFG + shared::FUNC0_OUT_SEL_CFG,
        _ => return Err(Unmodelled),
    })
}

impl Peripheral for Gpio {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        let raising = |first| cx.pads().pins.raising(word_index(offset, first));
        match offset {
            ACPU_INT..CPUSDIO_INT => Ok(raising(ACPU_INT).word(0)),
            ACPU_INT1..CPUSDIO_INT1 => Ok(raising(ACPU_INT1).word(1)),
            _ => self.gpio.read(shared_offset(offset)?, cx),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        self.gpio.write(shared_offset(offset)?, value, cx)
    }

    fn reset(&mut self, by: Reset, cx: &mut Context) {
        self.gpio.reset(by, cx);
    }

    forward!(gpio: is_volatile);
}
