//! Reading an Armada room from its tables.

use battleship_rules::Name;
use battleship_rules::armada::wire::Status;
use battleship_rules::armada::{Move, Outcome, Player, Room, Ship, Shot, Spy, Turn};
use rusqlite::{Connection, Result, Row};

use super::column::{self, Millis};
use super::{all, maybe, one};

pub fn room(db: &Connection, id: u32) -> Result<Room> {
    let sql = "SELECT round, closed FROM rooms WHERE id = ?";
    let (round, closed) = one(db, sql, [id], |row| row.try_into())?;
    // Somebody who is out may have taken their purse to another room.
    let sql = "SELECT seats.*, iif(users.room = seats.room, money, 0) AS money
               FROM seats JOIN users USING (name) WHERE seats.room = ? ORDER BY seat";
    let players = all(db, sql, [id], |row| player(db, id, row))?;
    let sql = "SELECT * FROM spies WHERE room = ? ORDER BY owner, target, ship, segment";
    let spies = all(db, sql, [id], spy)?;

    let mut room = Room {
        round,
        closed,
        players,
        spies,
        ..Room::new(id)
    };
    let sql = "SELECT * FROM shoot_record WHERE room = ? ORDER BY round, number";
    all(db, sql, [id], |row| shot(row).map(|shot| room.record(shot)))?;
    Ok(room)
}

fn player(db: &Connection, room: u32, row: &Row) -> Result<Player> {
    let name = column::name(row, "name")?;
    let ships = "SELECT * FROM ships WHERE room = ? AND name = ? ORDER BY ship";
    Ok(Player {
        name,
        money: row.get("money")?,
        score: row.get("score")?,
        ships: all(db, ships, (room, name.as_str()), ship)?,
        turn: latest_turn(db, room, name)?,
        passes: row.get("passes")?,
        deadline: row
            .get::<_, Option<Millis>>("deadline_ms")?
            .map(|time| time.0),
        outcome: match column::convert(row, "status", |n: u8| Status::try_from(n).ok())? {
            Status::Wait | Status::Move => None,
            Status::Lost => Some(Outcome::Lost),
            Status::Won => Some(Outcome::Won),
            Status::Draw => Some(Outcome::Draw),
        },
    })
}

fn ship(row: &Row) -> Result<Ship> {
    let segments: String = row.get("segments")?;
    let damaged = segments
        .chars()
        .map(|segment| u8::from(segment == column::DAMAGED));
    Ok(Ship {
        at: column::cell(row)?,
        length: segments.len() as u8,
        direction: column::direction(row)?,
        path: column::convert(row, "path", |json: Option<String>| {
            json.map(|json| serde_json::from_str(&json))
                .transpose()
                .ok()
        })?,
        progress: row.get("progress")?,
        damage: damaged.rev().fold(0, |bits, bit| bits << 1 | bit),
    })
}

fn latest_turn(db: &Connection, room: u32, name: Name) -> Result<Option<Turn>> {
    let sql = "SELECT round, passed FROM turn_numbers WHERE room = ? AND name = ?
               ORDER BY round DESC LIMIT 1";
    maybe(db, sql, (room, name.as_str()), |row| {
        let (round, passed) = row.try_into()?;
        let sql = "SELECT * FROM turn_updates WHERE room = ? AND name = ? AND round = ?
                   ORDER BY number";
        Ok(Turn {
            round,
            passed,
            moves: all(db, sql, (room, name.as_str(), round), one_move)?,
        })
    })
}

fn one_move(row: &Row) -> Result<Move> {
    let target = || column::name(row, "target");
    Ok(match row.get_ref("type")?.as_str()? {
        "SHOOT" => Move::Shoot {
            x: row.get("x")?,
            y: row.get("y")?,
            target: target()?,
        },
        "SPY" => Move::Spy {
            x: row.get("x")?,
            y: row.get("y")?,
            target: target()?,
        },
        "MOVE" => Move::Move {
            ship: row.get("ship")?,
        },
        "HALT" => Move::Halt {
            ship: row.get("ship")?,
        },
        // The table's CHECK leaves only HEAL.
        _ => Move::Heal {
            ship: row.get("ship")?,
            points: row.get("points")?,
        },
    })
}

fn spy(row: &Row) -> Result<Spy> {
    Ok(Spy {
        owner: column::name(row, "owner")?,
        target: column::name(row, "target")?,
        ship: row.get("ship")?,
        segment: row.get("segment")?,
    })
}

fn shot(row: &Row) -> Result<Shot> {
    Ok(Shot {
        round: row.get("round")?,
        shooter: column::name(row, "shooter")?,
        target: column::name(row, "target")?,
        at: column::cell(row)?,
        hit: row.get("hit")?,
        paid: row.get("paid")?,
    })
}
