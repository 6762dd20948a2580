use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shakedown_mqtt::packet::Connect;

use super::*;

const ALL: Affected = Affected::Share(1.0);
const LATE: MessageFault = MessageFault::Delayed(Duration::from_millis(50));

fn connected(rules: &[(MessageFault, Affected, &str)]) -> Messages {
    let mut messages = Messages::new(Random::new(1));
    for (fault, affected, filter) in rules {
        messages.add(
            *fault,
            *affected,
            &Some(filter.to_string()),
            Scope::default(),
        );
    }
    messages.connections.insert(1, Connection::default());
    let connect = Connect {
        version: Version::V5,
        password: Some(b"sesame".into()),
        ..Connect::default()
    };
    assert_eq!(
        send(&mut messages, 0, &bytes(Packet::Connect(Box::new(connect)))).len(),
        1
    );
    assert_eq!(
        take(&mut messages.events),
        [EventKind::MqttPassword(b"sesame".into())]
    );
    messages
}

fn bytes(packet: Packet) -> Vec<u8> {
    packet.encode(Version::V5)
}

fn message(topic: &str, qos: u8) -> packet::Message {
    packet::Message {
        qos,
        ..packet::Message::new(topic, b"21.5")
    }
}

fn publish(topic: &str) -> Vec<u8> {
    bytes(message(topic, 0).packet(0))
}

/// What the gateway gets, with its time in ms.
fn send(messages: &mut Messages, millis: u64, bytes: &[u8]) -> Vec<(u64, Vec<u8>)> {
    let (at, body) = (Time::millis(millis), FromBoard::Data(bytes.into()));
    messages.send(Message {
        at,
        connection: 1,
        body,
    });
    let piece = |it: Message<_>| match it.body {
        FromBoard::Data(bytes) => (it.at.as_millis(), bytes),
        other => panic!("{other:?}"),
    };
    std::iter::from_fn(|| messages.take_due(Time::NEVER).map(piece)).collect()
}

#[test]
fn only_so_many_messages_on_the_topic_are_lost() {
    let mut messages = connected(&[(MessageFault::Lost, Affected::Next(1), "a/#")]);
    let [other, own] = ["b", "a/1"].map(publish);
    let sent = [&other[..], &own, &own].concat();
    assert_eq!(send(&mut messages, 1, &sent), [(1, [other, own].concat())]);
    let warning = EventKind::Warning("a fault lost a message from the board on a/1".into());
    assert_eq!((messages.events.len(), &messages.events[1]), (4, &warning));
}

#[test]
fn a_ping_overtakes_a_delayed_message_but_no_message_and_no_end_does() {
    let mut messages = connected(&[(LATE, ALL, "a")]);
    let ([late, next], ping) = (["a", "b"].map(publish), bytes(Packet::PingReq));
    let sent = [&late[..], &next, &ping].concat();
    assert_eq!(
        send(&mut messages, 1, &sent),
        [(1, ping), (51, [late, next].concat())]
    );
    let (at, body) = (Time::millis(2), FromBoard::Finished);
    messages.send(Message {
        at,
        connection: 1,
        body,
    });
    assert_eq!(messages.next_due(), Time::millis(51));
}

#[test]
fn the_sender_of_a_repeated_message_gets_one_answer() {
    let mut messages = connected(&[(MessageFault::Repeated, ALL, "#")]);
    let first = bytes(message("a", 1).packet(7));
    let copy = bytes(Packet::Publish {
        message: message("a", 1),
        id: 7,
        is_duplicate: true,
    });
    let timed = |bytes| Message {
        at: Time::millis(1),
        connection: 1,
        body: ToBoard::Data(bytes),
    };
    assert_eq!(
        messages.receive(timed(first.clone())),
        [timed([first, copy].concat())]
    );
    let answer = bytes(Ack::PubAck.packet(7, 0));
    assert_eq!(send(&mut messages, 2, &answer.repeat(2)), [(2, answer)]);
}

#[test]
fn an_alias_counts_as_its_topic() {
    let mut messages = connected(&[(MessageFault::Lost, ALL, "a")]);
    let [sets, uses] = ["a", ""].map(|topic| {
        let properties = [(property::TOPIC_ALIAS, 1)].into();
        bytes(
            packet::Message {
                properties,
                ..message(topic, 0)
            }
            .packet(0),
        )
    });
    assert_eq!(
        send(&mut messages, 1, &[&sets[..], &uses].concat()),
        [(1, sets)]
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn without_a_fault_any_bytes_pass_as_they_come(
        pieces in vec(prop_oneof![Just(publish("a")), vec(any::<u8>(), 1..6)], 0..8),
    ) {
        let mut messages = connected(&[]);
        for piece in pieces {
            prop_assert_eq!(send(&mut messages, 1, &piece), [(1, piece)]);
        }
    }

    #[test]
    fn packets_stay_whole_as_faults_come_and_go(cut in 1..30usize, switches in vec(0..5u8, 1..40)) {
        let mut messages = connected(&[]);
        let sent = [publish("a"), bytes(Packet::PingReq)].concat().repeat(20);
        let mut pieces = Vec::new();
        for ((piece, millis), switch) in sent.chunks(cut).zip(1..).zip(switches.iter().cycle()) {
            match [MessageFault::Lost, LATE, MessageFault::Repeated].get(usize::from(*switch)) {
                Some(fault) => messages.add(*fault, Affected::Share(0.5), &None, Scope::default()),
                None => messages.clear(),
            }
            pieces.extend(send(&mut messages, millis * 7, piece));
        }
        pieces.sort_by_key(|(at, _)| *at);
        let (mut stream, mut pings) = (Stream::default(), 0);
        pieces.iter().for_each(|(_, piece)| stream.push(piece));
        while let Some((packet, _)) = stream.take(Version::V5, 100).unwrap() {
            pings += usize::from(packet == Packet::PingReq);
            prop_assert!(packet == Packet::PingReq || packet == message("a", 0).packet(0));
        }
        prop_assert_eq!((pings, stream.rest().len()), (20, 0));
    }
}
