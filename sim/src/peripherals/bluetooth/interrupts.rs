//! The core's interrupts. A FIFO keeps their order and their number, because the driver takes one
//! event off its queue for each end that it is told of.

use std::collections::VecDeque;

use crate::bits::{Field, bit};

pub const HALF_SLOT: u32 = bit(0);
pub const TX: u32 = bit(1);
pub const RX: u32 = bit(2);
pub const SLEEP: u32 = bit(3);
pub const END: u32 = bit(5);
pub const SKIP: u32 = bit(6);
pub const CRYPT: u32 = bit(7);
pub const GROSS_TIMER: u32 = bit(9);
pub const HALF_SLOT_TIMER: u32 = bit(10);
pub const FINE_TIMER: u32 = bit(11);
pub const SOFTWARE: u32 = bit(12);
pub const RX_BUFFERS: u32 = bit(18);
const FIFO_OVERFLOW: u32 = bit(22);

const POP: u32 = bit(0);
const COUNT: Field = Field(9, 5);
const OLDEST: Field = Field(30, 10);
const FLUSH: u32 = bit(31);
const DEPTH: usize = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Interrupts {
    enabled: u32,
    raw: u32,
    fifo: VecDeque<u32>,
}

impl Interrupts {
    pub fn enabled(&self) -> u32 {
        self.enabled
    }

    pub fn raw(&self) -> u32 {
        self.raw
    }

    pub fn status(&self) -> u32 {
        self.raw & self.enabled
    }

    pub fn fifo(&self) -> u32 {
        let oldest = self.fifo.front().copied().unwrap_or(0);
        OLDEST.with(oldest) | COUNT.with(self.fifo.len() as u32)
    }

    pub fn raise(&mut self, source: u32) {
        self.raw |= source;
        self.push(source & self.enabled);
    }

    pub fn enable(&mut self, sources: u32) {
        self.push(self.raw & sources & !self.enabled);
        self.enabled = sources;
    }

    pub fn acknowledge(&mut self, sources: u32) {
        self.raw &= !sources;
    }

    pub fn control_fifo(&mut self, value: u32) {
        if value & FLUSH != 0 {
            self.fifo.clear();
        } else if value & POP != 0 {
            self.fifo.pop_front();
        }
    }

    /// Takes these sources out of the entries, which stay.
    pub fn withdraw(&mut self, sources: u32) {
        self.acknowledge(sources);
        self.fifo.iter_mut().for_each(|entry| *entry &= !sources);
    }

    fn push(&mut self, sources: u32) {
        match sources {
            0 => {}
            _ if self.fifo.len() == DEPTH => self.raw |= FIFO_OVERFLOW,
            _ => self.fifo.push_back(sources),
        }
    }
}
