//! Linux, macOS and their relatives.

use std::fs::{DirBuilder, File};
use std::net::SocketAddrV4;
use std::os::fd::AsFd;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, io, process, thread};

use espflash::connection::Port;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::pty::openpty;
use nix::sys::signal::{SigSet, Signal, kill, killpg};
use nix::sys::statvfs::statvfs;
use nix::sys::termios::{SetArg, cfmakeraw, tcgetattr, tcsetattr};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::{Pid, geteuid, read, ttyname};
use postgres::config::Host;

/// A process of another user cannot be killed, and is given up after this long.
const TIME_TO_DIE: Duration = Duration::from_secs(5);
/// A container often has only 64 MB there.
const LEAST_ROOM_IN_MEMORY: u128 = 1 << 30;

/// A command that starts this very program under another name.
pub fn this_program(name: &str) -> io::Result<Command> {
    // The link holds even after a build has replaced the file.
    let link = Path::new("/proc/self/exe");
    let mut command = match link.exists() {
        true => Command::new(link),
        false => Command::new(env::current_exe()?),
    };
    command.arg0(name);
    Ok(command)
}

/// Before `main`, Rust has not yet told the system to ignore SIGPIPE. A program that is started
/// after this would inherit the mask.
pub fn survive_closed_pipes() {
    _ = SigSet::from(Signal::SIGPIPE).thread_block();
}

/// The terminal's Ctrl-C does not reach a group of its own.
pub fn lead_group(command: &mut Command) {
    command.process_group(0);
}

pub fn kill_group(leader: u32) {
    _ = killpg(Pid::from_raw(leader as i32), Signal::SIGKILL);
}

/// Makes this process the parent of all its descendants that lose theirs, and tells if it could.
pub fn adopt_orphans() -> bool {
    #[cfg(target_os = "linux")]
    return nix::sys::prctl::set_child_subreaper(true).is_ok();
    #[cfg(not(target_os = "linux"))]
    false
}

/// Kills children until none is left, since each that dies leaves its own to be adopted.
pub fn kill_adopted() {
    let began = Instant::now();
    while let Ok(status) = waitpid(None, Some(WaitPidFlag::WNOHANG))
        && began.elapsed() < TIME_TO_DIE
    {
        if status == WaitStatus::StillAlive {
            children().for_each(|child| _ = kill(child, Signal::SIGKILL));
            thread::sleep(Duration::from_millis(1));
        }
    }
}

/// A child keeps its number until we have waited for it, so none of these can be a stranger.
fn children() -> impl Iterator<Item = Pid> {
    let all = fs::read_dir("/proc").into_iter().flatten().flatten();
    all.filter_map(|entry| {
        let number = entry.file_name().to_str()?.parse().ok()?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        let after_name = stat.rsplit(|&byte| byte == b')').next()?;
        let parent = str::from_utf8(after_name).ok()?.split_whitespace().nth(1)?;
        (parent.parse() == Ok(process::id())).then_some(Pid::from_raw(number))
    })
}

/// A raw pseudo-terminal: its master, which never blocks, and the path that a client opens.
pub fn open_pty() -> io::Result<(File, PathBuf)> {
    let pair = openpty(None, None)?;
    let mut modes = tcgetattr(&pair.slave)?;
    cfmakeraw(&mut modes);
    tcsetattr(&pair.slave, SetArg::TCSANOW, &modes)?;
    fcntl(&pair.master, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
    Ok((pair.master.into(), ttyname(&pair.slave)?))
}

/// Two serial ports that are each other's far end.
pub fn port_pair() -> io::Result<(Port, Port)> {
    Ok(Port::pair()?)
}

/// Lets `work` have a copy of a port. Closing the copy clears `TIOCEXCL`, which is then set again.
pub fn lend_port<T>(port: &mut Port, work: impl FnOnce(Port) -> T) -> io::Result<T> {
    let result = work(port.try_clone_native()?);
    if port.exclusive() {
        // A port that has gone is noticed by whoever uses it next.
        _ = port.set_exclusive(true);
    }
    Ok(result)
}

/// Lets others open a port too.
pub fn share_port(port: &mut Port) {
    _ = port.set_exclusive(false);
}

pub fn is_port_busy(error: &serialport::Error) -> bool {
    error.kind == serialport::ErrorKind::NoDevice
}

pub fn serial_ports() -> Vec<serialport::SerialPortInfo> {
    // Without this folder, as in some containers, the library panics.
    if cfg!(target_os = "linux") && !Path::new("/sys/class/tty").is_dir() {
        return Vec::new();
    }
    let mut ports = serialport::available_ports().unwrap_or_default();
    // macOS lists each port twice, and its `tty` name waits for a carrier.
    ports.retain(|port| !port.port_name.starts_with("/dev/tty."));
    ports
}

pub fn postgres_host(host: &Host) -> String {
    match host {
        Host::Tcp(name) => name.clone(),
        Host::Unix(folder) => folder.display().to_string(),
    }
}

/// A place for temporary files that is in memory and has room, unless the user has chosen a place.
pub fn memory_folder() -> Option<&'static Path> {
    let folder = Path::new("/dev/shm");
    let state = statvfs(folder).ok()?;
    let room = u128::from(state.blocks_available()) * u128::from(state.fragment_size());
    #[cfg(target_os = "linux")]
    if (state.flags()).contains(nix::sys::statvfs::FsFlags::ST_NOEXEC) {
        return None;
    }
    (room >= LEAST_ROOM_IN_MEMORY && env::var_os("TMPDIR").is_none()).then_some(folder)
}

/// With its parents. Only this user can look into it.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).recursive(true).create(path)
}

/// Whether a connection on loopback was opened by a user other than this one and root. Only Linux
/// tells.
pub fn is_from_other_user(client: SocketAddrV4, server: SocketAddrV4) -> bool {
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(fs::read_to_string);
    let mut tables = tables.iter().flatten();
    tables.any(|table| lists_other_user(table, [client, server], geteuid().as_raw()))
}

fn lists_other_user(table: &str, ends: [SocketAddrV4; 2], own: u32) -> bool {
    let [client, server] = ends.map(|end| {
        let address = u32::from_ne_bytes(end.ip().octets());
        format!("{address:08X}:{:04X}", end.port())
    });
    table.lines().any(|line| {
        let fields: Vec<_> = line.split_whitespace().collect();
        let [_, local, remote, _, _, _, _, user, _, inode, ..] = fields[..] else {
            return false;
        };
        // A socket that was closed at once has no inode, and is listed as root's.
        let is_trusted = inode != "0" && (user == "0" || user.parse() == Ok(own));
        local.ends_with(&client) && remote.ends_with(&server) && !is_trusted
    })
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::net::{SocketAddr, TcpListener, TcpStream};

    use super::*;

    /// Root can open a port in spite of the mark, so only the system can say that it is there.
    #[test]
    #[expect(unsafe_code)]
    fn a_port_that_was_lent_is_still_exclusive() {
        use std::os::fd::AsRawFd;

        let (_master, mut port) = port_pair().unwrap();
        port.set_exclusive(true).unwrap();
        lend_port(&mut port, drop).unwrap();
        let mut is_exclusive: nix::libc::c_int = 0;
        // SAFETY: the request stores one int.
        unsafe { nix::libc::ioctl(port.as_raw_fd(), nix::libc::TIOCGEXCL, &mut is_exclusive) };
        assert_eq!(is_exclusive, 1);
    }

    #[test]
    fn the_user_who_opened_a_connection_is_told_from_others() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let stream = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let (Ok(SocketAddr::V4(client)), Ok(SocketAddr::V4(server))) =
            (stream.local_addr(), stream.peer_addr())
        else {
            panic!("both ends are IPv4");
        };
        assert!(!is_from_other_user(client, server));
        drop(stream);
        assert!(is_from_other_user(client, server));

        let ends = ["127.0.0.1:40000", "127.0.0.1:7000"].map(|end| end.parse().unwrap());
        for prefix in ["", "0000000000000000FFFF0000"] {
            let line = |user| {
                let ends = format!("{prefix}0100007F:9C40 {prefix}0100007F:1B58");
                format!("3: {ends} 01 00000000:00000000 00:00000000 00000000 {user} 0 5123 1")
            };
            let others = [0, 1000, 1001].map(|user| lists_other_user(&line(user), ends, 1000));
            assert_eq!(others, [false, false, true]);
        }
    }
}

/// Standard input, read without waiting. What is there is taken at once, so input that was piped in
/// reaches a board at the same virtual time however busy the machine is.
pub struct Stdin(usize);

impl Stdin {
    pub fn open(most_at_once: usize) -> Self {
        Self(most_at_once)
    }

    pub fn take(&mut self) -> Option<Vec<u8>> {
        let (stdin, mut bytes) = (io::stdin(), vec![0; self.0]);
        let mut input = [PollFd::new(stdin.as_fd(), PollFlags::POLLIN)];
        if self.0 == 0 || poll(&mut input, PollTimeout::ZERO) != Ok(1) {
            return None;
        }
        let count = read(&stdin, &mut bytes).unwrap_or(0);
        bytes.truncate(count);
        // After its end, there is nothing more to ask.
        self.0 = if bytes.is_empty() { 0 } else { self.0 };
        Some(bytes).filter(|bytes| !bytes.is_empty())
    }
}
