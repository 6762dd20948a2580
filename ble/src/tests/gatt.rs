use super::*;
use crate::Status;
use crate::host::{AttError, Write};

fn write(air: &Air, value: &[u8]) -> Write {
    Write {
        handle: air.characteristic(0).handle,
        value: value.to_vec(),
        ..Write::default()
    }
}

#[test]
fn a_scan_joins_an_advertisement_and_its_response() {
    let mut air = Air::of(Peer::new("phone", 1), sensor());
    air.phone.scan(true);
    air.until(|it| it.phone.heard.iter().any(|it| it.scan_response.is_some()));
    let (heard, fields) = (&air.phone.heard[0], air.phone.heard[0].fields());
    assert_eq!(
        (heard.address, heard.is_connectable),
        (air.sensor.address, true)
    );
    assert_eq!(fields.name.as_deref(), Some("a sensor with a long name"));
    assert_eq!(fields.services, [SERVICE]);
}

#[test]
fn discovery_finds_what_the_server_has() {
    for mtu in [23, 517] {
        let air = Air::connected(mtu);
        let client = &link(&air.phone).client;
        assert_eq!((client.mtu, client.services.len()), (mtu, 3));
        assert_eq!(client.characteristics, air.sensor.server.characteristics);
    }
}

#[test]
fn a_value_of_any_length_reads_back_as_it_was_written() {
    for mtu in [23, 247] {
        let mut air = Air::connected(mtu);
        for size in [0, 1, 18, 20, 21, 22, 23, 36, 44, 244, 245, 246, 492, 512] {
            let value = Vec::from_iter((0..size).map(|it| (it * 7) as u8));
            air.phone.write(write(&air, &value));
            air.outcome().unwrap();
            assert_eq!(air.read(0), Ok(value), "{mtu} {size}");
        }
        air.phone.write(write(&air, &[0; 513]));
        assert_eq!(
            air.outcome(),
            Err(Failure::Refused(AttError::INVALID_LENGTH))
        );
        assert_eq!(
            air.read(1),
            Err(Failure::Refused(AttError::READ_NOT_PERMITTED))
        );
    }
}

#[test]
fn notifications_and_indications_come_once_and_in_order_through_loss() {
    for index in [0, 1] {
        let mut air = Air::connected(247);
        let it = air.characteristic(index);
        air.sensor.set_value(&it, b"unheard");
        air.phone.subscribe(&it, true);
        air.outcome().unwrap();
        air.loss_in_100 = 30;
        (0..20).for_each(|number| air.sensor.set_value(&it, &[number; 100]));
        air.run(Duration::from_secs(10));
        let values = Vec::from_iter(
            air.phone
                .notifications
                .since(0, it.handle)
                .map(|it| it.bytes[0]),
        );
        assert_eq!(values, Vec::from_iter(0..20));
    }
}

#[test]
fn each_side_knows_why_a_link_ended() {
    let reasons = |air: &Air| [&air.phone, &air.sensor].map(|it| link(it).end.unwrap().1);
    let mut air = Air::connected(23);
    air.disconnect();
    assert_eq!(reasons(&air), [Status::LOCAL_HOST, Status::REMOTE_USER]);
    air.connect();
    air.sensor.disconnect();
    air.run(Duration::from_millis(100));
    assert_eq!(reasons(&air), [Status::REMOTE_USER, Status::LOCAL_HOST]);
    air.connect();
    air.phone.is_out_of_range = true;
    air.run(Duration::from_millis(1900));
    assert!(air.phone.is_connected() && air.sensor.is_connected());
    air.run(Duration::from_millis(200));
    assert_eq!(reasons(&air), [Status::CONNECTION_TIMEOUT; 2]);
}

#[test]
fn a_write_that_is_left_halfway_changes_nothing() {
    for (size, sent) in [(10, 0), (10, 9), (60, 18), (60, 59)] {
        let mut air = Air::connected(23);
        air.phone.write(Write {
            leaves_after: Some(sent),
            ..write(&air, &vec![1; size])
        });
        air.until(|it| !it.sensor.is_connected() && !it.phone.is_connected());
        air.phone.is_out_of_range = false;
        air.connect();
        assert_eq!(air.read(0).unwrap(), b"one");
    }
}

#[test]
fn how_time_is_sliced_changes_nothing() {
    let mut whole = Air::of(Peer::new("phone", 1), sensor());
    whole.phone.connect(whole.sensor.address, INTERVAL);
    let mut sliced = whole.clone();
    whole.run(Duration::from_millis(1400));
    (0..20_000).for_each(|_| sliced.run(Duration::from_micros(70)));
    assert!(whole.sent.len() > 50 && whole.sent == sliced.sent);
}
