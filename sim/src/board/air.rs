//! What a test can do with a board's Wi-Fi.

use super::Board;
use crate::net::{AccessPointChange, Phone};
use crate::radio::wifi::AccessPointSpec;

impl Board {
    /// Takes the access point away from this board, or brings it back with its usual signal.
    pub fn set_wifi(&mut self, in_range: bool) {
        let now = self.now();
        self.outside.link.set_in_range(in_range, now);
    }

    /// The strength of all that it receives. Below [`WEAKEST_SIGNAL`](crate::WEAKEST_SIGNAL), no
    /// frame passes either way.
    pub fn set_signal(&mut self, dbm: i8) {
        self.outside.link.set_signal(dbm);
    }

    /// Those of its diagram, or else the one that every board has.
    pub fn access_points(&self) -> Vec<AccessPointSpec> {
        self.outside.link.access_points().cloned().collect()
    }

    /// Each board has its own copy of an access point. One that has none is left as it is.
    pub fn change_access_point(&mut self, which: &AccessPointSpec, change: AccessPointChange) {
        let now = self.now();
        self.outside.link.change_access_point(which, change, now);
    }

    /// Switches all of them on.
    pub fn restore_access_points(&mut self) {
        for which in self.access_points() {
            self.change_access_point(&which, AccessPointChange::On);
        }
    }

    pub fn phone(&mut self) -> Phone<'_> {
        let now = self.now();
        self.outside.link.phone(now)
    }
}
