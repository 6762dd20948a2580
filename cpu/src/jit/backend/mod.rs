//! The back end for this host, and what all back ends agree on with their callers.
//!
//! Every back end has the same methods. The documentation of each is in `x64/`.

#[cfg_attr(target_arch = "aarch64", path = "aarch64/mod.rs")]
#[cfg_attr(not(target_arch = "aarch64"), path = "x64/mod.rs")]
#[expect(
    clippy::useless_conversion,
    reason = "the assembler converts every register"
)]
mod host;

pub use host::Backend;

use super::ir::{Helper, Routine, Slot, Slots, Test, Transfer};

pub const HAS_BACKEND: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

/// How a guest uses its slots.
pub struct Convention {
    /// The slots to keep in host registers, the busiest first. x86-64 has room for 10, and AArch64
    /// for 20. None may be [`Slot::ZERO`] or in [`Slot::BANK`] or [`Slot::FOR_HELPERS`].
    pub pinned: &'static [Slot],
    /// Accesses through it come in runs, and are nearly always to RAM.
    pub stack_pointer: Slot,
    /// Slots that seldom change. A loop tests them only as it starts.
    pub modes: &'static [Slot],
    pub routines: &'static [Routine],
    pub helpers: &'static [Helper],
    /// If any holds, the helpers do all the arithmetic in floating point.
    pub unusual_floats: &'static [Test],
}

impl Convention {
    /// Each slot that gets one of these host registers, with that register.
    fn homes(&self, registers: &'static [u8]) -> impl Iterator<Item = (Slot, u8)> {
        self.pinned.iter().copied().zip(registers.iter().copied())
    }

    /// The slots that have a register on this host.
    pub fn in_registers(&self) -> impl Iterator<Item = Slot> {
        self.homes(host::HOMES).map(|(slot, _)| slot)
    }

    /// The register of each slot.
    fn home_table(&self, registers: &'static [u8]) -> [Option<u8>; 256] {
        let mut table = [None; _];
        for (slot, register) in self.homes(registers) {
            table[usize::from(slot.0)] = Some(register);
        }
        table
    }
}

macro_rules! call_helper {
    ($abi:literal) => {
        /// Host code calls a helper through this, since Rust's own ABI is not specified.
        #[expect(improper_ctypes_definitions, reason = "host code only passes the pointers on")]
        extern $abi fn call_helper(
            slots: &mut Slots,
            constant: u32,
            a: u32,
            b: u32,
            helper: Helper,
        ) -> u32 {
            helper(slots, constant, a, b)
        }
    };
}
#[cfg(target_arch = "x86_64")]
call_helper!("sysv64");
#[cfg(not(target_arch = "x86_64"))]
call_helper!("C");

/// Set above the address that host code returns, if the instruction there has exited.
pub const NEEDS_INTERPRETER: u64 = 1 << u32::BITS;

/// What a trampoline returns, in two registers.
#[repr(C)]
pub struct Returned {
    pub pc: u64,
    pub budget: u64,
}

/// An element of a dispatch table. An address has two possible places there: a first by its low
/// bits, and a spare by its hash.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Target {
    pub pc: u32,
    /// The instructions from here to the end of the block, which whoever jumps here pays for.
    pub cost: u32,
    pub code: usize,
}

impl Target {
    const FIRST_PLACES: u32 = 1 << 14;
    const SPARE_BITS: u32 = 11;
    const SPARE_HASH: u32 = 0x9e37_79b1;
    pub const TABLE_SIZE: usize = Self::FIRST_PLACES as usize + (1 << Self::SPARE_BITS);
    /// A cost that no budget can pay.
    pub const UNPAYABLE: u32 = u32::MAX;
    /// A jump to its address only returns, as one to an address with no translation does.
    pub const VACANT: Self = Self {
        pc: u32::MAX,
        cost: Self::UNPAYABLE,
        code: 0,
    };

    /// Instructions have two bytes or more, so neighbours never share a place.
    #[inline(always)]
    pub fn first_index(pc: u32) -> u32 {
        (pc >> 1) % Self::FIRST_PLACES
    }

    #[inline(always)]
    pub fn spare_index(pc: u32) -> u32 {
        Self::FIRST_PLACES + (pc.wrapping_mul(Self::SPARE_HASH) >> (32 - Self::SPARE_BITS))
    }
}

/// The bytes that a run of loads, or of stores, touches through one base. One check covers them.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub base: Slot,
    pub offset: u32,
    pub size: u32,
}

impl Footprint {
    pub fn of(transfer: &Transfer) -> Self {
        Self {
            base: transfer.base,
            offset: transfer.offset,
            size: transfer.width.size(),
        }
    }

    /// The bytes of both and those between, if they have one base and are no more than `limit`.
    pub fn join(self, other: Self, limit: u32) -> Option<Self> {
        let distance = i64::from(other.offset.wrapping_sub(self.offset) as i32);
        let start = distance.min(0);
        let end = (distance + i64::from(other.size)).max(self.size.into());
        (self.base == other.base && end - start <= limit.into()).then_some(Self {
            base: self.base,
            offset: self.offset.wrapping_add(start as u32),
            size: (end - start) as u32,
        })
    }

    /// The marks to look at, as reads of an offset and a size. The start need not be aligned.
    fn marks(&self) -> impl Iterator<Item = (u32, u32)> {
        let count = (self.size + 3).div_ceil(4);
        let size = 1 << count.min(8).ilog2();
        (0..count.div_ceil(size)).map(move |read| ((read * size).min(count - size), size))
    }
}
