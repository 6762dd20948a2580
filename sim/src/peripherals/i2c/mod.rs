//! I2C, edge by edge on open-drain lines: the registers and FIFOs that master and slave share.

mod fifo;
mod layout;
mod master;
mod slave;
#[cfg(test)]
mod tests;

use super::common::{InterruptFlags, RC_FAST, Registers, XTAL};
use crate::bits::{Field, bit, when};
use crate::circuit::Drive;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::time::Time;
use fifo::Fifo;
pub use layout::Layout;
use layout::{Generation, Opcode};
use master::Master;
use slave::Slave;

/// Its signal lines, in both directions.
const SCL_LINE: u32 = 0;
const SDA_LINE: u32 = 1;

const SCL_LOW_PERIOD: u32 = 0x00;
const CTR: u32 = 0x04;
const SR: u32 = 0x08;
const TO: u32 = 0x0c;
const SLAVE_ADDR: u32 = 0x10;
const FIFO_ST: u32 = 0x14;
const FIFO_CONF: u32 = 0x18;
const DATA: u32 = 0x1c;
const INT_RAW: u32 = 0x20;
const INT_CLR: u32 = 0x24;
const INT_ENA: u32 = 0x28;
const INT_STATUS: u32 = 0x2c;
const SDA_HOLD: u32 = 0x30;
const SCL_HIGH_PERIOD: u32 = 0x38;
const SCL_START_HOLD: u32 = 0x40;
const SCL_RSTART_SETUP: u32 = 0x44;
const SCL_STOP_HOLD: u32 = 0x48;
const SCL_STOP_SETUP: u32 = 0x4c;
const FILTER_CFG: u32 = 0x50;
const CLK_CONF: u32 = 0x54;
const COMD0: u32 = 0x58;
const SCL_ST_TIME_OUT: u32 = 0x78;
const SCL_MAIN_ST_TIME_OUT: u32 = 0x7c;
const SCL_SP_CONF: u32 = 0x80;
const SCL_STRETCH_CONF: u32 = 0x84;
const WORDS: usize = 0x98 / 4;

const MS_MODE: u32 = bit(4);
const TRANS_START: u32 = bit(5);
const TX_LSB_FIRST: u32 = bit(6);
const RX_LSB_FIRST: u32 = bit(7);
const FSM_RST: u32 = bit(10);
const CONF_UPGATE: u32 = bit(11);
const RESP_REC: u32 = bit(0);
const SLAVE_RW: u32 = bit(1);
const ARB_LOST: u32 = bit(3);
const BUS_BUSY: u32 = bit(4);
const SLAVE_ADDRESSED: u32 = bit(5);
const RXFIFO_CNT: Field = Field(13, 8);
const STRETCH_CAUSE: Field = Field(15, 14);
const TXFIFO_CNT: Field = Field(23, 18);
const TXFIFO_ADDRESSES: Field = Field(19, 10);
const RXFIFO_WM_THRHD: Field = Field(4, 0);
const TXFIFO_WM_THRHD: Field = Field(9, 5);
const RX_FIFO_RST: u32 = bit(12);
const TX_FIFO_RST: u32 = bit(13);
const SCLK_DIV_NUM: Field = Field(7, 0);
const SCLK_SEL_RC_FAST: u32 = bit(20);
const SCL_RST_SLV_EN: u32 = bit(0);
const SCL_PD_EN: u32 = bit(6);
const SDA_PD_EN: u32 = bit(7);

const RXFIFO_WM_INT: u32 = bit(0);
const TXFIFO_WM_INT: u32 = bit(1);
const RXFIFO_OVF_INT: u32 = bit(2);
const END_DETECT_INT: u32 = bit(3);
const BYTE_TRANS_DONE_INT: u32 = bit(4);
const ARBITRATION_LOST_INT: u32 = bit(5);
const MST_TXFIFO_UDF_INT: u32 = bit(6);
const TRANS_COMPLETE_INT: u32 = bit(7);
const TIME_OUT_INT: u32 = bit(8);
const TRANS_START_INT: u32 = bit(9);
const NACK_INT: u32 = bit(10);
const TXFIFO_OVF_INT: u32 = bit(11);
const RXFIFO_UDF_INT: u32 = bit(12);
const SCL_ST_TO_INT: u32 = bit(13);
const DET_START_INT: u32 = bit(15);
const SLAVE_STRETCH_INT: u32 = bit(16);
const GENERAL_CALL_INT: u32 = bit(17);

/// True is high, or let go.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Lines {
    scl: bool,
    sda: bool,
}

const RELEASED: Lines = Lines {
    scl: true,
    sda: true,
};

#[derive(Clone, Debug, PartialEq)]
struct Common {
    layout: &'static Layout,
    /// The period of the clock that it divides, unless `CLK_CONF` chooses that.
    source: Option<Time>,
    registers: Registers<WORDS>,
    flags: InterruptFlags,
    to_send: Fifo,
    received: Fifo,
    seen: Lines,
    driven: Lines,
}

impl Common {
    fn is_first_generation(&self) -> bool {
        self.layout.generation == Generation::First
    }

    /// Whether any of these bits is set, in a register or a part of one that the first generation lacks.
    fn has_later(&self, offset: u32, bits: u32) -> bool {
        !self.is_first_generation() && self.registers.has(offset, bits)
    }

    fn raise(&mut self, flags: u32) {
        self.flags.raw |= flags & self.layout.interrupts;
    }

    fn cycles(&self, count: u64) -> Time {
        let source = match self.source {
            Some(source) if self.is_first_generation() => return source * count,
            Some(source) => source,
            None if self.registers.has(CLK_CONF, SCLK_SEL_RC_FAST) => RC_FAST,
            None => XTAL,
        };
        source * (self.registers.field(CLK_CONF, SCLK_DIV_NUM) + 1).into() * count
    }

    fn set_status(&mut self, mask: u32, value: u32) {
        self.registers[SR] = self.registers[SR] & !mask | value;
    }

    /// Between a byte's order in the FIFO and on the wire, where the highest bit is first.
    fn ordered(&self, byte: u8, lsb_first: u32) -> u8 {
        if self.registers.has(CTR, lsb_first) {
            byte.reverse_bits()
        } else {
            byte
        }
    }

    fn next_to_send(&mut self) -> Option<u8> {
        let byte = self.to_send.pop()?;
        Some(self.ordered(byte, TX_LSB_FIRST))
    }

    fn store(&mut self, byte: u8) {
        let byte = self.ordered(byte, RX_LSB_FIRST);
        let fits = self.received.push(byte);
        self.raise(when(!fits, RXFIFO_OVF_INT));
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct I2c {
    common: Common,
    master: Master,
    slave: Slave,
}

impl Default for I2c {
    fn default() -> Self {
        Self::new(&Layout::LATER)
    }
}

impl I2c {
    pub fn new(layout: &'static Layout) -> Self {
        let common = Common {
            layout,
            source: None,
            registers: Registers::new(layout.reset_values),
            flags: InterruptFlags::default(),
            to_send: Fifo::default(),
            received: Fifo::default(),
            seen: RELEASED,
            driven: RELEASED,
        };
        Self {
            common,
            master: Master::default(),
            slave: Slave::default(),
        }
    }
}

impl Peripheral for I2c {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        let common = &mut self.common;
        Ok(match offset {
            SR => {
                common.registers[SR]
                    | RXFIFO_CNT.with(common.received.count())
                    | TXFIFO_CNT.with(common.to_send.count())
            }
            DATA => {
                common.raise(when(common.received.count() == 0, RXFIFO_UDF_INT));
                common.received.pop().unwrap_or_default().into()
            }
            FIFO_ST => {
                common.received.addresses() | TXFIFO_ADDRESSES.with(common.to_send.addresses())
            }
            INT_RAW => common.flags.raw,
            INT_ENA => common.flags.enabled,
            INT_STATUS => common.flags.status(),
            _ if offset >= common.layout.end => return Err(Unmodelled),
            _ => common.registers.get(offset)?,
        })
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        let common = &mut self.common;
        match offset {
            SR => {}
            DATA => {
                let fits = common.to_send.push(value as u8);
                common.raise(when(!fits, TXFIFO_OVF_INT));
            }
            INT_CLR => common.flags.raw &= !value,
            INT_ENA => common.flags.enabled = value,
            _ if offset >= common.layout.end => return Err(Unmodelled),
            _ => common.registers.set(offset, value)?,
        }
        if common.registers.has(FIFO_CONF, RX_FIFO_RST) {
            common.received = Fifo::default();
        }
        if common.registers.has(FIFO_CONF, TX_FIFO_RST) {
            common.to_send = Fifo::default();
        }
        Ok(())
    }

    fn is_volatile(&self, offset: u32) -> bool {
        offset == DATA
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::new(self.common.layout);
    }

    fn updates_after_access(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut Context) {
        let common = &mut self.common;
        common.source = match common.is_first_generation() {
            true => Some(cx.apb_period()),
            false => cx.function_clocks().map(|[source, _]| source),
        };
        let (scl, sda) = (cx.input_or(SCL_LINE, true), cx.input_or(SDA_LINE, true));
        let before = std::mem::replace(&mut common.seen, Lines { scl, sda });
        if before.scl && scl && before.sda != sda {
            common.set_status(BUS_BUSY, when(!sda, BUS_BUSY));
            common.raise(when(!sda, DET_START_INT));
        }
        if common.registers.take(CTR, FSM_RST) {
            (self.master, self.slave, common.driven) =
                (Master::default(), Slave::default(), RELEASED);
            common.set_status(BUS_BUSY, 0);
        }
        match common.registers.has(CTR, MS_MODE) || !common.layout.has_slave {
            true => self.master.update(common, cx),
            false => {
                self.master = Master::default();
                self.slave.update(common, before);
            }
        }
        common.registers.take(CTR, TRANS_START | CONF_UPGATE);
        let conf = common.registers[FIFO_CONF];
        common.raise(
            when(
                common.received.count() > RXFIFO_WM_THRHD.of(conf),
                RXFIFO_WM_INT,
            ) | when(
                common.to_send.count() < TXFIFO_WM_THRHD.of(conf),
                TXFIFO_WM_INT,
            ),
        );
    }

    fn next_event(&self) -> Time {
        self.master.next_event()
    }

    fn output(&self, line: u32) -> Option<Drive> {
        let (released, forced_low) = match line {
            SCL_LINE => (self.common.driven.scl, SCL_PD_EN),
            _ => (self.common.driven.sda, SDA_PD_EN),
        };
        let low = !released || self.common.has_later(SCL_SP_CONF, forced_low);
        low.then_some(Drive::Push(false))
    }

    fn interrupts(&self) -> u32 {
        self.common.flags.any()
    }
}
