//! Why a session ended, in words for the author of the firmware.

use std::fmt;

use rustls::{AlertDescription, Error, PeerIncompatible};

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub(crate) cause: Cause,
    /// What is wrong with the certificate, if the firmware may have refused it.
    pub(crate) doubt: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cause {
    PlainText,
    HungUp,
    Tls(Error),
}

impl From<Cause> for Failure {
    fn from(cause: Cause) -> Self {
        Self { cause, doubt: None }
    }
}

impl std::error::Error for Failure {}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.cause {
            Cause::PlainText => write!(out, "the firmware sent plain text"),
            Cause::HungUp => write!(out, "the firmware hung up during the handshake"),
            Cause::Tls(Error::AlertReceived(alert)) => {
                write!(out, "the firmware sent the alert {alert:?}")?;
                meaning(*alert).map_or(Ok(()), |meaning| write!(out, " ({meaning})"))
            }
            Cause::Tls(Error::PeerIncompatible(why)) if let Some(need) = need(why) => {
                write!(out, "the firmware does not offer {need}")
            }
            Cause::Tls(error) => write!(out, "{error}"),
        }?;
        self.doubt.iter().try_for_each(|it| write!(out, "; {it}"))
    }
}

fn meaning(alert: AlertDescription) -> Option<&'static str> {
    use AlertDescription::*;
    Some(match alert {
        UnknownCA => "it does not trust the certificate's issuer",
        CertificateExpired => "by its clock, the certificate is not valid",
        BadCertificate | CertificateUnknown | UnsupportedCertificate => {
            "it refuses the certificate"
        }
        RecordOverflow => "a record is too long for it",
        _ => return None,
    })
}

fn need(why: &PeerIncompatible) -> Option<&'static str> {
    use PeerIncompatible::*;
    Some(match why {
        NoCipherSuitesInCommon => "a cipher suite with ECDHE and AES-GCM that suits the key",
        NoKxGroupsInCommon | NamedGroupsExtensionRequired => "X25519 or P-256",
        NoSignatureSchemesInCommon => "a signature with SHA-256 that suits the key",
        Tls12NotOffered | Tls12NotOfferedOrEnabled | SignatureAlgorithmsExtensionRequired => {
            "TLS 1.2 or 1.3"
        }
        _ => return None,
    })
}
