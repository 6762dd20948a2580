//! Mistakes that fail on a real board: each fails here too and is named, and passes once it is fixed.

use crate::support::{FAILED, OTHER_CHIPS, PASSED, Project};

fn ask(line: &str) -> String {
    format!("- wait-serial: 'pitfalls: ready'\n{}", ask_again(line))
}

fn ask_again(line: &str) -> String {
    format!("- write-serial: \"{line}\\n\"\n")
}

fn wait(text: &str) -> String {
    format!("- wait-serial: '{text}'\n  timeout: 2s\n")
}

/// The fixture's name for it, what the firmware prints once it is fixed, and what the failure says.
const PITFALLS: [(&str, &str, &[&str]); 10] = [
    (
        "handler",
        "ticked: true",
        &["` ran from flash while the cache was off"],
    ),
    (
        "callback",
        "survived",
        &["`pitfalls::on_erased` ran from flash while the cache was off"],
    ),
    (
        "constant",
        "read 7",
        &[
            "erase_without_cache` read from flash at 0x",
            "while the cache was off",
        ],
    ),
    (
        "unmapped",
        "read 7",
        &["`pitfalls::load` read from 0x", "where no flash is mapped"],
    ),
    (
        "store",
        "survived",
        &["`pitfalls::store` wrote to 0x", "which is in flash"],
    ),
    (
        "spi-clock",
        "SPI2 read 0x5a",
        &["SPI2 has no clock, so it ignored a write to SPI2+0x"],
    ),
    ("spi-reset", "SPI2 read 0x5a", &["SPI2 is held in reset"]),
    ("timer-clock", "counted 10 ms", &["counted 0 ms"]),
    ("pin", "survived", &["is the flash's clock pin"]),
    (
        "timer-reset",
        "survived",
        &["the TIMG0 watchdog that guards the boot from flash was never stopped"],
    ),
];

fn check_pitfalls(project: &Project) {
    let mut fixed =
        ask("erase") + "- wait-serial: { regex: 'erased in 5. ms' }\n" + &wait("survived");
    for (name, outcome, texts) in PITFALLS {
        let ran = project.run(&(ask(name) + &wait(outcome))).exits(FAILED);
        texts.iter().fold(ran, |ran, text| ran.says(text));
        fixed += &(ask_again(&format!("avoid {name}")) + &wait(outcome));
        if outcome != "survived" {
            fixed += &wait("survived");
        }
    }
    let ran = project.run(&fixed).exits(PASSED);
    assert!(!ran.text().contains("ignored a write"), "{}", ran.text());

    let hangs = ask("pin") + "- expect-reset: watchdog\n" + &wait("ready after Some(CoreMwdt1)");
    project.run(&hangs).exits(PASSED);
}

#[test]
fn each_pitfall_fails_with_its_cause_and_passes_once_it_is_fixed() {
    check_pitfalls(&Project::bare("pitfalls"));
}

#[test]
#[ignore = "needs the firmware for the other chips"]
fn so_it_is_on_the_other_chips() {
    for (chip, board) in OTHER_CHIPS {
        check_pitfalls(&Project::on_board(&format!("{chip}/pitfalls"), board));
    }
}

#[test]
fn wokwi_forgives_what_its_projects_may_rely_on() {
    let mut steps = "steps:\n- wait-serial: 'pitfalls: ready'\n".to_owned();
    for (name, outcome) in [
        ("erase", "erased in 0 ms"),
        ("constant", "read 7"),
        ("unmapped", "read 0"),
        ("spi-clock", "SPI2 read 0x5a"),
        ("timer-clock", "counted 10 ms"),
        ("pin", "survived"),
        ("timer-reset", "survived"),
    ] {
        steps += &format!("{}- wait-serial: {outcome}\n", ask_again(name));
        if outcome != "survived" {
            steps += "- wait-serial: survived\n";
        }
    }
    let project = Project::bare("pitfalls");
    project.write("test.yaml", format!("name: lenient\nversion: 1\n{steps}"));
    let ran = project
        .shakedown("wokwi --scenario test.yaml")
        .exits(PASSED);
    assert!(!ran.text().contains("rst:0x7"), "{}", ran.text());
}

#[test]
fn a_power_cut_during_an_erase_tears_the_sector_and_one_after_it_does_not() {
    let cut_after = |delay: &str, outcome: &str| {
        let steps = [
            ask("fill") + &wait("survived") + &ask_again("erase"),
            format!("- delay: {delay}\n- power: cycle\n"),
            ask("inspect") + &wait(outcome),
        ];
        Project::bare("pitfalls").run(&steps.concat())
    };
    let erased = "0 filled, 4096 erased";
    cut_after("70ms", erased).exits(PASSED);
    for whole in [erased, "4096 filled"] {
        (cut_after("30ms", whole).exits(FAILED))
            .says("the power was cut during an erase of 4 KB at 0x3ff000");
    }
}

/// A direct-boot program for the ESP32-C3. It stores each word at its address, and then loops.
fn direct_boot(stores: &[(u32, u32)]) -> Vec<u8> {
    const MAGIC: u32 = 0xaedb_041d;
    const SW_A1_AT_A0: u32 = 0x00b5_2023;
    const JUMP_TO_ITSELF: u32 = 0x0000_006f;
    let (a0, a1) = (10, 11);
    let load = |register: u32, value: u32| {
        let lui = value.wrapping_add(0x800) & !0xfff | register << 7 | 0x37;
        [lui, value << 20 | register << 15 | register << 7 | 0x13]
    };
    let mut words = vec![MAGIC; 2];
    for &(address, value) in stores {
        words.extend([load(a0, address), load(a1, value)].concat());
        words.push(SW_A1_AT_A0);
    }
    words.push(JUMP_TO_ITSELF);
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[test]
fn a_direct_boot_program_is_reset_by_each_watchdog_that_it_leaves_running() {
    // `TIMG_WDTCONFIG0`, `RTC_CNTL_WDTCONFIG0`, and `RTC_CNTL_SWD_CONF` with `SWD_DISABLE`.
    let stops = [(0x6001_f048, 0), (0x6000_8090, 0), (0x6000_80ac, 1 << 30)];
    let project = Project::bare("pitfalls");
    project.set_firmware("app.bin".as_ref());
    for (stopped, (watchdog, reason)) in [("TIMG0", "0x7"), ("RTC", "0x10"), ("super", "0x12")]
        .iter()
        .enumerate()
    {
        project.write("app.bin", direct_boot(&stops[..stopped]));
        let headline = format!("the {watchdog} watchdog that guards the boot from flash");
        project.run("- delay: 10s").exits(FAILED).says(&headline);
        let again = format!("- expect-reset: watchdog\n- wait-serial: 'rst:{reason}'\n");
        project.run(&again.repeat(2)).exits(PASSED);
    }
    project.write("app.bin", direct_boot(&stops));
    project.run("- delay: 10s").exits(PASSED);
}
