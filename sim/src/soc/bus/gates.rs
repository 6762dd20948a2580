//! Blocks that have no clock, or are held in reset. Such a block ignores stores and stands still,
//! and its registers keep their values.

use super::{Bus, Register, RegisterAccess};
use crate::event::EventKind;
use crate::interconnect::{BlockSet, Env};

impl Bus {
    #[inline(always)]
    pub fn is_stopped(&self, block: usize) -> bool {
        self.interconnect.stopped.contains(block)
    }

    /// Stops and starts blocks as the gates say, and returns those that it has.
    pub(super) fn follow_gates(&mut self) -> BlockSet {
        let interconnect = &mut self.interconnect;
        let closed = !interconnect.gates.clocked | interconnect.gates.held_in_reset;
        let is_stopped = |&index: &usize| {
            let gate = self.spec.blocks[index].clock_and_reset;
            interconnect.is_strict() && gate.is_some_and(|gate| closed.contains(gate))
        };
        let stopped: BlockSet = (0..self.spec.blocks.len()).filter(is_stopped).collect();
        std::mem::replace(&mut interconnect.stopped, stopped) ^ stopped
    }

    /// What would take an action to read, such as a FIFO, gives zero.
    #[cold]
    pub(super) fn load_stopped(&mut self, register: Register, env: &mut Env) -> u32 {
        let Register { block, offset } = register;
        let value = self.interconnect.call(block, env, |block, cx| {
            (!block.is_volatile(offset)).then(|| block.read(offset, cx).ok())?
        });
        value.unwrap_or(0)
    }

    /// Warns once for each block, if the store would have changed anything.
    #[cold]
    pub(super) fn ignore_store(
        &mut self,
        register: Register,
        access: RegisterAccess,
        value: u32,
        env: &mut Env,
    ) {
        let row = &self.spec.blocks[register.block];
        if self.warned_of.contains(register.block)
            || row.stray_writes.contains(&register.offset)
            || self.load_stopped(register, env) == value
        {
            return;
        }
        self.warned_of.insert(register.block);
        let clocked = self.interconnect.gates.clocked;
        let state = match row
            .clock_and_reset
            .is_some_and(|gate| clocked.contains(gate))
        {
            true => "is held in reset",
            false => "has no clock",
        };
        let (block, register) = (row.name, self.map.name(access.address));
        let warning = format!("{block} {state}, so it ignored a write to {register}");
        env.outside.report(env.now, EventKind::Warning(warning));
    }
}
