//! A direct-mapped cache, by the address of an instruction.

#[derive(Clone)]
pub struct DirectMapped<T, const N: usize>(Box<[(u32, T); N]>);

impl<T: Copy, const N: usize> DirectMapped<T, N> {
    /// It is empty; `filler` is never found.
    pub fn new(filler: T) -> Self {
        const { assert!(N.is_power_of_two() && N > 1) };
        let mut cache = Self(Box::new([(0, filler); N]));
        cache.clear();
        cache
    }

    /// Any address may have an instruction, so a vacant entry has one that belongs elsewhere.
    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(|(pc, _)| *pc = 0);
        self.0[Self::index(0)].0 = 2;
    }

    /// A reference, because an `Option<T>` is copied in pieces, and reading those as one stalls.
    #[inline(always)]
    pub fn get(&self, pc: u32) -> Option<&T> {
        let (at, value) = &self.0[Self::index(pc)];
        (*at == pc).then_some(value)
    }

    #[inline(always)]
    pub fn insert(&mut self, pc: u32, value: T) {
        self.0[Self::index(pc)] = (pc, value);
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
