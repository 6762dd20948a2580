//! The registers of the ESP32's SPI2 and SPI3, and of their DMA. An address has at most 32 bits.

use crate::bits::{Field, bit, when};
use crate::chips::forward::forward;
use crate::interconnect::{Context, Peripheral, Reset, StoreScope, Unmodelled};
use crate::peripherals::common::{InterruptFlags, Registers};
use crate::peripherals::gdma::half;
use crate::peripherals::pdma::Direction::{In, Out};
use crate::peripherals::pdma::{Pdma, Register};
use crate::peripherals::spi::{self, Extensions, registers as shared};

pub const CMD: u32 = 0x00;
pub const ADDR: u32 = 0x04;
const CTRL: u32 = 0x08;
const CTRL2: u32 = 0x14;
pub const CLOCK: u32 = 0x18;
pub const USER: u32 = 0x1c;
const USER1: u32 = 0x20;
pub const USER2: u32 = 0x24;
pub const MOSI_DLEN: u32 = 0x28;
pub const MISO_DLEN: u32 = 0x2c;
pub const PIN: u32 = 0x34;
pub const SLAVE: u32 = 0x38;
const SLV_RD_BIT: u32 = 0x64;
pub const W0: u32 = 0x80;
pub const W_END: u32 = 0xc0;
const DMA_CONF: u32 = 0x100;
pub const DMA_OUT_LINK: u32 = 0x104;
pub const DMA_IN_LINK: u32 = 0x108;
const DMA_INT_ENA: u32 = 0x110;
pub const DMA_INT_RAW: u32 = 0x114;
const DMA_INT_ST: u32 = 0x118;
const DMA_INT_CLR: u32 = 0x11c;
const IN_SUC_EOF_DES_ADDR: u32 = 0x124;
const INLINK_DSCR: u32 = 0x128;
const OUT_EOF_DES_ADDR: u32 = 0x138;
const OUTLINK_DSCR: u32 = 0x13c;
const DMA_RSTATUS: u32 = 0x148;

pub const USR: u32 = bit(18);
const FREAD_DUAL: u32 = bit(14);
const FREAD_QUAD: u32 = bit(20);
const WP: u32 = bit(21);
const FREAD_DIO: u32 = bit(23);
const FREAD_QIO: u32 = bit(24);
const MOSI_DELAY_MODE: Field = Field(22, 21);
const CLKDIV_PRE: Field = Field(30, 18);
const CK_I_EDGE: u32 = bit(6);
const CK_OUT_EDGE: u32 = bit(7);
const RD_BYTE_ORDER: u32 = bit(10);
pub const WR_BYTE_ORDER: u32 = bit(11);
const FWRITE_DUAL: u32 = bit(12);
const FWRITE_QUAD: u32 = bit(13);
const FWRITE_DIO: u32 = bit(14);
const FWRITE_QIO: u32 = bit(15);
const SIO: u32 = bit(16);
/// The later chips have these where they are.
const PHASES: u32 = Field(31, 24).mask() | shared::DOUTDIN;
const USR_ADDR_BITLEN: Field = Field(31, 26);
const DBITLEN: Field = Field(23, 0);
const CS_DIS: Field = Field(2, 0);
const CK_DIS: u32 = bit(5);
const MASTER_CS_POL: Field = Field(8, 6);
pub const TRANS_DONE: u32 = bit(4);
const TRANS_INTEN: u32 = bit(9);
const SLAVE_MODE: u32 = bit(30);
const SYNC_RESET: u32 = bit(31);
const IN_RST: u32 = bit(2);
const OUT_RST: u32 = bit(3);
const OUT_AUTO_WRBACK: u32 = bit(8);
const OUT_FIFO_EMPTY: u32 = bit(31);
const DMA_FIFO_SIZE: usize = 64;

const DMA_FLAGS: &[(u32, u32)] = &[
    (half::IN_DSCR_EMPTY, bit(0)),
    (half::OUT_DSCR_ERR, bit(1)),
    (half::IN_DSCR_ERR, bit(2)),
    (half::IN_DONE, bit(3)),
    (half::IN_SUC_EOF, bit(5)),
    (half::OUT_DONE, bit(6)),
    (half::OUT_EOF, bit(7)),
    (half::OUT_TOTAL_EOF, bit(8)),
];
const RESET_VALUES: &[(u32, u32)] = &[
    (CTRL, 0x0020_a400),
    (CTRL2, 0x11),
    (CLOCK, 0x8000_3043),
    (USER, 0x8000_0040),
    (USER1, 0x5c00_0007),
    (USER2, 0x7000_0000),
    (PIN, 0x6),
    (SLAVE, 0x20),
];

/// Its interrupts are its own, and then its DMA's.
#[derive(Clone)]
pub struct Spi {
    spi: spi::Spi,
    registers: Registers<{ SLV_RD_BIT as usize / 4 }>,
    dma_conf: u32,
    dma_flags: InterruptFlags,
}

impl Default for Spi {
    fn default() -> Self {
        let mut spi = spi::Spi::default();
        spi.dma_mut().dedicated();
        Self {
            spi,
            registers: Registers::new(RESET_VALUES),
            dma_conf: 0x200,
            dma_flags: InterruptFlags::default(),
        }
    }
}

/// The shared block's flag for two lines or for four, if one of these asks for them.
fn width(flag_for_two: u32, wants_two: bool, wants_four: bool) -> u32 {
    when(wants_two, flag_for_two) | when(wants_four, flag_for_two << 1)
}

impl Spi {
    fn dma(&mut self) -> &mut Pdma {
        self.spi.dma_mut().dedicated()
    }

    /// Hands on the settings, as a transaction is about to go by them.
    fn configure(&mut self, cx: &mut Context) -> Result<(), Unmodelled> {
        let own = &self.registers;
        let (ctrl, user) = (|bits| own.has(CTRL, bits), |bits| own.has(USER, bits));
        *self.spi.extensions_mut() = Extensions {
            apb_divider: Some(shared::clock_divider(own[CLOCK], CLKDIV_PRE)),
            data_bits: Some([MOSI_DLEN, MISO_DLEN].map(|it| own.field(it, DBITLEN) as usize + 1)),
            sends_big_endian: user(WR_BYTE_ORDER),
            receives_big_endian: user(RD_BYTE_ORDER),
        };
        let control = own[CTRL] & (shared::RD_BIT_ORDER | shared::WR_BIT_ORDER)
            | shared::HOLD_POL
            | when(ctrl(WP), shared::WP_POL)
            | width(
                shared::FREAD_DUAL,
                ctrl(FREAD_DUAL | FREAD_DIO),
                ctrl(FREAD_QUAD | FREAD_QIO),
            )
            | width(
                shared::FADDR_DUAL,
                ctrl(FREAD_DIO) || user(FWRITE_DIO),
                ctrl(FREAD_QIO) || user(FWRITE_QIO),
            );
        // With DMA, drivers give modes 0 and 2 each other's edges, and no delay.
        let is_early = own.has(PIN, shared::CK_IDLE_EDGE) != user(CK_I_EDGE)
            && own.field(CTRL2, MOSI_DELAY_MODE) == 0;
        let phases = own[USER] & PHASES
            | when(user(CK_I_EDGE) != is_early, shared::RSCK_I_EDGE)
            | when(user(CK_OUT_EDGE), shared::CK_OUT_EDGE)
            | when(user(SIO), shared::SIO)
            | width(
                shared::FWRITE_DUAL,
                user(FWRITE_DUAL | FWRITE_DIO),
                user(FWRITE_QUAD | FWRITE_QIO),
            );
        let lengths = own[USER1] & shared::USR_DUMMY_CYCLELEN.mask()
            | shared::USR_ADDR_BITLEN.with(own.field(USER1, USR_ADDR_BITLEN).min(31));
        let pins = own[PIN] & (shared::CK_IDLE_EDGE | shared::CS_KEEP_ACTIVE)
            | shared::CS_DIS.with(own.field(PIN, CS_DIS))
            | when(own.has(PIN, CK_DIS), shared::CK_DIS)
            | shared::MASTER_CS_POL.with(own.field(PIN, MASTER_CS_POL));
        // No bit chooses DMA: a link that has been started takes the buffer's place.
        let dma = self.spi.dma_mut();
        let by_dma =
            when(dma.has_room(cx), shared::DMA_RX_ENA) | when(dma.has_data(cx), shared::DMA_TX_ENA);
        let values = [
            (shared::ADDR, own[ADDR]),
            (shared::CTRL, control),
            (shared::USER, phases),
            (shared::USER1, lengths),
            (shared::USER2, own[USER2]),
            (shared::MISC, pins),
            (shared::DMA_CONF, by_dma),
        ];
        (values.into_iter()).try_for_each(|(offset, value)| self.spi.write(offset, value, cx))
    }

    fn write_slave(&mut self, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        let before = std::mem::replace(&mut self.registers[SLAVE], value & !TRANS_DONE);
        // Drivers also cancel a transaction by making it a slave for a moment.
        let resets = value & SYNC_RESET != 0 || (before ^ value) & SLAVE_MODE != 0;
        let mode =
            when(value & SLAVE_MODE != 0, shared::SLAVE_MODE) | when(resets, shared::SOFT_RESET);
        let done = |flag| when(value & flag != 0, shared::TRANS_DONE);
        self.spi.write(shared::SLAVE, mode, cx)?;
        self.spi.write(shared::DMA_INT_RAW, done(TRANS_DONE), cx)?;
        self.spi.write(shared::DMA_INT_ENA, done(TRANS_INTEN), cx)
    }

    fn is_busy(&mut self, cx: &mut Context) -> bool {
        self.spi
            .read(shared::CMD, cx)
            .is_ok_and(|it| it & shared::USR != 0)
    }
}

impl Peripheral for Spi {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            CMD => when(self.is_busy(cx), USR),
            SLAVE => {
                self.registers[SLAVE]
                    | when(self.spi.read(shared::DMA_INT_RAW, cx)? != 0, TRANS_DONE)
            }
            SLV_RD_BIT => self.spi.read(shared::SLAVE1, cx)?,
            W0..W_END => self.spi.read(offset - W0 + shared::W0, cx)?,
            DMA_CONF => self.dma_conf,
            DMA_OUT_LINK => self.dma().read(Out, Register::Link),
            DMA_IN_LINK => self.dma().read(In, Register::Link),
            DMA_INT_ENA => self.dma_flags.enabled,
            DMA_INT_RAW => self.dma_flags.raw,
            DMA_INT_ST => self.dma_flags.status(),
            DMA_INT_CLR => 0,
            IN_SUC_EOF_DES_ADDR => self.dma().read(In, Register::EofDescriptor),
            INLINK_DSCR => self.dma().read(In, Register::Descriptor),
            OUT_EOF_DES_ADDR => self.dma().read(Out, Register::EofDescriptor),
            OUTLINK_DSCR => self.dma().read(Out, Register::Descriptor),
            DMA_RSTATUS => when(!self.spi.dma_mut().has_data(cx), OUT_FIFO_EMPTY),
            _ => self.registers.get(offset)?,
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            CMD => {
                if self.spi.is_resting() || self.registers.has(SLAVE, SLAVE_MODE) {
                    self.configure(cx)?;
                }
                self.spi
                    .write(shared::CMD, when(value & USR != 0, shared::USR), cx)?;
            }
            // These set the lines' levels at rest.
            CTRL | PIN => {
                self.registers[offset] = value;
                if self.spi.is_resting() {
                    self.configure(cx)?;
                }
            }
            // Drivers cancel a transaction by making it shorter.
            MOSI_DLEN if !self.spi.is_resting() => {
                self.registers[offset] = value;
                (self.spi).write(shared::MS_DLEN, value.min(shared::DATA_BITLEN.mask()), cx)?;
                self.spi.write(shared::CMD, shared::UPDATE, cx)?;
            }
            SLAVE => self.write_slave(value, cx)?,
            W0..W_END => self.spi.write(offset - W0 + shared::W0, value, cx)?,
            DMA_CONF => {
                self.dma_conf = value;
                self.dma().configure(In, value & IN_RST != 0, false, false);
                self.dma().configure(
                    Out,
                    value & OUT_RST != 0,
                    value & OUT_AUTO_WRBACK != 0,
                    false,
                );
            }
            DMA_OUT_LINK => self.dma().write_link(Out, value, cx.memory),
            DMA_IN_LINK => self.dma().write_link(In, value, cx.memory),
            DMA_INT_ENA => self.dma_flags.enabled = value,
            DMA_INT_CLR => self.dma_flags.raw &= !value,
            _ => self.registers.set(offset, value)?,
        }
        Ok(())
    }

    fn store_scope(&self, offset: u32, value: u32) -> StoreScope {
        match offset {
            MOSI_DLEN if !self.spi.is_resting() => StoreScope::Chip,
            ADDR | CTRL2..=MISO_DLEN | W0..W_END | DMA_CONF..=DMA_IN_LINK => StoreScope::Block,
            CTRL | PIN if value == self.registers[offset] => StoreScope::Block,
            DMA_INT_CLR if value & self.dma_flags.status() == 0 => StoreScope::Block,
            _ => StoreScope::Chip,
        }
    }

    fn update(&mut self, cx: &mut Context) {
        let was_busy = self.is_busy(cx);
        self.spi.update(cx);
        if was_busy && !self.is_busy(cx) {
            // The DMA has read ahead, and what the transaction has left in its FIFO is lost.
            self.spi.dma_mut().pull(DMA_FIFO_SIZE, cx);
        }
        self.dma_flags.raw |= self.dma().take_flags(DMA_FLAGS);
    }

    fn interrupts(&self) -> u32 {
        self.spi.interrupts() | self.dma_flags.any() << 1
    }

    fn reset(&mut self, _: Reset, cx: &mut Context) {
        *self = Self::default();
        self.configure(cx)
            .expect("the shared SPI has these registers");
    }

    forward!(spi: updates_after_access, next_event, output);
}
