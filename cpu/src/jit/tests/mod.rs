//! The back end against an evaluator of the IR, on programs of no real instruction set.

mod evaluator;
mod generator;

use std::collections::BTreeMap;

use super::ir::*;
use super::{CodeCache, Convention, HAS_BACKEND, Translator};
use crate::memory::fixture::*;
use crate::memory::{GuestMemory, Span};
use crate::testing::*;
use evaluator::evaluate;

/// By address: an instruction's ops, and the address after it.
type Program = BTreeMap<u32, (Vec<Op>, u32)>;

const STACK_POINTER: Slot = Slot(7);
/// The last two have registers only on AArch64.
#[rustfmt::skip]
const PINNED: [Slot; 12] = [
    STACK_POINTER, Slot(1), Slot(2), Slot(3), Slot(4), Slot(5), Slot(6), Slot(8), Slot(9), Slot(100),
    Slot(10), Slot(11),
];
static CACHE: CodeCache = CodeCache::new(Convention {
    pinned: &PINNED,
    stack_pointer: STACK_POINTER,
    modes: &[FLAGS],
    routines: &ROUTINES,
    helpers: &HELPERS,
    unusual_floats: &[UNUSUAL],
});
const HELPERS: [Helper; 2] = [
    |_, constant, a, b| (constant ^ a).rotate_left(3).wrapping_sub(b),
    |slots, constant, a, _| std::mem::replace(&mut slots[Slot(31)], constant ^ a),
];
/// It tries the instruction again, until it exits.
const ROUTINES: [Routine; 1] = [|ops| {
    let (count, base) = (Slot(6), Slot::TRAPPED_AT);
    ops.extend([
        Op::ExitIf(Test::new(count, Condition::NoBits, 3)),
        Op::alu(AluOp::Add, count, count, 1),
        Op::Jump(Jump {
            base,
            offset: 0,
            clear: 0,
            link: None,
        }),
    ]);
}];
const UNUSUAL: Test = Test {
    condition: Condition::NoBits,
    a: Slot(32),
    b: Operand::Constant(0x33),
};
/// Many instructions start with a check of this.
const FLAGS: Slot = Slot(20);

#[rustfmt::skip]
const FLOAT_OPS: [FloatOp; 12] = {
    use FloatOp::*;
    [
        Add, Sub, Mul, Div, MulAdd, MulSub, FromInteger(0), FromInteger(15), Truncate, Equal, Less,
        LessOrEqual,
    ]
};

const CONDITIONS: [Condition; 8] = {
    use Condition::*;
    [
        Equal,
        NotEqual,
        Less,
        NotLess,
        LessSigned,
        NotLessSigned,
        AnyBits,
        NoBits,
    ]
};

#[derive(Clone)]
struct State {
    pc: u32,
    slots: Slots,
    memory: GuestMemory,
}

/// Runs a program as host code, and on the evaluator beside it.
struct Pair {
    program: Program,
    translator: Translator,
    actual: State,
    expected: State,
}

impl Pair {
    fn new(program: Program, mut state: State) -> Self {
        state.pc = *program.keys().next().unwrap();
        let mut translator = Translator::new(&CACHE);
        translator.threshold = 1;
        Self {
            program,
            translator,
            actual: state.clone(),
            expected: state,
        }
    }

    /// One run of host code. Returns whether it ended at an exit, or `None` if none could run.
    fn run(&mut self, budget: u64, context: &dyn std::fmt::Debug) -> Option<bool> {
        let (program, State { pc, slots, memory }) = (&self.program, &mut self.actual);
        if !self.translator.is_ready(*pc) {
            self.translator.prepare(*pc, slots, memory, &|_, pc, ops| {
                let (lowered, next) = program.get(&pc)?;
                ops.extend(lowered);
                Some(*next)
            });
        }
        let mut left = budget;
        let exit = self.translator.run(*pc, slots, memory, &mut left)?;
        *pc = exit.pc;
        for _ in left..budget {
            let ran = evaluate(program, &mut self.expected);
            assert!(
                ran.is_some(),
                "{context:?}: it should have exited at {:#x}",
                self.expected.pc
            );
        }
        let lasting = ..usize::from(Slot::TEMPORARIES[0].0);
        assert_eq!(*pc, self.expected.pc, "{context:?}");
        assert_eq!(
            slots.0[lasting], self.expected.slots.0[lasting],
            "{context:?}"
        );
        assert!(
            memory.ram() == self.expected.memory.ram(),
            "{context:?}: RAM"
        );
        Some(exit.needs_interpreter)
    }

    /// Whether the next instruction has a reason to exit. Host code checks a run on the stack as
    /// one, and looks at the marks of one word more than it stores to. Where it is entered, it
    /// makes the checks of the instructions before.
    fn may_exit(&self) -> bool {
        let State { pc, slots, memory } = &self.expected;
        let is_near_trouble = |op: &Op| match op {
            Op::Load(it) | Op::Store(it) if it.base == STACK_POINTER => true,
            Op::TrapIf(..) => true,
            Op::Store(it) => {
                let start = memory.locate_direct(slots[it.base].wrapping_add(it.offset), 1);
                start.is_some_and(|start| memory.is_marked(start + 4))
            }
            _ => false,
        };
        self.program[pc].0.iter().any(is_near_trouble)
            || slots[FLAGS] & generator::CHECKED != 0
            || evaluate(&self.program, &mut self.expected.clone()).is_none()
    }

    fn set(&mut self, change: impl Fn(&mut State)) {
        change(&mut self.actual);
        change(&mut self.expected);
    }
}

/// Returns how many instructions ran as host code.
fn compare(seed: u64) -> u64 {
    let mut random = Random::new(seed);
    let mut memory = noisy_memory(seed);
    if random.below(3) == 0 {
        memory.map_ram(&MAP.ram[..2]);
    }
    let guarded = [RAM + 0x240, LOW_RAM + 0x80, HIGH_RAM + 0x80]
        .map(|at| Span::new(at + random.below(32), 1));
    memory.guard_stores(0, &guarded);
    let (program, slots) = (
        generator::program(&mut random),
        generator::slots(&mut random),
    );
    let addresses: Vec<u32> = program.keys().copied().collect();
    let mut pair = Pair::new(
        program,
        State {
            pc: 0,
            slots,
            memory,
        },
    );
    for round in 0..80 {
        let budget = random.among(&[3, 30, 300, 600]);
        let exited = pair.run(random.below(budget).into(), &(seed, round));
        assert!(
            exited != Some(true) || pair.may_exit(),
            "seed {seed}, round {round}: needless exit"
        );
        // In place of an interpreter, this passes over the instruction.
        let next = pair.program.get(&pair.actual.pc).map(|(_, next)| *next);
        let next = next.filter(|next| addresses.contains(next) && random.below(4) != 0);
        let next = next.unwrap_or_else(|| random.among(&addresses));
        pair.set(|state| state.pc = next);
        if random.below(8) == 0 {
            let (pc, seed) = (addresses[0], random.bits().into());
            pair.set(|state| {
                state.pc = pc;
                generator::point(&mut state.slots, &mut Random::new(seed));
            });
        }
    }
    pair.translator.ran
}

#[test]
fn random_programs_run_as_on_the_evaluator() {
    let seeds = seeds(6000);
    let ran: u64 = seeds.clone().map(compare).sum();
    println!(
        "{ran} instructions in {} programs ran as host code",
        seeds.end
    );
    assert!(!HAS_BACKEND || ran > 200 * seeds.end);
}

/// Runs one op on every pair of edge values.
fn check_on_edges(op: Op, a: Slot, b: Operand) {
    let program = Program::from([(1, (vec![op], 4))]);
    let (slots, memory) = (Slots::default(), noisy_memory(0));
    let mut pair = Pair::new(
        program,
        State {
            pc: 0,
            slots,
            memory,
        },
    );
    let seconds: Vec<_> = match b {
        Operand::Slot(b) => EDGE_VALUES.map(|value| (b, value)).into(),
        Operand::Constant(_) => vec![(Slot::ZERO, 0)],
    };
    for first in EDGE_VALUES.map(|value| (a, value)) {
        for &second in &seconds {
            pair.set(|state| {
                state.pc = 1;
                for (slot, value) in [first, second, (Slot::ZERO, 0)] {
                    state.slots[slot] = value;
                }
            });
            assert_eq!(
                pair.run(1, &(op, first, second)),
                HAS_BACKEND.then_some(false)
            );
        }
    }
}

#[test]
fn every_operation_and_test_is_right_on_every_edge_wherever_its_slots_live() {
    // Slot 5 is in the register that x86-64 divides with.
    let homes = [1, 5, 20, 200].map(Slot);
    let readable = || homes.into_iter().chain([Slot::ZERO]);
    for a in readable() {
        for b in readable()
            .map(Operand::Slot)
            .chain(EDGE_VALUES.map(Operand::Constant))
        {
            for (op, to) in AluOp::ALL
                .into_iter()
                .flat_map(|op| homes.map(|to| (op, to)))
            {
                check_on_edges(Op::Alu { op, to, a, b }, a, b);
            }
            for condition in CONDITIONS {
                let test = Test { condition, a, b };
                check_on_edges(Op::Branch(test, 9), a, b);
                check_on_edges(Op::MoveIf(test, Slot(1), Slot(20)), a, b);
                check_on_edges(Op::MoveIf(test, Slot(200), Slot(5)), a, b);
            }
        }
    }
}

#[test]
fn every_short_cut_for_floats_has_a_result_just_where_it_is_defined() {
    let edges = [
        0.0,
        1e-45,
        f32::MIN_POSITIVE,
        0.5,
        1.0,
        3.3,
        2147483648.0,
        f32::MAX,
    ];
    let near = edges.map(|it| [it.next_down(), it, it.next_up()]);
    let all = near.as_flattened().iter().chain(&[f32::NAN]);
    let values = Vec::from_iter(all.flat_map(|it| [it.to_bits(), (-it).to_bits()]));
    let mut random = Random::new(0);
    for (op, homes) in FLOAT_OPS
        .into_iter()
        .flat_map(|op| [(op, [1, 2, 3]), (op, [33, 34, 35])])
    {
        let [to, a, b] = homes.map(Slot);
        let call = Call {
            helper: 0,
            constant: 7,
            to,
            a,
            b,
            shortcut: Some(op),
        };
        let (slots, memory) = (Slots::default(), noisy_memory(0));
        let program = Program::from([(1, (vec![Op::Call(call)], 4))]);
        let mut pair = Pair::new(
            program,
            State {
                pc: 0,
                slots,
                memory,
            },
        );
        for (&first, &second) in values
            .iter()
            .flat_map(|a| values.iter().map(move |b| (a, b)))
        {
            let (third, is_usual) = (random.among(&values), random.below(16) != 0);
            pair.set(|State { pc, slots, .. }| {
                (*pc, slots[UNUSUAL.a]) = (1, is_usual.into());
                (slots[a], slots[b], slots[to]) = (first, second, third);
            });
            pair.run(1, &(op, first, second, third));
        }
    }
}

#[test]
fn host_code_does_not_run_on_a_memory_whose_code_or_layout_has_changed() {
    let load = Transfer {
        slot: Slot(1),
        base: Slot::ZERO,
        offset: HIGH_RAM,
        width: Width::U32,
    };
    let (slots, memory) = (Slots::default(), noisy_memory(0));
    let mut pair = Pair::new(
        Program::from([(1, (vec![Op::Load(load)], 4))]),
        State {
            pc: 0,
            slots,
            memory,
        },
    );
    assert_eq!(pair.run(1, &"before"), HAS_BACKEND.then_some(false));
    pair.set(|state| {
        state.pc = 1;
        state.memory.map_ram(&MAP.ram[..1]);
    });
    assert_eq!(pair.run(1, &"stale"), None);
    pair.translator.clear();
    assert_eq!(pair.run(1, &"after"), HAS_BACKEND.then_some(true));
}
