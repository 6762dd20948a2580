//! The control PDUs of a link.

use super::pdu::Parameters;
use crate::air::ChannelMap;
use crate::bytes::{Reader, fields};
use crate::names::{Status, codes};

codes! {
    Opcode {
        0x00 CONNECTION_UPDATE_IND "LL_CONNECTION_UPDATE_IND",
        0x01 CHANNEL_MAP_IND "LL_CHANNEL_MAP_IND",
        0x02 TERMINATE_IND "LL_TERMINATE_IND",
        0x03 ENC_REQ "LL_ENC_REQ",
        0x04 ENC_RSP "LL_ENC_RSP",
        0x05 START_ENC_REQ "LL_START_ENC_REQ",
        0x06 START_ENC_RSP "LL_START_ENC_RSP",
        0x07 UNKNOWN_RSP "LL_UNKNOWN_RSP",
        0x08 FEATURE_REQ "LL_FEATURE_REQ",
        0x09 FEATURE_RSP "LL_FEATURE_RSP",
        0x0a PAUSE_ENC_REQ "LL_PAUSE_ENC_REQ",
        0x0b PAUSE_ENC_RSP "LL_PAUSE_ENC_RSP",
        0x0c VERSION_IND "LL_VERSION_IND",
        0x0d REJECT_IND "LL_REJECT_IND",
        0x0e PERIPHERAL_FEATURE_REQ "LL_PERIPHERAL_FEATURE_REQ",
        0x0f CONNECTION_PARAM_REQ "LL_CONNECTION_PARAM_REQ",
        0x10 CONNECTION_PARAM_RSP "LL_CONNECTION_PARAM_RSP",
        0x11 REJECT_EXT_IND "LL_REJECT_EXT_IND",
        0x12 PING_REQ "LL_PING_REQ",
        0x13 PING_RSP "LL_PING_RSP",
        0x14 LENGTH_REQ "LL_LENGTH_REQ",
        0x15 LENGTH_RSP "LL_LENGTH_RSP",
        0x16 PHY_REQ "LL_PHY_REQ",
        0x17 PHY_RSP "LL_PHY_RSP",
        0x18 PHY_UPDATE_IND "LL_PHY_UPDATE_IND",
        0x19 "LL_MIN_USED_CHANNELS_IND",
    }
}

/// A request for parameters ends with a periodicity, an event and six offsets, which suggest nothing.
const NO_PREFERENCES: [u8; 15] = [0, 0, 0, !0, !0, !0, !0, !0, !0, !0, !0, !0, !0, !0, !0];

/// What names a long-term key of legacy pairing. It is zero for any other key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KeyName {
    pub random: u64,
    pub diversifier: u16,
}

impl KeyName {
    pub(crate) fn read(reader: &mut Reader) -> Option<Self> {
        Some(Self {
            random: reader.u64()?,
            diversifier: reader.u16()?,
        })
    }
}

/// One side's share of the session key's diversifier, and of the IV.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Share {
    pub skd: u64,
    pub iv: u32,
}

/// The longest payload in one direction, and the microseconds that its packet may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Length {
    pub bytes: u16,
    pub time: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    ConnectionUpdate {
        window_size: u8,
        window_offset: u16,
        parameters: Parameters,
        instant: u16,
    },
    ChannelMap(ChannelMap, u16),
    Terminate(Status),
    EncryptionRequest(KeyName, Share),
    EncryptionResponse(Share),
    Unknown(Opcode),
    Features(Opcode, u64),
    /// The version, the company and the subversion.
    Version([u8; 5]),
    Reject(Status),
    RejectExtended(Opcode, Status),
    Parameters(Opcode, Parameters),
    Length {
        opcode: Opcode,
        rx: Length,
        tx: Length,
    },
    /// A bit for each PHY.
    Phys {
        opcode: Opcode,
        tx: u8,
        rx: u8,
    },
    PhyUpdate {
        from_central: u8,
        from_peripheral: u8,
        instant: u16,
    },
    /// One with nothing but its opcode.
    Bare(Opcode),
}

impl Control {
    pub fn encode(self) -> Vec<u8> {
        match self {
            Self::ConnectionUpdate {
                window_size,
                window_offset,
                parameters,
                instant,
            } => {
                fields![
                    Opcode::CONNECTION_UPDATE_IND,
                    window_size,
                    window_offset,
                    parameters,
                    instant
                ]
            }
            Self::ChannelMap(map, instant) => {
                fields![Opcode::CHANNEL_MAP_IND, map.to_bytes(), instant]
            }
            Self::Terminate(reason) => fields![Opcode::TERMINATE_IND, reason],
            Self::EncryptionRequest(name, share) => {
                fields![
                    Opcode::ENC_REQ,
                    name.random,
                    name.diversifier,
                    share.skd,
                    share.iv
                ]
            }
            Self::EncryptionResponse(share) => fields![Opcode::ENC_RSP, share.skd, share.iv],
            Self::Unknown(opcode) => fields![Opcode::UNKNOWN_RSP, opcode],
            Self::Features(opcode, features) => fields![opcode, features],
            Self::Version(version) => fields![Opcode::VERSION_IND, version],
            Self::Reject(reason) => fields![Opcode::REJECT_IND, reason],
            Self::RejectExtended(opcode, reason) => fields![Opcode::REJECT_EXT_IND, opcode, reason],
            Self::Parameters(opcode, it) => fields![opcode, it.interval, it, NO_PREFERENCES],
            Self::Length { opcode, rx, tx } => {
                fields![opcode, rx.bytes, rx.time, tx.bytes, tx.time]
            }
            Self::Phys { opcode, tx, rx } => fields![opcode, tx, rx],
            Self::PhyUpdate {
                from_central,
                from_peripheral,
                instant,
            } => {
                fields![
                    Opcode::PHY_UPDATE_IND,
                    from_central,
                    from_peripheral,
                    instant
                ]
            }
            Self::Bare(opcode) => fields![opcode],
        }
    }

    pub fn decode(payload: &[u8]) -> Option<Self> {
        let it = &mut Reader(payload);
        let share = |it: &mut Reader| {
            Some(Share {
                skd: it.u64()?,
                iv: it.u32()?,
            })
        };
        let length = |it: &mut Reader| {
            Some(Length {
                bytes: it.u16()?,
                time: it.u16()?,
            })
        };
        let opcode = Opcode(it.u8()?);
        Some(match opcode {
            Opcode::CONNECTION_UPDATE_IND => Self::ConnectionUpdate {
                window_size: it.u8()?,
                window_offset: it.u16()?,
                parameters: Parameters::read(it).filter(|it| it.is_valid())?,
                instant: it.u16()?,
            },
            Opcode::CHANNEL_MAP_IND => {
                Self::ChannelMap(ChannelMap::from_bytes(it.array()?)?, it.u16()?)
            }
            Opcode::TERMINATE_IND => Self::Terminate(Status(it.u8()?)),
            Opcode::ENC_REQ => Self::EncryptionRequest(KeyName::read(it)?, share(it)?),
            Opcode::ENC_RSP => Self::EncryptionResponse(share(it)?),
            Opcode::UNKNOWN_RSP => Self::Unknown(Opcode(it.u8()?)),
            Opcode::FEATURE_REQ | Opcode::FEATURE_RSP | Opcode::PERIPHERAL_FEATURE_REQ => {
                Self::Features(opcode, it.u64()?)
            }
            Opcode::VERSION_IND => Self::Version(it.array()?),
            Opcode::REJECT_IND => Self::Reject(Status(it.u8()?)),
            Opcode::REJECT_EXT_IND => Self::RejectExtended(Opcode(it.u8()?), Status(it.u8()?)),
            Opcode::CONNECTION_PARAM_REQ | Opcode::CONNECTION_PARAM_RSP => {
                Self::Parameters(opcode, Parameters::read_request(it)?)
            }
            Opcode::LENGTH_REQ | Opcode::LENGTH_RSP => Self::Length {
                opcode,
                rx: length(it)?,
                tx: length(it)?,
            },
            Opcode::PHY_REQ | Opcode::PHY_RSP => Self::Phys {
                opcode,
                tx: it.u8()?,
                rx: it.u8()?,
            },
            Opcode::PHY_UPDATE_IND => Self::PhyUpdate {
                from_central: it.u8()?,
                from_peripheral: it.u8()?,
                instant: it.u16()?,
            },
            _ => Self::Bare(opcode),
        })
    }

    /// Whether it may be sent while encryption starts or pauses.
    pub fn passes_pause(self) -> bool {
        matches!(
            self,
            Self::Terminate(_)
                | Self::EncryptionRequest(..)
                | Self::EncryptionResponse(_)
                | Self::Bare(Opcode::START_ENC_REQ | Opcode::START_ENC_RSP)
                | Self::Bare(Opcode::PAUSE_ENC_REQ | Opcode::PAUSE_ENC_RSP)
        )
    }
}
