//! UART0 and UART1. Bits go over the pads, unless nothing is there to hear them.
//!
//! The host on GPIO20 and 21 deals in whole bytes. It follows the chip's baud rate, and waits while the FIFO
//! is full, so no typed byte is lost.

mod receiver;
mod registers;
#[cfg(test)]
mod tests;
mod transmitter;

use std::collections::VecDeque;

use super::super::{Context, Flags, Peripheral, Unmodelled};
use super::{Device, Wires, signal};
use crate::bits::when;
use crate::chip::Port;
use crate::circuit::Drive;
use crate::time::Time;
use receiver::{Received, Receiver};
use registers::*;
use transmitter::Transmitter;

/// Each UART has three signals each way: data, then RTS or CTS, then DTR or DSR.
const LINES: u32 = 3;
/// The edges that wake the chip exceed `ACTIVE_THRESHOLD` by this.
const EXTRA_WAKING_EDGES: u32 = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Uart {
    number: u32,
    is_console: bool,
    registers: Registers,
    format: Format,
    flags: Flags,
    transmitter: Transmitter,
    receiver: Receiver,
    inputs: [bool; LINES as usize],
    received: VecDeque<u8>,
    last_received: Time,
    /// What the host has yet to send. Its first byte arrives at `typed_at`.
    typed: VecDeque<u8>,
    typed_at: Time,
    /// When the line will have been quiet for the time-out.
    quiet_at: Time,
    is_quiet: bool,
    /// Whether XOFF is the last word that was heard, and the last that was sent.
    heard_xoff: bool,
    sent_xoff: bool,
    /// The AT command's characters in a row, and when the silence after them completes it.
    command_chars: u32,
    command_at: Time,
}

impl Uart {
    pub fn new(number: u32) -> Self {
        Self {
            number,
            is_console: false,
            registers: Registers::new(RESET_VALUES),
            format: Format::default(),
            flags: Flags::default(),
            transmitter: Transmitter::default(),
            receiver: Receiver::default(),
            inputs: [true, false, false],
            received: VecDeque::new(),
            last_received: Time::ZERO,
            typed: VecDeque::new(),
            typed_at: Time::NEVER,
            quiet_at: Time::NEVER,
            is_quiet: false,
            heard_xoff: false,
            sent_xoff: false,
            command_chars: 0,
            command_at: Time::NEVER,
        }
    }

    pub fn reset(&mut self) {
        *self = Self {
            typed: std::mem::take(&mut self.typed),
            ..Self::new(self.number)
        };
    }

    pub fn type_in(&mut self, bytes: &[u8]) {
        self.typed.extend(bytes);
    }

    pub fn doze(&mut self) {
        self.receiver.rising_edges = 0;
    }

    pub fn wakes(&self) -> bool {
        let threshold = self.registers.field(SLEEP_CONF, ACTIVE_THRESHOLD);
        self.receiver.rising_edges >= threshold + EXTRA_WAKING_EDGES
    }

    pub fn room(&self) -> usize {
        FIFO_SIZE - self.transmitter.fifo.len()
    }

    pub fn send(&mut self, byte: u8, cx: &mut Context) {
        if self.room() == 0 {
            return;
        }
        self.transmitter.fifo.push_back(byte);
        if self.is_console {
            let arrives = self.transmitter.drained_at(self.format, cx.now);
            cx.outside.print(Port::Uart0, byte, arrives);
        }
    }

    pub fn take_received(&mut self) -> Option<u8> {
        self.received.pop_front()
    }

    /// When the line counts as idle, unless a frame is under way.
    pub fn idle_at(&self) -> Time {
        let idle = self
            .format
            .bits(self.registers.field(IDLE_CONF, RX_IDLE_THRHD));
        match self.is_receiving() {
            true => Time::NEVER,
            false => self.last_received + idle,
        }
    }

    fn is_receiving(&self) -> bool {
        self.receiver.is_busy() || self.typed_at != Time::NEVER
    }

    fn first_signal(&self) -> u32 {
        signal::U0TXD + LINES * self.number
    }

    /// TXD, RTS and DTR before their inverters. The last two are active low.
    fn outputs(&self) -> [bool; LINES as usize] {
        let stop = match self.registers.has(CONF1, RX_FLOW_EN) {
            true => self.received.len() as u32 >= self.registers.field(MEM_CONF, RX_FLOW_THRHD),
            false => !self.registers.has(CONF0, SW_RTS),
        };
        [
            self.transmitter.level(),
            stop,
            !self.registers.has(CONF0, SW_DTR),
        ]
    }

    fn sense(&mut self, wires: &Wires) {
        let inputs = match self.registers.has(CONF0, LOOPBACK) {
            true => self.outputs(),
            false => [0, 1, 2].map(|line| {
                wires.matrix.input(self.first_signal() + line)
                    != self.registers.has(CONF0, RXD_INV << line)
            }),
        };
        let [_, cts, dsr] = std::mem::replace(&mut self.inputs, inputs);
        self.flags.raw |= when(cts != inputs[1], CTS_CHG_INT)
            | when(dsr != inputs[2], DSR_CHG_INT)
            | self
                .receiver
                .sense(inputs[0], &mut self.registers, self.format, wires.now);
    }

    fn accept(
        &mut self,
        Received {
            byte,
            errors,
            began,
        }: Received,
        now: Time,
    ) {
        self.flags.raw |= errors;
        self.watch_for_command(byte, began - self.last_received, now);
        (self.last_received, self.is_quiet) = (now, false);
        self.quiet_at = now
            + self
                .format
                .bits(self.registers.field(MEM_CONF, RX_TOUT_THRHD));
        let is = |register| self.registers.field(register, SWFC_CHAR) == u32::from(byte);
        let controls =
            self.registers.has(FLOW_CONF, SW_FLOW_CON_EN) && (is(SWFC_CONF0) || is(SWFC_CONF1));
        if controls {
            self.heard_xoff = is(SWFC_CONF0);
            self.flags.raw |= if self.heard_xoff {
                SW_XOFF_INT
            } else {
                SW_XON_INT
            };
        }
        let dropped = errors != 0 && self.registers.has(CONF0, ERR_WR_MASK)
            || controls && self.registers.has(FLOW_CONF, XONOFF_DEL);
        match self.received.len() {
            _ if dropped => {}
            FIFO_SIZE => self.flags.raw |= RXFIFO_OVF_INT,
            _ => self.received.push_back(byte),
        }
    }

    fn watch_for_command(&mut self, byte: u8, pause: Time, now: Time) {
        let span = |register| {
            self.format
                .bits(self.registers.field(register, AT_CMD_BITS))
        };
        let wanted = self.registers.field(AT_CMD_CHAR, AT_CHAR_NUM);
        let continues = (1..wanted).contains(&self.command_chars) && pause <= span(AT_CMD_GAPTOUT);
        self.command_chars = match self.registers.field(AT_CMD_CHAR, AT_CHAR) == u32::from(byte) {
            true if continues => self.command_chars + 1,
            matches => (matches && pause >= span(AT_CMD_PRECNT)).into(),
        };
        self.command_at = match self.command_chars == wanted.max(1) {
            true => now + span(AT_CMD_POSTCNT),
            false => Time::NEVER,
        };
    }

    fn receive(&mut self, now: Time) {
        if let Some(received) = self.receiver.catch_up(now) {
            self.accept(received, now);
        }
        if self.typed_at <= now {
            self.typed_at = Time::NEVER;
            if let Some(byte) = self.typed.pop_front() {
                self.receiver.note_typed(byte, &mut self.registers);
                let began = now - self.format.frame_time();
                self.accept(
                    Received {
                        byte,
                        errors: 0,
                        began,
                    },
                    now,
                );
            }
        }
        if self.command_at <= now {
            self.flags.raw |= when(!self.is_receiving(), AT_CMD_CHAR_DET_INT);
            self.command_at = Time::NEVER;
        }
        if self.quiet_at <= now {
            (self.is_quiet, self.quiet_at) = (!self.is_receiving(), Time::NEVER);
        }
        if self.registers.has(CONF0, RXFIFO_RST) {
            self.received.clear();
        }
        if self.typed_at == Time::NEVER && !self.typed.is_empty() && self.received.len() < FIFO_SIZE
        {
            self.typed_at = now + self.format.frame_time();
        }
    }

    /// Sends XOFF and XON as the FIFO fills and empties, and tells whether to halt.
    fn control_flow(&mut self) -> bool {
        let conf = self.registers[FLOW_CONF];
        let (by_software, waiting) = (conf & SW_FLOW_CON_EN != 0, self.received.len() as u32);
        let threshold = |register| self.registers.field(register, SWFC_THRESHOLD);
        let crossed = match self.sent_xoff {
            true => waiting < threshold(SWFC_CONF1),
            false => waiting > threshold(SWFC_CONF0),
        };
        let asked = self.registers.take(FLOW_CONF, SEND_XON | SEND_XOFF);
        if asked || by_software && crossed {
            self.sent_xoff = if asked {
                conf & SEND_XOFF != 0
            } else {
                !self.sent_xoff
            };
            let register = if self.sent_xoff {
                SWFC_CONF0
            } else {
                SWFC_CONF1
            };
            self.transmitter.urgent = Some(self.registers.field(register, SWFC_CHAR) as u8);
        }
        self.heard_xoff &= by_software && conf & FORCE_XON == 0;
        self.heard_xoff
            || conf & FORCE_XOFF != 0
            || self.registers.has(CONF0, TX_FLOW_EN) && self.inputs[1]
    }

    fn configure(&mut self, conf0: u32) {
        let raised = conf0 & !std::mem::replace(&mut self.registers[CONF0], conf0);
        self.transmitter.owes_break |= raised & TXD_BRK != 0;
        if conf0 & TXFIFO_RST != 0 {
            self.transmitter.fifo.clear();
        }
        if conf0 & AUTOBAUD_EN == 0 {
            self.registers[RXD_CNT] = 0;
        } else if raised & AUTOBAUD_EN != 0 {
            for register in [LOWPULSE, HIGHPULSE, POSPULSE, NEGPULSE] {
                self.registers[register] = LONGEST_PULSE;
            }
        }
    }
}

impl Device for Uart {
    fn update(&mut self, wires: &mut Wires) {
        let now = wires.now;
        self.is_console = wires.matrix.heard_uart() == self.number as usize;
        self.format = Format::new(&self.registers, wires.cx.apb_period);
        self.receive(now);
        self.sense(wires);
        let halted = self.control_flow();
        self.flags.raw |= self
            .transmitter
            .update(&self.registers, self.format, halted, now);
        let loops_back = self.registers.has(CONF0, LOOPBACK);
        self.transmitter.shift(
            loops_back || wires.matrix.is_heard(self.first_signal()),
            now,
        );
        if loops_back {
            self.sense(wires);
        }
        let (waiting, queued) = (
            self.received.len() as u32,
            self.transmitter.fifo.len() as u32,
        );
        let full = waiting >= self.registers.field(CONF1, RXFIFO_FULL_THRHD).max(1);
        let empty = queued < self.registers.field(CONF1, TXFIFO_EMPTY_THRHD).max(1);
        let timed_out = self.is_quiet && waiting > 0 && self.registers.has(CONF1, RX_TOUT_EN);
        self.flags.raw |= when(full, RXFIFO_FULL_INT)
            | when(empty, TXFIFO_EMPTY_INT)
            | when(timed_out, RXFIFO_TOUT_INT);
    }

    fn next_event(&self) -> Time {
        let halves = self
            .transmitter
            .next_event()
            .min(self.receiver.next_event());
        halves
            .min(self.typed_at)
            .min(self.quiet_at)
            .min(self.command_at)
    }

    fn output(&self, signal: u32) -> Option<Drive> {
        let line = signal - self.first_signal();
        let inverted = self.registers.has(CONF0, TXD_INV << line);
        Some(Drive::Push(self.outputs()[line as usize] != inverted))
    }

    fn interrupts(&self) -> u32 {
        self.flags.any()
    }
}

impl Peripheral for Uart {
    fn read(&mut self, offset: u32, _: Time) -> Result<u32, Unmodelled> {
        Ok(match offset {
            FIFO => self.take_received().unwrap_or_default().into(),
            INT_RAW => self.flags.raw,
            INT_ST => self.flags.status(),
            INT_ENA => self.flags.enabled,
            STATUS => {
                let levels = self.inputs.into_iter().chain(self.outputs());
                let lines = levels.zip([RXD, CTSN, DSRN, TXD, RTSN, DTRN]);
                lines.map(|(high, line)| when(high, line)).sum::<u32>()
                    | TXFIFO_CNT.with(self.transmitter.fifo.len() as u32)
                    | RXFIFO_CNT.with(self.received.len() as u32)
            }
            FSM_STATUS => {
                ST_UTX_OUT.with(self.transmitter.is_busy().into())
                    | ST_URX_OUT.with(self.receiver.is_busy().into())
            }
            _ => self.registers.get(offset)?,
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            FIFO => self.send(value as u8, cx),
            INT_ENA => self.flags.enabled = value,
            INT_CLR => self.flags.raw &= !value,
            CONF0 => self.configure(value),
            ID => self.registers[ID] = value & !REG_UPDATE,
            _ => self.registers.set(offset, value)?,
        }
        Ok(())
    }

    fn is_volatile(&self, offset: u32) -> bool {
        offset == FIFO
    }
}
