"""Has a large name model label sentences, for the built-in finder to learn from.

Writes two files into the output folder: `sentences.txt`, every distinct sentence of the
documents, and `labelled.jsonl`, the first of those with the names that the model found.
The order is seeded, so a run that is stopped early is a prefix of a full one.
"""

import argparse
import gzip
import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

MODEL = "dslim/distilbert-NER"
REVISION = "dfa2838a127384aabb82ed7719e16dab84c42a2a"
TYPES = {"PER": "person", "ORG": "organisation", "LOC": "place", "MISC": "other"}

# A chunk is sorted by length, so that its batches need little padding.
CHUNK = 2000
BATCH = 32

BOUNDARY = re.compile(r"(?<=[.!?])\s+(?=[A-Z\"“])|(?<=[.!?][\"”])\s+(?=[A-Z])")
ABBREVIATION = re.compile(
    r"\b(?:[A-Z]|Mrs?|Ms|Dr|St|Mt|Ft|Jr|Sr|Inc|Co|Corp|Ltd|Bros|"
    r"Gen|Col|Lt|Sgt|Capt|Gov|Sen|Rep|Rev|Prof|No|vs?)\.$"
)
TRAILING_SOURCES = re.compile(r"(?<=[.\"”])(?:[\s,]*\([^()]*\))+\W*$")
BUSINESS = re.compile(
    r"\b(?:compan(?:y|ies)|firm|acquir\w+|acquisition|merge\w*|takeover|subsidiary|"
    r"shares|stake|CEO|bankruptcy|Inc|Corp\w*|Ltd|manufacturer|retailer|"
    r"startup|investors?|profits?|brand)\b"
)
# How many times likelier a sentence on business is to come early. Users care most for
# that subject, and the corpora have little of it.
BUSINESS_WEIGHT = 6


@dataclass
class Name:
    """A name by its offsets in code points."""

    start: int
    end: int
    type: str


def documents(path: Path) -> Iterator[str]:
    """The `text` of each line of a JSONL file, which may be gzipped."""
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8") as file:
        for line in file:
            yield json.loads(line)["text"]


def split(document: str) -> Iterator[str]:
    """A document's sentences, without the bracketed sources that end a news item."""
    for paragraph in document.splitlines():
        pending = ""
        for piece in BOUNDARY.split(TRAILING_SOURCES.sub("", paragraph)):
            pending = " ".join(f"{pending} {piece}".split())
            if not ABBREVIATION.search(pending):
                yield pending
                pending = ""
        if pending:
            yield pending


def ordered_sentences(paths: list[Path]) -> list[str]:
    """Every distinct sentence of a usable length, in a seeded order."""
    every = (
        sentence
        for path in paths
        for document in documents(path)
        for sentence in split(document)
    )
    usable = dict.fromkeys(sentence for sentence in every if 25 <= len(sentence) <= 400)
    draw = random.Random(1)
    return sorted(
        usable,
        key=lambda sentence: (
            draw.random() / (BUSINESS_WEIGHT if BUSINESS.search(sentence) else 1)
        ),
    )


def names_of(
    words: list[int | None], offsets: list[tuple[int, int]], tags: list[str]
) -> list[Name]:
    """Joins tagged word pieces into names. A word has the tag of its first piece."""
    names: list[Name] = []
    inside = False
    previous = None
    for word, (start, end), tag in zip(words, offsets, tags, strict=True):
        if word is None:
            continue
        if word != previous:
            continues = (
                inside and tag.startswith("I-") and TYPES[tag[2:]] == names[-1].type
            )
            inside = tag != "O"
            if inside and not continues:
                names.append(Name(start, end, TYPES[tag[2:]]))
        if inside:
            names[-1].end = end
        previous = word
    return names


def label(tokeniser: Any, model: Any, batch: list[str]) -> Iterator[dict[str, Any]]:
    """One row of the output for each sentence."""
    encoded = tokeniser(batch, padding=True, truncation=True, return_tensors="pt")
    best = model(
        input_ids=encoded["input_ids"], attention_mask=encoded["attention_mask"]
    ).logits.argmax(-1)
    for sentence, pieces, row in zip(
        batch, encoded.encodings, best.tolist(), strict=True
    ):
        tags = [model.config.id2label[tag] for tag in row]
        names = names_of(pieces.word_ids, pieces.offsets, tags)
        yield {
            "text": sentence,
            "names": [[name.start, name.end, name.type] for name in names],
        }


def main() -> None:
    """Labels sentences until `--count` are done, flushing as it goes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "documents", type=Path, nargs="+", help="JSONL files with a `text` on each line"
    )
    parser.add_argument(
        "--output", type=Path, required=True, help="the folder to write to"
    )
    parser.add_argument(
        "--count", type=int, default=148_000, help="how many sentences to label"
    )
    arguments = parser.parse_args()

    sentences = ordered_sentences(arguments.documents)
    arguments.output.mkdir(parents=True, exist_ok=True)
    (arguments.output / "sentences.txt").write_text(
        "\n".join(sentences) + "\n", encoding="utf-8"
    )

    torch.set_num_threads(1)
    tokeniser = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
    model = (
        AutoModelForTokenClassification.from_pretrained(MODEL, revision=REVISION)
        .to(torch.bfloat16)
        .eval()
    )
    chosen = sentences[: arguments.count]
    with (
        torch.inference_mode(),
        open(arguments.output / "labelled.jsonl", "w", encoding="utf-8") as output,
    ):
        for first in range(0, len(chosen), CHUNK):
            chunk = sorted(
                chosen[first : first + CHUNK],
                key=lambda sentence: len(tokeniser.tokenize(sentence)),
            )
            for at in range(0, len(chunk), BATCH):
                rows = label(tokeniser, model, chunk[at : at + BATCH])
                output.writelines(json.dumps(row) + "\n" for row in rows)
                output.flush()


if __name__ == "__main__":
    main()
