//! Packets in words, for a report.

use crate::bytes::Reader;
use crate::controller::extended::ExtendedPdu;
use crate::controller::pdu::{AdvertisingPdu, Body, TYPE};
use crate::controller::{CONTROL, LLID, START, control};
use crate::host::att::{AttError, Opcode};
use crate::host::{Fields, l2cap, pairing};

/// It shows no key, and keeps a value apart, as that may be a secret.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Description {
    pub layer: &'static str,
    pub summary: String,
    /// An attribute's value, if the packet has all of one.
    pub value: Option<Vec<u8>>,
}

/// `pdu` is in the clear. `None` if it is empty, and only keeps a link alive.
pub fn describe(pdu: &[u8], is_advertising: bool) -> Option<Description> {
    let (&[header, _], payload) = pdu.split_first_chunk()?;
    let (layer, summary, value) = match header & LLID {
        _ if is_advertising => ("advertising", advertising(pdu), None),
        _ if payload.is_empty() => return None,
        CONTROL => ("link", link(payload), None),
        START => frame(payload).unwrap_or_else(|| ("L2CAP", "the start of a frame".into(), None)),
        _ => ("L2CAP", format!("{} more bytes", payload.len()), None),
    };
    Some(Description {
        layer,
        summary,
        value,
    })
}

fn named(name: Option<&str>, code: u8) -> String {
    name.map_or_else(|| format!("opcode {code:#04x}"), String::from)
}

/// The name and the services in advertising data.
fn contents(data: &[u8]) -> String {
    let fields = Fields::decode([data, &[]]);
    let name = fields.name.map(|it| format!(", {it:?}"));
    let services = fields.services.iter().map(|it| format!(", service {it}"));
    name.into_iter().chain(services).collect()
}

fn advertising(pdu: &[u8]) -> String {
    let Some(AdvertisingPdu { sender, body, .. }) = AdvertisingPdu::decode(pdu) else {
        return match ExtendedPdu::decode(pdu) {
            Some(it) if it.is_connect_response => "AUX_CONNECT_RSP".to_owned(),
            Some(ExtendedPdu {
                advertiser: Some(sender),
                data,
                ..
            }) => format!("extended advertising of {sender}{}", contents(data)),
            Some(_) => "extended advertising".to_owned(),
            None => format!("a PDU of type {}", pdu[0] & TYPE),
        };
    };
    let with_fields = |kind: &str, data: &[u8]| format!("{kind} of {sender}{}", contents(data));
    match body {
        Body::Advertisement {
            is_connectable: true,
            data,
            ..
        } => with_fields("ADV_IND", &data),
        Body::Advertisement {
            is_scannable: true,
            data,
            ..
        } => with_fields("ADV_SCAN_IND", &data),
        Body::Advertisement { data, .. } => with_fields("ADV_NONCONN_IND", &data),
        Body::ScanResponse(data) => with_fields("SCAN_RSP", &data),
        Body::Directed(target) => format!("ADV_DIRECT_IND to {target}"),
        Body::ScanRequest(target) => format!("SCAN_REQ to {target}"),
        Body::Connect(target, link) => format!(
            "CONNECT_IND to {target}, every {:?}",
            link.parameters.interval()
        ),
    }
}

fn link(payload: &[u8]) -> String {
    use control::Control::*;
    let name = named(control::Opcode(payload[0]).name(), payload[0]);
    match control::Control::decode(payload) {
        Some(Terminate(reason) | Reject(reason) | RejectExtended(_, reason)) => {
            format!("{name}: {reason}")
        }
        Some(ConnectionUpdate { parameters, .. } | Parameters(_, parameters)) => {
            format!("{name}: every {:?}", parameters.interval())
        }
        _ => name,
    }
}

fn frame(fragment: &[u8]) -> Option<(&'static str, String, Option<Vec<u8>>)> {
    let mut reader = Reader(fragment);
    let (size, channel) = (reader.u16()?, reader.u16()?);
    let is_whole = reader.0.len() >= size.into();
    let code = reader.u8()?;
    Some(match channel {
        l2cap::ATT => {
            let (summary, has_value) = attribute(Opcode(code), &mut reader);
            (
                "ATT",
                summary,
                (has_value && is_whole).then(|| reader.0.to_vec()),
            )
        }
        l2cap::SMP => {
            let name = named(pairing::Opcode(code).name(), code);
            match (pairing::Opcode(code), reader.u8()) {
                (pairing::Opcode::FAILED, Some(it)) => {
                    ("SMP", format!("{name}: {}", pairing::Reason(it)), None)
                }
                _ => ("SMP", name, None),
            }
        }
        l2cap::SIGNALLING => {
            let name = match code {
                l2cap::PARAMETER_REQUEST => Some("Connection Parameter Update Request"),
                l2cap::PARAMETER_RESPONSE => Some("Connection Parameter Update Response"),
                _ => None,
            };
            ("L2CAP", named(name, code), None)
        }
        _ => (
            "L2CAP",
            format!("{size} bytes on channel {channel:#06x}"),
            None,
        ),
    })
}

/// Also tells whether the rest is a value.
fn attribute(opcode: Opcode, reader: &mut Reader) -> (String, bool) {
    let has_value = matches!(
        opcode,
        Opcode::WRITE | Opcode::WRITE_COMMAND | Opcode::NOTIFICATION | Opcode::INDICATION
    );
    let detail = match opcode {
        Opcode::ERROR => reader
            .array()
            .map(|[_, _, _, code]| format!(": {}", AttError(code))),
        _ if opcode == Opcode::MTU || opcode == Opcode::MTU.response() => {
            reader.u16().map(|it| format!(": {it}"))
        }
        _ if has_value
            || matches!(
                opcode,
                Opcode::READ | Opcode::READ_BLOB | Opcode::PREPARE_WRITE
            ) =>
        {
            reader.u16().map(|it| format!(", handle {it}"))
        }
        _ => None,
    };
    let summary = named(opcode.name(), opcode.0) + &detail.unwrap_or_default();
    (summary, has_value || opcode == Opcode::READ.response())
}
