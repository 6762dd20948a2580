//! Translates hot code for the host, and runs it. The interpreter is the reference: translated code
//! does the common case of an instruction, and for anything else leaves just before it.
//!
//! A [`Unit`] of host code depends only on the instructions in it, and is never patched: it finds
//! other units through the hart's own [`Table`]. So any hart that has the same instructions at the
//! same addresses can use it, on any thread, and its pages never become writable again.

#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(not(target_arch = "aarch64"), path = "x64.rs")]
#[expect(
    clippy::useless_conversion,
    reason = "the assembler converts every register"
)]
mod backend;
mod emit;
mod library;
mod native;
mod region;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Cpu, Memory, Plain};
use native::{Frame, Table, Unit};
use region::Scout;

/// The interpreter runs a block this often before translating it pays.
pub(crate) const HOT: u16 = 24;
/// Bounds the memory that a guest can make one hart use.
const MAX_KNOWN: usize = 1 << 18;
const MAX_UNITS: usize = 1 << 13;

/// How instructions are run. No program can tell the difference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    Interpret,
    /// Hot code runs as host code on x86-64 and AArch64. Elsewhere this interprets.
    #[default]
    Translate,
}

/// Memory that translated code can use. Where [`Plain`] has an address, it agrees with [`Memory`].
pub trait Direct: Memory {
    /// Any of the RAM whose marks are clear may change.
    fn plain(&mut self) -> &mut Plain;
}

#[derive(Clone, Copy, Debug)]
enum Known {
    /// How often the interpreter has begun a block here.
    Heat(u16),
    Translated {
        unit: u16,
        index: u16,
    },
}

#[derive(Clone, Default)]
pub(crate) struct Translator {
    known: FxHashMap<u32, Known>,
    units: Vec<Arc<Unit>>,
    /// Units of the library that were made for other code at these addresses.
    foreign: Vec<u64>,
    table: Table,
    /// Tests start blocks warm.
    pub head_start: u16,
    /// How many instructions have run as host code.
    pub ran: u64,
}

impl Translator {
    pub fn clear(&mut self) {
        self.known.clear();
        self.units.clear();
        self.foreign.clear();
        self.table.clear();
    }

    /// Puts `pc` into the table if it is translated, or has become worth it.
    fn prepare(&mut self, pc: u32, scout: &mut Scout<impl Direct>) {
        if self.known.len() > MAX_KNOWN || self.units.len() >= MAX_UNITS {
            self.clear();
        }
        if let Known::Heat(heat) = self.known.entry(pc).or_insert(Known::Heat(0)) {
            *heat = heat.saturating_add(1);
            let is_hot = *heat == HOT - self.head_start;
            if *heat > 1 && !is_hot {
                return;
            }
            let unit = match library::find(pc, scout, &mut self.foreign) {
                None if is_hot => self.translate(pc, scout),
                found => found,
            };
            unit.into_iter().for_each(|unit| self.adopt(unit));
        }
        if let Some(&Known::Translated { unit, index }) = self.known.get(&pc) {
            self.table.add(&self.units[usize::from(unit)], index.into());
        }
    }

    fn translate(&self, pc: u32, scout: &mut Scout<impl Direct>) -> Option<Arc<Unit>> {
        let region = scout.explore(pc, &self.known)?;
        let unit = Arc::new(Unit::new(region, *scout.memory.plain().layout())?);
        library::add(&unit);
        Some(unit)
    }

    fn adopt(&mut self, adopted: Arc<Unit>) {
        let unit = self.units.len() as u16;
        for (index, pc) in adopted.entries() {
            let index = index as u16;
            self.known.insert(pc, Known::Translated { unit, index });
        }
        self.units.push(adopted);
    }
}

impl Cpu {
    /// As [`run_blocks`](Self::run_blocks), with host code where there is some.
    #[inline(always)]
    pub(crate) fn run_translated(&mut self, memory: &mut impl Direct, left: &mut u64) -> bool {
        while *left > 0 {
            if !self.translator.table.has(self.pc) {
                self.prepare(memory);
            }
            let budget = (*left).min(native::MAX_BUDGET.into()) as u32;
            let mut frame = Frame::new(budget, self.csrs.mstatus, self.stack_bounds);
            frame.awaited = self.awaited_status();
            let table = &self.translator.table;
            let Some(leave) = table.run(self.pc, &mut self.x, &mut frame, memory.plain()) else {
                match self.run_block(memory, left) {
                    true => return true,
                    false => continue,
                }
            };
            let ran = u64::from(budget - frame.budget);
            (self.pc, self.csrs.mstatus) = (leave.pc, frame.status);
            self.translator.ran += ran;
            *left -= ran;
            if leave.is_stuck && *left > 0 {
                if self.run_block(memory, &mut 1) {
                    return true;
                }
                *left -= 1;
            }
        }
        false
    }

    #[inline(never)]
    fn prepare(&mut self, memory: &mut impl Direct) {
        let mut scout = Scout {
            memory,
            guards: &self.guards,
            trail: self.blocks.trail.as_ref(),
        };
        self.translator.prepare(self.pc, &mut scout);
    }

    #[inline(never)]
    fn run_block(&mut self, memory: &mut impl Memory, left: &mut u64) -> bool {
        match self.blocks.trail {
            None => self.run_blocks::<false, true>(memory, left),
            Some(_) => self.run_blocks::<true, true>(memory, left),
        }
    }
}

pub(crate) const HAS_BACKEND: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
