use std::cell::RefCell;

use shakedown_probe::{Frame, MAX_FRAME, MAX_PAYLOAD, Message, Pairs, Probe, Request};

const IDENTITY: [(&str, &str); 1] = [("firmware", "demo")];
const IDENTIFY_IN_VERSION_2: &[u8] = b"\x1b_SAgEBqwzZkg\x1b\\";

fn frame(sequence: u8, message: Message) -> Vec<u8> {
    let frame = Frame { sequence, message };
    frame.encode(&mut [0; MAX_FRAME]).unwrap().to_vec()
}

fn hello(sequence: u8) -> Vec<u8> {
    let mut buffer = [0; MAX_PAYLOAD];
    let identity = Pairs::pack(IDENTITY, &mut buffer).unwrap();
    frame(sequence, Message::Hello(identity))
}

fn seed(sequence: u8, seed: &str) -> Vec<u8> {
    let mut buffer = [0; MAX_PAYLOAD];
    let settings = Pairs::pack([("seed", seed)], &mut buffer).unwrap();
    frame(sequence, Message::Settings(settings))
}

/// Runs a firmware that takes numbers as seeds. Gives the seeds it took, and its replies.
fn converse(requests: &[Vec<u8>]) -> (Vec<u32>, Vec<Vec<u8>>) {
    let (mut seeds, replies) = (Vec::new(), RefCell::new(Vec::new()));
    let mut probe = Probe::new(&IDENTITY, |frame| replies.borrow_mut().push(frame.to_vec()));
    probe.announce();
    assert_eq!(replies.take(), [hello(0)]);
    for byte in requests.concat() {
        if let Some(Request::Settings(settings)) = probe.receive(byte) {
            let seed = settings.get("seed").unwrap().parse();
            probe.answer(seed.map(|seed| seeds.push(seed)).or(Err("not a number")));
        }
    }
    (seeds, replies.take())
}

#[test]
fn h7_settings_are_accepted_or_refused_with_a_reason() {
    let (seeds, replies) = converse(&[seed(1, "7"), seed(2, "many")]);
    let refused = Message::Refused("not a number");
    assert_eq!(seeds, [7]);
    assert_eq!(replies, [frame(1, Message::Accepted), frame(2, refused)]);
}

#[test]
fn a_repeated_request_takes_effect_once_and_is_answered_again() {
    let (seeds, replies) = converse(&[seed(1, "7"), seed(1, "7")]);
    assert_eq!(seeds, [7]);
    assert_eq!(replies, vec![frame(1, Message::Accepted); 2]);
}

#[test]
fn identify_lets_a_new_host_reuse_a_number() {
    let (seeds, replies) = converse(&[seed(2, "7"), frame(1, Message::Identify), seed(2, "8")]);
    assert_eq!(seeds, [7, 8]);
    assert_eq!(replies[1], hello(1));
}

#[test]
fn a_later_release_s_message_is_refused() {
    let (_, replies) = converse(&[frame(3, Message::Unknown(200))]);
    let refused = Message::Refused("this probe does not know that message");
    assert_eq!(replies, [frame(3, refused)]);
}

#[test]
fn a_host_of_another_version_is_told_ours() {
    assert_eq!(converse(&[IDENTIFY_IN_VERSION_2.to_vec()]).1, [hello(0)]);
}

#[test]
fn echoes_and_typing_get_no_reply() {
    let echoes = [hello(0), frame(1, Message::Refused("no")), b"hi\n".to_vec()];
    assert_eq!(converse(&echoes), (vec![], vec![]));
}

#[test]
fn a_long_reason_is_cut_between_characters() {
    let mut reply = Vec::new();
    let mut probe = Probe::new(&IDENTITY, |frame| reply = frame.to_vec());
    for byte in seed(1, "7") {
        probe.receive(byte);
    }
    probe.answer(Err(&"€".repeat(MAX_PAYLOAD)));
    let cut = "€".repeat(MAX_PAYLOAD / "€".len());
    assert_eq!(reply, frame(1, Message::Refused(&cut)));
}
