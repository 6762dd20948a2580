//! The rules of RiddleShip. Those about its screens are tested with the handheld's app.

use battleship_rules::riddleship::{CellName, Ending, FLEET, Game};
use battleship_rules::waters::{BOARD, Outcome, Refusal};
use battleship_rules::{Cell, CellSet, Direction, Rng};

/// A game, the cells of its ships and the cells of open water.
fn game(seed: u64) -> (Game, Vec<Cell>, Vec<Cell>) {
    let game = Game::new(Rng::new(seed));
    let ships = game.waters().ships();
    let occupied = |&cell: &Cell| ships.iter().any(|ship| ship.contains(cell));
    let (ships, water) = BOARD.cells().partition(occupied);
    (game, ships, water)
}

fn fire_at(game: &mut Game, cells: &[Cell]) {
    for &cell in cells {
        game.fire(cell).unwrap();
    }
}

#[test]
fn r1_cells_are_named_by_row_letter_and_column_number() {
    let names = [(0, 0), (7, 6), (9, 9)].map(|cell| CellName(cell.into()).to_string());
    assert_eq!(names, ["A1", "G8", "J10"]);
}

#[test]
fn r1_five_ships_are_hidden_anywhere_without_overlapping() {
    assert_eq!(FLEET.map(|class| class.letter), ['A', 'B', 'C', 'S', 'P']);
    let (mut ever_used, mut down) = (CellSet::new(), 0);
    for seed in 0..200 {
        let (game, cells, _) = game(seed);
        let ships = game.waters().ships();
        assert!(ships.iter().map(|ship| ship.length()).eq([5, 4, 3, 3, 2]));
        assert_eq!(cells.len(), 17, "seed {seed}");
        ever_used.extend(cells);
        down += usize::from(ships[0].direction() == Direction::Down);
    }
    assert_eq!(ever_used.len(), 100);
    assert!((70..130).contains(&down), "{down}");
}

#[test]
fn r2_twenty_nine_misses_can_still_win() {
    let (mut game, ships, water) = game(1);
    fire_at(&mut game, &water[..29]);
    fire_at(&mut game, &ships[1..]);
    assert_eq!((game.misses_left(), game.ending()), (1, None));
    fire_at(&mut game, &ships[..1]);
    assert_eq!(game.ending(), Some(Ending::Won));
    assert_eq!(game.fire(water[29]), Err(Refusal::GameOver));
}

#[test]
fn r2_the_thirtieth_miss_loses() {
    let (mut game, ships, water) = game(2);
    fire_at(&mut game, &ships[1..]);
    fire_at(&mut game, &water[..30]);
    assert_eq!(game.ending(), Some(Ending::Lost));
    assert_eq!(game.fire(ships[0]), Err(Refusal::GameOver));
}

#[test]
fn r2_a_cell_tried_again_costs_nothing() {
    let (mut game, ships, water) = game(3);
    fire_at(&mut game, &[water[0], ships[0]]);
    let before = game.clone();
    assert_eq!(game.fire(water[0]), Err(Refusal::AlreadyTried));
    assert_eq!(game.fire(ships[0]), Err(Refusal::AlreadyTried));
    assert_eq!(game, before);
    assert_eq!(game.misses_left(), 29);
}

#[test]
fn r3_a_sunk_ships_cells_tell_which_ship_it_was() {
    let (mut game, ..) = game(4);
    let cruiser: Vec<Cell> = game.waters().ships()[2].cells().collect();
    fire_at(&mut game, &cruiser);
    let waters = game.waters();
    assert_eq!(waters.last_shot().unwrap().cell, cruiser[2]);
    for cell in cruiser {
        assert_eq!(waters.mark(cell), Some(Outcome::Sunk(2)));
    }
}
