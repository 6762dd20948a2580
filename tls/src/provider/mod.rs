//! Cryptography for rustls. Its own providers draw key shares and signatures from the system's
//! random source, which no seed can replace.

mod exchange;
mod gcm;
mod hash;
pub mod key;
pub mod random;

use std::sync::{Arc, LazyLock};

use aes_gcm::{Aes128Gcm, Aes256Gcm};
use rustls::crypto::tls12::PrfUsingHmac;
use rustls::crypto::tls13::HkdfUsingHmac;
use rustls::crypto::{
    CipherSuiteCommon, CryptoProvider, KeyExchangeAlgorithm, KeyProvider, WebPkiSupportedAlgorithms,
};
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::SigningKey;
use rustls::{
    CipherSuite, Error, SignatureScheme, SupportedCipherSuite, Tls12CipherSuite, Tls13CipherSuite,
};

use gcm::Gcm;
use hash::{SHA256, SHA384};
use key::{ECDSA_SCHEMES, Key, RSA_SCHEMES};

/// How many records one key of AES-GCM may protect.
const MAX_RECORDS: u64 = 1 << 24;

macro_rules! suite {
    (common $name:ident, $hash:ident) => {
        CipherSuiteCommon {
            suite: CipherSuite::$name,
            hash_provider: &$hash,
            confidentiality_limit: MAX_RECORDS,
        }
    };
    ($name:ident, $cipher:ty, $hash:ident) => {
        SupportedCipherSuite::Tls13(&Tls13CipherSuite {
            common: suite!(common $name, $hash),
            hkdf_provider: &HkdfUsingHmac(&$hash),
            aead_alg: &Gcm::<$cipher>::NEW,
            quic: None,
        })
    };
    ($name:ident, $cipher:ty, $hash:ident, $schemes:expr) => {
        SupportedCipherSuite::Tls12(&Tls12CipherSuite {
            common: suite!(common $name, $hash),
            prf_provider: &PrfUsingHmac(&$hash),
            kx: KeyExchangeAlgorithm::ECDHE,
            sign: $schemes,
            aead_alg: &Gcm::<$cipher>::NEW,
        })
    };
}

const ECDSA: &[SignatureScheme] = &ECDSA_SCHEMES;
const RSA: &[SignatureScheme] = &RSA_SCHEMES;

#[rustfmt::skip]
static SUITES: [SupportedCipherSuite; 6] = [
    suite!(TLS13_AES_128_GCM_SHA256, Aes128Gcm, SHA256),
    suite!(TLS13_AES_256_GCM_SHA384, Aes256Gcm, SHA384),
    suite!(TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, Aes128Gcm, SHA256, ECDSA),
    suite!(TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384, Aes256Gcm, SHA384, ECDSA),
    suite!(TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, Aes128Gcm, SHA256, RSA),
    suite!(TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384, Aes256Gcm, SHA384, RSA),
];

pub static PROVIDER: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| {
    Arc::new(CryptoProvider {
        cipher_suites: SUITES.into(),
        kx_groups: vec![&exchange::Group::X25519, &exchange::Group::P256],
        // No client is asked for a certificate.
        signature_verification_algorithms: WebPkiSupportedAlgorithms {
            all: &[],
            mapping: &[],
        },
        secure_random: &random::Lent,
        key_provider: &Keys,
    })
});

#[derive(Debug)]
struct Keys;

impl KeyProvider for Keys {
    fn load_private_key(&self, der: PrivateKeyDer<'static>) -> Result<Arc<dyn SigningKey>, Error> {
        let key = Key::from_der(&der).map_err(|why| Error::General(why.into()))?;
        Ok(Arc::new(key))
    }
}
