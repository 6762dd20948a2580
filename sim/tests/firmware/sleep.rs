//! Sleep that only something outside the chip can end.

use std::time::Duration;

use shakedown_sim::{Activity, BoardSpec, Diagram, EventKind, Network, ResetCause};

use crate::{Bench, bare};

const DIAGRAM: &str = r#"{
    "parts": [
        { "type": "board-esp32-c3-devkitm-1", "id": "esp" },
        { "type": "wokwi-pushbutton", "id": "button", "attrs": { "bounce": "0" } }
    ],
    "connections": [["esp:4", "button:1.l", "", []], ["esp:GND.1", "button:2.l", "", []]]
}"#;

/// Lets a minute pass, and returns the levels of the held pin and of the other.
fn sleep(bench: &mut Bench, deep: bool) -> [Option<bool>; 2] {
    let board = bench.world.board_mut(0);
    board.set_control("button", "pressed", 0.0).unwrap();
    let (before, end) = (
        board.instructions(),
        bench.world.now() + Duration::from_secs(60),
    );
    bench.world.run_until(end, None).unwrap();
    let board = bench.world.board(0);
    assert_eq!(board.activity(), Activity::Asleep { deep });
    assert!(board.instructions() - before < 1_000_000);
    ["5", "6"].map(|pin| board.pin("esp", pin).unwrap())
}

/// Returns what the console showed meanwhile.
fn press(bench: &mut Bench) -> String {
    let board = bench.world.board_mut(0);
    board.set_control("button", "pressed", 1.0).unwrap();
    bench.wait_for("sleeper: woken by Some(Gpio)\n")
}

#[test]
fn a_key_or_a_button_ends_a_sleep_and_only_a_held_pad_outlasts_a_deep_one() {
    let board = BoardSpec {
        diagram: Diagram::parse(DIAGRAM).unwrap(),
        ..bare("sleeper")
    };
    let mut bench = Bench::new(board, Network::default());
    bench.wait_for("sleeper: woken by None\n");
    assert_eq!(sleep(&mut bench, false), [Some(true); 2]);
    bench.world.board_mut(0).write_console(b"UU");
    bench.wait_for("sleeper: woken by Some(Uart0)\n");
    sleep(&mut bench, false);
    press(&mut bench);
    assert_eq!(sleep(&mut bench, true), [Some(true), None]);
    assert_eq!(bench.events, []);
    let boot = press(&mut bench);
    assert!(
        boot.contains("rst:0x5") && !boot.contains("Saved PC"),
        "{boot}"
    );
    assert!(matches!(
        bench.events[..],
        [EventKind::Reset {
            cause: ResetCause::DeepSleep,
            ..
        }]
    ));
}
