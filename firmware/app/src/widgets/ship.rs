//! Ships of any size, seen from above.

use crate::canvas::{Canvas, Rect};
use crate::theme::Color;

/// A ship's colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Paint {
    pub deck: Color,
    /// The outline and what stands on the deck.
    pub trim: Color,
}

impl Paint {
    pub const STEEL: Self = Self::new(Color::Steel, Color::Iron);
    pub const GREEN: Self = Self::new(Color::Green, Color::Panel);
    /// The ship that the keys act on.
    pub const SELECTED: Self = Self::new(Color::Gold, Color::Iron);
    /// A ship that cannot lie where it is.
    pub const REFUSED: Self = Self::new(Color::Red, Color::Night);
    /// Only an outline.
    pub const WRECK: Self = Self::new(Color::Night, Color::Iron);

    pub const fn new(deck: Color, trim: Color) -> Self {
        Self { deck, trim }
    }
}

/// Draws a ship that fills `area`, its bow to the right or downward.
pub fn draw_ship(canvas: &mut Canvas, area: Rect, paint: Paint) {
    let down = area.height > area.width;
    let mut hull = Hull { area, down };
    if hull.length() < 2 * hull.beam() {
        // Narrower than its place, or a short ship would be a blob.
        let trim = hull.beam() / 8;
        hull.area = hull.part(0, hull.length(), hull.beam() - 2 * trim);
    }
    hull.fill(canvas, paint.trim);
    let area = hull.area.inset(1);
    Hull { area, down }.fill(canvas, paint.deck);
    hull.fit_out(canvas, paint);
}

/// Measures from the stern along the keel, whichever way the ship lies.
struct Hull {
    area: Rect,
    down: bool,
}

impl Hull {
    fn length(&self) -> i32 {
        if self.down {
            self.area.height
        } else {
            self.area.width
        }
    }

    fn beam(&self) -> i32 {
        self.area.width + self.area.height - self.length()
    }

    /// A piece that is centred on the keel.
    fn part(&self, from: i32, length: i32, width: i32) -> Rect {
        let side = (self.beam() - width) / 2;
        let width = self.beam() - 2 * side;
        if self.down {
            Rect::new(self.area.x + side, self.area.y + from, width, length)
        } else {
            Rect::new(self.area.x + from, self.area.y + side, length, width)
        }
    }

    /// A pointed bow and a blunt stern, both parabolas.
    fn fill(&self, canvas: &mut Canvas, color: Color) {
        let (length, beam) = (self.length(), self.beam());
        let (stern, bow) = (beam / 3, (beam + beam / 4).min(length / 2));
        canvas.fill(self.part(stern, length - stern - bow, beam), color);
        for step in 1..=stern {
            let width = beam - beam * step * step / (2 * stern * stern);
            canvas.fill(self.part(stern - step, 1, width), color);
        }
        for step in 1..=bow {
            let width = beam - (beam - 1) * step * step / (bow * bow);
            canvas.fill(self.part(length - bow + step - 1, 1, width), color);
        }
    }

    /// A bridge amidships, and as many gun turrets as there is room for.
    fn fit_out(&self, canvas: &mut Canvas, paint: Paint) {
        let (length, beam) = (self.length(), self.beam());
        let turret = (beam / 2 - 1) | (beam % 2);
        let spacing = turret * 2 + 1;
        let bridge_length = (length / 4).max(3);
        let bridge_from = (length - beam / 2 - bridge_length) / 2;
        let bridge = self.part(bridge_from, bridge_length, beam / 2);
        canvas.fill(bridge, paint.trim);
        if beam < 9 {
            return;
        }
        let window = self.part(bridge_from + bridge_length - 3, 1, beam / 2 - 4);
        canvas.fill(window, paint.deck);
        let mut gun = |from: i32, barrel_from: i32| {
            let base = self.part(from, turret, turret);
            canvas.rounded(base, base.width.min(base.height) / 2, paint.trim);
            canvas.fill(self.part(barrel_from, turret * 2 / 3, 1), paint.trim);
        };
        let mut fore = bridge_from + bridge_length + 3;
        while fore + spacing < length - 2 {
            gun(fore, fore + turret);
            fore += spacing;
        }
        let mut aft = bridge_from - 3 - turret;
        while aft > turret * 2 / 3 + 1 {
            gun(aft, aft - turret * 2 / 3);
            aft -= spacing;
        }
    }
}
