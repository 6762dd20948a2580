use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::radio::wifi::{AccessPoint, AccessPointSpec, BEACON_INTERVAL, Heard};

const ADDRESS: Mac = [2, 0, 0, 0, 0, 7];

struct Pair {
    station: Station,
    access_point: AccessPoint,
    now: Time,
    /// What each has received from the other, the station first.
    packets: [Vec<Packet>; 2],
}

impl Pair {
    fn new(wanted: &str, given: &str) -> Self {
        let spec = AccessPointSpec {
            password: wanted.to_owned(),
            ..AccessPointSpec::guest()
        };
        Self {
            station: Station::new(ADDRESS, &spec.ssid, given, Random::new(1), Time::ZERO),
            access_point: AccessPoint::new(spec, Random::new(2)),
            now: Time::ZERO,
            packets: Default::default(),
        }
    }

    /// `tamper` gets each frame of the access point.
    fn run(&mut self, millis: u64, mut tamper: impl FnMut(&mut Vec<u8>)) -> Phase {
        let (channel, step) = (self.access_point.spec.channel, Time::millis(10));
        for _ in 0..millis / 10 {
            self.now += step;
            if self.now.ticks(BEACON_INTERVAL) != (self.now - step).ticks(BEACON_INTERVAL) {
                self.access_point.beacon(self.now);
            }
            self.access_point.advance(self.now);
            self.station.advance(self.now);
            assert!(self.station.next_event() > self.now);
            for sent in (self.station.outbox.drain(..)).filter(|it| it.channel == channel) {
                let frame = Frame::parse(&sent.frame).unwrap();
                if let Heard::Packet(packet) = self.access_point.hear(frame, self.now) {
                    self.packets[1].push(packet);
                }
            }
            for mut bytes in self.access_point.outbox.drain(..) {
                tamper(&mut bytes);
                let frame = Frame::parse(&bytes);
                (self.packets[0])
                    .extend(frame.and_then(|it| self.station.hear(channel, it, self.now)));
            }
        }
        self.station.phase
    }
}

#[test]
fn packets_pass_both_ways_and_to_groups_with_a_password_or_without() {
    for password in ["", "sesame-open"] {
        let mut pair = Pair::new(password, password);
        assert_eq!(pair.run(500, |_| {}), Phase::Connected);
        let packet = |to, from| Packet {
            to,
            from,
            ether_type: 0x0800,
            payload: b"hello".to_vec(),
        };
        let down = vec![packet(ADDRESS, [4; 6]), packet(BROADCAST, [4; 6])];
        let up = vec![packet([4; 6], ADDRESS)];
        down.iter().for_each(|it| pair.access_point.send(it));
        pair.station.send(&up[0]);
        assert_eq!(pair.run(40_000, |_| {}), Phase::Connected);
        assert_eq!(pair.packets, [down, up]);
    }
}

#[test]
fn each_disconnection_has_its_own_cause() {
    for (wanted, given, cause) in [
        (
            "sesame-open",
            "sesame-shut",
            DisconnectReason::WrongPassword,
        ),
        ("sesame-open", "", DisconnectReason::NeedsPassword),
        ("", "sesame-open", DisconnectReason::IsOpen),
    ] {
        let phase = Pair::new(wanted, given).run(3000, |_| {});
        assert_eq!(phase, Phase::Disconnected(cause));
    }
    let after = |change: fn(&mut Pair), tamper: fn(&mut Vec<u8>)| {
        let mut pair = Pair::new("", "");
        pair.run(500, |_| {});
        change(&mut pair);
        pair.run(3100, tamper)
    };
    let phases = [
        after(|_| {}, Vec::clear),
        after(|it| it.access_point.deauthenticate(), |_| {}),
        after(|_| {}, |beacon| beacon[24..32].fill(0)),
    ];
    let causes = [
        DisconnectReason::Vanished,
        DisconnectReason::Dismissed(3),
        DisconnectReason::Restarted,
    ];
    assert_eq!(phases, causes.map(Phase::Disconnected));
}

proptest! {
    #![proptest_config(crate::testing::seeded(300))]

    #[test]
    fn a_damaged_frame_never_gives_a_station_keys_that_the_access_point_lacks(
        victim in 0..6_usize, damage in vec(any::<(Index, u8)>(), 1..4), cut in any::<Option<Index>>(),
    ) {
        // The key itself, which takes no time to work out.
        let password = "5".repeat(64);
        let (mut pair, mut count) = (Pair::new(&password, &password), 0..);
        pair.run(7000, |frame| if count.next() == Some(victim) {
            damage.iter().for_each(|(at, byte)| *at.get_mut(frame) = *byte);
            frame.truncate(cut.map_or(usize::MAX, |at| at.index(frame.len())));
        });
        if pair.station.phase == Phase::Connected {
            let packet = Packet { to: BROADCAST, from: [4; 6], ether_type: 0x0800, payload: vec![1] };
            pair.access_point.send(&packet);
            pair.run(10, |_| {});
            prop_assert_eq!(&pair.packets[0], &[packet]);
        }
    }
}
