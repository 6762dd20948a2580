//! LEDs, pins, and things that move.

use std::time::Duration;

use super::Board;
use crate::devices::{PartInfo, Role};
use crate::diagnostics::{self, Diagnostic, Outcome, Problem};
use crate::screen::picture::{BLACK, Rgb, hex};
use crate::testbed::operation::Poll;
use crate::testbed::parts::{self, ACTUATOR, ANY, LED};
use crate::testbed::{Kind, Operation, Result};

const POLL: Poll = Poll::Every(Duration::from_millis(1));
const SHOWN_FAULTS: usize = 8;
/// The states that go from 0 to a greatest value.
const RANGES: [(&str, f64); 2] = [("energized", 1.0), ("angle", 180.0)];

/// What an LED should be. `true` and `false` convert into it.
#[derive(Clone, Copy, Debug)]
pub enum LedState {
    /// Whether it is lit at all.
    Lit(bool),
    /// Its colour, and how far red, green and blue may each be off.
    Color(Rgb, u32),
}

impl From<bool> for LedState {
    fn from(is_lit: bool) -> Self {
        Self::Lit(is_lit)
    }
}

fn not_lit_as(on: bool) -> &'static str {
    if on { "off, not on" } else { "on, not off" }
}

impl LedState {
    pub(crate) fn check(self) -> diagnostics::Result<Self> {
        match self {
            Self::Color(_, 255..) => Err(Diagnostic::new("any colour is within this much")),
            _ => Ok(self),
        }
    }

    fn fault(self, actual: Rgb) -> Option<String> {
        match self {
            Self::Lit(on) => ((actual != BLACK) != on).then(|| not_lit_as(on).to_owned()),
            Self::Color(color, within) => {
                let is_apart = |at: usize| u32::from(actual[at].abs_diff(color[at])) > within;
                let message = || format!("{}, not {}", hex(actual), hex(color));
                (0..3).any(is_apart).then(message)
            }
        }
    }
}

pub struct LedCheck {
    pub part: String,
    /// Which of the part's LEDs; else the part as a whole.
    pub indices: Option<Vec<usize>>,
    pub state: LedState,
}

impl LedCheck {
    /// For a check of an index or a colour.
    pub fn count(part: &PartInfo) -> diagnostics::Result<usize> {
        let single = || format!("`{}` is one LED, of one colour", part.id);
        match part.role {
            Role::Lights { count, .. } => Ok(count),
            _ => Err(Diagnostic::new(single())),
        }
    }

    pub fn index(part: &PartInfo, index: usize) -> diagnostics::Result<usize> {
        let (id, last) = (&part.id, Self::count(part)?.saturating_sub(1));
        let beyond = || format!("the LEDs of `{id}` are numbered from 0 to {last}");
        (index <= last)
            .then_some(index)
            .ok_or_else(|| Diagnostic::new(beyond()))
    }

    fn faults(&self, operation: &mut Operation) -> Outcome<Vec<String>> {
        let part = &self.part;
        if let (None, LedState::Lit(on)) = (&self.indices, self.state) {
            let is_wrong = operation.device().led(part)? != on;
            let fault = is_wrong.then(|| format!("`{part}` is {}", not_lit_as(on)));
            return Ok(fault.into_iter().collect());
        }
        let why = format!("a probe cannot report the colours of `{part}`");
        let leds = operation.simulated(&why)?.lights(part)?;
        let fault = |index: usize| {
            let fault = self.state.fault(leds[index])?;
            Some(match leds.len() {
                1 => format!("`{part}` is {fault}"),
                _ => format!("LED {index} of `{part}` is {fault}"),
            })
        };
        let indices = (self.indices.clone()).unwrap_or_else(|| (0..leds.len()).collect());
        let faults = indices.into_iter().filter_map(fault);
        Ok(faults.take(SHOWN_FAULTS).collect())
    }
}

/// Refuses a tolerance that any position would meet.
pub fn check_state(name: &str, value: f64, within: f64) -> diagnostics::Result<()> {
    let most = RANGES.iter().find(|(known, _)| *known == name);
    let is_vacuous = most.is_some_and(|(_, most)| within >= value.max(most - value));
    match is_vacuous || !(value + within).is_finite() {
        true => Err(Diagnostic::new(format!("any `{name}` is within this much"))),
        false => Ok(()),
    }
}

impl Board<'_> {
    /// An LED is lit, dark, or of a colour. Of a strip, a colour must hold for each LED.
    #[track_caller]
    pub fn expect_led(&mut self, part: &str, state: impl Into<LedState>) -> Result {
        self.check_led(part, None, state.into())
    }

    /// The same, for one LED of a strip or a ring, counted from 0.
    #[track_caller]
    pub fn expect_led_at(
        &mut self,
        part: &str,
        index: usize,
        state: impl Into<LedState>,
    ) -> Result {
        self.check_led(part, Some(index), state.into())
    }

    #[track_caller]
    fn check_led(&mut self, id: &str, index: Option<usize>, state: LedState) -> Result {
        self.operation.call(Kind::Expect, |operation| {
            let part = parts::find(operation.parts(), id, LED)?;
            if let LedState::Color(..) = state {
                LedCheck::count(part)?;
            }
            let index = index.map(|it| LedCheck::index(part, it)).transpose()?;
            operation.wait_for_leds(&[LedCheck {
                part: id.to_owned(),
                indices: index.map(|index| vec![index]),
                state: state.check()?,
            }])
        })
    }

    /// A servo's `"angle"` or `"pulse"`, a stepper motor's `"angle"` or `"steps"`, or a relay's
    /// `"energized"`, is `within` so much of `value`.
    #[track_caller]
    pub fn expect_state(&mut self, part: &str, name: &str, value: f64, within: f64) -> Result {
        self.operation.call(Kind::Expect, |operation| {
            let info = parts::find(operation.parts(), part, ACTUATOR)?;
            if let Role::Actuator { states } = info.role {
                parts::check_member(info, "state", name, states)?;
            }
            let within = within.abs();
            check_state(name, value, within)?;
            operation.wait_for_states(part, &[(name, value)], within)
        })
    }

    /// A pin is high, or low.
    #[track_caller]
    pub fn expect_pin(&mut self, part: &str, pin: &str, is_high: bool) -> Result {
        self.operation.call(Kind::Expect, |operation| {
            let info = parts::find(operation.parts(), part, ANY)?;
            parts::check_member(info, "pin", pin, &info.pins)?;
            operation.wait(POLL, |operation| {
                let actual = match operation.device().pin(part, pin)? {
                    // A pin that floats reads as 0, to Wokwi as to the chip.
                    level if level.unwrap_or(false) == is_high => return Ok(()),
                    Some(level) => u8::from(level).to_string(),
                    None => "floating".to_owned(),
                };
                let expected = u8::from(is_high);
                Problem::new(format!("the pin {part}:{pin} is {actual}, not {expected}")).unmet()
            })
        })
    }
}

impl Operation<'_> {
    pub fn wait_for_leds(&mut self, leds: &[LedCheck]) -> Outcome {
        self.wait(POLL, |operation| {
            let faults = leds.iter().map(|led| led.faults(operation));
            match &faults.collect::<Outcome<Vec<_>>>()?.concat()[..] {
                [] => Ok(()),
                faults => Problem::new(faults.join("; ")).unmet(),
            }
        })
    }

    pub fn wait_for_states(&mut self, part: &str, states: &[(&str, f64)], within: f64) -> Outcome {
        let why = format!("a probe cannot report where `{part}` stands");
        self.wait(POLL, |operation| {
            for &(name, value) in states {
                let actual = operation.simulated(&why)?.state(part, name)?;
                if (actual - value).abs() > within {
                    let actual = (actual * 100.0).round() / 100.0;
                    let message = format!("`{name}` of `{part}` is {actual}, not {value}");
                    return Problem::new(message).unmet();
                }
            }
            Ok(())
        })
    }
}
