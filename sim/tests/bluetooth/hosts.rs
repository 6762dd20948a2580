//! The host's end of HCI, for each board of a world. Bytes are written as hex digits.

use std::path::Path;
use std::time::Duration;

use shakedown_sim::{BlePacket, BleSender, BoardSpec, Diagram, Event, EventKind};
use shakedown_sim::{Firmware, Network, World};

const TIMEOUT: Duration = Duration::from_secs(10);
pub const A_WHILE: Duration = Duration::from_millis(400);
/// The boards' public addresses, each after its type.
pub const ADDRESSES: [&str; 3] = ["00110100c40a26", "00150100c40a26", "00190100c40a26"];

/// How events start, without their lengths.
pub const DISCONNECTED: &str = "05";
const COMMAND_COMPLETE: &str = "0e";
const COMMAND_STATUS: &str = "0f";
pub const REPORT: &str = "3e02";
pub const CONNECTED: &str = "3e0a";

const SET_EVENT_MASK: u16 = 0x0c01;
const LE_SET_EVENT_MASK: u16 = 0x2001;
const SET_ADVERTISING_PARAMETERS: u16 = 0x2006;
const SET_ADVERTISING_DATA: u16 = 0x2008;
const SET_SCAN_RESPONSE_DATA: u16 = 0x2009;
const SET_ADVERTISING_ENABLE: u16 = 0x200a;
const SET_SCAN_PARAMETERS: u16 = 0x200b;
const SET_SCAN_ENABLE: u16 = 0x200c;
const CREATE_CONNECTION: u16 = 0x200d;

/// Types of advertising, and of reports.
pub const UNDIRECTED: u8 = 0;
/// Every 30 ms, with no latency, and a timeout of a second.
pub const CONNECTION: &str = "1800 1800 0000 6400 0000 0000";

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn board() -> BoardSpec {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../build/hci.elf");
    assert!(path.exists(), "run `cargo xtask firmware hci` first");
    BoardSpec {
        firmware: Firmware::load(&path).unwrap(),
        diagram: Diagram::bare(),
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Host {
    /// What is not yet a whole line, and not yet a whole packet.
    line: String,
    stream: String,
    is_ready: bool,
    unread: Vec<String>,
    /// The payloads of all ACL packets.
    pub received: String,
    pub events: Vec<Event>,
}

impl Host {
    fn hear(&mut self, event: Event) {
        if let EventKind::Console(bytes) = &event.kind {
            self.line += &String::from_utf8_lossy(bytes);
        }
        if self.line.ends_with('\n') {
            let line = std::mem::take(&mut self.line);
            self.stream += if self.is_ready { line.trim() } else { "" };
            self.is_ready |= line.contains("hci: ready");
            while self.take_packet().is_some() {}
        }
        if !matches!(event.kind, EventKind::Console(_)) {
            self.events.push(event);
        }
    }

    fn take_packet(&mut self) -> Option<()> {
        let is_event = self.stream.starts_with("04");
        let (length, header) = if is_event { (4, 6) } else { (6, 10) };
        let length = usize::from_str_radix(self.stream.get(length..length + 2)?, 16).unwrap();
        let payload = self.stream.get(header..header + 2 * length)?;
        match is_event {
            true => self.unread.push([&self.stream[2..4], payload].concat()),
            false => self.received += payload,
        }
        self.stream.drain(..header + 2 * length);
        Some(())
    }
}

pub struct Hosts {
    pub world: World,
    pub all: Vec<Host>,
    /// The longest that the world is run at once, and the board at whose every byte it stops.
    pub slice: Duration,
    pub watch: Option<usize>,
}

impl Hosts {
    pub fn new(boards: usize) -> Self {
        let world = World::new(1, &vec![board(); boards], Network::default());
        Self::of(world, boards)
    }

    pub fn of(world: World, boards: usize) -> Self {
        let mut hosts = Self {
            world,
            all: vec![Host::default(); boards],
            slice: TIMEOUT,
            watch: None,
        };
        for board in 0..boards {
            hosts.until(board, "start", |host| host.is_ready.then_some(()));
            hosts.world.board_mut(board).keep_ble_packets();
            hosts.command(board, SET_EVENT_MASK, "ffffffffffffff3f");
            // All but the request for new parameters, which the controller then grants itself.
            hosts.command(board, LE_SET_EVENT_MASK, "dfff0f0000000000");
        }
        hosts
    }

    pub fn pass(&mut self, time: Duration) {
        let deadline = self.world.now() + time;
        while self.world.now() < deadline {
            let until = deadline.min(self.world.now() + self.slice);
            self.world.run_until(until, self.watch).unwrap();
            for (board, host) in self.all.iter_mut().enumerate() {
                let events = self.world.board_mut(board).take_events();
                events.into_iter().for_each(|event| host.hear(event));
            }
        }
    }

    #[track_caller]
    fn until<T>(&mut self, board: usize, what: &str, find: impl Fn(&mut Host) -> Option<T>) -> T {
        let deadline = self.world.now() + TIMEOUT;
        loop {
            let host = &mut self.all[board];
            if let Some(found) = find(host) {
                return found;
            }
            assert!(self.world.now() < deadline, "no {what}: {host:?}");
            self.pass(Duration::from_millis(5));
        }
    }

    /// Takes the first event that starts so, and returns the rest of it.
    #[track_caller]
    pub fn event(&mut self, board: usize, start: &str) -> String {
        self.until(board, start, |host| {
            let place = host.unread.iter().position(|it| it.starts_with(start))?;
            Some(host.unread.remove(place).split_off(start.len()))
        })
    }

    /// Those that start so, of the next while, without their repeats.
    pub fn events(&mut self, board: usize, start: &str) -> Vec<String> {
        self.pass(A_WHILE / 4);
        self.all[board].unread.clear();
        self.pass(A_WHILE);
        let unread = self.all[board].unread.iter();
        let mut all: Vec<_> = unread.filter_map(|it| it.strip_prefix(start)).collect();
        all.sort_unstable();
        all.dedup();
        all.into_iter().map(str::to_owned).collect()
    }

    fn write(&mut self, board: usize, header: &[u8], padding: &str, rest: &str) {
        let rest = rest.replace(' ', "");
        let line = format!("{}{:02x}{padding}{rest}\n", hex(header), rest.len() / 2);
        self.world.board_mut(board).write_console(line.as_bytes());
    }

    /// It must succeed. Returns what follows the status.
    #[track_caller]
    pub fn command(&mut self, board: usize, opcode: u16, parameters: &str) -> String {
        let [low, high] = opcode.to_le_bytes();
        self.write(board, &[1, low, high], "", parameters);
        let answer = self.until(board, "answer", |host| {
            let answers = |it: &String| [COMMAND_COMPLETE, COMMAND_STATUS].contains(&&it[..2]);
            Some(host.unread.remove(host.unread.iter().position(answers)?))
        });
        let (status, rest) = match answer.starts_with(COMMAND_STATUS) {
            true => (&answer[2..4], ""),
            false => answer[8..].split_at(2),
        };
        assert_eq!(status, "00", "the status of {opcode:04x}");
        rest.to_owned()
    }

    /// Every 20 ms. `own` is the type of its address, and `peer` an address after its type.
    #[track_caller]
    pub fn advertise(&mut self, board: usize, kind: u8, own: u8, peer: &str, policy: u8) {
        let parameters = format!("2000 2000 {kind:02x} {own:02x} {peer} 07 {policy:02x}");
        self.command(board, SET_ADVERTISING_PARAMETERS, &parameters);
        self.command(board, SET_ADVERTISING_DATA, &format!("{:0<64}", "03020106"));
        self.command(
            board,
            SET_SCAN_RESPONSE_DATA,
            &format!("{:0<64}", "030209aa"),
        );
        self.command(board, SET_ADVERTISING_ENABLE, "01");
    }

    #[track_caller]
    pub fn scan(&mut self, board: usize, is_active: bool, policy: u8) {
        let parameters = format!("{:02x} 3000 3000 00 {policy:02x}", u8::from(is_active));
        self.command(board, SET_SCAN_PARAMETERS, &parameters);
        self.command(board, SET_SCAN_ENABLE, "01 00");
    }

    #[track_caller]
    pub fn stop_scan(&mut self, board: usize) {
        self.command(board, SET_SCAN_ENABLE, "00 00");
    }

    #[track_caller]
    pub fn initiate(&mut self, board: usize, own: u8, peer: &str) {
        let parameters = format!("3000 3000 00 {peer} {own:02x} {CONNECTION}");
        self.command(board, CREATE_CONNECTION, &parameters);
    }

    /// Waits for a connection, and returns its end there.
    #[track_caller]
    pub fn connected(&mut self, board: usize) -> End {
        let event = self.event(board, &format!("{CONNECTED}00"));
        End {
            board,
            handle: event[..4].to_owned(),
            peer: event[6..20].to_owned(),
        }
    }

    #[track_caller]
    pub fn connect(&mut self, central: usize, peripheral: usize) -> [End; 2] {
        self.advertise(peripheral, UNDIRECTED, 0, ADDRESSES[0], 0);
        self.initiate(central, 0, ADDRESSES[peripheral]);
        [central, peripheral].map(|board| self.connected(board))
    }

    pub fn send(&mut self, from: &End, data: &str) {
        let [high, low] = u16::from_str_radix(&from.handle, 16).unwrap().to_be_bytes();
        self.write(from.board, &[2, high, low], "00", data);
    }

    /// The longest payload goes each way, and arrives once and whole.
    #[track_caller]
    pub fn check(&mut self, [one, other]: &[End; 2]) {
        for (from, to) in [(one, other), (other, one)] {
            let data = hex(&Vec::from_iter((0..=250).map(|it| it ^ from.board as u8)));
            self.send(from, &data);
            let whole = |host: &mut Host| (host.received.len() >= data.len()).then_some(());
            self.until(to.board, "data", whole);
            self.pass(A_WHILE / 4);
            assert_eq!(std::mem::take(&mut self.all[to.board].received), data);
        }
    }

    /// What a board's chip has sent since the last call.
    pub fn sent(&mut self, board: usize) -> Vec<BlePacket> {
        let mut packets = self.world.board_mut(board).take_ble_packets();
        packets.retain(|it| it.sender == BleSender::Chip);
        packets
    }

    /// What it sends in the next while.
    pub fn sends(&mut self, board: usize) -> Vec<BlePacket> {
        self.sent(board);
        self.pass(A_WHILE);
        let sent = self.sent(board);
        assert!(!sent.is_empty());
        sent
    }
}

/// One end of a connection.
pub struct End {
    pub board: usize,
    pub handle: String,
    pub peer: String,
}
