//! A GATT server.

use std::collections::VecDeque;

use super::att::{self, AttError, Characteristic, Opcode, Properties};
use crate::bytes::{Reader, fields};
use crate::names::Uuid;

const MAX_PREPARED: usize = 64;

#[derive(Clone, Debug)]
struct Attribute {
    kind: Uuid,
    value: Vec<u8>,
    access: Properties,
    is_protected: bool,
}

/// The handle that an error is about, and the error.
type Refusal = (u16, AttError);

#[derive(Clone, Debug, Default)]
pub struct Server {
    /// A handle is one more than its index.
    attributes: Vec<Attribute>,
    pub characteristics: Vec<Characteristic>,
    /// Each piece's handle, offset and bytes.
    prepared: Vec<(u16, u16, Vec<u8>)>,
    /// The first has been sent, and awaits its confirmation.
    indications: VecDeque<Vec<u8>>,
    /// What clients have written to values, with each handle.
    pub(super) written: Vec<(u16, Vec<u8>)>,
}

/// What a server must know of its link.
#[derive(Clone, Copy)]
pub struct Bearer {
    pub mtu: usize,
    pub is_authenticated: bool,
}

impl Server {
    /// A service's characteristics are added one after another. A protected one needs a link that
    /// was paired with a passkey.
    pub fn add(
        &mut self,
        service: Uuid,
        uuid: Uuid,
        properties: Properties,
        value: &[u8],
        is_protected: bool,
    ) {
        if self
            .characteristics
            .last()
            .is_none_or(|it| it.service != service)
        {
            self.push(
                att::PRIMARY_SERVICE,
                fields![service],
                Properties::READ,
                false,
            );
        }
        let handle = self.attributes.len() as u16 + 2;
        self.push(
            att::CHARACTERISTIC,
            fields![properties.0, handle, uuid],
            Properties::READ,
            false,
        );
        self.push(uuid, value.to_vec(), properties, is_protected);
        let configuration = properties.can_be_subscribed_to().then(|| {
            let access = Properties(Properties::READ.0 | Properties::WRITE.0);
            self.push(att::CLIENT_CONFIGURATION, vec![0; 2], access, is_protected);
            handle + 1
        });
        self.characteristics.push(Characteristic {
            service,
            uuid,
            properties,
            handle,
            configuration,
        });
    }

    fn push(&mut self, kind: Uuid, value: Vec<u8>, access: Properties, is_protected: bool) {
        self.attributes.push(Attribute {
            kind,
            value,
            access,
            is_protected,
        });
    }

    /// Forgets a client. One that is bonded stays subscribed.
    pub(super) fn disconnect(&mut self, is_bonded: bool) {
        (self.prepared, self.indications) = Default::default();
        for it in &mut self.attributes {
            if it.kind == att::CLIENT_CONFIGURATION && !is_bonded {
                it.value.fill(0);
            }
        }
    }

    /// The bits that the client has set, if it may have the value.
    pub(super) fn subscription(&self, characteristic: &Characteristic, bearer: Bearer) -> u8 {
        let descriptor = characteristic
            .configuration
            .and_then(|it| self.open(it, bearer).ok());
        let bits = descriptor.and_then(|it| it.value.first().copied());
        bits.unwrap_or(0) & (att::NOTIFICATIONS | att::INDICATIONS)
    }

    pub fn awaits_confirmation(&self) -> bool {
        !self.indications.is_empty()
    }

    /// Gives the PDU that tells a client, if one is due.
    pub(super) fn set(
        &mut self,
        it: &Characteristic,
        value: &[u8],
        bearer: Option<Bearer>,
    ) -> Option<Vec<u8>> {
        self.attributes
            .get_mut(usize::from(it.handle).checked_sub(1)?)?
            .value = value.to_vec();
        let bearer = bearer?;
        let pdu = |opcode: Opcode| cut(fields![opcode, it.handle, value], bearer.mtu);
        match self.subscription(it, bearer) {
            bits if bits & att::NOTIFICATIONS != 0 => Some(pdu(Opcode::NOTIFICATION)),
            bits if bits & att::INDICATIONS != 0 => {
                self.indications.push_back(pdu(Opcode::INDICATION));
                (self.indications.len() == 1).then(|| pdu(Opcode::INDICATION))
            }
            _ => None,
        }
    }

    pub(super) fn answer(
        &mut self,
        opcode: Opcode,
        body: &[u8],
        bearer: Bearer,
    ) -> Option<Vec<u8>> {
        if opcode == Opcode::CONFIRMATION {
            self.indications.pop_front();
            return self.indications.front().cloned();
        }
        let outcome = self.perform(opcode, Reader(body), bearer);
        (opcode.0 & att::COMMAND_FLAG == 0).then(|| match outcome {
            Ok(response) => cut(fields![opcode.response(), response], bearer.mtu),
            Err((handle, error)) => fields![Opcode::ERROR, opcode, handle, error],
        })
    }

    fn perform(
        &mut self,
        opcode: Opcode,
        mut body: Reader,
        bearer: Bearer,
    ) -> Result<Vec<u8>, Refusal> {
        const INVALID: Refusal = (0, AttError::INVALID_PDU);
        let mut number = || body.u16().ok_or(INVALID);
        match opcode {
            Opcode::FIND_INFORMATION
            | Opcode::FIND_BY_VALUE
            | Opcode::READ_BY_TYPE
            | Opcode::READ_BY_GROUP => {
                let (from, to) = (number()?, number()?);
                if from == 0 || from > to {
                    return Err((from, AttError::INVALID_HANDLE));
                }
                self.search(opcode, (from, to), body.0, bearer)
            }
            Opcode::READ => self.read(number()?, bearer).map(Vec::from),
            Opcode::READ_BLOB => {
                let (handle, offset) = (number()?, usize::from(number()?));
                let rest = self.read(handle, bearer)?.get(offset..);
                rest.map(Vec::from)
                    .ok_or((handle, AttError::INVALID_OFFSET))
            }
            Opcode::WRITE | Opcode::WRITE_COMMAND => {
                let handle = number()?;
                self.check_write(handle, bearer)?;
                self.write(handle, body.0.to_vec()).map(|()| Vec::new())
            }
            Opcode::PREPARE_WRITE => {
                let (handle, offset) = (number()?, number()?);
                self.check_write(handle, bearer)?;
                if self.prepared.len() >= MAX_PREPARED {
                    return Err((handle, AttError::QUEUE_FULL));
                }
                self.prepared.push((handle, offset, body.0.to_vec()));
                Ok(fields![handle, offset, body.0])
            }
            Opcode::EXECUTE_WRITE => self
                .execute(body.u8().ok_or(INVALID)? == 1)
                .map(|()| Vec::new()),
            _ => Err((0, AttError::NOT_SUPPORTED)),
        }
    }

    fn get(&self, handle: u16) -> Result<&Attribute, Refusal> {
        let index = usize::from(handle).checked_sub(1);
        index
            .and_then(|it| self.attributes.get(it))
            .ok_or((handle, AttError::INVALID_HANDLE))
    }

    fn open(&self, handle: u16, bearer: Bearer) -> Result<&Attribute, Refusal> {
        match self.get(handle)? {
            it if it.is_protected && !bearer.is_authenticated => {
                Err((handle, AttError::INSUFFICIENT_AUTHENTICATION))
            }
            it => Ok(it),
        }
    }

    fn read(&self, handle: u16, bearer: Bearer) -> Result<&[u8], Refusal> {
        match self.open(handle, bearer)? {
            it if it.access.has(Properties::READ) => Ok(&it.value),
            _ => Err((handle, AttError::READ_NOT_PERMITTED)),
        }
    }

    fn check_write(&self, handle: u16, bearer: Bearer) -> Result<(), Refusal> {
        match self.open(handle, bearer)?.access.can_be_written() {
            true => Ok(()),
            false => Err((handle, AttError::WRITE_NOT_PERMITTED)),
        }
    }

    fn write(&mut self, handle: u16, value: Vec<u8>) -> Result<(), Refusal> {
        let attribute = &mut self.attributes[usize::from(handle) - 1];
        let is_configuration = attribute.kind == att::CLIENT_CONFIGURATION;
        if value.len() > att::MAX_VALUE || (is_configuration && value.len() != 2) {
            return Err((handle, AttError::INVALID_LENGTH));
        }
        if !is_configuration {
            self.written.push((handle, value.clone()));
        }
        attribute.value = value;
        Ok(())
    }

    fn execute(&mut self, commits: bool) -> Result<(), Refusal> {
        let prepared = std::mem::take(&mut self.prepared);
        for pieces in prepared.chunk_by(|a, b| a.0 == b.0).filter(|_| commits) {
            let handle = pieces[0].0;
            let mut value = self.get(handle)?.value.clone();
            for (_, offset, bytes) in pieces {
                let kept = value.get(..usize::from(*offset));
                value = fields![kept.ok_or((handle, AttError::INVALID_OFFSET))?, bytes];
            }
            self.write(handle, value)?;
        }
        Ok(())
    }

    fn end_of_group(&self, handle: u16) -> u16 {
        let rest = self.attributes[usize::from(handle)..].iter();
        handle
            + rest
                .take_while(|it| it.kind != att::PRIMARY_SERVICE)
                .count() as u16
    }

    /// The response lists as many entries of one size as fit.
    fn search(
        &self,
        opcode: Opcode,
        (from, to): (u16, u16),
        wanted: &[u8],
        bearer: Bearer,
    ) -> Result<Vec<u8>, Refusal> {
        let (kind, value) = match opcode {
            Opcode::FIND_BY_VALUE => wanted.split_at(wanted.len().min(2)),
            _ => (wanted, &[][..]),
        };
        let kind = match opcode {
            Opcode::FIND_INFORMATION => None,
            _ => Some(Uuid::from_bytes(kind).ok_or((from, AttError::INVALID_PDU))?),
        };
        if opcode == Opcode::READ_BY_GROUP && kind != Some(att::PRIMARY_SERVICE) {
            return Err((from, AttError::UNSUPPORTED_GROUP));
        }
        let is_same = |it: &[u8]| {
            it == value
                || Uuid::from_bytes(it).is_some_and(|it| Some(it) == Uuid::from_bytes(value))
        };
        let room = bearer.mtu - 2;
        let mut entries = (self.attributes.iter().zip(1..))
            .filter(|(it, handle)| {
                (from..=to).contains(handle) && kind.is_none_or(|kind| kind == it.kind)
            })
            .filter(|(it, _)| {
                opcode != Opcode::FIND_BY_VALUE
                    || (it.kind == att::PRIMARY_SERVICE && is_same(&it.value))
            })
            .map(|(it, handle): (_, u16)| {
                Ok(match opcode {
                    Opcode::FIND_INFORMATION => fields![handle, it.kind],
                    Opcode::FIND_BY_VALUE => fields![handle, self.end_of_group(handle)],
                    Opcode::READ_BY_GROUP => fields![handle, self.end_of_group(handle), it.value],
                    _ => cut(fields![handle, self.read(handle, bearer)?], room.min(255)),
                })
            });
        let first = entries.next().ok_or((from, AttError::NOT_FOUND))??;
        let size = first.len();
        let more = entries.map_while(|it| it.ok().filter(|it| it.len() == size));
        let list = Vec::from_iter(
            first
                .into_iter()
                .chain(more.take(room / size - 1).flatten()),
        );
        Ok(match opcode {
            Opcode::FIND_BY_VALUE => list,
            Opcode::FIND_INFORMATION => fields![if size == 4 { 1_u8 } else { 2 }, list],
            _ => fields![size as u8, list],
        })
    }
}

fn cut(mut bytes: Vec<u8>, size: usize) -> Vec<u8> {
    bytes.truncate(size);
    bytes
}
