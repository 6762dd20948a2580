//! SYSTEM: the CPU's clock, the peripherals' reset lines, and software interrupts.

use sha2::{Digest, Sha256};

use super::{Context, PLL_80M, Peripheral, RC_FAST, Unmodelled, XTAL, word_index};
use crate::bits::{Field, bit, join, when};
use crate::chip::map::Block;
use crate::chip::memory::{Memory, RTC_RAM_BASE};
use crate::time::Time;

const CPU_PER_CONF: u32 = 0x08;
const PERIP_RST_EN0: u32 = 0x18;
const PERIP_RST_EN1: u32 = 0x1c;
const CPU_INTR_FROM_CPU_0: u32 = 0x28;
const CPU_INTR_FROM_CPU_3: u32 = 0x34;
const RTC_FASTMEM_CONFIG: u32 = 0x48;
const RTC_FASTMEM_CRC: u32 = 0x4c;
const SYSCLK_CONF: u32 = 0x58;

const CPUPERIOD_SEL: Field = Field(1, 0);
const RTC_MEM_CRC_START: u32 = bit(8);
/// In words, and the length less one.
const RTC_MEM_CRC_ADDR: Field = Field(19, 9);
const RTC_MEM_CRC_LEN: Field = Field(30, 20);
const RTC_MEM_CRC_FINISH: u32 = bit(31);
const PRE_DIV_CNT: Field = Field(9, 0);
const SOC_CLK_SEL: Field = Field(11, 10);
const CLK_XTAL_FREQ: Field = Field(18, 12);
const SOC_CLK_XTAL: u32 = 0;
const SOC_CLK_PLL: u32 = 1;
const PLL_160M: Time = Time::hertz(160_000_000);

/// Bits of `PERIP_RST_EN1:PERIP_RST_EN0`.
const RESET_LINES: &[(u32, Block)] = &[
    (2, Block::Uart0),
    (5, Block::Uart1),
    (6, Block::Spi2),
    (7, Block::I2c),
    (8, Block::Uhci),
    (9, Block::Rmt),
    (11, Block::Ledc),
    (13, Block::TimerGroup0),
    (15, Block::TimerGroup1),
    (19, Block::Twai),
    (21, Block::I2s),
    (23, Block::Usb),
    (28, Block::Adc),
    (29, Block::Systimer),
    (32 + 1, Block::Aes),
    (32 + 2, Block::Sha),
    (32 + 3, Block::Rsa),
    (32 + 4, Block::Signature),
    (32 + 5, Block::Hmac),
    (32 + 6, Block::Gdma),
];

#[derive(Clone, Debug, PartialEq)]
pub struct System {
    cpu_conf: u32,
    clock_conf: u32,
    /// Follows from the two above; it is asked for at every step.
    cpu_period: Time,
    held_in_reset: [u32; 2],
    newly_reset: u64,
    software_interrupts: u32,
    check_config: u32,
    check_sum: u32,
}

impl Default for System {
    fn default() -> Self {
        Self {
            cpu_conf: 0x0c,
            clock_conf: PRE_DIV_CNT.with(1),
            cpu_period: XTAL * 2,
            held_in_reset: [0, 0x1fe],
            newly_reset: 0,
            software_interrupts: 0,
            check_config: RTC_MEM_CRC_LEN.mask(),
            check_sum: 0,
        }
    }
}

impl System {
    pub fn cpu_period(&self) -> Time {
        self.cpu_period
    }

    pub fn apb_period(&self) -> Time {
        self.cpu_period.max(PLL_80M)
    }

    pub fn interrupts(&self) -> u32 {
        self.software_interrupts
    }

    /// The blocks whose reset line has been raised since the last call.
    pub fn take_resets(&mut self) -> impl Iterator<Item = Block> + use<> {
        let raised = std::mem::take(&mut self.newly_reset);
        let lines = RESET_LINES.iter().copied();
        lines.filter_map(move |(line, block)| (raised >> line & 1 != 0).then_some(block))
    }

    fn set_reset_lines(&mut self, index: usize, value: u32) {
        let before = join(self.held_in_reset[1], self.held_in_reset[0]);
        self.held_in_reset[index] = value;
        self.newly_reset |= join(self.held_in_reset[1], self.held_in_reset[0]) & !before;
    }

    /// The ROM trusts a wake stub only if this sum is what it was before the sleep. The manual
    /// names no polynomial, and nothing but such a comparison uses the value.
    fn check_rtc_memory(&mut self, config: u32, memory: &Memory) {
        let starts = config & RTC_MEM_CRC_START != 0;
        self.check_config = config & !RTC_MEM_CRC_FINISH | when(starts, RTC_MEM_CRC_FINISH);
        if starts {
            let start = RTC_RAM_BASE + 4 * RTC_MEM_CRC_ADDR.of(config);
            let bytes = memory.read(start, 4 * (RTC_MEM_CRC_LEN.of(config) as usize + 1));
            let digest = Sha256::digest(bytes.unwrap_or_default());
            self.check_sum = u32::from_le_bytes(digest.as_chunks().0[0]);
        }
    }

    fn select_clock(&mut self) {
        let divider = u64::from(PRE_DIV_CNT.of(self.clock_conf)) + 1;
        self.cpu_period = match SOC_CLK_SEL.of(self.clock_conf) {
            SOC_CLK_XTAL => XTAL * divider,
            SOC_CLK_PLL if CPUPERIOD_SEL.of(self.cpu_conf) == 0 => PLL_80M,
            SOC_CLK_PLL => PLL_160M,
            _ => RC_FAST * divider,
        };
    }
}

impl Peripheral for System {
    fn read(&mut self, offset: u32, _: Time) -> Result<u32, Unmodelled> {
        Ok(match offset {
            CPU_PER_CONF => self.cpu_conf,
            RTC_FASTMEM_CONFIG => self.check_config,
            RTC_FASTMEM_CRC => self.check_sum,
            SYSCLK_CONF => self.clock_conf | CLK_XTAL_FREQ.with(40),
            PERIP_RST_EN0 | PERIP_RST_EN1 => self.held_in_reset[word_index(offset, PERIP_RST_EN0)],
            CPU_INTR_FROM_CPU_0..=CPU_INTR_FROM_CPU_3 => {
                self.software_interrupts >> word_index(offset, CPU_INTR_FROM_CPU_0) & 1
            }
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            CPU_PER_CONF => self.cpu_conf = value,
            RTC_FASTMEM_CONFIG => self.check_rtc_memory(value, cx.memory),
            SYSCLK_CONF => self.clock_conf = value & !CLK_XTAL_FREQ.mask(),
            PERIP_RST_EN0 | PERIP_RST_EN1 => {
                self.set_reset_lines(word_index(offset, PERIP_RST_EN0), value);
            }
            CPU_INTR_FROM_CPU_0..=CPU_INTR_FROM_CPU_3 => {
                let index = word_index(offset, CPU_INTR_FROM_CPU_0) as u32;
                self.software_interrupts &= !bit(index);
                self.software_interrupts |= (value & 1) << index;
            }
            _ => return Err(Unmodelled),
        }
        self.select_clock();
        Ok(())
    }
}
