//! The two ways in which a request fails.

use std::fmt::Display;
use std::io::Write;

use battleship_rules::wire::{Code, Problem};
use battleship_rules::{armada, duel};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Tells the operator. `eprintln!` would panic once whoever read the log has gone.
pub fn log(error: impl Display) {
    let _ = writeln!(std::io::stderr(), "error: {error:#}");
}

#[derive(Debug)]
pub enum Error {
    /// The client's fault, and it is told why.
    Refused(Problem),
    /// The server's fault: it is logged, and the request's work is undone.
    Failed(anyhow::Error),
}

impl Error {
    pub fn refused(code: Code, message: impl Display) -> Self {
        Self::Refused(Problem::new(code, message))
    }
}

impl From<armada::Refusal> for Error {
    fn from(refusal: armada::Refusal) -> Self {
        Self::Refused(refusal.into())
    }
}

impl From<duel::Refusal> for Error {
    fn from(refusal: duel::Refusal) -> Self {
        Self::Refused(refusal.into())
    }
}

impl From<anyhow::Error> for Error {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(error)
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Failed(error.into())
    }
}
