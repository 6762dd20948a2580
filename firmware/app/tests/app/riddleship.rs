//! RiddleShip's screen.

use battleship_rules::riddleship::Game;
use battleship_rules::waters::BOARD;
use battleship_rules::{Cell, Rng};

use crate::rig::Rig;
use crate::solo::{SEED, open, route};

/// The cells of the hidden ships, ship by ship, and then those of open water.
fn hidden() -> (Vec<Cell>, Vec<Cell>) {
    let game = Game::new(Rng::new(SEED));
    let ships = game.waters().ships().iter();
    let ships: Vec<Cell> = ships.flat_map(|ship| ship.cells()).collect();
    let water = BOARD.cells().filter(|cell| !ships.contains(cell)).collect();
    (ships, water)
}

fn play(shots: &[Cell]) -> Rig {
    let (mut rig, mut cursor) = (open("RiddleShip"), Cell::default());
    for &cell in shots {
        rig.keys(&route(cursor, cell)).keys("#");
        cursor = cell;
    }
    rig
}

#[test]
fn r2_the_game_ends_with_the_last_ship_or_the_thirtieth_miss() {
    let (ships, water) = hidden();
    let mut won = play(&ships);
    won.expect("Victory").picture("riddleship-won");
    won.keys("# #").expect("Find the five ships");
    let mut lost = play(&water[..30]);
    lost.expect("Defeat").keys("#").expect("Misses left: 0");
    lost.picture("riddleship-lost");
    lost.power_cycle().open("RiddleShip");
    lost.expect("Misses left: 30");
}

#[test]
fn r3_the_screen_tells_the_misses_left_and_the_last_shot() {
    let (ships, water) = hidden();
    let mut rig = play(&[&water[30..34], &ships[5..11], &ships[..5]].concat());
    rig.expect("Misses left: 26");
    rig.expect("sank the Aircraft Carrier");
    rig.picture("riddleship-playing");
    play(&[Cell::new(7, 6)]).expect("Last shot G8");
}

#[test]
fn r4_the_debug_setting_shows_the_fleet() {
    let mut rig = open("RiddleShip");
    let hidden = rig.pixels();
    assert!(rig.set("debug", "on").pixels() != hidden);
    assert!(rig.set("debug", "off").pixels() == hidden);
}
