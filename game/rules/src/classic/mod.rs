//! Classic: one shot each in turn, against the computer.

mod computer;

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::fleet::{self, Misfit, Spacing};
use crate::waters::{BOARD, Class, Refusal, Shot, Waters};
use crate::{Cell, Direction, Placement, Player, Rng};

pub use computer::Level;

pub const FLEET: [Class; 5] = [
    Class::new("Carrier", 'C', 5),
    Class::new("Destroyer", 'D', 4),
    Class::new("Aegis Cruiser", 'A', 4),
    Class::new("Submarine", 'S', 3),
    Class::new("Patrol Boat", 'P', 2),
];

/// The player's fleet while it is being laid, one ship after another in the order of [`FLEET`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    ships: Vec<Placement>,
}

impl Setup {
    pub fn ships(&self) -> &[Placement] {
        &self.ships
    }

    /// The ship to lay now; `None` once the fleet is complete.
    pub fn next_class(&self) -> Option<Class> {
        FLEET.get(self.ships.len()).copied()
    }

    /// Lays the next ship, if there is one, from `start` to the right or downward.
    pub fn lay(&mut self, start: Cell, direction: Direction) -> Result<(), Misfit> {
        if let Some(class) = self.next_class() {
            let ship = Placement::straight(start, class.length, direction);
            fleet::check(ship, &self.ships, BOARD, Spacing::MayTouch)?;
            self.ships.push(ship);
        }
        Ok(())
    }

    /// Takes back the ship that was laid last.
    pub fn take_back(&mut self) -> Option<Placement> {
        self.ships.pop()
    }

    /// Lays the remaining ships at random.
    pub fn fill(&mut self, rng: &mut Rng) {
        // Four ships cannot crowd out a fifth, so some draw always fits.
        let mut draw = |bound: u8| rng.below(bound.into()) as u8;
        while self.next_class().is_some() {
            let start = Cell::new(draw(BOARD.width), draw(BOARD.height));
            let direction = [Direction::Across, Direction::Down][usize::from(draw(2))];
            let _refused = self.lay(start, direction);
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Game {
    level: Level,
    rng: Rng,
    own: Waters,
    enemy: Waters,
}

impl Game {
    /// Starts a game with the player to fire; `None` if the fleet is not complete.
    pub fn new(level: Level, setup: &Setup, mut rng: Rng) -> Option<Self> {
        setup.next_class().is_none().then(|| Self {
            level,
            own: Waters::new(setup.ships.clone()),
            enemy: Waters::random(&mut rng, &FLEET),
            rng,
        })
    }

    pub fn level(&self) -> Level {
        self.level
    }

    /// The fleet of `owner`, with the other's shots at it.
    pub fn waters(&self, owner: Player) -> &Waters {
        match owner {
            Player::Human => &self.own,
            Player::Computer => &self.enemy,
        }
    }

    pub fn turn(&self) -> Player {
        if self.enemy.shots() > self.own.shots() {
            Player::Computer
        } else {
            Player::Human
        }
    }

    pub fn winner(&self) -> Option<Player> {
        [Player::Human, Player::Computer]
            .into_iter()
            .find(|player| self.waters(player.other()).afloat() == 0)
    }

    /// The player's shot.
    pub fn fire(&mut self, cell: Cell) -> Result<Shot, Refusal> {
        self.check_turn(Player::Human)?;
        self.enemy.fire(cell)
    }

    /// The computer's shot.
    pub fn computer_fires(&mut self) -> Result<Shot, Refusal> {
        self.check_turn(Player::Computer)?;
        let cell = self.level.aim(&self.own.chart(), &mut self.rng);
        self.own.fire(cell.ok_or(Refusal::GameOver)?)
    }

    fn check_turn(&self, player: Player) -> Result<(), Refusal> {
        if self.winner().is_some() {
            Err(Refusal::GameOver)
        } else if self.turn() != player {
            Err(Refusal::OutOfTurn)
        } else {
            Ok(())
        }
    }
}

/// How many shots the computer needs to sink a random fleet when nobody shoots back.
pub fn shots_to_win(level: Level, mut rng: Rng) -> usize {
    let mut waters = Waters::random(&mut rng, &FLEET);
    while waters.afloat() > 0 {
        let shot = level.aim(&waters.chart(), &mut rng);
        if shot.is_none_or(|cell| waters.fire(cell).is_err()) {
            break;
        }
    }
    waters.shots()
}
