//! How a link's encryption starts, and pauses for a new key.

use super::connection::{Connection, LinkEvent};
use super::control::{Control, KeyName, Opcode, Share};
use crate::air::{Cipher, Role, encrypt_block};
use crate::names::Status;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Awaiting {
    #[default]
    Nothing,
    PauseResponse,
    Request,
    Response,
    /// From the peripheral's host.
    Key,
    StartRequest,
    StartResponse,
}

#[derive(Clone, Debug, Default)]
pub struct Encryption {
    awaiting: Awaiting,
    key: (KeyName, u128),
    central: Share,
    peripheral: Share,
    is_refresh: bool,
    /// Each direction's cipher and packet counter.
    tx: Option<(Cipher, u64)>,
    rx: Option<(Cipher, u64)>,
}

impl Encryption {
    /// No data may be sent meanwhile.
    pub fn is_changing(&self) -> bool {
        self.awaiting != Awaiting::Nothing
    }

    pub fn seal(&mut self, sender: Role, header: u8, payload: Vec<u8>) -> Vec<u8> {
        match &mut self.tx {
            Some((cipher, counter)) if !payload.is_empty() => {
                *counter += 1;
                cipher.encrypt(sender, *counter - 1, header, &payload)
            }
            _ => payload,
        }
    }

    pub fn open(&mut self, sender: Role, header: u8, payload: &[u8]) -> Option<Vec<u8>> {
        let Some((cipher, counter)) = &mut self.rx else {
            return Some(payload.to_vec());
        };
        *counter += 1;
        cipher.decrypt(sender, *counter - 1, header, payload)
    }

    fn new_session(&self) -> Option<(Cipher, u64)> {
        let (central, peripheral) = (self.central, self.peripheral);
        let diversifier = u128::from(peripheral.skd) << 64 | u128::from(central.skd);
        let cipher = Cipher {
            session_key: encrypt_block(self.key.1, diversifier),
            iv: (u64::from(peripheral.iv) << 32 | u64::from(central.iv)).to_le_bytes(),
        };
        Some((cipher, 0))
    }
}

impl Connection {
    /// Answers [`LinkEvent::KeyRequest`].
    pub fn give_key(&mut self, key: Option<u128>) -> Status {
        let it = &mut self.encryption;
        match key {
            _ if it.awaiting != Awaiting::Key => return Status::DISALLOWED,
            Some(key) => {
                it.key.1 = key;
                it.rx = it.new_session();
                self.ask(
                    Control::Bare(Opcode::START_ENC_REQ),
                    Awaiting::StartResponse,
                );
            }
            // What was encrypted must not go on in the clear.
            None if it.is_refresh => self.disconnect(Status::KEY_MISSING),
            None => self.ask(Control::Reject(Status::KEY_MISSING), Awaiting::Nothing),
        }
        Status::SUCCESS
    }

    fn ask(&mut self, control: Control, awaiting: Awaiting) {
        // What the pause has held back goes after the procedure's own PDUs.
        let place = self.control.iter().rposition(|it| it.passes_pause());
        self.control.insert(place.map_or(0, |it| it + 1), control);
        self.encryption.awaiting = awaiting;
    }

    fn new_share(&mut self) -> Share {
        let block = self.random.block();
        Share {
            skd: block as u64,
            iv: (block >> 64) as u32,
        }
    }

    pub(super) fn start_encryption(&mut self, name: KeyName, key: u128) {
        self.encryption.key = (name, key);
        self.encryption.is_refresh = self.encryption.tx.is_some();
        match self.encryption.is_refresh {
            true => self.ask(
                Control::Bare(Opcode::PAUSE_ENC_REQ),
                Awaiting::PauseResponse,
            ),
            false => self.request_encryption(),
        }
    }

    fn request_encryption(&mut self) {
        self.encryption.central = self.new_share();
        let request = Control::EncryptionRequest(self.encryption.key.0, self.encryption.central);
        self.ask(request, Awaiting::Response);
    }

    pub(super) fn end_encryption_procedure(&mut self, status: Status) {
        let is_refresh = self.encryption.is_refresh;
        if is_refresh && status != Status::SUCCESS {
            return self.disconnect(status);
        }
        self.encryption.awaiting = Awaiting::Nothing;
        self.events
            .push(LinkEvent::Encrypted { status, is_refresh });
        if self.role == Role::Central {
            self.procedures.finish();
        }
    }

    /// One that comes out of turn is passed over.
    pub(super) fn on_encryption(&mut self, control: Control) {
        use {Awaiting::*, Control::Bare, Role::*};
        let it = &mut self.encryption;
        match (self.role, it.awaiting, control) {
            (Central, PauseResponse, Bare(Opcode::PAUSE_ENC_RSP)) => {
                (it.tx, it.rx) = (None, None);
                self.ask(control, Response);
                self.request_encryption();
            }
            (Central, Response, Control::EncryptionResponse(share)) => {
                (it.peripheral, it.awaiting) = (share, StartRequest);
            }
            (Central, StartRequest, Bare(Opcode::START_ENC_REQ)) => {
                (it.tx, it.rx) = (it.new_session(), it.new_session());
                self.ask(Bare(Opcode::START_ENC_RSP), StartResponse);
            }
            (Central, StartResponse, Bare(Opcode::START_ENC_RSP)) => {
                self.end_encryption_procedure(Status::SUCCESS);
            }
            (Peripheral, Nothing, Bare(Opcode::PAUSE_ENC_REQ)) if it.rx.is_some() => {
                (it.rx, it.is_refresh) = (None, true);
                self.ask(Bare(Opcode::PAUSE_ENC_RSP), PauseResponse);
            }
            (Peripheral, PauseResponse, Bare(Opcode::PAUSE_ENC_RSP)) => {
                (it.tx, it.awaiting) = (None, Request);
            }
            (Peripheral, Nothing | Request, Control::EncryptionRequest(name, share))
                if it.tx.is_none() =>
            {
                it.central = share;
                self.encryption.peripheral = self.new_share();
                self.ask(Control::EncryptionResponse(self.encryption.peripheral), Key);
                self.events.push(LinkEvent::KeyRequest(name));
            }
            (Peripheral, StartResponse, Bare(Opcode::START_ENC_RSP)) => {
                it.tx = it.new_session();
                self.ask(control, Nothing);
                self.end_encryption_procedure(Status::SUCCESS);
            }
            _ => {}
        }
    }
}
