//! Wires between boards.
//!
//! An edge takes [`DELAY`] to cross. So a board may run that far beyond the earliest time at which
//! another could make one. That is the other's next event while it sleeps, the end of its loop while
//! it waits in one, and otherwise its next access to a register, up to which its core has run ahead.

use std::collections::VecDeque;

use super::silence::Silence;
use crate::board::{Board, BoardSpec, PartError};
use crate::circuit::{Drive, GROUND, SUPPLY, group};
use crate::time::Time;

/// About what the pads and the GPIO matrix take.
const DELAY: Time = Time(25_000);

/// A pin of a part in a board's diagram, or of the board itself.
#[derive(Clone, Debug, PartialEq)]
pub struct WireEnd {
    pub board: usize,
    pub part: String,
    pub pin: String,
}

/// One board's place on a shared net.
#[derive(Clone)]
struct Endpoint {
    member: usize,
    pin: usize,
    /// The endpoints of a net have the same number.
    net: usize,
    /// What has arrived from each other endpoint.
    received: Vec<(usize, Drive)>,
}

#[derive(Clone)]
struct Edge {
    at: Time,
    from: usize,
    to: usize,
    drive: Drive,
}

#[derive(Clone)]
struct WiredBoard {
    board: usize,
    /// In the order of time and sender.
    arriving: VecDeque<Edge>,
    silence: Silence,
}

#[derive(Clone, Default)]
pub struct Wires {
    members: Vec<WiredBoard>,
    endpoints: Vec<Endpoint>,
}

fn place<T>(items: &mut Vec<T>, is_it: impl Fn(&T) -> bool, new: T) -> usize {
    items.iter().position(is_it).unwrap_or_else(|| {
        items.push(new);
        items.len() - 1
    })
}

impl WiredBoard {
    fn next_arrival(&self) -> Time {
        self.arriving.front().map_or(Time::NEVER, |edge| edge.at)
    }
}

impl Wires {
    /// Adds an external pin to the boards' circuits for each end.
    pub fn new(boards: &mut [BoardSpec], wires: &[[WireEnd; 2]]) -> Result<Self, PartError> {
        let (mut joined, mut pairs) = (Self::default(), Vec::new());
        for [from, to] in wires {
            let ends = [
                (from.board, terminal(boards, from)?),
                (to.board, terminal(boards, to)?),
            ];
            let is_on = |rail: usize| {
                ends.iter().all(|&(board, terminal)| {
                    let net_of = &boards[board].diagram.netlist.net_of;
                    net_of[terminal] == net_of[rail]
                })
            };
            // All boards have one ground anyway, and each has a supply of its own.
            if !is_on(GROUND) && !is_on(SUPPLY) {
                pairs.push(ends.map(|(board, terminal)| {
                    joined.add_endpoint(
                        board,
                        boards[board].diagram.netlist.external_pin_at(terminal),
                    )
                }));
            }
        }
        let nets = group(joined.endpoints.len(), pairs);
        for (endpoint, net) in joined.endpoints.iter_mut().zip(nets) {
            endpoint.net = net;
        }
        Ok(joined)
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn joins(&self, board: usize) -> bool {
        self.members.iter().any(|member| member.board == board)
    }

    /// Runs the wired boards to `end`, or to a console byte of `watch`, and then returns its time.
    /// They also stop when one halts, or waits for packets.
    pub fn run(
        &mut self,
        boards: &mut [Box<Board>],
        end: Time,
        watch: Option<usize>,
    ) -> Option<Time> {
        for index in 0..self.members.len() {
            // The caller may have done anything to it.
            self.members[index].silence.end();
            let board = &mut boards[self.members[index].board];
            self.send_edges(index, board, board.now());
        }
        let watched = (self.members.iter()).position(|member| Some(member.board) == watch);
        loop {
            let times =
                self.members.iter().zip(0..).map(|(member, index)| {
                    (boards[member.board].now(), Some(index) != watched, index)
                });
            let (_, _, last) = times.min().filter(|&(now, ..)| now < end)?;
            let others = (self.members.iter().zip(0..)).filter(|&(_, index)| index != last);
            let limits = others.map(|(other, index)| {
                let board = &boards[other.board];
                let quiet = other.silence.until(board).min(other.next_arrival());
                // The caller acts on all boards at a console byte, so none may be past that.
                quiet.max(board.now())
                    + if Some(index) == watched {
                        Time::ZERO
                    } else {
                        DELAY
                    }
            });
            let limit = limits.fold(end, Time::min);
            let number = self.members[last].board;
            let printed_at =
                self.take_turn(last, &mut boards[number], limit, watched == Some(last));
            if printed_at.is_some() || is_stopped(&boards[number]) {
                return printed_at;
            }
            if (limit..end).contains(&boards[number].now()) {
                self.members[last].silence.renew(&mut boards[number], end);
            }
        }
    }

    fn add_endpoint(&mut self, board: usize, pin: usize) -> usize {
        let new = WiredBoard {
            board,
            arriving: VecDeque::new(),
            silence: Silence::default(),
        };
        let member = place(&mut self.members, |known| known.board == board, new);
        let new = Endpoint {
            member,
            pin,
            net: 0,
            received: Vec::new(),
        };
        place(
            &mut self.endpoints,
            |known| (known.member, known.pin) == (member, pin),
            new,
        )
    }

    /// Ends early at an edge, which the others may answer. What is due at the instant at which it
    /// ends is left for the next turn, when all edges of that instant are known.
    fn take_turn(
        &mut self,
        index: usize,
        board: &mut Board,
        limit: Time,
        is_watched: bool,
    ) -> Option<Time> {
        while board.now() < limit && !is_stopped(board) {
            let (now, member) = (board.now(), &mut self.members[index]);
            while let Some(edge) = member.arriving.pop_front_if(|edge| edge.at <= now) {
                member.silence.end();
                let Endpoint { pin, received, .. } = &mut self.endpoints[edge.to];
                received.retain(|(from, _)| *from != edge.from);
                received.push((edge.from, edge.drive));
                board.drive_external(
                    *pin,
                    Drive::strongest(received.iter().map(|(_, drive)| *drive)),
                );
            }
            let printed = board.act(limit.min(member.next_arrival())) && is_watched;
            if self.send_edges(index, board, now) || printed {
                return printed.then_some(now);
            }
        }
        None
    }

    /// Tells whether there were any. The others have been promised that none is before `earliest`.
    fn send_edges(&mut self, member: usize, board: &mut Board, earliest: Time) -> bool {
        let changes = board.take_drive_changes();
        let has_any = changes.len() > 0;
        for change in changes {
            let (at, endpoints) = (
                change.at.max(earliest) + DELAY,
                self.endpoints.iter().enumerate(),
            );
            let is_sender = |(_, endpoint): &(usize, &Endpoint)| {
                (endpoint.member, endpoint.pin) == (member, change.pin)
            };
            let (from, sender) = endpoints
                .clone()
                .find(is_sender)
                .expect("each pin has its endpoint");
            for (to, endpoint) in
                endpoints.filter(|&(to, endpoint)| to != from && endpoint.net == sender.net)
            {
                let queue = &mut self.members[endpoint.member].arriving;
                let sender = |edge: &Edge| self.endpoints[edge.from].member;
                let place = queue.partition_point(|edge| (edge.at, sender(edge)) <= (at, member));
                queue.insert(
                    place,
                    Edge {
                        at,
                        from,
                        to,
                        drive: change.drive,
                    },
                );
            }
        }
        has_any
    }
}

fn is_stopped(board: &Board) -> bool {
    board.halted_at().is_some() || board.waits_for_packets()
}

fn terminal(
    boards: &[BoardSpec],
    WireEnd { board, part, pin }: &WireEnd,
) -> Result<usize, PartError> {
    let diagram = boards.get(*board).map(|spec| &spec.diagram);
    let diagram = diagram.filter(|diagram| diagram.parts().iter().any(|info| info.id == *part));
    let diagram = diagram.ok_or_else(|| PartError::NoSuchPart(part.clone()))?;
    diagram.terminal(part, pin).ok_or_else(|| PartError::Lacks {
        part: part.clone(),
        what: format!("pin `{pin}`"),
    })
}
