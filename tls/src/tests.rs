//! Sessions with rustls as the client. `tests/openssl.rs` has a client that shares no code with us.

use std::io::{Read, Write};
use std::sync::Arc;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::version::{TLS12, TLS13};
use rustls::{
    CertificateError, ClientConfig, ClientConnection, DigitallySignedStruct, Error,
    SignatureScheme, SupportedProtocolVersion,
};

use crate::certificate::Certificate;
use crate::provider::PROVIDER;
use crate::provider::key::{ECDSA_SCHEMES, Key, RSA_SCHEMES};
use crate::provider::random::Random;
use crate::{Call, CertificateFault, File, Identity, Received, Refusal, Session};

/// Each has a certificate and its key. The two CAs have the same name.
const ECDSA: &str = include_str!("../tests/certs/ecdsa.pem");
const ECDSA_CA: &str = include_str!("../tests/certs/ecdsa-ca.pem");
const RSA: &str = include_str!("../tests/certs/rsa.pem");
const RSA_CA: &str = include_str!("../tests/certs/rsa-ca.pem");

const CALL: Call = Call {
    host: "api.acme.test",
    // 2026-01-01
    date: Duration::from_secs(1_767_225_600),
    seed: b"1",
    fault: None,
};

fn identity(own: &str, ca: &str) -> Identity {
    Identity::new(own, own)
        .unwrap()
        .with_issuer(ca, ca)
        .unwrap()
}

fn der(pem: &str) -> Vec<u8> {
    CertificateDer::from_pem_slice(pem.as_bytes())
        .unwrap()
        .to_vec()
}

/// Gives the same verdict on any certificate.
#[derive(Debug)]
struct Verdict(Option<CertificateError>);

impl ServerCertVerifier for Verdict {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        (self.0.clone()).map_or(Ok(ServerCertVerified::assertion()), |it| Err(it.into()))
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        [&ECDSA_SCHEMES[..], &RSA_SCHEMES].concat()
    }
}

struct Pair {
    client: ClientConnection,
    random: Random,
    server: Session,
    /// All that the server has sent.
    output: Vec<u8>,
    /// What the client has read.
    plain: Vec<u8>,
}

impl Pair {
    fn new(
        identity: &Identity,
        call: Call,
        version: &'static SupportedProtocolVersion,
        verdict: Option<CertificateError>,
    ) -> Self {
        let config = ClientConfig::builder_with_provider(Arc::<CryptoProvider>::clone(&PROVIDER))
            .with_protocol_versions(&[version])
            .unwrap()
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(Verdict(verdict)))
            .with_no_client_auth();
        let mut random = Random::new(b"client");
        let name = "api.acme.test".try_into().unwrap();
        let mut client = random
            .lend(|| ClientConnection::new(Arc::new(config), name))
            .unwrap();
        client.set_buffer_limit(None);
        let server = Session::new(identity, call).unwrap();
        let (output, plain) = Default::default();
        Self {
            client,
            random,
            server,
            output,
            plain,
        }
    }

    fn client_output(&mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        while self.client.write_tls(&mut bytes).unwrap() > 0 {}
        bytes
    }

    /// Carries bytes both ways until all is said, to the server in pieces of this size.
    fn talk(&mut self, size: usize) -> Received {
        let mut all = Received::default();
        loop {
            let request = self.client_output();
            for piece in request.chunks(size) {
                let received = self.server.receive(piece);
                all.plain.extend(received.plain);
                all.is_finished |= received.is_finished;
                all.failure = all.failure.or(received.failure);
            }
            let answer = self.server.take_output();
            if request.is_empty() && answer.is_empty() {
                return all;
            }
            self.output.extend(&answer);
            let mut rest = &answer[..];
            while let Ok(1..) = self.client.read_tls(&mut rest) {
                _ = self.random.lend(|| self.client.process_new_packets());
                _ = self.client.reader().read_to_end(&mut self.plain);
                if rest.is_empty() {
                    break;
                }
            }
        }
    }
}

#[test]
fn the_seed_alone_decides_the_bytes() {
    for (own, ca) in [(ECDSA, ECDSA_CA), (RSA, RSA_CA)] {
        for version in [&TLS12, &TLS13] {
            let identity = identity(own, ca);
            let output = |seed: &[u8], size| {
                let mut pair = Pair::new(&identity, Call { seed, ..CALL }, version, None);
                pair.server.send(b"early");
                pair.client.writer().write_all(b"ping").unwrap();
                assert_eq!(pair.talk(size).plain, b"ping");
                assert_eq!(pair.plain, b"early");
                pair.output
            };
            let first = output(b"1", 1460);
            assert!(first == output(b"1", 1) && first != output(b"2", 1460));
        }
    }
}

#[test]
fn long_messages_pass_both_ways_and_both_ends_close() {
    let message = Vec::from_iter((0..100_000_u32).map(|it| (it % 251) as u8));
    for version in [&TLS12, &TLS13] {
        let mut pair = Pair::new(&identity(ECDSA, ECDSA_CA), CALL, version, None);
        pair.talk(1460);
        pair.client.writer().write_all(&message).unwrap();
        pair.client.send_close_notify();
        pair.server.send(&message);
        pair.server.close();
        let received = pair.talk(usize::MAX);
        assert!(received.plain == message && pair.plain == message);
        assert!(received.is_finished && received.failure.is_none());
        assert_eq!(pair.client.reader().read(&mut [0]).unwrap(), 0);
        assert_eq!(pair.server.hung_up(), None);
    }
}

#[test]
fn a_refusal_is_explained_by_what_is_wrong_with_the_certificate() {
    let identity = identity(ECDSA, ECDSA_CA);
    let alert =
        "the firmware sent the alert UnknownCA (it does not trust the certificate's issuer)";
    let (date, fault) = (Duration::ZERO, Some(CertificateFault::Expired));
    let dates = "2025-01-01T00:00:00Z to 2045-01-01T00:00:00Z, but it is 1970-01-01T00:00:00Z";
    let names = "; the certificate is only for api.acme.test, *.eu.acme.test";
    for (call, doubt) in [
        (CALL, ""),
        (
            Call {
                host: "Broker.EU.acme.test",
                ..CALL
            },
            "",
        ),
        (
            Call {
                host: "a.b.eu.acme.test",
                ..CALL
            },
            names,
        ),
        (
            Call { date, ..CALL },
            &format!("; the certificate is valid from {dates}"),
        ),
        (
            Call { fault, ..CALL },
            "; a fault gave it an expired certificate",
        ),
    ] {
        for version in [&TLS12, &TLS13] {
            let mut pair = Pair::new(
                &identity,
                call,
                version,
                Some(CertificateError::UnknownIssuer),
            );
            assert_eq!(
                pair.talk(1460).failure.unwrap().to_string(),
                [alert, doubt].concat()
            );
        }
    }
}

#[test]
fn plain_text_and_hanging_up_are_failures_but_silence_is_not() {
    let mut pair = Pair::new(&identity(ECDSA, ECDSA_CA), CALL, &TLS13, None);
    assert_eq!(pair.server.hung_up(), None);
    let hello = pair.client_output();
    assert_eq!(pair.server.receive(&hello), Received::default());
    let failure = pair.server.hung_up().unwrap();
    assert_eq!(
        failure.to_string(),
        "the firmware hung up during the handshake"
    );

    let mut server = Session::new(&identity(ECDSA, ECDSA_CA), CALL).unwrap();
    let received = server.receive(b"GET / HTTP/1.1\r\n\r\n");
    assert_eq!(
        received.failure.unwrap().to_string(),
        "the firmware sent plain text"
    );
    assert!(received.plain.is_empty());
}

#[test]
fn each_fault_spoils_one_thing() {
    use CertificateFault::*;
    for (own, ca) in [(ECDSA, ECDSA_CA), (RSA, RSA_CA)] {
        let judge = |fault| {
            let mut pair = Pair::new(&identity(own, ca), Call { fault, ..CALL }, &TLS13, None);
            pair.talk(1460);
            let shown = Certificate::parse(&pair.client.peer_certificates().unwrap()[0]).unwrap();
            let [first, last] = shown.validity().unwrap().map(|it| it.unix_duration());
            [
                shown.is_signed_by(&Key::from_pem(ca).unwrap()).unwrap(),
                (first..=last).contains(&CALL.date),
                shown.is_for(CALL.host),
            ]
        };
        assert_eq!(judge(None), [true, true, true]);
        assert_eq!(judge(Some(UnknownIssuer)), [false, true, true]);
        assert_eq!(judge(Some(Expired)), [true, false, true]);
        assert_eq!(judge(Some(WrongName)), [true, true, false]);
        let alone = Identity::new(own, own).unwrap();
        assert_eq!(
            [UnknownIssuer, Expired, WrongName].map(|it| alone.can_show(it)),
            [true, false, false]
        );
    }
}

#[test]
fn files_that_do_not_belong_together_are_refused() {
    let cert_only = &ECDSA[..ECDSA.find("-----BEGIN PRIVATE").unwrap()];
    let locked = ECDSA.replace("PRIVATE", "ENCRYPTED PRIVATE");
    let (cut, reversed) = (&ECDSA[..ECDSA.len() - 30], [ECDSA_CA, ECDSA].concat());
    for ([cert, key, ca, ca_key], file, why) in [
        (["", ECDSA, "", ""], File::Cert, "no certificate"),
        ([&reversed, ECDSA, "", ""], File::Cert, "first"),
        ([ECDSA, cert_only, "", ""], File::Key, "no private key"),
        ([ECDSA, &locked, "", ""], File::Key, "password"),
        ([ECDSA, cut, "", ""], File::Key, "not valid PEM"),
        ([ECDSA, RSA, "", ""], File::Key, "not the key"),
        ([ECDSA, ECDSA_CA, "", ""], File::Key, "not the key"),
        ([RSA, RSA_CA, "", ""], File::Key, "not the key"),
        ([ECDSA, ECDSA, ECDSA_CA, ECDSA], File::CaKey, "not the key"),
        ([ECDSA, ECDSA, RSA_CA, RSA_CA], File::Ca, "not the CA"),
        (
            [RSA_CA, RSA_CA, RSA_CA, RSA_CA],
            File::Ca,
            "own certificate",
        ),
    ] {
        let identity = Identity::new(cert, key).and_then(|it| it.with_issuer(ca, ca_key));
        let Refusal(blamed, said) = identity.unwrap_err();
        assert!(
            blamed == file && said.contains(why),
            "{why}: {blamed:?} {said}"
        );
    }
}

#[test]
fn line_ends_do_not_matter() {
    let windows = |pem: &str| pem.replace('\n', "\r\n");
    assert_eq!(
        identity(&windows(RSA), &windows(RSA_CA)),
        identity(RSA, RSA_CA)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_certificate_is_refused_or_can_be_written_again(at: prop::sample::Index, byte: u8) {
        let mut der = der(ECDSA);
        prop_assert_eq!(Certificate::parse(&der).unwrap().to_der(), &der[..]);
        *at.get_mut(&mut der) = byte;
        if let Some(mut certificate) = Certificate::parse(&der) {
            let _ = (certificate.validity(), certificate.names());
            certificate.set_name("other.test");
            prop_assert_eq!(Certificate::parse(&certificate.to_der()), Some(certificate));
        }
    }

    #[test]
    fn a_damaged_record_gives_no_plain_text(is_13: bool, at: prop::sample::Index, flip in 1..=255_u8) {
        let identity = Identity::new(ECDSA, ECDSA).unwrap();
        let mut pair = Pair::new(&identity, CALL, if is_13 { &TLS13 } else { &TLS12 }, None);
        pair.talk(1460);
        pair.client.writer().write_all(b"secret").unwrap();
        let mut record = pair.client_output();
        // After its head, of which TLS 1.3 leaves a part unchecked.
        *at.get_mut(&mut record[5..]) ^= flip;
        let received = pair.server.receive(&record);
        prop_assert!(received.plain.is_empty() && received.failure.is_some());
    }
}
