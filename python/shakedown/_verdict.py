"""Makes pytest's report of a test and shakedown's agree."""

import traceback

import pytest

from ._errors import BadInput, Error
from ._host import Connection
from ._testbed import stack_of


def _verdict(report: pytest.TestReport, error: BaseException | None) -> object:
    if report.skipped:
        if hasattr(report, "wasxfail"):
            return {"expected-failure": report.wasxfail}
        return {"skipped": report.longrepr[2] if isinstance(report.longrepr, tuple) else ""}
    if report.passed:
        return "passed"
    if isinstance(error, Error) and error._number is not None:
        return {"raised": error._number}
    if isinstance(error, Unreported):
        return "passed"
    message = "".join(traceback.format_exception_only(error)).strip() if error else report.longreprtext
    if isinstance(error, BadInput):
        message = str(error).partition("\n")[0].removeprefix("error: ")
    frames = list(traceback.walk_tb(error.__traceback__ if error else None))
    return {"failed": {"message": message, "stack": stack_of(reversed(frames))}}


class Unreported(Error):
    """Failures that did not stop the test, such as snapshots that differ."""


def close_phase(connection: Connection, rerun: str, report: pytest.TestReport, error: BaseException | None) -> None:
    """Tells shakedown how a phase has ended. Adds what only it knows to `report`, and takes out secrets."""
    failure = [report.longreprtext] if report.failed else []
    texts = [text for _, text in report.sections] + failure
    # Text that cannot be UTF-8 could not be sent.
    texts = [text.encode(errors="replace").decode() for text in texts]
    phase = {"verdict": _verdict(report, error), "texts": texts, "is_last": report.when == "teardown"}
    reply = connection.ask({"phase": phase})
    hidden, unreported = reply["texts"], reply["unreported"]
    report.sections = [(title, text) for (title, _), text in zip(report.sections, hidden, strict=False)]
    if not failure and not unreported:
        return
    again = f"to run it again: {rerun}"
    if isinstance(error, Error) or unreported:
        report.outcome = "failed"
        report.longrepr = "\n\n".join([*hidden[len(report.sections) :], *unreported, again])
        return
    if hidden[-1] != texts[-1]:
        report.longrepr = hidden[-1]
    report.sections.append(("shakedown", f"{reply['evidence']}\n\n{again}".lstrip("\n")))
