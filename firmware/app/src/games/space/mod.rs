//! Space's screens, and the way from each to the next.

mod combat;
mod craft;
mod deploying;
mod mission;
mod opening;
mod scope;
mod sounds;

use alloc::boxed::Box;
use alloc::string::String;

use battleship_rules::space::{Battle, DeathStar, Setup};
use serde::{Deserialize, Serialize};

use super::solo::{Overlay, Solo};
use crate::widgets::Outcome;
use crate::{Canvas, Context, Key, tunes};
use combat::Combat;
use deploying::Deploying;
use mission::Mission;
use opening::{Choice, Opening};

/// The version of [`Saved`].
const VERSION: u8 = 1;

#[derive(Serialize, Deserialize)]
enum Saved {
    Deploying(Setup),
    Combat(Box<Mission>),
}

pub enum Space {
    Opening(Opening),
    Deploying(Deploying),
    Combat(Box<Combat>),
}

impl Solo for Space {
    const NAME: &str = "Space";
    const DIRECTIONS: &str = "Each fleet hides in eight layers of 8x8 cells. The enemy's is on \
        top. Each turn, pick a ready ship, then a cell. Hit all of a ship's cells to destroy it.\n\n\
        1x1x1  fires every turn\n\
        2x2x2  then rests 3 turns\n\
        3x3x3  then rests 7 turns\n\n\
        Death Star: all your ready ships fire each turn, and then you lose one. Only an X-wing's \
        shot at the centre of the 3x3x3 station wins.";

    fn fresh(ctx: &mut Context) -> Self {
        ctx.play(sounds::THEME);
        Self::Opening(Opening::default())
    }

    fn restore(ctx: &mut Context) -> Option<Self> {
        Some(match ctx.load(VERSION)? {
            Saved::Deploying(setup) => Self::Deploying(Deploying::new(setup)),
            Saved::Combat(mission) => Self::Combat(Box::new(Combat::new(*mission, ctx))),
        })
    }

    fn key(&mut self, key: Key, ctx: &mut Context) -> Option<Overlay> {
        match self {
            Self::Opening(opening) => match opening.key(key) {
                Outcome::Pending => {}
                Outcome::Chosen(Choice::Directions) => return Some(Overlay::Directions),
                Outcome::Chosen(Choice::Fleet { side, at_random }) => {
                    ctx.play(tunes::ACCEPT);
                    let mut deploying = Deploying::new(Setup::new(side));
                    if at_random {
                        deploying.fill(ctx);
                    }
                    *self = Self::Deploying(deploying);
                }
                Outcome::Chosen(Choice::DeathStar) => {
                    self.begin(Mission::DeathStar(DeathStar::new(ctx.rng())), ctx);
                }
                Outcome::Back => ctx.exit(),
            },
            Self::Deploying(deploying) => match deploying.key(key, ctx) {
                Outcome::Pending => {}
                Outcome::Chosen(setup) => {
                    self.begin(Mission::Battle(Battle::new(setup, ctx.rng())), ctx);
                }
                Outcome::Back => *self = Self::fresh(ctx),
            },
            Self::Combat(combat) => match combat.key(key, ctx) {
                Outcome::Pending => {}
                Outcome::Chosen(combat::PlayAgain) => *self = Self::fresh(ctx),
                Outcome::Back => return Some(Overlay::MENU),
            },
        }
        None
    }

    fn wake(&mut self, ctx: &mut Context) -> Option<Overlay> {
        match self {
            Self::Combat(combat) => combat.wake(ctx),
            _ => None,
        }
    }

    fn draw(&self, canvas: &mut Canvas, _debug: bool) {
        match self {
            Self::Opening(opening) => opening.draw(canvas),
            Self::Deploying(deploying) => deploying.draw(canvas),
            Self::Combat(combat) => combat.draw(canvas),
        }
    }

    fn summary(&self) -> String {
        match self {
            Self::Opening(_) => String::new(),
            Self::Deploying(deploying) => deploying.summary(),
            Self::Combat(combat) => combat.summary(),
        }
    }

    fn draw_scene(canvas: &mut Canvas) -> i32 {
        opening::draw_scene(canvas)
    }
}

impl Space {
    fn begin(&mut self, mission: Mission, ctx: &mut Context) {
        ctx.play(tunes::READY);
        mission.save(ctx);
        *self = Self::Combat(Box::new(Combat::new(mission, ctx)));
    }
}
