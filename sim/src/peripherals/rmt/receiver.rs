//! A channel that records pulses.

use super::*;

const DIV_CNT: Field = Field(7, 0);
pub const IDLE_THRES: Field = Field(22, 8);
const DMA_ACCESS_EN: u32 = bit(23);
const CARRIER_EN: u32 = bit(28);
const CARRIER_OUT_LV: u32 = bit(29);
pub const RX_EN: u32 = bit(0);
pub const MEM_WR_RST: u32 = bit(1);
pub const RX_FILTER_EN: u32 = bit(4);
pub const RX_FILTER_THRES: Field = Field(12, 5);
const MEM_RX_WRAP_EN: u32 = bit(13);
const AFIFO_RST: u32 = bit(14);
const CONF_UPDATE: u32 = bit(15);
pub const STATE: Field = Field(24, 22);
pub const MEM_FULL: u32 = bit(26);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum State {
    #[default]
    Off,
    Waiting,
    /// Since the last edge.
    Measuring(Time),
    Done,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Receiver {
    index: u32,
    state: State,
    level: bool,
    /// An edge that does not count until the new level has lasted.
    doubtful_edge: Option<Time>,
    due: Option<Time>,
    /// The next word, and its first pulse.
    address: u32,
    first: Option<u32>,
    since_threshold: u32,
    is_full: bool,
}

impl Receiver {
    pub fn new(index: u32) -> Self {
        Self {
            index,
            ..Self::default()
        }
    }

    pub fn next_event(&self) -> Time {
        self.due.unwrap_or(Time::NEVER)
    }

    pub fn status(&self, layout: &RmtLayout) -> u32 {
        let measuring = matches!(self.state, State::Measuring(_));
        ((layout.first_receiver_block + self.index) * layout.block_words + self.address)
            | STATE.with(measuring.into())
            | when(self.is_full, MEM_FULL)
    }

    fn raise(&self, common: &mut Common, flag: Flag) {
        common.flags.raw |= common.layout.flag(flag, true, self.index);
    }

    fn uses_dma(&self, common: &Common) -> bool {
        common.has_dma(self.index) && self.conf0(common) & DMA_ACCESS_EN != 0
    }

    fn conf0(&self, common: &Common) -> u32 {
        common.registers[RX_CONF0 + 8 * self.index]
    }

    pub(super) fn update(&mut self, common: &mut Common, cx: &mut Context) {
        let (now, conf1) = (cx.instant(), RX_CONF1 + 8 * self.index);
        common.registers.take(conf1, AFIFO_RST | CONF_UPDATE);
        if common.registers.take(conf1, MEM_WR_RST) {
            *self = Self::new(self.index);
        }
        if !common.registers.has(conf1, RX_EN) {
            (self.state, self.due) = (State::Off, None);
            return;
        }
        let input = cx.input(self.index);
        if self.state == State::Off {
            (self.state, self.level, self.doubtful_edge) = (State::Waiting, input, None);
        }
        self.catch_up(common, cx);
        self.doubtful_edge = (input != self.level).then(|| self.doubtful_edge.unwrap_or(now));
        self.catch_up(common, cx);
    }

    fn catch_up(&mut self, common: &mut Common, cx: &mut Context) {
        let tick = common.tick(self.index, DIV_CNT.of(self.conf0(common)));
        loop {
            self.due = match (self.state, self.doubtful_edge) {
                (State::Off | State::Done, _) | (State::Waiting, None) => None,
                (_, Some(edge)) => Some(edge + self.shortest_pulse(common, tick)),
                (State::Measuring(since), None) => {
                    Some(since + tick * (IDLE_THRES.of(self.conf0(common)) + 1).into())
                }
            };
            if self.next_event() > cx.instant() {
                return;
            }
            let Some(edge) = self.doubtful_edge.take() else {
                self.end(common, cx);
                continue;
            };
            if let State::Measuring(since) = self.state {
                let ticks = edge.ticks(tick) - since.ticks(tick);
                self.record(common, ticks.clamp(1, DURATION.mask().into()) as u32, cx);
            }
            (self.state, self.level) = (State::Measuring(edge), !self.level);
        }
    }

    /// The filter swallows short pulses, and the demodulator the gaps in a carrier.
    fn shortest_pulse(&self, common: &Common, tick: Time) -> Time {
        let (conf0, conf1) = (
            self.conf0(common),
            common.registers[RX_CONF1 + 8 * self.index],
        );
        let filtered = when(conf1 & RX_FILTER_EN != 0, RX_FILTER_THRES.of(conf1));
        let leaves_carrier = conf0 & CARRIER_EN != 0 && self.level == (conf0 & CARRIER_OUT_LV != 0);
        let gap = if self.level {
            CARRIER_LOW
        } else {
            CARRIER_HIGH
        };
        let gap = when(
            leaves_carrier,
            common.registers.field(RX_CARRIER_RM + 4 * self.index, gap),
        );
        (common.clock * filtered.into()).max(tick * when(gap > 0, gap + 1).into())
    }

    fn end(&mut self, common: &mut Common, cx: &mut Context) {
        self.record(common, 0, cx);
        if self.first.is_some() {
            self.record(common, 0, cx);
        }
        self.state = State::Done;
        if self.uses_dma(common) {
            cx.dma_append(&[], true);
        }
        self.raise(common, Flag::End);
    }

    fn record(&mut self, common: &mut Common, ticks: u32, cx: &mut Context) {
        let pulse = ticks | when(self.level, LEVEL);
        let Some(first) = self.first.take() else {
            self.first = Some(pulse);
            return;
        };
        let word = first | pulse << 16;
        if self.uses_dma(common) {
            return cx.dma_append(&word.to_le_bytes(), false);
        }
        let size = common.layout.rx_mem_size.of(self.conf0(common)) * common.layout.block_words;
        if self.address >= size {
            if !self.is_full {
                self.raise(common, Flag::Error);
            }
            self.is_full = true;
            return;
        }
        *common.word(
            common.layout.first_receiver_block + self.index,
            self.address,
        ) = word;
        self.address += 1;
        if common
            .registers
            .has(RX_CONF1 + 8 * self.index, MEM_RX_WRAP_EN)
        {
            self.address %= size;
        }
        self.since_threshold += 1;
        if self.since_threshold >= common.registers.field(RX_LIM + 4 * self.index, LIMIT) {
            self.since_threshold = 0;
            self.raise(common, Flag::Threshold);
        }
    }
}
