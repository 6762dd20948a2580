//! Legacy advertising, scanning, and the lists that filter them.

use shakedown_ble::air::{T_IFS, encrypt_block};

use crate::hosts::*;

const CREATE_CONNECTION_CANCEL: u16 = 0x200e;
const ADD_TO_WHITE_LIST: u16 = 0x2011;
const ADD_TO_RESOLVING_LIST: u16 = 0x2027;
const SET_ADDRESS_RESOLUTION_ENABLE: u16 = 0x202d;
const DIRECTED: u8 = 1;
const NOT_CONNECTABLE: u8 = 3;
/// The type of an own address that the controller makes from a key.
const PRIVATE: u8 = 2;

#[test]
fn only_an_active_scan_gets_the_response() {
    let mut hosts = Hosts::new(2);
    hosts.advertise(0, UNDIRECTED, 0, ADDRESSES[0], 0);
    hosts.world.board_mut(1).set_ble_signal(-70);
    let [advertisement, response] = [("00", "020106"), ("04", "0209aa")]
        .map(|(kind, data)| format!("01{kind}{}03{data}ba", ADDRESSES[0]));
    hosts.scan(1, false, 0);
    assert_eq!(hosts.events(1, REPORT), [&*advertisement]);
    assert_eq!(hosts.sent(1), []);
    hosts.stop_scan(1);
    hosts.scan(1, true, 0);
    assert_eq!(hosts.events(1, REPORT), [advertisement, response]);
    let (asked, sent) = (hosts.sent(1), hosts.sent(0));
    for request in &asked[..asked.len() - 1] {
        assert!(sent.iter().any(|it| it.end() + T_IFS == request.start));
        assert!(sent.iter().any(|it| request.end() + T_IFS == it.start));
    }
    for channel in 37..=39 {
        assert!(asked.iter().any(|it| it.packet.channel == channel));
    }
}

#[test]
fn a_scanner_with_a_white_list_hears_only_those_on_it() {
    let mut hosts = Hosts::new(3);
    for board in [0, 1] {
        hosts.advertise(board, NOT_CONNECTABLE, 0, ADDRESSES[0], 0);
    }
    hosts.command(2, ADD_TO_WHITE_LIST, ADDRESSES[1]);
    for (policy, heard) in [(0, &ADDRESSES[..2]), (1, &ADDRESSES[1..2])] {
        hosts.scan(2, true, policy);
        let reports = hosts.events(2, REPORT);
        assert_eq!(Vec::from_iter(reports.iter().map(|it| &it[4..18])), heard);
        hosts.stop_scan(2);
    }
}

#[test]
fn an_advertiser_with_a_white_list_takes_only_those_on_it() {
    let mut hosts = Hosts::new(3);
    hosts.command(0, ADD_TO_WHITE_LIST, ADDRESSES[2]);
    hosts.advertise(0, UNDIRECTED, 0, ADDRESSES[0], 3);
    hosts.initiate(1, 0, ADDRESSES[0]);
    // The connection failed to be established.
    assert!(hosts.event(1, DISCONNECTED).ends_with("3e"));
    hosts.initiate(2, 0, ADDRESSES[0]);
    assert_eq!(hosts.connected(0).peer, ADDRESSES[2]);
}

#[test]
fn directed_advertising_is_answered_only_by_its_target() {
    let mut hosts = Hosts::new(3);
    hosts.initiate(1, 0, ADDRESSES[0]);
    hosts.advertise(0, DIRECTED, 0, ADDRESSES[2], 0);
    assert!(hosts.sends(0).len() > 300);
    assert_eq!(hosts.sent(1), []);
    hosts.command(1, CREATE_CONNECTION_CANCEL, "");
    hosts.initiate(2, 0, ADDRESSES[0]);
    let ends = [0, 2].map(|board| hosts.connected(board));
    hosts.check(&ends);
}

#[test]
fn boards_with_each_others_keys_connect_from_private_addresses() {
    let keys = [0x0123_4567_89ab_cdef_u128 << 40 | 1, 0xfedc_ba98 << 70 | 2];
    let mut hosts = Hosts::new(2);
    for (board, peer) in [(0, 1), (1, 0)] {
        let [its, own] = [peer, board].map(|it: usize| hex(&keys[it].to_le_bytes()));
        let entry = format!("{} {its} {own}", ADDRESSES[peer]);
        hosts.command(board, ADD_TO_RESOLVING_LIST, &entry);
        hosts.command(board, SET_ADDRESS_RESOLUTION_ENABLE, "01");
    }
    hosts.advertise(0, UNDIRECTED, PRIVATE, ADDRESSES[1], 0);
    hosts.initiate(1, PRIVATE, ADDRESSES[0]);
    let ends = [0, 1].map(|board| hosts.connected(board));
    // The type says that the identity was resolved.
    assert_eq!(ends[0].peer, format!("02{}", &ADDRESSES[1][2..]));
    assert_eq!(ends[1].peer, format!("02{}", &ADDRESSES[0][2..]));
    let request = hosts.sent(1).remove(0).packet.pdu;
    for (address, key) in [(&request[2..8], keys[1]), (&request[8..14], keys[0])] {
        let prand = u32::from_le_bytes([address[3], address[4], address[5], 0]);
        assert_eq!(
            address[..3],
            encrypt_block(key, prand.into()).to_le_bytes()[..3]
        );
    }
    hosts.check(&ends);
}
