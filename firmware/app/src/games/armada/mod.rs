//! Armada's screens. This file routes keys and drawing; `online` follows the server.

mod board;
mod boards;
mod composer;
mod home;
mod leaderboard;
mod marks;
mod names;
mod notices;
mod online;
mod placing;
mod plan;
mod profile;
mod tutorial;
mod waiting;

use alloc::boxed::Box;

use battleship_rules::Name;
use battleship_rules::armada::wire::{Leaderboard, MoveList, View};

use super::Game;
use crate::widgets::{Alphabet, Menu, Outcome, Popup, TextEntry};
use crate::{Canvas, Context, HttpError, Key, Response, tunes};
use boards::Boards;
use composer::Composer;
use online::Call;
use placing::Placing;
use plan::Market;
use profile::Profile;
use tutorial::{Topic, Tutorial};

enum Screen {
    Name(TextEntry),
    Home(Menu),
    Leaderboard(Leaderboard),
    Placing(Placing),
    Composing(Composer),
    /// For when there is nothing to do but look.
    Boards(Boards),
}

/// How long the player has been waiting for the answer to [`Armada::call`].
#[derive(Clone, Copy)]
enum Wait {
    /// Only the foot says so, since a whole screen would be gone again in a blink.
    Brief,
    Long,
}

/// What the first option of a pop-up does.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Question {
    None,
    /// Nothing, but the text follows who is still awaited.
    Waiting,
    SendFleet,
    SendNothing,
    NewGame,
    LogOut,
}

/// What a screen in a room wants after a key.
enum Wish {
    Stay,
    Refuse(Popup),
    Send,
    Leave,
}

struct Armada {
    profile: Profile,
    screen: Screen,
    /// Covers the screen.
    tutorial: Option<Tutorial>,
    /// Covers both.
    popup: Option<(Popup, Question)>,
    /// The request that is under way.
    call: Option<Call>,
    wait: Option<Wait>,
    offers: MoveList,
    /// The room as last fetched, from "Take turn" until the way back to the main menu.
    view: Option<Box<View>>,
    /// Polls since anything last changed.
    quiet_polls: u32,
}

pub(super) fn open(ctx: &mut Context) -> Box<dyn Game> {
    let mut armada = Box::new(Armada {
        profile: Profile::load(ctx),
        screen: Screen::Home(Menu::new()),
        tutorial: None,
        popup: None,
        call: None,
        wait: None,
        offers: MoveList { moves: [].into() },
        view: None,
        quiet_polls: 0,
    });
    armada.go_home(ctx);
    armada
}

impl Game for Armada {
    fn key(&mut self, key: Key, ctx: &mut Context) {
        if let Some((popup, question)) = &mut self.popup {
            let (outcome, question) = (popup.key(key), *question);
            if outcome != Outcome::Pending {
                self.popup = None;
                self.answer(question, outcome, ctx);
            }
        } else if self.wait.is_some() {
            if key == Key::Back {
                self.give_up(ctx);
            }
        } else if let Some(tutorial) = &mut self.tutorial {
            if tutorial.key(key) != Outcome::Pending {
                self.profile.learn(tutorial.topic());
                self.tutorial = None;
            }
        } else {
            self.screen_key(key, ctx);
        }
        self.profile.save(ctx);
    }

    fn wake(&mut self, _: &mut Context) {
        self.wait = self.wait.map(|_| Wait::Long);
    }

    fn reply(&mut self, reply: &Response, ctx: &mut Context) -> Result<(), HttpError> {
        self.receive(reply, ctx)?;
        self.profile.save(ctx);
        Ok(())
    }

    fn draw(&self, canvas: &mut Canvas) {
        match self.wait.zip(self.call) {
            Some((Wait::Long, call)) => waiting::draw_screen(canvas, call),
            Some((Wait::Brief, call)) => {
                self.draw_screen(canvas);
                waiting::draw_foot(canvas, call);
            }
            None => self.draw_screen(canvas),
        }
        if let Some((popup, _)) = &self.popup {
            popup.draw(canvas);
        }
    }
}

impl Armada {
    fn draw_screen(&self, canvas: &mut Canvas) {
        match (&self.tutorial, &self.screen, self.view.as_deref()) {
            (Some(tutorial), ..) => tutorial.draw(canvas),
            (_, Screen::Name(entry), _) => entry.draw(canvas, "Armada", "What is your name?"),
            (_, Screen::Home(menu), _) => home::draw(canvas, menu, &self.profile),
            (_, Screen::Leaderboard(ranks), _) => {
                leaderboard::draw(canvas, ranks, self.profile.name());
            }
            (_, Screen::Placing(placing), _) => placing.draw(canvas, &self.profile.draft.ships),
            (_, Screen::Composing(composer), Some(view)) => {
                let market = Market::new(view, &self.offers);
                composer.draw(canvas, market, &self.profile.draft.moves);
            }
            (_, Screen::Boards(boards), Some(view)) => boards.draw(canvas, view, &[], view.money),
            (_, Screen::Composing(_) | Screen::Boards(_), None) => {}
        }
    }

    fn screen_key(&mut self, key: Key, ctx: &mut Context) {
        let draft = &mut self.profile.draft;
        let wish = match (&mut self.screen, self.view.as_deref()) {
            (Screen::Name(entry), _) => match entry.key(key) {
                Outcome::Pending => Wish::Stay,
                Outcome::Chosen(text) => return self.enter_name(&text, ctx),
                Outcome::Back => return ctx.exit(),
            },
            (Screen::Home(menu), _) => match home::key(menu, key) {
                Outcome::Pending => Wish::Stay,
                Outcome::Chosen(choice) => return self.choose(choice, ctx),
                Outcome::Back => return ctx.exit(),
            },
            (Screen::Placing(placing), _) => placing.key(key, &mut draft.ships, ctx),
            (Screen::Composing(composer), Some(view)) => {
                composer.key(key, Market::new(view, &self.offers), &mut draft.moves, ctx)
            }
            (Screen::Boards(boards), Some(view)) => boards.key(key, view),
            (Screen::Leaderboard(_), _) if key == Key::Confirm => Wish::Leave,
            _ if key == Key::Back => Wish::Leave,
            _ => Wish::Stay,
        };
        match wish {
            Wish::Stay => {}
            Wish::Refuse(popup) => self.refuse(popup, ctx),
            Wish::Send => self.ask_to_send(ctx),
            Wish::Leave => self.go_home(ctx),
        }
    }

    fn enter_name(&mut self, text: &str, ctx: &mut Context) {
        match text.parse() {
            Ok(name) => self.wait_for(Call::Join(name), ctx),
            Err(_) => self.refuse(notices::bad_name(), ctx),
        }
    }

    fn choose(&mut self, choice: home::Choice, ctx: &mut Context) {
        match choice {
            home::Choice::TakeTurn => self.wait_for(Call::Offers, ctx),
            home::Choice::Leaderboard => self.wait_for(Call::Leaderboard, ctx),
            home::Choice::Tutorial(topic) => self.tutorial = Some(Tutorial::new(topic)),
            home::Choice::LogOut => self.popup = Some((notices::log_out(), Question::LogOut)),
        }
    }

    fn ask_to_send(&mut self, ctx: &mut Context) {
        if matches!(self.screen, Screen::Placing(_)) {
            self.popup = Some((notices::fleet_ready(), Question::SendFleet));
        } else if self.profile.draft.moves.is_empty() {
            self.popup = Some((notices::empty_turn(), Question::SendNothing));
        } else {
            ctx.play(tunes::FIRE);
            self.wait_for(Call::Turn, ctx);
        }
    }

    fn answer(&mut self, question: Question, outcome: Outcome<usize>, ctx: &mut Context) {
        let yes = outcome == Outcome::Chosen(0);
        match (question, self.profile.name()) {
            (Question::SendFleet, _) if yes => self.wait_for(Call::Fleet, ctx),
            (Question::SendNothing, _) if yes => self.wait_for(Call::Turn, ctx),
            (Question::NewGame, Some(name)) if yes => self.wait_for(Call::Join(name), ctx),
            (Question::NewGame, _) if outcome == Outcome::Chosen(1) => {
                self.wait_for(Call::Leaderboard, ctx);
            }
            (Question::LogOut, _) if yes => self.wait_for(Call::LogOut, ctx),
            _ => self.teach(),
        }
    }

    /// Opens the tutorial for this screen, if the player has never seen it.
    fn teach(&mut self) {
        let topic = match self.screen {
            Screen::Placing(_) => Topic::Placing,
            Screen::Composing(_) => Topic::Shooting,
            _ => return,
        };
        if !self.profile.knows(topic) {
            self.tutorial = Some(Tutorial::new(topic));
        }
    }

    fn refuse(&mut self, popup: Popup, ctx: &mut Context) {
        ctx.play(tunes::REFUSE);
        self.popup = Some((popup, Question::None));
    }

    /// Goes to the main menu, or without a stored player to the question for a name.
    fn go_home(&mut self, ctx: &mut Context) {
        ctx.cancel_request();
        let typed = match self.call.take() {
            Some(Call::Join(name)) => Some(name),
            _ => None,
        };
        (self.view, self.tutorial, self.wait) = (None, None, None);
        self.screen = if self.profile.session.is_some() {
            Screen::Home(Menu::new())
        } else {
            let text = typed.as_ref().map_or("", Name::as_str);
            Screen::Name(TextEntry::new(Alphabet::NAME, Name::MAX_LEN, text))
        };
    }
}
