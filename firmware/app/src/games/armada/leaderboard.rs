//! The room's scores and the wins of all time.

use alloc::format;
use alloc::string::ToString;

use battleship_rules::Name;
use battleship_rules::armada::MAX_PLAYERS;
use battleship_rules::armada::wire::{Leaderboard, Rank};

use crate::canvas::{Canvas, Font, Rect};
use crate::theme::{BANNER, BODY, Color, MARGIN};
use crate::widgets::{Hints, page};

const HEAD_HEIGHT: i32 = 18;
const GAP: i32 = 6;
/// Rows close up from the second of these heights to the first, as the tables fill.
const ROW_HEIGHTS: (i32, i32) = (14, 24);
const WIDTH: i32 = BODY.width - 2 * MARGIN;

pub(super) fn draw(canvas: &mut Canvas, ranks: &Leaderboard, me: Option<Name>) {
    page(canvas, "Leaderboard", "", &Hints::CONTINUE);
    let scores = &ranks.scores[..ranks.scores.len().min(MAX_PLAYERS)];
    let rows = (scores.len().max(1) + ranks.wins.len().max(1)) as i32;
    let room = BANNER.y - BODY.y - 2 * (GAP + HEAD_HEIGHT);
    let pitch = (room / rows).clamp(ROW_HEIGHTS.0, ROW_HEIGHTS.1);
    let mut y = BODY.y;
    let tables = [
        ("This room", "Score", scores),
        ("All time", "Wins", &ranks.wins[..]),
    ];
    for (title, unit, ranks) in tables {
        let head = Rect::new(MARGIN, y + GAP, WIDTH, HEAD_HEIGHT);
        columns(canvas, head, [title, unit], Font::Bold, Color::Foam);
        let first_row = Rect::new(MARGIN, head.bottom(), WIDTH, pitch);
        y = table(canvas, first_row, ranks, me);
    }
}

/// Each row has a bar as long as its share of the leader's points. Returns the pixel row below.
fn table(canvas: &mut Canvas, mut row: Rect, ranks: &[Rank], me: Option<Name>) -> i32 {
    let Some(most) = ranks.iter().map(|rank| rank.points).max() else {
        columns(canvas, row, ["Nobody yet", ""], Font::Body, Color::Mist);
        return row.bottom();
    };
    for rank in ranks
        .iter()
        .take(((BANNER.y - row.y) / row.height) as usize)
    {
        let place = 1 + ranks.iter().filter(|r| r.points > rank.points).count();
        let (font, color) = if me == Some(rank.name) {
            (Font::Bold, Color::Gold)
        } else {
            (Font::Body, Color::White)
        };
        let card = Rect {
            height: row.height - row.height / 8,
            ..row
        };
        let width = (WIDTH as u64 * u64::from(rank.points) / u64::from(most.max(1))) as i32;
        canvas.fill(card, Color::Panel);
        canvas.fill(Rect { width, ..card }, Color::Shallows);
        let (name, points) = (format!("{place:2}. {}", rank.name), rank.points.to_string());
        columns(canvas, card, [&name, &points], font, color);
        row.y += row.height;
    }
    row.y
}

fn columns(canvas: &mut Canvas, row: Rect, [left, right]: [&str; 2], font: Font, color: Color) {
    let y = row.y + (row.height - font.height()) / 2;
    canvas.text(row.x + GAP, y, left, font, color);
    canvas.text_right(row.right() - GAP, y, right, font, color);
}
