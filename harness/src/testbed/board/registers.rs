//! The registers of a part that is only a table of them.

use super::{Board, POLL};
use crate::devices::PartInfo;
use crate::diagnostics::{self, Diagnostic, Outcome, Problem};
use crate::testbed::parts::{self, REGISTERS};
use crate::testbed::{Kind, Operation, Result};

pub const NO_REGISTERS_ON_UNITS: &str = "only the simulator can reach a part's registers";
/// A share of a value, for the rounding of its scale.
const ROUNDING: f64 = 1e-12;

/// What a register must hold.
#[derive(Clone, Copy)]
pub enum RegisterCheck {
    Near { value: f64, within: f64 },
    Bits { value: u32, mask: u32 },
}

impl RegisterCheck {
    /// Refuses a check that could never hold, or never fail.
    pub fn validate(self, part: &PartInfo, name: &str) -> diagnostics::Result<()> {
        parts::check_member(part, "register", name, &part.controls)?;
        let range = part.control_range(name).unwrap_or(0.0..=0.0);
        let refusal = match self {
            Self::Near { value, within } => match part.check_control(name, value) {
                Err(refusal) => refusal,
                Ok(()) if value - within <= *range.start() && value + within >= *range.end() => {
                    format!("any value of `{name}` is within {within} of {value}")
                }
                Ok(()) => return Ok(()),
            },
            Self::Bits { value, mask } => {
                let span = range.end() - range.start();
                let is_whole = part.check_control(name, range.start() + 0.5).is_err();
                let is_plain = is_whole && [0.0, -(span + 1.0) / 2.0].contains(range.start());
                match () {
                    () if !is_plain => {
                        format!("`{name}` has a scale or an offset, so it takes no `mask`")
                    }
                    () if mask == 0 || f64::from(mask) > span => {
                        format!("`mask` must have some bits of `{name}`, and no others")
                    }
                    () if value & !mask != 0 => format!("{value:#x} has bits that `mask` lacks"),
                    () => return Ok(()),
                }
            }
        };
        Err(Diagnostic::new(refusal))
    }
}

/// Without the rounding of a scale.
fn show(value: f64) -> String {
    match value.fract() == 0.0 && value > 9.0 {
        true => format!("{value} ({:#x})", value as u64),
        false => format!("{value:.11e}").parse().unwrap_or(value).to_string(),
    }
}

impl Board<'_> {
    /// The register of a part that is a table of registers has this value.
    /// [`set_control`](Self::set_control) sets one.
    #[track_caller]
    pub fn expect_register(&mut self, part: &str, name: &str, value: f64) -> Result {
        let check = RegisterCheck::Near { value, within: 0.0 };
        (self.operation).call(Kind::Expect, |it| it.wait_for_register(part, name, check))
    }
}

impl Operation<'_> {
    pub fn wait_for_register(&mut self, part: &str, name: &str, check: RegisterCheck) -> Outcome {
        let info = parts::find(self.parts(), part, REGISTERS)?;
        check.validate(info, name)?;
        let index = info.controls.iter().take_while(|it| *it != name).count();
        self.wait(POLL, |operation| {
            let actual = operation
                .simulated(NO_REGISTERS_ON_UNITS)?
                .registers(part)?[index];
            let (holds, expected) = match check {
                RegisterCheck::Near { value, within } => (
                    (actual - value).abs() <= within + value.abs().max(1.0) * ROUNDING,
                    show(value),
                ),
                RegisterCheck::Bits { value, mask } => (
                    actual as i64 as u32 & mask == value,
                    format!("{value:#x} in the bits {mask:#x}"),
                ),
            };
            if holds {
                return Ok(());
            }
            let actual = show(actual);
            Problem::new(format!("`{name}` of `{part}` is {actual}, not {expected}")).unmet()
        })
    }
}
