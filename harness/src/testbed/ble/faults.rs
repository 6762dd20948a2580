//! What keeps Bluetooth packets from a board.

use super::Ble;
use crate::diagnostics::{Diagnostic, Outcome, Problem};
use crate::testbed::{Board, Kind, Result, SHARES, check_signal};

impl Board<'_> {
    /// Takes the board out of the range of all Bluetooth devices. Bringing it back also ends its
    /// other Bluetooth faults.
    #[track_caller]
    pub fn set_bluetooth(&mut self, on: bool) -> Result {
        self.operation.call(Kind::Other, |operation| {
            operation.bluetooth().map(|board| match on {
                true => board.clear_ble_faults(),
                false => board.set_ble_signal(i8::MIN),
            })
        })
    }

    /// Sets the strength of the Bluetooth packets that the board sends and receives. Below -95 dBm
    /// it is out of range.
    #[track_caller]
    pub fn set_bluetooth_signal(&mut self, dbm: i8) -> Result {
        self.operation.call(Kind::Other, |operation| {
            let dbm = check_signal(dbm.into())?;
            operation.bluetooth().map(|it| it.set_ble_signal(dbm))
        })
    }

    /// The board misses this share of the Bluetooth packets that it listens for, from 0 to 1.
    #[track_caller]
    pub fn set_bluetooth_loss(&mut self, share: f64) -> Result {
        self.operation.call(Kind::Other, |operation| {
            if !SHARES.contains(&share) {
                return Err(Diagnostic::new("a share is from 0 to 1").into());
            }
            operation.bluetooth().map(|it| it.set_ble_loss(share))
        })
    }

    /// The board misses so many of the next Bluetooth packets that it listens for.
    #[track_caller]
    pub fn miss_bluetooth_packets(&mut self, count: u32) -> Result {
        self.operation.call(Kind::Other, |operation| {
            operation.bluetooth().map(|it| it.miss_ble_packets(count))
        })
    }
}

impl Ble<'_> {
    /// Nothing can be absent for a test that cannot hear.
    pub(super) fn require_reception(&mut self) -> Outcome {
        if !self.operation.bluetooth()?.is_ble_cut_off() {
            return Ok(());
        }
        Problem::new("the test cannot hear the board: a `bluetooth` fault takes all packets")
            .inconclusive()
    }
}
