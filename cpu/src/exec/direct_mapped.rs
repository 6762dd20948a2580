//! A direct-mapped cache, by the address of an instruction. An entry that is displaced gets a second
//! chance in the place beside it.

#[derive(Clone)]
pub struct DirectMapped<T, const N: usize>(Box<[(u32, T); N]>);

impl<T: Copy, const N: usize> DirectMapped<T, N> {
    /// It is empty; `filler` is never found.
    pub fn new(filler: T) -> Self {
        const { assert!(N.is_power_of_two() && N > 2) };
        let mut cache = Self(Box::new([(0, filler); N]));
        cache.clear();
        cache
    }

    /// Any address may have an instruction, so a vacant entry has one that belongs elsewhere.
    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(|(pc, _)| *pc = 0);
        self.0[..2].iter_mut().for_each(|(pc, _)| *pc = 4);
    }

    /// A reference, because an `Option<T>` is copied in pieces, and reading those as one stalls.
    #[inline(always)]
    pub fn get(&self, pc: u32) -> Option<&T> {
        let at = |index: usize| Some(&self.0[index]).filter(|entry| entry.0 == pc);
        let index = Self::index(pc);
        at(index).or_else(|| at(index ^ 1)).map(|entry| &entry.1)
    }

    #[inline(always)]
    pub fn insert(&mut self, pc: u32, value: T) {
        let index = Self::index(pc);
        let displaced = std::mem::replace(&mut self.0[index], (pc, value));
        if Self::index(displaced.0) == index {
            self.0[index ^ 1] = displaced;
        }
    }

    /// Instructions have two bytes or more, so neighbours hardly ever share an entry.
    #[inline(always)]
    fn index(pc: u32) -> usize {
        (pc >> 1 ^ pc >> 13) as usize % N
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_addresses_with_one_place_are_both_kept() {
        let mut cache = DirectMapped::<u8, 4>::new(0);
        [(8, 1), (16, 2)]
            .into_iter()
            .for_each(|(pc, value)| cache.insert(pc, value));
        assert_eq!(
            [8, 16, 0, 4].map(|pc| cache.get(pc).copied()),
            [Some(1), Some(2), None, None]
        );
    }

    #[test]
    fn an_empty_cache_has_no_address_odd_or_even() {
        let mut cache = DirectMapped::<u8, 4>::new(0);
        cache.insert(3, 7);
        assert_eq!([cache.get(3), cache.get(2)], [Some(&7), None]);
        cache.clear();
        assert_eq!(
            (0..16)
                .chain(u32::MAX - 16..=u32::MAX)
                .find_map(|pc| cache.get(pc)),
            None
        );
    }
}
