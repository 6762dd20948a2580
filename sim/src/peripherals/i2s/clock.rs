//! The bit clock and word select that a master makes.

use super::*;
use crate::peripherals::common::{PLL_160M, XTAL};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lines {
    pub clock: bool,
    pub select: bool,
}

/// So many periods of the master clock, if it runs.
pub(super) fn master_period(settings: Settings, count: u32) -> Option<Time> {
    if let Some(clocks) = settings.master_clocks {
        return Some(clocks[usize::from(settings.side == RX)] * count.into());
    }
    let source = if settings.field(CLKM_CONF, CLK_SEL) == 0 {
        XTAL
    } else {
        PLL_160M
    };
    let [x, y, z] =
        [CLKM_DIV_X, CLKM_DIV_Y, CLKM_DIV_Z].map(|field| settings.field(CLKM_DIV_CONF, field));
    // The divider is `whole + part / of`, and zero stands for 256.
    let whole = u64::from((settings.field(CLKM_CONF, CLKM_DIV_NUM) as u8).wrapping_sub(1)) + 1;
    let of = u64::from((x + 1) * z + y).max(1);
    let part = if z > 0 && settings.has(CLKM_DIV_CONF, CLKM_DIV_YN1) {
        of - u64::from(z)
    } else {
        z.into()
    };
    let period = Time(source.0 * (whole * of + part) * u64::from(count) / of);
    settings.has(CLKM_CONF, CLK_ACTIVE).then_some(period)
}

/// Between two edges of the bit clock.
fn half_period(settings: Settings) -> Option<Time> {
    let period = master_period(settings, settings.field(CONF1, BCK_DIV_NUM) + 1)?;
    Some(Time(period.0 / 2))
}

pub(super) fn frame_time(settings: Settings) -> Option<Time> {
    Some(half_period(settings)? * edges_in_frame(settings).into())
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clock {
    due: Option<Time>,
    /// Half periods into the frame, from a falling edge; `None` before the first.
    place: Option<u32>,
}

impl Clock {
    pub fn next_event(&self) -> Time {
        self.due.unwrap_or(Time::NEVER)
    }

    pub(super) fn lines(&self, settings: Settings) -> Lines {
        let width = settings.field(CONF1, TDM_WS_WIDTH) + 1;
        let in_first_part = self.place.is_some_and(|place| place / 2 < width);
        Lines {
            clock: self.place.is_none_or(|place| place % 2 == 1),
            select: in_first_part == settings.has(CONF, WS_IDLE_POL),
        }
    }

    /// How many edges to make now.
    pub(super) fn edges_due(&mut self, settings: Settings, singly: bool, now: Time) -> u32 {
        let Some(half) = half_period(settings) else {
            self.due = None;
            return 0;
        };
        let due = self.due.get_or_insert(now + half);
        let edges = when(
            *due <= now,
            if singly { 1 } else { edges_in_frame(settings) },
        );
        *due += half * edges.into();
        edges
    }

    /// Passes over the frames that were due before `now`, and returns how many.
    pub(super) fn skip_frames(&mut self, frame_time: Time, now: Time) -> u64 {
        let Some(due) = self.due.as_mut().filter(|due| **due < now) else {
            return 0;
        };
        let frames = (now - *due).0.div_ceil(frame_time.0);
        *due += frame_time * frames;
        frames
    }

    /// After a falling edge: how many bits follow before word select changes or the frame ends.
    pub(super) fn steady_bits(&self, settings: Settings) -> u32 {
        let Some(bit) = self.place.filter(|it| it % 2 == 0).map(|it| it / 2) else {
            return 0;
        };
        let (width, frame) = (
            settings.field(CONF1, TDM_WS_WIDTH) + 1,
            edges_in_frame(settings) / 2,
        );
        let next_change = if bit < width { width.min(frame) } else { frame };
        next_change - bit - 1
    }

    pub(super) fn skip_bits(&mut self, bits: u32) {
        self.place = self.place.map(|place| place + 2 * bits);
    }

    pub(super) fn toggle(&mut self, settings: Settings) {
        self.place = Some(
            self.place
                .map_or(0, |place| (place + 1) % edges_in_frame(settings)),
        );
    }
}

fn edges_in_frame(settings: Settings) -> u32 {
    let conf = settings.registers[TX_PCM2PDM_CONF];
    if settings.side == TX && settings.has(CONF, PDM_EN) && conf & PCM2PDM_CONV_EN != 0 {
        return 2 * PDM_CLOCKS * PDM_SINC_OSR2.of(conf).max(1);
    }
    4 * (settings.field(CONF1, HALF_SAMPLE_BITS) + 1)
}
