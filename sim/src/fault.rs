//! What can be made to go wrong on a board.

use std::time::Duration;

use shakedown_tls::CertificateFault;

use crate::random::Random;

/// For [`Board::inject`](crate::Board::inject). Each lasts until one of its kind replaces it, and
/// whatever is random about it follows from the world's seed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fault {
    /// The power fails in the middle of a flash write or erase, which is left torn.
    PowerCut {
        /// Counted from now, from 1.
        operation: u64,
        /// `None` leaves the power off.
        back_after: Option<Duration>,
    },
    /// The chip's supply has this voltage, and not 3300 mV. Only its brown-out detector notices.
    Supply { millivolts: u32 },
    /// The share of packets that are lost, in each direction, from 0 to 1.
    Loss(f64),
    /// The share of packets that arrive twice.
    Duplicates(f64),
    /// How much later each packet arrives.
    Latency(Duration),
    /// Each packet is later still by up to this much, so that they overtake each other.
    Jitter(Duration),
    /// A latency that belongs to the network, and stays when its faults stop.
    BaseLatency(Duration),
    Requests {
        fault: RequestFault,
        affected: Affected,
        /// Only HTTP requests whose path starts with this.
        path: Option<String>,
    },
    /// New connections to services with TLS get this certificate.
    Certificate(CertificateFault),
    /// Of the board's MQTT messages. Each direction is counted by itself.
    Messages {
        fault: MessageFault,
        affected: Affected,
        /// Only messages whose topic matches this filter.
        topic: Option<String>,
    },
    /// A fault of requests, messages or certificates, only on connections to these places.
    At {
        /// Each is a `HOST:PORT` as the firmware names it.
        places: Vec<String>,
        fault: Box<Fault>,
    },
    /// How long a part's contacts chatter, whatever the diagram says.
    Bounce {
        part: String,
        time: Option<Duration>,
    },
    /// A contact stays closed, or open, whatever is pressed.
    Stuck {
        part: String,
        control: String,
        closed: Option<bool>,
    },
    I2c {
        part: String,
        fault: Option<I2cFault>,
    },
}

/// What goes wrong with a request. On a connection that is not HTTP, a request is whatever the
/// firmware sends first, or first after it has received something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum RequestFault {
    /// The connection is reset, and the server hears nothing.
    Reset,
    /// The answer has this HTTP status, and the server hears nothing.
    Error(u16),
    /// The server acts, and nothing more comes over the connection.
    Lost,
    /// The server acts, and the connection closes in the middle of its reply.
    CutOff,
    /// The server acts, and its reply trickles in over this time.
    Slow(Duration),
}

/// What goes wrong with an MQTT message, between a board and its broker.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum MessageFault {
    /// It never arrives, and so is not acknowledged either.
    Lost,
    /// It arrives this much later. The messages behind it wait, and other packets do not.
    Delayed(Duration),
    /// It arrives twice.
    Repeated,
}

impl MessageFault {
    /// What it did to a message, such as `lost`.
    pub fn verb(self) -> &'static str {
        match self {
            Self::Lost => "lost",
            Self::Delayed(_) => "delayed",
            Self::Repeated => "repeated",
        }
    }
}

/// Which requests or messages a fault applies to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Affected {
    Next(u32),
    /// From 0 to 1.
    Share(f64),
}

impl Affected {
    pub(crate) fn takes_next(&mut self, random: &mut Random) -> bool {
        match self {
            Self::Next(left) => std::mem::replace(left, left.saturating_sub(1)) > 0,
            Self::Share(share) => random.chance(*share),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum I2cFault {
    /// The part acknowledges nothing.
    Silent,
    /// It holds SDA low, which blocks the whole bus.
    Stuck,
}

/// For [`Board::clear_faults`](crate::Board::clear_faults).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum FaultGroup {
    /// A power cut that has yet to come, and a supply that sags.
    Power,
    Network,
    Contacts,
    I2c,
}
