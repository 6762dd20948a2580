//! The interrupt controller is the PLIC, and its sources are mapped in a block of their own.

use crate::bits::bit;
use crate::interconnect::{Context, Peripheral, Reset, StoreScope, Unmodelled};
use crate::peripherals::common::word_index;
use crate::peripherals::interrupt_priorities::InterruptPriorities;
use crate::peripherals::interrupt_priorities::Register::{self, *};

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

fn matrix(offset: u32) -> Option<Register> {
    Some(match offset {
        0x000..0x134 => Map(word_index(offset, 0x000)),
        0x134..0x140 => Status(word_index(offset, 0x134)),
        _ => return None,
    })
}

/// Some registers of the controller, which is its peer.
#[derive(Clone)]
pub struct Matrix;

impl Peripheral for Matrix {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        let (register, controller) = matrix(offset).zip(cx.peer()).ok_or(Unmodelled)?;
        Ok(InterruptPriorities::read_register(controller, register))
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        let register = matrix(offset).ok_or(Unmodelled)?;
        cx.with_peer(|it: &mut InterruptPriorities, _| it.write_register(register, value));
        Ok(())
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {}
}

/// The software interrupts. Its priorities and enables control nothing: esp-radio clears there the
/// bit of the line on which its scheduler depends.
#[derive(Clone, Default)]
pub struct Intpri {
    raised: u32,
}

impl Peripheral for Intpri {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        match offset {
            CPU_INTR_FROM_CPU_0..=CPU_INTR_FROM_CPU_3 => {
                Ok(self.raised >> word_index(offset, CPU_INTR_FROM_CPU_0) & 1)
            }
            _ => Err(Unmodelled),
        }
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        let CPU_INTR_FROM_CPU_0..=CPU_INTR_FROM_CPU_3 = offset else {
            return Err(Unmodelled);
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
