use embassy_futures::block_on;
use embedded_io_async::{ErrorKind, ErrorType, Read, Write};
use handheld_drivers::http::{Error, Reply, Request, exchange};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const MAX_BODY: usize = 5000;
const GET: Request = Request {
    method: "GET",
    host: "example.test",
    port: 8080,
    path: "/status",
    bearer_token: None,
    json: b"",
};

/// A server that takes and gives `piece` bytes at a time, and closes after its reply.
struct Server<'a> {
    reply: &'a [u8],
    piece: usize,
    heard: Vec<u8>,
}

impl ErrorType for Server<'_> {
    type Error = ErrorKind;
}

impl Read for Server<'_> {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let count = buffer.len().min(self.piece).min(self.reply.len());
        buffer[..count].copy_from_slice(self.reply.split_off(..count).unwrap());
        Ok(count)
    }
}

impl Write for Server<'_> {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        let count = bytes.len().min(self.piece);
        self.heard.extend(&bytes[..count]);
        Ok(count)
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

fn ask(request: &Request, reply: &[u8], piece: usize) -> (String, Result<Reply, Error>) {
    let heard = Vec::new();
    let mut server = Server {
        reply,
        piece,
        heard,
    };
    let outcome = block_on(exchange(&mut server, request, MAX_BODY));
    (String::from_utf8(server.heard).unwrap(), outcome)
}

fn with_length(body: &[u8]) -> Vec<u8> {
    let head = format!("HTTP/1.1 409 No\r\ncontent-length: {}\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}

fn in_chunks(body: &[u8], size: usize) -> Vec<u8> {
    let mut reply = b"HTTP/1.1 409 No\r\nTransfer-Encoding: chunked\r\n\r\n".to_vec();
    for chunk in body.chunks(size).chain([&[][..]]) {
        reply.extend([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
    }
    reply
}

fn until_closed(body: &[u8]) -> Vec<u8> {
    [b"HTTP/1.0 409 No\r\n\r\n", body].concat()
}

#[test]
fn a_get_is_a_head_alone() {
    let head = "GET /status HTTP/1.1\r\nHost: example.test:8080\r\nConnection: close\r\n\r\n";
    assert_eq!(ask(&GET, b"", 7).0, head);
}

#[test]
fn a_post_carries_its_token_and_json() {
    let request = Request {
        method: "POST",
        bearer_token: Some("s3cret"),
        json: b"{}",
        ..GET
    };
    let expected = "POST /status HTTP/1.1\r\nHost: example.test:8080\r\nConnection: close\r\n\
        Authorization: Bearer s3cret\r\nContent-Type: application/json\r\n\
        Content-Length: 2\r\n\r\n{}";
    assert_eq!(ask(&request, b"", 7).0, expected);
}

#[test]
fn text_that_would_add_a_header_is_never_sent() {
    let text = "a\r\nX: y";
    let bearer_token = Some(text);
    for request in [
        Request { path: text, ..GET },
        Request { host: text, ..GET },
        Request {
            bearer_token,
            ..GET
        },
    ] {
        assert_eq!(
            ask(&request, b"", 7),
            (String::new(), Err(Error::BadRequest))
        );
    }
}

#[test]
fn h6_a_reply_cut_off_anywhere_is_an_error() {
    let chunked = in_chunks(b"[1,2,3]", 3);
    // The blank line after the last chunk adds nothing, and is not waited for.
    for reply in [&with_length(b"[1,2,3]"), &chunked[..chunked.len() - 2]] {
        for length in 0..reply.len() {
            assert_eq!(ask(&GET, &reply[..length], 7).1, Err(Error::CutOff));
        }
    }
}

#[test]
fn h6_what_is_not_http_is_an_error() {
    for reply in [
        "SSH-2.0\r\n",
        "HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\n",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip\r\n\r\n",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nxyz\r\n",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nabc\r\n",
    ] {
        assert_eq!(ask(&GET, reply.as_bytes(), 7).1, Err(Error::Malformed));
    }
}

#[test]
fn a_reply_may_reach_the_limit_but_not_pass_it() {
    for frame in [with_length, until_closed, |body: &_| in_chunks(body, 999)] {
        let outcome = |length| ask(&GET, &frame(&vec![b'x'; length]), 1460).1;
        assert_eq!(outcome(MAX_BODY).unwrap().body.len(), MAX_BODY);
        assert_eq!(outcome(MAX_BODY + 1), Err(Error::TooLong));
    }
    let endless_head = format!("HTTP/1.1 200 OK\r\nX: {}", "x".repeat(MAX_BODY));
    assert_eq!(
        ask(&GET, endless_head.as_bytes(), 1460).1,
        Err(Error::TooLong)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_body_arrives_whole_however_it_is_framed_and_split(
        body in vec(any::<u8>(), 0..MAX_BODY),
        piece in prop_oneof![1..8_usize, 8..3000_usize],
        chunk in 1..3000_usize,
    ) {
        for reply in [with_length(&body), in_chunks(&body, chunk), until_closed(&body)] {
            let expected = Reply { status: 409, body: body.clone() };
            prop_assert_eq!(ask(&GET, &reply, piece).1, Ok(expected));
        }
    }
}
