//! The attribute protocol's codes, and what GATT makes of attributes.

use std::fmt;

use crate::names::{Uuid, codes};

pub const DEFAULT_MTU: u16 = 23;
pub const MAX_MTU: u16 = 517;
/// The longest value that an attribute has.
pub const MAX_VALUE: usize = 512;

pub const PRIMARY_SERVICE: Uuid = Uuid::short(0x2800);
pub const CHARACTERISTIC: Uuid = Uuid::short(0x2803);
pub const CLIENT_CONFIGURATION: Uuid = Uuid::short(0x2902);
/// The bits of that descriptor.
pub const NOTIFICATIONS: u8 = 1;
pub const INDICATIONS: u8 = 2;
/// Set in the opcode of what has no response.
pub const COMMAND_FLAG: u8 = 0x40;

codes! {
    Opcode {
        0x01 ERROR "Error Response",
        0x02 MTU "Exchange MTU Request",
        0x03 "Exchange MTU Response",
        0x04 FIND_INFORMATION "Find Information Request",
        0x05 "Find Information Response",
        0x06 FIND_BY_VALUE "Find By Type Value Request",
        0x07 "Find By Type Value Response",
        0x08 READ_BY_TYPE "Read By Type Request",
        0x09 "Read By Type Response",
        0x0a READ "Read Request",
        0x0b "Read Response",
        0x0c READ_BLOB "Read Blob Request",
        0x0d "Read Blob Response",
        0x10 READ_BY_GROUP "Read By Group Type Request",
        0x11 "Read By Group Type Response",
        0x12 WRITE "Write Request",
        0x13 "Write Response",
        0x16 PREPARE_WRITE "Prepare Write Request",
        0x17 "Prepare Write Response",
        0x18 EXECUTE_WRITE "Execute Write Request",
        0x19 "Execute Write Response",
        0x1b NOTIFICATION "Handle Value Notification",
        0x1d INDICATION "Handle Value Indication",
        0x1e CONFIRMATION "Handle Value Confirmation",
        0x52 WRITE_COMMAND "Write Command",
    }
}

impl Opcode {
    pub fn response(self) -> Self {
        Self(self.0.wrapping_add(1))
    }

    pub fn is_from_server(self) -> bool {
        self.0 & 1 == 1
    }
}

codes! {
    /// Why a server refused. From 0x80 on, the application gives the meaning.
    AttError {
        0x01 INVALID_HANDLE "Invalid Handle",
        0x02 READ_NOT_PERMITTED "Read Not Permitted",
        0x03 WRITE_NOT_PERMITTED "Write Not Permitted",
        0x04 INVALID_PDU "Invalid PDU",
        0x05 INSUFFICIENT_AUTHENTICATION "Insufficient Authentication",
        0x06 NOT_SUPPORTED "Request Not Supported",
        0x07 INVALID_OFFSET "Invalid Offset",
        0x08 "Insufficient Authorization",
        0x09 QUEUE_FULL "Prepare Queue Full",
        0x0a NOT_FOUND "Attribute Not Found",
        0x0b NOT_LONG "Attribute Not Long",
        0x0c "Encryption Key Size Too Short",
        0x0d INVALID_LENGTH "Invalid Attribute Value Length",
        0x0e "Unlikely Error",
        0x0f INSUFFICIENT_ENCRYPTION "Insufficient Encryption",
        0x10 UNSUPPORTED_GROUP "Unsupported Group Type",
        0x11 "Insufficient Resources",
        0x12 "Database Out Of Sync",
        0x13 "Value Not Allowed",
        0xfc "Write Request Rejected",
        0xfd "CCCD Improperly Configured",
        0xfe "Procedure Already in Progress",
        0xff "Out of Range",
    }
}

/// What a characteristic says that it can do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Properties(pub u8);

impl Properties {
    pub const READ: Self = Self(0x02);
    pub const WRITE_WITHOUT_RESPONSE: Self = Self(0x04);
    pub const WRITE: Self = Self(0x08);
    pub const NOTIFY: Self = Self(0x10);
    pub const INDICATE: Self = Self(0x20);
    pub const NAMES: [(&str, Self); 5] = [
        ("read", Self::READ),
        ("write", Self::WRITE),
        ("write-without-response", Self::WRITE_WITHOUT_RESPONSE),
        ("notify", Self::NOTIFY),
        ("indicate", Self::INDICATE),
    ];

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn can_be_written(self) -> bool {
        self.has(Self::WRITE) || self.has(Self::WRITE_WITHOUT_RESPONSE)
    }

    pub fn can_be_subscribed_to(self) -> bool {
        self.has(Self::NOTIFY) || self.has(Self::INDICATE)
    }
}

impl fmt::Display for Properties {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = Self::NAMES
            .iter()
            .filter(|it| self.has(it.1))
            .map(|it| it.0);
        f.write_str(&Vec::from_iter(names).join(", "))
    }
}

/// A characteristic, and its place in a server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Characteristic {
    pub service: Uuid,
    pub uuid: Uuid,
    pub properties: Properties,
    /// Of its value.
    pub handle: u16,
    /// The handle of the descriptor by which a client subscribes.
    pub configuration: Option<u16>,
}
