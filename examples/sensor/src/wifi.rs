//! Joins the network, and joins it again when it is lost.

use embassy_executor::Spawner;
use embassy_net::dns::DnsQueryType;
use embassy_net::{IpAddress, Runner, Stack, StackResources};
use embassy_time::Timer;
use esp_hal::peripherals::WIFI;
use esp_hal::rng::Rng;
use esp_radio::wifi::sta::StationConfig;
use esp_radio::wifi::{
    AuthenticationMethodConfig, Config, ControllerConfig, Interface, WifiController,
};
use static_cell::StaticCell;

use crate::{Result, cannot};

const SSID: &str = "Wokwi-GUEST";

pub fn start(radio: WIFI<'static>, spawner: Spawner) -> Stack<'static> {
    let station = StationConfig::default()
        .with_ssid(SSID.try_into().unwrap())
        .with_authentication(AuthenticationMethodConfig::Open);
    let config = ControllerConfig::default().with_initial_config(Config::Station(station));
    let interface = Interface::station();
    let controller = WifiController::new(radio, config).unwrap();

    static SOCKETS: StaticCell<StackResources<3>> = StaticCell::new();
    let (stack, runner) = embassy_net::new(
        interface,
        embassy_net::Config::dhcpv4(Default::default()),
        SOCKETS.init(StackResources::new()),
        Rng::new().random().into(),
    );
    spawner.spawn(stay_connected(controller).unwrap());
    spawner.spawn(move_packets(runner).unwrap());
    stack
}

pub async fn resolve(stack: Stack<'_>, host: &str) -> Result<IpAddress> {
    let addresses = stack.dns_query(host, DnsQueryType::A).await;
    let addresses = addresses.map_err(cannot("resolve a name"))?;
    Ok(*addresses.first().ok_or("a name has no address")?)
}

#[embassy_executor::task]
async fn stay_connected(mut controller: WifiController<'static>) {
    loop {
        if controller.connect_async().await.is_ok() {
            let _reason = controller.wait_for_disconnect_async().await;
        }
        Timer::after_secs(1).await;
    }
}

#[embassy_executor::task]
async fn move_packets(mut runner: Runner<'static, Interface>) {
    runner.run().await
}
