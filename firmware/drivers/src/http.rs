//! One HTTP/1.1 request and its reply, on a connection that serves nothing else.
//!
//! The caller connects, and sets the deadline. A reply that is cut short is an error, never a
//! shorter reply.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use embedded_io_async::{Read, Write};
use httparse::Status;

/// The most that is read at once, and the most that a reply's head may take.
const WINDOW: usize = 2048;
const MAX_HEADERS: usize = 32;
const LINE_END: &[u8] = b"\r\n";

pub struct Request<'a> {
    pub method: &'a str,
    pub host: &'a str,
    pub port: u16,
    pub path: &'a str,
    pub bearer_token: Option<&'a str>,
    pub json: &'a [u8],
}

#[derive(Debug, PartialEq, Eq)]
pub struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The host, path or token holds a character that would change the request's meaning.
    BadRequest,
    /// The connection failed, or closed before the reply was whole.
    CutOff,
    Malformed,
    TooLong,
}

/// Sends the request, and reads a reply whose body has at most `max_body` bytes.
pub async fn exchange(
    connection: &mut (impl Read + Write),
    request: &Request<'_>,
    max_body: usize,
) -> Result<Reply, Error> {
    let message = [request.head()?.as_bytes(), request.json].concat();
    connection
        .write_all(&message)
        .await
        .or(Err(Error::CutOff))?;
    let mut reader = Reader {
        connection,
        window: vec![0; WINDOW],
        filled: 0,
        body: Vec::new(),
        max_body,
    };
    let (status, framing) = reader.parse(parse_head).await?;
    match framing {
        Framing::Length(length) => reader.take(length).await?,
        Framing::Chunks => reader.take_chunks().await?,
        Framing::UntilClosed => reader.take_rest().await?,
    }
    let body = reader.body;
    Ok(Reply { status, body })
}

impl Request<'_> {
    fn head(&self) -> Result<String, Error> {
        let (method, host, port, path) = (self.method, self.host, self.port, self.path);
        let words = [host, path, self.bearer_token.unwrap_or_default()];
        let mut bytes = words.into_iter().flat_map(str::bytes);
        if !bytes.all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::BadRequest);
        }
        let mut head =
            format!("{method} {path} HTTP/1.1\r\nHost: {host}:{port}\r\nConnection: close\r\n");
        if let Some(token) = self.bearer_token {
            head += &format!("Authorization: Bearer {token}\r\n");
        }
        if method != "GET" {
            let length = self.json.len();
            head += &format!("Content-Type: application/json\r\nContent-Length: {length}\r\n");
        }
        Ok(head + "\r\n")
    }
}

/// How the end of a reply's body is known.
enum Framing {
    Length(usize),
    Chunks,
    UntilClosed,
}

/// What was parsed and how many bytes it took, or `None` while more are needed.
type Parsed<T> = Result<Option<(usize, T)>, Error>;

fn parse_head(bytes: &[u8]) -> Parsed<(u16, Framing)> {
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut head = httparse::Response::new(&mut headers);
    let Status::Complete(used) = head.parse(bytes).or(Err(Error::Malformed))? else {
        return Ok(None);
    };
    let value = |name: &str| {
        let mut headers = head.headers.iter();
        let header = headers.find(|header| header.name.eq_ignore_ascii_case(name))?;
        Some(str::from_utf8(header.value).unwrap_or_default())
    };
    let framing = match (value("Transfer-Encoding"), value("Content-Length")) {
        (Some(coding), _) if coding.eq_ignore_ascii_case("chunked") => Framing::Chunks,
        (Some(_), _) => return Err(Error::Malformed),
        (None, Some(length)) => Framing::Length(length.parse().or(Err(Error::Malformed))?),
        (None, None) => Framing::UntilClosed,
    };
    Ok(Some((used, (head.code.ok_or(Error::Malformed)?, framing))))
}

fn parse_chunk_size(bytes: &[u8]) -> Parsed<usize> {
    match httparse::parse_chunk_size(bytes).or(Err(Error::Malformed))? {
        Status::Complete((used, size)) => {
            Ok(Some((used, size.try_into().or(Err(Error::TooLong))?)))
        }
        Status::Partial => Ok(None),
    }
}

fn parse_line_end(bytes: &[u8]) -> Parsed<()> {
    match bytes.get(..LINE_END.len()) {
        Some(LINE_END) => Ok(Some((LINE_END.len(), ()))),
        Some(_) => Err(Error::Malformed),
        None => Ok(None),
    }
}

struct Reader<'a, C> {
    connection: &'a mut C,
    /// Its first `filled` bytes have been received and not yet used.
    window: Vec<u8>,
    filled: usize,
    body: Vec<u8>,
    max_body: usize,
}

impl<C: Read> Reader<'_, C> {
    async fn parse<T>(&mut self, parser: fn(&[u8]) -> Parsed<T>) -> Result<T, Error> {
        loop {
            if let Some((used, parsed)) = parser(&self.window[..self.filled])? {
                self.discard(used);
                return Ok(parsed);
            }
            self.receive_more().await?;
        }
    }

    /// Adds the next `length` bytes to the body.
    async fn take(&mut self, mut length: usize) -> Result<(), Error> {
        if length > self.max_body - self.body.len() {
            return Err(Error::TooLong);
        }
        self.body.reserve(length);
        while length > 0 {
            if self.filled == 0 {
                self.receive_more().await?;
            }
            let count = length.min(self.filled);
            self.body.extend(&self.window[..count]);
            self.discard(count);
            length -= count;
        }
        Ok(())
    }

    async fn take_chunks(&mut self) -> Result<(), Error> {
        while let size @ 1.. = self.parse(parse_chunk_size).await? {
            self.take(size).await?;
            self.parse(parse_line_end).await?;
        }
        Ok(())
    }

    async fn take_rest(&mut self) -> Result<(), Error> {
        while self.filled > 0 || self.receive().await? > 0 {
            self.take(self.filled).await?;
        }
        Ok(())
    }

    async fn receive_more(&mut self) -> Result<(), Error> {
        match self.receive().await? {
            0 => Err(Error::CutOff),
            _ => Ok(()),
        }
    }

    /// Gives the number of new bytes, which is 0 once the server has closed.
    async fn receive(&mut self) -> Result<usize, Error> {
        if self.filled == WINDOW {
            return Err(Error::TooLong);
        }
        let count = self.connection.read(&mut self.window[self.filled..]).await;
        let count = count.or(Err(Error::CutOff))?;
        self.filled += count;
        Ok(count)
    }

    fn discard(&mut self, count: usize) {
        self.window.copy_within(count..self.filled, 0);
        self.filled -= count;
    }
}
