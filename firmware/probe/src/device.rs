//! The device's side of the conversation.

use crate::{Decoder, Frame, Item, MAX_FRAME, MAX_PAYLOAD, Message, Pairs};

/// What the host asks of the firmware. Reply with [`Probe::answer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Request<'a> {
    /// Take all of these settings or none, and answer once they are in force.
    Settings(Pairs<'a>),
}

/// Serves one serial port. It answers what it can by itself, and hands the firmware the rest.
pub struct Probe<'a, W> {
    decoder: Decoder,
    sender: Sender<'a, W>,
    /// The request that the firmware has yet to answer.
    open: Option<u8>,
    /// The last request that took effect: if it comes again, only its reply was lost.
    accepted: Option<u8>,
}

impl<'a, W: FnMut(&[u8])> Probe<'a, W> {
    /// `identity` is what a hello says: `firmware`, `version`, and whatever else is useful, in
    /// [`MAX_PAYLOAD`] bytes. `write` gets one whole frame a call, and must let no log text into it.
    pub fn new(identity: &'a [(&'a str, &'a str)], write: W) -> Self {
        Self {
            decoder: Decoder::new(),
            sender: Sender { identity, write },
            open: None,
            accepted: None,
        }
    }

    /// Tells the host that it may speak. Call it once the port is receiving.
    pub fn announce(&mut self) {
        self.sender.hello(UNASKED);
    }

    /// Takes the next byte from the host.
    pub fn receive(&mut self, byte: u8) -> Option<Request<'_>> {
        let Frame { sequence, message } = match self.decoder.push(byte)? {
            Item::Frame(frame) => frame,
            Item::Text(_) => return None,
            Item::OtherVersion(_) => {
                self.sender.hello(UNASKED);
                return None;
            }
        };
        match message {
            Message::Identify => {
                (self.open, self.accepted) = (None, None);
                self.sender.hello(sequence);
            }
            // An echo of our own words: answering it would never end.
            Message::Hello(_) | Message::Accepted | Message::Refused(_) => {}
            _ if self.open == Some(sequence) => {}
            _ if self.accepted == Some(sequence) => self.sender.send(sequence, Message::Accepted),
            Message::Settings(settings) => {
                self.open = Some(sequence);
                return Some(Request::Settings(settings));
            }
            Message::Unknown(_) => self.sender.send(sequence, NOT_UNDERSTOOD),
        }
        None
    }

    /// Replies to the last [`Request`]: it took effect, or it changed nothing for this reason.
    pub fn answer(&mut self, outcome: Result<(), &str>) {
        let Some(sequence) = self.open.take() else {
            return;
        };
        self.accepted = outcome.is_ok().then_some(sequence);
        let message = match outcome {
            Ok(()) => Message::Accepted,
            Err(reason) => Message::Refused(&reason[..reason.floor_char_boundary(MAX_PAYLOAD)]),
        };
        self.sender.send(sequence, message);
    }
}

const UNASKED: u8 = 0;
const NOT_UNDERSTOOD: Message = Message::Refused("this probe does not know that message");

struct Sender<'a, W> {
    identity: &'a [(&'a str, &'a str)],
    write: W,
}

impl<W: FnMut(&[u8])> Sender<'_, W> {
    fn hello(&mut self, sequence: u8) {
        let mut buffer = [0; MAX_PAYLOAD];
        let message = match Pairs::pack(self.identity.iter().copied(), &mut buffer) {
            Ok(identity) => Message::Hello(identity),
            Err(_) => Message::Refused("the firmware's identity does not fit in a message"),
        };
        self.send(sequence, message);
    }

    fn send(&mut self, sequence: u8, message: Message) {
        let mut buffer = [0; MAX_FRAME];
        let frame = Frame { sequence, message }.encode(&mut buffer);
        (self.write)(frame.expect("every reply is cut to fit"));
    }
}
