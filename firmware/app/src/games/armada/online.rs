//! What Armada asks the server, and where each answer leads.

use alloc::boxed::Box;
use alloc::format;

use battleship_rules::Name;
use battleship_rules::armada::wire::{self, Session, ShipPlan, Standing, Status, View};
use battleship_rules::wire::{Code, Problem};

use super::{Armada, Boards, Composer, Placing, Question, Screen, Wait, notices};
use crate::{Context, HttpError, Request, Response};

/// A player who waits hears of news soon, until the room has been quiet for a while.
const EAGER_POLL_MS: u64 = 1000;
const EAGER_POLLS: u32 = 30;
const LAZY_POLL_MS: u64 = 4000;
const BRIEF_WAIT_MS: u64 = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Call {
    Join(Name),
    Offers,
    View,
    Poll,
    Fleet,
    Turn,
    Leaderboard,
    LogOut,
}

impl Armada {
    /// Makes a request, during which the keys can only give up.
    pub(super) fn wait_for(&mut self, call: Call, ctx: &mut Context) {
        self.wait = Some(Wait::Brief);
        ctx.wake_in(BRIEF_WAIT_MS);
        self.send(call, 0, ctx);
    }

    /// Goes back to the fleet or turn that was being sent. If that did arrive, the next poll tells.
    pub(super) fn give_up(&mut self, ctx: &mut Context) {
        if self.view.is_none() {
            return self.go_home(ctx);
        }
        self.enter_room();
        self.poll(ctx);
    }

    fn send(&mut self, call: Call, after_ms: u64, ctx: &mut Context) {
        let Some(mut request) = self.request(call, ctx) else {
            return self.go_home(ctx);
        };
        if let Some(session) = &self.profile.session {
            request = request.with_token(&session.token);
        }
        self.call = Some(call);
        ctx.request_in(after_ms, request);
    }

    /// `None` if the call needs a stored player and there is none.
    fn request(&mut self, call: Call, ctx: &mut Context) -> Option<Request> {
        let draft = &self.profile.draft;
        Some(match call {
            Call::Join(user) => {
                let invent = || format!("{:016x}", ctx.nonce());
                let key = Some(self.profile.join_key.get_or_insert_with(invent).clone());
                Request::post(wire::JOIN, &wire::Join { user, key })
            }
            Call::Fleet => {
                let user = self.profile.name()?;
                let ships = draft.ships.iter().map(ShipPlan::from).collect();
                Request::post(wire::FLEET, &wire::Fleet { user, ships })
            }
            Call::Turn => {
                let (user, round, moves) = (self.profile.name()?, draft.round, draft.moves.clone());
                Request::post(wire::TURN, &wire::Turn { user, round, moves })
            }
            Call::LogOut => Request::post(wire::LOGOUT, &serde_json::Map::new()),
            Call::Offers => Request::get(wire::MOVES),
            Call::View => Request::get(wire::VIEW),
            Call::Poll => Request::get(wire::STATUS),
            Call::Leaderboard => Request::get(wire::LEADERBOARD),
        })
    }

    fn poll(&mut self, ctx: &mut Context) {
        let pause = match self.view.as_ref().map(|view| view.standing.status) {
            Some(Status::Wait) if self.quiet_polls < EAGER_POLLS => EAGER_POLL_MS,
            Some(Status::Wait | Status::Move) => LAZY_POLL_MS,
            _ => return ctx.cancel_request(),
        };
        self.quiet_polls = self.quiet_polls.saturating_add(1);
        self.send(Call::Poll, pause, ctx);
    }

    pub(super) fn receive(&mut self, reply: &Response, ctx: &mut Context) -> Result<(), HttpError> {
        let Some(call) = self.call else { return Ok(()) };
        if !reply.is_success() {
            self.refused(call, reply.json()?, ctx);
            return Ok(());
        }
        match call {
            Call::Join(_) => self.joined(reply.json()?, ctx),
            Call::Offers => {
                self.offers = reply.json()?;
                self.send(Call::View, 0, ctx);
            }
            Call::View => self.viewed(reply.json()?, ctx),
            Call::Poll => self.polled(&reply.json()?, ctx),
            Call::Fleet | Call::Turn => {
                reply.json::<Standing>()?;
                self.send(Call::View, 0, ctx);
            }
            Call::Leaderboard => {
                (self.screen, self.wait) = (Screen::Leaderboard(reply.json()?), None);
            }
            Call::LogOut => self.forget_player(ctx),
        }
        Ok(())
    }

    fn joined(&mut self, session: Session, ctx: &mut Context) {
        self.popup = Some((notices::welcome(&session), Question::None));
        self.profile.session = Some(session.into());
        self.go_home(ctx);
    }

    fn polled(&mut self, standing: &Standing, ctx: &mut Context) {
        if self.view.as_ref().map(|view| &view.standing) == Some(standing) {
            self.poll(ctx);
        } else {
            self.send(Call::View, 0, ctx);
        }
    }

    /// The screen stays as it is unless the player has something else to do now.
    fn viewed(&mut self, view: Box<View>, ctx: &mut Context) {
        let phase = |view: &View| {
            let standing = &view.standing;
            (standing.round, standing.status, standing.placed)
        };
        let same_phase = self.view.as_deref().map(phase) == Some(phase(&view));
        let dropped_moves = self.profile.draft.follow(&view);
        let (notice, tune) = notices::status(&view, self.view.as_deref());
        (self.view, self.quiet_polls) = (Some(view), 0);
        if !same_phase || self.wait.is_some() {
            self.enter_room();
            self.popup = notice;
            ctx.play(tune);
            if self.popup.is_none() {
                self.teach();
            }
        } else if matches!(self.popup, Some((_, Question::Waiting))) {
            self.popup = notice;
        } else if dropped_moves {
            self.enter_room();
            self.refuse(notices::target_left(), ctx);
        }
        self.poll(ctx);
    }

    fn enter_room(&mut self) {
        (self.tutorial, self.wait) = (None, None);
        let Some(view) = &self.view else { return };
        match view.standing.status {
            Status::Move if view.standing.placed => {
                self.screen = Screen::Composing(Composer::new());
            }
            Status::Move => self.screen = Screen::Placing(Placing::new(&self.profile.draft.ships)),
            _ => self.screen = Screen::Boards(Boards::new()),
        }
    }

    fn refused(&mut self, call: Call, problem: Problem, ctx: &mut Context) {
        match (problem.error, call) {
            (Code::Unauthorized, Call::LogOut) => return self.forget_player(ctx),
            (Code::Unauthorized, _) => {
                self.forget_player(ctx);
                return self.refuse(notices::session_over(), ctx);
            }
            (Code::Conflict, Call::Fleet | Call::Turn) => return self.send(Call::View, 0, ctx),
            (_, Call::Fleet | Call::Turn) => self.give_up(ctx),
            _ => self.go_home(ctx),
        }
        self.refuse(notices::problem(problem), ctx);
    }

    fn forget_player(&mut self, ctx: &mut Context) {
        self.profile = Default::default();
        self.go_home(ctx);
    }
}
