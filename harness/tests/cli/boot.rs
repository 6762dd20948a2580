//! `shakedown boot`.

use crate::support::{BAD_INPUT, FAILED, PASSED, Project, Ran, firmware};

fn boot(arguments: &str, input: &str) -> Ran {
    let project = Project::bare("faults");
    let mut command = project.command(&format!("boot {arguments}"));
    Ran::of(command.arg(firmware("faults")), input)
}

#[test]
fn the_console_is_streamed_until_the_expected_text() {
    let ran = boot("--expect-text faults:", "").exits(PASSED);
    assert!(ran.stdout.starts_with("ESP-ROM:esp32c3"), "{}", ran.stdout);
    assert_eq!(ran.stderr, "");
}

#[test]
fn the_time_limit_fails_only_if_a_text_was_expected() {
    boot("--timeout 300", "")
        .exits(PASSED)
        .says("faults: ready");
    let ran = boot("--timeout 300 --expect-text never", "").exits(FAILED);
    ran.says(r#"timed out after 300ms: the console did not print "never""#);
}

#[test]
fn the_earlier_of_the_two_texts_decides() {
    boot("--fail-text faults: --expect-text ready", "").exits(FAILED);
    boot("--expect-text faults: --fail-text ready", "").exits(PASSED);
}

#[test]
fn input_reaches_the_firmware_and_a_panic_fails() {
    let ran = boot("--timeout 60000", "panic\n").exits(FAILED);
    ran.says("faults::give_up");
}

#[test]
fn a_project_lends_its_server_only_when_asked() {
    let project = Project::bare("fetch").with_server();
    let boot = |arguments: &str| {
        let mut command = project.command(&format!("boot --timeout 5000 {arguments}"));
        Ran::of(command.arg(firmware("fetch")), "")
    };
    boot("--expect-text fetched --project .").exits(PASSED);
    boot("--expect-text fetched").exits(FAILED);
}

#[test]
fn a_missing_file_is_bad_input() {
    let ran = Project::bare("faults").shakedown("boot nothing.elf");
    ran.exits(BAD_INPUT)
        .says("nothing.elf: there is no such file");
}
