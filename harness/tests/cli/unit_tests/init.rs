//! What `init` writes for a project with unit tests.

use shakedown_sim::Firmware;

use super::menu::menu;
use super::{ZTEST, reciting};
use crate::init::{LAYOUTS, init, with};
use crate::support::{FAILED, PASSED, Project};

const GITHUB: &str = ".github/workflows/shakedown.yml";
const GITLAB: &str = ".gitlab/shakedown.yml";

fn merged(script: &str) -> Vec<u8> {
    let project = reciting(script);
    Firmware::load(&project.path("app.elf")).unwrap().to_bytes()
}

/// The arguments of each `shakedown boot` in a workflow.
fn boots(project: &Project, workflow: &str) -> Vec<String> {
    let text = project.read(workflow);
    let lines = text
        .lines()
        .filter_map(|line| line.split_once("shakedown boot "));
    Vec::from_iter(lines.map(|(_, rest)| format!("boot {}", rest.trim_end_matches(['"', '\'']))))
}

#[test]
fn a_built_unity_application_gets_commands_that_run_its_tests() {
    let project = with("app/CMakeLists.txt", LAYOUTS[1].1);
    project.write(".git/HEAD", "");
    project.write(
        "app/build/flasher_args.json",
        r#"{ "flash_files": { "0x0": "all.bin" } }"#,
    );
    project.write(
        "app/build/all.bin",
        merged(&menu(&[("divides", "", &["FAIL"])])),
    );
    let advice = "`shakedown boot app/build/flasher_args.json --project app --unit-tests`";
    for (service, workflow) in [("github", GITHUB), ("gitlab", GITLAB)] {
        init(&project, &format!("app --ci {service}"))
            .exits(PASSED)
            .says(advice);
        let [command] = &boots(&project, &format!("app/{workflow}"))[..] else {
            panic!("{service}")
        };
        project
            .shakedown(command)
            .exits(FAILED)
            .says("test divides ... FAILED");
    }
}

#[test]
fn before_a_build_the_sources_tell_of_tests() {
    let project = with("CMakeLists.txt", LAYOUTS[1].1);
    init(&project, "--ci gitlab").exits(PASSED);
    assert!(boots(&project, GITLAB).is_empty());
    project.write("main/main.c", "void app_main(void) { unity_run_menu(); }");
    init(&project, "").exits(PASSED);
    assert_eq!(
        boots(&project, GITHUB),
        ["boot build/flasher_args.json --project . --unit-tests"]
    );

    let project = with("prj.conf", "CONFIG_ZTEST=y\n");
    init(&project, "").exits(PASSED).says("a Zephyr test");
    let script = "Running TESTSUITE a\n PASS - b\nPROJECT EXECUTION SUCCESSFUL";
    project.write(
        "build/zephyr/zephyr.bin",
        merged(&format!("{script}{ZTEST}")),
    );
    project
        .shakedown(&boots(&project, GITHUB)[0])
        .exits(PASSED)
        .says("test a::b ... ok");
}

#[test]
fn each_of_platformios_suites_is_built_apart_from_the_application() {
    let project = with(LAYOUTS[2].0, LAYOUTS[2].1);
    for file in ["test_a/main.cpp", "chip/test_b/main.c", "helpers/main.c"] {
        project.write(&format!("test/{file}"), "UNITY_BEGIN();");
    }
    init(&project, "").exits(PASSED);
    let boot =
        |name| format!("boot .pio/unit-tests/{name}/small/firmware.bin --project . --unit-tests");
    assert_eq!(boots(&project, GITHUB), ["chip/test_b", "test_a"].map(boot));
    let build =
        "PLATFORMIO_BUILD_DIR=.pio/unit-tests/test_a pio test --environment small --filter test_a ";
    assert!(project.read(GITHUB).contains(build));
}
