//! A scenario's `settings`, given to a firmware that has the probe.

use crate::support::{FAILED, PASSED, Project};

fn with_probe() -> Project {
    Project::wired("handheld", "diagram.json")
}

#[test]
fn a_boards_own_settings_replace_the_scenarios() {
    let project = with_probe();
    let text = "
        settings: { seed: nonsense }
        boards: { mended: { settings: { seed: 7 } } }
        steps: [delay: 1ms]";
    project.run(text).exits(PASSED);
    let ran = project.run(&text.replace("{ mended:", "{ other: , mended:"));
    ran.exits(FAILED)
        .says("the firmware refused the settings: seed")
        .says("on the board `other`");
}

#[test]
fn firmware_without_a_probe_is_told_apart() {
    let ran = Project::bare("faults").run("settings: { seed: 7 }\nsteps: [delay: 1ms]");
    ran.exits(FAILED).says("no probe announced itself");
}
