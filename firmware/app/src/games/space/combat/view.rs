//! The screen of a fight: the enemy's field, a bar with the chosen ship, and the player's field.

use alloc::format;
use alloc::string::String;

use battleship_rules::Player;
use battleship_rules::space::{Blast, LAYER, Point};

use super::{Combat, News, Step};
use crate::Canvas;
use crate::canvas::{Font, Rect};
use crate::games::solo::WATCHING;
use crate::games::space::scope::{Scope, point_name};
use crate::games::words::count;
use crate::theme::{BODY, Color};
use crate::widgets::{Grid, Hints, Labels, page};

const PITCH: i32 = 13;
const BAR: Rect = Rect::new(4, 149, BODY.width - 8, 19);
/// The column of text to the right of each field.
const NOTES_X: i32 = 154;

const SHIP: Hints = Hints {
    keys: &[
        ("4/6", "ship"),
        ("1379", "layers"),
        ("#", "aim"),
        ("*", "menu"),
    ],
    next: ("next ship", "ship before"),
    ok: ("aim", "menu"),
};

const CELL: Hints = Hints {
    keys: &[
        ("2468", "move"),
        ("1/3", "layer"),
        ("#", "fire"),
        ("*", "back"),
    ],
    next: ("right", "down"),
    ok: ("fire", "layer, ship"),
};

const LAYERS: Hints = Hints {
    keys: &[
        ("1/3", "top"),
        ("7/9", "bottom"),
        ("#", "aim"),
        ("*", "ship"),
    ],
    next: ("top layer", "bottom layer"),
    ok: ("aim", "ship"),
};

const PASS: Hints = Hints {
    keys: &[("1379", "layers"), ("#", "pass"), ("*", "menu")],
    ok: ("pass", "menu"),
    ..LAYERS
};

const OVER: Hints = Hints {
    keys: &[("1379", "layers"), ("#", "play again"), ("*", "menu")],
    ok: ("play again", "menu"),
    ..LAYERS
};

/// Where the field of `owner` lies.
pub const fn grid(owner: Player) -> Grid {
    match owner {
        Player::Computer => Grid::new(16, 39, PITCH, LAYER),
        Player::Human => Grid::new(16, 174, PITCH, LAYER),
    }
}

impl Combat {
    pub fn draw(&self, canvas: &mut Canvas) {
        let (title, hints) = match self.step {
            Step::Ship => ("Pick a ship", &SHIP),
            Step::Cell => ("Pick a cell", &CELL),
            Step::Layer => ("Pick a layer", &LAYERS),
            Step::Pass => ("You must pass", &PASS),
            Step::Firing => ("Firing", &WATCHING),
            Step::EnemyTurn => ("Enemy's turn", &WATCHING),
            Step::Over => ("Game over", &OVER),
        };
        let aside = match self.step {
            Step::Cell | Step::Layer => format!("Aim {}", point_name(self.cursor)),
            Step::Ship => format!("{} ready", self.mission.own().ready().count()),
            _ => String::new(),
        };
        page(canvas, title, &aside, hints);
        self.draw_enemy(canvas);
        self.draw_own(canvas);
        self.draw_bar(canvas);
        if let Some(salvo) = &self.salvo {
            salvo.flight.draw(canvas);
        }
    }

    fn draw_enemy(&self, canvas: &mut Canvas) {
        let scope = Scope {
            grid: grid(Player::Computer),
            layer: self.cursor.layer,
        };
        let (chart, ships) = (self.mission.chart(), self.mission.uncovered());
        scope.draw(canvas, &chart, ships, None);
        scope.selector(canvas, &chart, ships, self.step == Step::Layer);
        scope.grid.labels(canvas, Labels::Letters, Labels::FromOne);
        if let Some(centre) = self.mission.uncovered_centre() {
            draw_station(canvas, &scope, centre, self.mission.won() == Some(true));
        } else if matches!(self.step, Step::Cell | Step::Layer | Step::Firing) {
            let blast = self.chosen().class.blast();
            scope.blast(canvas, blast, self.cursor, Color::Gold);
            canvas.frame(scope.grid.cell(self.cursor.cell), 1, Color::White);
        } else if let Some((blast, target)) = self.enemy_news.blast {
            scope.blast(canvas, blast, target, Color::Mist);
        }
        self.draw_notes(canvas, Player::Computer, &self.enemy_news);
    }

    fn draw_own(&self, canvas: &mut Canvas) {
        let scope = Scope {
            grid: grid(Player::Human),
            layer: self.own_layer,
        };
        let own = self.mission.own();
        let (chart, chosen) = (own.chart(), self.has_gunner().then(|| self.chosen()));
        scope.draw(canvas, &chart, own.ships(), chosen);
        scope.selector(canvas, &chart, own.ships(), self.step == Step::Layer);
        scope.grid.row_labels(canvas, Labels::Letters);
        if let Some((blast, target)) = self.own_news.blast {
            scope.blast(canvas, blast, target, Color::Orange);
        }
        if let Some(ship) = chosen.filter(|ship| ship.layer == scope.layer) {
            canvas.frame(scope.grid.area(ship.place).inset(-1), 1, Color::Gold);
        }
        self.draw_notes(canvas, Player::Human, &self.own_news);
    }

    fn has_gunner(&self) -> bool {
        !matches!(self.step, Step::Pass | Step::EnemyTurn | Step::Over)
    }

    fn draw_notes(&self, canvas: &mut Canvas, owner: Player, news: &News) {
        let top = grid(owner).bounds().y;
        let width = BODY.width - NOTES_X - 2;
        let (name, standing) = self.mission.standing(owner);
        let (name, color) = match owner {
            Player::Human => (format!("{name} (you)"), Color::Foam),
            Player::Computer => (name.into(), Color::Orange),
        };
        canvas.text(NOTES_X, top - 1, &name, Font::Bold, color);
        canvas.text(NOTES_X, top + 14, &standing, Font::Small, Color::Mist);
        canvas.fill(Rect::new(NOTES_X, top + 28, width - 2, 1), Color::Slate);
        let area = Rect::new(NOTES_X, top + 33, width, 72);
        canvas.paragraph(area, &news.text, Font::Small, Color::White);
    }

    fn draw_bar(&self, canvas: &mut Canvas) {
        let (paper, ink) = match (self.step, self.mission.won()) {
            (_, Some(true)) => (Color::Green, Color::Night),
            (_, Some(false)) => (Color::Orange, Color::Night),
            (Step::Ship, _) if self.chosen().cooling == 0 => (Color::Gold, Color::Night),
            (Step::Ship, _) => (Color::Iron, Color::White),
            _ => (Color::Panel, Color::White),
        };
        canvas.rounded(BAR, 4, paper);
        if self.has_gunner() {
            let (name, y) = (self.chosen().class.name(), BAR.y + 3);
            canvas.text(BAR.x + 6, y, name, Font::Bold, ink);
            canvas.text_right(BAR.right() - 6, y, &self.gun_state(), Font::Body, ink);
            return;
        }
        let text = match (self.step, self.mission.won()) {
            (_, Some(true)) => "You win!",
            (_, Some(false)) => "The computer wins",
            (Step::Pass, _) => "No ship is ready",
            _ => "The enemy takes aim",
        };
        canvas.label(BAR, text, Font::Bold, ink);
    }

    fn gun_state(&self) -> String {
        let ship = self.chosen();
        let edge = ship.class.blast().edge();
        match ship.cooling {
            0 => format!("{edge}x{edge}x{edge}"),
            // Against the Death Star, a turn goes on after a ship has fired in it.
            turns if turns > ship.class.cool_down() => "has fired".into(),
            turns => format!("rests {}", count(turns, "turn", "turns")),
        }
    }
}

/// The station's slice on the layer shown, with its centre marked, or the fireball that it became.
fn draw_station(canvas: &mut Canvas, scope: &Scope, centre: Point, destroyed: bool) {
    scope.blast(canvas, Blast::Triple, centre, Color::Mist);
    if !Blast::Triple.span(centre.layer).contains(&scope.layer) {
        return;
    }
    let slice = scope.grid.area(Blast::Triple.footprint(centre.cell));
    canvas.fill(slice, Color::Night);
    if destroyed {
        return draw_fireball(canvas, slice);
    }
    canvas.disc(slice, Color::Mist);
    let trench = Rect::new(slice.x, slice.center().1 - 1, slice.width, 2);
    canvas.fill(trench, Color::Iron);
    if scope.layer == centre.layer {
        let core = scope.grid.cell(centre.cell);
        canvas.disc(core, Color::Iron);
        canvas.disc(core.inset(3), Color::Green);
    }
}

fn draw_fireball(canvas: &mut Canvas, area: Rect) {
    let (x, y) = area.center();
    canvas.cross(area, Color::Orange);
    canvas.disc(area.inset(5), Color::Red);
    canvas.fill(Rect::new(area.x, y - 1, area.width, 2), Color::Gold);
    canvas.fill(Rect::new(x - 1, area.y, 2, area.height), Color::Gold);
    for (inset, color) in [(8, Color::Orange), (11, Color::Gold), (15, Color::White)] {
        canvas.disc(area.inset(inset), color);
    }
}
