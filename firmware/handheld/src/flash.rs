//! The app's saved state, in the `nvs` partition. If flash fails, play goes on without it.

use esp_bootloader_esp_idf::partitions::{
    DataPartitionSubType, PARTITION_TABLE_MAX_LEN, PartitionType, read_partition_table,
};
use esp_hal::peripherals::FLASH;
use esp_println::println;
use esp_storage::FlashStorage;
use handheld_drivers::storage::{CAPACITY, Saved, Storage};

const _: () = assert!(handheld_app::MAX_SAVED <= CAPACITY);

pub struct Flash(Option<Storage<FlashStorage<'static>>>);

impl Flash {
    pub fn open(flash: FLASH<'static>) -> (Self, Saved) {
        let mut flash = FlashStorage::new(flash);
        match partition(&mut flash).map(|range| Storage::open(flash, range)) {
            Some(Ok((storage, saved))) => return (Self(Some(storage)), saved),
            Some(Err(error)) => println!("flash: nothing will be saved: {error:?}"),
            None => println!("flash: nothing will be saved: there is no nvs partition"),
        }
        (Self(None), None)
    }

    pub fn save(&mut self, state: &[u8]) {
        if let Some(Err(error)) = self.0.as_mut().map(|storage| storage.save(state)) {
            println!("flash: cannot save: {error:?}");
        }
    }

    pub fn wipe(&mut self) {
        if let Some(Err(error)) = self.0.take().map(Storage::wipe) {
            panic!("the flash cannot be erased: {error:?}");
        }
    }
}

fn partition(flash: &mut FlashStorage) -> Option<core::ops::Range<u32>> {
    let mut buffer = [0; PARTITION_TABLE_MAX_LEN];
    let table = read_partition_table(flash, &mut buffer).ok()?;
    let nvs = PartitionType::Data(DataPartitionSubType::Nvs);
    let partition = table.find_partition(nvs).ok()??;
    Some(partition.offset()..partition.offset() + partition.len())
}
