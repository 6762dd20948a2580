//! Reading and writing the firmware's characteristics.

use shakedown_ble::host::{
    AttError, Characteristic, Failure, MAX_VALUE, Properties, Security, Write,
};
use shakedown_ble::{Peer, Uuid};

use super::{Ble, parse};
use crate::diagnostics::{self, Diagnostic, Outcome, Problem, Stop};
use crate::testbed::{Kind, Result, ValuePattern};

/// What a server has said to a request.
type Answer = std::result::Result<Vec<u8>, Failure>;

impl Ble<'_> {
    /// Reads a whole value, however long.
    #[track_caller]
    pub fn read(&mut self, characteristic: &str) -> Result<Vec<u8>> {
        self.expect_read(characteristic, ValuePattern::any())
    }

    /// Reads a value once, and it must be such a one.
    #[track_caller]
    pub fn expect_read(
        &mut self,
        characteristic: &str,
        pattern: impl Into<ValuePattern>,
    ) -> Result<Vec<u8>> {
        let pattern = pattern.into();
        self.call(Kind::Input, |ble| {
            pattern.check()?;
            let (it, answer) = ble.try_read(characteristic)?;
            let value = ble.accepted("read", &it, answer)?;
            ble.secrets().overhear(&value);
            let Some(difference) = pattern.difference("value", &value, false) else {
                return Ok(value);
            };
            Problem::new(format!("reading {} gave: {}", it.uuid, ble.show(&value)))
                .with(
                    "expected",
                    format!("a read{}", pattern.conditions("value", &[])),
                )
                .with("note", difference)
                .unmet()
        })
    }

    /// A read is refused with this ATT error.
    #[track_caller]
    pub fn expect_read_error(&mut self, characteristic: &str, code: u8) -> Result {
        self.call(Kind::Input, |ble| {
            let (it, answer) = ble.try_read(characteristic)?;
            refused("read", &it, &answer, code)
        })
    }

    /// Writes a whole value, however long. It awaits the response, unless the characteristic takes
    /// only writes without one.
    #[track_caller]
    pub fn write(&mut self, characteristic: &str, value: impl AsRef<[u8]>) -> Result {
        self.write_as(characteristic, value.as_ref(), None, None)
    }

    /// The same, and the value is a secret, which no output shows.
    #[track_caller]
    pub fn write_password(&mut self, characteristic: &str, password: &str) -> Result {
        self.secrets().add(password);
        self.write(characteristic, password)
    }

    /// Sends a Write Command, whose value must fit the MTU.
    #[track_caller]
    pub fn write_without_response(
        &mut self,
        characteristic: &str,
        value: impl AsRef<[u8]>,
    ) -> Result {
        self.write_as(characteristic, value.as_ref(), Some(false), None)
    }

    /// Goes out of range once it has sent so many bytes of the value. It comes back for the next
    /// scan or connection.
    #[track_caller]
    pub fn write_and_leave(
        &mut self,
        characteristic: &str,
        value: impl AsRef<[u8]>,
        after: usize,
    ) -> Result {
        self.write_as(characteristic, value.as_ref(), None, Some(after))
    }

    #[track_caller]
    pub(crate) fn write_as(
        &mut self,
        characteristic: &str,
        value: &[u8],
        has_response: Option<bool>,
        leaves_after: Option<usize>,
    ) -> Result {
        self.call(Kind::Input, |ble| {
            let (it, answer) = ble.try_write(characteristic, value, has_response, leaves_after)?;
            ble.accepted("write", &it, answer).map(drop)
        })
    }

    /// A write is refused with this ATT error.
    #[track_caller]
    pub fn expect_write_error(
        &mut self,
        characteristic: &str,
        value: impl AsRef<[u8]>,
        code: u8,
    ) -> Result {
        self.call(Kind::Input, |ble| {
            let (it, answer) = ble.try_write(characteristic, value.as_ref(), Some(true), None)?;
            refused("write", &it, &answer, code)
        })
    }

    fn try_read(&mut self, characteristic: &str) -> Outcome<(Characteristic, Answer)> {
        self.link()?;
        let it = self.remote(characteristic)?;
        Ok((it, self.transact(|peer| peer.read(it.handle))?))
    }

    fn try_write(
        &mut self,
        characteristic: &str,
        value: &[u8],
        has_response: Option<bool>,
        leaves_after: Option<usize>,
    ) -> Outcome<(Characteristic, Answer)> {
        self.secrets().overhear(value);
        check_value(value, leaves_after)?;
        let room = self.link()?.client.max_write();
        let it = self.remote(characteristic)?;
        let takes_only_commands =
            it.properties.can_be_written() && !it.properties.has(Properties::WRITE);
        let is_without_response = has_response.map_or(takes_only_commands, |it| !it);
        let failed =
            |why: String| Stop::Failed(Problem::new(format!("cannot write {}: {why}", it.uuid)));
        // The server would drop these in silence.
        if is_without_response && !it.properties.has(Properties::WRITE_WITHOUT_RESPONSE) {
            return Err(failed("it takes no write without a response".to_owned()));
        }
        if is_without_response && value.len() > room {
            return Err(failed(format!(
                "a write without a response has at most {room} bytes with this MTU"
            )));
        }
        let write = Write {
            handle: it.handle,
            value: value.to_vec(),
            is_without_response,
            leaves_after,
        };
        Ok((it, self.transact(|peer| peer.write(write))?))
    }

    /// Starts a task of the client, and waits for its end.
    pub(super) fn transact(&mut self, start: impl FnOnce(&mut Peer)) -> Outcome<Answer> {
        let mut start = Some(start);
        self.wait_for(|ble| {
            if ble.last_link()?.client.pending().is_none()
                && let Some(start) = start.take()
            {
                ble.link()?;
                start(ble.peer()?);
            }
            let has_left = ble.peer()?.is_out_of_range && start.is_none();
            let link = ble.last_link()?;
            match link.client.outcome() {
                _ if has_left && link.backlog == 0 => return Ok(Ok(Vec::new())),
                Some(answer) if link.backlog == 0 => return Ok(answer.clone()),
                _ => {}
            }
            Problem::new(match ble.link()?.client.pending() {
                Some(request) => format!("the firmware has not answered {request}"),
                None => "the firmware has not acknowledged the packet".to_owned(),
            })
            .unmet()
        })
    }

    pub(super) fn accepted(
        &mut self,
        verb: &str,
        it: &Characteristic,
        answer: Answer,
    ) -> Outcome<Vec<u8>> {
        let failure = match answer {
            Ok(value) => return Ok(value),
            Err(failure) => failure,
        };
        let is_encrypted = matches!(self.last_link()?.security, Security::Encrypted(_));
        let problem = Problem::new(format!("cannot {verb} {}: {failure}", it.uuid));
        match failure {
            Failure::Refused(AttError::INSUFFICIENT_AUTHENTICATION) if is_encrypted => problem
                .with(
                    "help",
                    "the link is encrypted, so it may need pairing with a passkey",
                ),
            Failure::Refused(
                AttError::INSUFFICIENT_AUTHENTICATION | AttError::INSUFFICIENT_ENCRYPTION,
            ) => problem.with(
                "help",
                self.help("put `ble-pair` before this step", "call `pair` first"),
            ),
            _ => problem.with("its properties", it.properties.to_string()),
        }
        .unmet()
    }

    /// One of the firmware's.
    pub(super) fn remote(&mut self, name: &str) -> Outcome<Characteristic> {
        choose(
            name,
            "the firmware",
            &self.last_link()?.client.characteristics,
        )
    }
}

fn refused(verb: &str, it: &Characteristic, answer: &Answer, code: u8) -> Outcome {
    let (uuid, wanted) = (it.uuid, Failure::Refused(AttError(code)));
    Problem::new(match answer {
        Err(failure) if *failure == wanted => return Ok(()),
        Err(failure) => format!("the {verb} of {uuid} got {failure}, not {wanted}"),
        Ok(_) => format!("the {verb} of {uuid} succeeded, and did not get {wanted}"),
    })
    .unmet()
}

/// The one of `owner`'s that is named.
pub(super) fn choose(name: &str, owner: &str, all: &[Characteristic]) -> Outcome<Characteristic> {
    let (service, uuid) = check_characteristic(name)?;
    let mut fitting = all
        .iter()
        .filter(|it| it.uuid == uuid && service.is_none_or(|uuid| uuid == it.service));
    let problem = match (fitting.next(), fitting.next()) {
        (Some(only), None) => return Ok(*only),
        (Some(one), Some(other)) if one.service != other.service => Problem::new(format!(
            "several services of {owner} have the characteristic {uuid}"
        ))
        .with(
            "help",
            format!("put the service before it, as in {}/{uuid}", one.service),
        ),
        (Some(_), _) => Problem::new(format!(
            "{owner} has the characteristic {name} more than once"
        )),
        (None, _) => Problem::new(format!("{owner} has no characteristic {name}")),
    };
    let lines = all
        .chunk_by(|a, b| a.service == b.service)
        .flat_map(|service| {
            let members = service
                .iter()
                .map(|it| format!("  {}  {}", it.uuid, it.properties));
            [format!("service {}", service[0].service)]
                .into_iter()
                .chain(members)
        });
    Err(Stop::Failed(
        problem.with_lines("its characteristics", lines),
    ))
}

/// Its service, if that is named, and its own UUID.
pub fn check_characteristic(name: &str) -> diagnostics::Result<(Option<Uuid>, Uuid)> {
    match name.split_once('/') {
        Some((service, own)) => Ok((Some(parse(service)?), parse(own)?)),
        None => Ok((None, parse(name)?)),
    }
}

pub fn check_value(value: &[u8], leaves_after: Option<usize>) -> diagnostics::Result<()> {
    let size = value.len();
    Err(Diagnostic::new(match leaves_after {
        _ if size > MAX_VALUE => {
            format!("a value has at most {MAX_VALUE} bytes, and this has {size}")
        }
        Some(sent) if sent >= size => {
            format!("to leave in the middle of {size} bytes, fewer than that must be sent")
        }
        _ => return Ok(()),
    }))
}
