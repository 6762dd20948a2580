"""Run by others.rs, in a folder with the firmware, against a server on loopback."""

import asyncio
import os
from pathlib import Path

import pexpect
import pytest
from wokwi_client import WokwiClient, WokwiClientSync
from wokwi_client.exceptions import WokwiError

# Without this, both clients would call Wokwi's own server.
assert os.environ["WOKWI_CLI_SERVER"].startswith("ws://127.0.0.1:")


@pytest.mark.parametrize("app_path", ["echo"], indirect=True)
def test_pytest_embedded_hears_the_whole_boot_and_is_answered(dut):
    dut.expect_exact("ESP-ROM:esp32c3")
    dut.expect(r"lucky number \d+")
    dut.expect_exact("echo: ready")
    dut.write("hello\n")
    dut.expect_exact("uart: hello")
    with pytest.raises(pexpect.TIMEOUT):
        dut.expect_exact("echo: ready", timeout=0.3)


@pytest.mark.parametrize(("count", "app_path"), [(2, "echo")], indirect=True)
def test_pytest_embedded_has_two_boards_at_once(dut):
    for number, board in enumerate(dut):
        board.expect_exact("echo: ready")
        board.write(f"board {number}\n")
    for number, board in enumerate(dut):
        assert board.expect(r"uart: board (\d)").group(1) == b"%d" % number


def test_the_client_drives_every_part():
    with WokwiClientSync("any") as client:
        client.upload_file("diagram.json")
        client.upload_file("tally.elf")
        assert client.download("tally.elf") == Path("tally.elf").read_bytes()
        card = client.upload_sdcard_folder("card")
        client.start_simulation(firmware="tally.elf", pause=True, sdcards=[card])
        client.wait_until_simulation_time(1)
        assert client.last_pause_nanos == 1_000_000_000
        assert "esp:7" in client.gpio_list()
        assert not client.read_pin("esp", "7")["value"]
        before = client.read_framebuffer_png_bytes("lcd")

        changes = []
        client._transport.add_event_listener("pin:change", changes.append)
        client.listen_pin("esp", "7")
        client.set_control("button", "pressed", 1)
        client.touch_event("pad", 10, 20, "press", release_after=1000)
        client.wait_until_simulation_time(2)
        assert client.read_pin("esp", "7")["value"]
        assert [change["payload"]["value"] for change in changes] == [True]
        assert client.read_vcd()["sample_count"] == 2
        assert client.read_framebuffer_png_bytes("lcd") != before
        files = [(file.name, file.content) for file in client.export_sdcard_files()]
        assert files == [("notes/today.txt", b"rain")]
        assert len(client.export_sdcard_image()) == 8 << 20

        client.restart_simulation(pause=True)
        client.wait_until_simulation_time(1)
        assert client.read_framebuffer_png_bytes("lcd") == before


def test_a_late_listener_misses_nothing():
    async def listen_late():
        client = WokwiClient("any")
        await client.connect()
        await client.upload_file("diagram.json")
        await client.upload_file("tally.elf")
        await client.start_simulation(firmware="tally.elf", pause=True)
        await client.wait_until_simulation_time(1)
        heard = asyncio.Queue()
        client.serial_monitor(heard.put_nowait)
        first = await asyncio.wait_for(heard.get(), 10)
        await client.disconnect()
        return first

    assert asyncio.run(listen_late()).startswith(b"ESP-ROM:esp32c3")


def test_a_refusal_is_raised_with_its_reason():
    with WokwiClientSync("any") as client, pytest.raises(WokwiError, match="no file `missing.bin`"):
        client.start_simulation(firmware="missing.bin")
