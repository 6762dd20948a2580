//! A version's code, and the ways into it and out of it.

use dynasmrt::DynamicLabel;

use super::{Before, Cold, Emitter, Labels, Within};
use crate::jit::ir::Op;
use crate::jit::versions::{Allocation, Block, Guards, Version};

type ColdCode = Vec<(DynamicLabel, Cold)>;

impl<'a> Emitter<'a> {
    /// Writes what runs often. [`finish_version`](Self::finish_version) takes the result.
    pub(super) fn version(
        &mut self,
        number: usize,
        version: &'a Version,
    ) -> (Within<'a>, ColdCode) {
        let within = Within {
            number,
            version,
            out: self.new_label(),
        };
        let of_plain_code = std::mem::take(&mut self.cold);
        self.enter(version, version.blocks[0].index);
        self.set_version(Some(within));
        version
            .blocks
            .iter()
            .for_each(|block| self.version_block(block));
        self.set_version(None);
        (within, std::mem::replace(&mut self.cold, of_plain_code))
    }

    pub(super) fn finish_version(&mut self, within: Within<'a>, cold: ColdCode) {
        let of_plain_code = std::mem::replace(&mut self.cold, cold);
        self.set_version(Some(within));
        self.cold_code();
        self.place(within.out);
        self.outside_version(|this| this.host.ret());
        self.set_version(None);
        self.cold = of_plain_code;
        for (place, block) in within.version.blocks.iter().enumerate() {
            if block.is_entry && place > 0 {
                self.enter(within.version, block.index);
            }
            self.plain_block(block.index);
        }
    }

    /// From plain code.
    fn enter(&mut self, version: &'a Version, block: usize) {
        let Labels {
            start,
            plain,
            in_version,
        } = self.labels[block];
        self.place(start);
        self.check(&version.guards, plain);
        for &(pinned, other) in &version.allocation.exchanges {
            self.host.save(pinned);
            self.host.exchange_homes(pinned, other);
            self.host.restore(other);
            self.host.exchange_homes(pinned, other);
        }
        self.host.set_floats(&version.allocation.floats);
        self.host.restore_floats();
        self.host.set_floats(&[]);
        self.goes_on_at = in_version.map(|(_, label)| label);
    }

    /// Has `write` end a piece of code, once the pinned slots have their registers back.
    pub(super) fn outside_version(&mut self, write: impl FnOnce(&mut Self)) {
        let Some(within) = self.within else {
            return write(self);
        };
        let Allocation {
            exchanges, written, ..
        } = &within.version.allocation;
        for &(_, other) in exchanges.iter().filter(|it| written.contains(it.1)) {
            self.host.save(other);
        }
        self.set_version(None);
        exchanges
            .iter()
            .for_each(|&(pinned, _)| self.host.restore(pinned));
        write(self);
        self.set_version(Some(within));
    }

    /// Says whose registers the coming code has. It writes none itself.
    fn set_version(&mut self, within: Option<Within<'a>>) {
        let old = std::mem::replace(&mut self.within, within);
        for changed in old.into_iter().chain(within) {
            for &(pinned, other) in &changed.version.allocation.exchanges {
                self.host.exchange_homes(pinned, other);
            }
        }
        self.host
            .set_floats(within.map_or(&[], |it| &it.version.allocation.floats));
    }

    fn check(&mut self, guards: &Guards, failed: DynamicLabel) {
        guards
            .failures
            .iter()
            .for_each(|&test| self.host.branch(test, failed));
        guards
            .loaded
            .iter()
            .for_each(|&bytes| self.host.try_main_region(bytes, failed));
        for &bytes in &guards.stored {
            self.host.try_main_region(bytes, failed);
            self.host.check_marks(bytes, failed);
        }
    }

    fn version_block(&mut self, block: &Block) {
        let instructions = &block.instructions;
        if let Some((_, label)) = self.labels[block.index].in_version {
            self.place(label);
        }
        if !block.guards.is_empty() {
            let failed = self.later(Cold::FailedGuard { block: block.index });
            self.check(&block.guards, failed);
        }
        self.charge(instructions);
        for (place, step) in block.steps.iter().enumerate() {
            let rest = &instructions[step.index.into()..];
            let later = block.steps[place + 1..].iter().map(|it| &it.op);
            match step.op {
                Op::Load(load) if step.is_guarded => self.host.load_from_main(load, false),
                Op::Store(store) if step.is_guarded => self.host.store_to_main(store),
                op => self.op(op, later, rest[0].expected, &mut Before::first_of(rest)),
            }
        }
        if !matches!(block.steps.last().map(|it| it.op), Some(Op::Jump(_))) {
            self.go_to(instructions[instructions.len() - 1].next);
        }
    }
}
