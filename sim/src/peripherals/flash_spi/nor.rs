//! The NOR flash, as it answers commands.

use crate::flash::operation::{KIB, Operation, STATUS_WRITE};
use crate::interconnect::Context;
use crate::peripherals::crypto::FlashCipher;
use crate::time::Time;

pub mod opcode {
    pub const WRITE_STATUS: u8 = 0x01;
    pub const PROGRAM: u8 = 0x02;
    pub const READ: u8 = 0x03;
    pub const WRITE_DISABLE: u8 = 0x04;
    pub const READ_STATUS: u8 = 0x05;
    pub const WRITE_ENABLE: u8 = 0x06;
    pub const READ_FAST: u8 = 0x0b;
    pub const ERASE_4K: u8 = 0x20;
    pub const WRITE_STATUS_2: u8 = 0x31;
    pub const PROGRAM_QUAD: u8 = 0x32;
    pub const READ_STATUS_2: u8 = 0x35;
    pub const READ_DUAL: u8 = 0x3b;
    pub const READ_UNIQUE_ID: u8 = 0x4b;
    pub const ERASE_32K: u8 = 0x52;
    pub const ERASE_ALL_ALTERNATE: u8 = 0x60;
    pub const READ_QUAD: u8 = 0x6b;
    pub const READ_ID: u8 = 0x9f;
    pub const READ_DUAL_IO: u8 = 0xbb;
    pub const ERASE_ALL: u8 = 0xc7;
    pub const ERASE_64K: u8 = 0xd8;
    pub const READ_QUAD_IO: u8 = 0xeb;
}
use opcode::*;

const WRITE_IN_PROGRESS: u8 = 1 << 0;
const WRITE_ENABLE_LATCH: u8 = 1 << 1;
const GIGADEVICE_GD25Q: [u8; 2] = [0xc8, 0x40];
/// ESP-IDF takes one of all zeros or all ones to mean that the part has none.
const UNIQUE_ID: [u8; 8] = *b"shakedwn";
/// Drivers poll the status of a busy flash flat out. So that this costs the host nothing, each poll
/// stalls its core until the flash is done, or for this long at most.
const LONGEST_POLL: Time = Time::millis(1);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NorFlash {
    /// Its two status registers.
    status: [u8; 2],
    busy_until: Option<Time>,
}

impl NorFlash {
    pub fn poll_status(&self, cx: &mut Context) -> u8 {
        let Some(ends) = self.busy_until else {
            return self.status[0];
        };
        cx.stall_core(ends.min(cx.now + LONGEST_POLL));
        self.status[0] | WRITE_IN_PROGRESS | WRITE_ENABLE_LATCH
    }

    pub fn next_event(&self) -> Time {
        self.busy_until.unwrap_or(Time::NEVER)
    }

    /// Completes what it is busy with.
    pub fn finish(&mut self, cx: &mut Context) {
        self.busy_until = None;
        cx.memory.end_flash_operation(None);
    }

    /// Carries out a command with its `data`. What it answers replaces the start of `reply`.
    pub fn exchange(
        &mut self,
        opcode: u8,
        address: usize,
        data: &[u8],
        reply: &mut [u8],
        cx: &mut Context,
    ) {
        let flash = cx.memory.flash();
        let mut answer = |bytes: &[u8]| {
            reply
                .iter_mut()
                .zip(bytes)
                .for_each(|(old, new)| *old = *new)
        };
        match opcode {
            READ_STATUS => answer(&[self.poll_status(cx)]),
            READ_STATUS_2 => answer(&self.status[1..]),
            _ if self.busy_until.is_some() => reply.fill(u8::MAX),
            READ | READ_FAST | READ_DUAL | READ_QUAD | READ_DUAL_IO | READ_QUAD_IO => {
                (address..)
                    .zip(reply)
                    .for_each(|(at, byte)| *byte = flash.read(at));
            }
            READ_ID => {
                let [maker, kind] = GIGADEVICE_GD25Q;
                answer(&[maker, kind, flash.size().ilog2() as u8])
            }
            READ_UNIQUE_ID => answer(&UNIQUE_ID),
            WRITE_ENABLE => self.status[0] |= WRITE_ENABLE_LATCH,
            WRITE_DISABLE => self.status[0] &= !WRITE_ENABLE_LATCH,
            _ => self.modify(opcode, address, data, cx),
        }
    }

    /// The commands that need writing to be enabled, and use that up.
    fn modify(&mut self, opcode: u8, address: usize, data: &[u8], cx: &mut Context) {
        if self.status[0] & WRITE_ENABLE_LATCH == 0 {
            return;
        }
        let operation = match opcode {
            PROGRAM | PROGRAM_QUAD => {
                let line = cx.peer().and_then(FlashCipher::line);
                let (address, data) = line.unwrap_or_else(|| (address, data.to_vec()));
                Some(Operation::Program { address, data })
            }
            ERASE_4K => Some(Operation::erase_around(address, 4 * KIB)),
            ERASE_32K => Some(Operation::erase_around(address, 32 * KIB)),
            ERASE_64K => Some(Operation::erase_around(address, 64 * KIB)),
            ERASE_ALL | ERASE_ALL_ALTERNATE => {
                Some(Operation::erase_around(0, cx.memory.flash().size()))
            }
            WRITE_STATUS | WRITE_STATUS_2 => {
                let registers = &mut self.status[usize::from(opcode == WRITE_STATUS_2)..];
                (registers.iter_mut().zip(data)).for_each(|(old, new)| *old = *new);
                None
            }
            _ => return,
        };
        self.status[0] &= !(WRITE_ENABLE_LATCH | WRITE_IN_PROGRESS);
        let ends = cx.now + operation.as_ref().map_or(STATUS_WRITE, Operation::duration);
        // In download mode, the only one to notice would be whoever waits for the flashing to end.
        self.busy_until = cx.is_strict_flash_boot().then_some(ends);
        if let Some(operation) = operation {
            let torn = cx.outside.on_flash_write(cx.now, &operation);
            cx.memory.begin_flash_operation(operation, ends);
            if torn.is_some() || self.busy_until.is_none() {
                cx.memory.end_flash_operation(torn);
            }
        }
    }
}
