//! What Armada's pop-ups say.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use battleship_rules::Name;
use battleship_rules::armada::wire::{Report, Session, Standing, Status, View};
use battleship_rules::armada::{MAX_PASSES, Refusal};
use battleship_rules::wire::{Code, Problem};

use super::Question;
use super::names::{janbucks, ship_name};
use crate::games::words::count;
use crate::theme::Color;
use crate::tunes::{self, Tune};
use crate::widgets::Popup;

/// The pop-up and the sound for the player's status. Placing a fleet needs no announcement.
/// `before` is the room as the player last saw it.
pub(super) fn status(view: &View, before: Option<&View>) -> (Option<(Popup, Question)>, Tune) {
    let ending = |title, why: &str, accent| {
        let text = format!("{why}\nYour score is {}.", view.score);
        let popup = Popup::choice(title, text, ["New game", "Leaderboard"]);
        Some((popup.accent(accent), Question::NewGame))
    };
    match view.standing.status {
        Status::Wait => {
            let popup = Popup::notice("Please wait", waiting(&view.standing));
            (Some((popup, Question::Waiting)), tunes::SILENCE)
        }
        Status::Move if !view.standing.placed => (None, tunes::SILENCE),
        Status::Move => {
            let losses = before.map_or(Vec::new(), |before| losses(view, before));
            let popup = Popup::notice("Your turn", briefing(view, &losses)).accent(Color::Green);
            let tune = match view.last_round {
                _ if !losses.is_empty() => tunes::SUNK,
                Report { hits: 1.., .. } => tunes::HIT,
                _ => tunes::READY,
            };
            (Some((popup, Question::None)), tune)
        }
        Status::Lost if view.passes >= MAX_PASSES => {
            let why = format!("You passed {MAX_PASSES} times in a row, and so resigned.");
            (ending("You lost", &why, Color::Red), tunes::LOSE)
        }
        Status::Lost => {
            let why = "Your last ship has sunk.";
            (ending("You lost", why, Color::Red), tunes::LOSE)
        }
        Status::Won => {
            let why = "Yours is the last fleet afloat.";
            (ending("You won!", why, Color::Gold), tunes::WIN)
        }
        Status::Draw => {
            let why = "The last fleets sank each other.";
            (ending("A draw", why, Color::Foam), tunes::SUNK)
        }
    }
}

fn waiting(standing: &Standing) -> String {
    let awaited = standing.players.iter().filter(|peer| !peer.ready);
    let names: Vec<_> = awaited.map(|peer| peer.name.as_str()).collect();
    if names.is_empty() || standing.players.len() < 2 {
        return format!("Waiting for an opponent to join room {}.", standing.room);
    }
    format!("Waiting for {}.", list(&names))
}

/// "a", "a and b", "a, b and c".
fn list(words: &[&str]) -> String {
    match words {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => words.concat(),
    }
}

/// A line for the player's ships that have sunk since `before`, and one for opponents who are gone.
fn losses(view: &View, before: &View) -> Vec<String> {
    let ships = view.ships.iter().zip(&before.ships).enumerate();
    let sunk = ships.filter(|(_, (now, then))| now.is_destroyed() && !then.is_destroyed());
    let sunk: Vec<_> = sunk.map(|(number, _)| ship_name(number)).collect();
    let names = before.opponents.iter().map(|other| &other.name);
    let gone = names.filter(|&&name| view.opponents.iter().all(|other| other.name != name));
    let gone: Vec<_> = gone.map(Name::as_str).collect();
    let mut lines = Vec::new();
    match sunk[..] {
        [] => {}
        [ship] => lines.push(format!("Your {ship} sank.")),
        _ => lines.push(format!("{} of your ships sank.", sunk.len())),
    }
    if !gone.is_empty() {
        let verb = if gone.len() == 1 { "is" } else { "are" };
        lines.push(format!("{} {verb} out.", list(&gone)));
    }
    lines
}

fn briefing(view: &View, losses: &[String]) -> String {
    let (round, report) = (view.standing.round, view.last_round);
    let mut lines = Vec::from([format!("Round {round} is open.")]);
    if view.passes > 0 {
        lines.push(format!(
            "Time ran out: pass {} of {MAX_PASSES}.",
            view.passes
        ));
    }
    if report.hits > 0 || report.misses > 0 {
        let hits = count(report.hits, "hit", "hits");
        let misses = count(report.misses, "miss", "misses");
        lines.push(format!("You had {hits}, {misses}."));
    }
    if report.earned > 0 {
        lines.push(format!("You earned {}.", janbucks(report.earned)));
    }
    if report.struck > 0 {
        lines.push(format!(
            "Your fleet took {}.",
            count(report.struck, "hit", "hits")
        ));
    }
    lines.extend_from_slice(losses);
    lines.push(format!("You have {}.", janbucks(view.money)));
    lines.join("\n")
}

fn warning(title: &str, text: impl Into<String>) -> Popup {
    Popup::notice(title, text).accent(Color::Orange)
}

/// What the device itself does not allow.
pub(super) fn refusal(refusal: Refusal) -> Popup {
    problem(refusal.into())
}

pub(super) fn problem(problem: Problem) -> Popup {
    let title = match problem.error {
        Code::Taken => "Name taken",
        Code::TooExpensive => "Not enough money",
        Code::Illegal => "Not allowed",
        _ => "The server says no",
    };
    warning(title, problem.message)
}

pub(super) fn bad_name() -> Popup {
    warning("No name yet", "A name is 1 to 10 letters or digits.")
}

pub(super) fn session_over() -> Popup {
    let text = "The server no longer knows you. Join again.";
    warning("Logged out", text)
}

pub(super) fn target_left() -> Popup {
    let text = "The moves that you aimed at them have been taken back.";
    warning("A player left", text)
}

pub(super) fn welcome(session: &Session) -> Popup {
    let text = format!("{}, you are in room {}.", session.user, session.room);
    Popup::notice("Welcome aboard", text)
}

pub(super) fn turn_or_back() -> Popup {
    let text = "Turn this ship, or go back a step?";
    Popup::choice("Turn or back", text, ["Turn ship", "Go back"])
}

pub(super) fn fleet_ready() -> Popup {
    let text = "A fleet is placed once, for the whole game.";
    Popup::choice("Fleet ready", text, ["Set sail", "Not yet"])
}

pub(super) fn empty_turn() -> Popup {
    let text = "Send an empty turn, and keep your money?";
    Popup::choice("No moves", text, ["Send", "Not yet"])
}

pub(super) fn log_out() -> Popup {
    let text = "You resign your game, and this device forgets you.";
    Popup::choice("Log out?", text, ["Log out", "Stay"]).accent(Color::Red)
}
