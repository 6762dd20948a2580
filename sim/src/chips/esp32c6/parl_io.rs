//! PARL_IO: sends and receives up to 16 bits at each clock, by DMA.

use std::collections::VecDeque;

use super::pcr::Pcr;
use crate::bits::{Field, bit, when};
use crate::circuit::Drive;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::absent::Absent;
use crate::peripherals::common::{InterruptFlags, Registers, XTAL};
use crate::time::Time;

const RX_CFG0: u32 = 0x00;
const RX_CFG1: u32 = 0x04;
const TX_CFG0: u32 = 0x08;
const TX_CFG1: u32 = 0x0c;
const ST: u32 = 0x10;
const INT_ENA: u32 = 0x14;
const INT_RAW: u32 = 0x18;
const INT_ST: u32 = 0x1c;
const INT_CLR: u32 = 0x20;

const RX_EOF_BY_ENABLE: u32 = bit(0);
const RX_START: u32 = bit(1);
/// In both directions.
const BYTELEN: Field = Field(17, 2);
const RX_SW_EN: u32 = bit(18);
const RX_LEVEL_IS_LOW: u32 = bit(23);
const RX_SMP_MODE_SEL: Field = Field(25, 24);
const SAMPLES_BY_LEVEL: u32 = 0;
const SAMPLES_BY_PULSE: u32 = 1;
const RX_CLK_EDGE_SEL: u32 = bit(26);
const RX_BIT_PACK_ORDER: u32 = bit(27);
/// How often 16 lines are halved.
const RX_BUS_WID_SEL: Field = Field(30, 28);
const RX_REG_UPDATE: u32 = bit(2);
const RX_EXT_EN_SEL: Field = Field(15, 12);
const TX_START: u32 = bit(19);
const TX_HW_VALID_EN: u32 = bit(20);
const TX_SMP_EDGE_SEL: u32 = bit(25);
const TX_BIT_UNPACK_ORDER: u32 = bit(26);
const TX_BUS_WID_SEL: Field = Field(29, 27);
const TX_IDLE_VALUE: Field = Field(31, 16);
const TX_READY: u32 = bit(31);
const TX_FIFO_REMPTY_INT: u32 = bit(0);
const TX_EOF_INT: u32 = bit(2);

/// Its lines are the data, the last of which may say that the others are valid, and the clocks.
const VALID: u32 = 15;
const TX_CLOCK: u32 = 16;
const RX_CLOCK: u32 = 17;

/// One direction's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Clock {
    level: bool,
    due: Option<Time>,
}

impl Clock {
    /// The level after an edge, if there has been one. An inner clock runs only while it is `used`.
    fn edge(&mut self, line: u32, is_used: bool, cx: &Context) -> Option<bool> {
        let is_receiver = line == RX_CLOCK;
        let source = cx
            .peer()
            .and_then(|pcr: &Pcr| pcr.is_parallel_clock_external(is_receiver));
        let due = self.due.take();
        let level = match source? {
            true => cx.input(line),
            false if !is_used => return None,
            false => {
                let period = cx
                    .function_clocks()
                    .map_or(XTAL, |it| it[usize::from(is_receiver)]);
                let (now, half) = (cx.instant(), Time(period.0 / 2));
                self.due = Some(due.filter(|&due| due > now).unwrap_or(now + half));
                self.level != due.is_some_and(|due| due <= now)
            }
        };
        (std::mem::replace(&mut self.level, level) != level).then_some(level)
    }
}

fn width(select: u32) -> u32 {
    16 >> select.min(4)
}

/// Where in a byte its sample of this number lies.
fn shift(number: u32, width: u32, is_highest_first: bool) -> u32 {
    match is_highest_first {
        true => 8 - width * (number + 1),
        false => width * number,
    }
}

#[derive(Clone, Debug)]
pub struct ParlIo {
    registers: Registers<4>,
    flags: InterruptFlags,
    tx_clock: Clock,
    rx_clock: Clock,
    /// The bytes that the transmitter has taken since its start, and their samples yet to be sent.
    taken: u32,
    samples: VecDeque<u32>,
    /// What is on the lines, if it is a sample.
    sample: Option<u32>,
    has_ended: bool,
    /// The samples of the byte that is being received, and the bytes since the last end.
    partial: Vec<u32>,
    received: u32,
    pulses: Absent,
}

impl Default for ParlIo {
    fn default() -> Self {
        Self {
            registers: Registers::new(&[(RX_CFG1, 0x0fff_f008)]),
            flags: InterruptFlags::default(),
            tx_clock: Clock::default(),
            rx_clock: Clock::default(),
            taken: 0,
            samples: VecDeque::new(),
            sample: None,
            has_ended: false,
            partial: Vec::new(),
            received: 0,
            pulses: Absent::new("PARL_IO's receiver with a pulse to start it"),
        }
    }
}

impl ParlIo {
    fn fetch(&mut self, cx: &mut Context) {
        let conf = self.registers[TX_CFG0];
        let width = width(TX_BUS_WID_SEL.of(conf));
        let wanted = width
            .div_ceil(8)
            .min(BYTELEN.of(conf).saturating_sub(self.taken));
        let bytes = cx.dma_pull(wanted as usize);
        self.taken += bytes.len() as u32;
        self.flags.raw |= when((bytes.len() as u32) < wanted, TX_FIFO_REMPTY_INT);
        match bytes[..] {
            [low, high] => self
                .samples
                .push_back(u16::from_le_bytes([low, high]).into()),
            [byte] => {
                let (width, order) = (width.min(8), conf & TX_BIT_UNPACK_ORDER != 0);
                let sample = |number| (u32::from(byte) >> shift(number, width, order)) % bit(width);
                self.samples.extend((0..8 / width).map(sample));
            }
            _ => {}
        }
    }

    /// The lines change as the clock falls.
    fn transmit(&mut self, cx: &mut Context) {
        if !self.registers.has(TX_CFG0, TX_START) {
            (self.taken, self.sample, self.has_ended) = (0, None, false);
            self.samples.clear();
        }
        let is_sending = self.registers.has(TX_CFG0, TX_START) && !self.has_ended;
        if self.tx_clock.edge(TX_CLOCK, is_sending, cx) == Some(false) && is_sending {
            if self.samples.is_empty() {
                self.fetch(cx);
            }
            self.sample = self.samples.pop_front();
            self.has_ended =
                self.sample.is_none() && self.taken >= self.registers.field(TX_CFG0, BYTELEN);
            self.flags.raw |= when(self.has_ended, TX_EOF_INT);
        }
    }

    fn receive(&mut self, cx: &mut Context) {
        let conf = self.registers[RX_CFG0];
        let is_started = conf & RX_START != 0;
        if !is_started {
            self.partial.clear();
            self.received = 0;
        }
        let is_used = is_started && cx.dma_has_room();
        if self.rx_clock.edge(RX_CLOCK, is_used, cx) != Some(conf & RX_CLK_EDGE_SEL == 0)
            || !is_used
        {
            return;
        }
        let is_enabled = match RX_SMP_MODE_SEL.of(conf) {
            SAMPLES_BY_LEVEL => {
                let line = self.registers.field(RX_CFG1, RX_EXT_EN_SEL);
                cx.input(line) == (conf & RX_LEVEL_IS_LOW == 0)
            }
            SAMPLES_BY_PULSE => return self.pulses.warn(cx),
            _ => conf & RX_SW_EN != 0,
        };
        if !is_enabled {
            if conf & RX_EOF_BY_ENABLE != 0 && std::mem::take(&mut self.received) > 0 {
                cx.dma_append(&[], true);
            }
            return;
        }
        let width = width(RX_BUS_WID_SEL.of(conf));
        self.partial
            .push((0..width).map(|line| when(cx.input(line), bit(line))).sum());
        if self.partial.len() as u32 * width >= 8 {
            let order = conf & RX_BIT_PACK_ORDER != 0 && width < 8;
            let samples = (0..8_u32.div_ceil(width)).zip(self.partial.drain(..));
            let word = samples.fold(0, |word, (number, it)| {
                word | it << shift(number, width, order)
            });
            self.received += width.div_ceil(8);
            let ends = conf & RX_EOF_BY_ENABLE == 0 && self.received >= BYTELEN.of(conf);
            self.received = when(!ends, self.received);
            cx.dma_append(&word.to_le_bytes()[..width.div_ceil(8) as usize], ends);
        }
    }
}

impl Peripheral for ParlIo {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            ST => when(cx.dma_has_data() || self.taken > 0, TX_READY),
            INT_ENA => self.flags.enabled,
            INT_RAW => self.flags.raw,
            INT_ST => self.flags.status(),
            INT_CLR => 0,
            _ => self.registers.get(offset)?,
        })
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            RX_CFG1 => self.registers[offset] = value & !RX_REG_UPDATE,
            INT_ENA => self.flags.enabled = value,
            INT_CLR => self.flags.raw &= !value,
            _ => self.registers.set(offset, value)?,
        }
        Ok(())
    }

    fn updates_after_access(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut Context) {
        self.receive(cx);
        self.transmit(cx);
    }

    fn next_event(&self) -> Time {
        let due = [self.tx_clock.due, self.rx_clock.due];
        due.into_iter().flatten().fold(Time::NEVER, Time::min)
    }

    fn output(&self, line: u32) -> Option<Drive> {
        let idle = self.registers.field(TX_CFG1, TX_IDLE_VALUE);
        Some(Drive::Push(match line {
            TX_CLOCK => self.tx_clock.level != self.registers.has(TX_CFG0, TX_SMP_EDGE_SEL),
            VALID if self.registers.has(TX_CFG0, TX_HW_VALID_EN) => self.sample.is_some(),
            _ => self.sample.unwrap_or(idle) & bit(line) != 0,
        }))
    }

    fn interrupts(&self) -> u32 {
        self.flags.any()
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self {
            pulses: self.pulses.clone(),
            ..Self::default()
        };
    }
}
