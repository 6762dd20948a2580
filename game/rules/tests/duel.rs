//! Duel's rules, each by its id.

use battleship_rules::duel::wire::{Phase, Square, State};
use battleship_rules::duel::{BOARD, Duel, Refusal, Seat};
use battleship_rules::{Cell, Chart, Direction, Placement, Rng, Symbol};

const CHANCE: Rng = Rng::new(1);

/// Both fleets lie across, from column 0 of rows 0, 2 and 4, and from column 7 of the same.
fn duel() -> Duel {
    let ship = |(x, y, length)| Placement::straight(Cell::new(x, y), length, Direction::Across);
    let fleet = [
        (0, 0, 3),
        (0, 2, 2),
        (0, 4, 2),
        (7, 0, 1),
        (7, 2, 1),
        (7, 4, 1),
    ]
    .map(ship);
    Duel {
        fleets: [fleet.into(), fleet.into()],
        ..Duel::new(1, true, &CHANCE)
    }
}

fn fire(duel: &mut Duel, seat: Seat, cell: (u8, u8)) -> Result<(), Refusal> {
    duel.shoot(seat, duel.state(seat).shot_at(cell.into()))
}

fn alternate(duel: &mut Duel, cells: &[(u8, u8)]) {
    for &cell in cells {
        fire(duel, duel.shooter(duel.turn()), cell).unwrap();
    }
}

fn rows(chart: &Chart<Square, 8>) -> [String; 4] {
    [0, 1, 2, 3].map(|y| {
        (0..8)
            .map(|x| chart.get(Cell::new(x, y)).symbol())
            .collect()
    })
}

fn phases(duel: &Duel) -> [Phase; 2] {
    Seat::BOTH.map(|seat| duel.state(seat).phase)
}

#[test]
fn d1_nobody_fires_until_both_have_joined() {
    let mut alone = Duel::new(1, false, &CHANCE);
    assert_eq!(alone.state(Seat::First).phase, Phase::Waiting);
    assert_eq!(fire(&mut alone, Seat::First, (0, 0)), Err(Refusal::Alone));
    assert_eq!(phases(&duel()), [Phase::YourTurn, Phase::TheirTurn]);
}

#[test]
fn d2_fleets_are_six_ships_that_share_no_edge() {
    for seed in 0..300 {
        let fleets = Duel::new(1, true, &Rng::new(seed)).fleets;
        assert_ne!(fleets[0], fleets[1]);
        for fleet in fleets {
            assert!(
                fleet
                    .iter()
                    .map(|ship| ship.size.area())
                    .eq([3, 2, 2, 1, 1, 1])
            );
            for (i, ship) in fleet.iter().enumerate() {
                assert!(ship.cells().all(|cell| cell.x < 8 && cell.y < 8));
                assert!(!fleet[..i].iter().any(|other| ship.touches(*other)));
            }
        }
    }
}

#[test]
fn d3_the_cells_along_a_sunk_ship_turn_to_water() {
    let mut duel = duel();
    alternate(&mut duel, &[(0, 2), (5, 5)]);
    assert_eq!(
        rows(&duel.state(Seat::First).target),
        ["........", "........", "x.......", "........"]
    );
    alternate(&mut duel, &[(1, 2)]);
    assert_eq!(
        rows(&duel.state(Seat::First).target),
        ["........", "oo......", "xxo.....", "oo......"]
    );
    assert!(
        duel.state(Seat::Second)
            .last
            .is_some_and(|last| last.sunk && !last.yours)
    );
}

#[test]
fn d4_the_own_board_shows_the_fleet_and_the_others_shots() {
    let mut duel = duel();
    alternate(&mut duel, &[(7, 0), (1, 1), (3, 3)]);
    let state = duel.state(Seat::Second);
    assert_eq!(
        rows(&state.own),
        [".......x", "........", "........", "...o...."]
    );
    assert_eq!(state.ships, duel.fleets[1]);
}

#[test]
fn d5_a_refused_shot_costs_nothing() {
    let mut duel = duel();
    alternate(&mut duel, &[(7, 0), (1, 1)]);
    let before = duel.clone();
    assert_eq!(
        fire(&mut duel, Seat::Second, (5, 5)),
        Err(Refusal::OutOfTurn)
    );
    assert_eq!(fire(&mut duel, Seat::First, (7, 0)), Err(Refusal::Marked));
    assert_eq!(fire(&mut duel, Seat::First, (7, 1)), Err(Refusal::Marked));
    assert_eq!(fire(&mut duel, Seat::First, (8, 0)), Err(Refusal::OffBoard));
    assert_eq!(duel, before);
}

#[test]
fn d6_a_new_game_follows_only_a_sunk_fleet_and_the_other_opens_it() {
    let mut duel = duel();
    let cells = duel.fleets[0].iter().flat_map(|ship| ship.cells());
    let shots: Vec<(u8, u8)> = cells.flat_map(|cell| [cell.into(); 2]).collect();
    alternate(&mut duel, &shots[..18]);
    assert_eq!(duel.play_again(1, &CHANCE), Err(Refusal::NotOver));
    alternate(&mut duel, &shots[18..19]);
    assert_eq!(phases(&duel), [Phase::Won, Phase::Lost]);
    assert_eq!(fire(&mut duel, Seat::Second, shots[19]), Err(Refusal::Over));
    assert_eq!(
        [duel.play_again(1, &CHANCE), duel.play_again(1, &CHANCE)],
        [Ok(()); 2]
    );
    assert_eq!(
        (duel.game, phases(&duel)),
        (2, [Phase::TheirTurn, Phase::YourTurn])
    );
}

#[test]
fn d7_a_shot_aimed_in_an_older_state_is_not_fired() {
    let mut duel = duel();
    let old = duel.state(Seat::First);
    alternate(&mut duel, &[(3, 3), (4, 4)]);
    assert_eq!(
        duel.shoot(Seat::First, old.shot_at(Cell::new(3, 3))),
        Ok(())
    );
    assert_eq!(
        duel.shoot(Seat::First, old.shot_at(Cell::new(5, 5))),
        Err(Refusal::Stale)
    );
    assert_eq!(duel.shots.len(), 2);
}

#[test]
fn d7_every_change_makes_a_newer_state_and_none_shows_a_hidden_ship() {
    for seed in 0..100 {
        let mut rng = Rng::new(seed);
        let mut duel = Duel::new(1, false, &rng);
        let mut states = vec![duel.state(Seat::First)];
        duel.paired = true;
        while duel.winner().is_none() {
            let seat = duel.shooter(duel.turn());
            let state = duel.state(seat);
            assert_knows_only_its_shots(&state, &duel.fleets[seat.other() as usize]);
            states.push(duel.state(Seat::First));
            let cell = rng.choose(BOARD.cells().filter(|&cell| state.check_shot(cell).is_ok()));
            fire(&mut duel, seat, cell.unwrap().into()).unwrap();
        }
        states.push(duel.state(Seat::First));
        duel.part(&rng);
        states.push(duel.state(Seat::First));
        assert!(
            states
                .windows(2)
                .all(|w| w[1].is_newer_than(&w[0]) && !w[0].is_newer_than(&w[1]))
        );
    }
}

fn assert_knows_only_its_shots(state: &State, hidden: &[Placement]) {
    let hit = |cell| state.target.get(cell) == Square::Hit;
    for ship in hidden {
        assert_eq!(state.sunk.contains(ship), ship.cells().all(hit));
        assert!(
            ship.cells()
                .all(|cell| state.target.get(cell) != Square::Water)
        );
    }
}
