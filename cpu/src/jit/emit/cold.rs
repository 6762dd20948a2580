//! Code that seldom runs, and so comes after the rest.

use dynasmrt::{DynamicLabel, DynasmApi};

use super::Emitter;
use super::access::Miss;
use crate::jit::ir::{Call, Slot, Test};

pub enum Cold {
    Return {
        refund: u32,
        pc: u32,
        needs_interpreter: bool,
    },
    GoTo {
        pc: u32,
        refund: u32,
    },
    Trap {
        routine: u8,
        pc: u32,
        refund: u32,
    },
    /// Leaves a version for the plain code of this block.
    FailedGuard {
        block: usize,
    },
    Call {
        call: Call,
        after: DynamicLabel,
    },
    /// An entry behind a check that the code after it does not repeat.
    CheckedEntry {
        entry: usize,
        check: Test,
        exit: DynamicLabel,
        code: DynamicLabel,
    },
    Miss(Miss),
    /// Bytes that may be in a secondary region.
    OutsideMain {
        size: u32,
        in_ram: DynamicLabel,
        exit: DynamicLabel,
    },
}

impl Emitter<'_> {
    pub(super) fn later(&mut self, code: Cold) -> DynamicLabel {
        let label = self.new_label();
        self.cold.push((label, code));
        label
    }

    pub(super) fn cold_code(&mut self) {
        for (label, code) in std::mem::take(&mut self.cold) {
            self.place(label);
            self.cold_piece(code);
        }
        self.end_piece();
    }

    fn cold_piece(&mut self, code: Cold) {
        match code {
            Cold::Return {
                refund,
                pc,
                needs_interpreter,
            } => {
                self.host.refund(refund);
                self.host.leave(pc, needs_interpreter);
                match self.within {
                    Some(within) => self.goes_on_at = Some(within.out),
                    None => self.host.ret(),
                }
            }
            Cold::GoTo { pc, refund } => {
                self.host.refund(refund);
                self.go_to(pc);
            }
            Cold::Trap {
                routine,
                pc,
                refund,
            } => {
                self.host.refund(refund);
                self.host.set(Slot::TRAPPED_AT, pc);
                let label = &mut self.routines[usize::from(routine)];
                self.goes_on_at =
                    Some(*label.get_or_insert_with(|| self.host.asm.new_dynamic_label()));
            }
            Cold::FailedGuard { block } => {
                self.outside_version(|this| this.goes_on_at = Some(this.labels[block].plain));
            }
            Cold::Call { call, after } => {
                self.host.call(call);
                self.goes_on_at = Some(after);
            }
            Cold::CheckedEntry {
                entry,
                check,
                exit,
                code,
            } => {
                self.entries[entry].offset = self.host.asm.offset().0 as u32;
                self.host.branch(check, exit);
                self.goes_on_at = Some(code);
            }
            Cold::Miss(miss) => self.load_elsewhere(miss),
            Cold::OutsideMain { size, in_ram, exit } => {
                for region in self.layout.secondary() {
                    self.host.try_region(region, size, in_ram);
                }
                self.goes_on_at = Some(exit);
            }
        }
    }
}
