//! A seat at a duel: aiming, firing, and following the server's states.

use alloc::string::{String, ToString};

use battleship_rules::duel::BOARD;
use battleship_rules::duel::wire::{self, Again, Phase, Session, State};
use battleship_rules::{Cell, Name};

use super::news::{self, Errand};
use super::{TITLE, boards};
use crate::theme::Color;
use crate::tunes::{self, Tune};
use crate::widgets::{Hints, Outcome, Popup, page, steer};
use crate::{Canvas, Context, Key, Request};

const POLL_MS: u64 = 500;
/// During the player's own turn, the only news can be that the other has left.
const SLOW_POLL_MS: u64 = 2000;

const PLAYING: Hints = Hints {
    keys: &[("2468", "move"), ("#", "fire"), ("*", "leave")],
    next: ("right", "down"),
    ok: ("fire", "leave"),
};
const WAITING: Hints = Hints {
    keys: &[("*", "leave")],
    next: ("", ""),
    ok: ("", "leave"),
};
const OVER: Hints = Hints {
    keys: &[("#", "new game"), ("*", "leave")],
    next: ("", ""),
    ok: ("new game", "leave"),
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialog {
    Notice,
    /// "Play again" or "Quit".
    GameOver,
    /// "Step out" or "Quit".
    Leave,
}

pub struct Table {
    pub word: Name,
    token: String,
    state: State,
    cursor: Cell,
    /// The request under way, unless it is a poll.
    busy: Option<Errand>,
    /// Why the last key had no effect.
    refusal: Option<String>,
    dialog: Option<(Dialog, Popup)>,
}

impl Table {
    pub fn new(word: Name, Session { token, state }: Session, ctx: &mut Context) -> Self {
        let (cursor, dialog) = (Cell::default(), game_over(&state));
        let table = Self {
            word,
            token,
            state,
            cursor,
            busy: None,
            refusal: None,
            dialog,
        };
        table.poll(ctx);
        table
    }

    /// The player may step out (`Back`), or choose the request that gives up the seat.
    pub fn key(&mut self, key: Key, ctx: &mut Context) -> Outcome<Request> {
        self.refusal = None;
        match (&mut self.dialog, key) {
            (Some(_), _) => return self.answer(key, ctx),
            (None, Key::Back) => self.dialog = Some(leave()),
            (None, Key::Confirm) if self.busy.is_some() => {}
            (None, Key::Confirm) if is_over(&self.state) => self.play_again(ctx),
            (None, Key::Confirm) => self.fire(ctx),
            (None, _) if is_on(&self.state) => _ = steer(&mut self.cursor, key, BOARD),
            (None, _) => {}
        }
        Outcome::Pending
    }

    /// Takes a state from the server, unless the one on the screen is as new (D7).
    pub fn receive(&mut self, state: State, ctx: &mut Context) {
        self.busy = None;
        if state.is_newer_than(&self.state) {
            if state.game != self.state.game {
                self.cursor = Cell::default();
                self.dialog = interruption(&self.state, &state);
            }
            self.dialog = game_over(&state).or(self.dialog.take());
            self.refusal = None;
            ctx.play(tune(&state));
            self.state = state;
        }
        self.poll(ctx);
    }

    pub fn refused(&mut self, why: String, ctx: &mut Context) {
        if self.busy.take().is_some() {
            ctx.play(tunes::REFUSE);
        }
        self.refusal = Some(why);
        self.poll(ctx);
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let hints = match self.state.phase {
            Phase::Waiting => WAITING,
            Phase::YourTurn | Phase::TheirTurn => PLAYING,
            Phase::Won | Phase::Lost => OVER,
        };
        page(canvas, TITLE, self.word.as_str(), &hints);
        let cursor = is_on(&self.state).then_some(self.cursor);
        let fired = match self.busy {
            Some(Errand::Shot(at)) => Some(at),
            _ => None,
        };
        boards::draw(canvas, &self.state, cursor, fired);
        news::draw(canvas, &self.state, self.busy, self.refusal.as_deref());
        if let Some(cursor) = cursor {
            news::draw_aim(canvas, cursor);
        }
        self.dialog.iter().for_each(|(_, popup)| popup.draw(canvas));
    }

    fn answer(&mut self, key: Key, ctx: &mut Context) -> Outcome<Request> {
        let Some((dialog, mut popup)) = self.dialog.take() else {
            return Outcome::Pending;
        };
        match (dialog, popup.key(key)) {
            (_, Outcome::Pending) => self.dialog = Some((dialog, popup)),
            (_, Outcome::Back) | (Dialog::Notice, _) => {}
            (Dialog::GameOver, Outcome::Chosen(0)) => self.play_again(ctx),
            (Dialog::Leave, Outcome::Chosen(0)) => return Outcome::Back,
            (_, Outcome::Chosen(_)) => {
                return Outcome::Chosen(Request::post(wire::LEAVE, &()).with_token(&self.token));
            }
        }
        Outcome::Pending
    }

    fn fire(&mut self, ctx: &mut Context) {
        if let Err(refusal) = self.state.check_shot(self.cursor) {
            self.refusal = Some(refusal.to_string());
            return ctx.play(tunes::REFUSE);
        }
        let shot = self.state.shot_at(self.cursor);
        ctx.request(Request::post(wire::SHOOT, &shot).with_token(&self.token));
        ctx.play(tunes::FIRE);
        self.busy = Some(Errand::Shot(self.cursor));
    }

    fn play_again(&mut self, ctx: &mut Context) {
        let again = Again {
            game: self.state.game,
        };
        ctx.request(Request::post(wire::AGAIN, &again).with_token(&self.token));
        self.busy = Some(Errand::Deal);
    }

    fn poll(&self, ctx: &mut Context) {
        let pause = if self.state.phase == Phase::YourTurn {
            SLOW_POLL_MS
        } else {
            POLL_MS
        };
        ctx.request_in(pause, Request::get(wire::STATE).with_token(&self.token));
    }
}

fn is_on(state: &State) -> bool {
    matches!(state.phase, Phase::YourTurn | Phase::TheirTurn)
}

fn is_over(state: &State) -> bool {
    matches!(state.phase, Phase::Won | Phase::Lost)
}

fn game_over(state: &State) -> Option<(Dialog, Popup)> {
    let (title, text, color) = match state.phase {
        Phase::Won => ("You won!", "You sank their whole fleet.", Color::Green),
        Phase::Lost => ("You lost", "They sank your whole fleet.", Color::Red),
        _ => return None,
    };
    Some((
        Dialog::GameOver,
        Popup::choice(title, text, ["Play again", "Quit"]).accent(color),
    ))
}

fn leave() -> (Dialog, Popup) {
    let text = "Step out to come back to this game later. Quit to give up your seat.";
    (
        Dialog::Leave,
        Popup::choice("Leave?", text, ["Step out", "Quit"]),
    )
}

/// Explains a new game that the player did not see coming.
fn interruption(old: &State, new: &State) -> Option<(Dialog, Popup)> {
    let popup = match new.phase {
        Phase::Waiting => Popup::notice("Alone", "The other player has left."),
        _ if is_on(old) => {
            Popup::notice("New game", "That game has ended, and the next has begun.")
        }
        _ => return None,
    };
    Some((Dialog::Notice, popup))
}

fn tune(state: &State) -> Tune {
    match (state.phase, state.last) {
        (Phase::Waiting, _) => tunes::REFUSE,
        (Phase::Won, _) => tunes::WIN,
        (Phase::Lost, _) => tunes::LOSE,
        (_, None) => tunes::READY,
        (_, Some(last)) if last.sunk => tunes::SUNK,
        (_, Some(last)) if last.hit => tunes::HIT,
        (_, Some(_)) => tunes::MISS,
    }
}
