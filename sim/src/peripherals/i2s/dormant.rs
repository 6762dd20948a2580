//! A master whose frames change nothing: nothing hears its lines, and DMA has no work for it.
//!
//! The ESP32's bootloader leaves one so. It needs no events. When anything next happens to the
//! block, the frames that have passed are only counted.

use super::*;

/// What each frame does, as the registers stood when it fell dormant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dormant {
    frame_time: Time,
    samples: u64,
    sample_bytes: u32,
    eof_bytes: u32,
}

/// All else that a frame can change.
#[derive(PartialEq)]
pub struct FrameState {
    slots: [Slots; 2],
    dma: Dma,
    flags: u32,
}

impl Dormant {
    /// What becomes of the count of bytes since the last EOF.
    fn since_eof_after(self, frames: u64, since_eof: u32) -> u32 {
        let samples_to_eof = |from: u32| {
            let bytes = self.eof_bytes.saturating_sub(from);
            u64::from(bytes.div_ceil(self.sample_bytes).max(1))
        };
        let samples = frames * self.samples;
        match samples.checked_sub(samples_to_eof(since_eof)) {
            Some(rest) => (rest % samples_to_eof(0)) as u32 * self.sample_bytes,
            None => since_eof + samples as u32 * self.sample_bytes,
        }
    }
}

impl I2s {
    /// `None` if frames matter, even if they leave this as it is.
    pub(super) fn idle_state(&self, cx: &mut Context) -> Option<FrameState> {
        let stops = self.runs(RX) && self.settings(RX).field(CONF, RX_STOP_MODE) == STOP_AT_EOF;
        (!stops && !self.dma.has_data(cx) && !self.dma.has_room(cx)).then(|| FrameState {
            slots: [&self.transmitter, &self.receiver].map(|it| it.slots.clone()),
            dma: self.dma.clone(),
            flags: self.flags.raw,
        })
    }

    /// After a frame that has changed nothing, and in which so many samples were received.
    pub(super) fn fall_dormant(&mut self, side: u32, samples: u64) {
        let (sample_bytes, eof_bytes) = (slots::sample_bytes(self.settings(RX)), self.eof_bytes());
        let (direction, settings) = self.direction(side);
        direction.dormant = clock::frame_time(settings).map(|frame_time| Dormant {
            frame_time,
            samples,
            sample_bytes: sample_bytes as u32,
            eof_bytes,
        });
    }

    pub(super) fn wake(&mut self, now: Time) {
        for direction in [&mut self.transmitter, &mut self.receiver] {
            if let Some(dormant) = direction.dormant.take() {
                let frames = direction.clock.skip_frames(dormant.frame_time, now);
                self.since_eof = dormant.since_eof_after(frames, self.since_eof);
            }
        }
    }
}
