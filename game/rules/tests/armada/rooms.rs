//! Joining, leaving, winning and running out of time.

use battleship_rules::Rng;
use battleship_rules::armada::wire::Status::{Draw, Lost, Move, Wait, Won};
use battleship_rules::armada::{PATIENCE_MS, Refusal, Room, check_fleet};

use crate::support::*;

const CHANCE: Rng = Rng::new(1);

#[test]
fn a1_resigning_hands_the_game_to_the_last_one_left() {
    let mut room = room(3);
    room.play(&[]);
    room.resign(name(JAN), 0);
    assert_eq!(room.statuses(), [Lost, Move, Move]);
    room.resign(name(BO), 0);
    assert_eq!(
        (room.statuses(), room.closed),
        (vec![Lost, Won, Lost], true)
    );
}

#[test]
fn a1_leaving_before_both_have_a_fleet_only_frees_the_seat() {
    let mut room = room(1);
    room.join(name(ADA), 0).unwrap();
    room.resign(name(ADA), 0);
    assert_eq!(
        (room.statuses(), room.has_seat(), room.deadline()),
        (vec![Wait], true, None)
    );
}

#[test]
fn a2_a_room_that_its_only_player_leaves_is_as_new() {
    let mut room = room(1);
    room.send(JAN, &[]).unwrap();
    room.resign(name(JAN), 0);
    assert_eq!(room, Room::new(1));
}

#[test]
fn a2_a_room_seats_four_until_it_resolves_a_round() {
    assert_eq!(room(4).join(name(4), 0), Err(Refusal::NoSeat));
    let mut room = room(3);
    assert!(room.has_seat());
    room.play(&[]);
    assert_eq!(room.join(name(3), 0), Err(Refusal::NoSeat));
}

#[test]
fn a12_a_player_without_ships_is_out_and_the_last_one_wins() {
    let mut room = rich_room(3);
    room.play(&[&broadside(BO), &[], &[spy(JAN, 0, 0)]]);
    assert_eq!(
        (room.statuses(), room.spies.len()),
        (vec![Move, Move, Lost], 0)
    );
    assert_eq!(room.send(BO, &[]), Err(Refusal::NotPlaying));
    assert_eq!(
        room.send(JAN, &[shoot(BO, 0, 0)]),
        Err(Refusal::NotAnOpponent(name(BO)))
    );
    room.play(&[&[], &broadside(JAN)]);
    assert_eq!(
        (room.statuses(), room.closed),
        (vec![Lost, Won, Lost], true)
    );
}

#[test]
fn a12_the_last_players_sinking_each_other_is_a_draw() {
    let mut room = rich_room(3);
    room.play(&[&broadside(BO)]);
    room.play(&[&broadside(ADA), &broadside(JAN)]);
    assert_eq!(
        (room.statuses(), room.closed),
        (vec![Draw, Draw, Lost], true)
    );
}

#[test]
fn a13_the_status_says_whether_there_is_something_to_do() {
    let mut room = Room::new(1);
    room.join(name(JAN), 0).unwrap();
    assert_eq!(room.statuses(), [Move]);
    room.place(name(JAN), fleet()).unwrap();
    assert_eq!(room.statuses(), [Wait]);
    room.join(name(ADA), 0).unwrap();
    assert_eq!(room.statuses(), [Move, Move]);
    room.send(JAN, &[]).unwrap();
    assert_eq!(room.statuses(), [Wait, Move]);
    assert_eq!([Wait, Move, Lost, Won, Draw].map(u8::from), [0, 1, 2, 3, 4]);
}

#[test]
fn a15_the_scores_list_everyone_best_first() {
    let mut room = rich_room(3);
    room.play(&[&[], &broadside(BO), &[shoot(JAN, 0, 0)]]);
    let scores: Vec<_> = room
        .scores()
        .iter()
        .map(|rank| (rank.name, rank.points))
        .collect();
    assert_eq!(scores, [(name(ADA), 17), (name(BO), 1), (name(JAN), 0)]);
}

#[test]
fn a16_ten_minutes_run_from_when_there_is_somebody_to_keep_waiting() {
    let mut room = room(1);
    assert_eq!(room.deadline(), None);
    room.join(name(ADA), 1000).unwrap();
    room.join(name(BO), 5000).unwrap();
    let deadlines: Vec<_> = room.players.iter().map(|player| player.deadline).collect();
    assert_eq!(deadlines, [601_000, 601_000, 605_000].map(Some));
}

#[test]
fn a16_three_passes_in_a_row_resign() {
    let mut room = room(2);
    let pass = |room: &mut Room| {
        room.send(JAN, &[]).unwrap();
        room.time_out(&CHANCE);
        room.players[ADA].passes
    };
    assert_eq!([pass(&mut room), pass(&mut room)], [1, 2]);
    assert_eq!(room.deadline(), Some(3 * PATIENCE_MS));
    assert_eq!(room.submit(name(ADA), 2, &[], 0), Err(Refusal::TurnSent));
    room.play(&[]);
    assert_eq!(
        [pass(&mut room), pass(&mut room), pass(&mut room)],
        [1, 2, 3]
    );
    assert_eq!(room.statuses(), [Won, Lost]);
}

#[test]
fn a16_nobody_wins_a_room_that_everyone_abandons() {
    let mut room = room(1);
    room.join(name(ADA), 0).unwrap();
    (0..3).for_each(|_| room.time_out(&CHANCE));
    assert_eq!(check_fleet(&room.players[ADA].ships), Ok(()));
    assert_eq!((room.statuses(), room.deadline()), (vec![Lost, Lost], None));
}
