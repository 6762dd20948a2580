"""What the fixtures are. Every input and check is a step, which the command performs."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from types import FrameType, MappingProxyType
from typing import Any, Literal

from ._host import Connection
from ._steps import DatabaseSteps, Steps
from ._values import OMITTED, Duration, File, Values, value_of_step, without_omitted

_NOT_THE_TESTS = {"shakedown", "contextlib"}
_RUNNERS = {"_pytest", "pluggy", "unittest"}


def stack_of(frames: Iterable[tuple[FrameType, int]]) -> list[tuple[str, int]]:
    """The test's own files and lines among these frames, which come innermost first."""
    stack: list[tuple[str, int]] = []
    for frame, line in frames:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package in _RUNNERS and stack:
            break
        if package not in _RUNNERS and package not in _NOT_THE_TESTS:
            stack.append((frame.f_code.co_filename, line))
    return stack


def _frames() -> Iterator[tuple[FrameType, int]]:
    frame: FrameType | None = sys._getframe()
    while frame:
        yield frame, frame.f_lineno
        frame = frame.f_back


class Link:
    """One test's connection to its boards."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.saved: dict[str, Any] = {}
        self.expected_resets: list[dict[str, object]] = []

    def call(self, name: str, **values: object) -> Any:
        __tracebackhide__ = True
        return self.connection.ask({name: {"stack": stack_of(_frames()), **values}})

    def perform(self, step: dict[str, object]) -> Values:
        __tracebackhide__ = True
        following = self.expected_resets[-1] if self.expected_resets else None
        self.saved.update(self.call("step", step=without_omitted(step), next=following) or {})
        return MappingProxyType(dict(self.saved))


class Board(Steps):
    """A board of the test. Each step of a scenario is one of its methods."""

    def __init__(self, link: Link, name: str, index: int) -> None:
        self.name = name
        self._link = link
        self._index = index

    def __repr__(self) -> str:
        return f"<board {self.name}>"

    def _send(self, command: str, main: object, keys: dict[str, object], timeout: object) -> Values:
        __tracebackhide__ = True
        return self._link.perform({command: value_of_step(main, keys), "board": self.name, "timeout": timeout})

    def use(self, flow: File, /, *, timeout: Duration = OMITTED, **params: object) -> Values:
        """Runs a flow, with these parameters. Its path starts at the file that has this call."""
        __tracebackhide__ = True
        return self._link.perform({"use": flow, "with": params or OMITTED, "board": self.name, "timeout": timeout})

    def text(self, part: str | None = None) -> list[str]:
        """The lines that can be read on the display now."""
        __tracebackhide__ = True
        return list(self._link.call("text", board=self._index, part=part))

    @contextmanager
    def expecting_reset(
        self,
        kind: Literal["panic", "exception", "watchdog", "boot-loop", "brown-out", "any"],
        *,
        timeout: Duration = OMITTED,
    ) -> Iterator[None]:
        """Lets the board crash inside the block, and then waits for one such crash."""
        __tracebackhide__ = True
        step = without_omitted({"expect-reset": kind, "board": self.name, "timeout": timeout})
        self._link.expected_resets.append(step)
        try:
            yield
        finally:
            self._link.expected_resets.pop()
        self._link.perform(step)


class Database(DatabaseSteps):
    """A service's database, which a test can only read."""

    def __init__(self, link: Link, service: str | None) -> None:
        self._link = link
        self._service = service

    def __repr__(self) -> str:
        return "<database>"

    def _send(self, command: str, main: object, keys: dict[str, object], timeout: object) -> Values:
        __tracebackhide__ = True
        if self._service and keys["service"] is OMITTED:
            keys["service"] = self._service
        return self._link.perform({command: value_of_step(main, keys), "timeout": timeout})

    def query(self, sql: str, params: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        """The rows that one statement gives now. `params` are the values of its placeholders."""
        __tracebackhide__ = True
        return [tuple(row) for row in self._link.call("query", service=self._service, sql=sql, params=params)]


class Testbed(Steps):
    """The test's boards and services, on one clock. A step that is for a board goes to the first."""

    # Its name would make pytest collect it wherever it is imported.
    __test__ = False

    def __init__(self, link: Link, names: list[str]) -> None:
        self._link = link
        self.boards: Mapping[str, Board] = {name: Board(link, name, index) for index, name in enumerate(names)}

    def __repr__(self) -> str:
        return "<testbed>"

    def _send(self, command: str, main: object, keys: dict[str, object], timeout: object) -> Values:
        __tracebackhide__ = True
        return self._link.perform({command: value_of_step(main, keys), "timeout": timeout})

    @property
    def now(self) -> timedelta:
        """The virtual time since power-on."""
        return timedelta(microseconds=self._link.connection.ask("now"))

    def db(self, service: str | None = None) -> Database:
        """The database of this service, or else of the only one that has any."""
        return Database(self._link, service)
