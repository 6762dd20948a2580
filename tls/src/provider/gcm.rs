//! Records that AES-GCM protects: RFC 5288 for TLS 1.2, and section 5.2 of RFC 8446 for TLS 1.3.

use std::marker::PhantomData;

use aes_gcm::aead::consts::{U12, U16};
use aes_gcm::{AeadInOut, KeyInit};
use rustls::crypto::cipher::{
    AeadKey, InboundOpaqueMessage, InboundPlainMessage, Iv, KeyBlockShape, MessageDecrypter,
    MessageEncrypter, NONCE_LEN, Nonce, OutboundOpaqueMessage, OutboundPlainMessage,
    PrefixedPayload, Tls12AeadAlgorithm, Tls13AeadAlgorithm, UnsupportedOperationError,
    make_tls12_aad, make_tls13_aad,
};
use rustls::{ConnectionTrafficSecrets, ContentType, Error, ProtocolVersion};

const TAG: usize = 16;
/// In TLS 1.2 a record carries all of its nonce but this many bytes.
const SALT: usize = 4;
const EXPLICIT: usize = NONCE_LEN - SALT;
const MAX_PLAIN: usize = 1 << 14;

pub trait Cipher:
    AeadInOut<NonceSize = U12, TagSize = U16> + KeyInit + Send + Sync + 'static
{
}
impl<C: AeadInOut<NonceSize = U12, TagSize = U16> + KeyInit + Send + Sync + 'static> Cipher for C {}

pub struct Gcm<C>(PhantomData<C>);

impl<C> Gcm<C> {
    pub const NEW: Self = Self(PhantomData);
}

struct Keyed<C> {
    cipher: C,
    iv: Iv,
}

struct Tls12<C>(Keyed<C>);
struct Tls13<C>(Keyed<C>);

impl<C: Cipher> Keyed<C> {
    fn new(key: &AeadKey, iv: Iv) -> Self {
        let cipher = C::new_from_slice(key.as_ref()).expect("rustls asks for the key's length");
        Self { cipher, iv }
    }

    /// Encrypts what follows `start`, and appends the tag.
    fn seal(
        &self,
        nonce: Nonce,
        aad: &[u8],
        record: &mut PrefixedPayload,
        start: usize,
    ) -> Result<(), Error> {
        let text = &mut record.as_mut()[start..];
        let tag = (self.cipher).encrypt_inout_detached(&nonce.0.into(), aad, text.into());
        record.extend_from_slice(&tag.map_err(|_| Error::EncryptError)?);
        Ok(())
    }

    /// Decrypts in place, and gives the length without the tag.
    fn open(&self, nonce: Nonce, aad: &[u8], sealed: &mut [u8]) -> Result<usize, Error> {
        let (text, tag) = (sealed.split_last_chunk_mut::<TAG>()).ok_or(Error::DecryptError)?;
        let (length, tag) = (text.len(), (*tag).into());
        let opened = (self.cipher).decrypt_inout_detached(&nonce.0.into(), aad, text.into(), &tag);
        opened.map(|()| length).map_err(|_| Error::DecryptError)
    }
}

impl<C: Cipher> Tls12AeadAlgorithm for Gcm<C> {
    fn encrypter(&self, key: AeadKey, salt: &[u8], explicit: &[u8]) -> Box<dyn MessageEncrypter> {
        Box::new(Tls12::<C>(Keyed::new(
            &key,
            Iv::copy(&[salt, explicit].concat()),
        )))
    }

    fn decrypter(&self, key: AeadKey, salt: &[u8]) -> Box<dyn MessageDecrypter> {
        Box::new(Tls12::<C>(Keyed::new(
            &key,
            Iv::copy(&[salt, &[0; EXPLICIT]].concat()),
        )))
    }

    fn key_block_shape(&self) -> KeyBlockShape {
        KeyBlockShape {
            enc_key_len: C::key_size(),
            fixed_iv_len: SALT,
            explicit_nonce_len: EXPLICIT,
        }
    }

    fn extract_keys(
        &self,
        _: AeadKey,
        _: &[u8],
        _: &[u8],
    ) -> Result<ConnectionTrafficSecrets, UnsupportedOperationError> {
        Err(UnsupportedOperationError)
    }
}

impl<C: Cipher> MessageEncrypter for Tls12<C> {
    fn encrypt(
        &mut self,
        plain: OutboundPlainMessage,
        sequence: u64,
    ) -> Result<OutboundOpaqueMessage, Error> {
        let length = plain.payload.len();
        let nonce = Nonce::new(&self.0.iv, sequence);
        let mut record = PrefixedPayload::with_capacity(self.encrypted_payload_len(length));
        record.extend_from_slice(&nonce.0[SALT..]);
        record.extend_from_chunks(&plain.payload);
        let aad = make_tls12_aad(sequence, plain.typ, plain.version, length);
        self.0.seal(nonce, &aad, &mut record, EXPLICIT)?;
        Ok(OutboundOpaqueMessage::new(plain.typ, plain.version, record))
    }

    fn encrypted_payload_len(&self, plain: usize) -> usize {
        EXPLICIT + plain + TAG
    }
}

impl<C: Cipher> MessageDecrypter for Tls12<C> {
    fn decrypt<'a>(
        &mut self,
        mut record: InboundOpaqueMessage<'a>,
        sequence: u64,
    ) -> Result<InboundPlainMessage<'a>, Error> {
        let length = record.payload.len().checked_sub(EXPLICIT + TAG);
        let length = length.ok_or(Error::DecryptError)?;
        if length > MAX_PLAIN {
            return Err(Error::PeerSentOversizedRecord);
        }
        let aad = make_tls12_aad(sequence, record.typ, record.version, length);
        let (explicit, sealed) = record.payload.split_at_mut(EXPLICIT);
        let mut nonce = Nonce::new(&self.0.iv, 0);
        nonce.0[SALT..].copy_from_slice(explicit);
        self.0.open(nonce, &aad, sealed)?;
        Ok(record.into_plain_message_range(EXPLICIT..EXPLICIT + length))
    }
}

impl<C: Cipher> Tls13AeadAlgorithm for Gcm<C> {
    fn encrypter(&self, key: AeadKey, iv: Iv) -> Box<dyn MessageEncrypter> {
        Box::new(Tls13::<C>(Keyed::new(&key, iv)))
    }

    fn decrypter(&self, key: AeadKey, iv: Iv) -> Box<dyn MessageDecrypter> {
        Box::new(Tls13::<C>(Keyed::new(&key, iv)))
    }

    fn key_len(&self) -> usize {
        C::key_size()
    }

    fn extract_keys(
        &self,
        _: AeadKey,
        _: Iv,
    ) -> Result<ConnectionTrafficSecrets, UnsupportedOperationError> {
        Err(UnsupportedOperationError)
    }
}

impl<C: Cipher> MessageEncrypter for Tls13<C> {
    fn encrypt(
        &mut self,
        plain: OutboundPlainMessage,
        sequence: u64,
    ) -> Result<OutboundOpaqueMessage, Error> {
        let length = self.encrypted_payload_len(plain.payload.len());
        let mut record = PrefixedPayload::with_capacity(length);
        record.extend_from_chunks(&plain.payload);
        record.extend_from_slice(&[plain.typ.into()]);
        let nonce = Nonce::new(&self.0.iv, sequence);
        self.0
            .seal(nonce, &make_tls13_aad(length), &mut record, 0)?;
        // On the outside, every record is data of TLS 1.2.
        let (kind, version) = (ContentType::ApplicationData, ProtocolVersion::TLSv1_2);
        Ok(OutboundOpaqueMessage::new(kind, version, record))
    }

    fn encrypted_payload_len(&self, plain: usize) -> usize {
        plain + 1 + TAG
    }
}

impl<C: Cipher> MessageDecrypter for Tls13<C> {
    fn decrypt<'a>(
        &mut self,
        mut record: InboundOpaqueMessage<'a>,
        sequence: u64,
    ) -> Result<InboundPlainMessage<'a>, Error> {
        let (nonce, aad) = (
            Nonce::new(&self.0.iv, sequence),
            make_tls13_aad(record.payload.len()),
        );
        let length = self.0.open(nonce, &aad, &mut record.payload)?;
        record.payload.truncate(length);
        record.into_tls13_unpadded_message()
    }
}
