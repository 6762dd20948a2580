//! The other end of the commands that serve a WebSocket.

use std::fs;
use std::net::TcpStream;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::bench::loads::Project;
use crate::bench::stopwatch::{Speed, Stopwatch, number};

const PATIENCE: Duration = Duration::from_secs(120);

struct Socket(WebSocket<TcpStream>);

impl Socket {
    /// To the address that the command prints.
    fn connect(watch: &mut Stopwatch, path: &str) -> Result<Self> {
        let line = watch.wait_for("://127.0.0.1:")?;
        let address = line
            .split(['/', ' ', '\n'])
            .find(|it| it.starts_with("127."));
        let address = address.context("no address")?;
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        Ok(Self(
            tungstenite::client(format!("ws://{address}{path}"), stream)?.0,
        ))
    }

    fn send(&mut self, text: impl ToString) -> Result<()> {
        Ok(self.0.send(text.to_string().into())?)
    }

    fn receive(&mut self) -> Result<Value> {
        loop {
            if let Message::Text(text) = self.0.read()? {
                return Ok(serde_json::from_str(&text)?);
            }
        }
    }

    /// A command of Wokwi's API.
    fn ask(&mut self, command: &str, params: Value) -> Result<Value> {
        self.send(json!({ "type": "command", "id": "1", "command": command, "params": params }))?;
        loop {
            let mut message = self.receive()?;
            ensure!(message["error"] != true, "{command}: {message}");
            if message["type"] == "response" {
                return Ok(message["result"].take());
            }
        }
    }

    fn upload(&mut self, name: &str, file: &Path) -> Result<Value> {
        let binary = BASE64_STANDARD.encode(fs::read(file)?);
        self.ask("file:upload", json!({ "name": name, "binary": binary }))
    }
}

/// Uploads the project, and has its steps performed while it listens to the console.
pub fn serve(mut watch: Stopwatch, project: &Project) -> Result<Speed> {
    let mut socket = Socket::connect(&mut watch, "/api/ws/beta")?;
    socket.upload("diagram.json", &project.folder.join("diagram.json"))?;
    socket.upload("firmware", &project.firmware)?;
    socket.ask("serial-monitor:listen", Value::Null)?;
    socket.ask(
        "sim:start",
        json!({ "firmware": "firmware", "pause": true }),
    )?;
    let result = socket.ask("step:run", json!({ "step": project.scenario["steps"] }))?;
    Ok(Speed {
        virtual_seconds: number(&result, "nanos")? / 1e9,
        seconds: watch.seconds()?,
    })
}

/// After the scenario, watches the boards at full speed as the page would, for half as long again.
pub fn play(mut watch: Stopwatch, scenario_seconds: f64) -> Result<Speed> {
    let mut socket = Socket::connect(&mut watch, "/socket")?;
    socket.send(json!({ "speed": null }))?;
    loop {
        let message = socket.receive()?;
        match message[0].as_str() {
            Some("more") => socket.send("more")?,
            Some("failure" | "refused") if !message[1].is_null() => bail!("{message}"),
            Some("clock") => {
                let virtual_seconds = number(&message[1], "now")? / 1000.0;
                if virtual_seconds >= 1.5 * scenario_seconds {
                    let seconds = watch.seconds()?;
                    return Ok(Speed {
                        virtual_seconds,
                        seconds,
                    });
                }
            }
            _ => {}
        }
    }
}
