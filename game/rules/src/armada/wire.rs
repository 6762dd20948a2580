//! Armada's routes and their JSON (A17). All but a first [`JOIN`] need the header
//! `Authorization: Bearer <token>`. A refusal is a [`Problem`](crate::wire::Problem).

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{Kind, Move, Path, Refusal, Ship, check_moves};
use crate::{Cell, Chart, Direction, Name, Placement, Symbol};

/// POST a [`Join`], get a [`Session`].
pub const JOIN: &str = "/armada/join";
/// POST a [`Fleet`], get a [`Standing`].
pub const FLEET: &str = "/armada/fleet";
/// POST a [`Turn`], get a [`Standing`].
pub const TURN: &str = "/armada/turn";
/// POST nothing, get `{}`.
pub const LOGOUT: &str = "/armada/logout";
/// GET a [`Standing`]. This is the route to poll.
pub const STATUS: &str = "/armada/status";
/// GET a [`View`].
pub const VIEW: &str = "/armada/view";
/// GET a [`MoveList`].
pub const MOVES: &str = "/armada/moves";
/// GET a [`Leaderboard`].
pub const LEADERBOARD: &str = "/armada/leaderboard";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Join {
    pub user: Name,
    /// A secret of 8 to 64 characters that the client makes up. If the reply is lost, the same
    /// key gets the same session instead of finding the name taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session {
    pub user: Name,
    pub token: String,
    pub room: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fleet {
    pub user: Name,
    pub ships: Vec<ShipPlan>,
}

/// A ship as it is placed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShipPlan {
    /// Every cell of the ship, in any order.
    pub coords: Vec<Cell>,
    /// Two opposite corners of its path, or nothing.
    #[serde(default)]
    pub paths: Vec<Cell>,
}

impl From<&Ship> for ShipPlan {
    fn from(ship: &Ship) -> Self {
        Self {
            coords: ship.placement().cells().collect(),
            paths: ship.path.into_iter().flat_map(Path::corners).collect(),
        }
    }
}

impl TryFrom<&ShipPlan> for Ship {
    type Error = Refusal;

    fn try_from(plan: &ShipPlan) -> Result<Self, Refusal> {
        let mut cells = plan.coords.clone();
        cells.sort();
        let origin = *cells.first().ok_or(Refusal::WrongFleet)?;
        let length = u8::try_from(cells.len()).map_err(|_| Refusal::WrongFleet)?;
        let place = [Direction::Across, Direction::Down]
            .map(|direction| Placement::straight(origin, length, direction))
            .into_iter()
            .find(|place| place.cells().eq(cells.iter().copied()))
            .ok_or(Refusal::NotStraight)?;
        match plan.paths[..] {
            [] => Self::new(place, None),
            [a, b] if a == b && a != origin => Err(Refusal::NotOnPath),
            [a, b] => Self::new(place, Path::between(a, b)),
            _ => Err(Refusal::NotTwoCorners),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    pub user: Name,
    /// The round that the turn is for. It tells a repeated request from the next round's turn.
    pub round: u32,
    pub moves: Vec<Move>,
}

/// What a player should do next (A13). A number in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub enum Status {
    /// For the others' turns, or for a first opponent.
    Wait = 0,
    /// Place the fleet, or send a turn.
    Move = 1,
    Lost = 2,
    Won = 3,
    Draw = 4,
}

impl From<Status> for u8 {
    fn from(status: Status) -> Self {
        status as u8
    }
}

impl TryFrom<u8> for Status {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        let all = [Self::Wait, Self::Move, Self::Lost, Self::Won, Self::Draw];
        all.get(usize::from(number))
            .copied()
            .ok_or("a status is 0 to 4")
    }
}

/// The short answer to a poll. The [`View`] changes only when this does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    pub status: Status,
    pub room: u32,
    pub round: u32,
    /// Whether the asker's fleet is on the board.
    pub placed: bool,
    /// Those still playing, the asker included, in the order of joining.
    pub players: Vec<Peer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Peer {
    pub name: Name,
    /// Whether this round's turn is in.
    pub ready: bool,
}

/// All that a player may know (A11).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    pub standing: Standing,
    pub money: u32,
    pub score: u32,
    /// Passes in a row.
    pub passes: u8,
    pub ships: Vec<Ship>,
    /// Everyone's shots at the own board.
    pub shots: Chart<Mark, 10>,
    /// Those still playing.
    pub opponents: Vec<Opponent>,
    pub last_round: Report,
}

impl View {
    /// Checks everything about a turn but its price, as the server will.
    pub fn check(&self, moves: &[Move]) -> Result<(), Refusal> {
        let opponents: Vec<Name> = self.opponents.iter().map(|other| other.name).collect();
        check_moves(moves, &self.ships, &opponents)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opponent {
    pub name: Name,
    /// The viewer's own shots at this board.
    pub shots: Chart<Mark, 10>,
    /// What the viewer's spies see now.
    pub seen: Chart<Sight, 10>,
}

/// The latest shot at a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mark {
    #[default]
    None,
    Miss,
    Hit,
}

impl Symbol for Mark {
    const ALL: &[Self] = &[Self::None, Self::Miss, Self::Hit];

    fn symbol(self) -> char {
        match self {
            Self::None => '.',
            Self::Miss => 'o',
            Self::Hit => 'x',
        }
    }
}

/// What spies see on a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sight {
    #[default]
    Unseen,
    Water,
    /// A whole segment.
    Ship,
    Damaged,
    /// A whole segment with the viewer's spy on it.
    Spy,
}

impl Symbol for Sight {
    const ALL: &[Self] = &[
        Self::Unseen,
        Self::Water,
        Self::Ship,
        Self::Damaged,
        Self::Spy,
    ];

    fn symbol(self) -> char {
        match self {
            Self::Unseen => '.',
            Self::Water => '~',
            Self::Ship => '#',
            Self::Damaged => 'x',
            Self::Spy => '@',
        }
    }
}

/// The last round's shooting, in sum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub hits: u32,
    pub misses: u32,
    /// JanBucks for the hits.
    pub earned: u32,
    /// Hits on the own ships.
    pub struck: u32,
}

/// The moves on sale (A14).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MoveList {
    pub moves: Vec<Offer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    #[serde(rename = "Type")]
    pub kind: Kind,
    pub name: String,
    pub price: u32,
    pub description: String,
}

impl MoveList {
    /// The list that the server hands out.
    pub fn standard() -> Self {
        let offer = |kind: Kind| Offer {
            kind,
            name: kind.name().into(),
            price: kind.price(),
            description: kind.description().into(),
        };
        Self {
            moves: Kind::ALL.map(offer).into(),
        }
    }

    /// What these moves cost at this list's prices.
    pub fn cost(&self, moves: &[Move]) -> u32 {
        let cost = |next: &Move| {
            let offer = self.moves.iter().find(|offer| offer.kind == next.kind());
            offer.map_or(0, |offer| offer.price.saturating_mul(next.quantity()))
        };
        moves.iter().map(cost).fold(0, u32::saturating_add)
    }
}

/// Both lists are best first, and by name at a tie (A15).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leaderboard {
    /// The score of everyone in the asker's room.
    pub scores: Vec<Rank>,
    /// The ten players with the most wins of all time.
    pub wins: Vec<Rank>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rank {
    pub name: Name,
    pub points: u32,
}
