//! A server process with a database of its own, and clients for it.

use std::cell::Cell;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rusqlite::{Connection, types::Value as Sql};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const MINUTE: u64 = 60_000;

pub struct Server {
    pub process: Child,
    pub address: String,
    /// The virtual time that requests claim.
    pub now: Cell<u64>,
    dir: TempDir,
}

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: Value,
}

impl Reply {
    #[track_caller]
    pub fn ok(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        self.body
    }

    /// Asserts a refusal, and gives its message.
    #[track_caller]
    pub fn refused(self, status: u16, code: &str) -> String {
        assert_eq!(
            (self.status, &self.body["error"]),
            (status, &json!(code)),
            "{}",
            self.body
        );
        self.body["message"].as_str().unwrap().to_owned()
    }
}

pub fn command(db: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_battleship-server"));
    command.args(["--port", "0", "--db"]).arg(db);
    command
}

fn launch(dir: &TempDir, flags: &[&str]) -> (Child, String) {
    let mut process = command(&dir.path().join("game.db"))
        .args(flags)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut line = String::new();
    BufReader::new(process.stdout.take().unwrap())
        .read_line(&mut line)
        .unwrap();
    let address = line
        .trim()
        .strip_prefix("listening on http://")
        .expect("the server starts");
    (process, address.to_owned())
}

impl Server {
    const FOR_TESTS: &[&str] = &["--seed", "7", "--test-clock"];

    pub fn start() -> Self {
        Self::with(Self::FOR_TESTS)
    }

    pub fn with(flags: &[&str]) -> Self {
        let dir = TempDir::new().unwrap();
        let (process, address) = launch(&dir, flags);
        Self {
            process,
            address,
            now: Cell::new(0),
            dir,
        }
    }

    pub fn kill(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }

    pub fn restart(&mut self) {
        self.restart_with(Self::FOR_TESTS);
    }

    pub fn restart_with(&mut self, flags: &[&str]) {
        self.kill();
        (self.process, self.address) = launch(&self.dir, flags);
    }

    pub fn db(&self) -> PathBuf {
        self.dir.path().join("game.db")
    }

    /// The rows of a statement, as a JSON array of arrays.
    pub fn sql(&self, sql: &str) -> Value {
        let db = Connection::open(self.db()).unwrap();
        let mut statement = db.prepare(sql).unwrap();
        let columns = 0..statement.column_count();
        let plain = |value| match value {
            Sql::Integer(number) => json!(number),
            Sql::Text(text) => json!(text),
            _ => Value::Null,
        };
        let rows = statement.query_map([], |row| {
            columns
                .clone()
                .map(|i| row.get(i).map(plain))
                .collect::<Result<Value, _>>()
        });
        rows.unwrap().map(Result::unwrap).collect()
    }

    /// Every row of every table.
    pub fn dump(&self) -> Value {
        let tables = self.sql("SELECT name FROM sqlite_schema WHERE type = 'table'");
        let names = tables
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row[0].as_str().unwrap());
        names
            .map(|name| (name, self.sql(&format!("SELECT * FROM {name}"))))
            .collect()
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream
            .set_read_timeout(Some(Duration::from_secs(60)))
            .unwrap();
        stream
    }

    pub fn send(&self, method: &str, path: &str, headers: &str, body: &str) -> Reply {
        let mut stream = self.connect();
        let length = body.len();
        let head =
            format!("{method} {path} HTTP/1.1\r\nHost: test\r\nConnection: close\r\n{headers}");
        stream
            .write_all(format!("{head}Content-Length: {length}\r\n\r\n{body}").as_bytes())
            .unwrap();
        read_reply(stream)
    }

    /// A client with no session.
    pub fn stranger(&self) -> Client {
        Client {
            name: String::new(),
            token: None,
        }
    }

    pub fn join(&self, name: &str) -> Client {
        let session = self
            .stranger()
            .post(self, "/armada/join", json!({"user": name}))
            .ok();
        Client::new(name, &session)
    }

    /// Joins Armada, and places [`fleet`].
    pub fn player(&self, name: &str) -> Client {
        let client = self.join(name);
        client
            .post(
                self,
                "/armada/fleet",
                json!({"user": name, "ships": fleet()}),
            )
            .ok();
        client
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

pub fn read_reply(mut stream: TcpStream) -> Reply {
    let mut text = String::new();
    // A server that leaves a body unread resets the connection after its reply.
    let _ = stream.read_to_string(&mut text);
    let (head, body) = text.split_once("\r\n\r\n").expect("a reply");
    let status = head.split(' ').nth(1).unwrap().parse().unwrap();
    Reply {
        status,
        head: head.to_lowercase(),
        body: serde_json::from_str(body).unwrap_or_default(),
    }
}

pub struct Client {
    pub name: String,
    pub token: Option<String>,
}

impl Client {
    pub fn new(name: &str, session: &Value) -> Self {
        Self {
            name: name.to_owned(),
            token: session["token"].as_str().map(str::to_owned),
        }
    }

    pub fn send(&self, server: &Server, method: &str, path: &str, body: &str) -> Reply {
        let mut headers = format!("X-Virtual-Time-Ms: {}\r\n", server.now.get());
        if let Some(token) = &self.token {
            headers += &format!("Authorization: Bearer {token}\r\n");
        }
        server.send(method, path, &headers, body)
    }

    pub fn get(&self, server: &Server, path: &str) -> Reply {
        self.send(server, "GET", path, "")
    }

    pub fn post(&self, server: &Server, path: &str, body: Value) -> Reply {
        self.send(server, "POST", path, &body.to_string())
    }

    pub fn turn(&self, server: &Server, round: u32, moves: &[Value]) -> Reply {
        self.post(
            server,
            "/armada/turn",
            json!({"user": self.name, "round": round, "moves": moves}),
        )
    }
}

/// Ship `n` lies across row `n` from column 0. Only the last has a path: two rows down and back.
pub fn fleet() -> Value {
    let ship = |(y, length)| json!({"coords": (0..length).map(|x| [x, y]).collect::<Vec<_>>()});
    let mut ships: Value = (0..).zip([5, 4, 3, 3, 2]).map(ship).collect();
    ships[4]["paths"] = json!([[0, 4], [0, 6]]);
    ships
}

pub fn shoot(target: &str, x: u8, y: u8) -> Value {
    json!({"Type": "SHOOT", "x": x, "y": y, "target": target})
}
