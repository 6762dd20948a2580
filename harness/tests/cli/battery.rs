//! Limits on what a board draws.

use std::time::Duration;

use insta::assert_snapshot;
use shakedown::{ErrorKind, PowerState, Result, Testbed};

use crate::parts::desk;
use crate::support::{BAD_INPUT, FAILED, PASSED, Project, firmware};

pub const ASLEEP: &str = "- wait-serial: woken by None\n- delay: 100ms\n";

/// It sleeps lightly, and is awake for as long as its button is down.
pub fn sleeper() -> Project {
    let project = desk(
        "button=pushbutton,bounce=0",
        "button:1.l-4 button:2.l-GND.1",
    );
    project.set_firmware(&firmware("sleeper"));
    project
}

#[test]
fn a_board_that_stays_awake_longer_fails_and_is_told_where_its_charge_went() {
    let minute = |awake| {
        format!(
            "{ASLEEP}- reset-meter:\n- hold: button\n- delay: {awake}\n- release: button\n\
             - delay: 1min\n- expect-current: {{ max: 0.4mA }}\n- expect-charge: {{ max: 7 µAh }}"
        )
    };
    sleeper().run(&minute("500ms")).exits(PASSED);
    let ran = sleeper().run(&minute("2s")).exits(FAILED);
    let ran = ran.says("the average current is 8").says("uA, above 400uA");
    ran.says("running  ").says("light sleep     59.9");
}

#[test]
fn a_limit_passes_neither_on_no_time_nor_by_waiting_or_cutting_the_power() {
    let steps = [
        "reset-meter:\n- expect-current: { max: 1mA }",
        "power: cut\n- reset-meter:\n- delay: 1s\n- expect-charge: { max: 1mAh }",
        "reset-meter:\n- delay: 1s\n- power: cut\n- delay: 1min\n- expect-current: { max: 129uA }",
        "reset-meter:\n- delay: 1h\n- { expect-charge: { max: 0.1mAh }, timeout: 1s }",
    ];
    assert_snapshot!(sleeper().messages_of(ASLEEP, &steps));
}

#[test]
fn scenarios_that_share_an_opening_share_its_reset() {
    let project = sleeper();
    for name in ["a", "b"] {
        let opening = format!("{ASLEEP}- reset-meter:\n- delay: 1s\n");
        let rest = format!("- expect-no-serial: {name}{name}\n- expect-current: {{ max: 130uA }}");
        project.scenario(name, &(opening + &rest));
    }
    project.shakedown("run --jobs 1").exits(PASSED);
}

#[test]
fn a_limit_needs_its_own_unit_and_a_size() {
    for (step, message) in [
        ("expect-current: { max: 5 }", "such as 2.5mA or 150uA"),
        ("expect-current: { max: 5mAh }", "such as 2.5mA or 150uA"),
        ("expect-charge: { max: 5mA }", "such as 2.5mAh or 150uAh"),
        ("expect-charge: { max: infmAh }", "must be above 0"),
        ("expect-current: { max: -1mA }", "must be above 0"),
        ("expect-current: { min: 1mA }", "unknown key `min`"),
    ] {
        let ran = sleeper().run(&format!("- {step}"));
        ran.exits(BAD_INPUT).says(message);
    }
}

#[test]
fn a_test_in_rust_reads_the_meter() -> Result {
    let project = sleeper();
    let mut testbed = Testbed::builder(project.path("")).start()?;
    testbed.delay(Duration::from_secs(1))?;
    testbed.board("board")?.reset_meter()?;
    testbed.delay(Duration::from_hours(1))?;
    let mut board = testbed.board("board")?;
    let drawn = board.consumption()?;
    assert_eq!(drawn.time_in(PowerState::LightSleep).as_secs(), 3600);
    assert_eq!(drawn.average_current(), Some(0.13));
    board.expect_current(0.13)?;
    let kinds = [0.12, f64::NAN].map(|most| board.expect_charge(most).unwrap_err().kind());
    assert_eq!(kinds, [ErrorKind::Unmet, ErrorKind::BadInput]);
    Ok(())
}
