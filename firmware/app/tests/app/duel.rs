//! Duel's screens, with the test in the server's place.

use battleship_rules::duel::wire::{self, Join, Session, Shot};
use battleship_rules::duel::{Duel, Seat};
use battleship_rules::wire::{Code, Problem};
use battleship_rules::{Cell, Rng};
use handheld_app::HttpError;
use serde::de::DeserializeOwned;

use crate::rig::Rig;

const CHANCE: Rng = Rng::new(1);
const POLL_MS: u64 = 2000;

fn sent<T: DeserializeOwned>(rig: &Rig, path: &str) -> T {
    let request = rig.request.as_ref().expect("a request");
    assert_eq!(request.path, path);
    serde_json::from_slice(&request.body).unwrap()
}

/// A device that has asked for the word "a".
fn joining() -> Rig {
    let mut rig = Rig::new();
    rig.open("Duel").keys("# 0");
    rig
}

fn seated(duel: &Duel) -> Rig {
    let mut rig = joining();
    rig.reply(
        200,
        &Session {
            token: "t".into(),
            state: duel.state(Seat::First),
        },
    );
    rig
}

fn fire(duel: &mut Duel, cell: Cell) {
    let seat = duel.shooter(duel.turn());
    duel.shoot(seat, duel.state(seat).shot_at(cell)).unwrap();
}

#[test]
fn d1_an_empty_or_taken_word_can_be_corrected() {
    let mut rig = Rig::new();
    rig.open("Duel").keys("0").expect("No word").keys("# # 0");
    rig.reply(409, &Problem::new(Code::Taken, "Two others."))
        .expect("Word taken");
    rig.keys("# 6# 0");
    assert_eq!(sent::<Join>(&rig, wire::JOIN).word.as_str(), "ab");
}

#[test]
fn d1_h5_after_a_power_cut_the_device_asks_for_the_same_seat() {
    let mut rig = joining();
    let join: Join = sent(&rig, wire::JOIN);
    rig.power_cycle().open("Duel");
    assert!(join.key.is_some());
    assert_eq!(sent::<Join>(&rig, wire::JOIN), join);
}

#[test]
fn d5_h6_a_shot_is_kept_and_repeated_while_the_cursor_moves_on() {
    let mut rig = seated(&Duel::new(1, true, &CHANCE));
    rig.keys("6 #").expect("Firing").fail(HttpError::TimedOut);
    let before = rig.pixels();
    rig.keys("8 #").wait(POLL_MS);
    assert_ne!(rig.pixels(), before);
    assert_eq!(
        sent::<Shot>(&rig, wire::SHOOT),
        Shot {
            game: 1,
            turn: 1,
            x: 1,
            y: 0
        }
    );
}

#[test]
fn d7_an_older_state_never_replaces_the_one_on_the_screen() {
    let mut first = Duel::new(1, true, &CHANCE);
    [0, 0, 4]
        .into_iter()
        .for_each(|x| fire(&mut first, Cell::new(x, 0)));
    let opening = Duel::new(2, true, &CHANCE);
    let mut second = opening.clone();
    fire(&mut second, Cell::new(0, 0));

    let mut rig = seated(&second);
    let before = rig.pixels();
    for older in [&opening, &first] {
        rig.wait(POLL_MS).reply(200, &older.state(Seat::First));
        assert_eq!(rig.pixels(), before);
    }
    rig.wait(POLL_MS)
        .reply(200, &Duel::new(3, true, &CHANCE).state(Seat::First))
        .expect("New game");
}

#[test]
fn a_lapsed_seat_is_forgotten() {
    let mut rig = seated(&Duel::new(1, false, &CHANCE));
    rig.wait(POLL_MS)
        .reply(401, &Problem::new(Code::Unauthorized, ""))
        .expect("Duel ended");
    rig.power_cycle()
        .open("Duel")
        .expect("Enter the magic word");
}
