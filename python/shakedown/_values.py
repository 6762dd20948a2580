"""Python's values, as steps take them and give them back."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

Text = str | int | float
File = str | os.PathLike[str]
Duration = str | timedelta
"""A `timedelta`, or a text with a unit, such as "500ms"."""
Values = Mapping[str, Any]
"""All that the test's steps have saved so far, by name."""


class _Omitted:
    def __repr__(self) -> str:
        return "..."


# `None` would not do: it is JSON's null and SQL's NULL, which a check may expect.
OMITTED: Any = _Omitted()


class Secret(str):
    """It compares as its text does, but a failed `assert` does not show it."""

    def __repr__(self) -> str:
        return "'[redacted]'"


class Sender(ABC):
    @abstractmethod
    def _send(self, command: str, main: object, keys: dict[str, object], timeout: object) -> Values:
        """Performs a step. `main` is its bare value."""


def without_omitted(keys: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in keys.items() if value is not OMITTED}


def value_of_step(main: object, keys: dict[str, object]) -> object:
    """As in a scenario, a bare value stands for the first key."""
    given = without_omitted(keys)
    if main is OMITTED:
        return given or None
    if not given:
        return main
    first = next(iter(keys))
    if first in given:
        raise TypeError(f"`{first}` is given twice")
    return {first: main, **given}


def _plain(value: object) -> object:
    if isinstance(value, timedelta):
        return f"{value // timedelta(microseconds=1)}us"
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence):
        return list(value)
    raise TypeError(f"a step cannot take a {type(value).__name__}")


_TAGS = {"\0secret": Secret, "\0bytes": bytes, "\0float": float}


def _untagged(pairs: dict[str, Any]) -> object:
    for key in pairs.keys() & _TAGS.keys():
        return _TAGS[key](pairs[key])
    return pairs


encode = json.JSONEncoder(default=_plain, allow_nan=False).encode
decode = json.JSONDecoder(object_hook=_untagged).decode
