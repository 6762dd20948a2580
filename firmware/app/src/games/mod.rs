//! The games, and what the shell asks of each.

mod armada;
mod classic;
mod duel;
mod riddleship;
mod solo;
mod space;
mod words;

use alloc::boxed::Box;

use crate::{Canvas, Context, HttpError, Key, Response};

/// A game's screens. The rules that they show live in `battleship-rules`.
pub trait Game {
    fn key(&mut self, key: Key, ctx: &mut Context);

    /// The time given to [`Context::wake_in`] has passed.
    fn wake(&mut self, _ctx: &mut Context) {}

    /// The server accepted or refused the last request. An error has it sent again.
    fn reply(&mut self, _reply: &Response, _ctx: &mut Context) -> Result<(), HttpError> {
        Ok(())
    }

    /// A setting was changed over the serial link.
    fn settings_changed(&mut self, _ctx: &mut Context) {}

    /// Paints the whole screen.
    fn draw(&self, canvas: &mut Canvas);
}

/// A game's row in the picker.
pub(crate) struct Entry {
    /// Names the game's saved state, so it never changes.
    pub id: &'static str,
    pub name: &'static str,
    pub players: &'static str,
    pub blurb: &'static str,
    pub open: fn(&mut Context) -> Box<dyn Game>,
}

pub(crate) const GAMES: [Entry; 5] = [
    Entry {
        id: "armada",
        name: "Armada",
        players: "2-4 online",
        blurb: "Fleets that sail, spies that stow away, and JanBucks to pay for it all.",
        open: armada::open,
    },
    Entry {
        id: "duel",
        name: "Duel",
        players: "2 online",
        blurb: "Agree on a magic word with a friend, then trade shots.",
        open: duel::open,
    },
    Entry {
        id: "classic",
        name: "Classic",
        players: "solo",
        blurb: "The game you know, against a computer with three levels of cunning.",
        open: solo::open::<classic::Classic>,
    },
    Entry {
        id: "space",
        name: "Space",
        players: "solo",
        blurb: "Empire against Rebels, in three dimensions.",
        open: solo::open::<space::Space>,
    },
    Entry {
        id: "riddleship",
        name: "RiddleShip",
        players: "solo",
        blurb: "Find five hidden ships before you run out of misses.",
        open: solo::open::<riddleship::RiddleShip>,
    },
];
