//! Chooses when the core tries to [skip a wait](Core::skip_idle_loop).
//!
//! A try costs as much as a few iterations. So one is made where the core keeps coming back to a
//! register or a clock, and now and then wherever it happens to be, for the loops that touch
//! neither.

mod account;
mod polling;
mod prediction;
mod rhythm;

use std::ops::RangeInclusive;

use account::Account;
use polling::Polling;
pub use prediction::LastLatch;
use prediction::{Readings, RegisterPredictor};
use rhythm::Rhythm;
use shakedown_cpu::{Attempt, Core, Skip};

use super::Soc;
use crate::interconnect::{Env, Outside};

const SITES: usize = 128;
const RHYTHMS: usize = 64;
const MAX_PERIOD: u64 = 1 << 16;
const MAX_MISSES: u8 = 4;
/// Fewer cycles than this are quicker to run.
const MIN_CYCLES: u64 = 48;
/// For tries at no access: the instructions between them, and the longest loop that they find.
const MIN_GAP: u64 = 1 << 6;
/// A prime, so that tries do not all fall on one place in a loop.
const MAX_GAP: u64 = (1 << 19) - 1;
const PLAIN_PERIOD: u64 = 200;
/// The longest loop in which a wired board promises silence.
const MEASURED_PERIOD: u64 = 1_000;
/// After a skip, the next such try is at most this many instructions later.
const MAX_HANDLER: u64 = 2048;

/// An access by which a loop may be recognised.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoopAccess {
    Load(u32),
    Clock,
}

/// A short wait that is entered again and again, and so is skipped from its first iteration.
#[derive(Clone, Copy, Default)]
struct Delay {
    /// Zero if there is none.
    period: u16,
    /// What the last skip covered, unless the delay went on after that.
    cycles: u32,
    /// How often in a row that has failed.
    misses: u8,
}

/// The latest visit to an access.
#[derive(Clone, Copy, Default)]
struct Site {
    /// The core's [place](Core::place).
    key: u32,
    epoch: u32,
    cycle: u64,
    /// The same without the cycles that were skipped.
    ran: u64,
    /// The cycle since which it has been visited often.
    began: u64,
    delay: Delay,
}

#[derive(Clone)]
pub struct IdleLoops<S> {
    sites: [Site; SITES],
    /// Of the sites that have been visited twice with nothing between.
    rhythms: [Rhythm; RHYTHMS],
    /// When any last was.
    repeated_at: u64,
    skipped: u64,
    polling: Polling<S>,
    pub readings: Readings,
    /// In instructions that were run.
    pub next_try: u64,
    gap: u64,
    found_at: u64,
    /// For each [`Purpose`].
    accounts: [Account; 4],
}

/// Tries that fail for one purpose must not use up the credit of another.
#[derive(Clone, Copy)]
enum Purpose {
    NoAccess,
    ShortLoop,
    LongLoop,
    DryRun,
}

impl<S: Default> Default for IdleLoops<S> {
    fn default() -> Self {
        Self {
            sites: [Site::default(); _],
            rhythms: [Rhythm::default(); _],
            repeated_at: 0,
            skipped: 0,
            polling: Polling::default(),
            readings: Readings::default(),
            next_try: 0,
            gap: 0,
            found_at: 0,
            accounts: Default::default(),
        }
    }
}

impl<S> IdleLoops<S> {
    /// Something happened that could change a loop's course.
    #[inline(always)]
    pub fn invalidate(&mut self) {
        self.readings.clear();
    }

    /// The register that the firmware has been polling up to now, and from where.
    pub fn polling(&self, cycle: u64) -> Option<(u32, &S)> {
        self.polling.at(cycle)
    }
}

#[inline(always)]
fn index(key: u32, count: usize) -> usize {
    (key.wrapping_mul(0x9e37_79b1) >> (u32::BITS - count.ilog2())) as usize
}

impl<C: Core, const N: usize> Soc<C, N> {
    /// Before an access that changes nothing. Nothing happens before the cycle `end` either.
    #[inline(always)]
    pub(super) fn follow_loop(&mut self, access: LoopAccess, end: u64, outside: &mut dyn Outside) {
        let cpu = &mut *self.cpu;
        let key = cpu.core.place();
        let (loops, cycle) = (&mut cpu.idle_loops, cpu.cycles);
        let (epoch, ran) = (loops.readings.epoch, cycle - loops.skipped);
        let site = &mut loops.sites[index(key, SITES)];
        if site.key != key {
            *site = Site {
                key,
                began: cycle,
                ..Site::default()
            };
        } else if ran - site.ran > polling::MAX_GAP {
            site.began = cycle;
        }
        let (is_repeated, gap, began) = (site.epoch == epoch, cycle - site.cycle, site.began);
        (site.epoch, site.cycle, site.ran) = (epoch, cycle, ran);
        if is_repeated {
            self.follow_rhythm(key, gap, end, outside);
        } else if site.delay.period != 0 && site.delay.misses < MAX_MISSES {
            self.skip_delay(key, end, outside);
        }
        let cpu = &mut *self.cpu;
        if cpu.cycles - began >= polling::LASTING {
            (cpu.idle_loops.polling).note(access, began, cpu.cycles, || cpu.core.snapshot());
        }
    }

    #[inline(never)]
    fn follow_rhythm(&mut self, key: u32, gap: u64, end: u64, outside: &mut dyn Outside) {
        let cpu = &mut *self.cpu;
        let (loops, cycle) = (&mut cpu.idle_loops, cpu.cycles);
        loops.repeated_at = cycle;
        loops.sites[index(key, SITES)].delay.cycles = u32::MAX;
        let rhythm = &mut loops.rhythms[index(key, RHYTHMS)];
        if rhythm.key != key {
            *rhythm = Rhythm::new(key);
        }
        let Some((period, level)) = rhythm.visit(cycle, gap, loops.readings.epoch) else {
            return;
        };
        if (1..=MAX_PERIOD).contains(&period) && end - cycle > 2 * period + MIN_CYCLES {
            let skip = self.skip_from_site(key, period, end, outside);
            let loops = &mut self.cpu.idle_loops;
            let paid = skip.filter(|it| it.cycles >= MIN_CYCLES.max(2 * period) || !it.is_ending);
            loops.rhythms[index(key, RHYTHMS)].backoffs[level].follow(paid.map(|it| it.is_ending));
            let site = &mut loops.sites[index(key, SITES)];
            if paid.is_some_and(|it| it.is_ending) && period <= PLAIN_PERIOD {
                site.delay.period = period as u16;
            }
        }
    }

    #[inline(never)]
    fn skip_delay(&mut self, key: u32, end: u64, outside: &mut dyn Outside) {
        let Delay { period, cycles, .. } = self.cpu.idle_loops.sites[index(key, SITES)].delay;
        // Most last as long as the one before, and a horizon that is right at once saves a search.
        if end - self.cpu.cycles > u64::from(period) + MIN_CYCLES {
            let end = end.min(self.cpu.cycles + u64::from(cycles) + 1);
            let skip = self.skip_from_site(key, period.into(), end, outside);
            let delay = &mut self.cpu.idle_loops.sites[index(key, SITES)].delay;
            match skip {
                Some(skip) => (delay.cycles, delay.misses) = (skip.cycles as u32, 0),
                None => delay.misses += 1,
            }
        }
    }

    #[inline(always)]
    fn skip_from_site(
        &mut self,
        key: u32,
        period: u64,
        end: u64,
        outside: &mut dyn Outside,
    ) -> Option<Skip> {
        let purpose = match period > PLAIN_PERIOD {
            true => Purpose::LongLoop,
            false => Purpose::ShortLoop,
        };
        // The last cycle is for the access itself.
        let skip = self.skip_idle_loop(purpose, period..=period, end - 1, outside);
        let cpu = &mut *self.cpu;
        let loops = &mut cpu.idle_loops;
        (loops.sites[index(key, SITES)].cycle, loops.repeated_at) = (cpu.cycles, cpu.cycles);
        skip
    }

    #[inline(never)]
    pub(super) fn look_for_idle_loop(&mut self, end: u64, outside: &mut dyn Outside) {
        let is_polling = self.cpu.cycles - self.cpu.idle_loops.repeated_at <= PLAIN_PERIOD;
        let skip = (!is_polling)
            .then(|| self.skip_idle_loop(Purpose::NoAccess, 1..=PLAIN_PERIOD, end, outside));
        let cpu = &mut *self.cpu;
        let loops = &mut cpu.idle_loops;
        let wait = if skip
            .flatten()
            .is_some_and(|it| it.cycles > MAX_HANDLER || !it.is_ending)
        {
            // The interrupt that ends this wait may take as long as the last.
            let busy = cpu.executed - std::mem::replace(&mut loops.found_at, cpu.executed);
            loops.gap = MIN_GAP;
            (busy - busy / 16).clamp(MIN_GAP, MAX_HANDLER)
        } else {
            loops.gap = (2 * loops.gap).clamp(MIN_GAP, MAX_GAP);
            loops.gap
        };
        loops.next_try = cpu.executed + wait;
    }

    /// For how many of `budget` cycles a core that is so many `ahead` would only wait. It stays
    /// where it is.
    pub(super) fn measure_idle_loop(&mut self, ahead: u64, budget: u64) -> Option<u64> {
        let mut attempt = Attempt::new(1..=MEASURED_PERIOD, budget);
        attempt.is_dry_run = true;
        Some(self.make_attempt(Purpose::DryRun, attempt, ahead)?.cycles)
    }

    #[inline(always)]
    fn make_attempt(&mut self, purpose: Purpose, mut attempt: Attempt, ahead: u64) -> Option<Skip> {
        let (instruction_time, clock) = (self.instruction_time(), self.cpu.clock.clone());
        let cpu = &mut *self.cpu;
        let predictor = RegisterPredictor {
            bus: &self.bus,
            system_registers: &cpu.system_registers,
            readings: &cpu.idle_loops.readings,
            clock: &clock,
            now: self.now + instruction_time * ahead,
            cycles: cpu.cycles + ahead,
            instruction_time,
        };
        let account = &mut cpu.idle_loops.accounts[purpose as usize];
        let credit = account.credit(cpu.executed);
        attempt.credit = credit;
        let skip = (cpu.core).skip_idle_loop(&mut self.memory.guest, &predictor, &mut attempt);
        account.charge(credit - attempt.credit, cpu.executed);
        skip
    }

    fn skip_idle_loop(
        &mut self,
        purpose: Purpose,
        period: RangeInclusive<u64>,
        end: u64,
        outside: &mut dyn Outside,
    ) -> Option<Skip> {
        let (now, longest) = (self.cpu.cycles, *period.end());
        let skip = self.make_attempt(purpose, Attempt::new(period, end - now), 0)?;
        (self.cpu.idle_loops.polling).follow_skip(now, longest, skip.cycles);
        self.cpu.idle_loops.skipped += skip.cycles;
        self.spend(skip.cycles);
        if let Some(latch) = skip.latch {
            let (address, value, cycle) = (
                latch.address,
                latch.value,
                self.cpu.cycles - latch.cycles_ago,
            );
            let mut env = Env {
                now: self.now - self.instruction_time() * latch.cycles_ago,
                memory: &mut self.memory,
                outside,
            };
            let register = self.bus.running_register(address)?;
            self.bus.store_within_block(register, value, &mut env);
            (self.cpu.idle_loops.readings).add_latch(LastLatch {
                address,
                value,
                cycle,
            });
        }
        Some(skip)
    }
}
