//! Private keys, and their signatures. ECDSA needs nothing random (RFC 6979), so a known seed does
//! not give a key away.

use std::fmt;
use std::sync::Arc;

use der::oid::ObjectIdentifier;
use p256::ecdsa::signature::Signer as _;
use p256::ecdsa::signature::hazmat::PrehashVerifier;
use p256::ecdsa::{self, DerSignature};
use p256::pkcs8::{DecodePrivateKey, DecodePublicKey};
use rsa::pkcs1::DecodeRsaPrivateKey;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::{self, PemObject};
use rustls::sign::{Signer, SigningKey};
use rustls::{Error, SignatureAlgorithm, SignatureScheme};
use sha2::{Digest, Sha256, Sha384, Sha512};

use super::random::Lent;

pub const ECDSA_SCHEMES: [SignatureScheme; 1] = [SignatureScheme::ECDSA_NISTP256_SHA256];
/// The first is for certificates and TLS 1.2, and the second for TLS 1.3.
pub const RSA_SCHEMES: [SignatureScheme; 2] = [
    SignatureScheme::RSA_PKCS1_SHA256,
    SignatureScheme::RSA_PSS_SHA256,
];

const fn oid(dotted: &str) -> ObjectIdentifier {
    ObjectIdentifier::new_unwrap(dotted)
}

pub const ECDSA_SHA256: ObjectIdentifier = oid("1.2.840.10045.4.3.2");
const ECDSA_SHA384: ObjectIdentifier = oid("1.2.840.10045.4.3.3");
const ECDSA_SHA512: ObjectIdentifier = oid("1.2.840.10045.4.3.4");
pub const RSA_SHA256: ObjectIdentifier = oid("1.2.840.113549.1.1.11");
const RSA_SHA384: ObjectIdentifier = oid("1.2.840.113549.1.1.12");
const RSA_SHA512: ObjectIdentifier = oid("1.2.840.113549.1.1.13");

#[derive(Clone)]
pub enum Key {
    Ecdsa(Arc<ecdsa::SigningKey>),
    Rsa(Arc<rsa::PrivateKey>),
}

impl Key {
    /// An error never quotes the text.
    pub fn from_pem(text: &str) -> Result<Self, &'static str> {
        if text.contains("ENCRYPTED PRIVATE KEY-----") || text.contains("Proc-Type: 4,ENCRYPTED") {
            return Err("has a key that is protected by a password");
        }
        match PrivateKeyDer::from_pem_slice(text.as_bytes()) {
            Ok(der) => Self::from_der(&der),
            Err(pem::Error::NoItemsFound) => Err("has no private key in PEM form"),
            Err(_) => Err("is not valid PEM"),
        }
    }

    pub fn from_der(der: &PrivateKeyDer) -> Result<Self, &'static str> {
        let der = der.secret_der();
        let ecdsa = p256::SecretKey::from_der(der).ok();
        let ecdsa = ecdsa.map(|key| Self::Ecdsa(Arc::new(key.into())));
        let rsa = || {
            let key = rsa::PrivateKey::from_pkcs8_der(der).ok();
            let key = key.or_else(|| rsa::PrivateKey::from_pkcs1_der(der).ok())?;
            Some(Self::Rsa(Arc::new(key)))
        };
        (ecdsa.or_else(rsa)).ok_or("has no valid ECDSA P-256 or RSA key")
    }

    /// Whether this is the private key to a certificate's public key.
    pub fn belongs_to(&self, public: &[u8]) -> bool {
        match self {
            Self::Ecdsa(key) => ecdsa::VerifyingKey::from_public_key_der(public)
                .is_ok_and(|public| public == *key.verifying_key()),
            Self::Rsa(key) => rsa::PublicKey::from_public_key_der(public)
                .is_ok_and(|public| public == *key.as_public_key()),
        }
    }

    /// `None` for an algorithm that it cannot check.
    pub fn has_signed(
        &self,
        algorithm: ObjectIdentifier,
        message: &[u8],
        signature: &[u8],
    ) -> Option<bool> {
        match algorithm {
            ECDSA_SHA256 | RSA_SHA256 => Some(self.verifies::<Sha256>(message, signature)),
            ECDSA_SHA384 | RSA_SHA384 => Some(self.verifies::<Sha384>(message, signature)),
            ECDSA_SHA512 | RSA_SHA512 => Some(self.verifies::<Sha512>(message, signature)),
            _ => None,
        }
    }

    fn verifies<D: Digest + der::oid::AssociatedOid>(
        &self,
        message: &[u8],
        signature: &[u8],
    ) -> bool {
        match self {
            Self::Ecdsa(key) => DerSignature::from_bytes(signature)
                .and_then(|it| key.verifying_key().verify_prehash(&D::digest(message), &it))
                .is_ok(),
            Self::Rsa(key) => {
                (key.as_public_key().pkcs1v15_verify::<D>(message, signature)).is_ok()
            }
        }
    }

    /// With SHA-256. RSA draws from the random source that is lent.
    pub fn sign(&self, message: &[u8], is_pss: bool) -> Result<Vec<u8>, Error> {
        let signature = match self {
            Self::Ecdsa(key) => {
                (key.try_sign(message).ok()).map(|it: DerSignature| it.as_bytes().into())
            }
            Self::Rsa(key) if is_pss => key.pss_sign_with_rng::<Sha256, _>(&mut Lent, message).ok(),
            Self::Rsa(key) => key
                .pkcs1v15_sign_with_rng::<Sha256, _>(&mut Lent, message)
                .ok(),
        };
        signature.ok_or_else(|| Error::General("the key is too short to sign with".into()))
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?} key", self.algorithm())
    }
}

impl SigningKey for Key {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn Signer>> {
        let schemes = match self {
            Self::Ecdsa(_) => &ECDSA_SCHEMES[..],
            Self::Rsa(_) => &RSA_SCHEMES,
        };
        let scheme = schemes.iter().find(|scheme| offered.contains(scheme))?;
        Some(Box::new(Chosen(self.clone(), *scheme)))
    }

    fn algorithm(&self) -> SignatureAlgorithm {
        match self {
            Self::Ecdsa(_) => SignatureAlgorithm::ECDSA,
            Self::Rsa(_) => SignatureAlgorithm::RSA,
        }
    }
}

#[derive(Debug)]
struct Chosen(Key, SignatureScheme);

impl Signer for Chosen {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        (self.0).sign(message, self.1 == SignatureScheme::RSA_PSS_SHA256)
    }

    fn scheme(&self) -> SignatureScheme {
        self.1
    }
}
