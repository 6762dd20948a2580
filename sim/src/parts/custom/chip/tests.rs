//! Chips in WebAssembly's text format. The harness's tests have one in C, which uses the whole API.

use proptest::prelude::*;

use super::*;
use crate::circuit::Drive::Push;
use crate::circuit::Wave;
use crate::parts::{CustomPart, CustomParts};
use crate::testing::Breadboard;
use crate::{Diagram, EventKind};

/// `IN` is pin 0 and `OUT` pin 1. `CHANGED` runs at each edge of `IN`, and for timer 0.
const PROGRAM: &str = r#"(module
  (import "env" "pinInit" (func $pin (param i32 i32) (result i32)))
  (import "env" "pinWrite" (func $write (param i32 i32)))
  (import "env" "pinWatch" (func $watch (param i32 i32) (result i32)))
  (import "env" "timerInit" (func $timer (param i32) (result i32)))
  (import "env" "timerStart" (func $start (param i32 i32 i32)))
  (import "env" "debugPrint" (func $print (param i32)))
  (import "env" "memory" (memory 1))
  (data (i32.const 8) "IN\00OUT\00")
  (data (i32.const 16) "\00\00\00\00\03\00\00\00\01\00\00\00")
  (data (i32.const 32) "\00\00\00\00\01\00\00\00")
  (global $count (mut i32) (i32.const 0))
  (table 2 funcref)
  (elem (i32.const 1) $changed)
  (func $changed CHANGED)
  (func $begin (global.set $count (i32.const 48)))
  (start $begin)
  (func (export "chipInit")
    (drop (call $watch (call $pin (i32.const 8) (i32.const 0)) (i32.const 16)))
    (drop (call $pin (i32.const 11) (i32.const 16)))
    (drop (call $timer (i32.const 32)))))"#;
/// Prints 1, 2, 3... Each also adds a page to its memory, and is printed from there.
const COUNT: &str = "(local $at i32)
    (local.set $at (i32.mul (memory.grow (i32.const 1)) (i32.const 65536)))
    (global.set $count (i32.add (global.get $count) (i32.const 1)))
    (i32.store8 (i32.add (i32.const 65535) (i32.shr_u (local.get $at) (i32.const 16))) (global.get $count))
    (call $print (i32.const 65536))";

fn wasm(changed: &str) -> Vec<u8> {
    wat::parse_str(PROGRAM.replace("CHANGED", changed)).unwrap()
}

fn mounted(program: &ChipProgram, others: &str, wires: &str) -> Breadboard {
    let description = ChipDescription::parse(
        r#"{ "pins": ["IN", "OUT"], "display": { "width": 2, "height": 2 } }"#,
    )
    .unwrap();
    let custom = CustomParts::from([("x".into(), CustomPart::Chip(description.into()))]);
    let (parts, wires) = (format!("c=chip-x {others}"), format!("c:IN-esp:0 {wires}"));
    Breadboard::with(&parts, &wires, |text| {
        let diagram = Diagram::parse_with(text, &custom).unwrap();
        diagram.with_program("x", program)
    })
}

fn rig(changed: &str) -> Breadboard {
    let program = ChipProgram::new(&wasm(changed)).unwrap();
    mounted(&program, "", "c:OUT-esp:1")
}

fn last_line(rig: &mut Breadboard) -> String {
    match rig.events().pop() {
        Some(EventKind::ChipOutput { line, .. }) => line,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_copy_has_the_memory_and_the_hidden_globals_and_goes_its_own_way() {
    let mut first = rig(COUNT);
    first.pulse(0);
    let mut second = first.clone();
    first.pulse(0);
    second.set(0, Push(true));
    assert_eq!([&mut first, &mut second].map(last_line), ["1234", "123"]);
}

#[test]
fn a_power_cut_starts_it_afresh() {
    let mut rig = rig(COUNT);
    rig.pulse(0);
    rig.circuit.set_supply(rig.now, false);
    assert_eq!(rig.level(1), None);
    rig.circuit.set_supply(rig.now, true);
    assert_eq!(last_line(rig.set(0, Push(true))), "1");
}

#[test]
fn it_sees_each_edge_of_a_square_wave() {
    let mut rig = rig(COUNT);
    let (period, high) = (Time::micros(10), Time::micros(3));
    rig.set(0, Drive::Wave(Wave { period, high }));
    assert_eq!(last_line(rig.pass(Time::micros(22))), "12345");
}

#[test]
fn another_part_sees_each_pulse_of_one_callback() {
    let pulse =
        "(call $write (i32.const 1) (i32.const 1)) (call $write (i32.const 1) (i32.const 0))";
    let program = ChipProgram::new(&wasm(&pulse.repeat(3))).unwrap();
    let wires = "c:OUT-s:SHCP c:OUT-s:STCP s:DS-esp:3V3.1 s:VCC-esp:3V3.1 s:GND-esp:GND.1 \
                 s:Q1-esp:1 s:Q2-esp:2";
    let mut rig = mounted(&program, "s=74hc595", wires);
    rig.set(0, Push(true));
    // The outputs are one clock behind.
    assert_eq!([1, 2].map(|pad| rig.level(pad)), [Some(true), Some(false)]);
}

#[test]
fn it_hears_of_its_own_change_once_and_before_the_call_returns() {
    let program = PROGRAM.replace("CHANGED", COUNT).replace(
        "(drop (call $timer (i32.const 32)))",
        "(drop (call $watch (i32.const 1) (i32.const 16)))
         (call $write (i32.const 1) (i32.const 1))
         (call $print (i32.const 11))",
    );
    let program = ChipProgram::new(&wat::parse_str(program).unwrap()).unwrap();
    let line = |line: &str| EventKind::ChipOutput {
        part: "c".into(),
        line: line.into(),
    };
    assert_eq!(mounted(&program, "", "").events(), ["1", "OUT"].map(line));
}

#[test]
fn whatever_goes_wrong_stops_it_with_the_reason_and_frees_its_pins() {
    for (changed, reason) in [
        (
            "(loop (memory.fill (i32.const 0) (i32.const 0) (i32.const 65536)) (br 0))",
            "seems to loop",
        ),
        ("(loop (call $print (i32.const 8)) (br 0))", "seems to loop"),
        (
            "(call $start (i32.const 0) (i32.const 0) (i32.const 1))",
            "seems to loop",
        ),
        ("(call $changed)", "trapped: call stack exhausted"),
        ("unreachable", "trapped: it reached `unreachable`"),
        (
            "(call $print (i32.const -1))",
            "passed 1 bytes at 0xffffffff",
        ),
        (
            "(call $start (i32.const 5) (i32.const 0) (i32.const 0))",
            "used the timer 5",
        ),
        (
            "(loop (drop (call $timer (i32.const 32))) (br 0))",
            "made more than 256 timers",
        ),
    ] {
        let mut rig = rig(changed);
        assert_eq!((rig.level(1), &rig.circuit.failure), (Some(false), &None));
        rig.set(0, Push(true)).pass(Time::millis(1));
        let failure = rig.circuit.failure.clone().unwrap_or_default();
        let expected = format!("the custom chip `c` {reason}");
        assert!(failure.starts_with(&expected), "{changed}: {failure}");
        assert_eq!(rig.level(1), None);
    }
}

#[test]
fn its_memory_stops_growing_at_the_limit() {
    let grows = |pages| {
        let grown = format!("(i32.ne (memory.grow (i32.const {pages})) (i32.const -1))");
        let mut rig = rig(&format!("(call $write (i32.const 1) {grown})"));
        rig.set(0, Push(true)).level(1)
    };
    assert_eq!([2, 1024].map(grows), [Some(true), Some(false)]);
}

#[test]
fn a_program_whose_state_could_not_be_saved_is_refused() {
    let program = ChipProgram::new(&wasm("(table.set (i32.const 1) (ref.null func))"));
    assert!(program.is_err_and(|reason| reason.contains("cannot be saved")));
}

const IMPORTS: &str = "pinInit pinMode pinRead pinWrite pinWatch pinWatchStop pinADCRead pinDACWrite \
    attrInit attrRead attrStringInit stringGetLength stringRead i2cInit spiInit spiStart spiStop \
    uartInit uartWrite timerInit timerStart timerStartNanos timerStop framebufferInit bufferRead \
    bufferWrite debugPrint fd_write fd_fdstat_get environ_sizes_get clock_time_get random_get";

/// Calls of any import, with numbers that are often a handle or an address.
fn any_calls() -> impl Strategy<Value = Vec<(&'static str, [i32; 4])>> {
    let name = prop::sample::select(Vec::from_iter(IMPORTS.split_whitespace()));
    let number = prop_oneof![20 => 0..2, 10 => (0..8).prop_map(|it: i32| 4 * it), 1 => -2..0, 1 => any::<i32>()];
    prop::collection::vec((name, prop::array::uniform4(number)), 1..8)
}

/// Makes the calls in `chipInit`. Its memory begins with `words`, and its callback does nothing.
fn caller(calls: &[(&str, [i32; 4])], words: &[u8]) -> ChipProgram {
    let (mut imports, mut body) = (String::new(), String::new());
    for (index, (name, [a, b, c, d])) in calls.iter().enumerate() {
        let module = if name.contains('_') {
            "wasi_unstable"
        } else {
            "env"
        };
        imports += &format!(r#"(import "{module}" "{name}" (func (param i32 i32 i32 i32)))"#);
        body += &format!("i32.const {a} i32.const {b} i32.const {c} i32.const {d} call {index} ");
    }
    let data = String::from_iter(words.iter().map(|it| format!(r"\{it:02x}\00\00\00")));
    let text = format!(
        r#"(module {imports} (memory 1) (data (i32.const 0) "{data}") (func $nothing)
           (table 2 funcref) (elem (i32.const 1) $nothing) (func (export "chipInit") {body}))"#
    );
    ChipProgram::new(&wat::parse_str(text).unwrap()).unwrap()
}

proptest! {
    #![proptest_config(crate::testing::seeded(1000))]

    #[test]
    fn a_damaged_file_is_refused_or_runs_within_its_bounds(
        edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..3),
    ) {
        let mut bytes = wasm(COUNT);
        for (at, byte) in edits {
            *at.get_mut(&mut bytes) = byte;
        }
        if let Ok(program) = ChipProgram::new(&bytes) {
            let mut first = mounted(&program, "", "");
            first.pulse(0);
            let mut second = first.clone();
            [&mut first, &mut second].into_iter().for_each(|rig| rig.pulse(0));
            prop_assert_eq!(first.events(), second.events());
            prop_assert_eq!(first.circuit.failure, second.circuit.failure);
        }
    }

    #[test]
    fn any_use_of_the_api_is_served_or_stops_the_chip(
        calls in any_calls(),
        words in prop::collection::vec(0..2_u8, 16),
    ) {
        let mut rig = mounted(&caller(&calls, &words), "", "");
        (0..20).for_each(|_| rig.pulse(0));
        let is_stopped = rig.pass(Time::micros(10)).circuit.failure.is_some();
        prop_assert!(rig.circuit.next_event() > rig.now);
        prop_assert!(!is_stopped || (rig.level(0), rig.circuit.next_event()) == (Some(false), Time::NEVER));
    }
}
