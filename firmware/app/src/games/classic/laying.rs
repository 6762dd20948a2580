//! Laying the fleet.

use alloc::format;
use alloc::string::String;
use core::cmp::Ordering;

use battleship_rules::classic::{FLEET, Game, Level, Setup};
use battleship_rules::fleet::Misfit;
use battleship_rules::waters::{BOARD, Class};
use battleship_rules::{Cell, Direction, Placement};

use super::{Saved, VERSION};
use crate::games::solo::sea::{self, GRID};
use crate::theme::Color;
use crate::widgets::{Hints, Labels, Outcome, Paint, page, steer};
use crate::{Canvas, Context, Key, tunes};

const FLASH_MS: u64 = 400;

const LAY_RIGHT: Key = Key::Digit(0);
const LAY_DOWN: Key = Key::Digit(1);
const AT_RANDOM: Key = Key::Digit(5);

const MOVING: Hints = Hints {
    keys: &[("2468", "move"), ("0/1", "lay right/down"), ("5", "auto")],
    next: ("right", "down"),
    ok: ("try here", "back"),
};

const TURNING: Hints = Hints {
    keys: &[("0", "right"), ("1", "down"), ("#", "lay"), ("*", "back")],
    next: ("turn", ""),
    ok: ("lay", "back"),
};

const COMPLETE: Hints = Hints {
    keys: &[("#", "start"), ("*", "take back a ship")],
    next: ("", ""),
    ok: ("start", "take back"),
};

pub struct Laying {
    level: Level,
    setup: Setup,
    start: Cell,
    /// The way the ship is shown before it is laid: how the buttons choose a direction.
    trial: Option<Direction>,
    refusal: Option<Misfit>,
    /// The half of its flashing that the initial is in.
    lit: bool,
}

impl Laying {
    pub fn new(level: Level, setup: Setup, ctx: &mut Context) -> Self {
        ctx.wake_in(FLASH_MS);
        let last = setup.ships().last();
        Self {
            level,
            start: last.map(|ship| ship.origin).unwrap_or_default(),
            setup,
            trial: None,
            refusal: None,
            lit: true,
        }
    }

    pub fn level(&self) -> Level {
        self.level
    }

    pub fn summary(&self) -> String {
        let (level, laid) = (self.level.name(), self.setup.ships().len());
        format!("{level}: {laid} of {} ships laid", FLEET.len())
    }

    pub fn flash(&mut self, ctx: &mut Context) {
        if self.setup.next_class().is_some() {
            self.lit = !self.lit;
            ctx.wake_in(FLASH_MS);
        }
    }

    pub fn key(&mut self, key: Key, ctx: &mut Context) -> Outcome<Game> {
        (self.refusal, self.lit) = (None, true);
        ctx.wake_in(FLASH_MS);
        match (key, self.trial) {
            (Key::Back, Some(_)) => self.trial = None,
            (Key::Back, None) => match self.setup.take_back() {
                Some(ship) => self.start = ship.origin,
                None => return Outcome::Back,
            },
            (Key::Confirm, None) => match Game::new(self.level, &self.setup, ctx.rng()) {
                Some(game) => return Outcome::Chosen(game),
                None => self.trial = Some(Direction::Across),
            },
            _ if self.setup.next_class().is_none() => {}
            (Key::Confirm, Some(direction)) => self.lay(direction, ctx),
            (Key::Next | Key::HoldNext, Some(direction)) => self.trial = Some(direction.turned()),
            (LAY_RIGHT, _) => self.lay(Direction::Across, ctx),
            (LAY_DOWN, _) => self.lay(Direction::Down, ctx),
            (AT_RANDOM, _) => {
                // Keyed, or under a seed it would be the computer's fleet over again.
                self.setup.fill(&mut ctx.rng().keyed(b"own fleet"));
                self.trial = None;
                ctx.play(tunes::ACCEPT);
            }
            _ => _ = steer(&mut self.start, key, BOARD),
        }
        match self.setup.ships() {
            [] => ctx.forget(),
            _ => ctx.save(VERSION, &Saved::Laying(self.level, self.setup.clone())),
        }
        Outcome::Pending
    }

    fn lay(&mut self, direction: Direction, ctx: &mut Context) {
        self.refusal = self.setup.lay(self.start, direction).err();
        if self.refusal.is_some() {
            ctx.play(tunes::REFUSE);
        } else {
            self.trial = None;
            ctx.play(tunes::ACCEPT);
        }
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let next = self.setup.next_class();
        let hints = match (next, self.trial) {
            (None, _) => &COMPLETE,
            (_, None) => &MOVING,
            (_, Some(_)) => &TURNING,
        };
        page(canvas, "Lay your fleet", self.level.name(), hints);
        GRID.draw(canvas, Color::Sea);
        GRID.labels(canvas, Labels::FromZero, Labels::FromZero);
        for &ship in self.setup.ships() {
            GRID.ship(canvas, ship, Paint::STEEL);
        }
        if let Some(class) = next {
            self.draw_next(canvas, class);
        }
        let (news, color) = self.news();
        sea::news(canvas, &news, color);
        sea::roster(canvas, &FLEET, |index| {
            match index.cmp(&self.setup.ships().len()) {
                Ordering::Less => Paint::STEEL,
                Ordering::Equal => Paint::SELECTED,
                Ordering::Greater => Paint::new(Color::Panel, Color::Slate),
            }
        });
    }

    fn draw_next(&self, canvas: &mut Canvas, class: Class) {
        if let Some(direction) = self.trial {
            let whole = Placement::straight(self.start, class.length, direction);
            let on_board = whole.cells().filter(|&cell| BOARD.contains(cell)).count();
            let shown = Placement::straight(self.start, on_board as u8, direction);
            let paint = match self.misfit() {
                None => Paint::SELECTED,
                Some(_) => Paint::REFUSED,
            };
            GRID.ship(canvas, shown, paint);
        }
        if self.lit {
            GRID.letter(canvas, self.start, class.letter, Color::Night, Color::Gold);
        }
        GRID.cursor(canvas, self.start);
    }

    /// Why the ship on trial could not be laid.
    fn misfit(&self) -> Option<Misfit> {
        self.setup.clone().lay(self.start, self.trial?).err()
    }

    fn news(&self) -> (String, Color) {
        let Some(Class { name, length, .. }) = self.setup.next_class() else {
            return ("Fleet ready. Press # to start".into(), Color::Gold);
        };
        match self.refusal.or(self.misfit()) {
            None => (format!("{name}, {length} cells"), Color::White),
            Some(Misfit::OffBoard) => (format!("{name} would stick out"), Color::Orange),
            Some(_) => (format!("{name} would overlap"), Color::Orange),
        }
    }
}
