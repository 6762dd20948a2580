//! The test's own Bluetooth devices, against the example that a phone sets up.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use shakedown::{BleFilter, BleSensor, ErrorKind, PairingMethod, Testbed, ValuePattern};

use crate::repeatability::events;
use crate::support::{BAD_INPUT, FAILED, PASSED, Project, Ran, firmware, repository};

pub const PAIRED: &str = r"- ble-connect: Acme setup
- ble-start-pairing: enter
- wait-serial: { regex: 'passkey (\d{6})', save: passkey }
- ble-pair: ${passkey}
";
const SSID: &str = "5e7a0002-8c1f-4b6e-9d2a-3f41c07be915";
const PASSWORD: &str = "5e7a0003-8c1f-4b6e-9d2a-3f41c07be915";
const STATUS: &str = "5e7a0004-8c1f-4b6e-9d2a-3f41c07be915";
const SENSOR: &str = "- ble-advertise:
    name: Scale
    as: scale
    characteristics:
      181d/2a9d: { properties: [read, write, indicate], json: { kg: 70 } }
      181d/2a00: { properties: write-without-response }
- ble-connect: { name: Scale, mtu: 23 }
";

fn example(file: &str) -> String {
    std::fs::read_to_string(repository().join("examples/provision").join(file)).unwrap()
}

pub fn provision() -> Project {
    Project::wired("provision", "examples/provision/diagram.json")
}

/// With the example's UUIDs in place of their names.
fn spelled(steps: &str) -> String {
    let names = [("SSID", SSID), ("PASSWORD", PASSWORD), ("STATUS", STATUS)];
    (names.iter()).fold(steps.to_owned(), |text, (name, uuid)| {
        text.replace(name, uuid)
    })
}

fn messages(before: &str, steps: &[&str]) -> String {
    let steps = Vec::from_iter(steps.iter().map(|it| spelled(it)));
    let steps = Vec::from_iter(steps.iter().map(String::as_str));
    let messages = provision().messages_of(before, &steps);
    let unsteady = regex::Regex::new(r"ended at [\d.]+m?s").unwrap();
    let messages = messages.replace("-8c1f-4b6e-9d2a-3f41c07be915", "");
    unsteady
        .replace_all(&messages, "ended at [time]")
        .into_owned()
}

#[test]
fn twenty_runs_of_the_setup_give_the_same_events() {
    let project = provision();
    project.write(
        "scenarios/flows/pair.yaml",
        example("scenarios/flows/pair.yaml"),
    );
    project.write(
        "scenarios/walk-away.yaml",
        example("scenarios/walk-away.yaml"),
    );
    let first = events(&project, "--no-cache");
    assert!(first[0].len() > 20);
    (1..20).for_each(|_| assert!(events(&project, "--no-cache") == first));
}

#[test]
fn each_failure_of_a_phone_gives_its_cause() {
    let steps = [
        "ble-connect: Acme setup",
        "{ ble-connect: { name: Acme setup, as: second }, timeout: 300ms }",
        "{ wait-ble-advertisement: Acme setup, timeout: 300ms }",
        "ble-disconnect:\n- expect-no-ble-advertisement: Acme*",
        "ble-disconnect:\n- ble-read: 2a00",
        "ble-disconnect:\n- wait-ble-advertisement: { name: Acme*, save: { a: manufacturer-data } }",
        "bluetooth: drop\n- expect-no-ble-advertisement: Acme*",
        "bluetooth: drop\n- ble-read: 2a00",
        "{ wait-ble-disconnected: , timeout: 100ms }",
        "ble-read: { characteristic: STATUS, text: wait }",
        "ble-read: { characteristic: STATUS, save: { a: /state } }",
        "ble-read: { characteristic: 2a00, save: { a: unsigned } }",
        "ble-read: { characteristic: STATUS, error: 5 }",
        "ble-read: SSID",
        "ble-write: { characteristic: SSID, text: Home, error: 0x80 }",
        "ble-write: { characteristic: SSID, text: Home, response: false }",
        "ble-subscribe: 2a00",
        "{ wait-ble: STATUS, timeout: 300ms }",
        "ble-subscribe: STATUS\n- power: cycle\n- wait-ble: STATUS",
        "expect-no-ble: STATUS",
        "ble-subscribe: STATUS\n- ble-disconnect:\n- expect-no-ble: STATUS",
        "ble-pair: 123456",
        "ble-pair: { fails: true }",
        "bluetooth: drop\n- ble-pair: { passkey: 123456, fails: true }",
        "ble-start-pairing: show",
        "ble-start-pairing: enter\n- ble-pair:",
        "ble-pair:\n- ble-write: { characteristic: SSID, text: Home }",
        "ble-pair:\n- power: cycle\n- wait-ble-disconnected:\n- ble-connect: Acme setup",
        "ble-set: { characteristic: 2a00, text: a }",
    ];
    insta::assert_snapshot!(messages("- ble-connect: Acme setup\n", &steps));
}

#[test]
fn each_failure_of_a_sensor_gives_its_cause() {
    let steps = [
        "ble-read: 2a00",
        "ble-read: { characteristic: 2a9d, json: { kg: 71 } }",
        "ble-write: { characteristic: 181d/2a00, text: twenty-one bytes long }",
        "{ ble-notify: { characteristic: 2a9d, text: a, as: scale }, timeout: 100ms }",
        "ble-notify: { characteristic: 181d/2a00, text: a, as: scale }",
        "ble-subscribe: 2a9d\n- ble-notify: { characteristic: 2a9d, text: twenty-one bytes long, as: scale }",
        "ble-subscribe: 2a9d\n- ble-notify: { characteristic: 2a9d, text: a, as: scale }\n- expect-no-ble: 2a9d",
        "ble-subscribe: 2a9d\n- ble-notify: { characteristic: 2a9d, text: '{', as: scale }\n- expect-no-ble: { characteristic: 2a9d, json: { kg: 1 } }",
        "ble-subscribe: 2a9d\n- ble-unsubscribe: 2a9d\n- ble-set: { characteristic: 2a9d, text: a, as: scale }\n- { wait-ble: 2a9d, timeout: 300ms }",
        "ble-write: { characteristic: 2a9d, text: a }\n- wait-ble: &a { characteristic: 2a9d, as: scale }\n- { wait-ble: *a, timeout: 100ms }",
        "ble-write: { characteristic: 2a9d, text: a }\n- expect-no-ble: { characteristic: 2a9d, as: scale }",
        "ble-disconnect:\n- { wait-ble-connected: { as: scale }, timeout: 100ms }",
        "ble-pair: 123456",
        "ble-pair: { as: scale }",
        "ble-advertise: { name: Other, as: scale }",
        "ble-advertise: stop",
        "ble-advertise: { name: Beacon, as: beacon }\n- { ble-connect: { name: Beacon, as: second }, timeout: 500ms }",
    ];
    insta::assert_snapshot!(messages(SENSOR, &steps));
}

#[test]
fn a_failure_lists_what_there_is() {
    let project = provision();
    let ran = project
        .run("- { ble-connect: Acme, timeout: 1s }")
        .exits(FAILED);
    ran.says("26:0a:c4:00:01:11, \"Acme setup\", service 5e7a0001-");
    let ran = project
        .run("- ble-connect: Acme*\n- ble-read: 2a19")
        .exits(FAILED);
    ran.says("the firmware has no characteristic 2a19")
        .says(&format!("  {STATUS}  read, notify"));
}

#[test]
fn mistakes_are_found_before_the_run() {
    let project = provision();
    let long = format!(
        "ble-write: {{ characteristic: 2a00, text: {} }}",
        "x".repeat(513)
    );
    for (step, complaint) in [
        ("ble-connect: { mtu: 23 }", "this needs a `name`"),
        (
            "ble-connect: { name: a, mtu: 22 }",
            "an MTU is from 23 to 517",
        ),
        (
            "ble-connect: { name: a, interval: 8ms }",
            "a multiple of 1.25ms",
        ),
        ("ble-connect: { address: 1:2 }", "expected an address"),
        (
            "ble-connect: { name: a, service-data: 01 }",
            "needs its `service`",
        ),
        ("ble-read: 2a1", "expected a UUID"),
        (
            "ble-read: { characteristic: 2a19, bytes: 1 }",
            "expected pairs of",
        ),
        (
            "ble-read: { characteristic: 2a19, text: a, bytes: 01 }",
            "does not go with",
        ),
        (
            "ble-read: { characteristic: 2a19, text: a, error: 1 }",
            "does not go with `error`",
        ),
        (
            "ble-read: { characteristic: 2a19, error: Read Not Permited }",
            "`Read Not Permitted`",
        ),
        (
            "ble-read: { characteristic: 2a19, save: { a: number } }",
            "`number` is not possible",
        ),
        ("ble-write: { characteristic: 2a19 }", "this needs `text`"),
        (
            "ble-write: { characteristic: 2a19, text: ab, leave-after: 2 }",
            "in the middle of 2 bytes",
        ),
        (&long, "at most 512 bytes"),
        ("ble-pair: 1234567", "at most six digits"),
        (
            "ble-start-pairing: { method: compare, legacy: true }",
            "needs Secure Connections",
        ),
        (
            "ble-advertise: { name: a name that is longer than a packet }",
            "does not fit",
        ),
        (
            "ble-advertise: { characteristics: { 2a19: { properties: read } } }",
            "put the service before",
        ),
        ("ble-advertise: { passkey: 1 }", "there are none"),
    ] {
        project
            .run(&format!("- {step}"))
            .exits(BAD_INPUT)
            .says(complaint);
    }
    project.replace(
        "diagram.json",
        "board-esp32-c3-devkitm-1",
        "board-esp32-devkit-c-v4",
    );
    project.scenario("test", "- ble-connect: a");
    let ran = project.shakedown("check").exits(BAD_INPUT);
    ran.says("the Bluetooth controller of the ESP32 is not modelled");
}

#[test]
fn a_password_is_in_no_output_even_among_bytes() {
    let project = provision();
    let steps = "- ble-write: { characteristic: 2a9d, password: hunter-two }
- ble-read: { characteristic: 2a9d, save: { copy: bytes } }
- ble-write: { characteristic: 2a9d, bytes: '01 ${copy}' }
- ble-read: { characteristic: 2a9d, text: other }
- ble-write: { characteristic: 2a9d, password: never hunter }";
    project.scenario("test", &format!("{SENSOR}{steps}"));
    let ran = project
        .shakedown("run --verbose --report report")
        .exits(FAILED);
    let recording = crate::archive::recording(&project, "report", 0).to_string();
    assert!(recording.contains("Write Request, handle 8"));
    for output in [ran.stdout, ran.stderr, recording] {
        assert!(
            !output.contains("hunter") && !output.contains("0x68, 0x75"),
            "{output}"
        );
    }
}

/// The fixture passes HCI commands on from its console.
#[test]
fn extended_advertising_is_heard_and_connected_to() {
    let command = |opcode: &str, parameters: &str| {
        let parameters = parameters.replace(' ', "");
        let size = parameters.len() / 2;
        format!(
            "- write-serial: \"01{opcode}{size:02x}{parameters}\\n\"\n- wait-serial: {{ regex: '{opcode}00' }}\n"
        )
    };
    // The name comes last, and so in a later packet of a chain.
    let (filler, name) = (format!("c7ff{}", "00".repeat(198)), "0409457874");
    for (properties, phy, data, fillers, step) in [
        ("01", "01", "3720", 1, "ble-connect"),
        ("01", "02", "3720", 1, "ble-connect"),
        ("00", "02", "3720", 3, "wait-ble-advertisement"),
        ("02", "01", "3820", 3, "wait-ble-advertisement"),
    ] {
        let set =
            format!("00 {properties}00 a00000 a00000 07 00 00000000000000 00 7f 01 00 {phy} 00 00");
        let mut steps = "- wait-serial: 'hci: ready'\n".to_owned() + &command("3620", &set);
        for piece in 0..fillers {
            steps += &command(
                data,
                &format!("00 {:02x} 00 c8 {filler}", u8::from(piece == 0)),
            );
        }
        steps += &command(data, &format!("00 02 00 05 {name}"));
        steps += &command("3920", "01 01 00 0000 00");
        let ran = Project::bare("hci").run(&format!("{steps}- {{ {step}: Ext, timeout: 3s }}"));
        match step {
            // It has no host, but the link is up.
            "ble-connect" => ran
                .exits(FAILED)
                .says("it has not answered Exchange MTU Request"),
            _ => ran.exits(PASSED),
        };
    }
}

#[test]
fn a_rust_test_is_a_phone_and_a_sensor() -> shakedown::Result {
    let project = provision();
    let mut testbed = Testbed::builder(project.path("")).start()?;
    let mut board = testbed.board("board")?;
    assert!(board.ble().wait_advertisement("Acme setup")?.is_connectable);
    board.ble().connect("Acme setup")?;
    assert_eq!(board.ble().start_pairing(PairingMethod::Enter)?, None);
    let shown = board.capture_serial(shakedown::Pattern::regex(r"passkey (\d{6})")?)?;
    let mut phone = board.ble();
    phone.pair(shown.get(1).unwrap().parse().ok())?;
    phone.subscribe(STATUS)?;
    phone.write(SSID, "Home")?;
    phone.write_password(PASSWORD, "correct horse")?;
    phone.wait_value(STATUS, ValuePattern::any().containing("joined"))?;
    let silence = phone
        .timeout(Duration::from_millis(100))
        .wait_value(STATUS, "failed");
    assert_eq!(silence.unwrap_err().kind(), ErrorKind::Unmet);

    let sensor = BleSensor::default().service("180f").passkey(42);
    (board.ble_as("sensor")).advertise(&sensor.characteristic("180f/2a19", &["read"], [87]))?;
    let mut old = board.ble_as("old");
    old.connect(BleFilter::default().service("180f"))?;
    old.expect_read_error("2a19", 5)?;
    old.set_legacy_pairing(true)?;
    old.expect_pairing_to_fail(Some(41))?;
    old.pair(Some(42))?;
    assert_eq!(old.read("2a19")?, [87]);
    assert_eq!(old.read("battery").unwrap_err().kind(), ErrorKind::BadInput);
    Ok(())
}

/// It is killed when the test ends, however that is.
struct Booted(Child);

impl Drop for Booted {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

/// With the port's address.
fn boot_with_hci(project: &Project) -> (Booted, String) {
    let mut boot = project.command("boot --hci 0 --diagram diagram.json --timeout 120000");
    let mut boot = Booted(boot.arg(firmware("provision")).spawn().unwrap());
    let address = next_line(boot.0.stderr.as_mut().unwrap(), "HCI is at ");
    (boot, address)
}

/// What follows `start` in the next line that has it.
fn next_line(output: impl Read, start: &str) -> String {
    let mut lines = BufReader::with_capacity(1, output).lines();
    let rest = lines.find_map(|line| Some(line.unwrap().split_once(start)?.1.trim().to_owned()));
    rest.unwrap()
}

#[test]
fn the_hci_port_drops_a_host_that_speaks_no_hci_and_serves_the_next() {
    let project = provision();
    let (mut boot, address) = boot_with_hci(&project);
    let mut stranger = TcpStream::connect(&address).unwrap();
    stranger.write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
    let why = next_line(boot.0.stderr.as_mut().unwrap(), "the HCI port is dropped: ");
    assert!(why.contains("a packet of type 0x47"), "{why}");

    let mut host = TcpStream::connect(&address).unwrap();
    let all_events = [[1, 0x01, 0x0c, 8].as_slice(), &[0xff; 8]].concat();
    host.write_all(&[&all_events[..], &[1, 0x0c, 0x20, 2, 1, 1]].concat())
        .unwrap();
    let mut events = [0; 27];
    host.read_exact(&mut events).unwrap();
    assert_eq!(events[7..14], [4, 0x0e, 4, 1, 0x0c, 0x20, 0]);
    assert_eq!(events[17..], [2, 1, 0, 0, 0x11, 1, 0, 0xc4, 0x0a, 0x26]);
}

#[test]
#[ignore = "needs Bumble, in `python3` or in the one that BUMBLE_PYTHON names"]
fn bumble_sets_the_device_up_through_the_hci_port() {
    let project = provision();
    let (mut boot, address) = boot_with_hci(&project);
    let mut phone = Command::new(std::env::var_os("BUMBLE_PYTHON").unwrap_or("python3".into()));
    phone.arg(repository().join("examples/provision/phone.py"));
    phone.args([address.rsplit(':').next().unwrap(), "Home", "correct horse"]);
    let mut phone = phone
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let passkey = next_line(boot.0.stdout.as_mut().unwrap(), "passkey ");
    writeln!(phone.stdin.take().unwrap(), "{passkey}").unwrap();
    Ran::from(phone.wait_with_output().unwrap())
        .exits(PASSED)
        .says("joined 10.");
}
