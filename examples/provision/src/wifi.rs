//! Joins the network that it is told of, and says how that went.

use core::fmt::Write;

use embassy_executor::Spawner;
use embassy_net::{Runner, Stack, StackResources};
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::signal::Signal;
use embassy_time::{Duration, WithTimeout};
use esp_hal::peripherals::WIFI;
use esp_hal::rng::Rng;
use esp_println::println;
use esp_radio::wifi::sta::StationConfig;
use esp_radio::wifi::{AuthenticationMethodConfig, Config, Interface, WifiController};
use heapless::String;
use static_cell::StaticCell;

const DHCP_TIMEOUT: Duration = Duration::from_secs(10);

pub type Ssid = String<32>;
pub type Password = String<63>;
pub type Status = String<32>;

pub static NETWORK: Signal<CriticalSectionRawMutex, (Ssid, Password)> = Signal::new();
pub static STATUS: Signal<CriticalSectionRawMutex, Status> = Signal::new();

pub fn start(radio: WIFI<'static>, spawner: Spawner) {
    let interface = Interface::station();
    let controller = WifiController::new(radio, Default::default()).unwrap();
    static SOCKETS: StaticCell<StackResources<2>> = StaticCell::new();
    let (stack, runner) = embassy_net::new(
        interface,
        embassy_net::Config::dhcpv4(Default::default()),
        SOCKETS.init(StackResources::new()),
        Rng::new().random().into(),
    );
    spawner.spawn(join_when_told(controller, stack).unwrap());
    spawner.spawn(move_packets(runner).unwrap());
}

fn report(text: core::fmt::Arguments) {
    println!("{text}");
    let mut status = Status::new();
    let _cut_short = status.write_fmt(text);
    STATUS.signal(status);
}

#[embassy_executor::task]
async fn join_when_told(mut controller: WifiController<'static>, stack: Stack<'static>) {
    loop {
        let (ssid, password) = NETWORK.wait().await;
        report(format_args!("joining"));
        if controller.is_connected() {
            let _reason = controller.disconnect_async().await;
        }
        match join(&mut controller, stack, &ssid, &password).await {
            Some(address) => report(format_args!("joined {address}")),
            None => report(format_args!("failed")),
        }
    }
}

async fn join(
    controller: &mut WifiController<'_>,
    stack: Stack<'_>,
    ssid: &str,
    password: &str,
) -> Option<core::net::Ipv4Addr> {
    let authentication = match password {
        "" => AuthenticationMethodConfig::Open,
        _ => AuthenticationMethodConfig::Wpa2Personal(password.try_into().ok()?),
    };
    let station = StationConfig::default()
        .with_ssid(ssid.try_into().ok()?)
        .with_authentication(authentication);
    controller.set_config(&Config::Station(station)).ok()?;
    controller.connect_async().await.ok()?;
    let leased = stack.wait_config_up().with_timeout(DHCP_TIMEOUT);
    leased.await.ok()?;
    Some(stack.config_v4()?.address.address())
}

#[embassy_executor::task]
async fn move_packets(mut runner: Runner<'static, Interface>) {
    runner.run().await
}
