//! Jacks: the terminals at which wires leave for other boards.
//!
//! Each side tells the other what it would put on the net by itself. If it told what is on the net,
//! the two would hold each other low for ever.

use super::{Circuit, Drive, Netlist};
use crate::time::Time;

/// From this time on, the board puts this on a jack's net.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offer {
    pub at: Time,
    pub jack: usize,
    pub drive: Drive,
}

#[derive(Clone, Debug, Default)]
pub struct Jacks {
    /// They are the last terminals, from this one.
    first: usize,
    offered: Vec<Drive>,
    changes: Vec<Offer>,
}

impl Jacks {
    pub fn of(netlist: &Netlist) -> Self {
        Self {
            first: netlist.net_of.len() - netlist.jacks,
            offered: vec![Drive::Open; netlist.jacks],
            changes: Vec::new(),
        }
    }

    pub fn has(&self, terminal: usize) -> bool {
        terminal >= self.first
    }
}

impl Netlist {
    /// The number of the jack on a terminal's net, which is added if there is none.
    pub fn jack_at(&mut self, terminal: usize) -> usize {
        let (net, first) = (self.net_of[terminal], self.net_of.len() - self.jacks);
        let known = self.net_of[first..].iter().position(|&other| other == net);
        known.unwrap_or_else(|| {
            self.net_of.push(net);
            self.names = [&self.names[..], &["another board".to_owned()]]
                .concat()
                .into();
            self.jacks += 1;
            self.jacks - 1
        })
    }
}

impl Circuit {
    pub fn drive_jack(&mut self, now: Time, jack: usize, drive: Drive) {
        self.nets.set_drive(self.jacks.first + jack, drive);
        self.settle(now);
    }

    /// What has changed since the last call, in order.
    pub fn take_offers(&mut self) -> Vec<Offer> {
        std::mem::take(&mut self.jacks.changes)
    }

    pub(super) fn watch_jacks(&mut self, at: Time) {
        let Jacks {
            first,
            offered,
            changes,
        } = &mut self.jacks;
        for (jack, offered) in offered.iter_mut().enumerate() {
            let drive = self.nets.signal_without(*first + jack, *first).into();
            if std::mem::replace(offered, drive) != drive {
                changes.push(Offer { at, jack, drive });
            }
        }
    }
}
