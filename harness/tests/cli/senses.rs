//! Firmware that relies on what a real board does not promise, and the same firmware without that.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::json;

use crate::support::{FAILED, OTHER_CHIPS, PASSED, Project, Ran};

struct Chip {
    firmware: String,
    board: &'static str,
    adc_pin: &'static str,
    /// What the widest range reads of 2.5 V.
    count: u32,
}

fn esp32c3() -> Chip {
    Chip {
        firmware: "senses".into(),
        board: "board-esp32-c3-devkitm-1",
        adc_pin: "1",
        count: 3590,
    }
}

fn other_chips() -> [Chip; 3] {
    [(0, "34", 2938), (1, "1", 3204), (2, "1", 3109)].map(|(index, adc_pin, count)| Chip {
        firmware: format!("{}/senses", OTHER_CHIPS[index].0),
        board: OTHER_CHIPS[index].1,
        adc_pin,
        count,
    })
}

impl Chip {
    /// A button leads from GPIO4 to the supply, and a divider gives the ADC 2.5 V.
    fn project(&self, socket: &str) -> Project {
        let (project, adc) = (
            Project::bare(&self.firmware),
            format!("esp:{}", self.adc_pin),
        );
        let diagram = json!({
            "parts": [
                { "type": self.board, "id": "esp", "attrs": { "serialInterface": socket } },
                { "type": "wokwi-pushbutton", "id": "button" },
                { "type": "wokwi-resistor", "id": "top", "attrs": { "value": "800" } },
                { "type": "wokwi-resistor", "id": "bottom", "attrs": { "value": "2500" } },
            ],
            "connections": [
                ["button:1.l", "esp:4"], ["button:2.l", "esp:3V3"],
                ["esp:3V3", "top:1"], ["top:2", adc], [adc, "bottom:1"], ["bottom:2", "esp:GND"],
            ],
        });
        project.write("diagram.json", diagram.to_string());
        project
    }
}

const UART: &str = "UART0";
const USB: &str = "USB_SERIAL_JTAG";

/// On the ESP32-S3, esp-println takes a byte from the USB port whenever it prints.
fn asking(line: &str) -> String {
    format!("- wait-serial: 'senses: ready'\n- delay: 5ms\n- write-serial: \"{line}\\n\"\n")
}

/// What the command prints while the firmware answers a line.
fn answer(project: &Project, line: &str, command: &str) -> String {
    project.scenario("test", &(asking(line) + "- wait-serial: done"));
    let ran = project.shakedown(command).exits(PASSED);
    ran.stdout + &ran.stderr
}

const RUN: &str = "run --verbose";
const WOKWI: &str = "wokwi --scenario scenarios/test.yaml";

fn number(output: &str, name: &str) -> u32 {
    let found = Regex::new(&format!(r"{name}: (\d+)"))
        .unwrap()
        .captures(output);
    found.unwrap_or_else(|| panic!("no {name} in {output}"))[1]
        .parse()
        .unwrap()
}

fn check_floating_pin(chip: &Chip) {
    const WARNING: &str = "GPIO4 was read while it floated: `button` has no pull";
    let project = chip.project(UART);
    let output = answer(&project, "no-pull", RUN);
    assert!(output.contains(WARNING), "{output}");
    assert!((3..30).contains(&number(&output, "edges")), "{output}");
    assert!((20..80).contains(&number(&output, "highs")), "{output}");
    for (line, command) in [("pull", RUN), ("no-pull", WOKWI)] {
        let output = answer(&project, line, command);
        assert!(
            output.contains("edges: 0, highs: 0") && !output.contains("floated"),
            "{output}"
        );
    }
    let ran = project.run(&(asking("no-pull") + "- wait-serial: 'highs: 0'\n  timeout: 3s"));
    ran.exits(FAILED).says(WARNING);
}

fn check_wakeup(chip: &Chip) {
    let sleeps = |line| asking(line) + "- delay: 2s\n- expect-no-serial: 'rst:0x5'\n";
    let project = chip.project(UART);
    let pressed = "- press: button\n- wait-serial: 'rst:0x5'";
    project.run(&(sleeps("sleep-pull") + pressed)).exits(PASSED);
    let ran = project.run(&sleeps("sleep-no-pull")).exits(FAILED);
    ran.says("GPIO4 was read while it floated");
}

fn check_ram(chip: &Chip) {
    let project = chip.project(UART);
    let words = |command: &str| {
        let output = answer(&project, "ram", command);
        assert_eq!(number(&output, "zeroed"), 0);
        [number(&output, "SRAM"), number(&output, "RTC RAM")]
    };
    let [first, again, other] = [1, 1, 2].map(|seed| words(&format!("{RUN} --seed {seed}")));
    assert_eq!(first, again);
    assert_eq!(
        BTreeSet::from_iter([first, other, [0; 2]].concat()).len(),
        5
    );
    assert_eq!(words(WOKWI), [0, 0]);
}

fn check_adc(chip: &Chip) {
    let project = chip.project(UART);
    let output = answer(&project, "adc", RUN);
    assert!(
        number(&output, "count").abs_diff(chip.count) < 5,
        "{output}"
    );
    // esp-hal has no calibration for the ESP32.
    if !chip.firmware.starts_with("esp32/") {
        assert!(number(&output, "millivolts").abs_diff(2500) < 5, "{output}");
    }
    assert_eq!(number(&answer(&project, "adc", WOKWI), "count"), 3102);
}

fn check_brown_out(chip: &Chip) {
    let project = chip.project(UART);
    let sag = |volts| asking("detect") + &format!("- wait-serial: done\n- supply: {volts}V\n");
    project.run(&(sag(3.0) + "- delay: 1s")).exits(PASSED);
    let ran = project.run(&(sag(2.4) + "- delay: 1s")).exits(FAILED);
    ran.says("tripped the brown-out detector");
    let recovery = "- expect-reset: brown-out\n- delay: 1s\n- supply: 3.3V\n";
    let steps = sag(2.4) + recovery + &asking("ram") + "- wait-serial: done";
    project.run(&steps).exits(PASSED);
}

fn check_ports(chip: &Chip) {
    let waits = |socket, line, text: &str| -> Ran {
        let wait = format!("- wait-serial: {text}\n  timeout: 1s");
        chip.project(socket).run(&(asking(line) + &wait))
    };
    waits(UART, "uart", "on UART0").exits(PASSED);
    waits(USB, "usb", "on USB").exits(PASSED);
    (waits(USB, "uart", "on UART0").exits(FAILED)).says("the firmware uses UART0, but");
    waits(USB, "unflushed", "on USB").exits(FAILED);
    // With no host, the write never returns.
    (waits(UART, "usb", "done").exits(FAILED))
        .says("the firmware uses the USB port, but this board's socket leads to UART0")
        .says("polling USB_DEVICE");
    waits(UART, "usb-pin", "done").exits(PASSED);
    (waits(USB, "usb-pin", "done").exits(FAILED)).says("switched off the pads of the USB port");
    for (socket, line, text) in [(UART, "usb", "on USB"), (USB, "uart", "on UART0")] {
        let project = chip.project(socket);
        project.scenario("test", &format!("{}- wait-serial: {text}", asking(line)));
        project.shakedown(WOKWI).exits(PASSED);
    }
}

#[test]
fn a_button_without_a_pull_drifts_and_is_named() {
    check_floating_pin(&esp32c3());
}

#[test]
fn a_button_without_a_pull_ends_a_deep_sleep() {
    check_wakeup(&esp32c3());
}

#[test]
fn ram_starts_as_the_seed_says() {
    check_ram(&esp32c3());
}

#[test]
fn the_adc_has_the_chips_scale_and_its_calibration_finds_the_voltage() {
    check_adc(&esp32c3());
}

#[test]
fn a_sag_below_the_threshold_is_one_brown_out() {
    check_brown_out(&esp32c3());
}

#[test]
fn only_flushed_text_on_the_sockets_own_port_is_heard() {
    check_ports(&esp32c3());
}

#[test]
#[ignore = "needs the firmware for the other chips"]
fn the_other_chips_forgive_no_more() {
    let chips = other_chips();
    for check in [
        check_floating_pin,
        check_wakeup,
        check_ram,
        check_adc,
        check_brown_out,
    ] {
        chips.iter().for_each(check);
    }
    check_ports(&chips[1]);
}
