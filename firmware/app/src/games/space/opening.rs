//! The choice of side or of Death Star mode.

use battleship_rules::space::{Class, Side};

use super::craft;
use crate::canvas::Rect;
use crate::theme::{BODY, Color};
use crate::widgets::{Hints, Item, Menu, Outcome, Paint, Popup, page};
use crate::{Canvas, Key};

#[derive(Clone, Copy)]
enum Row {
    Side(Side),
    DeathStar,
    Directions,
}

#[rustfmt::skip]
const ROWS: [(Row, &str, &str); 4] = [
    (Row::Side(Side::Empire), "Empire", "Ten ships, and a Star Destroyer's 3x3x3 blast."),
    (Row::Side(Side::Rebels), "Rebels", "Eleven ships, with a 2x2x2 blast ready every turn."),
    (Row::DeathStar, "Death Star", "Lead the Rebels against a hidden station, while X-wings last."),
    (Row::Directions, "Directions", "How to play."),
];

pub enum Choice {
    Fleet { side: Side, at_random: bool },
    DeathStar,
    Directions,
}

#[derive(Default)]
pub struct Opening {
    menu: Menu,
    /// The chosen side, while the player is asked who places its ships.
    asking: Option<(Side, Popup)>,
}

impl Opening {
    pub fn key(&mut self, key: Key) -> Outcome<Choice> {
        const AT_RANDOM: usize = 0;
        if let Some((side, popup)) = &mut self.asking {
            match popup.key(key) {
                Outcome::Pending => {}
                Outcome::Back => self.asking = None,
                Outcome::Chosen(answer) => {
                    let (side, at_random) = (*side, answer == AT_RANDOM);
                    return Outcome::Chosen(Choice::Fleet { side, at_random });
                }
            }
            return Outcome::Pending;
        }
        match self.menu.key(key, ROWS.len()) {
            Outcome::Pending => Outcome::Pending,
            Outcome::Back => Outcome::Back,
            Outcome::Chosen(index) => self.choose(ROWS[index].0),
        }
    }

    fn choose(&mut self, row: Row) -> Outcome<Choice> {
        match row {
            Row::DeathStar => Outcome::Chosen(Choice::DeathStar),
            Row::Directions => Outcome::Chosen(Choice::Directions),
            Row::Side(side) => {
                let question = "How shall your ships be placed?";
                let popup = Popup::choice(side.name(), question, ["At random", "By hand"]);
                self.asking = Some((side, popup));
                Outcome::Pending
            }
        }
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        page(canvas, "Space", "Pick a side", &Hints::MENU);
        let top = draw_scene(canvas) + 12;
        let items = ROWS.map(|(_, label, note)| Item::new(label).note(note));
        self.menu.draw_from(canvas, top, &items);
        if let Some((_, popup)) = &self.asking {
            popup.draw(canvas);
        }
    }
}

/// A cruiser chasing three fighters towards a station. Gives the row where the picture ends.
pub fn draw_scene(canvas: &mut Canvas) -> i32 {
    const SKY: Rect = Rect::new(0, BODY.y + 2, BODY.width, 97);
    const STATION: Rect = Rect::new(164, 44, 64, 64);
    for star in 0..40 {
        // Squares and cubes scatter the stars without any pattern that the eye picks out.
        let x = (star * star * 37 + star * 61) % SKY.width;
        let y = (star * star * star + star * 29) % SKY.height;
        let color = [Color::Slate, Color::Mist, Color::White][star as usize % 3];
        canvas.fill(Rect::new(x, SKY.y + y, 1, 1), color);
    }
    canvas.disc(STATION, Color::Iron);
    canvas.disc(Rect::new(164, 45, 59, 59), Color::Mist);
    canvas.fill(Rect::new(STATION.x, 77, STATION.width, 2), Color::Panel);
    canvas.disc(Rect::new(176, 53, 18, 18), Color::Iron);
    canvas.disc(Rect::new(183, 60, 4, 4), Color::Green);
    let cruiser = Rect::new(12, 56, 84, 51);
    craft::draw(canvas, cruiser, Class::StarDestroyer, Paint::STEEL);
    for (x, y) in [(124, 48), (142, 78), (128, 106)] {
        canvas.fill(Rect::new(x - 26, y + 5, 14, 1), Color::Green);
        craft::draw(canvas, Rect::new(x, y, 12, 12), Class::XWing, Paint::STEEL);
    }
    SKY.bottom()
}
