"""Reads and checks the marked passages in corpus/. README.md describes their form."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

# Each relation with the types that its two names may have.
RELATIONS = {
    "acquirer": ("op", "ox"),
    "merged_with": ("o", "o"),
    "rival": ("o", "o"),
    "partner": ("o", "o"),
    "investor": ("opln", "o"),
    "subsidiary": ("ox", "op"),
    "chief_executive": ("p", "o"),
    "founder": ("po", "o"),
    "supplier": ("oln", "oln"),
    "sued": ("opln", "opln"),
    "based_in": ("o", "ln"),
    "spouse": ("p", "p"),
    "sibling": ("p", "p"),
    "parent": ("p", "p"),
    "born_in": ("p", "ln"),
    "died_in": ("p", "ln"),
    "lives_in": ("p", "ln"),
    "works_for": ("p", "o"),
    "educated_at": ("p", "o"),
    "member_of": ("p", "o"),
    "creator": ("po", "x"),
    "killed": ("p", "p"),
    "leader_of": ("p", "ln"),
    "ally": ("ln", "ln"),
    "attacked": ("oln", "oln"),
    "sanctioned": ("oln", "opln"),
    "accused": ("opln", "opln"),
    "met": ("opln", "opln"),
    "visited": ("p", "ln"),
    "located_in": ("lx", "ln"),
    "borders": ("ln", "ln"),
    "hostile": ("opln", "opln"),
    "friendly": ("opln", "opln"),
}
STANCES = {"rumoured", "offered", "agreed", "denied", "ended"}
MARKS = {"implied", "recalled"}
VALUES = {"when", "until", "amount", "stake", "role"}

# The line that starts an article, whose sentences share their things.
ARTICLE = "==="

MENTION = re.compile(r"\[(\d+)([polnxct]?) ([^\[\]]+)\]")
VALUE = re.compile(r'(\w+)="([^"]+)"')


@dataclass
class Mention:
    """A span of a passage's text, and the number of the thing that it stands for."""

    start: int
    end: int
    thing: int
    # The letter after its number, if any.
    kind: str


@dataclass
class Fact:
    """What a passage says of two of its things."""

    a: int
    relation: str
    b: int
    stance: str
    marks: set[str]
    values: dict[str, str]


@dataclass
class Passage:
    """A text without its marks, with the type of each of its things."""

    text: str = ""
    types: dict[int, str] = field(default_factory=dict)
    mentions: list[Mention] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)


def parse_passage(line: str, types: dict[int, str]) -> Passage:
    """The passage in a marked line, whose new things are added to `types`. Raises ValueError."""
    passage = Passage(types=types)
    done = 0
    for mark in MENTION.finditer(line):
        thing, kind, written = int(mark[1]), mark[2], mark[3]
        if thing not in types and kind in ("", "t"):
            raise ValueError(f"the first mention of {thing} has no type")
        types.setdefault(thing, "l" if kind == "c" else kind)
        passage.text += line[done : mark.start()]
        start = len(passage.text)
        passage.text += written
        passage.mentions.append(Mention(start, len(passage.text), thing, kind))
        done = mark.end()
    passage.text += line[done:]
    if "[" in passage.text or "]" in passage.text:
        raise ValueError("a bracket is no whole mention")
    return passage


def parse_fact(line: str, passage: Passage) -> Fact:
    """The fact in a line that follows `passage`. Raises ValueError with what is wrong."""
    values = dict(VALUE.findall(line))
    first, relation, second, *words = VALUE.sub("", line).split()[1:]
    a, b = int(first), int(second)
    if relation not in RELATIONS:
        raise ValueError(f"there is no relation {relation}")
    if a == b:
        raise ValueError("a fact needs two things")
    for thing, allowed in zip((a, b), RELATIONS[relation], strict=True):
        if passage.types.get(thing, "?") not in allowed:
            raise ValueError(f"{thing} must have one of the types {allowed}")
    for name, value in values.items():
        if name not in VALUES or value not in passage.text:
            raise ValueError(f"{name}={value!r} is no value in the passage")
    stances = [word for word in words if word not in MARKS]
    if len(stances) > 1 or not STANCES.issuperset(stances):
        raise ValueError(f"{' '.join(stances)} is not one stance")
    stance = stances[0] if stances else "holds"
    return Fact(a, relation, b, stance, MARKS.intersection(words), values)


def read(path: Path, faults: list[str]) -> Iterator[Passage]:
    """The passages in a file. Those of one article have the same `types`.

    A line that cannot be read is added to `faults`.
    """
    passage = Passage()
    article: dict[int, str] | None = None
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        try:
            if line.startswith(">"):
                passage.facts.append(parse_fact(line, passage))
            elif line.startswith(ARTICLE):
                article = {}
            elif line.strip() and not line.startswith("#"):
                if passage.text:
                    yield passage
                passage = Passage()
                passage = parse_passage(line, {} if article is None else article)
        except ValueError as fault:
            faults.append(f"{path}, line {number}: {fault}")
    if passage.text:
        yield passage


def main(paths: list[str]) -> int:
    """Prints what the files hold and what is wrong with them, and gives the exit status."""
    faults: list[str] = []
    passages = [passage for path in paths for passage in read(Path(path), faults)]
    facts = [fact for passage in passages for fact in passage.facts]
    texts = Counter(passage.text for passage in passages)
    faults += [f"repeated: {text}" for text, count in texts.items() if count > 1]
    without = sum(not passage.facts for passage in passages)
    print(f"{len(passages)} passages, {without} of them without a fact")
    for counts in (
        Counter(fact.relation for fact in facts),
        Counter(fact.stance for fact in facts),
        Counter(name for fact in facts for name in (*fact.marks, *fact.values)),
    ):
        print(", ".join(f"{name} {count}" for name, count in counts.most_common()))
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
