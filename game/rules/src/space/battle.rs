//! Fleet against fleet, one shot a turn.

use serde::{Deserialize, Serialize};

use super::{Field, Point, Refusal, Report, Setup, computer};
use crate::{Player, Rng};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Battle {
    rng: Rng,
    own: Field,
    enemy: Field,
    turn: Player,
}

impl Battle {
    /// Starts with the player to fire. Ships that `setup` lacks are placed at random.
    pub fn new(setup: Setup, mut rng: Rng) -> Self {
        Self {
            enemy: Setup::new(setup.side().other()).launch(&mut rng),
            own: setup.launch(&mut rng),
            turn: Player::Human,
            rng,
        }
    }

    /// The fleet of `owner`, with the other's shots at it.
    pub fn field(&self, owner: Player) -> &Field {
        match owner {
            Player::Human => &self.own,
            Player::Computer => &self.enemy,
        }
    }

    pub fn turn(&self) -> Player {
        self.turn
    }

    pub fn winner(&self) -> Option<Player> {
        [Player::Human, Player::Computer]
            .into_iter()
            .find(|player| self.field(player.other()).survivors().next().is_none())
    }

    /// The player's shot, by the ship with this place in [`Field::ships`].
    pub fn fire(&mut self, ship: usize, target: Point) -> Result<Report, Refusal> {
        self.check_turn(Player::Human)?;
        self.shoot(ship, target)
    }

    /// Ends the turn of a player who has no ready ship.
    pub fn pass(&mut self) -> Result<(), Refusal> {
        self.check_turn(Player::Human)?;
        if self.own.ready().next().is_some() {
            return Err(Refusal::MustFire);
        }
        self.end_turn();
        Ok(())
    }

    /// The computer's turn: its shot, or `None` if it had to pass.
    pub fn computer_moves(&mut self) -> Result<Option<Report>, Refusal> {
        self.check_turn(Player::Computer)?;
        let Some(ship) = self.enemy.ready().next() else {
            self.end_turn();
            return Ok(None);
        };
        let blast = self.enemy.ships()[ship].class.blast();
        let target = computer::aim(&self.own.chart(), blast, &mut self.rng);
        self.shoot(ship, target).map(Some)
    }

    fn shoot(&mut self, ship: usize, target: Point) -> Result<Report, Refusal> {
        let (attacker, defender) = self.fields();
        let report = defender.absorb(attacker.discharge(ship, target)?, target);
        self.end_turn();
        Ok(report)
    }

    fn end_turn(&mut self) {
        self.fields().0.end_turn();
        self.turn = self.turn.other();
    }

    /// The field of the side whose turn it is, then the other.
    fn fields(&mut self) -> (&mut Field, &mut Field) {
        match self.turn {
            Player::Human => (&mut self.own, &mut self.enemy),
            Player::Computer => (&mut self.enemy, &mut self.own),
        }
    }

    fn check_turn(&self, player: Player) -> Result<(), Refusal> {
        match self.winner() {
            Some(_) => Err(Refusal::GameOver),
            None if self.turn == player => Ok(()),
            None => Err(Refusal::OutOfTurn),
        }
    }
}
