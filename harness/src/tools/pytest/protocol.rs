//! What the plugin and this command say to each other: a line of JSON for each request, and one for
//! its reply. Both come in one wheel, so only their versions need to agree.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Diagnostic, Stop};
use crate::input::limits;
use crate::services::database::Value;

/// A file and a line for each call that is under way, innermost first.
pub type Stack = Vec<(PathBuf, usize)>;

/// The first request of a connection.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Opening {
    /// Asks for the project's scenarios.
    List,
    /// Names all that will run, so that it is built and flashed.
    Plan(Vec<Item>),
    Run(Item),
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Item {
    Scenario(PathBuf),
    Test(Test),
}

#[derive(Deserialize)]
pub struct Test {
    pub name: String,
    pub file: PathBuf,
    pub line: usize,
    /// What a scenario has before its steps.
    pub header: Json,
    pub rerun: Vec<String>,
}

/// What a test asks while its boards are on.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Call {
    Step {
        stack: Stack,
        step: Json,
        next: Option<Json>,
    },
    Now,
    Text {
        stack: Stack,
        board: usize,
        part: Option<String>,
    },
    Query {
        stack: Stack,
        service: Option<String>,
        sql: String,
        params: Vec<Json>,
    },
    /// Its body has returned.
    Check,
    Phase(Phase),
}

/// pytest's set-up, call or tear-down is over.
#[derive(Deserialize)]
pub struct Phase {
    pub verdict: Verdict,
    /// What pytest will show, to be returned without secrets.
    pub texts: Vec<String>,
    pub is_last: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Passed,
    Skipped(String),
    ExpectedFailure(String),
    /// With the failure of this number.
    Raised(usize),
    Failed {
        message: String,
        stack: Stack,
    },
}

/// The plugin raises each as an exception of its own.
#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Error {
    Unmet { text: String, number: usize },
    Failed { text: String, number: Option<usize> },
    BadInput { text: String },
    Skipped { text: String },
    Interrupted,
}

pub type Reply = Result<Json, Error>;

impl Error {
    pub fn failed(text: String) -> Self {
        Self::Failed { text, number: None }
    }
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Unmet(it) | Stop::Failed(it) | Stop::Environment(it) => {
                Self::failed(it.render(false))
            }
            Stop::Skipped(it) => Self::Skipped { text: it.message },
            Stop::BadInput(all) => {
                let text = Vec::from_iter(all.iter().map(|it| it.render(false))).join("\n\n");
                Self::BadInput { text }
            }
            Stop::Interrupted => Self::Interrupted,
        }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Stop::from(diagnostic).into()
    }
}

pub struct Connection(BufReader<TcpStream>);

impl Connection {
    /// `None` unless the peer begins with `token`, which only the plugin knows.
    pub fn accept(stream: TcpStream, token: &str) -> Option<Self> {
        stream.set_nodelay(true).ok()?;
        let (mut reader, mut given) = (BufReader::new(stream), vec![0; token.len()]);
        reader.read_exact(&mut given).ok()?;
        (given == token.as_bytes()).then_some(Self(reader))
    }

    /// `None` once the peer has gone. A request that cannot be read is answered here.
    pub fn receive<T: for<'a> Deserialize<'a>>(&mut self) -> Option<T> {
        loop {
            let (mut line, most) = (Vec::new(), limits::MESSAGE.most as u64);
            (self.0.by_ref().take(most + 1).read_until(b'\n', &mut line)).ok()?;
            let why = match limits::MESSAGE.check(line.len()) {
                Ok(()) if !line.ends_with(b"\n") => return None,
                Ok(()) => match serde_json::from_slice(&line) {
                    Ok(request) => return Some(request),
                    Err(why) => format!("this value cannot be used: {why}"),
                },
                Err(why) if line.ends_with(b"\n") => why,
                Err(why) => self.0.skip_until(b'\n').map(|_| why).ok()?,
            };
            self.send(&Err(Diagnostic::new(why).into()));
        }
    }

    /// If the peer has gone, the next [`Self::receive`] tells.
    pub fn send(&mut self, reply: &Reply) {
        let line = serde_json::to_string(reply).expect("plain data") + "\n";
        _ = self.0.get_mut().write_all(line.as_bytes());
    }
}

/// A value for which JSON has no type. No key of a user's begins so.
fn tagged(tag: &str, text: impl Serialize) -> Json {
    json!({ format!("\0{tag}"): text })
}

/// Marks the texts that Python must not print.
pub fn marked(value: &Json, secrets: &Secrets) -> Json {
    match value {
        Json::String(text) if secrets.hidden(text) != *text => tagged("secret", text),
        Json::Array(items) => items.iter().map(|it| marked(it, secrets)).collect(),
        Json::Object(map) => {
            Json::from_iter(map.iter().map(|(key, it)| (key, marked(it, secrets))))
        }
        other => other.clone(),
    }
}

pub fn from_cell(cell: Value) -> Json {
    match cell {
        Value::Null => Json::Null,
        Value::Integer(whole) => whole.into(),
        Value::Real(real) if real.is_finite() => real.into(),
        Value::Real(real) => tagged("float", real.to_string()),
        Value::Text(text) => text.into(),
        Value::Blob(bytes) => tagged("bytes", bytes),
    }
}

/// Python's `bytes` come as a list of numbers.
pub fn to_cell(param: Json) -> Value {
    Vec::deserialize(&param).map_or_else(|_| Value::from_json(param), Value::Blob)
}
