//! Placing the fleet, or looking over one that was placed at random.

use alloc::format;
use alloc::string::{String, ToString};

use battleship_rules::space::{Chart, Class, LAYER, Point, Setup};
use battleship_rules::{Cell, Placement, Size, fleet};

use super::scope::{Scope, leaf, point_name};
use super::{Saved, VERSION};
use crate::canvas::Font;
use crate::theme::{CENTER, Color, MARGIN};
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
    keys: &[("1/3", "layer"), ("5", "turn"), ("#", "done")],
    next: ("layer", "turn"),
    ok: ("done", "undo"),
};

const COMPLETE: Hints = Hints {
    keys: &[("1/3", "layer"), ("#", "start"), ("*", "undo")],
    next: ("layer", "layer before"),
    ok: ("start", "undo"),
};

pub struct Deploying {
    setup: Setup,
    layer: u8,
    /// Where the next ship hovers.
    place: Placement,
    /// Whether the buttons change the layer and turn the ship, rather than move it.
    adjusting: bool,
    /// How many of the ships were placed at random, which are taken back together.
    dealt: usize,
}

impl Deploying {
    pub fn new(setup: Setup) -> Self {
        let layer = setup.ships().last().map_or(0, |ship| ship.layer);
        Self {
            layer,
            place: first_place(&setup, layer),
            adjusting: false,
            dealt: 0,
            setup,
        }
    }

    pub fn summary(&self) -> String {
        format!("{}: {}", self.setup.side().name(), self.progress())
    }

    fn progress(&self) -> String {
        let (placed, all) = (self.setup.ships().len(), self.setup.side().fleet().len());
        format!("{placed} of {all} placed")
    }

    pub fn key(&mut self, key: Key, ctx: &mut Context) -> Outcome<Setup> {
        let complete = self.setup.next_class().is_none();
        let moving = !complete && !self.adjusting;
        match key {
            LAYER_BEFORE | LAYER_AFTER => leaf(&mut self.layer, key == LAYER_AFTER),
            // The keypad has keys of its own for the layer and the turn.
            Key::Back if moving && ctx.by_button() => self.adjusting = true,
            Key::Back if self.setup.ships().is_empty() => return Outcome::Back,
            Key::Back => self.undo(ctx),
            Key::Confirm if complete => return Outcome::Chosen(self.setup.clone()),
            Key::Confirm if moving => self.put(ctx),
            Key::Confirm => self.adjusting = false,
            AT_RANDOM if !complete => self.fill(ctx),
            TURN => turn_ship(&mut self.place, LAYER),
            _ if moving => _ = steer_ship(&mut self.place, key, LAYER),
            Key::HoldNext if !complete => turn_ship(&mut self.place, LAYER),
            Key::DOWN | Key::Next => leaf(&mut self.layer, true),
            Key::UP | Key::HoldNext => leaf(&mut self.layer, false),
            Key::Digit(_) => {}
        }
        Outcome::Pending
    }

    /// Places the remaining ships at random.
    pub fn fill(&mut self, ctx: &mut Context) {
        let by_hand = self.setup.ships().len();
        // Keyed, or under a seed it would mirror the computer's fleet.
        self.setup.fill(&mut ctx.rng().keyed(b"own fleet"));
        self.dealt = self.setup.ships().len() - by_hand;
        self.layer = self.setup.ships()[by_hand].layer;
        self.adjusting = false;
        self.save(ctx);
    }

    fn undo(&mut self, ctx: &mut Context) {
        for _ in 0..core::mem::take(&mut self.dealt).max(1) {
            if let Some(ship) = self.setup.take_back() {
                (self.layer, self.place) = (ship.layer, ship.place);
            }
        }
        self.save(ctx);
    }

    fn save(&self, ctx: &mut Context) {
        match self.setup.ships() {
            [] => ctx.forget(),
            _ => ctx.save(VERSION, &Saved::Deploying(self.setup.clone())),
        }
    }

    fn put(&mut self, ctx: &mut Context) {
        let turned = self.setup.next_class().map(Class::size) != Some(self.place.size);
        let origin = Point::on(self.layer, self.place.origin);
        if self.setup.place(origin, turned).is_ok() {
            self.place = first_place(&self.setup, self.layer);
            self.save(ctx);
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
        page(canvas, self.setup.side().name(), &self.progress(), hints);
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
        // The foot has no room for these.
        for (x, key, meaning) in [(MARGIN, "0", " the rest at random"), (194, "*", " undo")] {
            let x = canvas.text(x, 272, key, Font::Small, Color::Gold);
            canvas.text(x, 272, meaning, Font::Small, Color::Mist);
        }
    }
}

/// Where the next ship appears: in the layer's first gap, or else in its corner.
fn first_place(setup: &Setup, layer: u8) -> Placement {
    let size = setup.next_class().map_or(Size::square(1), Class::size);
    fleet::placements(size, LAYER)
        .find(|&place| setup.check(layer, place).is_ok())
        .unwrap_or(Placement::new(Cell::default(), size))
}

fn caption(canvas: &mut Canvas, headline: &str, detail: &str, color: Color) {
    canvas.text_centered(CENTER, 238, headline, Font::Heading, Color::White);
    canvas.text_centered(CENTER, 255, detail, Font::Body, color);
}
