//! Booting, the consoles, and the ways in which firmware goes wrong.

use std::time::Duration;

use shakedown_sim::{Activity, BoardSpec, Diagram, EventKind, Exception, Network, World};

use crate::{Bench, bare};

fn after_typing(line: &str) -> Bench {
    let mut bench = Bench::new(bare("faults"), Network::default());
    bench.wait_for("faults: ready after Some(ChipPowerOn)\n");
    bench
        .world
        .board_mut(0)
        .write_console(format!("{line}\n").as_bytes());
    bench
}

#[test]
fn rom_bootloader_and_application_each_speak_once_on_either_console() {
    for (interface, port) in [("UART", "uart"), ("USB_SERIAL_JTAG", "usb")] {
        let diagram = format!(
            r#"{{ "parts": [{{ "type": "board-esp32-c3-devkitm-1", "id": "esp",
                "attrs": {{ "serialInterface": "{interface}" }} }}] }}"#
        );
        let board = BoardSpec {
            diagram: Diagram::parse(&diagram).unwrap(),
            ..bare("echo")
        };
        let mut bench = Bench::new(board, Network::default());
        let console = bench.wait_for("echo: ready\n");
        for line in [
            "ESP-ROM:esp32c3-api1-20210207\r\n",
            "boot: Loaded app from partition",
        ] {
            assert_eq!(console.matches(line).count(), 1, "{line} in:\n{console}");
        }
        // Longer than either port's FIFO.
        let typed = "0123456789".repeat(30);
        bench
            .world
            .board_mut(0)
            .write_console(format!("{typed}\n").as_bytes());
        assert_eq!(bench.wait_for("\n"), format!("{port}: {typed}\n"));
    }
}

#[test]
fn firmware_that_reads_both_ports_of_a_bare_board_gets_each_byte_once() {
    let mut bench = Bench::new(bare("echo"), Network::default());
    bench.wait_for("echo: ready\n");
    for line in ["one\n", "two\n"] {
        bench.world.board_mut(0).write_console(line.as_bytes());
        assert_eq!(bench.wait_for("\n"), format!("usb: {line}"));
    }
}

#[test]
fn watchdogs_bite_on_time_and_the_firmware_learns_why() {
    for (fault, cause, reason) in [
        ("watchdog", "TIMG0 watchdog", "CoreMwdt0"),
        ("rtc-watchdog", "RTC watchdog", "SysRtcWdt"),
    ] {
        let mut bench = after_typing(fault);
        let start = bench.world.now();
        bench.wait_for("ESP-ROM");
        let took = (bench.world.now() - start).as_millis();
        assert!((95..110).contains(&took), "{fault} took {took} ms");
        assert!(
            matches!(&bench.events[..], [EventKind::Reset { cause: actual, .. }] if actual.to_string() == cause)
        );
        bench.wait_for(&format!("ready after Some({reason})"));
    }
}

#[test]
fn a_restart_is_told_from_a_power_cycle() {
    let mut bench = after_typing("reset");
    bench.wait_for("ready after Some(CoreSw)");
    bench.world.board_mut(0).set_power(false);
    assert_eq!(bench.world.board(0).activity(), Activity::Off);
    bench.world.board_mut(0).set_power(true);
    bench.wait_for("ready after Some(ChipPowerOn)");
}

#[test]
fn a_store_to_nowhere_traps_into_the_firmware() {
    let mut bench = after_typing("exception");
    bench.wait_for("PANIC");
    let [
        EventKind::Exception {
            cause,
            address,
            backtrace,
        },
    ] = &bench.events[..]
    else {
        panic!("{:?}", bench.events);
    };
    assert_eq!((*cause, *address), (Exception::StoreAccessFault, 0x10));
    assert!(backtrace.len() > 1);
}

#[test]
fn a_hang_names_its_register_and_costs_next_to_nothing() {
    let mut bench = after_typing("hang");
    let before = bench.world.board(0).instructions();
    bench
        .world
        .run_until(Duration::from_secs(10), None)
        .unwrap();
    let board = bench.world.board(0);
    let Activity::Polling {
        register, modelled, ..
    } = board.activity()
    else {
        panic!("{:?}", board.activity());
    };
    assert_eq!((&*register, modelled), ("BT+0x400 (0x60031400)", false));
    assert!(board.unmodelled().iter().any(|(name, _)| *name == register));
    assert!(
        board.instructions() - before < 1_000_000,
        "of 800 million cycles"
    );
}

#[test]
fn compiled_kernels_compute_what_the_host_does() {
    let mut bench = Bench::new(bare("crunch"), Network::default());
    // The check value of CRC-32, the number of primes below 100,000, and the ways to place
    // eight queens.
    bench.wait_for("crc cbf43926, primes 9592, queens 92, sorted true\n");
}

#[test]
fn random_numbers_follow_the_seed() {
    let lucky_number = |seed| {
        let mut bench = Bench::new(bare("echo"), Network::default());
        bench.world = World::new(seed, &[bare("echo")], Network::default());
        bench.wait_for("lucky number ");
        bench.wait_for("\n")
    };
    assert_eq!(lucky_number(7), lucky_number(7));
    assert_ne!(lucky_number(7), lucky_number(8));
}
