//! The built-in broker, on a port of loopback.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::thread;
use std::time::{Duration, Instant};

use mio::net::TcpListener;
use mio::{Interest, Registry};
use shakedown_mqtt::broker::{Broker, Id, Note};

use super::pumped::{Pumped, Sockets, TOKEN};
use super::wire::Wire;
use crate::diagnostics::secrets::Secrets;
use crate::services::InProcess;

/// Beyond this, its output is cut off.
const MAX_OUTPUT_BYTES: usize = 16 << 20;
const TIME_TO_FREE_PORT: Duration = Duration::from_secs(2);

/// To drop it is like a crash: all that it has kept is gone, and no will is published.
pub struct BuiltinBroker(Pumped<State>);

struct State {
    broker: Broker,
    registry: Registry,
    listener: TcpListener,
    peers: BTreeMap<Id, Peer>,
    /// A board's connection that was not yet there to accept, or that leads elsewhere.
    awaited: Option<SocketAddr>,
    output: File,
    output_bytes: usize,
    secrets: Secrets,
    /// Since the last pump.
    has_moved: bool,
}

struct Peer {
    wire: Wire,
    /// Until it has spoken. Connections to different ports can come from the same address.
    address: Option<SocketAddr>,
    /// Only a pump reads it, which knows the virtual time at which its bytes were sent.
    is_board: bool,
}

impl BuiltinBroker {
    /// It learns the clients' passwords as `secrets`.
    pub fn start(
        address: SocketAddr,
        output: File,
        secrets: Secrets,
        now: Duration,
    ) -> io::Result<Self> {
        let (mut listener, mut broker) = (listen(address)?, Broker::default());
        broker.advance(now);
        let state = |registry: Registry| {
            registry.register(&mut listener, TOKEN, Interest::READABLE)?;
            Ok(State {
                broker,
                registry,
                listener,
                peers: BTreeMap::new(),
                awaited: None,
                output,
                output_bytes: 0,
                secrets,
                has_moved: false,
            })
        };
        Pumped::start("mqtt-broker", state).map(Self)
    }
}

/// A program that another thread is just starting has a copy of the port's last listener.
fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let began = Instant::now();
    loop {
        match TcpListener::bind(address) {
            Err(_) if began.elapsed() < TIME_TO_FREE_PORT => {
                thread::sleep(Duration::from_millis(2))
            }
            bound => return bound,
        }
    }
}

impl InProcess for BuiltinBroker {
    fn pump(&self, now: Duration) -> bool {
        let state = &mut *self.0.lock();
        state.broker.advance(now);
        state.turn(true);
        state.awaited.take_if(|_| !state.has_moved);
        std::mem::take(&mut state.has_moved)
    }

    fn next_timer(&self) -> Option<Duration> {
        self.0.lock().broker.next_timer()
    }

    fn board_connects(&self, from: SocketAddr) {
        let state = &mut *self.0.lock();
        state.awaited = Some(from);
        state.accept();
    }
}

impl Sockets for State {
    fn serve(&mut self) {
        self.turn(false);
    }
}

impl State {
    fn turn(&mut self, reads_boards: bool) {
        self.accept();
        for (&id, peer) in self
            .peers
            .iter_mut()
            .filter(|(_, it)| reads_boards || !it.is_board)
        {
            if (peer.wire).read(&self.registry, |bytes| self.broker.receive(id, bytes)) {
                (peer.address, self.has_moved) = (None, true);
            }
            if peer.wire.is_closed {
                self.broker.close(id);
            }
        }
        // Before a client has its answer, and may print its password.
        self.take_notes();
        self.peers.retain(|&id, peer| {
            while let count @ 1.. = peer.wire.write(self.broker.output(id)) {
                self.broker.written(id, count);
                self.has_moved = true;
            }
            let has_ended = self.broker.has_ended(id);
            if has_ended {
                self.broker.close(id);
                self.has_moved = true;
            }
            !has_ended
        });
    }

    fn accept(&mut self) {
        while let Ok((socket, address)) = self.listener.accept() {
            self.has_moved = true;
            if let Ok(wire) = Wire::new(socket.into(), &self.registry)
                && let Some(id) = self.broker.open()
            {
                let (address, is_board) = (Some(address), false);
                self.peers.insert(
                    id,
                    Peer {
                        wire,
                        address,
                        is_board,
                    },
                );
            }
        }
        if self.awaited.is_some()
            && let Some((id, peer)) = self
                .peers
                .iter_mut()
                .rfind(|(_, it)| it.address == self.awaited)
        {
            (peer.is_board, self.awaited) = (true, None);
            peer.wire.leave(&self.registry);
            self.broker.enforce_keep_alive(*id);
        }
    }

    fn take_notes(&mut self) {
        for note in self.broker.take_notes() {
            match note {
                Note::Password(password) => self.secrets.add(&String::from_utf8_lossy(&password)),
                Note::Log(line) if self.output_bytes < MAX_OUTPUT_BYTES => {
                    self.output_bytes += line.len();
                    _ = self.output.write_all((line + "\n").as_bytes());
                }
                Note::Log(_) => {}
            }
        }
    }
}
