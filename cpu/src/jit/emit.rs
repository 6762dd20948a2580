//! Lays a region out as host code, whatever the host.
//!
//! A block pays for all its instructions as it starts, and one that is left early gives back the
//! rest. Slots have fixed homes, and nothing else outlives a piece of code, so a core can enter at
//! almost any instruction.

use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

use super::backend::{Backend, Convention, Footprint, Target};
use super::checks;
use super::ir::{AluOp, Call, Jump, Op, Operand, Slot, Test, Transfer};
use super::region::{Flow, Instruction, Region};
use crate::memory::{Layout, MAX_ACCESS_SPAN};

/// A place at which host code can be entered.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub pc: u32,
    pub cost: u32,
    pub offset: u32,
    pub starts_block: bool,
}

/// Code that seldom runs, and so comes after the rest.
enum Cold {
    Return {
        refund: u32,
        pc: u32,
        needs_interpreter: bool,
    },
    Dispatch {
        pc: u32,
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
    /// An access that is not in the main region of RAM.
    OutsideMain {
        size: u32,
        /// Where the access goes on, if there are other direct regions.
        in_ram: Option<DynamicLabel>,
        /// A load that may be from a page, and the code after it.
        from_page: Option<(Transfer, DynamicLabel)>,
        exit: DynamicLabel,
    },
}

struct Emitter<'a> {
    host: Backend<'a>,
    layout: &'a Layout,
    convention: &'a Convention,
    instructions: &'a [Instruction<'a>],
    /// For each instruction that starts a block.
    labels: Vec<Option<DynamicLabel>>,
    cold: Vec<(DynamicLabel, Cold)>,
    entries: Vec<Entry>,
}

pub fn region(
    region: &Region,
    layout: &Layout,
    convention: &Convention,
) -> Option<(Vec<u8>, Vec<Entry>)> {
    let instructions: Vec<_> = region.instructions().collect();
    let mut emitter = Emitter {
        host: Backend::new(layout, convention),
        layout,
        convention,
        instructions: &instructions,
        labels: vec![None; instructions.len()],
        cold: Vec::new(),
        entries: Vec::with_capacity(instructions.len()),
    };
    emitter.find_blocks();
    let mut start = 0;
    while start < instructions.len() {
        let rest = emitter.labels[start + 1..].iter();
        let end = start + 1 + rest.take_while(|label| label.is_none()).count();
        emitter.block(start, end);
        start = end;
    }
    emitter.cold_code();
    Some((emitter.host.finish()?, emitter.entries))
}

impl Emitter<'_> {
    fn index_of(&self, pc: u32) -> Option<usize> {
        self.instructions
            .binary_search_by_key(&pc, |this| this.pc)
            .ok()
    }

    fn find_blocks(&mut self) {
        let start_at = |emitter: &mut Self, index: Option<usize>| {
            if let Some(index) = index.filter(|&index| emitter.labels[index].is_none()) {
                emitter.labels[index] = Some(emitter.host.asm.new_dynamic_label());
            }
        };
        start_at(self, Some(0));
        let mut known = None;
        for (index, this) in self.instructions.iter().enumerate() {
            let follower = self.instructions.get(index + 1);
            if this.flow() == Flow::Next && follower.is_some_and(|next| next.pc == this.next) {
                known = this.constant();
                continue;
            }
            let targets = this.branch_targets().chain(this.jump_target(known.take()));
            for pc in targets.chain([this.next]) {
                start_at(self, self.index_of(pc));
            }
            start_at(self, follower.map(|_| index + 1));
        }
    }

    fn block(&mut self, start: usize, end: usize) {
        let (block, last) = (&self.instructions[start..end], self.instructions[end - 1]);
        let flow = last.flow();
        let mut body = block[..block.len() - usize::from(flow == Flow::Exit)].to_vec();
        let passed = checks::drop_repeated(&mut body);
        let mut rest = &body[..];
        if let Some(label) = self.labels[start] {
            self.host.asm.dynamic_label(label);
        }
        if !rest.is_empty() {
            let unpaid = self.return_before(rest, false);
            self.host.charge(rest.len() as u32, unpaid);
        }
        while let Some(first) = rest.first() {
            self.host.forget();
            self.add_entry(first.pc, rest.len() as u32, block);
            if let Some(check) = passed[body.len() - rest.len()] {
                self.check_at_entry(check, rest);
            }
            let count = self.fused_pair(rest).or_else(|| self.stack_run(rest));
            rest = &rest[count.unwrap_or_else(|| self.instruction(rest))..];
        }
        match flow {
            Flow::Exit => {
                self.add_entry(last.pc, Target::UNPAYABLE, block);
                self.host.leave(0, last.pc, true);
            }
            Flow::Jump(_) => {}
            _ if self
                .instructions
                .get(end)
                .is_some_and(|to| to.pc == last.next) => {}
            _ => self.go_to(last.next),
        }
    }

    fn add_entry(&mut self, pc: u32, cost: u32, block: &[Instruction]) {
        self.entries.push(Entry {
            pc,
            cost,
            offset: self.host.asm.offset().0 as u32,
            starts_block: pc == block[0].pc,
        });
    }

    /// Has the latest entry make a check that the block has made before it.
    fn check_at_entry(&mut self, check: Test, rest: &[Instruction]) {
        let (exit, code) = (
            self.return_before(rest, true),
            self.host.asm.new_dynamic_label(),
        );
        self.host.asm.dynamic_label(code);
        let entry = self.entries.len() - 1;
        self.later(Cold::CheckedEntry {
            entry,
            check,
            exit,
            code,
        });
    }

    /// Writes two instructions that make a constant, a rotation by one or a far jump, if `rest` of a
    /// block starts with such. This and the next two return how many instructions they wrote.
    fn fused_pair(&mut self, rest: &[Instruction]) -> Option<usize> {
        let ((slot, value), second) = (rest[0].constant()?, rest.get(1)?);
        match *second.ops {
            _ if rest[0].ops.len() > 1 && second.jump_target(rest[0].constant()).is_none() => {
                return None;
            }
            [
                Op::Alu {
                    op,
                    to,
                    a,
                    b: Operand::Constant(b),
                },
            ] if [to, a] == [slot; 2] => {
                self.host.set(slot, op.apply(value, b));
            }
            [
                Op::Alu {
                    op: op @ AluOp::RotateRight,
                    to,
                    a,
                    b,
                },
            ] if b == Operand::Slot(slot) => {
                self.host.set(slot, value);
                self.host.alu(op, to, a, value.into(), None);
            }
            [ref before @ .., Op::Jump(jump)] if jump.base == slot => {
                second.jump_target(Some((slot, value)))?;
                let is_unseen = rest[0].ops.len() == 1 && before.is_empty();
                if !is_unseen || jump.link.is_none_or(|(link, _)| link != slot) {
                    self.instruction(rest);
                }
                self.ops(before, &rest[1..]);
                self.direct_jump(&jump, value);
            }
            _ => return None,
        }
        Some(2)
    }

    /// Registers are saved and restored in runs, and the stack is in RAM: one check does for a run.
    fn stack_run(&mut self, rest: &[Instruction]) -> Option<usize> {
        let stack = self.convention.stack_pointer;
        let on_stack = |this: &Instruction| match *this.ops {
            [Op::Load(it)] if it.base == stack && it.slot != stack => Some((it, false)),
            [Op::Store(it)] if it.base == stack => Some((it, true)),
            _ => None,
        };
        let (first, stores) = on_stack(&rest[0])?;
        let (mut footprint, mut count) = (Footprint::of(&first), 1);
        while let Some((next, _)) = rest
            .get(count)
            .and_then(on_stack)
            .filter(|it| it.1 == stores)
            && let Some(both) = join(footprint, Footprint::of(&next))
        {
            (footprint, count) = (both, count + 1);
        }
        let run = rest[..count].iter().filter_map(on_stack).map(|it| it.0);
        let exit = self.return_before(rest, true);
        self.find_in_ram(footprint, None, exit);
        match stores {
            true => self.host.store(footprint, run, exit),
            false => self.host.load(footprint, run),
        }
        Some(count)
    }

    fn instruction(&mut self, rest: &[Instruction]) -> usize {
        self.ops(rest[0].ops, rest);
        1
    }

    /// Writes ops of the first of the `rest` of a block.
    fn ops(&mut self, ops: &[Op], rest: &[Instruction]) {
        let mut label = None;
        let mut exit =
            |emitter: &mut Self| *label.get_or_insert_with(|| emitter.return_before(rest, true));
        for (index, &op) in ops.iter().enumerate() {
            match op {
                Op::Alu {
                    op,
                    to,
                    a: Slot::ZERO,
                    b: Operand::Constant(b),
                } => self.host.set(to, op.apply(0, b)),
                Op::Alu { op, to, a, b } => {
                    let reader = sole_reader(to, &ops[index + 1..]);
                    self.host.alu(op, to, a, b, reader);
                }
                Op::ShiftPair { to, high, low, by } => self.host.shift_pair(to, high, low, by),
                Op::MoveIf(test, to, from) => self.host.move_if(test, to, from),
                Op::Call(call) => self.call(call),
                Op::Load(load) if load.base == Slot::ZERO => {
                    if let Some(distance) = self.layout.distance(load.offset, load.width.size()) {
                        self.host.set_distance(distance);
                        self.host.load(Footprint::of(&load), [load]);
                    } else {
                        let exit = exit(self);
                        match self.layout.place_in_page(load.offset, load.width.size()) {
                            Some(place) => self.host.load_from_known_page(load, place, exit),
                            None => self.host.jump(exit),
                        }
                    }
                }
                Op::Load(load) => {
                    let (exit, after) = (exit(self), self.host.asm.new_dynamic_label());
                    self.find_in_ram(Footprint::of(&load), Some((load, after)), exit);
                    self.host.load(Footprint::of(&load), [load]);
                    self.host.join(after);
                }
                Op::Store(store) => {
                    let exit = exit(self);
                    self.find_in_ram(Footprint::of(&store), None, exit);
                    self.host.store(Footprint::of(&store), [store], exit);
                }
                Op::ReadBank(to, index) => self.host.read_bank(to, index),
                Op::WriteBank(index, from) => self.host.write_bank(index, from),
                Op::Branch(test, pc) => {
                    let taken = self.label_of(pc);
                    let taken = taken.unwrap_or_else(|| self.later(Cold::Dispatch { pc }));
                    self.host.branch(test, taken);
                }
                Op::Jump(jump) if jump.base == Slot::ZERO => self.direct_jump(&jump, 0),
                Op::Jump(jump) => self.host.dispatch_indirect(&jump),
                Op::ExitIf(test) => {
                    let exit = exit(self);
                    self.host.branch(test, exit);
                }
                Op::Exit | Op::ReadSystemRegister(..) => {
                    unreachable!("such an instruction is left to the interpreter")
                }
            }
        }
    }

    fn call(&mut self, call: Call) {
        let Some(op) = call.shortcut.filter(|&op| Backend::has_shortcut(op)) else {
            return self.host.call(call);
        };
        let after = self.host.asm.new_dynamic_label();
        let other = self.later(Cold::Call { call, after });
        for &test in self.convention.unusual_floats {
            self.host.branch(test, other);
        }
        self.host.float(op, call, other);
        self.host.join(after);
    }

    /// Goes on if the bytes are in a direct region.
    fn find_in_ram(
        &mut self,
        footprint: Footprint,
        from_page: Option<(Transfer, DynamicLabel)>,
        exit: DynamicLabel,
    ) {
        let has_others = self.layout.secondary().next().is_some();
        let in_ram = has_others.then(|| self.host.asm.new_dynamic_label());
        let outside = match has_others || from_page.is_some() {
            true => self.later(Cold::OutsideMain {
                size: footprint.size,
                in_ram,
                from_page,
                exit,
            }),
            false => exit,
        };
        self.host.try_main_region(footprint, outside);
        if let Some(label) = in_ram {
            self.host.asm.dynamic_label(label);
        }
    }

    fn direct_jump(&mut self, jump: &Jump, base: u32) {
        if let Some((slot, address)) = jump.link {
            self.host.set(slot, address);
        }
        self.go_to(jump.target(base));
    }

    fn label_of(&self, pc: u32) -> Option<DynamicLabel> {
        self.labels[self.index_of(pc)?]
    }

    fn go_to(&mut self, pc: u32) {
        match self.label_of(pc) {
            Some(label) => self.host.jump(label),
            None => self.host.dispatch(pc),
        }
    }

    /// Where to go if the `rest` of a block, which has been paid for, is not run after all.
    fn return_before(&mut self, rest: &[Instruction], needs_interpreter: bool) -> DynamicLabel {
        self.later(Cold::Return {
            refund: rest.len() as u32,
            pc: rest[0].pc,
            needs_interpreter,
        })
    }

    fn later(&mut self, code: Cold) -> DynamicLabel {
        let label = self.host.asm.new_dynamic_label();
        self.cold.push((label, code));
        label
    }

    fn cold_code(&mut self) {
        for (label, code) in std::mem::take(&mut self.cold) {
            self.host.asm.dynamic_label(label);
            match code {
                Cold::Return {
                    refund,
                    pc,
                    needs_interpreter,
                } => self.host.leave(refund, pc, needs_interpreter),
                Cold::Dispatch { pc } => self.host.dispatch(pc),
                Cold::Call { call, after } => {
                    self.host.call(call);
                    self.host.jump(after);
                }
                Cold::CheckedEntry {
                    entry,
                    check,
                    exit,
                    code,
                } => {
                    self.entries[entry].offset = self.host.asm.offset().0 as u32;
                    self.host.branch(check, exit);
                    self.host.jump(code);
                }
                Cold::OutsideMain {
                    size,
                    in_ram,
                    from_page,
                    exit,
                } => {
                    for (region, in_ram) in self.layout.secondary().zip(in_ram.into_iter().cycle())
                    {
                        self.host.try_region(region, size, in_ram);
                    }
                    if let Some((load, _)) = from_page {
                        self.host.load_from_page(load, exit);
                    }
                    self.host.jump(from_page.map_or(exit, |(_, after)| after));
                }
            }
        }
    }
}

/// The first of the `rest` of an instruction, if `slot` is a temporary that only this reads.
fn sole_reader(slot: Slot, rest: &[Op]) -> Option<&Op> {
    let (reader, later) = rest.split_first().filter(|_| slot.is_temporary())?;
    let uses = |op: &&Op| (op.reads() | op.writes()).contains(slot);
    let is_read_later = (later.iter().find(uses)).is_some_and(|op| op.reads().contains(slot));
    (reader.writes().contains(slot) || !is_read_later).then_some(reader)
}

/// The bytes of both and those between, if one check can cover them.
fn join(a: Footprint, b: Footprint) -> Option<Footprint> {
    let b_start = i64::from(b.offset.wrapping_sub(a.offset) as i32);
    let (start, end) = (
        b_start.min(0),
        (b_start + i64::from(b.size)).max(a.size.into()),
    );
    (end - start <= MAX_ACCESS_SPAN.into()).then_some(Footprint {
        base: a.base,
        offset: a.offset.wrapping_add(start as u32),
        size: (end - start) as u32,
    })
}
