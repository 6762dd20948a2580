//! The blocks that work the pads, through the ESP32's own registers. Tests of their logic are with
//! the shared blocks.

use super::{RAM, descriptor, rig};
use crate::bits::bit;
use crate::chips::esp32::sens::{self, touch};
use crate::chips::esp32::{gpio, i2s, ledc, rmt, rtc, rtc_io, spi, uart};
use crate::circuit::{Drive, Wave};
use crate::event::EventKind;
use crate::peripherals::spi::registers::{DOUTDIN, USR_MISO, USR_MOSI};
use crate::testing::BusRig;
use crate::time::Time;

const LINK_START: u32 = bit(29);

/// Joins an output line to an input line, through a pad.
fn loop_back(rig: &mut BusRig, output: u32, input: u32) {
    rig.connect_output(output, 18);
    rig.connect_input(18, input);
}

#[test]
fn a_uart_keeps_a_slow_baud_rate_on_either_clock() {
    for (clock, divider) in [(uart::TICK_REF_ALWAYS_ON, 80_000), (0, 1000)] {
        let mut rig = rig("UART2");
        loop_back(&mut rig, 0, 0);
        rig.write(uart::CONF0, clock | 0x1c);
        rig.write(uart::CLKDIV, divider);
        rig.write(0, b'x'.into());
        rig.wait(Time::micros(9990));
        assert_ne!(uart::ST_UTX_OUT.of(rig.read(uart::STATUS)), 0);
        rig.wait(Time::micros(20));
        assert_eq!(uart::ST_UTX_OUT.of(rig.read(uart::STATUS)), 0);
        assert_eq!(uart::MEM_RX_WR_ADDR.of(rig.read(uart::MEM_RX_STATUS)), 1);
        assert_eq!(rig.read(0), u32::from(b'x'));
    }
}

#[test]
fn spi_uses_its_dma_only_while_a_link_is_started() {
    let mut rig = rig("SPI3");
    rig.poke(
        RAM,
        &[descriptor(4, RAM + 24), descriptor(4, RAM + 28)].concat(),
    );
    rig.poke(RAM + 24, &[0x0403_0201]);
    rig.write(spi::CLOCK, 79 << 18);
    rig.write(
        spi::USER,
        DOUTDIN | USR_MOSI | USR_MISO | spi::WR_BYTE_ORDER,
    );
    rig.write(spi::MOSI_DLEN, 31);
    rig.write(spi::W0, 0x0506_0708);
    rig.write(spi::DMA_OUT_LINK, LINK_START | (RAM % bit(20)));
    rig.write(spi::DMA_IN_LINK, LINK_START | ((RAM + 12) % bit(20)));
    for _ in 0..2 {
        rig.write(spi::SLAVE, 0);
        rig.write(spi::CMD, spi::USR);
        rig.wait(Time::micros(32));
        assert_eq!([spi::CMD, spi::SLAVE].map(|it| rig.read(it)), [spi::USR, 0]);
        rig.wait(Time::micros(1));
        assert_eq!(
            [spi::CMD, spi::SLAVE].map(|it| rig.read(it)),
            [0, spi::TRANS_DONE]
        );
    }
    assert_eq!(rig.outside.bursts, [[1, 2, 3, 4], [5, 6, 7, 8]]);
    assert_eq!(rig.peek(RAM + 28), Some(!0x0403_0201));
    assert_eq!(rig.read(spi::DMA_INT_RAW), 0x1e8);
}

#[test]
fn ledc_has_twenty_bits_and_a_clock_for_each_timer() {
    let mut rig = rig("LEDC");
    for (line, first, timer, clock, tick) in [
        (0, 0, ledc::HSTIMER0_CONF, ledc::TICK_SEL, Time(12_500)),
        (
            8,
            ledc::LSCH0_CONF0,
            ledc::HSTIMER0_CONF + 0x20,
            0,
            Time::micros(1),
        ),
    ] {
        rig.connect_output(line, 18);
        for (offset, value) in [
            (timer, clock | 256 << 5 | 20),
            (first, bit(2)),
            (first + 8, bit(18) << 4),
            (first + 12, bit(31)),
        ] {
            rig.write(offset, value);
        }
        let (period, high) = (tick * (1 << 20), tick * (1 << 18));
        assert_eq!(rig.drive(18), Drive::Wave(Wave { period, high }));
    }
    assert_eq!(rig.read(ledc::INT_RAW), bit(8) | bit(16));
}

#[test]
fn one_rmt_channel_records_what_another_plays() {
    let mut rig = rig("RMT");
    loop_back(&mut rig, 7, 2);
    let block = |channel: u32| rmt::RAM + 256 * channel;
    let pulses = 30 << 16 | bit(15) | 20;
    rig.write(block(7), pulses);
    rig.write(block(7) + 4, bit(15) | 10);
    let conf0 = |divider| rmt::MEM_SIZE.with(1) | rmt::IDLE_THRES.with(100) | divider;
    rig.write(rmt::CONF0 + 8 * 2, conf0(1));
    rig.write(rmt::CONF1 + 8 * 2, rmt::RX_EN);
    rig.write(rmt::CONF0 + 8 * 7, conf0(80));
    rig.write(rmt::CONF1 + 8 * 7, rmt::REF_ALWAYS_ON | rmt::TX_START);
    rig.wait(Time::micros(200));
    assert_eq!(rig.read(rmt::INT_RAW), bit(3 * 7) | bit(3 * 2 + 1));
    assert_eq!(rig.read(block(2)), pulses);
}

#[test]
fn i2s_receives_what_it_sends() {
    let mut rig = rig("I2S1");
    loop_back(&mut rig, 3, 3);
    rig.poke(
        RAM,
        &[descriptor(16, RAM + 24), descriptor(4, RAM + 40)].concat(),
    );
    rig.poke(RAM + 24, &[0x1234_abcd; 4]);
    rig.write(i2s::RXEOF_NUM, 1);
    rig.write(i2s::OUT_LINK, LINK_START | (RAM % bit(20)));
    let conf = i2s::SIG_LOOPBACK | i2s::SLAVE_MOD << 1 | (3 * i2s::MSB_RIGHT) | i2s::START;
    rig.write(i2s::CONF, conf);
    rig.wait(Time::micros(1));
    rig.write(i2s::IN_LINK, LINK_START | ((RAM + 12) % bit(20)));
    rig.write(i2s::CONF, conf | i2s::START << 1);
    rig.wait(Time::micros(15));
    assert_ne!(rig.read(i2s::INT_RAW) & i2s::IN_SUC_EOF_INT, 0);
    assert_eq!(rig.peek(RAM + 40), Some(0x1234_abcd));
}

#[test]
fn i2c_has_sixteen_commands_and_its_own_opcodes() {
    const COMD0: u32 = 0x58;
    const DONE: u32 = bit(31);
    let mut rig = rig("I2C1");
    let (write, stop) = (1 << 11 | 1, 3 << 11);
    for index in 1..15 {
        rig.write(COMD0 + 4 * index, write);
        rig.write(0x1c, 0xff);
    }
    rig.write(COMD0 + 4 * 15, stop);
    rig.write(0x04, bit(4) | bit(5));
    rig.wait(Time::millis(1));
    assert_eq!(
        [0, 14, 15].map(|it| rig.read(COMD0 + 4 * it)),
        [DONE, DONE | write, DONE | stop]
    );
}

#[test]
fn the_rtc_has_the_pulls_of_its_pads_and_some_have_no_driver() {
    let mut rig = rig("RTC_IO");
    assert_eq!(
        [0, 4, 27].map(|it| rig.drive(it)),
        [Drive::Pull(true), Drive::Pull(false), Drive::Open]
    );
    rig.write(rtc_io::TOUCH_PAD0, bit(27));
    assert_eq!(rig.drive(4), Drive::Pull(true));
    rig.write_to("GPIO", 0x2c, bit(1) | bit(2));
    assert_eq!(
        [33, 34].map(|it| rig.drive(it)),
        [Drive::Push(false), Drive::Open]
    );
}

#[test]
fn a_held_pad_keeps_its_level() {
    let mut rig = rig("RTC_IO");
    // At reset, `DIG_ISO` forces all holds off.
    rig.write_to("RTC_CNTL", 0x88, 0);
    rig.write_to("GPIO", 0x20, bit(18));
    rig.write(rtc_io::DIG_PAD_HOLD, bit(11));
    rig.write_to("GPIO", gpio::FUNC0_OUT_SEL_CFG + 4 * 18, 0x300);
    assert_eq!(rig.drive(18), Drive::Push(false));
    rig.write(rtc_io::DIG_PAD_HOLD, 0);
    assert_eq!(rig.drive(18), Drive::Push(true));
}

#[test]
fn the_dac_drives_a_share_of_the_supply() {
    let mut rig = rig("RTC_IO");
    rig.write(rtc_io::PAD_DAC1 + 4, rtc_io::XPD_DAC | rtc_io::DAC.with(51));
    assert!(matches!(
        rig.drive(26),
        Drive::Source {
            millivolts: 660,
            ..
        }
    ));
}

#[test]
fn the_adc_counts_down_unless_it_is_inverted() {
    let mut rig = rig("SENS");
    for (settings, count) in [(3 << 16, 4095), (1 << 16, 1023), (sens::SAR1_DATA_INV, 0)] {
        rig.write(sens::READ_CTRL[0], settings);
        rig.write(sens::MEAS_START[0], 0);
        rig.write(sens::MEAS_START[0], sens::EN_PAD.with(1) | sens::START_SAR);
        assert_eq!(sens::DATA_SAR.of(rig.read(sens::MEAS_START[0])), count);
    }
}

#[test]
fn a_pad_that_is_held_low_counts_less_and_interrupts() {
    let mut rig = rig("RTC_CNTL");
    rig.write_to("RTC_IO", rtc_io::TOUCH_PAD0, bit(19));
    rig.write_to("SENS", touch::THRES1, 40 << 16);
    rig.write(rtc::STATE0, rtc::TOUCH_SLP_TIMER_EN);
    for (is_touched, raw) in [(false, 0), (true, rtc::TOUCH_INT)] {
        rig.pull_low(4, is_touched);
        rig.wait(Time::millis(10));
        assert_eq!(rig.read(rtc::INT_RAW), raw);
    }
}

#[test]
fn what_is_absent_is_named_once() {
    let mut rig = rig("GMAC_DMA");
    (0..2).for_each(|_| rig.write(0, 1));
    let warning = "the firmware uses the Ethernet MAC, which is not modelled";
    assert!(matches!(&rig.outside.events[..], [EventKind::Warning(text)] if text == warning));
}

#[test]
fn a_feature_that_is_absent_is_named_once_it_is_switched_on() {
    for (block, offset, off, on, name) in [
        ("RTC_IO", 0x78, bit(30), bit(31), "the Hall sensor"),
        ("IO_MUX", 0x44, 0x2a00, 0x1a00, "a clock output"),
    ] {
        let mut rig = rig(block);
        rig.write(offset, off);
        assert_eq!(rig.outside.events, []);
        (0..2).for_each(|_| rig.write(offset, on));
        assert_eq!(
            rig.outside.events,
            [crate::peripherals::absent::warning(name)]
        );
    }
}

#[test]
fn a_shorter_length_ends_a_transaction_that_is_under_way() {
    let mut rig = rig("SPI2");
    for (offset, value) in [
        (spi::CLOCK, 79 << 18),
        (spi::USER, USR_MOSI),
        (spi::MOSI_DLEN, 499),
        (spi::CMD, spi::USR),
        (spi::MOSI_DLEN, 7),
    ] {
        rig.write(offset, value);
    }
    rig.wait(Time::micros(10));
    assert_eq!(rig.read(spi::CMD), 0);
}

#[test]
fn i2s_is_idle_only_when_its_last_sample_has_left() {
    let mut rig = rig("I2S0");
    rig.connect_output(3, 18);
    rig.connect_input(18, 3);
    rig.poke(RAM, &descriptor(4, RAM + 12));
    rig.write(i2s::OUT_LINK, LINK_START | (RAM % bit(20)));
    rig.write(i2s::CONF, i2s::START);
    // A frame takes 4.8 µs.
    for state in [0, 0, i2s::TX_IDLE] {
        assert_eq!(rig.read(i2s::STATE), state);
        rig.wait(Time::micros(4));
    }
}

#[test]
fn i2s_can_go_by_the_audio_pll() {
    let mut rig = rig("I2S0");
    rig.connect_output(1, 18);
    rig.connect_input(18, 3);
    // 40 MHz times (4 + 6), divided by 2 times (8 + 2); then by 2, and by 6 for a bit.
    for (register, value) in [(7, 6), (4, 8)] {
        rig.write_to(
            "I2C_ANA_MST",
            12,
            bit(24) | value << 16 | register << 8 | 0x6d,
        );
    }
    rig.write(i2s::CLKM_CONF, i2s::CLKA_ENA | 2);
    rig.write(i2s::CONF, i2s::START);
    assert_eq!(rig.bus.next_event(), Time::nanos(300));
}
