use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::fault::{Affected, RequestFault};
use crate::net::{FromBoard, LATENCY, Message, ToBoard};

const REPLY: &[u8] = b"HTTP/1.1 200 OK\r\nContent-Length: 12\r\n\r\nhello, board";

fn with(injected: &[Fault]) -> NetworkFaults {
    let mut faults = NetworkFaults::new(Random::new(1));
    injected
        .iter()
        .for_each(|fault| faults.inject(fault, Scope::default()));
    faults
}

/// Sends numbered packets a millisecond apart, and lists what arrives, with its delay in ms.
fn arrivals(faults: &mut NetworkFaults, count: u8) -> Vec<(u8, u64)> {
    let mut arrived = Vec::new();
    for number in 0..count {
        let packet = Packet {
            to: [0; 6],
            from: [0; 6],
            ether_type: 0,
            payload: vec![number],
        };
        let at_once = faults.carry(Time::millis(number.into()), Direction::ToBoard, packet);
        arrived.extend(at_once.map(|_| (number, 0)));
    }
    while let at = faults.next_event()
        && let Some((_, packet)) = faults.take_due(at)
    {
        let number = packet.payload[0];
        arrived.push((number, at.as_millis() - u64::from(number)));
    }
    arrived
}

#[test]
fn packets_are_lost_and_doubled_at_the_given_rates_and_alike_each_time() {
    let lossy = || arrivals(&mut with(&[Fault::Loss(0.25)]), 200);
    assert!((130..170).contains(&lossy().len()));
    assert_eq!(lossy(), lossy());
    assert_eq!(arrivals(&mut with(&[Fault::Loss(1.0)]), 200), []);
    let doubled = arrivals(&mut with(&[Fault::Duplicates(1.0)]), 2);
    assert_eq!(doubled, [(0, 0), (0, 0), (1, 0), (1, 0)]);
}

#[test]
fn latency_keeps_the_order_and_jitter_upsets_it() {
    let time = Duration::from_millis(40);
    let mut faults = with(&[Fault::Latency(time)]);
    assert_eq!(arrivals(&mut faults, 2), [(0, 40), (1, 40)]);
    faults.inject(&Fault::Jitter(time), Scope::default());
    let late = arrivals(&mut faults, 20);
    assert!(!late.is_sorted() && late.iter().all(|(_, delay)| (40..=80).contains(delay)));
    faults.clear();
    assert_eq!(arrivals(&mut faults, 1), [(0, 0)]);
}

fn with_fault(fault: RequestFault, path: Option<&str>) -> NetworkFaults {
    with(&[Fault::Requests {
        fault,
        affected: Affected::Next(1),
        path: path.map(str::to_owned),
    }])
}

/// Whether the server hears a request, and what the board gets, with its delay in ms.
fn ask(faults: &mut NetworkFaults, connection: u64, request: &[u8]) -> (bool, Vec<(u64, ToBoard)>) {
    let mut message = Message {
        at: Time::ZERO,
        connection,
        body: FromBoard::Data(request.to_vec()),
    };
    let mut answers = faults.requests.send(&mut message).answers;
    let is_observed = message.body != FromBoard::Gone;
    for body in [ToBoard::Data(REPLY.to_vec()), ToBoard::Close] {
        let message = Message {
            at: LATENCY,
            connection,
            body,
        };
        answers.extend(faults.requests.receive(message));
    }
    let timed = |answer: Message<ToBoard>| ((answer.at - LATENCY).as_millis(), answer.body);
    (is_observed, answers.into_iter().map(timed).collect())
}

fn unharmed() -> (bool, Vec<(u64, ToBoard)>) {
    let answers = vec![(0, ToBoard::Data(REPLY.to_vec())), (0, ToBoard::Close)];
    (true, answers)
}

#[test]
fn a_fault_waits_for_its_path_and_applies_as_often_as_asked() {
    let mut faults = with_fault(RequestFault::Lost, Some("/turn"));
    assert_eq!(ask(&mut faults, 1, b"GET /view HTTP/1.1"), unharmed());
    assert_eq!(ask(&mut faults, 2, b"PUT /turn/2 HTTP"), (true, vec![]));
    assert_eq!(ask(&mut faults, 3, b"PUT /turn/2 HTTP"), unharmed());
}

#[test]
fn a_reset_applies_to_any_protocol_and_an_error_only_to_http() {
    let (mqtt, mut faults) = (
        b"\x10\x0c\0\x04MQTT",
        with_fault(RequestFault::Error(503), None),
    );
    let reset = ask(&mut with_fault(RequestFault::Reset, None), 1, mqtt);
    assert_eq!(reset, (false, vec![(0, ToBoard::Abort)]));
    assert_eq!(ask(&mut faults, 1, mqtt), unharmed());
    let (is_observed, answers) = ask(&mut faults, 2, b"GET / HTTP/1.1");
    let [(0, ToBoard::Data(reply)), (0, ToBoard::Close)] = &answers[..] else {
        panic!("{answers:?}");
    };
    assert!(!is_observed && reply.starts_with(b"HTTP/1.1 503 "));
}

#[test]
fn a_slow_reply_is_whole_and_ends_before_its_connection() {
    let mut faults = with_fault(RequestFault::Slow(Duration::from_secs(2)), None);
    let (_, answers) = ask(&mut faults, 1, b"GET / HTTP/1.1");
    let times: Vec<_> = answers.iter().map(|(at, _)| *at).collect();
    assert_eq!(times, [500, 1000, 1500, 2000, 2000]);
    let bytes = answers.into_iter().flat_map(|(_, body)| match body {
        ToBoard::Data(bytes) => bytes,
        _ => Vec::new(),
    });
    assert_eq!(bytes.collect::<Vec<_>>(), REPLY);
}

proptest! {
    #![proptest_config(crate::testing::seeded(64))]

    #[test]
    fn whatever_was_asked_a_cut_reply_is_a_shorter_start_of_the_whole(
        request in vec(any::<u8>(), 0..20),
        seed: u64,
    ) {
        let mut faults = NetworkFaults::new(Random::new(seed));
        faults.requests.add(RequestFault::CutOff, Affected::Share(1.0), None, Scope::default());
        let (is_observed, answers) = ask(&mut faults, 1, &request);
        let [(0, ToBoard::Data(part)), (0, ToBoard::Close)] = &answers[..] else {
            panic!("{answers:?}");
        };
        prop_assert!(is_observed && part.len() < REPLY.len() && REPLY.starts_with(part));
    }
}
