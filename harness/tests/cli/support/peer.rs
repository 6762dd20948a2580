//! A service and a client that speak no HTTP. Each is this test program, started again with other
//! arguments.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, process, thread};

use rusqlite::Connection;
use serde_json::json;

use super::server::argument;

/// The command, as TOML. `arguments` are separated by spaces.
pub fn command(arguments: &str) -> String {
    let program = env::current_exe().unwrap();
    let own = "--exact support::peer::act --ignored --nocapture --quiet";
    let words = own.split(' ').chain(arguments.split(' '));
    json!(Vec::from_iter(
        [program.to_str().unwrap()].into_iter().chain(words)
    ))
    .to_string()
}

fn connect(port: &str) -> TcpStream {
    TcpStream::connect(("127.0.0.1", port.parse().unwrap())).unwrap()
}

fn read(mut socket: &TcpStream) -> String {
    let mut bytes = [0; 256];
    let length = socket.read(&mut bytes).unwrap_or(0);
    String::from_utf8_lossy(&bytes[..length]).into_owned()
}

/// Keeps another thread busy for long, while this one sleeps.
fn think(word: &str) -> String {
    let ((sender, answer), word) = (mpsc::channel(), word.to_owned());
    thread::spawn(move || {
        let began = Instant::now();
        while began.elapsed() < Duration::from_millis(40) {}
        sender.send(word.to_uppercase())
    });
    answer.recv().unwrap()
}

#[test]
#[ignore = "not a test, but a program that the tests start"]
fn act() {
    if let (Some(port), Some(word)) = (argument("call="), argument("say=")) {
        let mut socket = connect(&port);
        socket.write_all(word.as_bytes()).unwrap();
        let reply = read(&socket);
        println!("heard {reply} of {} bytes", reply.len());
        process::exit(reply.is_empty().into());
    }
    let Some(port) = argument("port=") else {
        return;
    };
    let address = ("127.0.0.1", port.parse().unwrap());
    if let Some(file) = argument("db=") {
        let schema = "create table if not exists words (word text)";
        Connection::open(file)
            .unwrap()
            .execute_batch(schema)
            .unwrap();
    }
    // It fails unless the service that it needs is up.
    let next = argument("next=").inspect(|port| drop(connect(port)));
    if let Some(port) = argument("also=") {
        let listener = TcpListener::bind(("127.0.0.1", port.parse().unwrap())).unwrap();
        thread::spawn(move || {
            for mut socket in listener.incoming().flatten() {
                _ = socket.write_all(format!("also-{}", think(&read(&socket))).as_bytes());
            }
        });
    }
    let datagrams = UdpSocket::bind(address).unwrap();
    thread::spawn(move || {
        let mut bytes = [0; 256];
        while let Ok((length, from)) = datagrams.recv_from(&mut bytes) {
            let reply = think(str::from_utf8(&bytes[..length]).unwrap());
            datagrams.send_to(reply.as_bytes(), from).unwrap();
        }
    });
    for socket in TcpListener::bind(address).unwrap().incoming().flatten() {
        let next = next.clone();
        thread::spawn(move || while answer(&socket, next.as_deref()).is_some() {});
    }
}

fn answer(mut socket: &TcpStream, next: Option<&str>) -> Option<()> {
    let word = Some(read(socket)).filter(|word| !word.is_empty())?;
    if let Some(file) = argument("db=") {
        let database = Connection::open(file).unwrap();
        (database.execute("insert into words values (?)", [&word])).unwrap();
    }
    let reply = match (&*word, next) {
        (_, Some(port)) => relay(&word, connect(port)),
        ("(", _) => return Some(()),
        ("later", _) => {
            thread::sleep(Duration::from_millis(400));
            "at-last".to_owned()
        }
        ("date", _) => argument("start=")?,
        ("spin", _) => {
            eprintln!("going round");
            loop {
                std::hint::spin_loop();
            }
        }
        ("exit", _) => {
            eprintln!("told to go");
            process::exit(9)
        }
        _ => think(word.trim_start_matches('(')),
    };
    // The second write is held back until the first has been acknowledged.
    let (first, second) = reply.split_at(1);
    (socket
        .write_all(first.as_bytes())
        .and(socket.write_all(second.as_bytes())))
    .ok()
}

/// After some turns, Linux puts its acknowledgements off, and the word then waits behind the `(`.
fn relay(word: &str, mut next: TcpStream) -> String {
    let mut reply = String::new();
    for turn in ["ab", "cd", word] {
        next.write_all(b"(")
            .and(next.write_all(turn.as_bytes()))
            .unwrap();
        reply.clear();
        while reply.len() < turn.len() {
            reply += &read(&next);
        }
    }
    reply + "!"
}
