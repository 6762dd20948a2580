//! Blocks on a whole board, with a debugger in the place of their drivers.

use std::time::Duration;

use shakedown_sim::{Activity, EventKind, ResetCause, World};

use crate::program::Program;

const RTC_CNTL: u32 = 0x6000_8000;
const RTC_IO: u32 = 0x6000_8400;
const SENS: u32 = 0x6000_8800;
const MMU_TABLE: u32 = 0x600c_5000;

fn write(world: &mut World, stores: &[(u32, u32)]) {
    for (address, value) in stores {
        (world
            .board_mut(0)
            .debugger()
            .write(*address, &value.to_le_bytes()))
        .unwrap();
    }
}

fn read(world: &mut World, address: u32) -> u32 {
    world
        .board_mut(0)
        .debugger()
        .read_words::<1>(address)
        .unwrap()[0]
}

fn pass(world: &mut World, millis: u64) -> Vec<EventKind> {
    world
        .run_until(world.now() + Duration::from_millis(millis), None)
        .unwrap();
    let events = world.board_mut(0).take_events();
    events.into_iter().map(|event| event.kind).collect()
}

#[test]
fn psram_appears_as_data_and_as_code_and_starts_over_beyond_its_size() {
    const PSRAM: u32 = 1 << 15;
    let mut world = Program::idle_board(r#""psramSize": "2""#, "", "");
    write(
        &mut world,
        &[
            (MMU_TABLE + 4 * 16, PSRAM | 3),
            (MMU_TABLE + 4 * 17, PSRAM | 35),
        ],
    );
    write(&mut world, &[(0x3c10_0004, 77)]);
    assert_eq!(
        [0x4210_0004, 0x3c11_0004, 0x3c12_0004].map(|at| read(&mut world, at)),
        [77, 77, 0]
    );
}

#[test]
fn a_button_with_the_rtcs_pull_up_ends_a_deep_sleep() {
    let button = r#"{ "type": "wokwi-pushbutton", "id": "button" }"#;
    let wires = r#"["esp:4", "button:1.l"], ["esp:GND.1", "button:2.l"]"#;
    // By EXT0 and by EXT1: the register that chooses GPIO4, and the trigger.
    for (selection, trigger) in [
        ((RTC_IO + 0xdc, 4 << 27), 1),
        ((RTC_CNTL + 0xe0, 1 << 4), 2),
    ] {
        let mut world = Program::idle_board("", button, wires);
        write(
            &mut world,
            &[
                (RTC_IO + 0x84 + 4 * 4, 1 << 27 | 1 << 19), // RUE and MUX_SEL
                selection,
                (RTC_CNTL + 0x3c, trigger << 15), // WAKEUP_ENA
                (RTC_CNTL + 0x90, 1 << 31),       // DG_WRAP_PD_EN
                (RTC_CNTL + 0x18, 1 << 31),       // SLEEP_EN
            ],
        );
        pass(&mut world, 100);
        assert_eq!(world.board(0).activity(), Activity::Asleep { deep: true });
        world
            .board_mut(0)
            .set_control("button", "pressed", 1.0)
            .unwrap();
        let woke = |it: &EventKind| {
            matches!(
                it,
                EventKind::Reset {
                    cause: ResetCause::DeepSleep,
                    ..
                }
            )
        };
        assert!(pass(&mut world, 10).iter().any(woke));
        assert_eq!(read(&mut world, RTC_CNTL + 0x130), trigger); // SLP_WAKEUP_CAUSE
    }
}

#[test]
fn each_adc_converts_its_own_pad() {
    let knob = r#"{ "type": "wokwi-potentiometer", "id": "knob", "attrs": { "value": "341" } }"#;
    let mut world = Program::idle_board("", knob, r#"["esp:13", "knob:SIG"]"#);
    // MEAS1_CTRL2 and MEAS2_CTRL2. GPIO13 is the second converter's channel 2.
    let results = [SENS + 0x0c, SENS + 0x30].map(|control| {
        write(
            &mut world,
            &[(control, 0), (control, 1 << (19 + 2) | 1 << 17)],
        );
        read(&mut world, control) & 0x1_ffff
    });
    // 1100 mV lies between 824 mV at 1024 and 1222 mV at 1536.
    assert_eq!(results, [1 << 16, 1 << 16 | 1379]);
}

#[test]
fn what_is_absent_is_named_once() {
    let mut world = Program::idle_board("", "", "");
    assert!(
        pass(&mut world, 1)
            .iter()
            .all(|it| matches!(it, EventKind::Console(_)))
    );
    write(
        &mut world,
        &[
            (0x6000_8c00, 1),
            (0x6000_8c04, 1),
            (RTC_CNTL + 0xfc, 1 << 31),
        ],
    );
    let expected = ["the RTC's I2C", "the ULP coprocessor"]
        .map(|name| EventKind::Warning(format!("the firmware uses {name}, which is not modelled")));
    assert_eq!(pass(&mut world, 1), expected);
}

#[test]
fn with_gpio0_low_the_rom_answers_esptool() {
    let mut world = Program::idle_board("", "", "");
    let board = world.board_mut(0);
    board.hold_boot(true);
    [true, false]
        .into_iter()
        .for_each(|held| board.hold_reset(held));
    pass(&mut world, 50);
    let sync = [
        &[0xc0, 0, 8, 36, 0, 0, 0, 0, 0, 7, 7, 0x12, 0x20][..],
        &[0x55; 32],
        &[0xc0],
    ]
    .concat();
    let answers = (0..5).any(|_| {
        world.board_mut(0).write_console(&sync);
        let is_answer = |it: &EventKind| matches!(it, EventKind::Console(bytes) if bytes.starts_with(&[0xc0, 1, 8]));
        pass(&mut world, 50).iter().any(is_answer)
    });
    assert!(answers);
}
