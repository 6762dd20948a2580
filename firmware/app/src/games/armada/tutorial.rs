//! The two tutorials: a few pages each, of a picture and a paragraph.

use alloc::format;

use battleship_rules::armada::wire::Sight;
use battleship_rules::armada::{Kind, Path, Ship};
use battleship_rules::{Cell, Direction, Placement, Size};

use super::board;
use super::marks::{self, PITCH};
use crate::Key;
use crate::canvas::{Canvas, Font, Rect};
use crate::theme::{BANNER, BODY, Color, MARGIN};
use crate::widgets::{Grid, Hints, Outcome, Paint, page};

const PICTURE: Grid = Grid::new(20, BODY.y + 10, PITCH, Size::new(10, 4));

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    Placing,
    Shooting,
}

struct Page {
    heading: &'static str,
    text: &'static str,
    picture: fn(&mut Canvas),
}

const PLACING: [Page; 3] = [
    Page {
        heading: "Five ships",
        text: "Your ships are 5, 4, 3, 3 and 2 cells long. Move each to its place, turn it if you \
               like, and confirm. They may touch, but not overlap.",
        picture: |canvas| {
            board::draw_fleet(
                canvas,
                &PICTURE,
                &[across(0, 0, 5, None), across(1, 2, 4, None)],
                None,
            );
            let next = Placement::straight(Cell::new(7, 0), 3, Direction::Down);
            PICTURE.ship(canvas, next, Paint::SELECTED);
            PICTURE.outline(canvas, next, Color::Gold);
        },
    },
    Page {
        heading: "Paths",
        text: "A ship may patrol a rectangle, one step clockwise each round. Choose the far \
               corner, then the near one. Confirm without moving, and the ship stays at anchor.",
        picture: |canvas| {
            let ship = across(1, 0, 3, Some(Cell::new(6, 3)));
            board::draw_fleet(canvas, &PICTURE, &[ship], None);
        },
    },
    Page {
        heading: "Right of way",
        text: "On a path one cell wide, a ship goes back and forth. Paths may cross: where two \
               ships would collide, the smaller one waits.",
        picture: |canvas| {
            let large = across(0, 2, 4, Some(Cell::new(6, 2)));
            let small = across(5, 0, 2, Some(Cell::new(5, 3)));
            board::draw_fleet(canvas, &PICTURE, &[large, small], None);
        },
    },
];

const SHOOTING: [Page; 3] = [
    Page {
        heading: "Buy your moves",
        text: "Each round brings JanBucks. Spend them on shots and other moves, then send the \
               turn. When everyone has, ships sail first, and then the shots land.",
        picture: |canvas| {
            marks::draw_order(canvas, &PICTURE, Cell::new(2, 1), Kind::Shoot);
            marks::draw_order(canvas, &PICTURE, Cell::new(4, 2), Kind::Shoot);
            marks::draw_order(canvas, &PICTURE, Cell::new(7, 1), Kind::Spy);
            PICTURE.cursor(canvas, Cell::new(5, 2));
        },
    },
    Page {
        heading: "Hits pay",
        text: "A cross is a hit, and a ring is a miss. Hitting a whole segment earns JanBucks and \
               a point. Marks stay where they fell, though the ship may sail on.",
        picture: |canvas| {
            for x in 3..6 {
                PICTURE.hit(canvas, Cell::new(x, 1));
            }
            for (x, y) in [(1, 2), (6, 1), (8, 3)] {
                PICTURE.miss(canvas, Cell::new(x, y));
            }
        },
    },
    Page {
        heading: "Spies",
        text: "A spy who lands on a whole segment rides along, and shows you the cells around, \
               until a shot hits that segment. The last fleet afloat wins.",
        picture: |canvas| {
            for cell in Placement::new(Cell::new(3, 0), Size::square(3)).cells() {
                let sight = match (cell.x, cell.y) {
                    (3, 1) => Sight::Damaged,
                    (4, 1) => Sight::Spy,
                    (5, 1) => Sight::Ship,
                    _ => Sight::Water,
                };
                marks::draw_sight(canvas, &PICTURE, cell, sight);
            }
        },
    },
];

/// A ship for a picture, at the top-left corner of its path.
fn across(x: u8, y: u8, length: u8, corner: Option<Cell>) -> Ship {
    let at = Cell::new(x, y);
    Ship {
        at,
        length,
        direction: Direction::Across,
        path: corner.and_then(|corner| Path::between(at, corner)),
        progress: 0,
        damage: 0,
    }
}

pub(super) struct Tutorial {
    topic: Topic,
    page: usize,
}

impl Tutorial {
    pub fn new(topic: Topic) -> Self {
        Self { topic, page: 0 }
    }

    pub fn topic(&self) -> Topic {
        self.topic
    }

    fn contents(&self) -> (&'static str, &'static [Page]) {
        match self.topic {
            Topic::Placing => ("How to place", &PLACING),
            Topic::Shooting => ("How to shoot", &SHOOTING),
        }
    }

    fn is_on_last_page(&self) -> bool {
        self.page + 1 == self.contents().1.len()
    }

    pub fn key(&mut self, key: Key) -> Outcome<()> {
        let on_last = self.is_on_last_page();
        match key {
            Key::Back => return Outcome::Back,
            Key::Confirm | Key::Next | Key::RIGHT if on_last => return Outcome::Chosen(()),
            Key::Confirm | Key::Next | Key::RIGHT => self.page += 1,
            Key::HoldNext | Key::LEFT => self.page = self.page.saturating_sub(1),
            Key::Digit(_) => {}
        }
        Outcome::Pending
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let (title, pages) = self.contents();
        let shown = &pages[self.page];
        let progress = format!("{} of {}", self.page + 1, pages.len());
        let on = if self.is_on_last_page() {
            "finish"
        } else {
            "next page"
        };
        let previous = if self.page > 0 { "previous" } else { "" };
        let hints = Hints {
            keys: &[("#", on), ("*", "skip"), ("4", previous)],
            next: (on, previous),
            ok: (on, "skip"),
        };
        page(canvas, title, &progress, &hints);
        PICTURE.draw(canvas, Color::Sea);
        (shown.picture)(canvas);
        let (x, y) = (MARGIN + 4, PICTURE.bounds().bottom() + 14);
        canvas.text(x, y, shown.heading, Font::Heading, Color::Foam);
        let text = Rect::new(x, y + 22, BODY.width - 2 * x, BANNER.y - y - 22);
        canvas.paragraph(text, shown.text, Font::Body, Color::White);
    }
}
