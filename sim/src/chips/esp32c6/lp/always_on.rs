//! LP_AON: words that outlast a sleep, the software resets, the holding of pads, and the pads that
//! end a deep sleep.

use super::Io;
use crate::bits::{BitSet, Field, bit, when};
use crate::circuit::PadSet;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::common::Registers;
use crate::peripherals::rtc::reset_hint;
use crate::reset::ResetCause;

const STORE6: u32 = 0x18;
const STORE9: u32 = 0x24;
const GPIO_MUX: u32 = 0x28;
const GPIO_HOLD0: u32 = 0x2c;
const SYS_CFG: u32 = 0x34;
const CPUCORE0_CFG: u32 = 0x38;
const EXT_WAKEUP_CNTL: u32 = 0x40;
const LPBUS: u32 = 0x48;
const LPCORE: u32 = 0x50;
const WORDS: usize = 0x58 / 4;

/// In `STORE9`. The ROM goes by it, to start over or to go on.
const SLEEP_IS_DEEP: u32 = bit(0);
const FORCE_DOWNLOAD_BOOT: u32 = bit(30);
const HPSYS_SW_RESET: u32 = bit(31);
const CPU_CORE0_SW_RESET: u32 = bit(28);
const EXT_WAKEUP_STATUS: Field = Field(7, 0);
const EXT_WAKEUP_STATUS_CLR: u32 = bit(14);
const EXT_WAKEUP_SEL: Field = Field(22, 15);
const EXT_WAKEUP_LV: Field = Field(30, 23);
const FAST_MEM_MUX_FSM_IDLE: u32 = bit(28);
const FAST_MEM_MUX_SEL_STATUS: u32 = bit(29);
const FAST_MEM_MUX_SEL_UPDATE: u32 = bit(30);
const FAST_MEM_MUX_SEL: u32 = bit(31);
const LPCORE_DISABLE: u32 = bit(31);

#[derive(Clone, Debug, PartialEq)]
pub struct AlwaysOn {
    registers: Registers<WORDS>,
}

impl Default for AlwaysOn {
    fn default() -> Self {
        Self {
            registers: Registers::new(&[(CPUCORE0_CFG, 0x4000_0000), (LPBUS, 0xb020_0000)]),
        }
    }
}

impl AlwaysOn {
    pub(super) fn is_sleep_deep(&self) -> bool {
        self.registers.has(STORE9, SLEEP_IS_DEEP)
    }

    pub(super) fn forces_download(&self) -> bool {
        self.registers.has(SYS_CFG, FORCE_DOWNLOAD_BOOT)
    }

    pub(super) fn disables_core(&self) -> bool {
        self.registers.has(LPCORE, LPCORE_DISABLE)
    }

    pub(super) fn ext1_pads(&self) -> PadSet {
        BitSet(self.registers.field(EXT_WAKEUP_CNTL, EXT_WAKEUP_SEL).into())
    }

    /// Notes which of those pads are at their level, and tells whether any is.
    pub(super) fn sense_ext1(&mut self, levels: PadSet) -> bool {
        let wanted = self.registers.field(EXT_WAKEUP_CNTL, EXT_WAKEUP_LV);
        let asking = self.ext1_pads().word(0) & !(levels.word(0) ^ wanted);
        self.registers[EXT_WAKEUP_CNTL] |= asking;
        asking != 0
    }

    fn hold_pads(&self, cx: &mut Context) {
        cx.pads_mut()
            .hold(BitSet(self.registers[GPIO_HOLD0].into()));
    }
}

impl Peripheral for AlwaysOn {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        self.registers.get(offset)
    }

    fn write(&mut self, offset: u32, mut value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            STORE6 if let Some(sign) = reset_hint(value) => cx.report_crash(sign),
            GPIO_MUX => cx.with_peer(|io: &mut Io, cx| io.take_pads(value, cx)),
            SYS_CFG if value & HPSYS_SW_RESET != 0 => {
                value &= !HPSYS_SW_RESET;
                cx.reset_chip(ResetCause::Software);
            }
            CPUCORE0_CFG if value & CPU_CORE0_SW_RESET != 0 => {
                value &= !CPU_CORE0_SW_RESET;
                cx.reset_chip(ResetCause::SoftwareCpu);
            }
            EXT_WAKEUP_CNTL => {
                let status = self.registers.field(offset, EXT_WAKEUP_STATUS);
                let status = when(value & EXT_WAKEUP_STATUS_CLR == 0, status);
                value = value & !(EXT_WAKEUP_STATUS.mask() | EXT_WAKEUP_STATUS_CLR) | status;
            }
            LPBUS => {
                let status = when(value & FAST_MEM_MUX_SEL != 0, FAST_MEM_MUX_SEL_STATUS);
                value &= !(FAST_MEM_MUX_SEL_UPDATE | FAST_MEM_MUX_SEL_STATUS);
                value |= FAST_MEM_MUX_FSM_IDLE | status;
            }
            _ => {}
        }
        self.registers.set(offset, value)?;
        self.hold_pads(cx);
        Ok(())
    }

    fn reset(&mut self, by: Reset, cx: &mut Context) {
        if matches!(by, Reset::Chip(cause) if cause.clears_rtc()) {
            *self = Self::default();
            self.hold_pads(cx);
        }
    }
}
