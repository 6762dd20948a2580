//! What a test can do with the Bluetooth LE around a board.

use shakedown_ble::air::Device;

use super::Board;
use super::soc::with_soc;
use crate::radio::ble::{Air, BleDeviceId, BlePacket};
use crate::time::Time;

impl Board {
    /// Puts a device beside this board, on its clock. It hears the board's chip and the board's
    /// other devices, but no other board. It stays through resets and power cuts.
    pub fn add_ble_device(
        &mut self,
        device: impl Device + Clone + Send + Sync + 'static,
    ) -> BleDeviceId {
        self.outside.air.add_device(self.now(), device)
    }

    pub fn remove_ble_device(&mut self, id: BleDeviceId) {
        self.outside.air.remove_device(id);
    }

    /// `None` if it has been removed, or is of another type.
    pub fn ble_device<D: Device + 'static>(&self, id: BleDeviceId) -> Option<&D> {
        self.ble_devices()
            .find_map(|(other, device)| (other == id).then_some(device))
    }

    /// All of this type, in the order in which they were added.
    pub fn ble_devices<D: Device + 'static>(&self) -> impl Iterator<Item = (BleDeviceId, &D)> {
        self.outside.air.devices()
    }

    pub fn ble_device_mut<D: Device + 'static>(&mut self, id: BleDeviceId) -> Option<&mut D> {
        self.outside.air.device_mut(self.now(), id)
    }

    /// The strength of the packets that the chip sends and receives. Below
    /// [`WEAKEST_SIGNAL`](crate::WEAKEST_SIGNAL), none passes either way.
    pub fn set_ble_signal(&mut self, dbm: i8) {
        self.outside.air.faults.signal = dbm;
    }

    /// The chip misses so many of the next packets that it listens for.
    pub fn miss_ble_packets(&mut self, count: u32) {
        self.outside.air.faults.to_miss = count;
    }

    /// The chip misses this share of the packets that it listens for, chosen by the seed.
    pub fn set_ble_loss(&mut self, share: f64) {
        self.outside.air.faults.loss = share;
    }

    /// Undoes the three above.
    pub fn clear_ble_faults(&mut self) {
        self.outside.air.faults.clear();
    }

    /// Whether those faults leave no packet that the chip could answer.
    pub fn is_ble_cut_off(&self) -> bool {
        let faults = &self.outside.air.faults;
        faults.signal < crate::WEAKEST_SIGNAL || faults.loss >= 1.0
    }

    /// From now on, keeps the packets around the board until they are taken.
    pub fn keep_ble_packets(&mut self) {
        self.outside.air.log.for_report.get_or_insert_default();
    }

    /// Those that have ended since the last call, in the order of their ends.
    pub fn take_ble_packets(&mut self) -> Vec<BlePacket> {
        let now = self.now().into();
        let Some(kept) = &mut self.outside.air.log.for_report else {
            return Vec::new();
        };
        kept.sort_by_key(BlePacket::end);
        let ended = kept.partition_point(|packet| packet.end() <= now);
        kept.drain(..ended).collect()
    }

    pub(crate) fn air(&mut self) -> &mut Air {
        &mut self.outside.air
    }

    pub(crate) fn air_ref(&self) -> &Air {
        &self.outside.air
    }

    /// Whether it cannot go on before it has learnt what the other boards have sent.
    pub(crate) fn waits_for_packets(&self) -> bool {
        self.now() >= self.outside.air.known_until()
    }

    pub(super) fn advance_air(&mut self, now: Time) {
        if let Some(outcome) = self.outside.air.advance(now) {
            with_soc!(&mut self.soc, soc => soc.end_window(&outcome, &mut self.outside));
        }
    }
}
