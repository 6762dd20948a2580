//! A finger on a touch screen. Coordinates are those of the touch controller.

use std::time::Duration;

use super::Board;
use crate::devices::PartInfo;
use crate::devices::control::{TOUCH_FOR_MILLIS, TOUCH_X, TOUCH_Y, TOUCHED, senses_touch};
use crate::diagnostics::{self, Diagnostic, Outcome};
use crate::testbed::operation::check_duration;
use crate::testbed::parts::{self, ANY};
use crate::testbed::{Kind, Operation, Result};

pub fn check_touch_screen(part: &PartInfo) -> diagnostics::Result<()> {
    if senses_touch(part) {
        return Ok(());
    }
    let message = format!("`{}` is a {}, which senses no touch", part.id, part.kind);
    Err(Diagnostic::new(message))
}

impl Board<'_> {
    /// Waits until a touch screen shows a text, and returns the point that touches its middle.
    #[track_caller]
    pub fn find_text(&mut self, part: &str, text: &str) -> Result<(f64, f64)> {
        self.operation.call(Kind::Wait, |operation| {
            let screen = parts::find(operation.parts(), part, ANY)?.clone();
            check_touch_screen(&screen)?;
            let place = operation.place_of_text(part, text)?;
            let middle = (place.x + place.width / 2, place.y + place.height / 2);
            Ok(sensed(
                &screen,
                middle,
                operation.device().screen(part)?.size(),
            ))
        })
    }

    /// Taps a touch screen. It returns at once, and the finger lifts after `duration`.
    #[track_caller]
    pub fn touch(&mut self, part: &str, point: (f64, f64), duration: Duration) -> Result {
        self.operation.call(Kind::Input, |operation| {
            check_duration(duration)?;
            move_finger(operation, part, point)?;
            operation.set_control(part, TOUCH_FOR_MILLIS, duration.as_secs_f64() * 1e3)
        })
    }

    /// Puts a finger on a touch screen.
    #[track_caller]
    pub fn touch_press(&mut self, part: &str, point: (f64, f64)) -> Result {
        self.operation.call(Kind::Input, |operation| {
            move_finger(operation, part, point)?;
            operation.set_control(part, TOUCHED, 1.0)
        })
    }

    /// Moves the finger.
    #[track_caller]
    pub fn touch_move(&mut self, part: &str, point: (f64, f64)) -> Result {
        (self.operation).call(Kind::Input, |it| move_finger(it, part, point))
    }

    /// Lifts the finger.
    #[track_caller]
    pub fn touch_release(&mut self, part: &str) -> Result {
        self.operation.call(Kind::Input, |operation| {
            check_touch_screen(parts::find(operation.parts(), part, ANY)?)?;
            operation.set_control(part, TOUCHED, 0.0)
        })
    }
}

/// A picture is turned as its display is mounted. The controller counts from the bottom right of
/// the upright panel.
fn sensed(screen: &PartInfo, pixel: (u32, u32), size: (u32, u32)) -> (f64, f64) {
    let [mut x, mut y, mut width, mut height] = [pixel.0, pixel.1, size.0, size.1].map(f64::from);
    for _ in 0..screen.quarter_turns {
        [x, y, width, height] = [y, width - 1.0 - x, height, width];
    }
    (width - 1.0 - x, height - 1.0 - y)
}

fn move_finger(operation: &mut Operation, part: &str, (x, y): (f64, f64)) -> Outcome {
    check_touch_screen(parts::find(operation.parts(), part, ANY)?)?;
    if !x.is_finite() || !y.is_finite() {
        return Err(Diagnostic::new(format!("({x}, {y}) is not a point")).into());
    }
    operation.set_control(part, TOUCH_X, x)?;
    operation.set_control(part, TOUCH_Y, y)
}
