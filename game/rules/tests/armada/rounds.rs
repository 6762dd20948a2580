//! Resolving a round, and what each player sees of it.

use battleship_rules::armada::wire::{Mark, Report, Sight};
use battleship_rules::armada::{Move, Refusal};
use battleship_rules::{Cell, Chart, Symbol};

use crate::support::*;

/// The top-left corner of a chart, five cells by three.
fn corner<T: Symbol>(chart: &Chart<T, 10>) -> [String; 3] {
    [0, 1, 2].map(|y| {
        (0..5)
            .map(|x| chart.get(Cell::new(x, y)).symbol())
            .collect()
    })
}

#[test]
fn a7_a_round_needs_two_players_and_everyones_fleet_and_turn() {
    let mut room = room(1);
    room.send(JAN, &[]).unwrap();
    room.join(name(ADA), 0).unwrap();
    assert_eq!(room.send(ADA, &[]), Err(Refusal::NoFleet));
    room.place(name(ADA), fleet()).unwrap();
    assert_eq!(room.round, 1);
    room.send(ADA, &[]).unwrap();
    assert_eq!(room.round, 2);
}

#[test]
fn a7_heals_then_movement_then_shots_then_spies() {
    let mut room = room(2);
    room.players[ADA].ships[4] = patrolling(across(0, 4, 2), (0, 9));
    room.players[ADA].ships[4].damage = 0b01;
    room.play(&[
        &[spy(ADA, 1, 5), shoot(ADA, 1, 5), spy(ADA, 0, 5)],
        &[Move::Heal { ship: 4, points: 1 }],
    ]);
    assert_eq!(room.players[ADA].ships[4].damage, 0b10);
    assert_eq!(
        room.spies.iter().map(|spy| spy.segment).collect::<Vec<_>>(),
        [0]
    );
}

#[test]
fn a9_every_shot_at_a_whole_segment_is_paid() {
    let mut room = room(3);
    room.play(&[&[shoot(BO, 0, 0), shoot(BO, 0, 0)], &[shoot(BO, 0, 0)]]);
    let purses = [JAN, ADA].map(|seat| (room.seen_by(seat).money, room.seen_by(seat).score));
    assert_eq!(purses, [(10 - 4 + 10 + 5, 2), (10 - 2 + 5 + 5, 1)]);
    assert_eq!(room.players[BO].ships[0].health(), 4);
}

#[test]
fn a9_a_shot_at_old_damage_is_a_hit_that_pays_nothing() {
    let mut room = room(3);
    room.play(&[&[shoot(BO, 0, 0)]]);
    room.play(&[&[], &[shoot(BO, 0, 0), shoot(BO, 9, 9)]]);
    let view = room.seen_by(ADA);
    assert_eq!(
        view.last_round,
        Report {
            hits: 1,
            misses: 1,
            earned: 0,
            struck: 0
        }
    );
    assert_eq!((view.money, view.score), (16, 0));
    assert_eq!(view.opponents[1].shots.get(Cell::new(0, 0)), Mark::Hit);
}

#[test]
fn a10_a_spy_shows_its_owner_alone_the_cells_around_it() {
    let mut room = room(3);
    room.play(&[&[spy(BO, 3, 1)], &[shoot(BO, 4, 0)]]);
    assert_eq!(
        corner(&room.seen_by(JAN).opponents[1].seen),
        ["..##x", "..#@~", "..#~~"]
    );
    assert_eq!(room.seen_by(ADA).opponents[1].seen, Chart::default());
    assert_eq!((room.seen_by(JAN).money, room.seen_by(JAN).score), (12, 0));
}

#[test]
fn a10_a_spy_does_not_land_on_water_or_damage() {
    let mut room = room(2);
    room.players[ADA].ships[0].damage = 1;
    room.play(&[&[spy(ADA, 9, 9), spy(ADA, 0, 0)]]);
    assert_eq!(room.spies, []);
}

#[test]
fn a10_a_spy_rides_along_until_anyone_hits_its_segment() {
    let mut room = room(3);
    room.players[BO].ships[4] = patrolling(across(0, 4, 2), (0, 9));
    room.play(&[&[spy(BO, 0, 5)]]);
    room.play(&[]);
    assert_eq!(
        room.seen_by(JAN).opponents[1].seen.get(Cell::new(0, 6)),
        Sight::Spy
    );
    room.play(&[&[], &[shoot(BO, 0, 7)]]);
    assert_eq!(room.seen_by(JAN).opponents[1].seen, Chart::default());
}

#[test]
fn a11_own_shots_show_on_an_opponents_board_and_everyones_on_ones_own() {
    let mut room = room(3);
    room.play(&[&[shoot(BO, 0, 0), shoot(BO, 4, 1)], &[shoot(BO, 2, 2)]]);
    assert_eq!(
        corner(&room.seen_by(JAN).opponents[1].shots),
        ["x....", "....o", "....."]
    );
    assert_eq!(corner(&room.seen_by(BO).shots), ["x....", "....o", "..x.."]);
    assert_eq!(room.seen_by(BO).last_round.struck, 2);
}

#[test]
fn a11_a_cell_shows_the_latest_shot_at_it() {
    let mut room = room(2);
    room.players[ADA].ships[0] = patrolling(across(0, 0, 5), (5, 0));
    for expected in [Mark::Hit, Mark::Miss] {
        room.play(&[&[shoot(ADA, 1, 0)]]);
        assert_eq!(
            room.seen_by(JAN).opponents[0].shots.get(Cell::new(1, 0)),
            expected
        );
    }
    assert_eq!(room.shots.len(), 1);
}
