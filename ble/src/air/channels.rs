//! Frequency hopping.

const DATA_CHANNELS: u8 = 37;

/// The data channels that a connection uses, a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChannelMap(u64);

impl ChannelMap {
    pub const ALL: Self = Self((1 << DATA_CHANNELS) - 1);

    /// `None` if no channel is used.
    pub fn from_bytes([a, b, c, d, e]: [u8; 5]) -> Option<Self> {
        let used = u64::from_le_bytes([a, b, c, d, e, 0, 0, 0]) & Self::ALL.0;
        (used != 0).then_some(Self(used))
    }

    pub fn to_bytes(self) -> [u8; 5] {
        let [a, b, c, d, e, ..] = self.0.to_le_bytes();
        [a, b, c, d, e]
    }

    /// Channel selection algorithm #1. At event `n`, from 0, `unmapped` is `(n + 1) * hop`.
    pub fn select_1(self, unmapped: u64) -> u8 {
        let unmapped = (unmapped % u64::from(DATA_CHANNELS)) as u8;
        self.remap(unmapped, |count| u32::from(unmapped) % count)
    }

    /// Channel selection algorithm #2.
    pub fn select_2(self, access_address: u32, event_counter: u16) -> u8 {
        let identifier = (access_address >> 16 ^ access_address) as u16;
        let round = |value: u16, _| {
            let permuted = value.reverse_bits().swap_bytes();
            permuted.wrapping_mul(17).wrapping_add(identifier)
        };
        let random = (0..3).fold(event_counter ^ identifier, round) ^ identifier;
        let unmapped = (random % u16::from(DATA_CHANNELS)) as u8;
        self.remap(unmapped, |count| (count * u32::from(random)) >> 16)
    }

    fn remap(self, unmapped: u8, index_among: impl Fn(u32) -> u32) -> u8 {
        let is_used = |channel: &u8| self.0 >> channel & 1 == 1;
        if is_used(&unmapped) {
            return unmapped;
        }
        let index = index_among(self.0.count_ones()) as usize;
        let mut used = (0..DATA_CHANNELS).filter(is_used);
        used.nth(index).unwrap_or(unmapped)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 9, 10, 21, 22, 23 and 33 to 36.
    const NINE: ChannelMap = ChannelMap(0x1e_00e0_0600);

    #[test]
    fn algorithm_1_hops_and_remaps() {
        let channels = |map: ChannelMap| [1, 2, 3, 6].map(|n| map.select_1(7 * n));
        assert_eq!(channels(ChannelMap::ALL), [7, 14, 21, 5]);
        assert_eq!(channels(NINE), [35, 33, 21, 33]);
    }

    /// Vol 6, Part C, 3.
    #[test]
    fn algorithm_2_gives_the_sample_data() {
        let all = [0, 1, 2, 3].map(|n| ChannelMap::ALL.select_2(0x8e89_bed6, n));
        assert_eq!(all, [25, 20, 6, 21]);
        let nine = [6, 7, 8].map(|n| NINE.select_2(0x8e89_bed6, n));
        assert_eq!(nine, [23, 9, 34]);
    }

    #[test]
    fn a_map_needs_a_data_channel() {
        assert_eq!(ChannelMap::from_bytes([0, 0, 0, 0, 0xe0]), None);
        assert_eq!(ChannelMap::from_bytes(NINE.to_bytes()), Some(NINE));
    }
}
