//! The test's own devices. They hear the board that they are beside, and each other.

use std::any::Any;

use dyn_clone::DynClone;
use shakedown_ble::air::{Device, Packet};

use super::{Air, Flight, Source};
use crate::time::Time;

/// A device beside a board. No other of that board gets its number, even when it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BleDeviceId(usize);

trait AnyDevice: Device + DynClone + Any + Send + Sync {}

impl<D: Device + Clone + Any + Send + Sync> AnyDevice for D {}

dyn_clone::clone_trait_object!(AnyDevice);

#[derive(Clone, Default)]
pub struct Devices {
    all: Vec<(BleDeviceId, Box<dyn AnyDevice>)>,
    added: usize,
    /// What was due before this time is due at it.
    clock: Time,
}

impl Devices {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    fn due(device: &dyn AnyDevice) -> Time {
        device.next_event().map_or(Time::NEVER, Time::from)
    }

    pub fn next_event(&self) -> Time {
        let events = self.all.iter().map(|(_, device)| Self::due(&**device));
        events.fold(Time::NEVER, Time::min).max(self.clock)
    }

    /// Updates one that is due.
    pub fn update(&mut self, now: Time) -> Option<(BleDeviceId, Packet)> {
        self.clock = now;
        let (id, device) = (self.all.iter_mut()).find(|(_, it)| Self::due(&**it) <= now)?;
        Some((*id, device.update(now.into())?))
    }

    pub fn receive(&mut self, flight: &Flight) {
        self.clock = self.clock.max(flight.end);
        for (id, device) in &mut self.all {
            if flight.source != Source::Device(*id) {
                device.receive(flight.start.into(), &flight.packet, flight.signal);
            }
        }
    }
}

impl Air {
    pub fn add_device(
        &mut self,
        now: Time,
        device: impl Device + Clone + Any + Send + Sync,
    ) -> BleDeviceId {
        let id = BleDeviceId(self.devices.added);
        self.devices.added += 1;
        self.devices.all.push((id, Box::new(device)));
        self.look_again(now);
        id
    }

    pub fn remove_device(&mut self, id: BleDeviceId) {
        self.devices.all.retain(|(other, _)| *other != id);
        self.plan();
    }

    pub fn devices<D: Any>(&self) -> impl Iterator<Item = (BleDeviceId, &D)> {
        let all = self.devices.all.iter();
        all.filter_map(|(id, device)| Some((*id, (&**device as &dyn Any).downcast_ref()?)))
    }

    pub fn device_mut<D: Any>(&mut self, now: Time, id: BleDeviceId) -> Option<&mut D> {
        self.look_again(now);
        let (_, device) = (self.devices.all.iter_mut()).find(|(other, _)| *other == id)?;
        (&mut **device as &mut dyn Any).downcast_mut()
    }

    /// A device may be about to change. Its time is in whole nanoseconds.
    fn look_again(&mut self, now: Time) {
        let now = Time::nanos(now.ticks(Time::nanos(1)));
        self.devices.clock = self.devices.clock.max(now);
        self.next_event = self.next_event.min(now);
    }
}
