//! Going to sleep, and what ends or refuses a sleep.

use super::SleepRegister::{self, *};
use crate::bits::{Field, bit, when};
use crate::interconnect::{SleepMode, Transition, Unmodelled};
use crate::peripherals::common::SleepState as State;
use crate::time::Time;

const SLP_REJECT_CAUSE_CLR: u32 = bit(1);
pub const SLEEP_EN: u32 = bit(31);
/// The slow cycles that the fast oscillator, the crystal and the PLL are given to start.
const START_UP_WAITS: [Field; 3] = [Field(13, 6), Field(23, 14), Field(31, 24)];
/// Just over the further cycles that ESP-IDF allows for waking, so that no sleep falls short.
const WAKING_CYCLES: u32 = 12;
pub const WAKEUP_ENA: Field = Field(31, 15);
pub const SLEEP_REJECT_ENA: Field = Field(29, 12);
pub const LIGHT_SLP_REJECT_EN: u32 = bit(30);
pub const DEEP_SLP_REJECT_EN: u32 = bit(31);
const DG_WRAP_PD_EN: u32 = bit(31);
const GPIO_WAKEUP_STATUS: u32 = Field(5, 0).mask();
const GPIO_WAKEUP_STATUS_CLR: u32 = bit(6);
/// Those of the further pads lie one bit lower, and three bits lower.
const GPIO_PIN0_WAKEUP_ENABLE: u32 = bit(31);
const GPIO_PIN0_INT_TYPE: Field = Field(25, 23);
const EXT_WAKEUP0_LV: u32 = bit(30);
const EXT_WAKEUP1_LV: u32 = bit(31);
const EXT_WAKEUP1_SEL: Field = Field(21, 0);
pub const EXT_WAKEUP1_STATUS_CLR: u32 = bit(22);
const SLP_WAKEUP_INT: u32 = bit(0);
const SLP_REJECT_INT: u32 = bit(1);

/// What can end a sleep, or refuse it.
pub mod trigger {
    use crate::bits::bit;

    pub const EXT0: u32 = bit(0);
    pub const EXT1: u32 = bit(1);
    pub const GPIO: u32 = bit(2);
    pub const TIMER: u32 = bit(3);
    pub const UART0: u32 = bit(6);
    pub const UART1: u32 = bit(7);
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sleep {
    state: State,
    waits: u32,
    wakeup: u32,
    reject: u32,
    power: u32,
    reject_cause: u32,
    wakeup_cause: u32,
    gpio: u32,
    pads: u32,
    external_conf: u32,
    ext1_pads: u32,
    ext1_status: u32,
}

impl Default for Sleep {
    fn default() -> Self {
        Self {
            state: State::Awake,
            waits: 0x2814_0403,
            wakeup: WAKEUP_ENA.with(trigger::GPIO | trigger::TIMER),
            reject: 0,
            power: 0x0055_5010,
            reject_cause: 0,
            wakeup_cause: 0,
            gpio: 0,
            pads: 0,
            external_conf: 0,
            ext1_pads: 0,
            ext1_status: 0,
        }
    }
}

/// The interrupt that it raises.
pub fn interrupt_of(transition: Transition) -> u32 {
    match transition {
        Transition::Rejected => SLP_REJECT_INT,
        Transition::SleptLightly | Transition::SleptDeeply => 0,
        Transition::Resumed | Transition::Restarted => SLP_WAKEUP_INT,
    }
}

impl Sleep {
    pub fn is_awake(&self) -> bool {
        self.state == State::Awake
    }

    pub fn is_deep(&self) -> bool {
        self.mode() == Some(SleepMode::Deep)
    }

    pub fn mode(&self) -> Option<SleepMode> {
        self.state.mode(self.powers_down())
    }

    pub fn cancel(&mut self) {
        self.state = State::Awake;
    }

    pub fn next_event(&self) -> Time {
        self.state.next_event()
    }

    pub fn advance(&mut self, now: Time) {
        self.state.advance(now);
    }

    pub fn watch(&mut self, triggers: u32, pads: u32, tick: Time, now: Time) -> Option<Transition> {
        let triggers = triggers | when(self.sense(pads), trigger::GPIO);
        match self.state {
            State::Asked if triggers & self.rejecting() != 0 => {
                (self.state, self.reject_cause) = (State::Awake, triggers & self.rejecting());
                Some(Transition::Rejected)
            }
            State::Asleep if triggers & WAKEUP_ENA.of(self.wakeup) != 0 => {
                self.wakeup_cause = triggers & WAKEUP_ENA.of(self.wakeup);
                let waits: u32 = START_UP_WAITS.iter().map(|wait| wait.of(self.waits)).sum();
                self.state = State::WakingUntil(now + tick * (waits + WAKING_CYCLES).into());
                None
            }
            _ => self.state.go_on(self.powers_down()),
        }
    }

    /// `ext0` is the level of its pad, and `pads` has those of all the RTC's.
    pub fn external_triggers(&mut self, ext0: Option<bool>, pads: u32, needs_all_low: bool) -> u32 {
        let wants_high = |level| self.external_conf & level != 0;
        let ext1 = self.ext1_pads
            & if wants_high(EXT_WAKEUP1_LV) {
                pads
            } else {
                !pads
            };
        let ext1 = when(
            !needs_all_low || wants_high(EXT_WAKEUP1_LV) || ext1 == self.ext1_pads,
            ext1,
        );
        let ext0 = ext0 == Some(wants_high(EXT_WAKEUP0_LV));
        self.ext1_status |= when(self.state == State::Asleep, ext1);
        when(ext0, trigger::EXT0) | when(ext1 != 0, trigger::EXT1)
    }

    /// The RTC's pads that this block watches for a wake-up, by their places.
    pub fn watched_pads(&self) -> u32 {
        let is_enabled = |pad: &u32| (self.gpio << pad) & GPIO_PIN0_WAKEUP_ENABLE != 0;
        let pads = (0..GPIO_WAKEUP_STATUS.count_ones()).filter(is_enabled);
        self.ext1_pads | pads.map(bit).sum::<u32>()
    }

    fn powers_down(&self) -> bool {
        self.power & DG_WRAP_PD_EN != 0
    }

    fn rejecting(&self) -> u32 {
        let enable = match self.powers_down() {
            true => DEEP_SLP_REJECT_EN,
            false => LIGHT_SLP_REJECT_EN,
        };
        // The UARTs count edges only once the chip sleeps.
        let triggers = SLEEP_REJECT_ENA.of(self.reject) & !(trigger::UART0 | trigger::UART1);
        when(self.reject & enable != 0, triggers)
    }

    /// Notes which of the RTC's own pads ask to wake the chip, and tells whether any does.
    fn sense(&mut self, pads: u32) -> bool {
        let before = std::mem::replace(&mut self.pads, pads);
        let edges = when(self.state != State::Asked, before ^ pads);
        let asks = |pad: u32| {
            let pads = match GPIO_PIN0_INT_TYPE.of(self.gpio << (3 * pad)) {
                1 => edges & pads,
                2 => edges & !pads,
                3 => edges,
                4 => !pads,
                5 => pads,
                _ => 0,
            };
            when(
                (self.gpio << pad) & GPIO_PIN0_WAKEUP_ENABLE != 0,
                pads & bit(pad),
            )
        };
        let asking: u32 = (0..GPIO_WAKEUP_STATUS.count_ones()).map(asks).sum();
        self.gpio |= asking;
        asking != 0
    }

    pub fn read(&self, register: SleepRegister) -> u32 {
        match register {
            // Whoever reads this is awake.
            State0 => 0,
            Timer1 => self.waits,
            WakeupState => self.wakeup,
            SlpRejectConf => self.reject,
            DigPwc => self.power,
            SlpRejectCause => self.reject_cause,
            SlpWakeupCause => self.wakeup_cause,
            GpioWakeup => self.gpio,
            ExtWakeupConf => self.external_conf,
            ExtWakeup1 => self.ext1_pads,
            ExtWakeup1Status => self.ext1_status,
        }
    }

    pub fn write(&mut self, register: SleepRegister, value: u32) -> Result<(), Unmodelled> {
        match register {
            State0 => {
                self.reject_cause = when(value & SLP_REJECT_CAUSE_CLR == 0, self.reject_cause);
                if value & SLEEP_EN != 0 {
                    self.state = State::Asked;
                }
            }
            Timer1 => self.waits = value,
            WakeupState => self.wakeup = value,
            SlpRejectConf => self.reject = value,
            DigPwc => self.power = value,
            GpioWakeup => {
                let kept = when(value & GPIO_WAKEUP_STATUS_CLR == 0, GPIO_WAKEUP_STATUS);
                self.gpio = value & !GPIO_WAKEUP_STATUS | self.gpio & kept;
            }
            ExtWakeupConf => self.external_conf = value,
            ExtWakeup1 => {
                self.ext1_pads = EXT_WAKEUP1_SEL.of(value);
                self.ext1_status = when(value & EXT_WAKEUP1_STATUS_CLR == 0, self.ext1_status);
            }
            SlpRejectCause | SlpWakeupCause | ExtWakeup1Status => return Err(Unmodelled),
        }
        Ok(())
    }
}
