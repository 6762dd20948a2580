//! How two cores share the time.

use std::time::Duration;

use shakedown_sim::{Activity, Board, Chip, EventKind, Exception, Network, World};

use crate::program::{BOOTED, CODE, COUNTS, ILL, Program, WAITI};

const RTC_CNTL_OPTIONS0: u32 = 0x6000_8000;
const RTC_CNTL_SW_CPU_STALL: u32 = 0x6000_80bc;

fn counting() -> Program {
    let mut program = Program::of_both_cores();
    (0..2).for_each(|core| program.count_for_ever(core));
    program
}

fn counts(board: &mut Board) -> [u32; 3] {
    board.debugger().read_words(COUNTS).unwrap()
}

/// What each core's count gains in a further millisecond.
fn gains(world: &mut World) -> [u32; 2] {
    let before = counts(world.board_mut(0));
    world
        .run_until(world.now() + Duration::from_millis(1), None)
        .unwrap();
    let after = counts(world.board_mut(0));
    [0, 1].map(|core| after[core] - before[core])
}

/// The bootloader leaves the clock at 80 MHz. A core may be a turn ahead.
fn is_full_speed(gain: u32) -> bool {
    gain.abs_diff(80_000 / 7) < 2000 / 7
}

#[test]
fn a_race_follows_from_the_seed_however_time_is_sliced() {
    let race = |seed, slices| counts(counting().run(seed, slices).board_mut(0));
    let [first, second, shared] = race(1, 1);
    assert!(shared < first + second, "no update was lost");
    assert_eq!(race(1, 997), [first, second, shared]);
    assert_ne!(race(2, 1), [first, second, shared]);
}

#[test]
fn both_cores_run_at_full_speed_and_a_stalled_one_not_at_all() {
    let mut world = counting().run(1, 1);
    assert!(gains(&mut world).into_iter().all(is_full_speed));
    for (address, value) in [
        (RTC_CNTL_SW_CPU_STALL, 0x21_u32 << 20),
        (RTC_CNTL_OPTIONS0, 2),
    ] {
        world
            .board_mut(0)
            .debugger()
            .write(address, &value.to_le_bytes())
            .unwrap();
    }
    let [first, second] = gains(&mut world);
    assert!(is_full_speed(first) && second == 0, "{first} and {second}");
}

#[test]
fn cores_that_wait_cost_nothing() {
    let mut program = Program::of_both_cores();
    program.code.iter_mut().for_each(|code| code.push(WAITI));
    let mut world = program.run(1, 1);
    assert_eq!(world.board(0).activity(), Activity::Idle);
    let executed = world.board(0).instructions();
    world.run_until(BOOTED * 10, None).unwrap();
    assert_eq!(world.board(0).instructions(), executed);
}

#[test]
fn a_crash_of_the_second_core_has_its_own_backtrace() {
    let mut program = Program::of_both_cores();
    program.count_for_ever(0);
    program.code[1].push(ILL);
    let events = program.run(1, 1).board_mut(0).take_events();
    let crash = events.into_iter().find_map(|event| match event.kind {
        EventKind::Exception {
            cause, backtrace, ..
        } => Some((cause, backtrace[0])),
        _ => None,
    });
    assert_eq!(crash, Some((Exception::IllegalInstruction, CODE[1])));
}

#[test]
fn an_image_on_a_board_with_another_chip_is_refused() {
    assert_eq!(counting().board(Chip::Esp32s3).check(), Ok(()));
    assert_eq!(
        counting()
            .board(Chip::Esp32c3)
            .check()
            .unwrap_err()
            .to_string(),
        "the firmware is built for the ESP32-S3, but the diagram's board has an ESP32-C3"
    );
}

#[test]
fn random_numbers_follow_from_the_seed_and_differ_between_boards() {
    const WDEV_RND: u32 = 0x6003_507c;
    let draw = |seed| {
        let boards = [(); 2].map(|()| counting().board(Chip::Esp32s3));
        let mut world = World::new(seed, &boards, Network::default());
        [0, 1].map(|board| world.board_mut(board).debugger().read_words::<1>(WDEV_RND))
    };
    assert_ne!(draw(1)[0], draw(1)[1]);
    assert_ne!(draw(1), draw(2));
    assert_eq!(draw(1), draw(1));
}

#[test]
fn each_core_has_its_own_dedicated_gpio() {
    const FUNC0_OUT_SEL_CFG: u32 = 0x6000_4554;
    const SET_BIT_GPIO_OUT: u32 = 0x75_4004;
    let mut program = Program::of_both_cores();
    // The first two lines of core 0, and then those of core 1.
    for (pad, signal) in [(4, 221), (5, 222), (6, 129), (7, 130)] {
        program.store(0, FUNC0_OUT_SEL_CFG + 4 * pad, signal);
    }
    for (core, lines) in [(0, 0b01), (1, 0b10)] {
        program.code[core].extend([SET_BIT_GPIO_OUT | lines << 4, WAITI]);
    }
    let world = program.run(1, 1);
    let levels = ["4", "5", "6", "7"].map(|pin| world.board(0).pin("esp", pin).unwrap());
    assert_eq!(levels, [true, false, false, true].map(Some));
}

#[test]
fn a_core_whose_cache_the_other_has_switched_off_waits_unless_the_flash_is_written() {
    const DCACHE_CTRL1: u32 = 0x600c_4004;
    const SPI1_CMD: u32 = 0x6000_2000;
    const FLASH_WREN: u32 = 1 << 30;
    const FLASH_SE: u32 = 1 << 24;
    let mut program = Program::of_both_cores();
    // It waits for the other core's first round: l32i a3, a2, 4; beqz a3, back to that.
    program.l32r(0, 2, COUNTS);
    program.code[0].extend([0x1_2232, (-7_i32 as u32) << 12 | 0x316]);
    program.store(0, DCACHE_CTRL1, 0b11);
    program.code[0].push(WAITI);
    program.l32r(1, 4, 0x3c00_0020);
    program.count_for_ever(1);
    // In place of the jump: l32i a3, a4, 0, and a jump to the same place.
    program.code[1].pop();
    program.code[1].extend([0x2432, (-25_i32 as u32) << 6 | 6]);
    let after = |stores: &[(u32, u32)]| {
        let mut world = program.run(1, 1);
        for (address, value) in stores {
            let mut debugger = world.board_mut(0).debugger();
            debugger.write(*address, &value.to_le_bytes()).unwrap();
        }
        let runs = gains(&mut world)[1] > 0;
        let mut events = world.board_mut(0).take_events().into_iter();
        (
            runs,
            events.any(|it| matches!(it.kind, EventKind::Crash { .. })),
        )
    };
    assert_eq!(after(&[]), (false, false));
    assert_eq!(after(&[(DCACHE_CTRL1, 0)]), (true, false));
    assert_eq!(
        after(&[(SPI1_CMD, FLASH_WREN), (SPI1_CMD, FLASH_SE)]),
        (true, true)
    );
}
