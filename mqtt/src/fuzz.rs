//! Random packets, whole and damaged. `PROPTEST_RNG_SEED` chooses others.

use std::time::Duration;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::test_runner::{Config, RngSeed};

use crate::broker::Broker;
use crate::packet::property::*;
use crate::packet::*;

const CLIENTS: usize = 3;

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

fn text(choices: &'static [&'static str]) -> impl Strategy<Value = String> {
    select(choices).prop_map(String::from)
}

fn version() -> impl Strategy<Value = Version> {
    select(&[Version::V311, Version::V5][..])
}

fn numbers(ids: &'static [u8]) -> impl Strategy<Value = Properties> {
    let values = vec(select(&[1, 2, 20, 300][..]), ids.len());
    (subsequence(ids, 0..=ids.len()), values, any::<bool>()).prop_map(|(ids, values, has_pair)| {
        let pair = has_pair.then(|| (USER, Value::Pair("é".into(), String::new())));
        let numbers = ids.into_iter().zip(values.into_iter().map(Value::Number));
        Properties(numbers.chain(pair).collect())
    })
}

fn message(ids: &'static [u8]) -> impl Strategy<Value = Message> {
    let (topic, payload) = (text(&["a", "a/b", "/", "$x/a"]), vec(any::<u8>(), 0..200));
    (topic, payload, 0..3u8, any::<bool>(), numbers(ids)).prop_map(
        |(topic, payload, qos, retain, properties)| Message {
            topic,
            payload: payload.into(),
            qos,
            retain,
            properties,
        },
    )
}

fn connect(version: Version) -> impl Strategy<Value = Packet> {
    let will = option::of(message(&[WILL_DELAY, MESSAGE_EXPIRY]));
    let properties = numbers(&[SESSION_EXPIRY, RECEIVE_MAXIMUM, MAXIMUM_PACKET_SIZE]);
    let login = option::of(text(&["", "sesame"]));
    (
        text(&["", "a", "b", "c"]),
        any::<bool>(),
        0..40u16,
        will,
        login,
        properties,
    )
        .prop_map(
            move |(client, clean_start, keep_alive, will, username, properties)| {
                let password = username.clone().map(String::into_bytes);
                Packet::Connect(Box::new(Connect {
                    version,
                    client,
                    clean_start,
                    keep_alive,
                    will,
                    username,
                    password,
                    properties,
                }))
            },
        )
}

fn packet() -> impl Strategy<Value = Packet> {
    let filter = || text(&["#", "a", "a/+", "+/#", "$x/#", "$share/g/#", "a#"]);
    let retained = select(&[Retained::Always, Retained::IfNew, Retained::Never][..]);
    let options = (0..3u8, prop::bool::weighted(0.1), any::<bool>(), retained).prop_map(
        |(qos, no_local, retain_as_published, retained)| Options {
            qos,
            no_local,
            retain_as_published,
            retained,
        },
    );
    let kind = select(&[Ack::PubAck, Ack::PubRec, Ack::PubRel, Ack::PubComp][..]);
    let (id, code) = (|| 1..4u16, || select(&[0, 0, 4, 0x80][..]));
    prop_oneof![
        8 => (message(&[MESSAGE_EXPIRY]), id()).prop_map(|(message, id)| message.packet(id)),
        1 => (message(&[TOPIC_ALIAS, SUBSCRIPTION_ID]), id()).prop_map(|(it, id)| it.packet(id)),
        6 => (kind, id(), code()).prop_map(|(kind, id, code)| kind.packet(id, code)),
        4 => (id(), numbers(&[SUBSCRIPTION_ID]), vec((filter(), options), 1..3))
            .prop_map(|(id, properties, filters)| Packet::Subscribe { id, properties, filters }),
        1 => (id(), vec(filter(), 1..3)).prop_map(|(id, filters)| Packet::Unsubscribe { id, filters }),
        1 => (code(), numbers(&[SESSION_EXPIRY]))
            .prop_map(|(code, properties)| Packet::Disconnect { code, properties }),
        1 => Just(Packet::PingReq),
    ]
}

type Damage = Vec<(Index, u8)>;

fn damaged(mut bytes: Vec<u8>, damage: &Damage) -> Vec<u8> {
    for (place, byte) in damage {
        // The first bytes have the structure, and the rest is payload.
        let place = place.index(bytes.len().min(40));
        bytes[place] = *byte;
    }
    bytes
}

#[derive(Clone, Debug)]
enum Move {
    Reconnect(Version, Packet, Damage),
    Send(Packet, Damage),
    Read,
    Wait(u64),
}

fn moves() -> impl Strategy<Value = Vec<(usize, Move)>> {
    let damage = || prop_oneof![12 => Just(Vec::new()), 1 => vec(any::<(Index, u8)>(), 1..4)];
    let connect = version().prop_flat_map(|version| (Just(version), connect(version)));
    let one = prop_oneof![
        3 => (connect, damage()).prop_map(|((version, it), damage)| Move::Reconnect(version, it, damage)),
        12 => (packet(), damage()).prop_map(|(packet, damage)| Move::Send(packet, damage)),
        3 => Just(Move::Read),
        1 => (0..30u64).prop_map(Move::Wait),
    ];
    vec((0..CLIENTS, one), 0..120)
}

/// Gives all that the broker wrote, having fed it `piece` bytes at a time.
fn play(moves: &[(usize, Move)], piece: usize) -> Vec<u8> {
    let (mut broker, mut now, mut heard) = (Broker::default(), Duration::ZERO, Vec::new());
    let mut clients = [(); CLIENTS].map(|()| (broker.open().unwrap(), Version::V311, false));
    for (client, action) in moves {
        let (id, version, is_known) = &mut clients[*client];
        let mut bytes = Vec::new();
        match action {
            Move::Reconnect(new, connect, damage) => {
                broker.close(*id);
                (*id, *version, *is_known) = (broker.open().unwrap(), *new, damage.is_empty());
                broker.enforce_keep_alive(*id);
                bytes = damaged(connect.encode(*new), damage);
            }
            Move::Send(packet, damage) => bytes = damaged(packet.encode(*version), damage),
            Move::Read => {
                let mut stream = Stream::default();
                stream.push(broker.output(*id));
                heard.extend(stream.rest());
                broker.written(*id, stream.rest().len());
                while *is_known && !stream.rest().is_empty() {
                    stream.take(*version, usize::MAX).unwrap().unwrap();
                }
            }
            Move::Wait(seconds) => {
                now += Duration::from_secs(*seconds);
                broker.advance(now);
            }
        }
        bytes.chunks(piece).for_each(|it| broker.receive(*id, it));
        broker.check_consistency();
    }
    heard
}

fn decode(bytes: &[u8], version: Version) -> Option<Packet> {
    let mut stream = Stream::default();
    stream.push(bytes);
    Some(stream.take(version, usize::MAX).ok()??.0)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_broker_stays_sound_and_answers_alike_however_bytes_are_cut(moves in moves(), piece in 1..9usize) {
        prop_assert_eq!(play(&moves, usize::MAX), play(&moves, piece));
    }

    #[test]
    fn a_packet_reads_back_as_it_was_written(packet in prop_oneof![4 => packet(), 1 => connect(Version::V5)]) {
        prop_assert_eq!(decode(&packet.encode(Version::V5), Version::V5), Some(packet));
    }

    #[test]
    fn what_is_read_from_damaged_bytes_can_be_written(
        version in version(),
        packet in prop_oneof![packet(), version().prop_flat_map(connect)],
        damage in vec(any::<(Index, u8)>(), 0..3),
    ) {
        if let Some(read) = decode(&damaged(packet.encode(version), &damage), version) {
            let bytes = read.encode(version);
            prop_assert_eq!(decode(&bytes, version).map(|it| it.encode(version)), Some(bytes));
        }
    }
}
