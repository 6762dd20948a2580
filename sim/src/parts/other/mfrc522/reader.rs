//! The MFRC522's registers, FIFO, timer and commands. It has no self-test.

use std::collections::VecDeque;

use super::card::{CRC_A, Card, Frame};
use crate::time::Time;

const COMMAND: usize = 0x01;
const COM_IEN: usize = 0x02;
const DIV_IEN: usize = 0x03;
const COM_IRQ: usize = 0x04;
const DIV_IRQ: usize = 0x05;
const ERROR: usize = 0x06;
const STATUS1: usize = 0x07;
const STATUS2: usize = 0x08;
const FIFO_DATA: usize = 0x09;
const FIFO_LEVEL: usize = 0x0a;
const CONTROL: usize = 0x0c;
const BIT_FRAMING: usize = 0x0d;
const MODE: usize = 0x11;
const TX_MODE: usize = 0x12;
const RX_MODE: usize = 0x13;
const TX_CONTROL: usize = 0x14;
const CRC_RESULT_HIGH: usize = 0x21;
const CRC_RESULT_LOW: usize = 0x22;
const T_MODE: usize = 0x2a;
const T_PRESCALER: usize = 0x2b;
const T_RELOAD_HIGH: usize = 0x2c;
const T_RELOAD_LOW: usize = 0x2d;
const VERSION: usize = 0x37;

/// The data sheet's reset values, a page of sixteen registers to a row.
#[rustfmt::skip]
const AT_RESET: [u8; 64] = [
    0, 0x20, 0x80, 0, 0x14, 0, 0, 0x21, 0, 0, 0, 0x08, 0x10, 0, 0xa0, 0,
    0, 0x3f, 0, 0, 0x80, 0, 0x10, 0x84, 0x84, 0x4d, 0, 0, 0x62, 0, 0, 0xeb,
    0, 0xff, 0xff, 0, 0x26, 0, 0x48, 0x88, 0x20, 0x20, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0x80, 0, 0, 0x40, 0x92, 0, 0, 0, 0, 0, 0, 0, 0,
];

const COMMAND_CODE: u8 = 0x0f;
const IDLE: u8 = 0x0;
const CALC_CRC: u8 = 0x3;
const TRANSMIT: u8 = 0x4;
const NO_CMD_CHANGE: u8 = 0x7;
const RECEIVE: u8 = 0x8;
const TRANSCEIVE: u8 = 0xc;
const MF_AUTHENT: u8 = 0xe;
const SOFT_RESET: u8 = 0xf;
const POWER_DOWN: u8 = 0x10;
const RCV_OFF: u8 = 0x20;

/// In both interrupt registers: the marked bits are set, and not cleared.
const SET: u8 = 0x80;
const TX_IRQ: u8 = 0x40;
const RX_IRQ: u8 = 0x20;
const IDLE_IRQ: u8 = 0x10;
const ERR_IRQ: u8 = 0x02;
const TIMER_IRQ: u8 = 0x01;
const CRC_IRQ: u8 = 0x04;
const IRQ_INV: u8 = 0x80;
const IRQ_PUSH_PULL: u8 = 0x80;
const BUFFER_OVFL: u8 = 0x10;
const CRC_ERR: u8 = 0x04;
const STATUS_IRQ: u8 = 0x10;
const T_RUNNING: u8 = 0x08;
const MF_CRYPTO1_ON: u8 = 0x08;
const FLUSH_BUFFER: u8 = 0x80;
const T_STOP_NOW: u8 = 0x80;
const T_START_NOW: u8 = 0x40;
const START_SEND: u8 = 0x80;
const LAST_BITS: u8 = 0x07;
const CRC_PRESET: u8 = 0x03;
const CRC_PRESETS: [u16; 4] = [0x0000, 0x6363, 0xa671, 0xffff];
const CRC_EN: u8 = 0x80;
const TX_RF_EN: u8 = 0x03;
const T_AUTO: u8 = 0x80;
const T_AUTO_RESTART: u8 = 0x10;
const T_PRESCALER_HIGH: u8 = 0x0f;

const FIFO_SIZE: usize = 64;
const CARRIER: Time = Time::hertz(13_560_000);
/// Nine bits at 106 kbit/s.
const BYTE_TIME: Time = Time(CARRIER.0 * 128 * 9);
const FRAME_DELAY: Time = Time(CARRIER.0 * 1236);
/// The three passes of an authentication, after its first frame.
const AUTHENTICATION_BYTES: u64 = 16;

#[derive(Clone)]
enum Outcome {
    Sent,
    Received(Frame),
    Authenticated,
}

#[derive(Clone)]
pub struct Reader {
    registers: [u8; 64],
    fifo: VecDeque<u8>,
    /// What is on the air, in the order in which it ends.
    pending: VecDeque<(Time, Outcome)>,
    timer_ends: Time,
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            registers: AT_RESET,
            fifo: VecDeque::new(),
            pending: VecDeque::new(),
            timer_ends: Time::NEVER,
        }
    }
}

impl Reader {
    fn has(&self, register: usize, bits: u8) -> bool {
        self.registers[register] & bits != 0
    }

    fn command(&self) -> u8 {
        self.registers[COMMAND] & COMMAND_CODE
    }

    pub fn has_field(&self) -> bool {
        self.has(TX_CONTROL, TX_RF_EN) && !self.has(COMMAND, POWER_DOWN)
    }

    fn interrupts(&self) -> bool {
        self.has(COM_IRQ, self.registers[COM_IEN]) || self.has(DIV_IRQ, self.registers[DIV_IEN])
    }

    /// The level of `IRQ`, unless its open drain lets go.
    pub fn irq_level(&self) -> Option<bool> {
        let high = self.interrupts() != self.has(COM_IEN, IRQ_INV);
        (!high || self.has(DIV_IEN, IRQ_PUSH_PULL)).then_some(high)
    }

    pub fn next_event(&self) -> Time {
        let on_air = self.pending.front().map_or(Time::NEVER, |(at, _)| *at);
        // A timer that restarts has nothing new to tell until its flag is cleared.
        match self.has(COM_IRQ, TIMER_IRQ) {
            true => on_air,
            false => on_air.min(self.timer_ends),
        }
    }

    pub fn advance(&mut self, now: Time) {
        while let Some((at, outcome)) = self.pending.pop_front_if(|(at, _)| *at <= now) {
            self.run_timer(at);
            self.finish(outcome, at);
        }
        self.run_timer(now);
    }

    fn timer_period(&self) -> Time {
        let word = |high: u8, low| u64::from(u16::from_be_bytes([high, self.registers[low]]));
        let prescaler = word(self.registers[T_MODE] & T_PRESCALER_HIGH, T_PRESCALER);
        CARRIER * (2 * prescaler + 1) * (word(self.registers[T_RELOAD_HIGH], T_RELOAD_LOW) + 1)
    }

    fn run_timer(&mut self, now: Time) {
        if self.timer_ends <= now {
            self.registers[COM_IRQ] |= TIMER_IRQ;
            let period = self.timer_period();
            self.timer_ends = match self.has(T_MODE, T_AUTO_RESTART) {
                true => self.timer_ends + period * ((now - self.timer_ends).ticks(period) + 1),
                false => Time::NEVER,
            };
        }
    }

    fn finish(&mut self, outcome: Outcome, now: Time) {
        if self.has(T_MODE, T_AUTO) {
            // An answer stops the timer with its first bits.
            let is_unanswered = matches!(outcome, Outcome::Sent) && self.pending.is_empty();
            self.timer_ends = match is_unanswered {
                true => now + self.timer_period(),
                false => Time::NEVER,
            };
        }
        match outcome {
            Outcome::Sent if self.command() == MF_AUTHENT => {}
            Outcome::Sent => {
                self.registers[COM_IRQ] |= TX_IRQ;
                if self.command() == TRANSMIT {
                    self.end_command();
                }
            }
            Outcome::Received(frame) => self.receive(&frame),
            Outcome::Authenticated => {
                self.registers[STATUS2] |= MF_CRYPTO1_ON;
                self.end_command();
            }
        }
    }

    fn end_command(&mut self) {
        self.registers[COMMAND] &= !COMMAND_CODE;
        self.registers[COM_IRQ] |= IDLE_IRQ;
    }

    fn fail(&mut self, error: u8) {
        self.registers[ERROR] |= error;
        self.registers[COM_IRQ] |= ERR_IRQ;
    }

    fn push(&mut self, byte: u8) {
        match self.fifo.len() {
            FIFO_SIZE => self.fail(BUFFER_OVFL),
            _ => self.fifo.push_back(byte),
        }
    }

    fn receive(&mut self, frame: &Frame) {
        let checks = self.has(RX_MODE, CRC_EN) && frame.last_bits == 0;
        let checked = frame.checked().filter(|_| checks);
        if checks && checked.is_none() {
            self.fail(CRC_ERR);
        }
        (checked.unwrap_or(&frame.bytes).iter()).for_each(|&byte| self.push(byte));
        self.registers[CONTROL] = AT_RESET[CONTROL] | frame.last_bits;
        self.registers[COM_IRQ] |= RX_IRQ;
    }

    pub fn read(&mut self, register: usize) -> u8 {
        match register {
            FIFO_DATA => self.fifo.pop_front().unwrap_or(0),
            FIFO_LEVEL => self.fifo.len() as u8,
            STATUS1 => {
                let interrupts = u8::from(self.interrupts()) * STATUS_IRQ;
                let runs = u8::from(self.timer_ends != Time::NEVER) * T_RUNNING;
                AT_RESET[STATUS1] | interrupts | runs
            }
            _ => self.registers[register],
        }
    }

    /// `card` is the one that lies on the antenna.
    pub fn write(&mut self, register: usize, value: u8, card: Option<&mut Card>, now: Time) {
        match register {
            COMMAND => self.start(value, card, now),
            COM_IRQ | DIV_IRQ if value & SET != 0 => self.registers[register] |= value & !SET,
            COM_IRQ | DIV_IRQ => self.registers[register] &= !value,
            // Only an authentication can switch the cipher on.
            STATUS2 => self.registers[STATUS2] &= value,
            FIFO_DATA => {
                self.push(value);
                self.feed_crc();
            }
            FIFO_LEVEL if value & FLUSH_BUFFER != 0 => {
                self.fifo.clear();
                self.registers[ERROR] &= !BUFFER_OVFL;
            }
            CONTROL if value & T_STOP_NOW != 0 => self.timer_ends = Time::NEVER,
            CONTROL if value & T_START_NOW != 0 => self.timer_ends = now + self.timer_period(),
            BIT_FRAMING => {
                self.registers[BIT_FRAMING] = value & !START_SEND;
                if value & START_SEND != 0 && self.command() == TRANSCEIVE {
                    self.transmit(card, now);
                }
            }
            ERROR | STATUS1 | CONTROL | CRC_RESULT_HIGH | CRC_RESULT_LOW | VERSION => {}
            _ => self.registers[register] = value,
        }
    }

    fn start(&mut self, value: u8, card: Option<&mut Card>, now: Time) {
        if value & COMMAND_CODE == NO_CMD_CHANGE {
            self.registers[COMMAND] = value & !COMMAND_CODE | self.command();
            return;
        }
        self.registers[COMMAND] = value;
        self.pending.clear();
        if self.command() != IDLE {
            self.registers[ERROR] &= BUFFER_OVFL;
        }
        match self.command() {
            IDLE | RECEIVE | TRANSCEIVE => {}
            SOFT_RESET => *self = Self::default(),
            CALC_CRC => {
                self.set_crc(CRC_PRESETS[usize::from(self.registers[MODE] & CRC_PRESET)]);
                self.feed_crc();
            }
            TRANSMIT => self.transmit(card, now),
            MF_AUTHENT => self.authenticate(card, now),
            _ => self.end_command(),
        }
    }

    fn set_crc(&mut self, crc: u16) {
        self.registers[CRC_RESULT_HIGH..=CRC_RESULT_LOW].copy_from_slice(&crc.to_be_bytes());
    }

    fn feed_crc(&mut self) {
        if self.command() == CALC_CRC {
            let so_far = [CRC_RESULT_HIGH, CRC_RESULT_LOW].map(|it| self.registers[it]);
            // The crate takes the initial value of a reflected CRC with its bits reversed.
            let mut digest = CRC_A.digest_with_initial(u16::from_be_bytes(so_far).reverse_bits());
            digest.update(&Vec::from_iter(self.fifo.drain(..)));
            self.set_crc(digest.finalize());
            self.registers[DIV_IRQ] |= CRC_IRQ;
        }
    }

    fn transmit(&mut self, card: Option<&mut Card>, now: Time) {
        let bytes = Vec::from_iter(self.fifo.drain(..));
        let frame = match self.registers[BIT_FRAMING] & LAST_BITS {
            0 if self.has(TX_MODE, CRC_EN) => Frame::with_crc(&bytes),
            last_bits => Frame { bytes, last_bits },
        };
        let is_encrypted = self.has(STATUS2, MF_CRYPTO1_ON);
        let card = card.filter(|_| self.has_field() && !frame.bytes.is_empty());
        let answer = card.and_then(|card| card.answer(&frame, is_encrypted));
        let listens = self.command() == TRANSCEIVE && !self.has(COMMAND, RCV_OFF);
        let answer = answer.filter(|_| listens);
        let answer = answer.map(|it| (it.bytes.len() as u64, Outcome::Received(it)));
        self.put_on_air(frame.bytes.len() as u64, answer, now);
    }

    fn authenticate(&mut self, card: Option<&mut Card>, now: Time) {
        let request = Vec::from_iter(self.fifo.drain(..));
        let is_encrypted = self.has(STATUS2, MF_CRYPTO1_ON);
        let card = card.filter(|_| self.has_field());
        let succeeds = card.is_some_and(|card| card.authenticate(&request, is_encrypted));
        self.registers[STATUS2] &= !MF_CRYPTO1_ON;
        let answer = succeeds.then_some((AUTHENTICATION_BYTES, Outcome::Authenticated));
        self.put_on_air(4, answer, now);
    }

    /// Each side's length is in bytes.
    fn put_on_air(&mut self, length: u64, answer: Option<(u64, Outcome)>, now: Time) {
        let sent = now + BYTE_TIME * length;
        let answer = answer.map(|(length, it)| (sent + FRAME_DELAY + BYTE_TIME * length, it));
        self.pending = [(sent, Outcome::Sent)].into_iter().chain(answer).collect();
        if self.has(T_MODE, T_AUTO) {
            self.timer_ends = Time::NEVER;
        }
    }
}
