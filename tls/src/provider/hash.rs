//! SHA-2, and HMAC with it.

use std::marker::PhantomData;

use hmac::{EagerHash, Hmac, KeyInit, Mac};
use rustls::crypto::hash::{self, HashAlgorithm, Output};
use rustls::crypto::hmac::{self as mac, Tag};
use sha2::{Digest, Sha256, Sha384};

pub static SHA256: Sha<Sha256> = Sha(HashAlgorithm::SHA256, PhantomData);
pub static SHA384: Sha<Sha384> = Sha(HashAlgorithm::SHA384, PhantomData);

pub struct Sha<D>(HashAlgorithm, PhantomData<D>);

/// A hash or an HMAC that is under way.
struct Running<T>(T);

impl<D: Digest + Clone + Send + Sync + 'static> hash::Hash for Sha<D> {
    fn start(&self) -> Box<dyn hash::Context> {
        Box::new(Running(D::new()))
    }

    fn hash(&self, data: &[u8]) -> Output {
        Output::new(&D::digest(data))
    }

    fn output_len(&self) -> usize {
        <D as Digest>::output_size()
    }

    fn algorithm(&self) -> HashAlgorithm {
        self.0
    }
}

impl<D: Digest + Clone + Send + Sync + 'static> hash::Context for Running<D> {
    fn fork_finish(&self) -> Output {
        self.fork().finish()
    }

    fn fork(&self) -> Box<dyn hash::Context> {
        Box::new(Self(self.0.clone()))
    }

    fn finish(self: Box<Self>) -> Output {
        Output::new(&self.0.finalize())
    }

    fn update(&mut self, data: &[u8]) {
        self.0.update(data);
    }
}

impl<D: EagerHash<Core: Send + Sync> + Send + Sync + 'static> mac::Hmac for Sha<D> {
    fn with_key(&self, key: &[u8]) -> Box<dyn mac::Key> {
        let keyed = Hmac::<D>::new_from_slice(key).expect("HMAC takes keys of any length");
        Box::new(Running(keyed))
    }

    fn hash_output_len(&self) -> usize {
        <D as Digest>::output_size()
    }
}

impl<M: Mac + Clone + Send + Sync> mac::Key for Running<M> {
    fn sign_concat(&self, first: &[u8], middle: &[&[u8]], last: &[u8]) -> Tag {
        let pieces = [&[first], middle, &[last]].concat();
        let mac = pieces.iter().fold(self.0.clone(), M::chain_update);
        Tag::new(&mac.finalize().into_bytes())
    }

    fn tag_len(&self) -> usize {
        M::output_size()
    }
}
