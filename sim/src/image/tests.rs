use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

const ESP32: u8 = 0;
const ESP32_C3: u8 = 5;
const ESP32_S3: u8 = 9;

/// An application of one segment: its description's magic word, then `body`.
fn application(chip: u8, body: &[u8]) -> Vec<u8> {
    let data = [&0xabcd_5432_u32.to_le_bytes(), body].concat();
    let mut bytes = vec![0; 28];
    (bytes[0], bytes[1], bytes[12]) = (0xe9, 1, chip);
    bytes.extend((data.len() as u32).to_le_bytes());
    bytes.extend(&data);
    bytes.resize((bytes.len() + 1).next_multiple_of(16) - 1, 0);
    bytes.push(data.iter().fold(0xef, |sum, byte| sum ^ byte));
    bytes
}

fn contents(flash: &Flash, length: usize) -> Vec<u8> {
    (0..length).map(|address| flash.read(address)).collect()
}

fn merged(application: &[u8]) -> Vec<u8> {
    contents(
        &from_bytes(application, false).unwrap(),
        APP_OFFSET + application.len(),
    )
}

fn refusal(bytes: &[u8]) -> String {
    from_bytes(bytes, false).map(drop).unwrap_err().message
}

#[test]
fn an_application_gets_a_bootloader_and_a_partition_table() {
    let application = application(ESP32_C3, b"body");
    let flash = merged(&application);
    assert!(esp::is_bootloader(&flash));
    assert!(flash[PARTITION_TABLE..].starts_with(&PARTITION_MAGIC));
    assert_eq!(flash[APP_OFFSET..], application);
    assert!(from_bytes(&flash, false) == from_bytes(&application, false));
}

#[test]
fn an_image_for_another_chip_is_refused_by_name() {
    let message = refusal(&application(ESP32_S3, b""));
    assert_eq!(message, "the application is built for the ESP32-S3");
    let bootloader_at_0x1000 = [vec![0xff; 0x1000], application(ESP32, b"")].concat();
    assert_eq!(
        refusal(&bootloader_at_0x1000),
        "the bootloader is built for the ESP32"
    );
}

#[test]
fn a_merged_image_must_hold_its_whole_application() {
    let whole = merged(&application(ESP32_C3, &[7; 100]));
    assert!(refusal(&whole[..APP_OFFSET]).contains("no application"));
    assert!(refusal(&whole[..APP_OFFSET + 50]).starts_with("the application is cut short"));
}

#[test]
fn other_files_load_only_where_raw_ones_are_welcome() {
    assert_eq!(refusal(b"hello"), "this is not a firmware image");
    assert_eq!(
        contents(&from_bytes(b"hello", true).unwrap(), 6),
        b"hello\xff"
    );
}

#[test]
fn flasher_args_places_its_files_and_names_a_missing_one() {
    let dir = tempfile::tempdir().unwrap();
    let [args, data] = ["flasher_args.json", "data.bin"].map(|name| dir.path().join(name));
    let json =
        r#"{ "flash_files": { "0x4": "data.bin" }, "flash_settings": { "flash_size": "8MB" } }"#;
    std::fs::write(&args, json).unwrap();
    let error = Firmware::load(&args).unwrap_err();
    assert_eq!(
        (&error.path, &*error.message),
        (&data, "there is no such file")
    );

    std::fs::write(&data, b"ab").unwrap();
    let flash = Firmware::load(&args).unwrap().flash;
    assert_eq!(
        (flash.size(), &contents(&flash, 7)[3..]),
        (8 * MIB, &b"\xffab\xff"[..])
    );
}

proptest! {
    #![proptest_config(crate::testing::seeded(200))]

    #[test]
    fn an_application_that_is_cut_or_changed_is_refused(
        body in vec(any::<u8>(), 1..100),
        at in any::<prop::sample::Index>(),
        flips in 1..=u8::MAX,
    ) {
        const BODY: usize = 36;
        let mut bytes = application(ESP32_C3, &body);
        prop_assert!(refusal(&bytes[..1 + at.index(bytes.len() - 1)]).contains("cut short"));
        bytes[BODY + at.index(body.len())] ^= flips;
        prop_assert!(refusal(&bytes).contains("check sum"));
    }

    #[test]
    fn noise_after_an_elf_header_is_refused(noise in vec(any::<u8>(), 0..200)) {
        let bytes = [b"\x7fELF\x01\x01\x01", &noise[..]].concat();
        prop_assert!(from_bytes(&bytes, true).is_err());
    }
}
