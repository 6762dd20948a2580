//! Money, score and damage in every round of thousands of random games, worked out from the
//! turns and from where the ships ended up, without the room's own record of the shots.

use battleship_rules::armada::{Move, Player, Room};
use battleship_rules::{Cell, Name};

use crate::random_play::{GAMES, Round, each_round};

fn price(one: &Move) -> u32 {
    match *one {
        Move::Shoot { .. } => 2,
        Move::Spy { .. } => 3,
        Move::Move { .. } | Move::Halt { .. } => 1,
        Move::Heal { points, .. } => 5 * u32::from(points),
    }
}

/// Those for whom the round was played: nobody, if third passes left fewer than two.
fn contenders(round: &Round) -> Vec<&Player> {
    let sent = |player: &Player| round.turns.iter().any(|turn| turn.0 == player.name);
    let stays = |player: &&Player| player.is_playing() && (sent(player) || player.passes < 2);
    let players: Vec<_> = round.before.players.iter().filter(stays).collect();
    if players.len() < 2 {
        Vec::new()
    } else {
        players
    }
}

fn shots_of(round: &Round, name: Name) -> impl Iterator<Item = (Name, Cell)> {
    let moves = round.moves_of(name).iter();
    moves
        .filter(|one| matches!(one, Move::Shoot { .. }))
        .filter_map(Move::aim)
}

/// Where a player's whole segments lay after the heals and the movement, in order.
fn exposed(round: &Round, before: &Player, after: &Room) -> Vec<Cell> {
    let moved = &after.player(before.name).unwrap().ships;
    let mut cells = Vec::new();
    for (number, (ship, moved)) in (0..).zip(before.ships.iter().zip(moved)) {
        let heal = |one: &Move| match *one {
            Move::Heal { ship, points } if ship == number => points,
            _ => 0,
        };
        let mut repairs = 0..round.moves_of(before.name).iter().map(heal).sum();
        for (segment, cell) in moved.placement().cells().enumerate() {
            if !ship.is_damaged(segment) || repairs.next().is_some() {
                cells.push(cell);
            }
        }
    }
    cells
}

#[test]
fn a5_a6_a9_money_adds_up() {
    let (mut all_paid, mut all_refunded) = (0, 0);
    each_round(GAMES, |round, room, _| {
        let contenders = contenders(round);
        let contender = |name| contenders.iter().find(|player| player.name == name);
        let pays = |&(target, at): &(Name, Cell)| {
            contender(target).is_some_and(|target| exposed(round, target, room).contains(&at))
        };
        let wasted = |one: &&Move| {
            let gone = |(target, _)| contender(target).is_none();
            !contenders.is_empty() && one.aim().is_some_and(gone)
        };
        for (before, after) in round.before.players.iter().zip(&room.players) {
            let moves = round.moves_of(after.name);
            let spent: u32 = moves.iter().map(price).sum();
            let refunded: u32 = moves.iter().filter(wasted).map(price).sum();
            let paid = shots_of(round, after.name).filter(pays).count() as u32;
            let income = if after.is_playing() { 5 } else { 0 };
            let money = before.money - spent + refunded + 5 * paid + income;
            assert_eq!(
                (after.money, after.score),
                (money, before.score + paid),
                "{room:?}"
            );
            all_paid += paid;
            all_refunded += refunded;
        }
    });
    assert!(
        all_paid > 10_000 && all_refunded > 0,
        "these games prove too little"
    );
}

#[test]
fn a6_a9_a_segment_is_whole_if_it_was_or_was_healed_and_nobody_shot_it() {
    each_round(GAMES, |round, room, _| {
        let shots: Vec<_> = (room.players.iter())
            .flat_map(|player| shots_of(round, player.name))
            .collect();
        for before in contenders(round) {
            let mut expected = exposed(round, before, room);
            expected.retain(|&cell| !shots.contains(&(before.name, cell)));
            let ships = &room.player(before.name).unwrap().ships;
            let whole = ships.iter().flat_map(|ship| {
                let cells = ship.placement().cells().enumerate();
                cells.filter(|&(segment, _)| !ship.is_damaged(segment))
            });
            assert!(whole.map(|(_, cell)| cell).eq(expected), "{room:?}");
        }
    });
}
