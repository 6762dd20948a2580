//! What the online games' messages have in common.

use alloc::string::{String, ToString};
use core::fmt::Display;

use serde::{Deserialize, Serialize};

/// The body of every reply whose status is 400 or above.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub error: Code,
    /// A sentence to show the player.
    pub message: String,
}

impl Problem {
    pub fn new(error: Code, message: impl Display) -> Self {
        Self {
            error,
            message: message.to_string(),
        }
    }
}

/// The kind of a [`Problem`], for a program to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// The request is not what the route takes.
    Malformed,
    /// The token is missing, unknown or somebody else's.
    Unauthorized,
    NotFound,
    MethodNotAllowed,
    /// The request did not arrive in time.
    Timeout,
    TooLarge,
    /// The name, or the magic word, is in use by others.
    Taken,
    /// The request does not suit the state of the game: fetch that again.
    Conflict,
    /// The rules forbid this fleet or move.
    Illegal,
    TooExpensive,
    RateLimited,
    /// The server failed, and changed nothing.
    Internal,
    /// A code that a later server added.
    #[serde(other)]
    Unknown,
}
