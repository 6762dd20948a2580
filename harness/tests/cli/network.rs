//! Firmware that talks to the server over Wi-Fi.

use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::{Command, Stdio};

use crate::support::{BAD_INPUT, ENVIRONMENT, FAILED, PASSED, Project, Ran, firmware};

#[test]
fn the_board_feels_the_server_and_the_network_come_and_go() {
    let steps = r#"
        - wait-sql: { query: "select count(*) from visits where virtual_ms > 0", rows: [[1]] }
        - wait-serial: hello, board
        - server: kill
        - wait-serial: fetch failed to connect
        - server: start
        - wait-serial: hello, board
        - wifi: drop
        - wait-serial: lost the network
          timeout: 20s
        - wifi: restore
        - wait-serial: joined
        - wait-serial: hello, board
          timeout: 30s
        - expect-sql: { query: select count(*) from visits, rows: [[3]] }"#;
    let project = Project::bare("fetch").with_server();
    project.run(steps).exits(PASSED);
}

#[test]
fn a_connection_that_is_not_allowed_is_refused_and_named() {
    let project = Project::bare("fetch").with_server();
    let project = project.configured("guest-port = 9999");
    let ran = project.run("- { wait-serial: 'hello, board', timeout: 5s }");
    ran.exits(FAILED)
        .says("refused a connection to host.wokwi.internal:8080");
}

#[test]
fn a_name_that_is_built_into_the_firmware_leads_to_the_server_at_its_port_alone() {
    let hosts = "hosts = ['API.acme.test:80', '203.0.113.7:8000']";
    let project = Project::bare("talk").with_server().configured(hosts);
    let gets = |place: &str| {
        project.run(&format!(
            r#"
            - wait-serial: 'talk: ready'
            - write-serial: "wifi join dhcp Wokwi-GUEST\n"
            - wait-serial: done
            - write-serial: "get {place} /hello\n"
            - {{ wait-serial: 'hello, board', timeout: 1s }}
            - expect-sql: {{ query: select count(*) from visits, rows: [[1]] }}"#
        ))
    };
    gets("api.acme.test 80").exits(PASSED);
    gets("203.0.113.7 8000").exits(PASSED);
    (gets("api.acme.test 81").exits(FAILED)).says("refused a connection to api.acme.test:81");
    project.replace("wokwi.toml", "API.acme.test", "localhost");
    (gets("localhost 80").exits(BAD_INPUT)).says("this is the board itself");
}

const HOME: &str = r#"{ "parts": [
    { "type": "board-esp32-c3-devkitm-1", "id": "esp" },
    { "type": "wokwi-wifi-ap", "id": "ap", "attrs": { "ssid": "Home", "password": "sesame-open", "channel": "1" } }
] }"#;

#[test]
#[ignore = "needs tshark"]
fn a_real_reader_decrypts_a_capture_only_with_the_password() {
    let project = Project::bare("talk");
    project.write("diagram.json", HOME);
    let mut boot = project.command("boot --project . --pcap out/air.pcap --expect-text 17672256");
    let input = "wifi join dhcp Home sesame-open\ntime clock.example\n";
    Ran::of(boot.arg(firmware("talk")), input).exits(PASSED);
    let protocols = |password: &str| {
        let key = format!(r#"uat:80211_keys:"wpa-pwd","{password}:Home""#);
        let mut tshark = Command::new("tshark");
        tshark.args([
            "-n",
            "-o",
            &key,
            "-T",
            "fields",
            "-e",
            "frame.protocols",
            "-r",
        ]);
        Ran::from(tshark.arg(project.path("out/air.pcap")).output().unwrap())
            .exits(0)
            .stdout
    };
    let (read, unread) = (protocols("sesame-open"), protocols("sesame-shut"));
    assert_eq!(unread.matches(":eapol").count(), 4);
    for protocol in [":dhcp", ":arp", ":dns", ":ntp"] {
        assert!(
            read.contains(protocol) && !unread.contains(protocol),
            "{protocol} in:\n{read}"
        );
    }
}

#[test]
fn each_scenario_of_a_run_gets_its_own_capture_which_repeats_exactly() {
    let project = Project::bare("fetch");
    project.scenario("a/join", "- wait-serial: lease");
    project.scenario("b/join", "- wait-serial: lease");
    project.shakedown("run --pcap air.pcap").exits(PASSED);
    project
        .shakedown("run scenarios/a --pcap air.pcap")
        .exits(PASSED);
    let [a, b, alone] = [
        "air/scenarios/a/join.pcap",
        "air/scenarios/b/join.pcap",
        "air.pcap",
    ]
    .map(|file| std::fs::read(project.path(file)).unwrap());
    assert!(a.starts_with(&0xa1b2_c3d4_u32.to_le_bytes()));
    assert!(a.windows(11).any(|bytes| bytes == b"Wokwi-GUEST"));
    assert!(a == b && a == alone);
    let ran = project.shakedown("run scenarios/a --pcap air.pcap/x");
    ran.exits(ENVIRONMENT).says("cannot write air.pcap/x");
}

#[test]
fn boot_forwards_a_port_to_the_firmwares_server() {
    let project = Project::bare("talk");
    let mut boot = project.command("boot --forward 0:7 --timeout 60000");
    let mut boot = boot
        .arg(firmware("talk"))
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    writeln!(boot.stdin.take().unwrap(), "wifi join dhcp Wokwi-GUEST").unwrap();
    let remark = BufReader::new(boot.stderr.as_mut().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    let mut console = BufReader::new(boot.stdout.as_mut().unwrap()).lines();
    assert!(console.any(|line| line.unwrap().starts_with("done")));
    let mut socket = TcpStream::connect(remark.split(' ').nth(1).unwrap()).unwrap();
    socket.write_all(b"quiet, please").unwrap();
    socket.shutdown(Shutdown::Write).unwrap();
    let answer = std::io::read_to_string(socket);
    boot.kill().unwrap();
    boot.wait().unwrap();
    assert_eq!(answer.unwrap(), "QUIET, PLEASE");
}

#[test]
fn a_projects_ports_open_for_boot_and_not_for_run() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let table = format!(
        "[[net.forward]]\nfrom = \"0.0.0.0:{}\"\nto = \"target:80\"",
        address.port()
    );
    let project = Project::bare("echo").configured(&table);
    project.run("- wait-serial: ready").exits(PASSED);
    let mut boot = project.command("boot --project . --timeout 10");
    let ran = Ran::of(boot.arg(firmware("echo")), "");
    ran.exits(ENVIRONMENT)
        .says(&format!("cannot listen on {address}"));
}

#[test]
fn a_scenario_wires_its_boards_together() {
    let scenario = r#"
        boards: [a, b]
        wires: [[a:4, b:esp:5]]
        steps:
          - wait-serial: 'talk: ready'
          - write-serial: "wire set 0\n"
          - wait-serial: done
          - { expect-pin: { part-id: esp, pin: 5, value: 0 }, board: b }"#;
    let project = Project::bare("talk");
    project.run(scenario).exits(PASSED);
    for (wire, complaint) in [
        ("[a:4]", "a wire's two ends"),
        ("[a:4, 5]", "`board:pin`"),
        ("[a:4, c:5]", "there is no board called `c`"),
        ("[a:4, b:r1:1]", "`b` has no part called `r1`"),
        ("[a:4, b:55]", "`esp` of `b` has no simulated pin `55`"),
        ("[a:4, a:5]", "both ends of this wire are on one board"),
    ] {
        let ran = project.run(&scenario.replace("[a:4, b:esp:5]", wire));
        ran.exits(BAD_INPUT).says(complaint);
    }
}
