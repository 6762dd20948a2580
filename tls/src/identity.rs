//! What a server shows of itself: its certificates, or one that is wrong on purpose.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use der::DateTime;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::sign::CertifiedKey;

use crate::certificate::Certificate;
use crate::provider::key::Key;

const DAY: Duration = Duration::from_secs(24 * 3600);
const UNKNOWN_ISSUER: &str = "shakedown unknown issuer";
const WRONG_NAME: &str = "wrong-name.invalid";

/// What is wrong with the certificate that a server shows. Its key stays the same.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum CertificateFault {
    /// Nobody that the client knows has signed it.
    UnknownIssuer,
    /// It ended a day ago.
    Expired,
    /// It is for `wrong-name.invalid`.
    WrongName,
}

impl fmt::Display for CertificateFault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::UnknownIssuer => "a certificate from an unknown issuer",
            Self::Expired => "an expired certificate",
            Self::WrongName => "a certificate for another name",
        })
    }
}

/// One of the texts that an [`Identity`] is made from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum File {
    Cert,
    Key,
    Ca,
    CaKey,
}

/// A file, and what is wrong with it, in words that follow its name. They quote nothing from it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Refusal(pub File, pub &'static str);

/// A server's certificates and its private key, which `Debug` does not show.
#[derive(Clone, Debug)]
pub struct Identity {
    own: Certificate,
    /// Its own comes first.
    chain: Vec<CertificateDer<'static>>,
    key: Key,
    issuer_key: Option<Key>,
}

/// A certificate has only one private key.
impl PartialEq for Identity {
    fn eq(&self, other: &Self) -> bool {
        self.chain == other.chain && self.issuer_key.is_some() == other.issuer_key.is_some()
    }
}

impl Identity {
    /// Both are PEM.
    pub fn new(cert: &str, key: &str) -> Result<Self, Refusal> {
        let (chain, mut parsed) = certificates(cert).map_err(|why| Refusal(File::Cert, why))?;
        let key = Key::from_pem(key).map_err(|why| Refusal(File::Key, why))?;
        match parsed.iter().position(|it| key.belongs_to(&it.public_key)) {
            None => Err(Refusal(File::Key, "is not the key of the certificate")),
            Some(1..) => Err(Refusal(
                File::Cert,
                "must have the server's own certificate first",
            )),
            Some(0) => Ok(Self {
                own: parsed.swap_remove(0),
                chain,
                key,
                issuer_key: None,
            }),
        }
    }

    /// Adds the CA that has signed the certificate, which can then sign faulty ones.
    pub fn with_issuer(mut self, ca: &str, key: &str) -> Result<Self, Refusal> {
        let (_, parsed) = certificates(ca).map_err(|why| Refusal(File::Ca, why))?;
        let key = Key::from_pem(key).map_err(|why| Refusal(File::CaKey, why))?;
        let issuer = parsed.iter().find(|it| key.belongs_to(&it.public_key));
        let issuer = issuer.ok_or(Refusal(
            File::CaKey,
            "is not the key of the CA's certificate",
        ))?;
        // A client would refuse what another CA signs, whatever the fault.
        if issuer.subject != self.own.issuer || self.own.is_signed_by(&key) == Some(false) {
            return Err(Refusal(
                File::Ca,
                "is not the CA that signed the server's certificate",
            ));
        }
        // A client that trusts such a certificate takes no other, or not for the reason meant.
        if issuer.public_key == self.own.public_key {
            return Err(Refusal(
                File::Ca,
                "is the server's own certificate, and not a CA's",
            ));
        }
        self.issuer_key = Some(key);
        Ok(self)
    }

    /// All faults but an unknown issuer need [the CA](Self::with_issuer).
    pub fn can_show(&self, fault: CertificateFault) -> bool {
        fault == CertificateFault::UnknownIssuer || self.issuer_key.is_some()
    }

    /// Why a client would refuse the certificate at this time since 1970, if that can be seen.
    pub(crate) fn doubt(&self, host: &str, date: Duration) -> Option<String> {
        let now = DateTime::from_unix_duration(date).ok()?;
        let [first, last] = self.own.validity()?;
        if !(first..=last).contains(&now) {
            return Some(format!(
                "the certificate is valid from {first} to {last}, but it is {now}"
            ));
        }
        let is_name = host.parse::<std::net::IpAddr>().is_err();
        (is_name && !self.own.is_for(host)).then(|| match &self.own.names()[..] {
            [] => "the certificate names no host".to_owned(),
            names => format!("the certificate is only for {}", names.join(", ")),
        })
    }

    pub(crate) fn show(
        &self,
        fault: Option<CertificateFault>,
        date: Duration,
    ) -> Result<CertifiedKey, rustls::Error> {
        let cannot = |why: &str| rustls::Error::General(why.into());
        let issuer_key = || (self.issuer_key.as_ref()).ok_or_else(|| cannot("the CA is missing"));
        let (mut own, mut chain) = (self.own.clone(), self.chain.clone());
        match fault {
            None => {}
            Some(CertificateFault::UnknownIssuer) => {
                // The old signature stays, and now fits no key that the client has.
                own.set_issuer(UNKNOWN_ISSUER);
                chain.truncate(1);
            }
            Some(CertificateFault::Expired) => {
                let validity = [91, 1].map(|days| date.saturating_sub(DAY * days));
                (own.set_validity(validity)).map_err(|_| cannot("the date is out of range"))?;
                own.sign(issuer_key()?)?;
            }
            Some(CertificateFault::WrongName) => {
                own.set_name(WRONG_NAME);
                own.sign(issuer_key()?)?;
            }
        }
        if fault.is_some() {
            chain[0] = own.to_der().into();
        }
        Ok(CertifiedKey::new(chain, Arc::new(self.key.clone())))
    }
}

type Certificates = (Vec<CertificateDer<'static>>, Vec<Certificate>);

/// At least one.
fn certificates(pem: &str) -> Result<Certificates, &'static str> {
    let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect();
    let chain = chain.map_err(|_| "is not valid PEM")?;
    let parsed: Option<Vec<_>> = chain.iter().map(|der| Certificate::parse(der)).collect();
    match parsed.ok_or("has a certificate that is damaged")? {
        parsed if parsed.is_empty() => Err("has no certificate in PEM form"),
        parsed => Ok((chain, parsed)),
    }
}
