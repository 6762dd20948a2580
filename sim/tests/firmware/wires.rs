//! Boards that are wired to each other.

use std::time::Duration;

use shakedown_sim::{Chip, Network, WireEnd, World};

use crate::chip;
use crate::talk::{Talkers, talker};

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
    let world = World::wired(1, &vec![talker(&[]); boards], &wires, Network::default());
    Talkers::of(world.unwrap(), boards)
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
