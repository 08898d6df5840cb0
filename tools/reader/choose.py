"""Prints the real sentences that a network is least sure of, as lines of JSON, to be labelled."""

import json
import random
from pathlib import Path

import examples
from batches import UNKNOWN
from network import STARTERS
from train import parser_with_data, readings, restored, unlabelled_files
from vocabulary import vocabulary

# Shorter sentences teach little, and longer ones are lists.
LENGTHS = range(9, 70)
MOST_THINGS = 8


def main() -> None:
    """Draws documents from each file, and chooses the most doubtful share of their sentences."""
    parser = parser_with_data(__doc__)
    parser.add_argument("network", type=Path)
    parser.add_argument(
        "--sentences", type=int, nargs="+", help="how many to read of each file"
    )
    parser.add_argument("--share", type=float, default=0.4)
    arguments = parser.parse_args()
    network = restored(arguments.network)
    _, embeddings = vocabulary()
    files = (examples.HERE / "chosen").glob("*.jsonl")
    taken = {row["sentence"] for path in files for row in examples.rows(path)}
    draw = random.Random(1)

    for path, count in zip(
        unlabelled_files(arguments.data), arguments.sentences, strict=False
    ):
        documents = list(examples.numbered([path]))
        documents = draw.sample(documents, min(count, len(documents)))
        prepared = examples.prepare(arguments.prepare, [row for _, row in documents])
        pool = {
            one.key(): (place, one)
            for (place, _), sentences in zip(documents, prepared, strict=True)
            for one in sentences
            if len(one.positions) in LENGTHS and len(one.mentions()) <= MOST_THINGS
        }
        keys = sorted(pool.keys() - taken)[:count]
        for key in keys:
            pool[key][1].label_all(STARTERS)
        doubts: dict[str, float] = {}
        for batch, _, deep in readings(
            network, [pool[key][1] for key in keys], embeddings
        ):
            chances = deep.scores.sigmoid() * (batch.scores != UNKNOWN)
            greatest = (chances * (1 - chances)).amax((1, 2)).tolist()
            doubts |= {
                one.key(): doubt
                for one, doubt in zip(batch.examples, greatest, strict=True)
            }
        for key in sorted(keys, key=lambda key: -doubts[key])[
            : int(arguments.share * len(keys))
        ]:
            place, one = pool[key]
            print(json.dumps({"document": place, "sentence": key, "text": one.text}))


if __name__ == "__main__":
    main()
