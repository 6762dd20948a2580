//! UART0 and UART1, byte by byte at the configured baud rate.
//!
//! The host on UART0 follows that rate, and waits while the FIFO is full, so no typed byte is lost.

use std::collections::VecDeque;

use super::{Context, Flags, Peripheral, RC_FAST, Unmodelled, XTAL};
use crate::bits::{Field, bit, when};
use crate::chip::Port;
use crate::time::Time;

const FIFO: u32 = 0x00;
const INT_RAW: u32 = 0x04;
const INT_ST: u32 = 0x08;
const INT_ENA: u32 = 0x0c;
const INT_CLR: u32 = 0x10;
const CLKDIV: u32 = 0x14;
const STATUS: u32 = 0x1c;
const CONF0: u32 = 0x20;
const CONF1: u32 = 0x24;
const LOWPULSE: u32 = 0x28;
const HIGHPULSE: u32 = 0x2c;
const RXD_CNT: u32 = 0x30;
const MEM_CONF: u32 = 0x60;
const FSM_STATUS: u32 = 0x6c;
const CLK_CONF: u32 = 0x78;
const ID: u32 = 0x80;

const RXFIFO_FULL_INT: u32 = bit(0);
const TXFIFO_EMPTY_INT: u32 = bit(1);
const RXFIFO_TOUT_INT: u32 = bit(8);
const TX_DONE_INT: u32 = bit(14);

const CLKDIV_INTEGER: Field = Field(11, 0);
const CLKDIV_FRAG: Field = Field(23, 20);
const RXFIFO_CNT: Field = Field(9, 0);
const TXFIFO_CNT: Field = Field(25, 16);
const LINES_IDLE: u32 = 0xe000_c000;
const PARITY_EN: Field = Field(1, 1);
const BIT_NUM: Field = Field(3, 2);
const STOP_BIT_NUM: Field = Field(5, 4);
const RXFIFO_RST: u32 = bit(17);
const AUTOBAUD_EN: u32 = bit(27);
const RXFIFO_FULL_THRHD: Field = Field(8, 0);
const TXFIFO_EMPTY_THRHD: Field = Field(17, 9);
const RX_TOUT_EN: u32 = bit(21);
const RX_TOUT_THRHD: Field = Field(25, 16);
const ST_UTX_OUT: Field = Field(7, 4);
const SCLK_DIV_NUM: Field = Field(19, 12);
const SCLK_SEL: Field = Field(21, 20);
const SCLK_APB: u32 = 1;
const SCLK_RC_FAST: u32 = 2;
const REG_UPDATE: u32 = bit(31);

const FIFO_SIZE: usize = 128;
const MAX_EDGES: u32 = 0x3ff;
/// The crystal's cycles, less one, in a bit at the 115200 baud with which a flasher begins.
const HOST_PULSE: u32 = 346;

#[derive(Clone, Debug, PartialEq)]
pub struct Uart {
    is_console: bool,
    divider: u32,
    conf0: u32,
    conf1: u32,
    mem_conf: u32,
    clock_conf: u32,
    id: u32,
    bit_time: Time,
    flags: Flags,
    /// Bytes not yet sent, with the one on the wire, which ends at `sent_at`.
    sending: usize,
    sent_at: Time,
    received: VecDeque<u8>,
    /// What the host has yet to send. Its first byte arrives at `received_at`.
    typed: VecDeque<u8>,
    received_at: Time,
    /// When the line will have been quiet for the time-out.
    quiet_at: Time,
    is_quiet: bool,
    /// Seen on the line while the baud rate is being measured.
    edges: u32,
}

impl Default for Uart {
    fn default() -> Self {
        Self {
            is_console: false,
            divider: 0x2b6,
            conf0: 0x1000_001c,
            conf1: 0xc060,
            mem_conf: 0xa_0012,
            clock_conf: 0x0370_1000,
            id: 0x4000_0500,
            bit_time: XTAL * 2 * 0x2b6,
            flags: Flags::default(),
            sending: 0,
            sent_at: Time::NEVER,
            received: VecDeque::new(),
            typed: VecDeque::new(),
            received_at: Time::NEVER,
            quiet_at: Time::NEVER,
            is_quiet: false,
            edges: 0,
        }
    }
}

impl Uart {
    pub fn console() -> Self {
        Self {
            is_console: true,
            ..Self::default()
        }
    }

    pub fn reset(&mut self, now: Time) {
        *self = Self {
            is_console: self.is_console,
            typed: std::mem::take(&mut self.typed),
            ..Self::default()
        };
        self.update(now);
    }

    pub fn type_in(&mut self, bytes: &[u8], now: Time) {
        self.typed.extend(bytes);
        self.update(now);
    }

    pub fn interrupts(&self) -> u32 {
        self.flags.any()
    }

    pub fn next_event(&self) -> Time {
        self.sent_at.min(self.received_at).min(self.quiet_at)
    }

    pub fn advance(&mut self, now: Time) {
        if self.sent_at <= now {
            self.sending -= 1;
            self.sent_at += self.byte_time();
            if self.sending == 0 {
                self.sent_at = Time::NEVER;
                self.flags.raw |= TX_DONE_INT;
            }
        }
        if self.received_at <= now {
            if let Some(byte) = self.typed.pop_front() {
                self.received.push_back(byte);
                self.edges += when(self.conf0 & AUTOBAUD_EN != 0, edges_in(byte));
            }
            self.received_at = Time::NEVER;
            self.is_quiet = false;
            self.quiet_at = now + self.bit_time * RX_TOUT_THRHD.of(self.mem_conf).into();
        } else if self.quiet_at <= now {
            (self.is_quiet, self.quiet_at) = (true, Time::NEVER);
        }
        self.update(now);
    }

    /// Starts the next typed byte, and raises the flags that follow the FIFOs' levels.
    fn update(&mut self, now: Time) {
        let waiting = self.received.len();
        if self.received_at == Time::NEVER && !self.typed.is_empty() && waiting < FIFO_SIZE {
            self.received_at = now + self.byte_time();
            self.quiet_at = Time::NEVER;
        }
        let full = waiting as u32 >= RXFIFO_FULL_THRHD.of(self.conf1).max(1);
        let empty = self.queued() < TXFIFO_EMPTY_THRHD.of(self.conf1).max(1);
        let timed_out = self.is_quiet && waiting > 0 && self.conf1 & RX_TOUT_EN != 0;
        self.flags.raw |= when(full, RXFIFO_FULL_INT)
            | when(empty, TXFIFO_EMPTY_INT)
            | when(timed_out, RXFIFO_TOUT_INT);
    }

    /// The byte on the wire has left the FIFO.
    fn queued(&self) -> u32 {
        self.sending.saturating_sub(1) as u32
    }

    fn byte_time(&self) -> Time {
        let data = 5 + BIT_NUM.of(self.conf0);
        let stop = if STOP_BIT_NUM.of(self.conf0) > 1 {
            2
        } else {
            1
        };
        self.bit_time * (1 + data + PARITY_EN.of(self.conf0) + stop).into()
    }

    fn set_baud_rate(&mut self, apb_period: Time) {
        let source = match SCLK_SEL.of(self.clock_conf) {
            SCLK_APB => apb_period,
            SCLK_RC_FAST => RC_FAST,
            _ => XTAL,
        };
        let sixteenths = 16 * CLKDIV_INTEGER.of(self.divider).max(1) + CLKDIV_FRAG.of(self.divider);
        let divided = source * (SCLK_DIV_NUM.of(self.clock_conf) + 1).into() * sixteenths.into();
        self.bit_time = Time(divided.0 / 16);
    }

    fn send(&mut self, byte: u8, cx: &mut Context) {
        if self.sending > FIFO_SIZE {
            return;
        }
        if self.sending == 0 {
            self.sent_at = cx.now + self.byte_time();
        }
        if self.is_console {
            let arrives = self.sent_at + self.byte_time() * self.sending as u64;
            cx.outside.print(Port::Uart0, byte, arrives);
        }
        self.sending += 1;
    }
}

/// Between an idle line, a start bit, the byte and a stop bit.
fn edges_in(byte: u8) -> u32 {
    let levels = 1 | u32::from(byte) << 2 | !0 << 10;
    ((levels ^ levels >> 1) & 0x3ff).count_ones()
}

impl Peripheral for Uart {
    fn read(&mut self, offset: u32, now: Time) -> Result<u32, Unmodelled> {
        Ok(match offset {
            FIFO => {
                let byte = self.received.pop_front().unwrap_or_default();
                self.update(now);
                byte.into()
            }
            INT_RAW => self.flags.raw,
            INT_ST => self.flags.status(),
            INT_ENA => self.flags.enabled,
            INT_CLR => 0,
            CLKDIV => self.divider,
            STATUS => {
                let received = self.received.len() as u32;
                LINES_IDLE | TXFIFO_CNT.with(self.queued()) | RXFIFO_CNT.with(received)
            }
            CONF0 => self.conf0,
            CONF1 => self.conf1,
            LOWPULSE | HIGHPULSE => HOST_PULSE,
            RXD_CNT => self.edges.min(MAX_EDGES),
            MEM_CONF => self.mem_conf,
            FSM_STATUS => ST_UTX_OUT.with((self.sending > 0).into()),
            CLK_CONF => self.clock_conf,
            ID => self.id,
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            FIFO => self.send(value as u8, cx),
            INT_ENA => self.flags.enabled = value,
            INT_CLR => self.flags.raw &= !value,
            CLKDIV => self.divider = value,
            CONF0 => self.conf0 = value,
            CONF1 => self.conf1 = value,
            MEM_CONF => self.mem_conf = value,
            CLK_CONF => self.clock_conf = value,
            ID => self.id = value & !REG_UPDATE,
            _ => return Err(Unmodelled),
        }
        if self.conf0 & RXFIFO_RST != 0 {
            self.received.clear();
        }
        self.edges = when(self.conf0 & AUTOBAUD_EN != 0, self.edges);
        self.set_baud_rate(cx.apb_period);
        self.update(cx.now);
        Ok(())
    }

    fn is_volatile(&self, offset: u32) -> bool {
        offset == FIFO
    }
}

#[cfg(test)]
mod tests {
    use super::super::rig::Rig;
    use super::*;

    /// One megabaud: ten microseconds a byte.
    fn fast() -> Rig<Uart> {
        let mut rig = Rig::new(Uart::console());
        rig.write(CLKDIV, 20);
        rig
    }

    fn run_out(rig: &mut Rig<Uart>) {
        while rig.block.next_event() != Time::NEVER {
            rig.now = rig.block.next_event();
            rig.block.advance(rig.now);
        }
    }

    #[test]
    fn bytes_take_their_time_on_the_wire() {
        let mut rig = fast();
        b"ok".iter().for_each(|&byte| rig.write(FIFO, byte.into()));
        assert_eq!(
            rig.outside.printed,
            [(b'o', Time::micros(10)), (b'k', Time::micros(20))]
        );
        assert_eq!(rig.read(INT_RAW) & TX_DONE_INT, 0);
        run_out(&mut rig);
        assert_eq!(
            (rig.now, rig.read(INT_RAW) & TX_DONE_INT),
            (Time::micros(20), TX_DONE_INT)
        );
    }

    #[test]
    fn host_waits_for_room_and_loses_nothing() {
        let mut rig = fast();
        let typed: Vec<u8> = (0..200).collect();
        rig.block.type_in(&typed, rig.now);
        let mut read = Vec::new();
        for expected in [128, 72] {
            run_out(&mut rig);
            assert_eq!(RXFIFO_CNT.of(rig.read(STATUS)), expected);
            read.extend((0..expected).map(|_| rig.read(FIFO) as u8));
        }
        assert_eq!(read, typed);
    }

    #[test]
    fn edges_are_counted_while_the_baud_rate_is_measured() {
        let mut rig = fast();
        rig.write(CONF0, AUTOBAUD_EN);
        rig.block.type_in(&[0x55, 0x00], rig.now);
        run_out(&mut rig);
        assert_eq!(rig.read(RXD_CNT), 10 + 2);
    }

    #[test]
    fn a_quiet_line_times_out_below_the_threshold() {
        let mut rig = fast();
        rig.write(CONF1, RX_TOUT_EN | RXFIFO_FULL_THRHD.with(100));
        rig.write(INT_ENA, RXFIFO_FULL_INT | RXFIFO_TOUT_INT);
        rig.block.type_in(b"abc", rig.now);
        run_out(&mut rig);
        assert_eq!(
            (rig.now, rig.read(INT_ST)),
            (Time::micros(40), RXFIFO_TOUT_INT)
        );
    }
}
