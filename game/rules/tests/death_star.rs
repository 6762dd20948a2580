//! The rules of Space's Death Star mode.

use battleship_rules::Rng;
use battleship_rules::space::{Blast, Class, DeathStar, Ending, Point, Refusal};

/// No station has its centre in a corner.
const CORNER: Point = Point::new(0, 0, 0);
const AN_X_WING: usize = 10;

#[test]
fn s6_the_station_lies_wholly_in_the_field() {
    for seed in 0..300 {
        let centre = DeathStar::new(Rng::new(seed)).centre();
        assert_eq!(Blast::Triple.at(centre).len(), 27);
    }
}

#[test]
fn s6_only_an_x_wings_shot_at_the_centre_destroys_the_station() {
    let mut game = DeathStar::new(Rng::new(1));
    let centre = game.centre();
    assert_eq!(game.fire(0, centre).unwrap().report.hits, 8);
    for other_ship in 1..8 {
        assert_eq!(game.fire(other_ship, centre).unwrap().report.hits, 0);
    }
    let below = Point::on(centre.layer - 1, centre.cell);
    assert_eq!(game.fire(8, below).unwrap().report.hits, 1);
    game.fire(9, CORNER).unwrap();
    assert_eq!(game.ending(), None);

    // The turn's last shot, to which the station has no time to answer.
    assert_eq!(game.fire(AN_X_WING, centre).unwrap().lost, None);
    assert_eq!(game.ending(), Some(Ending::StationDestroyed));
    assert_eq!(game.fire(4, centre), Err(Refusal::GameOver));
}

#[test]
fn s6_a_ship_fires_once_a_turn() {
    let mut game = DeathStar::new(Rng::new(2));
    game.fire(AN_X_WING, CORNER).unwrap();
    assert_eq!(game.fire(AN_X_WING, CORNER), Err(Refusal::NotReady));
}

#[test]
fn s6_each_turn_costs_a_ship_until_the_last_x_wing_is_gone() {
    for seed in 0..100 {
        let mut game = DeathStar::new(Rng::new(seed));
        let mut losses = Vec::new();
        while game.ending().is_none() {
            let ready: Vec<usize> = game.rebels().ready().collect();
            let heavy_guns_cool = game.turn() % 4 != 1;
            assert!(!heavy_guns_cool || ready.iter().all(|&ship| ship >= 4));
            for &ship in &ready {
                let lost = game.fire(ship, CORNER).unwrap().lost;
                assert_eq!(lost.is_some(), Some(&ship) == ready.last());
                losses.extend(lost.map(|ship| ship.class));
            }
            assert_eq!(game.rebels().survivors().count(), 11 - losses.len());
        }
        assert_eq!(game.ending(), Some(Ending::LastXWingLost));
        assert_eq!(usize::from(game.turn()), losses.len());
        assert_eq!(losses.last(), Some(&Class::XWing));
        assert_eq!(losses.iter().filter(|&&c| c == Class::XWing).count(), 3);
    }
}
