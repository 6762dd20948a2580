//! I2S in its TDM formats, which include the standard ones, as master or slave.
//!
//! Where nothing hears its lines, a master does a frame's edges in one step. In PDM, samples are
//! taken at their pace, but the lines carry no such stream.

mod clock;
mod dormant;
pub mod registers;
mod slots;
#[cfg(test)]
mod tests;

use super::common::{InterruptFlags, Registers};
use super::pdma::Dma;
use crate::bits::{Field, bit, when};
use crate::circuit::{Drive, Wave};
use crate::interconnect::{Context, FunctionClocks, Peripheral, Reset, Unmodelled};
use crate::time::Time;
use clock::{Clock, Lines};
use dormant::Dormant;
use registers::*;
use slots::Slots;

/// Its signal lines, in both directions.
mod line {
    pub const MCLK: u32 = 0;
    pub const TX_BCK: u32 = 1;
    pub const TX_WS: u32 = 2;
    /// In to the receiver, and out of the transmitter.
    pub const SD: u32 = 3;
    pub const RX_BCK: u32 = 4;
    pub const RX_WS: u32 = 5;
}

/// The registers of one direction.
#[derive(Clone, Copy)]
struct Settings<'a> {
    registers: &'a Registers<WORDS>,
    master_clocks: Option<FunctionClocks>,
    side: u32,
}

impl Settings<'_> {
    fn has(self, register: u32, bits: u32) -> bool {
        self.registers.has(register + self.side, bits)
    }

    fn field(self, register: u32, field: Field) -> u32 {
        self.registers.field(register + self.side, field)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Direction {
    clock: Clock,
    slots: Slots,
    dormant: Option<Dormant>,
}

impl Direction {
    fn next_event(&self) -> Time {
        self.dormant
            .map_or(self.clock.next_event(), |_| Time::NEVER)
    }

    /// Passes over at most so many bits in which a transmitter only shifts, and returns how many.
    fn skip_steady_bits(&mut self, settings: Settings, most: u32) -> u32 {
        let bits =
            (self.clock.steady_bits(settings).min(most)).min(self.slots.steady_bits(settings));
        self.clock.skip_bits(bits);
        self.slots.skip_bits(bits);
        bits
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct I2s {
    dma: Dma,
    registers: Registers<WORDS>,
    /// The transmitter's and the receiver's, unless its own registers make them.
    master_clocks: Option<FunctionClocks>,
    flags: InterruptFlags,
    transmitter: Direction,
    receiver: Direction,
    /// The transmitter has stopped for want of data.
    starved: bool,
    since_eof: u32,
}

impl Default for I2s {
    fn default() -> Self {
        Self {
            dma: Dma::Shared,
            registers: Registers::new(RESET_VALUES),
            master_clocks: None,
            flags: InterruptFlags::default(),
            transmitter: Direction::default(),
            receiver: Direction::default(),
            starved: false,
            since_eof: 0,
        }
    }
}

impl I2s {
    /// Whether the last sample that DMA had has been sent.
    pub fn has_run_dry(&self) -> bool {
        self.starved || self.transmitter.slots.has_run_dry
    }

    pub fn dma_mut(&mut self) -> &mut Dma {
        &mut self.dma
    }

    fn settings(&self, side: u32) -> Settings<'_> {
        Settings {
            registers: &self.registers,
            master_clocks: self.master_clocks,
            side,
        }
    }

    fn lines(&self, side: u32) -> Lines {
        let direction = if side == TX {
            &self.transmitter
        } else {
            &self.receiver
        };
        direction.clock.lines(self.settings(side))
    }

    /// The clock and word select that a direction follows.
    fn followed(&self, side: u32, cx: &Context) -> Lines {
        let loops_back = self.registers.has(CONF + TX, SIG_LOOPBACK);
        let clock = match (self.registers.has(CONF + side, SLAVE_MOD), side) {
            (false, _) => return self.lines(side),
            (true, _) if loops_back && !self.registers.has(CONF + (TX - side), SLAVE_MOD) => {
                return self.lines(TX - side);
            }
            (true, RX) if !loops_back => line::RX_BCK,
            (true, _) => line::TX_BCK,
        };
        Lines {
            clock: cx.input(clock),
            select: cx.input(clock + 1),
        }
    }

    fn transmit(&mut self, cx: &mut Context) {
        let lines = self.followed(TX, cx);
        let settings = Settings {
            registers: &self.registers,
            master_clocks: self.master_clocks,
            side: TX,
        };
        let slots = &mut self.transmitter.slots;
        if slots.follow(lines, false, settings)
            && !slots.send(settings, &mut self.dma, cx)
            && settings.has(CONF, TX_STOP_EN)
        {
            (self.transmitter, self.starved) = (Direction::default(), true);
            self.flags.raw |= TX_DONE_INT;
        }
    }

    /// Tells whether that has completed a sample.
    fn receive(&mut self, cx: &mut Context) -> bool {
        let lines = self.followed(RX, cx);
        let settings = Settings {
            registers: &self.registers,
            master_clocks: self.master_clocks,
            side: RX,
        };
        let slots = &mut self.receiver.slots;
        if !slots.follow(lines, true, settings) {
            return false;
        }
        let Some(sample) = slots.receive(cx.input(line::SD), settings) else {
            return false;
        };
        self.since_eof += sample.len() as u32;
        let ends = self.since_eof >= self.eof_bytes();
        self.since_eof = when(!ends, self.since_eof);
        let is_full = !self.dma.has_room(cx);
        self.dma.append(&sample, ends, cx);
        let mode = settings.field(CONF, RX_STOP_MODE);
        if mode == STOP_AT_EOF && ends || mode == STOP_WHEN_FULL && is_full {
            self.registers[CONF + RX] &= !START;
            self.receiver = Direction::default();
            self.flags.raw |= RX_DONE_INT;
        }
        true
    }

    /// Drivers give a length in bytes, or that less one.
    fn eof_bytes(&self) -> u32 {
        let length = self.registers.field(RXEOF_NUM, RX_EOF_NUM);
        length.next_multiple_of(4)
    }

    fn runs(&self, side: u32) -> bool {
        self.registers.has(CONF + side, START) && !(side == TX && self.starved)
    }

    /// Tells whether a sample has been received.
    fn follow(&mut self, cx: &mut Context) -> bool {
        if self.runs(TX) {
            self.transmit(cx);
        }
        self.runs(RX) && self.receive(cx)
    }

    /// Makes the edges that are due on a master's clock.
    fn run_clock(&mut self, side: u32, cx: &mut Context) {
        let is_observed = (line::TX_BCK..=line::RX_WS).any(|line| cx.is_observed(line));
        let (direction, settings) = self.direction(side);
        let edges = (direction.clock).edges_due(settings, is_observed, cx.instant());
        let before = (edges > 1).then(|| self.idle_state(cx)).flatten();
        let (mut left, mut samples) = (edges, 0);
        while left > 0 && self.runs(side) {
            let (direction, settings) = self.direction(side);
            direction.clock.toggle(settings);
            samples += u64::from(self.follow(cx));
            left -= 1;
            if side == TX && !self.runs(RX) {
                // The last bit is made, for the level that it leaves on the line.
                let (direction, settings) = self.direction(TX);
                left -= 2 * direction.skip_steady_bits(settings, left.saturating_sub(2) / 2);
            }
        }
        if before.is_some() && self.runs(side) && before == self.idle_state(cx) {
            self.fall_dormant(side, samples);
        }
    }

    fn direction(&mut self, side: u32) -> (&mut Direction, Settings<'_>) {
        let direction = if side == TX {
            &mut self.transmitter
        } else {
            &mut self.receiver
        };
        (
            direction,
            Settings {
                registers: &self.registers,
                master_clocks: self.master_clocks,
                side,
            },
        )
    }
}

impl Peripheral for I2s {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            INT_RAW => self.flags.raw,
            INT_ST => self.flags.status(),
            INT_ENA => self.flags.enabled,
            STATE => when(!self.runs(TX), TX_IDLE),
            _ => self.registers.get(offset)?,
        })
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            INT_ENA => self.flags.enabled = value,
            INT_CLR => self.flags.raw &= !value,
            _ => self.registers.set(offset, value)?,
        }
        Ok(())
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::default();
    }

    fn updates_after_access(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut Context) {
        self.wake(cx.instant());
        self.master_clocks = cx.function_clocks();
        self.starved &= self.registers.has(CONF + TX, START) && !self.dma.has_data(cx);
        for side in [TX, RX] {
            self.registers.take(CONF + side, FIFO_RESET | UPDATE);
            if self.registers.take(CONF + side, RESET) || !self.runs(side) {
                *self.direction(side).0 = Direction::default();
                self.since_eof = when(side == TX, self.since_eof);
            }
        }
        self.follow(cx);
        for side in [TX, RX] {
            if !self.runs(side) || self.registers.has(CONF + side, SLAVE_MOD) {
                self.direction(side).0.clock = Clock::default();
            } else {
                self.run_clock(side, cx);
            }
        }
    }

    fn next_event(&self) -> Time {
        (self.transmitter.next_event()).min(self.receiver.next_event())
    }

    fn output(&self, line: u32) -> Option<Drive> {
        Some(Drive::Push(match line {
            line::MCLK => {
                let side = if self.registers.has(CLKM_CONF + RX, MCLK_SEL_RX) {
                    RX
                } else {
                    TX
                };
                let wave = |period: Time| {
                    Drive::Wave(Wave {
                        period,
                        high: Time(period.0 / 2),
                    })
                };
                return Some(
                    clock::master_period(self.settings(side), 1).map_or(Drive::Push(false), wave),
                );
            }
            line::TX_BCK => self.lines(TX).clock,
            line::TX_WS => self.lines(TX).select,
            line::RX_BCK => self.lines(RX).clock,
            line::RX_WS => self.lines(RX).select,
            _ => self.transmitter.slots.level,
        }))
    }

    fn interrupts(&self) -> u32 {
        self.flags.any()
    }
}
