//! What only this chip's blocks do, and no driver in `firmware/chip-tests` reaches.

use shakedown_cpu::Exception;

use super::super::ledc::{GAMMA, GAMMA_CONF};
use super::super::mmu::{MMU_ITEM_CONTENT, MMU_ITEM_INDEX, MMU_POWER_CTRL, PAGE_MODE, Spi0, VALID};
use super::super::radio::{AbsentBluetooth, BT_ENABLE};
use super::super::uart::{CONF0, STATUS};
use super::super::{FLASH, LP_RAM};
use crate::bits::{Field, bit};
use crate::chips::Chip;
use crate::circuit::{Drive, Wave};
use crate::event::{CrashSign, EventKind};
use crate::flash::Flash;
use crate::interconnect::{Memory, Peripheral};
use crate::peripherals::ledc::{CH_CONF0, CH_CONF1, CH_PARA_UP, DUTY_START, INT_RAW, TIMER0_CONF};
use crate::testing::{BlockRig, BusRig};
use crate::time::Time;

#[test]
fn pages_of_32_kib_are_mapped_each_to_its_own_place() {
    let (spec, mut flash) = (Chip::Esp32c6.spec(), Flash::erased(4 << 20));
    flash.program(0x1_8000, &[1, 0, 0, 0]);
    flash.program(0x3_7ffc, &[2, 0, 0, 0]);
    let mut rig = BlockRig::new(Spi0::default());
    rig.memory = Memory::new(&spec.memory, spec.rom_pages(), flash, None);
    rig.write(MMU_POWER_CTRL, PAGE_MODE.with(1));
    for (index, page) in [(2, 3), (3, 6)] {
        rig.write(MMU_ITEM_INDEX, index);
        rig.write(MMU_ITEM_CONTENT, VALID | page);
    }
    let load = |offset| rig.memory.guest.load(FLASH.start + offset, 4);
    assert_eq!([0, 0x1_0000, 0x1_fffc].map(load), [None, Some(1), Some(2)]);
}

#[test]
fn the_plic_decides_which_line_is_taken_and_intpri_does_not() {
    let mut rig = BusRig::on(Chip::Esp32c6, "PLIC_MX");
    rig.write_to("INTERRUPT_CORE0", 4 * 22, 5);
    rig.write(0x00, bit(5));
    rig.write(0x10 + 4 * 5, 3);
    rig.write_to("INTPRI", 0x90, 1);
    rig.write_to("INTPRI", 0x00, 0);
    assert_eq!(rig.bus.interrupt_lines()[0], bit(5));
    rig.write(0x90, 4);
    assert_eq!(rig.bus.interrupt_lines()[0], 0);
}

#[test]
fn an_exception_on_the_low_power_core_is_one_crash() {
    const NOP: u32 = 0x13;
    let (mut rig, entry) = (BusRig::on(Chip::Esp32c6, "PMU"), LP_RAM.start + 0x80);
    rig.poke(entry, &[NOP, u32::MAX]);
    rig.write(0x180, bit(0)); // LP_CPU_PWR1: the main core may wake it
    rig.write(0x184, bit(31)); // HP_TRIGGER_LP
    rig.wait(Time::millis(1));
    let (cause, pc) = (Exception::IllegalInstruction, entry + 4);
    let (sign, backtrace) = (CrashSign::LowPowerCoreTrap { cause, pc }, Vec::new());
    assert_eq!(rig.outside.events, [EventKind::Crash { sign, backtrace }]);
}

#[test]
fn starting_bluetooth_gives_one_warning() {
    let mut rig = BlockRig::new(AbsentBluetooth::default());
    for _ in 0..2 {
        rig.with(|block, cx| block.write(BT_ENABLE, 1, cx)).ok();
    }
    assert!(matches!(rig.outside.events[..], [EventKind::Warning(_)]));
}

#[test]
fn a_channel_runs_its_fades_one_after_another_at_the_clock_that_pcr_gives() {
    let mut rig = BusRig::on(Chip::Esp32c6, "LEDC");
    rig.hand_to_matrix(2);
    rig.connect_output(0, 2);
    // 80 MHz over 80, and 256 counts: a count is a microsecond.
    rig.write_to("PCR", 0x38, bit(20) | bit(22));
    rig.write(TIMER0_CONF, 8 | (80 << 8) << 5);
    // Up by 10 four times, and then down by 3 twice.
    for (address, (is_up, scale, steps)) in (0..).zip([(1, 10, 4), (0, 3, 2)]) {
        rig.write(GAMMA, is_up | 1 << 1 | scale << 11 | steps << 21);
        rig.write(GAMMA + 4, address);
    }
    rig.write(GAMMA_CONF, 2);
    rig.write(CH_CONF1, DUTY_START);
    rig.write(CH_CONF0, bit(2) | CH_PARA_UP);
    for (periods, high, has_ended) in [(4, 40, false), (2, 34, true)] {
        rig.wait(Time::micros(256 * periods));
        let (period, high) = (Time::micros(256), Time::micros(high));
        assert_eq!(rig.drive(2), Drive::Wave(Wave { period, high }));
        assert_eq!(rig.read(INT_RAW) & bit(4) != 0, has_ended);
    }
}

#[test]
fn the_low_power_uart_counts_its_16_bytes_in_the_upper_bits() {
    const LOOPBACK: u32 = bit(12);
    let mut rig = BusRig::on(Chip::Esp32c6, "LP_UART");
    let conf = rig.read(CONF0);
    rig.write(CONF0, conf | LOOPBACK);
    (0..20).for_each(|byte| rig.write(0, byte));
    assert_eq!(Field(23, 19).of(rig.read(STATUS)), 16);
    rig.wait(Time::millis(20));
    assert_eq!(Field(7, 3).of(rig.read(STATUS)), 16);
    assert_eq!([0; 2].map(|fifo| rig.read(fifo)), [0, 1]);
}
