//! The Bluetooth LE link layer's hardware on the ESP32-C3 and S3: a RivieraWaves core.
//!
//! Firmware describes each activity in [exchange memory](exchange), and queues its events by their
//! start times. The core then sends, listens, filters, acknowledges and encrypts on its own.
//!
//! Espressif documents none of it. The layouts are as the ROM and `libbtdm_app.a` use them, under
//! the names that the core has in other chips.

mod absent;
mod advertising;
mod clock;
mod connection;
mod event;
mod exchange;
mod extended;
mod extended_advertising;
mod interrupts;
mod lists;
mod registers;
mod scanning;
mod sleep;
#[cfg(test)]
mod tests;
mod transceiver;

use shakedown_ble::air::encrypt_block;

use super::common::Registers;
use crate::bits::word_bytes;
use crate::interconnect::{
    Context, Interface, PacketRadio, Peripheral, Reset, StoreScope, Unmodelled,
};
use crate::radio::ble::Outcome;
use crate::random::Random;
use crate::time::Time;
pub use absent::{Absent, Warning};
use clock::{Stamp, Timers};
use event::Events;
use exchange::ExchangeMemory;
use interrupts::Interrupts;
use registers::*;
pub use sleep::Sleep;

/// All that an event works with, inside the core.
#[derive(Clone)]
struct Core {
    registers: Registers<WORDS>,
    interrupts: Interrupts,
    memory: ExchangeMemory,
    /// For private addresses.
    random: Random,
}

#[derive(Clone)]
pub struct Bluetooth {
    core: Core,
    timers: Timers,
    sample: Stamp,
    events: Events,
}

impl Default for Bluetooth {
    fn default() -> Self {
        Self {
            core: Core {
                registers: Registers::new(RESET_VALUES),
                interrupts: Interrupts::default(),
                memory: ExchangeMemory::default(),
                random: Random::default(),
            },
            timers: Timers::default(),
            sample: Stamp::default(),
            events: Events::default(),
        }
    }
}

impl Bluetooth {
    /// Since the chip's reset.
    pub fn has_been_started(&self) -> bool {
        self.core.registers.has(RWBLECNTL, RXWINSZDEF.mask())
    }

    fn control(&mut self, value: u32, cx: &mut Context) {
        self.core.registers[RWBLECNTL] = value & !REQUESTS.mask();
        if value & MASTER_SOFT_RST != 0 {
            self.events.clear(cx);
        }
        if value & SWINT_REQ != 0 {
            self.core.interrupts.raise(interrupts::SOFTWARE);
        }
        self.events.abort(value, &mut self.core, cx);
    }

    /// It takes no time. The result follows the block in exchange memory.
    fn encrypt(&mut self, cx: &mut Context) -> Option<()> {
        let Core {
            registers, memory, ..
        } = &self.core;
        let words = [0, 4, 8, 12].map(|word| registers[AESKEY + word]);
        let key: Vec<u8> = word_bytes(&words).collect();
        let key = u128::from_le_bytes(key.try_into().ok()?);
        let block = memory.at(registers.field(AESPTR, POINTER))?;
        let encrypted = encrypt_block(key, u128::from_le_bytes(block.array(0, cx)));
        block.set_bytes(16, &encrypted.to_le_bytes(), cx);
        self.core.interrupts.raise(interrupts::CRYPT);
        Some(())
    }
}

impl Peripheral for Bluetooth {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        let interrupts = &self.core.interrupts;
        Ok(match offset {
            VERSION => CORE_VERSION,
            INTCNTL => interrupts.enabled(),
            INTSTAT => interrupts.status(),
            INTRAWSTAT => interrupts.raw(),
            INTFIFO => interrupts.fifo(),
            CLKNCNT => self.sample.half_slots,
            FINETIMECNT => self.sample.fine,
            _ => self.core.registers.get(offset)?,
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        let core = &mut self.core;
        match offset {
            RWBLECNTL => self.control(value, cx),
            INTCNTL => {
                core.interrupts.enable(value);
                (self.timers).set_ticking(value & interrupts::HALF_SLOT != 0, cx.now);
            }
            INTACK => core.interrupts.acknowledge(value),
            INTFIFO => core.interrupts.control_fifo(value),
            INTFIFO_CLEAR => core.interrupts.withdraw(value),
            CLKNCNT if value & SAMP != 0 => self.sample = Stamp::at(cx.now),
            AESCNTL if value & AES_START != 0 => _ = self.encrypt(cx),
            ACTSCHCNTL if value & START_ACT != 0 => self.events.push(value, core, cx),
            RXDESCUPDATE if value & RXDESC_UPDATE_REQ != 0 => {
                core.registers[offset] = value;
                core.registers[CURRENTRXDESCPTR] = POINTER.of(value) & !RXDESC_UPDATE_REQ;
                core.interrupts.raise(interrupts::RX_BUFFERS);
            }
            _ => {
                core.registers.set(offset, value)?;
                match offset {
                    GROSSTIMTGT..=HUSTIMTGT_FINE => {
                        self.timers.set(offset, &core.registers, cx.now)
                    }
                    LOCAL_RAL_RND => core.random = Random::new(value.into()),
                    _ if ExchangeMemory::is_mapped_by(offset) => {
                        core.memory = ExchangeMemory::new(&core.registers, cx.memory.dma_base());
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn store_scope(&self, offset: u32, _: u32) -> StoreScope {
        match offset {
            CLKNCNT => StoreScope::Block,
            RWBLECNTL | AESCNTL | ACTSCHCNTL => StoreScope::Chip,
            _ => StoreScope::Status,
        }
    }

    fn next_event(&self) -> Time {
        self.timers.next_event().min(self.events.next_event())
    }

    fn update(&mut self, cx: &mut Context) {
        self.timers.update(cx.now, &mut self.core.interrupts);
        self.events.update(&mut self.core, cx);
    }

    fn interrupts(&self) -> u32 {
        (self.core.interrupts.status() != 0).into()
    }

    fn wakes(&self) -> bool {
        self.core.interrupts.status() & interrupts::SLEEP != 0
    }

    fn reset(&mut self, _: Reset, cx: &mut Context) {
        self.events.clear(cx);
        *self = Self::default();
    }

    fn interface(&mut self) -> Option<Interface<'_>> {
        Some(Interface::PacketRadio(self))
    }
}

impl PacketRadio for Bluetooth {
    fn end_window(&mut self, outcome: &Outcome, cx: &mut Context) {
        self.events.end_window(outcome, &mut self.core, cx);
    }
}
