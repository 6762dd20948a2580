//! Where each sample's bits lie in a frame.

use super::*;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Slots {
    /// The clock as last seen, and word select at its last active edge.
    seen: Option<Lines>,
    /// Word select has begun a frame, whose data comes one clock later.
    shifted_start: bool,
    /// The bit of the frame; `None` until one has begun.
    place: Option<u32>,
    moved_in_frame: bool,
    /// With its first bit on top.
    sample: u32,
    last_fetched: u32,
    pub level: bool,
    /// DMA had no sample when one was last wanted.
    pub has_run_dry: bool,
}

struct Position {
    enabled: bool,
    begins_slot: bool,
    /// Which of the sample's bits is on the line, unless padding is.
    bit: Option<u32>,
}

fn sample_bits(settings: Settings) -> u32 {
    settings.field(CONF1, BITS_MOD) + 1
}

pub(super) fn sample_bytes(settings: Settings) -> usize {
    match sample_bits(settings).div_ceil(8) {
        3 if settings.has(CONF, FILL_24) => 4,
        bytes => bytes as usize,
    }
}

/// Between a sample's order in memory and on the line; both have its bits on top.
fn ordered(sample: u32, settings: Settings) -> u32 {
    match settings.has(CONF, LSB_FIRST) {
        true => sample.reverse_bits() << (32 - sample_bits(settings)),
        false => sample,
    }
}

impl Slots {
    /// Tells whether the clock has just gone to `active`, and moves on by a bit if so.
    pub(super) fn follow(&mut self, lines: Lines, active: bool, settings: Settings) -> bool {
        let seen = self.seen.get_or_insert(lines);
        if std::mem::replace(&mut seen.clock, lines.clock) == lines.clock || lines.clock != active {
            return false;
        }
        let changed = std::mem::replace(&mut seen.select, lines.select) != lines.select;
        let mut starts = changed && lines.select == settings.has(CONF, WS_IDLE_POL);
        if settings.has(CONF1, MSB_SHIFT) {
            std::mem::swap(&mut starts, &mut self.shifted_start);
        }
        self.place = if starts {
            Some(0)
        } else {
            self.place.map(|place| place.saturating_add(1))
        };
        self.moved_in_frame &= !starts;
        true
    }

    /// How many bits follow before a slot or a frame begins.
    pub(super) fn steady_bits(&self, settings: Settings) -> u32 {
        let width = settings.field(CONF1, TDM_CHAN_BITS) + 1;
        let place = self.place.filter(|_| !self.shifted_start);
        place.map_or(0, |place| width - place % width - 1)
    }

    pub(super) fn skip_bits(&mut self, bits: u32) {
        self.place = self.place.map(|place| place.saturating_add(bits));
    }

    fn position(&self, settings: Settings) -> Option<Position> {
        let width = settings.field(CONF1, TDM_CHAN_BITS) + 1;
        let (slot, place) = (self.place? / width, self.place? % width);
        let bits = sample_bits(settings);
        let padding = when(!settings.has(CONF, LEFT_ALIGN), width.saturating_sub(bits));
        (slot <= settings.field(TDM_CTRL, TDM_TOT_CHAN_NUM)).then(|| Position {
            enabled: settings.has(TDM_CTRL, bit(slot)),
            begins_slot: place == 0,
            bit: place.checked_sub(padding).filter(|&bit| bit < bits),
        })
    }

    /// Whether this slot's sample goes through DMA.
    fn moves(&mut self, enabled: bool, settings: Settings) -> bool {
        enabled && !(std::mem::replace(&mut self.moved_in_frame, true) && settings.has(CONF, MONO))
    }

    /// Puts the next bit on the line. Returns false if DMA had no sample, so that the last repeats.
    pub(super) fn send(&mut self, settings: Settings, dma: &mut Dma, cx: &mut Context) -> bool {
        let Some(position) = self.position(settings) else {
            self.level = false;
            return true;
        };
        let mut fed = true;
        if position.begins_slot {
            if self.moves(position.enabled, settings) || settings.has(TDM_CTRL, TX_TDM_SKIP_MSK_EN)
            {
                let mut bytes = dma.pull(sample_bytes(settings), cx);
                fed = !bytes.is_empty();
                self.has_run_dry = !fed;
                if settings.has(CONF, BIG_ENDIAN) {
                    bytes.reverse();
                }
                if fed {
                    self.last_fetched = bytes
                        .iter()
                        .fold(0, |sample, &byte| sample >> 8 | u32::from(byte) << 24);
                }
            }
            let sample = match position.enabled || settings.has(CONF, TX_CHAN_EQUAL) {
                true => self.last_fetched,
                false => settings.registers[SINGLE_DATA] << (32 - sample_bits(settings)),
            };
            self.sample = ordered(sample, settings);
        }
        self.level = position
            .bit
            .is_some_and(|bit| self.sample << bit >> 31 != 0);
        fed
    }

    /// Takes a bit from the line, and returns the bytes of the sample that it completes.
    pub(super) fn receive(&mut self, level: bool, settings: Settings) -> Option<Vec<u8>> {
        let position = self.position(settings)?;
        let bit = position.bit?;
        self.sample = when(bit > 0, self.sample) | u32::from(level) << (31 - bit);
        if bit + 1 < sample_bits(settings) || !self.moves(position.enabled, settings) {
            return None;
        }
        let mut bytes =
            ordered(self.sample, settings).to_le_bytes()[4 - sample_bytes(settings)..].to_vec();
        if settings.has(CONF, BIG_ENDIAN) {
            bytes.reverse();
        }
        Some(bytes)
    }
}
