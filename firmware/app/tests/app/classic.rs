//! Classic's screens.

use battleship_rules::classic::{Game, Level, Setup};
use battleship_rules::waters::BOARD;
use battleship_rules::{Cell, Player, Rng};

use crate::rig::Rig;
use crate::solo::{SEED, open};

/// A ship in each of the top five rows.
const FLEET: &str = "08 08 08 08 0";
/// From a shot to the player's next turn.
const ROUND_MS: u64 = 4400;

fn battle(level: &str) -> Rig {
    let mut rig = open("Classic");
    rig.keys("#").keys(level).keys(FLEET).keys("#");
    rig
}

/// The cells of the computer's ships, ship by ship, and then those of open water.
fn hidden() -> (Vec<Cell>, Vec<Cell>) {
    let mut setup = Setup::default();
    setup.fill(&mut Rng::new(0));
    let game = Game::new(Level::Easy, &setup, Rng::new(SEED)).unwrap();
    let ships = game.waters(Player::Computer).ships();
    let ships: Vec<Cell> = ships.iter().flat_map(|ship| ship.cells()).collect();
    let water = BOARD.cells().filter(|cell| !ships.contains(cell)).collect();
    (ships, water)
}

fn fire(rig: &mut Rig, cell: Cell) -> &mut Rig {
    rig.keys(&format!("{}{}", cell.y, cell.x))
}

#[test]
fn c1_the_title_has_music_and_a_digit_picks_the_level() {
    for (digit, level) in [("0", "Easy"), ("1", "Difficult"), ("2", "Admiral")] {
        let mut rig = open("Classic");
        rig.wait(2000).expect("BATTLESHIP").picture("classic-title");
        assert!(rig.tones.iter().flatten().count() > 5);
        rig.keys("#").expect("Choose a level");
        rig.picture("classic-levels");
        rig.keys(digit).expect("Lay your fleet").expect(level);
    }
}

#[test]
fn c3_the_initial_flashes_until_the_last_ship_is_laid() {
    let mut rig = open("Classic");
    let lit = rig.keys("#0").pixels();
    assert!(rig.wait(400).pixels() != lit);
    assert!(rig.wait(400).pixels() == lit);
    rig.keys(FLEET).expect("Fleet ready").wait(1000);
    assert_eq!(rig.app.wake_at(), None);
}

#[test]
fn c3_a_ship_that_sticks_out_or_overlaps_is_refused() {
    let mut rig = open("Classic");
    rig.keys("#0 666666 0").expect("Carrier would stick out");
    rig.keys("1 44 0").expect("Destroyer would overlap");
    rig.keys("#").picture("classic-refused");
    rig.keys("n").picture("classic-trial");
    rig.keys("o").expect("Aegis Cruiser, 4 cells");
    rig.keys("*").expect("Destroyer, 4 cells");
}

#[test]
fn c4_the_leds_show_the_row_and_then_the_column() {
    let mut rig = battle("0");
    assert_eq!(rig.keys("5").expect("Row 5. Which column?").leds, 5);
    rig.picture("classic-row");
    assert_eq!(rig.keys("* 6").leds, 6);
    assert_eq!(rig.keys("9").expect("Firing at row 6, column 9").leds, 9);
    let in_flight = rig.pixels();
    assert!(rig.wait(100).pixels() != in_flight);
    rig.picture("classic-flight");
    rig.wait(ROUND_MS).keys("69").expect("was tried before");
}

#[test]
fn c5_each_grid_is_shown_for_two_seconds() {
    let mut rig = battle("0");
    // The keys take 100 ms, and the shell 400 ms from the first of them.
    fire(&mut rig, hidden().1[0]).wait(300).expect(": miss");
    rig.wait(1999).expect("Computer's grid");
    rig.wait(1).expect("Your grid").expect("The computer fires");
    rig.wait(1999).expect("Your grid");
    rig.wait(1).expect("Computer's grid").expect("Your turn");
}

#[test]
fn c5_the_computer_waits_for_the_menu_and_for_the_power() {
    let mut rig = battle("0");
    rig.keys("00").wait(400).keys("*").wait(10_000);
    rig.keys("#").wait(400).expect("The computer fires");
    rig.power_cycle().open("Classic").keys("#");
    rig.expect("Row 0, column 0").wait(2000).expect("Your grid");
}

#[test]
fn c7_the_end_screen_names_the_winner() {
    let mut rig = battle("1");
    let (ships, water) = hidden();
    for (index, &cell) in water[20..24].iter().chain(&ships).enumerate() {
        fire(&mut rig, cell).wait(1000);
        if index == 14 {
            rig.picture("classic-enemy");
            rig.wait(2000).picture("classic-own");
        }
        rig.wait(ROUND_MS);
    }
    rig.expect("You win!").expect("You fired 22 shots");
    rig.picture("classic-won");
    rig.keys("#").expect("Choose a level");
    rig.power_cycle().open("Classic").expect("BATTLESHIP");

    let mut rig = battle("2");
    for &cell in water.iter().take(70) {
        fire(&mut rig, cell).wait(ROUND_MS);
    }
    rig.expect("The computer wins").picture("classic-lost");
}
