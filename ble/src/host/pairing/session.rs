//! One pairing, which goes through its steps as far as the peer and the user let it.

use std::collections::VecDeque;

use super::crypto::{self, Coordinate, KeyPair};
use super::plan::{self, Agreement, Features, Step};
use super::{Bond, Method, Opcode, Options, PASSKEYS, Prompt, Reason};
use crate::air::Role;
use crate::bytes::{Reader, fields};
use crate::controller::control::KeyName;
use crate::names::Address;
use crate::random::Random;

/// No honest peer is this many PDUs ahead.
const MAX_INBOX: usize = 8;
const PASSKEY_ROUND: u8 = 0x80;

pub enum Action {
    Send(Vec<u8>),
    /// The central starts encryption with this key, and the peripheral is asked for it.
    Encrypt(u128),
    Done(Option<Bond>),
    Fail(Reason),
}

/// What each side brings to a pairing.
#[derive(Clone, Debug, Default)]
struct Side {
    address: Address,
    features: Features,
    public_key: [Coordinate; 2],
    random: u128,
}

#[derive(Clone, Debug)]
pub struct Session {
    role: Role,
    options: Options,
    identity_key: u128,
    random: Random,
    own: Side,
    peer: Side,
    agreement: Option<Agreement>,
    steps: VecDeque<Step>,
    inbox: VecDeque<Vec<u8>>,
    keys: KeyPair,
    shared: Coordinate,
    peer_confirm: u128,
    bit: u32,
    is_accepted: bool,
    is_encrypted: bool,
    bond: Bond,
}

impl Session {
    pub fn new(
        role: Role,
        options: Options,
        [own, peer]: [Address; 2],
        identity_key: u128,
        mut random: Random,
    ) -> Self {
        let keys = KeyPair::new(&mut random);
        let steps = match role {
            Role::Central => [Step::Send(Opcode::REQUEST), Step::Take(Opcode::RESPONSE)],
            Role::Peripheral => [Step::Take(Opcode::REQUEST), Step::Send(Opcode::RESPONSE)],
        };
        Self {
            role,
            options,
            identity_key,
            own: Side {
                address: own,
                features: plan::request(&options),
                public_key: keys.public(),
                random: random.block(),
            },
            peer: Side {
                address: peer,
                ..Side::default()
            },
            random,
            agreement: None,
            steps: steps.into(),
            inbox: VecDeque::new(),
            keys,
            shared: [0; 32],
            peer_confirm: 0,
            bit: 0,
            is_accepted: false,
            is_encrypted: false,
            bond: Bond {
                peer,
                ..Bond::default()
            },
        }
    }

    /// Once the two have agreed on one.
    pub fn method(&self) -> Option<Method> {
        self.agreement.map(|it| it.method)
    }

    pub fn prompt(&self) -> Option<Prompt> {
        match (self.method()?, self.steps.front()?) {
            (Method::ShowPasskey, _) => self.options.passkey.map(Prompt::Show),
            (_, Step::Passkey) => Some(Prompt::Enter),
            (_, Step::Compare) => {
                let [a, b] = self.by_role();
                let number = crypto::g2(&a.public_key[0], &b.public_key[0], a.random, b.random);
                Some(Prompt::Compare(number % PASSKEYS))
            }
            _ => None,
        }
    }

    /// The PDU that the peer has yet to send.
    pub fn awaited(&self) -> Option<Opcode> {
        match self.steps.front()? {
            Step::Take(opcode) => Some(*opcode),
            _ => None,
        }
    }

    /// The user's answer to a prompt: a passkey, or that the numbers are the same.
    pub fn accept(&mut self, passkey: Option<u32>) {
        self.options.passkey = self.options.passkey.or(passkey);
        self.is_accepted = true;
    }

    pub fn note_encryption(&mut self) {
        self.is_encrypted = self.steps.front() == Some(&Step::AwaitEncryption);
    }

    pub fn receive(&mut self, pdu: &[u8]) {
        self.inbox.push_back(pdu.to_vec());
    }

    /// What is to be done next, unless it must wait.
    pub fn advance(&mut self) -> Option<Action> {
        if self.inbox.len() > MAX_INBOX {
            return Some(Action::Fail(Reason::UNSPECIFIED));
        }
        loop {
            let Some(&step) = self.steps.front() else {
                let is_kept =
                    self.agreement.is_some_and(|it| it.is_bonding) && self.bond.key.is_some();
                return Some(Action::Done(is_kept.then_some(self.bond)));
            };
            let is_ready = match step {
                Step::Take(_) => !self.inbox.is_empty(),
                Step::Passkey => self.options.passkey.is_some(),
                Step::Compare => self.is_accepted,
                Step::AwaitEncryption => self.is_encrypted,
                _ => true,
            };
            self.steps.pop_front_if(|_| is_ready)?;
            match self.perform(step) {
                Ok(None) => {}
                Ok(action) => return action,
                Err(reason) => return Some(Action::Fail(reason)),
            }
        }
    }

    fn perform(&mut self, step: Step) -> Result<Option<Action>, Reason> {
        match step {
            Step::Send(opcode) => {
                return Ok(Some(Action::Send(fields![opcode, self.body(opcode)])));
            }
            Step::Take(opcode) => match self.inbox.pop_front() {
                Some(pdu) if pdu.first() == Some(&opcode.0) => self.take(opcode, &pdu)?,
                _ => return Err(Reason::UNSPECIFIED),
            },
            Step::Verify if self.confirm(&self.peer, &self.own) != self.peer_confirm => {
                return Err(Reason::CONFIRM_FAILED);
            }
            // The last round's values go into the key.
            Step::NextBit if self.steps.contains(&Step::NextBit) => {
                (self.bit, self.own.random) = (self.bit + 1, self.random.block());
            }
            Step::Encrypt => {
                let key = self.link_key();
                self.bond.key = self.is_secure().then_some((KeyName::default(), key));
                return Ok(Some(Action::Encrypt(key)));
            }
            _ => {}
        }
        Ok(None)
    }

    fn body(&mut self, opcode: Opcode) -> Vec<u8> {
        match opcode {
            Opcode::REQUEST | Opcode::RESPONSE => self.own.features[1..].to_vec(),
            Opcode::PUBLIC_KEY => self.own.public_key.concat(),
            Opcode::CONFIRM => fields![self.confirm(&self.own, &self.peer)],
            Opcode::RANDOM => fields![self.own.random],
            Opcode::CHECK => fields![self.check(&self.own, &self.peer)],
            Opcode::KEY => {
                let key = self.random.block();
                let key = self.shortened(key);
                self.note_key(Role::Peripheral, |it| it.1 = key);
                fields![key]
            }
            Opcode::KEY_NAME => {
                let block = self.random.block();
                let name = KeyName {
                    random: block as u64,
                    diversifier: (block >> 64) as u16,
                };
                self.note_key(Role::Peripheral, |it| it.0 = name);
                fields![name.diversifier, name.random]
            }
            Opcode::IDENTITY_KEY => fields![self.identity_key],
            _ => fields![self.own.address],
        }
    }

    /// Of legacy keys, the peripheral's is the one that later links use.
    fn note_key(&mut self, if_role: Role, note: impl FnOnce(&mut (KeyName, u128))) {
        if self.role == if_role {
            note(self.bond.key.get_or_insert_default());
        }
    }

    fn take(&mut self, opcode: Opcode, pdu: &[u8]) -> Result<(), Reason> {
        self.read(opcode, pdu).ok_or(Reason::INVALID_PARAMETERS)?;
        match opcode {
            Opcode::REQUEST | Opcode::RESPONSE => self.agree()?,
            Opcode::PUBLIC_KEY => {
                let is_reflected = self.peer.public_key[0] == self.own.public_key[0];
                let shared = self
                    .keys
                    .agree(&self.peer.public_key)
                    .filter(|_| !is_reflected);
                self.shared = shared.ok_or(Reason::CHECK_FAILED)?;
            }
            Opcode::CHECK if pdu[1..] != self.check(&self.peer, &self.own).to_le_bytes() => {
                return Err(Reason::CHECK_FAILED);
            }
            _ => {}
        }
        Ok(())
    }

    fn read(&mut self, opcode: Opcode, pdu: &[u8]) -> Option<()> {
        let mut body = Reader(&pdu[1..]);
        match opcode {
            Opcode::REQUEST | Opcode::RESPONSE => self.peer.features = pdu.try_into().ok()?,
            Opcode::PUBLIC_KEY => self.peer.public_key = [body.array()?, body.array()?],
            Opcode::CONFIRM => self.peer_confirm = body.u128()?,
            Opcode::RANDOM => self.peer.random = body.u128()?,
            Opcode::KEY => {
                let key = body.u128()?;
                self.note_key(Role::Central, |it| it.1 = key);
            }
            Opcode::KEY_NAME => {
                let name = KeyName {
                    diversifier: body.u16()?,
                    random: body.u64()?,
                };
                self.note_key(Role::Central, |it| it.0 = name);
            }
            Opcode::IDENTITY_KEY => self.bond.identity_key = Some(body.u128()?),
            Opcode::IDENTITY_ADDRESS => self.bond.peer = Address::new(body.u8()?, body.array()?),
            _ => {}
        }
        Some(())
    }

    fn agree(&mut self) -> Result<(), Reason> {
        if self.role == Role::Peripheral {
            self.own.features = plan::response(&self.options, &self.peer.features);
        }
        let features = self.by_role().map(|it| it.features);
        let agreement = plan::agree(self.role, features)?;
        self.options.passkey = match agreement.method {
            Method::JustWorks | Method::Compare => None,
            Method::EnterPasskey => self.options.passkey,
            Method::ShowPasskey => self.options.passkey.or(Some(self.random.below(PASSKEYS))),
        };
        self.steps
            .extend(plan::steps(self.role, &agreement, &features[1]));
        self.bond.is_authenticated = agreement.method != Method::JustWorks;
        self.agreement = Some(agreement);
        Ok(())
    }

    /// The central's first.
    fn by_role(&self) -> [&Side; 2] {
        match self.role {
            Role::Central => [&self.own, &self.peer],
            Role::Peripheral => [&self.peer, &self.own],
        }
    }

    fn is_secure(&self) -> bool {
        self.agreement.is_some_and(|it| it.is_secure)
    }

    fn passkey(&self) -> Option<u128> {
        let has_one = matches!(self.method()?, Method::EnterPasskey | Method::ShowPasskey);
        self.options.passkey.filter(|_| has_one).map(u128::from)
    }

    fn confirm(&self, sender: &Side, receiver: &Side) -> u128 {
        if self.is_secure() {
            let z = (self.passkey()).map_or(0, |it| PASSKEY_ROUND | (it >> self.bit & 1) as u8);
            return crypto::f4(
                &sender.public_key[0],
                &receiver.public_key[0],
                sender.random,
                z,
            );
        }
        let (key, sides) = (self.passkey().unwrap_or(0), self.by_role());
        crypto::c1(
            key,
            sender.random,
            sides.map(|it| it.features),
            sides.map(|it| it.address),
        )
    }

    fn secure_keys(&self) -> [u128; 2] {
        let sides = self.by_role();
        crypto::f5(
            &self.shared,
            sides.map(|it| it.random),
            sides.map(|it| it.address),
        )
    }

    fn check(&self, sender: &Side, receiver: &Side) -> u128 {
        let (randoms, addresses) = (
            [sender.random, receiver.random],
            [sender.address, receiver.address],
        );
        let passkey = self.passkey().unwrap_or(0);
        crypto::f6(
            self.secure_keys()[0],
            randoms,
            passkey,
            &sender.features[1..4],
            addresses,
        )
    }

    fn link_key(&self) -> u128 {
        let [central, peripheral] = self.by_role();
        self.shortened(match self.is_secure() {
            true => self.secure_keys()[1],
            false => crypto::s1(
                self.passkey().unwrap_or(0),
                peripheral.random,
                central.random,
            ),
        })
    }

    fn shortened(&self, key: u128) -> u128 {
        key & u128::MAX >> (128 - 8 * self.agreement.map_or(16, |it| u32::from(it.key_size)))
    }
}
