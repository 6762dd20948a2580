//! Device addresses, the white list and the resolving list.

use shakedown_ble::air::encrypt_block;

use super::exchange::{Structure, cs, descriptor};
use super::registers::{LIST_LENGTH, POINTER, RALCNTL, WLCNTL};
use super::transceiver::Transceiver;
use crate::bits::{bit, when};

pub const ADDRESS_SIZE: usize = 6;
/// In the first byte of a PDU on an advertising channel.
pub const TX_ADD: u8 = 1 << 6;
pub const RX_ADD: u8 = 1 << 7;
/// The places of the addresses in a legacy PDU.
const SENDER: usize = 2;
const RECEIVER: usize = SENDER + ADDRESS_SIZE;

/// Both kinds of entry start with their flags.
const INFO: u32 = 0;
const ENTRY_VALID: u32 = bit(15);

const WL_SIZE: u32 = 8;
const WL_BDADDR: u32 = 2;
const IN_WL: u32 = bit(1);
const WL_IDTYPE: u32 = bit(14);

const RAL_SIZE: u32 = 52;
const PEER_ID: u32 = 24;
const PEER_ID_TYPE: u32 = bit(0);
/// The peer may use its identity although it has a key.
const DEVICE_PRIVACY: u32 = bit(11);

/// One end's fields in an entry of the resolving list.
struct Side {
    irk: u32,
    rpa: u32,
    irk_valid: u32,
    rpa_renew: u32,
    rpa_valid: u32,
}

const PEER: Side = Side {
    irk: 2,
    rpa: 18,
    irk_valid: bit(1),
    rpa_renew: bit(2),
    rpa_valid: bit(3),
};
const LOCAL: Side = Side {
    irk: 30,
    rpa: 46,
    irk_valid: bit(5),
    rpa_renew: bit(6),
    rpa_valid: bit(7),
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Address {
    pub bytes: [u8; ADDRESS_SIZE],
    pub is_random: bool,
}

impl Address {
    fn in_pdu(pdu: &[u8], at: usize, flag: u8) -> Option<Self> {
        Some(Self {
            bytes: *pdu.get(at..)?.first_chunk()?,
            is_random: pdu[0] & flag != 0,
        })
    }

    pub fn sender_at(pdu: &[u8], at: usize) -> Option<Self> {
        Self::in_pdu(pdu, at, TX_ADD)
    }

    pub fn receiver_at(pdu: &[u8], at: usize) -> Option<Self> {
        Self::in_pdu(pdu, at, RX_ADD)
    }

    /// Of a legacy PDU.
    pub fn sender(pdu: &[u8]) -> Option<Self> {
        Self::sender_at(pdu, SENDER)
    }

    pub fn receiver(pdu: &[u8]) -> Option<Self> {
        Self::receiver_at(pdu, RECEIVER)
    }

    /// `flag` is the bit of the PDU's first byte that tells of this address.
    pub fn put(self, pdu: &mut [u8], at: usize, flag: u8) {
        pdu[at..][..ADDRESS_SIZE].copy_from_slice(&self.bytes);
        pdu[0] |= if self.is_random { flag } else { 0 };
    }

    /// Its random part, if it is a resolvable private address.
    pub fn prand(self) -> Option<[u8; 3]> {
        let [.., low, middle, high] = self.bytes;
        (self.is_random && high >> 6 == 1).then_some([low, middle, high])
    }

    fn private(irk: [u8; 16], [low, middle, high]: [u8; 3]) -> Self {
        let prand = u32::from_le_bytes([low, middle, high, 0]);
        let [a, b, c, ..] = encrypt_block(u128::from_le_bytes(irk), prand.into()).to_le_bytes();
        Self {
            bytes: [a, b, c, low, middle, high],
            is_random: true,
        }
    }
}

/// A legacy PDU for an advertising channel. The addresses decide their bits of `flags`.
pub fn addressed(flags: u8, from: Address, to: Option<Address>, data: &[u8]) -> Vec<u8> {
    let addresses = ADDRESS_SIZE * (1 + usize::from(to.is_some()));
    let mut pdu = vec![flags & !(TX_ADD | RX_ADD), (addresses + data.len()) as u8];
    pdu.resize(SENDER + addresses, 0);
    from.put(&mut pdu, SENDER, TX_ADD);
    to.inspect(|to| to.put(&mut pdu, RECEIVER, RX_ADD));
    pdu.extend(data);
    pdu
}

/// What the lists say of a packet's sender.
pub struct Sender {
    pub entry: Option<Structure>,
    pub is_in_white_list: bool,
    /// It is the peer that the control structure names.
    pub is_expected: bool,
}

impl Sender {
    /// For a descriptor: the status of a packet that has passed the filters, and the entry.
    pub fn report(&self, is_for_us: bool) -> (u32, u32) {
        let status = descriptor::DEV_FILTERING_OK
            | when(self.is_in_white_list, descriptor::IN_WHL)
            | when(self.is_expected, descriptor::PEER_ADD_MATCH)
            | when(is_for_us, descriptor::BDADDR_MATCH);
        (status, self.entry.map_or(0, |it| it.offset))
    }
}

impl Transceiver<'_, '_> {
    fn entries(&self, list: u32, size: u32) -> impl Iterator<Item = Structure> {
        let [first, length] = [POINTER, LIST_LENGTH].map(|it| self.core.registers.field(list, it));
        let all = (0..length).filter_map(move |index| self.core.memory.at(first + size * index));
        all.filter(|entry| entry.has(INFO, ENTRY_VALID, self.cx))
    }

    fn address(&self, within: Structure, at: u32, (flags, flag): (u32, u32)) -> Address {
        Address {
            bytes: within.array(at, self.cx),
            is_random: within.has(flags, flag, self.cx),
        }
    }

    fn identity(&self, entry: Structure) -> Address {
        self.address(entry, PEER_ID, (INFO, PEER_ID_TYPE))
    }

    fn resolves(&self, entry: Structure, side: &Side, address: Address) -> bool {
        entry.has(INFO, side.irk_valid, self.cx)
            && (address.prand())
                .is_some_and(|it| Address::private(entry.array(side.irk, self.cx), it) == address)
    }

    fn keep(&mut self, entry: Structure, side: &Side, address: Address) {
        entry.set_bytes(side.rpa, &address.bytes, self.cx);
        let flags = side.rpa_valid | side.rpa_renew;
        entry.modify(INFO, flags, side.rpa_valid, self.cx);
    }

    /// One end's private address, if it has a key. It is made anew when the driver has asked.
    fn private_address(&mut self, entry: Structure, side: &Side) -> Option<Address> {
        let info = Some(entry.get(INFO, self.cx)).filter(|it| it & side.irk_valid != 0)?;
        if info & (side.rpa_renew | side.rpa_valid) != side.rpa_valid {
            let [low, middle, high, ..] = self.core.random.next_u64().to_le_bytes();
            let prand = [low, middle, high >> 2 | 1 << 6];
            let address = Address::private(entry.array(side.irk, self.cx), prand);
            self.keep(entry, side, address);
        }
        Some(self.address(entry, side.rpa, (INFO, side.rpa_valid)))
    }

    /// The entry of the resolving list that the control structure names.
    pub fn peer_entry(&self) -> Option<Structure> {
        let entry = (self.core.memory).follow(self.control.get(cs::PEER, self.cx));
        entry.filter(|_| self.has(cs::FILTPOL_RALCNTL, cs::RAL_MODE))
    }

    /// That of the peer that the control structure names.
    pub fn peer_address(&mut self) -> Address {
        match self.peer_entry() {
            Some(entry) => (self.private_address(entry, &PEER)).unwrap_or(self.identity(entry)),
            None => self.address(self.control, cs::PEER, (cs::PEER_TYPE, 1)),
        }
    }

    /// The chip's own, as it shows it to the peer with this entry.
    pub fn own_address(&mut self, entry: Option<Structure>) -> Address {
        let entry = entry.filter(|_| self.has(cs::FILTPOL_RALCNTL, cs::LOCAL_RPA_SEL));
        let private = entry.and_then(|entry| self.private_address(entry, &LOCAL));
        private.unwrap_or(self.address(self.control, cs::BDADDR, (cs::LINKCNTL, cs::PRIV_NPUB)))
    }

    /// Whether the peer with this entry means the chip by this address.
    pub fn is_own(&mut self, address: Address, entry: Option<Structure>) -> bool {
        entry.is_some_and(|entry| self.resolves(entry, &LOCAL, address))
            || address == self.own_address(entry)
    }

    /// `None` for a peer that must use a private address, and has not.
    pub fn look_up(&mut self, address: Address) -> Option<Sender> {
        let is_its = |&entry: &Structure| {
            self.identity(entry) == address || self.resolves(entry, &PEER, address)
        };
        let resolving = self.has(cs::FILTPOL_RALCNTL, cs::RAL_EN);
        let entry = resolving.then(|| self.entries(RALCNTL, RAL_SIZE).find(is_its));
        let entry = entry.flatten();
        let identity = entry.map_or(address, |entry| self.identity(entry));
        if let Some(entry) = entry {
            let privacy = entry.get(INFO, self.cx) & (PEER.irk_valid | DEVICE_PRIVACY);
            if identity != address {
                self.keep(entry, &PEER, address);
            } else if privacy == PEER.irk_valid {
                return None;
            }
        }
        let is_expected = match self.peer_entry() {
            Some(expected) => self.identity(expected) == identity,
            None => [identity, address].contains(&self.peer_address()),
        };
        let is_listed = |listed: Structure| {
            listed.has(INFO, IN_WL, self.cx)
                && self.address(listed, WL_BDADDR, (INFO, WL_IDTYPE)) == identity
        };
        Some(Sender {
            entry,
            is_in_white_list: self.entries(WLCNTL, WL_SIZE).any(is_listed),
            is_expected,
        })
    }
}
