//! The time that the flash takes, and its cache.

use std::time::Duration;

use shakedown_sim::{
    AccessKind, BoardSpec, Chip, CrashSign, Diagram, Engine, EventKind, FlashRefusal, Network,
};

use crate::{Bench, bare, chip};

fn ready() -> Bench {
    let devkit = format!(
        r#"{{ "parts": [{{ "type": "{}", "id": "esp" }}] }}"#,
        chip().devkit()
    );
    let board = BoardSpec {
        diagram: Diagram::parse(&devkit).unwrap(),
        ..bare("pitfalls")
    };
    let mut bench = Bench::new(board, Network::default());
    bench.wait_for("pitfalls: ready");
    bench
}

#[test]
fn waiting_for_an_erase_runs_few_instructions() {
    let mut bench = ready();
    let (start, before) = (bench.world.now(), bench.world.board(0).instructions());
    bench.world.board_mut(0).write_console(b"avoid constant\n");
    bench.wait_for("read 7");
    assert!(bench.world.now() - start > Duration::from_millis(50));
    // The erase lasts four million cycles.
    let instructions = bench.world.board(0).instructions() - before;
    assert!(instructions < 100_000, "{instructions}");
}

#[test]
fn a_handler_meets_the_closed_cache_at_the_same_instant_in_any_slices_and_engine() {
    let run = |slice, engine| {
        let mut bench = ready();
        bench.slice = slice;
        bench.world = bench.world.with_engine(engine);
        bench.world.board_mut(0).write_console(b"avoid handler\n");
        bench.wait_for("ticked: true\nsurvived\n");
        let survived = bench.world.now();
        bench.world.board_mut(0).write_console(b"handler\n");
        let end = survived + Duration::from_millis(15);
        while bench.world.now() < end {
            let until = end.min(bench.world.now() + slice);
            bench.world.run_until(until, None).unwrap();
        }
        let events = bench.world.board_mut(0).take_events().into_iter();
        let mut crashes = events.filter(|event| matches!(event.kind, EventKind::Crash { .. }));
        (survived, crashes.next().expect("a crash"))
    };
    let expected = run(Duration::from_secs(1), Engine::Translate);
    let EventKind::Crash { sign, .. } = expected.1.kind else {
        unreachable!()
    };
    assert!(matches!(
        sign,
        CrashSign::FlashAccess {
            kind: AccessKind::Fetch,
            refusal: FlashRefusal::CacheIsOff,
            ..
        }
    ));
    assert_eq!(run(Duration::from_nanos(1730), Engine::Translate), expected);
    assert_eq!(run(Duration::from_secs(1), Engine::Interpret), expected);
}

#[test]
fn an_interrupt_does_not_wait_for_the_flash() {
    const SLICE: Duration = Duration::from_micros(20);
    let timg1_int_raw = match chip() {
        Chip::Esp32 => 0x3ff6_009c,
        Chip::Esp32c6 => 0x6000_9074,
        _ => 0x6002_0074,
    };
    let mut bench = ready();
    bench.world.board_mut(0).write_console(b"handler\n");
    let has_fired = (0..1000).any(|_| {
        bench
            .world
            .run_until(bench.world.now() + SLICE, None)
            .unwrap();
        bench
            .world
            .board_mut(0)
            .debugger()
            .read_words(timg1_int_raw)
            == Some([1])
    });
    bench
        .world
        .run_until(bench.world.now() + SLICE, None)
        .unwrap();
    let mut events = bench.world.board_mut(0).take_events().into_iter();
    assert!(has_fired && events.any(|it| matches!(it.kind, EventKind::Crash { .. })));
}

#[test]
fn a_refused_load_raises_the_caches_error() {
    // The error's enable, the register that shows it, and its bit there.
    let (enable, status, bit) = match chip() {
        Chip::Esp32 => (0x3ff0_05a0, 0x3ff0_03fc, 14),
        Chip::Esp32c6 => (0x600c_8168, 0x600c_8174, 4),
        Chip::Esp32s3 => (0x600c_40e8, 0x600c_40f0, 3),
        _ => (0x600c_4084, 0x600c_408c, 3),
    };
    let mut bench = ready();
    let mut debugger = bench.world.board_mut(0).debugger();
    debugger.write(enable, &u32::to_le_bytes(1 << bit)).unwrap();
    for (line, errors) in [("avoid constant\n", 0), ("constant\n", 1 << bit)] {
        bench.world.board_mut(0).write_console(line.as_bytes());
        bench.wait_for("survived");
        let mut debugger = bench.world.board_mut(0).debugger();
        assert_eq!(debugger.read_words(status), Some([errors]));
    }
}
