//! State with sockets, which its own thread serves while the scenario's thread is busy or blocked.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use mio::{Events, Poll, Registry, Token, Waker};

use crate::lock;

/// For every socket: whichever is ready, all are served, in their own order.
pub const TOKEN: Token = Token(0);
/// The thread also serves this often unasked, for what follows the wall clock.
const IDLE_TIME: Duration = Duration::from_millis(250);

pub trait Sockets: Send + 'static {
    /// Does all that can be done without waiting and without knowing the virtual time.
    fn serve(&mut self);
}

struct Shared<T> {
    state: Mutex<T>,
    served: Condvar,
    is_over: AtomicBool,
}

pub struct Pumped<T> {
    shared: Arc<Shared<T>>,
    waker: Waker,
    thread: Option<JoinHandle<()>>,
}

impl<T: Sockets> Pumped<T> {
    /// `make` gets the registry for its sockets.
    pub fn start(name: &str, make: impl FnOnce(Registry) -> io::Result<T>) -> io::Result<Self> {
        let mut poll = Poll::new()?;
        let waker = Waker::new(poll.registry(), TOKEN)?;
        let shared = Arc::new(Shared {
            state: Mutex::new(make(poll.registry().try_clone()?)?),
            served: Condvar::new(),
            is_over: AtomicBool::new(false),
        });
        let its = Arc::clone(&shared);
        let thread = thread::Builder::new()
            .name(name.to_owned())
            .spawn(move || {
                let mut events = Events::with_capacity(64);
                while !its.is_over.load(Ordering::Acquire) {
                    _ = poll.poll(&mut events, Some(IDLE_TIME));
                    lock(&its.state).serve();
                    its.served.notify_all();
                }
            })?;
        let thread = Some(thread);
        Ok(Self {
            shared,
            waker,
            thread,
        })
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        lock(&self.shared.state)
    }

    /// Gives up the lock until the thread has served the sockets again.
    pub fn wait<'a>(&self, state: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
        let waited = self.shared.served.wait_timeout(state, IDLE_TIME);
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}

impl<T> Drop for Pumped<T> {
    fn drop(&mut self) {
        self.shared.is_over.store(true, Ordering::Release);
        _ = self.waker.wake();
        _ = self.thread.take().map(JoinHandle::join);
    }
}
