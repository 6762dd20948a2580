//! Images and diagrams.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::json;
use shakedown_sim::{BoardSpec, Diagram, Firmware, Network, World, limits};

use crate::{seeded, spliced, splices, word};

const PARTITION_TABLE: usize = 0x8000;
const APPLICATION: usize = 0x1_0000;
const ELF_SECTION_TABLE: usize = 0x20;

fn in_repository(file: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(file)
}

/// A file, and the ranges that hold its structure.
type Sample = (Vec<u8>, Vec<std::ops::Range<usize>>);

static SAMPLES: LazyLock<[Sample; 4]> = LazyLock::new(|| {
    let path = in_repository("build/faults.elf");
    let elf = fs::read(&path).expect("run `cargo xtask firmware faults` first");
    let sections = u32::from_le_bytes(*elf[ELF_SECTION_TABLE..].first_chunk().unwrap()) as usize;
    let mut merged = Firmware::load(&path).unwrap().to_bytes();
    merged.truncate(merged.iter().rposition(|&byte| byte != 0xff).unwrap() + 1);
    let application = merged[APPLICATION..].to_vec();
    let block = |(index, data): (usize, &[u8])| {
        let address = (APPLICATION + 256 * index) as u32;
        let head = [
            0x0a32_4655,
            0x9e5d_5157,
            0,
            address,
            data.len() as u32,
            0,
            0,
            0,
        ];
        let mut block = [head.map(u32::to_le_bytes).as_flattened(), data].concat();
        block.resize(508, 0);
        [block, 0x0ab1_6f30_u32.to_le_bytes().into()].concat()
    };
    let uf2 = application
        .chunks(256)
        .enumerate()
        .flat_map(block)
        .collect();
    let elf_parts = vec![0..0x100, sections..elf.len()];
    let table = PARTITION_TABLE..PARTITION_TABLE + 0x80;
    [
        (elf, elf_parts),
        (application, vec![0..0x24, 0..0x140]),
        (
            merged,
            vec![0..0x20, table, APPLICATION..APPLICATION + 0x24],
        ),
        (uf2, vec![0..0x60, 512..544]),
    ]
});

/// What the addresses in an image look like.
fn address() -> impl Strategy<Value = u32> {
    let bases = [
        0,
        0x3c00_0000,
        0x3fc8_0000,
        0x4037_c000,
        0x4200_0000,
        0x4280_0000,
        0x5000_0000,
    ];
    (select(bases.to_vec()), word()).prop_map(|(base, offset)| base + offset % 0x2_0000)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_damaged_image_is_refused_or_fits_a_flash(
        kind in select(&[0, 0, 0, 1, 2, 3][..]),
        changes in vec((any::<[Index; 2]>(), prop_oneof![word(), address()]), 1..6),
        cut in prop::option::weighted(0.1, any::<Index>()),
    ) {
        let (mut bytes, ranges) = SAMPLES[kind].clone();
        for ([range, at], value) in changes {
            let range = range.get(&ranges);
            let at = range.start + 4 * at.index(range.len() / 4);
            bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
        }
        bytes.truncate(cut.map_or(bytes.len(), |cut| cut.index(bytes.len())));
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytes).unwrap();
        match Firmware::load_any(file.path()) {
            Ok(firmware) => prop_assert!(firmware.to_bytes().len() <= limits::FLASH),
            Err(error) => prop_assert_eq!(error.path, file.path()),
        }
    }
}

/// Every word in backticks on the manual's page of parts, among which are all types and attributes.
static WORDS: LazyLock<[Vec<String>; 2]> = LazyLock::new(|| {
    let page = fs::read_to_string(in_repository("docs/parts.md")).unwrap();
    let words = page.split('`').skip(1).step_by(2).map(String::from);
    let words: std::collections::BTreeSet<_> = words.collect();
    let is_simulated = |kind: &String| {
        diagram(kind, &json!({})).is_ok_and(|it| {
            let mut warnings = it.warnings().iter();
            !warnings.any(|warning| warning.message.contains("not simulated"))
        })
    };
    let kinds = words
        .iter()
        .flat_map(|word| [word.clone(), format!("wokwi-{word}")]);
    let kinds: Vec<_> = kinds.filter(is_simulated).collect();
    assert!(kinds.len() > 30, "{kinds:?}");
    [kinds, words.into_iter().collect()]
});

const VALUES: &[&str] = &[
    "",
    "0",
    "1",
    "-1",
    "2",
    "0.5",
    "255",
    "256",
    "4096",
    "65536",
    "4294967295",
    "4294967296",
    "1e300",
    "-1e300",
    "1e-300",
    "NaN",
    "inf",
    "0x",
    "0xffffffff",
    "é",
    "#",
    "true",
    "9999-99-99T99:99:99Z",
];
const JSON_PIECES: &[&str] = &[
    "", "\"", "\\", "[", "]", "{", "}", ",", ":", ".", "//", "/*", "\n", "é", "1e999", "null",
];

fn diagram(
    kind: &str,
    attributes: &serde_json::Value,
) -> Result<Diagram, shakedown_sim::DiagramIssue> {
    let board = json!({ "type": "board-esp32-c3-devkitm-1", "id": "esp" });
    let part =
        json!({ "type": kind, "id": "p", "attrs": attributes, "rotate": attributes["rotate"] });
    Diagram::parse(&json!({ "parts": [board, part] }).to_string())
}

proptest! {
    #![proptest_config(seeded(4))]

    /// One value goes to all attributes at first, and then to fewer as the part refuses it for some.
    #[test]
    fn a_part_takes_or_refuses_any_attribute_and_control(
        values in select(VALUES).prop_flat_map(|usual| vec(prop_oneof![Just(usual), select(VALUES)], 7)),
        level in select(VALUES),
    ) {
        let [kinds, names] = &*WORDS;
        for kind in kinds {
            let mut taken = json!({});
            for (name, value) in names.iter().zip(values.iter().cycle()) {
                if diagram(kind, &json!({ name: value })).is_ok() {
                    taken[name] = json!(value);
                }
            }
            let Ok(diagram) = diagram(kind, &taken) else { continue };
            let controls = diagram.parts()[1].controls.clone();
            let board = BoardSpec { firmware: Firmware::blank(), diagram };
            let mut world = World::new(1, &[board], Network::default());
            world.board_mut(0).debugger().park();
            for control in controls {
                _ = world.board_mut(0).set_control("p", &control, level.parse().unwrap_or(1.0));
            }
            world.run_until(Duration::from_millis(20), None).unwrap();
            prop_assert_eq!(world.now(), Duration::from_millis(20));
            if let Ok(screen) = world.board(0).screen("p") {
                prop_assert_eq!(screen.pixels.len(), (screen.width * screen.height) as usize);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn every_issue_of_a_damaged_diagram_points_into_its_text(splices in splices(JSON_PIECES)) {
        let bytes = spliced(&fs::read_to_string(in_repository("diagram.json")).unwrap(), &splices);
        let text = String::from_utf8_lossy(&bytes);
        let issues = Diagram::parse(&text).map_or_else(|issue| vec![issue], |it| it.warnings().to_vec());
        for issue in issues {
            prop_assert!(text.get(issue.span).is_some());
        }
    }
}
