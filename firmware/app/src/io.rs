//! What passes between the app and the board under it.

use alloc::string::String;
use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The longest reply body that the board has to take.
pub const MAX_RESPONSE: usize = 8 * 1024;
/// The most bytes that an [`Effect::Save`] holds.
pub const MAX_SAVED: usize = 2 * 1024;

/// Something that happened to the device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A debounced contact closed.
    Down(Contact),
    /// A debounced contact opened.
    Up(Contact),
    /// The time that [`App::wake_at`](crate::App::wake_at) named has come.
    Wake,
    Wifi(Wifi),
    /// The end of the last [`Effect::Http`].
    Http(Result<Response, HttpError>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contact {
    Next,
    Ok,
    /// A key of the keypad: a digit, `*` or `#`.
    Key(char),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wifi {
    /// The first attempt with these settings is under way.
    #[default]
    Joining,
    /// Joined, with an address.
    Up,
    /// Failed or lost. The board keeps trying.
    Down,
}

/// Something for the board to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Use this network and server from now on.
    Network(Network),
    /// Send this, and answer with exactly one [`Event::Http`]. No other follows until then.
    Http(Request),
    /// Replace the saved state with these bytes: all of them, or none.
    Save(Vec<u8>),
    /// Light the LEDs as a binary number.
    Leds(u8),
    /// Sound this many hertz, or fall silent.
    Tone(Option<u16>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Network {
    pub ssid: String,
    /// Empty for an open network.
    pub password: String,
    pub host: String,
    pub port: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Get,
    Post,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub method: Method,
    pub path: String,
    /// Goes into `Authorization: Bearer`.
    pub token: Option<String>,
    /// JSON; empty for a GET.
    pub body: Vec<u8>,
}

impl Request {
    pub fn get(path: impl Into<String>) -> Self {
        Self {
            method: Method::Get,
            path: path.into(),
            token: None,
            body: Vec::new(),
        }
    }

    pub fn post(path: impl Into<String>, body: &impl Serialize) -> Self {
        Self {
            method: Method::Post,
            body: serde_json::to_vec(body).expect("wire types are plain data"),
            ..Self::get(path)
        }
    }

    pub fn with_token(self, token: &str) -> Self {
        Self {
            token: Some(token.into()),
            ..self
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    pub status: u16,
    pub body: Vec<u8>,
}

impl Response {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T, HttpError> {
        serde_json::from_slice(&self.body).map_err(|_| HttpError::BadReply)
    }
}

/// Why a request brought no reply that can be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HttpError {
    NoNetwork,
    UnknownHost,
    Unreachable,
    TimedOut,
    BadReply,
}
