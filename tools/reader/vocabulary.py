"""Writes the reader's word pieces, with their embeddings and clusters, from the pretrained model."""

import struct
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
WEIGHTS = Path(__file__).resolve().parents[2] / "crates" / "reading" / "weights"

# These come first, in the order that vocabulary.rs expects.
SPECIAL = ["[UNK]", "[CLS]", "[SEP]"]
SIGNS = "€£¥–—…•®™"
CLUSTERS = 4000
ROUNDS = 12


def pretrained() -> dict[str, Tensor]:
    """The weights of the pretrained model."""
    return dict(
        load_file(hf_hub_download(MODEL, "model.safetensors", revision=REVISION))
    )


def vocabulary() -> tuple[list[str], Tensor]:
    """The pieces that English text needs, and their embeddings."""
    listed = Path(hf_hub_download(MODEL, "vocab.txt", revision=REVISION))
    numbers = {
        piece: n
        for n, piece in enumerate(listed.read_text(encoding="utf-8").split("\n"))
    }
    pieces = SPECIAL + [
        piece
        for piece in numbers
        if piece
        and (piece.isascii() or piece in SIGNS)
        and not (piece[0] == "[" and piece != "[")
    ]
    embeddings = pretrained()["embeddings.word_embeddings.weight"]
    return pieces, embeddings[[numbers[piece] for piece in pieces]]


def clusters(embeddings: Tensor) -> Tensor:
    """The cluster of each embedding, by spherical k-means."""
    points = torch.nn.functional.normalize(embeddings - embeddings.mean(0))
    order = torch.randperm(len(points), generator=torch.Generator().manual_seed(1))
    centres = points[order[:CLUSTERS]]
    for _ in range(ROUNDS):
        nearest = (points @ centres.T).argmax(1)
        sums = torch.zeros_like(centres).index_add(0, nearest, points)
        centres = torch.nn.functional.normalize(sums)
    return nearest


def main() -> None:
    """Writes `vocabulary.txt` and `pieces.bin`."""
    pieces, embeddings = vocabulary()
    scales = embeddings.abs().amax(1) / 127
    multiples = (embeddings / scales[:, None]).round().to(torch.int8).numpy()
    rows = zip(clusters(embeddings).tolist(), scales.tolist(), multiples, strict=True)
    packed = (
        struct.pack("<Hf", cluster, scale) + row.tobytes()
        for cluster, scale, row in rows
    )
    (WEIGHTS / "pieces.bin").write_bytes(b"".join(packed))
    (WEIGHTS / "vocabulary.txt").write_text("\n".join(pieces) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
