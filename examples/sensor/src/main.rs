//! A thermometer that reports over MQTT, and is updated over HTTPS.
#![no_std]
#![no_main]

extern crate alloc;

mod clock;
mod download;
mod report;
mod slots;
mod thermometer;
mod tls;
mod wifi;

use alloc::format;
use alloc::string::String;
use core::fmt::Debug;

use embassy_executor::Spawner;
use embassy_time::{Duration, Timer};
use esp_backtrace as _;
use esp_hal::clock::CpuClock;
use esp_hal::i2c::master::I2c;
use esp_hal::system::software_reset;
use esp_hal::timer::timg::TimerGroup;
use esp_println::println;
use static_cell::ConstStaticCell;

use report::Reporter;
use slots::Slots;
use thermometer::Thermometer;

esp_bootloader_esp_idf::esp_app_desc!();

const RETRY: Duration = Duration::from_secs(5);

type Result<T = ()> = core::result::Result<T, String>;

/// For `map_err`: says what was being tried.
fn cannot<E: Debug>(what: &str) -> impl FnOnce(E) -> String {
    move |error| format!("cannot {what}: {error:?}")
}

/// `release.py` writes it into the image, so the compiler must not assume that it knows it.
fn version() -> &'static str {
    core::hint::black_box(&ESP_APP_DESC).version()
}

#[esp_hal::main]
async fn main(spawner: Spawner) -> ! {
    let chip = esp_hal::init(esp_hal::Config::default().with_cpu_clock(CpuClock::max()));
    esp_alloc::heap_allocator!(size: 100 * 1024);
    esp_rtos::start(TimerGroup::new(chip.TIMG0).timer0, chip.FROM_CPU_INTR0);
    println!("sensor {}", version());

    let mut slots = Slots::open(chip.FLASH).unwrap();
    slots.check_boot(spawner).unwrap();
    let bus = I2c::new(chip.I2C0, Default::default()).unwrap();
    let thermometer = Thermometer(bus.with_sda(chip.GPIO4).with_scl(chip.GPIO5));
    let stack = wifi::start(chip.WIFI, spawner);
    let mut reporter = Reporter::new(thermometer);

    static BUFFERS: ConstStaticCell<tls::Buffers> = ConstStaticCell::new(tls::Buffers::EMPTY);
    let buffers = BUFFERS.take();
    loop {
        stack.wait_config_up().await;
        let result = match reporter.run(stack, buffers, &mut slots).await {
            Ok(version) => download::install(&version, stack, buffers, &mut slots).await,
            Err(error) => {
                println!("{error}");
                Timer::after(RETRY).await;
                continue;
            }
        };
        match result {
            Ok(()) => software_reset(),
            Err(error) => reporter.note(format!("update failed: {error}")),
        }
    }
}
