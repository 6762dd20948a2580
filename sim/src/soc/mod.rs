//! A system on a chip, for any [`ChipSpec`]: its cores, their memory and the bus, on one clock.

mod access;
mod bus;
mod cores;
mod debug;
mod flash_access;
mod idle;
mod monitor;
mod probe;
mod rom;
mod run_ahead;
mod spec;
mod system_registers;

use shakedown_cpu::{Core, Exception, Exit, Halt, Snapshot, Trap};

use crate::bits::{BitSet, when};
use crate::event::{Activity, CrashSign, EventKind};
use crate::flash::Flash;
use crate::interconnect::{Env, Instance, Memory, Outside, Port, SleepMode};
use crate::meter::PowerMode;
use crate::radio::ble::Outcome;
use crate::reset::ResetCause;
use crate::time::Time;
pub use bus::Bus;
use cores::{Cores, Cpu, Stall};
use debug::DebugModule;
pub use debug::RunMode;
use idle::IdleLoops;
use probe::AttachedProbe;
pub use probe::{DebugProbe, DefmtDecoder, Function};
pub use rom::RomSpec;
use run_ahead::Lead;
pub use spec::{AbsentFeature, Architecture, BootSpec, ChipSpec, CoreSpec, RegisterSpec};
pub use system_registers::CsrSpec;
use system_registers::SystemRegisters;

/// A handler that traps itself does so millions of times, and a backtrace of each would be slow.
const MAX_REPORTED_TRAPS_PER_MS: u32 = 16;

/// It has `N` cores of the kind `C`: one or two.
#[derive(Clone)]
pub struct Soc<C: Core, const N: usize> {
    spec: &'static ChipSpec,
    now: Time,
    cpu: Cores<C, N>,
    memory: Memory,
    bus: Bus,
    pub debug: DebugModule,
    probe: AttachedProbe,
    /// When a peripheral or a core's timer next acts on its own.
    next_event: Time,
    /// A store has raised an interrupt, which the core sees one instruction later.
    interrupt_in_flight: bool,
    lead: Lead,
    /// The latest millisecond in which a core has trapped, and how often.
    traps: (u64, u32),
}

impl<C: Core, const N: usize> Soc<C, N> {
    /// It must be [powered on](Self::power_on) before it runs.
    pub fn new(spec: &'static ChipSpec, cores: [C; N], flash: Flash, instance: &Instance) -> Self {
        let mut memory = Memory::new(&spec.memory, spec.rom_pages(), flash, instance.psram);
        memory.noise = instance.noise(*b"sram");
        Self {
            spec,
            now: Time::ZERO,
            cpu: Cores::new(&spec.core, cores, instance.random.clone().fork()),
            memory,
            bus: Bus::new(spec, instance),
            debug: DebugModule::default(),
            probe: AttachedProbe::default(),
            next_event: Time::NEVER,
            interrupt_in_flight: false,
            lead: Lead::default(),
            traps: (0, 0),
        }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    /// Instructions that were really run, without those of skipped waits.
    pub fn executed(&self) -> u64 {
        self.cpu.all.iter().map(|cpu| cpu.executed).sum()
    }

    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.memory
    }

    pub fn power_on(&mut self, now: Time, outside: &mut dyn Outside) {
        self.now = now;
        self.memory.lose_ram();
        self.reset(ResetCause::PowerOn, outside);
    }

    pub fn reset_by_usb(&mut self, now: Time, into_loader: bool, outside: &mut dyn Outside) {
        self.now = now;
        self.reset(ResetCause::Usb, outside);
        if into_loader {
            self.with_bus(outside, Bus::force_download);
        }
    }

    /// Runs for a while, and never past the first instruction that ends at or after `until`.
    /// It returns whenever the outside may have been touched, so that the caller can look.
    pub fn step(&mut self, until: Time, outside: &mut dyn Outside) {
        if self.now >= self.next_event {
            self.cpu.idle_loops.invalidate();
            return self.with_bus(outside, Bus::advance);
        }
        if self.bus.sleep_mode().is_some() {
            self.now = until.min(self.next_event);
            return;
        }
        let turn_end = match self.debug.mode {
            RunMode::Parked => None,
            RunMode::Free if N > 1 => self.cpu.schedule(self.bus.held_cores(), self.now),
            RunMode::Free if self.cpu.stall.is_some() => None,
            RunMode::Free | RunMode::Stepping => Some(Time::NEVER),
        };
        self.follow_cache();
        let due =
            self.instructions_until(until.min(self.next_event).min(turn_end.unwrap_or(until)));
        if self.cpu.held_up > 0 && turn_end.is_some() {
            return self.wait_out(due);
        }
        let in_flight = std::mem::take(&mut self.interrupt_in_flight);
        let budget = if in_flight { 1 } else { due };
        let end = self.cpu.cycles + budget;
        let is_monitored = self.bus.watches_areas();
        let (ran, exit) = match self.debug.mode {
            _ if turn_end.is_none() => (0, Exit::Idle),
            RunMode::Free if !in_flight && !is_monitored => return self.run_freely(end, outside),
            RunMode::Free | RunMode::Parked => self.cpu.core.run(&mut self.memory.guest, budget),
            RunMode::Stepping => {
                self.debug.halted = Some(Halt::Step);
                self.cpu.core.step(&mut self.memory.guest)
            }
        };
        if in_flight {
            self.cpu.set_interrupts(self.bus.interrupt_lines(), false);
        }
        self.count(ran);
        // No wait is skipped from here.
        let is_idle = exit == Exit::Idle && !matches!(self.debug.mode, RunMode::Stepping);
        self.handle_exit(
            exit,
            if is_idle { end } else { self.cpu.cycles + 1 },
            outside,
        );
    }

    /// Goes on until the cycle `end`, or until the core does what has an effect beyond one block.
    #[inline(never)]
    fn run_freely(&mut self, end: u64, outside: &mut dyn Outside) {
        let mut goes_on = true;
        while goes_on && self.cpu.cycles < end {
            let budget = (self
                .cpu
                .idle_loops
                .next_try
                .saturating_sub(self.cpu.executed))
            .min(end - self.cpu.cycles);
            let mut left = budget;
            let access = self.cpu.core.run_fast(&mut self.memory.guest, &mut left);
            self.count(budget - left);
            match access {
                Some(access) => goes_on = self.perform(access, end, outside),
                None if budget == 0 => self.look_for_idle_loop(end, outside),
                None => {
                    let (ran, exit) = self.cpu.core.run(&mut self.memory.guest, left);
                    self.count(ran);
                    goes_on = self.handle_exit(exit, end, outside);
                }
            }
        }
    }

    /// Deals with whatever has stopped the core. Nothing else happens before the cycle `end`; it
    /// tells whether that still holds.
    #[inline(never)]
    fn handle_exit(&mut self, exit: Exit, end: u64, outside: &mut dyn Outside) -> bool {
        match exit {
            Exit::BudgetSpent => return true,
            // The other core has the time to itself from here on.
            Exit::Idle if self.cpu.takes_turns() && self.cpu.is_asleep() => {}
            Exit::Idle => {
                let began = self.now;
                self.spend(end - self.cpu.cycles);
                if let Some(meter) = outside.meter() {
                    meter.add_idle(began, self.now);
                }
            }
            Exit::Access(access) => {
                let monitored = self.bus.watches_areas().then(|| self.core_state());
                let goes_on = self.perform(access, end, outside);
                match monitored {
                    Some(state) => self.report_to_monitor(access, state, outside),
                    None => return goes_on,
                }
            }
            Exit::Breakpoint if self.debug.halts_at_breakpoint => {
                self.debug.halted = Some(Halt::Breakpoint)
            }
            Exit::Breakpoint => self.trap_at_breakpoint(outside),
            Exit::Halt(Halt::Watch(watch)) if self.probe.owns(watch) => {
                self.serve_probe(watch, outside)
            }
            Exit::Halt(halt) => self.debug.halted = Some(halt),
            Exit::StackOutOfBounds { pc } => self.report_stack_overflow(pc, outside),
            Exit::Trap(trap) if let Some(address) = self.missing_code(trap) => {
                self.fetch_missing_flash(address, outside)
            }
            Exit::Trap(trap) => {
                if self.hits_stack_guard(trap) {
                    self.report_crash(CrashSign::StackGuardHit, outside);
                }
                self.trap(trap, outside)
            }
        }
        false
    }

    /// Unless something outside disturbs it, it does nothing before this time.
    pub fn quiet_until(&self) -> Time {
        let sleeps = self.cpu.awake(self.bus.held_cores()).is_empty() && !self.interrupt_in_flight;
        if sleeps || self.bus.sleep_mode().is_some() {
            self.next_event
        } else {
            self.core_time().min(self.next_event).max(self.now)
        }
    }

    /// The levels on the pads may have changed.
    pub fn sense_pads(&mut self, outside: &mut dyn Outside) {
        self.stimulate(outside, Bus::sense_pads);
    }

    pub fn sense_supply(&mut self, outside: &mut dyn Outside) {
        self.stimulate(outside, Bus::sense_supply);
    }

    pub fn type_into(&mut self, port: Port, bytes: &[u8], outside: &mut dyn Outside) {
        self.stimulate(outside, |bus, env| bus.type_into(port, bytes, env));
    }

    pub fn receive_frame(&mut self, channel: u8, frame: &[u8], outside: &mut dyn Outside) {
        self.stimulate(outside, |bus, env| bus.receive_frame(channel, frame, env));
    }

    pub fn end_window(&mut self, outcome: &Outcome, outside: &mut dyn Outside) {
        self.stimulate(outside, |bus, env| bus.end_window(outcome, env));
    }

    pub fn activity(&self) -> Activity {
        if let Some(mode) = self.bus.sleep_mode() {
            let deep = mode == SleepMode::Deep;
            return Activity::Asleep { deep };
        }
        let activities = self.released_cores().map(|cpu| self.activity_of(cpu));
        // A register that will never change explains most. Otherwise the first core speaks.
        let rank = |activity: &Activity| match activity {
            Activity::Polling {
                modelled: false, ..
            } => 0,
            Activity::Idle => 2,
            _ => 1,
        };
        activities.min_by_key(rank).unwrap_or(Activity::Idle)
    }

    fn activity_of(&self, cpu: &Cpu<C>) -> Activity {
        match cpu.idle_loops.polling(cpu.cycles) {
            _ if cpu.core.is_waiting() => Activity::Idle,
            Some((address, core)) => Activity::Polling {
                register: self.bus.map.name(address),
                modelled: !self.bus.storage.was_accessed(address),
                backtrace: core.backtrace(&self.memory.guest),
            },
            None => Activity::Running {
                backtrace: cpu.core.snapshot().backtrace(&self.memory.guest),
            },
        }
    }

    /// Whether only a reset from outside can make it do anything again.
    pub fn is_locked_up(&self) -> bool {
        (self.released_cores()).all(|cpu| cpu.core.is_locked_up(&self.memory.guest))
            && self.bus.sleep_mode().is_none()
            && !self.bus.has_running_watchdog()
    }

    /// Those that are not stalled, or held in reset.
    fn released_cores(&self) -> impl Iterator<Item = &Cpu<C>> {
        let released = BitSet::below(N) & !self.bus.held_cores();
        released.iter().map(|index| &self.cpu.all[index])
    }

    pub fn unmodelled(&self) -> impl Iterator<Item = (String, u64)> {
        let accesses = self.bus.storage.accesses();
        accesses.map(|(address, count)| (self.bus.map.name(address), count))
    }

    #[inline(always)]
    fn count(&mut self, instructions: u64) {
        self.cpu.executed += instructions;
        self.spend(instructions);
    }

    #[inline(always)]
    fn spend(&mut self, cycles: u64) {
        self.cpu.cycles += cycles;
        self.now += self.instruction_time() * cycles;
    }

    /// Lets at most so many of the cycles pass for which the core is held up.
    #[inline(always)]
    fn wait_out(&mut self, most: u64) {
        let cycles = self.cpu.held_up.min(most);
        self.cpu.held_up -= cycles;
        self.spend(cycles);
    }

    #[inline(always)]
    fn instruction_time(&self) -> Time {
        let period = self.bus.clocks().cpu_period;
        match self.cpu.takes_turns() {
            true => Time(period.0 / N as u64),
            false => period,
        }
    }

    #[inline(always)]
    fn instructions_until(&self, end: Time) -> u64 {
        (end - self.now).0.div_ceil(self.instruction_time().0)
    }

    #[inline(always)]
    fn retire(&mut self, value: u32) {
        self.cpu.core.complete(value);
        self.count(1);
    }

    fn stall_until(&mut self, end: Time, outside: &mut dyn Outside) {
        self.cpu.stall = Some(Stall::Until(end));
        self.cpu.timer_event = self.now;
        self.follow_bus(outside);
    }

    fn fault(&mut self, cause: Exception, value: u32, outside: &mut dyn Outside) {
        self.trap(Trap { cause, value }, outside);
    }

    fn trap(&mut self, trap: Trap, outside: &mut dyn Outside) {
        self.report_store_to_flash(trap, outside);
        // `ecall` is how some schedulers switch tasks.
        if !matches!(
            trap.cause,
            Exception::EnvironmentCall | Exception::UserEnvironmentCall
        ) && self.count_trap() <= MAX_REPORTED_TRAPS_PER_MS
        {
            let event = EventKind::Exception {
                cause: trap.cause,
                address: trap.value,
                backtrace: self.backtrace(),
            };
            outside.report(self.now, event);
        }
        self.cpu.idle_loops.invalidate();
        self.cpu.core.take_trap(trap);
        self.spend(1);
    }

    /// Returns how many there have been in this millisecond.
    fn count_trap(&mut self) -> u32 {
        let millisecond = self.now.ticks(Time::millis(1));
        let before = when(self.traps.0 == millisecond, self.traps.1);
        self.traps = (millisecond, before + 1);
        before + 1
    }

    fn report_crash(&self, sign: CrashSign, outside: &mut dyn Outside) {
        let backtrace = self.backtrace();
        outside.report(self.now, EventKind::Crash { sign, backtrace });
    }

    fn stimulate(&mut self, outside: &mut dyn Outside, act: impl FnOnce(&mut Bus, &mut Env)) {
        self.cpu.idle_loops.invalidate();
        self.with_bus(outside, act);
    }

    /// Lets the peripherals act, and then follows up whatever they changed.
    fn with_bus(&mut self, outside: &mut dyn Outside, act: impl FnOnce(&mut Bus, &mut Env)) {
        let mut env = Env {
            now: self.now,
            memory: &mut self.memory,
            outside,
        };
        act(&mut self.bus, &mut env);
        if self.bus.sleep_mode().is_some() {
            self.bus.follow_sleep(&mut env);
        }
        self.follow_bus(outside);
    }

    #[inline(always)]
    fn follow_bus(&mut self, outside: &mut dyn Outside) {
        if let Some(sign) = self.bus.take_crash()
            && !self.is_false_alarm(sign)
        {
            self.report_crash(sign, outside);
        }
        if let Some(cause) = self.bus.take_reset() {
            let backtrace = self.backtrace();
            outside.report(self.now, EventKind::Reset { cause, backtrace });
            return self.reset(cause, outside);
        }
        if N > 1 {
            for index in self.bus.take_core_resets().iter() {
                self.reset_core(index);
            }
        }
        self.memory.restore_pages();
        let is_awake = self.bus.sleep_mode().is_none();
        let period = is_awake.then_some(self.bus.clocks().cpu_period);
        if period != self.cpu.clock.tick() || self.cpu.timer_event <= self.now {
            self.cpu.follow_timers(period, self.now);
            self.report_power_mode(period, outside);
        }
        self.next_event = self.bus.next_event().min(self.cpu.timer_event);
        (self.cpu).set_interrupts(self.bus.interrupt_lines(), self.interrupt_in_flight);
    }

    #[inline(never)]
    fn report_power_mode(&self, period: Option<Time>, outside: &mut dyn Outside) {
        let deep = self.bus.sleep_mode() == Some(SleepMode::Deep);
        let awake = period.map(|cpu_period| PowerMode::Awake { cpu_period });
        if let Some(meter) = outside.meter() {
            meter.set_mode(self.now, awake.unwrap_or(PowerMode::Asleep { deep }));
        }
    }

    #[cold]
    fn reset(&mut self, cause: ResetCause, outside: &mut dyn Outside) {
        let state = self.core_state();
        self.bus.with_monitor(|monitor| monitor.on_reset(state));
        self.memory.guest.retire_code();
        (0..N).for_each(|index| self.reset_core(index));
        self.interrupt_in_flight = false;
        self.lead = Lead::default();
        self.memory.unmap_all();
        self.reset_probe();
        self.with_bus(outside, |bus, env| bus.reset(cause, env));
    }

    #[cold]
    fn reset_core(&mut self, index: usize) {
        let (spec, cycle) = (&self.spec.core, self.cpu.clock.count(self.now));
        let cpu = &mut self.cpu.all[index];
        cpu.core.reset(spec.reset_vector(), &mut self.memory.guest);
        cpu.system_registers = SystemRegisters::new(spec, cycle);
        (cpu.idle_loops, cpu.stall, cpu.held_up) = (IdleLoops::default(), None, 0);
        self.cpu.timer_event = self.now;
    }

    /// Of the core that ran last.
    pub fn backtrace(&self) -> Vec<u32> {
        self.cpu.core.snapshot().backtrace(&self.memory.guest)
    }
}
