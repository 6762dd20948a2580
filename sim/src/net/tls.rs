//! Ends a board's TLS where its TCP ends, so that the faults of requests, the gateway and reports
//! all see plain text. That is in the board's own time, so no slicing of time can reorder records.

use std::collections::VecDeque;
use std::time::Duration;

use shakedown_tls::{Call, CertificateFault, Failure, Session};

use super::Route;
use super::faults::Scope;
use crate::time::Time;

/// What a board's connections share.
#[derive(Clone, Default)]
pub struct Terminator {
    seed: u64,
    start_time: Duration,
    /// For connections that are opened from now on. The last that applies counts.
    pub faults: Vec<(CertificateFault, Scope)>,
    pub warnings: VecDeque<String>,
}

pub struct Stream {
    /// `None` once it has failed.
    session: Option<Box<Session>>,
    label: String,
    /// Until the firmware has sent something in spite of it.
    fault: Option<CertificateFault>,
    host_closed: bool,
}

impl Terminator {
    pub fn new(seed: u64, start_time: Duration) -> Self {
        Self {
            seed,
            start_time,
            ..Self::default()
        }
    }

    /// `None` for a route whose bytes pass as they are.
    pub fn accept(&mut self, connection: u64, route: &Route, now: Time) -> Option<Stream> {
        let identity = route.options.tls.as_ref()?;
        let label = format!("{}:{}", route.host, route.port);
        let fault = self.faults.iter().rfind(|(_, scope)| scope.has(&label));
        let fault = fault.map(|(fault, _)| *fault);
        let call = Call {
            host: &route.host,
            date: self.start_time + now.into(),
            seed: &[self.seed, connection].map(u64::to_le_bytes).concat(),
            fault,
        };
        let mut stream = Stream {
            session: None,
            label,
            fault,
            host_closed: false,
        };
        match Session::new(identity, call) {
            Ok(session) => stream.session = Some(Box::new(session)),
            Err(failure) => self.fail(&mut stream, &failure),
        }
        Some(stream)
    }

    /// Replaces the board's bytes with their plain text, and adds the answers to `backlog`. Tells
    /// whether TLS has ended.
    pub fn decrypt(
        &mut self,
        stream: &mut Stream,
        bytes: &mut Vec<u8>,
        has_hung_up: bool,
        backlog: &mut impl Extend<u8>,
    ) -> bool {
        let Some(session) = &mut stream.session else {
            bytes.clear();
            return true;
        };
        let received = session.receive(bytes);
        backlog.extend(session.take_output());
        *bytes = received.plain;
        if let Some(fault) = stream.fault.take_if(|_| !bytes.is_empty()) {
            let warning = format!("the firmware accepted {fault} at {}", stream.label);
            self.warnings.push_back(warning);
        }
        let is_finished = has_hung_up || received.is_finished;
        let hung_up = || (session.hung_up()).filter(|_| is_finished && !stream.host_closed);
        if let Some(failure) = received.failure.or_else(hung_up) {
            self.fail(stream, &failure);
        }
        received.is_finished || stream.has_failed()
    }

    fn fail(&mut self, stream: &mut Stream, failure: &Failure) {
        stream.session = None;
        (self.warnings).push_back(format!("TLS to {} failed: {failure}", stream.label));
    }
}

impl Stream {
    pub fn has_failed(&self) -> bool {
        self.session.is_none()
    }

    pub fn encrypt(&mut self, plain: &[u8]) -> Vec<u8> {
        self.output(|session| session.send(plain))
    }

    /// The host's last words.
    pub fn close(&mut self) -> Vec<u8> {
        self.host_closed = true;
        self.output(Session::close)
    }

    fn output(&mut self, act: impl FnOnce(&mut Session)) -> Vec<u8> {
        self.session.as_mut().map_or_else(Vec::new, |session| {
            act(session);
            session.take_output()
        })
    }
}
