//! The chip's side of `diagram.json`.

use embedded_hal::spi::SpiDevice;
use embedded_hal_bus::spi::ExclusiveDevice;
use embedded_sdmmc::{SdCard, TimeSource, Timestamp};
use esp_hal::Blocking;
use esp_hal::delay::Delay;
use esp_hal::gpio::{AnyPin, DriveMode, Flex, Input, Level, Output, OutputConfig};
use esp_hal::i2c::master::I2c;
use esp_hal::peripherals::{Peripherals, SPI2};
use esp_hal::spi::master::Spi;
use esp_hal::time::Instant;
use esp_hal::timer::timg::TimerGroup;
use onewire::OneWire;

pub struct Bench {
    pub i2c: I2c<'static, Blocking>,
    pub interrupt: Input<'static>,
    pub square_wave: Input<'static>,
    pub dht: Flex<'static>,
    pub one_wire: OneWire<Flex<'static>>,
    pub trigger: Output<'static>,
    pub echo: Input<'static>,
    pub spi: SpiWires,
}

/// The card and the shift registers share a clock.
pub struct SpiWires {
    pub peripheral: SPI2<'static>,
    pub clock: AnyPin<'static>,
    pub load: AnyPin<'static>,
    pub from_register: AnyPin<'static>,
    to_card: AnyPin<'static>,
    from_card: AnyPin<'static>,
    select: AnyPin<'static>,
}

fn open_drain(pin: AnyPin<'static>) -> Flex<'static> {
    let config = OutputConfig::default().with_drive_mode(DriveMode::OpenDrain);
    let mut pin = Output::new(pin, Level::High, config).into_flex();
    pin.set_input_enable(true);
    pin
}

impl Bench {
    pub fn new(chip: Peripherals) -> Self {
        esp_rtos::start(TimerGroup::new(chip.TIMG0).timer0, chip.FROM_CPU_INTR0);
        let i2c = I2c::new(chip.I2C0, Default::default()).unwrap();
        Self {
            i2c: i2c.with_sda(chip.GPIO4).with_scl(chip.GPIO5),
            interrupt: Input::new(chip.GPIO18, Default::default()),
            square_wave: Input::new(chip.GPIO19, Default::default()),
            dht: open_drain(chip.GPIO10.into()),
            one_wire: OneWire::new(open_drain(chip.GPIO20.into()), false),
            trigger: Output::new(chip.GPIO8, Level::Low, Default::default()),
            echo: Input::new(chip.GPIO0, Default::default()),
            spi: SpiWires {
                peripheral: chip.SPI2,
                clock: chip.GPIO6.into(),
                load: chip.GPIO9.into(),
                from_register: chip.GPIO1.into(),
                to_card: chip.GPIO7.into(),
                from_card: chip.GPIO2.into(),
                select: chip.GPIO3.into(),
            },
        }
    }

    pub fn read<const N: usize>(&mut self, address: u8, register: u8) -> [u8; N] {
        let mut bytes = [0; N];
        self.i2c
            .write_read(address, &[register], &mut bytes)
            .unwrap();
        bytes
    }
}

impl SpiWires {
    pub fn card(self) -> SdCard<impl SpiDevice, Delay> {
        let spi = Spi::new(self.peripheral, Default::default()).unwrap();
        let spi = spi
            .with_sck(self.clock)
            .with_mosi(self.to_card)
            .with_miso(self.from_card);
        let select = Output::new(self.select, Level::High, Default::default());
        SdCard::new(
            ExclusiveDevice::new(spi, select, Delay::new()).unwrap(),
            Delay::new(),
        )
    }
}

/// Waits for the next whole pulse, and returns its microseconds.
pub fn pulse(pin: &Input, level: Level) -> u64 {
    while pin.level() == level {}
    while pin.level() != level {}
    let began = Instant::now();
    while pin.level() == level {}
    began.elapsed().as_micros()
}

pub struct Epoch;

impl TimeSource for Epoch {
    fn get_timestamp(&self) -> Timestamp {
        Timestamp::from_fat(0, 0)
    }
}
