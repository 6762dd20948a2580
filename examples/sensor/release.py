"""Makes an image for an update: the firmware's ELF, with a version written into it."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

# ESP-IDF's application descriptor: its magic word, three more words, and then the version.
MAGIC = (0xABCD5432).to_bytes(4, "little") + bytes(12)
VERSION_SIZE = 32


def stamp(elf: bytes, version: str) -> bytes:
    if elf.count(MAGIC) != 1:
        sys.exit("error: the ELF must have exactly one application descriptor")
    if len(version.encode()) >= VERSION_SIZE:
        sys.exit("error: the version is too long")
    start = elf.index(MAGIC) + len(MAGIC)
    return elf[:start] + version.encode().ljust(VERSION_SIZE, b"\0") + elf[start + VERSION_SIZE :]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("elf", type=Path)
    parser.add_argument("version")
    parser.add_argument("folder", type=Path, help="where VERSION.bin is written")
    flags = parser.parse_args()
    flags.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        stamped = Path(scratch, "stamped.elf")
        stamped.write_bytes(stamp(flags.elf.read_bytes(), flags.version))
        image = flags.folder / f"{flags.version}.bin"
        words = ["--silent", "--chip", "esp32c3", "elf2image", "--flash-size", "4MB", "--output", image, stamped]
        sys.exit(subprocess.run([sys.executable, "-m", "esptool", *words], check=False).returncode)


if __name__ == "__main__":
    main()
