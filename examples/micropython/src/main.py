"""Shows the temperature, and the highest that it has ever been."""

import json
import time

from esp32 import NVS
from machine import I2C, Pin

from bmp180 import Bmp180
from oled import Oled

RECORD = "record.json"


def count_start() -> int:
    store = NVS("thermometer")
    try:
        starts: int = store.get_i32("starts") + 1
    except OSError:
        starts = 1
    store.set_i32("starts", starts)
    store.commit()
    return starts


def load(path: str, key: str, default: float) -> float:
    try:
        with open(path) as file:
            return float(json.load(file)[key])
    except (OSError, ValueError):
        return default


def main() -> None:
    print(f"start {count_start()}")
    bus = I2C(0, sda=Pin(21), scl=Pin(22))
    sensor, oled = Bmp180(bus), Oled(bus)
    in_fahrenheit = load("config.json", "fahrenheit", 0)
    highest = load(RECORD, "celsius", -273)

    def text(celsius: float) -> str:
        return f"{celsius * 1.8 + 32:.1f} F" if in_fahrenheit else f"{celsius:.1f} C"

    while True:
        now = sensor.celsius()
        if now > highest:
            highest = now
            with open(RECORD, "w") as file:
                json.dump({"celsius": highest}, file)
        oled.show(f"Now {text(now)}", f"Max {text(highest)}")
        print(f"now {text(now)}, max {text(highest)}")
        time.sleep(1)


main()
