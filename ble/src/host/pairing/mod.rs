//! The security manager: legacy pairing and Secure Connections, in both roles.

mod crypto;
mod plan;
mod session;

pub use session::{Action, Session};

use crate::controller::control::KeyName;
use crate::names::{Address, codes};

/// Passkeys are below this.
pub const PASSKEYS: u32 = 1_000_000;

codes! {
    Opcode {
        0x01 REQUEST "Pairing Request",
        0x02 RESPONSE "Pairing Response",
        0x03 CONFIRM "Pairing Confirm",
        0x04 RANDOM "Pairing Random",
        0x05 FAILED "Pairing Failed",
        0x06 KEY "Encryption Information",
        0x07 KEY_NAME "Central Identification",
        0x08 IDENTITY_KEY "Identity Information",
        0x09 IDENTITY_ADDRESS "Identity Address Information",
        0x0a "Signing Information",
        0x0b SECURITY_REQUEST "Security Request",
        0x0c PUBLIC_KEY "Pairing Public Key",
        0x0d CHECK "Pairing DHKey Check",
        0x0e KEYPRESS "Pairing Keypress Notification",
    }
}

codes! {
    /// Why pairing failed.
    Reason {
        0x01 "Passkey Entry Failed",
        0x02 "OOB Not Available",
        0x03 "Authentication Requirements",
        0x04 CONFIRM_FAILED "Confirm Value Failed",
        0x05 "Pairing Not Supported",
        0x06 KEY_SIZE "Encryption Key Size",
        0x07 "Command Not Supported",
        0x08 UNSPECIFIED "Unspecified Reason",
        0x09 "Repeated Attempts",
        0x0a INVALID_PARAMETERS "Invalid Parameters",
        0x0b CHECK_FAILED "DHKey Check Failed",
        0x0c COMPARISON_FAILED "Numeric Comparison Failed",
        0x0f "Key Rejected",
    }
}

/// What a device offers its user, in the order of the codes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Io {
    Display,
    DisplayYesNo,
    Keyboard,
    #[default]
    Nothing,
    KeyboardDisplay,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub io: Io,
    /// Whether it lacks Secure Connections.
    pub is_legacy: bool,
    /// One that is entered or shown without asking.
    pub passkey: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    JustWorks,
    EnterPasskey,
    ShowPasskey,
    Compare,
}

/// What a pairing waits for of its user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prompt {
    Enter,
    /// This one needs no answer.
    Show(u32),
    Compare(u32),
}

/// What two devices keep of a pairing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bond {
    pub(super) peer: Address,
    pub(super) identity_key: Option<u128>,
    pub(super) key: Option<(KeyName, u128)>,
    pub(super) is_authenticated: bool,
}

impl Bond {
    pub(super) fn is_with(&self, address: Address) -> bool {
        self.peer == address
            || self
                .identity_key
                .is_some_and(|it| crypto::resolves(it, address))
    }
}
