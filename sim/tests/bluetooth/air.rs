//! The air itself: its faults, its captures, and that it repeats.

use std::process::Command;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use shakedown_ble::{Address, Advertising, Peer};
use shakedown_sim::{BlePacket, Network, PowerState, WireEnd, WorkerPool, World};

use crate::connections::{KEY, await_encryption, encrypt};
use crate::hosts::*;

fn missed(hosts: &mut Hosts, board: usize) -> usize {
    let packets = hosts.world.board_mut(board).take_ble_packets();
    packets.iter().filter(|it| it.is_missed).count()
}

#[test]
fn missed_packets_are_sent_again() {
    let mut hosts = Hosts::new(2);
    let ends = hosts.connect(0, 1);
    encrypt(&mut hosts, &ends, KEY);
    await_encryption(&mut hosts, &ends);
    hosts.world.board_mut(1).miss_ble_packets(5);
    hosts.check(&ends);
    assert_eq!([0, 1].map(|board| missed(&mut hosts, board)), [0, 5]);
    (0..2).for_each(|board| hosts.world.board_mut(board).set_ble_loss(0.25));
    hosts.check(&ends);
    assert!((0..2).all(|board| missed(&mut hosts, board) > 3));
}

#[test]
fn a_link_times_out_at_both_ends_when_one_is_out_of_range_or_off() {
    let cuts: [fn(&mut World); 2] = [
        |world| world.board_mut(1).set_ble_signal(-96),
        |world| world.board_mut(1).set_power(false),
    ];
    for (cut, awake) in cuts.into_iter().zip([2, 1]) {
        let mut hosts = Hosts::new(2);
        let ends = hosts.connect(0, 1);
        hosts.world.board_mut(1).set_ble_signal(-95);
        hosts.check(&ends);
        cut(&mut hosts.world);
        let began = hosts.world.now();
        for board in 0..awake {
            assert!(hosts.event(board, DISCONNECTED).ends_with("08"));
        }
        assert!((900..1050).contains(&(hosts.world.now() - began).as_millis()));
    }
}

#[test]
fn a_board_connects_to_a_device_beside_it_which_no_other_board_hears() {
    let mut hosts = Hosts::new(2);
    let mut peer = Peer::new("sensor", 1);
    let advertising = Advertising {
        address: peer.address,
        interval: Duration::from_millis(30),
        is_connectable: true,
        ..Advertising::default()
    };
    peer.advertise(hosts.world.now(), Some(advertising));
    let Address { bytes, .. } = peer.address;
    let id = hosts.world.board_mut(0).add_ble_device(peer);
    hosts.scan(1, false, 0);
    assert_eq!(hosts.events(1, REPORT), [""; 0]);
    hosts.initiate(0, 0, &format!("01{}", hex(&bytes)));
    let end = hosts.connected(0);
    // Reads the device's name.
    hosts.send(&end, "0700 0400 08 0100 ffff 002a");
    hosts.pass(A_WHILE);
    assert!(hosts.all[0].received.contains(&hex(b"sensor")));
    assert!(
        hosts
            .world
            .board(0)
            .ble_device::<Peer>(id)
            .unwrap()
            .is_connected()
    );
    hosts.world.board_mut(0).remove_ble_device(id);
    hosts.event(0, DISCONNECTED);
}

#[test]
fn the_meter_counts_each_packet_and_the_rest_of_its_event() {
    let mut hosts = Hosts::new(2);
    hosts.connect(0, 1);
    hosts.pass(Duration::from_secs(1));
    let before = hosts.world.board(0).consumption();
    hosts.pass(Duration::from_millis(300));
    let used = hosts.world.board(0).consumption().since(&before);
    // Ten events: the lead, an empty packet, the space and the empty answer.
    assert_eq!(used.time_in(PowerState::Sending).as_micros(), 10 * 80);
    let listening = used.time_in(PowerState::Receiving).as_micros();
    assert!(
        listening.abs_diff(10 * (150 + 150 + 80)) <= 1,
        "{listening}"
    );
}

/// Two boards talk through losses, while the third scans and one of the two advertises.
fn story(world: World, prepare: impl Fn(&mut Hosts)) -> (Vec<Host>, Vec<Vec<BlePacket>>) {
    let mut hosts = Hosts::of(world, 3);
    prepare(&mut hosts);
    hosts.scan(2, true, 0);
    let ends = hosts.connect(0, 1);
    hosts.advertise(0, 2, 0, ADDRESSES[0], 0);
    hosts.world.board_mut(1).set_ble_loss(0.2);
    hosts.check(&ends);
    let packets = (0..3).map(|board| hosts.world.board_mut(board).take_ble_packets());
    let packets = packets.collect();
    (hosts.all, packets)
}

#[test]
fn slices_threads_and_saving_change_nothing() {
    let end = |board| WireEnd {
        board,
        part: "esp".to_owned(),
        pin: "4".to_owned(),
    };
    for wires in [&[][..], &[[end(0), end(2)]]] {
        let world = || World::wired(1, &vec![board(); 3], wires, Network::default()).unwrap();
        let expected = story(world(), |_| {});
        assert!(expected.1.iter().all(|packets| packets.len() > 20));
        assert!(story(world(), |it| it.slice = Duration::from_micros(97)) == expected);
        for board in 0..3 {
            assert!(story(world(), |it| it.watch = Some(board)) == expected);
        }
        let restore =
            |it: &mut Hosts| it.world = it.world.save().unwrap().restore(Network::default());
        assert!(story(world(), restore) == expected);
        let pool = Arc::new(WorkerPool::default());
        let threaded = thread::scope(|scope| {
            scope.spawn(|| pool.work());
            let told = scope.spawn(|| story(world(), |it| it.world.use_pool(Arc::clone(&pool))));
            let told = told.join();
            pool.shut_down();
            told.unwrap()
        });
        assert!(threaded == expected);
    }
}

#[test]
#[ignore = "needs tshark"]
fn a_real_reader_decodes_att_on_an_encrypted_link_beside_wifi() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut hosts = Hosts::new(2);
    hosts.world.capture(file.reopen().unwrap()).unwrap();
    let ends = hosts.connect(0, 1);
    encrypt(&mut hosts, &ends, KEY);
    await_encryption(&mut hosts, &ends);
    // A write that takes two packets, and its response.
    let value = hex(&Vec::from_iter(0..40));
    hosts.send(&ends[0], &format!("2b00 0400 12 1000 {value}"));
    hosts.pass(A_WHILE);
    hosts.send(&ends[1], "0100 0400 13");
    hosts.pass(A_WHILE);
    let fields = |filter: &str, field: &str| {
        let mut tshark = Command::new("tshark");
        tshark.args(["-n", "-Y", filter, "-T", "fields", "-e", field, "-r"]);
        let output = tshark.arg(file.path()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let text = String::from_utf8(output.stdout).unwrap();
        Vec::from_iter(text.lines().map(str::to_owned))
    };
    assert_eq!(fields("btatt", "btatt.opcode"), ["0x12", "0x13"]);
    assert_eq!(fields("btatt.opcode == 0x12", "btatt.value"), [value]);
    assert_eq!(fields("btatt", "btle_rf.pdu_type"), ["2", "3"]);
    assert_eq!(
        fields("btle.crc.incorrect || _ws.malformed", "frame.number"),
        [""; 0]
    );
    assert!(
        fields(
            "btle.advertising_header && !btle.crc.indeterminate",
            "btle.crc"
        )
        .len()
            > 1
    );
    assert!(!fields("wlan.ssid", "frame.number").is_empty());
}
