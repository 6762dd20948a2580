//! Lets a test act on one peripheral as firmware would.

use crate::chips::Chip;
use crate::circuit::{Burst, Connectivity, Drive, Level, PadSet};
use crate::event::EventKind;
use crate::flash::Flash;
use crate::interconnect::{
    Context, Env, Instance, Interconnect, Memory, Outside, Peripheral, Port,
};
use crate::radio::Sent;
use crate::radio::ble::Air;
use crate::reset::ResetCause;
use crate::time::Time;

/// Free RAM, for buffers and descriptors.
pub const RAM: u32 = 0x3fc9_0000;

#[derive(Default)]
pub struct Recorder {
    pub pads: Vec<Drive>,
    /// The pads that the test pulls down.
    pub held_low: PadSet,
    pub connectivity: Connectivity,
    pub printed: Vec<(u8, Time)>,
    pub events: Vec<EventKind>,
    pub bursts: Vec<Vec<u8>>,
    pub frames: Vec<Vec<u8>>,
    pub sent: Sent,
    pub air: Option<Air>,
}

impl Outside for Recorder {
    fn set_pads(&mut self, _: Time, pads: &[Drive], _: PadSet) {
        self.pads = pads.to_vec();
    }

    fn pad_levels(&self) -> PadSet {
        let pads = 0..self.pads.len();
        pads.filter(|&pad| self.pad_level(pad) == Level::High)
            .collect()
    }

    fn pad_level(&self, pad: usize) -> Level {
        match self.pads[pad] {
            _ if self.held_low.contains(pad) => Level::Low,
            Drive::Pull(high) | Drive::Push(high) => high.into(),
            Drive::Wave(wave) => Level::Wave(wave),
            _ => Level::Floating,
        }
    }

    fn wave_pads(&self) -> PadSet {
        (0..self.pads.len()).collect()
    }

    fn connectivity(&self) -> Connectivity {
        self.connectivity
    }

    fn pad_millivolts(&self, _: Time, _: usize) -> f64 {
        0.0
    }

    /// Answers each byte with its complement.
    fn clock_burst(&mut self, _: Time, burst: &mut Burst) {
        self.bursts.push(burst.bytes.to_vec());
        burst.bytes.iter_mut().for_each(|byte| *byte = !*byte);
    }

    fn print(&mut self, _: Port, byte: u8, arrives: Time) {
        self.printed.push((byte, arrives));
    }

    fn transmit(&mut self, _: Time, _: u8, frame: &[u8]) -> Sent {
        self.frames.push(frame.to_vec());
        self.sent
    }

    fn air(&mut self) -> Option<&mut Air> {
        self.air.as_mut()
    }

    fn report(&mut self, _: Time, event: EventKind) {
        self.events.push(event);
    }
}

pub fn memory(chip: Chip) -> Memory {
    let spec = chip.spec();
    Memory::new(&spec.memory, spec.rom_pages(), Flash::erased(4 << 20), None)
}

/// The block has no signals, no DMA and no peers.
pub struct BlockRig<P> {
    pub block: P,
    pub now: Time,
    pub memory: Memory,
    pub outside: Recorder,
    interconnect: Interconnect,
}

impl<P> BlockRig<P> {
    pub fn new(block: P) -> Self {
        let spec = Chip::Esp32c3.spec();
        Self {
            block,
            now: Time::ZERO,
            memory: memory(Chip::Esp32c3),
            outside: Recorder::default(),
            interconnect: Interconnect::new(&spec.blocks[..1], &spec.pads, &Instance::default()),
        }
    }

    pub fn with<T>(&mut self, act: impl FnOnce(&mut P, &mut Context) -> T) -> T {
        let mut env = Env {
            now: self.now,
            memory: &mut self.memory,
            outside: &mut self.outside,
        };
        act(
            &mut self.block,
            &mut Context::new(&mut self.interconnect, 0, &mut env),
        )
    }

    /// The reset that the block has asked for.
    pub fn reset(&self) -> Option<ResetCause> {
        self.interconnect.requests.chip_reset
    }

    pub fn poke(&mut self, address: u32, words: &[u32]) {
        let bytes: Vec<u8> = crate::bits::word_bytes(words).collect();
        self.memory.write(address, &bytes).unwrap();
    }

    pub fn peek(&self, address: u32) -> u32 {
        u32::from_le_bytes(self.memory.read(address, 4).unwrap().try_into().unwrap())
    }
}

impl<P: Peripheral> BlockRig<P> {
    pub fn read(&mut self, offset: u32) -> u32 {
        self.with(|block, cx| block.read(offset, cx)).unwrap()
    }

    pub fn write(&mut self, offset: u32, value: u32) {
        self.with(|block, cx| block.write(offset, value, cx))
            .unwrap();
    }
}
