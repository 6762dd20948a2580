//! The commands on the other chips. `cargo xtask xtensa` and `cargo xtask esp32c6` build their
//! firmware.

use std::fs;

use crate::init::init;
use crate::support::{BAD_INPUT, FAILED, OTHER_CHIPS, PASSED, Project, Ran, firmware};

fn projects(binary: &str) -> [Project; 3] {
    OTHER_CHIPS.map(|(chip, board)| Project::on_board(&format!("{chip}/{binary}"), board))
}

fn provoke(fault: &str) -> String {
    format!("- wait-serial: 'faults: ready'\n- write-serial: \"{fault}\\n\"\n")
}

#[test]
fn an_image_for_another_chip_is_refused_with_both_names() {
    let project = Project::on_board("echo", "board-esp32-s3-devkitc-1");
    project.scenario("test", "- delay: 1ms");
    project.write("echo.elf", fs::read(firmware("echo")).unwrap());
    for command in [
        "run",
        "check",
        "wokwi",
        "explore",
        "boot echo.elf --chip esp32-s3",
        "boot echo.elf --project .",
    ] {
        let ran = project.shakedown(command);
        let code = if command == "wokwi" {
            FAILED
        } else {
            BAD_INPUT
        };
        ran.exits(code).says("ESP32-C3").says("ESP32-S3");
    }
}

#[test]
fn a_blank_board_has_the_chip_that_is_named() {
    for (chip, greeting) in [
        ("esp32", "ets Jul 29 2019"),
        ("esp32s3", "ESP-ROM:esp32s3"),
        ("esp32c6", "ESP-ROM:esp32c6"),
    ] {
        let project = Project::empty();
        let mut boot = project.command(&format!(
            "boot --blank --pty --timeout 1s --chip {chip} --expect-text"
        ));
        Ran::of(boot.arg(greeting), "").exits(PASSED);
    }
}

#[test]
fn init_knows_the_chip_of_a_project_that_is_not_built_yet() {
    let idf = "include($ENV{IDF_PATH}/tools/cmake/project.cmake)\nproject(app)";
    for (files, board, image) in [
        (
            &[(
                "platformio.ini",
                "[env:a]\nboard = uno\n[env:b]\nboard = ttgo-t1\nplatform = espressif32",
            )][..],
            0,
            "build/b/",
        ),
        (
            &[("platformio.ini", "[env:a]\nboard = lolin_s3")],
            1,
            "build/a/",
        ),
        (
            &[
                ("CMakeLists.txt", idf),
                ("sdkconfig", "CONFIG_IDF_TARGET=\"esp32s3\""),
            ],
            1,
            "flasher_args",
        ),
        (
            &[
                ("a.ino", ""),
                ("sketch.yaml", "default_fqbn: esp32:esp32:esp32"),
            ],
            0,
            "a.ino.bin",
        ),
        (
            &[(
                "Cargo.toml",
                "[package]\nname = 'a'\n[dependencies]\nesp-hal.features = [\"esp32s3\"]",
            )],
            1,
            "xtensa-esp32s3-none-elf/release/a",
        ),
        (
            &[(
                "Cargo.toml",
                "[package]\nname = 'a'\n[dependencies]\nesp-hal.features = [\"esp32c6\"]",
            )],
            2,
            "riscv32imac-unknown-none-elf/release/a",
        ),
        (
            &[("platformio.ini", "[env:a]\nboard = esp32-c6-devkitc-1")],
            2,
            "build/a/",
        ),
    ] {
        let project = Project::empty();
        files
            .iter()
            .for_each(|(file, text)| project.write(file, text));
        init(&project, "--no-build").exits(PASSED).says(image);
        assert!(
            project.read("diagram.json").contains(OTHER_CHIPS[board].1),
            "{files:?}"
        );
    }
}

#[test]
#[ignore = "needs the firmware for the other chips"]
fn init_writes_a_scenario_that_passes_for_an_image_alone() {
    for (chip, board) in OTHER_CHIPS {
        let project = Project::empty();
        project.write(
            "app.elf",
            fs::read(firmware(&format!("{chip}/faults"))).unwrap(),
        );
        init(&project, "").exits(PASSED).says("1 passed");
        assert!(project.read("diagram.json").contains(board));
        assert!(
            project
                .read("scenarios/starts.yaml")
                .contains("faults: ready")
        );
    }
}

#[test]
#[ignore = "needs the firmware for the other chips"]
fn each_crash_fails_and_names_its_function() {
    for project in projects("faults") {
        for (fault, headline, function) in [
            ("panic", "the firmware panicked", "faults::give_up"),
            (
                "exception",
                "CPU exception: store",
                "faults::store_to_nowhere",
            ),
            ("overflow", "stack overflow", "faults::descend"),
            ("watchdog", "watchdog", "faults::starve_watchdog"),
            ("rtc-watchdog", "RTC watchdog", "faults::starve_watchdog"),
            ("halt", "the firmware halted", "faults::halt"),
            ("silent-reboot", "the firmware panicked", "faults::"),
        ] {
            let ran = project.run(&(provoke(fault) + "- delay: 1s"));
            ran.exits(FAILED).says(headline).says(function);
        }
        let recovers = [
            provoke("watchdog") + "- expect-reset: watchdog\n",
            provoke("reset") + "- expect-reset: any\n",
            provoke("exception") + "- expect-reset: exception\n",
        ];
        project.run(&recovers.concat()).exits(PASSED);
    }
}

#[test]
#[ignore = "needs the firmware for the other chips"]
fn embedded_tests_get_their_verdicts_by_semihosting() {
    for (chip, _) in OTHER_CHIPS {
        let mut boot = Project::empty().command("boot");
        let boot = boot
            .current_dir(".")
            .arg(firmware(&format!("{chip}/verdicts")));
        (Ran::of(boot.env_remove("SHAKEDOWN_DIAGRAM"), "").exits(FAILED))
            .says("2 passed; 6 failed; 1 ignored")
            .says("verdicts::check_sum at ")
            .says("the test stopped at a breakpoint");
    }
}

#[test]
#[ignore = "needs the firmware for the other chips"]
fn coverage_and_a_profile_tell_what_ran() {
    const SOURCE: &str = include_str!("../../../firmware/fixtures/src/bin/faults.rs");
    let line = |text| 1 + SOURCE.lines().position(|line| line.contains(text)).unwrap();
    for project in projects("faults") {
        project.scenario("test", &(provoke("watchdog") + "- expect-reset: watchdog"));
        project
            .shakedown("run --coverage a.lcov --profile a.folded")
            .exits(PASSED);
        let lcov = project.read("a.lcov");
        let own = lcov.split("SF:").find(|it| {
            it.lines()
                .next()
                .is_some_and(|it| it.ends_with("faults.rs"))
        });
        let is_missed = |text| own.unwrap().contains(&format!("DA:{},0\n", line(text)));
        assert!(is_missed("asked to panic") && !is_missed("timer_watchdog.enable()"));
        let profile = project.read("a.folded");
        assert!(
            profile
                .lines()
                .any(|it| it.contains("main") && it.contains("starve_watchdog")),
            "{profile}"
        );
    }
}
