//! The end screen: who won, and both fleets uncovered.

use alloc::format;

use battleship_rules::Player;
use battleship_rules::classic::Game;
use battleship_rules::waters::{BOARD, Outcome};

use crate::Canvas;
use crate::canvas::{Font, Rect};
use crate::games::solo::sea;
use crate::theme::{BODY, CENTER, Color, MARGIN};
use crate::widgets::{Grid, Hints, page};

const HINTS: Hints = Hints {
    keys: &[("#", "play again"), ("*", "leave")],
    next: ("", ""),
    ok: ("play again", "leave"),
};

pub fn draw(canvas: &mut Canvas, game: &Game) {
    let (verdict, color) = match game.winner() {
        Some(Player::Human) => ("You win!", Color::Green),
        _ => ("The computer wins", Color::Orange),
    };
    page(canvas, "Game over", game.level().name(), &HINTS);
    let banner = Rect::new(MARGIN, BODY.y + 14, BODY.width - 2 * MARGIN, 40);
    canvas.rounded(banner, 6, color);
    canvas.label(banner, verdict, Font::Large, Color::Night);
    draw_fleet(canvas, game, Player::Human, 6);
    draw_fleet(canvas, game, Player::Computer, CENTER + 3);
    let shots = game.waters(Player::Computer).shots();
    let tally = format!("You fired {shots} shots");
    canvas.text_centered(CENTER, 256, &tally, Font::Bold, Color::White);
}

fn draw_fleet(canvas: &mut Canvas, game: &Game, owner: Player, x: i32) {
    let (grid, waters) = (Grid::new(x, 112, 11, BOARD), game.waters(owner));
    let name = match owner {
        Player::Human => "Your fleet",
        Player::Computer => "Computer's",
    };
    let (bounds, afloat) = (grid.bounds(), format!("{} afloat", waters.afloat()));
    let middle = bounds.center().0;
    canvas.text_centered(middle, bounds.y - 17, name, Font::Body, Color::White);
    canvas.text_centered(
        middle,
        bounds.bottom() + 5,
        &afloat,
        Font::Body,
        Color::Mist,
    );
    grid.draw(canvas, Color::Sea);
    sea::ships(canvas, &grid, waters, true);
    for (cell, mark) in sea::marks(waters) {
        let area = grid.cell(cell);
        match mark {
            Outcome::Miss => canvas.fill(area.inset(4), Color::Foam),
            Outcome::Hit | Outcome::Sunk(_) => canvas.cross(area.inset(2), Color::Red),
        }
    }
}
