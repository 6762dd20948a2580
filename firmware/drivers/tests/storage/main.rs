mod flash;

use handheld_drivers::storage::{CAPACITY, Error, Storage};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::flash::{ERASED, Flash, SECTOR, Tear};

/// The state of the `number`th save; they differ in content and length.
fn state(number: usize) -> Vec<u8> {
    let length = [300, 1001, 2048, 57, 640][number % 5];
    (0..length)
        .map(|index| (index * 7 + number) as u8)
        .collect()
}

/// The flash as a cut leaves it, for each pattern of tearing each operation of a save.
fn every_cut(flash: &Flash, value: &[u8]) -> Vec<(Flash, String)> {
    let cuts_in = |operation| {
        Tear::PATTERNS.map(|tear| {
            let name = format!("operation {operation} torn as {tear:?}");
            (flash.after_cut(value, operation, tear), name)
        })
    };
    let operations = flash.operations_to_save(value).len();
    (0..operations).flat_map(cuts_in).collect()
}

fn values() -> impl Strategy<Value = Vec<u8>> {
    // Bytes of all ones look erased, and so are the likeliest to be overlooked.
    vec(prop_oneof![any::<u8>(), Just(ERASED)], 0..1500)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 6,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        ..Default::default()
    })]

    /// Each case cuts a save that has to erase used flash first, and the save that follows it.
    #[test]
    fn h5_a_cut_at_every_byte_of_a_write_or_erase_leaves_the_old_state_or_the_new(
        values in vec(values(), 24),
        bits: u8,
    ) {
        let (mut flash, mut old, mut cut_erases) = (Flash::blank(2), None, 0);
        for new in values {
            let operations = flash.operations_to_save(&new);
            if flash.erases >= 2 && (cut_erases > 0 || operations.contains(&SECTOR)) {
                for (operation, &length) in operations.iter().enumerate() {
                    for byte in 0..length {
                        let mut torn = flash.after_cut(&new, operation, Tear::Within(byte, bits));
                        let found = torn.load();
                        let is_whole = found == old || found.as_ref() == Some(&new);
                        prop_assert!(is_whole, "operation {operation}, byte {byte}");
                        torn.save(b"later").unwrap();
                        prop_assert_eq!(torn.load().unwrap(), b"later");
                    }
                }
                if cut_erases > 0 {
                    break;
                }
                cut_erases += 1;
            }
            flash.save(&new).unwrap();
            old = Some(new);
        }
        prop_assert!(cut_erases > 0, "the saves must go round the ring");
    }
}

#[test]
fn h5_a_cut_at_any_flash_operation_leaves_the_old_state_or_the_new() {
    let mut flash = Flash::blank(3);
    for number in 0..25_usize {
        let (old, new) = (number.checked_sub(1).map(state), state(number));
        for (mut flash, cut) in every_cut(&flash, &new) {
            let found = flash.load();
            assert!(
                found == old || found == Some(new.clone()),
                "save {number}, {cut}"
            );
            // The damage must not come back when the ring reaches it again.
            for later in (100..112).map(state) {
                flash.save(&later).unwrap();
                assert!(flash.load() == Some(later), "after save {number}, {cut}");
            }
        }
        flash.save(&new).unwrap();
    }
    assert!(flash.erases > 3, "the saves must go round the ring");
}

#[test]
fn h5_one_session_of_many_saves_keeps_the_last() {
    let mut flash = Flash::blank(6);
    let mut storage = flash.open().0;
    for number in 0..100 {
        storage.save(&state(number)).unwrap();
    }
    assert_eq!(flash.load(), Some(state(99)));
    assert!(flash.erases <= 25, "{} erases", flash.erases);
}

#[test]
fn h5_another_firmware_s_data_is_no_state_and_no_obstacle() {
    let patterns: [fn(usize) -> u8; 3] = [
        |_| 0,
        |index| ((index * 0x9e37) >> 7) as u8,
        |index| {
            if index % SECTOR < 900 {
                index as u8
            } else {
                ERASED
            }
        },
    ];
    for pattern in patterns {
        let mut flash = Flash::holding((0..6 * SECTOR).map(pattern).collect());
        assert_eq!(flash.load(), None);
        for number in 0..40 {
            flash.save(&state(number)).unwrap();
            assert_eq!(flash.load(), Some(state(number)));
        }
    }
}

#[test]
fn a_value_that_is_too_long_is_refused_and_the_old_one_kept() {
    let mut flash = Flash::blank(6);
    flash.save(&[1; CAPACITY]).unwrap();
    assert_eq!(flash.save(&[2; CAPACITY + 1]), Err(Error::TooLong));
    assert_eq!(flash.load(), Some(vec![1; CAPACITY]));
}

#[test]
fn a_range_that_could_not_keep_the_old_state_is_refused() {
    for range in [0..4096, 4..8196, 0..8200] {
        let opened = Storage::open(Flash::blank(6), range);
        assert!(matches!(opened, Err(Error::BadRange)));
    }
}

/// Players' handhelds hold records like these, so every later release must read them. The bytes
/// were worked out apart from this crate, from the format's description.
#[test]
fn h5_format_1_stays_readable() {
    let records: [&[u8]; 2] = [
        b"\xaa\x54\xef\xf5\x01\x00\x03\x00\x01\x00\x00\x00old\xff",
        b"\x25\x3e\xf2\xe8\x01\x00\x05\x00\x02\x00\x00\x00state\xff\xff\xff",
    ];
    let mut bytes = records.concat();
    bytes.resize(2 * SECTOR, ERASED);
    assert_eq!(Flash::holding(bytes.clone()).load().unwrap(), b"state");

    let mut flash = Flash::blank(2);
    flash.save(b"old").unwrap();
    flash.save(b"state").unwrap();
    assert!(flash.bytes == bytes);
}
