//! PCR: the CPU's clock, and each block's gate, reset line and function clocks.

use crate::bits::{BitSet, Field, bit, when};
use crate::interconnect::{Clocks, Context, Gates, Peripheral, Reset, Unmodelled};
use crate::peripherals::common::{PLL_80M, PLL_160M, PLL_240M, RC_FAST, Registers, XTAL, divided};
use crate::time::Time;

pub const SARADC_CONF: u32 = 0x80;
const PARL_CLK_RX_CONF: u32 = 0xa8;
const PARL_CLK_TX_CONF: u32 = 0xac;
/// The registers of the blocks that have a model lie below this.
const GATES_END: u32 = 0x100;
const SYSCLK_CONF: u32 = 0x110;
const CPU_FREQ_CONF: u32 = 0x118;
const AHB_FREQ_CONF: u32 = 0x11c;
const APB_FREQ_CONF: u32 = 0x120;
const WORDS: usize = 0x13c / 4;

/// In a block's `CONF`. The ADC's registers have the two bits above these.
const CLK_EN: u32 = bit(0);
const RST_EN: u32 = bit(1);
const DIV_A: Field = Field(5, 0);
const DIV_B: Field = Field(11, 6);
const DIV_NUM: Field = Field(19, 12);
const CLK_SEL: Field = Field(21, 20);
const I2S_DIV_Z: Field = Field(8, 0);
const I2S_DIV_Y: Field = Field(17, 9);
const I2S_DIV_X: Field = Field(26, 18);
const I2S_DIV_YN1: u32 = bit(27);
const PARL_DIV_NUM: Field = Field(15, 0);
const PARL_CLK_SEL: Field = Field(17, 16);
const PARL_CLK_FROM_PAD: u32 = 3;
const PARL_CLK_EN: u32 = bit(18);
const SOC_CLK_SEL: Field = Field(17, 16);
const SOC_CLK_XTAL: u32 = 0;
const SOC_CLK_PLL: u32 = 1;
/// For the crystal and the fast oscillator, and for the PLL.
const LS_DIV_NUM: Field = Field(7, 0);
const HS_DIV_NUM: Field = Field(15, 8);
const CPU_HS_120M_FORCE: u32 = bit(16);
const APB_DIV_NUM: Field = Field(15, 8);

/// The crystal's 40 MHz, and the PLL's 480 MHz divided by three.
const SYSCLK_FIXED: u32 = 0x2800_0200;

/// The `CONF` of each block whose clock starts on.
#[rustfmt::skip]
const CLOCKED_AT_RESET: [u32; 35] = [
    0x00, 0x0c, 0x20, 0x28, 0x2c, 0x34, 0x3c, 0x48, 0x54, 0x5c, 0x64, 0x6c, 0x8c, 0x90, 0x94, 0x98,
    0x9c, 0xa4, 0xb0, 0xbc, 0xc0, 0xc8, 0xcc, 0xd0, 0xd8, 0xe0, 0xe4, 0xe8, 0xf0, 0xfc, 0x100,
    0x104, 0x108, 0x18, 0x80,
];

#[rustfmt::skip]
const RESET_VALUES: &[(u32, u32)] = &[
    (0x04, 0x70_0000), (0x08, 2), (0x10, 0x70_0000), (0x14, 2), (0x18, 4), (0x1c, 0x300),
    (0x24, 0x40_0000), (0x30, 0x50_1000), (0x38, 0x40_0000), (0x40, 0x40_0000), (0x44, 0x40_0000),
    (0x4c, 0x40_0000), (0x50, 0x40_0000), (0x58, 0x40_0000), (0x60, 0x40_0000), (0x68, 0x40_0000),
    (0x70, 0x40_2000), (0x74, 0x200), (0x78, 0x40_2000), (0x7c, 0x200), (0x80, 4),
    (0x84, 0x40_4000), (0x88, 0x40_0000), (0xa0, 0x40_4000), (0xa8, 0x4_0000), (0xac, 0x4_0000),
    (0xb4, 0x1d), (0xb8, 0x40_0000), (0xc4, 0x40_0000), (0xd4, 2), (0xdc, 2), (0xec, 0x70_0000),
    (SYSCLK_CONF, SYSCLK_FIXED), (0x114, 0xd), (AHB_FREQ_CONF, 0x300), (0x124, 0x1_e014),
    (0x128, 0x7f), (0x12c, 0x7ff), (0x130, 0x1_0727), (0x138, 0x700f),
];

/// The sources of a clock, by `CLK_SEL`. The crystal stands for none.
type Sources = [Time; 4];
const PLL_FIRST: Sources = [XTAL, PLL_80M, RC_FAST, XTAL];
const NO_PLL: Sources = [XTAL, RC_FAST, XTAL, RC_FAST];

#[derive(Clone, Copy)]
enum Clock {
    /// At this offset.
    Plain(u32, Sources),
    /// The fraction is in the register that follows.
    I2s(u32),
    Parallel(u32),
}
use Clock::*;

const fn single(offset: u32, sources: Sources) -> [Clock; 2] {
    [Plain(offset, sources); 2]
}

const FUNCTION_CLOCKS: &[(&str, [Clock; 2])] = &[
    ("UART0", single(0x04, PLL_FIRST)),
    ("UART1", single(0x10, PLL_FIRST)),
    ("I2C0", single(0x24, NO_PLL)),
    ("RMT", single(0x30, PLL_FIRST)),
    ("LEDC", single(0x38, PLL_FIRST)),
    ("TIMG0", [Plain(0x40, PLL_FIRST), Plain(0x44, PLL_FIRST)]),
    ("TIMG1", [Plain(0x4c, PLL_FIRST), Plain(0x50, PLL_FIRST)]),
    ("TWAI0", single(0x60, NO_PLL)),
    ("TWAI1", single(0x68, NO_PLL)),
    ("I2S0", [I2s(0x70), I2s(0x78)]),
    ("APB_SARADC", single(0x84, PLL_FIRST)),
    ("MCPWM0", single(0xa0, [XTAL, PLL_160M, XTAL, RC_FAST])),
    (
        "PARL_IO",
        [Parallel(PARL_CLK_TX_CONF), Parallel(PARL_CLK_RX_CONF)],
    ),
    ("SPI2", single(0xc4, PLL_FIRST)),
    ("GPIO_SD", single(0xec, PLL_FIRST)),
];

/// The number of the gate whose `CONF` is at this offset.
pub const fn gate(conf: u32) -> usize {
    conf as usize / 4
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pcr {
    registers: Registers<WORDS>,
}

impl Default for Pcr {
    fn default() -> Self {
        let mut registers = Registers::new(RESET_VALUES);
        for conf in CLOCKED_AT_RESET {
            registers[conf] |= CLK_EN;
        }
        Self { registers }
    }
}

impl Pcr {
    /// Of PARL_IO's transmitter or receiver: `None` while its clock is off, or else whether that
    /// comes from a pad.
    pub fn is_parallel_clock_external(&self, is_receiver: bool) -> Option<bool> {
        let conf = self.registers[[PARL_CLK_TX_CONF, PARL_CLK_RX_CONF][usize::from(is_receiver)]];
        (conf & PARL_CLK_EN != 0).then_some(PARL_CLK_SEL.of(conf) == PARL_CLK_FROM_PAD)
    }

    fn gates(&self) -> Gates {
        let having = |flag: u32| -> BitSet {
            let has = |&conf: &u32| {
                self.registers
                    .has(conf, flag << when(conf == SARADC_CONF, 2))
            };
            (0..GATES_END).step_by(4).filter(has).map(gate).collect()
        };
        Gates {
            clocked: having(CLK_EN),
            held_in_reset: having(RST_EN),
        }
    }

    fn period(&self, clock: Clock) -> Time {
        let (Plain(offset, _) | I2s(offset) | Parallel(offset)) = clock;
        let conf = self.registers[offset];
        let source = |sources: Sources, select: Field| sources[select.of(conf) as usize];
        match clock {
            Plain(_, sources) => {
                let fraction = (DIV_A.of(conf), DIV_B.of(conf));
                divided(source(sources, CLK_SEL), DIV_NUM.of(conf) + 1, fraction)
            }
            I2s(_) => {
                let fraction = self.registers[offset + 4];
                let [x, y, z] = [I2S_DIV_X, I2S_DIV_Y, I2S_DIV_Z].map(|it| it.of(fraction));
                let of = (x + 1) * z + y;
                let part = if z > 0 && fraction & I2S_DIV_YN1 != 0 {
                    of - z
                } else {
                    z
                };
                // Zero stands for 256.
                let whole = u32::from((DIV_NUM.of(conf) as u8).wrapping_sub(1)) + 1;
                divided(
                    source([XTAL, PLL_240M, PLL_160M, XTAL], CLK_SEL),
                    whole,
                    (part, of),
                )
            }
            Parallel(_) => {
                let source = source([XTAL, PLL_240M, RC_FAST, XTAL], PARL_CLK_SEL);
                source * (PARL_DIV_NUM.of(conf) + 1).into()
            }
        }
    }

    fn clocks(&self) -> Clocks {
        let (root, divider) = match self.registers.field(SYSCLK_CONF, SOC_CLK_SEL) {
            SOC_CLK_XTAL => (XTAL, LS_DIV_NUM),
            SOC_CLK_PLL => (PLL_160M, HS_DIV_NUM),
            _ => (RC_FAST, LS_DIV_NUM),
        };
        let by = |offset, field| u64::from(self.registers.field(offset, field)) + 1;
        let cpu_period = match root * by(CPU_FREQ_CONF, divider) {
            PLL_160M if self.registers.has(CPU_FREQ_CONF, CPU_HS_120M_FORCE) => PLL_240M * 2,
            period => period,
        };
        Clocks {
            cpu_period,
            apb_period: root * by(AHB_FREQ_CONF, divider) * by(APB_FREQ_CONF, APB_DIV_NUM),
        }
    }

    /// Of the function clocks, only those that `is_new` says so of.
    fn apply(&self, is_new: impl Fn(u32) -> bool, cx: &mut Context) {
        cx.set_gates(self.gates());
        cx.set_clocks(self.clocks());
        let is_new = |clock: &Clock| match *clock {
            Plain(offset, _) | Parallel(offset) => is_new(offset),
            I2s(offset) => is_new(offset) || is_new(offset + 4),
        };
        for (block, clocks) in FUNCTION_CLOCKS
            .iter()
            .filter(|row| row.1.iter().any(is_new))
        {
            cx.set_function_clocks(block, clocks.map(|clock| self.period(clock)));
        }
    }
}

impl Peripheral for Pcr {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        self.registers.get(offset)
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        let value = match offset {
            SYSCLK_CONF => value & SOC_CLK_SEL.mask() | SYSCLK_FIXED,
            _ => value,
        };
        self.registers.set(offset, value)?;
        self.apply(|it| it == offset, cx);
        Ok(())
    }

    fn reset(&mut self, _: Reset, cx: &mut Context) {
        *self = Self::default();
        self.apply(|_| true, cx);
    }
}
