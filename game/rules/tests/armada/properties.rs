//! What holds in every round of thousands of random games. A room's id is its seed.

use battleship_rules::armada::wire::{ShipPlan, View};
use battleship_rules::armada::{BOARD, Player, Room, Ship, Spy};
use battleship_rules::{Cell, CellSet, Name, Rng};

use crate::random_play::{GAMES, any_move, each_round, sailing_fleet};

fn afloat(player: &Player) -> impl Iterator<Item = &Ship> {
    player.ships.iter().filter(|ship| !ship.is_destroyed())
}

#[test]
fn a8_ships_never_overlap_or_leave_their_path_or_the_board() {
    let mut blocked = 0;
    each_round(GAMES, |round, room, _| {
        for (before, player) in round.before.players.iter().zip(&room.players) {
            let mut taken = CellSet::new();
            for ship in afloat(player) {
                let free = ship
                    .placement()
                    .cells()
                    .all(|cell| BOARD.contains(cell) && taken.insert(cell));
                let on_path = ship
                    .path
                    .is_none_or(|path| path.lap().any(|cell| cell == ship.at));
                assert!(free && on_path, "{room:?}");
            }
            let passed = player.is_playing() && player.passes > 0;
            let stuck = |ship: &&Ship| ship.path.is_some() && before.ships.contains(ship);
            blocked += usize::from(passed) * afloat(player).filter(stuck).count();
        }
    });
    assert!(
        blocked > 100,
        "these games hold too few collisions: {blocked}"
    );
}

#[test]
fn a7_the_order_in_which_turns_arrive_changes_nothing() {
    each_round(GAMES, |round, room, rng| {
        let mut turns: Vec<_> = round.turns.iter().collect();
        turns.sort_by_cached_key(|_| rng.next_u64());
        assert_eq!(&round.play_in_order(turns.into_iter()), room);
    });
}

#[test]
fn a11_no_view_depends_on_what_its_player_may_not_know() {
    let mut spied = 0;
    each_round(GAMES, |round, _, rng| {
        // One turn is in, so that there is a secret turn as well.
        let mut room = round.before.clone();
        if let Some((name, moves)) = round.turns.first() {
            room.submit(*name, room.round, moves, 0).unwrap();
        }
        let viewer = rng.choose(&room.players).unwrap();
        spied += room
            .spies
            .iter()
            .filter(|spy| spy.owner == viewer.name)
            .count();
        let other_world = with_other_secrets(&room, viewer.name, rng);
        assert_eq!(other_world.view(viewer), room.view(viewer), "{room:?}");
        assert_eq!(other_world.scores(), room.scores());

        // Nor may a refusal give anything away.
        let target = rng
            .choose(room.players.iter().filter(|one| one.is_playing()))
            .unwrap_or(viewer);
        let moves = [any_move(target, rng), any_move(target, rng)];
        let verdict = |mut room: Room| room.submit(viewer.name, room.round, &moves, 0);
        assert_eq!(verdict(other_world), verdict(room.clone()), "{room:?}");
    });
    assert!(spied > 1000, "these games hold too few spies: {spied}");
}

/// The room with everything changed that `viewer` has no right to know.
fn with_other_secrets(room: &Room, viewer: Name, rng: &mut Rng) -> Room {
    let mut room = room.clone();
    room.shots
        .retain(|shot| shot.shooter == viewer || shot.target == viewer);
    room.spies.retain(|spy| spy.owner == viewer);
    for other in room.players.iter_mut().filter(|other| other.name != viewer) {
        other.money = rng.below(100) as u32;
        other.turn.iter_mut().for_each(|turn| turn.moves.clear());
        let riding = room.spies.iter().filter(|spy| spy.target == other.name);
        let spies: Vec<Cell> = riding
            .filter_map(|spy| {
                other.ships[usize::from(spy.ship)]
                    .placement()
                    .cells()
                    .nth(spy.segment.into())
            })
            .collect();
        let watched = |cell: Cell| {
            spies
                .iter()
                .any(|spy| spy.x.abs_diff(cell.x).max(spy.y.abs_diff(cell.y)) <= 1)
        };
        for ship in &mut other.ships {
            *ship = disguised(*ship, watched, rng);
        }
        room.spies.push(Spy {
            owner: other.name,
            target: viewer,
            ship: 0,
            segment: 0,
        });
    }
    room
}

/// A ship that differs from `ship` in whatever is not on a watched cell.
fn disguised(ship: Ship, watched: impl Fn(Cell) -> bool + Copy, rng: &mut Rng) -> Ship {
    let cells = ship.placement().cells();
    if !ship.is_destroyed() && cells.clone().any(watched) {
        // It stays afloat, since a segment out of sight is whole or nothing changes.
        let hidden: u8 = cells
            .enumerate()
            .map(|(i, cell)| u8::from(!watched(cell)) << i)
            .sum();
        return Ship {
            path: None,
            progress: 0,
            damage: ship.damage & !hidden,
            ..ship
        };
    }
    let at = Cell::new(rng.below(6) as u8, rng.below(6) as u8);
    let elsewhere = Ship {
        at,
        path: None,
        damage: 0,
        ..ship
    };
    if elsewhere.placement().cells().any(watched) {
        Ship {
            damage: u8::MAX,
            ..ship
        }
    } else {
        elsewhere
    }
}

#[test]
fn a17_views_and_fleets_survive_the_wire_and_stay_small() {
    each_round(50, |_, room, rng| {
        let view = room.view(rng.choose(&room.players).unwrap());
        let json = serde_json::to_string(&view).unwrap();
        assert_eq!(serde_json::from_str::<View>(&json).unwrap(), view);
        assert!(json.len() < 2048, "{json}");
        for ship in sailing_fleet(rng) {
            assert_eq!(Ship::try_from(&ShipPlan::from(&ship)), Ok(ship));
        }
    });
}
