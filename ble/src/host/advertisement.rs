//! The fields of advertising data.

use crate::bytes::{Reader, fields};
use crate::controller::pdu::MAX_DATA;
use crate::names::Uuid;

const FLAGS: u8 = 0x01;
const SERVICES_16: u8 = 0x03;
const SERVICES_32: u8 = 0x05;
const SERVICES_128: u8 = 0x07;
const SHORT_NAME: u8 = 0x08;
const NAME: u8 = 0x09;
const SERVICE_DATA_16: u8 = 0x16;
const SERVICE_DATA_32: u8 = 0x20;
const SERVICE_DATA_128: u8 = 0x21;
const MANUFACTURER_DATA: u8 = 0xff;
/// Generally discoverable, and without classic Bluetooth.
const DISCOVERABLE: u8 = 0x06;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fields {
    pub name: Option<String>,
    pub services: Vec<Uuid>,
    pub service_data: Vec<(Uuid, Vec<u8>)>,
    /// Each starts with its company's identifier.
    pub manufacturer_data: Vec<Vec<u8>>,
}

impl Fields {
    /// Of an advertisement and its scan response. A field that is cut off ends its packet.
    pub fn decode(packets: [&[u8]; 2]) -> Self {
        let mut all = Self::default();
        for mut reader in packets.map(Reader) {
            while let Some([kind, value @ ..]) =
                reader.u8().and_then(|size| reader.take(size.into()))
            {
                all.add(*kind, value);
            }
        }
        all
    }

    fn add(&mut self, kind: u8, value: &[u8]) {
        // A list that is incomplete has the type before that of a complete one.
        let size = match (kind, kind | 1) {
            (SERVICE_DATA_16, _) | (_, SERVICES_16) => 2,
            (SERVICE_DATA_32, _) | (_, SERVICES_32) => 4,
            _ => 16,
        };
        match (kind, kind | 1) {
            (_, SERVICES_16 | SERVICES_32 | SERVICES_128) => {
                self.services
                    .extend(value.chunks_exact(size).filter_map(Uuid::from_bytes));
            }
            (SERVICE_DATA_16 | SERVICE_DATA_32 | SERVICE_DATA_128, _) => {
                let entry =
                    |(uuid, data): (_, &[u8])| Some((Uuid::from_bytes(uuid)?, data.to_vec()));
                self.service_data
                    .extend(value.split_at_checked(size).and_then(entry));
            }
            (SHORT_NAME, _) if self.name.is_some() => {}
            (NAME | SHORT_NAME, _) => self.name = Some(String::from_utf8_lossy(value).into()),
            (MANUFACTURER_DATA, _) => self.manufacturer_data.push(value.to_vec()),
            _ => {}
        }
    }

    /// The advertisement, and the scan response, which has what the first has no room for.
    /// `None` if that is not enough.
    pub fn encode(&self) -> Option<[Vec<u8>; 2]> {
        let is_short = |it: &Uuid| it.as_short().is_some();
        let list = |short: bool| {
            let uuids = self.services.iter().filter(|it| is_short(it) == short);
            Vec::from_iter(uuids.flat_map(|it| fields![it]))
        };
        let mut all = vec![(FLAGS, vec![DISCOVERABLE])];
        all.extend(
            self.manufacturer_data
                .iter()
                .map(|it| (MANUFACTURER_DATA, it.clone())),
        );
        all.extend(self.service_data.iter().map(|(uuid, data)| {
            (
                if is_short(uuid) {
                    SERVICE_DATA_16
                } else {
                    SERVICE_DATA_128
                },
                fields![uuid, data],
            )
        }));
        all.extend(
            [(SERVICES_16, list(true)), (SERVICES_128, list(false))]
                .into_iter()
                .filter(|it| !it.1.is_empty()),
        );
        all.extend(self.name.iter().map(|it| (NAME, it.as_bytes().to_vec())));
        let mut packets = [Vec::new(), Vec::new()];
        for (kind, value) in all {
            let packet = packets
                .iter_mut()
                .find(|it| it.len() + 2 + value.len() <= MAX_DATA)?;
            packet.extend(fields![value.len() as u8 + 1, kind, value]);
        }
        Some(packets)
    }
}
