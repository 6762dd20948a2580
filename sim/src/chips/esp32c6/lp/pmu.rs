//! PMU: puts the main system to sleep and wakes it, and carries requests between the two cores.
//!
//! A light sleep keeps the CPU and the peripherals as they are, even if it is told to power them
//! down. Firmware then goes on where it would have restored them.

use super::{AlwaysOn, BrownOutDetector, Io, alert_core};
use crate::bits::{Field, bit, when};
use crate::interconnect::{
    Context, Interface, Peripheral, PowerController, Reset, SleepMode, Transition, Unmodelled,
};
use crate::peripherals::common::{InterruptFlags, Registers, SleepState, word_index};
use crate::time::Time;

const HP_SLEEP_DIG_POWER: u32 = 0x068;
const POWER_CK_WAIT_CNTL: u32 = 0x11c;
const SLP_WAKEUP_CNTL0: u32 = 0x120;
const SLP_WAKEUP_CNTL1: u32 = 0x124;
const SLP_WAKEUP_CNTL2: u32 = 0x128;
const SLP_WAKEUP_CNTL4: u32 = 0x130;
const SLP_WAKEUP_CNTL5: u32 = 0x134;
const SLP_WAKEUP_CNTL7: u32 = 0x13c;
const SLP_WAKEUP_STATUS0: u32 = 0x140;
const SLP_WAKEUP_STATUS1: u32 = 0x144;
const POR_STATUS: u32 = 0x150;
/// The main core's four registers, and then the low-power core's.
const INT_RAW: u32 = 0x15c;
const LP_CPU_PWR0: u32 = 0x17c;
const LP_CPU_PWR1: u32 = 0x180;
const HP_LP_CPU_COMM: u32 = 0x184;
const CLK_STATE0: u32 = 0x194;
const WORDS: usize = 0x1a4 / 4;

const PD_TOP_PD_EN: u32 = bit(31);
const WAIT_XTL_STABLE: Field = Field(15, 0);
const SLEEP_REQ: u32 = bit(31);
const SLP_REJECT_EN: u32 = bit(31);
const SLP_REJECT_CAUSE_CLR: u32 = bit(31);
const LP_ANA_WAIT_TARGET: Field = Field(31, 24);
const ANA_WAIT_TARGET: Field = Field(31, 16);
const LP_CPU_EXC_INT: u32 = bit(27);
const SW_INT: u32 = bit(29);
const SOC_SLEEP_REJECT_INT: u32 = bit(30);
const SOC_WAKEUP_INT: u32 = bit(31);
const HP_SW_TRIGGER_INT: u32 = bit(31);
const LP_CPU_SLP_RESET_EN: u32 = bit(30);
const LP_CPU_WAKEUP_EN: Field = Field(15, 0);
const LP_CPU_SLEEP_REQ: u32 = bit(31);
const LP_TRIGGER_HP: u32 = bit(30);
const HP_TRIGGER_LP: u32 = bit(31);

/// What can end a sleep, or refuse it, besides the blocks that have a bit in the table.
const EXT1: u32 = bit(1);
const GPIO: u32 = bit(2);
const LP_CORE: u32 = bit(11);
/// They count edges only once the chip sleeps.
const UARTS: u32 = bit(6) | bit(7);

/// The steps of waking that no register sets. Drivers allow for them, so no sleep may fall short.
const FURTHER_WAKING: Time = Time::micros(250);

const RESET_VALUES: &[(u32, u32)] = &[
    (POWER_CK_WAIT_CNTL, 0x0100_0100),
    (SLP_WAKEUP_CNTL5, 0x0100_0080),
    (SLP_WAKEUP_CNTL7, 0x1_0000),
    (POR_STATUS, 0x8000_0000),
    (LP_CPU_PWR0, 0x1ff0_0000),
    (CLK_STATE0, 3),
];

/// What has been asked of the low-power core, and how it is to sleep.
#[derive(Clone, Copy, Debug, Default)]
pub struct CoreRequests {
    pub sleep: bool,
    pub is_triggered: bool,
    pub wakeup_sources: u32,
    pub resets: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pmu {
    registers: Registers<WORDS>,
    flags: [InterruptFlags; 2],
    state: SleepState,
    is_deep: bool,
    forces_download: bool,
    /// When a floating pad that may end the sleep next drifts.
    next_drift: Time,
}

impl Default for Pmu {
    fn default() -> Self {
        Self {
            registers: Registers::new(RESET_VALUES),
            flags: Default::default(),
            state: SleepState::Awake,
            is_deep: false,
            forces_download: false,
            next_drift: Time::NEVER,
        }
    }
}

impl Pmu {
    pub(super) fn take_core_requests(&mut self) -> CoreRequests {
        CoreRequests {
            sleep: self.registers.take(LP_CPU_PWR1, LP_CPU_SLEEP_REQ),
            is_triggered: self.registers.take(HP_LP_CPU_COMM, HP_TRIGGER_LP),
            wakeup_sources: self.registers.field(LP_CPU_PWR1, LP_CPU_WAKEUP_EN),
            resets: self.registers.has(LP_CPU_PWR0, LP_CPU_SLP_RESET_EN),
        }
    }

    pub(super) fn interrupts_core(&self) -> bool {
        self.flags[1].any() != 0
    }

    pub(super) fn note_core_exception(&mut self) {
        self.flags[0].raw |= LP_CPU_EXC_INT;
    }

    fn pad_triggers(&mut self, cx: &mut Context) -> u32 {
        let enabled = self.registers[SLP_WAKEUP_CNTL2] | self.rejecting();
        let ext1 = cx
            .peer()
            .filter(|_| enabled & EXT1 != 0)
            .map(AlwaysOn::ext1_pads);
        let of_io = cx
            .peer()
            .filter(|_| enabled & GPIO != 0)
            .map(Io::wakeup_pads);
        let watched = ext1.unwrap_or_default() | of_io.unwrap_or_default();
        let mut triggers = when(cx.pads().pins.wake_chip(), GPIO);
        self.next_drift = Time::NEVER;
        if !watched.is_empty() {
            let levels;
            (levels, self.next_drift) = cx.read_rtc_pads(watched);
            cx.with_peer(|it: &mut AlwaysOn, _| triggers |= when(it.sense_ext1(levels), EXT1));
            cx.with_peer(|it: &mut Io, _| triggers |= when(it.sense_wakeup(levels), GPIO));
        }
        triggers
    }

    fn rejecting(&self) -> u32 {
        let conf = self.registers[SLP_WAKEUP_CNTL1];
        when(conf & SLP_REJECT_EN != 0, conf & !(SLP_REJECT_EN | UARTS))
    }

    fn waking_time(&self, cx: &Context) -> Time {
        let [slow, fast] = cx.function_clocks().unwrap_or_default();
        let cycles = |offset, field| u64::from(self.registers.field(offset, field));
        slow * cycles(SLP_WAKEUP_CNTL5, LP_ANA_WAIT_TARGET)
            + fast * cycles(SLP_WAKEUP_CNTL7, ANA_WAIT_TARGET)
            + fast * cycles(POWER_CK_WAIT_CNTL, WAIT_XTL_STABLE)
            + FURTHER_WAKING
    }
}

impl Peripheral for Pmu {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        match offset {
            INT_RAW..LP_CPU_PWR0 => {
                let index = word_index(offset, INT_RAW);
                Ok(self.flags[index / 4].read(index % 4))
            }
            _ => self.registers.get(offset),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            SLP_WAKEUP_CNTL0 if value & SLEEP_REQ != 0 && self.state == SleepState::Awake => {
                self.is_deep = self.registers.has(HP_SLEEP_DIG_POWER, PD_TOP_PD_EN)
                    && cx.peer().is_some_and(AlwaysOn::is_sleep_deep);
                self.state = SleepState::Asked;
            }
            SLP_WAKEUP_CNTL4 if value & SLP_REJECT_CAUSE_CLR != 0 => {
                self.registers[SLP_WAKEUP_STATUS1] = 0
            }
            SLP_WAKEUP_CNTL0 | SLP_WAKEUP_STATUS0 | SLP_WAKEUP_STATUS1 | POR_STATUS
            | CLK_STATE0 => {}
            INT_RAW..LP_CPU_PWR0 => {
                let index = word_index(offset, INT_RAW);
                self.flags[index / 4].write(index % 4, value);
            }
            HP_LP_CPU_COMM => {
                self.flags[0].raw |= when(value & LP_TRIGGER_HP != 0, SW_INT);
                self.flags[1].raw |= when(value & HP_TRIGGER_LP != 0, HP_SW_TRIGGER_INT);
                self.registers[offset] = value & HP_TRIGGER_LP;
            }
            _ => self.registers.set(offset, value)?,
        }
        if offset >= INT_RAW {
            alert_core(cx);
        }
        Ok(())
    }

    fn update(&mut self, cx: &mut Context) {
        self.state.advance(cx.now);
        if self.next_drift <= cx.now {
            self.next_drift = Time::NEVER;
        }
        // The bus tells this block of a change of the supply.
        cx.with_peer(BrownOutDetector::update);
    }

    fn next_event(&self) -> Time {
        self.state.next_event().min(self.next_drift)
    }

    fn interrupts(&self) -> u32 {
        self.flags[0].any()
    }

    fn reset(&mut self, by: Reset, cx: &mut Context) {
        let clears = matches!(by, Reset::Chip(cause) if cause.clears_rtc());
        if clears {
            *self = Self::default();
        }
        self.state = SleepState::Awake;
        self.forces_download = !clears && cx.peer().is_some_and(AlwaysOn::forces_download);
    }

    fn interface(&mut self) -> Option<Interface<'_>> {
        Some(Interface::Power(self))
    }
}

impl PowerController for Pmu {
    fn sleep_mode(&self) -> Option<SleepMode> {
        self.state.mode(self.is_deep)
    }

    fn next_transition(&mut self, triggers: u32, cx: &mut Context) -> Option<Transition> {
        let of_core = when(self.flags[0].raw & (SW_INT | LP_CPU_EXC_INT) != 0, LP_CORE);
        let triggers = triggers | of_core | self.pad_triggers(cx);
        let causes = triggers & self.registers[SLP_WAKEUP_CNTL2];
        match self.state {
            SleepState::Asked if triggers & self.rejecting() != 0 => {
                self.registers[SLP_WAKEUP_STATUS1] = triggers & self.rejecting();
                self.flags[0].raw |= SOC_SLEEP_REJECT_INT;
                self.state = SleepState::Awake;
                return Some(Transition::Rejected);
            }
            SleepState::Asleep if causes != 0 => {
                self.registers[SLP_WAKEUP_STATUS0] = causes;
                self.state = SleepState::WakingUntil(cx.now + self.waking_time(cx));
            }
            SleepState::Woken => self.flags[0].raw |= SOC_WAKEUP_INT,
            _ => {}
        }
        self.state.go_on(self.is_deep)
    }

    fn forces_download(&self) -> bool {
        self.forces_download
    }
}
