//! The flash, as a NOR part and as the place of updates.

#[embedded_test::tests(default_timeout = 10)]
mod tests {
    use esp_bootloader_esp_idf::ota_updater::OtaUpdater;
    use esp_bootloader_esp_idf::partitions::{
        AppPartitionSubType, PARTITION_TABLE_MAX_LEN, read_partition_table,
    };
    use esp_hal::rom::md5;
    use esp_storage::FlashStorage;

    use crate::{hex, restarted, rom};

    const TABLE: u32 = 0x8000;
    const SPARE: u32 = 0x9000;
    const SECTOR: u32 = 0x1000;
    const SLOTS: [u32; 2] = [0x1_0000, 0x20_0000];
    const SLOT_SIZE: u32 = 0x6_0000;
    /// Type, subtype, offset and size.
    const PARTITIONS: [(u8, u8, u32, u32); 3] = [
        (1, 0x00, SPARE, 2 * SECTOR),
        (0, 0x10, SLOTS[0], SLOT_SIZE),
        (0, 0x11, SLOTS[1], SLOT_SIZE),
    ];

    fn read<const N: usize>(flash: &mut FlashStorage, address: u32) -> [u8; N] {
        let mut bytes = [0; N];
        flash.read(address, &mut bytes).unwrap();
        bytes
    }

    fn write_table_for_updates(flash: &mut FlashStorage) {
        let mut entries = [[0xff; 32]; PARTITIONS.len() + 1];
        for (entry, (kind, subtype, offset, size)) in entries.iter_mut().zip(PARTITIONS) {
            let words = [
                [0xaa, 0x50, kind, subtype],
                offset.to_le_bytes(),
                size.to_le_bytes(),
            ];
            entry.fill(0);
            entry[..12].copy_from_slice(words.as_flattened());
        }
        let (check, partitions) = entries.split_last_mut().unwrap();
        check[..2].fill(0xeb);
        check[16..].copy_from_slice(&*md5::compute(partitions.as_flattened()));
        flash.erase(TABLE, TABLE + SECTOR).unwrap();
        flash.write(TABLE, entries.as_flattened()).unwrap();
    }

    /// Copies the running application to the other slot, with `flips` applied to a byte of each
    /// sector, and restarts into it.
    fn update(flash: &mut FlashStorage, flips: u8) -> ! {
        write_table_for_updates(flash);
        for offset in (0..SLOT_SIZE).step_by(SECTOR as usize) {
            let mut sector = read::<{ SECTOR as usize }>(flash, SLOTS[0] + offset);
            sector[0x800] ^= flips;
            flash.write(SLOTS[1] + offset, &sector).unwrap();
        }
        let mut table = [0; PARTITION_TABLE_MAX_LEN];
        let mut updater = OtaUpdater::new(flash, &mut table).unwrap();
        let mut choice = updater.ota_data().unwrap();
        choice
            .set_current_app_partition(AppPartitionSubType::Ota1)
            .unwrap();
        esp_hal::system::software_reset()
    }

    fn booted_from(flash: &mut FlashStorage) -> u32 {
        let mut table = [0; PARTITION_TABLE_MAX_LEN];
        let table = read_partition_table(flash, &mut table).unwrap();
        table.booted_partition().unwrap().unwrap().offset()
    }

    #[init]
    fn init() -> FlashStorage<'static> {
        FlashStorage::new(chip_tests::init().FLASH)
    }

    #[test]
    fn programming_clears_bits_and_erasing_sets_a_sector(mut flash: FlashStorage<'static>) {
        assert_eq!(flash.capacity(), 4 << 20);
        let edge = SPARE + SECTOR - 4;
        flash.write_nor(edge, &[0xf5; 8]).unwrap();
        flash.write_nor(edge, &[0x3f; 8]).unwrap();
        assert_eq!(read(&mut flash, edge), [0x35; 8]);
        flash.erase(SPARE, SPARE + SECTOR).unwrap();
        assert_eq!(read(&mut flash, edge), hex::<8>("ffffffff35353535"));
    }

    /// `espsecure encrypt-flash-data --aes-xts` gives the same, for a key file that counts from 0.
    #[test]
    fn an_encrypted_write_uses_the_burnt_key(mut flash: FlashStorage<'static>) {
        let key: [u8; 32] = core::array::from_fn(|index| 31 - index as u8);
        rom::burn_key(rom::KEY0 + 2, rom::FOR_FLASH, &key);
        let plain: [u8; 48] = hex(crate::aes::PLAIN);
        let words: [_; 12] = core::array::from_fn(|n| u32::from_le_bytes(plain.as_chunks().0[n]));
        rom::write_encrypted(0x9070, &words);
        let expected = "fd33d1ee1d87ea59f6e6a1deccac15e988b56b5440901e47376a4f95baa2b061d332dff4a894e9a12146394151ec5f5a";
        assert_eq!(read(&mut flash, 0x9070), hex::<48>(expected));
    }

    #[test]
    fn an_update_starts_from_the_other_slot(mut flash: FlashStorage<'static>) {
        if restarted().is_none() {
            assert_eq!(booted_from(&mut flash), SLOTS[0]);
            update(&mut flash, 0);
        }
        assert_eq!(booted_from(&mut flash), SLOTS[1]);
    }

    #[test]
    fn the_bootloader_passes_over_a_damaged_update(mut flash: FlashStorage<'static>) {
        if restarted().is_none() {
            update(&mut flash, 1);
        }
        assert_eq!(booted_from(&mut flash), SLOTS[0]);
    }
}
