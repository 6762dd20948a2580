//! A UART's registers, and the format of its frames.

use crate::bits::{Field, bit};
use crate::peripherals::common::{RC_FAST, XTAL};
use crate::time::Time;

pub type Registers = crate::peripherals::common::Registers<{ 0x84 / 4 }>;

pub const FIFO: u32 = 0x00;
pub const INT_RAW: u32 = 0x04;
pub const INT_ST: u32 = 0x08;
pub const INT_ENA: u32 = 0x0c;
pub const INT_CLR: u32 = 0x10;
pub const CLKDIV: u32 = 0x14;
pub const RX_FILT: u32 = 0x18;
pub const STATUS: u32 = 0x1c;
pub const CONF0: u32 = 0x20;
pub const CONF1: u32 = 0x24;
pub const LOWPULSE: u32 = 0x28;
pub const HIGHPULSE: u32 = 0x2c;
pub const RXD_CNT: u32 = 0x30;
pub const FLOW_CONF: u32 = 0x34;
pub const SLEEP_CONF: u32 = 0x38;
pub const SWFC_CONF0: u32 = 0x3c;
pub const SWFC_CONF1: u32 = 0x40;
pub const TXBRK_CONF: u32 = 0x44;
pub const IDLE_CONF: u32 = 0x48;
pub const AT_CMD_PRECNT: u32 = 0x50;
pub const AT_CMD_POSTCNT: u32 = 0x54;
pub const AT_CMD_GAPTOUT: u32 = 0x58;
pub const AT_CMD_CHAR: u32 = 0x5c;
pub const MEM_CONF: u32 = 0x60;
pub const FSM_STATUS: u32 = 0x6c;
pub const POSPULSE: u32 = 0x70;
pub const NEGPULSE: u32 = 0x74;
pub const CLK_CONF: u32 = 0x78;
pub const ID: u32 = 0x80;

pub const RXFIFO_FULL_INT: u32 = bit(0);
pub const TXFIFO_EMPTY_INT: u32 = bit(1);
pub const PARITY_ERR_INT: u32 = bit(2);
pub const FRM_ERR_INT: u32 = bit(3);
pub const RXFIFO_OVF_INT: u32 = bit(4);
pub const DSR_CHG_INT: u32 = bit(5);
pub const CTS_CHG_INT: u32 = bit(6);
pub const BRK_DET_INT: u32 = bit(7);
pub const RXFIFO_TOUT_INT: u32 = bit(8);
pub const SW_XON_INT: u32 = bit(9);
pub const SW_XOFF_INT: u32 = bit(10);
pub const GLITCH_DET_INT: u32 = bit(11);
pub const TX_BRK_DONE_INT: u32 = bit(12);
pub const TX_BRK_IDLE_DONE_INT: u32 = bit(13);
pub const TX_DONE_INT: u32 = bit(14);
pub const AT_CMD_CHAR_DET_INT: u32 = bit(18);

pub const CLKDIV_INTEGER: Field = Field(11, 0);
pub const CLKDIV_FRAG: Field = Field(23, 20);
pub const RXFIFO_CNT: Field = Field(9, 0);
pub const DSRN: u32 = bit(13);
pub const CTSN: u32 = bit(14);
pub const RXD: u32 = bit(15);
pub const TXFIFO_CNT: Field = Field(25, 16);
pub const DTRN: u32 = bit(29);
pub const RTSN: u32 = bit(30);
pub const TXD: u32 = bit(31);
const PARITY_ODD: u32 = bit(0);
const PARITY_EN: u32 = bit(1);
const BIT_NUM: Field = Field(3, 2);
pub const STOP_BIT_NUM: Field = Field(5, 4);
pub const SW_RTS: u32 = bit(6);
pub const SW_DTR: u32 = bit(7);
pub const TXD_BRK: u32 = bit(8);
pub const LOOPBACK: u32 = bit(14);
pub const TX_FLOW_EN: u32 = bit(15);
pub const RXFIFO_RST: u32 = bit(17);
pub const TXFIFO_RST: u32 = bit(18);
/// CTS and DSR follow.
pub const RXD_INV: u32 = bit(19);
/// RTS and DTR follow.
pub const TXD_INV: u32 = bit(22);
pub const ERR_WR_MASK: u32 = bit(26);
pub const AUTOBAUD_EN: u32 = bit(27);
pub const LONGEST_PULSE: u32 = 0xfff;
pub const MAX_EDGES: u32 = 0x3ff;
pub const SW_FLOW_CON_EN: u32 = bit(0);
pub const XONOFF_DEL: u32 = bit(1);
pub const FORCE_XON: u32 = bit(2);
pub const FORCE_XOFF: u32 = bit(3);
pub const SEND_XON: u32 = bit(4);
pub const SEND_XOFF: u32 = bit(5);
pub const ACTIVE_THRESHOLD: Field = Field(9, 0);
pub const TX_BRK_NUM: Field = Field(7, 0);
pub const RX_IDLE_THRHD: Field = Field(9, 0);
pub const TX_IDLE_NUM: Field = Field(19, 10);
pub const AT_CMD_BITS: Field = Field(15, 0);
pub const AT_CHAR: Field = Field(7, 0);
pub const AT_CHAR_NUM: Field = Field(15, 8);
pub const ST_URX_OUT: Field = Field(3, 0);
pub const ST_UTX_OUT: Field = Field(7, 4);
pub const SCLK_DIV_NUM: Field = Field(19, 12);
pub const SCLK_SEL: Field = Field(21, 20);
pub const SCLK_APB: u32 = 1;
const SCLK_RC_FAST: u32 = 2;
pub const SCLK_XTAL: u32 = 3;
pub const REG_UPDATE: u32 = bit(31);

pub const FIFO_SIZE: usize = 128;

/// The fields that move with the width of a count of bytes in the FIFO.
#[derive(Clone, Copy, Debug)]
pub struct UartLayout {
    pub fifo_size: usize,
    pub rxfifo_full_thrhd: Field,
    pub txfifo_empty_thrhd: Field,
    pub rx_flow_en: u32,
    pub rx_tout_en: u32,
    /// Of both `SWFC_CONF0`, for XOFF, and `SWFC_CONF1`, for XON.
    pub swfc_threshold: Field,
    pub swfc_char: Field,
    pub rx_flow_thrhd: Field,
    pub rx_tout_thrhd: Field,
}

impl UartLayout {
    /// For counts of so many bits.
    pub const fn new(bits: u32) -> Self {
        Self {
            fifo_size: FIFO_SIZE,
            rxfifo_full_thrhd: Field(bits - 1, 0),
            txfifo_empty_thrhd: Field(2 * bits - 1, bits),
            rx_flow_en: bit(2 * bits + 2),
            rx_tout_en: bit(2 * bits + 3),
            swfc_threshold: Field(bits - 1, 0),
            swfc_char: Field(bits + 7, bits),
            rx_flow_thrhd: Field(bits + 6, 7),
            rx_tout_thrhd: Field(bits + 16, bits + 7),
        }
    }

    pub(super) fn registers_at_reset(&self) -> Registers {
        let mut registers = Registers::new(RESET_VALUES);
        registers[CONF1] = self.rxfifo_full_thrhd.with(96) | self.txfifo_empty_thrhd.with(96);
        registers[SWFC_CONF0] = self.swfc_char.with(0x13) | self.swfc_threshold.with(0xe0);
        registers[SWFC_CONF1] = self.swfc_char.with(0x11);
        registers[MEM_CONF] = self.rx_tout_thrhd.with(10) | 0x12;
        registers
    }
}

const RESET_VALUES: &[(u32, u32)] = &[
    (CLKDIV, 0x2b6),
    (RX_FILT, 8),
    (CONF0, 0x1000_001c),
    (LOWPULSE, LONGEST_PULSE),
    (HIGHPULSE, LONGEST_PULSE),
    (SLEEP_CONF, 0xf0),
    (TXBRK_CONF, 0x0a),
    (IDLE_CONF, 0x4_0100),
    (AT_CMD_PRECNT, 0x901),
    (AT_CMD_POSTCNT, 0x901),
    (AT_CMD_GAPTOUT, 0x0b),
    (AT_CMD_CHAR, 0x32b),
    (POSPULSE, LONGEST_PULSE),
    (NEGPULSE, LONGEST_PULSE),
    (CLK_CONF, 0x0370_1000),
    (ID, 0x4000_0500),
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Format {
    /// The period of the core's clock.
    pub tick: Time,
    pub bit: Time,
    conf0: u32,
}

impl Format {
    pub fn new(registers: &Registers, apb_period: Time) -> Self {
        let source = match registers.field(CLK_CONF, SCLK_SEL) {
            SCLK_APB => apb_period,
            SCLK_RC_FAST => RC_FAST,
            _ => XTAL,
        };
        let tick = source * (registers.field(CLK_CONF, SCLK_DIV_NUM) + 1).into();
        let divider = registers[CLKDIV];
        let sixteenths = 16 * CLKDIV_INTEGER.of(divider).max(1) + CLKDIV_FRAG.of(divider);
        Self {
            tick,
            bit: Time((tick * sixteenths.into()).0 / 16),
            conf0: registers[CONF0],
        }
    }

    pub fn bits(self, count: u32) -> Time {
        self.bit * count.into()
    }

    fn data_bits(self) -> u32 {
        5 + BIT_NUM.of(self.conf0)
    }

    /// The place of the first stop bit.
    pub fn stop(self) -> u32 {
        1 + self.data_bits() + u32::from(self.conf0 & PARITY_EN != 0)
    }

    pub fn frame_time(self) -> Time {
        let stop_halves = STOP_BIT_NUM.of(self.conf0).max(1) + 1;
        Time(self.bits(2 * self.stop() + stop_halves).0 / 2)
    }

    /// The line's level in each bit time, from the start bit on.
    pub fn encode(self, byte: u8) -> u32 {
        let data = u32::from(byte) % bit(self.data_bits());
        let parity = (data.count_ones() ^ self.conf0) & PARITY_ODD;
        (data | parity << self.data_bits()) << 1 | u32::MAX << self.stop()
    }

    /// The byte in such levels, and the flags of what is wrong with it.
    pub fn decode(self, levels: u32) -> (u8, u32) {
        let byte = ((levels >> 1) % bit(self.data_bits())) as u8;
        let errors = match levels >> self.stop() & 1 {
            0 if levels == 0 => BRK_DET_INT,
            0 => FRM_ERR_INT,
            _ if levels != self.encode(byte) % bit(self.stop() + 1) => PARITY_ERR_INT,
            _ => 0,
        };
        (byte, errors)
    }
}
