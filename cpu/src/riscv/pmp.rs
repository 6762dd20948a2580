//! Physical memory protection.

use crate::core::RegisterWrite;
use crate::memory::{AccessKind, Span};

const PMPCFG0: u32 = 0x3a0;
const PMPCFG3: u32 = 0x3a3;
const PMPADDR0: u32 = 0x3b0;
const PMPADDR15: u32 = 0x3bf;

const ENTRIES: usize = 16;
const R: u8 = 1 << 0;
const W: u8 = 1 << 1;
const X: u8 = 1 << 2;
const MODE: u8 = 0b11 << 3;
const TOR: u8 = 1 << 3;
const NA4: u8 = 2 << 3;
const NAPOT: u8 = 3 << 3;
const LOCKED: u8 = 1 << 7;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pmp {
    /// Whether the first entry that matches an access decides, as the standard says. If not, the
    /// access succeeds if any of them allows it.
    has_priority: bool,
    config: [u8; ENTRIES],
    /// In words.
    address: [u32; ENTRIES],
}

impl Pmp {
    pub fn new(has_priority: bool) -> Self {
        Self {
            has_priority,
            ..Self::default()
        }
    }

    /// Returns the old value, or `None` if the register is not one of these.
    pub fn exchange(&mut self, number: u32, write: RegisterWrite) -> Option<u32> {
        Some(match number {
            PMPCFG0..=PMPCFG3 => {
                let four = &mut self.config.as_chunks_mut::<4>().0[(number - PMPCFG0) as usize];
                let old = u32::from_le_bytes(*four);
                for (config, new) in four.iter_mut().zip(write.apply(old).to_le_bytes()) {
                    if *config & LOCKED == 0 {
                        *config = new & (LOCKED | MODE | X | W | R);
                    }
                }
                old
            }
            PMPADDR0..=PMPADDR15 => {
                let entry = (number - PMPADDR0) as usize;
                let (old, above) = (self.address[entry], self.config.get(entry + 1));
                let is_locked_bottom = above.is_some_and(|&c| c & (LOCKED | MODE) == LOCKED | TOR);
                if self.config[entry] & LOCKED == 0 && !is_locked_bottom {
                    self.address[entry] = write.apply(old);
                }
                old
            }
            _ => return None,
        })
    }

    /// A misaligned access is made in two parts, and each must be allowed.
    pub fn allows(&self, kind: AccessKind, access: &Span, in_user_mode: bool) -> bool {
        let grants =
            |config| !in_user_mode && config & LOCKED == 0 || config & permission(kind) != 0;
        [access.start, access.end - 1].into_iter().all(|byte| {
            let matching = self
                .regions()
                .filter(|(span, _)| (span.start..span.end).contains(&byte));
            let deciding = matching.take(if self.has_priority { 1 } else { ENTRIES });
            let granted = deciding.map(|(_, config)| grants(config)).max();
            granted.unwrap_or(!in_user_mode)
        })
    }

    /// Where machine mode may be refused.
    pub fn refusals(&self, kind: AccessKind) -> impl Iterator<Item = Span> {
        let refuses = move |config| config & (LOCKED | permission(kind)) == LOCKED;
        self.regions()
            .filter_map(move |(span, config)| refuses(config).then_some(span))
    }

    fn regions(&self) -> impl Iterator<Item = (Span, u8)> {
        (0..ENTRIES).filter_map(|entry| {
            let byte = |entry: usize| u64::from(self.address[entry]) << 2;
            let span = match self.config[entry] & MODE {
                TOR => Span::between(entry.checked_sub(1).map_or(0, byte), byte(entry)),
                NA4 => Span::aligned(byte(entry), 4),
                NAPOT => Span::aligned(byte(entry), 8 << self.address[entry].trailing_ones()),
                _ => return None,
            };
            (!span.is_empty()).then_some((span, self.config[entry]))
        })
    }
}

fn permission(kind: AccessKind) -> u8 {
    match kind {
        AccessKind::Load => R,
        AccessKind::Store => W,
        AccessKind::Fetch => X,
    }
}
