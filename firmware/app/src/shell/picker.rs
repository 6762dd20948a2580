//! The first screen: a choice of games.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::settings_screen;
use crate::games::{GAMES, Game};
use crate::theme::BODY;
use crate::widgets::{Hints, Item, Menu, Outcome, page, seascape};
use crate::{Canvas, Context, Key, Wifi};

const HINTS: Hints = Hints {
    keys: &[("2/8", "move"), ("#", "choose")],
    next: ("down", "up"),
    ok: ("choose", ""),
};

/// Opens what the player chose, if this key chose anything.
pub(super) fn key(menu: &mut Menu, key: Key, ctx: &mut Context) -> Option<Box<dyn Game>> {
    let Outcome::Chosen(index) = menu.key(key, GAMES.len() + 1) else {
        return None;
    };
    let Some(game) = GAMES.get(index) else {
        return Some(settings_screen::open(ctx));
    };
    ctx.game = game.id;
    Some((game.open)(ctx))
}

pub(super) fn draw(menu: &Menu, wifi: Wifi, canvas: &mut Canvas) {
    let wifi = match wifi {
        Wifi::Joining => "Joining Wi-Fi",
        Wifi::Up => "Wi-Fi ready",
        Wifi::Down => "No Wi-Fi",
    };
    page(canvas, "Battleship", wifi, &HINTS);
    seascape(canvas);
    let items: Vec<_> = GAMES
        .iter()
        .map(|game| Item::new(game.name).value(game.players).note(game.blurb))
        .chain([Item::new("Settings").note("Sound, Wi-Fi, the server and the seed.")])
        .collect();
    menu.draw_from(canvas, BODY.y + 76, &items);
}
