//! Skipping changes nothing, and the usual waits are skipped almost whole.

use super::generator::{ARITHMETIC, BRANCHES, pick};
use super::*;
use crate::idle::Attempt;
use crate::testing::CycleCounter;

const CYCLES: u64 = 500_000;
/// As a chip would ask for.
const LONGEST_ITERATION: u64 = 200;

/// Runs so many cycles, and tries to skip after every `gap`. Returns how many it has skipped.
fn run(Chip { cpu, memory, .. }: &mut Chip, end: u64, gap: u64) -> u64 {
    let (mut now, mut skipped) = (0, 0);
    while now < end {
        let next_try = end.min(now + gap);
        while now < next_try {
            let (ran, exit) = cpu.run(memory, next_try - now);
            now += ran;
            if exit != Exit::BudgetSpent {
                assert!(matches!(exit, Exit::Access(Access::SystemRegister { .. })));
                cpu.complete(now as u32);
                now += 1;
            }
        }
        let left = end - now;
        let skip = cpu.skip_idle_loop(
            memory,
            &CycleCounter(now),
            &mut Attempt::new(1..=LONGEST_ITERATION, left),
        );
        let cycles = skip.map_or(0, |skip| skip.cycles);
        (now, skipped) = (now + cycles, skipped + cycles);
    }
    skipped
}

/// After the wait, the program notes the time in `a7`, which this returns.
fn assert_skipped(wait: impl FnOnce(&mut Assembler)) -> u32 {
    let mut expected = Chip::running(Model::Lx7, |code| {
        wait(code);
        code.all([rsr(7, sr::CCOUNT), NOP, j(-7_i32 as u32)]);
    });
    let start = expected.clone();
    run(&mut expected, CYCLES, CYCLES);
    for gap in [97, 101, 103] {
        let mut actual = start.clone();
        let skipped = run(&mut actual, CYCLES, gap);
        assert_eq!(actual.state(), expected.state());
        assert!(actual.memory.ram() == expected.memory.ram());
        assert!(skipped > CYCLES - 2000, "{skipped}");
    }
    expected.cpu.register(7)
}

#[test]
fn an_endless_loop_of_calls_is_skipped_even_if_the_windows_overflow() {
    for depth in 1..=8 {
        assert_skipped(|code| {
            let empty = code.nested_calls(1, |_| {})[0];
            let counts = code.nested_calls(depth, |code| {
                code.constant(8, DATA);
                code.all([rri8(L32I, 9, 8, 0), addi(9, 9, 1), rri8(S32I, 9, 8, 0)]);
            });
            let start = code.pc;
            code.call(1 + depth as u32 % 3, empty);
            code.call(2, counts[depth - 1]);
            code.back(j, start);
        });
    }
}

#[test]
fn a_delay_on_the_cycle_counter_is_skipped_and_ends_on_time() {
    let ended = assert_skipped(|code| {
        let now = code.nested_calls(1, |code| code.one(rsr(2, sr::CCOUNT)))[0];
        code.constant(3, 100_000);
        code.one(rsr(4, sr::CCOUNT));
        let start = code.pc;
        code.call(2, now);
        code.one(rrr(SUB, 10, 10, 4));
        code.back(short(rri8(BLTU, 3, 10, 0)), start);
    });
    assert!((100_000..100_020).contains(&ended), "{ended}");
}

#[test]
fn a_zero_overhead_loop_is_skipped_and_ends_on_time() {
    let ended = assert_skipped(|code| {
        code.constant(3, 100_000);
        code.forward(short(rrr(LOOP, 0, 3, 0)), |code| {
            code.all([NOP, addi(4, 4, 3)])
        });
    });
    assert_eq!(ended, 200_002);
}

#[test]
fn a_spin_on_a_lock_is_skipped_even_in_a_critical_section() {
    assert_skipped(|code| {
        code.constant(3, DATA);
        code.all([movi(5, 1), rri8(S32I, 5, 3, 0)]);
        let start = code.pc;
        code.all([
            rsil(6, 3),
            movi(4, 2),
            rri8(S32C1I, 4, 3, 0),
            wsr(6, sr::PS),
        ]);
        code.back(short(rri8(BEQ, 4, 5, 0)), start);
    });
}

/// Anything that a wait may have, on `a0` to `a7`. It writes only the last four.
fn any_instruction(code: &mut Assembler, random: &mut Random) {
    const DIVIDES: u32 = 0xc2_0000;
    let (to, from) = (4 + random.below(4), 4 + random.below(4));
    let low_registers = |bits: u32| bits & !0x880 | 0x440;
    match random.below(12) {
        0 | 1 => code.one(rsr(to, sr::CCOUNT)),
        2 | 3 => code.one(addi(to, to, random.among(&[1, -1, 4, -3]))),
        4 => code.one(rri8(random.among(&[L32I, S32I]), to, 1, random.below(2))),
        5 => code.one(rrr(0x40_0000, random.below(4), from, 0)),
        6 | 7 => {
            let branch = low_registers(pick(random, &BRANCHES[..1]));
            code.forward(short(branch), |code| code.one(addi(to, from, 1)));
        }
        _ => {
            let (opcode, free) = random.among(ARITHMETIC);
            let bits = opcode | low_registers(random.bits()) & free | to << 12;
            code.one(if opcode == DIVIDES { NOP } else { bits });
        }
    }
}

#[test]
fn random_loops_end_in_the_same_state_whether_or_not_iterations_are_skipped() {
    const LENGTH: u64 = 3000;
    let (seeds, mut skipped) = (seeds(500), 0);
    for seed in seeds.clone() {
        let mut random = Random::new(seed);
        let mut expected = Chip::running(Model::Lx7, |code| {
            let empty = code.nested_calls(2, |_| {})[1];
            (4..8).for_each(|it| {
                code.constant(it, random.value().wrapping_add(random.below(2) * 300))
            });
            let start = code.pc;
            (0..=random.below(6)).for_each(|_| any_instruction(code, &mut random));
            code.call(2, empty);
            code.back(j, start);
        });
        let mut actual = expected.clone();
        run(&mut expected, LENGTH, LENGTH);
        skipped += run(&mut actual, LENGTH, 20 + seed % 40);
        assert_eq!(actual.state(), expected.state(), "seed {seed}");
        let locals = |chip: &Chip| chip.memory.read(STACK, 8).map(Vec::from);
        assert_eq!(locals(&actual), locals(&expected), "seed {seed}");
    }
    assert!(skipped > seeds.end * LENGTH / 3, "{skipped}");
}
