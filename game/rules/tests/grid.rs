//! The geometry and the chance that all five games share.

use battleship_rules::fleet::{self, Misfit, Spacing};
use battleship_rules::{Cell, CellSet, Direction, Placement, Rng, Size};

const BOARD: Size = Size::square(10);

#[test]
fn the_stream_is_splitmix64() {
    let mut rng = Rng::new(0);
    assert_eq!(rng.next_u64(), 0xe220_a839_7b1d_cdaf);
    assert_eq!(rng.next_u64(), 0x6e78_9e6a_a1b9_65f4);
    assert_eq!(Rng::new(0).below(256), 0xe2);
}

#[test]
fn keyed_streams_depend_on_seed_and_label() {
    let keyed = |seed, label: &str| Rng::new(seed).keyed(label.as_bytes());
    assert_eq!(keyed(1, "jan"), keyed(1, "jan"));
    assert_ne!(keyed(1, "jan"), keyed(2, "jan"));
    assert_ne!(keyed(1, "jan"), keyed(1, "naj"));
}

#[test]
fn overlapping_and_touching_agree_with_the_cells() {
    let board = Size::square(5);
    let shapes = [Size::new(1, 1), Size::new(3, 1), Size::new(2, 3)];
    let ships = shapes
        .into_iter()
        .flat_map(|shape| fleet::placements(shape, board));
    for a in ships.clone() {
        for b in ships.clone() {
            let overlap = a.cells().any(|cell| b.contains(cell));
            let beside = a
                .cells()
                .flat_map(|c| c.neighbours(board))
                .any(|c| b.contains(c));
            assert_eq!(a.overlaps(b), overlap, "{a:?} {b:?}");
            assert_eq!(a.touches(b), overlap || beside, "{a:?} {b:?}");
        }
    }
}

#[test]
fn a_ship_must_lie_wholly_on_the_board() {
    let check = |x, y| {
        let ship = Placement::straight(Cell::new(x, y), 5, Direction::Across);
        fleet::check(ship, &[], BOARD, Spacing::MayTouch)
    };
    assert_eq!(check(5, 9), Ok(()));
    assert_eq!(check(6, 9), Err(Misfit::OffBoard));
    assert_eq!(check(255, 255), Err(Misfit::OffBoard));
}

#[test]
fn random_fleets_are_legal_even_on_a_crowded_board() {
    let (board, shapes) = (Size::square(5), [Size::new(3, 1); 4]);
    for seed in 0..200 {
        let ships = fleet::random(&mut Rng::new(seed), board, &shapes, Spacing::Apart);
        assert_eq!(ships.len(), shapes.len());
        for (i, &ship) in ships.iter().enumerate() {
            assert_eq!(
                fleet::check(ship, &ships[..i], board, Spacing::Apart),
                Ok(())
            );
        }
    }
}

#[test]
fn a_cell_set_holds_each_cell_once() {
    let mut set = CellSet::new();
    assert!(BOARD.cells().all(|cell| set.insert(cell)));
    assert!(!set.insert(Cell::new(9, 9)));
    assert!(!set.contains(Cell::new(10, 0)));
    assert_eq!(set.len(), 100);
    assert!(set.iter().eq(BOARD.cells()));
}
