"""Runs a relflow binary on one store, for the benchmarks that are written in Python."""

import gzip
import http.client
import json
import subprocess
import sys
import time
import urllib.parse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class RefusedError(Exception):
    """A server has answered with an error."""


@dataclass
class Server:
    """A running `serve`, and one connection to it."""

    address: str
    process: int

    def __post_init__(self) -> None:
        """Prepare the connection, which is kept open as most clients do."""
        self._connection = http.client.HTTPConnection(self.address)

    def get(self, path: str, **parameters: object) -> bytes:
        """Give the reply to a query."""
        return self._fetch("GET", path, parameters, None)

    def post(self, path: str, body: bytes = b"", **parameters: object) -> bytes:
        """Give the reply to a write."""
        return self._fetch("POST", path, parameters, body)

    def _fetch(
        self, method: str, path: str, parameters: dict[str, object], body: bytes | None
    ) -> bytes:
        url = f"{path}?{urllib.parse.urlencode(parameters, doseq=True)}"
        self._connection.request(method, url, body)
        reply = self._connection.getresponse()
        if reply.status != http.HTTPStatus.OK:
            raise RefusedError(f"{url:.100}: {reply.read().decode()}")
        return reply.read()


@dataclass
class Program:
    """A binary, and the folder of its store."""

    binary: str
    store: Path

    def command(self, *words: object) -> list[str]:
        """Give the whole command line."""
        return [self.binary, "--store", str(self.store), *map(str, words)]

    def run(self, *words: object) -> bytes:
        """Run a command, and give its output."""
        done = subprocess.run(self.command(*words), capture_output=True, check=False)
        if done.returncode:
            sys.exit(f"{words}: {done.stderr.decode()}")
        return done.stdout

    def rows(self, *words: object) -> list[Any]:
        """Run a command, and give its rows."""
        return [json.loads(line) for line in self.run("--json", *words).splitlines()]

    @contextmanager
    def served(self) -> Iterator[Server]:
        """Run a server."""
        words = self.command("serve", "--listen", "127.0.0.1:0")
        note = self.store / "server.json"
        note.unlink(missing_ok=True)
        quiet = subprocess.DEVNULL
        with subprocess.Popen(words, stdout=quiet, stderr=quiet) as server:
            try:
                while not note.exists():
                    time.sleep(0.05)
                address = json.loads(note.read_text())["address"]
                yield Server(address, server.pid)
            finally:
                server.terminate()


def heap(process: int) -> int:
    """Give the bytes of resident memory that no file backs. Only Linux tells, while it runs."""
    _, _, rest = Path(f"/proc/{process}/status").read_text().partition("RssAnon:")
    return int(rest.split()[0]) << 10 if rest else 0


def lines_of(documents: Path) -> list[bytes]:
    """Give the records of a file of JSON Lines, which may be packed with gzip."""
    with (gzip.open if documents.suffix == ".gz" else open)(documents, "rb") as lines:
        return list(lines)


def seconds(call: Callable[[], object]) -> float:
    """Give the time that `call` takes."""
    start = time.perf_counter()
    call()
    return time.perf_counter() - start
