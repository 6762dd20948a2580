//! Passes the registers around along a long run of arithmetic, such as a cipher's round, which uses
//! more slots than there are registers. The slot that is needed last gives way.

use super::Step;
use crate::jit::ir::{Op, Slot, SlotSet};

/// A shorter run cannot make up for putting the registers back at its end.
const MIN_RUN: usize = 24;
/// For a value that is overwritten before any step reads it.
const NEVER: usize = usize::MAX;

#[derive(Clone, Copy)]
pub enum Move {
    Save(Slot),
    Restore(Slot),
    /// Of their homes, not of their values.
    Exchange(Slot, Slot),
}

/// Each move, with the index of the step that it precedes. Wherever code may leave the block, the
/// slots in `usual` have their registers.
pub fn plan(steps: &[Step], usual: &[Slot], unfit: SlotSet) -> Vec<(usize, Move)> {
    let is_simple = |step: &Step| {
        !step.may_leave() && !matches!(step.op, Op::Call(_) | Op::ReadBank(..) | Op::WriteBank(..))
    };
    let (mut moves, mut start) = (Vec::new(), 0);
    for run in steps.split(|step| !is_simple(step)) {
        if run.len() >= MIN_RUN {
            let found = Allocator::new(run, usual, unfit).allocate(run);
            moves.extend(found.into_iter().map(|(at, it)| (start + at, it)));
        }
        start += run.len() + 1;
    }
    moves
}

/// A step's use of a slot.
#[derive(Clone, Copy)]
struct Use {
    step: usize,
    slot: Slot,
    /// The step that next reads it, or the end of the run.
    next: usize,
}

struct Allocator<'a> {
    usual: &'a [Slot],
    /// By register, as in `usual`.
    residents: Vec<Slot>,
    /// Those whose memory is up to date.
    clean: SlotSet,
    uses: Vec<Use>,
    next_read: [usize; 256],
    moves: Vec<(usize, Move)>,
    /// How many fewer loads and stores there are than without moves.
    gain: isize,
}

impl<'a> Allocator<'a> {
    fn new(run: &[Step], usual: &'a [Slot], unfit: SlotSet) -> Self {
        let (mut next_read, mut uses) = ([run.len(); _], Vec::new());
        for (step, Step { op, .. }) in run.iter().enumerate().rev() {
            let reads = op.reads();
            for slot in ((reads | op.writes()) - unfit).iter() {
                let now = if reads.contains(slot) { step } else { NEVER };
                let next = std::mem::replace(&mut next_read[usize::from(slot.0)], now);
                uses.push(Use { step, slot, next });
            }
        }
        uses.reverse();
        let (residents, clean, moves) = (usual.to_vec(), SlotSet::EMPTY, Vec::new());
        Self {
            usual,
            residents,
            clean,
            uses,
            next_read,
            moves,
            gain: 0,
        }
    }

    /// No moves, unless they pay.
    fn allocate(mut self, run: &[Step]) -> Vec<(usize, Move)> {
        for uses in std::mem::take(&mut self.uses).chunk_by(|a, b| a.step == b.step) {
            let op = run[uses[0].step].op;
            let (reads, writes) = (op.reads(), op.writes());
            for &this in uses {
                if !self.residents.contains(&this.slot) {
                    self.admit(this, reads, reads | writes, run.len());
                }
                let count = isize::from(reads.contains(this.slot))
                    + isize::from(writes.contains(this.slot));
                let [is, was] =
                    [&self.residents, self.usual].map(|it| isize::from(it.contains(&this.slot)));
                self.gain += count * (is - was);
                self.next_read[usize::from(this.slot.0)] = this.next;
            }
            self.clean = self.clean - writes;
        }
        self.put_back(run.len());
        if self.gain > 0 {
            self.moves
        } else {
            Vec::new()
        }
    }

    fn admit(&mut self, Use { step, slot, next }: Use, reads: SlotSet, busy: SlotSet, end: usize) {
        let needed_at = |register: usize| self.next_read[usize::from(self.residents[register].0)];
        let is_free = |&register: &usize| !busy.contains(self.residents[register]);
        let own = self.usual.iter().position(|&it| it == slot);
        let own = own.filter(|it| is_free(it) && needed_at(*it) >= end && next != NEVER);
        let last = (0..self.residents.len())
            .filter(is_free)
            .max_by_key(|&it| needed_at(it));
        let Some(register) = own.or(last.filter(|&it| next < needed_at(it).min(end))) else {
            return;
        };
        let (old, is_live) = (self.residents[register], needed_at(register) != NEVER);
        if is_live && !self.clean.contains(old) {
            self.add(step, Move::Save(old));
        }
        self.exchange(step, register, slot);
        if reads.contains(slot) {
            self.add(step, Move::Restore(slot));
            self.clean = self.clean.with(slot);
        }
    }

    fn put_back(&mut self, end: usize) {
        let misplaced = Vec::from_iter(
            (0..self.usual.len()).filter(|&it| self.residents[it] != self.usual[it]),
        );
        for &register in &misplaced {
            if !self.clean.contains(self.residents[register]) {
                self.add(end, Move::Save(self.residents[register]));
            }
        }
        for &register in &misplaced {
            self.exchange(end, register, self.usual[register]);
            self.add(end, Move::Restore(self.usual[register]));
        }
    }

    fn exchange(&mut self, step: usize, register: usize, new: Slot) {
        let old = self.residents[register];
        if let Some(other) = self.residents.iter_mut().find(|it| **it == new) {
            *other = old;
        }
        self.residents[register] = new;
        self.moves.push((step, Move::Exchange(old, new)));
    }

    fn add(&mut self, step: usize, transfer: Move) {
        self.moves.push((step, transfer));
        self.gain -= 1;
    }
}
