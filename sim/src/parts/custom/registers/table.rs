//! What a user says of a part that is only registers.

use crate::circuit::Control;

/// A part that is only registers, on I2C or SPI.
#[derive(Clone, Debug)]
pub struct RegisterTable {
    pub bus: RegisterBus,
    /// How many bytes name a register: 1 or 2.
    pub address_size: u32,
    /// Which of their bits are the register's address. They are next to each other.
    pub address_mask: u32,
    /// The bytes from one address to the next.
    pub width: u32,
    pub is_little_endian: bool,
    /// Whether a transfer goes on to the next register, or else repeats the one that was named.
    pub increments: bool,
    pub registers: Vec<Register>,
}

#[derive(Clone, Copy, Debug)]
pub enum RegisterBus {
    I2c {
        address: u8,
    },
    Spi {
        mode: u8,
        /// The bit of the first byte that gives the direction, and whether it is set for a read.
        direction: (u8, bool),
    },
}

#[derive(Clone, Debug)]
pub struct Register {
    pub name: String,
    pub address: u32,
    /// From 1 to 4 bytes.
    pub size: u32,
    /// At power-on.
    pub value: f64,
    pub is_signed: bool,
    /// Its value is its number times `scale`, plus `offset`.
    pub scale: f64,
    pub offset: f64,
    /// The bits that the firmware cannot write.
    pub read_only: u32,
    /// The bits that a read clears, and those that do not keep a 1 that is written.
    pub clear_on_read: u32,
    pub self_clearing: u32,
}

impl Register {
    /// All of its bits.
    pub fn mask(&self) -> u32 {
        u32::MAX >> (u32::BITS - u8::BITS * self.size)
    }

    /// Fails with the reason if it cannot hold the value.
    pub fn check(&self, value: f64) -> Result<f64, String> {
        self.control().check(value)
    }

    fn sign_bit(&self) -> u32 {
        (self.mask() / 2 + 1) * u32::from(self.is_signed)
    }

    pub(super) fn control(&self) -> Control {
        let [a, b] = [0, self.mask()].map(|bits| self.decode(bits ^ self.sign_bit()));
        let control = match self.scale == 1.0 && self.offset.fract() == 0.0 {
            true => Control::whole(&self.name, a..=b),
            false => Control::new(&self.name, a.min(b)..=a.max(b)),
        };
        control.with_default(self.value)
    }

    pub(super) fn encode(&self, value: f64) -> u32 {
        ((value - self.offset) / self.scale).round() as i64 as u32 & self.mask()
    }

    pub(super) fn decode(&self, bits: u32) -> f64 {
        let number = f64::from(bits) - 2.0 * f64::from(bits & self.sign_bit());
        number * self.scale + self.offset
    }
}

impl RegisterTable {
    /// How many addresses there are, less one.
    pub fn last_address(&self) -> u32 {
        self.address_mask >> self.address_mask.trailing_zeros()
    }

    /// The place of a register's first byte among all bytes. Data sheets often give an SPI
    /// address with its direction bit, which does not count.
    pub fn place_of(&self, register: &Register) -> u32 {
        (register.address & self.last_address()) * self.width
    }
}
