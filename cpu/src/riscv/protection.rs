//! The PMP and the triggers together: all with which firmware can have an access refused.

use super::Model;
use super::csr::MTE;
use super::pmp::Pmp;
use super::privileged::in_user_mode;
use super::registers::TCONTROL;
use super::triggers::Triggers;
use crate::core::{Exception, RegisterWrite, Trap};
use crate::jit::ir::Slots;
use crate::memory::{AccessKind, Span};

#[derive(Clone, Debug, Default)]
pub struct Protection {
    pmp: Pmp,
    triggers: Triggers,
    /// For each [`AccessKind`], where the PMP may refuse machine mode. It changes far less often
    /// than the triggers, which a scheduler sets for each task.
    refusals: [Vec<Span>; 3],
}

impl Protection {
    pub fn new(model: Model) -> Self {
        Self {
            pmp: Pmp::new(model == Model::Rv32imac),
            ..Self::default()
        }
    }

    /// Returns the old value, or `None` if the register is not one of these.
    pub fn exchange(&mut self, number: u32, write: RegisterWrite) -> Option<u32> {
        self.triggers.exchange(number, write).or_else(|| {
            let old = self.pmp.exchange(number, write)?;
            self.refusals = AccessKind::ALL.map(|kind| self.pmp.refusals(kind).collect());
            Some(old)
        })
    }

    /// Where an access in machine mode may trap.
    pub fn spans(&self, kind: AccessKind) -> impl Iterator<Item = Span> {
        let refused = self.refusals[kind as usize].iter().copied();
        refused.chain(self.triggers.spans(kind))
    }

    pub fn check(
        &mut self,
        slots: &Slots,
        kind: AccessKind,
        address: u32,
        size: u32,
    ) -> Option<Trap> {
        let (access, user) = (Span::new(address, size), in_user_mode(slots));
        let triggers_are_on = user || slots[TCONTROL] & MTE != 0;
        let cause = match kind {
            _ if triggers_are_on && self.triggers.fire(kind, &access, user) => {
                Exception::Breakpoint
            }
            _ if self.pmp.allows(kind, &access, user) => return None,
            AccessKind::Load => Exception::LoadAccessFault,
            AccessKind::Store => Exception::StoreAccessFault,
            AccessKind::Fetch => Exception::InstructionAccessFault,
        };
        Some(Trap {
            cause,
            value: address,
        })
    }
}
