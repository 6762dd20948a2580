//! The room's scores and the wins of all time.

use alloc::format;
use alloc::string::ToString;

use battleship_rules::Name;
use battleship_rules::armada::MAX_PLAYERS;
use battleship_rules::armada::wire::{Leaderboard, Rank};

use crate::canvas::{Canvas, Font, Rect};
use crate::theme::{BANNER, BODY, Color, MARGIN};
use crate::widgets::{Hints, page};

const ROW_HEIGHT: i32 = 14;
const WIDTH: i32 = BODY.width - 2 * MARGIN;

pub(super) fn draw(canvas: &mut Canvas, ranks: &Leaderboard, me: Option<Name>) {
    page(canvas, "Leaderboard", "", &Hints::CONTINUE);
    let scores = &ranks.scores[..ranks.scores.len().min(MAX_PLAYERS)];
    let y = table(canvas, BODY.y + 6, ["This room", "Score"], scores, me);
    table(canvas, y + 6, ["All time", "Wins"], &ranks.wins, me);
}

/// Returns the row below it.
fn table(canvas: &mut Canvas, top: i32, head: [&str; 2], ranks: &[Rank], me: Option<Name>) -> i32 {
    let (left, right) = (MARGIN + 6, MARGIN + WIDTH - 6);
    canvas.rounded(Rect::new(MARGIN, top, WIDTH, 16), 3, Color::Slate);
    canvas.text(left, top + 2, head[0], Font::Bold, Color::White);
    canvas.text_right(right, top + 2, head[1], Font::Bold, Color::White);
    let mut y = top + 18;
    if ranks.is_empty() {
        canvas.text(left, y, "Nobody yet", Font::Body, Color::Mist);
        return y + ROW_HEIGHT;
    }
    for rank in ranks.iter().take(((BANNER.y - y) / ROW_HEIGHT) as usize) {
        let place = 1 + ranks.iter().filter(|r| r.points > rank.points).count();
        let (font, color) = if me == Some(rank.name) {
            (Font::Bold, Color::Gold)
        } else {
            (Font::Body, Color::White)
        };
        canvas.text(left, y, &format!("{place:2}. {}", rank.name), font, color);
        canvas.text_right(right, y, &rank.points.to_string(), font, color);
        y += ROW_HEIGHT;
    }
    y
}
