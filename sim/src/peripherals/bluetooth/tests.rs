use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use shakedown_ble::air::{Device, Packet, T_IFS};

use super::exchange::{cs, descriptor, et};
use super::interrupts::{END, FINE_TIMER, HALF_SLOT_TIMER, SKIP};
use super::*;
use crate::radio::ble::Air;
use crate::testing::{BlockRig, RAM, seeded};

const EM_BASE_0: u32 = 0x204;
/// Places in exchange memory.
const CONTROL: u32 = 0x100;
const TX_DESCRIPTOR: u32 = 0x200;
const RX_DESCRIPTOR: u32 = 0x300;
const BUFFER: u32 = 0x400;
const ADVERTISER: u32 = 4;

type Rig = BlockRig<Bluetooth>;

fn rig() -> Rig {
    let mut rig = Rig::new(Bluetooth::default());
    let mut air = Air::new(Random::new(1));
    air.log.for_report = Some(Vec::new());
    rig.outside.air = Some(air);
    rig.write(EM_BASE_0, (RAM - rig.memory.dma_base()) / 4);
    rig.write(INTCNTL, END | SKIP);
    rig.write(ADVTIM, 0xffff_0000 | 700);
    rig
}

fn set(rig: &mut Rig, at: u32, halves: &[u32]) {
    let bytes = Vec::from_iter(halves.iter().flat_map(|&it| (it as u16).to_le_bytes()));
    rig.memory.write(RAM + at, &bytes).unwrap();
}

fn air(rig: &mut Rig) -> &mut Air {
    rig.outside.air.as_mut().unwrap()
}

fn run_to(rig: &mut Rig, micros: u64) {
    while let at = rig.block.next_event().min(air(rig).next_event())
        && at <= Time::micros(micros)
    {
        rig.now = at;
        match air(rig).advance(at) {
            Some(outcome) => rig.with(|block, cx| block.end_window(&outcome, cx)),
            None => rig.with(|block, cx| block.update(cx)),
        }
    }
    rig.now = Time::micros(micros);
}

/// It has its priority for a millisecond.
fn queue(rig: &mut Rig, entry: u32, half_slot: u32) {
    set(
        rig,
        entry * et::SIZE,
        &[0, half_slot, 0, 624, CONTROL / 2, 1000],
    );
    rig.write(ACTSCHCNTL, START_ACT | entry);
}

fn status(rig: &Rig, entry: u32) -> u32 {
    et::STATUS.of(rig.peek(RAM + entry * et::SIZE))
}

/// As the driver's handler does.
fn take_interrupts(rig: &mut Rig) -> Vec<u32> {
    let mut taken = Vec::new();
    while let fifo @ 1.. = rig.read(INTFIFO) {
        taken.push(fifo >> 10);
        rig.write(INTFIFO, fifo | 1);
        rig.write(INTACK, fifo >> 10);
    }
    assert_eq!(rig.block.interrupts(), 0);
    taken
}

/// One that sends `ADV_IND` with two bytes, on channels 37 and 39.
fn advertiser() -> Rig {
    let mut rig = rig();
    set(
        &mut rig,
        CONTROL,
        &[ADVERTISER, 0, 0, 0x0201, 0x0403, 0x0605, 0xbed6, 0x8e89],
    );
    set(&mut rig, CONTROL + cs::TXDESCPTR, &[TX_DESCRIPTOR]);
    set(&mut rig, CONTROL + cs::CHMAP2, &[cs::ADVCHMAP.with(0b101)]);
    set(&mut rig, TX_DESCRIPTOR, &[0, 0x0800, BUFFER]);
    set(&mut rig, BUFFER, &[0xbbaa]);
    rig
}

/// Their starts in microseconds, and their channels.
fn sent(rig: &mut Rig) -> Vec<(u128, u8)> {
    let packets = air(rig).log.for_report.iter().flatten();
    Vec::from_iter(packets.map(|it| (it.start.as_micros(), it.packet.channel)))
}

#[test]
fn an_event_sends_at_its_time_on_its_channels_and_then_interrupts() {
    let mut rig = advertiser();
    queue(&mut rig, 0, 16);
    run_to(&mut rig, 5900);
    assert_eq!((status(&rig, 0), rig.block.interrupts()), (et::STARTED, 0));
    run_to(&mut rig, 7000);
    assert_eq!(sent(&mut rig), [(5000, 37), (5700, 39)]);
    let first = &air(&mut rig).log.for_report.as_ref().unwrap()[0];
    assert_eq!(first.packet.pdu, [0, 8, 1, 2, 3, 4, 5, 6, 0xaa, 0xbb]);
    assert_eq!((status(&rig, 0), rig.block.interrupts()), (et::ENDED, 1));
}

#[test]
fn an_event_takes_the_radio_from_the_one_before_and_a_late_one_is_skipped() {
    let mut rig = advertiser();
    queue(&mut rig, 0, 16);
    queue(&mut rig, 1, 18);
    run_to(&mut rig, 9900);
    queue(&mut rig, 2, 32);
    let statuses = [0, 1, 2].map(|entry| status(&rig, entry));
    assert_eq!(
        statuses,
        [et::ABORTED_UNDER_PRIORITY, et::ENDED, et::SKIPPED]
    );
    assert_eq!(take_interrupts(&mut rig), [END, END, SKIP]);
}

#[test]
fn an_abort_ends_only_its_own_kind_of_event() {
    let mut rig = advertiser();
    queue(&mut rig, 0, 16);
    run_to(&mut rig, 5100);
    for (request, expected) in [(SCAN_ABORT, et::STARTED), (ADVERT_ABORT, et::ENDED)] {
        rig.write(RWBLECNTL, request);
        assert_eq!((status(&rig, 0), rig.read(RWBLECNTL)), (expected, 0));
    }
    run_to(&mut rig, 9000);
    assert_eq!(sent(&mut rig), [(5000, 37)]);
}

#[test]
fn timers_interrupt_when_the_clock_reaches_them_even_past_its_wrap() {
    let wrap = (1 << 28) * 625 / 2;
    let mut rig = rig();
    rig.now = Time::micros(wrap - 1000);
    for (offset, value) in [(HSTIMTGT, 4), (HUSTIMTGT, 2), (HUSTIMTGT_FINE, 574)] {
        rig.write(offset, value);
    }
    rig.write(INTCNTL, FINE_TIMER);
    assert_eq!(rig.block.next_event(), Time::micros(wrap + 650));
    run_to(&mut rig, wrap + 1300);
    rig.write(CLKNCNT, SAMP);
    assert_eq!([CLKNCNT, FINETIMECNT].map(|it| rig.read(it)), [4, 524]);
    // One that was masked is queued when it is enabled, and one that is withdrawn leaves a gap.
    rig.write(INTCNTL, FINE_TIMER | HALF_SLOT_TIMER);
    rig.write(INTFIFO_CLEAR, FINE_TIMER);
    assert_eq!(take_interrupts(&mut rig), [0, HALF_SLOT_TIMER]);
}

/// Sends its PDUs in turn: each as the answer to a packet, or else after a millisecond.
#[derive(Clone)]
struct Babbler {
    pdus: Vec<Vec<u8>>,
    packet: Packet,
    due: Duration,
}

impl Device for Babbler {
    fn next_event(&self) -> Option<Duration> {
        Some(self.due)
    }

    fn update(&mut self, now: Duration) -> Option<Packet> {
        self.pdus.rotate_left(1);
        self.packet.pdu = self.pdus[0].clone();
        self.due = now + self.packet.airtime() + Duration::from_millis(1);
        Some(self.packet.clone())
    }

    fn receive(&mut self, start: Duration, packet: &Packet, _: i8) {
        (self.packet, self.due) = (packet.clone(), start + packet.airtime() + T_IFS);
    }
}

/// Most have a known type, and the length that they state.
fn pdu() -> impl Strategy<Value = Vec<u8>> {
    let size = prop_oneof![0..40_usize, Just(12), Just(34), 0..256_usize];
    let byte = prop_oneof![Just(0), 0..20_u8, any::<u8>()];
    let payload = size.prop_flat_map(move |size| vec(byte.clone(), size));
    let whole = (prop_oneof![0..9_u8, any::<u8>()], payload)
        .prop_map(|(flags, payload)| [vec![flags, payload.len() as u8], payload].concat());
    prop_oneof![9 => whole, 1 => vec(any::<u8>(), 0..9)]
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn nothing_in_memory_or_on_the_air_makes_an_event_panic_or_hang(
        format in 2..16_u32,
        memory in vec(prop_oneof![Just(0), 0..0x500_u32, 0..0x1_0000_u32], 0x280),
        pdus in vec(pdu(), 1..8),
    ) {
        let mut rig = rig();
        set(&mut rig, 0, &memory);
        set(&mut rig, CONTROL, &[format]);
        set(&mut rig, CONTROL + cs::SYNCWORD, &[0xbed6, 0x8e89, 0x5555, 0x55]);
        set(&mut rig, CONTROL + cs::TXDESCPTR, &[TX_DESCRIPTOR]);
        set(&mut rig, RX_DESCRIPTOR, &[RX_DESCRIPTOR + 20]);
        set(&mut rig, RX_DESCRIPTOR + descriptor::RXDATAPTR, &[BUFFER]);
        for (offset, value) in [
            (CURRENTRXDESCPTR, RX_DESCRIPTOR),
            (RXBUFSIZE, 255),
            (WLCNTL, LIST_LENGTH.with(4) | BUFFER),
            (RALCNTL, LIST_LENGTH.with(4) | BUFFER),
        ] {
            rig.write(offset, value);
        }
        let packet = Packet::advertising(37, Vec::new());
        air(&mut rig).add_device(Time::ZERO, Babbler { pdus, packet, due: Duration::ZERO });
        queue(&mut rig, 0, 4);
        run_to(&mut rig, 20_000);
        rig.write(RWBLECNTL, MASTER_SOFT_RST);
        prop_assert!(take_interrupts(&mut rig).len() <= 1);
        prop_assert_eq!(rig.block.next_event(), Time::NEVER);
    }
}
