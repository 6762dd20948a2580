//! The rules of Space's battle of two fleets.

use battleship_rules::fleet::Misfit;
use battleship_rules::space::{
    Battle, Blast, Class, Point, Refusal, Report, Setup, Ship, Side, Volume,
};
use battleship_rules::{Player, Rng, Size};

fn battle(side: Side, seed: u64) -> Battle {
    Battle::new(Setup::new(side), Rng::new(seed))
}

fn points(volume: Volume) -> Vec<Point> {
    Point::all().filter(|&p| volume.contains(p)).collect()
}

fn hull(ships: &[Ship]) -> Volume {
    let volumes = ships.iter().map(Ship::volume);
    volumes.fold(Volume::default(), Volume::union)
}

/// The player fires the lightest ready gun at `target`, or passes; then the computer moves.
fn round(battle: &mut Battle, target: Point) -> Option<Report> {
    match battle.field(Player::Human).ready().last() {
        Some(ship) => drop(battle.fire(ship, target).unwrap()),
        None => battle.pass().unwrap(),
    }
    battle.computer_moves().ok().flatten()
}

/// The computer's shots in a game in which the player never hurts it.
fn lose(battle: &mut Battle) -> Vec<Report> {
    let ships = hull(battle.field(Player::Computer).ships());
    let clear = |&p: &Point| Blast::Triple.at(p).intersection(ships).is_empty();
    let void = Point::all().find(clear).unwrap();
    let mut shots = Vec::new();
    while battle.winner().is_none() {
        shots.push(round(battle, void).unwrap());
        assert!(shots.len() < 120, "the computer is wasting its shots");
    }
    shots
}

#[test]
fn s1_the_computer_takes_the_other_side_in_a_field_of_512_cells() {
    assert_eq!(Point::all().count(), 512);
    for (own, enemy) in [(Side::Empire, Side::Rebels), (Side::Rebels, Side::Empire)] {
        let battle = battle(own, 0);
        assert_eq!(battle.field(Player::Human).side(), own);
        assert_eq!(battle.field(Player::Computer).side(), enemy);
    }
}

#[test]
fn s2_each_side_has_its_ships() {
    let table = |side: Side| -> Vec<String> {
        let row = |ships: &[Class]| {
            let (class, Size { width, height }) = (ships[0], ships[0].size());
            let (name, edge, rest) = (class.name(), class.blast().edge(), class.cool_down());
            format!("{} {name} {width}x{height} {edge} {rest}", ships.len())
        };
        side.fleet().chunk_by(|a, b| a == b).map(row).collect()
    };
    let empire = [
        "1 Star Destroyer 3x4 3 7",
        "1 Interdictor 2x3 2 3",
        "2 Dreadnought 1x3 2 3",
        "1 Broadside 3x2 1 0",
        "1 Tartan Cruiser 1x2 1 0",
        "1 TIE Advanced 1x1 1 0",
        "3 TIE Fighter 1x1 1 0",
    ];
    let rebels = [
        "1 Mon Calamari 3x4 2 3",
        "3 Nebulon-B 1x3 2 3",
        "2 Marauder 3x3 1 0",
        "1 Corellian Corvette 1x2 1 0",
        "1 Millennium Falcon 1x1 1 0",
        "3 X-wing 1x1 1 0",
    ];
    assert_eq!(table(Side::Empire), empire);
    assert_eq!(table(Side::Rebels), rebels);
}

#[test]
fn s2_a_ship_stays_inside_the_field_and_off_the_others() {
    let mut setup = Setup::new(Side::Empire);
    let mut place = |x, y, layer, turned| setup.place(Point::new(x, y, layer), turned);
    assert_eq!(place(0, 5, 0, false), Err(Misfit::OffBoard));
    assert_eq!(place(0, 0, 8, false), Err(Misfit::OffBoard));
    assert_eq!(place(0, 5, 0, true), Ok(()));
    assert_eq!(place(3, 4, 0, false), Err(Misfit::Overlap));
    assert_eq!(place(3, 4, 1, false), Ok(()));
    assert_eq!(setup.ships()[0].place.size, Size::new(4, 3));
}

#[test]
fn s2_random_fleets_neither_overlap_nor_stick_out() {
    for seed in 0..300 {
        let battle = battle(Side::Empire, seed);
        assert_eq!(hull(battle.field(Player::Human).ships()).len(), 36);
        assert_eq!(hull(battle.field(Player::Computer).ships()).len(), 45);
    }
}

#[test]
fn s3_blasts_are_cubes_cut_off_at_the_edge() {
    let reaches = [
        (Blast::Single, 0..=0),
        (Blast::Double, 0..=1),
        (Blast::Triple, -1..=1),
    ];
    for (blast, reach) in reaches {
        for target in Point::all() {
            let within = |a: u8, b: u8| reach.contains(&(i16::from(a) - i16::from(b)));
            let expected = Point::all().filter(|p| {
                within(p.cell.x, target.cell.x)
                    && within(p.cell.y, target.cell.y)
                    && within(p.layer, target.layer)
            });
            assert!(expected.eq(points(blast.at(target))), "{target:?}");
        }
    }
}

#[test]
fn s3_a_cell_may_be_shot_again_but_not_one_outside_the_field() {
    let mut battle = battle(Side::Rebels, 1);
    let target = points(battle.field(Player::Computer).ships()[0].volume())[0];
    assert_eq!(
        battle.fire(10, Point::new(0, 0, 8)),
        Err(Refusal::OutsideField)
    );
    assert_eq!(battle.fire(11, target), Err(Refusal::NotReady));
    assert_eq!(battle.fire(10, target).unwrap().hits, 1);
    assert_eq!(battle.fire(9, target), Err(Refusal::OutOfTurn));
    battle.computer_moves().unwrap();
    assert_eq!(battle.fire(9, target).unwrap().hits, 0);
}

#[test]
fn s4_a_ship_sits_out_its_cool_down() {
    for (ship, turns) in [(0, 7), (1, 3), (4, 0)] {
        let mut battle = battle(Side::Empire, 2);
        battle.fire(ship, Point::default()).unwrap();
        battle.computer_moves().unwrap();
        for _ in 0..turns {
            assert_eq!(battle.fire(ship, Point::default()), Err(Refusal::NotReady));
            round(&mut battle, Point::default());
        }
        assert_eq!(battle.field(Player::Human).ships()[ship].cooling, 0);
    }
}

#[test]
fn s4_a_side_passes_only_when_no_ship_is_ready() {
    let mut battle = battle(Side::Empire, 3);
    assert_eq!(battle.pass(), Err(Refusal::MustFire));
    // Leave the computer nothing but its Mon Calamari, which fires every fourth turn.
    for target in points(hull(&battle.field(Player::Computer).ships()[1..])) {
        round(&mut battle, target);
    }
    let spent = points(battle.field(Player::Computer).ships()[10].volume())[0];
    let shots = (0..8).filter_map(|_| round(&mut battle, spent));
    assert_eq!(shots.count(), 2);
}

#[test]
fn s5_a_ship_is_destroyed_with_its_last_cell_and_the_last_ship_decides() {
    let mut battle = battle(Side::Empire, 4);
    for ship in battle.field(Player::Computer).ships().to_vec() {
        let cells = points(ship.volume());
        for (index, &target) in cells.iter().enumerate() {
            assert_eq!(battle.winner(), None);
            let gunner = battle.field(Player::Human).ready().last().unwrap();
            let destroyed = battle.fire(gunner, target).unwrap().destroyed;
            let expected = (index + 1 == cells.len()).then_some(ship.class);
            assert_eq!(destroyed, expected.as_slice());
            let _ = battle.computer_moves();
        }
    }
    assert_eq!(battle.winner(), Some(Player::Human));
    assert_eq!(battle.computer_moves(), Err(Refusal::GameOver));
}

#[test]
fn s5_the_computer_wins_by_the_same_rules() {
    for (side, seed) in [Side::Empire, Side::Rebels].into_iter().cycle().zip(0..12) {
        let mut battle = battle(side, seed);
        let shots = lose(&mut battle);
        assert_eq!(battle.winner(), Some(Player::Computer));
        let hits: usize = shots.iter().map(|shot| usize::from(shot.hits)).sum();
        assert_eq!(hits, hull(battle.field(Player::Human).ships()).len());
        for &class in side.other().fleet() {
            let owned = side.other().fleet().iter().filter(|&&c| c == class).count();
            for turns in shots.windows(usize::from(class.cool_down()) + 1) {
                assert!(turns.iter().filter(|s| s.gunner == class).count() <= owned);
            }
        }
    }
}

#[test]
fn s5_the_computer_does_not_look_at_hidden_ships() {
    for seed in 0..6 {
        let [one, other] = [100, 200].map(|fleet| {
            let mut setup = Setup::new(Side::Rebels);
            setup.fill(&mut Rng::new(fleet + seed));
            lose(&mut Battle::new(setup, Rng::new(seed)))
        });
        // Until a shot finds something, the two fleets look alike from outside.
        for (a, b) in one.iter().zip(&other) {
            assert_eq!((a.gunner, a.target), (b.gunner, b.target), "seed {seed}");
            if a.hits + b.hits > 0 {
                break;
            }
        }
    }
}

#[test]
fn h5_a_restored_battle_goes_on_as_the_original_does() {
    let mut battle = battle(Side::Rebels, 5);
    round(&mut battle, Point::new(3, 3, 3));
    let saved = serde_json::to_string(&battle).unwrap();
    let mut restored: Battle = serde_json::from_str(&saved).unwrap();
    assert_eq!(lose(&mut restored), lose(&mut battle));
}

#[test]
fn s4_a_player_whose_ships_all_rest_passes_and_they_cool() {
    // One of the few battles in which the light ships are all lost before the last heavy one.
    let mut setup = Setup::new(Side::Empire);
    setup.fill(&mut Rng::new(417).keyed(b"own fleet"));
    let mut battle = Battle::new(setup, Rng::new(417));
    while let Some(ship) = { battle.field(Player::Human).ready().next() } {
        battle.fire(ship, Point::default()).unwrap();
        battle.computer_moves().unwrap();
    }
    let rests = |battle: &Battle| -> Vec<u8> {
        let survivors = battle.field(Player::Human).survivors();
        survivors.map(|ship| ship.cooling).collect()
    };
    let expected: Vec<u8> = rests(&battle).iter().map(|turns| turns - 1).collect();
    assert_eq!(battle.pass(), Ok(()));
    assert_eq!(rests(&battle), expected);
    assert_eq!(battle.turn(), Player::Computer);
}
