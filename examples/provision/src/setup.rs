//! The Bluetooth side: a service that takes the network's name and password from a paired phone.

use embassy_futures::select::{Either, select};
use esp_hal::peripherals::BT;
use esp_println::println;
use esp_radio::ble::controller::BleConnector;
use trouble_host::prelude::*;

use crate::wifi::{self, Password, Ssid, Status};

const NAME: &str = "Acme setup";
const SERVICE: u128 = 0x5e7a0001_8c1f_4b6e_9d2a_3f41c07be915;
const CONNECTIONS: usize = 1;
/// ATT, pairing and signalling.
const CHANNELS: usize = 3;
const COMMAND_SLOTS: usize = 4;

#[gatt_server]
struct Server {
    setup: Setup,
}

#[gatt_service(uuid = SERVICE)]
struct Setup {
    #[characteristic(
        uuid = "5e7a0002-8c1f-4b6e-9d2a-3f41c07be915",
        read,
        write,
        permissions(authenticated)
    )]
    ssid: Ssid,
    /// Writing it starts the join. It cannot be read back.
    #[characteristic(
        uuid = "5e7a0003-8c1f-4b6e-9d2a-3f41c07be915",
        write,
        permissions(authenticated)
    )]
    password: Password,
    #[characteristic(uuid = "5e7a0004-8c1f-4b6e-9d2a-3f41c07be915", read, notify, value = Status::try_from("waiting").unwrap())]
    status: Status,
}

pub async fn serve(radio: BT<'static>) -> ! {
    let connector = BleConnector::new(radio, Default::default()).unwrap();
    let controller = ExternalController::<_, COMMAND_SLOTS>::new(connector);
    let mut resources = HostResources::<DefaultPacketPool, CONNECTIONS, CHANNELS>::new();
    let stack = trouble_host::new(controller, &mut resources)
        .set_io_capabilities(IoCapabilities::DisplayOnly)
        .build();
    let gap = GapConfig::Peripheral(PeripheralConfig {
        name: NAME,
        appearance: &appearance::UNKNOWN,
    });
    let server = Server::new_with_config(gap).unwrap();
    let (mut runner, mut peripheral) = (stack.runner(), stack.peripheral());
    let serve_phones = async {
        loop {
            match accept(&mut peripheral, &server).await {
                Ok(phone) => serve_phone(&phone, &server.setup).await,
                Err(error) => println!("cannot accept a phone: {error:?}"),
            }
        }
    };
    let (Either::First(stopped) | Either::Second(stopped)) =
        select(runner.run(), serve_phones).await;
    panic!("the Bluetooth host has stopped: {stopped:?}")
}

async fn accept<'a, 'b, C: Controller>(
    peripheral: &mut Peripheral<'a, C, DefaultPacketPool>,
    server: &'b Server<'a>,
) -> Result<GattConnection<'a, 'b, DefaultPacketPool>, BleHostError<C::Error>> {
    let [mut data, mut response] = [[0; 31]; 2];
    let fields = [
        AdStructure::Flags(LE_GENERAL_DISCOVERABLE | BR_EDR_NOT_SUPPORTED),
        AdStructure::CompleteServiceUuids128(&[SERVICE.to_le_bytes()]),
    ];
    let data_size = AdStructure::encode_slice(&fields, &mut data)?;
    let name = [AdStructure::CompleteLocalName(NAME.as_bytes())];
    let response_size = AdStructure::encode_slice(&name, &mut response)?;
    let advertisement = Advertisement::ConnectableScannableUndirected {
        adv_data: &data[..data_size],
        scan_data: &response[..response_size],
    };
    let parameters = AdvertisementParameters::default();
    let advertiser = peripheral.advertise(&parameters, advertisement).await?;
    println!("advertising");
    let phone = advertiser.accept().await?;
    println!("connected");
    phone.set_bondable(true)?;
    Ok(phone.with_attribute_server(server)?)
}

async fn serve_phone(phone: &GattConnection<'_, '_, DefaultPacketPool>, setup: &Setup) {
    loop {
        match select(phone.next(), wifi::STATUS.wait()).await {
            Either::First(GattConnectionEvent::Disconnected { reason }) => {
                return println!("disconnected: {reason:?}");
            }
            // A product would show it on its screen.
            Either::First(GattConnectionEvent::PassKeyDisplay(passkey)) => {
                println!("passkey {:06}", passkey.value());
            }
            Either::First(GattConnectionEvent::PairingComplete { .. }) => println!("paired"),
            Either::First(GattConnectionEvent::Gatt { event }) => answer(phone, setup, event).await,
            Either::First(_) => {}
            Either::Second(status) => {
                let _phone_has_left = setup.status.notify(phone, &status, true).await;
            }
        }
    }
}

async fn answer(
    phone: &GattConnection<'_, '_, DefaultPacketPool>,
    setup: &Setup,
    event: GattEvent<'_, '_, DefaultPacketPool>,
) {
    let is_password =
        matches!(&event, GattEvent::Write(it) if it.handle() == setup.password.handle);
    if let Ok(reply) = event.accept() {
        reply.send().await;
    }
    if let (true, Ok(ssid), Ok(password)) = (
        is_password,
        phone.get(&setup.ssid),
        phone.get(&setup.password),
    ) {
        wifi::NETWORK.signal((ssid, password));
    }
}
