//! The types of step. Each is one record: its schema, its parser and its properties.

mod air;
mod battery;
mod ble;
mod chips;
mod command;
mod console;
mod context;
mod database;
mod faults;
mod fields;
mod http;
mod input;
mod leds;
mod mdns;
mod mqtt;
mod network;
mod outputs;
mod pattern;
mod payload;
mod pixels;
mod registers;
mod request;
mod reset;
mod save;
mod screenshot;
mod server;
mod sound;
mod storage;
mod supply;
mod switch;
mod text;
mod touch;
mod value;
mod websocket;

use std::path::PathBuf;
use std::time::Duration;

pub use context::Context;

use crate::diagnostics::{Diagnostic, Result, Stop};
use crate::input::schema::Key;
use crate::input::yaml::{Node, Saved};
use crate::testbed::{self, Board, Kind};

pub const TYPES: &[StepType] = &[
    input::PRESS,
    input::KEYS,
    input::HOLD,
    input::RELEASE,
    text::WAIT_TEXT,
    text::EXPECT_TEXT,
    text::EXPECT_NO_TEXT,
    pixels::EXPECT_COLOR,
    pixels::SNAPSHOT_SCREEN,
    leds::EXPECT_LED,
    outputs::EXPECT_STATE,
    registers::SET_REGISTER,
    registers::EXPECT_REGISTER,
    sound::WAIT_TONE,
    sound::EXPECT_SILENCE,
    battery::RESET_METER,
    battery::EXPECT_CURRENT,
    battery::EXPECT_CHARGE,
    database::EXPECT_SQL,
    database::WAIT_SQL,
    database::SNAPSHOT_DB,
    http::HTTP,
    server::EXPECT_NO_REPLY,
    mqtt::MQTT_PUBLISH,
    mqtt::WAIT_MQTT,
    mqtt::EXPECT_NO_MQTT,
    storage::EXPECT_FILE,
    storage::EXPECT_NO_FILE,
    storage::EXPECT_NVS,
    storage::EXPECT_NO_NVS,
    command::RUN,
    value::EXPECT_VALUE,
    air::JOIN,
    air::LEAVE,
    air::WAIT_DISCONNECTED,
    mdns::WAIT_MDNS,
    websocket::OPEN,
    websocket::SEND,
    websocket::WAIT,
    websocket::CLOSE,
    ble::scan::WAIT_ADVERTISEMENT,
    ble::scan::EXPECT_NO_ADVERTISEMENT,
    ble::link::CONNECT,
    ble::link::DISCONNECT,
    ble::link::WAIT_CONNECTED,
    ble::link::WAIT_DISCONNECTED,
    ble::values::READ,
    ble::values::WRITE,
    ble::values::SUBSCRIBE,
    ble::values::UNSUBSCRIBE,
    ble::values::WAIT,
    ble::values::EXPECT_NO,
    ble::pairing::PAIR,
    ble::pairing::START_PAIRING,
    ble::pairing::FORGET,
    ble::sensor::ADVERTISE,
    ble::sensor::SET,
    ble::sensor::NOTIFY,
    console::EXPECT_NO_SERIAL,
    reset::EXPECT_RESET,
    faults::POWER,
    supply::SUPPLY,
    air::WIFI,
    air::ACCESS_POINT,
    ble::link::BLUETOOTH,
    switch::SERVER,
    network::NETWORK,
    faults::CONTACT,
    faults::I2C,
    faults::FAULTS,
    input::EXPECT_RESPONSIVE,
    // Of several in one step, Wokwi runs the one that comes first here.
    input::DELAY,
    chips::EXPECT_CHIP_OUTPUT,
    outputs::EXPECT_PIN,
    input::SET_CONTROL,
    console::WAIT_SERIAL,
    console::WRITE_SERIAL,
    screenshot::TAKE_SCREENSHOT,
    touch::TOUCH,
    touch::TOUCH_PRESS,
    touch::TOUCH_RELEASE,
    touch::TOUCH_MOVE,
];

/// What a step does with its board, given the values that earlier steps have saved.
pub type Action = Box<dyn Fn(&mut Board, &mut Saved) -> testbed::Result + Send + Sync>;

/// Checks a step's value, before anything runs.
type Parse = fn(&Node, &mut Context) -> Result<Action>;

pub struct StepType {
    /// Its name, the shape of its value, and what it does.
    pub key: Key,
    pub kind: Kind,
    pub parse: Parse,
    pub target: Target,
    pub is_in_wokwi: bool,
    /// Whether a person would hesitate after it, as `--jitter` does.
    pub is_by_hand: bool,
    pub need: Need,
}

/// What a step needs of a physical unit.
#[derive(Clone, Copy)]
pub enum Need {
    Nothing,
    /// A probe or a fixture.
    ButtonsAndLeds,
    Fixture,
    PowerSwitch,
    /// No unit can do it, for this reason.
    Simulator(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Board,
    Server,
    Database,
}

/// What the tools need to know of one step's value.
#[derive(Default)]
pub enum Detail {
    #[default]
    None,
    Delay(Duration),
    /// The name of its file, in the scenario's folder of snapshots.
    Snapshot(String),
    /// A picture that it compares with.
    Reference(PathBuf),
    Request {
        is_get: bool,
        is_for_board: bool,
        /// Those that it sends.
        files: Vec<PathBuf>,
    },
    Wifi(bool),
    CutAtFlash,
    /// The part, the control and its value.
    Control(String, String, f64),
}

impl Detail {
    /// The files that a step sends. The same words name other files in another folder.
    pub fn files(&self) -> &[PathBuf] {
        match self {
            Self::Request { files, .. } => files,
            _ => &[],
        }
    }
}

impl StepType {
    const fn new(key: Key, kind: Kind, parse: Parse) -> Self {
        Self {
            key,
            kind,
            parse,
            target: Target::Board,
            is_in_wokwi: false,
            is_by_hand: false,
            need: Need::Nothing,
        }
    }

    const fn on(self, target: Target) -> Self {
        Self { target, ..self }
    }

    const fn also_in_wokwi(mut self) -> Self {
        self.is_in_wokwi = true;
        self
    }

    const fn by_hand(mut self) -> Self {
        self.is_by_hand = true;
        self
    }

    const fn needs(self, need: Need) -> Self {
        Self { need, ..self }
    }

    const fn needs_simulator(self, why: &'static str) -> Self {
        self.needs(Need::Simulator(why))
    }

    /// Whether it has a file or a program of the host, even where its value has no path.
    pub fn uses_host(&self) -> bool {
        self.kind == Kind::Snapshot || self.key.name() == command::RUN.key.name()
    }

    /// Whether its whole effect is in a checkpoint, and not in one scenario's files or database.
    pub fn is_shareable(&self) -> bool {
        self.kind != Kind::Snapshot && self.target != Target::Database
    }
}

fn action(
    run: impl Fn(&mut Board, &mut Saved) -> testbed::Result + Send + Sync + 'static,
) -> Result<Action> {
    Ok(Box::new(run))
}

/// A saved value that makes a step impossible is the server's fault, and not the file's.
fn unusable(error: Diagnostic) -> Stop {
    Stop::Failed(error.into_problem())
}
