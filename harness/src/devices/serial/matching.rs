//! Which unit can be which board of a scenario.

use shakedown_sim::Chip;

pub const NO_POWER_SWITCH: &str = "the bench file has no `power` for such a unit";
pub const NO_FIXTURE: &str = "the bench file has no `fixture` that could read such a unit's pins";

/// What a unit has, or what a board's steps need.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Equipment {
    pub power_switch: bool,
    pub fixture: bool,
    /// A probe or a fixture.
    pub buttons_and_leds: bool,
}

/// Of a board.
#[derive(Clone, Copy, PartialEq)]
pub struct Requirement {
    pub chip: Chip,
    pub equipment: Equipment,
}

/// Of a unit. One that has not been asked yet may have any chip.
#[derive(Clone, Copy, PartialEq)]
pub struct Offer {
    pub chip: Option<Chip>,
    pub equipment: Equipment,
}

impl Offer {
    pub fn meets(
        self,
        Requirement {
            chip,
            equipment: needed,
        }: Requirement,
    ) -> bool {
        self.chip.is_none_or(|own| own == chip)
            && self.equipment.power_switch >= needed.power_switch
            && self.equipment.fixture >= needed.fixture
            && self.equipment.buttons_and_leds >= needed.buttons_and_leds
    }
}

/// For each board, the index of a unit of its own.
pub fn assign(boards: &[Requirement], units: &[Offer]) -> Option<Vec<usize>> {
    let mut owners = vec![None; units.len()];
    let is_placed = |board| {
        place(
            board,
            (boards, units),
            &mut owners,
            &mut vec![false; units.len()],
        )
    };
    (0..boards.len()).all(is_placed).then_some(())?;
    let unit_of = |board| owners.iter().position(|&owner| owner == Some(board));
    (0..boards.len()).map(unit_of).collect()
}

/// Takes a free unit, or else one whose board can move to another.
fn place(
    board: usize,
    (boards, units): (&[Requirement], &[Offer]),
    owners: &mut [Option<usize>],
    tried: &mut [bool],
) -> bool {
    let mut fitting = Vec::from_iter((0..units.len()).filter(|&it| units[it].meets(boards[board])));
    fitting.sort_by_key(|&unit| owners[unit].is_some());
    for unit in fitting {
        if !std::mem::replace(&mut tried[unit], true)
            && owners[unit].is_none_or(|other| place(other, (boards, units), owners, tried))
        {
            owners[unit] = Some(board);
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_board_that_needs_nothing_leaves_the_only_switch_to_one_that_needs_it() {
        let with = |power_switch| Equipment {
            power_switch,
            ..Equipment::default()
        };
        let board = |it| Requirement {
            chip: Chip::Esp32c3,
            equipment: with(it),
        };
        let units = [true, false].map(|it| Offer {
            chip: None,
            equipment: with(it),
        });
        assert_eq!(assign(&[false, false].map(board), &units), Some(vec![0, 1]));
        assert_eq!(assign(&[false, true].map(board), &units), Some(vec![1, 0]));
        assert_eq!(assign(&[true, true].map(board), &units), None);
    }
}
