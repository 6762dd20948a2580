//! The readings of recent pictures. A suite, and even more an exploration, meets the same screens
//! again and again, and hashing one takes a hundredth of the time of reading it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use twox_hash::XxHash3_128;

use crate::canvas::Canvas;
use crate::layout::Reading;

/// A full screen of text takes about 50 KB.
const GENERATION_SIZE: usize = 128;

/// A picture's width, and the hash of its pixels.
type Key = (i32, u128);

/// For one set of fonts.
#[derive(Default)]
pub struct Cache(Mutex<Generations>);

/// When the young one is full, the old one is dropped and the young one takes its place.
#[derive(Default)]
struct Generations {
    young: FxHashMap<Key, Arc<Reading>>,
    old: FxHashMap<Key, Arc<Reading>>,
}

impl Cache {
    /// Calls `read` only for a picture that has not been seen lately.
    pub fn get(&self, canvas: &Canvas, read: &dyn Fn() -> Reading) -> Arc<Reading> {
        let key = (
            canvas.width,
            XxHash3_128::oneshot(canvas.pixels.as_flattened()),
        );
        let known = self.lock().find(key);
        let reading = known.unwrap_or_else(|| Arc::new(read()));
        self.lock().keep(key, &reading);
        reading
    }

    fn lock(&self) -> MutexGuard<'_, Generations> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Generations {
    fn find(&self, key: Key) -> Option<Arc<Reading>> {
        self.young.get(&key).or(self.old.get(&key)).cloned()
    }

    fn keep(&mut self, key: Key, reading: &Arc<Reading>) {
        self.young.insert(key, Arc::clone(reading));
        if self.young.len() == GENERATION_SIZE {
            self.old = std::mem::take(&mut self.young);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_is_read_again_only_if_it_differs_or_has_long_been_unused() {
        let cache = Cache::default();
        let get = |width, last: usize| {
            let pixels = [[0; 3], [0, (last >> 8) as u8, last as u8]];
            cache.get(&Canvas::new(width, &pixels), &Reading::default)
        };
        let [used, unused, turned] = [get(2, 0), get(2, 1), get(1, 0)];
        assert!(!Arc::ptr_eq(&used, &unused) && !Arc::ptr_eq(&used, &turned));
        for other in 2..3 * GENERATION_SIZE {
            get(2, other);
            assert!(Arc::ptr_eq(&used, &get(2, 0)));
        }
        assert!(!Arc::ptr_eq(&unused, &get(2, 1)));
    }
}
