"""A store, whether its engine runs in this process or behind an address."""

import atexit
import json
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from relflow import _engines, _native
from relflow._calls import Direct
from relflow._changes import Changes, DirectChanges, ServerChanges
from relflow._errors import InvalidError, RejectedWarning, error
from relflow._http import Server
from relflow._records import batches, line, named, paths_or_records, records
from relflow._rows import Rows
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
)
from relflow._writes import add_writes

if TYPE_CHECKING:
    from typing_extensions import Self

Day = str | date | None
Texts = str | Sequence[str] | None
Pair = tuple[str, str]

# The most bytes that a server takes in one request.
_UPLOAD_LIMIT = 64 << 20


_LABEL_KEYS = ("a", "b", "relation", "from", "until")


def _summed(parts: Sequence[Ingested]) -> Ingested:
    return Ingested(
        sum(part.stored for part in parts),
        [record for part in parts for record in part.rejected],
        sum(part.replaced for part in parts),
        list(dict.fromkeys(note for part in parts for note in part.notes)),
    )


def _listed(texts: Texts) -> list[str]:
    if texts is None:
        return []
    return [texts] if isinstance(texts, str) else list(texts)


def _pairs(a: str | Iterable[Pair], b: str | None) -> list[Pair]:
    rows = [(a, b)] if isinstance(a, str) else records(a)
    pairs = [named(own, ("a", "b")) for own in rows]
    if not all(
        isinstance(own, Mapping) and own.get("a") and own.get("b") for own in pairs
    ):
        raise InvalidError(
            "give two names, a list of pairs, or a frame with `a` and `b`"
        )
    return [(own["a"], own["b"]) for own in pairs]


class Store:
    """Documents, lessons and answers. Make one with `relflow.open` or `relflow.connect`.

    Every answer includes this object's writes, and what has been learned from them.
    """

    def __init__(self, backend: Direct | Server) -> None:
        """Make every call through `backend`."""
        self._backend = backend
        self._engine = backend.engine if isinstance(backend, Direct) else None
        self._is_closed = False
        self._epoch = 0
        self._may_need_refit = self._engine is not None

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Callable[..., Any]:
            """Stand for the methods that `add_writes` makes."""

    def __enter__(self) -> "Self":
        """Give the store, which is closed at the end of the block."""
        return self

    def __exit__(self, *_: object) -> None:
        """Close the store."""
        self.close()

    def close(self) -> None:
        """Save, and let other processes write. Nothing is lost without this."""
        if self._engine and not self._is_closed:
            self._is_closed = True
            atexit.unregister(self.close)
            _engines.release(self._engine)

    def _call(
        self,
        method: str,
        route: str,
        parameters: Mapping[str, Any],
        body: bytes | None = None,
    ) -> Any:
        answer = self._backend.call(method, route, parameters, body)
        try:
            return json.loads(answer)
        except ValueError as cause:
            message = "the server does not answer as relflow does"
            raise error("unreachable", "unreachable", message) from cause

    def _write(
        self,
        route: str,
        parameters: Mapping[str, Any],
        body: bytes | None = None,
        method: str = "POST",
    ) -> Any:
        self._may_need_refit = True
        reply = self._call(method, route, parameters, body)
        if isinstance(reply, dict):
            self._epoch = max(self._epoch, reply.get("epoch", 0))
        return reply

    def _learn(self) -> None:
        if self._may_need_refit:
            self._epoch = self._call("POST", "refit", {"if_due": True})["epoch"]
            self._may_need_refit = False

    def _rows(
        self,
        row: type,
        route: str,
        parameters: Mapping[str, Any],
        body: bytes | None = None,
    ) -> Rows[Any]:
        self._learn()
        answer = self._call(
            "POST" if body else "GET", route, {**parameters, "epoch": self._epoch}, body
        )
        return Rows(answer["rows"], row.__annotations__)

    def ingest(
        self,
        data: Any,
        *,
        discover: bool | None = None,
        fields: Mapping[str, str] | None = None,
        dates: Literal["day-first", "month-first"] | None = None,
        ids: Literal["shared", "per-file"] | None = None,
    ) -> Ingested:
        """Store documents: a path, paths, a dict, dicts, or a pandas or Polars frame.

        `fields` names other columns, as in `{"text": "body"}`. Names are discovered if `discover`
        says so, or if it is left out and nothing is watched. A record that cannot be read costs
        no other, and raises a `RejectedWarning`. If the ids only number the rows, and documents
        from elsewhere have them, `ids` must say whether these are edits or other documents.
        """
        if discover or (
            discover is None
            and not self._call("GET", "status", {"epoch": self._epoch})["watched"]
        ):
            self._write("watchlist", {}, b'{"discover": true}')
        renamed = list((fields or {}).items())
        paths, rest = paths_or_records(data)
        parts = [self._ingest_path(own, renamed, dates, ids) for own in paths]
        rows = 0
        for batch in batches(rest):
            parts.append(
                self._upload(
                    "records.jsonl", b"".join(batch), renamed, dates, ids, rows
                )
            )
            rows += len(batch)
        whole = _summed(parts)
        for note in whole.notes:
            warnings.warn(note, stacklevel=2)
        if rejected := whole.rejected:
            first = f"{rejected[0].place}, line {rejected[0].line}: {rejected[0].cause}"
            warnings.warn(
                f"{len(rejected)} rejected; the first is {first}",
                RejectedWarning,
                stacklevel=2,
            )
        return whole

    def _ingest_path(
        self, path: Path, fields: list[Pair], dates: str | None, ids: str | None
    ) -> Ingested:
        if self._engine:
            self._may_need_refit = True
            stored, replaced, epoch, rejected, notes = self._engine.ingest(
                path, fields, dates, ids
            )
            self._epoch = max(self._epoch, epoch)
            return Ingested(
                stored, [Rejected(*own) for own in rejected], replaced, notes
            )
        parts = []
        for file in _native.files_in(path):
            if file.stat().st_size > _UPLOAD_LIMIT:
                raise error(
                    "invalid",
                    "body_too_large",
                    f"{file}: a server takes at most 64 MiB at once; pack it, or give its rows",
                )
            parts.append(self._upload(file.name, file.read_bytes(), fields, dates, ids))
        return _summed(parts)

    def _upload(
        self,
        name: str,
        body: bytes,
        fields: list[Pair],
        dates: str | None,
        ids: str | None,
        before: int = 0,
    ) -> Ingested:
        renamed = [f"{field}={column}" for field, column in fields]
        receipt = self._write(
            "files", {"name": name, "field": renamed, "dates": dates, "ids": ids}, body
        )
        rejected = [
            Rejected(name, before + own["line"], own["cause"])
            for own in receipt["rejected"]
        ]
        return Ingested(
            receipt["changed"], rejected, receipt["replaced"], receipt.get("notes", [])
        )

    def watch(
        self,
        *names: str | Sequence[str],
        aliases: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        """Watch these names, and those that `aliases` gives other spellings of."""
        listed: dict[str, Sequence[str]] = {
            **{name: () for own in names for name in _listed(own)},
            **(aliases or {}),
        }
        entities = [
            {"name": name, "aliases": _listed(others)}
            for name, others in listed.items()
        ]
        self._write("watchlist", {}, json.dumps({"entities": entities}).encode())

    def label(
        self,
        a: Any = None,
        b: str | None = None,
        relation: str | None = None,
        *,
        starters: Texts = None,
        phrases: Mapping[str, str] | None = None,
        add: bool = False,
    ) -> None:
        """Teach: `label(a, b, relation)`, or many as triples, dicts, a frame or a file.

        `starters` switches on relations that need no labels, such as "business". `phrases` maps
        wordings such as "X bought Y" to relations. With `add`, the pairs keep their other relations.
        """
        if b is not None or relation is not None:
            a = [(a, b, relation)]
        if isinstance(a, str | os.PathLike):
            a = json.loads(_native.labels_in(Path(a)))
        if a is not None:
            labels = (named(own, _LABEL_KEYS) for own in records(a))
            self._write("labels", {"add": add}, b"".join(map(line, labels)))
        if starters:
            self._write("starters", {"name": _listed(starters)})
        for phrase, stated in (phrases or {}).items():
            self._write("phrases", {"phrase": phrase, "relation": stated})

    def names(
        self, text: str | None = None, *, type: str | None = None, top: int = 1000
    ) -> Rows[Name]:
        """List the names that have `text` in a spelling, the most mentioned first."""
        return self._rows(Name, "names", {"text": text, "type": type, "top": top})

    def facts(
        self,
        *,
        relation: Texts = None,
        name: Texts = None,
        status: Texts = None,
        min_confidence: float | None = None,
        verdict: Literal["confirmed", "rejected"] | None = None,
        since: Day = None,
        at: Day = None,
        on: Day = None,
        role: Texts = None,
        min_amount: float | None = None,
        min_stake: float | None = None,
        via: str | None = None,
        sort: str | None = None,
        sentences: int | None = None,
        top: int | None = None,
    ) -> Rows[Fact]:
        """List the facts: as told until `at`, changed `since`, or holding `on` a day."""
        filters = {
            "relation": relation,
            "name": name,
            "status": status,
            "min_confidence": min_confidence,
            "verdict": verdict,
            "on": on,
            "role": role,
            "min_amount": min_amount,
            "min_stake": min_stake,
            "via": via,
            "sort": sort,
        }
        return self._rows(
            Fact,
            "facts",
            {**filters, "since": since, "at": at, "sentences": sentences, "top": top},
        )

    def path(
        self,
        a: str,
        b: str,
        *,
        relation: Texts = None,
        at: Day = None,
        on: Day = None,
        top: int = 5,
    ) -> Rows[Chain]:
        """List the chains of facts that connect `a` and `b`, the shortest first."""
        filters = {"relation": relation, "at": at, "on": on}
        return self._rows(Chain, "path", {"a": a, "b": b, **filters, "top": top})

    def search(
        self,
        words: str,
        *,
        name: Texts = None,
        source: str | None = None,
        since: Day = None,
        until: Day = None,
        top: int = 10,
    ) -> Rows[FoundSentence]:
        """List the sentences that have all `words`. A phrase goes in double quotes."""
        filters = {"name": name, "source": source, "since": since, "until": until}
        return self._rows(
            FoundSentence, "search", {"words": words, **filters, "top": top}
        )

    def documents(
        self,
        *,
        name: Texts = None,
        source: str | None = None,
        since: Day = None,
        until: Day = None,
        top: int | None = None,
    ) -> Rows[ListedDocument]:
        """List the current documents, the latest first."""
        filters = {"name": name, "source": source, "since": since, "until": until}
        return self._rows(ListedDocument, "documents", {**filters, "top": top})

    def document(self, id: str) -> dict[str, Any]:
        """Give one document with its `text`, its `mentions` and its `facts`."""
        self._learn()
        asked = {"id": id, "epoch": self._epoch}
        answer: dict[str, Any] = self._call("GET", "documents/show", asked)
        return answer

    def like(
        self,
        a: str | Iterable[Pair],
        b: str | None = None,
        *,
        since: Day = None,
        at: Day = None,
        top: int = 10,
    ) -> Rows[Neighbour]:
        """List the pairs that relate as `a : b` does, or as several example pairs do."""
        examples = _pairs(a, b)
        names = {"a": [own for own, _ in examples], "b": [own for _, own in examples]}
        return self._rows(
            Neighbour, "like", {**names, "since": since, "at": at, "top": top}
        )

    def classify(
        self,
        a: str | Iterable[Pair],
        b: str | None = None,
        *,
        since: Day = None,
        at: Day = None,
    ) -> Rows[Classification]:
        """Give the relation of one pair or of several, a row for each."""
        body = b"".join(
            line({"a": first, "b": second}) for first, second in _pairs(a, b)
        )
        if not body:
            return Rows([], Classification.__annotations__)
        return self._rows(Classification, "classify", {"since": since, "at": at}, body)

    def drift(
        self,
        a: str | None = None,
        b: str | None = None,
        *,
        name: Texts = None,
        kind: Texts = None,
        direction: Literal["worse", "better"] | None = None,
        since: Day = None,
        until: Day = None,
        top: int | None = None,
    ) -> Rows[Finding]:
        """List whose relation changed and when, the strongest first."""
        filters = {
            "name": name,
            "kind": kind,
            "direction": direction,
            "since": since,
            "until": until,
        }
        found = self._rows(Finding, "drift", {"a": a, "b": b, **filters, "top": top})
        # A pair with too few sentences gets a row that is no finding.
        found[:] = [row for row in found if "id" in row]
        return found

    def changes(
        self, *, after: int | None = None, timeout: float | None = None
    ) -> Changes:
        """Iterate over findings and changes of facts from now on, or `after` a position.

        It ends once nothing has come for `timeout` seconds, and without one never.
        """
        self._learn()
        if isinstance(self._backend, Direct):
            return DirectChanges(self._backend.engine, after, timeout)
        return ServerChanges(self._backend, after, timeout)

    def relations(self, *, suggest: bool = False) -> list[dict[str, Any]]:
        """List the taught relations, or with `suggest` those that nobody has taught."""
        return self._plain_rows("relations", suggest=suggest)

    def corrections(self) -> list[dict[str, Any]]:
        """List the corrections of names that are in force, the oldest first."""
        return self._plain_rows("names/corrections")

    def _plain_rows(self, route: str, **asked: object) -> list[dict[str, Any]]:
        self._learn()
        return list(self._call("GET", route, {**asked, "epoch": self._epoch})["rows"])

    def digest(
        self,
        *,
        since: Day = None,
        until: Day = None,
        name: Texts = None,
        html: bool = False,
    ) -> str:
        """Write a briefing on what changed in a period, in Markdown or as a page."""
        self._learn()
        wanted = {"since": since, "until": until, "name": name, "html": html}
        parameters = {**wanted, "epoch": self._epoch}
        return self._backend.call("GET", "digest", parameters).decode()

    def status(self) -> dict[str, Any]:
        """Give the store's sizes and state."""
        answer: dict[str, Any] = self._call("GET", "status", {"epoch": self._epoch})
        return answer


add_writes(Store)


def open(
    path: str | os.PathLike[str] = ".relflow",
    *,
    workers: int | None = None,
    settings: Mapping[str, object] | None = None,
) -> Store:
    """Open the store in a folder, or make it. If an engine runs on it already, use that one."""
    folder = Path(path)
    texts = [
        (name, value if isinstance(value, str) else json.dumps(value))
        for name, value in (settings or {}).items()
    ]
    if workers is not None and workers < 1:
        raise InvalidError("`workers` must be at least 1")
    if engine := _engines.hold(folder, workers, texts):
        store = Store(Direct(engine))
        atexit.register(store.close)
        return store
    found = _native.find(folder)
    if not found:
        raise error("stopped", "stopped", f"the engine on {folder} has just stopped")
    address, token = found
    return Store(Server(f"http://{address}", token))


def connect(url: str, *, token: str | None = None) -> Store:
    """Use the server at `url`, with `token` or else that in RELFLOW_TOKEN."""
    store = Store(Server(url, token or os.environ.get("RELFLOW_TOKEN")))
    store.status()
    return store
