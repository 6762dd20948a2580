//! Money, and which turns are taken.

use battleship_rules::Cell;
use battleship_rules::armada::wire::MoveList;
use battleship_rules::armada::{Move, Refusal};

use crate::support::*;

#[test]
fn a5_ten_to_start_five_more_a_round_and_the_rest_is_kept() {
    let mut room = room(2);
    assert_eq!(room.seen_by(JAN).money, 10);
    room.play(&[&[shoot(ADA, 9, 9)]]);
    assert_eq!((room.seen_by(JAN).money, room.seen_by(ADA).money), (13, 15));
}

#[test]
fn a6_a14_the_price_list_is_what_the_server_charges() {
    let mut room = rich_room(2);
    room.players[JAN].ships[0].damage = 0b11;
    room.players[JAN].ships[3] = patrolling(across(0, 3, 3), (1, 3));
    room.players[JAN].ships[4] = patrolling(across(0, 4, 2), (0, 5));
    let moves = [
        shoot(ADA, 0, 0),
        spy(ADA, 0, 0),
        Move::Move { ship: 3 },
        Move::Halt { ship: 4 },
        Move::Heal { ship: 0, points: 2 },
    ];
    assert_eq!(
        moves.map(|one| MoveList::standard().cost(&[one])),
        [2, 3, 1, 1, 10]
    );
    room.send(JAN, &moves).unwrap();
    assert_eq!(room.seen_by(JAN).money, 83);
}

#[test]
fn a6_a_turn_may_cost_all_the_money_and_no_more() {
    let mut moves = vec![shoot(ADA, 0, 0); 4];
    moves.push(spy(ADA, 0, 0));
    assert_eq!(
        room(2).send(JAN, &moves),
        Err(Refusal::TooExpensive {
            cost: 11,
            money: 10
        })
    );
    assert_eq!(room(2).send(JAN, &[shoot(ADA, 0, 0); 5]), Ok(()));
}

#[test]
fn a6_one_illegal_move_refuses_the_whole_turn() {
    let mut room = rich_room(2);
    let ships = &mut room.players[JAN].ships;
    (ships[0].damage, ships[1].damage) = (0b101, 0b1111);
    ships[4] = patrolling(across(0, 4, 2), (0, 5));
    let heal = |ship, points| Move::Heal { ship, points };
    let legal = [heal(0, 1), Move::Move { ship: 4 }];
    let before = room.clone();
    for (illegal, refusal) in [
        (shoot(JAN, 0, 0), Refusal::NotAnOpponent(name(JAN))),
        (spy(BO, 0, 0), Refusal::NotAnOpponent(name(BO))),
        (shoot(ADA, 10, 0), Refusal::CellOffBoard(Cell::new(10, 0))),
        (Move::Halt { ship: 0 }, Refusal::NoPath),
        (Move::Halt { ship: 4 }, Refusal::SteeredTwice),
        (Move::Move { ship: 5 }, Refusal::NoSuchShip(5)),
        (heal(0, 0), Refusal::NoPoints),
        (heal(0, 2), Refusal::PastFullHealth),
        (heal(2, 255), Refusal::PastFullHealth),
        (heal(1, 1), Refusal::Destroyed),
    ] {
        let moves = [legal[0], legal[1], illegal];
        assert_eq!(room.seen_by(JAN).check(&moves), Err(refusal));
        assert_eq!(room.send(JAN, &moves), Err(refusal));
        assert_eq!(room, before);
    }
    assert_eq!(room.send(JAN, &legal), Ok(()));
}

#[test]
fn a6_up_to_32_moves_once_a_round() {
    let mut room = rich_room(2);
    assert_eq!(
        room.send(JAN, &[shoot(ADA, 9, 9); 33]),
        Err(Refusal::TooManyMoves)
    );
    assert_eq!(room.send(JAN, &[shoot(ADA, 9, 9); 32]), Ok(()));
    assert_eq!(room.send(JAN, &[]), Err(Refusal::TurnSent));
}

#[test]
fn a6_healing_repairs_the_first_segments_first() {
    let mut room = room(2);
    room.players[JAN].ships[0].damage = 0b11010;
    room.play(&[&[Move::Heal { ship: 0, points: 2 }]]);
    assert_eq!(room.players[JAN].ships[0].damage, 0b10000);
}

#[test]
fn a6_moves_aimed_at_somebody_who_then_leaves_are_refunded() {
    let mut room = room(3);
    room.send(JAN, &[shoot(BO, 0, 0), spy(BO, 1, 0), shoot(ADA, 9, 9)])
        .unwrap();
    room.send(ADA, &[]).unwrap();
    room.resign(name(BO), 0);
    assert_eq!((room.round, room.seen_by(JAN).money), (2, 13));
}

#[test]
fn a18_a_repeated_turn_is_not_the_next_rounds() {
    let mut room = room(2);
    let moves = [shoot(JAN, 0, 0)];
    room.play(&[&[], &moves]);
    let before = room.clone();
    assert_eq!(room.submit(name(ADA), 1, &moves, 0), Ok(()));
    assert_eq!(
        room.submit(name(ADA), 3, &moves, 0),
        Err(Refusal::WrongRound { current: 2 })
    );
    assert_eq!(room, before);
}
