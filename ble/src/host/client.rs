//! A GATT client, which has one task at a time.

use std::collections::VecDeque;
use std::fmt;

use super::att::{self, AttError, Characteristic, Opcode, Properties};
use crate::bytes::{Reader, fields};
use crate::names::Uuid;

/// An opcode and a handle.
const WRITE_HEADER: usize = 3;
/// And an offset.
const PREPARE_HEADER: usize = 5;
const SHORT_UUIDS: u8 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Refused(AttError),
    /// The response to this request broke the protocol.
    Malformed(Opcode),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Refused(error) => write!(f, "ATT error {error}"),
            Self::Malformed(request) => write!(f, "a malformed answer to {request}"),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Write {
    pub handle: u16,
    pub value: Vec<u8>,
    /// Such a value must fit one PDU.
    pub is_without_response: bool,
    /// The device goes out of range once it has sent this many bytes of the value.
    pub leaves_after: Option<usize>,
}

/// A range of handles that discovery has yet to search.
#[derive(Clone, Copy, Debug)]
enum Search {
    Services(u16),
    Characteristics(Uuid, u16, u16),
    /// With the characteristic's place in the list.
    Descriptors(usize, u16, u16),
}

#[derive(Clone, Debug)]
enum Task {
    Mtu,
    Discover(VecDeque<Search>),
    Read(u16, Vec<u8>),
    /// With the number of bytes that the server has queued.
    Write(Write, usize),
    /// Ends a long write, and discards it if a piece has failed.
    Execute(Option<Failure>),
}

/// A PDU, and how many of its last bytes are never sent.
pub struct Request(pub Vec<u8>, pub usize);

#[derive(Clone, Debug)]
pub struct Client {
    pub mtu: u16,
    own_mtu: u16,
    /// With the request that awaits its response.
    task: Option<(Task, Opcode)>,
    outcome: Result<Vec<u8>, Failure>,
    pub services: Vec<Uuid>,
    pub characteristics: Vec<Characteristic>,
}

impl Client {
    pub(super) fn new(own_mtu: u16) -> Self {
        Self {
            mtu: att::DEFAULT_MTU,
            own_mtu,
            task: None,
            outcome: Ok(Vec::new()),
            services: Vec::new(),
            characteristics: Vec::new(),
        }
    }

    /// Of the last task, unless that goes on. Only a read has bytes.
    pub fn outcome(&self) -> Option<&Result<Vec<u8>, Failure>> {
        self.task.is_none().then_some(&self.outcome)
    }

    /// The request that the server has yet to answer.
    pub fn pending(&self) -> Option<Opcode> {
        self.task.as_ref().map(|it| it.1)
    }

    /// The longest value that one write carries.
    pub fn max_write(&self) -> usize {
        usize::from(self.mtu) - WRITE_HEADER
    }

    /// Returns this side's.
    pub(super) fn agree_mtu(&mut self, peers: u16) -> u16 {
        self.mtu = peers.clamp(att::DEFAULT_MTU, self.own_mtu);
        self.own_mtu
    }

    /// Exchanges MTUs, and finds all services and characteristics.
    pub(super) fn discover(&mut self) -> Option<Request> {
        self.go_on(Task::Mtu)
    }

    pub(super) fn read(&mut self, handle: u16) -> Option<Request> {
        self.go_on(Task::Read(handle, Vec::new()))
    }

    pub(super) fn write(&mut self, write: Write) -> Option<Request> {
        self.go_on(Task::Write(write, 0))
    }

    fn finish(&mut self, outcome: Result<Vec<u8>, Failure>) -> Option<Request> {
        self.outcome = outcome;
        None
    }

    /// Gives the task's next request.
    fn go_on(&mut self, task: Task) -> Option<Request> {
        let mut unsent = 0;
        let pdu = match &task {
            Task::Mtu => fields![Opcode::MTU, self.own_mtu],
            Task::Discover(searches) => match searches.front() {
                None => return self.finish(Ok(Vec::new())),
                Some(Search::Services(from)) => {
                    fields![Opcode::READ_BY_GROUP, from, u16::MAX, att::PRIMARY_SERVICE]
                }
                Some(Search::Characteristics(_, from, to)) => {
                    fields![Opcode::READ_BY_TYPE, from, to, att::CHARACTERISTIC]
                }
                Some(Search::Descriptors(_, from, to)) => {
                    fields![Opcode::FIND_INFORMATION, from, to]
                }
            },
            Task::Read(handle, value) if value.is_empty() => fields![Opcode::READ, handle],
            Task::Read(handle, value) => fields![Opcode::READ_BLOB, handle, value.len() as u16],
            Task::Write(write, queued) => {
                let (pdu, end) = self.piece(write, *queued);
                unsent = write.leaves_after.map_or(0, |it| end.saturating_sub(it));
                pdu
            }
            Task::Execute(failure) => fields![Opcode::EXECUTE_WRITE, u8::from(failure.is_none())],
        };
        match Opcode(pdu[0]) {
            Opcode::WRITE_COMMAND => self.outcome = Ok(Vec::new()),
            opcode => self.task = Some((task, opcode)),
        }
        Some(Request(pdu, unsent))
    }

    /// The next PDU of a write, and where in the value it ends.
    fn piece(
        &self,
        Write {
            handle,
            value,
            is_without_response,
            ..
        }: &Write,
        queued: usize,
    ) -> (Vec<u8>, usize) {
        if *is_without_response {
            return (fields![Opcode::WRITE_COMMAND, handle, value], value.len());
        }
        if queued == 0 && value.len() <= self.max_write() {
            return (fields![Opcode::WRITE, handle, value], value.len());
        }
        let end = value
            .len()
            .min(queued + usize::from(self.mtu) - PREPARE_HEADER);
        (
            fields![
                Opcode::PREPARE_WRITE,
                handle,
                queued as u16,
                value[queued..end]
            ],
            end,
        )
    }

    pub(super) fn on_response(&mut self, opcode: Opcode, body: &[u8]) -> Option<Request> {
        let (task, request) = self.task.take()?;
        let malformed = Failure::Malformed(request);
        let response = match (opcode, body) {
            (Opcode::ERROR, [_, _, _, code]) => Err(Failure::Refused(AttError(*code))),
            _ if opcode == request.response() => Ok(body),
            _ => Err(malformed),
        };
        let is_error = |errors: &[AttError]| matches!(response, Err(Failure::Refused(it)) if errors.contains(&it));
        let next = match (task, response) {
            (Task::Mtu, _) => {
                if let Some(mtu) = response.ok().and_then(|it| Reader(it).u16()) {
                    self.agree_mtu(mtu);
                }
                Task::Discover([Search::Services(1)].into())
            }
            (Task::Discover(mut searches), _)
                if response.is_ok() || is_error(&[AttError::NOT_FOUND]) =>
            {
                if self.note(&mut searches, response.ok()).is_none() {
                    return self.finish(Err(malformed));
                }
                Task::Discover(searches)
            }
            (Task::Read(handle, mut value), Ok(piece)) => {
                value.extend(piece);
                if piece.len() + 1 < self.mtu.into() || value.len() >= att::MAX_VALUE {
                    return self.finish(Ok(value));
                }
                Task::Read(handle, value)
            }
            (Task::Read(_, value), _)
                if !value.is_empty()
                    && is_error(&[AttError::NOT_LONG, AttError::INVALID_OFFSET]) =>
            {
                return self.finish(Ok(value));
            }
            (Task::Write(write, queued), _) if request == Opcode::PREPARE_WRITE => {
                // The response repeats the piece.
                let echo = response.ok().and_then(|it| it.get(PREPARE_HEADER - 1..));
                let rest = &write.value[queued..];
                match echo.filter(|it| !it.is_empty() && rest.starts_with(it)) {
                    Some(piece) if piece.len() == rest.len() => Task::Execute(None),
                    Some(piece) => Task::Write(write, queued + piece.len()),
                    None => Task::Execute(Some(response.err().unwrap_or(malformed))),
                }
            }
            (Task::Execute(Some(failure)), _) | (_, Err(failure)) => {
                return self.finish(Err(failure));
            }
            (_, Ok(_)) => return self.finish(Ok(Vec::new())),
        };
        self.go_on(next)
    }

    /// Takes in what the first search has found, if anything. Handles must rise, so that it ends.
    fn note(&mut self, searches: &mut VecDeque<Search>, found: Option<&[u8]>) -> Option<()> {
        let search = searches.pop_front()?;
        let (mut from, to) = match search {
            Search::Services(from) => (u32::from(from), u16::MAX),
            Search::Characteristics(_, from, to) | Search::Descriptors(_, from, to) => {
                (from.into(), to)
            }
        };
        if let Some(found) = found {
            let (&format, list) = found.split_first().filter(|it| !it.1.is_empty())?;
            let size = match (search, format) {
                (Search::Descriptors(..), SHORT_UUIDS) => 4,
                (Search::Descriptors(..), _) => 18,
                (_, size) => size.max(1).into(),
            };
            for entry in list.chunks(size) {
                let mut entry = Reader(entry);
                let handle = entry
                    .u16()
                    .filter(|it| from <= u32::from(*it) && *it <= to)?;
                from = u32::from(self.note_entry(search, handle, entry, searches)?) + 1;
            }
        }
        match (
            search,
            u16::try_from(from)
                .ok()
                .filter(|it| found.is_some() && *it <= to),
        ) {
            (Search::Services(_), Some(from)) => searches.push_front(Search::Services(from)),
            (Search::Characteristics(service, ..), Some(from)) => {
                searches.push_front(Search::Characteristics(service, from, to));
            }
            (Search::Descriptors(index, ..), Some(from))
                if self.characteristics[index].configuration.is_none() =>
            {
                searches.push_front(Search::Descriptors(index, from, to));
            }
            _ => {}
        }
        Some(())
    }

    /// Gives the last handle that the entry covers.
    fn note_entry(
        &mut self,
        search: Search,
        handle: u16,
        mut entry: Reader,
        searches: &mut VecDeque<Search>,
    ) -> Option<u16> {
        match search {
            Search::Services(_) => {
                let last = entry.u16().filter(|it| *it >= handle)?;
                let uuid = Uuid::from_bytes(entry.0)?;
                self.services.push(uuid);
                searches.push_back(Search::Characteristics(uuid, handle, last));
                return Some(last);
            }
            Search::Characteristics(service, _, last) => {
                // The descriptors of the one before end here.
                if let Some(Search::Descriptors(_, from, to)) = searches.back_mut()
                    && *to >= handle
                {
                    *to = (handle - 1).max(*from);
                }
                let characteristic = Characteristic {
                    service,
                    properties: Properties(entry.u8()?),
                    handle: entry.u16()?,
                    uuid: Uuid::from_bytes(entry.0)?,
                    configuration: None,
                };
                if characteristic.properties.can_be_subscribed_to() && characteristic.handle < last
                {
                    let index = self.characteristics.len();
                    searches.push_back(Search::Descriptors(index, characteristic.handle + 1, last));
                }
                self.characteristics.push(characteristic);
            }
            Search::Descriptors(index, ..)
                if Uuid::from_bytes(entry.0)? == att::CLIENT_CONFIGURATION =>
            {
                self.characteristics[index]
                    .configuration
                    .get_or_insert(handle);
            }
            Search::Descriptors(..) => {}
        }
        Some(handle)
    }
}
