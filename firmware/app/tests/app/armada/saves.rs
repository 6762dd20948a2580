//! Flash contents with version 1 of Armada's state. Every later release has to open them, so add
//! to these and never change them.

use battleship_rules::Cell;
use battleship_rules::armada::{Move, Path};

use super::table::{Table, name, shot};
use crate::rig::Rig;

/// jan has placed the Carrier, with a path.
const PLACING: &str = "\
    010604737369640b576f6b77692d47554553540870617373776f7264000673657276657218686f73742e776f6b77\
    692e696e7465726e616c3a38303830047365656400046d757465036f6666056465627567036f6666010661726d61\
    6461012f01036a616e06736563726574010110393130613264656338393032356363310101010100000500010000\
    0100000000";

/// jan has composed a first turn with every kind of move.
const COMPOSING: &str = "\
    010604737369640b576f6b77692d47554553540870617373776f7264000673657276657218686f73742e776f6b77\
    692e696e7465726e616c3a38303830047365656400046d757465036f6666056465627567036f6666010661726d61\
    6461013901036a616e06736563726574010110393130613264656338393032356363310301010005000100036164\
    610100010361646102000301040201";

/// The Carrier and the Battleship have paths, and the Cruiser is damaged.
fn at_first_turn() -> Table {
    let mut table = Table::placing(&["ada"]);
    table.keys("# 6## # 6## ## ## ## #");
    let jan = &mut table.room.players[1];
    (jan.money, jan.ships[2].damage) = (20, 1);
    table
}

#[test]
fn h5_a_fleet_opens_in_its_first_format() {
    let mut table = Table::placing(&["ada"]);
    table.rig = Rig::from_flash(PLACING);
    table.rig.open("Armada");
    table.keys("#").expect("Ship 2 of 5");
    table.keys("## ## ## ## #");
    let path = Path::between(Cell::new(0, 0), Cell::new(1, 0));
    assert_eq!(table.jan().ships[0].path, path);
}

#[test]
fn h5_a_turn_opens_in_its_first_format() {
    let mut table = at_first_turn();
    table.rig = Rig::from_flash(COMPOSING);
    table.rig.open("Armada");
    table.keys("# # 2#");
    let (target, x, y) = (name("ada"), 0, 1);
    let moves = [
        shot("ada", 1, 0),
        Move::Spy { x, y, target },
        Move::Move { ship: 0 },
        Move::Halt { ship: 1 },
        Move::Heal { ship: 2, points: 1 },
    ];
    assert_eq!(table.jan().turn.as_ref().unwrap().moves, moves);
}
