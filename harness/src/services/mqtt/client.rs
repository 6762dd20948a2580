//! The test's own client, which subscribes to everything and so sees what the broker passes on.

use std::io;
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use mio::Registry;
use shakedown_mqtt::packet::{
    Ack, Connect, Message, Options, Packet, Properties, Retained, Stream, Version, property, reason,
};

use super::pumped::{Pumped, Sockets};
use super::wire::Wire;
use super::{Inbox, MqttConfig};
use crate::diagnostics::cause;
use crate::host::Cancel;
use crate::input::{duration, limits};
use crate::services::InProcess;

const CLIENT_ID: &str = "shakedown";
/// It has only one request under way at a time.
const PACKET_ID: u16 = 1;

/// What the broker did, as the end of a sentence that starts with its name.
type Fault = String;

pub struct Client {
    pumped: Pumped<State>,
    config: MqttConfig,
    /// For an answer, by the wall clock.
    patience: Duration,
    cancel: Cancel,
}

struct State {
    registry: Registry,
    /// None while the broker is killed.
    connection: Option<Connection>,
    inbox: Inbox,
    /// Since the last pump.
    has_moved: bool,
}

struct Connection {
    wire: Wire,
    version: Version,
    input: Stream,
    output: Vec<u8>,
    /// The last packet that ends a request.
    answer: Option<Packet>,
    /// The test's own message, until it has come back.
    echo: Option<Message>,
    /// If the broker insists on a keep-alive: when to ping, and how often.
    pings: Option<(Instant, Duration)>,
    /// Why it has ended.
    fault: Option<Fault>,
}

impl Client {
    pub fn new(config: MqttConfig, patience: Duration, cancel: Cancel) -> io::Result<Self> {
        let state = |registry| {
            Ok(State {
                registry,
                connection: None,
                inbox: Inbox::default(),
                has_moved: false,
            })
        };
        let pumped = Pumped::start("mqtt-client", state)?;
        Ok(Self {
            pumped,
            config,
            patience,
            cancel,
        })
    }

    /// Returns once it has subscribed.
    pub fn connect(&self, address: SocketAddr) -> Result<(), Fault> {
        if let Err(fault) = self.log_in(address, Version::V5) {
            // A broker that lacks MQTT 5 may say so, or just hang up.
            let state = self.pumped.lock();
            let connection = state.connection.as_ref().ok_or(&fault)?;
            let may_be_old = match connection.answer {
                Some(Packet::ConnAck { code, .. }) => {
                    reason::from_connack(code) == reason::BAD_VERSION
                }
                _ => connection.fault.is_some(),
            };
            drop(state);
            may_be_old
                .then(|| self.log_in(address, Version::V311))
                .ok_or(fault)??;
        }
        self.config.filters().try_for_each(|it| self.subscribe(it))
    }

    pub fn disconnect(&self) {
        let state = &mut *self.pumped.lock();
        state.serve();
        state.connection = None;
    }

    /// Returns once the broker has passed the message on, and so back to this client too.
    pub fn publish(&self, message: Message) -> Result<(), Fault> {
        let (topic, qos) = (message.topic.clone(), message.qos);
        let what = format!("the test's message on {topic:?}");
        self.send(&message.clone().packet(PACKET_ID), Some(message));
        self.wait(&format!("pass on {what}"), |it| match it.answer {
            Some(Packet::Ack {
                code: code @ reason::FAILURE..,
                ..
            }) => {
                it.echo = None;
                Some(Err(format!("refused {what}: {}", reason::describe(code))))
            }
            None if qos > 0 => None,
            _ => it.echo.is_none().then_some(Ok(())),
        })
    }

    /// Lends the messages so far.
    pub fn with_inbox<T>(&self, now: Duration, look: impl FnOnce(&mut Inbox) -> T) -> T {
        let state = &mut *self.pumped.lock();
        state.inbox.stamp(now);
        look(&mut state.inbox)
    }

    /// Takes what has come. Fails if it may have missed a message.
    pub fn catch_up(&self) -> Result<(), Fault> {
        let state = &mut *self.pumped.lock();
        state.serve();
        (state.connection.as_ref().and_then(|it| it.fault.clone())).map_or(Ok(()), Err)
    }

    /// How many messages it has got.
    pub fn count(&self) -> u64 {
        self.pumped.lock().inbox.end()
    }

    /// MQTT 3.1.1 does not tell a subscriber whether a new message is to be retained.
    pub fn knows_retain(&self) -> bool {
        (self.pumped.lock().connection.iter()).all(|it| it.version == Version::V5)
    }

    fn log_in(&self, address: SocketAddr, version: Version) -> Result<(), Fault> {
        let opened = self.pumped.lock().open(address, version);
        opened.map_err(|error| {
            format!("cannot be reached by the test's client: {}", cause(&error))
        })?;
        let connect = Connect {
            version,
            client: CLIENT_ID.to_owned(),
            clean_start: true,
            username: self.config.username.clone(),
            password: self.config.password.clone().map(String::into_bytes),
            // Some brokers have a lower default, and would change the order of messages.
            properties: [(property::RECEIVE_MAXIMUM, u16::MAX.into())].into(),
            ..Connect::default()
        };
        self.send(&Packet::Connect(Box::new(connect)), None);
        self.wait("answer the test's CONNECT", |it| {
            let Some(Packet::ConnAck {
                code, properties, ..
            }) = &it.answer
            else {
                return None;
            };
            if *code != reason::SUCCESS {
                let why = reason::describe(reason::from_connack(*code));
                return Some(Err(format!("refused the test's client: {why}")));
            }
            let seconds = properties
                .number(property::SERVER_KEEP_ALIVE)
                .filter(|it| *it > 0);
            let pause = seconds.map(|it| Duration::from_secs(it.into()) / 2);
            it.pings = pause.map(|pause| (Instant::now() + pause, pause));
            Some(Ok(()))
        })
    }

    fn subscribe(&self, filter: String) -> Result<(), Fault> {
        let what = format!("the test's subscription to {filter:?}");
        let options = Options {
            qos: 2,
            no_local: false,
            retain_as_published: true,
            retained: Retained::Never,
        };
        let (properties, filters) = (Properties::default(), vec![(filter, options)]);
        self.send(
            &Packet::Subscribe {
                id: PACKET_ID,
                properties,
                filters,
            },
            None,
        );
        self.wait(&format!("answer {what}"), |it| match &it.answer {
            Some(Packet::SubAck { codes, .. }) => Some(match codes[..] {
                [code] if code < reason::FAILURE => Ok(()),
                [code] => Err(format!("refused {what}: {}", reason::describe(code))),
                _ => Err(nonsense("its SUBACK does not have one code")),
            }),
            _ => None,
        })
    }

    fn send(&self, packet: &Packet, echo: Option<Message>) {
        let state = &mut *self.pumped.lock();
        if let Some(connection) = &mut state.connection {
            (connection.answer, connection.echo) = (None, echo);
            connection.send(packet);
        }
        state.serve();
    }

    /// `deed` is what the broker is to do.
    fn wait(
        &self,
        deed: &str,
        outcome: impl Fn(&mut Connection) -> Option<Result<(), Fault>>,
    ) -> Result<(), Fault> {
        let (began, mut state) = (Instant::now(), self.pumped.lock());
        loop {
            let connection = state.connection.as_mut().ok_or("is not running")?;
            if let Some(outcome) = outcome(connection).or(connection.fault.clone().map(Err)) {
                return outcome;
            }
            if began.elapsed() > self.patience || self.cancel.check().is_err() {
                return Err(format!(
                    "did not {deed} within {}",
                    duration::show(self.patience)
                ));
            }
            state = self.pumped.wait(state);
        }
    }
}

impl InProcess for Client {
    fn pump(&self, now: Duration) -> bool {
        let state = &mut *self.pumped.lock();
        state.serve();
        state.inbox.stamp(now);
        std::mem::take(&mut state.has_moved)
    }
}

impl State {
    fn open(&mut self, address: SocketAddr, version: Version) -> io::Result<()> {
        self.connection = None;
        let socket = TcpStream::connect(address)?;
        self.connection = Some(Connection {
            wire: Wire::new(socket, &self.registry)?,
            version,
            input: Stream::default(),
            output: Vec::new(),
            answer: None,
            echo: None,
            pings: None,
            fault: None,
        });
        Ok(())
    }
}

impl Sockets for State {
    fn serve(&mut self) {
        let Some(connection) = self.connection.as_mut().filter(|it| it.fault.is_none()) else {
            return;
        };
        self.has_moved |=
            (connection.wire).read(&self.registry, |bytes| connection.input.push(bytes));
        connection.fault = connection.take_packets(&mut self.inbox).err();
        if let Some((_, pause)) = connection.pings.filter(|(at, _)| *at <= Instant::now()) {
            connection.pings = Some((Instant::now() + pause, pause));
            connection.send(&Packet::PingReq);
        }
        while let count @ 1.. = connection.wire.write(&connection.output) {
            connection.output.drain(..count);
            self.has_moved = true;
        }
    }
}

impl Connection {
    fn send(&mut self, packet: &Packet) {
        self.output.extend(packet.encode(self.version));
    }

    fn take_packets(&mut self, inbox: &mut Inbox) -> Result<(), Fault> {
        while let Some((packet, _)) = (self.input.take(self.version, limits::MQTT_MESSAGES.most))
            .map_err(|it| nonsense(it.why))?
        {
            match packet {
                Packet::Publish { message, id, .. } => self.take_message(message, id, inbox),
                Packet::Ack {
                    kind: Ack::PubRel,
                    id,
                    ..
                } => self.send(&Ack::PubComp.packet(id, reason::SUCCESS)),
                Packet::Ack {
                    kind: Ack::PubRec,
                    id,
                    code: ..reason::FAILURE,
                } => {
                    self.send(&Ack::PubRel.packet(id, reason::SUCCESS));
                }
                Packet::Ack { .. } | Packet::ConnAck { .. } | Packet::SubAck { .. } => {
                    self.answer = Some(packet)
                }
                Packet::PingResp => {}
                Packet::Disconnect { code, .. } => {
                    return Err(format!(
                        "has disconnected the test's client: {}",
                        reason::describe(code)
                    ));
                }
                _ => return Err(nonsense("it sent a packet that is out of place")),
            }
        }
        match self.wire.is_closed {
            true => Err("has closed the connection of the test's client".to_owned()),
            false => Ok(()),
        }
    }

    fn take_message(&mut self, message: Message, id: u16, inbox: &mut Inbox) {
        if let Some(kind) = Ack::for_qos(message.qos) {
            self.send(&kind.packet(id, reason::SUCCESS));
        }
        // An old one, which 3.1.1 sends to every new subscriber.
        if self.version == Version::V311 && message.retain {
            return;
        }
        let is_same =
            |own: &mut Message| own.topic == message.topic && own.payload == message.payload;
        match self.echo.take_if(is_same) {
            Some(own) => inbox.add(own, true),
            None => inbox.add(message, false),
        }
    }
}

fn nonsense(why: &str) -> Fault {
    format!("does not speak MQTT as it should: {why}")
}
