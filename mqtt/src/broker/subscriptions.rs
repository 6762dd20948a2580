//! SUBSCRIBE and UNSUBSCRIBE.

use super::session::Delivery;
use super::{Broker, limits};
use crate::packet::{Options, Packet, Retained, Violation, reason};
use crate::topic;

pub struct Subscription {
    pub options: Options,
    pub id: Option<u32>,
    /// When it last got a message for the group that shares it.
    pub turn: u64,
}

/// What follows `$share/GROUP/`, which is empty if the filter is only such a start.
pub fn shared(filter: &str) -> Option<&str> {
    Some(match filter.strip_prefix("$share/")?.split_once('/') {
        Some((group, filter)) if topic::check_name(group).is_ok() => filter,
        _ => "",
    })
}

impl Broker {
    pub(super) fn subscribe(
        &mut self,
        client: &str,
        id: u16,
        subscription_id: Option<u32>,
        filters: Vec<(String, Options)>,
    ) -> Result<Packet, Violation> {
        let mut codes = Vec::new();
        for (filter, options) in filters {
            if options.no_local && shared(&filter).is_some() {
                return Err(Violation::protocol("a shared subscription has No Local"));
            }
            let subscription = Subscription {
                options,
                id: subscription_id,
                turn: 0,
            };
            codes.push(match self.add_subscription(client, &filter, subscription) {
                Ok(()) => options.qos,
                Err(Violation { code, why }) => {
                    self.log(format!("{client:?} cannot subscribe to {filter:?}: {why}"));
                    code
                }
            });
        }
        Ok(Packet::SubAck { id, codes })
    }

    fn add_subscription(
        &mut self,
        client: &str,
        filter: &str,
        new: Subscription,
    ) -> Result<(), Violation> {
        let checked = topic::check_filter(shared(filter).unwrap_or(filter));
        checked.map_err(|why| Violation::new(reason::BAD_FILTER, why))?;
        if filter.len() > limits::FILTER_BYTES {
            return Err(Violation::new(reason::BAD_FILTER, "the filter is too long"));
        }
        let Some(all) = self
            .sessions
            .get_mut(client)
            .map(|it| &mut it.subscriptions)
        else {
            return Ok(());
        };
        let (is_new, options, id) = (!all.contains_key(filter), new.options, new.id);
        if is_new && all.len() == limits::SUBSCRIPTIONS {
            return Err(Violation::new(
                reason::QUOTA_EXCEEDED,
                "it has too many subscriptions",
            ));
        }
        all.insert(filter.to_owned(), new);
        let is_wanted =
            options.retained == Retained::Always || options.retained == Retained::IfNew && is_new;
        if is_wanted && shared(filter).is_none() {
            for stored in self.retained.matching(filter, self.now) {
                let delivery = Delivery {
                    qos: stored.message.qos.min(options.qos),
                    stored,
                    retain: true,
                    subscription_ids: Vec::from_iter(id),
                };
                self.deliver(client, delivery);
            }
        }
        Ok(())
    }

    pub(super) fn unsubscribe(&mut self, client: &str, id: u16, filters: &[String]) -> Packet {
        let mut remove = |filter| self.sessions.get_mut(client)?.subscriptions.remove(filter);
        let code = |filter| remove(filter).map_or(reason::NO_SUBSCRIPTION, |_| reason::SUCCESS);
        let codes = filters.iter().map(code).collect();
        Packet::UnsubAck { id, codes }
    }
}
