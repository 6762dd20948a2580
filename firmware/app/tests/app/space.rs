//! Space's screens.

use battleship_rules::space::{Battle, DeathStar, Point, Setup, Side};
use battleship_rules::{Player, Rng};

use crate::rig::Rig;
use crate::solo::{SEED, open, route};

/// From a shot to the player's next turn.
const ROUND_MS: u64 = 1400;

/// The keys that take the cursor from one point to another.
fn aim(from: Point, to: Point) -> String {
    let layers = usize::from((to.layer + 8 - from.layer) % 8);
    "3".repeat(layers) + &route(from.cell, to.cell)
}

/// A battle as the Empire, with a fleet placed at random, and the same battle by the rules alone.
fn battle() -> (Rig, Battle) {
    let mut rig = open("Space");
    rig.keys("# # #");
    let mut setup = Setup::new(Side::Empire);
    setup.fill(&mut Rng::new(SEED).keyed(b"own fleet"));
    (rig, Battle::new(setup, Rng::new(SEED)))
}

#[test]
fn s1_each_field_has_its_own_layer_selector() {
    let mut rig = open("Space");
    rig.picture("space-opening");
    rig.keys("8# #").expect("11 of 11 placed").keys("#");
    rig.expect("Rebels (you)").expect("10 ships left");
    let halves = |rig: &mut Rig, key| {
        let mut top = rig.keys(key).pixels();
        (top.split_off(240 * 160), top)
    };
    let (own, enemy) = halves(&mut rig, "");
    let after_3 = halves(&mut rig, "3");
    assert!(after_3.0 == own && after_3.1 != enemy);
    let after_9 = halves(&mut rig, "1 9");
    assert!(after_9.0 != own && after_9.1 == enemy);
}

#[test]
fn s2_ships_are_moved_turned_and_refused_by_hand() {
    let mut rig = open("Space");
    rig.keys("# 6#").expect("Star Destroyer 3x4");
    rig.keys("5 666666")
        .expect("Star Destroyer 4x3")
        .expect("A5 layer 1");
    rig.keys("# 666").expect("overlaps another");
    rig.keys("#").expect("1 of 10 placed");
    rig.keys("444#")
        .expect("Dreadnought 1x3")
        .expect("A3 layer 1");
    rig.keys("O n N o").expect("Dreadnought 3x1");
    rig.expect("A3 layer 2");
}

#[test]
fn s2_each_ship_appears_in_a_gap_while_its_layer_has_one() {
    let mut rig = open("Space");
    rig.keys("# 6#").keys("##########").expect("Fleet ready");
    // The Mon Calamari in the middle and two ships in column 7 leave no room for a Marauder.
    let mut rig = open("Space");
    rig.keys("8# 6# 6688# 666666# 666666 888# #");
    rig.expect("Marauder 3x3").expect("overlaps another");
}

#[test]
fn h2_star_undoes_the_last_placing_and_then_goes_back() {
    let mut rig = open("Space");
    rig.keys("# 6# ## 0").expect("Fleet ready");
    rig.keys("*").expect("2 of 10 placed");
    rig.keys("*").expect("1 of 10 placed");
    rig.keys("* *").expect("Pick a side");
    rig.power_cycle().open("Space").expect("Pick a side");
}

#[test]
fn h2_star_goes_back_to_the_ship_and_a_held_ok_to_the_layer_first() {
    let (mut rig, _) = battle();
    rig.keys("# *").expect("Pick a ship").expect("10 ready");
    rig.keys("o O").expect("Pick a layer");
    rig.keys("O").expect("Pick a ship");
}

#[test]
fn h5_a_fleet_placed_at_random_survives_a_power_cut() {
    let mut rig = open("Space");
    rig.keys("8# #").power_cycle().open("Space");
    rig.expect("Rebels: 11 of 11 placed");
}

#[test]
fn s4_a_ship_that_rests_cannot_be_picked() {
    let (mut rig, _) = battle();
    rig.keys("# 666 888 33").picture("space-aiming");
    rig.keys("#").wait(ROUND_MS).expect("Interdictor");
    rig.keys("4").expect("rests 7 turns");
    rig.keys("#").expect("Pick a ship").picture("space-resting");
}

#[test]
fn s5_destroying_every_ship_wins() {
    let (mut rig, mut battle) = battle();
    let mut cursor = Point::default();
    for ship in battle.field(Player::Computer).ships().to_vec() {
        for target in ship.place.cells().map(|cell| Point::on(ship.layer, cell)) {
            if battle
                .field(Player::Computer)
                .chart()
                .struck
                .contains(target)
            {
                continue;
            }
            let gunner = battle.field(Player::Human).ready().next().unwrap();
            battle.fire(gunner, target).unwrap();
            _ = battle.computer_moves();
            rig.keys(&format!("#{}#", aim(cursor, target)))
                .wait(ROUND_MS);
            cursor = target;
        }
        rig.picture(&format!("space-{}", ship.class.name()));
    }
    rig.expect("Victory").keys("#").expect("You win!");
    rig.picture("space-won");
    rig.keys("#").expect("Pick a side");
}

#[test]
fn s6_an_x_wing_destroys_the_station() {
    let centre = DeathStar::new(Rng::new(SEED)).centre();
    let mut rig = open("Space");
    rig.keys("88# #").keys(&aim(Point::default(), centre));
    rig.keys("#").wait(400).expect("8 hits").expect("Nebulon-B");
    rig.picture("space-hunt");
    rig.keys("44").expect("X-wing").keys("##").wait(400);
    rig.expect("Victory").keys("#").picture("space-station");
}

#[test]
fn s6_the_station_answers_the_last_shot_of_a_turn() {
    let mut rig = open("Space");
    rig.keys("88#");
    for _ in 0..11 {
        rig.keys("##").wait(400);
    }
    rig.expect("The Death Star fires").expect("You lost a ship");
    rig.picture("space-loss");
    rig.keys("#").expect("Turn 2").expect("destroyed");
}
