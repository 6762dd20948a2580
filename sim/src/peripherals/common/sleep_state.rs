//! The steps into a sleep and out of it, whichever block takes them.

use crate::interconnect::{SleepMode, Transition};
use crate::time::Time;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SleepState {
    #[default]
    Awake,
    Asked,
    Asleep,
    WakingUntil(Time),
    /// The clocks run again, and the bus has yet to notice.
    Woken,
}

impl SleepState {
    /// From the request to sleep until the core runs again. The power goes once that is granted.
    pub fn mode(self, powers_down: bool) -> Option<SleepMode> {
        match self {
            Self::Awake => None,
            _ if powers_down && self != Self::Asked => Some(SleepMode::Deep),
            _ => Some(SleepMode::Light),
        }
    }

    pub fn next_event(self) -> Time {
        match self {
            Self::WakingUntil(end) => end,
            _ => Time::NEVER,
        }
    }

    pub fn advance(&mut self, now: Time) {
        if self.next_event() <= now {
            *self = Self::Woken;
        }
    }

    /// Takes the next step, unless that is one of the two that a trigger causes.
    pub fn go_on(&mut self, powers_down: bool) -> Option<Transition> {
        let (state, light, deep) = match self {
            Self::Asked => (
                Self::Asleep,
                Transition::SleptLightly,
                Transition::SleptDeeply,
            ),
            Self::Woken => (Self::Awake, Transition::Resumed, Transition::Restarted),
            _ => return None,
        };
        *self = state;
        Some(if powers_down { deep } else { light })
    }
}
