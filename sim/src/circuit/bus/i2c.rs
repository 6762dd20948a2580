//! The target's side of I2C, edge by edge. It never stretches the clock.

use crate::circuit::{Drive, Pins};
use crate::fault::I2cFault;
use crate::time::Time;

const ACKNOWLEDGE_CLOCK: u32 = 9;

/// What is behind an [`I2cTarget`].
pub trait I2cDevice {
    /// Any address has followed a start, or a repeated start. Returns whether to acknowledge it.
    fn start(&mut self, address: u8, read: bool, pins: &mut Pins) -> bool;

    /// Returns whether to acknowledge the byte.
    fn write(&mut self, byte: u8, pins: &mut Pins) -> bool;

    fn read(&mut self, _pins: &mut Pins) -> u8 {
        u8::MAX
    }

    /// A stop has ended any transfer on the bus.
    fn stop(&mut self, _pins: &mut Pins) {}
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Idle,
    Address,
    Receiving,
    Sending,
}

/// Pulls both lines up, as modules do.
#[derive(Clone, Debug)]
pub struct I2cTarget {
    scl: usize,
    sda: usize,
    /// `SCL` and `SDA` as last seen.
    lines: [bool; 2],
    phase: Phase,
    /// Rising edges since this byte began.
    clocks: u32,
    /// What the line has carried; while sending, the rest of the byte is above that.
    shifter: u8,
    acknowledged: bool,
    holds_sda: bool,
}

impl I2cTarget {
    pub const fn new(scl: usize, sda: usize) -> Self {
        Self {
            scl,
            sda,
            lines: [false; 2],
            phase: Phase::Idle,
            clocks: 0,
            shifter: 0,
            acknowledged: false,
            holds_sda: false,
        }
    }

    pub fn update(&mut self, powered: bool, device: &mut impl I2cDevice, pins: &mut Pins) {
        if !powered {
            *self = Self::new(self.scl, self.sda);
            pins.drive(self.scl, Drive::Open);
            return pins.drive(self.sda, Drive::Open);
        }
        let lines = [pins.is_high(self.scl), pins.is_high(self.sda)];
        match (std::mem::replace(&mut self.lines, lines), lines) {
            _ if pins.faults.i2c.is_some() => (self.phase, self.holds_sda) = (Phase::Idle, false),
            ([true, true], [true, false]) => (self.phase, self.clocks) = (Phase::Address, 0),
            ([true, false], [true, true]) => {
                self.phase = Phase::Idle;
                device.stop(pins);
            }
            _ if self.phase == Phase::Idle => {}
            ([false, _], [true, data]) => self.clock_rose(data),
            ([true, _], [false, _]) => self.clock_fell(device, pins),
            _ => {}
        }
        pins.drive(self.scl, Drive::PULL_UP_RESISTOR);
        let is_stuck = pins.faults.i2c == Some(I2cFault::Stuck);
        pins.drive(self.sda, Drive::open_drain(!self.holds_sda && !is_stuck));
    }

    /// Those of `SCL` and `SDA`.
    pub fn pins(&self) -> [usize; 2] {
        [self.scl, self.sda]
    }

    /// Whether the next seven clocks would only shift bits in, or mean nothing to it.
    pub fn awaits_byte(&self) -> bool {
        self.phase == Phase::Idle || self.phase != Phase::Sending && self.clocks == 0
    }

    /// Does what those clocks would.
    pub fn take_first_bits(&mut self, byte: u8) {
        if self.phase != Phase::Idle {
            (1..u8::BITS)
                .rev()
                .for_each(|bit| self.clock_rose(byte >> bit & 1 != 0));
        }
    }

    fn clock_rose(&mut self, data: bool) {
        self.clocks += 1;
        if self.clocks < ACKNOWLEDGE_CLOCK {
            self.shifter = self.shifter << 1 | u8::from(data);
        } else if self.phase == Phase::Sending {
            self.acknowledged = !data;
        }
    }

    fn clock_fell(&mut self, device: &mut impl I2cDevice, pins: &mut Pins) {
        let reads = self.shifter & 1 != 0;
        if self.clocks == u8::BITS {
            self.acknowledged = match self.phase {
                Phase::Address => device.start(self.shifter >> 1, reads, pins),
                Phase::Receiving => device.write(self.shifter, pins),
                _ => false,
            };
            self.holds_sda = self.acknowledged;
            return;
        }
        if self.clocks == ACKNOWLEDGE_CLOCK {
            self.clocks = 0;
            self.phase = match (self.phase, self.acknowledged) {
                (_, false) => Phase::Idle,
                (Phase::Address, true) if reads => Phase::Sending,
                (Phase::Address, true) => Phase::Receiving,
                (same, true) => same,
            };
            if self.phase == Phase::Sending {
                self.shifter = device.read(pins);
            }
        }
        self.holds_sda = self.phase == Phase::Sending && self.shifter & 0x80 == 0;
    }
}

/// The usual sensor: a write's first byte names a register, and each access moves on to the next.
pub trait Registers {
    /// In a write, each value comes after the number of its own register.
    const WRITES_IN_PAIRS: bool = false;

    fn address(&self, pins: &Pins) -> u8;

    /// A transfer begins.
    fn catch_up(&mut self, _now: Time) {}

    fn load(&mut self, register: u8) -> u8;

    fn store(&mut self, register: u8, value: u8, now: Time);

    fn after(&self, register: u8) -> u8 {
        register.wrapping_add(1)
    }
}

/// Makes [`Registers`] an [`I2cDevice`].
#[derive(Clone, Debug)]
pub struct RegisterPointer<T> {
    pub registers: T,
    pointer: u8,
    awaits_pointer: bool,
}

impl<T> RegisterPointer<T> {
    pub const fn new(registers: T) -> Self {
        Self {
            registers,
            pointer: 0,
            awaits_pointer: false,
        }
    }
}

impl<T: Registers> I2cDevice for RegisterPointer<T> {
    fn start(&mut self, address: u8, _: bool, pins: &mut Pins) -> bool {
        self.awaits_pointer = true;
        self.registers.catch_up(pins.now);
        address == self.registers.address(pins)
    }

    fn write(&mut self, byte: u8, pins: &mut Pins) -> bool {
        if std::mem::take(&mut self.awaits_pointer) {
            self.pointer = byte;
        } else {
            self.registers.store(self.pointer, byte, pins.now);
            self.pointer = self.registers.after(self.pointer);
            self.awaits_pointer = T::WRITES_IN_PAIRS;
        }
        true
    }

    fn read(&mut self, _: &mut Pins) -> u8 {
        let byte = self.registers.load(self.pointer);
        self.pointer = self.registers.after(self.pointer);
        byte
    }
}
