//! ESP-IDF's partition table, as far as it tells where applications lie and how much flash is used.

use esp_idf_part::PartitionTable;

const MAGIC: [u8; 2] = [0xaa, 0x50];
const ENTRY_SIZE: usize = 32;
const TYPE: usize = 2;
const TYPE_APP: u8 = 0;
const SECTOR: usize = 0x1000;
pub const DEFAULT_OFFSET: usize = 0x8000;
/// A large bootloader moves the table up, a sector at a time.
const LAST_OFFSET: usize = 0x2_0000;

/// Arduino's "default" and "huge app" schemes: the room for a sketch, and the slots.
const ARDUINO_SCHEMES: [(usize, &str); 2] = [
    (
        0x14_0000,
        "app0, app, ota_0, 0x10000, 0x140000,
        app1, app, ota_1, 0x150000, 0x140000,
        spiffs, data, spiffs, 0x290000, 0x160000,",
    ),
    (
        0x30_0000,
        "app0, app, ota_0, 0x10000, 0x300000,
        spiffs, data, spiffs, 0x310000, 0xe0000,",
    ),
];

pub struct Partition {
    pub is_app: bool,
    pub offset: usize,
    pub end: usize,
}

/// The partitions of a flash with these contents. There are none if it has no table.
pub fn of(flash: &[u8]) -> Vec<Partition> {
    find_partitions(flash).map_or(Vec::new(), |(_, partitions)| partitions)
}

/// Where a flash has its table, and what that lists.
pub fn find_partitions(flash: &[u8]) -> Option<(usize, Vec<Partition>)> {
    let mut offsets = (DEFAULT_OFFSET..=LAST_OFFSET).step_by(SECTOR);
    offsets.find_map(|offset| {
        let partitions = partitions_at(flash.get(offset..)?);
        // Code may happen to start a sector with the magic bytes.
        let is_app = |each: &Partition| each.is_app && each.offset.is_multiple_of(SECTOR);
        partitions
            .iter()
            .any(is_app)
            .then_some((offset, partitions))
    })
}

/// The table in which a sketch of this size finds its file system and its room for updates.
pub fn for_arduino(size: usize) -> Option<Vec<u8>> {
    let (_, slots) = ARDUINO_SCHEMES.iter().find(|(room, _)| size <= *room)?;
    let csv = format!(
        "nvs, data, nvs, 0x9000, 0x5000,
        otadata, data, ota, 0xe000, 0x2000,
        {slots}
        coredump, data, coredump, 0x3f0000, 0x10000,"
    );
    let table = PartitionTable::try_from_str(csv).and_then(|table| table.to_bin());
    Some(table.expect("both schemes are well formed"))
}

/// The entries of the table at the start of these bytes.
pub fn partitions_at(table: &[u8]) -> Vec<Partition> {
    let entries = table[..table.len().min(SECTOR)]
        .as_chunks::<ENTRY_SIZE>()
        .0
        .iter();
    let entries = entries.take_while(|entry| entry.starts_with(&MAGIC));
    entries
        .map(|entry| {
            let word = |index: usize| u32::from_le_bytes(entry.as_chunks().0[index]) as usize;
            Partition {
                is_app: entry[TYPE] == TYPE_APP,
                offset: word(1),
                end: word(1).saturating_add(word(2)),
            }
        })
        .collect()
}
