"""The `shakedown` process that has the boards, and connections to it."""

import os
import secrets
import socket
import subprocess
import threading
from importlib import metadata
from typing import Any

import pytest

from ._errors import BadInput, Failed, Unmet
from ._values import decode, encode

Address = tuple[int, str]
"""A port on loopback, and the token that opens it."""

_ERRORS = {"unmet": Unmet, "failed": Failed, "bad-input": BadInput}


def _program() -> str:
    """The command of this wheel, whether or not its folder is on the path."""
    files = metadata.files("shakedown") or []
    own = (str(file.locate()) for file in files if file.name in ("shakedown", "shakedown.exe"))
    return os.environ.get("SHAKEDOWN_PROGRAM") or next(own, "shakedown")


class Host:
    def __init__(self, arguments: list[str], folder: os.PathLike[str]) -> None:
        token = secrets.token_hex(16)
        command = [_program(), "pytest-host", *arguments]
        try:
            self._process = subprocess.Popen(
                command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
            )
        except OSError as error:
            raise pytest.UsageError(f"cannot start {command[0]}: {error.strerror}") from None
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(f"{token}\n".encode())
        except BrokenPipeError:
            pass
        greeting = decode(self._process.stdout.readline().decode() or "null")
        if not greeting:
            self.close()
            raise pytest.UsageError("shakedown could not start, for the reason above")
        if greeting["version"] != metadata.version("shakedown"):
            self.close()
            raise pytest.UsageError(f"{command[0]} has the version {greeting['version']}, which is not the plugin's")
        self.address: Address = (greeting["port"], token)

    def close(self) -> int:
        """Waits until the units are restored and the report is written. Returns the exit code."""
        self._process.communicate(b"\n")
        return self._process.returncode


class Connection:
    def __init__(self, address: Address) -> None:
        port, token = address
        try:
            self._socket = socket.create_connection(("127.0.0.1", port), timeout=None)
        except OSError as error:
            raise Failed(f"error: shakedown has ended: {error.strerror}") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.sendall(token.encode())
        self._replies = self._socket.makefile("rb")
        self._turn = threading.Lock()

    @property
    def is_open(self) -> bool:
        return not self._replies.closed

    def close(self) -> None:
        self._replies.close()
        self._socket.close()

    def ask(self, request: object) -> Any:
        __tracebackhide__ = True
        if not self.is_open:
            raise Failed("error: the boards of this test are off")
        line = (encode(request) + "\n").encode()
        try:
            with self._turn:
                self._socket.sendall(line)
                reply = decode(self._replies.readline().decode() or "null")
        except BaseException:
            # After Ctrl-C or a time-out, the late reply would be taken for the next one.
            self.close()
            raise
        if not reply:
            self.close()
            raise Failed("error: shakedown has ended")
        if "Ok" in reply:
            return reply["Ok"]
        error = reply["Err"]
        if error["kind"] == "interrupted":
            raise KeyboardInterrupt
        if error["kind"] == "skipped":
            pytest.skip(error["text"])
        raise _ERRORS[error["kind"]](error["text"], error.get("number"))
