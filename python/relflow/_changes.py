"""The stream of alerts."""

import json
import math
import time
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

from relflow import _native
from relflow._errors import error
from relflow._http import Server

# An engine in this process is asked again after this many seconds, so that it can be closed.
_PATIENCE = 0.2


class Changes(Iterator[dict[str, Any]]):
    """Alerts as they come. `position` is what `changes(after=...)` resumes from."""

    position: int

    @abstractmethod
    def close(self) -> None:
        """End the stream."""


class DirectChanges(Changes):
    """The alerts of an engine in this process."""

    def __init__(
        self, engine: _native.Engine, after: int | None, timeout: float | None
    ) -> None:
        """Subscribe at once, so that no change after this call is missed."""
        self._engine = engine
        self._timeout = math.inf if timeout is None else timeout
        self._is_closed = False
        _, latest = engine.next_alert(None, 0)
        self.position = latest if after is None else min(after, latest)

    def __next__(self) -> dict[str, Any]:
        """Wait for the next alert. The stream ends once none has come within the timeout."""
        deadline = time.monotonic() + self._timeout
        while not self._is_closed:
            wait = min(_PATIENCE, deadline - time.monotonic())
            text, self.position = self._engine.next_alert(self.position, wait)
            if text:
                alert: dict[str, Any] = json.loads(text)
                return alert
            if time.monotonic() >= deadline:
                self.close()
        raise StopIteration

    def close(self) -> None:
        """End the stream."""
        self._is_closed = True


class ServerChanges(Changes):
    """The alerts that a server sends."""

    def __init__(
        self, server: Server, after: int | None, timeout: float | None
    ) -> None:
        """Subscribe at once, so that no change after this call is missed."""
        self._server = server
        self._timeout = None if timeout == math.inf else timeout
        resumed = {} if after is None else {"Last-Event-ID": str(after)}
        self._connection, self._response = server.send(
            "GET", "changes", {"facts": True}, headers=resumed
        )
        self.position = after or 0
        if after is None:
            self._event(None)

    def _event(self, deadline: float | None) -> dict[str, str]:
        """Read the fields of the next event."""
        fields: dict[str, str] = {}
        while True:
            if deadline is not None:
                self._connection.sock.settimeout(
                    max(deadline - time.monotonic(), 0.001)
                )
            line = self._response.readline().decode()
            if not line:
                raise error(
                    "unreachable", "unreachable", "the stream of changes has ended"
                )
            name, _, value = line.rstrip("\r\n").partition(":")
            if name:
                fields[name] = value.removeprefix(" ")
            elif "data" in fields:
                self.position = int(fields["id"])
                return fields

    def __next__(self) -> dict[str, Any]:
        """Wait for the next alert. The stream ends once none has come within the timeout."""
        deadline = None if self._timeout is None else time.monotonic() + self._timeout
        with self._server.failures():
            try:
                while not self._response.closed:
                    event = self._event(deadline)
                    if event["event"] == "alert":
                        alert: dict[str, Any] = json.loads(event["data"])
                        return alert
            except TimeoutError:
                self.close()
        raise StopIteration

    def close(self) -> None:
        """End the stream."""
        self._response.close()
        self._connection.close()
