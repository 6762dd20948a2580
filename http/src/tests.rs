use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn chunked_reply(chunks: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n".to_vec();
    for chunk in chunks {
        bytes.extend(
            [
                format!("{:x}\r\n", chunk.len()).as_bytes(),
                chunk,
                END_OF_LINE,
            ]
            .concat(),
        );
    }
    [&bytes[..], b"0\r\n\r\n"].concat()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn chunked_reply_is_whole_at_its_last_byte_and_no_sooner(chunks in vec(vec(any::<u8>(), 1..40), 0..4)) {
        let bytes = chunked_reply(&chunks);
        for cut in 0..bytes.len() {
            prop_assert_eq!(response(&bytes[..cut], "GET", true), Parsed::Partial);
        }
        let expected = Response { status: 200, length: bytes.len(), closes: false };
        prop_assert_eq!(response(&[&bytes[..], b"next"].concat(), "GET", false), Parsed::Whole(expected));
    }

    #[test]
    fn chunks_are_joined_as_far_as_they_go(chunks in vec(vec(any::<u8>(), 1..40), 0..4)) {
        let (bytes, whole) = (chunked_reply(&chunks), chunks.concat());
        prop_assert_eq!(Message::split(&bytes).body, &whole[..]);
        for cut in 0..bytes.len() {
            prop_assert!(whole.starts_with(&Message::split(&bytes[..cut]).body));
        }
    }

    #[test]
    fn a_client_gets_the_last_reply_and_a_damaged_one_stays_in_bounds(
        chunks in vec(vec(any::<u8>(), 1..40), 0..4), damage in vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        let mut bytes = [b"HTTP/1.1 100 Continue\n\n", &chunked_reply(&chunks)[..]].concat();
        let headers = vec![("Transfer-Encoding".to_owned(), "chunked".to_owned())];
        let expected = Reply { status: 200, headers, body: chunks.concat(), length: bytes.len() };
        prop_assert_eq!(reply(&bytes, "GET", false), Parsed::Whole(expected));
        damage.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        if let Parsed::Whole(read) = reply(&bytes, "GET", true) {
            prop_assert!(read.body.len() < read.length && read.length <= bytes.len());
        }
    }

    #[test]
    fn setting_a_header_leaves_the_body_alone(body in vec(any::<u8>(), 0..80), time in any::<u32>()) {
        let head = |clock: &str| format!("POST /a HTTP/1.1\r\nContent-Length: {}\r\n{clock}\r\n", body.len());
        let sent = [head("x-clock: 1\r\n").as_bytes(), &body].concat();
        let stamped = set_header(&sent, "X-Clock", &time.to_string());
        prop_assert_eq!(&stamped, &[head(&format!("X-Clock: {time}\r\n")).as_bytes(), &body].concat());
        prop_assert_eq!(request(&stamped).map(|request| request.length), Parsed::Whole(stamped.len()));
    }
}

#[test]
fn reply_without_a_length_lasts_until_the_server_closes() {
    let bytes = b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n\r\nbody";
    assert_eq!(response(bytes, "GET", false), Parsed::Partial);
    assert_eq!(
        response(bytes, "GET", true),
        Parsed::Whole(Response {
            status: 200,
            length: bytes.len(),
            closes: true
        })
    );
}

#[test]
fn reply_to_head_has_no_body() {
    let bytes = b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n";
    assert_eq!(
        response(bytes, "HEAD", false).map(|reply| reply.length),
        Parsed::Whole(bytes.len())
    );
}

#[test]
fn mqtt_and_tls_are_not_http() {
    assert_eq!(request(b"\x10\x0c\0\x04MQTT"), Parsed::NotHttp);
    assert_eq!(request(b"\x16\x03\x01"), Parsed::NotHttp);
}
