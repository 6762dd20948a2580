//! A UART. Bits go over the pads, unless nothing is there to hear them.
//!
//! The host on the console's pads deals in whole bytes. It follows the chip's baud rate, and waits
//! while the FIFO is full, so no typed byte is lost.

mod incoming;
mod receiver;
pub mod registers;
#[cfg(test)]
mod tests;
mod transmitter;

use std::collections::VecDeque;

use super::common::InterruptFlags;
use super::uhci::Uhci;
use crate::bits::when;
use crate::circuit::Drive;
use crate::interconnect::{
    Console, Context, Interface, Peripheral, Port, Reset, StoreScope, Unmodelled,
};
use crate::time::Time;
use receiver::Receiver;
pub use registers::UartLayout;
use registers::*;
use transmitter::Transmitter;

/// Its signal lines, each way: data, then RTS or CTS, then DTR or DSR.
const LINES: u32 = 3;
const DATA: u32 = 0;
/// The edges that wake the chip exceed `ACTIVE_THRESHOLD` by this.
const EXTRA_WAKING_EDGES: u32 = 3;

#[derive(Clone, Debug)]
pub struct Uart {
    number: u32,
    layout: UartLayout,
    is_console: bool,
    registers: Registers,
    format: Format,
    flags: InterruptFlags,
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
    pub fn new(number: u32, layout: UartLayout) -> Self {
        Self {
            number,
            layout,
            is_console: false,
            registers: layout.registers_at_reset(),
            format: Format::default(),
            flags: InterruptFlags::default(),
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

    pub fn room(&self) -> usize {
        self.layout.fifo_size - self.transmitter.fifo.len()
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

    /// TXD, RTS and DTR before their inverters. The last two are active low.
    fn outputs(&self) -> [bool; LINES as usize] {
        let stop = match self.registers.has(CONF1, self.layout.rx_flow_en) {
            true => {
                self.received.len() as u32
                    >= self.registers.field(MEM_CONF, self.layout.rx_flow_thrhd)
            }
            false => !self.registers.has(CONF0, SW_RTS),
        };
        [
            self.transmitter.level(),
            stop,
            !self.registers.has(CONF0, SW_DTR),
        ]
    }

    fn sense(&mut self, cx: &Context) {
        let inputs = match self.registers.has(CONF0, LOOPBACK) {
            true => self.outputs(),
            false => [0, 1, 2].map(|line| {
                cx.input_or(line, line == DATA) != self.registers.has(CONF0, RXD_INV << line)
            }),
        };
        let [_, cts, dsr] = std::mem::replace(&mut self.inputs, inputs);
        self.flags.raw |= when(cts != inputs[1], CTS_CHG_INT)
            | when(dsr != inputs[2], DSR_CHG_INT)
            | self
                .receiver
                .sense(inputs[0], &mut self.registers, self.format, cx.instant());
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

impl Peripheral for Uart {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            FIFO => {
                if self.number == 0 && !self.received.is_empty() {
                    cx.note_console_read(Port::Uart0);
                }
                self.take_received().unwrap_or_default().into()
            }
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

    /// esp-hal clears the receiver's errors each time that it looks for a byte.
    fn store_scope(&self, offset: u32, value: u32) -> StoreScope {
        match offset {
            INT_CLR if value & self.flags.raw == 0 => StoreScope::Nothing,
            _ => StoreScope::Chip,
        }
    }

    fn updates_after_access(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut Context) {
        let now = cx.instant();
        self.is_console = cx.pads().matrix.console_sender() == self.number as usize;
        self.format = Format::new(&self.registers, cx.function_clock_or(cx.apb_period()));
        self.receive(now);
        self.sense(cx);
        let halted = self.control_flow();
        self.flags.raw |= self
            .transmitter
            .update(&self.registers, self.format, halted, now);
        let loops_back = self.registers.has(CONF0, LOOPBACK);
        self.transmitter
            .shift(loops_back || cx.is_observed(DATA), now);
        if loops_back {
            self.sense(cx);
        }
        let (waiting, queued) = (
            self.received.len() as u32,
            self.transmitter.fifo.len() as u32,
        );
        let full = waiting
            >= self
                .registers
                .field(CONF1, self.layout.rxfifo_full_thrhd)
                .max(1);
        let empty = queued
            < self
                .registers
                .field(CONF1, self.layout.txfifo_empty_thrhd)
                .max(1);
        let timed_out =
            self.is_quiet && waiting > 0 && self.registers.has(CONF1, self.layout.rx_tout_en);
        self.flags.raw |= when(full, RXFIFO_FULL_INT)
            | when(empty, TXFIFO_EMPTY_INT)
            | when(timed_out, RXFIFO_TOUT_INT);
        if cx.peer().and_then(Uhci::uart) == Some(self.number as usize) {
            cx.with_peer(|uhci: &mut Uhci, cx| uhci.serve(self, cx));
        }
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

    fn output(&self, line: u32) -> Option<Drive> {
        let inverted = self.registers.has(CONF0, TXD_INV << line);
        Some(Drive::Push(self.outputs()[line as usize] != inverted))
    }

    fn interrupts(&self) -> u32 {
        self.flags.any()
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self {
            typed: std::mem::take(&mut self.typed),
            ..Self::new(self.number, self.layout)
        };
    }

    /// The edges that end a light sleep are counted from its start.
    fn set_clock(&mut self, apb_period: Option<Time>, _: Time) {
        if apb_period.is_none() {
            self.receiver.rising_edges = 0;
        }
    }

    fn wakes(&self) -> bool {
        let threshold = self.registers.field(SLEEP_CONF, ACTIVE_THRESHOLD);
        self.receiver.rising_edges >= threshold + EXTRA_WAKING_EDGES
    }

    fn interface(&mut self) -> Option<Interface<'_>> {
        Some(Interface::Console(self))
    }
}

impl Console for Uart {
    fn type_in(&mut self, port: Port, bytes: &[u8], cx: &Context) {
        if port == Port::Uart0 && cx.pads().matrix.console_receiver() == self.number as usize {
            self.typed.extend(bytes);
        }
    }

    fn drop_typed_byte(&mut self, read_from: Port) {
        if self.number == 0 && read_from != Port::Uart0 {
            self.received.pop_front().or_else(|| self.typed.pop_front());
        }
    }
}
