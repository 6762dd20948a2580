//! Asking a board for names: its DNS server, or all on the network by multicast DNS.

use std::net::Ipv4Addr;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value as Json, json};
use simple_dns::TYPE;

use super::records::{Labels, MdnsAnswer, Records, query};
use super::socket::address_of;
use super::{Deadline, TICK};
use crate::diagnostics::{self, Diagnostic, Outcome, Problem, Stop, printable};
use crate::testbed::json::fits;
use crate::testbed::operation::Poll;
use crate::testbed::{Board, Kind, Operation, Result};

pub const NO_NAMES_ON_UNITS: &str = "the test cannot ask a physical unit for a name";
const LOCAL: &str = ".local";
/// The least that multicast DNS allows between two copies of a question.
const INTERVAL: Duration = Duration::from_secs(1);
const DNS_ID: u16 = 0x5348;
const MAX_LABEL: usize = 63;
const MAX_NAME: usize = 253;

/// The search for one name.
struct Lookup {
    name: Labels,
    /// Of its queries: zero for multicast DNS.
    id: u16,
    records: Records,
    asked: Vec<(Labels, TYPE)>,
    /// When it asks all its questions anew.
    next_round: Duration,
    rounds: usize,
}

impl Lookup {
    fn new(name: &str) -> Self {
        Self {
            name: Labels::of(name),
            id: if is_local(name) { 0 } else { DNS_ID },
            records: Records::default(),
            asked: Vec::new(),
            next_round: Duration::ZERO,
            rounds: 0,
        }
    }

    /// Takes in what has come, and asks what is due. Returns what leads to the board so far.
    fn poll(&mut self, operation: &mut Operation) -> Outcome<Vec<MdnsAnswer>> {
        let (now, board) = (operation.now(), address_of(operation.device())?);
        let mut phone = operation.phone(NO_NAMES_ON_UNITS)?;
        // What came before the first question is no answer to it.
        for reply in phone.take_answers().iter().filter(|_| self.rounds > 0) {
            self.records.hear(self.id, reply);
        }
        if self.next_round <= now {
            (self.next_round, self.rounds) = (now + INTERVAL, self.rounds + 1);
            self.asked.clear();
        }
        for question in self.records.questions(&self.name) {
            match self.id {
                _ if self.asked.contains(&question) => continue,
                0 => phone.ask_mdns(&query(0, &question)),
                id => phone.ask_dns(&query(id, &question)),
            }
            self.asked.push(question);
        }
        let answers = self.records.answers(&self.name).into_iter();
        let (own, astray): (Vec<_>, Vec<_>) = answers.partition(|it| it.address == board);
        match astray.first().filter(|_| own.is_empty()) {
            Some(answer) => not_the_board(&answer.host, answer.address, board),
            None => Ok(own),
        }
    }
}

fn not_the_board<T>(name: &str, address: Ipv4Addr, board: Ipv4Addr) -> Outcome<T> {
    let name = printable(name.as_bytes());
    Problem::new(format!(
        "{name} leads to {address}, but the board has {board}"
    ))
    .unmet()
}

impl Board<'_> {
    /// Asks by multicast DNS until the board answers for a host such as `thing.local`, or for a
    /// type of service such as `_http._tcp`.
    ///
    /// The answer, as JSON, must have all of `expected`, unless that is `()`.
    #[track_caller]
    pub fn wait_mdns(&mut self, name: &str, expected: impl Serialize) -> Result<MdnsAnswer> {
        self.operation.call(Kind::Wait, |operation| {
            let name = check_mdns_name(name)?;
            let expected = serde_json::to_value(expected);
            let expected = expected.map_err(|why| Diagnostic::new(why.to_string()))?;
            operation.phone(NO_NAMES_ON_UNITS)?;
            let (mut lookup, mut found) = (Lookup::new(&name), None);
            operation.wait(Poll::Every(TICK), |operation| {
                let mut answers = lookup.poll(operation)?;
                // A service need not have attributes, but they get a second to come.
                answers.retain(|it| it.port.is_none() || it.txt.is_some() || lookup.rounds > 1);
                choose(&name, answers, &expected).map(|it| found = Some(it))
            })?;
            Ok(found.expect("a wait passes only with its check"))
        })
    }
}

fn choose(name: &str, answers: Vec<MdnsAnswer>, expected: &Json) -> Outcome<MdnsAnswer> {
    let mut problem = Problem::new(format!("the board did not answer for {name}"));
    for answer in answers {
        let json = json!(answer);
        match fits(expected, Some(&json), "") {
            Err(why) if !expected.is_null() => {
                problem.message = format!("{name}: {why}");
                problem = problem.with("the reply", printable(json.to_string().as_bytes()));
            }
            _ => return Ok(answer),
        }
    }
    problem.unmet()
}

impl Operation<'_> {
    /// Passes if a host's name or address leads to the board.
    pub(super) fn resolve(&mut self, name: &str, deadline: &Deadline) -> Outcome {
        let board = address_of(self.device())?;
        match name.parse::<Ipv4Addr>() {
            Ok(address) if address == board => return Ok(()),
            Ok(address) => return not_the_board("the request", address, board),
            Err(_) => {}
        }
        // The name may be the board's own, from a redirect.
        check_host_name(name).map_err(|why| Stop::Unmet(Problem::new(why.message())))?;
        if self.phone(NO_NAMES_ON_UNITS)?.dns_server().is_none() && !is_local(name) {
            let why = format!(
                "{name} does not lead to the board: the test has no DNS server of the board"
            );
            let help = "`join` the board's soft access point, whose DHCP must name a DNS server";
            return Problem::new(why).with("help", help).unmet();
        }
        let mut lookup = Lookup::new(name);
        while lookup.poll(self)?.is_empty() {
            if lookup.records.is_denied {
                return Problem::new(format!("the board's DNS server does not know {name}"))
                    .unmet();
            }
            deadline.tick(self, || format!("the board gave no address for {name}"))?;
        }
        Ok(())
    }
}

fn is_local(name: &str) -> bool {
    name.to_ascii_lowercase().ends_with(LOCAL)
}

fn is_name(name: &str) -> bool {
    let is_in_label = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    let is_label = |it: &str| (1..=MAX_LABEL).contains(&it.len()) && it.chars().all(is_in_label);
    name.len() <= MAX_NAME && name.split('.').all(is_label)
}

pub fn check_host_name(name: &str) -> diagnostics::Result<()> {
    match is_name(name) && !name.starts_with('_') {
        true => Ok(()),
        false => Err(Diagnostic::new(format!("{name:?} is not a host's name"))),
    }
}

/// Returns it with `.local`, which a type of service need not have.
pub fn check_mdns_name(name: &str) -> diagnostics::Result<String> {
    let is_type = name.ends_with("._tcp") || name.ends_with("._udp");
    let whole = [name, if is_type { LOCAL } else { "" }].concat();
    if is_name(&whole) && is_local(&whole) && (!is_type || name.starts_with('_')) {
        return Ok(whole);
    }
    let error = Diagnostic::new(format!("multicast DNS cannot be asked for {name:?}"));
    Err(error.help("give a host such as `thing.local`, or a type of service such as `_http._tcp`"))
}
