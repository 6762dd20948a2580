//! What shares a net with each pad, which tells the chip where single edges matter.

use super::{Circuit, MAX_PADS, PadSet};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Connectivity {
    /// The pads that have anything else on their net.
    pub wired: PadSet,
    /// Those that have another pad or board, or a part that cannot take a [burst](super::Burst).
    pub watched: PadSet,
    /// Those that a button or a switch can reach.
    pub contacts: PadSet,
    /// The pads that the serial monitor hears and talks to, where the diagram wires it.
    pub monitor: [Option<usize>; 2],
}

impl Circuit {
    /// The id of a button or a switch that is wired to a pad, also through a resistor.
    pub fn contact_on(&self, pad: usize) -> Option<&str> {
        let (_, branches) = self.nets.island(self.nets.net_of(pad));
        let contacts = branches.filter(|branch| branch.ohms == 0);
        let mut parts = contacts.filter_map(|it| Some(&self.parts[self.owners[it.ends[0]]?]));
        Some(&parts.find(|it| !it.part.controls().is_empty())?.id)
    }

    pub fn connectivity(&self) -> Connectivity {
        let watches = |&terminal: &usize| match self.owners[terminal] {
            Some(part) => {
                self.parts[part].part.serial_port().is_none()
                    && !self.nets.is_pull_resistor(terminal)
            }
            None => terminal < MAX_PADS || self.external.has(terminal),
        };
        let mut connectivity = Connectivity {
            contacts: self.contact_pads,
            ..Connectivity::default()
        };
        for pad in 0..self.pads {
            let terminals = self.nets.terminals(self.nets.net_of(pad));
            let mut others = terminals.iter().filter(|&&other| other != pad);
            connectivity.wired.set(pad, terminals.len() > 1);
            connectivity.watched.set(pad, others.any(watches));
        }
        connectivity
    }
}
