//! The brown-out detector, which interrupts or resets the chip when its supply sags.

use crate::bits::{Field, bit, when};
use crate::interconnect::Context;
use crate::peripherals::analog::Analog;
use crate::reset::ResetCause;
use crate::time::Time;

pub const RST_WAIT: Field = Field(25, 16);
pub const RST_ENA: u32 = bit(26);
pub const ENA: u32 = bit(30);
const DET: u32 = bit(31);

pub struct BrownOutSpec {
    pub reset_value: u32,
    pub interrupt: u32,
    /// `ANA_RST_EN`, if the chip has it: the reset comes at once.
    pub analog_reset: u32,
    /// From the register, or from the analog side.
    pub level: fn(u32, &Context) -> u32,
    /// In millivolts, by level.
    pub thresholds: [u32; 8],
}

impl BrownOutSpec {
    /// Of the chips whose level is in a register of the analog side, which is a peer.
    pub const fn analog(thresholds: [u32; 8]) -> Self {
        Self {
            reset_value: 0x43ff_0010,
            interrupt: bit(9),
            analog_reset: bit(28),
            level: |_, cx| cx.peer().map_or(0, Analog::brown_out_level),
            thresholds,
        }
    }
}

#[derive(Clone)]
pub struct BrownOut {
    spec: &'static BrownOutSpec,
    pub config: u32,
    detected_at: Option<Time>,
    resets_at: Time,
}

impl BrownOut {
    pub fn new(spec: &'static BrownOutSpec) -> Self {
        Self {
            spec,
            config: spec.reset_value,
            detected_at: None,
            resets_at: Time::NEVER,
        }
    }

    pub fn read(&self) -> u32 {
        self.config & !DET | when(self.detected_at.is_some(), DET)
    }

    pub fn next_event(&self) -> Time {
        self.resets_at
    }

    /// Looks at the supply, and returns the interrupt if that is too low.
    pub fn sense(&mut self, slow_period: Time, cx: &mut Context) -> u32 {
        let threshold = self.spec.thresholds[(self.spec.level)(self.config, cx) as usize];
        let is_low = self.config & ENA != 0 && cx.outside.supply_millivolts() < threshold;
        self.detected_at = is_low.then_some(self.detected_at.unwrap_or(cx.now));
        self.resets_at = match self.detected_at {
            Some(at) if self.config & self.spec.analog_reset != 0 => at,
            Some(at) if self.config & RST_ENA != 0 => {
                at + slow_period * RST_WAIT.of(self.config).into()
            }
            _ => Time::NEVER,
        };
        if self.resets_at <= cx.now {
            self.resets_at = Time::NEVER;
            cx.reset_chip(ResetCause::BrownOut);
        }
        when(is_low, self.spec.interrupt)
    }
}
