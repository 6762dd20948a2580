use super::*;
use crate::bytes::fields;
use crate::{Hci, Status, Violation};

pub fn command(opcode: u16, parameters: &[u8]) -> Vec<u8> {
    fields![1_u8, opcode, parameters.len() as u8, parameters]
}

/// A controller with all events on, whose link to the sensor has the handle 1.
pub fn connected() -> Air<Hci> {
    let mut air = Air::of(Hci::new(1), sensor());
    let connect = fields![
        0_u32,
        0_u8,
        air.sensor.address,
        0_u8,
        [24, 0, 24, 0, 0, 0, 200, 0],
        0_u32
    ];
    air.send(
        &[
            command(0x0c01, &[!0; 8]),
            command(0x2001, &[!0; 8]),
            command(0x200d, &connect),
        ]
        .concat(),
    );
    assert!(air.sensor.is_connected());
    air
}

impl Air<Hci> {
    /// Gives what comes back within a second.
    fn send(&mut self, bytes: &[u8]) -> Vec<u8> {
        for byte in bytes {
            self.phone.write(self.now, &[*byte]).unwrap();
        }
        self.run(Duration::from_secs(1));
        std::mem::take(&mut self.phone.output)
    }

    #[track_caller]
    fn assert_reads(&mut self) {
        let handle = self.sensor.server.characteristics[2].handle;
        let answer = self.send(&fields![[2, 1, 0, 7, 0], [3, 0, 4, 0, 0x0a], handle]);
        let sent = [4, 0x13, 5, 1, 1, 0, 1, 0];
        assert_eq!(
            answer,
            fields![sent, [2, 1, 0x20, 8, 0], [4, 0, 4, 0, 0x0b], b"one"]
        );
    }
}

#[test]
fn a_link_carries_data_after_each_procedure() {
    let mut air = connected();
    let version = air.send(&command(0x041d, &[1, 0]));
    assert!(version.ends_with(&[4, 0x0c, 8, 0, 1, 0, 9, 0xff, 0xff, 0, 0]));
    let phy = air.send(&command(0x2032, &[1, 0, 0, 2, 2, 0, 0]));
    assert!(phy.ends_with(&[4, 0x3e, 6, 0x0c, 0, 1, 0, 2, 2]));
    air.assert_reads();
    let update = air.send(&command(
        0x2013,
        &[1, 0, 6, 0, 80, 0, 0, 0, 100, 0, 0, 0, 0, 0],
    ));
    assert!(update.ends_with(&[3, 0, 1, 0, 80, 0, 0, 0, 100, 0]));
    air.assert_reads();
    let refusal = air.send(&command(0x2019, &fields![1_u16, [0; 26]]));
    assert!(refusal.ends_with(&fields![[4, 8, 4], Status::KEY_MISSING, [1, 0, 0]]));
    air.assert_reads();
    let end = air.send(&command(0x0406, &[1, 0, 0x13]));
    assert!(end.ends_with(&fields![[4, 5, 4, 0, 1, 0], Status::LOCAL_HOST]));
}

#[test]
fn a_command_that_is_unknown_or_short_gets_an_error() {
    let mut air = connected();
    assert_eq!(
        air.send(&command(0xfc00, &[])),
        [4, 0x0e, 4, 1, 0, 0xfc, 0x01]
    );
    assert_eq!(
        air.send(&command(0x2005, &[1])),
        [4, 0x0e, 4, 1, 5, 0x20, 0x12]
    );
    assert_eq!(
        air.phone.write(air.now, b"GET /"),
        Err(Violation::PacketType(b'G'))
    );
    let flood = [2, 1, 0, 1, 0, 0].repeat(17);
    assert_eq!(air.phone.write(air.now, &flood), Err(Violation::Overflow));
}
