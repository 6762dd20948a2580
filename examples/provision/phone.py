"""Sets the device up from Bumble, through the port of `shakedown boot --hci`."""

import argparse
import asyncio

from bumble.core import UUID, AdvertisingData
from bumble.device import Advertisement, Device, Peer
from bumble.gatt_client import CharacteristicProxy
from bumble.hci import Address
from bumble.pairing import PairingConfig, PairingDelegate
from bumble.transport import open_transport

NAME = "Acme setup"
SSID, PASSWORD, STATUS = (UUID(f"5e7a000{number}-8c1f-4b6e-9d2a-3f41c07be915") for number in (2, 3, 4))


class Keyboard(PairingDelegate):
    def __init__(self) -> None:
        super().__init__(PairingDelegate.IoCapability.KEYBOARD_INPUT_ONLY)

    async def get_number(self) -> int:
        return int(await asyncio.to_thread(input, "The passkey on the device's console: "))


async def find(phone: Device) -> Address:
    heard: asyncio.Queue[Advertisement] = asyncio.Queue()
    phone.on(phone.EVENT_ADVERTISEMENT, heard.put_nowait)
    await phone.start_scanning()
    while (advertisement := await heard.get()).data.get(AdvertisingData.Type.COMPLETE_LOCAL_NAME) != NAME:
        pass
    await phone.stop_scanning()
    return advertisement.address


async def set_up(device: Peer, ssid: str, password: str) -> str:
    def characteristic(uuid: UUID) -> CharacteristicProxy[bytes]:
        return device.get_characteristics_by_uuid(uuid)[0]

    await device.request_mtu(247)
    await device.discover_services()
    await device.discover_characteristics()
    statuses: asyncio.Queue[bytes] = asyncio.Queue()
    await characteristic(STATUS).subscribe(statuses.put_nowait)
    await characteristic(SSID).write_value(ssid.encode(), with_response=True)
    await characteristic(PASSWORD).write_value(password.encode(), with_response=True)
    while await statuses.get() == b"joining":
        pass
    return (await characteristic(STATUS).read_value()).decode()


async def main(port: int, ssid: str, password: str) -> None:
    async with await open_transport(f"tcp-client:127.0.0.1:{port}") as hci:
        phone = Device.with_hci("phone", Address.generate_static_address(), hci.source, hci.sink)
        phone.pairing_config_factory = lambda _: PairingConfig(delegate=Keyboard())
        await phone.power_on()
        connection = await phone.connect(await find(phone))
        await connection.pair()
        print(await set_up(Peer(connection), ssid, password))
        await connection.disconnect()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int)
    parser.add_argument("ssid")
    parser.add_argument("password")
    arguments = parser.parse_args()
    asyncio.run(asyncio.wait_for(main(arguments.port, arguments.ssid, arguments.password), timeout=120))
