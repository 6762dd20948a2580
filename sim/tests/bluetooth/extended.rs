//! Extended advertising.

use std::time::Duration;

use shakedown_ble::air::Phy;
use shakedown_sim::EventKind;

use crate::hosts::*;

const SET_PARAMETERS: u16 = 0x2036;
const SET_DATA: u16 = 0x2037;
const SET_SCAN_RESPONSE_DATA: u16 = 0x2038;
const SET_ENABLE: u16 = 0x2039;
const SET_PERIODIC_PARAMETERS: u16 = 0x203e;
const SET_PERIODIC_ENABLE: u16 = 0x2040;
const SET_SCAN_PARAMETERS: u16 = 0x2041;
const SET_SCAN_ENABLE: u16 = 0x2042;
const CREATE_CONNECTION: u16 = 0x2043;
const EXTENDED_REPORT: &str = "3e0d01";
/// An advertisement's properties.
const CONNECTABLE: u8 = 1;
const SCANNABLE: u8 = 2;

/// Every 100 ms. The PHYs are the primary and the secondary one, and between them how many events
/// may share an auxiliary packet.
fn configure(hosts: &mut Hosts, properties: u8, phys: &str) {
    let peer = ADDRESSES[1];
    let parameters = format!("00 {properties:02x}00 a00000 a00000 07 00 {peer} 00 7f {phys} 00 00");
    hosts.command(0, SET_PARAMETERS, &parameters);
}

/// Starts to advertise, with data that takes three packets, and returns that.
fn advertise(hosts: &mut Hosts, data_command: u16) -> String {
    let parts = [1, 0, 2].map(|part| (part, hex(&Vec::from_iter(part..part + 200))));
    for (part, data) in &parts {
        hosts.command(0, data_command, &format!("00 {part:02x} 00 c8 {data}"));
    }
    hosts.command(0, SET_ENABLE, "01 01 00 0000 00");
    parts.map(|(_, data)| data).concat()
}

/// The data of the first advertisement that has any. The scan stops there, as the console is slow.
fn scan(hosts: &mut Hosts, phy: &str, is_active: bool) -> String {
    let parameters = format!("00 00 {phy} {:02x} 4001 4001", u8::from(is_active));
    hosts.command(1, SET_SCAN_PARAMETERS, &parameters);
    hosts.command(1, SET_SCAN_ENABLE, "01 00 1e00 0000");
    let mut data = String::new();
    loop {
        let report = hosts.event(1, EXTENDED_REPORT);
        assert_eq!(&report[4..18], ADDRESSES[0]);
        data += &report[48..];
        let has_more = u8::from_str_radix(&report[..2], 16).unwrap() & 0x20 != 0;
        if !has_more && !data.is_empty() {
            return data;
        }
    }
}

#[test]
fn a_scanner_follows_a_chain_of_packets() {
    for (phys, scanned) in [("01 00 01", "01"), ("01 02 02", "01"), ("03 00 03", "04")] {
        let mut hosts = Hosts::new(2);
        configure(&mut hosts, 0, phys);
        let data = advertise(&mut hosts, SET_DATA);
        assert_eq!(scan(&mut hosts, scanned, false), data, "{phys}");
    }
}

#[test]
fn an_active_scanner_gets_a_chain_in_response() {
    let mut hosts = Hosts::new(2);
    configure(&mut hosts, SCANNABLE, "01 00 02");
    let data = advertise(&mut hosts, SET_SCAN_RESPONSE_DATA);
    assert_eq!(scan(&mut hosts, "01", true), data);
}

#[test]
fn a_connection_starts_on_the_secondary_phy() {
    let cases = [
        ("01 00 01", "01", Phy::Le1M),
        ("01 00 02", "03", Phy::Le2M),
        ("01 02 02", "03", Phy::Le2M),
        ("03 00 03", "04", Phy::CodedS8),
    ];
    for (phys, initiated, phy) in cases {
        let mut hosts = Hosts::new(2);
        configure(&mut hosts, CONNECTABLE, phys);
        hosts.command(0, SET_ENABLE, "01 01 00 0000 00");
        let each = format!("4001 4001 {CONNECTION}").repeat(1 + usize::from(initiated == "03"));
        let parameters = format!("00 00 {} {initiated} {each}", ADDRESSES[0]);
        hosts.command(1, CREATE_CONNECTION, &parameters);
        let ends = [0, 1].map(|board| hosts.connected(board));
        hosts.check(&ends);
        assert_eq!(hosts.sends(0)[0].packet.phy, phy);
    }
}

#[test]
fn periodic_advertising_gets_one_warning() {
    let mut hosts = Hosts::new(1);
    configure(&mut hosts, 0, "01 00 01");
    hosts.command(0, SET_PERIODIC_PARAMETERS, "00 5000 5000 0000");
    hosts.command(0, SET_PERIODIC_ENABLE, "01 00");
    hosts.command(0, SET_ENABLE, "01 01 00 0000 00");
    hosts.pass(Duration::from_secs(1));
    let is_about_it =
        |kind: &EventKind| matches!(kind, EventKind::Warning(it) if it.contains("periodic"));
    assert_eq!(
        hosts.all[0]
            .events
            .iter()
            .filter(|it| is_about_it(&it.kind))
            .count(),
        1
    );
}
