"""Labelled sentences as the engine sees them: with its own tokens, mentions and mistakes."""

import gzip
import hashlib
import itertools
import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import corpus
from network import SCORES, STANCES, STARTERS, VALUES

HERE = Path(__file__).resolve().parent
SYMMETRIC = {
    "merged_with",
    "rival",
    "partner",
    "spouse",
    "sibling",
    "ally",
    "met",
    "borders",
}
TYPES = {"p": "person", "o": "organisation", "l": "place", "n": "other", "x": "other"}
# The stances that each status of a labelled set may stand for.
STATUSES = {"asserted": ["holds"], "planned": ["rumoured", "offered", "agreed"]}
# The role of a pronoun, a description or a title, as input.rs numbers it.
ANAPHOR = 7
# Words that two spellings of one name need not share.
IDLE_WORDS = {"the", "s", "inc", "corp", "co", "ltd", "plc", "llc"}

Row = dict[str, Any]
Pair = tuple[int, int]


@dataclass
class Target:
    """What is known of an ordered pair."""

    # For each of SCORES: 1, 0, or None where nobody has said.
    scores: dict[str, int | None]
    # The stances that each of its relations may have.
    stances: dict[str, list[str]] = field(default_factory=dict)
    # The first and the last position of each value; (0, 0) if it has none.
    values: dict[str, Pair] = field(default_factory=dict)
    # Relations of which it has at least one.
    either: list[str] = field(default_factory=list)


@dataclass
class Example:
    """A sentence, with a target for each ordered pair of its things."""

    text: str
    positions: list[Row]
    # The full name of each thing that the engine has put in a pair.
    names: dict[int, str]
    targets: dict[Pair, Target] = field(default_factory=dict)

    def mentions(self) -> dict[int, list[int]]:
        """The positions of each thing."""
        places: dict[int, list[int]] = {}
        for place, position in enumerate(self.positions):
            if position["thing"] is not None:
                places.setdefault(position["thing"], []).append(place)
        return places

    def written(self, place: int) -> str:
        """The text at a position."""
        span = self.positions[place]["span"]
        return self.text.encode()[span["start"] : span["end"]].decode()

    def key(self) -> str:
        """Identifies the sentence without quoting it."""
        return hashlib.sha256(self.text.encode()).hexdigest()[:12]

    def label_all(self, known: list[str]) -> None:
        """Says that no pair has any of the `known` scores, and nothing of the others."""
        for pair in itertools.permutations(self.mentions(), 2):
            self.targets[pair] = Target(
                {name: 0 if name in known else None for name in SCORES}
            )

    def forget(self, thing: int) -> None:
        """Takes back all that is said of the pairs of `thing`."""
        for pair in self.targets:
            if thing in pair:
                self.targets[pair] = Target(dict.fromkeys(SCORES))

    def anaphors(self) -> set[int]:
        """The things that it mentions, but not by name."""
        return {
            thing
            for thing, places in self.mentions().items()
            if all(self.positions[place]["role"] == ANAPHOR for place in places)
        }

    def state(self, pair: Pair, relation: str, stances: list[str]) -> None:
        """Says that `pair` has `relation`, with what follows from that."""
        if relation == "chief_executive":
            self.state(pair, "works_for", stances)
        for order in orders(pair, relation):
            self.targets[order].scores[relation] = 1
            if stances and relation in STARTERS:
                self.targets[order].stances[relation] = stances

    def leave_open(self, pair: Pair, relation: str) -> None:
        """Takes back that `pair` lacks `relation`."""
        if relation == "chief_executive":
            self.leave_open(pair, "works_for")
        for order in orders(pair, relation):
            self.targets[order].scores[relation] = (
                self.targets[order].scores[relation] or None
            )

    def note_value(self, pair: Pair, relation: str, name: str, written: str) -> None:
        """Says that the fact has this value, if the sentence has it."""
        text, wanted = self.text.encode(), written.encode()
        spans = [position["span"] for position in self.positions]
        runs = [
            [
                n
                for n, span in enumerate(spans)
                if span["start"] < at.end() and at.start() < span["end"]
            ]
            for at in re.finditer(re.escape(wanted), text)
        ]
        near = self.mentions()[pair[0]][0]
        if run := min(
            filter(None, runs), key=lambda run: abs(run[0] - near), default=None
        ):
            for order in orders(pair, relation):
                self.targets[order].values[name] = (run[0], run[-1])


def orders(pair: Pair, relation: str) -> list[Pair]:
    """The orders of `pair` in which `relation` holds."""
    return [pair, (pair[1], pair[0])] if relation in SYMMETRIC else [pair]


def prepare(program: Path, documents: list[Row]) -> list[list[Example]]:
    """The sentences with a pair in each document, as yet without targets."""
    given = "".join(json.dumps(document) + "\n" for document in documents).encode()
    answer = subprocess.run(
        [program], input=given, stdout=subprocess.PIPE, check=True
    ).stdout
    return [
        [
            Example(sentence["text"], window["positions"], dict(sentence["names"]))
            for sentence in json.loads(line)
            for window in sentence["windows"][:1]
        ]
        for line in answer.splitlines()
    ]


def written(program: Path, files: list[Path], by_finder: bool) -> list[list[Example]]:
    """The sentences of each passage or article in `files`, with the finder's names or the marked."""
    passages = [passage for path in files for passage in corpus.read(path, [])]
    texts = [
        list(same) for _, same in itertools.groupby(passages, lambda x: id(x.types))
    ]
    documents = [
        {
            "text": "\n\n".join(passage.text for passage in text),
            "names": None
            if by_finder
            else [x for one in text for x in marked_names(one)],
        }
        for text in texts
    ]
    labelled: list[list[Example]] = []
    for text, sentences in zip(texts, prepare(program, documents), strict=True):
        labelled.append([])
        for sentence in sentences:
            if passage := next((x for x in text if sentence.text in x.text), None):
                label_marked(sentence, passage)
                labelled[-1].append(sentence)
    return labelled


def marked_names(passage: corpus.Passage) -> list[tuple[str, str]]:
    """Its names with their types, without pronouns and descriptions."""
    spellings = [
        (passage.text[m.start : m.end], passage.types[m.thing])
        for m in passage.mentions
        if m.kind != "t"
    ]
    is_description = re.compile(
        r"(he|she|him|his|her|its?|they|their|we|our|I|the .*[a-z]{3})", re.IGNORECASE
    )
    return [
        (spelling, TYPES[kind])
        for spelling, kind in spellings
        if not spelling.islower() and not is_description.fullmatch(spelling)
    ]


def label_marked(sentence: Example, passage: corpus.Passage) -> None:
    """Gives `sentence` the facts of the marked `passage` that it is part of."""
    offset = passage.text.index(sentence.text)
    inside = [m for m in passage.mentions if 0 <= m.start - offset < len(sentence.text)]
    outside = {mention.thing for mention in passage.mentions if mention not in inside}
    # The engine's things that are each marked thing, and those that are only a part of its name.
    whole: dict[int, set[int]] = defaultdict(set)
    partly: dict[int, set[int]] = defaultdict(set)
    for thing, places in sentence.mentions().items():
        for place, mention in itertools.product(places, inside):
            before = sentence.text.encode()[
                : sentence.positions[place]["span"]["start"]
            ]
            start = offset + len(before.decode())
            end = start + len(sentence.written(place))
            shared = min(end, mention.end) - max(start, mention.start)
            if shared > 0:
                is_whole = 2 * shared >= max(end - start, mention.end - mention.start)
                is_whole |= sentence.positions[place]["role"] == ANAPHOR
                (whole if is_whole else partly)[mention.thing].add(thing)

    sentence.label_all([name for name in SCORES if name != "recalled"])
    for fact in passage.facts:
        # Another sentence that has both names may be the one that states it.
        is_stated = "implied" not in fact.marks and not {fact.a, fact.b} <= outside
        sides = [whole[thing] | partly[thing] for thing in (fact.a, fact.b)]
        for pair in sentence.targets.keys() & itertools.product(sides[0], sides[1]):
            if is_stated and pair[0] in whole[fact.a] and pair[1] in whole[fact.b]:
                state_marked(sentence, pair, fact)
            else:
                sentence.leave_open(pair, fact.relation)
    # The writer gave no facts to an anaphor that has no mark.
    for thing in sentence.anaphors().difference(*whole.values()):
        sentence.forget(thing)


def state_marked(sentence: Example, pair: Pair, fact: corpus.Fact) -> None:
    """Says all that `fact` does of `pair`."""
    sentence.state(pair, fact.relation, [fact.stance])
    if fact.relation not in STARTERS:
        return
    for order in orders(pair, fact.relation):
        target = sentence.targets[order]
        target.scores["recalled"] = int("recalled" in fact.marks)
        target.values = dict.fromkeys(VALUES, (0, 0)) | target.values
    for name, value in fact.values.items():
        sentence.note_value(pair, fact.relation, name, value)


def rows(path: Path) -> Iterator[Row]:
    """The lines of a JSONL file, which may be gzipped."""
    data = (
        gzip.decompress(path.read_bytes())
        if path.suffix == ".gz"
        else path.read_bytes()
    )
    return map(json.loads, data.splitlines())


def numbered(paths: list[Path]) -> Iterator[tuple[str, Row]]:
    """Each row of these files, after the name of its file and its line there."""
    for path in paths:
        yield from (
            (f"{path.name}:{line}", row) for line, row in enumerate(rows(path), 1)
        )


def labelled(program: Path, folder: Path) -> list[list[Example]]:
    """The sentences of each document of a labelled set."""
    documents = list(rows(folder / "documents.jsonl.gz"))
    gold = {row["id"]: row for row in rows(folder / "gold.jsonl.gz")}
    prepared = prepare(program, documents)
    for document, sentences in zip(documents, prepared, strict=True):
        label_named(sentences, gold[document["id"]])
    return prepared


def chosen(program: Path, sources: list[Path]) -> list[list[Example]]:
    """The sentences of `sources` that chosen/ has the facts of, each on its own."""
    files = sorted((HERE / "chosen").glob("*.jsonl"))
    gold = {row["sentence"]: row for path in files for row in rows(path)}
    wanted = {row["document"] for row in gold.values()}
    documents = [row for place, row in numbered(sources) if place in wanted]
    found = {
        one.key(): one for sentences in prepare(program, documents) for one in sentences
    }
    keys = sorted(gold.keys() & found.keys())
    for key in keys:
        sentence = found[key]
        label_named([sentence], gold[key])
        # Whoever labelled it saw no other sentence, and so not what its anaphors stand for.
        stated = (
            pair for pair, x in sentence.targets.items() if 1 in x.scores.values()
        )
        for thing in sentence.anaphors().difference(*stated):
            sentence.forget(thing)
    return [[found[key]] for key in keys]


def label_named(sentences: list[Example], gold: Row) -> None:
    """Gives the `sentences` of one document its facts, whose things are given by their spellings."""
    for sentence in sentences:
        sentence.label_all([] if "pair" in gold else gold.get("relations", STARTERS))
        for pair in pairs_named(sentence, *gold["pair"]) if "pair" in gold else []:
            for order in (pair, (pair[1], pair[0])):
                sentence.targets[order].scores |= dict.fromkeys(gold["relations"], 0)
    for fact in gold["facts"]:
        found = [(one, pairs_named(one, fact["a"], fact["b"])) for one in sentences]
        is_placed = sum(bool(pairs) for _, pairs in found) == 1
        relations = fact["relation"].split("|")
        status = fact.get("status")
        stances = STATUSES.get(status, [status] if status in STANCES else [])
        for sentence, pairs in found:
            for pair, relation in itertools.product(pairs, relations):
                if is_placed and len(relations) == 1 and not fact.get("optional"):
                    sentence.state(pair, relation, stances)
                    for name in sorted({"amount", "role"} & fact.keys()):
                        sentence.note_value(pair, relation, name, fact[name])
                else:
                    sentence.leave_open(pair, relation)
                    if is_placed and not fact.get("optional"):
                        sentence.targets[pair].either = relations


def pairs_named(sentence: Example, a: list[str], b: list[str]) -> list[Pair]:
    """The pairs of `sentence` whose things have one of the spellings `a` and one of `b`."""
    spellings = {
        thing: [sentence.names.get(thing, ""), *map(sentence.written, places)]
        for thing, places in sentence.mentions().items()
    }

    def things(wanted: list[str]) -> list[int]:
        likeness = {
            thing: max(itertools.starmap(overlap, itertools.product(known, wanted)))
            for thing, known in spellings.items()
        }
        least = max(0.5, *likeness.values())
        return [thing for thing, value in likeness.items() if value >= least]

    return [
        pair
        for pair in itertools.product(things(a), things(b))
        if pair in sentence.targets
    ]


def overlap(one: str, other: str) -> float:
    """The share of the longer spelling's words that the shorter has, if it has no others."""
    both = [
        set(re.findall(r"\w+", x.lower().replace(".", ""))) - IDLE_WORDS
        for x in (one, other)
    ]
    shorter, longer = sorted(both, key=len)
    return len(shorter) / len(longer) if shorter and shorter <= longer else 0.0
