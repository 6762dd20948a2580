//! Leafing through the boards: the player's own, then each opponent's.

use alloc::format;

use battleship_rules::Name;
use battleship_rules::armada::Move;
use battleship_rules::armada::wire::{Standing, Status, View};

use super::names::janbucks;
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
            None => board::draw_own(canvas, view),
            Some(index) => {
                let opponent = &view.opponents[index];
                board::draw_opponent(canvas, opponent, moves);
                board::caption(canvas, "", readiness(&view.standing, opponent.name));
            }
        }
    }
}

/// Tells a player who waits whether it is for this opponent.
fn readiness(standing: &Standing, name: Name) -> &'static str {
    match standing.players.iter().find(|peer| peer.name == name) {
        _ if standing.status != Status::Wait => "",
        Some(peer) if peer.ready => "Turn sent",
        _ => "Thinking",
    }
}
