//! The serial peer, and the console's steps on it.

use insta::assert_snapshot;

use super::ready;
use crate::parts::desk;
use crate::support::{BAD_INPUT, FAILED, PASSED, Project};

fn project(attributes: &str) -> Project {
    let wires = "gps:RX-0 gps:TX-1 gps:VCC-3V3.1 gps:GND-GND.1";
    desk(&format!("gps=board-serial-peer{attributes}"), wires)
}

fn sends(bytes: &str) -> String {
    format!("- write-serial: \"u {bytes}\\n\"\n")
}

#[test]
fn text_and_bytes_go_both_ways_and_are_shown() {
    let steps = [
        ready(),
        "- write-serial: { port: gps, text: \"$A\\r\\n\" }\n\
         - write-serial: { port: gps, bytes: 00 ff }\n\
         - wait-serial: 'uart: 24 41 0d 0a 00 ff.'\n"
            .into(),
        sends("4e 3d 34 32 0a b5 00 62"),
        "- wait-serial: { port: gps, regex: 'N=(\\d+)', save: n }\n\
         - wait-serial: { port: gps, bytes: [0xb5, 0, 98] }\n\
         - write-serial: { port: gps, text: '${n}' }\n\
         - wait-serial: { bytes: 33 34 20 33 32 }\n\
         - expect-no-serial: { port: gps, text: uart }\n\
         - expect-no-serial: N=42\n"
            .into(),
    ];
    let project = project("");
    project.scenario("test", &steps.concat());
    let ran = project.shakedown("run --format json").exits(PASSED);
    let lines = Vec::from_iter(ran.events("part").iter().map(|it| it["text"].clone()));
    let expected = [
        r#"[gps] sends "$A\r\n""#,
        "[gps] sends 00 ff",
        r#"[gps] received "N=42\n""#,
        r#"[gps] sends "42""#,
        "[gps] received b5 00 62",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn no_check_passes_on_what_is_not_there() {
    let before = ready() + &sends("31 32 ff") + "- wait-serial: { port: gps, bytes: ff }\n";
    let steps = [
        "{ wait-serial: { port: gps, bytes: ff }, timeout: 20ms }",
        "{ wait-serial: { port: gps, text: ready }, timeout: 20ms }",
        "{ wait-serial: { bytes: 31 32 ff }, timeout: 20ms }",
        "expect-no-serial: { port: gps, bytes: 32ff }",
        "expect-no-serial: { port: gps, text: 12 }",
    ];
    assert_snapshot!(project("").messages_of(&before, &steps));
    let prefix =
        ready() + &sends("31 32") + "- wait-serial: { port: gps, text: 1 }\n  timeout: 50ms";
    project("")
        .run(&prefix)
        .exits(FAILED)
        .says("received \"12\"");
}

#[test]
fn at_the_wrong_speed_nothing_can_be_ruled_out() {
    let steps =
        ready() + &sends("00 02 10") + "- delay: 20ms\n- expect-no-serial: { port: gps, text: a }";
    let ran = project(",baud=14400,format=7E1").run(&steps).exits(FAILED);
    (ran.says("`gps` could not read all")).says("a byte that is not 7E1 at 14400 baud");
}

#[test]
fn slips_are_refused() {
    for (attributes, step, message) in [
        (",format=9N1", "delay: 1ms", "`format` has 5 to 8 data bits"),
        (",baud=0", "delay: 1ms", "`baud` is a number from 1200"),
        (
            "",
            "write-serial: { port: esp, text: a }",
            "any serial peer",
        ),
        ("", "write-serial: { bytes: 0xb5 }", "pairs of hexadecimal"),
        ("", "wait-serial: { bytes: [256] }", "expected 0 to 255"),
        ("", "wait-serial: { bytes: 01, text: a }", "already has"),
        ("", "write-serial: { port: gps }", "`text`"),
    ] {
        let ran = project(attributes).run(&format!("- {step}"));
        ran.exits(BAD_INPUT).says(message);
    }
}
