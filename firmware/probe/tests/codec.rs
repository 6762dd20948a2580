use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shakedown_probe::{Decoder, Error, Frame, Item, MAX_FRAME, MAX_PAYLOAD, Message, Pairs};

fn encode(sequence: u8, message: Message) -> Vec<u8> {
    let frame = Frame { sequence, message };
    frame.encode(&mut [0; MAX_FRAME]).unwrap().to_vec()
}

fn settings(sequence: u8, pairs: &[(String, String)]) -> Vec<u8> {
    let pairs = pairs.iter().map(|(key, value)| (&**key, &**value));
    let mut buffer = [0; MAX_PAYLOAD];
    let pairs = Pairs::pack(pairs, &mut buffer).unwrap();
    encode(sequence, Message::Settings(pairs))
}

/// The line's text, and its frames encoded again.
fn split(line: &[u8]) -> (Vec<u8>, Vec<Vec<u8>>) {
    let (mut text, mut frames) = (Vec::new(), Vec::new());
    let mut decoder = Decoder::new();
    for &byte in line {
        match decoder.push(byte) {
            Some(Item::Text(bytes)) => text.extend(bytes),
            Some(Item::Frame(frame)) => frames.push(encode(frame.sequence, frame.message)),
            Some(Item::OtherVersion(version)) => panic!("nobody sent version {version}"),
            None => {}
        }
    }
    text.extend(decoder.held());
    (text, frames)
}

fn assert_decodes(digits: &str, expected: Item) {
    let mut decoder = Decoder::new();
    for byte in format!("\x1b_S{digits}\x1b").bytes() {
        assert_eq!(decoder.push(byte), None);
    }
    assert_eq!(decoder.push(b'\\'), Some(expected));
}

/// The digits were worked out apart from this crate, from the protocol's description.
#[test]
fn released_messages_keep_their_bytes() {
    let (mut first, mut second) = ([0; MAX_PAYLOAD], [0; MAX_PAYLOAD]);
    let identity = Pairs::pack([("firmware", "demo")], &mut first).unwrap();
    let seed = Pairs::pack([("seed", "7")], &mut second).unwrap();
    for (sequence, message, digits) in [
        (1, Message::Identify, "AQEB8rKfkA"),
        (0, Message::Hello(identity), "AQIAZmlybXdhcmUAZGVtbwDuyPfN"),
        (2, Message::Accepted, "AQMCyoGgOw"),
        (2, Message::Refused("no"), "AQQCbm90p9dR"),
        (2, Message::Settings(seed), "AQUCc2VlZAA3AHgt0vQ"),
        (
            3,
            Message::Close {
                millis: 50,
                contact: "ok",
            },
            "AQYDMgAAAG9r6XpCdw",
        ),
        (4, Message::Look { tones_heard: 9 }, "AQcECQAAADgNlq4"),
        (
            5,
            Message::Fetch { since: 2, from: 16 },
            "AQkFAgAAABAAAABLULcO",
        ),
        (6, Message::Wipe, "AQsG288U9A"),
    ] {
        let expected = format!("\x1b_S{digits}\x1b\\");
        assert_eq!(encode(sequence, message), expected.as_bytes());
        assert_decodes(digits, Item::Frame(Frame { sequence, message }));
    }
}

#[test]
fn another_version_is_named() {
    assert_decodes("AgEBqwzZkg", Item::OtherVersion(2));
}

#[test]
fn a_key_without_a_value_is_not_taken_for_settings() {
    let (sequence, message) = (2, Message::Unknown(5));
    assert_decodes("AQUCc2VlZAAda39L", Item::Frame(Frame { sequence, message }));
}

#[test]
fn the_longest_payload_passes_and_one_byte_more_is_refused() {
    let reason = "x".repeat(MAX_PAYLOAD + 1);
    let longest = encode(1, Message::Refused(&reason[1..]));
    assert_eq!(longest.len(), MAX_FRAME);
    assert_eq!(split(&longest), (vec![], vec![longest.clone()]));

    let (sequence, message) = (1, Message::Refused(&reason));
    let too_long = Frame { sequence, message };
    assert_eq!(too_long.encode(&mut [0; MAX_FRAME]), Err(Error::TooLong));
}

#[test]
fn pairs_that_cannot_travel_are_refused() {
    let mut buffer = [0; MAX_PAYLOAD];
    let value = "x".repeat(MAX_PAYLOAD - 2);
    assert!(Pairs::pack([("", &*value)], &mut buffer).is_ok());
    let too_long = Pairs::pack([("k", &*value)], &mut buffer);
    assert_eq!(too_long, Err(Error::TooLong));
    assert_eq!(Pairs::pack([("k", "a\0b")], &mut buffer), Err(Error::Nul));
}

#[test]
fn a_frame_that_never_ends_comes_out_as_text() {
    let line = [b"\x1b_S".as_slice(), &[b'A'; 3 * MAX_FRAME]].concat();
    assert_eq!(split(&line), (line.clone(), vec![]));
}

#[test]
fn a_prompt_is_not_held_back() {
    let mut decoder = Decoder::new();
    for &byte in b"\x1b[32m\x1b_Scut short>" {
        decoder.push(byte);
    }
    assert_eq!(decoder.held(), b"");
}

fn pairs() -> impl Strategy<Value = Vec<(String, String)>> {
    vec(("[^\0]{0,8}", "[^\0]{0,16}"), 0..5)
}

/// Any bytes, with many pieces of a frame among them.
fn noise() -> impl Strategy<Value = Vec<u8>> {
    let pieces = ["\x1b", "\x1b_", "\x1b_S", "\x1b\\", "AQEB", "log\r\n"];
    let piece = prop::sample::select(pieces.to_vec()).prop_map(Vec::from);
    vec(prop_oneof![piece, vec(any::<u8>(), 0..4)], 0..8).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn pairs_come_back_as_packed(pairs in pairs()) {
        let pairs: Vec<_> = pairs.iter().map(|(key, value)| (&**key, &**value)).collect();
        let mut buffer = [0; MAX_PAYLOAD];
        let packed = Pairs::pack(pairs.clone(), &mut buffer).unwrap();
        prop_assert_eq!(packed.iter().collect::<Vec<_>>(), pairs);
    }

    #[test]
    fn frames_and_noise_both_survive(parts in vec((noise(), any::<u8>(), pairs()), 0..6)) {
        let (mut line, mut text, mut frames) = (Vec::new(), Vec::new(), Vec::new());
        for (noise, sequence, pairs) in parts {
            let frame = settings(sequence, &pairs);
            line.extend(noise.iter().chain(&frame));
            text.extend(noise);
            frames.push(frame);
        }
        prop_assert_eq!(split(&line), (text, frames));
    }

    #[test]
    fn a_damaged_frame_is_text_and_spares_the_next(
        pairs in pairs(),
        place in any::<prop::sample::Index>(),
        flip in 1..=u8::MAX,
        damage in 0..3,
    ) {
        let sound = settings(1, &pairs);
        let (mut damaged, place) = (sound.clone(), place.index(sound.len()));
        match damage {
            0 => damaged[place] ^= flip,
            1 => _ = damaged.remove(place),
            _ => damaged.truncate(place),
        }
        let line = [&*damaged, &*sound].concat();
        prop_assert_eq!(split(&line), (damaged, vec![sound]));
    }
}
