"""A method of `Store` for each write that the engine declares."""

import json
import keyword
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

from relflow import _native


def _argument(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def _parameter(declared: dict[str, Any]) -> Parameter:
    default = Parameter.empty if declared["required"] else None
    name = _argument(declared["name"])
    return Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=default)


def _method(write: dict[str, Any]) -> Callable[..., Any]:
    declared = sorted(write["parameters"], key=lambda one: not one["required"])
    store = Parameter("self", Parameter.POSITIONAL_ONLY)
    signature = Signature([store, *map(_parameter, declared)])
    route = write["route"].removeprefix("/v1/")

    def method(self: Any, /, *values: Any, **keywords: Any) -> Any:
        given = signature.bind(self, *values, **keywords).arguments
        parameters = {
            one["name"]: given.get(_argument(one["name"])) for one in declared
        }
        return self._write(route, parameters, method=write["method"])

    lines = [f"{_argument(one['name'])}: {one['help']}." for one in declared]
    method.__doc__ = "\n".join([f"{write['summary']}.", "", *lines])
    method.__name__ = write["name"]
    method.__qualname__ = f"Store.{write['name']}"
    vars(method)["__signature__"] = signature
    return method


def add_writes(store: type) -> None:
    """Give the class `store` a method for each write that it has none for."""
    for write in json.loads(_native.WRITES):
        if not hasattr(store, write["name"]):
            setattr(store, write["name"], _method(write))
