"""The HTTP API. Waiting on a socket frees the GIL and hears Ctrl-C, as any Python call does."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from relflow._calls import texts
from relflow._errors import InvalidError, error

_CONNECT_SECONDS = 30

# A server whose queue is full is asked again this many times, a second apart.
_BUSY_TRIES = 60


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
        given = texts(parameters)
        if "{id}" in route:
            route = route.replace("{id}", quote(dict(given).get("id", ""), safe=""))
            given = [pair for pair in given if pair[0] != "id"]
        target = f"{self._url.path.rstrip('/')}/v1/{route}?{urlencode(given)}"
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
    ) -> bytes:
        """Give the body of the answer to a request."""
        connection, response = self.send(method, route, parameters, body)
        try:
            with self.failures():
                return response.read()
        finally:
            connection.close()
