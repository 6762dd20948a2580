//! GDB on a TCP port of the loopback interface.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::{Heard, Line, PATIENCE};
use crate::diagnostics::{Outcome, Problem, Stop, cause, is_not_ready};
use crate::host::socket;

/// A client that takes nothing for this long is dropped.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Port(Arc<TcpListener>);

impl Port {
    /// With 0, the system chooses.
    pub fn open(number: u16) -> Result<(Self, SocketAddr), String> {
        let cannot = |error| format!("cannot listen for GDB on port {number}: {}", cause(&error));
        let (listener, address) = socket::listen(number).map_err(cannot)?;
        listener.set_nonblocking(true).map_err(cannot)?;
        Ok((Self(Arc::new(listener)), address))
    }

    /// The port that a flag has `asked` for, or else the project's. It `says` what has come of it.
    pub fn for_run(
        asked: Option<u16>,
        of_project: Option<u16>,
        says: impl FnOnce(&str),
    ) -> Outcome<Option<Self>> {
        let Some(number) = asked.or(of_project) else {
            return Ok(None);
        };
        match (Self::open(number), asked) {
            (Ok((port, address)), asked) => {
                let verb = asked.map_or("listening", |_| "waiting");
                says(&format!("{verb} for GDB: target remote {address}"));
                Ok(Some(port))
            }
            (Err(message), Some(_)) => Err(Stop::Environment(Problem::new(message))),
            // An editor may well have the project's port, and nobody here asked for a debugger.
            (Err(message), None) => {
                says(&format!("warning: {message}"));
                Ok(None)
            }
        }
    }

    pub fn line(&self) -> Box<dyn Line> {
        Box::new(Socket {
            port: self.clone(),
            client: None,
        })
    }
}

/// One client at a time; the next waits its turn.
struct Socket {
    port: Port,
    client: Option<TcpStream>,
}

impl Socket {
    fn accept(&self) -> io::Result<TcpStream> {
        let (client, _) = self.port.0.accept()?;
        client.set_nodelay(true)?;
        client.set_read_timeout(Some(PATIENCE))?;
        client.set_write_timeout(Some(WRITE_TIMEOUT))?;
        Ok(client)
    }
}

impl Line for Socket {
    fn listen(&mut self, waits: bool) -> Heard {
        self.client = self.client.take().or_else(|| self.accept().ok());
        let Some(client) = &mut self.client else {
            thread::sleep(if waits { PATIENCE } else { Duration::ZERO });
            return Heard::Nothing;
        };
        let mut bytes = [0; 4096];
        let read = client
            .set_nonblocking(!waits)
            .and_then(|()| client.read(&mut bytes));
        match read {
            Ok(count @ 1..) => Heard::Bytes(bytes[..count].to_vec()),
            Err(error) if is_not_ready(&error) => Heard::Nothing,
            _ => Heard::Gone,
        }
    }

    fn send(&mut self, bytes: &[u8]) {
        if let Some(client) = &mut self.client
            && client
                .set_nonblocking(false)
                .and_then(|()| client.write_all(bytes))
                .is_err()
        {
            // The next read then finds it gone.
            _ = client.shutdown(std::net::Shutdown::Both);
        }
    }

    fn hang_up(&mut self) {
        // Closing with GDB's last acknowledgement unread would reset the connection under it.
        if self.client.is_some() {
            self.listen(true);
        }
        self.client = None;
    }
}
