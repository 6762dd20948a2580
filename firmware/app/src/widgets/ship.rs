//! Ships of any size, seen from above, and one seen from the side.

use crate::canvas::{Canvas, Rect};
use crate::theme::{BODY, Color};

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

/// A warship under the moon: a picture for the top 72 rows of the body.
pub fn seascape(canvas: &mut Canvas) {
    const WATERLINE: i32 = BODY.y + 56;
    const WAVE: [u16; 3] = [0x03c0, 0x0c30, 0xf00f];
    #[rustfmt::skip]
    const STARS: [(i32, i32); 7] = [(14, 44), (37, 30), (58, 48), (150, 47), (171, 38), (226, 24), (86, 40)];
    /// Left edge, height of the top above the water, width, height and colour.
    const UPPERWORKS: [(i32, i32, i32, i32, Color); 14] = [
        (119, 50, 2, 18, Color::Mist),
        (114, 43, 12, 1, Color::Mist),
        (121, 50, 7, 4, Color::Gold),
        (97, 32, 10, 12, Color::Iron),
        (97, 30, 10, 2, Color::Red),
        (112, 34, 18, 14, Color::Steel),
        (116, 31, 14, 2, Color::Night),
        (88, 21, 50, 9, Color::Mist),
        (142, 19, 14, 7, Color::Steel),
        (156, 18, 15, 2, Color::Mist),
        (68, 19, 14, 7, Color::Steel),
        (54, 18, 14, 2, Color::Mist),
        (46, 12, 148, 1, Color::Steel),
        (174, 13, 22, 1, Color::Steel),
    ];
    for (x, up) in STARS {
        canvas.fill(Rect::new(x, WATERLINE - up, 1, 1), Color::Mist);
    }
    canvas.disc(Rect::new(200, BODY.y + 7, 16, 16), Color::Gold);
    canvas.disc(Rect::new(195, BODY.y + 4, 16, 16), Color::Night);
    for row in 1..12 {
        let hull = Rect::new(46 + row / 3, WATERLINE - 12 + row, 148 - row * 3 / 2, 1);
        canvas.fill(hull, Color::Iron);
    }
    for (x, up, width, height, color) in UPPERWORKS {
        canvas.fill(Rect::new(x, WATERLINE - up, width, height), color);
    }
    for x in (93..135).step_by(7) {
        canvas.fill(Rect::new(x, WATERLINE - 18, 2, 2), Color::Night);
    }
    canvas.fill(Rect::new(0, WATERLINE, BODY.width, 16), Color::Sea);
    for x in (0..BODY.width + 16).step_by(16) {
        canvas.stencil(x, WATERLINE - 2, &WAVE, Color::Foam);
        canvas.stencil(x - 8, WATERLINE + 7, &WAVE, Color::Shallows);
    }
}
