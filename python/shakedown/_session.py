"""pytest's options, and the one process that a session has."""

import os
from contextlib import closing, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import pytest

from ._errors import BadInput
from ._host import Address, Connection, Host

# Each is the flag of `shakedown run` that has this name. A switch has no value.
_FLAGS: dict[str, tuple[Literal["store", "append", "store_true"], str, str]] = {
    "project": ("store", "DIR", "the folder with wokwi.toml (default: the nearest above the tests)"),
    "target": ("store", "NAME", "one of the project's [shakedown.targets]"),
    "seed": ("store", "N", "decides everything random"),
    "report": ("store", "DIR", "write a report in which each test can be replayed"),
    "update": ("store_true", "", "accept every snapshot that is missing or differs"),
    "no-build": ("store_true", "", "skip the project's build command"),
    "coverage": ("store", "FILE", "write the firmware's lines that ran, as lcov"),
    "profile": ("store", "FILE", "write where the firmware's time went, as folded stacks"),
    "port": ("append", "PATH", "a physical unit's serial port; may be repeated"),
    "bench": ("store", "FILE", "names the units and their network"),
    "on": ("store", "sim|serial|mixed", "what the boards are"),
    "bind": ("store", "ADDR[:PORT]", "where units reach the server"),
    "no-flash": ("store_true", "", "run the firmware that the units have"),
    "deny-skips": ("store_true", "", "fail a test that the boards cannot run"),
}
_OUTPUTS = {"report", "update", "coverage", "profile"}


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("shakedown", "ESP32 boards, simulated or physical")
    for name, (action, value, meaning) in _FLAGS.items():
        names = [f"--shakedown-{name}", *["--report"] * (name == "report")]
        group.addoption(*names, action=action, help=meaning, **({"metavar": value} if value else {}))
    parser.addini("shakedown_project", "the folder with wokwi.toml", type="paths")


def _project_of(path: Path) -> Path | None:
    path = path.resolve()
    return next((folder for folder in (path, *path.parents) if (folder / "wokwi.toml").is_file()), None)


class Session:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._host: Host | None = None

    def flags(self, prefix: str, leaving_out: set[str]) -> list[str]:
        flags = []
        for name in sorted(_FLAGS.keys() - leaving_out):
            given = self._config.getoption(f"--shakedown-{name}")
            for value in given if isinstance(given, list) else [given] if given else []:
                flags.append(prefix + name if value is True else f"{prefix}{name}={value}")
        return flags

    def rerun(self, item: pytest.Item) -> list[str]:
        file = os.path.relpath(item.path, self._config.invocation_params.dir)
        return ["pytest", f"{file}::{item.nodeid.partition('::')[2]}", *self.flags("--shakedown-", _OUTPUTS)]

    @property
    def has_outputs(self) -> bool:
        return self.flags("--", set()) != self.flags("--", _OUTPUTS)

    @cached_property
    def _named(self) -> list[Path]:
        named = self._config.getoption("--shakedown-project")
        return [self._config.invocation_params.dir / named] if named else self._config.getini("shakedown_project")

    @cached_property
    def _nearest(self) -> list[Path]:
        """The projects of the paths that pytest was given."""
        paths = (self._config.invocation_params.dir / it.partition("::")[0] for it in self._config.args)
        return [project for path in paths if (project := _project_of(path))]

    @cached_property
    def project(self) -> Path | None:
        return next(iter(self._named + self._nearest), None) or _project_of(self._config.invocation_params.dir)

    def is_asked_for(self, path: Path) -> bool:
        """Whether pytest was given a path in this file's project, and not only one around it."""
        return _project_of(path) in self._nearest

    def check_project(self, path: Path) -> None:
        """A test must not meet another project's firmware."""
        own = None if self._named else _project_of(path)
        if own and own != self.project:
            other = f"this session's is {self.project}" if self.project else "pytest was not started for it"
            raise BadInput(f"error: the test belongs to the project {own}, and {other}\n  help: run `pytest {own}`")

    @property
    def address(self) -> Address:
        """Starts the process. The workers of pytest-xdist use that of their controller."""
        if worker := getattr(self._config, "workerinput", None):
            port, token = worker["shakedown"]
            return port, token
        if not self._host:
            arguments = [*self.flags("--", {"project"}), f"--project={self.project or '.'}"]
            # Workers keep the cores busy themselves.
            arguments += ["--jobs=1"] if self._config.pluginmanager.has_plugin("dsession") else []
            # Builds and flashing are shown as they happen, and belong to no test.
            capture = self._config.pluginmanager.getplugin("capturemanager")
            with capture.global_and_fixture_disabled() if capture else nullcontext():
                self._host = Host(arguments, self._config.invocation_params.dir)
        return self._host.address

    def connect(self) -> Connection:
        if not self.project:
            raise BadInput("error: there is no wokwi.toml above the tests; name its folder with --shakedown-project")
        return Connection(self.address)

    def ask(self, request: object) -> Any:
        __tracebackhide__ = True
        with closing(self.connect()) as connection:
            return connection.ask(request)

    @cached_property
    def scenarios(self) -> dict[Path, Any]:
        """The project's, each with its name and tags."""
        return {Path(it["path"]).resolve(): it for it in self.ask("list")} if self.project else {}

    def close(self) -> int:
        host, self._host = self._host, None
        return host.close() if host else 0


SESSION = pytest.StashKey[Session]()
