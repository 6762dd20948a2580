//! The reply to a request of the harness's own.

use std::io::Read;

use flate2::read::{MultiGzDecoder, ZlibDecoder};

use super::request::disclose_headers;
use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{cause, printable};
use crate::input::limits;

/// The reply to an [`HttpRequest`](crate::HttpRequest).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HttpReply {
    /// Such as 200.
    pub status: u16,
    /// Names and values.
    pub headers: Vec<(String, String)>,
    /// Unpacked, if it was compressed. What is not UTF-8 is replaced.
    pub body: String,
}

impl HttpReply {
    /// Fails with the reason if the body cannot be unpacked.
    pub(crate) fn new(
        status: u16,
        headers: Vec<(String, String)>,
        sent: &[u8],
    ) -> Result<Self, String> {
        let mut reply = Self {
            status,
            headers,
            body: String::new(),
        };
        let coding = reply.header("content-encoding").map(str::to_lowercase);
        let reader: Box<dyn Read> = match coding.as_deref().filter(|_| !sent.is_empty()) {
            None | Some("identity") => Box::new(sent),
            Some("gzip" | "x-gzip") => Box::new(MultiGzDecoder::new(sent)),
            Some("deflate") => Box::new(ZlibDecoder::new(sent)),
            Some(other) => {
                let other = printable(other.as_bytes());
                return Err(format!(
                    "the reply is compressed with {other}, which cannot be read"
                ));
            }
        };
        let mut body = Vec::new();
        let read = reader
            .take(limits::MESSAGE.most as u64 + 1)
            .read_to_end(&mut body);
        read.map_err(|why| format!("the reply cannot be unpacked: {}", cause(&why)))?;
        limits::MESSAGE.check(body.len())?;
        reply.body = String::from_utf8_lossy(&body).into_owned();
        Ok(reply)
    }

    /// The value of the first header of this name, in any case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.values(name).next()
    }

    pub(crate) fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        let headers = self.headers.iter();
        headers.filter_map(move |(own, value)| own.eq_ignore_ascii_case(name).then_some(&**value))
    }

    pub(crate) fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Its status and its headers, without the date, which would differ from run to run.
    pub(crate) fn head(&self) -> String {
        let headers = (self.headers.iter()).filter(|(name, _)| !name.eq_ignore_ascii_case("date"));
        let lines = headers.map(|(name, value)| format!("\n{name}: {value}"));
        self.status.to_string() + &String::from_iter(lines)
    }

    /// Teaches `secrets` its credentials.
    pub(crate) fn disclose_to(&self, secrets: &Secrets) {
        disclose_headers(&self.headers, secrets);
        secrets.overhear(self.body.as_bytes());
    }

    /// What a new server must repeat. It may date or number its replies in their headers.
    pub(crate) fn gist(&self) -> (u16, &str) {
        (self.status, &self.body)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::Compression;
    use flate2::write::GzEncoder;
    use proptest::prelude::*;

    use super::*;

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    fn read(coding: &str, sent: &[u8]) -> Result<String, String> {
        let headers = vec![("Content-Encoding".to_owned(), coding.to_owned())];
        HttpReply::new(200, headers, sent).map(|reply| reply.body)
    }

    #[test]
    fn a_body_that_unpacks_without_end_or_not_at_all_is_refused() {
        let bomb = gzip(&[b'a'; 1 << 20]).repeat(1000);
        assert_eq!(read("gzip", &bomb), Err(limits::MESSAGE.refusal()));
        assert!(read("br", b"abc").unwrap_err().contains("with br"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_damaged_body_is_never_taken_for_another(text in ".{1,80}", place in any::<prop::sample::Index>()) {
            let mut sent = gzip(text.as_bytes());
            prop_assert_eq!(read("GZIP", &sent), Ok(text.clone()));
            prop_assert!(read("gzip", &sent[..1 + place.index(sent.len() - 1)]).is_err());
            *place.get_mut(&mut sent) ^= 0x10;
            prop_assert!(read("gzip", &sent).ok().is_none_or(|read| read == text));
        }
    }
}
