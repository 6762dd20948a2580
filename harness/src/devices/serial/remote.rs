//! The client's end of RFC 2217: a port on another machine.

use std::io;
use std::net::TcpStream;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::devices::rfc2217::{Connection, Item, command, control};
use crate::host::{Cancel, socket};

pub const SCHEME: &str = "rfc2217://";
/// esptool's server takes up to 4 s to be done with its last client.
const PATIENCE: Duration = Duration::from_secs(10);
const CANCEL_POLL: Duration = Duration::from_millis(20);
const MAX_BACKLOG: usize = 1 << 20;

pub struct Remote {
    connection: Connection,
    received: Vec<u8>,
    /// DTR and RTS, once they have been set.
    lines: Option<(bool, bool)>,
    /// It has confirmed a change of RTS, which esptool's server never does.
    pub passes_lines_on: bool,
}

impl Remote {
    /// `address` is a host and a port, perhaps followed by pyserial's options.
    pub fn connect(address: &str, baud: u32, wait: Duration, cancel: &Cancel) -> io::Result<Self> {
        const EIGHT_BITS: u8 = 8;
        const NO_PARITY: u8 = 1;
        const ONE_STOP_BIT: u8 = 1;
        let address = address.split(['?', '/']).next().unwrap_or_default();
        let socket = connect(address, cancel)?;
        socket.set_read_timeout(Some(wait))?;
        socket.set_write_timeout(Some(wait))?;
        let mut connection = Connection::new(socket)?;
        connection.propose();
        connection.send_command(command::SET_DATASIZE, &[EIGHT_BITS])?;
        connection.send_command(command::SET_PARITY, &[NO_PARITY])?;
        connection.send_command(command::SET_STOPSIZE, &[ONE_STOP_BIT])?;
        connection.send_command(command::SET_CONTROL, &[control::NO_FLOW_CONTROL])?;
        let received = Vec::new();
        let mut remote = Self {
            connection,
            received,
            lines: None,
            passes_lines_on: false,
        };
        remote.set_baud_unless(baud, cancel)?;
        Ok(remote)
    }

    /// Returns once the server has confirmed it, and with it all that was sent before.
    pub fn set_baud(&mut self, baud: u32) -> io::Result<()> {
        self.set_baud_unless(baud, &Cancel::default())
    }

    fn set_baud_unless(&mut self, baud: u32, cancel: &Cancel) -> io::Result<()> {
        let (value, began) = (baud.to_be_bytes(), Instant::now());
        self.connection
            .send_command(command::SET_BAUDRATE, &value)?;
        while !self
            .listen()?
            .contains(&(command::SET_BAUDRATE + command::REPLY))
        {
            if began.elapsed() > PATIENCE || cancel.is_cancelled() {
                return Err(io::Error::other("the other end does not speak RFC 2217"));
            }
        }
        Ok(())
    }

    /// Sends only what changes: esptool's server starts a reset of its own at each DTR that goes on,
    /// and at each RTS that goes off. RTS is last, so EN has no time to rise between the two.
    pub fn set_lines(&mut self, dtr: bool, rts: bool) -> io::Result<()> {
        // A server starts with both on or both off, and RTS is never switched off first.
        let (old_dtr, old_rts) = self.lines.replace((dtr, rts)).unwrap_or((!dtr, false));
        let changes = [
            (dtr != old_dtr).then_some(if dtr {
                control::DTR_ON
            } else {
                control::DTR_OFF
            }),
            (rts != old_rts).then_some(if rts {
                control::RTS_ON
            } else {
                control::RTS_OFF
            }),
        ];
        let send = |value| self.connection.send_command(command::SET_CONTROL, &[value]);
        changes.into_iter().flatten().try_for_each(send)
    }

    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.connection.backlog() > MAX_BACKLOG {
            return Err(io::Error::other("the other end has stopped reading"));
        }
        self.connection.send_data(bytes)
    }

    pub fn receive(&mut self) -> io::Result<Vec<u8>> {
        self.listen()?;
        Ok(std::mem::take(&mut self.received))
    }

    /// Keeps the data, and returns the numbers of the replies.
    fn listen(&mut self) -> io::Result<Vec<u8>> {
        let mut replies = Vec::new();
        for item in self.connection.receive()? {
            match item {
                Item::Data(bytes) => self.received.extend(bytes),
                Item::Command(number, value) => {
                    self.passes_lines_on |= number == command::SET_CONTROL + command::REPLY
                        && value == [control::RTS_ON];
                    replies.push(number);
                }
            }
        }
        Ok(replies)
    }
}

/// The system's own wait cannot be interrupted, so it is left to a thread.
fn connect(address: &str, cancel: &Cancel) -> io::Result<TcpStream> {
    let (address, (sender, receiver)) = (address.to_owned(), mpsc::channel());
    thread::spawn(move || sender.send(socket::connect(address, PATIENCE)));
    loop {
        match receiver.recv_timeout(CANCEL_POLL) {
            Err(RecvTimeoutError::Timeout) if !cancel.is_cancelled() => {}
            result => return result.map_err(io::Error::other)?,
        }
    }
}
