"""The rows of answers. Times are ISO 8601 in UTC, and later releases may add keys."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypedDict


class Sentence(TypedDict):
    """A sentence as its document has it."""

    text: str
    time: str | None
    until: str | None
    document: str
    url: str | None
    source: str | None


class Amount(TypedDict):
    """A sum of money."""

    value: float
    currency: str | None
    text: str


# `from` is a keyword, so this cannot be a class.
Fact = TypedDict(
    "Fact",
    {
        "id": str,
        "a": str,
        "relation": str,
        "b": str,
        "confidence": float,
        "status": str,
        "status_confidence": float,
        "stage": str | None,
        "began": str | None,
        "ended": str | None,
        "amount": Amount | None,
        "stake": float | None,
        "role": str | None,
        "ended_by": dict[str, Any] | None,
        "from": str | None,
        "until": str | None,
        "documents": int,
        "verdict": str | None,
        "by_agent": bool,
        "history": list[dict[str, Any]],
        "sentences": list[Sentence],
    },
)


class Chain(TypedDict):
    """Facts that lead from one name to another."""

    confidence: float
    names: list[str]
    facts: list[Fact]


class FoundSentence(Sentence):
    """A sentence that a search has found. The best has the score 1."""

    score: float
    matched: list[str]


class ListedDocument(TypedDict):
    """A current document, with the start of its text."""

    id: str
    time: str | None
    title: str | None
    url: str | None
    source: str | None
    start: str


class Name(TypedDict):
    """A thing that the documents name."""

    name: str
    type: str
    mentions: int
    documents: int
    aliases: list[str]
    identifiers: list[str]
    joined: list[dict[str, str]]


class Neighbour(TypedDict):
    """A pair that relates as the examples do."""

    a: str
    b: str
    similarity: float
    labels: list[str]
    pattern: str | None
    sentence: Sentence | None


class Classification(TypedDict):
    """The relation of a pair, if one fits. `note` says why there is none."""

    a: str
    b: str
    relation: str | None
    confidence: float | None
    fits: bool | None
    closest: str | None
    sentence: Sentence | None
    note: str | None


class Finding(TypedDict):
    """A change in how two names relate."""

    id: str
    a: str
    b: str
    kind: str
    time: str
    score: float
    direction: str | None
    before: str | None
    after: str | None
    headline: Sentence | None
    verdict: str | None


class Rejected(NamedTuple):
    """A record that could not be read. Of dicts or a frame, `line` counts the rows from 1."""

    place: str
    line: int
    cause: str


@dataclass(frozen=True)
class Ingested:
    """The numbers of new versions and of the documents that they replaced, the rejected records,
    and remarks on what was read, such as a column that was left aside."""

    stored: int
    rejected: list[Rejected]
    replaced: int = 0
    notes: list[str] = field(default_factory=list)
