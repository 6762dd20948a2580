//! The names of devices and attributes, and the codes with which layers fail.

use std::fmt;
use std::str::FromStr;

use crate::bytes::Field;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Address {
    /// As they are sent: the last that people write comes first.
    pub bytes: [u8; 6],
    pub is_random: bool,
}

impl Address {
    pub(crate) fn new(kind: u8, bytes: [u8; 6]) -> Self {
        let is_random = kind & 1 == 1;
        Self { bytes, is_random }
    }

    pub(crate) fn kind(self) -> u8 {
        self.is_random.into()
    }
}

/// Its type and then its bytes, as HCI and SMP have it.
impl Field for Address {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.push(self.kind());
        bytes.extend(self.bytes);
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [a, b, c, d, e, g] = self.bytes;
        write!(f, "{g:02x}:{e:02x}:{d:02x}:{c:02x}:{b:02x}:{a:02x}")
    }
}

/// The text does not say whether it is random, so it is taken to be public.
impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = hexadecimal(text, ':', &[2; 6]);
        let [a, b, c, d, e, f, ..] = number
            .ok_or("an address such as 24:0a:c4:00:01:12")?
            .to_le_bytes();
        Ok(Self::new(0, [a, b, c, d, e, f]))
    }
}

fn hexadecimal(text: &str, separator: char, lengths: &[usize]) -> Option<u128> {
    let has_shape = text
        .split(separator)
        .map(str::len)
        .eq(lengths.iter().copied());
    let mut digits = text.chars().filter(|it| *it != separator);
    has_shape
        .then(|| digits.try_fold(0, |sum, it| Some(sum << 4 | u128::from(it.to_digit(16)?))))?
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Uuid(u128);

impl Uuid {
    const BASE: u128 = 0x0000_1000_8000_0080_5f9b_34fb;
    const SHIFT: u32 = 96;

    pub const fn short(number: u16) -> Self {
        Self((number as u128) << Self::SHIFT | Self::BASE)
    }

    /// From 2, 4 or 16 bytes.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let number = || (bytes.iter().rev()).fold(0, |sum, it| sum << 8 | u128::from(*it));
        match bytes.len() {
            2 | 4 => Some(Self(number() << Self::SHIFT | Self::BASE)),
            16 => Some(Self(number())),
            _ => None,
        }
    }

    pub(crate) fn as_short(self) -> Option<u16> {
        let number = (self.0 >> Self::SHIFT) as u16;
        (Self::short(number) == self).then_some(number)
    }
}

/// In 2 bytes if it fits, or else in 16.
impl Field for Uuid {
    fn put(&self, bytes: &mut Vec<u8>) {
        match self.as_short() {
            Some(short) => short.put(bytes),
            None => self.0.put(bytes),
        }
    }
}

impl fmt::Display for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(short) = self.as_short() {
            return write!(f, "{short:04x}");
        }
        let digits = format!("{:032x}", self.0);
        let groups = [0..8, 8..12, 12..16, 16..20, 20..32].map(|range| &digits[range]);
        f.write_str(&groups.join("-"))
    }
}

impl FromStr for Uuid {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = text.strip_prefix("0x").unwrap_or(text);
        let short = hexadecimal(digits, '-', &[4]).map(|it| Self::short(it as u16));
        let long = || hexadecimal(text, '-', &[8, 4, 4, 4, 12]).map(Self);
        (short.or_else(long)).ok_or("a UUID such as 2a19 or 6e400001-b5a3-f393-e0a9-e50e24dcca9e")
    }
}

/// Makes a type for a byte whose values have names.
macro_rules! codes {
    ($(#[$doc:meta])* $type:ident { $($code:literal $($constant:ident)? $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $type(pub u8);

        impl $type {
            $($(pub const $constant: Self = Self($code);)?)*
            pub const NAMES: &[(u8, &str)] = &[$(($code, $name)),*];

            pub fn name(self) -> Option<&'static str> {
                Self::NAMES.iter().find(|it| it.0 == self.0).map(|it| it.1)
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                match self.name() {
                    Some(name) => write!(f, "{name} ({:#04x})", self.0),
                    None => write!(f, "{:#04x}", self.0),
                }
            }
        }

        impl $crate::bytes::Field for $type {
            fn put(&self, bytes: &mut Vec<u8>) {
                bytes.push(self.0);
            }
        }
    };
}
pub(crate) use codes;

codes! {
    /// A controller's error code, which is also the reason why a link ended.
    Status {
        0x00 SUCCESS "Success",
        0x01 UNKNOWN_COMMAND "Unknown HCI Command",
        0x02 UNKNOWN_CONNECTION "Unknown Connection Identifier",
        0x05 "Authentication Failure",
        0x06 KEY_MISSING "PIN or Key Missing",
        0x07 MEMORY_FULL "Memory Capacity Exceeded",
        0x08 CONNECTION_TIMEOUT "Connection Timeout",
        0x09 CONNECTION_LIMIT "Connection Limit Exceeded",
        0x0c DISALLOWED "Command Disallowed",
        0x11 UNSUPPORTED "Unsupported Feature or Parameter Value",
        0x12 INVALID_PARAMETERS "Invalid HCI Command Parameters",
        0x13 REMOTE_USER "Remote User Terminated Connection",
        0x14 "Remote Device Terminated Connection due to Low Resources",
        0x15 "Remote Device Terminated Connection due to Power Off",
        0x16 LOCAL_HOST "Connection Terminated by Local Host",
        0x1a UNSUPPORTED_BY_PEER "Unsupported Remote Feature",
        0x1e INVALID_LL_PARAMETERS "Invalid LL Parameters",
        0x1f "Unspecified Error",
        0x22 RESPONSE_TIMEOUT "LL Response Timeout",
        0x23 COLLISION "LL Procedure Collision",
        0x28 INSTANT_PASSED "Instant Passed",
        0x3b "Unacceptable Connection Parameters",
        0x3d MIC_FAILURE "Connection Terminated due to MIC Failure",
        0x3e NOT_ESTABLISHED "Connection Failed to be Established",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_back_as_they_are_written() {
        for text in ["180f", "6e400001-b5a3-f393-e0a9-e50e24dcca9e"] {
            assert_eq!(text.parse::<Uuid>().unwrap().to_string(), text);
        }
        for same in ["0x180F", "0000180f-0000-1000-8000-00805F9B34FB"] {
            assert_eq!(same.parse(), Ok(Uuid::short(0x180f)));
        }
        let address: Address = "24:0A:c4:00:01:12".parse().unwrap();
        assert_eq!(address.bytes, [0x12, 1, 0, 0xc4, 0x0a, 0x24]);
        assert_eq!(address.to_string(), "24:0a:c4:00:01:12");
    }

    #[test]
    fn what_only_looks_like_a_name_is_refused() {
        for text in [
            "",
            "18f",
            "+18f",
            "180g",
            "éé",
            "6e400001b5a3f393e0a9e50e24dcca9e",
        ] {
            assert!(text.parse::<Uuid>().is_err(), "{text}");
        }
        assert!("24:0a:c4:00:01".parse::<Address>().is_err());
    }
}
