//! The registers of the ESP32-C6's UARTs, and of its low-power one. They have the ESP32-C3's fields
//! in other places.

use crate::bits::Field;
use crate::chips::forward::forward;
use crate::interconnect::{Context, Peripheral, Reset, StoreScope, Unmodelled};
use crate::peripherals::common::Registers;
use crate::peripherals::uart::{self, UartLayout, registers as shared};

pub const STATUS: u32 = 0x1c;
pub const CONF0: u32 = 0x20;
pub const CONF1: u32 = 0x24;
const HWFC_CONF: u32 = 0x2c;
const SLEEP_CONF2: u32 = 0x38;
const SWFC_CONF0: u32 = 0x3c;
const SWFC_CONF1: u32 = 0x40;
const TXBRK_CONF: u32 = 0x44;
const MEM_CONF: u32 = 0x60;
const TOUT_CONF: u32 = 0x64;
const FSM_STATUS: u32 = 0x70;
const POSPULSE: u32 = 0x74;
const NEGPULSE: u32 = 0x78;
const LOWPULSE: u32 = 0x7c;
const HIGHPULSE: u32 = 0x80;
const RXD_CNT: u32 = 0x84;
const CLK_CONF: u32 = 0x88;
const REG_UPDATE: u32 = 0x98;

const LAYOUT: UartLayout = UartLayout::new(9);
const LOW_POWER_NUMBER: u32 = 2;
const LOW_POWER_FIFO_SIZE: usize = 16;
/// The low-power UART has only the upper five bits of each field that counts bytes.
const LOW_POWER_COUNT_SHIFT: u32 = 3;

/// A register and a field of it; then the shared block's register, and the lowest bit there.
type Move = (u32, Field, u32, u32);

const fn flag(own: u32, number: u32, shared: u32, flag: u32) -> Move {
    (own, Field(number, number), shared, flag.trailing_zeros())
}

const MOVED: &[Move] = &[
    (STATUS, Field(15, 13), shared::STATUS, 13),
    (STATUS, Field(31, 29), shared::STATUS, 29),
    // The format of a frame.
    (CONF0, Field(5, 0), shared::CONF0, 0),
    flag(CONF0, 6, shared::CONF0, shared::TXD_BRK),
    flag(CONF0, 12, shared::CONF0, shared::LOOPBACK),
    flag(CONF0, 13, shared::CONF0, shared::TX_FLOW_EN),
    flag(CONF0, 15, shared::CONF0, shared::RXD_INV),
    flag(CONF0, 16, shared::CONF0, shared::TXD_INV),
    flag(CONF0, 18, shared::CONF0, shared::ERR_WR_MASK),
    flag(CONF0, 19, shared::CONF0, shared::AUTOBAUD_EN),
    flag(CONF0, 21, shared::CONF0, shared::SW_RTS),
    flag(CONF0, 22, shared::CONF0, shared::RXFIFO_RST),
    flag(CONF0, 23, shared::CONF0, shared::TXFIFO_RST),
    // CTS_INV and DSR_INV, then RTS_INV and DTR_INV.
    (
        CONF1,
        Field(17, 16),
        shared::CONF0,
        shared::RXD_INV.ilog2() + 1,
    ),
    (
        CONF1,
        Field(19, 18),
        shared::CONF0,
        shared::TXD_INV.ilog2() + 1,
    ),
    flag(CONF1, 20, shared::CONF0, shared::SW_DTR),
    flag(HWFC_CONF, 8, shared::CONF1, LAYOUT.rx_flow_en),
    (SLEEP_CONF2, Field(9, 0), shared::SLEEP_CONF, 0),
    // XON, XOFF, and from SW_FLOW_CON_EN to SEND_XOFF.
    (
        SWFC_CONF0,
        Field(7, 0),
        shared::SWFC_CONF1,
        LAYOUT.swfc_char.1,
    ),
    (
        SWFC_CONF0,
        Field(15, 8),
        shared::SWFC_CONF0,
        LAYOUT.swfc_char.1,
    ),
    (SWFC_CONF0, Field(22, 17), shared::FLOW_CONF, 0),
    flag(TOUT_CONF, 0, shared::CONF1, LAYOUT.rx_tout_en),
    (
        TOUT_CONF,
        Field(11, 2),
        shared::MEM_CONF,
        LAYOUT.rx_tout_thrhd.1,
    ),
    (FSM_STATUS, Field(7, 0), shared::FSM_STATUS, 0),
    (POSPULSE, Field(11, 0), shared::POSPULSE, 0),
    (NEGPULSE, Field(11, 0), shared::NEGPULSE, 0),
    (LOWPULSE, Field(11, 0), shared::LOWPULSE, 0),
    (HIGHPULSE, Field(11, 0), shared::HIGHPULSE, 0),
    (RXD_CNT, Field(9, 0), shared::RXD_CNT, 0),
];

const COUNTS: &[Move] = &[
    (STATUS, Field(7, 0), shared::STATUS, shared::RXFIFO_CNT.1),
    (STATUS, Field(23, 16), shared::STATUS, shared::TXFIFO_CNT.1),
    (
        CONF1,
        Field(7, 0),
        shared::CONF1,
        LAYOUT.rxfifo_full_thrhd.1,
    ),
    (
        CONF1,
        Field(15, 8),
        shared::CONF1,
        LAYOUT.txfifo_empty_thrhd.1,
    ),
    (
        HWFC_CONF,
        Field(7, 0),
        shared::MEM_CONF,
        LAYOUT.rx_flow_thrhd.1,
    ),
    (SWFC_CONF1, Field(7, 0), shared::SWFC_CONF1, 0),
    (SWFC_CONF1, Field(15, 8), shared::SWFC_CONF0, 0),
];

const RESET_VALUES: &[(u32, u32)] = &[
    (CONF0, 0x10_001c),
    (CONF1, 0x6060),
    (SLEEP_CONF2, 0x14_04f0),
    (SWFC_CONF1, 0xe000),
    (CLK_CONF, 0x0370_1000),
];

#[derive(Clone)]
pub struct Uart {
    uart: uart::Uart,
    count_shift: u32,
    /// For the bits that the shared block does not have.
    registers: Registers<{ CLK_CONF as usize / 4 + 1 }>,
}

fn is_unmoved(offset: u32) -> bool {
    offset < STATUS || (TXBRK_CONF..MEM_CONF).contains(&offset)
}

impl Uart {
    pub fn new(number: u32) -> Self {
        Self {
            uart: uart::Uart::new(number, LAYOUT),
            count_shift: 0,
            registers: Registers::new(RESET_VALUES),
        }
    }

    pub fn low_power() -> Self {
        let layout = UartLayout {
            fifo_size: LOW_POWER_FIFO_SIZE,
            ..LAYOUT
        };
        Self {
            uart: uart::Uart::new(LOW_POWER_NUMBER, layout),
            count_shift: LOW_POWER_COUNT_SHIFT,
            ..Self::new(0)
        }
    }

    /// Each field of a register, with the shared block's register and its field there.
    fn moves(&self, offset: u32) -> impl Iterator<Item = (Field, u32, Field)> + use<> {
        let shift = self.count_shift;
        let counts = COUNTS
            .iter()
            .map(move |&(own, Field(high, low), shared, lowest)| {
                (own, Field(high, low + shift), shared, lowest)
            });
        let moves = MOVED.iter().copied().chain(counts);
        (moves.filter(move |row| row.0 == offset)).map(|(_, field, shared, lowest)| {
            (field, shared, Field(lowest + field.0 - field.1, lowest))
        })
    }
}

impl Peripheral for Uart {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        let mut value = match offset {
            _ if is_unmoved(offset) => return self.uart.read(offset, cx),
            REG_UPDATE => 0,
            _ => self.registers.get(offset)?,
        };
        for (field, register, there) in self.moves(offset) {
            value = value & !field.mask() | field.with(there.of(self.uart.read(register, cx)?));
        }
        Ok(value)
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            _ if is_unmoved(offset) => return self.uart.write(offset, value, cx),
            STATUS | FSM_STATUS..=RXD_CNT | REG_UPDATE => return Ok(()),
            _ => self.registers.set(offset, value)?,
        }
        for (field, register, there) in self.moves(offset) {
            let others = self.uart.read(register, cx)? & !there.mask();
            (self.uart).write(register, others | there.with(field.of(value)), cx)?;
        }
        Ok(())
    }

    fn store_scope(&self, offset: u32, value: u32) -> StoreScope {
        match offset {
            _ if is_unmoved(offset) => self.uart.store_scope(offset, value),
            REG_UPDATE => StoreScope::Nothing,
            _ => StoreScope::Chip,
        }
    }

    /// Its clock comes divided.
    fn reset(&mut self, by: Reset, cx: &mut Context) {
        self.uart.reset(by, cx);
        self.registers = Registers::new(RESET_VALUES);
        for offset in [CONF1, SWFC_CONF1] {
            _ = self.write(offset, self.registers[offset], cx);
        }
        _ = (self.uart).write(
            shared::CLK_CONF,
            shared::SCLK_SEL.with(shared::SCLK_APB),
            cx,
        );
    }

    fn update(&mut self, cx: &mut Context) {
        self.uart.update(cx);
        if self.count_shift != 0 && self.interrupts() != 0 {
            super::lp::alert_core(cx);
        }
    }

    forward!(uart: updates_after_access, next_event, interrupts, output, set_clock, wakes, is_volatile, interface);
}
