use std::cell::RefCell;

use shakedown_probe::{
    Buzzer, Contact, Decoder, Frame, Item, Led, MAX_FRAME, MAX_PAYLOAD, Message, Pairs, Parts,
    Probe, Request,
};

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
    let mut probe = Probe::new(&IDENTITY, Parts::NONE, |frame| {
        replies.borrow_mut().push(frame.to_vec())
    });
    probe.announce();
    assert_eq!(replies.take(), [hello(0)]);
    for byte in requests.concat() {
        if let Some(Request::Settings(settings)) = probe.receive(byte, 0) {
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
    let mut probe = Probe::new(&IDENTITY, Parts::NONE, |frame| reply = frame.to_vec());
    for byte in seed(1, "7") {
        probe.receive(byte, 0);
    }
    probe.answer(Err(&"€".repeat(MAX_PAYLOAD)));
    let cut = "€".repeat(MAX_PAYLOAD / "€".len());
    assert_eq!(reply, frame(1, Message::Refused(&cut)));
}

/// Gives a probe with these parts each request at its time, and returns the replies.
fn ask(parts: Parts, requests: &[(u64, u8, Message)]) -> Vec<Vec<u8>> {
    let mut replies = Vec::new();
    let mut probe = Probe::new(&IDENTITY, parts, |frame| replies.push(frame.to_vec()));
    for &(now_ms, sequence, message) in requests {
        for byte in frame(sequence, message) {
            probe.receive(byte, now_ms);
        }
    }
    replies
}

/// When a contact is closed after these requests, of a few instants.
fn closed_at(requests: &[(u64, u8, Message)], instants: &[u64]) -> Vec<u64> {
    let ok = Contact::new("ok");
    let parts = Parts {
        contacts: &[&ok],
        ..Parts::NONE
    };
    ask(parts, requests);
    instants
        .iter()
        .copied()
        .filter(|&at| ok.is_closed(at))
        .collect()
}

fn close(millis: u32) -> Message<'static> {
    Message::Close {
        millis,
        contact: "ok",
    }
}

const LOOK: Message = Message::Look { tones_heard: 0 };

#[test]
fn a_press_is_timed_by_the_device_and_its_repeat_does_not_stretch_it() {
    let requests = [(100, 1, close(50)), (140, 1, close(50))];
    assert_eq!(closed_at(&requests, &[140, 149, 150, 189]), [140, 149]);
}

#[test]
fn a_held_contact_stays_closed_until_it_is_opened() {
    let hold = (0, 1, close(u32::MAX));
    assert_eq!(closed_at(&[hold], &[1 << 40]), [1 << 40]);
    assert_eq!(closed_at(&[hold, (9, 2, close(0))], &[9]), []);
}

#[test]
fn a_number_that_comes_round_again_is_a_new_press() {
    let requests = [(0, 1, close(50)), (60, 2, LOOK), (900, 1, close(50))];
    assert_eq!(closed_at(&requests, &[910]), [910]);
}

#[test]
fn a_press_does_not_come_back_when_the_clock_wraps() {
    assert_eq!(
        closed_at(&[(0, 1, close(50)), (60, 2, LOOK)], &[1 << 32]),
        []
    );
}

#[test]
fn an_unknown_contact_is_refused() {
    let refused = Message::Refused("this probe has no contact of that name");
    assert_eq!(ask(Parts::NONE, &[(0, 1, close(50))]), [frame(1, refused)]);
}

#[test]
fn a_look_tells_the_time_the_leds_and_the_tones_not_yet_heard() {
    let (red, green, buzzer) = (Led::new("red"), Led::new("green"), Buzzer::new("bz"));
    let parts = Parts {
        leds: &[&red, &green],
        buzzer: Some(&buzzer),
        ..Parts::NONE
    };
    let look = |tones_heard| {
        let reply = ask(parts, &[(77, 1, Message::Look { tones_heard })]).concat();
        let mut decoder = Decoder::new();
        let state = reply
            .into_iter()
            .find_map(|byte| match decoder.push(byte)? {
                Item::Frame(Frame {
                    message: Message::State(state),
                    ..
                }) => Some((
                    state.millis,
                    state.leds,
                    state.tones,
                    state.pitches().collect::<Vec<_>>(),
                )),
                other => panic!("{other:?}"),
            });
        state.unwrap()
    };
    green.set(true);
    for hertz in [None, Some(440), Some(440), Some(880), None] {
        buzzer.play(hertz);
    }
    assert_eq!(look(0), (77, 0b10, 3, vec![440, 880, 0]));
    assert_eq!(look(2), (77, 0b10, 3, vec![0]));
    (1..=40).for_each(|hertz| buzzer.play(Some(hertz)));
    assert_eq!(look(3), (77, 0b10, 43, (9..=40).collect()));
}
