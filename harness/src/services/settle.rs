//! Waits until all services have finished reacting.

use std::net::{SocketAddr, TcpListener};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

use shakedown_sim::{Caller, Host, RouteOptions};

use crate::host::process::{Program, activity, activity::Activity};
use crate::host::{Cancel, system};
use crate::input::duration;
use crate::lock;

const SHORTEST_PAUSE: Duration = Duration::from_micros(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);

/// What runs inside the harness, and talks over loopback sockets.
pub trait InProcess: Send + Sync {
    /// Does all that can be done without waiting, and tells whether anything moved.
    fn pump(&self, now: Duration) -> bool;

    /// When it will act unasked, in virtual time.
    fn next_timer(&self) -> Option<Duration> {
        None
    }

    /// The connection from this address is a board's. It is said before any byte is sent.
    fn board_connects(&self, _from: SocketAddr) {}
}

/// A program's processes. They are watched for as long as this lives.
pub struct Watched {
    title: String,
    supervisor: u32,
    patience: Duration,
    /// At the last look.
    seen: Mutex<Option<Activity>>,
}

/// A port of the host that leads to one of a board's, for as long as this lives.
pub struct Forward {
    /// It does not block.
    pub listener: TcpListener,
    /// Among the simulated ones.
    pub board: usize,
    pub port: u16,
}

/// Knows its members only while their owners keep them.
#[derive(Default)]
pub struct Settler {
    in_process: Members<dyn InProcess>,
    programs: Members<Watched>,
    forwards: Members<Forward>,
    /// The services' own.
    ports: Vec<u16>,
    cancel: Cancel,
    has_news: AtomicBool,
    settles: AtomicUsize,
}

struct Members<T: ?Sized>(Mutex<Vec<Weak<T>>>);

impl<T: ?Sized> Default for Members<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: ?Sized> Members<T> {
    fn add(&self, member: &Arc<T>) {
        let mut members = lock(&self.0);
        members.retain(|it| it.strong_count() > 0);
        members.push(Arc::downgrade(member));
    }

    fn all(&self) -> Vec<Arc<T>> {
        lock(&self.0).iter().filter_map(Weak::upgrade).collect()
    }
}

impl Watched {
    /// Whether it sleeps, and has not run since the last look.
    pub fn is_idle(&self) -> bool {
        let now = Activity::while_asleep(self.supervisor);
        let before = std::mem::replace(&mut *lock(&self.seen), now.clone());
        now.is_some() && now == before
    }
}

impl Settler {
    pub fn new(ports: Vec<u16>, cancel: &Cancel) -> Arc<Self> {
        Arc::new(Self {
            ports,
            cancel: cancel.clone(),
            ..Self::default()
        })
    }

    /// Members are pumped in the order in which they were added.
    pub fn add(&self, member: &Arc<dyn InProcess>) {
        self.in_process.add(member);
    }

    /// `patience` is how long it may stay busy. `None` where that cannot be seen.
    pub fn watch(
        &self,
        program: &Program,
        title: &str,
        patience: Duration,
    ) -> Option<Arc<Watched>> {
        let watched = Arc::new(Watched {
            title: title.to_owned(),
            supervisor: program.supervisor(),
            patience,
            seen: Mutex::default(),
        });
        let watched = activity::is_visible().then_some(watched);
        watched.inspect(|it| self.programs.add(it))
    }

    pub fn forward(&self, forward: &Arc<Forward>) {
        self.forwards.add(forward);
    }

    /// The boards are to hear the services' reaction before they run again.
    pub fn note_news(&self) {
        self.has_news.store(true, Relaxed);
    }

    /// Grows whenever the services have been given something to react to.
    pub fn settles(&self) -> usize {
        self.settles.load(Relaxed)
    }

    /// As [`Host::settle`], but with nothing new to react to.
    pub fn wait(&self, now: Duration) -> Result<(), String> {
        let (members, programs) = (self.in_process.all(), self.programs.all());
        let pump = || members.iter().fold(false, |moved, it| it.pump(now) | moved);
        let (began, mut has_moved) = (Instant::now(), false);
        while self.cancel.check().is_ok() {
            let pumped = pump();
            let busy = Vec::from_iter(programs.iter().filter(|it| !it.is_idle()));
            // A member's own thread may have passed something on since the first round.
            let is_quiet = !pumped && busy.is_empty() && !pump();
            // Only between two programs, since our own sockets acknowledge at once.
            let may_hold_back = has_moved && programs.len() > 1;
            let has_sent_all =
                || !system::holds_back_data(&self.ports) && programs.iter().all(|it| it.is_idle());
            if is_quiet && (!may_hold_back || has_sent_all()) {
                break;
            }
            has_moved = true;
            let waited = began.elapsed();
            if let Some(late) = busy.iter().find(|it| waited > it.patience) {
                let (title, time) = (&late.title, duration::show(late.patience));
                return Err(format!("{title} was still busy after {time} of wall time"));
            }
            if programs.iter().any(|it| lock(&it.seen).is_none()) || waited > LONGEST_PAUSE {
                thread::sleep((waited / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
            }
        }
        Ok(())
    }
}

impl Host for Settler {
    fn settle(&self, now: Duration) -> Result<(), String> {
        self.settles.fetch_add(1, Relaxed);
        self.wait(now)
    }

    fn next_timer(&self) -> Option<Duration> {
        let members = self.in_process.all().into_iter();
        members.filter_map(|it| it.next_timer()).min()
    }

    fn take_news(&self) -> bool {
        self.has_news.swap(false, Relaxed)
    }

    fn keep_time(&self, now: Duration) {
        (self.in_process.all().iter()).for_each(|it| _ = it.pump(now));
    }

    fn are_several(&self) -> bool {
        self.ports.len() > 1
    }

    fn board_connects(&self, from: SocketAddr) {
        (self.in_process.all().iter()).for_each(|it| it.board_connects(from));
    }

    fn accept(&self, is_reachable: &dyn Fn(usize) -> bool) -> Option<Caller> {
        let forwards = self.forwards.all();
        let mut open = forwards.iter().filter(|it| is_reachable(it.board));
        open.find_map(|forward| {
            let (socket, _) = forward.listener.accept().ok()?;
            Some(Caller {
                socket,
                board: forward.board,
                port: forward.port,
                options: RouteOptions {
                    in_lock_step: activity::is_visible(),
                    ..RouteOptions::default()
                },
            })
        })
    }
}
