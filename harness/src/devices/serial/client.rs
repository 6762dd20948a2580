//! A unit's connection to the proxy, with its TLS ended if the service has `tls`.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::UNIX_EPOCH;

use shakedown_tls::{Call, Failure, Identity, Session};

use crate::lock;
use crate::services::server::ServerConfig;

/// How TLS begins.
const HANDSHAKE: u8 = 0x16;

/// A service's TLS, for the one port at which units reach all of its addresses.
#[derive(Clone)]
pub struct Secured {
    pub identity: Arc<Identity>,
    pub host: String,
    /// Whether one of those addresses has no TLS.
    pub takes_plain_text: bool,
}

impl Secured {
    pub fn of(config: &ServerConfig) -> Option<Self> {
        let places = config.places();
        let (identity, place) = places
            .iter()
            .find_map(|it| Some((config.tls_at(it)?, it)))?;
        Some(Self {
            identity,
            host: place.host.clone(),
            takes_plain_text: places.iter().any(|it| config.tls_at(it).is_none()),
        })
    }
}

pub struct Client<'a> {
    socket: &'a TcpStream,
    session: Option<Mutex<Session>>,
}

impl<'a> Client<'a> {
    pub fn new(socket: &'a TcpStream, secured: Option<&Secured>) -> io::Result<Self> {
        let starts_tls = || {
            let mut first = [0];
            socket.peek(&mut first).is_ok() && first == [HANDSHAKE]
        };
        let secured = secured.filter(|it| !it.takes_plain_text || starts_tls());
        let session = secured.map(|Secured { identity, host, .. }| {
            // This crosses a real network, and need not repeat.
            let seed = [0, 1, 2, 3].map(|it| RandomState::new().hash_one(it).to_le_bytes());
            let call = Call {
                host,
                date: UNIX_EPOCH.elapsed().unwrap_or_default(),
                seed: seed.as_flattened(),
                fault: None,
            };
            Session::new(identity, call).map(Mutex::new).map_err(failed)
        });
        let session = session.transpose()?;
        Ok(Self { socket, session })
    }

    /// Returns when the unit will send no more. [`failure`] tells an error of TLS from others.
    pub fn each_chunk(&self, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let Some(session) = &self.session else {
            return each_chunk(self.socket, take);
        };
        let ended = each_chunk(self.socket, |chunk| {
            let mut session = lock(session);
            let received = session.receive(chunk);
            let answered = self.flush(&mut session);
            drop(session);
            received.failure.map(failed).map_or(answered, Err)?;
            take(&received.plain)?;
            match received.is_finished {
                true => self.socket.shutdown(Shutdown::Read),
                false => Ok(()),
            }
        });
        match lock(session).hung_up() {
            Some(why) if ended.as_ref().err().and_then(failure).is_none() => Err(failed(why)),
            _ => ended,
        }
    }

    pub fn send(&self, plain: &[u8]) -> io::Result<()> {
        let Some(mut session) = self.session.as_ref().map(lock) else {
            return (&*self.socket).write_all(plain);
        };
        session.send(plain);
        self.flush(&mut session)
    }

    pub fn close(&self) {
        if let Some(mut session) = self.session.as_ref().map(lock) {
            session.close();
            _ = self.flush(&mut session);
        }
        _ = self.socket.shutdown(Shutdown::Both);
    }

    /// The lock is held meanwhile, so that records stay in order.
    fn flush(&self, session: &mut Session) -> io::Result<()> {
        (&*self.socket).write_all(&session.take_output())
    }
}

fn failed(failure: Failure) -> io::Error {
    io::Error::other(failure)
}

pub fn failure(error: &io::Error) -> Option<&Failure> {
    error.get_ref()?.downcast_ref()
}

pub fn each_chunk(
    mut from: &TcpStream,
    mut take: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffer = [0; 8192];
    loop {
        match from.read(&mut buffer)? {
            0 => return Ok(()),
            count => take(&buffer[..count])?,
        }
    }
}
