"""The routes of the HTTP API, as an engine in this process answers them with no socket."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from relflow import _native


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if isinstance(value, date) else str(value)


def _several(value: Any) -> Iterable[Any]:
    is_many = isinstance(value, Iterable) and not isinstance(value, str)
    return value if is_many else [value]


def texts(parameters: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Give each parameter's name with each of its values, as an address has them."""
    return [
        (name, _text(one))
        for name, value in parameters.items()
        for one in _several(value)
        if one is not None
    ]


class Direct:
    """An engine in this process."""

    def __init__(self, engine: _native.Engine) -> None:
        """Call `engine`."""
        self.engine = engine

    def call(
        self,
        method: str,
        route: str,
        parameters: Mapping[str, Any],
        body: bytes | None = None,
    ) -> bytes:
        """Give the body of the answer to a request."""
        return self.engine.call(method, f"/v1/{route}", texts(parameters), body or b"")
