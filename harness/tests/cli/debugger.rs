//! GDB on a port of `shakedown boot`, and through a stand-in for wokwi-server.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use object::{Object, ObjectSymbol};
use serde_json::{Value, json};
use shakedown_sim::Firmware;
use tungstenite::{Message, WebSocket};

use crate::cargo_runner::line_marked;
use crate::support::{BAD_INPUT, ENVIRONMENT, FAILED, OTHER_CHIPS, PASSED, Project, Ran, firmware};

/// Only so that a broken test ends.
const PATIENCE: Option<Duration> = Some(Duration::from_secs(120));

/// Ends the program if the test fails first.
pub struct Running(Option<Child>);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(Some(command.spawn().unwrap()))
    }

    /// The address that it announces.
    pub fn address(&mut self) -> String {
        let (stderr, mut line) = (self.0.as_mut().unwrap().stderr.as_mut(), String::new());
        BufReader::new(stderr.unwrap())
            .read_line(&mut line)
            .unwrap();
        let address = line
            .split_whitespace()
            .find(|word| word.starts_with("127.0.0.1:"));
        address.expect(&line).to_owned()
    }

    pub fn finish(mut self) -> Ran {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            _ = child.kill();
            _ = child.wait();
        }
    }
}

fn debug(project: &Project, name: &str) -> (Running, String) {
    let mut running = Running::start(project.command("boot --gdb 0").arg(firmware(name)));
    let address = running.address();
    (running, address)
}

fn total() -> u64 {
    let elf = std::fs::read(firmware("logs")).unwrap();
    object::File::parse(&*elf)
        .unwrap()
        .symbol_by_name("TOTAL")
        .unwrap()
        .address()
}

pub struct Client(BufReader<TcpStream>);

impl Client {
    pub fn connect(address: &str) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(PATIENCE).unwrap();
        Self(BufReader::new(stream))
    }

    fn send(&mut self, packet: &str) {
        let sum = packet.bytes().fold(0, u8::wrapping_add);
        write!(self.0.get_mut(), "${packet}#{sum:02x}").unwrap();
    }

    fn reply(&mut self) -> String {
        let mut bytes = Vec::new();
        self.0.skip_until(b'$').unwrap();
        self.0.read_until(b'#', &mut bytes).unwrap();
        self.0.read_exact(&mut [0; 2]).unwrap();
        String::from_utf8(bytes)
            .unwrap()
            .trim_end_matches('#')
            .to_owned()
    }

    pub fn ask(&mut self, packet: &str) -> String {
        self.send(packet);
        self.reply()
    }

    /// `monitor time`, in hexadecimal digits.
    fn time(&mut self) -> String {
        let time = self.ask("qRcmd,74696d65");
        assert_eq!(self.reply(), "OK");
        time
    }
}

#[test]
fn a_watchpoint_stops_before_the_store_and_time_stands_still() {
    let project = Project::bare("logs");
    let (running, address) = debug(&project, "logs");
    let (mut gdb, total) = (Client::connect(&address), total());
    assert_eq!(gdb.ask("p20"), "00000040", "it waits at the reset vector");
    assert_eq!(gdb.ask(&format!("Z2,{total:x},4")), "OK");
    // Start-up code stores to it too.
    let value = format!("m{total:x},4");
    while gdb.ask(&value) != "07000000" {
        gdb.ask(&format!("z2,{total:x},4"));
        gdb.ask("s");
        gdb.ask(&format!("Z2,{total:x},4"));
        assert!(gdb.ask("c").contains(&format!("watch:{total:x};")));
    }
    let time = gdb.time();
    assert!(gdb.ask("m10,4").starts_with('E'));
    assert!(
        gdb.ask("M42000020,1:00").starts_with('E'),
        "flash is not written"
    );
    assert_eq!(gdb.time(), time);
    gdb.ask(&format!("z2,{total:x},4"));
    gdb.ask("s");
    assert_ne!(gdb.time(), time);
    assert_eq!(gdb.ask(&value), "0c000000");
    assert_eq!(gdb.ask(&format!("M{total:x},4:2a000000")), "OK");
    assert_eq!(gdb.ask("c"), "W01");
    running.finish().exits(FAILED).says("total 42");
}

#[test]
fn a_client_that_talks_nonsense_or_leaves_makes_room_for_the_next() {
    let project = Project::bare("faults");
    let (running, address) = debug(&project, "faults");
    let mut first = Client::connect(&address);
    first.ask("Z0,40000000,2");
    first.0.get_mut().write_all(b"$m1#zz").unwrap();
    assert!(first.0.read_to_end(&mut Vec::new()).is_ok());
    Client::connect(&address).ask("g");
    let mut gdb = Client::connect(&address);
    gdb.send("c");
    gdb.0.get_mut().write_all(&[3]).unwrap();
    assert_eq!(gdb.reply(), "S02");
    assert_eq!(gdb.ask("vKill;1"), "OK");
    running.finish().exits(PASSED);
}

#[test]
fn a_project_s_port_opens_without_holding_the_board_up() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let project = Project::bare("logs").configured(&format!("gdbServerPort = {port}"));
    let boot = |flags: &str| Ran::of(project.command(flags).arg(firmware("logs")), "");
    boot(&format!("boot --gdb {port}"))
        .exits(ENVIRONMENT)
        .says("already in use");
    boot("boot --project .")
        .exits(PASSED)
        .says("warning: cannot listen for GDB");
    drop(taken);
    boot("boot --project .")
        .exits(PASSED)
        .says(&format!("127.0.0.1:{port}"));
}

#[test]
#[ignore = "needs gdb-multiarch"]
fn the_real_gdb_breaks_watches_steps_and_changes_memory() {
    let project = Project::bare("logs");
    let (running, address) = debug(&project, "logs");
    let script = format!(
        "set language c\ntarget remote {address}\nbreak logs.rs:{line}\ncontinue\nbacktrace\n\
         print $a0\ndelete\nwatch *(int *)&TOTAL\ncontinue\ncontinue\ndelete\n\
         rwatch *(int *)&TOTAL\ncontinue\ndelete\nstepi\nfinish\nprint/x $misa\n\
         monitor reset\nmaintenance flush register-cache\nprint/x $pc\n\
         tbreak logs::one_part\ncontinue\nset *(int *)&TOTAL = 77\ncontinue\n",
        line = line_marked("// three times"),
    );
    project.write("script", script);
    let mut gdb = Command::new("gdb-multiarch");
    gdb.args(["-batch", "-nx", "-x"])
        .arg(project.path("script"));
    let ran = Ran::from(gdb.arg(firmware("logs")).output().unwrap()).exits(PASSED);
    for text in [
        "logs::add",
        "$1 = 3\n",
        "Old value = 0\nNew value = 3\n",
        "Old value = 3\nNew value = 7\n",
        "Value = 7\n",
        "$2 = 0x40101104\n",
        "$3 = 0x40000000\n",
        "exited with code 01",
    ] {
        assert!(ran.stdout.contains(text), "no {text:?} in:\n{}", ran.stdout);
    }
    running.finish().exits(FAILED).says("total 77");
}

struct Bridge {
    socket: WebSocket<TcpStream>,
    console: Vec<u8>,
}

impl Bridge {
    /// Starts the program, and takes its greeting.
    fn open(project: &Project, flags: &str) -> (Running, Self) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("ws://{}", listener.local_addr().unwrap());
        let running =
            Running::start(&mut project.command(&format!("boot --wokwi-server {url} {flags}")));
        let (stream, _) = listener.accept().unwrap();
        stream.set_read_timeout(PATIENCE).unwrap();
        let mut socket = tungstenite::accept(stream).unwrap();
        assert!(socket.read().unwrap().is_text());
        let console = Vec::new();
        (running, Self { socket, console })
    }

    fn send(&mut self, message: &Value) {
        self.socket
            .send(Message::text(message.to_string()))
            .unwrap();
    }

    fn upload(&mut self, name: &str) {
        let flash = Firmware::load(&firmware(name)).unwrap().to_bytes();
        let pieces = [0..0x8000, 0x8000..0x9000, 0x1_0000..0x4_0000];
        let pieces = pieces.map(|range| json!([range.start, BASE64.encode(&flash[range])]));
        let elf = BASE64.encode(std::fs::read(firmware(name)).unwrap());
        self.send(&json!({"type": "start", "elf": elf, "espBin": pieces}));
    }

    /// Takes one message, and gives it if it is for GDB. Any third type would crash the real server.
    fn receive(&mut self) -> Option<String> {
        let message: Value = self
            .socket
            .read()
            .unwrap()
            .to_text()
            .unwrap()
            .parse()
            .unwrap();
        if message["type"] == "gdbResponse" {
            return Some(message["response"].as_str().unwrap().to_owned());
        }
        assert_eq!(message["type"], "uartData");
        self.console
            .extend(serde_json::from_value::<Vec<u8>>(message["bytes"].clone()).unwrap());
        None
    }

    fn await_text(&mut self, text: &str) {
        while !String::from_utf8_lossy(&self.console).contains(text) {
            assert_eq!(self.receive(), None);
        }
    }

    fn ask(&mut self, message: &Value) -> String {
        self.send(message);
        std::iter::repeat_with(|| self.receive())
            .flatten()
            .next()
            .unwrap()
    }
}

#[test]
fn wokwi_server_gives_the_firmware_and_gets_the_console_and_gdb() {
    let project = Project::bare("faults");
    let (running, mut bridge) = Bridge::open(&project, "");
    bridge.upload("faults");
    bridge.await_text("faults: ready");
    let packet = |text: &str| json!({"type": "gdb", "message": text});
    assert_eq!(bridge.ask(&packet("P5=78563412")), "$OK#9a");
    assert_eq!(bridge.ask(&packet("p5")), "$78563412#a4");
    bridge.send(&packet("c"));
    bridge.send(&json!({"type": "somethingNew"}));
    assert_eq!(bridge.ask(&json!({"type": "gdbBreak"})), "$S02#b5");
    drop(bridge);
    running.finish().exits(PASSED).says("faults: ready");
}

#[test]
fn the_elf_from_wokwi_server_decodes_its_logs() {
    let project = Project::bare("logs");
    let (running, mut bridge) = Bridge::open(&project, "--expect-text total");
    bridge.upload("logs");
    bridge.await_text("[DEBUG] line 499\ntotal");
    running.finish().exits(PASSED);
}

#[test]
fn a_bad_address_or_upload_is_named() {
    let project = Project::bare("logs");
    project
        .shakedown("boot --wokwi-server https://localhost")
        .exits(BAD_INPUT)
        .says("ws://");
    for (upload, code, text) in [
        (json!({"type": "start"}), ENVIRONMENT, "makes no sense"),
        (
            json!({"type": "start", "elf": "?", "espBin": []}),
            ENVIRONMENT,
            "damaged firmware",
        ),
        (
            json!({"type": "start", "elf": "", "espBin": [[u64::MAX, "AAAA"]]}),
            BAD_INPUT,
            "wokwi-server's firmware: 3 bytes",
        ),
    ] {
        let (running, mut bridge) = Bridge::open(&project, "");
        bridge.send(&upload);
        running.finish().exits(code).says(text);
    }
}

#[test]
#[ignore = "needs the firmware for the other chips"]
fn an_xtensa_core_stops_at_a_breakpoint_with_its_registers_in_gdbs_order() {
    const WINDOWBASE: usize = 69;
    const PS: usize = 73;
    for ((chip, _), words) in OTHER_CHIPS.into_iter().zip([105, 152]) {
        let name = format!("{chip}/faults");
        let elf = std::fs::read(firmware(&name)).unwrap();
        let file = object::File::parse(&*elf).unwrap();
        let main = file.symbol_by_name("main").unwrap().address() as u32;
        let (running, address) = debug(&Project::empty(), &name);
        let mut gdb = Client::connect(&address);
        assert_eq!(gdb.ask("p0"), "00040040", "it waits at the reset vector");
        assert_eq!(gdb.ask(&format!("Z1,{main:x},3")), "OK");
        gdb.ask("c");
        let all = gdb.ask("g");
        assert_eq!(all.len(), 8 * words);
        let word = |text: &str, at: usize| {
            u32::from_str_radix(&text[8 * at..][..8], 16)
                .unwrap()
                .swap_bytes()
        };
        assert_eq!(word(&all, 0), main);
        assert_eq!(gdb.ask(&format!("G{all}")), "OK");
        // `entry` turns the window by as much as the call has said, in PS.CALLINC.
        gdb.ask(&format!("z1,{main:x},3"));
        gdb.ask("s");
        let after = gdb.ask("g");
        assert_eq!(word(&after, 0), main + 3);
        assert_eq!(
            word(&after, WINDOWBASE),
            (word(&all, WINDOWBASE) + (word(&all, PS) >> 16 & 3)) % 16
        );
        assert_eq!(gdb.ask("P5=78563412"), "OK");
        assert_eq!(word(&gdb.ask("g"), 5), 0x1234_5678);
        drop(running);
    }
}
