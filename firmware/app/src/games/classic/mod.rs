//! Classic's screens, and the way from each to the next.

mod battle;
mod ending;
mod laying;
mod opening;

use alloc::string::String;

use battleship_rules::Player;
use battleship_rules::classic::{Game, Level, Setup};
use serde::{Deserialize, Serialize};

use super::solo::{Overlay, Solo};
use crate::widgets::{Menu, Outcome};
use crate::{Canvas, Context, Key, tunes};
use battle::Battle;
use laying::Laying;

/// The version of [`Saved`].
const VERSION: u8 = 1;

#[derive(Serialize, Deserialize)]
enum Saved {
    Laying(Level, Setup),
    Battle(Game),
}

pub enum Classic {
    Title,
    Levels(Menu),
    Laying(Laying),
    Battle(Battle),
    Ending(Game),
}

impl Solo for Classic {
    const NAME: &str = "Classic";
    const DIRECTIONS: &str = "Lay your five ships, then take turns with the computer. Whoever \
        first sinks the other's fleet wins.\n\n\
        To fire, type a row and then a column, or move the cursor with NEXT and press OK. The \
        LEDs show each digit in binary.\n\n\
        X  a miss\n\
        H  a hit\n\
        K  a ship that has sunk";

    fn fresh(ctx: &mut Context) -> Self {
        ctx.play(tunes::TITLE);
        Self::Title
    }

    fn restore(ctx: &mut Context) -> Option<Self> {
        Some(match ctx.load(VERSION)? {
            Saved::Laying(level, setup) => Self::Laying(Laying::new(level, setup, ctx)),
            Saved::Battle(game) => Self::Battle(Battle::new(game, ctx)),
        })
    }

    fn key(&mut self, key: Key, ctx: &mut Context) -> Option<Overlay> {
        match (&mut *self, key) {
            (Self::Title, Key::Confirm) => *self = Self::Levels(Menu::new()),
            (Self::Title, Key::Digit(0) | Key::Next) => return Some(Overlay::Directions),
            (Self::Title | Self::Ending(_), Key::Back) => ctx.exit(),
            (Self::Ending(game), Key::Confirm) => *self = Self::levels(game.level()),
            (Self::Title | Self::Ending(_), _) => {}
            (Self::Levels(menu), _) => match opening::choose_level(menu, key) {
                Outcome::Pending => {}
                Outcome::Chosen(level) => {
                    ctx.play(tunes::ACCEPT);
                    *self = Self::Laying(Laying::new(level, Setup::default(), ctx));
                }
                Outcome::Back => *self = Self::fresh(ctx),
            },
            (Self::Laying(laying), _) => match laying.key(key, ctx) {
                Outcome::Pending => {}
                Outcome::Chosen(game) => {
                    ctx.play(tunes::READY);
                    ctx.save(VERSION, &Saved::Battle(game.clone()));
                    *self = Self::Battle(Battle::new(game, ctx));
                }
                Outcome::Back => *self = Self::levels(laying.level()),
            },
            (Self::Battle(battle), _) => return battle.key(key, ctx),
        }
        None
    }

    fn wake(&mut self, ctx: &mut Context) -> Option<Overlay> {
        match self {
            Self::Laying(laying) => laying.flash(ctx),
            Self::Battle(battle) => {
                let game = battle.wake(ctx)?;
                let won = game.winner() == Some(Player::Human);
                ctx.play(if won { tunes::WIN } else { tunes::LOSE });
                *self = Self::Ending(game);
            }
            _ => {}
        }
        None
    }

    fn draw(&self, canvas: &mut Canvas, _debug: bool) {
        match self {
            Self::Title => opening::draw_title(canvas),
            Self::Levels(menu) => opening::draw_levels(canvas, menu),
            Self::Laying(laying) => laying.draw(canvas),
            Self::Battle(battle) => battle.draw(canvas),
            Self::Ending(game) => ending::draw(canvas, game),
        }
    }

    fn summary(&self) -> String {
        match self {
            Self::Laying(laying) => laying.summary(),
            Self::Battle(battle) => battle.summary(),
            Self::Title | Self::Levels(_) | Self::Ending(_) => String::new(),
        }
    }
}

impl Classic {
    fn levels(selected: Level) -> Self {
        Self::Levels(Menu::at(selected as usize))
    }
}
