//! Key exchange with X25519 and P-256.

use p256::elliptic_curve::sec1::ToSec1Point;
use rustls::crypto::{ActiveKeyExchange, SharedSecret, SupportedKxGroup};
use rustls::{Error, NamedGroup, PeerMisbehaved};
use x25519_dalek::{X25519_BASEPOINT_BYTES, x25519};

use super::random::Lent;

#[derive(Debug)]
pub enum Group {
    X25519,
    P256,
}

enum Secret {
    X25519([u8; 32]),
    P256(p256::SecretKey),
}

struct Share {
    group: NamedGroup,
    secret: Secret,
    public: Vec<u8>,
}

impl SupportedKxGroup for Group {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, Error> {
        let bytes: [u8; 32] = Lent::bytes()?;
        let (public, secret) = match self {
            Self::X25519 => {
                let public = x25519(bytes, X25519_BASEPOINT_BYTES);
                (public.into(), Secret::X25519(bytes))
            }
            Self::P256 => {
                // One draw in four billion is too large.
                let Ok(secret) = p256::SecretKey::from_slice(&bytes) else {
                    return self.start();
                };
                let public = secret.public_key().to_sec1_point(false);
                (public.as_bytes().into(), Secret::P256(secret))
            }
        };
        Ok(Box::new(Share {
            group: self.name(),
            secret,
            public,
        }))
    }

    fn name(&self) -> NamedGroup {
        match self {
            Self::X25519 => NamedGroup::X25519,
            Self::P256 => NamedGroup::secp256r1,
        }
    }
}

impl ActiveKeyExchange for Share {
    fn complete(self: Box<Self>, peer: &[u8]) -> Result<SharedSecret, Error> {
        let shared: Option<[u8; 32]> = match self.secret {
            Secret::X25519(secret) => (peer.try_into().ok())
                .map(|peer| x25519(secret, peer))
                .filter(|shared| *shared != [0; 32]),
            Secret::P256(secret) => p256::PublicKey::from_sec1_bytes(peer).ok().map(|peer| {
                let shared =
                    p256::ecdh::diffie_hellman(secret.to_nonzero_scalar(), peer.as_affine());
                (*shared.raw_secret_bytes()).into()
            }),
        };
        Ok(shared.ok_or(PeerMisbehaved::InvalidKeyShare)?[..].into())
    }

    fn pub_key(&self) -> &[u8] {
        &self.public
    }

    fn group(&self) -> NamedGroup {
        self.group
    }
}
