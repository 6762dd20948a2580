//! Leafing through the boards: the player's own, then each opponent's.

use alloc::format;

use battleship_rules::armada::Move;
use battleship_rules::armada::wire::{Status, View};

use super::plan::janbucks;
use super::{Wish, board};
use crate::widgets::{Hints, Menu, Outcome, page};
use crate::{Canvas, Key};

const HINTS: Hints = Hints {
    keys: &[("4/6", "other board"), ("*", "back")],
    next: ("next board", "previous"),
    ok: ("", "back"),
};

#[derive(Clone, Copy)]
pub(super) struct Boards(Menu);

impl Boards {
    pub fn new() -> Self {
        Self(Menu::new())
    }

    pub fn key(&mut self, key: Key, view: &View) -> Wish {
        let key = match key {
            Key::RIGHT => Key::DOWN,
            Key::LEFT => Key::UP,
            key => key,
        };
        match self.0.key(key, 1 + view.opponents.len()) {
            Outcome::Back => Wish::Leave,
            _ => Wish::Stay,
        }
    }

    /// `moves` are those not sent yet, and `money` is what they leave.
    pub fn draw(self, canvas: &mut Canvas, view: &View, moves: &[Move], money: u32) {
        let title = match view.standing.status {
            Status::Move => format!("Round {}", view.standing.round),
            Status::Wait => "Waiting".into(),
            Status::Lost | Status::Won | Status::Draw => "Game over".into(),
        };
        page(canvas, &title, &janbucks(money), &HINTS);
        match self.0.selected(1 + view.opponents.len()).checked_sub(1) {
            None => board::draw_own(canvas, view, None),
            Some(index) => board::draw_opponent(canvas, &view.opponents[index], moves),
        }
    }
}
