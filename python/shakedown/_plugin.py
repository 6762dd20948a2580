"""The fixtures and the hooks. Without a project, they do nothing."""

import contextlib
from collections.abc import Generator, Mapping
from pathlib import Path
from typing import Any

import pytest

from . import _session
from ._errors import BadInput, Error
from ._host import Connection
from ._scenarios import Scenario, ScenarioFile
from ._session import SESSION, Session
from ._testbed import Board, Database, Link, Testbed
from ._verdict import Unreported, close_phase

# While a test's boards are on: its connection, and the command that repeats it.
_RUNNING = pytest.StashKey[tuple[Connection, str]]()
_MARK = "shakedown(boards, wires, settings, start_time, requires): what a scenario has before its steps"


@pytest.fixture
def testbed(request: pytest.FixtureRequest) -> Testbed:
    """The test's boards at power-on, with fresh services."""
    item = request.node
    test, connection = _describe(item), item.config.stash[SESSION].connect()
    try:
        started = connection.ask({"run": test})
    except BaseException:
        connection.close()
        raise
    item.stash[_RUNNING] = connection, started["rerun"]
    return Testbed(Link(connection), started["boards"])


@pytest.fixture
def boards(testbed: Testbed) -> Mapping[str, Board]:
    """The boards that the test's `shakedown` mark names, in that order."""
    return testbed.boards


@pytest.fixture
def board(testbed: Testbed) -> Board:
    """The test's first board."""
    return next(iter(testbed.boards.values()))


@pytest.fixture
def db(testbed: Testbed) -> Database:
    """The database of the project's server."""
    return testbed.db()


def _describe(item: pytest.Item) -> dict[str, object]:
    if isinstance(item, Scenario):
        return item.describe()
    item.config.stash[SESSION].check_project(item.path)
    header: dict[str, object] = {}
    # The test's own mark wins over its class's and its module's.
    for mark in reversed(list(item.iter_markers("shakedown"))):
        if mark.args:
            raise BadInput('error: the `shakedown` mark takes only keywords, such as boards=["jan", "ada"]')
        header |= {key.replace("_", "-"): value for key, value in mark.kwargs.items()}
    name = ".".join(item.nodeid.partition("::")[2].partition("[")[0].split("::")[:-1] + [item.name])
    line, rerun = (item.location[1] or 0) + 1, item.config.stash[SESSION].rerun(item)
    return {"test": {"name": name, "file": item.path, "line": line, "header": header, "rerun": rerun}}


def pytest_addoption(parser: pytest.Parser) -> None:
    _session.add_options(parser)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", _MARK)
    config.stash[SESSION] = Session(config)


def pytest_unconfigure(config: pytest.Config) -> None:
    if session := config.stash.get(SESSION, None):
        session.close()


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    ours = session.config.stash[SESSION]
    # An earlier report must not outlive a session that ends early.
    if ours.has_outputs and not session.config.option.collectonly:
        _ = ours.address


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    ours = node.config.stash[SESSION]
    node.workerinput["shakedown"] = ours.address if ours.project else (0, "")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() not in (".yaml", ".yml"):
        return None
    ours = parent.config.stash[SESSION]
    try:
        if ours.is_asked_for(file_path):
            ours.check_project(file_path)
        is_scenario = file_path.resolve() in ours.scenarios
    except Error as error:
        raise pytest.Collector.CollectError(str(error)) from None
    return ScenarioFile.from_parent(parent, path=file_path) if is_scenario else None


def pytest_collection_finish(session: pytest.Session) -> None:
    """Builds and flashes before the first test. If that fails, each test says so."""
    ours = session.config.stash[SESSION]
    if not ours.project or session.config.option.collectonly:
        return
    plan = []
    for item in session.items:
        if isinstance(item, Scenario) or "testbed" in getattr(item, "fixturenames", ()):
            with contextlib.suppress(BadInput):
                plan.append(_describe(item))
    if plan:
        with contextlib.suppress(Error, TypeError, ValueError):
            ours.ask({"plan": plan})


def _running(item: pytest.Item) -> tuple[Connection, str] | None:
    running = item.stash.get(_RUNNING, None)
    return running if running and running[0].is_open else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    yield
    if (running := item.stash.get(_RUNNING, None)) and (failures := running[0].ask("check")):
        raise Unreported("\n\n".join(failures))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    error = call.excinfo.value if call.excinfo else None
    if report.failed and isinstance(error, Error):
        report.longrepr = str(error)
    if running := _running(item):
        try:
            close_phase(*running, report, error)
        except (Error, OSError) as trouble:
            report.outcome, report.longrepr = "failed", str(trouble)
        if call.when == "teardown":
            running[0].close()
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_sessionfinish(session: pytest.Session) -> Generator[None, None, None]:
    yield
    # Such as a unit that could not be restored, or a report that could not be written.
    if session.config.stash[SESSION].close() and session.exitstatus == pytest.ExitCode.OK:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
