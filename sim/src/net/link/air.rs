//! Changes to the air around a board: how well it hears, and which access points there are.

use super::Link;
use crate::radio::wifi::{AccessPoint, AccessPointSpec};
use crate::radio::{USUAL_SIGNAL, WEAKEST_SIGNAL};
use crate::time::Time;

/// What happens to an access point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AccessPointChange<'a> {
    /// It falls silent without a goodbye, and forgets its station.
    Off,
    On,
    /// It sends its station away, and asks for this from now on. Empty for an open network.
    Password(&'a str),
}

impl Link {
    pub fn is_in_range(&self) -> bool {
        !self.is_dropped && self.signal >= WEAKEST_SIGNAL
    }

    /// An access point that goes away says so first, so that the firmware need not wait to notice.
    pub fn set_in_range(&mut self, in_range: bool, now: Time) {
        if in_range {
            self.signal = USUAL_SIGNAL;
        } else if !self.is_dropped {
            self.downlink.clear();
            self.access_points
                .iter_mut()
                .for_each(AccessPoint::deauthenticate);
            self.plan(now);
        }
        self.is_dropped = !in_range;
    }

    /// In dBm.
    pub fn signal(&self) -> i8 {
        self.signal
    }

    /// Nobody is told when it gets too weak.
    pub fn set_signal(&mut self, dbm: i8) {
        self.signal = dbm;
        if dbm < WEAKEST_SIGNAL {
            self.downlink.clear();
        }
    }

    pub fn access_points(&self) -> impl Iterator<Item = &AccessPointSpec> {
        self.access_points.iter().map(|each| &each.spec)
    }

    /// Changes its copy of an access point, if it has one.
    pub fn change_access_point(
        &mut self,
        which: &AccessPointSpec,
        change: AccessPointChange,
        now: Time,
    ) {
        let Some(index) = self.access_points().position(|it| it.is_same_as(which)) else {
            return;
        };
        let access_point = &mut self.access_points[index];
        let had_client = access_point.client().is_some();
        match change {
            AccessPointChange::Off => access_point.set_on(false),
            AccessPointChange::On => access_point.set_on(true),
            AccessPointChange::Password(password) => access_point.set_password(password),
        }
        if had_client && access_point.client().is_none() {
            self.restart(None, now);
        }
        self.plan(now);
    }
}
