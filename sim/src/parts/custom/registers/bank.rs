//! The registers' contents, and the firmware's place among them.

use std::sync::Arc;

use super::table::{Register, RegisterTable};

/// A register is read from a copy, and written when the transfer leaves it. So neither the firmware
/// nor a test sees half of a change.
#[derive(Clone, Copy)]
struct Access {
    register: usize,
    bits: u32,
    was_read: bool,
    was_written: bool,
}

#[derive(Clone)]
pub struct Bank {
    /// Its registers are in the order of their places.
    pub table: Arc<RegisterTable>,
    pub bits: Vec<u32>,
    /// What power-on puts there.
    pub initial: Vec<u32>,
    /// Places among all bytes: that of the register that was named, and that of the next byte.
    named: u32,
    place: u32,
    /// The bytes of an address that have come.
    address: Vec<u8>,
    access: Option<Access>,
    /// An address that the firmware has used and the table lacks, for the owner to take.
    pub stray: Option<u32>,
}

impl Bank {
    pub fn new(table: Arc<RegisterTable>, initial: Vec<u32>) -> Self {
        Self {
            table,
            bits: initial.clone(),
            initial,
            named: 0,
            place: 0,
            address: Vec::new(),
            access: None,
            stray: None,
        }
    }

    pub fn reset(&mut self) {
        *self = Self::new(Arc::clone(&self.table), std::mem::take(&mut self.initial));
    }

    pub fn end_transfer(&mut self) {
        self.leave_register();
        self.address.clear();
        if !self.table.increments {
            self.place = self.named;
        }
    }

    /// The first bytes of a transfer name a register.
    pub fn awaits_address(&self) -> bool {
        self.address.len() < self.table.address_size as usize
    }

    /// That of this transfer.
    pub fn first_byte(&self) -> Option<u8> {
        self.address.first().copied()
    }

    pub fn take_address(&mut self, byte: u8) {
        self.address.push(byte);
        if !self.awaits_address() {
            let bits = (self.address.iter()).fold(0, |all, &byte| all << 8 | u32::from(byte));
            let mask = self.table.address_mask;
            self.named = ((bits & mask) >> mask.trailing_zeros()) * self.table.width;
            self.place = self.named;
        }
    }

    /// The register that has the next byte, and how many of its bytes are before that.
    fn locate(&self) -> Option<(usize, &Register, u32)> {
        let RegisterTable { registers, .. } = &*self.table;
        let after = registers.partition_point(|it| self.table.place_of(it) <= self.place);
        let (index, register) = registers[..after].iter().enumerate().next_back()?;
        let before = self.place - self.table.place_of(register);
        (before < register.size).then_some((index, register, before))
    }

    /// With the shift of the next byte.
    fn enter_register(&mut self) -> Option<(&mut Access, u32)> {
        let (index, register, before) = self.locate()?;
        let byte = match self.table.is_little_endian {
            true => before,
            false => register.size - 1 - before,
        };
        let access = self.access.get_or_insert(Access {
            register: index,
            bits: self.bits[index],
            was_read: false,
            was_written: false,
        });
        Some((access, byte * u8::BITS))
    }

    fn leave_register(&mut self) {
        let Some(access) = self.access.take() else {
            return;
        };
        let register = &self.table.registers[access.register];
        let bits = &mut self.bits[access.register];
        if access.was_written {
            let written = access.bits & !register.self_clearing;
            *bits = *bits & register.read_only | written & !register.read_only;
        } else if access.was_read {
            *bits &= !(access.bits & register.clear_on_read);
        }
    }

    /// The next byte, which does not count as read yet.
    pub fn peek(&mut self) -> u8 {
        (self.enter_register()).map_or(0, |(access, shift)| (access.bits >> shift) as u8)
    }

    pub fn read(&mut self) -> u8 {
        let byte = self.peek();
        self.access.iter_mut().for_each(|it| it.was_read = true);
        self.advance();
        byte
    }

    pub fn write(&mut self, byte: u8) {
        if let Some((access, shift)) = self.enter_register() {
            access.bits = access.bits & !(0xff << shift) | u32::from(byte) << shift;
            access.was_written = true;
        }
        self.advance();
    }

    fn advance(&mut self) {
        let width = self.table.width;
        let is_last = match self.locate() {
            Some((_, register, before)) => before + 1 == register.size,
            None => {
                self.stray = Some(self.place / width);
                (self.place + 1).is_multiple_of(width)
            }
        };
        self.place += 1;
        if is_last {
            self.leave_register();
            self.place = match self.table.increments {
                true => (self.place.div_ceil(width) & self.table.last_address()) * width,
                false => self.named,
            };
        }
    }
}
