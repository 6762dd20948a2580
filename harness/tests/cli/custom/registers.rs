//! Parts that are a table of registers.

use insta::assert_snapshot;

use super::{ask, ready};
use crate::manual::{blocks, page};
use crate::parts::desk;
use crate::support::{BAD_INPUT, PASSED, Project};

const I2C: &str = "sensor:SDA-4 sensor:SCL-5";
const SPI: &str = "sensor:SCK-6 sensor:MOSI-7 sensor:MISO-2 sensor:CS-10";
const BYTES: &str = "byte-order: little
registers:
  id: { address: 0x0f, value: 0x33, read-only: true }
  control: { address: 0x10, value: 7, self-clearing: 0x80 }
  x: { address: 0x11, size: 2, signed: true, read-only: true }
  status: { address: 0x13, read-only: true, clear-on-read: 0x01 }";

/// Gives the project the type `chip-table`.
pub fn with_table(project: Project, table: &str) -> Project {
    project.write("table.yaml", format!("version: 1\n{table}"));
    project.configured("[shakedown.parts]\ntable = 'table.yaml'")
}

fn project(table: &str, attributes: &str, wires: &str) -> Project {
    with_table(
        desk(&format!("sensor=chip-table{attributes}"), wires),
        table,
    )
}

fn set(name: &str, value: &str) -> String {
    format!("- set-register: {{ name: {name}, value: {value} }}\n")
}

fn holds(name: &str, value: &str) -> String {
    format!("- expect-register: {{ name: {name}, value: {value} }}\n")
}

#[track_caller]
fn passes(project: &Project, steps: &[String]) {
    project.run(&(ready() + &steps.concat())).exits(PASSED);
}

#[test]
fn the_manuals_sensor_answers_as_its_data_sheet_says() {
    let page = page("custom-parts.md");
    let block = |word| blocks(&page).into_iter().find(|it| it.1.contains(word));
    let project = project("", "", I2C);
    project.write("table.yaml", block("registers:").unwrap().1);
    let steps = [
        ask("i 48 2 0f", "i2c: 01 17."),
        ask("i 48 4 00", "i2c: 0c 80 0c 80."),
        ask("i 48 0 01 04 00", "i2c:."),
        ask("i 48 2 01", "i2c: 24 00."),
        block("- set-register").unwrap().1,
        // With no new address, a read is of the register that was named last.
        ask("i 48 0 00", "i2c:."),
        ask("i 48 2", "i2c: f3 80."),
        ask("i 48 2", "i2c: f3 80."),
    ];
    passes(&project, &steps);
}

#[test]
fn on_i2c_a_transfer_goes_on_through_the_registers() {
    let table = format!("i2c: {{ address: 0x18 }}\naddress-mask: 0x7f\n{BYTES}");
    let steps = [
        ask("i 18 1 0f", "i2c: not acknowledged"),
        set("status", "3"),
        ask("i 19 5 8f", "i2c: 33 07 fe ff 03."),
        ask("i 19 1 13", "i2c: 02."),
        ask("i 19 0 0f 01 c2 03", "i2c:."),
        holds("id", "0x33") + &holds("control", "0x42") + &holds("x", "-2"),
        set("x", "0x1234") + &set("status", "1"),
        "- power: cycle\n".to_owned() + &ready(),
        ask("i 19 4 10", "i2c: 07 34 12 00."),
    ];
    passes(&project(&table, ",i2cAddress=0x19,x=-2", I2C), &steps);
}

#[test]
fn an_address_may_have_two_bytes_and_one_that_the_table_lacks_is_named() {
    let table = "i2c: 0x29\naddress-size: 2\nregisters: { id: { address: 0x010f, value: 0xea } }";
    let steps = ready() + &ask("i 29 2 01 0f", "i2c: ea 00.");
    let project = project(table, "", I2C);
    project.scenario("test", &steps);
    let ran = project.shakedown("run --verbose").exits(PASSED);
    ran.says("`sensor`: the firmware uses the register 0x110, which its table lacks");
}

#[test]
fn a_part_whose_supply_is_on_ground_is_silent() {
    let project = project(
        &format!("i2c: 0x18\n{BYTES}"),
        "",
        &format!("{I2C} sensor:VCC-GND.1"),
    );
    passes(&project, &[ask("i 18 1 0f", "i2c: not acknowledged")]);
}

#[test]
fn on_spi_in_each_mode_only_what_is_clocked_out_counts_as_read() {
    for (mode, key, read, write) in [
        (0, "", "9", "1"),
        (1, ", write-bit: 0x80", "1", "9"),
        (2, ", read-bit: 0x40", "5", "1"),
        (3, "", "9", "1"),
    ] {
        let table = format!("spi: {{ mode: {mode}{key} }}\naddress-mask: 0x3f\n{BYTES}");
        let steps = [
            set("x", "-300") + &set("status", "1"),
            ask(&format!("s {mode} {write}0 55"), "spi: 00 00."),
            ask(&format!("s {mode} {read}0 0 0 0"), "spi: 00 55 d4 fe."),
            holds("control", "0x55") + &holds("status", "1"),
            ask(&format!("s {mode} {read}3 0"), "spi: 00 01."),
            holds("status", "0"),
        ];
        passes(&project(&table, "", SPI), &steps);
    }
}

#[test]
fn checks_that_fail_and_checks_that_could_not() {
    let table = format!("i2c: 8\n{BYTES}\n  heat: {{ address: 0, scale: 0.1, value: 2.3 }}");
    let project = project(&table, "", I2C);
    project.run(&holds("heat", "2.3")).exits(PASSED);
    let failing = [
        "expect-register: { name: id, value: 0x32 }",
        "expect-register: { name: id, value: 0x01, mask: 0x03 }",
        "expect-register: { name: heat, value: 2.5, within: 0.1 }",
    ];
    let refused = [
        holds("idd", "1"),
        holds("id", "256"),
        holds("id", "1, within: 255"),
        holds("id", "0, mask: 0"),
        holds("id", "0, mask: 0x100"),
        holds("id", "4, mask: 3"),
        holds("heat", "1, mask: 3"),
        set("id", "1, part: esp"),
    ];
    let refusals = project.run(&refused.concat()).exits(BAD_INPUT).text();
    let refusals = Vec::from_iter(refusals.lines().filter(|it| it.starts_with("error"))).join("\n");
    std::fs::remove_file(project.path("scenarios/test.yaml")).unwrap();
    assert_snapshot!(project.messages_of("", &failing) + &refusals);
}
