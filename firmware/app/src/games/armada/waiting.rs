//! What the player sees while the server has yet to answer.

use super::Call;
use crate::Canvas;
use crate::canvas::Font;
use crate::theme::{BODY, CENTER, Color, FOOT, MARGIN};
use crate::widgets::{Hints, page, seascape};

pub(super) fn draw_foot(canvas: &mut Canvas, call: Call) {
    Hints::BACK.draw(canvas);
    let right = FOOT.width - MARGIN;
    canvas.text_right(right, FOOT.y + 3, doing(call), Font::Body, Color::White);
}

pub(super) fn draw_screen(canvas: &mut Canvas, call: Call) {
    let comfort = match call {
        Call::Fleet | Call::Turn => "It is kept until it gets through.",
        _ => "This is taking a while.",
    };
    page(canvas, "Armada", "", &Hints::BACK);
    seascape(canvas);
    let y = BODY.y + 132;
    canvas.text_centered(CENTER, y, doing(call), Font::Heading, Color::White);
    canvas.text_centered(CENTER, y + 24, comfort, Font::Small, Color::Mist);
}

fn doing(call: Call) -> &'static str {
    match call {
        Call::Join(_) => "Joining a room...",
        Call::Offers | Call::View | Call::Poll => "Fetching the room...",
        Call::Fleet => "Sending your fleet...",
        Call::Turn => "Sending your turn...",
        Call::Leaderboard => "Fetching the ranks...",
        Call::LogOut => "Logging out...",
    }
}
