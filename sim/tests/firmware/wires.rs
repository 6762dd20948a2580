//! Boards that are wired to each other.

use std::time::Duration;

use shakedown_sim::{AccessKind, BoardSpec, Chip, Engine, Network, Watch, WireEnd, World};

use crate::talk::{Talkers, talker};
use crate::{bare, chip};

/// The firmware's output is GPIO4, its input 5, its clock 6 and its select 7.
const CROSSED: &str = "0:4-1:5 0:5-1:4 0:6-1:6 0:7-1:7 0:GND.1-1:GND.2";

fn pin_name(on_the_c3: &str) -> &str {
    match (chip(), on_the_c3) {
        (Chip::Esp32, "6") => "18",
        (Chip::Esp32, "7") => "19",
        (Chip::Esp32, "3V3.1") => "3V3",
        _ => on_the_c3,
    }
}

fn wired(boards: usize, wires: &str) -> Talkers {
    Talkers::of(world(&vec![talker(&[]); boards], wires), boards)
}

fn world(boards: &[BoardSpec], wires: &str) -> World {
    let end = |text: &str| {
        let (board, pin) = text.split_once(':').unwrap();
        WireEnd {
            board: board.parse().unwrap(),
            part: "esp".to_owned(),
            pin: pin_name(pin).to_owned(),
        }
    };
    let wire = |text: &str| <[_; 2]>::from(text.split_once('-').unwrap()).map(end);
    let wires: Vec<_> = wires.split(' ').map(wire).collect();
    World::wired(1, boards, &wires, Network::default()).unwrap()
}

/// The second board starts to listen, and then the first speaks. Returns what both print.
fn converse(talkers: &mut Talkers, speaker: &str, listener: &str) -> [String; 2] {
    talkers.tell(1, listener);
    talkers.pass(Duration::from_millis(5));
    [talkers.ask(0, speaker), talkers.answer(1)]
}

#[test]
fn an_open_drain_line_is_low_while_any_of_three_boards_pulls_it() {
    let mut talkers = wired(3, "0:4-1:4 1:4-2:4 2:4-0:4");
    (0..3).for_each(|board| talkers.order(board, "wire set 1"));
    for (board, level, line) in [(0, 0, false), (2, 0, false), (0, 1, false), (2, 1, true)] {
        talkers.order(board, &format!("wire set {level}"));
        let levels = [0, 1, 2].map(|board| talkers.world.board(board).pin("esp", "4"));
        assert_eq!(levels.map(Result::unwrap), [Some(line); 3]);
    }
    assert!(talkers.warnings().is_empty());
}

#[test]
fn a_pulse_keeps_its_length_whatever_the_slices() {
    let [whole, sliced] = [Duration::from_secs(1), Duration::from_nanos(13_700)].map(|slice| {
        let mut talkers = wired(2, CROSSED);
        talkers.slice = slice;
        let [_, measured] = converse(&mut talkers, "wire pulse 250", "wire measure");
        (measured, talkers.world.now())
    });
    let micros: u32 = whole.0.split_whitespace().nth(1).unwrap().parse().unwrap();
    // Each of the two readings is rounded down.
    assert!((249..254).contains(&micros), "{micros}");
    assert_eq!(whole, sliced);
}

#[test]
fn no_board_is_past_the_console_byte_at_which_a_run_stops() {
    let mut talkers = wired(2, CROSSED);
    talkers.order(0, "wire set 1");
    talkers.tell(1, "");
    let typed_at = talkers.world.board_mut(1).take_events()[0].at;
    // Its instruction may end a little later.
    assert!(typed_at - talkers.world.now() < Duration::from_nanos(13));
}

#[test]
fn two_boards_that_poll_a_wire_skip_their_loops_and_see_what_they_would_without() {
    let [skipped, run] = [Engine::Translate, Engine::Reference].map(|engine| {
        let mut talkers = wired(3, "0:4-1:5 0:4-2:5");
        talkers.world = talkers.world.with_engine(engine);
        (1..3).for_each(|board| talkers.tell(board, "wire measure"));
        talkers.pass(Duration::from_millis(5));
        let before = talkers.world.board(1).instructions();
        talkers.tell(0, "wire pulse 250");
        talkers.pass(Duration::from_millis(5));
        let instructions = talkers.world.board(1).instructions() - before;
        let answers = [1, 2].map(|board| (talkers.answer(board), talkers.world.now()));
        (answers, instructions)
    });
    assert_eq!(skipped.0, run.0);
    assert!(skipped.1 < run.1 / 4, "{skipped:?} {run:?}");
}

#[test]
fn a_wire_changes_nothing_for_boards_that_only_compute() {
    if chip() != Chip::Esp32c3 {
        return;
    }
    let boards = [bare("crunch"), bare("crunch")];
    let apart = World::new(1, &boards, Network::default());
    let [apart, joined] = [apart, world(&boards, "0:4-1:5")].map(|mut world| {
        while world.now() < Duration::from_millis(300) {
            world.run_until(Duration::from_millis(300), None).unwrap();
        }
        [0, 1].map(|board| world.board_mut(board).take_events())
    });
    assert_eq!(apart, joined);
}

/// Gives a busy ESP32-C3 an interrupt on a falling edge of GPIO5, and halts it at the vector.
fn halt_at_edge_interrupt(world: &mut World, board: usize) {
    const LINE: u32 = 1;
    const MSTATUS: u32 = 0x300;
    const MTVEC: u32 = 0x305;
    const MIE: u32 = 1 << 3;
    let mut debugger = world.board_mut(board).debugger();
    for (address, value) in [
        (0x6000_9018, 0x1300),         // IO_MUX_GPIO5: an input, pulled up
        (0x6000_4088, 0x2100),         // GPIO_PIN5
        (0x600c_2040, LINE),           // GPIO_INTERRUPT_PRO_MAP
        (0x600c_2104, 1 << LINE),      // CPU_INT_ENABLE
        (0x600c_2114 + 4 * LINE, 0xf), // CPU_INT_PRI
    ] {
        debugger.write(address, &u32::to_le_bytes(value)).unwrap();
    }
    let [status, vectors] = [MSTATUS, MTVEC].map(|number| debugger.csr(number).unwrap());
    debugger.set_csr(MSTATUS, status | MIE);
    debugger.add_watch(Watch {
        kind: AccessKind::Fetch,
        address: (vectors & !3) + 4 * LINE,
        size: 4,
    });
}

#[test]
fn a_busy_core_takes_an_edge_s_interrupt_soon_and_at_one_place_whatever_the_slices() {
    if chip() != Chip::Esp32c3 {
        return;
    }
    let [whole, coarse, fine] = [1_000_000_000, 13_700, 90].map(|nanos| {
        let mut talkers = Talkers::of(world(&[talker(&[]), bare("crunch")], "0:4-1:5"), 1);
        talkers.pass(Duration::from_millis(100));
        halt_at_edge_interrupt(&mut talkers.world, 1);
        talkers.tell(0, "wire pulse 250");
        let (world, mut high_at) = (&mut talkers.world, Duration::ZERO);
        while world.board_mut(1).debugger().halted().is_none() {
            assert!(world.now() < Duration::from_secs(1));
            if world.board(1).pin("esp", "5").unwrap() == Some(true) {
                high_at = world.now();
            }
            let deadline = world.now() + Duration::from_nanos(nanos);
            world.run_until(deadline, None).unwrap();
        }
        let debugger = world.board_mut(1).debugger();
        let registers: Vec<_> = (0..32).map(|index| debugger.register(index)).collect();
        ((world.now(), registers), world.now() - high_at)
    });
    assert_eq!([&whole.0, &coarse.0], [&fine.0; 2]);
    assert!(fine.1 < Duration::from_nanos(2200), "{:?}", fine.1);
}

#[test]
fn uarts_understand_each_other_only_at_the_same_rate() {
    let heard = converse(
        &mut wired(2, CROSSED),
        "wire uart 2000000 asks ping",
        "wire uart 2000000 answers pong",
    );
    assert_eq!(heard, ["heard pong\ndone", "heard ping\ndone"]);
    let [_, garbled] = converse(
        &mut wired(2, CROSSED),
        "wire uart 9600 asks ping",
        "wire uart 19200 answers pong",
    );
    assert!(!garbled.contains("ping"), "{garbled}");
}

#[test]
fn an_spi_master_and_its_slave_swap_bytes() {
    let heard = converse(
        &mut wired(2, CROSSED),
        "wire spi master ping",
        "wire spi slave pong",
    );
    assert_eq!(heard, ["heard pong\ndone", "heard ping\ndone"]);
}

#[test]
fn a_twai_frame_is_acknowledged_only_by_a_board_that_listens() {
    let bus = "0:4-1:4 1:4-0:5 0:5-1:5";
    assert_eq!(
        converse(&mut wired(2, bus), "wire twai ping", "wire twai"),
        ["done", "heard ping\ndone"]
    );
    assert!(wired(2, bus).ask(0, "wire twai ping").starts_with("failed"));
}

#[test]
fn outputs_that_fight_across_a_wire_are_a_short_circuit() {
    let mut talkers = wired(2, "0:4-1:3V3.1");
    talkers.order(0, "wire set 0");
    let warning = "short circuit: two outputs fight over GPIO4, another board";
    assert!(
        talkers.warnings().contains(&warning),
        "{:?}",
        talkers.warnings()
    );
}
