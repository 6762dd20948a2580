//! A serial port over Telnet, as RFC 2217 has it: what its two ends share.

use std::io::{self, Read, Write};
use std::net::TcpStream;

use crate::diagnostics::is_not_ready;

const IAC: u8 = 255;
const DONT: u8 = 254;
const DO: u8 = 253;
const WONT: u8 = 252;
const WILL: u8 = 251;
const SB: u8 = 250;
const SE: u8 = 240;

const BINARY: u8 = 0;
const SUPPRESS_GO_AHEAD: u8 = 3;
const COM_PORT: u8 = 44;
const OPTIONS: [u8; 3] = [BINARY, SUPPRESS_GO_AHEAD, COM_PORT];
const MAX_SUBNEGOTIATION: usize = 256;

/// What a client can ask. The server's reply has the same number plus [`REPLY`](command::REPLY).
pub mod command {
    pub const SET_BAUDRATE: u8 = 1;
    pub const SET_DATASIZE: u8 = 2;
    pub const SET_PARITY: u8 = 3;
    pub const SET_STOPSIZE: u8 = 4;
    pub const SET_CONTROL: u8 = 5;
    pub const NOTIFY_MODEMSTATE: u8 = 7;
    pub const REPLY: u8 = 100;
}

/// Values of [`command::SET_CONTROL`].
pub mod control {
    pub const NO_FLOW_CONTROL: u8 = 1;
    pub const DTR_ON: u8 = 8;
    pub const DTR_OFF: u8 = 9;
    pub const RTS_ON: u8 = 11;
    pub const RTS_OFF: u8 = 12;
}

#[derive(Debug, PartialEq)]
pub enum Item {
    Data(Vec<u8>),
    Command(u8, Vec<u8>),
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Data,
    Escaped,
    Verb(u8),
    Sub,
    SubEscaped,
}

#[derive(Default)]
struct Telnet {
    state: State,
    sub: Vec<u8>,
    /// Each is said once, or the two ends would confirm each other for ever.
    said: Vec<[u8; 2]>,
    unsent: Vec<u8>,
}

impl Telnet {
    fn say(&mut self, verb: u8, option: u8) {
        if !self.said.contains(&[verb, option]) {
            self.said.push([verb, option]);
            self.unsent.extend([IAC, verb, option]);
        }
    }

    fn write_data(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let copies = if byte == IAC { 2 } else { 1 };
            self.unsent.extend(std::iter::repeat_n(byte, copies));
        }
    }

    fn write_command(&mut self, command: u8, value: &[u8]) {
        self.unsent.extend([IAC, SB, COM_PORT]);
        self.write_data(&[&[command], value].concat());
        self.unsent.extend([IAC, SE]);
    }

    fn read(&mut self, byte: u8, items: &mut Vec<Item>) {
        self.state = match (self.state, byte) {
            (State::Data, IAC) => State::Escaped,
            (State::Data, _) | (State::Escaped, IAC) => {
                match items.last_mut() {
                    Some(Item::Data(data)) => data.push(byte),
                    _ => items.push(Item::Data(vec![byte])),
                }
                State::Data
            }
            (State::Escaped, WILL..=DONT) => State::Verb(byte),
            (State::Escaped, SB) => State::Sub,
            (State::Escaped, _) => State::Data,
            (State::Verb(verb), option) => {
                match (verb, OPTIONS.contains(&option)) {
                    (WILL, is_known) => self.say(if is_known { DO } else { DONT }, option),
                    (DO, is_known) => self.say(if is_known { WILL } else { WONT }, option),
                    _ => {}
                }
                State::Data
            }
            (State::Sub, IAC) => State::SubEscaped,
            (State::Sub, _) | (State::SubEscaped, IAC) => {
                if self.sub.len() < MAX_SUBNEGOTIATION {
                    self.sub.push(byte);
                }
                State::Sub
            }
            (State::SubEscaped, _) => {
                if let [COM_PORT, command, value @ ..] = &std::mem::take(&mut self.sub)[..] {
                    items.push(Item::Command(*command, value.to_vec()));
                }
                State::Data
            }
        };
    }
}

/// Either end. It waits for as long as its socket is set to.
pub struct Connection {
    socket: TcpStream,
    telnet: Telnet,
}

impl Connection {
    pub fn new(socket: TcpStream) -> io::Result<Self> {
        socket.set_nodelay(true)?;
        let telnet = Telnet::default();
        Ok(Self { socket, telnet })
    }

    /// What a client begins with.
    pub fn propose(&mut self) {
        for option in OPTIONS {
            self.telnet.say(WILL, option);
            self.telnet.say(DO, option);
        }
    }

    /// How many bytes the other end has not taken yet.
    pub fn backlog(&self) -> usize {
        self.telnet.unsent.len()
    }

    pub fn send_data(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.telnet.write_data(bytes);
        self.flush()
    }

    pub fn send_command(&mut self, command: u8, value: &[u8]) -> io::Result<()> {
        self.telnet.write_command(command, value);
        self.flush()
    }

    pub fn receive(&mut self) -> io::Result<Vec<Item>> {
        let (mut buffer, mut items) = ([0; 4096], Vec::new());
        let count = match self.socket.read(&mut buffer) {
            Ok(0) => return Err(io::Error::other("the other end closed the connection")),
            Err(error) if is_not_ready(&error) => 0,
            other => other?,
        };
        for &byte in &buffer[..count] {
            self.telnet.read(byte, &mut items);
        }
        // What was read counts even if the other end has gone since; the next read will tell.
        _ = self.flush();
        Ok(items)
    }

    fn flush(&mut self) -> io::Result<()> {
        while self.backlog() > 0 {
            match self.socket.write(&self.telnet.unsent) {
                Ok(count) => drop(self.telnet.unsent.drain(..count)),
                Err(error) if is_not_ready(&error) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn read(telnet: &mut Telnet, bytes: &[u8]) -> Vec<Item> {
        let mut items = Vec::new();
        bytes.iter().for_each(|&byte| telnet.read(byte, &mut items));
        items
    }

    #[test]
    fn an_option_is_confirmed_once_and_an_unknown_one_declined() {
        const ECHO: u8 = 1;
        let mut telnet = Telnet::default();
        read(
            &mut telnet,
            &[IAC, WILL, COM_PORT, IAC, WILL, COM_PORT, IAC, DO, ECHO],
        );
        assert_eq!(telnet.unsent, [IAC, DO, COM_PORT, IAC, WONT, ECHO]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn data_and_commands_arrive_as_sent(
            data in vec(prop_oneof![any::<u8>(), SE..=IAC], 1..40),
            command: u8,
            value in vec(SE..=IAC, 0..5),
        ) {
            let mut sender = Telnet::default();
            sender.write_data(&data);
            sender.write_command(command, &value);
            sender.write_data(&data);
            let expected = [Item::Data(data.clone()), Item::Command(command, value), Item::Data(data)];
            prop_assert_eq!(read(&mut Telnet::default(), &sender.unsent), expected);
        }
    }
}
