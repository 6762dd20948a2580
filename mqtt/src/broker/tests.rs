use super::*;
use crate::packet::property::*;
use crate::packet::{Ack, Connect, Message, Options, Properties, Retained, Stream, Version};

const BOTH: [Version; 2] = [Version::V311, Version::V5];

fn secs(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn login(version: Version, client: &str) -> Connect {
    Connect {
        version,
        client: client.to_owned(),
        clean_start: true,
        ..Connect::default()
    }
}

/// With a session that outlasts its connection by a minute, or in 3.1.1 for ever.
fn lasting(version: Version, client: &str) -> Connect {
    Connect {
        clean_start: false,
        properties: [(SESSION_EXPIRY, 60)].into(),
        ..login(version, client)
    }
}

fn message(topic: &str, payload: &str, qos: u8) -> Message {
    Message {
        qos,
        ..Message::new(topic, payload.as_bytes())
    }
}

fn retained(topic: &str, payload: &str) -> Message {
    Message {
        retain: true,
        ..message(topic, payload, 0)
    }
}

fn qos(qos: u8) -> Options {
    Options {
        qos,
        ..Options::default()
    }
}

impl Broker {
    /// Gives the first answer too.
    fn greet(&mut self, connect: Connect) -> (Id, Vec<Packet>) {
        let id = self.open().unwrap();
        (id, self.ask(id, Packet::Connect(Box::new(connect))))
    }

    fn join(&mut self, connect: Connect) -> Id {
        let (id, answers) = self.greet(connect);
        assert!(
            matches!(answers[..], [Packet::ConnAck { code: 0, .. }]),
            "{answers:?}"
        );
        id
    }

    fn watcher(&mut self) -> Id {
        let id = self.join(login(Version::V5, "watcher"));
        self.follow(id, "#", qos(0));
        id
    }

    fn ask(&mut self, id: Id, packet: Packet) -> Vec<Packet> {
        self.receive(id, &packet.encode(self.connections[&id].version));
        self.check_consistency();
        self.packets(id)
    }

    fn follow(&mut self, id: Id, filter: &str, options: Options) -> Vec<Packet> {
        let filters = vec![(filter.to_owned(), options)];
        self.ask(
            id,
            Packet::Subscribe {
                id: 1,
                properties: Properties::default(),
                filters,
            },
        )
    }

    fn packets(&mut self, id: Id) -> Vec<Packet> {
        let (mut stream, version) = (Stream::default(), self.connections[&id].version);
        while !self.output(id).is_empty() {
            stream.push(self.output(id));
            self.written(id, self.output(id).len());
        }
        std::iter::from_fn(|| Some(stream.take(version, usize::MAX).unwrap()?.0)).collect()
    }

    fn payloads(&mut self, id: Id) -> Vec<String> {
        let payload = |packet| match packet {
            Packet::Publish { message, .. } => String::from_utf8(message.payload.to_vec()).unwrap(),
            other => panic!("{other:?}"),
        };
        self.packets(id).into_iter().map(payload).collect()
    }
}

fn reason_to_leave(packets: &[Packet]) -> u8 {
    match packets.last() {
        Some(Packet::Disconnect { code, .. } | Packet::ConnAck { code, .. }) => *code,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_conversation_has_the_bytes_that_the_standard_gives() {
    let mut broker = Broker::default();
    let id = broker.open().unwrap();
    broker.receive(id, b"\x10\x0d\0\x04MQTT\x04\x02\0\x3c\0\x01c");
    broker.receive(
        id,
        b"\x82\x08\0\x07\0\x03a/+\x01\x32\x09\0\x03a/b\0\x09hi\xc0\0",
    );
    let expected = b"\x20\x02\0\0\x90\x03\0\x07\x01\x40\x02\0\x09\x32\x09\0\x03a/b\0\x01hi\xd0\0";
    assert_eq!(broker.output(id), expected);
}

#[test]
fn qos_2_delivers_once_however_often_it_is_sent() {
    for version in BOTH {
        let mut broker = Broker::default();
        let [from, to] = ["from", "to"].map(|name| broker.join(lasting(version, name)));
        broker.follow(to, "t", qos(2));
        for _ in 0..2 {
            assert_eq!(
                broker.ask(from, message("t", "x", 2).packet(5)),
                [Ack::PubRec.packet(5, 0)]
            );
        }
        assert_eq!(
            broker.ask(from, Ack::PubRel.packet(5, 0)),
            [Ack::PubComp.packet(5, 0)]
        );
        assert_eq!(broker.packets(to), [message("t", "x", 2).packet(1)]);
        assert_eq!(
            broker.ask(to, Ack::PubRec.packet(1, 0)),
            [Ack::PubRel.packet(1, 0)]
        );
        broker.close(to);
        let (to, answers) = broker.greet(lasting(version, "to"));
        assert_eq!(answers[1..], [Ack::PubRel.packet(1, 0)]);
        assert_eq!(broker.ask(to, Ack::PubComp.packet(1, 0)), []);
        broker.ask(from, message("t", "y", 2).packet(5));
        assert_eq!(broker.payloads(to), ["y"]);
    }
}

#[test]
fn a_session_repeats_what_was_not_acknowledged_and_then_what_was_queued() {
    for version in BOTH {
        let mut broker = Broker::default();
        let [from, to] = ["from", "to"].map(|name| broker.join(lasting(version, name)));
        broker.follow(to, "t", qos(1));
        broker.ask(from, message("t", "sent", 1).packet(1));
        broker.close(to);
        broker.ask(from, message("t", "not kept", 0).packet(0));
        broker.ask(from, message("t", "queued", 2).packet(2));
        let (to, answers) = broker.greet(lasting(version, "to"));
        assert!(matches!(
            answers[0],
            Packet::ConnAck {
                has_session: true,
                ..
            }
        ));
        let again = Packet::Publish {
            message: message("t", "sent", 1),
            id: 1,
            is_duplicate: true,
        };
        assert_eq!(answers[1..], [again, message("t", "queued", 1).packet(2)]);
        broker.close(to);
        broker.advance(secs(60));
        assert_eq!(broker.sessions.contains_key("to"), version == Version::V311);
        let (_, answers) = broker.greet(login(version, "to"));
        assert!(matches!(
            answers[..],
            [Packet::ConnAck {
                has_session: false,
                ..
            }]
        ));
    }
}

#[test]
fn retained_messages_are_replaced_removed_and_expire() {
    let mut broker = Broker::default();
    let id = broker.join(login(Version::V5, "c"));
    let brief = |left| Message {
        properties: [(MESSAGE_EXPIRY, left)].into(),
        ..retained("c", "3")
    };
    for message in [
        retained("a", "old"),
        retained("a", "1"),
        retained("b", "2"),
        retained("b", ""),
        brief(10),
    ] {
        broker.ask(id, message.packet(0));
    }
    broker.advance(secs(4));
    assert_eq!(
        broker.follow(id, "+", qos(1))[1..],
        [retained("a", "1").packet(0), brief(6).packet(0)]
    );
    broker.advance(secs(11));
    let with = |retained| Options { retained, ..qos(0) };
    assert_eq!(broker.follow(id, "+", qos(1)).len(), 2);
    assert_eq!(broker.follow(id, "+", with(Retained::IfNew)).len(), 1);
    assert_eq!(broker.follow(id, "#", with(Retained::IfNew)).len(), 2);
    assert_eq!(broker.follow(id, "a", with(Retained::Never)).len(), 1);
    assert_eq!(
        broker.ask(id, retained("a", "live").packet(0)),
        [message("a", "live", 0).packet(0)]
    );
}

#[test]
fn silence_brings_the_will_of_a_timed_client_only() {
    for version in BOTH {
        let mut broker = Broker::default();
        let watcher = broker.watcher();
        let [board, service] = ["board", "service"].map(|name| {
            broker.join(Connect {
                keep_alive: 10,
                will: Some(message("gone", name, 0)),
                ..login(version, name)
            })
        });
        broker.enforce_keep_alive(board);
        broker.advance(secs(14));
        assert_eq!(broker.ask(board, Packet::PingReq), [Packet::PingResp]);
        assert_eq!(broker.next_timer(), Some(secs(29)));
        broker.advance(secs(1000));
        assert_eq!(broker.payloads(watcher), ["board"]);
        assert!(broker.has_ended(board) && !broker.has_ended(service));
        broker.ask(
            service,
            Packet::Disconnect {
                code: 0,
                properties: Properties::default(),
            },
        );
        broker.close(service);
        assert_eq!(broker.packets(watcher), []);
    }
}

#[test]
fn a_delayed_will_is_called_off_by_a_return_and_hastened_by_a_clean_start() {
    let mut broker = Broker::default();
    let watcher = broker.watcher();
    let will = Some(Message {
        properties: [(WILL_DELAY, 20)].into(),
        ..message("gone", "will", 0)
    });
    let connect = Connect {
        will,
        ..lasting(Version::V5, "c")
    };
    let first = broker.join(connect.clone());
    let second = broker.join(connect.clone());
    assert_eq!(reason_to_leave(&broker.packets(first)), reason::TAKEN_OVER);
    broker.advance(secs(100));
    broker.close(second);
    broker.advance(secs(119));
    assert_eq!(broker.packets(watcher), []);
    broker.advance(secs(120));
    assert_eq!(
        broker.packets(watcher),
        [message("gone", "will", 0).packet(0)]
    );
    broker.join(connect);
    broker.join(login(Version::V5, "c"));
    assert_eq!(broker.payloads(watcher), ["will"]);
}

#[test]
fn options_identifiers_and_aliases_of_version_5_are_followed() {
    let mut broker = Broker::default();
    let id = broker.join(login(Version::V5, ""));
    broker.follow(
        id,
        "own",
        Options {
            no_local: true,
            ..qos(0)
        },
    );
    assert_eq!(broker.ask(id, message("own", "x", 0).packet(0)), []);
    for (number, filter) in [(7, "a/#"), (300, "a/+")] {
        let filters = vec![(
            filter.to_owned(),
            Options {
                retain_as_published: true,
                ..qos(0)
            },
        )];
        broker.ask(
            id,
            Packet::Subscribe {
                id: 1,
                properties: [(SUBSCRIPTION_ID, number)].into(),
                filters,
            },
        );
    }
    let aliased = |topic, alias| {
        Message {
            properties: [(TOPIC_ALIAS, alias)].into(),
            ..retained(topic, "x")
        }
        .packet(0)
    };
    let properties = [(SUBSCRIPTION_ID, 7), (SUBSCRIPTION_ID, 300)].into();
    let expected = [Message {
        properties,
        ..retained("a/b", "x")
    }
    .packet(0)];
    assert_eq!(broker.ask(id, aliased("a/b", 1)), expected);
    assert_eq!(broker.ask(id, aliased("", 1)), expected);
    let filters = vec!["own".to_owned(), "other".to_owned()];
    let codes = vec![0, reason::NO_SUBSCRIPTION];
    assert_eq!(
        broker.ask(id, Packet::Unsubscribe { id: 2, filters }),
        [Packet::UnsubAck { id: 2, codes }]
    );
    assert_eq!(
        reason_to_leave(&broker.ask(id, aliased("", 2))),
        reason::BAD_TOPIC_ALIAS
    );
}

#[test]
fn a_client_gets_no_more_than_it_can_take() {
    let mut broker = Broker::default();
    let from = broker.join(login(Version::V311, "from"));
    let properties = [(RECEIVE_MAXIMUM, 1), (MAXIMUM_PACKET_SIZE, 12)].into();
    let to = broker.join(Connect {
        properties,
        ..login(Version::V5, "to")
    });
    broker.follow(to, "t", qos(1));
    for payload in ["1", "far too large", "2"] {
        broker.ask(from, message("t", payload, 1).packet(1));
    }
    assert_eq!(broker.payloads(to), ["1"]);
    assert_eq!(
        broker.ask(to, Ack::PubAck.packet(1, 0)),
        [message("t", "2", 1).packet(3)]
    );
}

#[test]
fn those_that_share_a_subscription_take_turns() {
    let mut broker = Broker::default();
    let [from, a, b] = ["from", "a", "b"].map(|name| broker.join(login(Version::V5, name)));
    broker.follow(a, "$share/workers/t/#", qos(0));
    broker.follow(b, "$share/workers/t/#", qos(0));
    for payload in ["1", "2", "3"] {
        broker.ask(from, message("t", payload, 0).packet(0));
    }
    assert_eq!(
        [broker.payloads(a), broker.payloads(b)],
        [vec!["1", "3"], vec!["2"]]
    );
    let codes = vec![reason::BAD_FILTER];
    assert_eq!(
        broker.follow(a, "$share/workers", qos(0)),
        [Packet::SubAck { id: 1, codes }]
    );
}

#[test]
fn what_cannot_be_served_is_refused_with_its_code() {
    let mut broker = Broker::default();
    let old = broker.open().unwrap();
    broker.receive(old, b"\x10\x0f\0\x06MQIsdp\x03\x02\0\x3c\0\x01c");
    assert_eq!(broker.output(old), b"\x20\x02\0\x01");
    assert_eq!(
        reason_to_leave(&broker.greet(lasting(Version::V311, "")).1),
        2
    );
    let properties = Properties(vec![(AUTHENTICATION_METHOD, Value::Text("SCRAM".into()))]);
    let (_, answers) = broker.greet(Connect {
        properties,
        ..login(Version::V5, "c")
    });
    assert_eq!(reason_to_leave(&answers), reason::BAD_AUTHENTICATION_METHOD);
    for (bytes, code) in [
        (&b"\x30\x80\x80\x40"[..], reason::TOO_LARGE),
        (b"\x30\x04\0\x01#\0", reason::BAD_TOPIC),
        (b"\x30\x04\0\x01\xff\0", reason::MALFORMED),
        (b"\x36\x06\0\x01a\0\x01\0", reason::MALFORMED),
        (b"\xd0\0", reason::PROTOCOL_ERROR),
        (b"GET /", reason::MALFORMED),
    ] {
        let id = broker.join(login(Version::V5, "c"));
        broker.receive(id, bytes);
        assert_eq!(reason_to_leave(&broker.packets(id)), code, "{bytes:?}");
        assert!(broker.has_ended(id));
    }
}

#[test]
fn connections_sessions_and_subscriptions_have_limits() {
    let mut broker = Broker::default();
    let id = broker.join(login(Version::V5, "c"));
    let filters = (0..=limits::SUBSCRIPTIONS)
        .map(|it| (it.to_string(), qos(0)))
        .collect();
    let mut codes = vec![0; limits::SUBSCRIPTIONS];
    codes.push(reason::QUOTA_EXCEEDED);
    let subscribe = Packet::Subscribe {
        id: 1,
        properties: Properties::default(),
        filters,
    };
    assert_eq!(broker.ask(id, subscribe), [Packet::SubAck { id: 1, codes }]);
    for number in 1..limits::SESSIONS {
        let id = broker.join(lasting(Version::V311, &number.to_string()));
        broker.close(id);
    }
    assert_eq!(
        reason_to_leave(&broker.greet(login(Version::V5, "late")).1),
        reason::UNAVAILABLE
    );
    assert_eq!(
        std::iter::from_fn(|| broker.open()).count(),
        limits::CONNECTIONS - 2
    );
}

#[test]
fn queued_and_retained_bytes_have_limits() {
    let mut broker = Broker::default();
    let [from, slow] = ["from", "slow"].map(|name| broker.join(login(Version::V5, name)));
    broker.follow(slow, "t", qos(0));
    let large = "x".repeat(limits::PACKET_BYTES - 1000);
    let mut count_until_end = |id, message: &dyn Fn(usize) -> Message| {
        let last = (1..100).find(|number| {
            broker.ask(from, message(*number).packet(0));
            broker.has_ended(id)
        });
        last.unwrap() - 1
    };
    // One is being written, and no longer in the queue.
    assert_eq!(
        count_until_end(slow, &|_| message("t", &large, 0)),
        (limits::QUEUED_BYTES >> 20) + 1
    );
    assert_eq!(
        count_until_end(from, &|it| retained(&it.to_string(), &large)),
        limits::RETAINED_BYTES >> 20
    );
    assert_eq!(
        reason_to_leave(&broker.packets(slow)),
        reason::QUOTA_EXCEEDED
    );
}

#[test]
fn a_long_run_leaves_nothing_behind() {
    let mut broker = Broker::default();
    let id = broker.join(login(Version::V311, "c"));
    broker.follow(id, "t", qos(1));
    for round in 0..70_000u32 {
        let packet_id = (round % 65_535 + 1) as u16;
        let answers = broker.ask(id, message("t", "x", 1).packet(1));
        assert_eq!(answers[1..], [message("t", "x", 1).packet(packet_id)]);
        broker.ask(id, Ack::PubAck.packet(packet_id, 0));
    }
    broker.close(id);
    assert!(broker.sessions.is_empty() && broker.connections.is_empty());
}
