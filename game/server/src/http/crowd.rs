//! The limit on open connections from one address, so that no client can use up the server's file
//! descriptors by connecting and saying nothing.

use std::collections::HashMap;
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::rate::subscriber;

/// However low the rate, so many connections are allowed.
const LEAST_LIMIT: u32 = 32;

#[derive(Clone)]
pub struct Crowd {
    limit: u32,
    open: Arc<Mutex<HashMap<IpAddr, u32>>>,
}

/// Counts as one connection until it is dropped.
pub struct Place(Crowd, IpAddr);

impl Crowd {
    /// An address may hold a connection for each request that it may send in a second.
    pub fn new(rate: NonZeroU32) -> Self {
        Self {
            limit: rate.get().max(LEAST_LIMIT),
            open: Arc::default(),
        }
    }

    pub fn admit(&self, sender: IpAddr) -> Option<Place> {
        let sender = subscriber(sender);
        let mut open = self.open();
        let count = open.entry(sender).or_default();
        (*count < self.limit).then(|| {
            *count += 1;
            Place(self.clone(), sender)
        })
    }

    fn open(&self) -> MutexGuard<'_, HashMap<IpAddr, u32>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let Self(crowd, sender) = self;
        let mut open = crowd.open();
        if let Some(count @ 2..) = open.remove(sender) {
            open.insert(*sender, count - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_address_has_its_own_places_and_gives_them_back() {
        let crowd = Crowd::new(NonZeroU32::new(40).unwrap());
        let admit = |sender: &str| crowd.admit(sender.parse().unwrap());
        let mut places: Vec<Place> = (0..99).filter_map(|_| admit("127.0.0.1")).collect();
        assert_eq!(places.len(), 40);
        assert!(admit("127.0.0.2").is_some());
        places.pop();
        assert!(admit("127.0.0.1").is_some());
        drop(places);
        assert!(crowd.open().is_empty());
    }
}
