//! The special registers and the user registers, by their numbers as system registers.

use super::registers::{self as slot, needs};
use super::{Model, Processor, interrupts, status, windows};
use crate::bits::{Field, sign_extend};
use crate::core::RegisterWrite;
use crate::jit::ir::Slot;

/// Where each sort of register starts. A vector register has a number for each of its words.
pub const F: u32 = 0x30;
pub const AR: u32 = 0x100;
pub const SPECIAL: u32 = 0x200;
pub const USER: u32 = 0x300;
pub const Q: u32 = 0x1000;

pub const LEND: u32 = SPECIAL + 1;
const ACCHI: u32 = SPECIAL + 17;
pub const WINDOWBASE: u32 = SPECIAL + 72;
pub const WINDOWSTART: u32 = SPECIAL + 73;
const MMID: u32 = SPECIAL + 89;
const CONFIGID0: u32 = SPECIAL + 176;
const CONFIGID1: u32 = SPECIAL + 208;
pub const CPENABLE: u32 = SPECIAL + 224;
const INTSET: u32 = SPECIAL + 226;
const INTCLEAR: u32 = SPECIAL + 227;
pub const INTENABLE: u32 = SPECIAL + 228;
pub const PS: u32 = SPECIAL + 230;
/// The cycle counter, which is one of the [`Timers`](super::Timers)' registers.
pub const CCOUNT: u32 = SPECIAL + 234;
const PRID: u32 = SPECIAL + 235;
const ICOUNTLEVEL: u32 = SPECIAL + 237;
pub const CCOMPARE0: u32 = SPECIAL + 240;
const USER_GPIO_OUT: u32 = USER + 12;
/// The eight inputs of dedicated GPIO, a system register that the chip holds.
pub const GPIO_IN: u32 = 0x400;
/// The same for the outputs.
pub const GPIO_OUT: u32 = GPIO_IN + 1;

const ALL: u32 = u32::MAX;
const SAVED_PS: u32 = status::STORED | status::CALL_INCREMENT.mask();
const VECTOR_BASE: u32 = Field(31, 10).mask();
const DBREAK_CONTROL: u32 = 0xc000_003f;

#[derive(Clone, Copy, PartialEq)]
pub enum Register {
    /// A slot, with the bits of it that can be written.
    Plain(Slot, u32),
    /// The same, but the core's guards depend on it.
    Breakpoint(Slot, u32),
    /// It is read from a slot, but a write does more than to store it.
    Active(Slot),
    /// It is worked out from slots.
    Derived,
    /// The chip holds it.
    External,
}

impl Register {
    /// Of those that instructions reach.
    pub fn find(model: Model, number: u32) -> Option<Self> {
        match number {
            SPECIAL..USER => Self::special(model, number - SPECIAL),
            _ => Self::user(model, number.checked_sub(USER)?),
        }
    }

    fn special(model: Model, n: u32) -> Option<Self> {
        use Register::*;
        Some(match n {
            0 => Plain(slot::LBEG, ALL),
            1 => Active(slot::LEND),
            2 => Plain(slot::LCOUNT, ALL),
            3 => Plain(slot::SAR, 0x3f),
            4 => Plain(slot::BR, 0xffff),
            // LITBASE and MMID are there, but hold nothing.
            5 | 89 => Active(Slot::ZERO),
            12 => Plain(slot::SCOMPARE1, ALL),
            16 => Plain(slot::ACCLO, ALL),
            17 => Active(slot::ACCHI),
            32..36 => Plain(slot::MR.plus(n - 32), ALL),
            72 | 73 | 230 => Derived,
            95 if model == Model::Lx7 => Plain(slot::ERACCESS, 0xffff),
            96 => Breakpoint(slot::IBREAKENABLE, 0b11),
            97 => Plain(slot::MEMCTL, 1),
            99 => Plain(slot::ATOMCTL, 0x3f),
            104 => Plain(slot::DDR, ALL),
            128 | 129 => Breakpoint(slot::IBREAKA.plus(n - 128), ALL),
            144 | 145 => Breakpoint(slot::DBREAKA.plus(n - 144), ALL),
            160 | 161 => Breakpoint(slot::DBREAKC.plus(n - 160), DBREAK_CONTROL),
            176 => Active(slot::CONFIGID),
            177..184 => Plain(slot::EPC1.plus(n - 177), ALL),
            192 => Plain(slot::DEPC, ALL),
            194..200 => Plain(slot::EPS2.plus(n - 194), SAVED_PS),
            208 => Active(slot::CONFIGID.plus(1)),
            209..216 => Plain(slot::EXCSAVE1.plus(n - 209), ALL),
            224 => Active(slot::CPENABLE),
            226 | 227 => Active(slot::INTERRUPT),
            228 => Active(slot::INTENABLE),
            231 => Plain(slot::VECBASE, VECTOR_BASE),
            232 => Plain(slot::EXCCAUSE, 0x3f),
            233 => Active(slot::DEBUGCAUSE),
            234 | 240..=242 => External,
            235 => Active(slot::PRID),
            236 => Plain(slot::ICOUNT, ALL),
            237 => Active(slot::ICOUNTLEVEL),
            238 => Plain(slot::EXCVADDR, ALL),
            244..248 => Plain(slot::MISC.plus(n - 244), ALL),
            _ => return None,
        })
    }

    fn user(model: Model, n: u32) -> Option<Self> {
        use Register::*;
        Some(match (model, n) {
            (Model::Lx7, 12) => External,
            (Model::Lx7, 1) => Plain(slot::PIE_STATE.plus(n), 0xff),
            (Model::Lx7, 13 | 14) => Plain(slot::PIE_STATE.plus(n), 0xf),
            (Model::Lx7, 0..19) => Plain(slot::PIE_STATE.plus(n), ALL),
            (Model::Lx6, 230) => Plain(slot::EXPSTATE, ALL),
            (_, 231) => Plain(slot::THREADPTR, ALL),
            (_, 232) => Plain(slot::FCR, 0x7f),
            (_, 233) => Plain(slot::FSR, 0xf80),
            (Model::Lx6, 234..237) => Plain(slot::F64.plus(n - 234), ALL),
            _ => return None,
        })
    }
}

/// Whether there is an instruction that reads the register, writes it, or does both.
pub fn allows(number: u32, reads: bool, writes: bool) -> bool {
    match number {
        PRID | CONFIGID1 => !writes,
        MMID | INTCLEAR => !reads,
        CONFIGID0 | INTSET => !(reads && writes),
        _ => true,
    }
}

/// What an instruction needs to reach the register.
pub fn coprocessor(number: u32) -> u32 {
    match number.wrapping_sub(USER) {
        0..=11 | 13..=18 => needs::PIE,
        232 | 233 => needs::FPU,
        _ => 0,
    }
}

/// The number by which a chip knows the register.
pub fn renumber(number: u32) -> u32 {
    if number == USER_GPIO_OUT {
        GPIO_OUT
    } else {
        number
    }
}

/// Returns the old value, or `None` if the core does not hold the register.
pub fn exchange(cpu: &mut Processor, number: u32, write: RegisterWrite) -> Option<u32> {
    let slots = &mut cpu.slots;
    if number == GPIO_OUT {
        slots[slot::GPIO_OUT_COPY] = write.apply(slots[slot::GPIO_OUT_COPY]) & 0xff;
    }
    let old = match Register::find(cpu.guest.model, number)? {
        Register::Plain(slot, writable) | Register::Breakpoint(slot, writable) => {
            let new = write.apply(slots[slot]) & writable;
            return Some(std::mem::replace(&mut slots[slot], new));
        }
        Register::Active(slot) => slots[slot],
        Register::Derived if number == PS => status::read(slots),
        Register::Derived if number == WINDOWBASE => windows::base(slots),
        Register::Derived => windows::start(slots),
        Register::External => return None,
    };
    let new = write.apply(old);
    match number {
        _ if write == RegisterWrite::default() => {}
        LEND => slots[slot::LEND] = new,
        ACCHI => slots[slot::ACCHI] = sign_extend(new, 8),
        WINDOWBASE => windows::rotate(slots, new.wrapping_sub(old)),
        WINDOWSTART => windows::set_start(slots, new),
        CPENABLE => {
            slots[slot::CPENABLE] = new & 0xff;
            status::update_availability(slots);
        }
        INTSET => interrupts::set(slots, new),
        INTCLEAR => interrupts::clear(slots, new),
        INTENABLE => interrupts::enable(slots, new),
        PS => status::write(slots, new),
        ICOUNTLEVEL => {
            slots[slot::ICOUNTLEVEL] = new & status::INTLEVEL.mask();
            interrupts::update_fast_path_level(slots);
        }
        _ => {}
    }
    Some(old)
}

/// The same, for all the registers. A debugger can only read those whose change others must follow:
/// `LEND`, the firmware's breakpoints and `GPIO_OUT`.
pub fn exchange_for_debugger(
    cpu: &mut Processor,
    number: u32,
    write: RegisterWrite,
) -> Option<u32> {
    let model = cpu.guest.model;
    let slot = match (number, Register::find(model, number)) {
        (LEND, Some(Register::Active(slot))) | (_, Some(Register::Breakpoint(slot, _))) => {
            return Some(cpu.slots[slot]);
        }
        (GPIO_OUT, _) => return Some(cpu.slots[slot::GPIO_OUT_COPY]),
        (_, Some(_)) => return exchange(cpu, number, write),
        _ if (F..F + 16).contains(&number) => slot::FLOATS.plus(number - F),
        _ if (AR..AR + 64).contains(&number) => windows::slot_of(&cpu.slots, number - AR),
        _ if (Q..Q + 32).contains(&number) && model == Model::Lx7 => slot::VECTORS.plus(number - Q),
        _ => return None,
    };
    let new = write.apply(cpu.slots[slot]);
    Some(std::mem::replace(&mut cpu.slots[slot], new))
}
