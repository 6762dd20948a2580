//! The main menu.

use alloc::format;

use super::{Profile, Topic};
use crate::theme::BODY;
use crate::widgets::{Hints, Item, Menu, Outcome, page, seascape};
use crate::{Canvas, Key};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    TakeTurn,
    Leaderboard,
    Tutorial(Topic),
    LogOut,
}

const ROWS: [(Choice, &str, &str); 5] = [
    (Choice::TakeTurn, "Take turn", "Go to your room."),
    (
        Choice::Leaderboard,
        "Leaderboard",
        "This room's scores, and the wins of all time.",
    ),
    (
        Choice::Tutorial(Topic::Placing),
        "How to place",
        "Ships and their paths.",
    ),
    (
        Choice::Tutorial(Topic::Shooting),
        "How to shoot",
        "Money, shots and spies.",
    ),
    (
        Choice::LogOut,
        "Log out",
        "Resign, and wipe your name from this device.",
    ),
];

pub(super) fn key(menu: &mut Menu, key: Key) -> Outcome<Choice> {
    menu.key(key, ROWS.len()).map(|row| ROWS[row].0)
}

pub(super) fn draw(canvas: &mut Canvas, menu: &Menu, profile: &Profile) {
    let session = profile.session.as_ref();
    let name = session.map_or("", |session| session.name.as_str());
    page(canvas, "Armada", name, &Hints::MENU);
    seascape(canvas);
    let items = ROWS.map(|(choice, label, note)| {
        let room = session.filter(|_| choice == Choice::TakeTurn);
        let room = room.map(|session| format!("Room {}", session.room));
        Item::new(label).value(room.unwrap_or_default()).note(note)
    });
    menu.draw_from(canvas, BODY.y + 76, &items);
}
