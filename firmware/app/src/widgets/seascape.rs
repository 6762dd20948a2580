//! The picture above the menus.

use crate::canvas::{Canvas, Rect};
use crate::theme::{BODY, Color};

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
