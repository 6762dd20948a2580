//! Duel: entering a magic word and keeping a seat at it. The game itself is at the [`Table`].

mod boards;
mod news;
mod table;

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;

use battleship_rules::Name;
use battleship_rules::duel::wire::{self, Join, Session};
use battleship_rules::wire::{Code, Problem};
use serde::{Deserialize, Serialize};

use self::table::Table;
use super::Game;
use crate::canvas::Font;
use crate::theme::{BODY, CENTER, Color};
use crate::widgets::{Alphabet, Hints, Outcome, Popup, TextEntry, page, seascape};
use crate::{Canvas, Context, HttpError, Key, Request, Response, tunes};

const TITLE: &str = "Duel";
const SAVE_VERSION: u8 = 1;

/// Joining again with this gives the same seat, so it is all that has to be saved.
#[derive(Serialize, Deserialize)]
struct Ticket {
    word: Name,
    key: String,
}

enum Screen {
    /// With what was wrong with the last word.
    Word(TextEntry, Option<Popup>),
    Joining(Name),
    Seated(Box<Table>),
    Leaving,
}

pub fn open(ctx: &mut Context) -> Box<dyn Game> {
    Box::new(match ctx.load(SAVE_VERSION) {
        Some(ticket) => Screen::join(ticket, ctx),
        None => Screen::ask("", None),
    })
}

impl Screen {
    fn ask(word: &str, popup: Option<Popup>) -> Self {
        Self::Word(TextEntry::new(Alphabet::NAME, Name::MAX_LEN, word), popup)
    }

    fn join(ticket: Ticket, ctx: &mut Context) -> Self {
        ctx.save(SAVE_VERSION, &ticket);
        let Ticket { word, key } = ticket;
        ctx.request(Request::post(
            wire::JOIN,
            &Join {
                word,
                key: Some(key),
            },
        ));
        Self::Joining(word)
    }

    fn enter(text: &str, ctx: &mut Context) -> Self {
        match text.parse() {
            Ok(word) => Self::join(
                Ticket {
                    word,
                    key: format!("{:016x}", ctx.nonce()),
                },
                ctx,
            ),
            Err(_) => Self::ask(
                text,
                Some(Popup::notice(
                    "No word",
                    "A magic word has 1 to 10 letters or digits.",
                )),
            ),
        }
    }

    /// Gives up the seat, and says why.
    fn turn_away(word: Name, title: &str, why: &str, ctx: &mut Context) -> Self {
        ctx.forget();
        ctx.play(tunes::REFUSE);
        Self::ask(
            word.as_str(),
            Some(Popup::notice(title, why).accent(Color::Orange)),
        )
    }
}

impl Game for Screen {
    fn key(&mut self, key: Key, ctx: &mut Context) {
        match self {
            Self::Word(_, popup @ Some(_)) => {
                popup.take_if(|popup| popup.key(key) != Outcome::Pending);
            }
            Self::Word(entry, None) => match entry.key(key) {
                Outcome::Chosen(text) => *self = Self::enter(&text, ctx),
                Outcome::Back => ctx.exit(),
                Outcome::Pending => {}
            },
            Self::Seated(table) => match table.key(key, ctx) {
                Outcome::Chosen(leave) => {
                    ctx.request(leave);
                    *self = Self::Leaving;
                }
                Outcome::Back => ctx.exit(),
                Outcome::Pending => {}
            },
            Self::Joining(_) | Self::Leaving if key == Key::Back => ctx.exit(),
            Self::Joining(_) | Self::Leaving => {}
        }
    }

    fn reply(&mut self, reply: &Response, ctx: &mut Context) -> Result<(), HttpError> {
        let problem: Option<Problem> = (!reply.is_success()).then(|| reply.json()).transpose()?;
        match (&mut *self, problem) {
            (Self::Joining(word), None) => {
                let session: Session = reply.json()?;
                *self = Self::Seated(Box::new(Table::new(*word, session, ctx)));
            }
            (Self::Joining(word), Some(Problem { error, message })) => {
                let title = if error == Code::Taken {
                    "Word taken"
                } else {
                    "Refused"
                };
                *self = Self::turn_away(*word, title, &message, ctx);
            }
            (Self::Seated(table), None) => table.receive(reply.json()?, ctx),
            (
                Self::Seated(table),
                Some(Problem {
                    error: Code::Unauthorized,
                    ..
                }),
            ) => {
                let why = "Your seat has lapsed. Enter the word to start again.";
                *self = Self::turn_away(table.word, "Duel ended", why, ctx);
            }
            (Self::Seated(table), Some(problem)) => table.refused(problem.message, ctx),
            // A refusal means that an earlier attempt got through.
            (Self::Leaving, _) => {
                ctx.forget();
                *self = Self::ask("", None);
            }
            (Self::Word(..), _) => {}
        }
        Ok(())
    }

    fn draw(&self, canvas: &mut Canvas) {
        match self {
            Self::Word(entry, popup) => {
                entry.draw(canvas, TITLE, "Enter the magic word");
                popup.iter().for_each(|popup| popup.draw(canvas));
            }
            Self::Joining(word) => draw_wait(canvas, word.as_str(), "Finding your seat..."),
            Self::Seated(table) => table.draw(canvas),
            Self::Leaving => draw_wait(canvas, "", "Giving up your seat..."),
        }
    }
}

fn draw_wait(canvas: &mut Canvas, word: &str, text: &str) {
    page(canvas, TITLE, word, &Hints::BACK);
    seascape(canvas);
    canvas.text_centered(CENTER, BODY.center().1, text, Font::Body, Color::White);
}
