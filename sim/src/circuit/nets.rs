//! Works out the level of every net from what drives it, through resistors and switches.
//!
//! A terminal is one signal of one part. Wires join terminals into nets for good. Branches join
//! nets into islands, each of which is solved on its own; supply rails belong to none.

use super::signal::{Drive, Signal};
use super::{GROUND, SUPPLY};

/// As the first terminal to ignore.
const ALL_TERMINALS: usize = usize::MAX;

/// A resistor, or a switch, between two terminals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branch {
    pub ends: [usize; 2],
    pub ohms: u32,
    pub closed: bool,
}

impl Branch {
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
    branches: Vec<usize>,
    /// Those that are closed, in order. While none is, each net stands alone.
    closed: Vec<usize>,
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
    /// Whether it has been touched since it was last solved.
    is_stale: Vec<bool>,
    island_of: Vec<usize>,
    islands: Vec<Island>,
    branches: Vec<Branch>,
    /// By branch.
    branch_islands: Vec<usize>,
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
    pub fn new(net_of: Vec<usize>, branches: Vec<Branch>) -> Self {
        let count = net_of.len();
        let is_rail = |net: &usize| [net_of[GROUND], net_of[SUPPLY]].contains(net);
        let nets_of = |branch: &Branch| branch.ends.map(|end| net_of[end]);
        let between_signals = branches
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
        let mut branch_islands = Vec::new();
        for (index, branch) in branches.iter().enumerate() {
            let nets = nets_of(branch);
            let owner = nets
                .into_iter()
                .find(|net| !is_rail(net))
                .unwrap_or(nets[0]);
            let island = &mut islands[island_of[owner]];
            island.branches.push(index);
            island.closed.extend(branch.closed.then_some(index));
            branch_islands.push(island_of[owner]);
        }
        Self {
            drives: vec![Drive::Open; count],
            signals: vec![Signal::FLOATING; count],
            trial: vec![Signal::FLOATING; count],
            is_stale: vec![false; count],
            supplied: false,
            unsolved: Vec::new(),
            shorted: Vec::new(),
            net_of,
            terminals,
            island_of,
            islands,
            branches,
            branch_islands,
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
        let pulls = |branch: &Branch, end: usize| {
            branch.ohms > 0
                && branch.ends[end] == terminal
                && self.rail(self.net_of[branch.ends[1 - end]]).is_some()
        };
        let branches = &self.islands[self.island_of[self.net_of[terminal]]].branches;
        branches
            .iter()
            .any(|&branch| pulls(&self.branches[branch], 0) || pulls(&self.branches[branch], 1))
    }

    pub fn set_supply(&mut self, on: bool) {
        self.supplied = on;
        self.is_stale.fill(true);
        self.unsolved = (0..self.islands.len()).collect();
    }

    #[inline]
    pub fn set_drive(&mut self, terminal: usize, drive: Drive) {
        if self.drives[terminal] != drive {
            self.drives[terminal] = drive;
            self.touch(terminal);
        }
    }

    /// Whether nothing but its own drive can reach a terminal.
    pub fn is_alone(&self, terminal: usize) -> bool {
        let net = self.net_of[terminal];
        !self.is_wired(terminal) && self.islands[self.island_of[net]].branches.is_empty()
    }

    /// Whether no other terminal drives a terminal's net, and no switch can.
    pub fn has_one_driver(&self, terminal: usize) -> bool {
        let net = self.net_of[terminal];
        let is_open = |&other: &usize| other == terminal || self.drives[other] == Drive::Open;
        self.terminals[net].iter().all(is_open) && self.island(net).1.all(|it| it.ohms > 0)
    }

    /// For a terminal that [is alone](Self::is_alone), and so needs no solving.
    #[inline]
    pub fn drive_alone(&mut self, terminal: usize, drive: Drive) {
        self.drives[terminal] = drive;
        self.signals[self.net_of[terminal]] = drive.into();
    }

    pub fn set_branch(&mut self, index: usize, closed: bool) {
        if std::mem::replace(&mut self.branches[index].closed, closed) != closed {
            let island = &mut self.islands[self.branch_islands[index]];
            match island.closed.binary_search(&index) {
                Ok(place) => _ = island.closed.remove(place),
                Err(place) => island.closed.insert(place, index),
            }
            (island.nets.iter()).for_each(|&net| self.is_stale[net] = true);
            self.branches[index]
                .ends
                .into_iter()
                .for_each(|end| self.touch(end));
        }
    }

    pub fn set_ohms(&mut self, index: usize, ohms: u32) {
        self.branches[index].ohms = ohms;
        self.branches[index]
            .ends
            .into_iter()
            .for_each(|end| self.touch(end));
    }

    /// The nets of this one's island, in order, and its branches.
    pub fn island(&self, net: usize) -> (&[usize], impl Iterator<Item = &Branch>) {
        let island = &self.islands[self.island_of[net]];
        (
            &island.nets,
            island.branches.iter().map(|&branch| &self.branches[branch]),
        )
    }

    pub fn is_solved(&self) -> bool {
        self.unsolved.is_empty()
    }

    /// Solves every island that was touched, and tells each terminal whose signal changed.
    pub fn solve(&mut self, mut changed: impl FnMut(usize)) {
        while let Some(island) = self.unsolved.pop() {
            let is_joined = !self.islands[island].closed.is_empty();
            if is_joined {
                self.solve_island(island, ALL_TERMINALS);
            }
            for index in 0..self.islands[island].nets.len() {
                let net = self.islands[island].nets[index];
                let signal = match std::mem::take(&mut self.is_stale[net]) {
                    _ if is_joined => self.trial[net],
                    true => self.strongest_on(net, ALL_TERMINALS),
                    false => continue,
                };
                if self.signals[net] != signal {
                    self.signals[net] = signal;
                    self.terminals[net].iter().copied().for_each(&mut changed);
                }
            }
        }
    }

    /// What a terminal would find if none from `first_ignored` on drove anything.
    pub fn signal_without(&mut self, terminal: usize, first_ignored: usize) -> Signal {
        let net = self.net_of[terminal];
        if self.islands[self.island_of[net]].closed.is_empty() {
            return self.strongest_on(net, first_ignored);
        }
        self.solve_island(self.island_of[net], first_ignored);
        self.trial[net]
    }

    /// What a terminal would find if it drove this.
    pub fn signal_with(&mut self, terminal: usize, drive: Drive) -> Signal {
        let present = std::mem::replace(&mut self.drives[terminal], drive);
        let signal = self.signal_without(terminal, ALL_TERMINALS);
        self.drives[terminal] = present;
        signal
    }

    pub fn is_solved_at(&self, terminal: usize) -> bool {
        let island = self.island_of[self.net_of[terminal]];
        !self.unsolved.contains(&island)
    }

    #[inline]
    fn touch(&mut self, terminal: usize) {
        let net = self.net_of[terminal];
        self.is_stale[net] = true;
        let island = self.island_of[net];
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

    /// The winner among a net's own terminals, up to `first_ignored`.
    #[inline(always)]
    fn strongest_on(&mut self, net: usize, first_ignored: usize) -> Signal {
        let rail = self.rail(net);
        let (mut strongest, mut shorts) = (rail.unwrap_or(Signal::FLOATING), false);
        for &terminal in &self.terminals[net] {
            let drive = &self.drives[terminal];
            if terminal < first_ignored && !matches!(drive, Drive::Open) {
                let signal = Signal::from(*drive);
                shorts |= signal.shorts(strongest);
                if rail.is_none() && signal.beats(strongest) {
                    strongest = signal;
                }
            }
        }
        if shorts {
            self.note_short(net);
        }
        strongest
    }

    fn solve_island(&mut self, island: usize, first_ignored: usize) {
        for index in 0..self.islands[island].nets.len() {
            let net = self.islands[island].nets[index];
            self.trial[net] = self.strongest_on(net, first_ignored);
        }
        // Shortest paths: every round carries each signal at least one branch further.
        let mut spreading = true;
        while std::mem::take(&mut spreading) {
            for index in 0..self.islands[island].closed.len() {
                let branch = self.branches[self.islands[island].closed[index]];
                let [a, b] = branch.ends.map(|end| self.net_of[end]);
                for (from, to) in [(a, b), (b, a)] {
                    let signal = self.rail(from).unwrap_or(self.trial[from]);
                    spreading |= self.compete(to, signal.through(branch.ohms));
                }
            }
        }
    }

    /// Lets a signal compete for a net, and tells whether it won.
    #[inline(always)]
    fn compete(&mut self, net: usize, signal: Signal) -> bool {
        let rail = self.rail(net);
        let present = rail.unwrap_or(self.trial[net]);
        if signal.shorts(present) {
            self.note_short(net);
        }
        let wins = rail.is_none() && signal.beats(present);
        if wins {
            self.trial[net] = signal;
        }
        wins
    }

    #[cold]
    fn note_short(&mut self, net: usize) {
        if self.supplied && !self.shorted.contains(&net) {
            self.shorted.push(net);
        }
    }
}
