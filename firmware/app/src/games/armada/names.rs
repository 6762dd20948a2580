//! What Armada calls its ships and its money.

use alloc::string::String;

use crate::games::words::count;

pub(super) fn ship_name(number: usize) -> &'static str {
    const NAMES: [&str; 5] = ["Carrier", "Battleship", "Cruiser", "Submarine", "Destroyer"];
    NAMES.get(number).unwrap_or(&"Ship")
}

pub(super) fn janbucks(money: u32) -> String {
    count(money, "JanBuck", "JanBucks")
}
