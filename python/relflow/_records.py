"""Dicts and frames as JSON Lines, a batch at a time."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import Any

from relflow._errors import InvalidError

# About so many bytes are sent at once, and so many rows of a frame are converted.
_BATCH_BYTES = 4 << 20
_BATCH_ROWS = 10_000


def records(data: Any) -> Iterator[Any]:
    """Give the rows of a pandas or Polars frame, one dict, or the items of anything else."""
    if isinstance(data, Mapping):
        yield data
    elif hasattr(data, "iter_rows"):
        yield from data.iter_rows(named=True)
    elif hasattr(data, "iloc") and hasattr(data, "columns"):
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
    """Give what JSON can hold of a value that it has no type for."""
    if isinstance(value, date):
        return value.isoformat()
    return value.tolist() if hasattr(value, "tolist") else str(value)


def line(record: Any) -> bytes:
    """Write one record. NaN, which frames have for a missing value, is left out."""
    if not isinstance(record, Mapping):
        raise InvalidError(
            f"a record must be a dict such as {{'text': ...}}, not {record!r:.60}"
        )
    present = {
        str(key): value
        for key, value in record.items()
        if not (isinstance(value, float) and not math.isfinite(value))
    }
    return json.dumps(present, default=_plain).encode() + b"\n"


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
