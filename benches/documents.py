"""Read the documents in a file with spaCy, for benches/documents.rs."""

import json
import sys
import time
from pathlib import Path

import spacy


def main() -> None:
    """Print how many documents the pipeline reads in a CPU second, once it is loaded."""
    records = map(
        json.loads, Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
    )
    texts = [
        "\n".join(filter(None, [own.get("title"), own.get("text")])) for own in records
    ]
    pipeline = spacy.load("en_core_web_sm")
    start = time.process_time()
    read = sum(1 for _ in pipeline.pipe(texts))
    print(read / (time.process_time() - start))


if __name__ == "__main__":
    main()
