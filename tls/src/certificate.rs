//! An X.509 certificate (RFC 5280), taken apart just far enough to change a field and sign it
//! again. All else stays byte for byte, so that only the change can make a client refuse it.

use std::time::Duration;

use der::asn1::{AnyRef, GeneralizedTime, UtcTime};
use der::oid::ObjectIdentifier;
use der::{DateTime, Decode, Encode, Reader, SliceReader};

use crate::provider::key::{ECDSA_SHA256, Key, RSA_SHA256};

const BIT_STRING: u8 = 0x03;
const OCTET_STRING: u8 = 0x04;
const NULL: u8 = 0x05;
const OID: u8 = 0x06;
const UTF8_STRING: u8 = 0x0c;
const SEQUENCE: u8 = 0x30;
const SET: u8 = 0x31;
const DNS_NAME: u8 = 0x82;
const VERSION: u8 = 0xa0;
const EXTENSIONS: u8 = 0xa3;
const COMMON_NAME: &[u8] = &[OID, 3, 0x55, 0x04, 0x03];
const ALTERNATIVE_NAMES: &[u8] = &[OID, 3, 0x55, 0x1d, 0x11];

/// Each field is DER, with its tag and length.
#[derive(Clone, Debug, PartialEq)]
pub struct Certificate {
    /// The version, which the first version leaves out, and the serial number.
    head: Vec<u8>,
    algorithm: Vec<u8>,
    pub issuer: Vec<u8>,
    validity: [Vec<u8>; 2],
    pub subject: Vec<u8>,
    pub public_key: Vec<u8>,
    unique_ids: Vec<u8>,
    extensions: Vec<Vec<u8>>,
    signature: Vec<u8>,
}

impl Certificate {
    pub fn parse(der: &[u8]) -> Option<Self> {
        let [signed, _, signature] = items(der)?.try_into().ok()?;
        let fields = items(signed)?;
        let (head, fields) =
            fields.split_at_checked(1 + usize::from(fields.first()?[0] == VERSION))?;
        let [algorithm, issuer, validity, subject, public_key, rest @ ..] = fields else {
            return None;
        };
        let (unique_ids, extensions) = match rest {
            [ids @ .., last] if last[0] == EXTENSIONS => (ids, items(contents(last)?)?),
            ids => (ids, Vec::new()),
        };
        let validity: [&[u8]; 2] = items(validity)?.try_into().ok()?;
        Some(Self {
            head: head.concat(),
            algorithm: algorithm.to_vec(),
            issuer: issuer.to_vec(),
            validity: validity.map(Vec::from),
            subject: subject.to_vec(),
            public_key: public_key.to_vec(),
            unique_ids: unique_ids.concat(),
            extensions: extensions.into_iter().map(Vec::from).collect(),
            signature: contents(signature)?.get(1..)?.into(),
        })
    }

    /// Its first and last moment.
    pub fn validity(&self) -> Option<[DateTime; 2]> {
        let [first, last] = self.validity.each_ref().map(|time| {
            let short = UtcTime::from_der(time).map(|it| it.to_date_time());
            short.or_else(|_| GeneralizedTime::from_der(time).map(|it| it.to_date_time()))
        });
        Some([first.ok()?, last.ok()?])
    }

    /// The host names that it is for. As for most clients, the common name counts only if there
    /// are no others.
    pub fn names(&self) -> Vec<String> {
        let names = match self
            .extensions
            .iter()
            .find_map(|it| value_of(it, ALTERNATIVE_NAMES))
        {
            Some(list) => {
                let all = items(list).unwrap_or_default().into_iter();
                Vec::from_iter(all.filter(|name| name[0] == DNS_NAME).filter_map(contents))
            }
            None => {
                let sets = items(&self.subject).unwrap_or_default().into_iter();
                let pairs = sets.filter_map(items).flatten();
                pairs.filter_map(|it| value_of(it, COMMON_NAME)).collect()
            }
        };
        names
            .iter()
            .map(|it| it.escape_ascii().to_string())
            .collect()
    }

    pub fn is_for(&self, host: &str) -> bool {
        let parent = host.split_once('.').map(|(_, parent)| parent);
        self.names()
            .iter()
            .any(|name| match name.strip_prefix("*.") {
                Some(domain) => parent.is_some_and(|it| it.eq_ignore_ascii_case(domain)),
                None => name.eq_ignore_ascii_case(host),
            })
    }

    /// `None` if its signature is of a kind that cannot be checked.
    pub fn is_signed_by(&self, key: &Key) -> Option<bool> {
        let algorithm = ObjectIdentifier::from_der(items(&self.algorithm)?.first()?).ok()?;
        key.has_signed(algorithm, &self.signed_part(), &self.signature)
    }

    pub fn set_issuer(&mut self, name: &str) {
        self.issuer = distinguished(name);
    }

    pub fn set_name(&mut self, name: &str) {
        self.subject = distinguished(name);
        for extension in &mut self.extensions {
            if value_of(extension, ALTERNATIVE_NAMES).is_some() {
                let list = wrap(SEQUENCE, &[&wrap(DNS_NAME, &[name.as_bytes()])]);
                *extension = wrap(
                    SEQUENCE,
                    &[ALTERNATIVE_NAMES, &wrap(OCTET_STRING, &[&list])],
                );
            }
        }
    }

    /// The times are since 1970.
    pub fn set_validity(&mut self, times: [Duration; 2]) -> der::Result<()> {
        for (field, time) in self.validity.iter_mut().zip(times) {
            // The long form is only for years from 2050.
            *field = match UtcTime::from_unix_duration(time) {
                Ok(short) => short.to_der()?,
                Err(_) => GeneralizedTime::from_unix_duration(time)?.to_der()?,
            };
        }
        Ok(())
    }

    pub fn sign(&mut self, key: &Key) -> Result<(), rustls::Error> {
        let (algorithm, parameters) = match key {
            Key::Ecdsa(_) => (ECDSA_SHA256, &[][..]),
            Key::Rsa(_) => (RSA_SHA256, &[NULL, 0][..]),
        };
        self.algorithm = wrap(SEQUENCE, &[&wrap(OID, &[algorithm.as_bytes()]), parameters]);
        self.signature = key.sign(&self.signed_part(), false)?;
        Ok(())
    }

    pub fn to_der(&self) -> Vec<u8> {
        let signature = wrap(BIT_STRING, &[&[0], &self.signature]);
        wrap(
            SEQUENCE,
            &[&self.signed_part(), &self.algorithm, &signature],
        )
    }

    fn signed_part(&self) -> Vec<u8> {
        let extensions = match self.extensions.is_empty() {
            true => Vec::new(),
            false => wrap(EXTENSIONS, &[&wrap(SEQUENCE, &[&self.extensions.concat()])]),
        };
        let fields: [&[u8]; 8] = [
            &self.head,
            &self.algorithm,
            &self.issuer,
            &wrap(SEQUENCE, &[&self.validity.concat()]),
            &self.subject,
            &self.public_key,
            &self.unique_ids,
            &extensions,
        ];
        wrap(SEQUENCE, &fields)
    }
}

/// A distinguished name that has only a common name.
fn distinguished(name: &str) -> Vec<u8> {
    let pair = wrap(
        SEQUENCE,
        &[COMMON_NAME, &wrap(UTF8_STRING, &[name.as_bytes()])],
    );
    wrap(SEQUENCE, &[&wrap(SET, &[&pair])])
}

/// The value of an extension or of a name's attribute, if it has this identifier.
fn value_of<'a>(entry: &'a [u8], identifier: &[u8]) -> Option<&'a [u8]> {
    match items(entry)?[..] {
        [first, .., value] if first == identifier => contents(value),
        _ => None,
    }
}

fn contents(der: &[u8]) -> Option<&[u8]> {
    Some(AnyRef::from_der(der).ok()?.value())
}

/// What a sequence or a set holds. No item is empty.
fn items(der: &[u8]) -> Option<Vec<&[u8]>> {
    let mut reader = SliceReader::new(contents(der)?).ok()?;
    std::iter::from_fn(|| (!reader.is_finished()).then(|| reader.tlv_bytes().ok())).collect()
}

fn wrap(tag: u8, pieces: &[&[u8]]) -> Vec<u8> {
    let contents = pieces.concat();
    let length = contents.len().to_be_bytes();
    let digits = &length[contents.len().leading_zeros() as usize / 8..];
    match contents.len() {
        short @ ..0x80 => [&[tag, short as u8], &contents[..]].concat(),
        _ => [&[tag, 0x80 | digits.len() as u8], digits, &contents].concat(),
    }
}
