//! `shakedown serve`, as its clients see it.

mod guards;
mod others;
mod parts;
mod running;
mod steps;

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::Child;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};
use tempfile::NamedTempFile;
use tungstenite::{Message, WebSocket};

use crate::support::{PATIENCE, Project, firmware};

const MILLISECOND: u64 = 1_000_000;

struct Server {
    process: Child,
    /// Its working folder.
    home: Project,
    address: String,
    /// Its standard error, which could fill a pipe.
    log: NamedTempFile,
}

impl Server {
    fn start() -> Self {
        let home = Project::empty();
        let (mut command, log) = (home.command("serve"), NamedTempFile::new().unwrap());
        let mut process = command.stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut line = String::new();
        let mut output = BufReader::new(process.stdout.as_mut().unwrap());
        output.read_line(&mut line).unwrap();
        let address = line.split('/').nth(2).expect(&line).to_owned();
        Self {
            process,
            home,
            address,
            log,
        }
    }

    fn stream(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        stream
    }

    fn connect(&self) -> Client {
        let url = format!("ws://{}/api/ws/beta", self.address);
        let (socket, _) = tungstenite::client(url, self.stream()).unwrap();
        let mut client = Client {
            socket,
            events: Vec::new(),
            count: 0,
        };
        let hello = client.receive();
        assert!(hello["type"] == "hello" && hello["protocolVersion"] == 1);
        client
    }

    /// A client that has uploaded `build/<name>.elf` as `app.elf`, and the project's diagram.
    fn prepare(&self, name: &str, project: &Project) -> Client {
        let mut client = self.connect();
        let text = project.read("diagram.json");
        client.ask(
            "file:upload",
            json!({ "name": "diagram.json", "text": text }),
        );
        client.upload("app.elf", &std::fs::read(firmware(name)).unwrap());
        client
    }

    /// The same, listening to a board that is paused at power-on.
    fn paused(&self, name: &str, project: &Project) -> Client {
        let mut client = self.prepare(name, project);
        client.ask("serial-monitor:listen", Json::Null);
        client.ask("sim:start", json!({ "firmware": "app.elf", "pause": true }));
        client
    }

    fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

struct Client {
    socket: WebSocket<TcpStream>,
    /// All so far.
    events: Vec<Json>,
    count: usize,
}

impl Client {
    fn receive(&mut self) -> Json {
        loop {
            if let Message::Text(text) = self.socket.read().unwrap() {
                let message: Json = text.parse().unwrap();
                if message["type"] == "event" {
                    self.events.push(message.clone());
                }
                return message;
            }
        }
    }

    /// The next message that is no event.
    fn answer(&mut self) -> Json {
        let mut messages = std::iter::repeat_with(|| self.receive());
        messages.find(|it| it["type"] != "event").unwrap()
    }

    fn send(&mut self, command: &str, params: Json) {
        self.count += 1;
        let id = self.count.to_string();
        let message = json!({ "type": "command", "command": command, "params": params, "id": id });
        (self.socket.send(Message::text(message.to_string()))).unwrap();
    }

    #[track_caller]
    fn exchange(&mut self, command: &str, params: Json) -> Json {
        self.send(command, params);
        let response = self.answer();
        assert_eq!(response["id"], self.count.to_string(), "{response}");
        assert_eq!(response["command"], command);
        response
    }

    #[track_caller]
    fn ask(&mut self, command: &str, params: Json) -> Json {
        let mut response = self.exchange(command, params);
        assert_eq!(response["error"], false, "{response}");
        response["result"].take()
    }

    /// Returns the error's code.
    #[track_caller]
    fn is_refused(&mut self, command: &str, params: Json, why: &str) -> u64 {
        let response = self.exchange(command, params);
        let message = response["result"]["message"].as_str().unwrap_or_default();
        assert!(
            response["error"] == true && message.contains(why),
            "{response}"
        );
        response["result"]["code"].as_u64().unwrap()
    }

    fn upload(&mut self, name: &str, bytes: &[u8]) {
        let binary = BASE64_STANDARD.encode(bytes);
        self.ask("file:upload", json!({ "name": name, "binary": binary }));
    }

    #[track_caller]
    fn step(&mut self, step: Json) -> Json {
        self.ask("step:run", json!({ "step": step }))
    }

    #[track_caller]
    fn write(&mut self, text: &str) {
        self.ask("serial-monitor:write", json!({ "bytes": text.as_bytes() }));
    }

    #[track_caller]
    fn next_event(&mut self, name: &str) -> Json {
        loop {
            let message = self.receive();
            assert_eq!(message["type"], "event", "{message}");
            if message["event"] == name {
                return message;
            }
        }
    }

    /// Returns the event of the pause.
    #[track_caller]
    fn run_for(&mut self, millis: u64) -> Json {
        self.ask("sim:resume", json!({ "pauseAfter": millis * MILLISECOND }));
        self.next_event("sim:pause")
    }

    /// As wokwi-cli's `wait-serial` does it.
    #[track_caller]
    fn run_to(&mut self, text: &str) {
        let point = json!({ "id": text, "type": "serial-bytes", "bytes": text.as_bytes() });
        self.ask("pause-point:add", point);
        let pause = self.run_for(5000);
        assert_eq!(pause["payload"]["pausePoint"], text, "{}", self.console());
    }

    fn nanos(&mut self) -> u64 {
        self.ask("sim:status", Json::Null)["nanos"]
            .as_u64()
            .unwrap()
    }

    fn payloads(&self, name: &str) -> Vec<Json> {
        let named = self.events.iter().filter(|it| it["event"] == name);
        named.map(|it| it["payload"].clone()).collect()
    }

    fn console(&self) -> String {
        let bytes = |mut it: Json| serde_json::from_value::<Vec<u8>>(it["bytes"].take()).unwrap();
        let all = self.payloads("serial-monitor:data").into_iter();
        String::from_utf8_lossy(&Vec::from_iter(all.flat_map(bytes))).into_owned()
    }
}

fn decoded(text: &Json) -> Vec<u8> {
    BASE64_STANDARD.decode(text.as_str().unwrap()).unwrap()
}

/// The flash of a firmware as ESP-IDF's three files, by their offsets.
fn sections(name: &str) -> [(usize, Vec<u8>); 3] {
    let flash = shakedown_sim::Firmware::load(&firmware(name)).unwrap();
    let flash = flash.to_bytes();
    [0..0x8000, 0x8000..0x9000, 0x1_0000..0x10_0000].map(|it| (it.start, flash[it].to_vec()))
}
