//! A small HTTP and SQLite server. It is this test program, started again with other arguments.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;
use std::{env, fs, process, thread};

use rusqlite::Connection;
use serde_json::{Value as Json, json};

const SCHEMA: &str = "
    create table if not exists users (name text, money integer, token text);
    create table if not exists visits (virtual_ms integer);";

/// The project file's table for this server.
pub fn table() -> String {
    let program = json!(env::current_exe().unwrap());
    format!(
        r#"[shakedown.server]
command = [{program}, "--exact", "support::server::serve", "--ignored", "--nocapture", "--quiet",
           "port={{port}}", "db={{dir}}/app.db", "seed={{seed}}"]
ready = "/health"
clock-header = "X-Clock"
database = "{{dir}}/app.db"
redact = ["users.token"]"#
    )
}

pub fn argument(name: &str) -> Option<String> {
    env::args().find_map(|word| Some(word.strip_prefix(name)?.to_owned()))
}

#[test]
#[ignore = "not a test, but the server that the tests start"]
fn serve() {
    let Some(port) = argument("port=") else {
        return;
    };
    let database = Connection::open(argument("db=").unwrap()).unwrap();
    database.execute_batch(SCHEMA).unwrap();
    let host = argument("host=").unwrap_or("127.0.0.1".to_owned());
    let listener = TcpListener::bind((host, port.parse().unwrap())).unwrap();
    for mut stream in listener.incoming().flatten() {
        if let Some(request) = Request::read(&stream) {
            // A file in the project's folder can give the headers and the body that the firmware gets.
            if let ("GET /hello", Ok(reply)) = (&*request.line, fs::read_to_string("hello")) {
                _ = stream.write_all(format!("HTTP/1.1 200 OK\r\n{reply}").as_bytes());
                continue;
            }
            if let Some(to) = request.line.strip_prefix("GET /moved?") {
                _ = write!(stream, "HTTP/1.1 302 -\r\nLocation: {to}\r\n\r\n");
                continue;
            }
            let (status, body) = answer(&request, &database);
            let body = body.to_string();
            let head = format!("Content-Length: {}\r\nConnection: close", body.len());
            _ = stream.write_all(format!("HTTP/1.1 {status} -\r\n{head}\r\n\r\n{body}").as_bytes());
        }
    }
}

fn answer(request: &Request, database: &Connection) -> (u16, Json) {
    let clock: Option<i64> = request.header("x-clock").and_then(|ms| ms.parse().ok());
    match request.line.as_str() {
        "GET /health" => (200, json!({})),
        "GET /hello" => {
            let visit = "insert into visits values (?)";
            database.execute(visit, [clock]).unwrap();
            (200, json!("hello, board"))
        }
        "POST /users" => {
            let token = format!("token-{}", process::id());
            let user = (request.body["name"].as_str(), &token);
            let join = "insert into users values (?, 10, ?)";
            database.execute(join, user).unwrap();
            (201, json!({ "token": token }))
        }
        "POST /sql" => {
            let sql = request.body.as_str().unwrap();
            match env::var("TEST_DATABASE")
                .map(|url| postgres::Client::connect(&url, postgres::NoTls))
            {
                Ok(client) => client.unwrap().batch_execute(sql).unwrap(),
                Err(_) => database.execute_batch(sql).unwrap(),
            }
            (200, json!({}))
        }
        "GET /me" => {
            let find = "select name from users where token = ?";
            let token = [request.header("authorization")];
            match database.query_row(find, token, |row| row.get::<_, String>(0)) {
                Ok(name) => (200, json!({ "name": name, "pets": ["cat"] })),
                Err(_) => (401, json!({ "error": "who are you?" })),
            }
        }
        "POST /echo" => (200, json!([request.header("content-type"), request.text])),
        "GET /later" => {
            let database = Connection::open(argument("db=").unwrap()).unwrap();
            thread::spawn(move || {
                thread::sleep(Duration::from_millis(300));
                database.execute_batch("insert into visits values (0)")
            });
            (200, json!({}))
        }
        "GET /once" => {
            if fs::remove_file("once").is_ok() {
                database
                    .execute_batch("insert into visits values (0)")
                    .unwrap();
            }
            (200, json!({}))
        }
        "GET /large" => (200, json!(" ".repeat(11 << 20) + "end")),
        "GET /silence" => {
            fs::write("silent", "").unwrap();
            loop {
                thread::park();
            }
        }
        "GET /exit" => {
            eprintln!("asked to exit");
            process::exit(7)
        }
        line => {
            let seed = argument("seed=");
            (200, json!({ "line": line, "clock": clock, "seed": seed }))
        }
    }
}

struct Request {
    /// The method and the path.
    line: String,
    headers: Vec<String>,
    text: String,
    body: Json,
}

impl Request {
    fn read(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let mut lines = reader.by_ref().lines().map_while(Result::ok);
        let mut request = Self {
            line: lines.next()?.rsplit_once(' ')?.0.to_owned(),
            headers: lines.take_while(|line| !line.is_empty()).collect(),
            text: String::new(),
            body: Json::Null,
        };
        let length = request.header("content-length").unwrap_or("0");
        let body = reader.take(length.parse().ok()?);
        request.text = std::io::read_to_string(body).ok()?;
        request.body = request.text.parse().unwrap_or_default();
        Some(request)
    }

    fn header(&self, name: &str) -> Option<&str> {
        let mut pairs = self.headers.iter().filter_map(|line| line.split_once(": "));
        Some(pairs.find(|(key, _)| key.eq_ignore_ascii_case(name))?.1)
    }
}
