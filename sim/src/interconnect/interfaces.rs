//! The jobs that a few blocks do for the chip as a whole. Chips have different blocks for them.

use shakedown_cpu::{AccessKind, Span, Watch};

use super::{Context, Memory, Port};
use crate::bits::ones;
use crate::radio::ble::Outcome;

pub enum Interface<'a> {
    Console(&'a mut dyn Console),
    Dma(&'a mut dyn DmaController),
    Interrupts(&'a mut dyn InterruptController),
    Monitor(&'a mut dyn Monitor),
    PacketRadio(&'a mut dyn PacketRadio),
    Power(&'a mut dyn PowerController),
    Radio(&'a mut dyn Radio),
}

/// A serial port that a host may be plugged into.
pub trait Console {
    /// It takes the bytes if that port leads to it.
    fn type_in(&mut self, port: Port, bytes: &[u8], cx: &Context);

    /// The host types on all ports alike, and the firmware has read the oldest byte from one.
    fn drop_typed_byte(&mut self, read_from: Port);
}

/// It knows each client by its [DMA id](super::BlockSpec::dma_id).
pub trait DmaController {
    /// Up to `wanted` bytes for a client to send.
    fn pull(&mut self, id: u32, wanted: usize, memory: &mut Memory) -> Vec<u8>;

    /// Stores what a client receives. The descriptor stays open until it is full, or the data
    /// `ends`.
    fn append(&mut self, id: u32, bytes: &[u8], ends: bool, memory: &mut Memory);

    /// Whether a descriptor waits for a client's data.
    fn has_room(&mut self, id: u32) -> bool;

    /// Whether a descriptor holds data for a client.
    fn has_data(&mut self, id: u32) -> bool;
}

/// A bit for each interrupt source.
pub type Sources = u128;

/// Their numbers, lowest first.
#[inline]
pub fn raised(sources: Sources) -> impl Iterator<Item = usize> {
    ones(sources as u64).chain(ones((sources >> 64) as u64).map(|source| source + 64))
}

pub const MAX_CORES: usize = 2;

/// For each core, a bit for each of its interrupt lines.
pub type Lines = [u32; MAX_CORES];

pub trait InterruptController {
    /// Takes the sources that are raised, and returns the lines to assert.
    fn route(&mut self, sources: Sources) -> Lines;
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CoreState {
    pub pc: u32,
    pub sp: u32,
}

/// It says what to watch. The core does the watching, and the chip tells it what happened.
pub trait Monitor {
    /// The lowest and the highest stack pointer that is allowed.
    fn stack_bounds(&self) -> (u32, u32);

    /// Whether it wants to be told of accesses.
    fn watches_areas(&self) -> bool;

    fn watches(&self) -> Vec<Watch>;

    /// The stack pointer has left its bounds. Tells whether it interrupts for that.
    fn on_stack(&mut self, core: CoreState) -> bool;

    /// Tells whether the access is one that was watched for.
    fn on_access(&mut self, kind: AccessKind, access: &Span, core: CoreState) -> bool;

    /// The core is about to be reset.
    fn on_reset(&mut self, core: CoreState);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SleepMode {
    Light,
    Deep,
}

/// A step on the way into a sleep, or out of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transition {
    Rejected,
    SleptLightly,
    SleptDeeply,
    Resumed,
    /// From deep sleep, through a reset.
    Restarted,
}

pub trait PowerController {
    /// From the request to sleep until the core runs again.
    fn sleep_mode(&self) -> Option<SleepMode>;

    /// `triggers` has the [wake-up bits](super::BlockSpec::wakeup) of the blocks that ask to wake.
    fn next_transition(&mut self, triggers: u32, cx: &mut Context) -> Option<Transition>;

    /// Whether the ROM is to wait for a download after a reset, whatever the strapping pads say.
    fn forces_download(&self) -> bool;
}

/// A Bluetooth LE radio.
pub trait PacketRadio {
    /// The window in which it [listens](crate::radio::ble::Air::listen) is over.
    fn end_window(&mut self, outcome: &Outcome, cx: &mut Context);
}

pub trait Radio {
    /// An 802.11 frame has reached the antenna.
    fn receive(&mut self, channel: u8, frame: &[u8], cx: &mut Context);
}
