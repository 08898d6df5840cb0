"""A live, dated table of facts from news, with evidence.

>>> store = relflow.open("news")
>>> store.ingest("news.jsonl", discover=True)
>>> store.label(starters="business")
>>> store.facts(relation="acquirer").to_pandas()
"""

from relflow._changes import Changes
from relflow._errors import (
    BusyError,
    Error,
    InvalidError,
    NotFoundError,
    RejectedWarning,
    StorageError,
    UnauthorizedError,
    UnreachableError,
)
from relflow._native import VERSION as __version__
from relflow._rows import Rows
from relflow._store import Store, connect, open
from relflow._types import (
    Chain,
    Classification,
    Fact,
    Finding,
    FoundSentence,
    Ingested,
    ListedDocument,
    Name,
    Neighbour,
    Rejected,
    Sentence,
)

__all__ = [
    "BusyError",
    "Chain",
    "Changes",
    "Classification",
    "Error",
    "Fact",
    "Finding",
    "FoundSentence",
    "Ingested",
    "InvalidError",
    "ListedDocument",
    "Name",
    "Neighbour",
    "NotFoundError",
    "Rejected",
    "RejectedWarning",
    "Rows",
    "Sentence",
    "StorageError",
    "Store",
    "UnauthorizedError",
    "UnreachableError",
    "__version__",
    "connect",
    "open",
]
