//! A channel that plays pulses.

use super::*;

pub const TX_START: u32 = bit(0);
pub const MEM_RD_RST: u32 = bit(1);
pub const TX_CONTI_MODE: u32 = bit(3);
pub const MEM_TX_WRAP_EN: u32 = bit(4);
pub const IDLE_OUT_LV: u32 = bit(5);
pub const IDLE_OUT_EN: u32 = bit(6);
const TX_STOP: u32 = bit(7);
pub const DIV_CNT: Field = Field(15, 8);
pub const MEM_SIZE: Field = Field(19, 16);
pub const CARRIER_EFF_EN: u32 = bit(20);
pub const CARRIER_EN: u32 = bit(21);
pub const CARRIER_OUT_LV: u32 = bit(22);
const AFIFO_RST: u32 = bit(23);
const CONF_UPDATE: u32 = bit(24);
const DMA_ACCESS_EN: u32 = bit(25);
const TX_LOOP_NUM: Field = Field(18, 9);
const TX_LOOP_CNT_EN: u32 = bit(19);
const LOOP_COUNT_RESET: u32 = bit(20);
const LOOP_STOP_EN: u32 = bit(21);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transmitter {
    channel: u32,
    /// Told to start, and not yet started.
    ready: bool,
    /// The pulse on the line, while there is one.
    began: Time,
    ends: Option<Time>,
    level: bool,
    /// The next word, and the pulse that is left of the last.
    address: u32,
    second: Option<u32>,
    since_threshold: u32,
    loops: u32,
    ran_out: bool,
    output: bool,
    carrier_edge: Option<Time>,
}

impl Transmitter {
    pub fn new(channel: u32) -> Self {
        Self {
            channel,
            ..Self::default()
        }
    }

    pub fn output(&self) -> bool {
        self.output
    }

    pub fn next_event(&self) -> Time {
        self.ends
            .into_iter()
            .chain(self.carrier_edge)
            .fold(Time::NEVER, Time::min)
    }

    pub fn status(&self, layout: &RmtLayout) -> u32 {
        (self.channel * layout.block_words + self.address)
            | layout.tx_state.with(self.ends.is_some().into())
            | when(self.ran_out, layout.tx_mem_empty)
    }

    fn own(&self, register: u32) -> u32 {
        register + 4 * self.channel
    }

    /// Carries out the bits that are commands. Returns the channel's bit if it is ready to start.
    pub(super) fn run_commands(&mut self, common: &mut Common) -> u32 {
        let conf = self.own(TX_CONF0);
        common.registers.take(conf, AFIFO_RST | CONF_UPDATE);
        if common.registers.take(conf, MEM_RD_RST) {
            (
                self.address,
                self.second,
                self.since_threshold,
                self.ran_out,
            ) = (0, None, 0, false);
        }
        if common.registers.take(self.own(TX_LIM), LOOP_COUNT_RESET) {
            self.loops = 0;
        }
        if common.registers.take(conf, TX_STOP) {
            (self.ends, self.ready) = (None, false);
        }
        self.ready |= common.registers.take(conf, TX_START);
        when(self.ready, bit(self.channel))
    }

    pub(super) fn update(&mut self, common: &mut Common, starting: u32, cx: &mut Context) {
        if starting & bit(self.channel) != 0 {
            (self.ready, self.ends) = (false, Some(cx.instant()));
        }
        let conf = common.registers[self.own(TX_CONF0)];
        if let Some(ended) = self.ends.take_if(|ends| *ends <= cx.instant()) {
            let ticks = match common.has_dma(self.channel) && conf & DMA_ACCESS_EN != 0 {
                true => self.next_pulse_by_dma(common, cx),
                false => self.next_pulse(common, conf),
            };
            self.began = ended;
            self.ends = ticks
                .map(|ticks| ended + common.tick(self.channel, DIV_CNT.of(conf)) * ticks.into());
        }
        let idle = self.ends.is_none();
        self.output = if idle && conf & IDLE_OUT_EN != 0 {
            conf & IDLE_OUT_LV != 0
        } else {
            self.level
        };
        self.carrier_edge = None;
        let carries = conf & CARRIER_EN != 0
            && self.output == (conf & CARRIER_OUT_LV != 0)
            && !(idle && conf & CARRIER_EFF_EN != 0);
        if carries && cx.is_observed(self.channel) {
            self.modulate(common, cx.instant());
        }
    }

    fn modulate(&mut self, common: &Common, now: Time) {
        // Zero stands for 65536.
        let [high, low] = [CARRIER_HIGH, CARRIER_LOW].map(|half| {
            let cycles = common.registers.field(self.own(CARRIER_DUTY), half) as u16;
            common.clock(self.channel) * (u64::from(cycles.wrapping_sub(1)) + 1)
        });
        let rose = self.began + (high + low) * (now - self.began).ticks(high + low);
        self.output = now < rose + high;
        self.carrier_edge = Some(if self.output {
            rose + high
        } else {
            rose + high + low
        });
    }

    /// Sets the next level, and returns its ticks unless that is the end.
    fn next_pulse(&mut self, common: &mut Common, conf: u32) -> Option<u32> {
        let repeats = conf & TX_CONTI_MODE != 0;
        if self.second.is_none() && self.address >= MEM_SIZE.of(conf) * common.layout.block_words {
            if !repeats && conf & MEM_TX_WRAP_EN == 0 {
                self.ran_out = true;
                common.flags.raw |= common.layout.flag(Flag::Error, false, self.channel);
                return None;
            }
            self.start_over(common, repeats);
            if repeats && self.has_looped_enough(common) {
                return None;
            }
        }
        let mut pulse = self.second.take().unwrap_or_else(|| self.fetch(common));
        if DURATION.of(pulse) == 0 && repeats {
            self.start_over(common, true);
            if self.has_looped_enough(common) {
                self.level = pulse & LEVEL != 0;
                return None;
            }
            pulse = self.fetch(common);
        }
        self.level = pulse & LEVEL != 0;
        if DURATION.of(pulse) == 0 {
            self.start_over(common, false);
            common.flags.raw |= common.layout.flag(Flag::End, false, self.channel);
        }
        Some(DURATION.of(pulse)).filter(|&ticks| ticks > 0)
    }

    /// The data ends where the descriptors do, if not before.
    fn next_pulse_by_dma(&mut self, common: &mut Common, cx: &mut Context) -> Option<u32> {
        let pulse = self.second.take().unwrap_or_else(|| {
            let word = cx.dma_pull(4).try_into().map_or(0, u32::from_le_bytes);
            self.second = Some(word >> 16);
            word
        });
        self.level = pulse & LEVEL != 0;
        if DURATION.of(pulse) == 0 {
            self.second = None;
            common.flags.raw |= common.layout.flag(Flag::End, false, self.channel);
        }
        Some(DURATION.of(pulse)).filter(|&ticks| ticks > 0)
    }

    fn has_looped_enough(&self, common: &Common) -> bool {
        let limits = common.registers[self.own(TX_LIM)];
        let stops = limits & (LOOP_STOP_EN | TX_LOOP_CNT_EN) == LOOP_STOP_EN | TX_LOOP_CNT_EN;
        common.layout.ends_loops && stops && self.loops >= TX_LOOP_NUM.of(limits)
    }

    fn fetch(&mut self, common: &mut Common) -> u32 {
        let word = *common.word(self.channel, self.address);
        self.second = Some(word >> 16);
        self.address += 1;
        self.since_threshold += 1;
        if self.since_threshold >= common.registers.field(self.own(TX_LIM), LIMIT) {
            self.since_threshold = 0;
            common.flags.raw |= common.layout.flag(Flag::Threshold, false, self.channel);
        }
        word
    }

    fn start_over(&mut self, common: &mut Common, is_loop: bool) {
        (self.address, self.second) = (0, None);
        let limits = common.registers[self.own(TX_LIM)];
        if is_loop && limits & TX_LOOP_CNT_EN != 0 {
            self.loops = self.loops.wrapping_add(1);
            common.flags.raw |= when(
                self.loops == TX_LOOP_NUM.of(limits),
                common.layout.flag(Flag::Loop, false, self.channel),
            );
        }
    }
}
