//! The limit on requests from one address: a token bucket for each.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::sync::{Mutex, PoisonError};

/// An empty bucket is full again after this long.
const BURST_MS: u64 = 10_000;
/// Buckets count thousandths, so that `rate` of them drip in each millisecond.
const ONE_REQUEST: u64 = 1000;

pub struct RateLimit {
    rate: u64,
    buckets: Mutex<Buckets>,
}

#[derive(Default)]
struct Buckets {
    by_sender: HashMap<IpAddr, Bucket>,
    swept_at: u64,
}

struct Bucket {
    spent: u64,
    at: u64,
}

impl RateLimit {
    pub fn new(per_second: NonZeroU32) -> Self {
        Self {
            rate: per_second.get().into(),
            buckets: Mutex::default(),
        }
    }

    pub fn admit(&self, sender: IpAddr, now: u64) -> bool {
        let mut buckets = self.buckets.lock().unwrap_or_else(PoisonError::into_inner);
        if now.abs_diff(buckets.swept_at) >= BURST_MS {
            // A full bucket is as good as none.
            buckets
                .by_sender
                .retain(|_, bucket| now.abs_diff(bucket.at) < BURST_MS);
            buckets.swept_at = now;
        }
        let bucket = buckets
            .by_sender
            .entry(subscriber(sender))
            .or_insert(Bucket { spent: 0, at: now });
        let refill = now.saturating_sub(bucket.at).saturating_mul(self.rate);
        *bucket = Bucket {
            spent: bucket.spent.saturating_sub(refill),
            at: now,
        };
        let admitted = bucket.spent + ONE_REQUEST <= self.rate * BURST_MS;
        if admitted {
            bucket.spent += ONE_REQUEST;
        }
        admitted
    }
}

/// One IPv6 subscriber has a whole /64 of addresses.
pub fn subscriber(sender: IpAddr) -> IpAddr {
    match sender.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admitted(limit: &RateLimit, sender: &str, now: u64) -> usize {
        (0..100)
            .filter(|_| limit.admit(sender.parse().unwrap(), now))
            .count()
    }

    #[test]
    fn each_subscriber_gets_a_burst_and_then_the_rate() {
        let limit = RateLimit::new(NonZeroU32::new(2).unwrap());
        assert_eq!(admitted(&limit, "192.0.2.1", 0), 20);
        assert_eq!(admitted(&limit, "::ffff:192.0.2.1", 499), 0);
        assert_eq!(admitted(&limit, "192.0.2.1", 1500), 3);
        assert_eq!(admitted(&limit, "2001:db8::1", 1500), 20);
        assert_eq!(admitted(&limit, "2001:db8::2", 1500), 0);
    }

    #[test]
    fn senders_that_have_gone_quiet_are_forgotten() {
        let limit = RateLimit::new(NonZeroU32::MIN);
        admitted(&limit, "192.0.2.1", 0);
        admitted(&limit, "192.0.2.2", BURST_MS);
        assert_eq!(limit.buckets.lock().unwrap().by_sender.len(), 1);
    }
}
