//! A hart that skips idle loops against one that runs every iteration.

use super::chip::Chip;
use super::*;
use crate::idle::{Attempt, Clock, ClockSource, Effect, LatchStore, Predictor};
use crate::testing::CycleCounter;

const CYCLES: i32 = 0x802;
/// A store to the device latches its count, which is read from the two words after it.
const COUNT: i32 = 4;
const HIGH: i32 = 8;
/// The count as it runs, and a register that only keeps its value.
const RUNNING: i32 = 12;
const KEPT: i32 = 16;
/// These point at the device and into RAM; loops work with the registers from `A0` on.
const AT_DEVICE: u32 = 8;
const IN_RAM: u32 = 9;
const A0: u32 = 10;
const EDGES: [u32; 6] = [0, 1, 300, 0x7fff_ff00, 0xffff_ff00, u32::MAX];

/// The devices, at the time `now`.
#[derive(Clone, Copy, Default)]
struct Devices {
    start: u32,
    now: u64,
    /// Of the device's count, in cycles.
    tick: u64,
    counts_down: bool,
    /// How long a latch holds up the core.
    wait: u64,
    latched_at: Option<u64>,
    kept: u32,
}

impl Devices {
    fn count(&self, at: u64) -> u64 {
        let (start, ticks) = (u64::from(self.start) + (1 << 32), at / self.tick);
        if self.counts_down {
            start - ticks
        } else {
            start + ticks
        }
    }

    fn cycles(&self) -> u32 {
        self.start.wrapping_add(self.now as u32)
    }

    fn read(&self, address: u32) -> u32 {
        let latched = self.latched_at.map_or(0, |at| self.count(at));
        match (address - DEVICE) as i32 {
            COUNT => latched as u32,
            HIGH => (latched >> 32) as u32,
            RUNNING => self.count(self.now) as u32,
            _ => self.kept,
        }
    }
}

impl Predictor for Devices {
    fn cycle(&self) -> u64 {
        1
    }

    fn clock(&self, source: ClockSource) -> Option<Clock> {
        match source {
            ClockSource::SystemRegister(_) => CycleCounter(self.cycles().into()).clock(source),
            ClockSource::Register(address) if address != DEVICE + RUNNING as u32 => None,
            _ => Some(Clock {
                count: self.count(self.now),
                mask: u64::MAX,
                counts_down: self.counts_down,
                tick: Some(self.tick),
                phase: self.now % self.tick,
            }),
        }
    }

    fn load(&self, address: u32, _: u32) -> Option<u32> {
        (address != DEVICE + RUNNING as u32).then(|| self.read(address))
    }

    fn store(&self, address: u32, _: u32) -> Option<Effect> {
        let [low, high] = [COUNT, HIGH].map(|offset| DEVICE + offset as u32);
        let cycles = self.wait;
        Some(match address {
            DEVICE => Effect::Latch { low, high, cycles },
            _ => Effect::Kept,
        })
    }

    fn last_latch(&self) -> Option<LatchStore> {
        self.latched_at.map(|at| LatchStore {
            address: DEVICE,
            value: 0,
            cycles_ago: self.now - at,
        })
    }
}

#[derive(Clone)]
struct Waiter {
    machine: Chip,
    clocks: Devices,
    skipped: u64,
}

impl Waiter {
    fn new(code: &[u32], start: u32) -> Self {
        let mut machine = Chip::new(ROM, &bytes(code), 0);
        machine.cpu.slots.0[AT_DEVICE as usize] = DEVICE;
        machine.cpu.slots.0[IN_RAM as usize] = RAM;
        let clocks = Devices {
            start,
            tick: 10,
            ..Devices::default()
        };
        Self {
            machine,
            clocks,
            skipped: 0,
        }
    }

    /// Tries to skip after every `gap` cycles.
    fn run(&mut self, budget: u64, gap: u64) {
        let (Chip { cpu, memory, .. }, clocks) = (&mut self.machine, &mut self.clocks);
        let (end, mut next_try) = (clocks.now + budget, clocks.now.saturating_add(gap));
        while clocks.now < end {
            if clocks.now >= next_try {
                let skip = cpu.skip_idle_loop(
                    memory,
                    clocks,
                    &mut Attempt::new(1..=300, end - clocks.now),
                );
                let cycles = skip.map_or(0, |skip| skip.cycles);
                self.skipped += cycles;
                clocks.now += cycles;
                if let Some(latch) = skip.and_then(|skip| skip.latch) {
                    clocks.latched_at = Some(clocks.now - latch.cycles_ago);
                }
                next_try = clocks.now + gap;
            }
            let (ran, exit) = cpu.run(memory, end.min(next_try) - clocks.now);
            clocks.now += ran;
            match exit {
                Exit::BudgetSpent => continue,
                Exit::Access(Access::SystemRegister { .. }) => cpu.complete(clocks.cycles()),
                Exit::Access(Access::Load { address, .. }) => cpu.complete(clocks.read(address)),
                Exit::Access(Access::Store {
                    address: DEVICE, ..
                }) => {
                    clocks.latched_at = Some(clocks.now + 1);
                    clocks.now += clocks.wait;
                    cpu.complete(0);
                }
                Exit::Access(Access::Store { value, .. }) => {
                    clocks.kept = value;
                    cpu.complete(0);
                }
                _ => panic!("{exit:?}"),
            }
            clocks.now += 1;
        }
    }

    fn state(&self) -> (Registers, &[u8], [Option<u64>; 3]) {
        let ram = self.machine.memory.read(RAM, 128).unwrap();
        let Devices {
            now,
            latched_at,
            kept,
            ..
        } = self.clocks;
        (
            self.machine.cpu.snapshot(),
            ram,
            [Some(now), latched_at, Some(kept.into())],
        )
    }
}

/// Any instruction that a wait may have, but for a jump. A branch passes over the next one.
fn instruction() -> impl Strategy<Value = u32> {
    let registers = [A0..A0 + 6, A0..A0 + 6, A0..A0 + 6];
    let small = select(&[0, 0, 1, -1, 4, -3, 28, 255, -256][..]);
    (0..23, registers, 0..8_u32, small).prop_map(|(choice, [rd, rs1, rs2], funct3, small)| {
        let word = 4 * (rs1 as i32 % 3);
        match choice {
            0 | 1 => read_csr(CYCLES, rd),
            2 => s_type(0, 0, AT_DEVICE, 2),
            3 | 4 => i_type(COUNT, AT_DEVICE, 2, rd, LOAD),
            5 => i_type(word, IN_RAM, 2, rd, LOAD),
            6 => s_type(word, rs2, IN_RAM, 2),
            7 => i_type(word + 2, IN_RAM, funct3 & 5, rd, LOAD),
            8 => s_type(word + 2, rs2, IN_RAM, funct3 % 2),
            9 => i_type(small, rd, 0, rd, OP_IMM),
            10 => i_type(small, rs1, 0, rd, OP_IMM),
            11 if funct3 % 4 == 1 => i_type(small & 0x1f, rs1, funct3, rd, OP_IMM),
            11 => i_type(small, rs1, funct3, rd, OP_IMM),
            12 => r_type(0, rs2, rs1, funct3, rd, OP),
            13 => r_type(1, rs2, rs1, funct3, rd, OP),
            14 => r_type(0x20, rs2, rs1, 5 * (funct3 % 2), rd, OP),
            15 => i_type(MSTATUS, 8, 6 + funct3 % 2, rd, SYSTEM),
            16 => i_type([HIGH, RUNNING][funct3 as usize % 2], AT_DEVICE, 2, rd, LOAD),
            17 => i_type(KEPT, AT_DEVICE, 2, rd, LOAD),
            18 => s_type(KEPT, rs2, AT_DEVICE, 2),
            _ => b_type(8, rs2, rs1, [0, 1, 4, 5, 6, 7][funct3 as usize % 6]),
        }
    })
}

fn word() -> impl Strategy<Value = u32> + Clone {
    (select(&EDGES[..]), 0..700_u32)
        .prop_map(|(edge, more)| edge.wrapping_add(more / 3 * (more % 3)))
}

#[test]
fn random_loops_end_in_the_same_state_whether_or_not_turns_are_skipped() {
    const BUDGETS: [u64; 4] = [700, 40, 2000, 900];
    let (cases, skipped) = (6000, std::cell::Cell::new(0));
    let values = vec(word(), 7);
    let device = (
        select(&[1, 3, 10, 64][..]),
        any::<bool>(),
        select(&[0, 10][..]),
    );
    proptest!(seeded(cases), |(mut code in vec(instruction(), 1..9), values in values, gap in 5..60_u64, device in device)| {
        code.push(NOP);
        code.push(j_type(-4 * code.len() as i32, 0));
        let mut expected = Waiter::new(&code, values[6]);
        expected.machine.cpu.slots.0[A0 as usize..][..6].copy_from_slice(&values[..6]);
        (expected.clocks.tick, expected.clocks.counts_down, expected.clocks.wait) = device;
        let mut actual = expected.clone();
        for (round, budget) in BUDGETS.into_iter().enumerate() {
            // As an interrupt might, so that a loop is met again with other values.
            for waiter in [&mut expected, &mut actual].into_iter().filter(|_| round > 1) {
                waiter.machine.cpu.slots.0[A0 as usize + (gap as usize + round) % 6] = values[round];
            }
            expected.run(budget, u64::MAX);
            actual.run(budget, gap);
            prop_assert_eq!(actual.state(), expected.state());
        }
        skipped.set(skipped.get() + actual.skipped);
    });
    let all = u64::from(cases) * BUDGETS.iter().sum::<u64>();
    assert!(skipped.get() > all / 3, "{skipped:?} of {all}");
}

#[test]
fn a_loop_that_is_rewritten_is_read_anew() {
    let counts_by = |step| bytes(&[i_type(step, A0, 0, A0, OP_IMM), j_type(-4, 0)]);
    let mut waiter = Waiter::new(&[], 0);
    let Chip { cpu, memory, .. } = &mut waiter.machine;
    cpu.set_pc(RAM);
    for (step, total) in [(1, 500), (2, 1500)] {
        memory.write(RAM, &counts_by(step));
        assert!(
            cpu.skip_idle_loop(memory, &waiter.clocks, &mut Attempt::new(2..=2, 1000))
                .is_some()
        );
        assert_eq!(cpu.register(A0 as usize), total);
    }
}

#[test]
fn the_usual_idle_loops_are_skipped_almost_whole_and_end_on_time() {
    const LIMIT: u32 = A0 + 1;
    let latch = s_type(0, 0, AT_DEVICE, 2);
    let count = |rd| i_type(COUNT, AT_DEVICE, 2, rd, LOAD);
    let below_limit = |back| b_type(back, LIMIT, A0, 6);
    let waits: [&[u32]; 6] = [
        // A count that goes round through a second register.
        &[
            i_type(1, A0 + 2, 0, A0, OP_IMM),
            s_type(0, A0 + 2, IN_RAM, 2),
            i_type(0, A0, 0, A0 + 2, OP_IMM),
            below_limit(-12),
        ],
        &[read_csr(CYCLES, A0), below_limit(-4)],
        &[i_type(-1, LIMIT, 0, LIMIT, OP_IMM), b_type(-4, 0, LIMIT, 1)],
        // A counter on the stack, as without optimisation.
        &[
            i_type(0, IN_RAM, 2, A0, LOAD),
            i_type(1, A0, 0, A0, OP_IMM),
            s_type(0, A0, IN_RAM, 2),
            below_limit(-12),
        ],
        // Divides the count, and takes the rest too.
        &[
            latch,
            count(A0),
            i_type(7, 0, 0, A0 + 2, OP_IMM),
            r_type(1, A0 + 2, A0, 7, A0 + 3, OP),
            r_type(1, A0 + 2, A0, 5, A0, OP),
            i_type(6, A0, 1, A0, OP_IMM),
            r_type(0, A0 + 3, A0, 6, A0, OP),
            below_limit(-28),
        ],
        // Reads until two readings agree, and then scales.
        &[
            latch,
            count(A0 + 2),
            count(A0),
            b_type(-8, A0, A0 + 2, 1),
            i_type(3, A0, 1, A0, OP_IMM),
            below_limit(-20),
        ],
    ];
    for wait in waits {
        // Afterwards it notes the time, and stays.
        let end = [read_csr(CYCLES, A0 + 5), NOP, j_type(-4, 0)];
        let mut expected = Waiter::new(&[wait, &end].concat(), 0);
        expected.machine.memory.write(RAM, &[0; 4]);
        expected.machine.cpu.slots.0[LIMIT as usize] = 100_000;
        let mut actual = expected.clone();
        expected.run(500_000, u64::MAX);
        actual.run(500_000, 39);
        assert_eq!(actual.state(), expected.state());
        assert!(actual.machine.cpu.slots.0[A0 as usize + 5] >= 100_000);
        assert!(actual.skipped > 499_000, "{wait:x?}: {}", actual.skipped);
    }
}

#[test]
fn a_loop_with_a_delay_inside_is_skipped_whole() {
    let code = [
        i_type(KEPT, AT_DEVICE, 2, A0 + 4, LOAD),
        read_csr(CYCLES, A0 + 2),
        read_csr(CYCLES, A0),
        r_type(0x20, A0 + 2, A0, 0, A0 + 3, OP),
        i_type(100, A0 + 3, 3, A0 + 3, OP_IMM),
        b_type(-12, 0, A0 + 3, 1),
        i_type(1, A0 + 1, 0, A0 + 1, OP_IMM),
        b_type(-28, 0, A0 + 4, 0),
    ];
    const PERIOD: u64 = 2 + 26 * 4 + 2;
    let mut expected = Waiter::new(&code, u32::MAX - 5000);
    let mut actual = expected.clone();
    expected.run(1000 * PERIOD, u64::MAX);
    actual.run(1000 * PERIOD, PERIOD);
    assert_eq!(actual.state(), expected.state());
    assert_eq!(actual.machine.cpu.register(A0 as usize + 1), 1000);
    assert_eq!(actual.skipped, 999 * PERIOD);
}
