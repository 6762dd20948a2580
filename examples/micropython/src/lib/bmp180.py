"""The thermometer of a BMP180. The names are those of its data sheet."""

import struct
import time

from machine import I2C

ADDRESS = 0x77
CALIBRATION = 0xAA
CTRL_MEAS = 0xF4
OUT_MSB = 0xF6
MEASURE_TEMPERATURE = b"\x2e"
CONVERSION_SECONDS = 0.005


class Bmp180:
    def __init__(self, bus: I2C) -> None:
        self.bus = bus
        words = struct.unpack(">hhhHHHhhhhh", bus.readfrom_mem(ADDRESS, CALIBRATION, 22))
        self.ac5: int = words[4]
        self.ac6: int = words[5]
        self.mc: int = words[9]
        self.md: int = words[10]

    def celsius(self) -> float:
        self.bus.writeto_mem(ADDRESS, CTRL_MEAS, MEASURE_TEMPERATURE)
        time.sleep(CONVERSION_SECONDS)
        raw = int.from_bytes(self.bus.readfrom_mem(ADDRESS, OUT_MSB, 2), "big")
        x1 = (raw - self.ac6) * self.ac5 >> 15
        x2 = int((self.mc << 11) / (x1 + self.md))
        return ((x1 + x2 + 8) >> 4) / 10
