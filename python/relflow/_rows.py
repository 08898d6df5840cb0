"""An answer's rows, and the same as a data frame or a graph."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from typing import TYPE_CHECKING, Any, TypeVar

from relflow._errors import InvalidError

if TYPE_CHECKING:
    import networkx
    import pandas
    import polars

Row = TypeVar("Row", bound=Mapping[str, Any])

_TIMES = {"time", "from", "until", "earliest", "latest"}

# The keys that hold a row's evidence, and the column that its best sentence gets.
_EVIDENCE = {"sentences": "sentence", "sentence": "sentence", "headline": "headline"}


def _time(text: str) -> datetime:
    whole, _, fraction = text.rstrip("Z").partition(".")
    microsecond = int(fraction.ljust(6, "0"))
    return datetime.fromisoformat(whole).replace(
        microsecond=microsecond, tzinfo=timezone.utc
    )


def _flat(row: Mapping[str, Any]) -> dict[str, Any]:
    """Give the row with real times, a plain amount, and its best sentence and address."""
    flat: dict[str, Any] = {}
    for key, value in row.items():
        if key in _EVIDENCE:
            best = (value[0] if value and isinstance(value, list) else value) or {}
            flat |= {_EVIDENCE[key]: best.get("text"), "url": best.get("url")}
        elif key == "amount":
            amount = value or {}
            flat |= {key: amount.get("value"), "currency": amount.get("currency")}
        elif key == "ended_by":
            flat[key] = value and value["id"]
        else:
            flat[key] = _time(value) if key in _TIMES and value else value
    return flat


class Rows(list[Row]):
    """A list of dicts, which one call makes a frame or a graph."""

    def __init__(self, rows: Iterable[Row] = (), keys: Iterable[str] = ()) -> None:
        """Hold `rows`. Without any, a frame has the columns that `keys` would give."""
        super().__init__(rows)
        self._keys = list(keys)

    def _columns(self) -> dict[str, list[Any]]:
        flat = [_flat(row) for row in self]
        names = flat[0] if flat else _flat(dict.fromkeys(self._keys))
        return {name: [row.get(name) for row in flat] for name in names}

    def to_pandas(self) -> "pandas.DataFrame":
        """Make a pandas frame, with times in UTC and each row's best sentence."""
        import pandas

        return pandas.DataFrame(self._columns())

    def to_polars(self) -> "polars.DataFrame":
        """Make the same as a Polars frame."""
        import polars

        columns = self._columns()
        times = dict.fromkeys(_TIMES & columns.keys(), polars.Datetime("us", "UTC"))
        return polars.DataFrame(columns, schema_overrides=times, strict=False)

    def to_networkx(self) -> "networkx.MultiDiGraph[str]":
        """Make a graph with an edge from `a` to `b` for each row, keyed by any relation."""
        import networkx

        graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
        for row in self:
            if "a" not in row:
                raise InvalidError("these rows are no pairs, so they make no graph")
            # Only plain values are kept, which every format of graph can hold.
            own = _flat(row) | {key: row[key] for key in _TIMES if key in row}
            plain = {
                key: value
                for key, value in own.items()
                if isinstance(value, str | int | float)
            }
            graph.add_edge(
                str(plain.pop("a")), str(plain.pop("b")), row.get("relation"), **plain
            )
        return graph
