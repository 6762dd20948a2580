//! Placing ships, and how they move.

use battleship_rules::Cell;
use battleship_rules::armada::{Move, Path, Refusal, Ship, check_fleet};
use battleship_rules::fleet::Misfit;

use crate::support::*;

/// Where these ships are after each round.
fn voyage(ships: &[Ship], rounds: &[&[Move]]) -> Vec<Vec<(u8, u8)>> {
    let mut room = room(2);
    room.players[JAN].ships = ships.to_vec();
    let after = |moves: &&[Move]| {
        room.play(&[moves]);
        room.players[JAN]
            .ships
            .iter()
            .map(|ship| ship.at.into())
            .collect()
    };
    rounds.iter().map(after).collect()
}

fn after_a_round(ships: &[Ship]) -> Vec<(u8, u8)> {
    voyage(ships, &[&[]]).concat()
}

#[test]
fn a3_a_fleet_has_the_five_lengths_on_the_board_and_apart() {
    let with_last = |place| check_fleet(&[&[moored(place)], &fleet()[..4]].concat());
    assert_eq!(with_last(down(9, 8, 2)), Ok(()));
    assert_eq!(with_last(down(9, 7, 3)), Err(Refusal::WrongFleet));
    assert_eq!(
        with_last(down(4, 0, 2)),
        Err(Refusal::Misfit(Misfit::Overlap))
    );
    assert_eq!(check_fleet(&fleet()[..4]), Err(Refusal::WrongFleet));
    assert_eq!(
        Ship::new(down(9, 9, 2), None),
        Err(Refusal::Misfit(Misfit::OffBoard))
    );
}

#[test]
fn a3_a_fleet_is_placed_once() {
    let mut other = fleet();
    other[4] = moored(down(9, 8, 2));
    assert_eq!(room(1).place(name(JAN), other), Err(Refusal::FleetPlaced));
    assert_eq!(room(1).place(name(JAN), fleet()), Ok(()));
}

#[test]
fn a4_a_ship_starts_on_its_paths_edge_and_fits_all_along_it() {
    let path = Path::between(Cell::new(5, 4), Cell::new(1, 1));
    assert!(Ship::new(across(1, 2, 5), path).is_ok());
    assert_eq!(Ship::new(across(2, 2, 5), path), Err(Refusal::NotOnPath));
    let wider = Path::between(Cell::new(6, 4), Cell::new(1, 1));
    assert_eq!(
        Ship::new(across(1, 2, 5), wider),
        Err(Refusal::PathOffBoard)
    );
}

#[test]
fn a4_a_ship_goes_round_clockwise() {
    let lap = voyage(&[patrolling(down(3, 2, 3), (1, 1))], &[&[][..]; 7]).concat();
    assert_eq!(
        lap,
        [(2, 2), (1, 2), (1, 1), (2, 1), (3, 1), (3, 2), (2, 2)]
    );
}

#[test]
fn a4_a_path_one_cell_wide_goes_back_and_forth() {
    let ship = Ship::new(
        across(0, 1, 2),
        Path::between(Cell::new(0, 0), Cell::new(0, 2)),
    );
    let lap = voyage(&[ship.unwrap()], &[&[][..]; 5]).concat();
    assert_eq!(lap, [(0, 2), (0, 1), (0, 0), (0, 1), (0, 2)]);
}

#[test]
fn a6_move_adds_a_step_and_halt_takes_it_away() {
    let rounds: [&[Move]; 3] = [&[Move::Move { ship: 0 }], &[Move::Halt { ship: 0 }], &[]];
    let stops = voyage(&[patrolling(across(0, 0, 2), (5, 0))], &rounds).concat();
    assert_eq!(stops, [(2, 0), (2, 0), (3, 0)]);
}

#[test]
fn a8_smaller_ship_yields() {
    let ships = [
        patrolling(across(0, 0, 2), (0, 1)),
        patrolling(across(0, 2, 3), (0, 1)),
    ];
    assert_eq!(after_a_round(&ships), [(0, 0), (0, 1)]);
}

#[test]
fn a8_at_equal_size_the_later_ship_yields() {
    let ships = [
        patrolling(across(0, 2, 3), (0, 1)),
        patrolling(across(0, 0, 3), (0, 1)),
    ];
    assert_eq!(after_a_round(&ships), [(0, 1), (0, 0)]);
}

#[test]
fn a8_a_ship_that_stays_anyway_stops_a_larger_one() {
    let ships = [
        patrolling(across(0, 0, 5), (0, 3)),
        patrolling(across(0, 1, 2), (0, 3)),
    ];
    assert_eq!(
        voyage(&ships, &[&[Move::Halt { ship: 1 }], &[]]),
        [[(0, 0), (0, 1)], [(0, 1), (0, 2)]]
    );
}

#[test]
fn a8_a_stop_passes_back_along_a_column_of_ships() {
    let column =
        [(0, 5), (1, 2), (2, 4)].map(|(y, length)| patrolling(across(0, y, length), (0, 9)));
    assert_eq!(after_a_round(&column), [(0, 1), (0, 2), (0, 3)]);
    let blocked = [&column[..], &[moored(across(0, 3, 3))]].concat();
    assert_eq!(after_a_round(&blocked), [(0, 0), (0, 1), (0, 2), (0, 3)]);
}

#[test]
fn a8_the_largest_ships_settle_first() {
    // The 4 yields to the 5, which clears the way for the 2 that it would have met.
    let ships = [
        patrolling(across(6, 2, 2), (6, 1)),
        patrolling(across(3, 0, 4), (3, 1)),
        patrolling(across(0, 2, 5), (0, 1)),
    ];
    assert_eq!(after_a_round(&ships), [(6, 1), (3, 0), (0, 1)]);
}

#[test]
fn a8_the_extra_step_comes_after_everyones_first() {
    let ships = [
        patrolling(across(0, 0, 5), (0, 9)),
        patrolling(across(0, 1, 2), (0, 9)),
    ];
    assert_eq!(
        voyage(&ships, &[&[Move::Move { ship: 0 }]]),
        [[(0, 1), (0, 2)]]
    );
}

#[test]
fn a8_damage_travels_with_the_ship() {
    let mut room = room(2);
    room.players[ADA].ships[0] = patrolling(across(0, 0, 5), (5, 0));
    room.play(&[&[shoot(ADA, 2, 0)]]);
    room.play(&[&[shoot(ADA, 3, 0)]]);
    assert_eq!(
        (room.players[ADA].ships[0].damage, room.players[JAN].score),
        (0b10, 1)
    );
}

#[test]
fn a12_a_destroyed_ship_is_neither_in_the_way_nor_a_target() {
    let mut room = room(2);
    room.players[ADA].ships[3] = patrolling(across(0, 3, 3), (0, 9));
    room.play(&[&[shoot(ADA, 0, 4), shoot(ADA, 1, 4)]]);
    room.play(&[]);
    room.play(&[&[shoot(ADA, 0, 4)]]);
    assert_eq!(room.players[ADA].ships[3].at, Cell::new(0, 5));
    assert_eq!(room.seen_by(JAN).last_round.misses, 1);
}
