//! Placing the fleet, or looking over one that was placed at random.

use alloc::format;
use alloc::string::ToString;

use battleship_rules::space::{Chart, Class, LAYER, Point, Setup};
use battleship_rules::{Cell, Placement, Size};

use super::scope::{Scope, leaf, point_name};
use super::{Saved, VERSION};
use crate::canvas::Font;
use crate::theme::{CENTER, Color};
use crate::widgets::{Grid, Hints, Labels, Outcome, Paint, page, steer_ship, turn_ship};
use crate::{Canvas, Context, Key, tunes};

const GRID: Grid = Grid::new(16, 40, 24, LAYER);

const LAYER_BEFORE: Key = Key::Digit(1);
const LAYER_AFTER: Key = Key::Digit(3);
const TURN: Key = Key::Digit(5);
const AT_RANDOM: Key = Key::Digit(0);

const MOVING: Hints = Hints {
    keys: &[
        ("2468", "move"),
        ("1/3", "layer"),
        ("5", "turn"),
        ("#", "put"),
    ],
    next: ("right", "down"),
    ok: ("put", "layer, turn"),
};

const ADJUSTING: Hints = Hints {
    keys: &[
        ("2/8", "layer"),
        ("0", "auto"),
        ("#", "done"),
        ("*", "undo"),
    ],
    next: ("layer", "turn"),
    ok: ("done", "take back"),
};

const COMPLETE: Hints = Hints {
    keys: &[("1/3", "layer"), ("#", "start"), ("*", "take back")],
    next: ("layer", "layer before"),
    ok: ("start", "take back"),
};

pub fn fill_at_random(setup: &mut Setup, ctx: &mut Context) {
    // Keyed, or under a seed it would mirror the computer's fleet.
    setup.fill(&mut ctx.rng().keyed(b"own fleet"));
}

pub struct Deploying {
    setup: Setup,
    layer: u8,
    /// Where the next ship hovers.
    place: Placement,
    /// Whether the buttons change the layer and turn the ship, rather than move it.
    adjusting: bool,
}

impl Deploying {
    pub fn new(setup: Setup) -> Self {
        Self {
            layer: setup.ships().last().map_or(0, |ship| ship.layer),
            place: first_place(&setup),
            adjusting: false,
            setup,
        }
    }

    pub fn key(&mut self, key: Key, ctx: &mut Context) -> Outcome<Setup> {
        let complete = self.setup.next_class().is_none();
        let moving = !complete && !self.adjusting;
        match key {
            LAYER_BEFORE | LAYER_AFTER => leaf(&mut self.layer, key == LAYER_AFTER),
            Key::Back if moving => self.adjusting = true,
            Key::Back => match self.setup.take_back() {
                Some(ship) => (self.layer, self.place) = (ship.layer, ship.place),
                None => return Outcome::Back,
            },
            Key::Confirm if complete => return Outcome::Chosen(self.setup.clone()),
            Key::Confirm if moving => self.put(ctx),
            Key::Confirm => self.adjusting = false,
            AT_RANDOM => fill_at_random(&mut self.setup, ctx),
            TURN => turn_ship(&mut self.place, LAYER),
            _ if moving => _ = steer_ship(&mut self.place, key, LAYER),
            Key::HoldNext if !complete => turn_ship(&mut self.place, LAYER),
            Key::DOWN | Key::Next => leaf(&mut self.layer, true),
            Key::UP | Key::HoldNext => leaf(&mut self.layer, false),
            Key::Digit(_) => {}
        }
        match self.setup.ships() {
            [] => ctx.forget(),
            _ => ctx.save(VERSION, &Saved::Deploying(self.setup.clone())),
        }
        Outcome::Pending
    }

    fn put(&mut self, ctx: &mut Context) {
        let turned = self.setup.next_class().map(Class::size) != Some(self.place.size);
        let origin = Point::on(self.layer, self.place.origin);
        if self.setup.place(origin, turned).is_ok() {
            self.place = first_place(&self.setup);
            ctx.play(tunes::ACCEPT);
        } else {
            ctx.play(tunes::REFUSE);
        }
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let (ships, next) = (self.setup.ships(), self.setup.next_class());
        let hints = match next {
            None => &COMPLETE,
            Some(_) if self.adjusting => &ADJUSTING,
            Some(_) => &MOVING,
        };
        let side = self.setup.side();
        let count = format!("{} of {} placed", ships.len(), side.fleet().len());
        page(canvas, side.name(), &count, hints);
        let scope = Scope {
            grid: GRID,
            layer: self.layer,
        };
        scope.draw(canvas, &Chart::default(), ships, None);
        scope.selector(
            canvas,
            &Chart::default(),
            ships,
            self.adjusting || next.is_none(),
        );
        GRID.labels(canvas, Labels::Letters, Labels::FromOne);
        match next {
            Some(class) => self.draw_next(canvas, &scope, class),
            None => caption(canvas, "Fleet ready", "Press # to start", Color::Gold),
        }
    }

    fn draw_next(&self, canvas: &mut Canvas, scope: &Scope, class: Class) {
        let Size { width, height } = self.place.size;
        let name = format!("{} {width}x{height}", class.name());
        let (paint, detail, color) = match self.setup.check(self.layer, self.place) {
            Ok(()) => {
                let origin = Point::on(self.layer, self.place.origin);
                (Paint::SELECTED, point_name(origin), Color::Mist)
            }
            Err(misfit) => (Paint::REFUSED, misfit.to_string(), Color::Orange),
        };
        scope.ship(canvas, class, self.place, paint);
        GRID.outline(canvas, self.place, paint.deck);
        caption(canvas, &name, &detail, color);
    }
}

/// Where the next ship appears: unturned, in the top-left corner.
fn first_place(setup: &Setup) -> Placement {
    let size = setup.next_class().map_or(Size::square(1), Class::size);
    Placement::new(Cell::default(), size)
}

fn caption(canvas: &mut Canvas, headline: &str, detail: &str, color: Color) {
    canvas.text_centered(CENTER, 243, headline, Font::Heading, Color::White);
    canvas.text_centered(CENTER, 263, detail, Font::Body, color);
}
