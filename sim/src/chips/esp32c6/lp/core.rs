//! The low-power core: a second hart, which runs from the low-power RAM at the fast clock, also
//! while the main system sleeps.
//!
//! To the chip it is a block that acts at its events. At each, it runs ahead for a turn, which ends
//! early at a store to a register or where a register may change. So what it writes to RAM can show
//! up to a turn early, and an interrupt can reach it that late.

use std::collections::BTreeMap;

use shakedown_cpu::riscv::{Hart, Model};
use shakedown_cpu::{Access, Core, Engine, Exception, Exit, RegisterWrite, Trap};

use super::super::uart::Uart;
use super::super::{LP_RAM, REGISTERS};
use super::{AlwaysOn, Io, Pmu, Timer, peri};
use crate::bits::{bit, when};
use crate::event::{CrashSign, EventKind};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::absent::Absent;
use crate::peripherals::common::RC_FAST;
use crate::peripherals::i2c::I2c;
use crate::time::Time;

const RESET_VECTOR: u32 = LP_RAM.start + 0x80;
const INTERRUPT_SOURCE: u32 = 0x600b_2800 + peri::INTERRUPT_SOURCE;
/// All its interrupts come on this line.
const LINE: u32 = bit(30);
const TURN: Time = Time::micros(50);

const MIE: u32 = 0x304;
const MIP: u32 = 0x344;
const MCYCLE: u32 = 0xb00;
const MINSTRET: u32 = 0xb02;
const MCYCLEH: u32 = 0xb80;
const MINSTRETH: u32 = 0xb82;
const MHARTID: u32 = 0xf14;

/// In the PMU's `LP_CPU_WAKEUP_EN`.
const WAKES_BY_MAIN_CORE: u32 = bit(0);
const WAKES_BY_UART: u32 = bit(1);
const WAKES_BY_IO: u32 = bit(2);
const WAKES_BY_TIMER: u32 = bit(4);

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Asleep,
    /// It has run as far as this time.
    Running(Time),
    /// For an interrupt. The I2C controller tells nobody of its own, so it looks at that's event.
    Waiting(Time),
}

#[derive(Clone)]
pub struct LpCore {
    /// It is made when it first starts.
    hart: Option<Box<Hart>>,
    state: State,
    cycles: u64,
    /// Those that only hold what was written.
    csrs: BTreeMap<u32, u32>,
    main_registers: Absent,
    has_trapped: bool,
}

impl Default for LpCore {
    fn default() -> Self {
        Self {
            hart: None,
            state: State::Asleep,
            cycles: 0,
            csrs: BTreeMap::new(),
            main_registers: Absent::new("a main peripheral from the low-power core"),
            has_trapped: false,
        }
    }
}

/// As LP_PERI shows them.
fn interrupt_sources(cx: &Context) -> u32 {
    let sources = [
        cx.peer().is_some_and(|io: &Io| io.interrupts() != 0),
        cx.peer().is_some_and(|i2c: &I2c| i2c.interrupts() != 0),
        cx.peer().is_some_and(|uart: &Uart| uart.interrupts() != 0),
        cx.peer()
            .is_some_and(|it: &Timer| it.low_power_flags().any() != 0),
        false,
        cx.peer().is_some_and(Pmu::interrupts_core),
    ];
    (0..)
        .zip(sources)
        .map(|(number, is_raised)| when(is_raised, bit(number)))
        .sum()
}

fn wakeup_sources(cx: &Context) -> u32 {
    let has_alarm = |timer: &Timer| timer.low_power_flags().raw != 0;
    when(
        cx.peer().is_some_and(|uart: &Uart| uart.interrupts() != 0),
        WAKES_BY_UART,
    ) | when(cx.peer().is_some_and(Io::wakes_core), WAKES_BY_IO)
        | when(cx.peer().is_some_and(has_alarm), WAKES_BY_TIMER)
}

impl LpCore {
    /// Goes to sleep, or wakes, as the PMU has been asked.
    fn follow_pmu(&mut self, cx: &mut Context) {
        let mut requests = Default::default();
        cx.with_peer(|pmu: &mut Pmu, _| requests = pmu.take_core_requests());
        let is_disabled = cx.peer().is_some_and(AlwaysOn::disables_core);
        if requests.sleep || is_disabled {
            self.state = State::Asleep;
        }
        let asking = || wakeup_sources(cx) | when(requests.is_triggered, WAKES_BY_MAIN_CORE);
        if self.state != State::Asleep || is_disabled || asking() & requests.wakeup_sources == 0 {
            return;
        }
        match &mut self.hart {
            Some(hart) if requests.resets => {
                hart.reset(RESET_VECTOR, &mut cx.memory.guest);
                self.csrs.clear();
                self.has_trapped = false;
            }
            Some(_) => {}
            None => {
                let hart = self
                    .hart
                    .insert(Box::new(Hart::new(Model::Rv32imac, 1, RESET_VECTOR)));
                hart.set_engine(Engine::Interpret);
            }
        }
        self.state = State::Running(cx.instant());
    }

    fn run_turn(&mut self, hart: &mut Hart, mut at: Time, cx: &mut Context) -> State {
        let (start, period) = (at, cx.function_clock_or(RC_FAST));
        let mut left = TURN.ticks(period);
        while left > 0 {
            let (ran, exit) = hart.run(&mut cx.memory.guest, left);
            (at, self.cycles) = (at + period * ran, self.cycles + ran);
            left -= ran;
            let outcome = match exit {
                Exit::Idle if at == start => {
                    return State::Waiting(cx.peer().map_or(Time::NEVER, I2c::next_event));
                }
                Exit::Access(Access::SystemRegister { number, write }) => {
                    left = left.min(if number == MIE { 1 } else { u64::MAX });
                    Ok(self.exchange(number, write, hart))
                }
                Exit::Access(access) => match self.access(access, at, at == start, cx) {
                    Some((outcome, ends_turn)) => {
                        left = left.min(if ends_turn { 1 } else { u64::MAX });
                        outcome
                    }
                    None => break,
                },
                Exit::Trap(trap) => Err(trap),
                Exit::Breakpoint => Err(Trap {
                    cause: Exception::Breakpoint,
                    value: 0,
                }),
                _ => break,
            };
            match outcome {
                Ok(value) => hart.complete(value),
                Err(trap) => self.trap(hart, trap, cx),
            }
            (at, self.cycles, left) = (at + period, self.cycles + 1, left.saturating_sub(1));
        }
        State::Running(at.max(start + period))
    }

    /// What the access gives, and whether the other blocks must now catch up. `None` if it has to
    /// wait for its time, `at`.
    fn access(
        &mut self,
        access: Access,
        at: Time,
        is_due: bool,
        cx: &mut Context,
    ) -> Option<(Result<u32, Trap>, bool)> {
        let (address, size, stored) = match access {
            Access::Load { address, size } => (address, size, None),
            Access::Store {
                address,
                size,
                value,
            } => (address, size, Some(value)),
            Access::SystemRegister { .. } => return None,
        };
        if !REGISTERS.contains(&address) {
            let (cause, done) = match stored.map(u32::to_le_bytes) {
                Some(bytes) => {
                    let done = cx.memory.write(address, &bytes[..size as usize]);
                    (Exception::StoreAccessFault, done.map(|()| 0))
                }
                None => (
                    Exception::LoadAccessFault,
                    cx.memory.guest.load(address, size),
                ),
            };
            return Some((
                done.ok_or(Trap {
                    cause,
                    value: address,
                }),
                false,
            ));
        }
        let shift = 8 * (address % 4);
        let mask = (u32::MAX >> (32 - 8 * size)) << shift;
        let reached = cx.with_peer_at(address, |block, offset, cx| {
            let is_volatile = block.is_volatile(offset);
            let acts = stored.is_some() || is_volatile;
            if !is_due && (acts || block.next_event() <= at) {
                return None;
            }
            let needs_word = stored.is_none() || size < 4 && !is_volatile;
            let word = needs_word
                .then(|| block.read(offset, cx).ok())
                .flatten()
                .unwrap_or(0);
            if let Some(value) = stored {
                _ = block.write(offset, word & !mask | (value << shift) & mask, cx);
            }
            if acts && block.updates_after_access() {
                cx.request_update();
            }
            Some((word, acts))
        });
        let (word, acts) = match reached {
            _ if address & !3 == INTERRUPT_SOURCE => (interrupt_sources(cx), false),
            Some(outcome) => outcome?,
            None => {
                self.main_registers.warn(cx);
                (0, false)
            }
        };
        Some((Ok((word & mask) >> shift), acts))
    }

    fn exchange(&mut self, number: u32, write: RegisterWrite, hart: &Hart) -> u32 {
        match number {
            MCYCLE | MINSTRET => self.cycles as u32,
            MCYCLEH | MINSTRETH => (self.cycles >> 32) as u32,
            MIP => hart.interrupts(),
            MHARTID => 1,
            _ => {
                let register = self.csrs.entry(number).or_default();
                std::mem::replace(register, write.apply(*register))
            }
        }
    }

    /// The main core may go on as if nothing had happened, so the first trap is reported here.
    fn trap(&mut self, hart: &mut Hart, trap: Trap, cx: &mut Context) {
        if !std::mem::replace(&mut self.has_trapped, true) {
            let (cause, pc) = (trap.cause, hart.pc());
            let (sign, backtrace) = (CrashSign::LowPowerCoreTrap { cause, pc }, Vec::new());
            cx.outside
                .report(cx.now, EventKind::Crash { sign, backtrace });
        }
        cx.with_peer(|pmu: &mut Pmu, _| pmu.note_core_exception());
        hart.take_trap(trap);
    }
}

impl Peripheral for LpCore {
    fn read(&mut self, _: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Err(Unmodelled)
    }

    fn write(&mut self, _: u32, _: u32, _: &mut Context) -> Result<(), Unmodelled> {
        Err(Unmodelled)
    }

    fn update(&mut self, cx: &mut Context) {
        self.follow_pmu(cx);
        let at = match self.state {
            State::Running(at) if at <= cx.instant() => at,
            State::Waiting(_) => cx.instant(),
            _ => return,
        };
        if let Some(mut hart) = self.hart.take() {
            let enabled = self.csrs.get(&MIE).map_or(0, |mie| mie & LINE);
            hart.set_interrupts(when(enabled != 0 && interrupt_sources(cx) != 0, LINE));
            self.state = self.run_turn(&mut hart, at, cx);
            self.hart = Some(hart);
        }
    }

    fn next_event(&self) -> Time {
        match self.state {
            State::Asleep => Time::NEVER,
            State::Running(at) | State::Waiting(at) => at,
        }
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        (self.hart, self.state, self.has_trapped) = (None, State::Asleep, false);
        self.csrs.clear();
    }
}
