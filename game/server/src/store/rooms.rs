//! Armada's rooms, with a copy of recent ones in memory so that a poll need not read six tables.

use std::collections::HashMap;
use std::sync::Arc;

use battleship_rules::armada::Room;
use rusqlite::{Connection, Result};

use super::{load, maybe, one, save};

/// A room takes a few kilobytes.
const CAPACITY: usize = 8192;

/// Every change is written through at once, so the copies can be dropped at any time.
#[derive(Default)]
pub struct Rooms {
    copies: HashMap<u32, Arc<Room>>,
    /// SQLite changes this when another connection commits.
    data_version: i64,
}

impl Rooms {
    pub fn get(&mut self, db: &Connection, id: u32) -> Result<Arc<Room>> {
        if let Some(room) = self.copies.get(&id) {
            return Ok(Arc::clone(room));
        }
        let room = Arc::new(load::room(db, id)?);
        if self.copies.len() >= CAPACITY {
            // The oldest rooms are the likeliest to be over.
            let mut ids: Vec<u32> = self.copies.keys().copied().collect();
            let (_, &mut median, _) = ids.select_nth_unstable(CAPACITY / 2);
            self.copies.retain(|&id, _| id >= median);
        }
        self.copies.insert(id, Arc::clone(&room));
        Ok(room)
    }

    /// Stores a room after one action or one deadline.
    pub fn save(&mut self, db: &Connection, room: Room) -> Result<()> {
        save::changes(db, &*self.get(db, room.id)?, &room)?;
        self.copies.insert(room.id, Arc::new(room));
        Ok(())
    }

    pub fn oldest_vacant_or_new(&mut self, db: &Connection) -> Result<u32> {
        let oldest = "SELECT id FROM rooms WHERE vacant ORDER BY id LIMIT 1";
        if let Some(id) = maybe(db, oldest, [], |row| row.get(0))? {
            // Should the flag have been edited into a lie, asking again must not find it again.
            save::summary(db, &*self.get(db, id)?)?;
            return Ok(id);
        }
        let id = one(
            db,
            "SELECT coalesce(max(id), 0) + 1 FROM rooms",
            [],
            |row| row.get(0),
        )?;
        save::summary(db, &Room::new(id))?;
        Ok(id)
    }

    /// Drops the copies, as is needed after a rollback.
    pub fn forget(&mut self) {
        self.copies.clear();
    }

    /// Drops the copies if another program has written to the database.
    pub fn forget_if_edited(&mut self, db: &Connection) -> Result<()> {
        let version = one(db, "PRAGMA data_version", [], |row| row.get(0))?;
        if std::mem::replace(&mut self.data_version, version) != version {
            self.forget();
        }
        Ok(())
    }
}
