//! The rules of Classic. Those about its screens are tested with the handheld's app.

use battleship_rules::classic::{FLEET, Game, Level, Setup, shots_to_win};
use battleship_rules::fleet::Misfit;
use battleship_rules::waters::{BOARD, Chart, Outcome, Refusal, Shot};
use battleship_rules::{Cell, CellSet, Direction, Player, Rng};

/// A ship in each of five rows, from the left edge.
fn rows_from(top: u8) -> Setup {
    let mut setup = Setup::default();
    for y in top..top + 5 {
        setup.lay(Cell::new(0, y), Direction::Across).unwrap();
    }
    setup
}

fn game(level: Level, seed: u64) -> Game {
    Game::new(level, &rows_from(0), Rng::new(seed)).unwrap()
}

fn enemy_cells(game: &Game) -> Vec<Cell> {
    let ships = game.waters(Player::Computer).ships();
    ships.iter().flat_map(|ship| ship.cells()).collect()
}

/// The computer's shots in a whole game in which the player tries the ships' cells last.
fn computer_shots(game: &mut Game) -> Vec<Shot> {
    let ships = enemy_cells(game);
    let water = BOARD.cells().filter(|cell| !ships.contains(cell));
    let targets = water.chain(ships.iter().copied());
    targets
        .map_while(|cell| game.fire(cell).and_then(|_| game.computer_fires()).ok())
        .collect()
}

fn chart(misses: &[(u8, u8)], wounds: &[(u8, u8)], afloat: &[u8]) -> Chart {
    Chart {
        tried: misses.iter().chain(wounds).map(|&c| c.into()).collect(),
        wounds: wounds.iter().map(|&c| c.into()).collect(),
        afloat: afloat.to_vec(),
    }
}

/// Every cell that the level picks under some seed.
fn choices(level: Level, chart: &Chart) -> Vec<(u8, u8)> {
    let aim = |seed| level.aim(chart, &mut Rng::new(seed)).unwrap();
    let cells: CellSet = (0..60).map(aim).collect();
    cells.iter().map(Into::into).collect()
}

#[test]
fn c2_the_computer_hides_the_five_ships_on_the_grid() {
    assert_eq!(
        FLEET.map(|class| (class.name, class.length)),
        [
            ("Carrier", 5),
            ("Destroyer", 4),
            ("Aegis Cruiser", 4),
            ("Submarine", 3),
            ("Patrol Boat", 2)
        ]
    );
    for seed in 0..200 {
        let cells = enemy_cells(&game(Level::Easy, seed));
        assert!(cells.iter().all(|cell| cell.x <= 9 && cell.y <= 9));
        assert_eq!(cells.into_iter().collect::<CellSet>().len(), 18);
    }
}

#[test]
fn c3_a_ship_that_sticks_out_or_overlaps_is_refused() {
    let mut setup = Setup::default();
    let mut lay = |x, y, direction| setup.lay(Cell::new(x, y), direction);
    assert_eq!(lay(6, 0, Direction::Across), Err(Misfit::OffBoard));
    assert_eq!(lay(0, 6, Direction::Down), Err(Misfit::OffBoard));
    assert_eq!(lay(5, 3, Direction::Across), Ok(()));
    assert_eq!(lay(9, 0, Direction::Down), Err(Misfit::Overlap));
    assert_eq!(setup.next_class(), Some(FLEET[1]));
}

#[test]
fn c3_the_game_starts_only_after_the_last_ship() {
    let mut setup = rows_from(0);
    setup.take_back();
    assert_eq!(Game::new(Level::Easy, &setup, Rng::new(0)), None);
}

#[test]
fn c4_hits_turn_to_sunk_with_the_ships_last_cell() {
    let mut game = game(Level::Easy, 1);
    let boat: Vec<Cell> = enemy_cells(&game).split_off(16);
    assert_eq!(game.fire(boat[0]).unwrap().outcome, Outcome::Hit);
    game.computer_fires().unwrap();
    assert_eq!(game.fire(boat[1]).unwrap().outcome, Outcome::Sunk(4));
    let enemy = game.waters(Player::Computer);
    assert_eq!(enemy.mark(boat[0]), Some(Outcome::Sunk(4)));
    assert_eq!(enemy.afloat(), 4);
}

#[test]
fn c5_turns_alternate_and_a_refused_shot_costs_nothing() {
    let mut game = game(Level::Easy, 1);
    assert_eq!(game.computer_fires(), Err(Refusal::OutOfTurn));
    game.fire(Cell::new(0, 0)).unwrap();
    assert_eq!(game.fire(Cell::new(1, 0)), Err(Refusal::OutOfTurn));
    game.computer_fires().unwrap();
    let before = game.clone();
    assert_eq!(game.fire(Cell::new(0, 0)), Err(Refusal::AlreadyTried));
    assert_eq!(game.fire(Cell::new(10, 0)), Err(Refusal::OffBoard));
    assert_eq!(game, before);
}

#[test]
fn c6_easy_pays_no_heed_to_a_hit() {
    assert!(choices(Level::Easy, &chart(&[], &[(4, 4)], &[3])).len() > 30);
}

#[test]
fn c6_difficult_fires_around_a_hit_and_then_along_the_line() {
    let one_hit = chart(&[(4, 3)], &[(4, 4)], &[3]);
    assert_eq!(
        choices(Level::Difficult, &one_hit),
        [(3, 4), (5, 4), (4, 5)]
    );
    let two_hits = chart(&[], &[(4, 4), (5, 4)], &[3]);
    assert_eq!(choices(Level::Difficult, &two_hits), [(3, 4), (6, 4)]);
}

#[test]
fn c6_difficult_stays_beside_its_hits_until_the_ships_sink() {
    for seed in 0..30 {
        let mut game = game(Level::Difficult, seed);
        for cell in BOARD.cells() {
            let wounds = game.waters(Player::Human).chart().wounds;
            let Ok(shot) = game.fire(cell).and_then(|_| game.computer_fires()) else {
                break;
            };
            let beside = shot.cell.neighbours(BOARD).any(|c| wounds.contains(c));
            assert!(beside || wounds.is_empty(), "seed {seed}");
        }
    }
}

#[test]
fn c6_admiral_fires_where_a_ship_fits_in_most_ways() {
    let open_sea = chart(&[], &[], &[5, 4, 4, 3, 2]);
    assert_eq!(
        choices(Level::Admiral, &open_sea),
        [(4, 4), (5, 4), (4, 5), (5, 5)]
    );
    // The Carrier cannot lie across between the edge and the miss.
    let cornered = chart(&[(3, 0)], &[(1, 0)], &[5]);
    let picks = choices(Level::Admiral, &cornered);
    assert!(picks.iter().all(|cell| matches!(cell, (1, 1..=4))));
}

#[test]
fn c6_no_level_looks_at_the_hidden_fleet() {
    for (level, seed) in Level::ALL.into_iter().cycle().zip(0..30) {
        let [top, bottom] = [0, 5].map(|row| {
            computer_shots(&mut Game::new(level, &rows_from(row), Rng::new(seed)).unwrap())
        });
        // The first difference between the games is what a shot found, not where it went.
        let (a, b) = top.iter().zip(&bottom).find(|(a, b)| a != b).unwrap();
        assert_eq!(a.cell, b.cell, "{level:?}, seed {seed}");
    }
}

/// The benchmark `classic` checks the same limits over 10,000 games.
#[test]
fn c6_mean_shots_to_win_are_within_the_limits() {
    const GAMES: u64 = 200;
    let [easy, difficult, admiral] = Level::ALL.map(|level| {
        let games = (0..GAMES).map(|seed| shots_to_win(level, Rng::new(seed)));
        games.sum::<usize>() as f64 / GAMES as f64
    });
    assert!(easy > 90.0, "{easy}");
    assert!((48.0..=70.0).contains(&difficult), "{difficult}");
    assert!((18.0..=48.0).contains(&admiral), "{admiral}");
}

#[test]
fn c7_whoever_sinks_the_other_fleet_first_wins() {
    let mut won = game(Level::Easy, 3);
    for cell in enemy_cells(&won) {
        assert_eq!(won.winner(), None);
        won.fire(cell).unwrap();
        let _ = won.computer_fires();
    }
    assert_eq!(won.winner(), Some(Player::Human));
    assert_eq!(won.computer_fires(), Err(Refusal::GameOver));

    let mut lost = game(Level::Admiral, 3);
    computer_shots(&mut lost);
    assert_eq!(lost.winner(), Some(Player::Computer));
    assert_eq!(lost.waters(Player::Human).afloat(), 0);
}

#[test]
fn h5_a_restored_classic_game_goes_on_as_the_original_does() {
    let mut game = game(Level::Admiral, 5);
    game.fire(Cell::new(9, 9)).unwrap();
    let saved = serde_json::to_string(&game).unwrap();
    let mut restored: Game = serde_json::from_str(&saved).unwrap();
    assert_eq!(restored.computer_fires(), game.computer_fires());
    assert_eq!(restored, game);
}
