//! The card beside the boards: whose turn it is and what has just happened (D1), or why a key
//! was refused (D5).

use alloc::format;
use alloc::string::{String, ToString};

use battleship_rules::duel::wire::{Phase, State};
use battleship_rules::{Cell, CellName};

use super::boards::{COLUMN, COLUMN_WIDTH};
use crate::canvas::{Canvas, Font, Rect};
use crate::theme::Color;

const CARD: Rect = Rect::new(COLUMN, 100, COLUMN_WIDTH, 108);
const HEAD: Rect = Rect { height: 20, ..CARD };
const TEXT: Rect = Rect::new(CARD.x + 5, CARD.y + 26, CARD.width - 8, 62);
const FOOTNOTE_TOP: i32 = CARD.bottom() - 14;

/// What the player has asked of the server, and has had no answer to.
#[derive(Clone, Copy)]
pub enum Errand {
    Shot(Cell),
    Deal,
}

pub fn draw(canvas: &mut Canvas, state: &State, errand: Option<Errand>, refusal: Option<&str>) {
    let (title, color) = match (errand, state.phase) {
        (Some(Errand::Shot(_)), _) => ("Firing", Color::Foam),
        (Some(Errand::Deal), _) => ("Dealing", Color::Foam),
        (_, Phase::Waiting) => ("Waiting", Color::Mist),
        (_, Phase::YourTurn) => ("Your turn", Color::Gold),
        (_, Phase::TheirTurn) => ("Their turn", Color::Mist),
        (_, Phase::Won) => ("You won!", Color::Green),
        (_, Phase::Lost) => ("You lost", Color::Red),
    };
    canvas.rounded(CARD, 4, Color::Panel);
    canvas.rounded(HEAD, 4, color);
    canvas.label(HEAD, title, Font::Bold, Color::Night);
    match refusal {
        Some(why) => canvas.paragraph(TEXT, why, Font::Body, Color::Orange),
        None => canvas.paragraph(TEXT, &news(state, errand), Font::Body, Color::White),
    };
}

/// Names the cell under the cursor, at the foot of the card.
pub fn draw_aim(canvas: &mut Canvas, cursor: Cell) {
    let right = CARD.right() - 5;
    canvas.fill(
        Rect::new(TEXT.x, FOOTNOTE_TOP - 4, right - TEXT.x, 1),
        Color::Slate,
    );
    canvas.text(TEXT.x, FOOTNOTE_TOP, "Aim", Font::Small, Color::Mist);
    let name = CellName(cursor).to_string();
    canvas.text_right(right, FOOTNOTE_TOP, &name, Font::Small, Color::Gold);
}

fn news(state: &State, errand: Option<Errand>) -> String {
    match (errand, state.last) {
        (Some(Errand::Shot(at)), _) => format!("Your shot at {} is on its way.", CellName(at)),
        (Some(Errand::Deal), _) => "New fleets are on their way.".into(),
        (None, Some(last)) => {
            let who = if last.yours { "You" } else { "They" };
            let what = match (last.sunk, last.hit) {
                (true, _) => "sank a ship",
                (_, true) => "hit a ship",
                _ => "missed",
            };
            format!("{who} {what} at {}.", CellName(last.at))
        }
        _ if state.phase == Phase::Waiting => "No other player has joined yet.".into(),
        _ if state.game == 1 => "Both players have joined.".into(),
        _ => format!("Game {} has begun.", state.game),
    }
}
