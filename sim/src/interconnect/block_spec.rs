//! A row of a chip's table: where a block is, and what it is joined to.

use std::ops::Range;

use super::{Block, PsramSpec};
use crate::random::Random;
use crate::strictness::Strictness;

const USUAL_SIZE: u32 = 0x1000;

/// What differs between chips of one model, and how this one is plugged in.
#[derive(Clone, Debug, Default)]
pub struct Instance {
    pub mac: [u8; 6],
    pub has_usb_host: bool,
    pub psram: Option<PsramSpec>,
    pub random: Random,
    pub strictness: Strictness,
}

impl Instance {
    /// For what a real chip leaves to chance and Wokwi takes as zero. Each name has a stream.
    pub fn noise(&self, name: [u8; 4]) -> Option<Random> {
        let key = u32::from_le_bytes(name).into();
        (self.strictness == Strictness::Hardware).then(|| self.random.branch(key))
    }
}

type Constructor = fn(&Instance) -> Box<dyn Block>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Location {
    Bus {
        base: u32,
        size: u32,
    },
    /// System registers of a core. The block sees them as words, from offset 0.
    SystemRegisters {
        core: usize,
        first: u32,
        count: u32,
    },
}

/// Which resets of the chip reach a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ResetDomain {
    /// All but those of the CPU alone. It loses its power in deep sleep.
    Digital,
    /// All. It loses its power in deep sleep.
    Cpu,
    /// All, and the block knows what it keeps. It stays powered.
    AlwaysOn,
    /// Only those that clear the RTC. It stays powered.
    Rtc,
}

#[derive(Clone, Copy)]
pub struct BlockSpec {
    /// As in the reference manual.
    pub name: &'static str,
    pub location: Location,
    pub new: Constructor,
    /// The interrupt source for each bit of [`Peripheral::interrupts`](super::Peripheral::interrupts).
    pub interrupts: &'static [u32],
    /// The GPIO matrix's signal for each of the block's input lines, and output lines.
    pub inputs: &'static [u32],
    pub outputs: &'static [u32],
    pub dma_id: Option<u32>,
    /// Its bit among the chip's clock enables, which is also its bit among the reset lines.
    pub clock_and_reset: Option<usize>,
    /// The offsets to which sound drivers write while it is stopped, which then earns no warning.
    pub stray_writes: &'static [u32],
    /// Its bit among the triggers that end a light sleep.
    pub wakeup: Option<u32>,
    pub domain: ResetDomain,
    /// The names of the blocks that it [works with](super::Context::peer).
    pub peers: &'static [&'static str],
}

impl BlockSpec {
    pub const fn at(name: &'static str, base: u32, new: Constructor) -> Self {
        Self::sized(name, base, USUAL_SIZE, new)
    }

    pub const fn sized(name: &'static str, base: u32, size: u32, new: Constructor) -> Self {
        Self::located(name, Location::Bus { base, size }, new)
    }

    pub const fn in_core(
        name: &'static str,
        core: usize,
        numbers: Range<u32>,
        new: Constructor,
    ) -> Self {
        let (first, count) = (numbers.start, numbers.end - numbers.start);
        Self::located(name, Location::SystemRegisters { core, first, count }, new)
    }

    const fn located(name: &'static str, location: Location, new: Constructor) -> Self {
        Self {
            name,
            location,
            new,
            interrupts: &[],
            inputs: &[],
            outputs: &[],
            dma_id: None,
            clock_and_reset: None,
            stray_writes: &[],
            wakeup: None,
            domain: ResetDomain::Digital,
            peers: &[],
        }
    }

    pub const fn interrupts(self, interrupts: &'static [u32]) -> Self {
        Self { interrupts, ..self }
    }

    pub const fn inputs(self, inputs: &'static [u32]) -> Self {
        Self { inputs, ..self }
    }

    pub const fn outputs(self, outputs: &'static [u32]) -> Self {
        Self { outputs, ..self }
    }

    /// For lines that have the same signal in both directions.
    pub const fn signals(self, signals: &'static [u32]) -> Self {
        self.inputs(signals).outputs(signals)
    }

    pub const fn dma_id(mut self, id: u32) -> Self {
        self.dma_id = Some(id);
        self
    }

    pub const fn clock_and_reset(mut self, bit: usize) -> Self {
        self.clock_and_reset = Some(bit);
        self
    }

    pub const fn stray_writes(self, stray_writes: &'static [u32]) -> Self {
        Self {
            stray_writes,
            ..self
        }
    }

    pub const fn wakeup(mut self, bit: u32) -> Self {
        self.wakeup = Some(bit);
        self
    }

    pub const fn domain(self, domain: ResetDomain) -> Self {
        Self { domain, ..self }
    }

    pub const fn peers(self, peers: &'static [&'static str]) -> Self {
        Self { peers, ..self }
    }
}
