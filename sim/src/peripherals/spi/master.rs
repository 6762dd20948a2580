//! The master, on one, two or four data lines.
//!
//! Where only parts that take whole bytes listen, a transaction reaches them as a [`Burst`] when it
//! ends; firmware that lifts a select line or reuses a buffer too early still loses its data.
//! Everywhere else each edge has its own time.

use super::phase::{Kind, Phase};
use super::*;
use crate::circuit::Burst;
use crate::peripherals::common::{PLL_80M, XTAL};

/// From the one that carries a group's lowest bit.
const DATA_LINES: [u32; 4] = [line::D, line::Q, line::WP, line::HD];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    /// The whole transaction, with the pads of clock, data out and data in.
    Burst([Option<usize>; 3]),
    Shift,
    Sample,
    Deselect,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Master {
    next: Option<(Time, Step)>,
    phases: Vec<Phase>,
    began: Time,
    half_period: Time,
    /// The phase in work, its bits that are done, and the bytes on their way out and in.
    phase: usize,
    done: usize,
    sending: u8,
    receiving: u8,
    selecting: bool,
    /// The levels that differ from those at rest.
    clock: Option<bool>,
    data: [Option<bool>; 4],
    /// How many data lines, in order, are left to the slave.
    released: usize,
}

impl Master {
    pub fn next_event(&self) -> Time {
        self.next.map_or(Time::NEVER, |(at, _)| at)
    }

    pub(super) fn output(&self, common: &Common, signal: u32) -> Option<bool> {
        let misc = common.registers[MISC];
        if let Some(line) = DATA_LINES.iter().position(|&line| line == signal) {
            let at_rest = [Some(D_POL), None, Some(WP_POL), Some(HOLD_POL)][line];
            let at_rest = at_rest.map(|polarity| common.registers.has(CTRL, polarity));
            return self.data[line]
                .or(at_rest)
                .filter(|_| line >= self.released);
        }
        if signal == line::CLK {
            let clock = self.clock.filter(|_| misc & CK_DIS == 0);
            return Some(clock.unwrap_or(misc & CK_IDLE_EDGE != 0));
        }
        let line = bit(signal - line::CS0);
        let active = self.selecting && CS_DIS.of(misc) & line == 0;
        Some(active == (MASTER_CS_POL.of(misc) & line != 0))
    }

    pub(super) fn update(&mut self, common: &mut Common, cx: &mut Context) {
        let Some((at, step)) = self.next else {
            if common.registers.has(CMD, USR) {
                self.start(common, cx);
            }
            return;
        };
        if common.registers.has(CMD, UPDATE) {
            return self.cut_short(common, step, cx.instant());
        }
        if at > cx.instant() {
            return;
        }
        let step = match step {
            Step::Burst(pads) => self.burst(pads, common, cx),
            Step::Shift => self.shift(common, cx),
            Step::Sample => self.sample(common, cx),
            Step::Deselect => {
                (self.next, self.data) = (None, [None; 4]);
                self.selecting = common.registers.has(MISC, CS_KEEP_ACTIVE);
                return common.finish();
            }
        };
        self.next = Some((at + self.half_period, step));
    }

    fn start(&mut self, common: &Common, cx: &Context) {
        let (source, divider) = match common.extensions.apb_divider {
            Some(divider) => (cx.apb_period(), divider),
            None => {
                let uses_pll = common.registers.has(CLK_GATE, MST_CLK_SEL_PLL);
                (
                    cx.function_clock_or(if uses_pll { PLL_80M } else { XTAL }),
                    clock_divider(common.registers[CLOCK], CLKDIV_PRE),
                )
            }
        };
        *self = Self {
            phases: Phase::all(common),
            began: cx.instant(),
            half_period: Time(source.0 * u64::from(divider) / 2),
            selecting: true,
            ..Self::default()
        };
        let plain = self.phases.iter().all(|phase| phase.lines == 1)
            && !common.registers.has(USER, SIO)
            && !common.registers.has(MISC, CK_DIS);
        self.next = Some(
            match cx
                .burst_pads([line::CLK, line::D], line::Q)
                .filter(|_| plain)
            {
                Some(pads) => (self.last_edge(), Step::Burst(pads)),
                None => (cx.instant() + self.half_period, Step::Shift),
            },
        );
    }

    fn last_edge(&self) -> Time {
        let bits: usize = self.phases.iter().map(|phase| phase.bits).sum();
        self.began + self.half_period * (2 * bits as u64 + 1)
    }

    /// Drivers cancel a transaction by making it shorter.
    fn cut_short(&mut self, common: &Common, step: Step, now: Time) {
        let bits = common.registers.field(MS_DLEN, DATA_BITLEN) as usize + 1;
        if let Some(phase) = self.phases.last_mut() {
            phase.bits = phase.bits.min(bits);
        }
        if let Step::Burst(_) = step {
            self.next = Some((self.last_edge().max(now), step));
        }
    }

    fn burst(&mut self, pads: [Option<usize>; 3], common: &mut Common, cx: &mut Context) -> Step {
        let [clock, data_out, data_in] = pads;
        for &phase in &self.phases {
            if !phase.is_clocked(common) {
                continue;
            }
            let mut bytes = phase.fetch(0, phase.bits.div_ceil(8), common, cx);
            let mut burst = Burst {
                clock,
                data_out,
                data_in,
                clock_idles_high: common.registers.has(MISC, CK_IDLE_EDGE),
                valid_on_rising_edge: !common.registers.has(USER, CK_OUT_EDGE),
                bytes: &mut bytes,
                bits: phase.bits,
            };
            cx.outside.clock_burst(cx.now, &mut burst);
            if phase.reads() {
                common.store(0, &mut bytes, true, cx);
            }
        }
        Step::Deselect
    }

    fn shift(&mut self, common: &mut Common, cx: &mut Context) -> Step {
        if self
            .phases
            .get(self.phase)
            .is_some_and(|phase| self.done >= phase.bits)
        {
            (self.phase, self.done) = (self.phase + 1, 0);
        }
        let Some(&phase) = self.phases.get(self.phase) else {
            self.clock = None;
            return Step::Deselect;
        };
        if self.done.is_multiple_of(8) {
            (self.sending, self.receiving) = (phase.fetch(self.done / 8, 1, common, cx)[0], 0);
        }
        let group = self.sending >> (8 - phase.lines - self.done % 8);
        self.data = [0, 1, 2, 3].map(|line| (line < phase.lines).then_some(group >> line & 1 != 0));
        let read = self.phases.last().filter(|last| last.kind == Kind::Read);
        let turned = read.filter(|_| matches!(phase.kind, Kind::Dummy | Kind::Read));
        let shared = turned.filter(|read| read.lines > 1 || common.registers.has(USER, SIO));
        self.released = shared.map_or(0, |read| read.lines);
        self.clock = phase
            .is_clocked(common)
            .then(|| common.registers.has(USER, CK_OUT_EDGE));
        Step::Sample
    }

    fn sample(&mut self, common: &mut Common, cx: &mut Context) -> Step {
        let phase = self.phases[self.phase];
        let lines = match self.released {
            0 => &[line::Q][..],
            count => &DATA_LINES[..count],
        };
        let (index, place) = (self.done / 8, self.done % 8);
        self.done += phase.lines;
        if phase.reads() {
            let group = lines
                .iter()
                .rev()
                .fold(0, |group, &line| group << 1 | u8::from(cx.input(line)));
            self.receiving |= group << (8 - phase.lines - place);
            let last = self.done >= phase.bits;
            if last || self.done.is_multiple_of(8) {
                common.store(index, &mut [self.receiving], last, cx);
            }
        }
        self.clock = self.clock.map(|level| !level);
        Step::Shift
    }
}
