//! Works out the level of every net from what drives it, through resistors and switches.
//!
//! A terminal is one signal of one part. Wires join terminals into nets for good. Links join nets
//! into islands, each of which is solved on its own; supply rails belong to none.

use super::signal::{Drive, Signal};
use super::{GROUND, SUPPLY};

/// A resistor, or a switch, between two terminals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub ends: [usize; 2],
    pub ohms: u32,
    pub closed: bool,
}

impl Link {
    pub fn resistor(a: usize, b: usize, ohms: u32) -> Self {
        Self {
            ends: [a, b],
            ohms,
            closed: true,
        }
    }
}

#[derive(Clone, Debug, Default)]
struct Island {
    nets: Vec<usize>,
    links: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Nets {
    /// By terminal. A net has the number of one of its terminals.
    net_of: Vec<usize>,
    drives: Vec<Drive>,
    /// By net.
    terminals: Vec<Vec<usize>>,
    signals: Vec<Signal>,
    trial: Vec<Signal>,
    island_of: Vec<usize>,
    islands: Vec<Island>,
    links: Vec<Link>,
    supplied: bool,
    unsolved: Vec<usize>,
    /// Nets on which two outputs have fought, for the owner to take.
    pub shorted: Vec<usize>,
}

/// Numbers items so that those joined by `pairs` share the number of the lowest among them.
pub fn group(count: usize, pairs: impl IntoIterator<Item = [usize; 2]>) -> Vec<usize> {
    fn root(parents: &mut [usize], mut item: usize) -> usize {
        while parents[item] != item {
            parents[item] = parents[parents[item]];
            item = parents[item];
        }
        item
    }
    let mut parents: Vec<usize> = (0..count).collect();
    for pair in pairs {
        let [a, b] = pair.map(|item| root(&mut parents, item));
        parents[a.max(b)] = a.min(b);
    }
    (0..count).map(|item| root(&mut parents, item)).collect()
}

impl Nets {
    pub fn new(net_of: Vec<usize>, links: Vec<Link>) -> Self {
        let count = net_of.len();
        let is_rail = |net: &usize| [net_of[GROUND], net_of[SUPPLY]].contains(net);
        let nets_of = |link: &Link| link.ends.map(|end| net_of[end]);
        let between_signals = links
            .iter()
            .map(nets_of)
            .filter(|nets| !nets.iter().any(is_rail));
        let island_of = group(count, between_signals);

        let mut terminals = vec![Vec::new(); count];
        let mut islands = vec![Island::default(); count];
        for (terminal, &net) in net_of.iter().enumerate() {
            terminals[net].push(terminal);
            if net == terminal {
                islands[island_of[net]].nets.push(net);
            }
        }
        for (index, link) in links.iter().enumerate() {
            let nets = nets_of(link);
            let owner = nets
                .into_iter()
                .find(|net| !is_rail(net))
                .unwrap_or(nets[0]);
            islands[island_of[owner]].links.push(index);
        }
        Self {
            drives: vec![Drive::Open; count],
            signals: vec![Signal::FLOATING; count],
            trial: vec![Signal::FLOATING; count],
            supplied: false,
            unsolved: Vec::new(),
            shorted: Vec::new(),
            net_of,
            terminals,
            island_of,
            islands,
            links,
        }
    }

    pub fn net_of(&self, terminal: usize) -> usize {
        self.net_of[terminal]
    }

    pub fn terminals(&self, net: usize) -> &[usize] {
        &self.terminals[net]
    }

    /// Whether anything else is on a terminal's net.
    pub fn is_wired(&self, terminal: usize) -> bool {
        self.terminals[self.net_of[terminal]].len() > 1
    }

    pub fn signal(&self, terminal: usize) -> Signal {
        self.signals[self.net_of[terminal]]
    }

    pub fn drive_of(&self, terminal: usize) -> Drive {
        self.drives[terminal]
    }

    /// Whether a terminal is only one end of a resistor to a rail, which no driver notices.
    pub fn is_pull_resistor(&self, terminal: usize) -> bool {
        let pulls = |link: &Link, end: usize| {
            link.ohms > 0
                && link.ends[end] == terminal
                && self.rail(self.net_of[link.ends[1 - end]]).is_some()
        };
        let links = &self.islands[self.island_of[self.net_of[terminal]]].links;
        links
            .iter()
            .any(|&link| pulls(&self.links[link], 0) || pulls(&self.links[link], 1))
    }

    pub fn set_supply(&mut self, on: bool) {
        self.supplied = on;
        self.unsolved = (0..self.islands.len()).collect();
    }

    #[inline]
    pub fn set_drive(&mut self, terminal: usize, drive: Drive) {
        if self.drives[terminal] != drive {
            self.drives[terminal] = drive;
            self.touch(terminal);
        }
    }

    pub fn set_link(&mut self, index: usize, closed: bool) {
        if std::mem::replace(&mut self.links[index].closed, closed) != closed {
            self.links[index]
                .ends
                .into_iter()
                .for_each(|end| self.touch(end));
        }
    }

    pub fn set_ohms(&mut self, index: usize, ohms: u32) {
        self.links[index].ohms = ohms;
        self.links[index]
            .ends
            .into_iter()
            .for_each(|end| self.touch(end));
    }

    /// The nets of this one's island, in order, and its links.
    pub fn island(&self, net: usize) -> (&[usize], impl Iterator<Item = &Link>) {
        let island = &self.islands[self.island_of[net]];
        (
            &island.nets,
            island.links.iter().map(|&link| &self.links[link]),
        )
    }

    pub fn is_solved(&self) -> bool {
        self.unsolved.is_empty()
    }

    /// Solves every island that was touched, and tells each terminal whose signal changed.
    pub fn solve(&mut self, mut changed: impl FnMut(usize)) {
        while let Some(island) = self.unsolved.pop() {
            self.solve_island(island);
            for &net in &self.islands[island].nets {
                if std::mem::replace(&mut self.signals[net], self.trial[net]) != self.trial[net] {
                    self.terminals[net].iter().copied().for_each(&mut changed);
                }
            }
        }
    }

    /// What a terminal would find if none from `first_ignored` on drove anything.
    pub fn signal_without(&mut self, terminal: usize, first_ignored: usize) -> Signal {
        let (net, ignored) = (self.net_of[terminal], self.drives.split_off(first_ignored));
        self.drives.resize(self.net_of.len(), Drive::Open);
        self.solve_island(self.island_of[net]);
        self.drives[first_ignored..].copy_from_slice(&ignored);
        self.trial[net]
    }

    fn touch(&mut self, terminal: usize) {
        let island = self.island_of[self.net_of[terminal]];
        if !self.unsolved.contains(&island) {
            self.unsolved.push(island);
        }
    }

    pub fn rail(&self, net: usize) -> Option<Signal> {
        match net {
            _ if net == self.net_of[GROUND] => Some(Signal::rail(false)),
            _ if net == self.net_of[SUPPLY] => Some(Signal::rail(self.supplied)),
            _ => None,
        }
    }

    fn solve_island(&mut self, island: usize) {
        for index in 0..self.islands[island].nets.len() {
            let net = self.islands[island].nets[index];
            self.trial[net] = self.rail(net).unwrap_or(Signal::FLOATING);
            for index in 0..self.terminals[net].len() {
                let drive = &self.drives[self.terminals[net][index]];
                if !matches!(drive, Drive::Open) {
                    self.offer(net, (*drive).into());
                }
            }
        }
        // Shortest paths: every round carries each signal at least one link further.
        let mut spreading = true;
        while std::mem::take(&mut spreading) {
            for index in 0..self.islands[island].links.len() {
                let link = &self.links[self.islands[island].links[index]];
                if !link.closed {
                    continue;
                }
                let link = *link;
                let [a, b] = link.ends.map(|end| self.net_of[end]);
                for (from, to) in [(a, b), (b, a)] {
                    let signal = self.rail(from).unwrap_or(self.trial[from]);
                    spreading |= self.offer(to, signal.through(link.ohms));
                }
            }
        }
    }

    /// Lets a signal compete for a net, and tells whether it won.
    #[inline(always)]
    fn offer(&mut self, net: usize, signal: Signal) -> bool {
        let rail = self.rail(net);
        let present = rail.unwrap_or(self.trial[net]);
        if self.supplied && signal.shorts(present) && !self.shorted.contains(&net) {
            self.shorted.push(net);
        }
        let wins = rail.is_none() && signal.beats(present);
        if wins {
            self.trial[net] = signal;
        }
        wins
    }
}
