//! The front of the handheld: panel, keys and LEDs. They share the SPI bus, so one task serves
//! them, and scans the keys between the strips of a redraw.

use core::convert::Infallible;

use embassy_futures::select::{Either3, select, select3};
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::channel::Channel;
use embassy_sync::signal::Signal;
use embassy_time::{Duration, Instant, Timer};
use esp_hal::Async;
use esp_hal::delay::Delay;
use esp_hal::gpio::{Input, InputConfig, Level, Output, OutputConfig, Pull};
use esp_hal::peripherals::SPI2;
use esp_hal::spi::Error;
use esp_hal::spi::master::{Config, Spi, SpiDma};
use esp_hal::time::Rate;
use handheld_drivers::debounce::{Debouncer, Edge, SCAN_PERIOD_MS};
use handheld_drivers::keys::{Contact, Keys};
use handheld_drivers::panel::Panel;
use handheld_drivers::shift_register::ShiftRegister;
use handheld_drivers::strip::Strip;

use crate::board::Pins;
use crate::probed;
use crate::screen::{Strips, ends_screen};

/// Debounced presses, with their times. It holds three seconds of the fastest typing.
pub static PRESSES: Channel<CriticalSectionRawMutex, (Instant, Contact, Edge), 64> = Channel::new();
pub static LEDS: Signal<CriticalSectionRawMutex, u8> = Signal::new();

const PANEL_CLOCK: Rate = Rate::from_mhz(40);
const REGISTER_CLOCK: Rate = Rate::from_mhz(4);
/// Anything shorter is sent sooner by the CPU than DMA is set up, and need not lie in RAM.
const SHORTEST_DMA: usize = 16;
#[cfg(chip = "esp32")]
const LONGEST_STRIP: Duration = Duration::from_millis(10);

pub struct Wiring {
    pub spi: SPI2<'static>,
    pub dma: chip::Spi2Dma,
    pub pins: Pins,
}

#[embassy_executor::task]
pub async fn run(wiring: Wiring, strips: Strips) {
    let Err(error) = Front::new(wiring).serve(strips).await;
    panic!("the SPI bus failed: {error:?}");
}

struct Front {
    bus: Bus,
    panel: Panel<Output<'static>>,
    is_showing: bool,
    register: ShiftRegister<Output<'static>>,
    keys: Keys<Input<'static>>,
    debouncer: Debouncer,
    next_scan: Instant,
}

impl Front {
    fn new(Wiring { spi, dma, pins }: Wiring) -> Self {
        let output = |pin, level| Output::new(pin, level, OutputConfig::default());
        let input = |pin| Input::new(pin, InputConfig::default().with_pull(Pull::Up));
        let select = output(pins.panel_select, Level::High);
        let spi = Spi::new(spi, Bus::config(PANEL_CLOCK)).expect(Bus::VALID);
        let spi = spi.with_sck(pins.clock).with_mosi(pins.data);
        let columns = pins.columns.map(input);
        Self {
            bus: Bus {
                spi: spi.with_dma(dma).into_async(),
                clock: PANEL_CLOCK,
            },
            panel: Panel::new(select, output(pins.panel_data_command, Level::High)),
            is_showing: false,
            register: ShiftRegister::new(output(pins.latch, Level::Low)),
            keys: Keys::new(input(pins.next), input(pins.ok), columns),
            debouncer: Debouncer::default(),
            next_scan: Instant::MIN,
        }
    }

    async fn serve(mut self, mut strips: Strips) -> Result<Infallible, Error> {
        self.set_leds(0).await?;
        let bus = self.bus.at(PANEL_CLOCK);
        self.panel.start(bus, &mut embassy_time::Delay).await?;
        loop {
            match select3(self.scan_due(), LEDS.wait(), strips.receive()).await {
                Either3::First(()) => self.scan().await?,
                Either3::Second(leds) => self.set_leds(leds).await?,
                Either3::Third((strip, cause)) => {
                    self.draw(strip).await?;
                    cause.shown();
                    strips.receive_done();
                }
            }
        }
    }

    async fn scan_due(&mut self) {
        // A timer that is already due still yields once, and would always lose to the next strip.
        if Instant::now() < self.next_scan {
            Timer::at(self.next_scan).await;
        }
        if self.debouncer.is_idle() {
            select(self.keys.touched(), probed::touched()).await;
        }
    }

    async fn scan(&mut self) -> Result<(), Error> {
        let now = Instant::now();
        self.next_scan = now + Duration::from_millis(SCAN_PERIOD_MS);
        let (bus, mut delay) = (self.bus.at(REGISTER_CLOCK), Delay::new());
        let closed = self.keys.scan(bus, &mut self.register, &mut delay).await?;
        let now_ms = now.as_millis();
        self.debouncer.update(
            now_ms,
            |contact| closed.contains(contact) || probed::is_closed(contact, now_ms),
            // If the queue is full the app has hung, and the watchdog is about to bite.
            |contact, edge| _ = PRESSES.try_send((now, contact, edge)),
        );
        Ok(())
    }

    async fn set_leds(&mut self, leds: u8) -> Result<(), Error> {
        probed::set_leds(leds);
        let bus = self.bus.at(REGISTER_CLOCK);
        self.register.set_leds(bus, leds).await
    }

    async fn draw(&mut self, strip: &Strip) -> Result<(), Error> {
        let bus = self.bus.at(PANEL_CLOCK);
        #[cfg(not(chip = "esp32"))]
        self.panel.draw(bus, strip).await?;
        // The ESP32 has TRANS_DONE and TRANS_INTEN in one register. If a transfer ends while
        // esp-hal sets the one, that clears the other, and the driver waits for ever.
        #[cfg(chip = "esp32")]
        loop {
            let drawing = self.panel.draw(bus, strip);
            if let Ok(drawn) = embassy_time::with_timeout(LONGEST_STRIP, drawing).await {
                break drawn?;
            }
        }
        if !self.is_showing && ends_screen(strip.area()) {
            self.is_showing = true;
            self.panel.show(bus).await?;
        }
        Ok(())
    }
}

struct Bus {
    spi: SpiDma<'static, Async>,
    clock: Rate,
}

impl Bus {
    const VALID: &str = "the chip can make both clocks";

    fn config(clock: Rate) -> Config {
        let config = Config::default().with_frequency(clock);
        config.with_min_async_transfer_size(SHORTEST_DMA)
    }

    fn at(&mut self, clock: Rate) -> &mut SpiDma<'static, Async> {
        if clock != self.clock {
            let config = Self::config(clock);
            self.spi.apply_config(&config).expect(Self::VALID);
            self.clock = clock;
        }
        &mut self.spi
    }
}
