//! The ESP32's TWAI, whose prescaler has six bits and a further halving.

use crate::bits::{Field, bit};
use crate::chips::forward::forward;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::twai::{self as shared, BUS_TIMING_0, INT_ENA};

const BAUD_PRESC: Field = Field(5, 0);
const BRP_DIV: u32 = bit(4);

#[derive(Clone, Default)]
pub struct Twai {
    twai: shared::Twai,
    bus_timing: u32,
    is_halved: bool,
}

impl Peripheral for Twai {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        match offset {
            BUS_TIMING_0 => Ok(self.bus_timing),
            _ => self.twai.read(offset, cx),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            BUS_TIMING_0 => self.bus_timing = value,
            INT_ENA => {
                self.is_halved = value & BRP_DIV != 0;
                self.twai.write(offset, value, cx)?;
            }
            _ => return self.twai.write(offset, value, cx),
        }
        let prescaler = (BAUD_PRESC.of(self.bus_timing) + 1) << u32::from(self.is_halved);
        self.twai.write(BUS_TIMING_0, prescaler - 1, cx)
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::default();
    }

    forward!(twai: update, updates_after_access, next_event, interrupts, output, is_volatile);
}
