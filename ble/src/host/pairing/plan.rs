//! What two devices agree on, and the steps that follow from it.

use super::{Io, Method, Opcode, Options, Reason};
use crate::air::Role;

const BONDING: u8 = 0x01;
const MITM: u8 = 0x04;
const SECURE_CONNECTIONS: u8 = 0x08;
const ENCRYPTION_KEY: u8 = 0x01;
const IDENTITY: u8 = 0x02;
const KEY_SIZES: std::ops::RangeInclusive<u8> = 7..=16;
const PASSKEY_BITS: usize = 20;

/// A Pairing Request or Response, with its opcode.
pub type Features = [u8; 7];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Send(Opcode),
    Take(Opcode),
    /// Waits until the passkey is known.
    Passkey,
    /// Checks the peer's confirm value against its random value.
    Verify,
    /// Goes on to the passkey's next bit.
    NextBit,
    Compare,
    Encrypt,
    AwaitEncryption,
}

#[derive(Clone, Copy, Debug)]
pub struct Agreement {
    pub method: Method,
    pub is_secure: bool,
    pub is_bonding: bool,
    pub key_size: u8,
}

pub fn request(options: &Options) -> Features {
    let keys = ENCRYPTION_KEY | IDENTITY;
    let flags = BONDING
        | (u8::from(options.io != Io::Nothing) * MITM)
        | (u8::from(!options.is_legacy) * SECURE_CONNECTIONS);
    [
        Opcode::REQUEST.0,
        options.io as u8,
        0,
        flags,
        *KEY_SIZES.end(),
        keys,
        keys,
    ]
}

pub fn response(options: &Options, asked: &Features) -> Features {
    let [_, io, oob, flags, size, theirs, own] = request(options);
    let flags = flags & (asked[3] | !BONDING);
    [
        Opcode::RESPONSE.0,
        io,
        oob,
        flags,
        size,
        theirs & asked[5],
        own & asked[6],
    ]
}

/// The table of Vol 3, Part H, 2.3.5.1.
fn method(role: Role, own: Io, peer: Io, is_secure: bool) -> Method {
    use Io::*;
    match (own, peer) {
        (Nothing, _) | (_, Nothing) => Method::JustWorks,
        (DisplayYesNo | KeyboardDisplay, DisplayYesNo | KeyboardDisplay) if is_secure => {
            Method::Compare
        }
        (Display | DisplayYesNo, Display | DisplayYesNo) => Method::JustWorks,
        (Keyboard, _) | (_, Display | DisplayYesNo) => Method::EnterPasskey,
        (KeyboardDisplay, KeyboardDisplay) if role == Role::Peripheral => Method::EnterPasskey,
        _ => Method::ShowPasskey,
    }
}

pub fn agree(role: Role, [request, response]: [Features; 2]) -> Result<Agreement, Reason> {
    let io = |it: Features| {
        let all = [
            Io::Display,
            Io::DisplayYesNo,
            Io::Keyboard,
            Io::Nothing,
            Io::KeyboardDisplay,
        ];
        all.get(usize::from(it[1]))
            .copied()
            .ok_or(Reason::INVALID_PARAMETERS)
    };
    let (both, either) = (request[3] & response[3], request[3] | response[3]);
    let is_secure = both & SECURE_CONNECTIONS != 0;
    let method = match role {
        _ if either & MITM == 0 => Method::JustWorks,
        Role::Central => method(role, io(request)?, io(response)?, is_secure),
        Role::Peripheral => method(role, io(response)?, io(request)?, is_secure),
    };
    let key_size = Some(request[4].min(response[4])).filter(|it| KEY_SIZES.contains(it));
    Ok(Agreement {
        method,
        is_secure,
        is_bonding: both & BONDING != 0,
        key_size: key_size.ok_or(Reason::KEY_SIZE)?,
    })
}

/// All that follows the Pairing Response.
pub fn steps(role: Role, agreement: &Agreement, response: &Features) -> Vec<Step> {
    use Step::*;
    let is_central = role == Role::Central;
    let from = |sender: Role, opcode| {
        if sender == role {
            Send(opcode)
        } else {
            Take(opcode)
        }
    };
    let exchange = |opcode| [from(Role::Central, opcode), from(Role::Peripheral, opcode)];
    let mut round = [exchange(Opcode::CONFIRM), exchange(Opcode::RANDOM)].concat();
    round.insert(if is_central { 4 } else { 3 }, Verify);

    let mut steps = Vec::new();
    if agreement.is_secure {
        steps.extend(exchange(Opcode::PUBLIC_KEY));
    }
    let has_passkey = matches!(agreement.method, Method::EnterPasskey | Method::ShowPasskey);
    steps.extend(has_passkey.then_some(Passkey));
    match (agreement.is_secure, has_passkey) {
        (false, _) => steps.extend(round),
        (true, true) => steps.extend([round, vec![NextBit]].concat().repeat(PASSKEY_BITS)),
        (true, false) => {
            steps.push(from(Role::Peripheral, Opcode::CONFIRM));
            steps.extend(exchange(Opcode::RANDOM));
            steps.extend(is_central.then_some(Verify));
            steps.extend((agreement.method == Method::Compare).then_some(Compare));
        }
    }
    if agreement.is_secure {
        steps.extend(exchange(Opcode::CHECK));
    }
    steps.extend([Encrypt, AwaitEncryption]);
    for (sender, keys) in [
        (Role::Peripheral, response[6]),
        (Role::Central, response[5]),
    ] {
        if keys & ENCRYPTION_KEY != 0 && !agreement.is_secure {
            steps.extend([Opcode::KEY, Opcode::KEY_NAME].map(|it| from(sender, it)));
        }
        if keys & IDENTITY != 0 {
            steps.extend(
                [Opcode::IDENTITY_KEY, Opcode::IDENTITY_ADDRESS].map(|it| from(sender, it)),
            );
        }
    }
    steps
}
