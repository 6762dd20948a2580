//! Records the Bluetooth packets around a board, but for those that only repeat or keep a link alive.

use std::collections::BTreeSet;

use serde::Serializer;
use shakedown_ble::{Description, describe};
use shakedown_sim::{BlePacket, BleSender, Board};

use super::{Timeline, What};
use crate::testbed::TestDevice;
use crate::testbed::payload::show_payload;

/// Beyond this, all are forgotten.
const MAX_KNOWN: usize = 256;

#[derive(Clone, Default)]
pub struct PacketSampler {
    /// What has been advertised since a connection last began, and whether it was missed.
    advertised: BTreeSet<(String, bool)>,
    /// The access addresses of all links, and of those that have been encrypted.
    links: BTreeSet<u32>,
    encrypted: BTreeSet<u32>,
}

impl PacketSampler {
    pub fn look(&mut self, index: usize, board: &mut Board, timeline: &mut Timeline) {
        board.keep_ble_packets();
        for it in board.take_ble_packets() {
            let from = match it.sender {
                BleSender::Chip => None,
                BleSender::Device(id) => {
                    board.ble_device(id).map(|it: &TestDevice| it.name.clone())
                }
                // That board lists it.
                BleSender::OtherBoard(_) if !it.is_missed => continue,
                BleSender::OtherBoard(_) => Some("another board".to_owned()),
            };
            if let Some(Description {
                layer,
                summary,
                value,
            }) = self.describe(&it)
            {
                let what = What::Bluetooth {
                    from,
                    layer,
                    summary,
                    value,
                    missed: it.is_missed,
                };
                timeline.add(it.start, Some(index), what);
            }
        }
    }

    fn describe(
        &mut self,
        BlePacket {
            packet,
            clear,
            is_missed,
            ..
        }: &BlePacket,
    ) -> Option<Description> {
        if packet.is_advertising() {
            if self.advertised.len() >= MAX_KNOWN {
                self.advertised.clear();
            }
            let is_new =
                |it: &Description| self.advertised.insert((it.summary.clone(), *is_missed));
            return describe(&packet.pdu, true).filter(is_new);
        }
        if self.links.insert(packet.access_address) {
            self.advertised.clear();
        }
        if let Some(clear) = clear {
            self.encrypted.insert(packet.access_address);
            return describe(clear, false);
        }
        let opaque = |summary: &str| Description {
            layer: "link",
            summary: summary.to_owned(),
            value: None,
        };
        match describe(&packet.pdu, false) {
            None => is_missed.then(|| opaque("an empty packet")),
            Some(_) if self.encrypted.contains(&packet.access_address) => {
                Some(opaque("an encrypted packet"))
            }
            described => described,
        }
    }
}

pub fn shown_value<S: Serializer>(
    value: &Option<Vec<u8>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serde::Serialize::serialize(&value.as_deref().map(show_payload), serializer)
}
