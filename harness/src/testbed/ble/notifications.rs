//! The values that come to the test: notifications, indications, and writes to its own server.

use std::time::Duration;

use shakedown_ble::host::{Characteristic, Inbox, Value};

use super::{Ble, TICK};
use crate::diagnostics::{Outcome, Problem, Stop};
use crate::testbed::{Kind, Result, ValuePattern};

const SHOWN_VALUES: usize = 10;

/// Looks at each value of one characteristic once, as they come.
struct Search<'a> {
    characteristic: Characteristic,
    /// Whether it is the test's own, which the firmware writes.
    is_own: bool,
    pattern: &'a ValuePattern,
    is_forbidden: bool,
    next: u64,
    /// How the last value differed.
    difference: String,
    is_unreadable: bool,
}

impl Ble<'_> {
    /// Asks for a characteristic's notifications, or else its indications.
    #[track_caller]
    pub fn subscribe(&mut self, characteristic: &str) -> Result {
        self.call(Kind::Input, |ble| {
            ble.set_subscription(characteristic, true)
        })
    }

    /// Asks for no more of them.
    #[track_caller]
    pub fn unsubscribe(&mut self, characteristic: &str) -> Result {
        self.call(Kind::Input, |ble| {
            ble.set_subscription(characteristic, false)
        })
    }

    fn set_subscription(&mut self, characteristic: &str, is_on: bool) -> Outcome {
        let it = self.remote(characteristic)?;
        if it.configuration.is_none() {
            let why = match it.properties.can_be_subscribed_to() {
                true => "it has no Client Characteristic Configuration descriptor (2902)",
                false => "it neither notifies nor indicates",
            };
            let problem = Problem::new(format!("cannot subscribe to {}: {why}", it.uuid));
            return Err(Stop::Failed(
                problem.with("its properties", it.properties.to_string()),
            ));
        }
        let answer = self.transact(|peer| peer.subscribe(&it, is_on))?;
        self.accepted("subscribe to", &it, answer)?;
        let subscriptions = &mut self.device()?.subscriptions;
        if !subscriptions.contains(&it.handle) {
            subscriptions.push(it.handle);
        }
        Ok(())
    }

    /// Waits for such a value of a characteristic, after its last match: a notification or an
    /// indication, to which it subscribes if it never has. On a device that advertises, it waits for
    /// a write.
    #[track_caller]
    pub fn wait_value(
        &mut self,
        characteristic: &str,
        pattern: impl Into<ValuePattern>,
    ) -> Result<Vec<u8>> {
        let pattern = pattern.into();
        self.call(Kind::Wait, |ble| {
            let mut search = Search::new(ble, characteristic, &pattern, false)?;
            let is_late = !search.is_watched(ble)? && search.look(ble)?.is_none();
            if is_late {
                ble.set_subscription(characteristic, true)?;
            }
            let missing = Problem::new(format!("no {search}"));
            let found = ble.wait_for(|ble| match search.look(ble)? {
                Some(value) => Ok(value),
                None if search.is_own || ble.peer()?.is_connected() => missing.clone().unmet(),
                None => {
                    let why = super::ending(ble.last_link()?).unwrap_or_default();
                    Err(Stop::Failed(search.add_values(ble, missing.clone().with("cause", why))?))
                }
            });
            let value = match found {
                Err(Stop::Unmet(problem)) => {
                    let help = ble.help(
                        "this step has only just subscribed: put `ble-subscribe` before what causes the value",
                        "this has only just subscribed: call `subscribe` before what causes the value",
                    );
                    return search.add_values(ble, problem)?.with("help", if is_late { help } else { "" }).unmet();
                }
                found => found?,
            };
            search.inbox(ble)?.claim(&value);
            Ok(value.bytes)
        })
    }

    /// No such value has come after the last match. A time-out is the time for which to go on
    /// watching.
    #[track_caller]
    pub fn expect_no_value(
        &mut self,
        characteristic: &str,
        pattern: impl Into<ValuePattern>,
    ) -> Result {
        let pattern = pattern.into();
        self.call(Kind::Expect, |ble| {
            let mut search = Search::new(ble, characteristic, &pattern, true)?;
            let end = ble.operation.now() + ble.operation.own_timeout();
            loop {
                if let Some(value) = search.look(ble)? {
                    let problem = Problem::new(format!("a {search}"));
                    return problem.with("the value", ble.show(&value.bytes)).unmet();
                }
                match end.saturating_sub(ble.operation.now()) {
                    Duration::ZERO => return search.require_full_view(ble),
                    left => ble.operation.pass(left.min(TICK))?,
                }
            }
        })
    }
}

impl<'a> Search<'a> {
    fn new(
        ble: &mut Ble,
        name: &str,
        pattern: &'a ValuePattern,
        is_forbidden: bool,
    ) -> Outcome<Self> {
        pattern.check()?;
        let is_own = ble.is_server()?;
        Ok(Self {
            characteristic: if is_own {
                ble.own(name)?
            } else {
                ble.remote(name)?
            },
            is_own,
            pattern,
            is_forbidden,
            next: 0,
            difference: String::new(),
            is_unreadable: false,
        })
    }

    fn inbox<'b>(&self, ble: &'b mut Ble) -> Outcome<&'b mut Inbox> {
        let peer = ble.peer()?;
        Ok(if self.is_own {
            &mut peer.writes
        } else {
            &mut peer.notifications
        })
    }

    /// Whether the test has said, on this link, if it wants these values.
    fn is_watched(&self, ble: &mut Ble) -> Outcome<bool> {
        Ok(self.is_own
            || ble
                .device()?
                .subscriptions
                .contains(&self.characteristic.handle))
    }

    fn look(&mut self, ble: &mut Ble) -> Outcome<Option<Value>> {
        let secrets = ble.secrets().clone();
        let inbox = self.inbox(ble)?;
        for value in inbox.since(self.next, self.characteristic.handle) {
            secrets.overhear(&value.bytes);
            match self
                .pattern
                .difference("value", &value.bytes, self.is_forbidden)
            {
                Some(difference) => self.difference = difference,
                None => return Ok(Some(value.clone())),
            }
            self.is_unreadable |= self.pattern.cannot_read(&value.bytes);
        }
        self.next = inbox.count();
        Ok(None)
    }

    /// That nothing was found counts only if something could have come.
    fn require_full_view(&self, ble: &mut Ble) -> Outcome {
        let (title, uuid) = (ble.title(), self.characteristic.uuid);
        if !self.is_own {
            ble.link()?;
        }
        ble.require_reception()?;
        let problem = if !self.is_watched(ble)? {
            let help = ble.help(
                "put `ble-subscribe` before this step",
                "call `subscribe` first",
            );
            Problem::new(format!("{title} has not subscribed to {uuid}")).with("help", help)
        } else if self.inbox(ble)?.has_overflowed {
            Problem::new("not all values can be searched: there were too many to keep")
        } else if self.is_unreadable {
            self.add_values(
                ble,
                Problem::new(format!("a value of {uuid} has broken JSON")),
            )?
        } else {
            return Ok(());
        };
        problem.inconclusive()
    }

    fn add_values(&self, ble: &mut Ble, problem: Problem) -> Outcome<Problem> {
        let all = self.inbox(ble)?.since(0, self.characteristic.handle);
        let last = Vec::from_iter(all.rev().take(SHOWN_VALUES).cloned());
        let title = "its values since the last match";
        Ok(match last.is_empty() {
            true => problem.with(title, "none at all"),
            false => (problem.with_lines(title, last.iter().rev().map(|it| ble.show(&it.bytes))))
                .with("the last of them", &self.difference),
        })
    }
}

impl std::fmt::Display for Search<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let noun = if self.is_own {
            "write came to"
        } else {
            "notification came from"
        };
        write!(
            f,
            "{noun} {}{}",
            self.characteristic.uuid,
            self.pattern.conditions("value", &[])
        )
    }
}
