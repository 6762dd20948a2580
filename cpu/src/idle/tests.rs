//! Interval arithmetic, and loops in the IR that RISC-V does not lower to. The tests of each guest
//! hold a core that skips against one that does not.

use proptest::prelude::*;
use proptest::sample::select;

use super::interval::Interval;
use super::*;
use crate::jit::ir::{AluOp, BankIndex, Condition, Slot, Test, Transfer, Width};
use crate::memory::fixture::*;
use crate::testing::*;

#[test]
fn an_interval_holds_every_result_of_what_its_operands_hold() {
    let near_edge =
        (select(&EDGE_VALUES[..]), -700..700).prop_map(|(edge, by)| edge.wrapping_add_signed(by));
    let first = prop_oneof![select(&EDGE_VALUES[..]), near_edge, any::<u32>()];
    let distance = prop_oneof![Just(0), -600..600_i64, -(1_i64 << 33)..1 << 33];
    let operand = (first, distance, 0..=16_i64).prop_map(|(first, distance, sixteenths)| {
        let value = first.wrapping_add((distance * sixteenths / 16) as u32);
        (Interval::moving(first, distance), value)
    });
    let (lefts, rights) = (operand.clone(), operand);
    proptest!(seeded(20_000), |((left, a) in lefts, (right, b) in rights)| {
        for op in AluOp::ALL {
            prop_assert!(left.calculate(op, right).contains(op.apply(a, b)), "{op:?}");
        }
        prop_assert!(left.is_below(right).ok().is_none_or(|holds| holds == (a < b)));
        let near = left.plus(right.first % 5).plus(-2_i32 as u32);
        let (difference, other) = (left.first.wrapping_sub(near.first), Interval::exactly);
        let is_below = a < a.wrapping_sub(difference);
        prop_assert!(left.is_below_by(near, other(difference)).is_none_or(|it| it == is_below));
        prop_assert!(left.is_zero().ok().is_none_or(|holds| holds == (a == 0)));
    });
}

/// The ops of the instructions at 0, 3, 6 and so on.
struct Code(Vec<Vec<Op>>);

impl Program for Code {
    fn lower(&self, _: &mut GuestMemory, pc: u32, ops: &mut Vec<Op>) -> u32 {
        ops.extend(
            self.0
                .get(pc as usize / 3)
                .map_or(&[Op::Exit][..], |ops| ops),
        );
        pc + 3
    }

    fn lower_rare(
        &self,
        _: &GuestMemory,
        _: u32,
        _: &mut dyn FnMut(Slot) -> Option<u32>,
    ) -> Option<Vec<Op>> {
        None
    }
}

const COUNT: Slot = Slot(1);
const OTHER: Slot = Slot(2);
const T: Slot = Slot::TEMPORARIES[0];

/// Tries to skip 2,000 cycles of `body` and one more instruction, which counts `COUNT` down.
fn skip(body: &[Op], slots: &mut Slots, memory: &mut GuestMemory) -> Option<Skip> {
    let count_down = vec![
        Op::alu(AluOp::Sub, COUNT, COUNT, 1),
        Op::Branch(Test::new(COUNT, Condition::NotEqual, 0), 0),
    ];
    slots[COUNT] = 5000;
    let mut candidate = Candidate {
        pc: 0,
        place: 0,
        slots,
        memory,
        program: &Code(vec![body.to_vec(), count_down]),
        predictor: &CycleCounter(0),
        is_guarded: &|_, _| false,
        is_traced: false,
    };
    Summaries::default().skip(&mut candidate, &mut Attempt::new(1..=10, 2000))
}

const WHOLE: Option<Skip> = Some(Skip {
    cycles: 2000,
    is_ending: false,
    latch: None,
});

#[test]
fn a_counter_in_the_bank_is_followed_only_while_its_index_stays() {
    let increment = |base| {
        let index = BankIndex { base, offset: 3 };
        let row = Slot(8);
        [
            Op::ReadBank(row, index),
            Op::alu(AluOp::Add, row.plus(1), row.plus(1), 2),
            Op::WriteBank(index, row),
        ]
    };
    let (mut slots, mut memory) = (Slots::default(), noisy_memory(0));
    slots[OTHER] = 14 << BankIndex::SHIFT | 5;
    assert_eq!(skip(&increment(OTHER), &mut slots, &mut memory), WHOLE);
    assert_eq!(
        [slots[COUNT], slots[Slot(Slot::BANK.start + 5)]],
        [4000, 2000]
    );
    let cycles = skip(&increment(COUNT), &mut slots, &mut memory).map_or(0, |it| it.cycles);
    assert!(cycles <= 2);
}

#[test]
fn a_counter_is_followed_in_any_direct_region_unless_it_is_marked() {
    let increment = |offset| {
        let word = Transfer {
            slot: T,
            base: Slot::ZERO,
            offset,
            width: Width::U32,
        };
        [
            Op::Load(word),
            Op::alu(AluOp::Add, T, T, 1),
            Op::Store(word),
        ]
    };
    let (mut slots, mut memory) = (Slots::default(), GuestMemory::new(MAP));
    memory.guard_stores(1, &[Span::new(LOW_RAM + 4, 4)]);
    for address in [RAM, LOW_RAM, HIGH_RAM] {
        assert_eq!(skip(&increment(address), &mut slots, &mut memory), WHOLE);
        assert_eq!(memory.load(address, 4), Some(1000));
    }
    for address in [ALIAS, LOW_RAM + 4] {
        assert_eq!(skip(&increment(address), &mut slots, &mut memory), None);
    }
}

#[test]
fn a_loop_that_may_exit_in_a_later_iteration_is_skipped_only_up_to_there() {
    let exit_at = |slot| [Op::ExitIf(Test::new(slot, Condition::Equal, 4500))];
    let (mut slots, mut memory) = (Slots::default(), noisy_memory(0));
    assert_eq!(skip(&exit_at(OTHER), &mut slots, &mut memory), WHOLE);
    assert!(
        skip(&exit_at(COUNT), &mut slots, &mut memory)
            .unwrap()
            .is_ending
    );
    assert!((4500..4505).contains(&slots[COUNT]));
}
