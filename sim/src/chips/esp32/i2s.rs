//! The registers of the ESP32's I2S, and of its DMA: two slots in a frame, in the standard formats.

use super::radio::Analog;
use crate::bits::{Field, bit, when};
use crate::chips::forward::forward;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::absent::Absent;
use crate::peripherals::common::{InterruptFlags, PLL_160M, Registers};
use crate::peripherals::gdma::half;
use crate::peripherals::i2s::{self, registers as shared};
use crate::peripherals::pdma::Direction::{self, In, Out};
use crate::peripherals::pdma::{Pdma, Register};

pub const CONF: u32 = 0x08;
pub const INT_RAW: u32 = 0x0c;
const INT_ST: u32 = 0x10;
const INT_ENA: u32 = 0x14;
const INT_CLR: u32 = 0x18;
const FIFO_CONF: u32 = 0x20;
pub const RXEOF_NUM: u32 = 0x24;
const CONF_SINGLE_DATA: u32 = 0x28;
const CONF_CHAN: u32 = 0x2c;
pub const OUT_LINK: u32 = 0x30;
pub const IN_LINK: u32 = 0x34;
const OUT_EOF_DES_ADDR: u32 = 0x38;
const IN_EOF_DES_ADDR: u32 = 0x3c;
const INLINK_DSCR: u32 = 0x48;
const OUTLINK_DSCR: u32 = 0x54;
const LC_CONF: u32 = 0x60;
const LC_STATE0: u32 = 0x6c;
const CONF1: u32 = 0xa0;
const CONF2: u32 = 0xa8;
pub const CLKM_CONF: u32 = 0xac;
const SAMPLE_RATE_CONF: u32 = 0xb0;
const PDM_CONF: u32 = 0xb4;
pub const STATE: u32 = 0xbc;

/// The transmitter's. The receiver's follows each.
const RESET: u32 = bit(0);
pub const START: u32 = bit(4);
pub const SLAVE_MOD: u32 = bit(6);
const RIGHT_FIRST: u32 = bit(8);
const MSB_SHIFT: u32 = bit(10);
const SHORT_SYNC: u32 = bit(12);
pub const MSB_RIGHT: u32 = bit(16);
pub const SIG_LOOPBACK: u32 = bit(18);

const TX_REMPTY_INT: u32 = bit(5);
/// The receiver's, and the transmitter's.
const FIFO_MOD: [Field; 2] = [Field(18, 16), Field(15, 13)];
const CHAN_MOD: [Field; 2] = [Field(4, 3), Field(2, 0)];
const BCK_DIV_NUM: [Field; 2] = [Field(11, 6), Field(5, 0)];
const BITS_MOD: [Field; 2] = [Field(23, 18), Field(17, 12)];
const FIFO_MOD_SINGLE: u32 = bit(0);
const FIFO_MOD_32_BITS: u32 = bit(1);

const IN_RST: u32 = bit(0);
const OUT_RST: u32 = bit(1);
const OUT_AUTO_WRBACK: u32 = bit(6);
const CHECK_OWNER: u32 = bit(12);
const OUT_FIFO_EMPTY: u32 = bit(31);
const TX_STOP_EN: u32 = bit(8);
const CAMERA_OR_LCD_EN: u32 = bit(0) | bit(5);
const CLKM_DIV_NUM: Field = Field(7, 0);
const CLKM_DIV_B: Field = Field(13, 8);
const CLKM_DIV_A: Field = Field(19, 14);
pub const CLKA_ENA: u32 = bit(21);
const PDM_EN: u32 = Field(1, 0).mask();
pub const TX_IDLE: u32 = bit(0);

pub const IN_SUC_EOF_INT: u32 = bit(9);
const DMA_FLAGS: &[(u32, u32)] = &[
    (half::IN_DONE, bit(8)),
    (half::IN_SUC_EOF, IN_SUC_EOF_INT),
    (half::OUT_DONE, bit(11)),
    (half::OUT_EOF, bit(12)),
    (half::IN_DSCR_ERR, bit(13)),
    (half::OUT_DSCR_ERR, bit(14)),
    (half::IN_DSCR_EMPTY, bit(15)),
    (half::OUT_TOTAL_EOF, bit(16)),
];
const RESET_VALUES: &[(u32, u32)] = &[
    (CONF, 0x3_0300),
    (FIFO_CONF, 0x1820),
    (RXEOF_NUM, 0x40),
    (LC_CONF, 0x100),
    (CONF1, 0x89),
    (CLKM_CONF, 4),
    (SAMPLE_RATE_CONF, 0x41_0186),
    (PDM_CONF, 0x155_0020),
];

#[derive(Clone)]
pub struct I2s {
    i2s: i2s::I2s,
    registers: Registers<{ STATE as usize / 4 }>,
    flags: InterruptFlags,
    /// Each with the register and the bits that ask for it.
    absent: [(u32, u32, Absent); 2],
}

impl Default for I2s {
    fn default() -> Self {
        Self {
            i2s: i2s::I2s::default(),
            registers: Registers::new(RESET_VALUES),
            flags: InterruptFlags::default(),
            absent: [
                (
                    CONF2,
                    CAMERA_OR_LCD_EN,
                    Absent::new("I2S in its mode for LCDs, cameras, the ADC and the DAC"),
                ),
                (PDM_CONF, PDM_EN, Absent::new("I2S in its PDM mode")),
            ],
        }
    }
}

impl I2s {
    fn dma(&mut self) -> &mut Pdma {
        self.i2s.dma_mut().dedicated()
    }

    /// From the PLL's 160 MHz to the master clock, as `whole + part / of`. Its peer knows the APLL.
    fn clock_divider(&self, cx: &Context) -> [u32; 3] {
        let [whole, part, of] =
            [CLKM_DIV_NUM, CLKM_DIV_B, CLKM_DIV_A].map(|it| self.registers.field(CLKM_CONF, it));
        let Some(analog) = cx
            .peer::<Analog>()
            .filter(|_| self.registers.has(CLKM_CONF, CLKA_ENA))
        else {
            return [whole, part, of];
        };
        let divider = f64::from(whole) + f64::from(part) / f64::from(of.max(1));
        let finest = shared::CLKM_DIV_Z.mask();
        let parts = (divider * PLL_160M.as_hertz() / analog.apll_frequency() * f64::from(finest))
            .round() as u32;
        [
            (parts / finest).min(CLKM_DIV_NUM.mask()),
            parts % finest,
            finest,
        ]
    }

    fn configure(&mut self, direction: Direction, cx: &mut Context) -> Result<(), Unmodelled> {
        let (own, index) = (&self.registers, direction as usize);
        let has = |flag: u32| own.has(CONF, flag << u32::from(direction == In));
        let (fifo, width) = (
            own.field(FIFO_CONF, FIFO_MOD[index]),
            own.field(SAMPLE_RATE_CONF, BITS_MOD[index]).clamp(8, 32),
        );
        let (is_single, is_wide) = (fifo & FIFO_MOD_SINGLE != 0, fifo & FIFO_MOD_32_BITS != 0);
        // Left and right are the low bits. The transmitter sends a single channel in both slots,
        // or a constant in the other.
        let slots = match (direction, own.field(CONF_CHAN, CHAN_MOD[index])) {
            (In, 1) | (Out, 3) if is_single => 0b10,
            (In, 2) | (Out, 4) if is_single => 0b01,
            _ => 0b11,
        };
        let conf = [
            (has(RESET), shared::RESET),
            (has(START), shared::START),
            (has(SLAVE_MOD), shared::SLAVE_MOD),
            (has(RIGHT_FIRST), shared::WS_IDLE_POL),
            (is_single, shared::MONO),
            (true, shared::LEFT_ALIGN | shared::FILL_24),
            (
                direction == Out && own.has(CONF1, TX_STOP_EN),
                shared::TX_STOP_EN,
            ),
            (
                direction == Out && own.has(CONF, SIG_LOOPBACK),
                shared::SIG_LOOPBACK,
            ),
        ];
        let format = shared::TDM_WS_WIDTH.with(when(!has(SHORT_SYNC), width - 1))
            | shared::BCK_DIV_NUM.with(own.field(SAMPLE_RATE_CONF, BCK_DIV_NUM[index]).max(1) - 1)
            | shared::BITS_MOD.with(if is_wide { width.max(24) } else { 16 } - 1)
            | shared::HALF_SAMPLE_BITS.with(width - 1)
            | shared::TDM_CHAN_BITS.with(width - 1)
            | when(has(MSB_SHIFT), shared::MSB_SHIFT);
        let [whole, part, of] = self.clock_divider(cx);
        let fraction = match part {
            1.. if part < of => {
                shared::CLKM_DIV_X.with(of / part - 1)
                    | shared::CLKM_DIV_Y.with(of % part)
                    | shared::CLKM_DIV_Z.with(part)
            }
            _ => 0,
        };
        let values = [
            (shared::CONF1, format),
            (
                shared::CLKM_CONF,
                whole | shared::CLK_ACTIVE | shared::CLK_SEL.with(shared::CLK_SEL_PLL_160M),
            ),
            (shared::CLKM_DIV_CONF, fraction),
            (shared::TDM_CTRL, slots | shared::TDM_TOT_CHAN_NUM.with(1)),
            (
                shared::CONF,
                conf.map(|(is_set, flag)| when(is_set, flag))
                    .into_iter()
                    .sum(),
            ),
        ];
        // Of a word with two samples, the high half goes first unless the right one is both there and last.
        let swaps_halves = !is_wide && (is_single || has(MSB_RIGHT) == has(RIGHT_FIRST));
        let control = own[LC_CONF];
        let resets = control & [IN_RST, OUT_RST][index] != 0;
        self.dma().swaps_halves[index] = swaps_halves;
        self.dma().configure(
            direction,
            resets,
            control & OUT_AUTO_WRBACK != 0,
            control & CHECK_OWNER != 0,
        );
        let side = [shared::RX, shared::TX][index];
        (values.into_iter())
            .try_for_each(|(offset, value)| self.i2s.write(offset + side, value, cx))
    }

    fn set(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        self.registers.set(offset, value)?;

        let bytes = self.registers[RXEOF_NUM].saturating_mul(4);
        (self.i2s).write(shared::RXEOF_NUM, bytes.min(shared::RX_EOF_NUM.mask()), cx)?;
        (self.i2s).write(shared::SINGLE_DATA, self.registers[CONF_SINGLE_DATA], cx)?;
        self.configure(In, cx)?;
        self.configure(Out, cx)
    }
}

impl Peripheral for I2s {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        let is_empty = !self.i2s.dma_mut().has_data(cx);
        Ok(match offset {
            INT_RAW => self.flags.raw,
            INT_ST => self.flags.status(),
            INT_ENA => self.flags.enabled,
            OUT_LINK => self.dma().read(Out, Register::Link),
            IN_LINK => self.dma().read(In, Register::Link),
            OUT_EOF_DES_ADDR => self.dma().read(Out, Register::EofDescriptor),
            IN_EOF_DES_ADDR => self.dma().read(In, Register::EofDescriptor),
            OUTLINK_DSCR => self.dma().read(Out, Register::Descriptor),
            INLINK_DSCR => self.dma().read(In, Register::Descriptor),
            LC_STATE0 => when(is_empty, OUT_FIFO_EMPTY),
            STATE => when(
                is_empty && self.i2s.has_run_dry() || !self.registers.has(CONF, START),
                TX_IDLE,
            ),
            _ => self.registers.get(offset)?,
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            INT_ENA => self.flags.enabled = value,
            INT_CLR => self.flags.raw &= !value,
            OUT_LINK => self.dma().write_link(Out, value, cx.memory),
            IN_LINK => self.dma().write_link(In, value, cx.memory),
            _ => self.set(offset, value, cx)?,
        }
        Ok(())
    }

    fn update(&mut self, cx: &mut Context) {
        // The bootloader starts it without DMA, only to stir the random source.
        let dma = self.i2s.dma_mut();
        if self.registers.has(CONF, START | START << 1) && (dma.has_data(cx) || dma.has_room(cx)) {
            for (register, bits, feature) in &mut self.absent {
                if self.registers.has(*register, *bits) {
                    feature.warn(cx);
                }
            }
        }
        self.i2s.update(cx);
        let is_empty = !self.i2s.dma_mut().has_data(cx);
        self.flags.raw |= self.dma().take_flags(DMA_FLAGS) | when(is_empty, TX_REMPTY_INT);
    }

    fn interrupts(&self) -> u32 {
        self.flags.any()
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self {
            absent: self.absent.clone(),
            ..Self::default()
        };
        self.dma();
    }

    forward!(i2s: updates_after_access, next_event, output);
}
