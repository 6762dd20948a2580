//! All that a server has been through. Its state cannot be saved, but a new one can go through the
//! same.

use std::sync::Arc;
use std::time::Duration;

use shakedown_sim::Exchange;

use super::{HttpReply, Request, Server};
use crate::diagnostics::{Outcome, printable};

/// Beyond this many bytes, a history is given up.
const MAX_SIZE: usize = 64 << 20;

pub(super) enum Event {
    FromBoard(Exchange),
    /// With its virtual time, and the reply unless there was none.
    FromStep(Request, Duration, Option<HttpReply>),
    Killed,
    Started(Duration),
}

#[derive(Clone, Default)]
pub struct History {
    events: Vec<Arc<Event>>,
    size: usize,
    /// Whether something happened that cannot be repeated.
    has_gaps: bool,
    /// Of events, kept or not.
    count: usize,
}

impl History {
    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    /// `None` if they were too many to keep.
    pub(super) fn events(&self) -> Option<impl Iterator<Item = &Event>> {
        (!self.has_gaps).then(|| self.events.iter().map(|event| &**event))
    }

    pub(super) fn add(&mut self, event: Event) {
        self.count += 1;
        self.size += size_of::<Event>()
            + match &event {
                Event::FromBoard(exchange) => exchange.size(),
                Event::FromStep(request, _, reply) => {
                    request.body().len() + reply.as_ref().map_or(0, |it| it.body.len())
                }
                _ => 0,
            };
        if self.has_gaps || self.size > MAX_SIZE {
            return self.give_up();
        }
        self.events.push(Arc::new(event));
    }

    fn give_up(&mut self) {
        (self.events, self.has_gaps) = (Vec::new(), true);
    }
}

impl Server {
    /// Notes a request that a board has made to this server.
    pub fn note_exchange(&mut self, exchange: Exchange) {
        // Nothing searches or repeats a broker's traffic, which may go on for days.
        if self.config.is_mqtt {
            self.history.give_up();
        }
        self.history.add(Event::FromBoard(exchange));
    }

    pub fn history(&self) -> Option<History> {
        (!self.history.has_gaps && self.messages() == 0).then(|| self.history.clone())
    }

    /// How often it has been asked, killed or started.
    pub fn traffic(&self) -> usize {
        self.history.count + self.messages()
    }

    /// How many it has passed on as a broker. They are in no history.
    fn messages(&self) -> usize {
        self.mqtt.as_ref().map_or(0, |it| it.count() as usize)
    }

    /// Takes a new server through `history`. If it replies otherwise, says to which request.
    pub fn replay(&mut self, history: &History) -> Outcome<Result<(), String>> {
        for event in &history.events {
            let differing = match &**event {
                Event::FromBoard(exchange) => {
                    exchange.replay(self.address(), &self.route_options()).err()
                }
                Event::FromStep(request, now, reply) => {
                    (self.ask(request, *now).ok().as_ref().map(HttpReply::gist)
                        != reply.as_ref().map(HttpReply::gist))
                    .then(|| format!("{} {}", request.method, request.path))
                }
                Event::Killed => {
                    self.kill();
                    None
                }
                Event::Started(now) => self.start(*now).map(|()| None)?,
            };
            if let Some(request) = differing {
                self.shared.cancel.check()?;
                let request = printable(request.as_bytes());
                return Ok(Err(format!(
                    "a new server replied otherwise to `{request}` than the first"
                )));
            }
        }
        self.history = history.clone();
        Ok(Ok(()))
    }
}
