//! What is on the air as a pcap file, dated by virtual time. Each record names its own link type in
//! a PPI header: 802.11 with radiotap, or Bluetooth LE with its pseudo-header.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use shakedown_ble::air::{Phy, Role, T_IFS};

use super::ble::{BlePacket, BleSender};
use super::medium::Transmission;
use super::wifi::BEACON_INTERVAL;
use super::wifi::frame::{BEACON, Frame, Mac};
use crate::time::Time;

const MAGIC_FOR_MICROSECONDS: u32 = 0xa1b2_c3d4;
const VERSION_2_4: u32 = 0x0004_0002;
const MAX_FRAME: u32 = 0xffff;
const LINK_RADIOTAP: u32 = 127;
const LINK_PPI: u32 = 192;
const LINK_BLUETOOTH_LE: u32 = 256;
/// Eight bytes, with no field but the link type.
const PPI: [u8; 4] = [0, 0, 8, 0];
/// Twelve bytes, with one field: the channel's frequency and flags.
const RADIOTAP: [u8; 8] = [0, 0, 12, 0, 1 << 3, 0, 0, 0];
const BAND_2_GHZ: u16 = 0x0080;
/// Flags of the pseudo-header.
const DEWHITENED: u16 = 1 << 0;
const SIGNAL_VALID: u16 = 1 << 1;
const DECRYPTED: u16 = 1 << 3;
const FROM_CENTRAL: u16 = 2 << 7;
const FROM_PERIPHERAL: u16 = 3 << 7;
const PHY_2M: u16 = 1 << 14;
const PHY_CODED: u16 = 2 << 14;

enum Record {
    Frame(Transmission),
    Packet(BlePacket),
}

pub struct Capture {
    file: Box<dyn Write + Send>,
    start_time: Duration,
    /// By time, board and protocol. A Bluetooth packet is known only at its end, so it goes by that.
    pending: Vec<((Time, usize, bool), Record)>,
    /// Each board has a copy of its access points. The file gets one beacon for them all.
    last_beacons: BTreeMap<Mac, (Time, usize)>,
    /// By access address: the end of a connection's last packet, and its sender.
    last_packets: BTreeMap<u32, (Duration, Role)>,
}

fn megahertz(channel: u8) -> u16 {
    match channel {
        14.. => 2484,
        _ => 2407 + 5 * u16::from(channel),
    }
}

fn with_radiotap(Transmission { channel, frame }: &Transmission) -> Vec<u8> {
    let channel = [megahertz(*channel), BAND_2_GHZ].map(u16::to_le_bytes);
    [&RADIOTAP, channel.as_flattened(), frame].concat()
}

/// Wireshark cannot follow a pairing whose keys are never sent, so it gets packets in the clear.
fn with_pseudo_header(sent: BlePacket, sender: Option<Role>) -> Vec<u8> {
    let mut packet = sent.packet;
    let (mut flags, coding_indicator): (_, &[u8]) = match packet.phy {
        Phy::Le1M => (0, &[]),
        Phy::Le2M => (PHY_2M, &[]),
        Phy::CodedS8 => (PHY_CODED, &[0]),
        Phy::CodedS2 => (PHY_CODED, &[1]),
    };
    flags |= match sender {
        Some(Role::Central) => FROM_CENTRAL,
        Some(Role::Peripheral) => FROM_PERIPHERAL,
        None => 0,
    };
    if let Some(clear) = sent.clear {
        (packet.pdu, flags) = (clear, flags | DECRYPTED);
    }
    // The noise, the errors in the access address and the one that was expected are not given.
    let header = [packet.rf_channel(), sent.signal as u8, 0, 0, 0, 0, 0, 0];
    [
        &header[..],
        &(flags | DEWHITENED | SIGNAL_VALID).to_le_bytes(),
        &packet.access_address.to_le_bytes(),
        coding_indicator,
        &packet.pdu,
        &packet.crc(),
    ]
    .concat()
}

impl Capture {
    pub fn new(mut file: Box<dyn Write + Send>, start_time: Duration) -> io::Result<Self> {
        let header = [
            MAGIC_FOR_MICROSECONDS,
            VERSION_2_4,
            0,
            0,
            MAX_FRAME,
            LINK_PPI,
        ];
        file.write_all(header.map(u32::to_le_bytes).as_flattened())?;
        file.flush()?;
        Ok(Self {
            file,
            start_time,
            pending: Vec::new(),
            last_beacons: BTreeMap::new(),
            last_packets: BTreeMap::new(),
        })
    }

    pub fn add_frames(&mut self, board: usize, frames: impl Iterator<Item = (Time, Transmission)>) {
        let records = frames.map(|(at, frame)| ((at, board, false), Record::Frame(frame)));
        self.pending.extend(records);
    }

    /// Those of other boards are left to their senders.
    pub fn add_packets(&mut self, board: usize, packets: impl Iterator<Item = BlePacket>) {
        let own = packets.filter(|it| !matches!(it.sender, BleSender::OtherBoard(_)));
        let records = own.map(|it| ((it.end().into(), board, true), Record::Packet(it)));
        self.pending.extend(records);
    }

    /// Writes whole records only, so that the file can be read however the run ends.
    pub fn write_until(&mut self, now: Time) -> io::Result<()> {
        self.pending.sort_by_key(|(order, _)| *order);
        let due = self.pending.partition_point(|((at, ..), _)| *at <= now);
        let mut bytes = Vec::new();
        for ((at, board, _), record) in self.pending.drain(..due) {
            let (at, link_type, data) = match record {
                Record::Packet(it) => {
                    let sender = role_of_sender(&mut self.last_packets, &it);
                    (it.start, LINK_BLUETOOTH_LE, with_pseudo_header(it, sender))
                }
                Record::Frame(it) if is_copy(&mut self.last_beacons, &it, at, board) => continue,
                Record::Frame(it) => (at.into(), LINK_RADIOTAP, with_radiotap(&it)),
            };
            let record = [&PPI[..], &link_type.to_le_bytes(), &data].concat();
            let (date, length) = (self.start_time + at, record.len() as u32);
            let header = [date.as_secs() as u32, date.subsec_micros(), length, length];
            bytes.extend(header.map(u32::to_le_bytes).as_flattened());
            bytes.extend(record);
        }
        self.file.write_all(&bytes)?;
        self.file.flush()
    }
}

/// On a connection, a packet is the central's unless it answers one of the central.
fn role_of_sender(last: &mut BTreeMap<u32, (Duration, Role)>, sent: &BlePacket) -> Option<Role> {
    (!sent.packet.is_advertising()).then_some(())?;
    let sender = match last.get(&sent.packet.access_address) {
        Some(&(end, Role::Central)) if sent.start < end + 2 * T_IFS => Role::Peripheral,
        _ => Role::Central,
    };
    last.insert(sent.packet.access_address, (sent.end(), sender));
    Some(sender)
}

/// Whether this is a beacon that another board's copy of the access point has just sent.
fn is_copy(
    last_beacons: &mut BTreeMap<Mac, (Time, usize)>,
    sent: &Transmission,
    at: Time,
    board: usize,
) -> bool {
    let Some(beacon) = Frame::parse(&sent.frame).filter(|frame| frame.kind() == BEACON) else {
        return false;
    };
    let last = last_beacons.entry(beacon.bssid()).or_insert((at, board));
    let is_copy = last.1 != board && (at - last.0) * 2 < BEACON_INTERVAL;
    if !is_copy {
        *last = (at, board);
    }
    is_copy
}
