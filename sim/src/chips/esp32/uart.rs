//! The registers of the ESP32's UARTs. Their FIFOs keep the 128 bytes that they start with.

use crate::bits::{Field, bit, when};
use crate::chips::forward::forward;
use crate::interconnect::{Context, Peripheral, Reset, StoreScope, Unmodelled};
use crate::peripherals::common::Registers;
use crate::peripherals::uart::{self, UartLayout, registers as shared};

pub const CLKDIV: u32 = 0x14;
const AUTOBAUD: u32 = 0x18;
pub const STATUS: u32 = 0x1c;
pub const CONF0: u32 = 0x20;
const CONF1: u32 = 0x24;
const LOWPULSE: u32 = 0x28;
const HIGHPULSE: u32 = 0x2c;
const RXD_CNT: u32 = 0x30;
const SWFC_CONF: u32 = 0x3c;
const IDLE_CONF: u32 = 0x40;
const RS485_CONF: u32 = 0x44;
const AT_CMD_PRECNT: u32 = 0x48;
const AT_CMD_POSTCNT: u32 = 0x4c;
const AT_CMD_GAPTOUT: u32 = 0x50;
const AT_CMD_CHAR: u32 = 0x54;
const MEM_CONF: u32 = 0x58;
pub const MEM_RX_STATUS: u32 = 0x60;
const MEM_CNT_STATUS: u32 = 0x64;
const POSPULSE: u32 = 0x68;
const NEGPULSE: u32 = 0x6c;

const CLKDIV_INTEGER: Field = Field(19, 0);
const AUTOBAUD_EN: u32 = bit(0);
const ST_URX_OUT: Field = Field(11, 8);
pub const ST_UTX_OUT: Field = Field(27, 24);
/// The bus's clock, and not `REF_TICK`.
pub const TICK_REF_ALWAYS_ON: u32 = bit(27);
const RXFIFO_FULL_THRHD: Field = Field(6, 0);
const TXFIFO_EMPTY_THRHD: Field = Field(14, 8);
const RX_FLOW_THRHD: Field = Field(22, 16);
const RX_FLOW_EN: u32 = bit(23);
const RX_TOUT_THRHD: Field = Field(30, 24);
const RX_TOUT_EN: u32 = bit(31);
const LONGEST_PULSE: u32 = 0xf_ffff;
const TX_BRK_NUM: Field = Field(27, 20);
/// Adds a second stop bit.
const DL1_EN: u32 = bit(2);
const TWO_STOP_BITS: u32 = 3;
pub const MEM_RX_WR_ADDR: Field = Field(23, 13);

/// The crystal's cycles in one of `REF_TICK`.
const REF_TICK_DIVIDER: u32 = 40;
const LAYOUT: UartLayout = UartLayout::new(10);
const RESET_VALUES: &[(u32, u32)] = &[
    (CLKDIV, 0x2b6),
    (AUTOBAUD, 0x1000),
    (CONF0, 0x0800_001c),
    (CONF1, 0x6060),
    (SWFC_CONF, 0x1311_e000),
    (IDLE_CONF, 0x00a4_0100),
    (AT_CMD_PRECNT, 0x18_6a00),
    (AT_CMD_POSTCNT, 0x18_6a00),
    (AT_CMD_GAPTOUT, 0x1e00),
    (AT_CMD_CHAR, 0x32b),
    (MEM_CONF, 0x88),
];

#[derive(Clone)]
pub struct Uart {
    uart: uart::Uart,
    registers: Registers<{ MEM_CONF as usize / 4 + 1 }>,
}

impl Uart {
    pub fn new(number: u32) -> Self {
        Self {
            uart: uart::Uart::new(number, LAYOUT),
            registers: Registers::new(RESET_VALUES),
        }
    }

    fn divider(&self) -> u32 {
        self.registers.field(CLKDIV, CLKDIV_INTEGER).max(1)
    }

    /// The later UARTs divide in two steps. This is the first.
    fn prescaler(&self) -> u32 {
        self.divider() / (shared::CLKDIV_INTEGER.mask() + 1) + 1
    }

    fn pulse(&mut self, register: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match self.uart.read(register, cx)? {
            shared::LONGEST_PULSE => LONGEST_PULSE,
            ticks => ticks * self.prescaler(),
        })
    }

    fn configure(&mut self, cx: &mut Context) -> Result<(), Unmodelled> {
        let own = &self.registers;
        let sixteenths =
            (16 * self.divider() + own.field(CLKDIV, shared::CLKDIV_FRAG)) / self.prescaler();
        let timeout = own.field(CONF1, RX_TOUT_THRHD);
        // The time-out counts in eights of bits, or on `REF_TICK` in eighths.
        let (source, prescaler, timeout) = match own.has(CONF0, TICK_REF_ALWAYS_ON) {
            true => (shared::SCLK_APB, self.prescaler(), 8 * timeout),
            false => (
                shared::SCLK_XTAL,
                REF_TICK_DIVIDER * self.prescaler(),
                timeout.div_ceil(8),
            ),
        };
        let conf0 = own[CONF0] & !TICK_REF_ALWAYS_ON
            | when(own.has(AUTOBAUD, AUTOBAUD_EN), shared::AUTOBAUD_EN)
            | when(
                own.has(RS485_CONF, DL1_EN),
                shared::STOP_BIT_NUM.with(TWO_STOP_BITS),
            );
        let conf1 = LAYOUT
            .rxfifo_full_thrhd
            .with(own.field(CONF1, RXFIFO_FULL_THRHD))
            | LAYOUT
                .txfifo_empty_thrhd
                .with(own.field(CONF1, TXFIFO_EMPTY_THRHD))
            | when(own.has(CONF1, RX_FLOW_EN), LAYOUT.rx_flow_en)
            | when(own.has(CONF1, RX_TOUT_EN), LAYOUT.rx_tout_en);
        let [xon_threshold, xoff_threshold, xon, xoff] = own[SWFC_CONF].to_le_bytes();
        let flow = |threshold: u8, char: u8| {
            LAYOUT.swfc_threshold.with(threshold.into()) | LAYOUT.swfc_char.with(char.into())
        };
        // Its pauses count cycles, and not bits.
        let pause = |register| (own[register] / self.divider()).min(shared::AT_CMD_BITS.mask());
        let values = [
            (
                shared::CLK_CONF,
                shared::SCLK_SEL.with(source) | shared::SCLK_DIV_NUM.with(prescaler - 1),
            ),
            (
                shared::CLKDIV,
                (sixteenths / 16) | shared::CLKDIV_FRAG.with(sixteenths),
            ),
            (shared::CONF0, conf0),
            (shared::CONF1, conf1),
            (
                shared::MEM_CONF,
                LAYOUT.rx_tout_thrhd.with(timeout)
                    | LAYOUT.rx_flow_thrhd.with(own.field(CONF1, RX_FLOW_THRHD)),
            ),
            (shared::SWFC_CONF0, flow(xoff_threshold, xoff)),
            (shared::SWFC_CONF1, flow(xon_threshold, xon)),
            (shared::IDLE_CONF, own[IDLE_CONF]),
            (shared::TXBRK_CONF, own.field(IDLE_CONF, TX_BRK_NUM)),
            (shared::AT_CMD_PRECNT, pause(AT_CMD_PRECNT)),
            (shared::AT_CMD_POSTCNT, pause(AT_CMD_POSTCNT)),
            (shared::AT_CMD_GAPTOUT, pause(AT_CMD_GAPTOUT)),
            (shared::AT_CMD_CHAR, own[AT_CMD_CHAR]),
        ];
        (values.into_iter()).try_for_each(|(offset, value)| self.uart.write(offset, value, cx))
    }
}

impl Peripheral for Uart {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        match offset {
            ..CLKDIV | RXD_CNT..SWFC_CONF => self.uart.read(offset, cx),
            STATUS => {
                let states = self.uart.read(shared::FSM_STATUS, cx)?;
                Ok(self.uart.read(shared::STATUS, cx)?
                    | ST_URX_OUT.with(shared::ST_URX_OUT.of(states))
                    | ST_UTX_OUT.with(shared::ST_UTX_OUT.of(states)))
            }
            // Drivers count the bytes by the distance between the FIFO's two addresses.
            MEM_RX_STATUS => {
                let count = shared::RXFIFO_CNT.of(self.uart.read(shared::STATUS, cx)?);
                Ok(MEM_RX_WR_ADDR.with(count % shared::FIFO_SIZE as u32))
            }
            MEM_CNT_STATUS => Ok(0),
            LOWPULSE | HIGHPULSE => self.pulse(offset, cx),
            POSPULSE => self.pulse(shared::POSPULSE, cx),
            NEGPULSE => self.pulse(shared::NEGPULSE, cx),
            _ => self.registers.get(offset),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            ..CLKDIV | RXD_CNT..SWFC_CONF => self.uart.write(offset, value, cx),
            _ => self
                .registers
                .set(offset, value)
                .and_then(|()| self.configure(cx)),
        }
    }

    fn store_scope(&self, offset: u32, value: u32) -> StoreScope {
        match offset {
            ..CLKDIV => self.uart.store_scope(offset, value),
            _ => StoreScope::Chip,
        }
    }

    fn reset(&mut self, by: Reset, cx: &mut Context) {
        self.uart.reset(by, cx);
        self.registers = Registers::new(RESET_VALUES);
        self.configure(cx)
            .expect("the shared UART has these registers");
    }

    forward!(uart: update, updates_after_access, next_event, interrupts, output, set_clock, wakes, is_volatile, interface);
}
