//! External pins: the terminals at which wires leave for other boards.
//!
//! Each side tells the other what it would put on the net by itself. If it told what is on the net,
//! the two would hold each other low for ever.

use super::{Circuit, Drive, Netlist};
use crate::time::Time;

/// From this time on, the board puts this on an external pin's net.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DriveChange {
    pub at: Time,
    pub pin: usize,
    pub drive: Drive,
}

#[derive(Clone, Debug, Default)]
pub struct ExternalPins {
    /// They are the last terminals, from this one.
    first: usize,
    driven: Vec<Drive>,
    changes: Vec<DriveChange>,
}

impl ExternalPins {
    pub fn of(netlist: &Netlist) -> Self {
        Self {
            first: netlist.net_of.len() - netlist.external_pins,
            driven: vec![Drive::Open; netlist.external_pins],
            changes: Vec::new(),
        }
    }

    pub fn has(&self, terminal: usize) -> bool {
        terminal >= self.first
    }
}

impl Netlist {
    /// The number of the external pin on a terminal's net, which is added if there is none.
    pub fn external_pin_at(&mut self, terminal: usize) -> usize {
        let (net, first) = (
            self.net_of[terminal],
            self.net_of.len() - self.external_pins,
        );
        let known = self.net_of[first..].iter().position(|&other| other == net);
        known.unwrap_or_else(|| {
            self.net_of.push(net);
            self.names = [&self.names[..], &["another board".to_owned()]]
                .concat()
                .into();
            self.external_pins += 1;
            self.external_pins - 1
        })
    }
}

impl Circuit {
    pub fn drive_external(&mut self, now: Time, pin: usize, drive: Drive) {
        self.nets.set_drive(self.external.first + pin, drive);
        self.settle(now);
    }

    /// What has changed since the last call, in order.
    pub fn take_drive_changes(&mut self) -> impl ExactSizeIterator<Item = DriveChange> {
        self.external.changes.drain(..)
    }

    pub fn has_drive_changes(&self) -> bool {
        !self.external.changes.is_empty()
    }

    pub(super) fn watch_external_pins(&mut self, at: Time) {
        let ExternalPins {
            first,
            driven,
            changes,
        } = &mut self.external;
        for (pin, driven) in driven.iter_mut().enumerate() {
            let drive = self.nets.signal_without(*first + pin, *first).into();
            if std::mem::replace(driven, drive) != drive {
                changes.push(DriveChange { at, pin, drive });
            }
        }
    }
}
