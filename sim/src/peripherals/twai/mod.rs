//! TWAI, the CAN controller: its registers, its buffers and its bit timing.
//!
//! It follows every falling edge fully, whatever `SYNC_JUMP_WIDTH` allows, and samples once.

mod counters;
mod frame;
mod protocol;

use std::collections::VecDeque;

use super::common::{Registers, word_index};
use crate::bits::{Field, bit, when};
use crate::circuit::Drive;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::time::Time;
use frame::{BUFFER_SIZE, Frame};
use protocol::{Behaviour, Outcome, Protocol};

/// Its signal line to and from the transceiver. A second output is high while it is off the bus.
const BUS_LINE: u32 = 0;

const MODE: u32 = 0x00;
const CMD: u32 = 0x04;
const STATUS: u32 = 0x08;
const INT_RAW: u32 = 0x0c;
pub const INT_ENA: u32 = 0x10;
pub const BUS_TIMING_0: u32 = 0x18;
const BUS_TIMING_1: u32 = 0x1c;
const ARB_LOST_CAP: u32 = 0x2c;
const ERR_CODE_CAP: u32 = 0x30;
const ERR_WARNING_LIMIT: u32 = 0x34;
const RX_ERR_CNT: u32 = 0x38;
const TX_ERR_CNT: u32 = 0x3c;
/// In reset mode, the acceptance code and mask. Otherwise the buffers.
const DATA: u32 = 0x40;
const RX_MESSAGE_CNT: u32 = 0x74;
const WORDS: usize = 0x80 / 4;

const RESET_MODE: u32 = bit(0);
const LISTEN_ONLY_MODE: u32 = bit(1);
const SELF_TEST_MODE: u32 = bit(2);
const SINGLE_FILTER: u32 = bit(3);
const TX_REQ: u32 = bit(0);
const ABORT_TX: u32 = bit(1);
const RELEASE_BUF: u32 = bit(2);
const CLR_OVERRUN: u32 = bit(3);
const SELF_RX_REQ: u32 = bit(4);
const RX_BUF_ST: u32 = bit(0);
const OVERRUN_ST: u32 = bit(1);
const TX_BUF_ST: u32 = bit(2);
const TX_COMPLETE: u32 = bit(3);
const RX_ST: u32 = bit(4);
const TX_ST: u32 = bit(5);
const ERR_ST: u32 = bit(6);
const BUS_OFF_ST: u32 = bit(7);
const MISS_ST: u32 = bit(8);
const RX_INT: u32 = bit(0);
const TX_INT: u32 = bit(1);
const ERR_WARN_INT: u32 = bit(2);
const OVERRUN_INT: u32 = bit(3);
const ERR_PASSIVE_INT: u32 = bit(5);
const ARB_LOST_INT: u32 = bit(6);
const BUS_ERR_INT: u32 = bit(7);
const BAUD_PRESC: Field = Field(13, 0);
const TIME_SEG1: Field = Field(3, 0);
const TIME_SEG2: Field = Field(6, 4);

const FIFO_BYTES: usize = 64;
const MAX_MESSAGES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Request {
    frame: Frame,
    hears_itself: bool,
    retries: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Twai {
    registers: Registers<WORDS>,
    protocol: Protocol,
    to_send: [u8; BUFFER_SIZE],
    request: Option<Request>,
    /// A message for which there was no room is empty.
    received: VecDeque<Vec<u8>>,
    input: bool,
    /// The start of the bit under way, and whether it has been sampled.
    bit: Option<(Time, bool)>,
    next_event: Time,
}

impl Default for Twai {
    fn default() -> Self {
        Self {
            registers: Registers::new(&[
                (MODE, RESET_MODE),
                (STATUS, TX_COMPLETE),
                (ERR_WARNING_LIMIT, 96),
            ]),
            protocol: Protocol::default(),
            to_send: [0; BUFFER_SIZE],
            request: None,
            received: VecDeque::new(),
            input: true,
            bit: None,
            next_event: Time::NEVER,
        }
    }
}

impl Twai {
    fn raise(&mut self, flags: u32) {
        self.registers[INT_RAW] |= flags & self.registers[INT_ENA];
    }

    fn flags(&self) -> u32 {
        self.registers[INT_RAW] | when(!self.received.is_empty(), RX_INT) & self.registers[INT_ENA]
    }

    fn behaviour(&self) -> Behaviour {
        Behaviour {
            listens_only: self.registers.has(MODE, LISTEN_ONLY_MODE)
                || self.registers.has(STATUS, BUS_OFF_ST),
            needs_no_acknowledge: self.registers.has(MODE, SELF_TEST_MODE),
            error_passive: self.is_error_passive(),
        }
    }

    fn frame_to_send(&self) -> Option<Frame> {
        let request = self.request.filter(|_| !self.behaviour().listens_only);
        request.map(|request| request.frame)
    }

    fn command(&mut self, command: u32) {
        if command & (TX_REQ | SELF_RX_REQ) != 0 && self.request.is_none() {
            self.registers[STATUS] &= !TX_COMPLETE;
            self.request = Some(Request {
                frame: Frame::from_buffer(&self.to_send),
                hears_itself: command & SELF_RX_REQ != 0,
                retries: command & ABORT_TX == 0,
            });
        } else if command & ABORT_TX != 0
            && let Some(request) = &mut self.request
        {
            request.retries = false;
            if !self.protocol.is_sending() {
                self.end_attempt();
            }
        }
        if command & RELEASE_BUF != 0 {
            self.received.pop_front();
        }
        self.registers[STATUS] &= !when(command & CLR_OVERRUN != 0, OVERRUN_ST);
    }

    /// The frame did not get through.
    fn end_attempt(&mut self) {
        if self.request.take_if(|request| !request.retries).is_some() {
            self.raise(TX_INT);
        }
    }

    fn conclude(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Frame { frame, sent } => {
                let request = self.request.take_if(|_| sent);
                self.registers[STATUS] |= when(sent, TX_COMPLETE);
                self.raise(when(sent, TX_INT));
                self.count_success(sent);
                if request.is_none_or(|request| request.hears_itself) {
                    self.accept(frame);
                }
            }
            Outcome::Outbid(place) => {
                self.registers[ARB_LOST_CAP] = place;
                self.raise(ARB_LOST_INT);
                self.end_attempt();
            }
            Outcome::Error { fault, sending } => {
                self.count_error(fault, sending);
                if sending {
                    self.end_attempt();
                }
            }
        }
    }

    fn accept(&mut self, frame: Frame) {
        let word = |first: u32| {
            u32::from_be_bytes([0, 4, 8, 12].map(|offset| self.registers[first + offset] as u8))
        };
        if !frame.passes(
            word(DATA),
            word(DATA + 16),
            self.registers.has(MODE, SINGLE_FILTER),
        ) {
            return;
        }
        let mut message = frame.to_buffer();
        if self.received.iter().map(Vec::len).sum::<usize>() + message.len() > FIFO_BYTES {
            message.clear();
            self.raise(when(!self.registers.has(STATUS, OVERRUN_ST), OVERRUN_INT));
            self.registers[STATUS] |= OVERRUN_ST;
        }
        if self.received.len() < MAX_MESSAGES {
            self.received.push_back(message);
        }
    }

    fn begin_bit(&mut self, at: Time, starts_frame: bool) {
        let frame_to_send = self.frame_to_send();
        if starts_frame || self.protocol.is_idle() && frame_to_send.is_some() {
            self.protocol.begin(frame_to_send);
        }
        self.protocol.drive(self.behaviour());
        // Nothing changes on an idle bus, nor on one that is stuck, until its next edge.
        let rests = self.protocol.is_idle()
            || self.protocol.is_waiting() && self.bit.is_none() && !self.input;
        self.bit = (!rests).then_some((at, false));
    }
}

impl Peripheral for Twai {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            STATUS => {
                let head = self.received.front();
                let on_bus = !self.protocol.is_idle() && !self.protocol.is_waiting();
                self.registers[STATUS]
                    | when(head.is_some(), RX_BUF_ST)
                    | when(head.is_some_and(Vec::is_empty), MISS_ST)
                    | when(self.request.is_none(), TX_BUF_ST)
                    | when(
                        on_bus,
                        if self.protocol.is_sending() {
                            TX_ST
                        } else {
                            RX_ST
                        },
                    )
            }
            INT_RAW => {
                let flags = self.flags();
                self.registers[INT_RAW] = 0;
                flags
            }
            DATA..RX_MESSAGE_CNT if !self.registers.has(MODE, RESET_MODE) => {
                let byte = self
                    .received
                    .front()
                    .and_then(|head| head.get(word_index(offset, DATA)));
                byte.map_or(0, |&byte| byte.into())
            }
            RX_MESSAGE_CNT => self.received.len() as u32,
            _ => self.registers.get(offset)?,
        })
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        let in_reset = self.registers.has(MODE, RESET_MODE);
        match offset {
            CMD => self.command(value),
            STATUS | INT_RAW => {}
            DATA..RX_MESSAGE_CNT if !in_reset => {
                self.to_send[word_index(offset, DATA)] = value as u8
            }
            BUS_TIMING_0..DATA if !in_reset => {}
            RX_ERR_CNT | TX_ERR_CNT => self.set_counter(offset, value & 0xff),
            _ => self.registers.set(offset, value)?,
        }
        Ok(())
    }

    fn is_volatile(&self, offset: u32) -> bool {
        offset == INT_RAW
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::default();
    }

    fn updates_after_access(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut Context) {
        let (now, input) = (cx.instant(), cx.input_or(BUS_LINE, true));
        let fell = std::mem::replace(&mut self.input, input) && !input;
        if self.registers.has(MODE, RESET_MODE) {
            (self.protocol, self.request, self.bit, self.next_event) =
                (Protocol::default(), None, None, Time::NEVER);
            self.registers[STATUS] &= !OVERRUN_ST;
            return self.received.clear();
        }
        let quantum = cx.function_clock_or(cx.apb_period())
            * (2 * (self.registers.field(BUS_TIMING_0, BAUD_PRESC) + 1)).into();
        let until_sample = quantum * (self.registers.field(BUS_TIMING_1, TIME_SEG1) + 2).into();
        let until_end =
            until_sample + quantum * (self.registers.field(BUS_TIMING_1, TIME_SEG2) + 1).into();
        match self.bit {
            _ if fell && self.protocol.expects_frame() => self.begin_bit(now, true),
            None => self.begin_bit(now, false),
            Some((_, true)) if fell => self.begin_bit(now, false),
            Some((_, false)) if fell && self.protocol.output => self.bit = Some((now, false)),
            Some((began, true)) if began + until_end <= now => {
                self.begin_bit(began + until_end, false)
            }
            Some((began, false)) if began + until_sample <= now => {
                let was_waiting = self.protocol.is_waiting();
                self.bit = (input || !was_waiting).then_some((began, true));
                if let Some(outcome) = self.protocol.sample(input, self.behaviour()) {
                    self.conclude(outcome);
                }
                self.recover();
            }
            Some(_) => {}
        }
        let due = |(began, sampled)| began + if sampled { until_end } else { until_sample };
        self.next_event = self.bit.map_or(Time::NEVER, due);
    }

    fn next_event(&self) -> Time {
        self.next_event
    }

    fn output(&self, line: u32) -> Option<Drive> {
        Some(Drive::Push(match line {
            BUS_LINE => self.protocol.output,
            _ => self.registers.has(STATUS, BUS_OFF_ST),
        }))
    }

    fn interrupts(&self) -> u32 {
        (self.flags() & self.registers[INT_ENA] != 0).into()
    }
}
