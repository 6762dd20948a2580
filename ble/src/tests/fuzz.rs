//! Random PDUs at each layer. `PROPTEST_RNG_SEED` chooses others.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::bytes::fields;
use crate::controller::control::Control;
use crate::controller::pdu::AdvertisingPdu;
use crate::host::pairing::{Io, Options};
use crate::host::{Write, l2cap};

fn config() -> Config {
    let mut config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

/// Most are small, as opcodes, handles and lengths are.
fn bytes(most: usize) -> impl Strategy<Value = Vec<u8>> {
    vec(
        prop_oneof![2 => Just(0), 4 => 0..32_u8, 1 => Just(255), 1 => any::<u8>()],
        0..most,
    )
}

/// A device of which some packets are changed, with their CRC made right.
struct Damaged {
    peer: Peer,
    /// By the number of the packet, among those that are not empty.
    damage: Vec<(usize, Index, u8)>,
    count: usize,
}

impl Device for Damaged {
    fn next_event(&self) -> Option<Duration> {
        self.peer.next_event()
    }

    fn update(&mut self, now: Duration) -> Option<Packet> {
        let mut packet = self.peer.update(now)?;
        if packet.pdu.len() > 2 {
            for (_, place, byte) in self.damage.iter().filter(|it| it.0 == self.count) {
                *place.get_mut(&mut packet.pdu) = *byte;
            }
            self.count += 1;
        }
        crate::describe(&packet.pdu, packet.is_advertising());
        Some(packet)
    }

    fn receive(&mut self, start: Duration, packet: &Packet, rssi: i8) {
        self.peer.receive(start, packet, rssi);
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn what_is_decoded_reads_back_as_it_is_written(header: u8, payload in bytes(40)) {
        if let Some(pdu) = AdvertisingPdu::decode(&fields![header, payload.len() as u8, payload]) {
            prop_assert_eq!(AdvertisingPdu::decode(&pdu.encode()), Some(pdu));
        }
        if let Some(control) = Control::decode(&payload) {
            prop_assert_eq!(Control::decode(&control.encode()), Some(control));
        }
        let mut fields = Fields::decode([&payload, &[]]);
        fields.services.sort_by_key(|it| it.as_short().is_none());
        if let Some([data, response]) = fields.encode().filter(|it| it[1].is_empty()) {
            prop_assert_eq!(Fields::decode([&data, &response]), fields);
        }
    }

    #[test]
    fn a_scan_outlasts_any_extended_advertising(packets in vec((select(&[37, 0, 1][..]), 7..9_u8, any::<u8>(), bytes(30)), 0..30)) {
        let mut air = Air::of(Peer::new("phone", 1), sensor());
        air.phone.scan(true);
        for (channel, kind, first, rest) in packets {
            let pdu = fields![kind, rest.len() as u8 + 1, first & 0xcf, rest];
            crate::describe(&pdu, true);
            air.phone.receive(air.now, &Packet::advertising(channel, pdu), -40);
            air.run(Duration::from_micros(30));
        }
        air.until(|it| it.phone.heard.iter().any(|heard| heard.address == it.sensor.address));
    }

    #[test]
    fn a_server_still_answers_after_any_frames(frames in vec((4..7_u16, bytes(24)), 0..16)) {
        let mut air = hci::connected();
        let read = (l2cap::ATT, vec![0x0a, 3, 0]);
        for (channel, payload) in frames.iter().chain([&read]) {
            let frame = l2cap::frame(*channel, payload);
            air.phone.output.clear();
            air.phone.write(air.now, &fields![2_u8, 1_u16, frame.len() as u16, frame]).unwrap();
            air.run(INTERVAL * 4);
        }
        prop_assert!(air.phone.output.ends_with(b"\x0bsensor"));
    }

    #[test]
    fn every_command_is_answered(commands in vec((prop_oneof![0x2000..0x2033_u16, select(&[0x0406, 0x041d, 0x1405][..])], any::<bool>(), bytes(34)), 0..20)) {
        let mut air = hci::connected();
        for (opcode, is_for_link, rest) in commands {
            let handle = &[1, 0][..2 * usize::from(is_for_link)];
            air.phone.output.clear();
            air.phone.write(air.now, &hci::command(opcode, &fields![handle, rest])).unwrap();
            let place = if air.phone.output[1] == 0x0e { 4 } else { 5 };
            prop_assert_eq!(&air.phone.output[place..place + 2], opcode.to_le_bytes());
            air.run(INTERVAL * 3);
        }
    }

    #[test]
    fn damaged_packets_leave_no_link_that_cannot_be_ended(
        damage in [(); 2].map(|()| vec((0..45_usize, any::<Index>(), prop_oneof![0..8_u8, any::<u8>()]), 0..5)),
        is_legacy: bool,
    ) {
        let [phone, sensor] = [(Peer::new("phone", 1), &damage[0]), (sensor(), &damage[1])]
            .map(|(peer, damage)| Damaged { peer, damage: damage.clone(), count: 0 });
        let mut air = Air::of(phone, sensor);
        let (address, handle) = (air.sensor.peer.address, air.sensor.peer.server.characteristics[2].handle);
        air.phone.peer.mtu = 23;
        let steps: [&dyn Fn(&mut Peer); 5] = [
            &|it| it.connect(address, INTERVAL),
            &|it| it.write(Write { handle, value: vec![1; 50], ..Write::default() }),
            &|it| it.read(handle),
            &|it| it.pair(Options { io: Io::Nothing, is_legacy, passkey: None }),
            &|it| it.disconnect(),
        ];
        for step in steps {
            step(&mut air.phone.peer);
            air.run(Duration::from_secs(2));
        }
        air.until(|it| !it.phone.peer.is_connected() && !it.sensor.peer.is_connected());
    }
}
