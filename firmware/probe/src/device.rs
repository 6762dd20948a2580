//! The device's side of the conversation.

use crate::parts::KEPT_PITCHES;
use crate::screen::{MAX_CODED, Tiles};
use crate::{Decoder, Frame, Item, MAX_FRAME, MAX_PAYLOAD, Message, Pairs, Parts, Screen, State};

/// What the host asks of the firmware. Any of these can be refused with [`Probe::answer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Request<'a> {
    /// Take all of these settings or none, and [answer](Probe::answer) once they are in force.
    Settings(Pairs<'a>),
    /// Call [`Probe::show`].
    Screen,
    /// [Answer](Probe::answer), erase all that the firmware has stored, and restart the chip.
    Wipe,
    /// A contact was closed or opened. It needs no answer: wake whatever sleeps until a pin changes.
    Touched,
}

/// Serves one serial port. It answers what it can by itself, and hands the firmware the rest.
pub struct Probe<'a, W> {
    decoder: Decoder,
    sender: Sender<'a, W>,
    tiles: Tiles,
    /// The request that the firmware has yet to answer.
    open: Option<u8>,
    /// What the last request for pixels named: a generation, and a place.
    fetch: (u32, u32),
    /// The last request, if it took effect: when it comes again, only its reply was lost.
    accepted: Option<u8>,
}

impl<'a, W: FnMut(&[u8])> Probe<'a, W> {
    /// `identity` is what a hello says: `firmware`, `version`, and whatever else is useful.
    /// `write` gets one whole frame a call, and must let no log text into it.
    pub fn new(identity: &'a [(&'a str, &'a str)], parts: Parts<'a>, write: W) -> Self {
        Self {
            decoder: Decoder::new(),
            sender: Sender {
                identity,
                parts,
                write,
            },
            tiles: Tiles::new(),
            open: None,
            fetch: (0, 0),
            accepted: None,
        }
    }

    /// Tells the host that it may speak. Call it once the port is receiving.
    pub fn announce(&mut self) {
        self.sender.hello(UNASKED);
    }

    /// Takes the next byte from the host, and the milliseconds since the chip started.
    pub fn receive(&mut self, byte: u8, now_ms: u64) -> Option<Request<'_>> {
        let Frame { sequence, message } = match self.decoder.push(byte)? {
            Item::Frame(frame) => frame,
            Item::Text(_) => return None,
            Item::OtherVersion(_) => {
                self.sender.hello(UNASKED);
                return None;
            }
        };
        let contacts = self.sender.parts.contacts;
        contacts.iter().for_each(|contact| contact.expire(now_ms));
        match message {
            // An echo of our own words: answering it would never end.
            Message::Hello(_)
            | Message::Accepted
            | Message::Refused(_)
            | Message::State(_)
            | Message::Pixels(_) => return None,
            Message::Identify => {}
            _ if self.open == Some(sequence) => return None,
            _ if self.accepted == Some(sequence) => {
                self.sender.send(sequence, Message::Accepted);
                return None;
            }
            _ => {}
        }
        (self.open, self.accepted) = (None, None);
        let request = match message {
            Message::Settings(settings) => Request::Settings(settings),
            Message::Wipe => Request::Wipe,
            Message::Fetch { since, from } => {
                self.fetch = (since, from);
                Request::Screen
            }
            Message::Close { millis, contact } => {
                let Some(contact) = contacts.iter().find(|known| known.name == contact) else {
                    self.sender.send(sequence, NO_SUCH_CONTACT);
                    return None;
                };
                contact.close(now_ms, millis);
                self.accepted = Some(sequence);
                self.sender.send(sequence, Message::Accepted);
                return Some(Request::Touched);
            }
            question => {
                self.sender.reply(sequence, question, now_ms);
                return None;
            }
        };
        self.open = Some(sequence);
        Some(request)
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

    /// Replies to [`Request::Screen`] with as much as fits in one frame.
    pub fn show(&mut self, screen: &impl Screen) {
        if let Some(flaw) = screen.flaw() {
            return self.answer(Err(flaw));
        }
        if let Some(sequence) = self.open.take() {
            let ((since, from), mut buffer) = (self.fetch, [0; MAX_CODED]);
            let pixels = self.tiles.encode(screen, since, from, &mut buffer);
            self.sender.send(sequence, Message::Pixels(pixels));
        }
    }
}

const UNASKED: u8 = 0;
/// Every image with a probe holds this text, which tells a host to wait for its hello.
pub const SIGNATURE: &str = "this probe does not know that message";
const NOT_UNDERSTOOD: Message = Message::Refused(SIGNATURE);
const NO_SUCH_CONTACT: Message = Message::Refused("this probe has no contact of that name");

struct Sender<'a, W> {
    identity: &'a [(&'a str, &'a str)],
    parts: Parts<'a>,
    write: W,
}

impl<W: FnMut(&[u8])> Sender<'_, W> {
    /// Answers what changes nothing, and so may be asked twice.
    fn reply(&mut self, sequence: u8, question: Message, now_ms: u64) {
        match question {
            Message::Identify => self.hello(sequence),
            Message::Look { tones_heard } => self.state(sequence, tones_heard, now_ms),
            _ => self.send(sequence, NOT_UNDERSTOOD),
        }
    }

    fn hello(&mut self, sequence: u8) {
        let parts = self.parts;
        let pairs = (self.identity.iter().copied())
            .chain(parts.leds.iter().map(|led| ("led", led.id)))
            .chain(parts.buzzer.map(|buzzer| ("buzzer", buzzer.id)))
            .chain(parts.display.map(|id| ("display", id)));
        let mut buffer = [0; MAX_PAYLOAD];
        let message = match Pairs::pack(pairs, &mut buffer) {
            Ok(identity) => Message::Hello(identity),
            Err(_) => Message::Refused("the firmware's identity does not fit in a message"),
        };
        self.send(sequence, message);
    }

    fn state(&mut self, sequence: u8, tones_heard: u32, now_ms: u64) {
        let leds = self.parts.leds.iter().zip(0..u32::BITS);
        let leds = leds.map(|(led, bit)| u32::from(led.is_lit()) << bit).sum();
        let (mut tones, mut pitches, mut count) = (0, [[0; 2]; KEPT_PITCHES], 0);
        if let Some((changes, unheard)) = self.parts.buzzer.map(|it| it.after(tones_heard)) {
            tones = changes;
            for hertz in unheard {
                pitches[count] = hertz.to_le_bytes();
                count += 1;
            }
        }
        let state = State {
            millis: now_ms as u32,
            leds,
            tones,
            pitches: pitches[..count].as_flattened(),
        };
        self.send(sequence, Message::State(state));
    }

    fn send(&mut self, sequence: u8, message: Message) {
        let mut buffer = [0; MAX_FRAME];
        let frame = Frame { sequence, message }.encode(&mut buffer);
        (self.write)(frame.expect("every reply is cut to fit"));
    }
}
