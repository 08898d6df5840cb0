"""The HTTP API. Waiting on a socket frees the GIL and hears Ctrl-C, as any Python call does."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any
from urllib.parse import urlencode, urlsplit

from relflow._errors import InvalidError, error

_CONNECT_SECONDS = 30

# A server whose queue is full is asked again so often, a second apart.
_BUSY_TRIES = 60


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if isinstance(value, date) else str(value)


def _several(value: Any) -> Iterable[Any]:
    is_many = isinstance(value, Iterable) and not isinstance(value, str)
    return value if is_many else [value]


def _query(parameters: Mapping[str, Any]) -> str:
    pairs = [
        (name, _text(one))
        for name, value in parameters.items()
        for one in _several(value)
        if one is not None
    ]
    return urlencode(pairs)


class Server:
    """Where an engine answers. No proxy or redirect is followed, since the token would go too."""

    def __init__(self, url: str, token: str | None) -> None:
        """Keep the address, without asking it yet."""
        try:
            self._url = urlsplit(url)
            is_usable = self._url.hostname and self._url.port != 0
        except ValueError:
            is_usable = False
        if not is_usable or self._url.scheme not in ("http", "https"):
            raise InvalidError(f"{url!r} is no address such as http://127.0.0.1:7474")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    @contextmanager
    def failures(self) -> Iterator[None]:
        """Turn a lost connection or a garbled answer into this package's exception."""
        try:
            yield
        except (OSError, HTTPException, json.JSONDecodeError) as cause:
            message = f"relflow at {self._url.netloc} does not answer: {cause}"
            raise error("unreachable", "unreachable", message) from cause

    def send(
        self,
        method: str,
        route: str,
        parameters: Mapping[str, Any],
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> tuple[HTTPConnection, HTTPResponse]:
        """Make a request that the server accepts. The caller closes the connection."""
        target = f"{self._url.path.rstrip('/')}/v1/{route}?{_query(parameters)}"
        kind = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
        for tries_left in reversed(range(_BUSY_TRIES)):
            connection = kind(self._url.netloc, timeout=_CONNECT_SECONDS)
            with self.failures():
                connection.connect()
                # A refit takes as long as it takes.
                connection.sock.settimeout(None)
                connection.request(
                    method, target, body, {**self._headers, **(headers or {})}
                )
                response = connection.getresponse()
                if response.status == 200:
                    return connection, response
                text = response.read()
                connection.close()
            if response.status != 429 or not tries_left:
                break
            time.sleep(1)
        try:
            report = json.loads(text)["error"]
            raise error(report["code"], report["reason"], report["message"])
        except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError):
            message = f"{self._url.netloc} answered {response.status}, and not as relflow does"
            raise error("unreachable", "unreachable", message) from None

    def call(
        self,
        method: str,
        route: str,
        parameters: Mapping[str, Any],
        body: bytes | None = None,
    ) -> Any:
        """Give the answer to a request."""
        connection, response = self.send(method, route, parameters, body)
        try:
            with self.failures():
                return json.load(response)
        finally:
            connection.close()
