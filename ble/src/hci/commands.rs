//! The commands that the controller has.

use std::time::Duration;

use super::events::phy_number;
use super::{ACL_BUFFERS, ACL_SIZE, Hci};
use crate::air::encrypt_block;
use crate::bytes::{Reader, fields};
use crate::controller::control::KeyName;
use crate::controller::pdu::{MAX_DATA, Parameters};
use crate::controller::procedures::{
    FEATURES, LONGEST, PHY_1M, PHY_2M, Procedure, SHORTEST, VERSION,
};
use crate::controller::{Connection, Initiating, Scanning};
use crate::names::{Address, Status};

const ADVERTISING_UNIT: Duration = Duration::from_micros(625);
const DEFAULT_ADVERTISING_INTERVAL: u32 = 0x0800;
const ACCEPT_LIST_SIZE: u8 = 16;
/// LE, and no classic Bluetooth.
const LMP_FEATURES: u64 = 0x60 << 32;
/// All combinations of states but those with directed advertising.
const STATES: u64 = 0x0000_0249_1fdf_77f7;

/// The return parameters. `None` if the command's own are too short.
type Outcome = Option<Result<Vec<u8>, Status>>;
type Run = fn(&mut Hci, Duration, &mut Reader) -> Outcome;

pub struct Command {
    pub opcode: u16,
    /// Its byte and bit in the list of supported commands.
    place: Option<(usize, u8)>,
    /// The size of its return parameters. Without one, it is answered with Command Status.
    pub returns: Option<usize>,
    pub run: Run,
}

const fn complete(opcode: u16, place: (usize, u8), returns: usize, run: Run) -> Command {
    Command {
        opcode,
        place: Some(place),
        returns: Some(returns),
        run,
    }
}

const fn pending(opcode: u16, place: (usize, u8), run: Run) -> Command {
    Command {
        opcode,
        place: Some(place),
        returns: None,
        run,
    }
}

#[rustfmt::skip]
pub const ALL: &[Command] = &[
    pending(0x0406, (0, 5), disconnect),
    pending(0x041d, (2, 7), read_remote_version),
    complete(0x0c01, (5, 6), 0, set_event_mask),
    complete(0x0c03, (5, 7), 0, reset),
    complete(0x1001, (14, 3), 8, read_local_version),
    Command { opcode: 0x1002, place: None, returns: Some(64), run: read_supported_commands },
    complete(0x1003, (14, 5), 8, read_local_features),
    complete(0x1009, (15, 1), 6, read_address),
    complete(0x1405, (15, 5), 3, read_rssi),
    complete(0x2001, (25, 0), 0, le_set_event_mask),
    complete(0x2002, (25, 1), 3, le_read_buffer_size),
    complete(0x2003, (25, 2), 8, le_read_local_features),
    complete(0x2005, (25, 4), 0, le_set_random_address),
    complete(0x2006, (25, 5), 0, le_set_advertising_parameters),
    complete(0x2007, (25, 6), 1, le_read_advertising_power),
    complete(0x2008, (25, 7), 0, le_set_advertising_data),
    complete(0x2009, (26, 0), 0, le_set_scan_response_data),
    complete(0x200a, (26, 1), 0, le_set_advertising_enable),
    complete(0x200b, (26, 2), 0, le_set_scan_parameters),
    complete(0x200c, (26, 3), 0, le_set_scan_enable),
    pending(0x200d, (26, 4), le_create_connection),
    complete(0x200e, (26, 5), 0, le_create_connection_cancel),
    complete(0x200f, (26, 6), 1, le_read_accept_list_size),
    complete(0x2010, (26, 7), 0, le_clear_accept_list),
    complete(0x2011, (27, 0), 0, le_add_to_accept_list),
    complete(0x2012, (27, 1), 0, le_remove_from_accept_list),
    pending(0x2013, (27, 2), le_connection_update),
    pending(0x2016, (27, 5), le_read_remote_features),
    complete(0x2017, (27, 6), 16, le_encrypt),
    complete(0x2018, (27, 7), 8, le_rand),
    pending(0x2019, (28, 0), le_enable_encryption),
    complete(0x201a, (28, 1), 2, le_key_reply),
    complete(0x201b, (28, 2), 2, le_key_negative_reply),
    complete(0x201c, (28, 3), 8, le_read_supported_states),
    complete(0x2022, (33, 6), 2, le_set_data_length),
    complete(0x2023, (33, 7), 4, le_read_suggested_length),
    complete(0x2024, (34, 0), 0, le_write_suggested_length),
    complete(0x202f, (35, 3), 8, le_read_maximum_length),
    complete(0x2030, (35, 4), 4, le_read_phy),
    pending(0x2032, (35, 6), le_set_phy),
];

const DONE: Outcome = Some(Ok(Vec::new()));

fn status(status: Status) -> Outcome {
    Some((status == Status::SUCCESS).then(Vec::new).ok_or(status))
}

impl Hci {
    /// The return parameters are the link's handle, and then what `act` gives.
    fn on_link(
        &mut self,
        it: &mut Reader,
        act: impl FnOnce(&mut Connection, &mut Reader) -> Outcome,
    ) -> Outcome {
        let handle = it.u16()?;
        let Some(connection) = self.controller.connection_mut(handle) else {
            return status(Status::UNKNOWN_CONNECTION);
        };
        Some(act(connection, it)?.map(|rest| fields![handle, rest]))
    }

    fn own_address(&self, is_random: bool) -> Address {
        match is_random {
            true => Address::new(1, self.settings.random_address),
            false => self.public_address,
        }
    }

    fn advertise(&mut self, now: Duration, is_on: bool) -> Outcome {
        let mut it = self.settings.advertising.clone();
        it.address = self.own_address(it.address.is_random);
        if it.interval.is_zero() {
            (it.interval, it.is_connectable) =
                (ADVERTISING_UNIT * DEFAULT_ADVERTISING_INTERVAL, true);
        }
        self.controller.advertise(now, is_on.then_some(it));
        DONE
    }
}

fn address(it: &mut Reader) -> Option<Address> {
    Some(Address::new(it.u8()?, it.array()?))
}

fn advertising_data(it: &mut Reader) -> Option<Vec<u8>> {
    let size = Some(usize::from(it.u8()?)).filter(|it| *it <= MAX_DATA)?;
    it.take(size).map(Vec::from)
}

fn disconnect(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    hci.on_link(it, |link, it| {
        link.disconnect(Status(it.u8()?));
        DONE
    })
}

fn read_remote_version(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    hci.on_link(it, |link, _| status(link.request(Procedure::Version)))
}

fn set_event_mask(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    hci.settings.event_mask = Some(it.u64()?);
    DONE
}

fn reset(hci: &mut Hci, _: Duration, _: &mut Reader) -> Outcome {
    hci.reset();
    DONE
}

fn read_local_version(_: &mut Hci, _: Duration, _: &mut Reader) -> Outcome {
    Some(Ok(fields![VERSION[0], 0_u16, VERSION]))
}

fn read_supported_commands(_: &mut Hci, _: Duration, _: &mut Reader) -> Outcome {
    let mut list = vec![0; 64];
    for (byte, bit) in ALL.iter().filter_map(|it| it.place) {
        list[byte] |= 1 << bit;
    }
    Some(Ok(list))
}

fn read_local_features(_: &mut Hci, _: Duration, _: &mut Reader) -> Outcome {
    Some(Ok(fields![LMP_FEATURES]))
}

fn read_address(hci: &mut Hci, _: Duration, _: &mut Reader) -> Outcome {
    Some(Ok(fields![hci.public_address.bytes]))
}

fn read_rssi(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    hci.on_link(it, |link, _| Some(Ok(fields![link.rssi])))
}

fn le_set_event_mask(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    hci.settings.le_event_mask = Some(it.u64()?);
    DONE
}

fn le_read_buffer_size(_: &mut Hci, _: Duration, _: &mut Reader) -> Outcome {
    Some(Ok(fields![ACL_SIZE, ACL_BUFFERS]))
}

fn le_read_local_features(_: &mut Hci, _: Duration, _: &mut Reader) -> Outcome {
    Some(Ok(fields![FEATURES]))
}

fn le_set_random_address(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    hci.settings.random_address = it.array()?;
    DONE
}

fn le_set_advertising_parameters(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    let interval = it.u16().filter(|it| (0x20..=0x4000).contains(it))?;
    let (_longest, [kind, own], _peer, [_channels, policy]) =
        (it.u16()?, it.array()?, address(it)?, it.array()?);
    let (is_connectable, is_scannable) = match (kind, policy) {
        _ if hci.controller.is_advertising() => return status(Status::DISALLOWED),
        (0, 0) => (true, true),
        (2, 0) => (false, true),
        (3, _) => (false, false),
        _ => return status(Status::UNSUPPORTED),
    };
    let it = &mut hci.settings.advertising;
    (it.is_connectable, it.is_scannable) = (is_connectable, is_scannable);
    (it.interval, it.address.is_random) = (ADVERTISING_UNIT * interval.into(), own & 1 == 1);
    DONE
}

fn le_read_advertising_power(_: &mut Hci, _: Duration, _: &mut Reader) -> Outcome {
    Some(Ok(fields![0_i8]))
}

fn le_set_advertising_data(hci: &mut Hci, now: Duration, it: &mut Reader) -> Outcome {
    hci.settings.advertising.data = advertising_data(it)?;
    hci.advertise(now, hci.controller.is_advertising())
}

fn le_set_scan_response_data(hci: &mut Hci, now: Duration, it: &mut Reader) -> Outcome {
    hci.settings.advertising.scan_response = advertising_data(it)?;
    hci.advertise(now, hci.controller.is_advertising())
}

fn le_set_advertising_enable(hci: &mut Hci, now: Duration, it: &mut Reader) -> Outcome {
    hci.advertise(now, it.u8()? == 1)
}

/// The scanner listens all the time, whatever its interval and window.
fn le_set_scan_parameters(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    let [kind, _, _, _, _, own, policy] = it.array()?;
    let it = &mut hci.settings;
    (
        it.is_scan_active,
        it.scans_as_random,
        it.scans_accepted_only,
    ) = (kind == 1, own & 1 == 1, policy & 1 == 1);
    DONE
}

fn le_set_scan_enable(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    let [is_on, filters] = it.array()?.map(|it| it == 1);
    hci.settings.reported = filters.then(Vec::new);
    hci.controller.scanning = is_on.then_some(Scanning {
        address: hci.own_address(hci.settings.scans_as_random),
        is_active: hci.settings.is_scan_active,
    });
    DONE
}

fn le_create_connection(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    let (_scan_timing, policy, peer, own) = (it.u32()?, it.u8()?, address(it)?, it.u8()?);
    let initiating = Initiating {
        address: hci.own_address(own & 1 == 1),
        targets: if policy == 0 {
            vec![peer]
        } else {
            hci.settings.accept_list.clone()
        },
        parameters: Parameters::read_request(it)?,
    };
    status(hci.controller.connect(initiating))
}

fn le_create_connection_cancel(hci: &mut Hci, _: Duration, _: &mut Reader) -> Outcome {
    if !hci.controller.cancel_connect() {
        return status(Status::DISALLOWED);
    }
    hci.report_cancelled();
    DONE
}

fn le_read_accept_list_size(_: &mut Hci, _: Duration, _: &mut Reader) -> Outcome {
    Some(Ok(fields![ACCEPT_LIST_SIZE]))
}

fn le_clear_accept_list(hci: &mut Hci, _: Duration, _: &mut Reader) -> Outcome {
    hci.settings.accept_list.clear();
    DONE
}

fn le_add_to_accept_list(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    let (list, address) = (&mut hci.settings.accept_list, address(it)?);
    list.retain(|it| *it != address);
    if list.len() >= ACCEPT_LIST_SIZE.into() {
        return status(Status::MEMORY_FULL);
    }
    list.push(address);
    DONE
}

fn le_remove_from_accept_list(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    let address = address(it)?;
    hci.settings.accept_list.retain(|it| *it != address);
    DONE
}

fn le_connection_update(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    hci.on_link(it, |link, it| {
        status(link.request(Procedure::Update(Parameters::read_request(it)?)))
    })
}

fn le_read_remote_features(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    hci.on_link(it, |link, _| status(link.request(Procedure::Features)))
}

fn le_encrypt(_: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    Some(Ok(fields![encrypt_block(it.u128()?, it.u128()?)]))
}

fn le_rand(hci: &mut Hci, _: Duration, _: &mut Reader) -> Outcome {
    Some(Ok(fields![hci.random.bytes::<8>()]))
}

fn le_enable_encryption(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    hci.on_link(it, |link, it| {
        status(link.request(Procedure::Encrypt(KeyName::read(it)?, it.u128()?)))
    })
}

fn le_key_reply(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    hci.on_link(it, |link, it| status(link.give_key(Some(it.u128()?))))
}

fn le_key_negative_reply(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    hci.on_link(it, |link, _| status(link.give_key(None)))
}

fn le_read_supported_states(_: &mut Hci, _: Duration, _: &mut Reader) -> Outcome {
    Some(Ok(fields![STATES]))
}

/// The length is only a suggestion, and the controller always asks for the longest.
fn le_set_data_length(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    hci.on_link(it, |link, _| status(link.request(Procedure::Length)))
}

fn le_read_suggested_length(hci: &mut Hci, _: Duration, _: &mut Reader) -> Outcome {
    let least = || fields![SHORTEST.bytes, SHORTEST.time];
    Some(Ok(hci
        .settings
        .suggested_length
        .map_or_else(least, Vec::from)))
}

fn le_write_suggested_length(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    let length = it.array()?;
    hci.settings.suggested_length = (Reader(&length).u16()? > SHORTEST.bytes).then_some(length);
    DONE
}

fn le_read_maximum_length(_: &mut Hci, _: Duration, _: &mut Reader) -> Outcome {
    Some(Ok(fields![LONGEST.bytes, LONGEST.time].repeat(2)))
}

fn le_read_phy(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    hci.on_link(it, |link, _| {
        Some(Ok(fields![[link.tx_phy, link.rx_phy].map(phy_number)]))
    })
}

fn le_set_phy(hci: &mut Hci, _: Duration, it: &mut Reader) -> Outcome {
    const BOTH: u8 = PHY_1M | PHY_2M;
    hci.on_link(it, |link, it| {
        let [no_preference, tx, rx] = it.array()?;
        let [tx, rx] = [(1, tx), (2, rx)]
            .map(|(bit, phys)| if no_preference & bit == 0 { phys } else { BOTH });
        match (tx | rx) & !BOTH {
            0 => status(link.request(Procedure::Phy { tx, rx })),
            _ => status(Status::UNSUPPORTED),
        }
    })
}
