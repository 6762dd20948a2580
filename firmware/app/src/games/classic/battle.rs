//! Trading shots with the computer.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;

use battleship_rules::classic::{FLEET, Game};
use battleship_rules::waters::{BOARD, Outcome, Shot};
use battleship_rules::{Cell, Direction, Player};

use super::{Saved, VERSION};
use crate::games::solo::flight::{FLIGHT_MS, Flight};
use crate::games::solo::sea::{self, GRID};
use crate::games::solo::{Overlay, WATCHING};
use crate::games::words::count;
use crate::theme::{BODY, Color};
use crate::widgets::{Hints, Labels, page, steer};
use crate::{Canvas, Context, Key, tunes};

/// How long the player's shot stays on show, and then the player's own grid.
const SHOW_MS: u64 = 2000;
/// How high a shell climbs, in pixels.
const LIFT: i32 = 48;

const AIMING: Hints = Hints {
    keys: &[("0-9", "row, then column"), ("*", "menu")],
    next: ("right", "down"),
    ok: ("fire", "menu"),
};

const ROW_TYPED: Hints = Hints {
    keys: &[("0-9", "column"), ("*", "another row")],
    next: ("right", "down"),
    ok: ("", "another row"),
};

/// What the player last did towards a shot.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Aim {
    Nothing,
    TypedRow,
    Steered,
    Repeated,
}

enum Phase {
    Aiming(Aim),
    /// A shot at this player's grid, and the game as it will be once the shot has landed.
    Incoming(Player, Flight, Box<Game>),
    /// What the last shot did to this player's grid.
    Showing(Player),
}

pub struct Battle {
    game: Game,
    phase: Phase,
    cursor: Cell,
}

impl Battle {
    pub fn new(game: Game, ctx: &mut Context) -> Self {
        let phase = match game.turn() {
            Player::Human => Phase::Aiming(Aim::Nothing),
            Player::Computer => Phase::Showing(Player::Computer),
        };
        ctx.wake_in(SHOW_MS);
        let last = game.waters(Player::Computer).last_shot();
        Self {
            cursor: last.map(|shot| shot.cell).unwrap_or_default(),
            game,
            phase,
        }
    }

    pub fn key(&mut self, key: Key, ctx: &mut Context) -> Option<Overlay> {
        let Phase::Aiming(aim) = self.phase else {
            return (key == Key::Back).then_some(Overlay::MENU);
        };
        match (key, aim) {
            (Key::Back, Aim::TypedRow) => self.aim(Aim::Nothing, 0, ctx),
            (Key::Back, _) => return Some(Overlay::MENU),
            (Key::Digit(column), Aim::TypedRow) => {
                self.cursor.x = column;
                ctx.leds(column);
                self.fire(ctx);
            }
            (Key::Digit(row), _) => {
                self.cursor.y = row;
                self.aim(Aim::TypedRow, row, ctx);
            }
            (Key::Confirm, Aim::TypedRow) => ctx.play(tunes::REFUSE),
            (Key::Confirm, _) => self.fire(ctx),
            (Key::Next | Key::HoldNext, _) => {
                steer(&mut self.cursor, key, BOARD);
                let Cell { x, y } = self.cursor;
                self.aim(Aim::Steered, if key == Key::Next { x } else { y }, ctx);
            }
        }
        None
    }

    /// Gives the game once it is over and its last shot has been seen.
    pub fn wake(&mut self, ctx: &mut Context) -> Option<Game> {
        match &mut self.phase {
            Phase::Aiming(_) => {}
            Phase::Incoming(owner, flight, after) => {
                if flight.advance(ctx) {
                    let owner = *owner;
                    self.game.clone_from(after);
                    self.land(owner, ctx);
                }
            }
            Phase::Showing(_) if self.game.winner().is_some() => {
                ctx.leds(0);
                return Some(self.game.clone());
            }
            Phase::Showing(Player::Computer) => {
                ctx.leds(0);
                let mut after = self.game.clone();
                let shot = after.computer_fires().ok()?;
                self.launch(Player::Human, shot, after, ctx);
            }
            Phase::Showing(Player::Human) => self.aim(Aim::Nothing, 0, ctx),
        }
        None
    }

    pub fn summary(&self) -> String {
        let afloat = |owner| self.game.waters(owner).afloat();
        let (level, own) = (self.game.level().name(), afloat(Player::Human));
        let enemy = afloat(Player::Computer);
        format!("{level}: {} against {enemy}", count(own, "ship", "ships"))
    }

    fn aim(&mut self, aim: Aim, digit: u8, ctx: &mut Context) {
        self.phase = Phase::Aiming(aim);
        ctx.leds(digit);
    }

    fn fire(&mut self, ctx: &mut Context) {
        let mut after = self.game.clone();
        match after.fire(self.cursor) {
            Ok(shot) => self.launch(Player::Computer, shot, after, ctx),
            Err(_) => {
                self.phase = Phase::Aiming(Aim::Repeated);
                ctx.play(tunes::REFUSE);
            }
        }
    }

    fn launch(&mut self, owner: Player, shot: Shot, after: Game, ctx: &mut Context) {
        // From the far side, so that every shot has some way to go.
        let far_side = if shot.cell.x < BOARD.width / 2 {
            BODY.right()
        } else {
            BODY.x
        };
        let height = match owner {
            Player::Computer => BODY.bottom() - 8,
            Player::Human => BODY.y + LIFT,
        };
        let flight = Flight::launch((far_side, height), GRID.cell(shot.cell), LIFT, ctx);
        ctx.play(tunes::FIRE);
        self.phase = Phase::Incoming(owner, flight, Box::new(after));
    }

    fn land(&mut self, owner: Player, ctx: &mut Context) {
        match self.game.winner() {
            Some(_) => ctx.forget(),
            None => ctx.save(VERSION, &Saved::Battle(self.game.clone())),
        }
        if let Some(shot) = self.game.waters(owner).last_shot() {
            ctx.play(sea::style(shot.outcome).1);
        }
        ctx.wake_in(match owner {
            Player::Computer => SHOW_MS,
            Player::Human => SHOW_MS - FLIGHT_MS,
        });
        self.phase = Phase::Showing(owner);
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let (owner, hints) = match self.phase {
            Phase::Aiming(Aim::TypedRow) => (Player::Computer, &ROW_TYPED),
            Phase::Aiming(_) => (Player::Computer, &AIMING),
            Phase::Incoming(owner, ..) | Phase::Showing(owner) => (owner, &WATCHING),
        };
        let title = match owner {
            Player::Human => "Your grid",
            Player::Computer => "Computer's grid",
        };
        page(canvas, title, self.game.level().name(), hints);
        self.draw_grid(canvas, owner);
        let (news, color) = self.news();
        sea::news(canvas, &news, color);
        let waters = self.game.waters(owner);
        sea::casualties(canvas, &FLEET, waters);
        match (&self.phase, waters.last_shot()) {
            (Phase::Incoming(_, flight, _), _) => flight.draw(canvas),
            (Phase::Showing(_), Some(shot)) => GRID.cursor(canvas, shot.cell),
            (Phase::Aiming(Aim::TypedRow), _) => {}
            _ => GRID.cursor(canvas, self.cursor),
        }
    }

    fn draw_grid(&self, canvas: &mut Canvas, owner: Player) {
        let waters = self.game.waters(owner);
        GRID.draw(canvas, Color::Sea);
        GRID.labels(canvas, Labels::FromZero, Labels::FromZero);
        if let Phase::Aiming(aim @ (Aim::TypedRow | Aim::Steered)) = self.phase {
            sea::highlight(canvas, self.cursor, Direction::Across);
            if aim == Aim::Steered {
                sea::highlight(canvas, self.cursor, Direction::Down);
            }
        }
        sea::ships(canvas, &GRID, waters, owner == Player::Human);
        for (cell, mark) in sea::marks(waters) {
            match mark {
                Outcome::Miss => sea::letter(canvas, cell, 'X', Color::Foam),
                Outcome::Hit => {
                    canvas.disc(GRID.cell(cell).inset(1), Color::Red);
                    sea::letter(canvas, cell, 'H', Color::White);
                }
                Outcome::Sunk(_) => sea::letter(canvas, cell, 'K', Color::White),
            }
        }
    }

    fn news(&self) -> (String, Color) {
        let Cell { x, y } = self.cursor;
        let text = match self.phase {
            Phase::Aiming(Aim::Nothing) => "Your turn. Which row?".into(),
            Phase::Aiming(Aim::TypedRow) => format!("Row {y}. Which column?"),
            Phase::Aiming(Aim::Steered) => format!("Fire at row {y}, column {x}?"),
            Phase::Aiming(Aim::Repeated) => format!("Row {y}, column {x} was tried before"),
            Phase::Incoming(Player::Computer, ..) => format!("Firing at row {y}, column {x}"),
            Phase::Incoming(Player::Human, ..) => "The computer fires".into(),
            Phase::Showing(owner) => match self.game.waters(owner).last_shot() {
                Some(shot) => return (describe(shot, owner), sea::style(shot.outcome).0),
                None => String::new(),
            },
        };
        (text, Color::White)
    }
}

fn describe(Shot { cell, outcome }: Shot, owner: Player) -> String {
    let name = |ship: u8| FLEET[usize::from(ship)].name;
    match (outcome, owner) {
        (Outcome::Miss, _) => format!("Row {}, column {}: miss", cell.y, cell.x),
        (Outcome::Hit, _) => format!("Row {}, column {}: hit", cell.y, cell.x),
        (Outcome::Sunk(ship), Player::Computer) => format!("You sank the {}", name(ship)),
        (Outcome::Sunk(ship), Player::Human) => format!("Your {} is sunk", name(ship)),
    }
}
