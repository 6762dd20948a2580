//! The master: it turns each command into steps on the lines.
//!
//! Where only targets that can take them listen, the first seven bits of a byte that it writes go as
//! one burst. The clock stays low for their time.

use std::collections::VecDeque;

use super::*;

const BYTE_NUM: Field = Field(7, 0);
const ACK_CHECK_EN: u32 = bit(8);
const ACK_EXP: u32 = bit(9);
const ACK_VALUE: u32 = bit(10);
const OPCODE: Field = Field(13, 11);
const COMMAND_DONE: u32 = bit(31);

const ARBITRATION_EN: u32 = bit(9);
const SCL_WAIT_HIGH_PERIOD: Field = Field(15, 9);
/// Of both `TO` and `SCL_ST_TIME_OUT`: a power of two.
const TIME_OUT_VALUE: Field = Field(4, 0);
const TIME_OUT_EN: u32 = bit(5);
/// Of the first generation's `TO`.
const TIME_OUT_CYCLES: Field = Field(19, 0);
/// What the first generation adds to a clock's high half, with its filter at its widest.
const SCL_HIGH_LATENCY: u32 = 13;
const SCL_RST_SLV_NUM: Field = Field(5, 1);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Wait(u32),
    /// For the time of a burst.
    Pause(Time),
    Burst(u8),
    Scl(bool),
    Sda(bool),
    /// Until no slave stretches the clock.
    AwaitScl,
    Sample,
    /// Gives up if another master has pulled down a bit that this one left high.
    Arbitrate,
    EndByte,
    EndCommand,
    /// The bus is free again; with the flags to raise.
    Finish(u32),
    EndClearing,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Master {
    steps: VecDeque<Step>,
    /// When the next step is due; `None` while it waits for something else.
    due: Option<Time>,
    /// The number of the command in work, and its bytes that are done.
    command: Option<u32>,
    bytes: u32,
    sampled: u32,
    stretched_since: Option<Time>,
    times_out_at: Option<Time>,
}

fn opcode(common: &Common, command: u32) -> Option<Opcode> {
    *common.layout.opcodes.get(OPCODE.of(command) as usize)?
}

fn cycles(common: &Common, register: u32) -> u32 {
    common.registers[register] & common.layout.cycles
}

fn arbitrates(common: &Common) -> bool {
    common.is_first_generation() || common.registers.has(CTR, ARBITRATION_EN)
}

/// The cycles of a clock's low half, before and after SDA changes.
fn low_cycles(common: &Common) -> [u32; 2] {
    let low = cycles(common, SCL_LOW_PERIOD) + 1;
    let hold = (cycles(common, SDA_HOLD) + 1).min(low);
    [hold, low - hold]
}

fn high_cycles(common: &Common) -> u32 {
    let rise = match common.layout.generation {
        Generation::First => SCL_HIGH_LATENCY,
        Generation::Later => (common.registers).field(SCL_HIGH_PERIOD, SCL_WAIT_HIGH_PERIOD),
    };
    cycles(common, SCL_HIGH_PERIOD) + rise
}

/// The pad of SCL, if a burst may stand for the next seven bits.
fn burst_pad(common: &Common, cx: &mut Context) -> Option<usize> {
    let is_forced = [SCL_PD_EN, SDA_PD_EN]
        .iter()
        .any(|&it| common.has_later(SCL_SP_CONF, it));
    (!common.driven.scl && !is_forced).then_some(())?;
    let pads = [cx.private_pad(SCL_LINE)?, cx.private_pad(SDA_LINE)?];
    cx.outside.takes_i2c_burst(pads).then_some(pads[0])
}

impl Master {
    pub fn next_event(&self) -> Time {
        self.due.or(self.times_out_at).unwrap_or(Time::NEVER)
    }

    pub(super) fn update(&mut self, common: &mut Common, cx: &mut Context) {
        let now = cx.instant();
        let clears = self.steps.back() == Some(&Step::EndClearing);
        if common.has_later(SCL_SP_CONF, SCL_RST_SLV_EN) && !clears {
            self.clear_bus(common);
        }
        if common.registers.has(CTR, TRANS_START) {
            (self.command, self.bytes) = (Some(0), 0);
            common.set_status(ARB_LOST, 0);
        }
        if self.due.is_some_and(|due| due > now) {
            return;
        }
        (self.due, self.times_out_at) = (None, None);
        while self.due.is_none() {
            if self.steps.is_empty() {
                self.plan(common, cx);
            }
            if self.steps.front() == Some(&Step::AwaitScl) && !common.seen.scl {
                return self.wait_for_stretch(common, now);
            }
            let Some(step) = self.steps.pop_front() else {
                return;
            };
            self.take(step, common, cx);
        }
    }

    fn take(&mut self, step: Step, common: &mut Common, cx: &mut Context) {
        let (driven, now) = (common.driven, cx.instant());
        match step {
            Step::Wait(cycles) => self.due = Some(now + common.cycles(cycles.into())),
            Step::Pause(time) => self.due = Some(now + time),
            Step::Burst(byte) => match burst_pad(common, cx) {
                Some(scl) => cx.outside.send_i2c_burst(scl, byte),
                // A fault has come meanwhile, which the edges must meet.
                None => {
                    self.steps.clear();
                    self.byte(common, byte, true, arbitrates(common));
                }
            },
            Step::Scl(high) => common.driven.scl = high,
            Step::Sda(high) => common.driven.sda = high,
            Step::AwaitScl => self.stretched_since = None,
            Step::Sample => self.sampled = self.sampled << 1 | u32::from(common.seen.sda),
            Step::Arbitrate if common.seen.sda => {}
            Step::Arbitrate => {
                common.set_status(ARB_LOST, ARB_LOST);
                self.abort(common, ARBITRATION_LOST_INT);
            }
            Step::EndByte => self.end_byte(common),
            Step::EndCommand => self.end_command(common),
            Step::Finish(flags) => common.raise(flags),
            Step::EndClearing => common.registers[SCL_SP_CONF] &= !SCL_RST_SLV_EN,
        }
        if common.driven != driven {
            // The lines must show this before the next step looks at them.
            self.due = Some(now);
        }
    }

    fn wait_for_stretch(&mut self, common: &mut Common, now: Time) {
        let since = *self.stretched_since.get_or_insert(now);
        let limit =
            |register| since + common.cycles(1 << common.registers.field(register, TIME_OUT_VALUE));
        let (stuck_at, gives_up_at) = match common.layout.generation {
            Generation::First => {
                let cycles = common.registers.field(TO, TIME_OUT_CYCLES);
                (Time::NEVER, since + common.cycles(cycles.into()))
            }
            _ if common.registers.has(TO, TIME_OUT_EN) => (limit(SCL_ST_TIME_OUT), limit(TO)),
            _ => (limit(SCL_ST_TIME_OUT), Time::NEVER),
        };
        common.raise(when(stuck_at <= now, SCL_ST_TO_INT));
        if gives_up_at <= now {
            return self.abort(common, TIME_OUT_INT);
        }
        self.times_out_at = [stuck_at, gives_up_at]
            .into_iter()
            .filter(|&at| at > now)
            .min();
    }

    fn abort(&mut self, common: &mut Common, flag: u32) {
        *self = Self::default();
        common.driven = RELEASED;
        common.raise(flag);
    }

    fn word(&self, common: &Common) -> Option<u32> {
        self.command
            .map(|number| common.registers[COMD0 + 4 * number])
    }

    /// Lines up the steps of the next symbol or byte. A master with no byte to send, or no room
    /// for one, holds the clock low.
    fn plan(&mut self, common: &mut Common, cx: &mut Context) {
        let Some(word) = self.word(common) else {
            return;
        };
        match opcode(common, word) {
            Some(Opcode::Start) => self.start(common),
            Some(Opcode::Stop) => {
                self.stop(common, Step::AwaitScl);
                self.end_command(common);
                self.command = None;
                self.steps.push_back(Step::Finish(TRANS_COMPLETE_INT));
            }
            Some(Opcode::Write | Opcode::Read) if self.bytes >= BYTE_NUM.of(word) => {
                self.steps.push_back(Step::EndCommand)
            }
            Some(Opcode::Write) => match common.next_to_send() {
                Some(byte) if burst_pad(common, cx).is_some() => self.burst(common, byte),
                Some(byte) => self.byte(common, byte, true, arbitrates(common)),
                None => common.raise(MST_TXFIFO_UDF_INT),
            },
            Some(Opcode::Read) if common.received.is_full() => {}
            Some(Opcode::Read) => self.byte(common, u8::MAX, word & ACK_VALUE != 0, false),
            opcode => {
                self.end_command(common);
                self.command = None;
                common.raise(when(opcode == Some(Opcode::End), END_DETECT_INT));
            }
        }
    }

    fn end_byte(&mut self, common: &mut Common) {
        let word = self.word(common).unwrap_or_default();
        let (reads, refused) = (
            opcode(common, word) == Some(Opcode::Read),
            self.sampled & 1 != 0,
        );
        self.bytes += 1;
        common.raise(BYTE_TRANS_DONE_INT);
        // Drivers of the later generation take this bit for success, though the manual has it the other way round.
        let response = if common.is_first_generation() {
            refused
        } else {
            reads || !refused
        };
        common.set_status(RESP_REC, when(response, RESP_REC));
        if reads {
            common.store((self.sampled >> 1) as u8);
        } else if word & ACK_CHECK_EN != 0 && refused != (word & ACK_EXP != 0) {
            self.command = None;
            self.stop(common, Step::AwaitScl);
            self.steps
                .push_back(Step::Finish(NACK_INT | TRANS_COMPLETE_INT));
        }
    }

    fn end_command(&mut self, common: &mut Common) {
        if let Some(number) = self.command {
            common.registers[COMD0 + 4 * number] |= COMMAND_DONE;
            (self.command, self.bytes) = (Some((number + 1) % common.layout.commands), 0);
            // A list without STOP or END would go round for ever, and might take no time.
            self.steps.push_back(Step::Wait(1));
        }
    }

    /// The low half of a clock, in which `sda` is put on the line.
    fn low_half(&mut self, common: &Common, sda: bool) {
        let [hold, setup] = low_cycles(common);
        self.steps.extend([
            Step::Scl(false),
            Step::Wait(hold),
            Step::Sda(sda),
            Step::Wait(setup),
            Step::Scl(true),
        ]);
    }

    fn high_half(&mut self, common: &Common, arbitrates: bool) {
        self.steps.extend([
            Step::AwaitScl,
            Step::Wait(high_cycles(common)),
            Step::Sample,
        ]);
        self.steps.extend(arbitrates.then_some(Step::Arbitrate));
    }

    fn start(&mut self, common: &mut Common) {
        let wait = |register| Step::Wait(cycles(common, register) + 1);
        if common.driven != RELEASED {
            self.low_half(common, true);
        }
        self.steps.extend([
            Step::AwaitScl,
            wait(SCL_RSTART_SETUP),
            Step::Sda(false),
            wait(SCL_START_HOLD),
            Step::Scl(false),
            Step::EndCommand,
        ]);
        common.raise(TRANS_START_INT);
    }

    fn stop(&mut self, common: &Common, after_rise: Step) {
        let wait = |register| Step::Wait(cycles(common, register) + 1);
        self.low_half(common, false);
        self.steps.extend([
            after_rise,
            wait(SCL_STOP_SETUP),
            Step::Sda(true),
            wait(SCL_STOP_HOLD),
        ]);
    }

    fn byte(&mut self, common: &Common, byte: u8, last_bit: bool, arbitrates: bool) {
        for place in 0..u8::BITS {
            let high = byte << place & 0x80 != 0;
            self.low_half(common, high);
            self.high_half(common, arbitrates && high);
        }
        self.acknowledge(common, last_bit);
    }

    /// Writes a byte, with no edge before the rise of its eighth clock.
    fn burst(&mut self, common: &Common, byte: u8) {
        let time = |cycles: u32| common.cycles(cycles.into());
        let ([hold, setup], is_last_high) = (low_cycles(common), byte & 1 != 0);
        self.steps.extend([
            Step::Pause((time(hold) + time(setup)) * 8 + time(high_cycles(common)) * 7),
            Step::Burst(byte),
            Step::Sda(is_last_high),
            Step::Scl(true),
        ]);
        self.high_half(common, arbitrates(common) && is_last_high);
        self.acknowledge(common, true);
    }

    /// The ninth clock.
    fn acknowledge(&mut self, common: &Common, sda: bool) {
        self.low_half(common, sda);
        self.high_half(common, false);
        self.steps.extend([Step::Scl(false), Step::EndByte]);
    }

    /// Clocks a slave out of its byte, whatever the lines do.
    fn clear_bus(&mut self, common: &Common) {
        *self = Self::default();
        for _ in 0..common.registers.field(SCL_SP_CONF, SCL_RST_SLV_NUM) {
            self.low_half(common, true);
            self.steps.push_back(Step::Wait(high_cycles(common)));
        }
        self.stop(common, Step::Wait(0));
        self.steps.push_back(Step::EndClearing);
    }
}
