//! DPORT: the second core's controls, the clocks, the blocks' gates, the caches, the interrupt
//! matrix and software interrupts.

use super::RC_FAST;
use super::cache::Caches;
use super::rtc::Rtc;
use crate::bits::{BitSet, Field, bit, join, when};
use crate::interconnect::{
    CacheError, Clocks, Context, Gates, Interface, Peripheral, Reset, Unmodelled,
};
use crate::peripherals::common::{PLL_80M, PLL_160M, PLL_240M, Registers, XTAL, word_index};
use crate::peripherals::interrupt_matrix::{InterruptMatrix, MatrixLayout};

const PERI_CLK_EN: u32 = 0x01c;
const PERI_RST_EN: u32 = 0x020;
pub const APPCPU_CTRL_A: u32 = 0x02c;
pub const APPCPU_CTRL_B: u32 = 0x030;
const APPCPU_CTRL_C: u32 = 0x034;
const APPCPU_CTRL_D: u32 = 0x038;
pub const CPU_PER_CONF: u32 = 0x03c;
const PERIP_CLK_EN: u32 = 0x0c0;
const PERIP_RST_EN: u32 = 0x0c4;
const CPU_INTR_FROM_CPU_0: u32 = 0x0dc;
const PRO_INTR_STATUS_0: u32 = 0x0ec;

const APPCPU_RESETTING: u32 = bit(0);
const APPCPU_CLKGATE_EN: u32 = bit(0);
const APPCPU_RUNSTALL: u32 = bit(0);
const CPUPERIOD_SEL: Field = Field(1, 0);
/// It follows the four software interrupts.
const CACHE_IA_INT: u32 = bit(4);

const SOC_CLK_XTAL: u32 = 0;
const SOC_CLK_RC_FAST: u32 = 2;

pub const MATRIX: MatrixLayout = MatrixLayout {
    sources: 69,
    maps: [0x104, 0x218],
    statuses: [PRO_INTR_STATUS_0, 0xf8],
    // Each core has its own two of the pins' four interrupts.
    second_core_sources: &[(22, 69), (23, 70)],
};

const RESET_VALUES: &[(u32, u32)] = &[
    (APPCPU_CTRL_A, APPCPU_RESETTING),
    (PERIP_CLK_EN, 0xf9c1_e06f),
];

#[derive(Clone)]
pub struct Dport {
    registers: Registers<{ PRO_INTR_STATUS_0 as usize / 4 }>,
    caches: Caches,
    matrix: InterruptMatrix,
}

impl Default for Dport {
    fn default() -> Self {
        Self {
            registers: Registers::new(RESET_VALUES),
            caches: Caches::default(),
            matrix: InterruptMatrix::new(MATRIX),
        }
    }
}

fn is_own(offset: u32) -> bool {
    matches!(offset, PERI_CLK_EN | PERI_RST_EN | APPCPU_CTRL_A..=CPU_PER_CONF | PERIP_CLK_EN | PERIP_RST_EN | CPU_INTR_FROM_CPU_0..PRO_INTR_STATUS_0)
}

impl Dport {
    fn gates(&self) -> Gates {
        let bits = |high, low| BitSet(join(self.registers[high], self.registers[low]));
        Gates {
            clocked: bits(PERI_CLK_EN, PERIP_CLK_EN),
            held_in_reset: bits(PERI_RST_EN, PERIP_RST_EN),
        }
    }

    fn control_second_core(&self, cx: &mut Context) {
        let is_held = self.registers.has(APPCPU_CTRL_A, APPCPU_RESETTING)
            || !self.registers.has(APPCPU_CTRL_B, APPCPU_CLKGATE_EN)
            || self.registers.has(APPCPU_CTRL_C, APPCPU_RUNSTALL);
        cx.hold_core(1, is_held);
    }
}

impl Peripheral for Dport {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        match is_own(offset) {
            true => Ok(self.registers[offset]),
            false => (self.caches.read(offset)).or_else(|_| self.matrix.read(offset, cx)),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        if !is_own(offset) {
            let done = self.caches.write(offset, value, cx);
            return done.or_else(|_| self.matrix.write(offset, value, cx));
        }
        self.registers[offset] = value;
        match offset {
            PERI_CLK_EN | PERI_RST_EN | PERIP_CLK_EN | PERIP_RST_EN => cx.set_gates(self.gates()),
            APPCPU_CTRL_A..APPCPU_CTRL_D => {
                if offset == APPCPU_CTRL_A && value & APPCPU_RESETTING != 0 {
                    cx.reset_core(1);
                }
                self.control_second_core(cx);
            }
            CPU_PER_CONF => self.update(cx),
            _ => {}
        }
        Ok(())
    }

    /// Sets the clocks, in which its two peers have a say. The APLL counts as the PLL.
    fn update(&mut self, cx: &mut Context) {
        let divider = cx.peer().map_or(1, ApbCtrl::clock_divider);
        let cpu_period = match cx.peer().map_or(SOC_CLK_XTAL, Rtc::soc_clock) {
            SOC_CLK_XTAL => XTAL * divider,
            SOC_CLK_RC_FAST => RC_FAST * divider,
            _ => [PLL_80M, PLL_160M, PLL_240M, PLL_240M]
                [self.registers.field(CPU_PER_CONF, CPUPERIOD_SEL) as usize],
        };
        cx.set_clocks(Clocks {
            cpu_period,
            apb_period: cpu_period.max(PLL_80M),
        });
    }

    fn interrupts(&self) -> u32 {
        let requests = (CPU_INTR_FROM_CPU_0..PRO_INTR_STATUS_0).step_by(4);
        let raised = |at| (self.registers[at] & 1) << word_index(at, CPU_INTR_FROM_CPU_0);
        requests.map(raised).sum::<u32>() | when(self.caches.has_error(), CACHE_IA_INT)
    }

    fn on_cache_error(&mut self, error: CacheError) {
        self.caches.note(error);
    }

    fn reset(&mut self, _: Reset, cx: &mut Context) {
        *self = Self::default();
        self.caches.switch(cx);
        cx.set_gates(self.gates());
        self.control_second_core(cx);
        self.update(cx);
    }

    fn interface(&mut self) -> Option<Interface<'_>> {
        self.matrix.interface()
    }
}

const SYSCLK_CONF: u32 = 0x00;
const PRE_DIV_CNT: Field = Field(9, 0);

/// The divider of the CPU's clock, while that is not the PLL. Its peer is DPORT.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ApbCtrl {
    clock_conf: u32,
}

impl ApbCtrl {
    fn clock_divider(&self) -> u64 {
        u64::from(PRE_DIV_CNT.of(self.clock_conf)) + 1
    }
}

impl Peripheral for ApbCtrl {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        (offset == SYSCLK_CONF)
            .then_some(self.clock_conf)
            .ok_or(Unmodelled)
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        self.clock_conf = (offset == SYSCLK_CONF).then_some(value).ok_or(Unmodelled)?;
        cx.request_peer_update(0);
        Ok(())
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        self.clock_conf = 0x2000;
    }
}
