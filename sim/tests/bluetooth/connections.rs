//! Connections between boards, and the procedures that change them.

use std::collections::BTreeSet;
use std::time::Duration;

use shakedown_ble::air::Phy;

use crate::hosts::*;

const DISCONNECT: u16 = 0x0406;
const CONNECTION_UPDATE: u16 = 0x2013;
const SET_HOST_CHANNEL_CLASSIFICATION: u16 = 0x2014;
const ENCRYPT: u16 = 0x2017;
const ENABLE_ENCRYPTION: u16 = 0x2019;
const LONG_TERM_KEY_REQUEST_REPLY: u16 = 0x201a;
const SET_DATA_LENGTH: u16 = 0x2022;
const SET_PHY: u16 = 0x2032;
const ENCRYPTION_CHANGED: &str = "0800";
const UPDATED: &str = "3e0300";
const LONG_TERM_KEY_REQUEST: &str = "3e05";
const DATA_LENGTH_CHANGED: &str = "3e07";
const PHY_UPDATED: &str = "3e0c00";
pub const KEY: &str = "bf01fb9d4ef3bc36d874f5394138684c";

/// The peripheral answers with this key.
pub fn encrypt(hosts: &mut Hosts, [central, peripheral]: &[End; 2], key: &str) {
    let start = format!("{} 0000000000000000 0000 {KEY}", central.handle);
    hosts.command(central.board, ENABLE_ENCRYPTION, &start);
    hosts.event(peripheral.board, LONG_TERM_KEY_REQUEST);
    let reply = format!("{} {key}", peripheral.handle);
    hosts.command(peripheral.board, LONG_TERM_KEY_REQUEST_REPLY, &reply);
}

pub fn await_encryption(hosts: &mut Hosts, ends: &[End; 2]) {
    for end in ends {
        assert!(hosts.event(end.board, ENCRYPTION_CHANGED).ends_with("01"));
    }
}

#[test]
fn data_passes_in_longer_packets_and_on_each_phy() {
    let mut hosts = Hosts::new(2);
    let ends = hosts.connect(0, 1);
    let longest = |hosts: &mut Hosts| {
        hosts
            .sent(0)
            .into_iter()
            .max_by_key(|it| it.packet.pdu.len())
    };
    hosts.sent(0);
    hosts.check(&ends);
    assert_eq!(longest(&mut hosts).unwrap().packet.pdu.len(), 2 + 27);
    hosts.command(0, SET_DATA_LENGTH, &format!("{} fb00 9042", ends[0].handle));
    hosts.event(0, DATA_LENGTH_CHANGED);
    for (mask, phy) in [("02", Phy::Le2M), ("04", Phy::CodedS8), ("01", Phy::Le1M)] {
        let wish = format!("{} 00 {mask} {mask} 0200", ends[0].handle);
        hosts.command(0, SET_PHY, &wish);
        hosts.event(0, PHY_UPDATED);
        hosts.check(&ends);
        let packet = longest(&mut hosts).unwrap().packet;
        assert!(packet.phy == phy && packet.pdu.len() > 2 + 27, "{packet:?}");
    }
    hosts.command(1, DISCONNECT, &format!("{} 13", ends[1].handle));
    assert!(hosts.event(0, DISCONNECTED).ends_with("13"));
}

#[test]
fn new_parameters_and_a_new_channel_map_take_effect() {
    let mut hosts = Hosts::new(2);
    let ends = hosts.connect(0, 1);
    // Every 10 ms, of which the peripheral may leave out three.
    let parameters = format!("{} 0800 0800 0300 6400 0000 0000", ends[0].handle);
    hosts.command(0, CONNECTION_UPDATE, &parameters);
    hosts.event(1, UPDATED);
    hosts.command(0, SET_HOST_CHANNEL_CLASSIFICATION, "0600000010");
    hosts.pass(Duration::from_secs(3));
    let sent = hosts.sends(0);
    assert_eq!(sent[1].start - sent[0].start, Duration::from_millis(10));
    let channels = BTreeSet::from_iter(sent.iter().map(|it| it.packet.channel));
    assert_eq!(channels, [1, 2, 36].into());
    assert_eq!(hosts.sends(1).len(), sent.len() / 4);
    hosts.check(&ends);
}

#[test]
fn a_board_is_a_central_and_a_peripheral_at_once_while_it_scans() {
    let mut hosts = Hosts::new(3);
    let links = [hosts.connect(0, 1), hosts.connect(1, 2)];
    hosts.advertise(2, 2, 0, ADDRESSES[0], 0);
    hosts.scan(1, false, 0);
    assert_eq!(hosts.events(1, REPORT).len(), 1);
    links.iter().for_each(|ends| hosts.check(ends));
}

#[test]
fn a_central_keeps_two_links() {
    let mut hosts = Hosts::new(3);
    let links = [hosts.connect(0, 1), hosts.connect(0, 2)];
    hosts.pass(Duration::from_secs(3));
    links.iter().for_each(|ends| hosts.check(ends));
}

#[test]
fn the_aes_block_gives_the_specifications_session_key() {
    let diversifier = "1302f1e0dfcebdac7968574635241302";
    let key = Hosts::new(1).command(0, ENCRYPT, &format!("{KEY} {diversifier}"));
    assert_eq!(key, "66c6c2278e3b8e053e7ea326521bad99");
}

#[test]
fn an_encrypted_link_hides_its_data_and_outlasts_a_new_key() {
    let mut hosts = Hosts::new(2);
    let ends = hosts.connect(0, 1);
    encrypt(&mut hosts, &ends, KEY);
    await_encryption(&mut hosts, &ends);
    hosts.sent(0);
    hosts.check(&ends);
    let sent = hosts.sent(0);
    let first = sent.iter().find(|it| it.packet.pdu.len() > 2).unwrap();
    assert_eq!(first.clear.as_ref().unwrap()[1..6], [27, 0, 1, 2, 3]);
    assert!(first.packet.pdu[1] == 31 && first.packet.pdu[2..6] != [0, 1, 2, 3]);
    encrypt(&mut hosts, &ends, KEY);
    // The key has been refreshed.
    hosts.event(0, "3000");
    hosts.check(&ends);
}

#[test]
fn a_wrong_key_ends_the_link() {
    let mut hosts = Hosts::new(2);
    let ends = hosts.connect(0, 1);
    encrypt(&mut hosts, &ends, &KEY.replace('4', "5"));
    // A failure of the MIC.
    assert!(hosts.event(1, DISCONNECTED).ends_with("3d"));
}
