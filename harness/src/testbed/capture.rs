//! Writes the boards' Wi-Fi frames and Bluetooth packets into a file.

use std::fs::{self, File};
use std::path::Path;

use shakedown_sim::World;

use crate::diagnostics::Outcome;
use crate::host::files::{Kind, Series, trouble};

/// A real adapter's frames have more than their channel in the radiotap header, and a real
/// sniffer does not put its packets behind a PPI header. Earlier releases wrote none either.
pub const PCAP: Kind = Kind {
    name: "a packet capture",
    recognises: |head| {
        const MAGIC: [u8; 4] = 0xa1b2_c3d4_u32.to_le_bytes();
        const FILE_HEADER: usize = 24;
        const RECORD_HEADER: usize = 16;
        const RADIOTAP_WITH_CHANNEL: [u8; 8] = [0, 0, 12, 0, 1 << 3, 0, 0, 0];
        const PPI_WITHOUT_FIELDS: [u8; 4] = [0, 0, 8, 0];
        const PPI_OF_BLUETOOTH: [u8; 8] = [0, 0, 8, 0, 0, 1, 0, 0];
        let is_ours = |record: &[u8]| {
            let after_ppi = (record.strip_prefix(&PPI_WITHOUT_FIELDS)).and_then(|it| it.get(4..));
            record.starts_with(&PPI_OF_BLUETOOTH)
                || (after_ppi.unwrap_or(record)).starts_with(&RADIOTAP_WITH_CHANNEL)
        };
        head.starts_with(&MAGIC) && head.get(FILE_HEADER + RECORD_HEADER..).is_none_or(is_ours)
    },
};

pub fn capture(world: &mut World, path: &Path) -> Outcome {
    PCAP.earlier(path)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let file = fs::create_dir_all(folder).and_then(|()| File::create(path));
    let started = file.and_then(|file| world.capture(file));
    started.map_err(|error| trouble("write", path, &error))
}

/// Several scenarios go into a folder named as the file.
pub fn captures(path: &Path) -> Series {
    Series {
        flag: "--pcap",
        kind: &PCAP,
        extension: "pcap",
        file: (!path.is_dir()).then(|| path.to_owned()),
        folder: path.with_extension(""),
    }
}
