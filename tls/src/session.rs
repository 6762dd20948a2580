//! One connection: bytes from the client go in, and plain text and answers come out.

use std::io::{Read, Write};
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::UnixTime;
use rustls::server::NoServerSessionStorage;
use rustls::sign::SingleCertAndKey;
use rustls::time_provider::TimeProvider;
use rustls::{ContentType, Error, ServerConfig, ServerConnection};

use crate::failure::{Cause, Failure};
use crate::identity::{CertificateFault, Identity};
use crate::provider::PROVIDER;
use crate::provider::random::Random;

/// The circumstances of a connection.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// The name by which the client knows the server.
    pub host: &'a str,
    /// Since 1970.
    pub date: Duration,
    pub seed: &'a [u8],
    pub fault: Option<CertificateFault>,
}

/// What the client's bytes came to.
#[derive(Debug, Default, PartialEq)]
pub struct Received {
    pub plain: Vec<u8>,
    /// The client has said that it will send no more.
    pub is_finished: bool,
    /// After this the session is of no use, though its output may have an alert.
    pub failure: Option<Failure>,
}

pub struct Session {
    connection: ServerConnection,
    random: Random,
    has_heard: bool,
    doubt: Option<String>,
}

#[derive(Debug)]
struct Clock(Duration);

impl TimeProvider for Clock {
    fn current_time(&self) -> Option<UnixTime> {
        Some(UnixTime::since_unix_epoch(self.0))
    }
}

impl Session {
    pub fn new(identity: &Identity, call: Call) -> Result<Self, Failure> {
        let mut random = Random::new(call.seed);
        let connection = random.lend(|| {
            let shown = SingleCertAndKey::from(identity.show(call.fault, call.date)?);
            let clock = Arc::new(Clock(call.date));
            let mut config = ServerConfig::builder_with_details(Arc::clone(&PROVIDER), clock)
                .with_safe_default_protocol_versions()?
                .with_no_client_auth()
                .with_cert_resolver(Arc::new(shown));
            // A resumed session would skip the certificate, and so its faults.
            config.session_storage = Arc::new(NoServerSessionStorage {});
            config.send_tls13_tickets = 0;
            ServerConnection::new(Arc::new(config))
        });
        let mut connection = connection.map_err(Cause::Tls)?;
        connection.set_buffer_limit(None);
        let doubt = match call.fault {
            Some(fault) => Some(format!("a fault gave it {fault}")),
            None => identity.doubt(call.host, call.date),
        };
        Ok(Self {
            connection,
            random,
            has_heard: false,
            doubt,
        })
    }

    pub fn is_handshaking(&self) -> bool {
        self.connection.is_handshaking()
    }

    pub fn receive(&mut self, mut bytes: &[u8]) -> Received {
        let mut received = Received::default();
        if let Some(&first) = bytes.first()
            && !std::mem::replace(&mut self.has_heard, true)
            && ContentType::from(first) != ContentType::Handshake
        {
            received.failure = Some(Cause::PlainText.into());
        }
        while !bytes.is_empty() && !received.is_finished && received.failure.is_none() {
            let has_answered = self.connection.negotiated_cipher_suite().is_some();
            let state = match self.connection.read_tls(&mut bytes) {
                Ok(_) => self.random.lend(|| self.connection.process_new_packets()),
                Err(error) => Err(Error::General(error.to_string())),
            };
            // Its error says only that no more has come yet.
            _ = self.connection.reader().read_to_end(&mut received.plain);
            match state {
                Ok(state) => received.is_finished = state.peer_has_closed(),
                // Not every client that refuses a certificate sends a valid alert.
                Err(error) if has_answered && self.is_handshaking() => {
                    received.failure = Some(self.refusal(Cause::Tls(error)));
                }
                Err(error) => received.failure = Some(Cause::Tls(error).into()),
            }
        }
        received
    }

    /// What it means that the client has closed the connection. One that never spoke has not
    /// failed.
    pub fn hung_up(&self) -> Option<Failure> {
        (self.has_heard && self.is_handshaking()).then(|| self.refusal(Cause::HungUp))
    }

    /// What is sent during the handshake waits for its end.
    pub fn send(&mut self, plain: &[u8]) {
        // The buffer has no limit, so this cannot fail.
        _ = self.connection.writer().write_all(plain);
    }

    /// Tells the client that no more will come.
    pub fn close(&mut self) {
        self.connection.send_close_notify();
    }

    /// All that there is for the client.
    pub fn take_output(&mut self) -> Vec<u8> {
        let mut output = Vec::new();
        while let Ok(1..) = self.connection.write_tls(&mut output) {}
        output
    }

    fn refusal(&self, cause: Cause) -> Failure {
        let doubt = self.doubt.clone();
        Failure { cause, doubt }
    }
}
