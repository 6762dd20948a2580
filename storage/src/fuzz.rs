use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;
use crate::nvs::{IntegerType, Value, Values};

const ALL: [FileSystem; 4] = [
    FileSystem::LittleFs,
    FileSystem::Spiffs,
    FileSystem::Fat,
    FileSystem::RawFat,
];
const SIZE: usize = 256 * SECTOR;

/// `cargo xtask fuzz` gives other seeds.
fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Sizes around the ends of pages and blocks, and contents in which no two blocks are alike.
fn bytes() -> impl Strategy<Value = Vec<u8>> {
    let size = (
        select(&[0, 128, 251, 4000, 4096, 8188, 25_853, 57_000][..]),
        0..3_usize,
    );
    (size, any::<u8>()).prop_map(|((size, more), salt)| {
        Vec::from_iter((0..(size + more).saturating_sub(1)).map(|at| (at / 97 + at) as u8 ^ salt))
    })
}

fn files() -> impl Strategy<Value = Files> {
    btree_map(
        "([ab]/){0,3}[cdé]{1,3}\\.(py|json)",
        bytes().prop_map(Some),
        0..12,
    )
}

fn values() -> impl Strategy<Value = Values> {
    let value = prop_oneof![
        (select(&IntegerType::ALL[..]), 0..128_i128)
            .prop_map(|((_, kind), it)| Value::Integer(kind, it)),
        any::<i64>().prop_map(|it| Value::Integer(IntegerType::ALL[7].1, it.into())),
        "[a-z]{0,3999}".prop_map(|it| Value::Text(it.into())),
        bytes().prop_map(Value::Blob),
    ];
    btree_map(("[ab]", "[a-z]{1,15}"), value, 0..12)
}

fn damage() -> impl Strategy<Value = Vec<(Index, Index, u8)>> {
    vec(any::<(Index, Index, u8)>(), 1..12)
}

/// Mostly at the starts of the sectors in use, where the tables are.
fn spoil(image: &mut [u8], damage: &[(Index, Index, u8)]) {
    for (sector, offset, byte) in damage {
        let reach = if byte % 2 == 0 { 64 } else { SECTOR };
        image[sector.index(12) * SECTOR + offset.index(reach)] = byte.rotate_right(1);
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn files_come_back_as_they_went_in(system in select(&ALL[..]), files in files()) {
        let image = system.build(&files, SIZE).unwrap();
        prop_assert_eq!(FileSystem::of(&image), Some(system));
        let mut read = system.read(&image).unwrap();
        read.retain(|_, contents| contents.is_some());
        prop_assert!(read == files);
    }

    #[test]
    fn a_card_of_any_size_keeps_its_files_apart_from_its_clones(size in select(&[1, 8, 33, 4096][..]), files in files()) {
        let disk = Disk::formatted(&files, size << 20).unwrap();
        let mut erased = disk.clone();
        erased.erase(0..=disk.blocks() - 1);
        prop_assert_eq!(erased.files(), Err(Error::Damaged));
        let mut read = disk.files().unwrap();
        read.retain(|_, contents| contents.is_some());
        prop_assert!(read == files);
    }

    #[test]
    fn values_come_back_as_they_went_in(values in values()) {
        prop_assert!(nvs::read(&nvs::build(&values, SIZE).unwrap()) == Some(values));
    }

    #[test]
    fn damage_never_makes_up_a_value(values in values(), damage in damage()) {
        let mut image = nvs::build(&values, SIZE).unwrap();
        spoil(&mut image, &damage);
        prop_assert!(nvs::read(&image).iter().flatten().all(|(key, value)| values.get(key) == Some(value)));
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_damaged_image_gives_a_bounded_answer(system in select(&ALL[..]), files in files(), damage in damage()) {
        let mut image = system.build(&files, SIZE).unwrap();
        spoil(&mut image, &damage);
        let read = FileSystem::of(&image).unwrap_or(system).read(&image).unwrap_or_default();
        prop_assert!(read.values().flatten().map(Vec::len).sum::<usize>() <= 16 * SIZE);
    }
}

#[test]
fn what_does_not_fit_is_refused_with_both_sizes() {
    let files = Files::from([("big".to_owned(), Some(vec![7; SIZE]))]);
    for system in ALL {
        let Err(Error::Full { needed, available }) = system.build(&files, SIZE) else {
            panic!("{system:?} took it");
        };
        assert!(available <= SIZE && SIZE <= needed, "{system:?}");
        assert!(
            system.build(&files, needed + 32 * SECTOR).is_ok(),
            "{system:?}"
        );
        assert!(system.build(&files, SECTOR).is_err() && FileSystem::of(&[ERASED; SIZE]).is_none());
    }
    let long = Files::from([("a".repeat(31), Some(Vec::new()))]);
    assert!(matches!(
        FileSystem::Spiffs.build(&long, SIZE),
        Err(Error::LongName { most: 31, .. })
    ));
    let alike = Files::from(["a.txt", "A.txt"].map(|name| (name.to_owned(), Some(Vec::new()))));
    assert!(matches!(
        FileSystem::Fat.build(&alike, SIZE),
        Err(Error::Invalid(_))
    ));
}
