//! Records a test, for its report and its video.
//!
//! It only looks, at the instants where the boards have stopped anyway, and asks nothing
//! of a physical unit. So a run is the same with it and without.

mod bluetooth;
mod board;
mod film;
mod meter;
mod mismatch;
mod mqtt;
mod server;
mod timeline;
mod websocket;

use std::time::Duration;

use board::BoardSampler;
pub use board::LIT;
pub use film::Film;
pub use mismatch::Mismatch;
use mqtt::MessageSampler;
use server::ServerSampler;
use shakedown_sim::Exchange;
use timeline::Begun;
pub use timeline::{Moment, Record, Timeline, What, micros};
use websocket::WebSocketSampler;

use super::{BoardConfig, Testbed};
use crate::devices::{Entry, Event, EventKind, Rig};
use crate::diagnostics::printable;
use crate::diagnostics::secrets::Secrets;
pub use crate::services::server::Message;
use crate::services::server::{HttpReply, Request, Server};

/// The least time between two looks within a step.
const PAUSE: Duration = Duration::from_millis(10);
/// The server is looked at after each request, and this often for what is not HTTP.
const SERVER_PAUSE: Duration = Duration::from_millis(500);
/// An exchange whose request no board has told of by then never will be.
const EXCHANGE_LIFE: Duration = Duration::from_secs(1);
pub const HERTZ: &str = "hertz";

/// How much a look matters, from least to most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Look {
    Passing,
    BetweenSteps,
    /// At a failure, or at the end.
    Last,
}

pub struct Trace {
    pub timeline: Timeline,
    samplers: Vec<BoardSampler>,
    /// One for each service.
    server_samplers: Vec<ServerSampler>,
    message_sampler: MessageSampler,
    websocket_sampler: WebSocketSampler,
    /// With the server, until the event of each one's request comes.
    exchanges: Vec<Exchange>,
    /// What the next failure is about.
    pub mismatch: Option<Mismatch>,
    looked_at: Duration,
    followed_at: Duration,
}

/// A recording between two steps, which a scenario that begins alike can carry on.
pub struct SavedTrace {
    timeline: Timeline,
    samplers: Vec<BoardSampler>,
    looked_at: Duration,
}

impl Trace {
    pub fn new(boards: &[BoardConfig], rig: &mut Rig, services: &[Server]) -> Self {
        for monitor in &mut rig.monitors {
            monitor.passive = Some(Vec::new());
        }
        let boards = boards.iter().enumerate();
        Self {
            timeline: Timeline::default(),
            samplers: boards
                .map(|(at, board)| BoardSampler::new(at, board.parts()))
                .collect(),
            server_samplers: services
                .iter()
                .map(|it| ServerSampler::new(it, services))
                .collect(),
            message_sampler: MessageSampler::default(),
            websocket_sampler: WebSocketSampler::default(),
            exchanges: Vec::new(),
            mismatch: None,
            looked_at: Duration::ZERO,
            followed_at: Duration::ZERO,
        }
    }

    pub fn save(&self) -> SavedTrace {
        SavedTrace {
            timeline: self.timeline.clone(),
            samplers: self.samplers.clone(),
            looked_at: self.looked_at,
        }
    }

    /// `services` have been through the same as the saved recording's, so their output so far is known.
    pub fn restore(&mut self, saved: &SavedTrace, services: &[Server]) {
        (self.timeline, self.samplers) = (saved.timeline.clone(), saved.samplers.clone());
        (self.looked_at, self.followed_at) = (saved.looked_at, saved.looked_at);
        for (sampler, server) in self.server_samplers.iter_mut().zip(services) {
            sampler.new_lines(server, false);
        }
    }

    /// So that the server can be killed or started as if nobody watched.
    pub fn close_databases(&mut self) {
        (self.server_samplers.iter_mut()).for_each(ServerSampler::let_go);
    }

    pub fn note_own_request(
        &mut self,
        now: Duration,
        request: &Request,
        reply: Option<&HttpReply>,
    ) {
        let (method, path) = (request.method.clone(), request.path.clone());
        let mut head = format!("{method} {path}");
        head.extend(
            (request.headers_with(&[]).iter()).map(|(name, value)| format!("\n{name}: {value}")),
        );
        let message = |head, body| Box::new(Message::new(head, body));
        let what = What::Request {
            method,
            path,
            status: reply.map(|reply| reply.status),
            request: Some(message(head, request.body())),
            reply: reply.map(|reply| message(reply.head(), reply.body.as_bytes())),
        };
        self.note(now, None, what);
    }

    pub fn note(&mut self, now: Duration, board: Option<usize>, what: What) {
        if !matches!(what, What::Output { .. }) {
            (self.server_samplers.iter_mut()).for_each(|it| it.was_asked = true);
        }
        self.timeline.add(now, board, what);
    }

    pub fn overhear(&mut self, exchange: &Exchange, secrets: &Secrets) {
        if let Some(stream) = exchange.stream() {
            let (place, piece) = ((stream, exchange.at()), exchange.messages());
            return (self.websocket_sampler).hear(place, piece, secrets, &mut self.timeline);
        }
        (self.exchanges).retain(|old| old.at() + EXCHANGE_LIFE > exchange.at());
        self.exchanges.push(exchange.clone());
    }

    /// Boards that ask at one instant are served in their order, and are heard in it.
    fn messages(&mut self, at: Duration, line: &str) -> [Option<Box<Message>>; 2] {
        let is_it = |it: &Exchange| it.at() == at && it.messages()[0].starts_with(line.as_bytes());
        let Some(index) = self.exchanges.iter().position(is_it) else {
            return [None, None];
        };
        let exchange = self.exchanges.remove(index);
        exchange
            .messages()
            .map(|bytes| Message::read(bytes).map(Box::new))
    }

    /// Takes in what the monitors have logged, which the caller is about to clear.
    pub fn listen(&mut self, rig: &mut Rig, services: &[Server]) {
        let mut asked_at = None;
        for (board, monitor) in rig.monitors.iter_mut().enumerate() {
            for (at, entry) in &monitor.log {
                let what = match entry {
                    Entry::Console(text) => What::Console {
                        text: printable(text.as_bytes()),
                    },
                    Entry::Part(text) => What::Part { text: text.clone() },
                    Entry::Reset(text) => What::Reset { text: text.clone() },
                    Entry::Warning(text) => What::Warning { text: text.clone() },
                    _ => continue,
                };
                self.timeline.add(*at, Some(board), what);
            }
            let events = monitor.passive.iter_mut().flat_map(|all| all.drain(..));
            asked_at = asked_at.max(self.hear(board, events));
        }
        if let Some(at) = asked_at {
            self.follow(services, at, Look::Passing);
        }
        self.look(rig, services, Look::Passing);
    }

    /// Returns the time of the last request.
    fn hear(&mut self, board: usize, events: impl Iterator<Item = Event>) -> Option<Duration> {
        let mut asked_at = None;
        for Event { at, kind } in events {
            let what = match kind {
                EventKind::Tone { part, hertz } => What::Output {
                    part,
                    name: HERTZ,
                    value: hertz.unwrap_or(0.0),
                },
                EventKind::Request {
                    method,
                    path,
                    status,
                } => {
                    asked_at = Some(at);
                    let [request, reply] = self.messages(at, &format!("{method} {path}"));
                    What::Request {
                        method,
                        path,
                        status,
                        request,
                        reply,
                    }
                }
                EventKind::MqttMessage(message) => self.message_sampler.hear(message),
                _ => continue,
            };
            self.note(at, Some(board), what);
        }
        asked_at
    }

    fn look(&mut self, rig: &mut Rig, services: &[Server], look: Look) {
        let now = rig.now();
        (self.message_sampler).look(services, now, &mut self.timeline);
        if look == Look::Passing && now < self.looked_at + PAUSE {
            return;
        }
        self.looked_at = now;
        for (board, sampler) in self.samplers.iter_mut().enumerate() {
            sampler.look(rig.device(board), now, look, &mut self.timeline);
        }
        let is_due = look > Look::Passing || now >= self.followed_at + SERVER_PAUSE;
        if is_due {
            self.follow(services, now, look);
        }
    }

    fn follow(&mut self, services: &[Server], at: Duration, look: Look) {
        self.followed_at = self.followed_at.max(at);
        for (sampler, server) in self.server_samplers.iter_mut().zip(services) {
            sampler.look(server, self.followed_at, look, &mut self.timeline);
        }
    }
}

impl Testbed {
    fn looked_at_trace(&mut self, look: Look) -> Option<&mut Trace> {
        let trace = self.trace.as_mut()?;
        trace.look(&mut self.rig, &self.services, look);
        Some(trace)
    }

    /// `number` is the client's own for the step, and `rounds` are those of the loops around it.
    pub(crate) fn trace_step(&mut self, number: usize, rounds: &[usize]) {
        let at = micros(self.now());
        if let Some(trace) = self.looked_at_trace(Look::BetweenSteps) {
            let rounds = rounds.to_vec();
            trace.timeline.begin(Begun { at, number, rounds });
        }
    }

    pub(crate) fn trace_failure(&mut self) {
        let now = self.now();
        if let Some(trace) = self.looked_at_trace(Look::Last) {
            let failure = (trace.timeline.moment(now), trace.mismatch.take());
            trace.timeline.failures.push(failure);
        }
    }

    pub(crate) fn end_trace(&mut self) -> Option<Timeline> {
        self.looked_at_trace(Look::Last);
        let mut timeline = self.trace.take()?.timeline;
        // Each board's records come in order, but one board's after another's. A step's message
        // is known only once it has been passed on.
        timeline.records.sort_by_key(|record| {
            let is_cause = matches!(
                record.what,
                What::Mqtt {
                    way: mqtt::Way::FromStep,
                    ..
                }
            );
            (record.moment.step, record.moment.at, !is_cause)
        });
        Some(timeline)
    }
}
