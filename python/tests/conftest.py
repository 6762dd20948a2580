"""Each test writes a user's project, and runs pytest on it. The firmware is that in build/."""

import json
import shutil
import textwrap
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]


class Desk:
    repository = REPOSITORY

    def __init__(self, pytester):
        self.pytester = pytester
        self.path = pytester.path

    def project(self, firmware, diagram="examples/tally/diagram.json", more=""):
        shutil.copy(REPOSITORY / "build" / f"{firmware}.elf", self.path / "app.elf")
        shutil.copy(REPOSITORY / diagram, self.path / "diagram.json")
        self.write("wokwi.toml", f'[wokwi]\nversion = 1\nfirmware = "app.elf"\n{more}')
        return self

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).removeprefix("\n"))

    def pytest(self, *arguments):
        return self.pytester.runpytest_subprocess("-rA", *arguments)

    def run(self, tests, *arguments):
        self.write("test_it.py", tests)
        return self.pytest(*arguments)

    def report(self, folder="report"):
        script = (self.path / folder / "data/index.js").read_text()
        index = json.loads(script.removeprefix("shakedown.index(").removesuffix(");\n"))
        return {entry["name"]: entry for entry in index["scenarios"]}


@pytest.fixture
def desk(pytester):
    return Desk(pytester)


@pytest.fixture
def tally(desk):
    return desk.project("tally")


@pytest.fixture
def handheld(desk):
    """With the game's server, whose tokens are under `redact`."""
    server = (REPOSITORY / "wokwi.toml").read_text().partition("[shakedown.server]")
    (desk.path / "build").symlink_to(REPOSITORY / "build")
    return desk.project("handheld", "diagram.json", "".join(server[1:]))
