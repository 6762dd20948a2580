//! The DS1307 clock on I2C, with a battery: it keeps its time and its RAM without power.

mod calendar;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};

use crate::circuit::bus::i2c::{I2cTarget, RegisterPointer, Registers};
use crate::circuit::{Drive, Part, Pins};
use crate::parts::{Attributes, PartType};
use crate::time::Time;
use calendar::Calendar;

pub const TYPE: PartType = PartType {
    names: &["wokwi-ds1307"],
    pins: &["5V", "GND", "SCL", "SDA", "SQW"],
    power_pins: &["5V", "GND"],
    build,
};

const VCC: usize = 0;
const GND: usize = 1;
const SCL: usize = 2;
const SDA: usize = 3;
const SQW: usize = 4;

const ADDRESS: u8 = 0x68;
const SECONDS: usize = 0;
const CONTROL: usize = 7;
const SIZE: usize = 64;
/// The bits that exist, up to `CONTROL`.
const WRITABLE: [u8; 8] = [0xff, 0x7f, 0x7f, 0x07, 0x3f, 0x1f, 0xff, 0x93];

const OUT: u8 = 0x80;
const SQWE: u8 = 0x10;
const RS: u8 = 0x03;
const SQUARE_WAVE_HERTZ: [u64; 4] = [1, 4096, 8192, 32768];
const SECOND: Time = Time::hertz(1);

/// Runs repeat, so the present is always the day on which virtual time begins.
const ZERO: &str = "2000-01-01";

#[derive(Clone)]
struct Clock {
    calendar: Calendar,
    /// The calendar in here is a copy, made as a transfer begins.
    registers: [u8; SIZE],
    second_began: Time,
}

impl Clock {
    fn count_until(&mut self, now: Time) {
        let seconds = (now - self.second_began).ticks(SECOND);
        self.second_began += SECOND * seconds;
        self.calendar.count(seconds);
    }

    /// The level of `SQW`, and when it next changes.
    fn output(&self, now: Time) -> (bool, Time) {
        let control = self.registers[CONTROL];
        if control & SQWE == 0 || self.calendar.is_halted() {
            return (control & OUT != 0, Time::NEVER);
        }
        let half_period = Time::hertz(2 * SQUARE_WAVE_HERTZ[usize::from(control & RS)]);
        let halves = (now - self.second_began).ticks(half_period);
        (
            halves % 2 == 1,
            self.second_began + half_period * (halves + 1),
        )
    }
}

impl Registers for Clock {
    fn address(&self, _: &Pins) -> u8 {
        ADDRESS
    }

    fn catch_up(&mut self, now: Time) {
        self.count_until(now);
        self.registers[..CONTROL].copy_from_slice(&self.calendar.0);
    }

    fn load(&mut self, register: u8) -> u8 {
        self.registers[usize::from(register) % SIZE]
    }

    fn store(&mut self, register: u8, value: u8, now: Time) {
        let register = usize::from(register) % SIZE;
        let value = value & WRITABLE.get(register).unwrap_or(&u8::MAX);
        self.count_until(now);
        if register == SECONDS {
            self.second_began = now;
        }
        *self
            .calendar
            .0
            .get_mut(register)
            .unwrap_or(&mut self.registers[register]) = value;
    }
}

#[derive(Clone)]
struct Ds1307 {
    bus: I2cTarget,
    chip: RegisterPointer<Clock>,
    /// When `SQW` next changes, if anything is wired to it.
    next_edge: Time,
    starts_now: bool,
}

/// A time without a zone is taken as it stands, and any other as UTC.
fn parse_time(text: &str) -> Option<NaiveDateTime> {
    let zoned = || Some(DateTime::parse_from_rfc3339(text).ok()?.naive_utc());
    let plain = |format| NaiveDateTime::parse_from_str(text.trim_end_matches('Z'), format).ok();
    let day = || Some(text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN));
    let formats = ["%FT%T%.f", "%F %T%.f", "%FT%R"];
    zoned()
        .or_else(|| formats.into_iter().find_map(plain))
        .or_else(day)
}

fn build(attributes: &Attributes) -> Result<Box<dyn Part>, String> {
    let given = attributes.given("initTime");
    let text = match given.as_deref() {
        None | Some("now" | "0") => ZERO,
        Some(other) => other,
    };
    let time = parse_time(text).ok_or_else(|| {
        format!("`initTime` is \"now\", \"0\" or like \"2024-02-29T13:30:00Z\", not \"{text}\"")
    })?;
    let mut registers = [0; SIZE];
    registers[CONTROL] = RS;
    Ok(Box::new(Ds1307 {
        bus: I2cTarget::new(SCL, SDA),
        chip: RegisterPointer::new(Clock {
            calendar: time.into(),
            registers,
            second_began: Time::ZERO,
        }),
        next_edge: Time::NEVER,
        starts_now: matches!(given.as_deref(), None | Some("now")),
    }))
}

impl Part for Ds1307 {
    fn set_date(&mut self, date: std::time::Duration) {
        if self.starts_now {
            self.chip.registers.calendar = (DateTime::UNIX_EPOCH + date).naive_utc().into();
        }
    }

    fn update(&mut self, pins: &mut Pins) {
        let powered = pins.has_power(VCC, GND);
        self.bus.update(powered, &mut self.chip, pins);
        let (high, next_edge) = self.chip.registers.output(pins.now);
        pins.drive(SQW, Drive::open_drain(high).when(powered));
        self.next_edge = if powered && pins.is_wired(SQW) {
            next_edge
        } else {
            Time::NEVER
        };
    }

    fn i2c_target(&mut self) -> Option<&mut I2cTarget> {
        Some(&mut self.bus)
    }

    fn next_event(&self) -> Time {
        self.next_edge
    }
}
