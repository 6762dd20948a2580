//! The station's side of WPA2's four-way handshake.

use crate::radio::wifi::ccmp::Key;
use crate::radio::wifi::eapol::{self, KeyMessage, PAIRWISE, SECURE, SIGNED, VERSION_2};
use crate::radio::wifi::frame::{Mac, element, elements};
use crate::radio::wifi::handshake::{ELEMENT_RSN, RSN};
use crate::radio::wifi::keys::{MasterKey, Nonce, PairwiseKeys};

type Suite = [u8; 4];

const CCMP: Suite = [0, 0x0f, 0xac, 4];
const PRE_SHARED_KEY: Suite = [0, 0x0f, 0xac, 2];
/// Where [`RSN`] has the cipher for groups.
const GROUP_SUITE: std::ops::Range<usize> = 4..8;
const ELEMENT_VENDOR: u8 = 0xdd;
/// The key's id and a spare byte follow, and then the key.
const GROUP_KEY_DATA: &[u8] = &[0, 0x0f, 0xac, 1];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keys {
    pub pairwise: Key,
    /// `None` with a cipher other than CCMP, under which a chip's frames travel in the clear.
    pub group: Option<Key>,
}

#[derive(Clone, Debug)]
pub struct Supplicant {
    master: MasterKey,
    addresses: [Mac; 2],
    nonce: Nonce,
    /// What it asks for when it associates, and must repeat in its first answer.
    pub element: Vec<u8>,
    pairwise: Option<PairwiseKeys>,
    /// How often it has answered the first message.
    pub attempts: u8,
    pub keys: Option<Keys>,
}

/// A count, and so many suites. Also returns what follows.
fn suites(bytes: &[u8]) -> Option<(&[Suite], &[u8])> {
    let (&count, rest) = bytes.split_first_chunk()?;
    let size = usize::from(u16::from_le_bytes(count)) * size_of::<Suite>();
    let (list, rest) = rest.split_at_checked(size)?;
    Some((list.as_chunks().0, rest))
}

/// The element with which to ask for CCMP and a pre-shared key, if the access point offers them.
pub fn choose_ciphers(offered: &[u8]) -> Option<Vec<u8>> {
    let rsn = element(offered, ELEMENT_RSN)?;
    let (group, rest): (&Suite, _) = rsn.get(2..)?.split_first_chunk()?;
    let (pairwise, rest) = suites(rest)?;
    let (key_management, _) = suites(rest)?;
    let mut element = RSN.to_vec();
    element[GROUP_SUITE].copy_from_slice(group);
    (pairwise.contains(&CCMP) && key_management.contains(&PRE_SHARED_KEY)).then_some(element)
}

impl Supplicant {
    pub fn new(master: MasterKey, addresses: [Mac; 2], nonce: Nonce, element: Vec<u8>) -> Self {
        Self {
            master,
            addresses,
            nonce,
            element,
            pairwise: None,
            attempts: 0,
            keys: None,
        }
    }

    /// The second message for the first, and the fourth for the third.
    pub fn answer(&mut self, bytes: &[u8]) -> Option<Vec<u8>> {
        let message = KeyMessage::parse(bytes).filter(|it| it.information & PAIRWISE != 0)?;
        let mut reply = KeyMessage {
            information: VERSION_2 | PAIRWISE | SIGNED,
            replay_counter: message.replay_counter,
            nonce: self.nonce,
            data: self.element.clone(),
        };
        if message.information & SIGNED == 0 {
            let nonces = [self.nonce, message.nonce];
            self.pairwise = Some(PairwiseKeys::derive(&self.master, self.addresses, nonces));
            self.attempts = self.attempts.saturating_add(1);
        } else {
            let keys = (self.pairwise.as_ref()).filter(|it| eapol::is_signed_with(bytes, it))?;
            let data = keys.unwrap(&message.data)?;
            // Beacons are not signed, so their ciphers are confirmed here.
            choose_ciphers(&data).filter(|it| *it == self.element)?;
            let group = elements(&data)
                .filter(|(id, _)| *id == ELEMENT_VENDOR)
                .find_map(|(_, content)| content.strip_prefix(GROUP_KEY_DATA)?.get(2..))?;
            self.keys = Some(Keys {
                pairwise: keys.temporal,
                group: match self.element[GROUP_SUITE] == CCMP {
                    true => Some(group.try_into().ok()?),
                    false => None,
                },
            });
            reply.information |= SECURE;
            (reply.nonce, reply.data) = (Nonce::default(), Vec::new());
        }
        Some(reply.encode(self.pairwise.as_ref()))
    }
}
