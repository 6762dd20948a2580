//! GPIO and its matrix: what drives each pad, what is read from it, and its interrupt.

use super::io_mux::{Function, IoMux, signal};
use super::{Context, Peripheral, Unmodelled, word_index};
use crate::bits::{Field, bit, when};
use crate::chip::PADS;
use crate::circuit::Drive;
use crate::time::Time;

const OUT: u32 = 0x004;
const OUT_W1TS: u32 = 0x008;
const OUT_W1TC: u32 = 0x00c;
const ENABLE: u32 = 0x020;
const ENABLE_W1TS: u32 = 0x024;
const ENABLE_W1TC: u32 = 0x028;
const STRAP: u32 = 0x038;
const IN: u32 = 0x03c;
const STATUS: u32 = 0x044;
const STATUS_W1TS: u32 = 0x048;
const STATUS_W1TC: u32 = 0x04c;
const PCPU_INT: u32 = 0x05c;
const PIN0: u32 = 0x074;
const PIN_END: u32 = PIN0 + 4 * PADS as u32;
const FUNC0_IN_SEL_CFG: u32 = 0x154;
const IN_SEL_END: u32 = FUNC0_IN_SEL_CFG + 4 * INPUT_SIGNALS as u32;
const FUNC0_OUT_SEL_CFG: u32 = 0x554;
const OUT_SEL_END: u32 = FUNC0_OUT_SEL_CFG + 4 * PADS as u32;

const PAD_DRIVER_OPEN_DRAIN: u32 = bit(2);
const INT_TYPE: Field = Field(9, 7);
const INT_RISING: u32 = 1;
const INT_FALLING: u32 = 2;
const INT_ANY_EDGE: u32 = 3;
const INT_LOW: u32 = 4;
const INT_HIGH: u32 = 5;
const INT_ENA_CPU: u32 = bit(13);
const IN_SEL: Field = Field(4, 0);
const SIG_IN_SEL_MATRIX: u32 = bit(6);
const OUT_SEL: Field = Field(7, 0);
const OUT_INV_SEL: u32 = bit(8);
const OEN_SEL_GPIO: u32 = bit(9);
const OEN_INV_SEL: u32 = bit(10);

const INPUT_SIGNALS: usize = 128;
/// Each strapping pad, and its bit in `STRAP`.
const STRAPS: [(usize, u32); 3] = [(2, bit(0)), (8, bit(2)), (9, bit(3))];

#[derive(Clone, Debug, PartialEq)]
pub struct Gpio {
    pub mux: IoMux,
    out: u32,
    enable: u32,
    strap: u32,
    levels: u32,
    status: u32,
    /// `INT_ENA_CPU` of every pin.
    interrupting: u32,
    pins: [u32; PADS],
    inputs: [u32; INPUT_SIGNALS],
    outputs: [u32; PADS],
}

impl Default for Gpio {
    fn default() -> Self {
        Self {
            mux: IoMux::default(),
            out: 0,
            enable: 0,
            strap: 0,
            levels: 0,
            status: 0,
            interrupting: 0,
            pins: [0; PADS],
            inputs: [0; INPUT_SIGNALS],
            outputs: [signal::GPIO; PADS],
        }
    }
}

impl Gpio {
    pub fn interrupts(&self) -> u32 {
        (self.status & self.interrupting != 0).into()
    }

    /// Samples the strapping pads. One that is left open counts as high, as on a dev board.
    pub fn latch_straps(&mut self, cx: &mut Context) {
        let mut pads = [Drive::Open; PADS];
        STRAPS
            .iter()
            .for_each(|&(pad, _)| pads[pad] = Drive::Pull(true));
        cx.outside.set_pads(cx.now, &pads);
        let levels = cx.outside.pad_levels();
        self.strap = STRAPS
            .iter()
            .map(|&(pad, flag)| when(levels >> pad & 1 != 0, flag))
            .sum();
    }

    /// `peripheral` tells how each of the peripherals' signals drives.
    pub fn pads(&self, peripheral: impl Fn(u32) -> Option<Drive>) -> [Drive; PADS] {
        let source = |signal| match signal {
            // The UARTs' bits are not put on the pads, so these rest at their idle level.
            signal::U0TXD | signal::U1TXD => Some(Drive::Push(true)),
            _ => peripheral(signal),
        };
        std::array::from_fn(|pad| {
            let drive = match self.mux.function(pad) {
                Function::Matrix => self.matrix_output(pad, source),
                Function::Direct(signal) => source(signal),
                Function::Other => None,
            };
            let open_drain = self.pins[pad] & PAD_DRIVER_OPEN_DRAIN != 0;
            let drive = drive.filter(|&drive| !(open_drain && drive == Drive::Push(true)));
            drive.unwrap_or(self.mux.pull(pad))
        })
    }

    fn matrix_output(&self, pad: usize, source: impl Fn(u32) -> Option<Drive>) -> Option<Drive> {
        let config = self.outputs[pad];
        let signal = OUT_SEL.of(config);
        let by_register = signal == signal::GPIO || config & OEN_SEL_GPIO != 0;
        let enabled = !by_register || self.enable >> pad & 1 != 0;
        if enabled == (config & OEN_INV_SEL != 0) {
            return None;
        }
        let drive = match signal {
            signal::GPIO => Drive::Push(self.out >> pad & 1 != 0),
            _ => source(signal)?,
        };
        Some(if config & OUT_INV_SEL != 0 {
            drive.inverted()
        } else {
            drive
        })
    }

    /// The pad that a peripheral's output goes to.
    pub fn output_pad(&self, signal: u32) -> Option<usize> {
        (0..PADS).find(|&pad| match self.mux.function(pad) {
            Function::Matrix => OUT_SEL.of(self.outputs[pad]) == signal,
            function => function == Function::Direct(signal),
        })
    }

    /// The pad that a peripheral's input comes from.
    pub fn input_pad(&self, signal: u32) -> Option<usize> {
        let config = self.inputs[signal as usize];
        if config & SIG_IN_SEL_MATRIX != 0 {
            return Some(IN_SEL.of(config) as usize).filter(|&pad| pad < PADS);
        }
        (0..PADS).find(|&pad| self.mux.function(pad) == Function::Direct(signal))
    }

    pub fn sense(&mut self, levels: u32) {
        let before = std::mem::take(&mut self.levels);
        self.interrupting = 0;
        for (pad, &config) in self.pins.iter().enumerate() {
            let is = levels >> pad & 1 != 0 && self.mux.input_enabled(pad);
            let was = before >> pad & 1 != 0;
            let triggered = match INT_TYPE.of(config) {
                INT_RISING => is && !was,
                INT_FALLING => was && !is,
                INT_ANY_EDGE => is != was,
                INT_LOW => !is,
                INT_HIGH => is,
                _ => false,
            };
            self.levels |= u32::from(is) << pad;
            self.status |= u32::from(triggered) << pad;
            self.interrupting |= u32::from(config & INT_ENA_CPU != 0) << pad;
        }
    }

    fn register(&mut self, offset: u32) -> Result<&mut u32, Unmodelled> {
        Ok(match offset {
            OUT => &mut self.out,
            ENABLE => &mut self.enable,
            STATUS => &mut self.status,
            PIN0..PIN_END => &mut self.pins[word_index(offset, PIN0)],
            FUNC0_IN_SEL_CFG..IN_SEL_END => &mut self.inputs[word_index(offset, FUNC0_IN_SEL_CFG)],
            FUNC0_OUT_SEL_CFG..OUT_SEL_END => {
                &mut self.outputs[word_index(offset, FUNC0_OUT_SEL_CFG)]
            }
            _ => return Err(Unmodelled),
        })
    }
}

impl Peripheral for Gpio {
    fn read(&mut self, offset: u32, _: Time) -> Result<u32, Unmodelled> {
        Ok(match offset {
            OUT_W1TS | OUT_W1TC | ENABLE_W1TS | ENABLE_W1TC | STATUS_W1TS | STATUS_W1TC => 0,
            STRAP => self.strap,
            IN => self.levels,
            PCPU_INT => self.status & self.interrupting,
            _ => *self.register(offset)?,
        })
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            OUT_W1TS => self.out |= value,
            OUT_W1TC => self.out &= !value,
            ENABLE_W1TS => self.enable |= value,
            ENABLE_W1TC => self.enable &= !value,
            STATUS_W1TS => self.status |= value,
            STATUS_W1TC => self.status &= !value,
            _ => *self.register(offset)? = value,
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::rig::Rig;
    use super::*;

    #[test]
    fn open_drain_pad_pulls_low_and_lets_go() {
        let mut rig = Rig::new(Gpio::default());
        rig.write(PIN0 + 4 * 9, PAD_DRIVER_OPEN_DRAIN);
        rig.write(ENABLE_W1TS, bit(9));
        assert_eq!(rig.block.pads(|_| None)[9], Drive::Push(false));
        rig.write(OUT_W1TS, bit(9));
        assert_eq!(rig.block.pads(|_| None)[9], Drive::Pull(true));
    }

    #[test]
    fn matrix_routes_and_inverts_a_signal() {
        let mut rig = Rig::new(Gpio::default());
        rig.write(FUNC0_OUT_SEL_CFG + 4 * 3, signal::FSPICS0 | OUT_INV_SEL);
        assert_eq!(rig.block.output_pad(signal::FSPICS0), Some(3));
        assert_eq!(
            rig.block.pads(|_| Some(Drive::Push(true)))[3],
            Drive::Push(false)
        );
    }

    #[test]
    fn edge_is_cleared_for_good_but_a_level_comes_back() {
        let mut rig = Rig::new(Gpio::default());
        rig.write(PIN0, INT_ENA_CPU | INT_TYPE.with(INT_RISING));
        rig.write(PIN0 + 4, INT_ENA_CPU | INT_TYPE.with(INT_HIGH));
        rig.block.sense(0b11);
        assert_eq!(rig.read(PCPU_INT), 0b11);
        rig.write(STATUS_W1TC, 0b11);
        rig.block.sense(0b11);
        assert_eq!(rig.read(PCPU_INT), 0b10);
    }
}
