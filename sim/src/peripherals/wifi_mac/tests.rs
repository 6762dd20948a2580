use super::layout::ESP32_C3;
use super::*;
use crate::peripherals::common::descriptor::LINK_ADDRESS;
use crate::radio::wifi::frame::DATA;
use crate::testing::{BlockRig, RAM};

const BUFFER: u32 = RAM + 0x100;
const OWN: Mac = [0, 2, 3, 4, 5, 6];
const PEER: Mac = [2; 6];

/// A station with two receive buffers of this size.
fn listening(size: u32) -> BlockRig<WifiMac> {
    let mut rig = BlockRig::new(WifiMac::default());
    rig.poke(RAM, &[size, BUFFER, RAM + 12, size, BUFFER + size, 0]);
    let address_and_mask = [
        (0x40, 0x0403_0200),
        (0x44, 0x0605),
        (0x60, u32::MAX),
        (0x64, 0x1_ffff),
    ];
    for (offset, value) in address_and_mask {
        rig.write(offset, value);
    }
    rig.write(ESP32_C3.rx_control + receiver::BASE, RAM);
    rig.write(ESP32_C3.rx_control + receiver::CONTROL, receiver::ENABLE);
    rig
}

/// Starts a frame on queue 2, and runs until the MAC has put it on the air.
fn send(rig: &mut BlockRig<WifiMac>, frame: &[u8]) {
    rig.poke(RAM, &[(frame.len() as u32 + 4) << 12, BUFFER, 0]);
    rig.memory.write(BUFFER, frame).unwrap();
    rig.write(
        ESP32_C3.tx_control.0 - 16,
        TX_START | TX_WANTS_ACK | LINK_ADDRESS.of(RAM),
    );
    rig.now = rig.block.next_event();
    rig.with(WifiMac::update);
}

fn status(rig: &mut BlockRig<WifiMac>) -> Option<u32> {
    let done =
        [rig.read(ESP32_C3.events), rig.read(ESP32_C3.tx_complete)] == [EVENT_TX_DONE, bit(2)];
    done.then(|| TX_STATUS.of(rig.read(ESP32_C3.tx_result.0 - 2 * 76)))
}

#[test]
fn unanswered_frame_completes_with_no_ack() {
    let mut rig = BlockRig::new(WifiMac::default());
    send(&mut rig, b"abc");
    assert_eq!(rig.outside.frames, [b"abc"]);
    assert_eq!(status(&mut rig), Some(TX_NO_ACK));
}

#[test]
fn a_frame_for_another_board_waits_for_its_own_acknowledgement() {
    let mut rig = listening(1600);
    rig.outside.sent = Sent::Until(Time::millis(1));
    send(
        &mut rig,
        &frame::build(ACTION, 0, [PEER, OWN, PEER], 0, &[]),
    );
    for (acknowledged, expected) in [(PEER, None), (OWN, Some(0))] {
        rig.with(|mac, cx| mac.accept(6, &frame::acknowledgement(acknowledged), cx));
        assert_eq!(status(&mut rig), expected);
    }
}

#[test]
fn only_frames_for_the_station_are_stored_and_only_while_there_are_buffers() {
    let mut rig = listening(48);
    let to = |receiver, tag| frame::build(DATA, 0, [receiver, PEER, PEER], 0, &[tag]);
    for frame in [to(PEER, 1), to(OWN, 2), to(OWN, 3)] {
        rig.with(|mac, cx| mac.accept(6, &frame, cx));
    }
    assert_eq!(rig.memory.read(BUFFER + 48, 25).unwrap(), to(OWN, 2));
    let position = [
        rig.read(ESP32_C3.rx_control + receiver::LAST),
        rig.read(ESP32_C3.rx_control + receiver::NEXT),
    ];
    assert_eq!(position, [LINK_ADDRESS.of(RAM + 12), 0]);
    assert_eq!(rig.outside.frames, vec![frame::acknowledgement(PEER); 2]);
}

#[test]
fn a_beacon_carries_the_time_since_its_timer_was_loaded() {
    let mut rig = BlockRig::new(WifiMac::default());
    rig.now = Time::millis(7);
    rig.write(ESP32_C3.timers.control, bit(5));
    send(
        &mut rig,
        &frame::build(BEACON, 0, [frame::BROADCAST, OWN, OWN], 0, &[0xff; 8]),
    );
    assert_eq!(
        rig.outside.frames[0][24..],
        TX_TIME.as_micros().to_le_bytes()
    );
}

mod fuzz {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::layout::ESP32_C3;
    use super::*;

    fn any_frame() -> impl Strategy<Value = Vec<u8>> {
        let kind = prop_oneof![
            any::<u8>(),
            select(&[DATA, ACTION, BEACON, PROBE_RESPONSE][..])
        ];
        let address = || select(&[OWN, PEER, frame::BROADCAST, [0; 6]][..]);
        let framed = (
            kind,
            any::<u8>(),
            [address(), address(), address()],
            vec(any::<u8>(), 0..40),
        );
        let framed = framed.prop_map(|(kind, flags, addresses, body)| {
            frame::build(kind, flags, addresses, 0, &body)
        });
        prop_oneof![1 => vec(any::<u8>(), 0..40), 5 => framed]
    }

    fn setting() -> impl Strategy<Value = (u32, u32)> {
        let offset = prop_oneof![
            filter::ADDRESSES..filter::ADDRESSES_END,
            filter::POLICY..filter::POLICY_END,
            ESP32_C3.key_table..ESP32_C3.key_table + 1000,
            select(vec![
                keys::VALID,
                ESP32_C3.tx_settings.0 - 2 * ESP32_C3.tx_settings.1
            ]),
        ];
        let value = prop_oneof![any::<u32>(), select(&[0, u32::MAX, 0x0202_0202][..])];
        (offset.prop_map(|offset| offset & !3), value)
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]

        #[test]
        fn any_frame_goes_out_and_comes_in_under_any_keys_and_filters(
            settings in vec(setting(), 0..100),
            frames in vec(any_frame(), 1..20),
        ) {
            let mut rig = listening(100);
            settings.into_iter().for_each(|(offset, value)| rig.write(offset, value));
            for frame in frames {
                send(&mut rig, &frame);
                prop_assert_eq!(rig.block.next_event(), Time::NEVER);
                let on_air = rig.outside.frames.pop().unwrap();
                rig.poke(RAM, &[100, BUFFER, RAM]);
                rig.write(ESP32_C3.rx_control + receiver::BASE, RAM);
                rig.with(|mac, cx| [frame, on_air].map(|bytes| mac.accept(6, &bytes, cx)));
            }
        }
    }
}
