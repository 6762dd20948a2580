//! The bank alone. The harness's tests drive it over both buses.

use proptest::prelude::*;

use super::*;

fn register(address: u32, size: u32) -> Register {
    Register {
        name: format!("r{address}"),
        address,
        size,
        value: 0.0,
        is_signed: false,
        scale: 1.0,
        offset: 0.0,
        read_only: 0,
        clear_on_read: 0,
        self_clearing: 0,
    }
}

fn bank(width: u32, increments: bool, registers: Vec<Register>) -> Bank {
    let initial = vec![0; registers.len()];
    let table = RegisterTable {
        bus: RegisterBus::I2c { address: 8 },
        address_size: 1,
        address_mask: 0x0f,
        width,
        is_little_endian: false,
        increments,
        registers,
    };
    Bank::new(table.into(), initial)
}

#[test]
fn neither_side_sees_half_of_a_change() {
    let mut bank = bank(1, true, vec![register(2, 2)]);
    bank.take_address(2);
    bank.write(0x12);
    assert_eq!(bank.bits, [0]);
    bank.write(0xff);
    assert_eq!(bank.bits, [0x12ff]);
    bank.end_transfer();
    bank.take_address(2);
    let high = bank.read();
    bank.bits[0] = 0x1300;
    assert_eq!([high, bank.read()], [0x12, 0xff]);
}

#[test]
fn a_flag_that_is_raised_during_a_read_is_not_lost_and_a_peek_clears_none() {
    let flags = Register {
        clear_on_read: 0xffff,
        ..register(0, 2)
    };
    let mut bank = bank(1, true, vec![flags]);
    bank.bits[0] = 1;
    bank.peek();
    bank.end_transfer();
    assert_eq!((bank.bits[0], bank.read()), (1, 0));
    bank.bits[0] = 3;
    assert_eq!((bank.read(), bank.bits[0]), (1, 2));
}

proptest! {
    #![proptest_config(crate::testing::seeded(300))]

    #[test]
    fn every_number_of_a_register_is_in_its_range_and_comes_back(
        size in 1..=4_u32,
        is_signed: bool,
        scale in prop::sample::select(&[1.0, 0.0625, -0.1, 4.0][..]),
        offset in -50..50_i32,
        bits: u32,
    ) {
        let register = Register { is_signed, scale, offset: offset.into(), ..register(0, size) };
        let value = register.check(register.decode(bits & register.mask())).unwrap();
        prop_assert_eq!(register.encode(value), bits & register.mask());
    }

    #[test]
    fn what_is_written_from_any_address_is_read_back(
        width in 1..=4_u32,
        size in 1..=4_u32,
        address: u8,
        bytes in prop::collection::vec(any::<u8>(), 0..16),
    ) {
        let registers = (0..16).map(|address| register(address, size.min(width)));
        let mut bank = bank(width, true, registers.collect());
        bank.take_address(address);
        bytes.iter().for_each(|&byte| bank.write(byte));
        bank.end_transfer();
        bank.take_address(address);
        prop_assert_eq!(Vec::from_iter(bytes.iter().map(|_| bank.read())), bytes);
        prop_assert_eq!(bank.stray, None);
    }
}
