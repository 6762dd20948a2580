//! What a board's chip draws from its battery.

use shakedown_sim::{Consumption, PowerState};

use super::Board;
use crate::diagnostics::{self, Diagnostic, Outcome, Problem};
use crate::input::duration;
use crate::testbed::{Kind, Operation, Result};

pub const NO_METER_ON_UNITS: &str = "a physical unit's current is not measured";

const SHOWN_DIGITS: usize = 4;

/// The most that a chip may draw.
#[derive(Clone, Copy)]
pub enum Limit {
    /// On average, in mA.
    Current(f64),
    /// In mAh.
    Charge(f64),
}

impl Limit {
    /// What it limits, its unit after the prefix, and its value.
    fn terms(self) -> (&'static str, &'static str, f64) {
        match self {
            Self::Current(most) => ("average current", "A", most),
            Self::Charge(most) => ("charge", "Ah", most),
        }
    }

    pub fn check(self) -> diagnostics::Result<Self> {
        let (noun, _, most) = self.terms();
        let refusal = || Diagnostic::new(format!("the limit of the {noun} must be above 0"));
        let is_possible = most > 0.0 && most.is_finite();
        is_possible.then_some(self).ok_or_else(refusal)
    }

    fn fault(self, drawn: &Consumption) -> Option<String> {
        let (noun, unit, most) = self.terms();
        let actual = match self {
            Self::Current(_) => drawn.average_current()?,
            Self::Charge(_) => drawn.charge(),
        };
        let [shown, limit] = [actual, most].map(|value| show(value, unit));
        (actual > most).then(|| format!("the {noun} is {shown}, above {limit}"))
    }
}

/// Thousandths of the unit, as a scenario would write them.
fn show(milli: f64, unit: &str) -> String {
    let (value, prefix) = if milli < 1.0 {
        (milli * 1000.0, 'u')
    } else {
        (milli, 'm')
    };
    let rounded = format!("{value:.*e}", SHOWN_DIGITS - 1).parse();
    format!("{}{prefix}{unit}", rounded.unwrap_or(value))
}

/// The states that drew the most come first.
fn by_state(drawn: &Consumption) -> Vec<String> {
    let mut states = PowerState::ALL.to_vec();
    states.retain(|&state| drawn.charge_in(state) > 0.0);
    states.sort_by(|&a, &b| drawn.charge_in(b).total_cmp(&drawn.charge_in(a)));
    let line = |state: PowerState| {
        let (name, charge) = (state.name(), drawn.charge_in(state));
        let (time, percent) = (drawn.time_in(state), 100.0 * charge / drawn.charge());
        let (seconds, charge) = (time.as_secs_f64(), show(charge, "Ah"));
        format!("{name:<12}{seconds:>11.4}s{charge:>14}{percent:>5.0}%")
    };
    states.into_iter().map(line).collect()
}

impl Board<'_> {
    /// What the chip has drawn since [`reset_meter`](Self::reset_meter), or else since the start.
    /// It is an estimate from the data sheet's currents.
    #[track_caller]
    pub fn consumption(&mut self) -> Result<Consumption> {
        self.operation.call(Kind::Other, |it| it.consumption())
    }

    /// Counts the chip's consumption from now on.
    #[track_caller]
    pub fn reset_meter(&mut self) -> Result {
        self.operation.call(Kind::Other, |operation| {
            let so_far = operation.simulated(NO_METER_ON_UNITS)?.consumption();
            operation.monitor().meter_zero = so_far;
            Ok(())
        })
    }

    /// The average current of the [`consumption`](Self::consumption) is at most so many mA.
    #[track_caller]
    pub fn expect_current(&mut self, most: f64) -> Result {
        self.expect_at_most(Limit::Current(most))
    }

    /// The charge of the [`consumption`](Self::consumption) is at most so many mAh.
    #[track_caller]
    pub fn expect_charge(&mut self, most: f64) -> Result {
        self.expect_at_most(Limit::Charge(most))
    }

    /// It never waits: any burst would pass, if a long enough sleep could follow it.
    #[track_caller]
    pub(crate) fn expect_at_most(&mut self, limit: Limit) -> Result {
        self.operation.call(Kind::Expect, |operation| {
            let (limit, drawn) = (limit.check()?, operation.consumption()?);
            if drawn.time().is_zero() {
                let help = operation.testbed.help(
                    "put a `wait-*` step or a `delay` before this one",
                    "call a `wait_*` method or `Testbed::delay` first",
                );
                let problem = Problem::new("the meter has measured nothing: the board has not run");
                return problem.with("help", help).inconclusive();
            }
            limit.fault(&drawn).map_or(Ok(()), |message| {
                let title = format!("in {}", duration::show(drawn.time()));
                (Problem::new(message).with_lines(&title, by_state(&drawn))).unmet()
            })
        })
    }
}

impl Operation<'_> {
    fn consumption(&mut self) -> Outcome<Consumption> {
        let so_far = self.simulated(NO_METER_ON_UNITS)?.consumption();
        Ok(so_far.since(&self.monitor().meter_zero))
    }
}
