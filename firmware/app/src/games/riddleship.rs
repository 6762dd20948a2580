//! RiddleShip's screen.

use alloc::format;
use alloc::string::String;

use battleship_rules::riddleship::{CellName, Ending, FLEET, Game, MISS_LIMIT};
use battleship_rules::waters::{BOARD, Outcome, Shot};
use battleship_rules::{Cell, Direction};

use super::solo::sea::{self, GRID};
use super::solo::{Overlay, Solo};
use super::words::count;
use crate::theme::Color;
use crate::widgets::{Hints, Labels, page, steer};
use crate::{Canvas, Context, Key, tunes};

/// The version of the saved [`Game`].
const VERSION: u8 = 1;

const PLAYING: Hints = Hints {
    keys: &[("2468", "move"), ("#", "fire"), ("*", "new game, help")],
    next: ("right", "down"),
    ok: ("fire", "menu"),
};

const OVER: Hints = Hints {
    keys: &[("#", "new game"), ("*", "menu")],
    next: ("", ""),
    ok: ("new game", "menu"),
};

pub struct RiddleShip {
    game: Game,
    cursor: Cell,
    /// Whether the last key fired at a cell that was tried before.
    repeated: bool,
}

impl Solo for RiddleShip {
    const NAME: &str = "RiddleShip";
    const DIRECTIONS: &str = "Five ships lie hidden, across or down. Sink them all before your \
        30th miss. A cell that you try again costs nothing.\n\n\
        A  Aircraft Carrier   5 cells\n\
        B  Battleship         4 cells\n\
        C  Cruiser            3 cells\n\
        S  Submarine          3 cells\n\
        P  PT Boat            2 cells\n\n\
        A ring is a miss and a cross is a hit. A ship that has sunk shows its letter.";

    fn fresh(ctx: &mut Context) -> Self {
        ctx.play(tunes::READY);
        Self::new(Game::new(ctx.rng()))
    }

    fn restore(ctx: &mut Context) -> Option<Self> {
        ctx.load(VERSION).map(Self::new)
    }

    fn key(&mut self, key: Key, ctx: &mut Context) -> Option<Overlay> {
        self.repeated = false;
        match (key, self.game.ending()) {
            (Key::Back, _) => return Some(Overlay::MENU),
            (Key::Confirm, None) => return self.fire(ctx),
            (Key::Confirm, Some(_)) => *self = Self::fresh(ctx),
            _ => _ = steer(&mut self.cursor, key, BOARD),
        }
        None
    }

    fn draw(&self, canvas: &mut Canvas, debug: bool) {
        let (waters, over) = (self.game.waters(), self.game.ending().is_some());
        let misses = format!("Misses left: {}", self.game.misses_left());
        let hints = if over { &OVER } else { &PLAYING };
        page(canvas, Self::NAME, &misses, hints);
        GRID.draw(canvas, Color::Sea);
        GRID.labels(canvas, Labels::Letters, Labels::FromOne);
        if !over {
            sea::highlight(canvas, self.cursor, Direction::Across);
            sea::highlight(canvas, self.cursor, Direction::Down);
        }
        sea::ships(canvas, &GRID, waters, debug || over);
        for (cell, mark) in sea::marks(waters) {
            match mark {
                Outcome::Miss => GRID.miss(canvas, cell),
                Outcome::Hit => GRID.hit(canvas, cell),
                Outcome::Sunk(ship) => {
                    sea::letter(canvas, cell, FLEET[usize::from(ship)].letter, Color::White);
                }
            }
        }
        if !over {
            GRID.cursor(canvas, self.cursor);
        }
        let (news, color) = self.news();
        sea::news(canvas, &news, color);
        sea::casualties(canvas, &FLEET, waters);
    }

    fn summary(&self) -> String {
        let ships = count(self.game.waters().afloat(), "ship", "ships");
        format!("{ships} afloat, misses left: {}", self.game.misses_left())
    }
}

impl RiddleShip {
    fn new(game: Game) -> Self {
        let last = game.waters().last_shot();
        Self {
            cursor: last.map(|shot| shot.cell).unwrap_or_default(),
            repeated: false,
            game,
        }
    }

    fn fire(&mut self, ctx: &mut Context) -> Option<Overlay> {
        let Ok(shot) = self.game.fire(self.cursor) else {
            self.repeated = true;
            ctx.play(tunes::REFUSE);
            return None;
        };
        let Some(ending) = self.game.ending() else {
            ctx.play(sea::style(shot.outcome).1);
            ctx.save(VERSION, &self.game);
            return None;
        };
        ctx.forget();
        let waters = self.game.waters();
        let text = match ending {
            Ending::Won => format!("You sank all five ships with {} shots.", waters.shots()),
            Ending::Lost => format!(
                "That was miss number {MISS_LIMIT}. You sank {} of the five ships.",
                FLEET.len() - waters.afloat()
            ),
        };
        Some(Overlay::verdict(ending == Ending::Won, &text, ctx))
    }

    fn news(&self) -> (String, Color) {
        if self.repeated {
            let name = CellName(self.cursor);
            return (format!("{name} was tried before"), Color::White);
        }
        let Some(Shot { cell, outcome }) = self.game.waters().last_shot() else {
            return ("Find the five ships".into(), Color::White);
        };
        let name = CellName(cell);
        let text = match outcome {
            Outcome::Miss => format!("Last shot {name}: miss"),
            Outcome::Hit => format!("Last shot {name}: hit"),
            Outcome::Sunk(ship) => format!("{name} sank the {}", FLEET[usize::from(ship)].name),
        };
        (text, sea::style(outcome).0)
    }
}
