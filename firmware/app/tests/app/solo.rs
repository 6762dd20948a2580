//! What holds for all the solo games.

use battleship_rules::{Cell, Rng};

use crate::rig::Rig;

pub const SEED: u64 = 7;

/// Each game, keys that start it and make a move, and the title it then shows.
const STARTS: [(&str, &str, &str); 3] = [
    ("Classic", "# 2 5 # 44", "Computer's grid"),
    ("Space", "# # # ##", "Pick a ship"),
    ("RiddleShip", "6#", "Last shot A2"),
];

/// A seeded device with a game open.
pub fn open(game: &str) -> Rig {
    let mut rig = Rig::new();
    rig.set("seed", &SEED.to_string()).open(game);
    rig
}

/// The keypad's keys that take a cursor from one cell to another.
pub fn route(from: Cell, to: Cell) -> String {
    let legs = [
        ("6", to.x, from.x),
        ("4", from.x, to.x),
        ("8", to.y, from.y),
        ("2", from.y, to.y),
    ];
    legs.map(|(key, a, b)| key.repeat(a.saturating_sub(b).into()))
        .concat()
}

#[test]
fn h5_all_three_unfinished_games_survive_a_power_cut() {
    let mut rig = Rig::new();
    for (game, keys, _) in STARTS {
        rig.open(game).keys(keys).wait(5000).power_cycle();
    }
    for (game, _, title) in STARTS {
        rig.open(game).expect("Paused").picture("solo-menu");
        rig.keys("#").expect(title).power_cycle();
    }
    let size = rig.saved.unwrap().len();
    assert!(size < 600, "{size} bytes");
}

#[test]
fn the_menu_says_how_the_game_stands() {
    let summaries = [
        "Admiral: 5 ships against 5",
        "Empire: 10 ships against 11",
        "5 ships afloat, misses left: 30",
    ];
    for ((game, keys, _), summary) in STARTS.into_iter().zip(summaries) {
        open(game).keys(keys).wait(5000).keys("*").expect(summary);
    }
    let mut laying = open("Classic");
    laying.keys("# 0 08 0").power_cycle().open("Classic");
    laying.expect("Easy: 2 of 5 ships laid");
}

#[test]
fn h5_a_new_game_wipes_the_saved_one() {
    for (game, keys, _) in STARTS {
        let mut rig = open(game);
        let start = rig.pixels();
        rig.keys(keys).wait(5000).keys("* 8#");
        assert!(rig.pixels() == start, "{game}");
        assert!(rig.power_cycle().open(game).pixels() == start, "{game}");
    }
}

#[test]
fn h7_with_a_seed_the_players_pace_changes_nothing() {
    for (game, keys, _) in STARTS {
        let [hasty, slow] = [(1, 0), (2, 777)].map(|(entropy, pause)| {
            let mut rig = Rig::boot(None, entropy);
            rig.set("seed", "3").open(game);
            for key in keys.chars() {
                rig.wait(pause).keys(&key.to_string());
            }
            rig.wait(5000).saved.take()
        });
        assert_eq!(hasty, slow, "{game}");
    }
}

#[test]
fn h7_without_a_seed_the_hardware_decides() {
    for (game, keys, _) in STARTS {
        let [one, other] = [1, 2].map(|entropy| {
            let mut rig = Rig::boot(None, entropy);
            rig.open(game).keys(keys).wait(5000).saved.take()
        });
        assert_ne!(one, other, "{game}");
    }
}

#[test]
fn the_directions_are_shown_to_their_last_word() {
    let endings = ["that has sunk", "station wins.", "its letter."];
    for ((game, keys, _), ending) in STARTS.into_iter().zip(endings) {
        let mut rig = open(game);
        rig.keys(keys).keys("* 88#").expect(ending);
        rig.picture(&format!("{game}-directions"));
    }
}

#[test]
fn random_keys_and_power_cuts_never_leave_a_game_stuck() {
    const KEYS: &str = "0123456789*########nnNoO";
    for ((game, ..), seed) in STARTS.into_iter().cycle().zip(0..9) {
        let (mut rig, mut rng) = (open(game), Rng::new(seed));
        for _ in 0..4 {
            for _ in 0..100 {
                let key = rng.choose(KEYS.chars()).unwrap().to_string();
                rig.keys(&key).wait([0, 0, 700, 4500][rng.below(4)]);
            }
            let before = rig.power_cycle().open(game).pixels();
            assert!(rig.keys("#").pixels() != before, "{game}, seed {seed}");
        }
    }
}
