//! One interrupt controller lies behind three blocks. ESP-IDF and esp-hal drive it as the PLIC,
//! which is the block that holds it, and the ROM as INTPRI. Its sources are mapped in a third.

use crate::bits::bit;
use crate::interconnect::{Context, Peripheral, Reset, StoreScope, Unmodelled};
use crate::peripherals::common::word_index;
use crate::peripherals::interrupt_priorities::Register::{self, *};
use crate::peripherals::interrupt_priorities::{InterruptPriorities, Layout};

const CPU_INTR_FROM_CPU_0: u32 = 0x90;
const CPU_INTR_FROM_CPU_3: u32 = 0x9c;

pub fn plic(offset: u32) -> Option<Register> {
    Some(match offset {
        0x00 => Enable,
        0x04 => Type,
        0x08 => Clear,
        0x0c => Pending,
        0x10..0x90 => Priority(word_index(offset, 0x10)),
        0x90 => Threshold,
        _ => return None,
    })
}

fn intpri(offset: u32) -> Option<Register> {
    Some(match offset {
        0x00 => Enable,
        0x04 => Type,
        0x08 => Pending,
        0x0c..0x8c => Priority(word_index(offset, 0x0c)),
        0x8c => Threshold,
        0xa8 => Clear,
        _ => return None,
    })
}

pub fn matrix(offset: u32) -> Option<Register> {
    Some(match offset {
        0x000..0x134 => Map(word_index(offset, 0x000)),
        0x134..0x140 => Status(word_index(offset, 0x134)),
        _ => return None,
    })
}

/// Some registers of the controller, which is its peer.
#[derive(Clone)]
pub struct Window(pub Layout);

impl Peripheral for Window {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        let (register, controller) = self.0(offset).zip(cx.peer()).ok_or(Unmodelled)?;
        Ok(InterruptPriorities::read_register(controller, register))
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        let register = self.0(offset).ok_or(Unmodelled)?;
        cx.with_peer(|it: &mut InterruptPriorities, _| it.write_register(register, value));
        Ok(())
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {}
}

/// It also has the software interrupts.
#[derive(Clone, Default)]
pub struct Intpri {
    raised: u32,
}

impl Peripheral for Intpri {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        match offset {
            CPU_INTR_FROM_CPU_0..=CPU_INTR_FROM_CPU_3 => {
                Ok(self.raised >> word_index(offset, CPU_INTR_FROM_CPU_0) & 1)
            }
            _ => Window(intpri).read(offset, cx),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        let CPU_INTR_FROM_CPU_0..=CPU_INTR_FROM_CPU_3 = offset else {
            return Window(intpri).write(offset, value, cx);
        };
        let index = word_index(offset, CPU_INTR_FROM_CPU_0) as u32;
        self.raised = self.raised & !bit(index) | (value & 1) << index;
        Ok(())
    }

    fn store_scope(&self, offset: u32, _: u32) -> StoreScope {
        match offset {
            CPU_INTR_FROM_CPU_0..=CPU_INTR_FROM_CPU_3 => StoreScope::Status,
            _ => StoreScope::Chip,
        }
    }

    fn interrupts(&self) -> u32 {
        self.raised
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        self.raised = 0;
    }
}
