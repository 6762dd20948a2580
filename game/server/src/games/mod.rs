//! What each route does. The rules are in `battleship_rules` and the SQL is in `store`.
//!
//! A refusal is not rolled back, so a route refuses before it writes anything of its own.

pub mod armada;
pub mod duel;

use std::ops::RangeInclusive;

use battleship_rules::wire::Code;
use rusqlite::Connection;
use serde::Serialize;

use crate::chance::Chance;
use crate::error::{Error, Result};
use crate::store::Rooms;

const KEY_LENGTH: RangeInclusive<usize> = 8..=64;

/// What a request has to work with, inside its transaction.
pub struct Context<'a> {
    pub db: &'a Connection,
    pub rooms: &'a mut Rooms,
    pub chance: &'a Chance,
    pub now: u64,
    pub token: Option<String>,
}

impl Context<'_> {
    /// Finds whom the request's token belongs to.
    fn identify<T>(&self, find: fn(&Connection, &str) -> rusqlite::Result<Option<T>>) -> Result<T> {
        let unauthorized = |message| Error::refused(Code::Unauthorized, message);
        let token = self.token.as_deref().ok_or_else(|| {
            unauthorized("This needs the header `Authorization: Bearer <token>`.")
        })?;
        find(self.db, token)?.ok_or_else(|| unauthorized("This session has ended. Join again."))
    }
}

/// The reply `{}`.
#[derive(Serialize)]
pub struct Done {}

/// A join key opens a session just as its token does, so it must not be trivial.
fn check_key(key: Option<&str>) -> Result<()> {
    if key.is_none_or(|key| KEY_LENGTH.contains(&key.chars().count())) {
        return Ok(());
    }
    let (least, most) = KEY_LENGTH.into_inner();
    Err(Error::refused(
        Code::Malformed,
        format!("A key has {least} to {most} characters."),
    ))
}
