"""Dicts and frames as JSON Lines, a batch at a time."""

import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from itertools import chain, islice
from pathlib import Path
from typing import Any

from relflow._errors import InvalidError

# About how many bytes are sent at once, and how many rows of a frame are converted.
_BATCH_BYTES = 4 << 20
_BATCH_ROWS = 10_000


def records(data: Any) -> Iterator[Any]:
    """Give the rows of a pandas or Polars frame, one dict, or the items of anything else."""
    if isinstance(data, Mapping):
        yield data
    elif hasattr(data, "iter_rows"):
        yield from data.iter_rows(named=True)
    elif hasattr(data, "iloc") and hasattr(data, "columns"):
        # A named index, such as that of a time series, is a column too.
        indexed = [own for own in data.index.names if own and own not in data.columns]
        data = data.reset_index(indexed) if indexed else data
        for start in range(0, len(data), _BATCH_ROWS):
            part = data.iloc[start : start + _BATCH_ROWS]
            yield from part.astype(object).where(part.notna(), None).to_dict("records")
    elif isinstance(data, Iterable):
        yield from data
    else:
        raise InvalidError(
            f"a {type(data).__name__} holds no records; give dicts or a frame"
        )


def _plain(value: Any) -> Any:
    """Give what JSON can hold of a field, or None for any of the ways to say that it is missing."""
    if value is None or isinstance(value, str | int):
        return value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Mapping | list | tuple) or getattr(value, "ndim", 0) > 0:
        # No field of a document or a label is a list, so a vector is not worth sending.
        return []
    return _plain(value.tolist()) if hasattr(value, "tolist") else str(value)


def line(record: Any) -> bytes:
    """Write one record."""
    if not isinstance(record, Mapping):
        raise InvalidError(
            f"a record must be a dict such as {{'text': ...}}, not {record!r:.60}"
        )
    plain = {str(key): _plain(value) for key, value in record.items()}
    return json.dumps(plain).encode() + b"\n"


def paths_or_records(data: Any) -> tuple[list[Path], Iterator[Any]]:
    """Give the paths that `data` is, or else its records."""
    if isinstance(data, str | os.PathLike):
        return [Path(data)], iter(())
    items = records(data)
    first = list(islice(items, 1))
    if not first or not isinstance(first[0], str | os.PathLike):
        return [], chain(first, items)
    paths = [*first, *items]
    if not all(isinstance(own, str | os.PathLike) for own in paths):
        raise InvalidError("give either paths or records")
    return [Path(own) for own in paths], iter(())


def named(row: Any, keys: tuple[str, ...]) -> Any:
    """Give a tuple's items under `keys`, and any other `row` as it is."""
    if not isinstance(row, tuple | list):
        return row
    if len(row) > len(keys):
        raise InvalidError(f"{row!r:.60} has more than {', '.join(keys)}")
    return dict(zip(keys, row, strict=False))


def batches(data: Any) -> Iterator[list[bytes]]:
    """Give the lines of `data` in lists that each fit a request."""
    batch: list[bytes] = []
    size = 0
    for record in records(data):
        batch.append(line(record))
        size += len(batch[-1])
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
