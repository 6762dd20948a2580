//! The real ROM, with small programs for it to start.

use std::path::Path;
use std::time::Duration;

use crate::board::BoardSpec;
use crate::diagram::Diagram;
use crate::event::EventKind;
use crate::image::Firmware;
use crate::net::Network;
use crate::testing::console_of;
use crate::world::World;

/// UART0 at its second address, DPORT, two flags that are loaded as zeros, and where the second core starts.
const LITERALS: [u32; 4] = [0x6000_0000, 0x3ff0_0000, IRAM + 0x1f8, SECOND_CORE];
const IRAM: u32 = 0x4008_0000;
const FIRST_CORE: u32 = IRAM + 0x10;
const SECOND_CORE: u32 = IRAM + 0x100;

const NOP: u32 = 0x0020f0;
const HALT: u32 = 0xffff06; // j .
/// With UART0 in `a2`.
const PRINT_AND_HALT: [u32; 5] = [
    0x072242, // l32i a4, a2, STATUS
    0xf9f477, // bbsi a4, 23, back while the FIFO is full
    0x7ea032, // movi a3, '~'
    0x006232, // s32i a3, a2, FIFO
    HALT,
];

/// Each core's code finds the literals in `a2`, `a5`, `a6` and `a7`.
fn firmware(offset: usize, code: [&[u32]; 2]) -> Firmware {
    let mut program = LITERALS.map(u32::to_le_bytes).concat();
    for (start, code) in [FIRST_CORE, SECOND_CORE].into_iter().zip(code) {
        program.resize((start - IRAM) as usize, 0);
        let l32r = |(index, register): (u32, u32)| {
            let words = (IRAM / 4 + index).wrapping_sub((start + 3 * index).div_ceil(4));
            words << 8 | register << 4 | 1
        };
        for instruction in (0..)
            .zip([2, 5, 6, 7])
            .map(l32r)
            .chain(code.iter().copied())
        {
            program.extend(&instruction.to_le_bytes()[..3]);
        }
    }
    program.resize(0x200, 0);
    let header = [
        0x2002_01e9,
        FIRST_CORE,
        0xee,
        0,
        0,
        0,
        IRAM,
        program.len() as u32,
    ];
    let check_sum = program.iter().fold(0xef, |sum, byte| sum ^ byte);
    let header = header.map(u32::to_le_bytes).concat();
    let image = [&header[..], &program, &[0; 15], &[check_sum]].concat();
    Firmware::from_pieces(Path::new("image"), &[(offset, image)]).unwrap()
}

#[test]
fn the_rom_starts_an_image_whose_file_begins_at_its_boot_offset_or_at_zero() {
    for offset in [0, 0x1000] {
        let console = console_of(firmware(offset, [&PRINT_AND_HALT, &[]]));
        let banner = "rst:0x1 (POWERON_RESET),boot:0x13 (SPI_FAST_FLASH_BOOT)";
        assert!(console.contains(banner), "{console}");
        assert!(console.ends_with("entry 0x40080010\r\n~"), "{console}");
    }
}

#[test]
fn a_core_that_is_parked_at_a_high_level_sees_a_short_pulse_of_a_flag() {
    let starts_and_pulses = [
        &[
            0x01a032, // movi a3, 1
            0x00a042, // movi a4, 0
            0x0e6572, // s32i a7, a5, APPCPU_CTRL_D
            0x0c6532, // s32i a3, a5, APPCPU_CTRL_B
            0x0b6542, // s32i a4, a5, APPCPU_CTRL_A
            0x002672, // l32i a7, a6, 0
            0xff9716, // beqz a7, back until the other is parked
            0x016632, // s32i a3, a6, 4
        ][..],
        &[NOP; 24],
        &[0x016642, HALT], // s32i a4, a6, 4
    ];
    let parks = [
        0x006530, // rsil a3, 5
        0x006662, // s32i a6, a6, 0
        0x012632, // l32i a3, a6, 4
        0xff9316, // beqz a3, back
    ];
    let code = [
        starts_and_pulses.concat(),
        [&parks[..], &PRINT_AND_HALT].concat(),
    ];
    let console = console_of(firmware(0x1000, [&code[0], &code[1]]));
    assert!(console.ends_with('~'), "{console}");
}

#[test]
fn with_gpio0_low_the_rom_finds_the_baud_rate_and_answers_a_flasher() {
    let text = r#"{ "parts": [{ "type": "board-esp32-devkit-c-v4", "id": "esp" }],
        "connections": [["esp:0", "esp:GND.1"]] }"#;
    let (firmware, diagram) = (Firmware::blank(), Diagram::parse(text).unwrap());
    let mut world = World::new(1, &[BoardSpec { firmware, diagram }], Network::default());
    let sync = [
        &[0xc0, 0, 8, 36, 0, 0, 0, 0, 0, 7, 7, 0x12, 0x20][..],
        &[0x55; 32],
        &[0xc0],
    ]
    .concat();
    for attempt in 1..=8 {
        (world.run_until(Duration::from_millis(20 * attempt), None)).unwrap();
        world.board_mut(0).write_console(&sync);
    }
    let mut console = Vec::new();
    for event in world.board_mut(0).take_events() {
        match event.kind {
            EventKind::Console(bytes) => console.extend(bytes),
            EventKind::Warning(text) => panic!("{text}"),
            _ => {}
        }
    }
    assert!(
        console.windows(3).any(|bytes| bytes == [0xc0, 1, 8]),
        "{}",
        console.escape_ascii()
    );
}
