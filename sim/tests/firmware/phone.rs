//! The test's own way to a board, and changes to the air around it.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::time::Duration;

use serde_json::json;
use shakedown_sim::{AccessPointChange, DisconnectReason, JoinState, Network, Phone, SocketState};

use crate::talk::{Talkers, talker};

const JOIN: &str = "wifi join dhcp Home sesame-open";
const SHOUT_PORT: u16 = 7;

fn at_home() -> Talkers {
    let home = json!({ "ssid": "Home", "password": "sesame-open" });
    let mut talkers = Talkers::new(&[talker(&[home])], Network::default());
    talkers.order(0, JOIN);
    talkers
}

fn hosting(password: &str) -> Talkers {
    let mut talkers = Talkers::new(&[talker(&[])], Network::default());
    talkers.order(0, &format!("wifi host 192.168.4.1/24 Setup {password}"));
    talkers.order(0, "wifi serve");
    talkers
}

impl Talkers {
    fn phone(&mut self) -> Phone<'_> {
        self.world.board_mut(0).phone()
    }

    fn join_state_after(&mut self, millis: u64) -> JoinState {
        self.pass(Duration::from_millis(millis));
        self.phone().join_state().unwrap().1
    }

    fn shout(&mut self, port: u16) -> (SocketState, Vec<u8>) {
        let socket = self.phone().connect(port);
        self.phone().send(socket, b"quiet");
        self.pass(Duration::from_millis(50));
        let answer = (self.phone().state(socket), self.phone().receive(socket));
        assert!(self.world.save().is_none());
        self.phone().close(socket);
        self.pass(Duration::from_millis(50));
        answer
    }

    fn change(&mut self, change: AccessPointChange) {
        let board = self.world.board_mut(0);
        board.change_access_point(&board.access_points()[0], change);
    }
}

#[test]
fn the_test_reaches_a_board_on_either_network_without_pacing() {
    let mut hosts = [hosting(""), hosting("sesame-open")];
    for (host, password) in hosts.iter_mut().zip(["", "sesame-open"]) {
        assert_eq!(host.shout(SHOUT_PORT).0, SocketState::Lost);
        host.phone().join("Setup", password);
        assert_eq!(host.join_state_after(500), JoinState::Joined);
        assert_eq!(host.phone().dns_server(), Some([192, 168, 4, 1].into()));
    }
    for mut talkers in hosts.into_iter().chain([at_home()]) {
        assert_eq!(
            talkers.shout(SHOUT_PORT),
            (SocketState::Open, b"QUIET".into())
        );
        assert_eq!(talkers.shout(8), (SocketState::Refused, Vec::new()));
        assert!(!talkers.world.was_paced() && talkers.world.save().is_some());
    }
}

#[test]
fn the_phone_learns_why_it_is_not_on_the_network() {
    let mut host = hosting("sesame-open");
    host.phone().join("Set", "sesame-open");
    assert_eq!(host.join_state_after(500), JoinState::Scanning);
    assert_eq!(host.phone().networks(), ["Setup"]);
    host.phone().join("Setup", "sesame-shut");
    let wrong = JoinState::Failed(DisconnectReason::WrongPassword);
    assert_eq!(host.join_state_after(4000), wrong);
    host.phone().join("Setup", "sesame-open");
    assert_eq!(host.join_state_after(5000), JoinState::Joined);
    assert_eq!(
        host.ask(0, "tcp 192.168.4.2 80 hi"),
        "failed: ConnectionReset"
    );
    host.world.board_mut(0).set_power(false);
    let vanished = JoinState::Ended(DisconnectReason::Vanished);
    assert_eq!(host.join_state_after(3100), vanished);
    assert_eq!(host.phone().board_address(), None);
}

#[test]
fn a_forwarded_port_leads_through_the_phone() {
    let mut host = hosting("sesame-open");
    host.phone().join("Setup", "sesame-open");
    assert_eq!(host.join_state_after(500), JoinState::Joined);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let mut client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    client.write_all(b"quiet").unwrap();
    client.shutdown(Shutdown::Write).unwrap();
    host.world.forward(listener, 0, SHOUT_PORT).unwrap();
    let reader = std::thread::spawn(move || {
        let mut answer = String::new();
        client.read_to_string(&mut answer).map(|_| answer)
    });
    while !reader.is_finished() {
        assert!(host.world.now() < Duration::from_secs(60));
        host.pass(Duration::from_millis(10));
    }
    assert_eq!(reader.join().unwrap().unwrap(), "QUIET");
}

#[test]
fn the_firmware_reads_the_signal_until_it_is_too_weak() {
    let mut talkers = at_home();
    assert_eq!(talkers.ask(0, "wifi signal"), "signal -50 dBm\ndone");
    for dbm in [-95, -20, -78] {
        talkers.world.board_mut(0).set_signal(dbm);
        talkers.pass(Duration::from_secs(5));
        assert_eq!(
            talkers.ask(0, "wifi signal"),
            format!("signal {dbm} dBm\ndone")
        );
    }
    talkers.world.board_mut(0).set_signal(-96);
    assert_eq!(talkers.ask(0, "wifi wait"), "lost: BeaconTimeout\ndone");
    assert!(talkers.ask(0, JOIN).contains("NoAccessPointFound"));
    talkers.world.board_mut(0).set_wifi(true);
    talkers.order(0, JOIN);
}

#[test]
fn an_access_point_vanishes_returns_and_changes_its_password() {
    let mut talkers = at_home();
    talkers.change(AccessPointChange::Off);
    assert_eq!(talkers.ask(0, "wifi wait"), "lost: BeaconTimeout\ndone");
    assert_eq!(talkers.ask(0, "wifi scan"), "done");
    talkers.change(AccessPointChange::On);
    talkers.order(0, JOIN);
    talkers.change(AccessPointChange::Password("another-one"));
    talkers.pass(Duration::from_millis(100));
    assert!(talkers.ask(0, JOIN).contains("FourWayHandshakeTimeout"));
    talkers.order(0, "wifi join dhcp Home another-one");
    talkers.order(0, "ping 10.13.37.1");
}
