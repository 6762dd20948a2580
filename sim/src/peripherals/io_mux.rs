//! IO_MUX: each pad's function, pulls and input buffer.

use super::common::word_index;
use crate::bits::{Field, bit, when};
use crate::interconnect::pads::{PadConfig, PadSpec};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};

const GPIO0: u32 = 0x04;

const FUN_WPD: u32 = bit(7);
const FUN_WPU: u32 = bit(8);
const FUN_IE: u32 = bit(9);
const FUN_DRV: Field = Field(11, 10);
pub const MCU_SEL: Field = Field(14, 12);

#[derive(Clone, Debug, PartialEq)]
pub struct IoMux {
    /// The pad of each register, unless they are in the order of their numbers.
    order: Option<&'static [usize]>,
    pads: Vec<u32>,
}

pub fn decode(register: u32) -> PadConfig {
    PadConfig {
        function: MCU_SEL.of(register),
        pull: match register & (FUN_WPU | FUN_WPD) {
            FUN_WPU => Some(true),
            FUN_WPD => Some(false),
            _ => None,
        },
        is_input_enabled: register & FUN_IE != 0,
    }
}

impl IoMux {
    pub fn new(spec: &PadSpec) -> Self {
        let pull = |pad| when(spec.pulled_up_at_reset.contains(pad), FUN_WPU);
        let pads = (0..spec.count).map(|pad| FUN_DRV.with(2) | FUN_IE | pull(pad));
        Self {
            order: None,
            pads: pads.collect(),
        }
    }

    pub fn with_order(self, order: &'static [usize]) -> Self {
        Self {
            order: Some(order),
            ..self
        }
    }

    fn pad_at(&self, offset: u32) -> Result<usize, Unmodelled> {
        let index = word_index(offset.checked_sub(GPIO0).ok_or(Unmodelled)?, 0);
        let pad = self
            .order
            .map_or(Some(index), |order| order.get(index).copied());
        pad.filter(|&pad| pad < self.pads.len()).ok_or(Unmodelled)
    }
}

impl Peripheral for IoMux {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Ok(self.pads[self.pad_at(offset)?])
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        let pad = self.pad_at(offset)?;
        self.pads[pad] = value;
        cx.pads_mut().configure_pad(pad, decode(value));
        Ok(())
    }

    fn reset(&mut self, _: Reset, cx: &mut Context) {
        self.pads = Self::new(cx.pads().spec).pads;
        for (pad, &register) in self.pads.iter().enumerate() {
            cx.pads_mut().configure_pad(pad, decode(register));
        }
    }
}
