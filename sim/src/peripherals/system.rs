//! SYSTEM: the CPU's clock, the blocks' gates, software interrupts, and the second core.

use super::common::{
    PLL_80M, PLL_160M, PLL_240M, RC_FAST, RtcMemoryCheck, XTAL, XTAL_32K, word_index,
};
use crate::bits::{BitSet, Field, bit, join, when};
use crate::interconnect::{Clocks, Context, Gates, Peripheral, Reset, StoreScope, Unmodelled};
use crate::time::Time;

const CORE_1_CONTROL_0: u32 = 0x00;
const CORE_1_CONTROL_1: u32 = 0x04;
/// On a chip with a second core, all that follow lie so much further on.
const CORE_1_SIZE: u32 = 8;
const CPU_PER_CONF: u32 = 0x08;
const PERIP_CLK_EN0: u32 = 0x10;
const PERIP_CLK_EN1: u32 = 0x14;
const PERIP_RST_EN0: u32 = 0x18;
const PERIP_RST_EN1: u32 = 0x1c;
const BT_LPCK_DIV_INT: u32 = 0x20;
const BT_LPCK_DIV_FRAC: u32 = 0x24;
const CPU_INTR_FROM_CPU_0: u32 = 0x28;
const CPU_INTR_FROM_CPU_3: u32 = 0x34;
const RTC_FASTMEM_CONFIG: u32 = 0x48;
const RTC_FASTMEM_CRC: u32 = 0x4c;
const SYSCLK_CONF: u32 = 0x58;

const CORE_1_CONTROL: Field = Field(2, 0);
const CORE_1_CLKGATE_EN: u32 = bit(1);
const CORE_1_RESETING: u32 = bit(2);
const CPUPERIOD_SEL: Field = Field(1, 0);
const UART2_CLK_EN: u32 = bit(9);
/// On the chip with one core, this bit is the temperature sensor's.
const USB_DEVICE_CLK_EN: u32 = bit(10);
const BT_LPCK_DIV_NUM: Field = Field(11, 0);
const LPCLK_SEL_8M: u32 = bit(25);
const LPCLK_SEL_XTAL: u32 = bit(26);
const LPCLK_SEL_XTAL32K: u32 = bit(27);
const PRE_DIV_CNT: Field = Field(9, 0);
const SOC_CLK_SEL: Field = Field(11, 10);
const CLK_XTAL_FREQ: Field = Field(18, 12);
const SOC_CLK_XTAL: u32 = 0;
const SOC_CLK_PLL: u32 = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct System {
    has_second_core: bool,
    /// The address of the RTC's fast memory.
    rtc_memory: u32,
    core_1_control: [u32; 2],
    cpu_conf: u32,
    clock_conf: u32,
    clocked: [u32; 2],
    held_in_reset: [u32; 2],
    bluetooth_clock: [u32; 2],
    software_interrupts: u32,
    memory_check: RtcMemoryCheck,
}

impl System {
    pub fn new(has_second_core: bool, rtc_memory: u32) -> Self {
        Self {
            has_second_core,
            rtc_memory,
            core_1_control: [CORE_1_RESETING, 0],
            cpu_conf: 0x0c,
            clock_conf: PRE_DIV_CNT.with(1),
            clocked: [
                0xf9c1_e06f,
                UART2_CLK_EN | when(has_second_core, USB_DEVICE_CLK_EN),
            ],
            held_in_reset: [0, 0x1fe],
            bluetooth_clock: [0xff, LPCLK_SEL_8M | 0x1001],
            software_interrupts: 0,
            memory_check: RtcMemoryCheck::default(),
        }
    }

    /// Of the clock from which the Bluetooth core times its sleep.
    pub fn bluetooth_sleep_period(&self, slow_period: Time) -> Time {
        let [divider, selection] = self.bluetooth_clock;
        let source = match selection {
            _ if selection & LPCLK_SEL_XTAL != 0 => XTAL,
            _ if selection & LPCLK_SEL_XTAL32K != 0 => XTAL_32K,
            _ if selection & LPCLK_SEL_8M != 0 => RC_FAST,
            _ => slow_period,
        };
        source * BT_LPCK_DIV_NUM.of(divider).max(1).into()
    }

    /// `None` for the second core's registers.
    fn without_second_core(&self, offset: u32) -> Option<u32> {
        offset.checked_sub(when(self.has_second_core, CORE_1_SIZE))
    }

    /// It runs while it has a clock, and is neither stalled nor held in reset.
    fn control_second_core(&self, cx: &mut Context) {
        let control = CORE_1_CONTROL.of(self.core_1_control[0]);
        cx.hold_core(1, control != CORE_1_CLKGATE_EN);
        if control & CORE_1_RESETING != 0 {
            cx.reset_core(1);
        }
    }

    fn gates(&self) -> Gates {
        let bits = |[low, high]: [u32; 2]| BitSet(join(high, low));
        Gates {
            clocked: bits(self.clocked),
            held_in_reset: bits(self.held_in_reset),
        }
    }

    fn select_clock(&self, cx: &mut Context) {
        let divider = u64::from(PRE_DIV_CNT.of(self.clock_conf)) + 1;
        let cpu_period = match SOC_CLK_SEL.of(self.clock_conf) {
            SOC_CLK_XTAL => XTAL * divider,
            SOC_CLK_PLL if CPUPERIOD_SEL.of(self.cpu_conf) == 0 => PLL_80M,
            SOC_CLK_PLL if CPUPERIOD_SEL.of(self.cpu_conf) == 2 && self.has_second_core => PLL_240M,
            SOC_CLK_PLL => PLL_160M,
            _ => RC_FAST * divider,
        };
        cx.set_clocks(Clocks {
            cpu_period,
            apb_period: cpu_period.max(PLL_80M),
        });
    }
}

impl Peripheral for System {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        let Some(offset) = self.without_second_core(offset) else {
            return Ok(self.core_1_control[word_index(offset, CORE_1_CONTROL_0)]);
        };
        Ok(match offset {
            CPU_PER_CONF => self.cpu_conf,
            RTC_FASTMEM_CONFIG => self.memory_check.config,
            BT_LPCK_DIV_INT | BT_LPCK_DIV_FRAC => {
                self.bluetooth_clock[word_index(offset, BT_LPCK_DIV_INT)]
            }
            RTC_FASTMEM_CRC => self.memory_check.sum,
            SYSCLK_CONF => self.clock_conf | CLK_XTAL_FREQ.with(40),
            PERIP_CLK_EN0 | PERIP_CLK_EN1 => self.clocked[word_index(offset, PERIP_CLK_EN0)],
            PERIP_RST_EN0 | PERIP_RST_EN1 => self.held_in_reset[word_index(offset, PERIP_RST_EN0)],
            CPU_INTR_FROM_CPU_0..=CPU_INTR_FROM_CPU_3 => {
                self.software_interrupts >> word_index(offset, CPU_INTR_FROM_CPU_0) & 1
            }
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        let Some(offset) = self.without_second_core(offset) else {
            self.core_1_control[word_index(offset, CORE_1_CONTROL_0)] = value;
            if offset != CORE_1_CONTROL_1 {
                self.control_second_core(cx);
            }
            return Ok(());
        };
        match offset {
            CPU_PER_CONF => self.cpu_conf = value,
            RTC_FASTMEM_CONFIG => self
                .memory_check
                .configure(value, self.rtc_memory, cx.memory),
            BT_LPCK_DIV_INT | BT_LPCK_DIV_FRAC => {
                self.bluetooth_clock[word_index(offset, BT_LPCK_DIV_INT)] = value
            }
            SYSCLK_CONF => self.clock_conf = value & !CLK_XTAL_FREQ.mask(),
            PERIP_CLK_EN0 | PERIP_CLK_EN1 => {
                self.clocked[word_index(offset, PERIP_CLK_EN0)] = value;
                cx.set_gates(self.gates());
            }
            PERIP_RST_EN0 | PERIP_RST_EN1 => {
                self.held_in_reset[word_index(offset, PERIP_RST_EN0)] = value;
                cx.set_gates(self.gates());
            }
            CPU_INTR_FROM_CPU_0..=CPU_INTR_FROM_CPU_3 => {
                let index = word_index(offset, CPU_INTR_FROM_CPU_0) as u32;
                self.software_interrupts &= !bit(index);
                self.software_interrupts |= (value & 1) << index;
                return Ok(());
            }
            _ => return Err(Unmodelled),
        }
        self.select_clock(cx);
        Ok(())
    }

    fn store_scope(&self, offset: u32, _: u32) -> StoreScope {
        match self.without_second_core(offset) {
            Some(CPU_INTR_FROM_CPU_0..=CPU_INTR_FROM_CPU_3) => StoreScope::Status,
            _ => StoreScope::Chip,
        }
    }

    fn interrupts(&self) -> u32 {
        self.software_interrupts
    }

    fn reset(&mut self, _: Reset, cx: &mut Context) {
        *self = Self::new(self.has_second_core, self.rtc_memory);
        cx.hold_core(1, true);
        cx.set_gates(self.gates());
        self.select_clock(cx);
    }
}
