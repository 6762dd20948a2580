//! A socket that never blocks, and never holds a packet back.

use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;

use mio::net::TcpStream;
use mio::{Interest, Registry};

use super::pumped::TOKEN;
use crate::host::system;

/// One peer that never pauses must not keep the others waiting.
const MAX_READS: usize = 256;

pub struct Wire {
    socket: TcpStream,
    /// The same, for an option that only the standard library has.
    plain: std::net::TcpStream,
    /// Whether nothing more will come.
    pub is_closed: bool,
}

impl Wire {
    pub fn new(plain: std::net::TcpStream, registry: &Registry) -> io::Result<Self> {
        plain.set_nodelay(true)?;
        plain.set_nonblocking(true)?;
        let mut socket = TcpStream::from_std(plain.try_clone()?);
        registry.register(&mut socket, TOKEN, Interest::READABLE | Interest::WRITABLE)?;
        let is_closed = false;
        Ok(Self {
            socket,
            plain,
            is_closed,
        })
    }

    /// From now on it does not wake the thread.
    pub fn leave(&mut self, registry: &Registry) {
        _ = registry.deregister(&mut self.socket);
    }

    /// Hands on what has come. Tells whether anything has, or the end.
    pub fn read(&mut self, registry: &Registry, mut take: impl FnMut(&[u8])) -> bool {
        let mut buffer = [0; 16 << 10];
        for reads in 0..MAX_READS {
            match self.socket.read(&mut buffer) {
                Ok(count @ 1..) => {
                    system::acknowledge_at_once(&self.plain);
                    take(&buffer[..count]);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => return reads > 0,
                _ => return !std::mem::replace(&mut self.is_closed, true),
            }
        }
        // Readiness is told only once, unless it is asked for again.
        _ = registry.reregister(
            &mut self.socket,
            TOKEN,
            Interest::READABLE | Interest::WRITABLE,
        );
        true
    }

    /// Tells how many bytes are gone. A broken connection takes all: reading finds its end.
    pub fn write(&mut self, bytes: &[u8]) -> usize {
        while !bytes.is_empty() {
            match self.socket.write(bytes).map_err(|error| error.kind()) {
                Ok(count) => return count,
                Err(ErrorKind::Interrupted) => {}
                Err(ErrorKind::WouldBlock) => return 0,
                Err(_) => break,
            }
        }
        bytes.len()
    }
}

/// A program that another thread is just starting has a copy of every socket, and would keep it open.
impl Drop for Wire {
    fn drop(&mut self) {
        _ = self.plain.shutdown(Shutdown::Both);
    }
}
