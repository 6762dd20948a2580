"""Lines of text on an SSD1306 with 128 by 64 pixels."""

import framebuf
from machine import I2C

ADDRESS = 0x3C
COMMANDS = b"\x00"
DATA = b"\x40"
WIDTH = 128
HEIGHT = 64
LINE_HEIGHT = 16

HORIZONTAL_ADDRESSING = b"\x20\x00"
UPRIGHT = b"\xa1\xc8"
CHARGE_PUMP_ON = b"\x8d\x14"
DISPLAY_ON = b"\xaf"
ALL_COLUMNS_AND_PAGES = b"\x21\x00\x7f\x22\x00\x07"


class Oled:
    def __init__(self, bus: I2C) -> None:
        self.bus = bus
        self.pixels = bytearray(WIDTH * HEIGHT // 8)
        self.frame = framebuf.FrameBuffer(self.pixels, WIDTH, HEIGHT, framebuf.MONO_VLSB)
        bus.writeto(ADDRESS, COMMANDS + HORIZONTAL_ADDRESSING + UPRIGHT + CHARGE_PUMP_ON + DISPLAY_ON)

    def show(self, *lines: str) -> None:
        self.frame.fill(0)
        for number, line in enumerate(lines):
            self.frame.text(line, 0, number * LINE_HEIGHT)
        self.bus.writeto(ADDRESS, COMMANDS + ALL_COLUMNS_AND_PAGES)
        self.bus.writevto(ADDRESS, (DATA, self.pixels))
