//! Decides which of a scenario's boards are physical units.

use std::sync::Arc;

use shakedown_sim::Chip;

use crate::devices::serial::{
    Allocation, Equipment, NO_FIXTURE, NO_POWER_SWITCH, Pool, Requirement,
};
use crate::diagnostics::{Outcome, Problem, Stop, counted};
use crate::scenario::{Body, Detail, Need, Scenario, Step};
use crate::testbed::{BoardConfig, NO_FLASH_CUTS_ON_UNITS, On};

/// Waits for units to be free, if the scenario can run at all.
pub(super) fn allocate(pool: Option<&Arc<Pool>>, scenario: &Scenario) -> Outcome<Allocation> {
    let physical = choose(pool.map(Arc::as_ref), scenario).map_err(Stop::Skipped)?;
    pool.map_or_else(
        || Ok(Allocation::default()),
        |pool| pool.allocate(&physical),
    )
}

/// The boards of a scenario that will be units of this pool.
pub fn physical_boards<'a>(pool: &Pool, scenario: &'a Scenario) -> Vec<&'a BoardConfig> {
    let physical = choose(Some(pool), scenario).unwrap_or_default();
    let boards = scenario.boards.iter().zip(physical);
    boards.filter(|it| it.1.is_some()).map(|it| it.0).collect()
}

/// What each board that is physical requires of its unit.
fn choose(pool: Option<&Pool>, scenario: &Scenario) -> Result<Vec<Option<Requirement>>, Problem> {
    let mixes = pool.is_some_and(|pool| pool.usage.mixes);
    let units = |chip| pool.map_or(0, |pool| pool.count(chip));
    let can_serve = |boards: &[Option<Requirement>]| {
        pool.map_or(boards.iter().all(Option::is_none), |it| {
            it.can_serve(boards)
        })
    };
    let needed = |boards: &[Option<Requirement>], chip| {
        boards.iter().flatten().filter(|it| it.chip == chip).count()
    };
    let insisting = |(index, board): (usize, &BoardConfig)| {
        (board.on == Some(On::Serial)).then(|| requirement(scenario, index))
    };
    let mut physical = Vec::from_iter(scenario.boards.iter().enumerate().map(insisting));
    for (index, board) in scenario.boards.iter().enumerate() {
        physical[index] = Some(requirement(scenario, index));
        let obstacle = obstacle(pool, scenario, index);
        let is_physical = match board.on {
            Some(on) => on == On::Serial,
            None if mixes => obstacle.is_none() && can_serve(&physical),
            None => pool.is_some(),
        };
        if let Some(problem) = obstacle.filter(|_| is_physical) {
            return Err(problem);
        }
        physical[index].take_if(|_| !is_physical);
    }
    if can_serve(&physical) {
        // Any unit may do for buttons and LEDs, as its lines press RESET and BOOT; some do better.
        for index in 0..physical.len() {
            let mut better = physical.clone();
            let wants =
                steps(scenario, index).any(|(_, need)| matches!(need, Need::ButtonsAndLeds));
            better[index]
                .iter_mut()
                .for_each(|it| it.equipment.buttons_and_leds = wants);
            if can_serve(&better) {
                physical = better;
            }
        }
        return Ok(physical);
    }
    let is_scarce = |&chip: &Chip| needed(&physical, chip) > units(chip);
    let Some(chip) = physical.iter().flatten().map(|it| it.chip).find(is_scarce) else {
        return Err(Problem::new(
            "too few units have the `power` or the `fixture` that its boards need",
        ));
    };
    let (needed, units) = (
        counted(needed(&physical, chip), "physical unit"),
        units(chip),
    );
    let (which, help) = match pool {
        None => (String::new(), "run it with --on serial"),
        Some(pool) => (
            if units < pool.size {
                format!(" with an {chip}")
            } else {
                String::new()
            },
            "add units, or simulate the other boards with --on mixed",
        ),
    };
    Err(
        Problem::new(format!("it needs {needed}{which}, and the run has {units}"))
            .with("help", help),
    )
}

/// A board's steps, with what each needs.
fn steps(scenario: &Scenario, board: usize) -> impl Iterator<Item = (&Step, Need)> {
    fn collect<'a>(steps: &'a [Step], all: &mut Vec<(&'a Step, Need)>) {
        for step in steps {
            match (&step.body, &step.detail) {
                (_, Detail::CutAtFlash) => {
                    all.push((step, Need::Simulator(NO_FLASH_CUTS_ON_UNITS)))
                }
                (Body::Command(of, _), _) => all.push((step, of.need)),
                (Body::Loop(repeat), _) => (repeat.rounds.iter().chain([&repeat.until]))
                    .for_each(|steps| collect(steps, all)),
            }
        }
    }
    let mut all = Vec::new();
    collect(&scenario.steps, &mut all);
    all.into_iter().filter(move |(step, _)| step.board == board)
}

fn requirement(scenario: &Scenario, board: usize) -> Requirement {
    let needs = Vec::from_iter(steps(scenario, board).map(|(_, need)| need));
    requirement_of(&scenario.boards[board], &needs)
}

fn requirement_of(board: &BoardConfig, needs: &[Need]) -> Requirement {
    Requirement {
        chip: board.hardware.diagram.chip(),
        equipment: Equipment {
            power_switch: needs.iter().any(|it| matches!(it, Need::PowerSwitch)),
            fixture: needs.iter().any(|it| matches!(it, Need::Fixture)),
            buttons_and_leds: false,
        },
    }
}

/// Why this board cannot be a physical unit, as far as the scenario's text and the bench file tell.
fn obstacle(pool: Option<&Pool>, scenario: &Scenario, board: usize) -> Option<Problem> {
    let can_serve = |need| {
        pool.is_some_and(|it| {
            it.can_serve(&[Some(requirement_of(&scenario.boards[board], &[need]))])
        })
    };
    let lacks = |need| can_serve(Need::Nothing) && !can_serve(need);
    let in_step = |(step, need): (&Step, Need)| {
        let why = match need {
            Need::Simulator(why) => why,
            Need::PowerSwitch if lacks(need) => NO_POWER_SWITCH,
            Need::Fixture if lacks(need) => NO_FIXTURE,
            _ => return None,
        };
        Some(Problem::new(format!("{why} ({})", step.span)))
    };
    let required = scenario
        .requires_sim
        .then(|| Problem::new("it requires the simulator"));
    let wired =
        || (!scenario.wires.is_empty()).then(|| Problem::new("its boards are wired to each other"));
    let unheard = |_| Problem::new("--pcap cannot hear a physical unit");
    required
        .or_else(wired)
        .or_else(|| scenario.capture.as_ref().map(unheard))
        .or_else(|| steps(scenario, board).find_map(in_step))
}
