//! The target's side of SPI, highest bit first, for parts that answer.

use crate::circuit::{Drive, Pins, SerialPort};

/// What is behind an [`SpiTarget`].
pub trait SpiDevice {
    /// Takes a byte, and returns the one to send during the next, even if that is in a later
    /// selection.
    fn exchange(&mut self, byte: u8) -> u8;
}

#[derive(Clone, Debug)]
pub struct SpiTarget {
    sck: usize,
    mosi: usize,
    miso: usize,
    samples_on_falling_edge: bool,
    selected: bool,
    clock: bool,
    bits: u32,
    incoming: u8,
    outgoing: u8,
}

impl SpiTarget {
    /// In modes 0 and 3.
    pub const fn new(sck: usize, mosi: usize, miso: usize) -> Self {
        Self {
            sck,
            mosi,
            miso,
            samples_on_falling_edge: false,
            selected: false,
            clock: false,
            bits: 0,
            incoming: 0,
            outgoing: u8::MAX,
        }
    }

    pub const fn in_mode(mut self, mode: u8) -> Self {
        self.samples_on_falling_edge = matches!(mode, 1 | 2);
        self
    }

    /// Replaces the byte to send next.
    pub fn load(&mut self, byte: u8) {
        self.outgoing = byte;
    }

    pub fn update(&mut self, selected: bool, device: &mut impl SpiDevice, pins: &mut Pins) {
        let clock = pins.is_high(self.sck) != self.samples_on_falling_edge;
        let rose = !std::mem::replace(&mut self.clock, clock) && clock;
        let was_selected = std::mem::replace(&mut self.selected, selected);
        if !selected {
            self.bits = 0;
            return pins.drive(self.miso, Drive::Open);
        }
        if was_selected && rose {
            self.incoming = self.incoming << 1 | u8::from(pins.is_high(self.mosi));
            self.bits = (self.bits + 1) % u8::BITS;
            if self.bits == 0 {
                self.outgoing = device.exchange(self.incoming);
            }
        }
        if !clock || !was_selected {
            pins.drive(
                self.miso,
                Drive::Push(self.outgoing << self.bits & 0x80 != 0),
            );
        }
    }

    /// While it is not selected, the part lets others on its bus have whole bytes.
    pub fn port(&self) -> Option<SerialPort> {
        (!self.selected).then_some(SerialPort {
            clock: self.sck,
            data: self.mosi,
            output: None,
        })
    }
}
