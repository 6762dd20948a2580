//! A version's code, and the ways into it and out of it.

use dynasmrt::DynamicLabel;

use super::{Before, Cold, Emitter, Labels, Within};
use crate::jit::ir::Op;
use crate::jit::versions::{Allocation, Block, Guards, Move, Need, Version};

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
        for (bytes, need) in guards.to_check() {
            match need {
                Need::InPage(page) => self.host.try_page(bytes, page, failed),
                Need::InMain | Need::Writable => self.host.try_main_region(bytes, failed),
            }
            if need == Need::Writable {
                self.host.check_marks(bytes, failed);
            }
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
        let mut moves = &block.moves[..];
        for (place, step) in block.steps.iter().enumerate() {
            self.make_moves(&mut moves, place);
            let rest = &instructions[step.index.into()..];
            // A value cannot be passed straight to the next op across a move.
            let is_cut_off = moves.first().is_some_and(|it| it.0 == place + 1);
            let later = if is_cut_off {
                &[]
            } else {
                &block.steps[place + 1..]
            };
            match (step.op, step.guard) {
                (Op::Load(load), Some(Need::InPage(page))) => {
                    self.host.load_from_known_page(load, page, false)
                }
                (Op::Load(load), Some(_)) => self.host.load_from_main(load, false),
                (Op::Store(store), Some(_)) => self.host.store_to_main(store),
                (op, _) => {
                    let later = later.iter().map(|it| &it.op);
                    self.op(op, later, rest[0].expected, &mut Before::first_of(rest));
                }
            }
        }
        self.make_moves(&mut moves, block.steps.len());
        if !matches!(block.steps.last().map(|it| it.op), Some(Op::Jump(_))) {
            self.go_to(instructions[instructions.len() - 1].next);
        }
    }

    /// Takes those that precede a step.
    fn make_moves(&mut self, moves: &mut &[(usize, Move)], step: usize) {
        while let [(at, first), rest @ ..] = *moves
            && *at == step
        {
            match *first {
                Move::Save(slot) => self.host.save(slot),
                Move::Restore(slot) => self.host.restore(slot),
                Move::Exchange(one, other) => self.host.exchange_homes(one, other),
            }
            *moves = rest;
        }
    }
}
