//! The frames on the air as a pcap file: 802.11 with radiotap headers, dated by virtual time.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use super::medium::Transmission;
use super::wifi::BEACON_INTERVAL;
use super::wifi::frame::{BEACON, Frame, Mac};
use crate::time::Time;

const MAGIC_FOR_MICROSECONDS: u32 = 0xa1b2_c3d4;
const VERSION_2_4: u32 = 0x0004_0002;
const MAX_FRAME: u32 = 0xffff;
const LINK_RADIOTAP: u32 = 127;
/// Twelve bytes, with one field: the channel's frequency and flags.
const RADIOTAP: [u8; 8] = [0, 0, 12, 0, 1 << 3, 0, 0, 0];
const BAND_2_GHZ: u16 = 0x0080;

pub struct Capture {
    file: Box<dyn Write + Send>,
    start_time: Duration,
    /// By time and board.
    pending: Vec<((Time, usize), Transmission)>,
    /// Each board has a copy of its access points. The file gets one beacon for them all.
    last_beacons: BTreeMap<Mac, (Time, usize)>,
}

fn megahertz(channel: u8) -> u16 {
    match channel {
        14.. => 2484,
        _ => 2407 + 5 * u16::from(channel),
    }
}

impl Capture {
    pub fn new(mut file: Box<dyn Write + Send>, start_time: Duration) -> io::Result<Self> {
        let header = [
            MAGIC_FOR_MICROSECONDS,
            VERSION_2_4,
            0,
            0,
            MAX_FRAME,
            LINK_RADIOTAP,
        ];
        file.write_all(header.map(u32::to_le_bytes).as_flattened())?;
        file.flush()?;
        Ok(Self {
            file,
            start_time,
            pending: Vec::new(),
            last_beacons: BTreeMap::new(),
        })
    }

    pub fn add(&mut self, board: usize, frames: impl Iterator<Item = (Time, Transmission)>) {
        self.pending
            .extend(frames.map(|(at, frame)| ((at, board), frame)));
    }

    /// Writes whole records only, so that the file can be read however the run ends.
    pub fn write_until(&mut self, now: Time) -> io::Result<()> {
        self.pending.sort_by_key(|(order, _)| *order);
        let due = self.pending.partition_point(|((at, _), _)| *at <= now);
        let mut bytes = Vec::new();
        for ((at, board), Transmission { channel, frame }) in self.pending.drain(..due) {
            if let Some(beacon) = Frame::parse(&frame).filter(|frame| frame.kind() == BEACON) {
                let last = self
                    .last_beacons
                    .entry(beacon.bssid())
                    .or_insert((at, board));
                if last.1 != board && (at - last.0) * 2 < BEACON_INTERVAL {
                    continue;
                }
                *last = (at, board);
            }
            let channel = [megahertz(channel), BAND_2_GHZ].map(u16::to_le_bytes);
            let record = [&RADIOTAP, channel.as_flattened(), &frame].concat();
            let (date, length) = (self.start_time + Duration::from(at), record.len() as u32);
            let header = [date.as_secs() as u32, date.subsec_micros(), length, length];
            bytes.extend(header.map(u32::to_le_bytes).as_flattened());
            bytes.extend(record);
        }
        self.file.write_all(&bytes)?;
        self.file.flush()
    }
}
