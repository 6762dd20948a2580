//! How many shots each of Classic's levels needs to sink a fleet, over 10,000 seeded games.

use std::process::ExitCode;

use battleship_rules::Rng;
use battleship_rules::classic::{Level, shots_to_win};

const GAMES: u32 = 10_000;

/// Each level, with the highest mean that rule C6 allows it.
const LEVELS: [(Level, Option<f64>); 3] = [
    (Level::Easy, None),
    (Level::Difficult, Some(70.0)),
    (Level::Admiral, Some(48.0)),
];

fn main() -> ExitCode {
    println!("Mean shots to win over {GAMES} seeded games");
    let mut status = ExitCode::SUCCESS;
    for (level, limit) in LEVELS {
        let games = (0..GAMES).map(|seed| shots_to_win(level, Rng::new(seed.into())));
        let mean = games.sum::<usize>() as f64 / f64::from(GAMES);
        let verdict = match limit {
            None => String::new(),
            Some(limit) if mean <= limit => format!("  (at most {limit})"),
            Some(limit) => {
                status = ExitCode::FAILURE;
                format!("  TOO MANY: the limit is {limit}")
            }
        };
        println!("{:<10}{mean:6.2}{verdict}", level.name());
    }
    status
}
