//! The server's end of RFC 2217, for one client at a time.

use std::net::{SocketAddr, TcpListener};

use super::{Input, Port};
use crate::devices::rfc2217::{Connection, Item, command, control};
use crate::diagnostics::Outcome;
use crate::host::socket;

const MAX_BACKLOG: usize = 1 << 20;

pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    client: Option<Connection>,
    is_plugged_in: bool,
}

impl Listener {
    pub fn open(port: u16) -> Outcome<Self> {
        let cannot = |error| socket::cannot_listen(port, &error);
        let (socket, address) = socket::listen(port).map_err(cannot)?;
        socket.set_nonblocking(true).map_err(cannot)?;
        Ok(Self {
            socket,
            address,
            client: None,
            is_plugged_in: true,
        })
    }
}

impl Port for Listener {
    fn address(&self) -> String {
        format!("rfc2217://{}", self.address)
    }

    fn poll(&mut self) -> Vec<Input> {
        let mut inputs = Vec::new();
        while let Some(client) = &mut self.client {
            match client.receive() {
                Ok(items) if items.is_empty() => break,
                Ok(items) => inputs.extend(items.into_iter().filter_map(|it| obey(client, it))),
                Err(_) => {
                    self.client = None;
                    inputs.extend([Input::Rts(false), Input::Dtr(false)]);
                }
            }
        }
        // A second client is turned away by closing its connection.
        if let (Ok((socket, _)), None, true) =
            (self.socket.accept(), &self.client, self.is_plugged_in)
        {
            let client = socket.set_nonblocking(true).and(Connection::new(socket));
            self.client = client.ok();
            // pyserial cannot tell the modem's lines until it has been told of them.
            for client in self.client.iter_mut() {
                _ = client.send_command(command::NOTIFY_MODEMSTATE + command::REPLY, &[0]);
            }
        }
        inputs
    }

    /// It stands for an adapter on the board, which has the board's supply.
    fn follow_supply(&mut self, is_up: bool) -> Vec<Input> {
        self.is_plugged_in = is_up;
        match self.client.take_if(|_| !is_up) {
            Some(_) => vec![Input::Rts(false), Input::Dtr(false)],
            None => Vec::new(),
        }
    }

    fn write(&mut self, bytes: &[u8]) {
        if let Some(client) = self.client.as_mut().filter(|it| it.backlog() < MAX_BACKLOG) {
            _ = client.send_data(bytes);
        }
    }
}

/// Every setting is confirmed as asked: the board is heard at any baud rate.
fn obey(client: &mut Connection, item: Item) -> Option<Input> {
    let (number, value) = match item {
        Item::Data(bytes) => return Some(Input::Data(bytes)),
        Item::Command(number, value) => (number, value),
    };
    _ = client.send_command(number.checked_add(command::REPLY)?, &value);
    match (number, &value[..]) {
        (command::SET_CONTROL, [control::DTR_ON]) => Some(Input::Dtr(true)),
        (command::SET_CONTROL, [control::DTR_OFF]) => Some(Input::Dtr(false)),
        (command::SET_CONTROL, [control::RTS_ON]) => Some(Input::Rts(true)),
        (command::SET_CONTROL, [control::RTS_OFF]) => Some(Input::Rts(false)),
        _ => None,
    }
}
