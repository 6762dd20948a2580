//! `shakedown screenshot`.

use std::fs;

use crate::support::{BAD_INPUT, FAILED, PASSED, Project, firmware};

/// The width and the height, from the PNG's header.
fn size(project: &Project, file: &str) -> [u32; 2] {
    let bytes = fs::read(project.path(file)).unwrap();
    [16, 20].map(|at| u32::from_be_bytes(bytes[at..at + 4].try_into().unwrap()))
}

#[test]
fn the_picture_is_what_a_scenario_sees_once_the_firmware_has_drawn() {
    let project = Project::tally();
    (project.shakedown("screenshot").exits(PASSED)).says("saved screenshot.png: `lcd`, 240x320");
    let steps = "- wait-serial: 'Count: 0'\n\
                 - take-screenshot: { part-id: lcd, compare-with: ../screenshot.png }";
    project.run(steps).exits(PASSED);
}

#[test]
fn an_image_and_a_diagram_need_no_project() {
    let project = Project::tally();
    fs::remove_file(project.path("wokwi.toml")).unwrap();
    fs::copy(firmware("tally"), project.path("a.elf")).unwrap();
    let ran = project.shakedown("screenshot a.elf --wait-text Count --scale 2 -o new/a.png");
    ran.exits(PASSED);
    assert_eq!(size(&project, "new/a.png"), [480, 640]);
    (project.shakedown("screenshot a.elf --at 15").exits(PASSED)).says("at 15ms of virtual time");
}

#[test]
fn no_picture_is_saved_of_what_never_showed() {
    let project = Project::wired("echo", "examples/tally/diagram.json");
    let ran = project.shakedown("screenshot --timeout 200").exits(FAILED);
    ran.says("timed out after 200ms: nothing was drawn on `lcd`");
    (project.shakedown("screenshot --part lcb").exits(BAD_INPUT)).says("did you mean `lcd`?");
    assert!(!project.path("screenshot.png").exists());
    let ran = Project::bare("echo").shakedown("screenshot");
    ran.exits(BAD_INPUT).says("the diagram has no display");
}
