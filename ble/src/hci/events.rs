//! What a controller tells its host.

use super::{ACL, CONTINUING, EVENT, FIRST_TO_HOST, Hci};
use crate::air::{Phy, Role};
use crate::bytes::fields;
use crate::controller::pdu::{AdvertisingPdu, Body};
use crate::controller::procedures::Procedure;
use crate::controller::{Event, LinkEvent};
use crate::names::Status;

const DISCONNECTION_COMPLETE: u8 = 0x05;
const ENCRYPTION_CHANGE: u8 = 0x08;
const REMOTE_VERSION: u8 = 0x0c;
pub const COMMAND_COMPLETE: u8 = 0x0e;
pub const COMMAND_STATUS: u8 = 0x0f;
const COMPLETED_PACKETS: u8 = 0x13;
const KEY_REFRESH_COMPLETE: u8 = 0x30;
const LE_META: u8 = 0x3e;

const CONNECTION_COMPLETE: u8 = 0x01;
const ADVERTISING_REPORT: u8 = 0x02;
const CONNECTION_UPDATE_COMPLETE: u8 = 0x03;
const REMOTE_FEATURES: u8 = 0x04;
const KEY_REQUEST: u8 = 0x05;
const DATA_LENGTH_CHANGE: u8 = 0x07;
const PHY_UPDATE_COMPLETE: u8 = 0x0c;

const DEFAULT_EVENT_MASK: u64 = 0x1fff_ffff_ffff;
const DEFAULT_LE_EVENT_MASK: u64 = 0x1f;
/// Beyond this many, a duplicate may be reported.
const MAX_REPORTED: usize = 256;

pub fn phy_number(phy: Phy) -> u8 {
    1 + u8::from(phy == Phy::Le2M)
}

impl Hci {
    pub(super) fn event(&mut self, code: u8, parameters: Vec<u8>) {
        let mask = self.settings.event_mask.unwrap_or(DEFAULT_EVENT_MASK);
        if matches!(code, COMMAND_COMPLETE | COMMAND_STATUS | COMPLETED_PACKETS)
            || mask >> (code - 1) & 1 == 1
        {
            (self.output).extend(fields![EVENT, code, parameters.len() as u8, parameters]);
        }
    }

    fn le_event(&mut self, code: u8, parameters: Vec<u8>) {
        if self.settings.le_event_mask.unwrap_or(DEFAULT_LE_EVENT_MASK) >> (code - 1) & 1 == 1 {
            self.event(LE_META, fields![code, parameters]);
        }
    }

    pub(super) fn report_cancelled(&mut self) {
        self.le_event(
            CONNECTION_COMPLETE,
            fields![Status::UNKNOWN_CONNECTION, [0; 17]],
        );
    }

    pub(super) fn report_events(&mut self) {
        while let Some(event) = self.controller.next() {
            match event {
                Event::Heard(pdu, rssi) => self.report_heard(pdu, rssi),
                Event::Connected(handle) => self.report_connection(handle),
                Event::Link(handle, event) => self.report_link(handle, event),
            }
        }
    }

    fn report_heard(&mut self, pdu: AdvertisingPdu, rssi: i8) {
        let (kind, data) = match pdu.body {
            Body::Advertisement {
                is_connectable: true,
                data,
                ..
            } => (0, data),
            Body::Advertisement {
                is_scannable, data, ..
            } => (3 - u8::from(is_scannable), data),
            Body::ScanResponse(data) => (4, data),
            _ => (1, Vec::new()),
        };
        let it = &mut self.settings;
        if it.scans_accepted_only && !it.accept_list.contains(&pdu.sender) {
            return;
        }
        match &mut it.reported {
            Some(reported) if reported.contains(&(kind, pdu.sender)) => return,
            Some(reported) if reported.len() < MAX_REPORTED => reported.push((kind, pdu.sender)),
            _ => {}
        }
        self.le_event(
            ADVERTISING_REPORT,
            fields![1_u8, kind, pdu.sender, data.len() as u8, data, rssi],
        );
    }

    fn report_connection(&mut self, handle: u16) {
        let Some(it) = self.controller.connection_mut(handle) else {
            return;
        };
        if self.settings.suggested_length.is_some() {
            it.request(Procedure::Length);
        }
        let role = u8::from(it.role == Role::Peripheral);
        let parameters = fields![
            Status::SUCCESS,
            handle,
            role,
            it.peer,
            it.parameters(),
            0_u8
        ];
        self.le_event(CONNECTION_COMPLETE, parameters);
    }

    fn report_link(&mut self, handle: u16, event: LinkEvent) {
        match event {
            LinkEvent::Data { is_start, bytes } => {
                let head = handle | if is_start { FIRST_TO_HOST } else { CONTINUING };
                self.output
                    .extend(fields![ACL, head, bytes.len() as u16, bytes]);
            }
            LinkEvent::Sent => self.event(COMPLETED_PACKETS, fields![1_u8, handle, 1_u16]),
            LinkEvent::Updated(status, it) => {
                self.le_event(CONNECTION_UPDATE_COMPLETE, fields![status, handle, it])
            }
            LinkEvent::Features(status, it) => {
                self.le_event(REMOTE_FEATURES, fields![status, handle, it])
            }
            LinkEvent::Version(it) => {
                self.event(REMOTE_VERSION, fields![Status::SUCCESS, handle, it])
            }
            LinkEvent::Length { tx, rx } => {
                self.le_event(
                    DATA_LENGTH_CHANGE,
                    fields![handle, tx.bytes, tx.time, rx.bytes, rx.time],
                );
            }
            LinkEvent::Phy { status, tx, rx } => {
                self.le_event(
                    PHY_UPDATE_COMPLETE,
                    fields![status, handle, [tx, rx].map(phy_number)],
                );
            }
            LinkEvent::KeyRequest(it) => {
                self.le_event(KEY_REQUEST, fields![handle, it.random, it.diversifier])
            }
            LinkEvent::Encrypted {
                status,
                is_refresh: true,
            } => self.event(KEY_REFRESH_COMPLETE, fields![status, handle]),
            LinkEvent::Encrypted { status, .. } => {
                self.event(
                    ENCRYPTION_CHANGE,
                    fields![status, handle, u8::from(status == Status::SUCCESS)],
                );
            }
            LinkEvent::Ended(reason) => self.event(
                DISCONNECTION_COMPLETE,
                fields![Status::SUCCESS, handle, reason],
            ),
        }
    }
}
