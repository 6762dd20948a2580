//! Frames on the fixed channels.

use crate::air::Role;
use crate::bytes::{Reader, fields};
use crate::controller::pdu::Parameters;

pub const ATT: u16 = 4;
pub const SIGNALLING: u16 = 5;
pub const SMP: u16 = 6;

const COMMAND_REJECT: u8 = 0x01;
pub const PARAMETER_REQUEST: u8 = 0x12;
pub const PARAMETER_RESPONSE: u8 = 0x13;
const CREDIT_INDICATION: u8 = 0x16;
const NOT_UNDERSTOOD: u16 = 0;

pub fn frame(channel: u16, payload: &[u8]) -> Vec<u8> {
    fields![payload.len() as u16, channel, payload]
}

#[derive(Clone, Debug, Default)]
pub struct Reassembly(Option<Vec<u8>>);

impl Reassembly {
    /// Gives the channel and the payload, if this fragment ends a frame.
    pub fn push(&mut self, is_start: bool, fragment: &[u8]) -> Option<(u16, Vec<u8>)> {
        if is_start {
            self.0 = Some(Vec::new());
        }
        let bytes = self.0.as_mut()?;
        bytes.extend(fragment);
        let mut reader = Reader(bytes);
        let (size, channel) = (reader.u16()?, reader.u16()?);
        let payload = reader.take(size.into())?.to_vec();
        self.0 = None;
        Some((channel, payload))
    }
}

/// The answer to a signalling command, and the parameters that it accepts.
pub fn signal(role: Role, command: &[u8]) -> Option<(Vec<u8>, Option<Parameters>)> {
    let mut reader = Reader(command);
    let [code, identifier, _, _] = reader.array()?;
    let answer = |code: u8, result: u16| fields![code, identifier, 2_u16, result];
    match code {
        PARAMETER_REQUEST if role == Role::Central => {
            let parameters = Parameters::read_request(&mut reader).filter(|it| it.is_valid());
            Some((
                answer(PARAMETER_RESPONSE, parameters.is_none().into()),
                parameters,
            ))
        }
        COMMAND_REJECT | PARAMETER_RESPONSE | CREDIT_INDICATION => None,
        _ => Some((answer(COMMAND_REJECT, NOT_UNDERSTOOD), None)),
    }
}
