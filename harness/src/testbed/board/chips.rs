//! What custom chips print.

use std::collections::BTreeMap;

use super::Board;
use super::peer::{POLL, claim};
use crate::diagnostics::{Outcome, Problem};
use crate::testbed::parts::{self, CHIP};
use crate::testbed::{Groups, Kind, Operation, Pattern, Result};

pub const NO_CHIPS_ON_UNITS: &str = "a physical unit has no custom chip";

impl Board<'_> {
    /// Waits until a custom chip prints this, after its last match. [`part`](Self::part) chooses
    /// one chip.
    #[track_caller]
    pub fn wait_chip_output(&mut self, pattern: impl Into<Pattern>) -> Result<Groups> {
        (self.operation).call(Kind::Wait, |it| it.wait_chip_output(&pattern.into(), false))
    }
}

impl Operation<'_> {
    /// By Wokwi's rules a text `matches_anywhere`, also inside a word.
    pub fn wait_chip_output(
        &mut self,
        pattern: &Pattern,
        matches_anywhere: bool,
    ) -> Outcome<Groups> {
        pattern.check()?;
        self.simulated(NO_CHIPS_ON_UNITS)?;
        let chips = parts::one_or_all(self.parts(), self.part, CHIP)?;
        let missing = Problem::new(match &chips[..] {
            [only] => format!("`{only}` did not print {pattern}"),
            _ => format!("no custom chip printed {pattern}"),
        });
        let mut searched = BTreeMap::from_iter(chips.into_iter().map(|chip| (chip, None)));
        let mut groups = Groups::default();
        self.wait(POLL, |operation| {
            for (chip, searched) in &mut searched {
                let Some(port) = operation.monitor().ports.get_mut(chip) else {
                    continue;
                };
                if let Some(found) = claim(port, true, (pattern, matches_anywhere), searched) {
                    groups = found;
                    return Ok(());
                }
            }
            missing.clone().unmet()
        })?;
        Ok(groups)
    }
}
