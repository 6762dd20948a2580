//! Messages of the test's own, and checks of what a broker has passed on.

mod message;
mod pattern;

use std::sync::Arc;
use std::time::Duration;

pub use message::MqttMessage;
pub use pattern::MqttPattern;
use shakedown_mqtt::topic;

use super::Service;
use crate::diagnostics::{Outcome, Problem, Reason, Stop, printable};
use crate::input::{duration, limits};
use crate::services::Purpose;
use crate::services::mqtt::{Client, Inbox, Seen};
use crate::testbed::operation::Poll;
use crate::testbed::payload::show_payload;
use crate::testbed::{Kind, Operation, Result};

const PAUSE: Duration = Duration::from_millis(50);
const SHOWN_MESSAGES: u64 = 10;

impl Service<'_> {
    /// Publishes a message, and returns once the broker has passed it on.
    #[track_caller]
    pub fn mqtt_publish(&mut self, message: &MqttMessage) -> Result {
        self.operation.call(Kind::Other, |operation| {
            message.check()?;
            let client = operation.mqtt_client(&message.topic)?;
            operation.require_running_broker()?;
            operation.testbed.rig.note_input_to_all();
            operation.testbed.rig.secrets.overhear(&message.payload);
            // A built-in broker must know the time first.
            operation.settle()?;
            if let Err(fault) = client.publish(message.to_packet()) {
                return Err(operation.server(Purpose::Mqtt)?.blame(&fault));
            }
            operation.settle()?;
            // It must meet the faults that there are now, and not those of the next step.
            operation.advance(operation.now(), false)
        })
    }

    /// Waits for such a message, after the last match. The test's own messages do not count.
    #[track_caller]
    pub fn wait_mqtt(&mut self, pattern: impl Into<MqttPattern>) -> Result<MqttMessage> {
        self.operation.call(Kind::Wait, |operation| {
            let mut search = Search::new(operation, pattern.into(), false)?;
            let (missing, mut found) = (
                Problem::new(format!("no message came {}", search.pattern)),
                None,
            );
            let waited = operation.wait_for_server(Poll::Every(PAUSE), |operation| {
                found = search.look(operation)?;
                found
                    .as_ref()
                    .map_or_else(|| missing.clone().unmet(), |_| Ok(()))
            });
            match (waited, found) {
                (Ok(()), Some((number, message))) => {
                    (search.client).with_inbox(operation.now(), |it| it.matched = number + 1);
                    Ok(message)
                }
                (Ok(()), None) => missing.unmet(),
                (Err(Stop::Unmet(problem)), _) => search.explain(operation, problem)?.unmet(),
                (Err(stop), _) => Err(stop),
            }
        })
    }

    /// No such message has come after the last match, other than the test's own. A time-out is the
    /// time for which to go on watching.
    #[track_caller]
    pub fn expect_no_mqtt(&mut self, pattern: impl Into<MqttPattern>) -> Result {
        self.operation.call(Kind::Expect, |operation| {
            let mut search = Search::new(operation, pattern.into(), true)?;
            let end = operation.now() + operation.own_timeout();
            loop {
                if let Some((_, it)) = search.look(operation)? {
                    let problem = Problem::new(format!("a message came {}", search.pattern));
                    let problem = problem.with("the message", summary(&it.topic, &it.payload));
                    return search.add_messages(operation, problem).unmet();
                }
                match end.saturating_sub(operation.now()) {
                    Duration::ZERO => return search.require_full_view(operation),
                    left => operation.pass(left.min(PAUSE))?,
                }
            }
        })
    }
}

impl Operation<'_> {
    /// The test's client, if it sees the messages that match `filter`.
    fn mqtt_client(&mut self, filter: &str) -> Outcome<Arc<Client>> {
        let server = self.server(Purpose::Mqtt)?;
        server.config.mqtt.check_visible(filter)?;
        (server.mqtt.clone()).ok_or_else(|| server.blame("has no client of the test's"))
    }

    fn require_running_broker(&mut self) -> Outcome {
        let server = self.server(Purpose::Mqtt)?;
        let killed = Problem::new(format!("{} has been killed", server.config.title()));
        server
            .is_started()
            .then_some(())
            .map_or_else(|| killed.inconclusive(), Ok)
    }
}

/// Looks at each message once, as they come.
struct Search {
    client: Arc<Client>,
    pattern: MqttPattern,
    is_forbidden: bool,
    /// The number of the next message to look at.
    next: u64,
    /// How many were dropped before that.
    missed: u64,
    /// The last message on the topic, and how it differs.
    nearest: Option<String>,
    /// A message on the topic that could not be compared.
    unreadable: Option<String>,
}

impl Search {
    fn new(operation: &mut Operation, pattern: MqttPattern, is_forbidden: bool) -> Outcome<Self> {
        pattern.check()?;
        let client = operation.mqtt_client(&pattern.filter)?;
        if pattern.retain.is_some() && !client.knows_retain() {
            let why = "the broker lacks MQTT 5, and so does not tell which messages are retained";
            return Err(Stop::Failed(Problem::new(why)));
        }
        Ok(Self {
            next: client.with_inbox(operation.now(), |it| it.matched),
            client,
            pattern,
            is_forbidden,
            missed: 0,
            nearest: None,
            unreadable: None,
        })
    }

    /// The next match, with its number.
    fn look(&mut self, operation: &mut Operation) -> Outcome<Option<(u64, MqttMessage)>> {
        if let Err(fault) = self.client.catch_up() {
            return Err(operation.server(Purpose::Mqtt)?.blame(&fault));
        }
        Ok((self.client.clone()).with_inbox(operation.now(), |inbox| self.find(inbox)))
    }

    fn find(&mut self, inbox: &Inbox) -> Option<(u64, MqttMessage)> {
        self.missed += inbox.first().saturating_sub(self.next);
        let start = std::mem::replace(&mut self.next, inbox.end());
        for (
            number,
            Seen {
                message, is_own, ..
            },
        ) in inbox.since(start)
        {
            if *is_own || !topic::matches(&self.pattern.filter, &message.topic) {
                continue;
            }
            let Some(difference) = self.pattern.difference(message, self.is_forbidden) else {
                // A wait may look again before it takes the match.
                self.next = number;
                return Some((number, MqttMessage::from_packet(message)));
            };
            self.nearest = Some(format!(
                "{}\n{difference}\n",
                summary(&message.topic, &message.payload)
            ));
            if self.pattern.payload.cannot_read(&message.payload) {
                self.unreadable.clone_from(&self.nearest);
            }
        }
        None
    }

    fn dropped(&self) -> Option<String> {
        let (count, limit) = (self.missed, limits::MQTT_MESSAGES);
        (count > 0).then(|| {
            format!("{count} older messages were dropped unseen, past the limit of {limit}")
        })
    }

    /// A topic on which a board has published, and on which nothing has ever reached the test.
    fn hidden_topic(&self, operation: &Operation) -> Option<String> {
        let (testbed, now) = (&*operation.testbed, operation.now());
        let clients = || testbed.services.iter().flat_map(|it| &it.mqtt);
        let published = testbed.rig.monitors.iter().flat_map(|it| &it.published);
        let mut wanted = published.filter(|it| topic::matches(&self.pattern.filter, it));
        let hidden =
            wanted.find(|name| clients().all(|it| it.with_inbox(now, |it| it.has_never_had(name))));
        hidden.map(|it| {
            let name = printable(it.as_bytes());
            format!("a board has published on {name}, but the test has never got a message there")
        })
    }

    /// That nothing was found counts only if everything could be seen.
    fn require_full_view(&self, operation: &mut Operation) -> Outcome {
        operation.require_running_broker()?;
        let may_hide = !operation.server(Purpose::Mqtt)?.config.is_builtin;
        let problem = if let Some(why) = self.dropped() {
            return Err(Stop::Failed(Problem::new(format!(
                "not all messages can be searched: {why}"
            ))));
        } else if let Some(message) = &self.unreadable {
            Problem::new("a message on this topic has broken JSON").with("the message", message)
        } else if let Some(why) = may_hide.then(|| self.hidden_topic(operation)).flatten() {
            let help =
                "the broker must let the board write this topic, and the test's client read it";
            Problem::new(why).with("help", help)
        } else {
            return Ok(());
        };
        Err(Stop::Unmet(problem.because(Reason::Inconclusive)))
    }

    fn explain(&self, operation: &mut Operation, problem: Problem) -> Outcome<Problem> {
        let problem = problem
            .with(
                "the last on this topic",
                self.nearest.clone().unwrap_or_default(),
            )
            .with(
                "note",
                self.dropped()
                    .or_else(|| self.hidden_topic(operation))
                    .unwrap_or_default(),
            );
        let problem = self.add_messages(operation, problem);
        Ok(operation.server(Purpose::Mqtt)?.add_output(problem))
    }

    fn add_messages(&self, operation: &Operation, problem: Problem) -> Problem {
        let lines = self.client.with_inbox(operation.now(), |inbox| {
            let line = |(
                number,
                Seen {
                    message,
                    at,
                    is_own,
                },
            ): (u64, &Seen)| {
                let remark = match is_own {
                    true => "  (the test's own)",
                    false if number < inbox.matched => "  (not after the last match)",
                    false => "",
                };
                let at = duration::show(Duration::from_millis(at.as_millis() as u64));
                format!(
                    "at {at}  {}{remark}",
                    summary(&message.topic, &message.payload)
                )
            };
            Vec::from_iter(
                inbox
                    .since(inbox.end().saturating_sub(SHOWN_MESSAGES))
                    .map(line),
            )
        });
        match lines.is_empty() {
            true => problem.with("the last messages", "none at all"),
            false => problem.with_lines("the last messages", lines),
        }
    }
}

fn summary(topic: &str, payload: &[u8]) -> String {
    format!("{}  {}", printable(topic.as_bytes()), show_payload(payload))
}
