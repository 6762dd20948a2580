//! A battle of fleets and the hunt for the Death Star, as one thing that the screen can show.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;

use battleship_rules::Player;
use battleship_rules::space::{
    Battle, Chart, Class, DeathStar, Ending, Field, Point, Refusal, Report, Ship,
};
use serde::{Deserialize, Serialize};

use super::scope::point_name;
use super::{Saved, VERSION};
use crate::Context;
use crate::games::words::count;
use crate::tunes::{self, Tune};

#[derive(Clone, Serialize, Deserialize)]
pub enum Mission {
    Battle(Battle),
    DeathStar(DeathStar),
}

impl Mission {
    /// Keeps the mission in flash for as long as it is unfinished.
    pub fn save(&self, ctx: &mut Context) {
        match self.won() {
            None => ctx.save(VERSION, &Saved::Combat(Box::new(self.clone()))),
            Some(_) => ctx.forget(),
        }
    }

    pub fn own(&self) -> &Field {
        match self {
            Self::Battle(battle) => battle.field(Player::Human),
            Self::DeathStar(hunt) => hunt.rebels(),
        }
    }

    /// What the player knows of the enemy's field.
    pub fn chart(&self) -> Chart {
        match self {
            Self::Battle(battle) => battle.field(Player::Computer).chart(),
            Self::DeathStar(hunt) => hunt.chart(),
        }
    }

    /// The enemy's ships, once the end has made them public.
    pub fn uncovered(&self) -> &[Ship] {
        match self {
            Self::Battle(battle) if self.won().is_some() => battle.field(Player::Computer).ships(),
            _ => &[],
        }
    }

    /// The centre of the station, once the end has made it public.
    pub fn uncovered_centre(&self) -> Option<Point> {
        match self {
            Self::DeathStar(hunt) => hunt.ending().map(|_| hunt.centre()),
            Self::Battle(_) => None,
        }
    }

    pub fn computer_is_next(&self) -> bool {
        matches!(self, Self::Battle(battle) if battle.turn() == Player::Computer)
    }

    /// Whether the player has won; `None` while the mission goes on.
    pub fn won(&self) -> Option<bool> {
        match self {
            Self::Battle(battle) => battle.winner().map(|winner| winner == Player::Human),
            Self::DeathStar(hunt) => hunt.ending().map(|end| end == Ending::StationDestroyed),
        }
    }

    /// The player's shot, and the ship that the Death Star destroyed in return.
    pub fn fire(&mut self, ship: usize, target: Point) -> Result<(Report, Option<Ship>), Refusal> {
        match self {
            Self::Battle(battle) => Ok((battle.fire(ship, target)?, None)),
            Self::DeathStar(hunt) => hunt.fire(ship, target).map(|shot| (shot.report, shot.lost)),
        }
    }

    /// The name of a player's side, and a line on how it stands.
    pub fn standing(&self, owner: Player) -> (&'static str, String) {
        match (self, owner) {
            (Self::Battle(battle), _) => {
                let field = battle.field(owner);
                let ships = count(field.survivors().count(), "ship", "ships");
                (field.side().name(), format!("{ships} left"))
            }
            (Self::DeathStar(hunt), Player::Computer) => {
                ("Death Star", format!("Turn {}", hunt.turn()))
            }
            (Self::DeathStar(hunt), Player::Human) => (
                "Rebels",
                format!("{} left", count(hunt.x_wings(), "X-wing", "X-wings")),
            ),
        }
    }

    pub fn summary(&self) -> String {
        match self {
            Self::Battle(battle) => {
                let ships = |owner| battle.field(owner).survivors().count();
                let (side, own) = (self.own().side().name(), ships(Player::Human));
                let enemy = ships(Player::Computer);
                format!("{side}: {} against {enemy}", count(own, "ship", "ships"))
            }
            Self::DeathStar(hunt) => {
                format!(
                    "Death Star: {} left",
                    count(hunt.x_wings(), "X-wing", "X-wings")
                )
            }
        }
    }

    /// How the mission ended, in a sentence.
    pub fn epilogue(&self, won: bool) -> &'static str {
        match (self, won) {
            (Self::Battle(_), true) => "You destroyed the enemy's whole fleet.",
            (Self::Battle(_), false) => "The computer destroyed your whole fleet.",
            (Self::DeathStar(_), true) => "Right in the centre! The Death Star is destroyed.",
            (Self::DeathStar(_), false) => "The Death Star destroyed your last X-wing.",
        }
    }
}

/// A shot in three parts, each on its own line: who fired, where, and what came of it.
pub fn describe(report: &Report) -> String {
    let result = match (report.hits, report.destroyed.as_slice()) {
        (0, _) => "No new hit".into(),
        (hits, []) => count(hits, "hit", "hits"),
        (_, &[ship]) => destroyed(ship),
        (_, ships) => format!("{} ships destroyed", ships.len()),
    };
    let (gunner, place) = (report.gunner.name(), point_name(report.target));
    format!("{gunner}\n{place}\n{result}")
}

pub fn destroyed(ship: Class) -> String {
    format!("{} destroyed", ship.name())
}

pub fn sound(report: &Report) -> Tune {
    match (report.hits, report.destroyed.len()) {
        (0, _) => tunes::MISS,
        (_, 0) => tunes::HIT,
        _ => tunes::SUNK,
    }
}
