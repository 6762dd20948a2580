//! Writing what has changed in an Armada room to its tables.

use battleship_rules::armada::{Move, Outcome, Player, Room, Ship, Turn};
use rusqlite::{Connection, Result};

use super::column::{self, Millis};
use super::execute;

/// `new` is `old` after one step, so each player has at most one new turn.
pub fn changes(db: &Connection, old: &Room, new: &Room) -> Result<()> {
    if (old.round, old.closed, old.has_seat()) != (new.round, new.closed, new.has_seat()) {
        summary(db, new)?;
    }
    for gone in old
        .players
        .iter()
        .filter(|player| new.player(player.name).is_none())
    {
        execute(
            db,
            "DELETE FROM seats WHERE room = ? AND name = ?",
            (new.id, gone.name.as_str()),
        )?;
    }
    for player in &new.players {
        let before = old.player(player.name);
        if before.map(|before| seat_row(old, before)) != Some(seat_row(new, player)) {
            seat(db, new, player)?;
        }
        belongings(db, new.id, before, player)?;
    }
    if old.spies != new.spies {
        spies(db, new)?;
    }
    if old.shots != new.shots {
        shots(db, new, old.round)?;
    }
    Ok(())
}

pub fn summary(db: &Connection, room: &Room) -> Result<()> {
    let sql = "INSERT INTO rooms VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT (id) DO UPDATE SET round = ?2, closed = ?3, vacant = ?4";
    execute(db, sql, (room.id, room.round, room.closed, room.has_seat()))
}

fn seat_row(room: &Room, player: &Player) -> (u8, u8, u32, u8, Option<u64>) {
    let seat = room
        .players
        .iter()
        .take_while(|other| other.name != player.name)
        .count();
    (
        seat as u8,
        room.status(player).into(),
        player.score,
        player.passes,
        player.deadline,
    )
}

fn seat(db: &Connection, room: &Room, player: &Player) -> Result<()> {
    let sql = "INSERT INTO seats VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (room, name)
               DO UPDATE SET seat = ?3, status = ?4, score = ?5, passes = ?6, deadline_ms = ?7";
    let (seat, status, score, passes, deadline) = seat_row(room, player);
    let name = player.name.as_str();
    execute(
        db,
        sql,
        (
            room.id,
            name,
            seat,
            status,
            score,
            passes,
            deadline.map(Millis),
        ),
    )
}

fn belongings(db: &Connection, room: u32, old: Option<&Player>, new: &Player) -> Result<()> {
    let name = new.name.as_str();
    if old.map(|old| old.money) != Some(new.money) {
        execute(
            db,
            "UPDATE users SET money = ? WHERE name = ?",
            (new.money, name),
        )?;
    }
    if new.outcome == Some(Outcome::Won) && old.is_some_and(Player::is_playing) {
        execute(
            db,
            "UPDATE users SET wins = wins + 1 WHERE name = ?",
            [name],
        )?;
    }
    for (new_ship, number) in new.ships.iter().zip(0u8..) {
        if old.and_then(|old| old.ships.get(usize::from(number))) != Some(new_ship) {
            ship(db, room, name, number, new_ship)?;
        }
    }
    match &new.turn {
        Some(sent) if old.is_none_or(|old| old.turn != new.turn) => turn(db, room, name, sent),
        _ => Ok(()),
    }
}

fn ship(db: &Connection, room: u32, name: &str, number: u8, ship: &Ship) -> Result<()> {
    let segments: String = (0..ship.length.into())
        .map(|segment| {
            if ship.is_damaged(segment) {
                column::DAMAGED
            } else {
                column::WHOLE
            }
        })
        .collect();
    let path = ship.path.map(|path| serde_json::json!(path).to_string());
    let (at, way) = (ship.at, column::word_for(ship.direction));
    execute(
        db,
        "REPLACE INTO ships VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            room,
            name,
            number,
            at.x,
            at.y,
            way,
            segments,
            ship.health(),
            path,
            ship.progress,
        ),
    )
}

fn turn(db: &Connection, room: u32, name: &str, turn: &Turn) -> Result<()> {
    let cost: u32 = turn.moves.iter().map(Move::cost).sum();
    let sql = "INSERT INTO turn_numbers VALUES (?, ?, ?, ?, ?)";
    execute(db, sql, (room, name, turn.round, cost, turn.passed))?;
    for (next, number) in turn.moves.iter().zip(0..) {
        let (target, at) = next.aim().unzip();
        let (target, x, y) = (
            target.map(|name| name.to_string()),
            at.map(|at| at.x),
            at.map(|at| at.y),
        );
        let (ship, points) = match *next {
            Move::Shoot { .. } | Move::Spy { .. } => (None, None),
            Move::Move { ship } | Move::Halt { ship } => (Some(ship), None),
            Move::Heal { ship, points } => (Some(ship), Some(points)),
        };
        let kind = next.kind().name().to_uppercase();
        let sql = "INSERT INTO turn_updates VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        execute(
            db,
            sql,
            (
                room, name, turn.round, number, kind, target, x, y, ship, points,
            ),
        )?;
    }
    Ok(())
}

fn spies(db: &Connection, room: &Room) -> Result<()> {
    execute(db, "DELETE FROM spies WHERE room = ?", [room.id])?;
    room.spies.iter().try_for_each(|spy| {
        let row = (
            room.id,
            spy.owner.as_str(),
            spy.target.as_str(),
            spy.ship,
            spy.segment,
        );
        execute(db, "INSERT INTO spies VALUES (?, ?, ?, ?, ?)", row)
    })
}

fn shots(db: &Connection, room: &Room, round: u32) -> Result<()> {
    let landed = room.shots.iter().filter(|shot| shot.round == round);
    landed.zip(0..).try_for_each(|(shot, number)| {
        let (shooter, target, at) = (shot.shooter.as_str(), shot.target.as_str(), shot.at);
        let row = (
            room.id, round, number, shooter, target, at.x, at.y, shot.hit, shot.paid,
        );
        execute(
            db,
            "INSERT INTO shoot_record VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            row,
        )
    })
}
