//! Laying out the fleet: for each ship a place, and then a path or none.

use alloc::format;
use alloc::vec::Vec;

use battleship_rules::armada::{BOARD, FLEET, Path, Refusal, Ship};
use battleship_rules::fleet::{self, Spacing};
use battleship_rules::{Cell, Direction, Placement};

use super::board::{self, GRID};
use super::names::ship_name;
use super::{Wish, marks, notices};
use crate::theme::Color;
use crate::widgets::{Hints, Outcome, Paint, Popup, page, steer_ship, turn_ship};
use crate::{Canvas, Context, Key, tunes};

const PLACE_HINTS: Hints = Hints {
    keys: &[
        ("2468", "move"),
        ("5", "turn"),
        ("#", "place"),
        ("*", "back"),
    ],
    next: ("right", "down"),
    ok: ("place", "turn or back"),
};

const PATH_HINTS: Hints = Hints {
    keys: &[("2468", "move"), ("#", "confirm"), ("*", "back")],
    next: ("right", "down"),
    ok: ("confirm", "back"),
};

const DONE_HINTS: Hints = Hints {
    keys: &[("#", "set sail"), ("*", "take a ship back")],
    next: ("", ""),
    ok: ("set sail", "take back"),
};

/// A path's corners are shown as the ship would lie there, so neither can carry it off the board.
#[derive(Clone, Copy)]
enum Step {
    Place,
    FarCorner(Placement),
    NearCorner {
        far: Placement,
        near: Placement,
    },
    /// The last ship is down.
    Done,
}

pub(super) struct Placing {
    ship: Placement,
    step: Step,
    /// The buttons have no press to spare, so a held OK asks whether to turn or to go back.
    question: Option<Popup>,
}

impl Placing {
    /// Goes on with the next ship, if there is one.
    pub fn new(placed: &[Ship]) -> Self {
        let Some(&length) = FLEET.get(placed.len()) else {
            return Self {
                step: Step::Done,
                ..Self::holding(placed[0].placement())
            };
        };
        let in_row = |y| Placement::straight(Cell::new(0, y), length, Direction::Across);
        let mut rows = (0..BOARD.height).map(in_row);
        let free = rows.find(|&ship| check(ship, placed).is_ok());
        Self::holding(free.unwrap_or(in_row(0)))
    }

    fn holding(ship: Placement) -> Self {
        Self {
            ship,
            step: Step::Place,
            question: None,
        }
    }

    pub fn key(&mut self, key: Key, placed: &mut Vec<Ship>, ctx: &mut Context) -> Wish {
        if let Some(question) = &mut self.question {
            let outcome = question.key(key);
            self.question.take_if(|_| outcome != Outcome::Pending);
            match outcome {
                Outcome::Chosen(0) => turn_ship(&mut self.ship, BOARD),
                Outcome::Chosen(_) => return self.take_back(placed),
                Outcome::Pending | Outcome::Back => {}
            }
            return Wish::Stay;
        }
        match (&mut self.step, key) {
            (_, Key::Confirm) => {
                let refuse = |refusal| Wish::Refuse(notices::refusal(refusal));
                return self.confirm(placed, ctx).unwrap_or_else(refuse);
            }
            (Step::Place, Key::Back) if ctx.by_button() => {
                self.question = Some(notices::turn_or_back());
            }
            (Step::Place | Step::Done, Key::Back) => return self.take_back(placed),
            (Step::FarCorner(_), Key::Back) => self.step = Step::Place,
            (&mut Step::NearCorner { far, .. }, Key::Back) => self.step = Step::FarCorner(far),
            (Step::Place, Key::Digit(5)) => turn_ship(&mut self.ship, BOARD),
            (Step::Place, _) => _ = steer_ship(&mut self.ship, key, BOARD),
            (Step::FarCorner(corner) | Step::NearCorner { near: corner, .. }, _) => {
                steer_ship(corner, key, BOARD);
            }
            (Step::Done, _) => {}
        }
        Wish::Stay
    }

    fn confirm(&mut self, placed: &mut Vec<Ship>, ctx: &mut Context) -> Result<Wish, Refusal> {
        let ship = self.ship;
        match self.step {
            Step::Place => {
                check(ship, placed)?;
                self.step = Step::FarCorner(ship);
            }
            Step::FarCorner(far) if far != ship => self.step = Step::NearCorner { far, near: ship },
            Step::FarCorner(_) | Step::NearCorner { .. } => {
                placed.push(Ship::new(ship, self.path())?);
                ctx.play(tunes::ACCEPT);
                *self = Self::new(placed);
                if placed.len() == FLEET.len() {
                    return Ok(Wish::Send);
                }
            }
            Step::Done => return Ok(Wish::Send),
        }
        Ok(Wish::Stay)
    }

    fn take_back(&mut self, placed: &mut Vec<Ship>) -> Wish {
        let Some(last) = placed.pop() else {
            return Wish::Leave;
        };
        *self = Self::holding(last.placement());
        Wish::Stay
    }

    fn path(&self) -> Option<Path> {
        match self.step {
            Step::Place | Step::Done => None,
            Step::FarCorner(far) => Path::between(self.ship.origin, far.origin),
            Step::NearCorner { far, near } => Path::between(near.origin, far.origin),
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, placed: &[Ship]) {
        let number = placed.len().min(FLEET.len() - 1);
        let progress = format!("Ship {} of {}", number + 1, FLEET.len());
        let (title, hints) = match self.step {
            Step::Place => ("Place", &PLACE_HINTS),
            Step::Done => ("Place", &DONE_HINTS),
            Step::FarCorner(_) | Step::NearCorner { .. } => ("Path", &PATH_HINTS),
        };
        page(canvas, title, &progress, hints);
        board::draw_sea(canvas);
        board::draw_fleet(canvas, &GRID, placed, None);
        if matches!(self.step, Step::Done) {
            board::caption(canvas, "Your fleet", "All placed");
        } else {
            self.draw_ship_in_hand(canvas, placed);
        }
        if let Some(question) = &self.question {
            question.draw(canvas);
        }
    }

    fn draw_ship_in_hand(&self, canvas: &mut Canvas, placed: &[Ship]) {
        let free = check(self.ship, placed).is_ok();
        let (cursor, advice) = match self.step {
            Step::FarCorner(far) if far == self.ship => {
                (far, "Move to draw a path; confirm for none.")
            }
            Step::FarCorner(far) => (far, "This is the path's far corner."),
            Step::NearCorner { near, .. } => (near, "Move the near corner, or confirm."),
            _ if free => (self.ship, "Where shall it start?"),
            _ => (self.ship, "It overlaps another ship."),
        };
        let Cell { x, y } = cursor.origin;
        board::caption(canvas, ship_name(placed.len()), &format!("At {x},{y}"));
        board::footnote(canvas, advice);
        if cursor != self.ship {
            GRID.ship(canvas, cursor, Paint::new(Color::Sea, Color::Mist));
        }
        if let Some(path) = self.path() {
            marks::draw_path(canvas, &GRID, path);
        }
        let paint = if free {
            Paint::SELECTED
        } else {
            Paint::REFUSED
        };
        GRID.ship(canvas, self.ship, paint);
        if let Some(path) = self.path() {
            marks::draw_buoys(canvas, &GRID, path);
        }
        match self.step {
            Step::Place => GRID.outline(canvas, cursor, Color::Gold),
            _ => GRID.cursor(canvas, cursor.origin),
        }
    }
}

fn check(ship: Placement, placed: &[Ship]) -> Result<(), Refusal> {
    let others: Vec<_> = placed.iter().map(Ship::placement).collect();
    fleet::check(ship, &others, BOARD, Spacing::MayTouch).map_err(Refusal::Misfit)
}
