//! `shakedown check` on projects as they are found among Wokwi's users.

use crate::support::{BAD_INPUT, PASSED, Project};

#[test]
fn all_that_a_project_for_another_chip_lacks_is_named_at_once() {
    let project = Project::bare("echo");
    let toml = "[wokwi]\nversion=1\nfirmware='.pio\\a.bin'\nelf='.pio\\a.elf'\n\
                [[chip]]\nname='not'\nbinary='not.wasm'";
    project.write("wokwi.toml", toml);
    let diagram = r#"{ "parts": [
  { "type": "board-esp32-s2-devkitm-1", "id": "esp" },
  { "type": "wokwi-biaxial-stepper", "id": "motor" },
  { "type": "wokwi-led", "id": "led" }],
"connections": [["esp:D5", "led:A"], ["esp:D4", "motor:A+"],
  ["esp:GND.1", "led:K"]] }"#;
    project.write("diagram.json", diagram);
    let steps = "steps:\n- set-pin: { pin: 5 }\n- delay: 100\n\
                 - set-control: { part-id: motor, control: angle, value: 1 }\n";
    project.write("test/one.test.yml", steps);
    insta::assert_snapshot!(project.shakedown("check").exits(BAD_INPUT).text());
}

#[test]
fn a_diagram_under_another_name_is_pointed_out_and_can_be_named() {
    let project = Project::bare("echo");
    std::fs::rename(
        project.path("diagram.json"),
        project.path("diagram.c3.json"),
    )
    .unwrap();
    (project.shakedown("check").exits(BAD_INPUT)).says("the folder has `diagram.c3.json`");
    (project.shakedown("check --diagram-file diagram.c3.json")).exits(PASSED);
    let project = project.configured("[shakedown]\ndiagram = 'diagram.c3.json'");
    project.shakedown("check wokwi.toml").exits(PASSED);
}

#[test]
fn a_diagram_without_a_project_file_is_checked_and_is_not_taken_for_the_project_above() {
    let project = Project::bare("echo");
    project.write("inner/diagram.json", r#"{ "parts": [] }"#);
    let ran = project.shakedown("check inner").exits(BAD_INPUT);
    ran.says("there is no inner/wokwi.toml")
        .says("the diagram has no board");
}

#[test]
fn a_part_that_is_not_simulated_is_only_a_warning_while_no_step_touches_it() {
    let project = Project::bare("echo");
    project.replace(
        "diagram.json",
        "[{",
        r#"[{ "type": "wokwi-tv", "id": "tv" }, {"#,
    );
    (project.run("- wait-serial: ready").exits(PASSED)).says("`tv` is a `wokwi-tv`, which is not");
    let ran = project.run("- touch: { part-id: tv, x: 1, y: 1 }");
    ran.exits(BAD_INPUT)
        .says("error: `tv` is a wokwi-tv, which is not simulated");
}

#[test]
fn a_reference_picture_that_nothing_saves_is_missed_before_the_run() {
    let project = Project::tally();
    let steps = "- take-screenshot: { part-id: lcd, save-to: a.png }\n\
                 - take-screenshot: { part-id: lcd, compare-with: a.png }\n\
                 - take-screenshot: { part-id: lcd, compare-with: b.png }";
    project.scenario("test", steps);
    let ran = project.shakedown("check").exits(PASSED);
    assert!(
        !ran.says("there is no scenarios/b.png")
            .stderr
            .contains("a.png")
    );
}

#[test]
fn a_part_whose_supply_is_reversed_is_named() {
    let project = Project::bare("echo");
    let diagram = r#"{ "parts": [
        { "type": "board-esp32-c3-devkitm-1", "id": "esp" }, { "type": "board-ssd1306", "id": "oled" }],
        "connections": [["oled:VCC", "esp:GND.1"], ["oled:GND", "esp:3V3.1"]] }"#;
    project.write("diagram.json", diagram);
    project
        .shakedown("check")
        .says("`oled` is wired the wrong way round");
}
