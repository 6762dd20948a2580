//! Processor cores that know no chip and no time. [`Core`] is what they have in common, and
//! [`GuestMemory`] is what they run against.
//!
//! Each module uses only those above it:
//!
//! | Module | Job |
//! |---|---|
//! | [`bits`] | bit fields |
//! | `memory` | RAM regions, pages and code marks |
//! | `jit` | the IR, the back ends, the region builder and the code cache |
//! | `idle` | idle-loop skipping, on that IR |
//! | `core` | the [`Core`] trait, and what its methods take and give |
//! | `exec` | that trait, implemented once for any instruction set |
//! | [`riscv`] | one instruction set: decoding, interpreting and lowering it, and its traps |
//! | [`xtensa`] | another |

pub mod bits;
mod core;
mod exec;
mod idle;
mod jit;
mod memory;
pub mod riscv;
#[cfg(test)]
mod testing;
pub mod xtensa;

pub use self::core::{
    ANY_STACK, Access, Core, Engine, Exception, Exit, Halt, RegisterWrite, Snapshot, Trap, Watch,
};
pub use idle::{Attempt, Clock, ClockSource, Effect, LatchStore, Predictor, Skip};
pub use memory::{AccessKind, FlashView, GuestMemory, MemoryMap, PAGE_SIZE, Page, RamRegion, Span};
