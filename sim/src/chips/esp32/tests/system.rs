//! Clocks, timers, the second core, the fuses and the flash.

use super::rig;
use crate::bits::{BitSet, bit};
use crate::chips::esp32::{
    FLASH_DATA, dport, efuse, frc_timer as frc, gpio, rtc, spi, timer_group as timg,
};
use crate::peripherals::common::{PLL_80M, PLL_240M, RC_SLOW, XTAL};
use crate::peripherals::rtc::sleep;
use crate::peripherals::spi::registers::{USR_COMMAND, USR_MISO, USR_MOSI};
use crate::peripherals::timer_group::{WDTCONFIG0, WDTCONFIG1, timer};
use crate::time::Time;

#[test]
fn three_blocks_choose_the_clock() {
    let mut rig = rig("DPORT");
    let clocks = |rig: &super::BusRig| (rig.bus.clocks().cpu_period, rig.bus.clocks().apb_period);
    rig.write(dport::CPU_PER_CONF, 2);
    assert_eq!(clocks(&rig), (PLL_240M, PLL_80M));
    rig.write_to("RTC_CNTL", rtc::CLK_CONF, 0);
    assert_eq!(clocks(&rig), (XTAL, XTAL));
    rig.write_to("APB_CTRL", 0, 3);
    assert_eq!(clocks(&rig), (XTAL * 4, XTAL * 4));
}

#[test]
fn the_second_core_needs_its_clock_and_the_end_of_its_reset() {
    let mut rig = rig("DPORT");
    rig.write(dport::APPCPU_CTRL_B, 1);
    assert_eq!(rig.bus.held_cores(), BitSet::single(1));
    rig.write(dport::APPCPU_CTRL_A, 0);
    assert_eq!(rig.bus.held_cores(), BitSet::EMPTY);
}

#[test]
fn a_pin_interrupts_only_the_core_that_it_is_enabled_for() {
    const LOW_LEVEL: u32 = 4 << 7;
    for (enable, status, lines) in [(bit(15), 8, [bit(3), 0]), (bit(13), 0, [0, bit(3)])] {
        let mut rig = rig("GPIO");
        for map in dport::MATRIX.maps {
            rig.write_to("DPORT", map + 4 * 22, 3);
        }
        rig.write(gpio::PIN0 + 4 * 33, LOW_LEVEL | enable);
        assert_eq!(rig.bus.interrupt_lines(), lines);
        assert_eq!(rig.read(gpio::ACPU_INT1 + status), bit(1));
    }
}

#[test]
fn lact_counts_and_interrupts_by_its_own_configuration() {
    let mut rig = rig("TIMG0");
    rig.write_to("DPORT", dport::MATRIX.maps[0] + 4 * 17, 2);
    rig.write(timg::LACTRTC + timer::ALARMLO, 200);
    let counting = timer::EN | timer::INCREASE | timer::DIVIDER.with(40);
    rig.write(timg::LACTCONFIG, counting | timer::ALARM_EN);
    rig.wait(Time::micros(100));
    rig.write(timg::LACTRTC + timer::UPDATE, 1);
    assert_eq!(rig.read(timg::LACTRTC + timer::LO), 200);
    assert_eq!(
        (rig.read(timg::INT_RAW), rig.bus.interrupt_lines()),
        (timg::LACT_INT, [0, 0])
    );
    rig.write(timg::LACTCONFIG, counting | timg::LEVEL_INT_EN);
    assert_eq!(rig.bus.interrupt_lines(), [bit(2), 0]);
    rig.write(timg::INT_CLR, timg::LACT_INT);
    assert_eq!(rig.bus.interrupt_lines(), [0, 0]);
}

#[test]
fn frc2_meets_an_alarm_beyond_its_wrap() {
    let mut rig = rig("FRC_TIMER");
    for (offset, value) in [
        (frc::LOAD, u32::MAX - 39),
        (frc::ALARM, 40),
        (frc::CTRL, frc::ENABLE),
    ] {
        rig.write(frc::STRIDE + offset, value);
    }
    rig.wait(Time::micros(1) - Time(1));
    assert_eq!(rig.read(frc::STRIDE + frc::CTRL), frc::ENABLE);
    rig.wait(Time(1));
    assert_eq!(rig.read(frc::STRIDE + frc::COUNT), 40);
    assert_eq!(
        rig.read(frc::STRIDE + frc::CTRL),
        frc::ENABLE | frc::INT_STATUS
    );
}

#[test]
fn burnt_fuses_show_after_a_read_command() {
    let mut rig = rig("EFUSE");
    rig.write(efuse::BLK1_WDATA0, 0x1234);
    for (op_code, command, shown) in [
        (efuse::WRITE_OP_CODE, efuse::PGM_CMD, 0),
        (efuse::READ_OP_CODE, efuse::READ_CMD, 0x1234),
    ] {
        rig.write(efuse::CONF, op_code);
        rig.write(efuse::CMD, command);
        assert_eq!(rig.read(efuse::CMD), command);
        rig.wait(efuse::COMMAND_TIME);
        assert_eq!(
            [efuse::CMD, efuse::BLK1_RDATA0].map(|it| rig.read(it)),
            [0, shown]
        );
    }
}

#[test]
fn a_users_command_has_its_address_on_top_and_the_mmu_shows_what_it_wrote() {
    let mut rig = rig("SPI1");
    rig.write(spi::W0, 0x1234_5678);
    for (opcode, phases) in [(0x06, 0), (0x02, USR_MOSI), (0x03, USR_MISO)] {
        rig.write(spi::USER, USR_COMMAND | phases);
        rig.write(spi::USER2, 7 << 28 | opcode);
        rig.write(spi::ADDR, 0x03_0004 << 8);
        rig.write(spi::MOSI_DLEN, 15);
        rig.write(spi::MISO_DLEN, 31);
        rig.write(spi::CMD, spi::USR);
        rig.wait(Time::millis(1));
    }
    assert_eq!(rig.read(spi::W0), 0xffff_5678);
    rig.write_to("MMU_TABLE", 4, 3);
    assert_eq!(rig.peek(FLASH_DATA.start + 0x1_0004), Some(0xffff_5678));
}

#[test]
fn the_timer_ends_a_sleep_although_its_alarm_is_not_enabled() {
    const SLP_TIMER0: u32 = 0x04;
    let mut rig = rig("RTC_CNTL");
    rig.write(SLP_TIMER0, 1000);
    rig.write(
        rtc::WAKEUP_STATE,
        rtc::WAKEUP_ENA.with(sleep::trigger::TIMER),
    );
    rig.write(rtc::STATE0, sleep::SLEEP_EN);
    assert_eq!(rig.bus.next_event(), RC_SLOW * 1000);
}

#[test]
fn the_short_time_out_against_livelocks_is_no_crash() {
    const ENABLED_TO_INTERRUPT: u32 = bit(31) | bit(29) | timg::WDT_LEVEL_INT_EN;
    for (half_millis, is_crash) in [(40, false), (600, true)] {
        let mut rig = rig("TIMG1");
        rig.write(WDTCONFIG0, ENABLED_TO_INTERRUPT);
        rig.write(WDTCONFIG1, 40_000 << 16);
        rig.write(timg::WDTCONFIG2, half_millis);
        rig.wait(Time::millis(300));
        assert_eq!(rig.read(timg::INT_RAW), bit(2));
        assert_eq!(rig.bus.take_crash().is_some(), is_crash);
    }
}
