//! Keep-alive, wills and the end of sessions.

use std::time::Duration;

use super::{Broker, Id};
use crate::packet::{Violation, property, reason};

/// Of those that are due together, the first kind goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Timer<'a> {
    Silence(Id),
    Will(&'a str),
    SessionEnd(&'a str),
}

impl Broker {
    /// When [`advance`](Self::advance) next has something to do.
    pub fn next_timer(&self) -> Option<Duration> {
        self.first_timer().map(|(at, _)| at)
    }

    /// Moves the clock forward. Each timer on the way acts at its own time.
    pub fn advance(&mut self, now: Duration) {
        while let Some(at) = self.next_timer().filter(|at| *at <= now) {
            self.now = self.now.max(at);
            self.run_timers();
            self.flush();
        }
        self.now = self.now.max(now);
    }

    fn first_timer(&self) -> Option<(Duration, Timer<'_>)> {
        let silences =
            (self.connections.iter()).map(|(id, it)| (it.deadline(), Timer::Silence(*id)));
        let sessions = self.sessions.iter().flat_map(|(client, it)| {
            [
                (it.will_at(), Timer::Will(client)),
                (it.ends_at(), Timer::SessionEnd(client)),
            ]
        });
        (silences
            .chain(sessions)
            .filter_map(|(at, timer)| Some((at?, timer))))
        .min()
    }

    pub(super) fn run_timers(&mut self) {
        while let Some((_, timer)) = self.first_timer().filter(|(at, _)| *at <= self.now) {
            match timer {
                Timer::Silence(id) => {
                    let why = "it was silent for too long";
                    self.expel(id, Violation::new(reason::KEEP_ALIVE_TIMEOUT, why));
                }
                Timer::Will(client) => self.publish_will(client.to_owned()),
                Timer::SessionEnd(client) => {
                    let client = client.to_owned();
                    self.sessions.remove(&client);
                }
            }
        }
    }

    fn publish_will(&mut self, client: String) {
        let Some(mut will) = self.sessions.get_mut(&client).and_then(|it| it.will.take()) else {
            return;
        };
        will.properties.take_number(property::WILL_DELAY);
        let topic = will.topic.clone();
        let line = match self.publish(&client, will) {
            Ok(()) => format!("the will of {client:?} was published on {topic:?}"),
            Err(Violation { why, .. }) => format!("the will of {client:?} was dropped: {why}"),
        };
        self.log(line);
    }
}
