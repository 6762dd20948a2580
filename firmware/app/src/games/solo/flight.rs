//! A shot on its way across the screen.

use crate::canvas::Rect;
use crate::theme::{BODY, Color};
use crate::{Canvas, Context};

const FRAMES: i32 = 8;
const FRAME_MS: u64 = 50;
pub const FLIGHT_MS: u64 = FRAMES as u64 * FRAME_MS;

/// The way is measured in steps finer than frames, so that the trail is dense.
const STEPS_PER_FRAME: i32 = 3;
const STEPS: i32 = (FRAMES + 1) * STEPS_PER_FRAME;

/// The shot and its trail, from the tail: how many steps behind, diameter and colour.
const TRAIL: [(i32, i32, Color); 4] = [
    (3, 3, Color::Red),
    (2, 4, Color::Orange),
    (1, 6, Color::Gold),
    (0, 8, Color::White),
];

pub struct Flight {
    from: (i32, i32),
    to: (i32, i32),
    /// How many pixels the middle of the way lies above a straight line.
    lift: i32,
    frame: i32,
}

impl Flight {
    /// Sets off, and asks to be woken for the next frame.
    pub fn launch(from: (i32, i32), target: Rect, lift: i32, ctx: &mut Context) -> Self {
        ctx.wake_in(FRAME_MS);
        Self {
            from,
            to: target.center(),
            lift,
            frame: 1,
        }
    }

    /// Moves on by a frame, and says whether the shot has landed.
    pub fn advance(&mut self, ctx: &mut Context) -> bool {
        self.frame += 1;
        let landed = self.frame > FRAMES;
        if !landed {
            ctx.wake_in(FRAME_MS);
        }
        landed
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        for (behind, size, color) in TRAIL {
            let step = self.frame * STEPS_PER_FRAME - behind;
            let along = |from: i32, to: i32| from + (to - from) * step / STEPS - size / 2;
            let arc = 4 * self.lift * step * (STEPS - step) / (STEPS * STEPS);
            let x = along(self.from.0, self.to.0);
            let y = (along(self.from.1, self.to.1) - arc).max(BODY.y);
            canvas.disc(Rect::new(x, y, size, size), color);
        }
    }
}
