//! A client's WebSocket. Once it is lost, or at Ctrl-C, every method fails as interrupted.

use std::collections::VecDeque;
use std::io::Read;
use std::net::Shutdown;
use std::time::{Duration, Instant};

use serde_json::Value as Json;
use tungstenite::{Error, Message};

use super::{IDLE, protocol};
use crate::diagnostics::{Diagnostic, Outcome, Stop, is_not_ready};
use crate::host::Cancel;
use crate::host::web::WebSocket;
use crate::input::limits;

/// Python's client takes a few turns of its event loop to act on a response, and each round trip
/// costs it at least two.
const ROUND_TRIPS: usize = 5;
/// For a client that answers no ping, or does not close its end.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Link {
    socket: WebSocket,
    cancel: Cancel,
    /// What has arrived while the client's thread was busy, and its size.
    inbox: VecDeque<Message>,
    inbox_size: usize,
    pongs: usize,
    is_lost: bool,
}

impl Link {
    pub fn new(mut socket: WebSocket, cancel: Cancel) -> Self {
        socket.set_config(|config| {
            config.max_message_size = Some(limits::UPLOAD.most);
            config.max_frame_size = Some(limits::UPLOAD.most);
        });
        Self {
            socket,
            cancel,
            inbox: VecDeque::new(),
            inbox_size: 0,
            pongs: 0,
            is_lost: false,
        }
    }

    /// Blocks while the client does not read, which holds its simulation back, until the socket's
    /// time-out.
    pub fn send(&mut self, message: &Json) -> Outcome {
        self.write(Message::text(message.to_string()))
    }

    /// The next text or binary message, if one comes within this time.
    pub fn receive(&mut self, patience: Duration) -> Outcome<Option<Message>> {
        if self.inbox.is_empty() {
            self.read(patience)?;
        }
        let message = self.inbox.pop_front();
        self.inbox_size -= message.as_ref().map_or(0, Message::len);
        Ok(message)
    }

    /// For a long command: answers a ping, and notices if the client has gone.
    pub fn keep_alive(&mut self) -> Outcome {
        for _ in 0..limits::WAITING_COMMANDS.most {
            if !self.read(Duration::ZERO)? {
                break;
            }
        }
        Ok(())
    }

    /// Returns when the client has had time to act on all that was sent, however busy its host is.
    pub fn let_client_catch_up(&mut self) -> Outcome {
        let began = Instant::now();
        for _ in 0..ROUND_TRIPS {
            let before = self.pongs;
            self.write(Message::Ping(Default::default()))?;
            while self.pongs == before {
                if began.elapsed() > PATIENCE {
                    return Ok(());
                }
                self.read(IDLE)?;
            }
        }
        Ok(())
    }

    /// Tells the client why, and closes the connection.
    pub fn give_up(&mut self, why: Stop) {
        if self.send(&protocol::error(why)).is_err() {
            return;
        }
        self.is_lost = true;
        _ = self.socket.close(None);
        // Closing on unread bytes would reset the connection, and the client could miss the reason.
        let (began, stream) = (Instant::now(), self.socket.get_mut());
        _ = stream.shutdown(Shutdown::Write);
        _ = stream.set_read_timeout(Some(PATIENCE));
        let mut unread = vec![0; 1 << 16];
        while began.elapsed() < PATIENCE && stream.read(&mut unread).is_ok_and(|it| it > 0) {}
    }

    fn write(&mut self, message: Message) -> Outcome {
        self.check()?;
        self.is_lost = self.socket.send(message).is_err();
        self.check()
    }

    /// At most one message. Tells whether there was any.
    fn read(&mut self, patience: Duration) -> Outcome<bool> {
        self.check()?;
        let refusal = match self.read_within(patience) {
            Ok(message @ (Message::Text(_) | Message::Binary(_))) => {
                self.inbox_size += message.len();
                self.inbox.push_back(message);
                let count = limits::WAITING_COMMANDS.check(self.inbox.len());
                count.and(limits::UPLOADS.check(self.inbox_size)).err()
            }
            Ok(Message::Pong(_)) => {
                self.pongs += 1;
                None
            }
            Ok(Message::Ping(_) | Message::Frame(_)) => None,
            Err(Error::Io(error)) if is_not_ready(&error) => return Ok(false),
            Err(Error::Capacity(_)) => Some(limits::UPLOAD.refusal()),
            Err(error @ (Error::Protocol(_) | Error::Utf8(_))) => Some(error.to_string()),
            Ok(Message::Close(_)) | Err(_) => {
                _ = self.socket.flush();
                self.is_lost = true;
                None
            }
        };
        if let Some(why) = refusal {
            self.give_up(Diagnostic::new(why).into());
        }
        self.check().map(|()| true)
    }

    fn read_within(&mut self, patience: Duration) -> tungstenite::Result<Message> {
        if !patience.is_zero() {
            self.socket.get_ref().set_read_timeout(Some(patience))?;
            return self.socket.read();
        }
        self.socket.get_ref().set_nonblocking(true)?;
        let read = self.socket.read();
        self.socket.get_ref().set_nonblocking(false)?;
        read
    }

    fn check(&self) -> Outcome {
        match self.is_lost {
            true => Err(Stop::Interrupted),
            false => self.cancel.check(),
        }
    }
}
