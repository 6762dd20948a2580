//! Firmware that never stops. What it costs in memory is for `cargo xtask bench scale` to say.

use crate::support::{ENVIRONMENT, FAILED, Project, Ran};

/// Tells the firmware what to do for ever, and then waits in vain.
fn times_out(letter: char, timeout: &str) -> Ran {
    let steps = format!(
        "- wait-serial: 'runaway: ready'\n- write-serial: {letter}\n\
         - {{ wait-serial: never, timeout: {timeout} }}"
    );
    let ran = Project::on_usb("runaway").run(&steps).exits(FAILED);
    assert!(ran.stdout.len() < 10_000, "the message is huge");
    ran.says(&format!(
        "timed out after {timeout}: the console did not print \"never\""
    ))
}

#[test]
fn a_flood_of_the_console_ends_at_the_time_out() {
    times_out('f', "50ms").says("xxxx...");
    times_out('l', "50ms").says("runaway: ready");
}

#[test]
fn what_came_before_a_flood_is_still_known() {
    let project = Project::on_usb("runaway");
    let steps = "- wait-serial: 'runaway: ready'\n- write-serial: f\n- delay: 18s\n\
                 - expect-no-serial: never\n- expect-no-serial: 'runaway: ready'";
    let ran = project.run(steps).exits(FAILED);
    ran.says("the console printed \"runaway: ready\"");
}

#[test]
fn a_loop_that_never_yields_ends_at_the_time_out() {
    times_out('s', "200ms")
        .says("the CPU is running in")
        .says("runaway.rs");
}

#[test]
fn a_loop_of_the_longest_powers_ends_at_the_time_out() {
    times_out('p', "1s").says("runaway.rs");
}

#[test]
fn a_run_whose_virtual_time_barely_moves_is_given_up() {
    let project = Project::on_usb("runaway").configured("[shakedown]\nstall-timeout = '1ms'");
    let ran = project.run("- delay: 1000h").exits(ENVIRONMENT);
    ran.says("virtual time has stalled")
        .says("raise `stall-timeout`")
        .says("the CPU is");
}
