"""Trains the reader's network. docs/reader.md gives the steps. Every draw is seeded."""

import argparse
import random
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import examples
import torch
from batches import UNKNOWN, Batch, batch_of, grouped, names_in, varied
from examples import Example
from network import NEVER, STARTERS, Network, Outputs
from shipped import shipped_weights
from torch import Tensor
from torch.nn.functional import (
    binary_cross_entropy_with_logits,
    cross_entropy,
    softplus,
)
from vocabulary import pretrained, vocabulary

ENCODER_RATE = 2e-4
HEAD_RATE = 1e-3
WARM_UP = 60
SHALLOW_WEIGHT = 0.3
STANCE_WEIGHT = 0.5
BOUND_WEIGHT = 0.05
# The inner units that each layer keeps, of 1,536.
PRUNED_WIDTH = 768
# How often a written passage is shown with its marked names, and not with the finder's.
MARKED = 0.3
# Sentences of up to this many positions are what users try first. The last steps repeat them.
SHORT = 14
# How often an epoch shows the sentences of a file that is stressed.
STRESS = 3
# One in this many sentences of each source is held out.
HELD_OUT = {
    "corpus": 40,
    "articles": 20,
    "wire": 4,
    "events": 4,
    "knowledgenet": 20,
    "core": 50,
    "chosen": 10,
}


@dataclass
class Step:
    """One step of training."""

    seed: int
    epochs: int
    # The share of the sentences that an epoch draws.
    share: float
    # The learning rate at its start and at its end, as shares of the peak.
    rates: tuple[float, float]
    # The share of the articles that an epoch draws besides.
    articles: float = 0.0


STEPS = {
    "first": Step(seed=1, epochs=1, share=1.0, rates=(1.0, 0.6)),
    "pruned": Step(seed=2, epochs=4, share=1.0, rates=(1.0, 0.0)),
    "last": Step(seed=3, epochs=1, share=0.6, rates=(0.35, 0.0)),
    "further": Step(seed=4, epochs=3, share=0.55, rates=(0.55, 0.0), articles=0.5),
    "added": Step(seed=5, epochs=1, share=0.22, rates=(0.35, 0.0)),
    "brief": Step(seed=6, epochs=1, share=0.05, rates=(0.2, 0.0)),
}


@dataclass
class Data:
    """The documents to learn from, each in one or two forms, and the held-out sentences."""

    training: dict[str, list[list[list[Example]]]]
    held_out: dict[str, list[Example]]
    # Sentences that an epoch draws besides, as often as they are listed.
    stressed: list[Example] = field(default_factory=list)

    @staticmethod
    def load(program: Path, folder: Path) -> "Data":
        """Reads corpus/, articles/, chosen/, and the sets in `folder`."""
        sources = {}
        for name in ("corpus", "articles"):
            files = sorted((examples.HERE / name).glob("*.txt"))
            both = (examples.written(program, files, x) for x in (True, False))
            sources[name] = [list(forms) for forms in zip(*both, strict=True)]
        for name in ("wire", "events", "knowledgenet", "core"):
            sources[name] = [
                [x] for x in examples.labelled(program, folder / "training" / name)
            ]
        sources["chosen"] = [
            [x] for x in examples.chosen(program, unlabelled_files(folder))
        ]

        data = Data({name: [] for name in sources}, {name: [] for name in sources})
        for name, documents in sources.items():
            for forms in documents:
                forms = [[one for one in form if is_informative(one)] for form in forms]
                if (
                    forms[0]
                    and zlib.crc32(forms[0][0].text.encode()) % HELD_OUT[name] == 0
                ):
                    data.held_out[name] += forms[0]
                elif any(forms):
                    data.training[name].append(forms)
        return data

    def epoch(self, draw: random.Random, plan: Step) -> list[list[Example]]:
        """The share of the sentences that `plan` asks for, varied, in batches in a random order."""

        def sentences_of(documents: list[list[list[Example]]]) -> list[Example]:
            drawn = (
                forms[-1] if draw.random() < MARKED else forms[0] for forms in documents
            )
            return [sentence for form in drawn for sentence in form]

        documents = [forms for own in self.training.values() for forms in own]
        names = names_in([sentence for forms in documents for sentence in forms[0]])
        drawn, articles = (
            sentences_of(documents),
            sentences_of(self.training["articles"]),
        )
        shown = draw.sample(drawn, int(plan.share * len(drawn)))
        shown += draw.sample(articles, int(plan.articles * len(articles)))
        shown += self.stressed
        if plan.share < 1:
            shown += [
                sentence for sentence in drawn if len(sentence.positions) <= SHORT
            ]
        sentences = [varied(sentence, names, draw) for sentence in shown]
        draw.shuffle(sentences)
        groups = list(grouped(sentences))
        draw.shuffle(groups)
        return groups


def unlabelled_files(folder: Path) -> list[Path]:
    """The real text that may be learned from."""
    return [
        folder / "training" / "wikinews.jsonl.gz",
        folder / "current-events" / "events.jsonl.gz",
        *sorted((folder / "wikipedia").glob("*.jsonl.gz")),
    ]


def is_informative(example: Example) -> bool:
    """Whether anything is known of any of its pairs."""
    return any(
        x is not None
        for target in example.targets.values()
        for x in target.scores.values()
    )


def loss_of(outputs: Outputs, batch: Batch) -> Tensor:
    """The negative log likelihood of the batch's targets."""
    is_known = batch.scores != UNKNOWN
    scores = binary_cross_entropy_with_logits(
        outputs.scores, batch.scores.clamp(min=0), is_known.float(), reduction="sum"
    )
    has_stance = batch.stances.any(-1)
    allowed = outputs.stances[has_stance].log_softmax(-1) + NEVER * (
        1 - batch.stances[has_stance]
    )
    has_bound = batch.bounds != UNKNOWN
    bounds = cross_entropy(
        outputs.bounds[has_bound], batch.bounds[has_bound], reduction="sum"
    )
    # The negative log of the chance that a pair has none of its alternatives.
    surprise = (softplus(outputs.scores) * batch.either).sum(-1)[batch.either.any(-1)]
    scores = scores - (-torch.expm1(-surprise.clamp(min=1e-6))).log().sum()
    return scores - STANCE_WEIGHT * allowed.logsumexp(-1).sum() + BOUND_WEIGHT * bounds


def readings(
    network: Network, sentences: list[Example], embeddings: Tensor
) -> Iterator[tuple[Batch, Outputs, Outputs]]:
    """Each batch of `sentences`, with what the two stages make of it."""
    network.eval()
    for group in grouped(sentences):
        batch = batch_of(group, embeddings)
        with torch.no_grad():
            shallow, deep = batch.read(network)
        yield batch, shallow, deep


def best_f1(network: Network, sentences: list[Example], embeddings: Tensor) -> float:
    """F1 on the starters at its best cut-off, over the pairs whose names were found."""
    scores, truths = [], []
    for batch, _, deep in readings(network, sentences, embeddings):
        targets = batch.scores[..., : len(STARTERS)]
        scores.append(deep.scores[..., : len(STARTERS)][targets != UNKNOWN])
        truths.append(targets[targets != UNKNOWN])
    right = torch.cat(truths)[torch.cat(scores).argsort(descending=True)].cumsum(0)
    return float((2 * right / (right[-1] + 1 + torch.arange(len(right)))).max())


def train(network: Network, data: Data, plan: Step) -> None:
    """Takes one step, and prints its progress."""
    draw = random.Random(plan.seed)
    _, embeddings = vocabulary()
    groups = [group for _ in range(plan.epochs) for group in data.epoch(draw, plan)]
    first_rate, last_rate = plan.rates
    by_rate: dict[float, list[Tensor]] = {ENCODER_RATE: [], HEAD_RATE: []}
    for name, weights in network.named_parameters():
        by_rate[
            HEAD_RATE if "head" in name or "roles" in name else ENCODER_RATE
        ].append(weights)
    optimiser = torch.optim.AdamW(
        [{"params": weights, "lr": rate} for rate, weights in by_rate.items()],
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser,
        lambda n: min(
            first_rate * (n + 1) / WARM_UP,
            first_rate + (last_rate - first_rate) * n / len(groups),
        ),
    )
    reported = {len(groups) // share for share in (8, 4, 2, 1)}
    started, seen = time.monotonic(), 0
    for step, group in enumerate(groups, 1):
        network.train()
        batch = batch_of(group, embeddings)
        shallow, deep = batch.read(network)
        loss = loss_of(deep, batch) + SHALLOW_WEIGHT * loss_of(shallow, batch)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for layer in network.layers():
            layer.note_importance()
        optimiser.step()
        schedule.step()
        seen += len(group)
        if step % 50 == 0:
            print(
                f"step {step} of {len(groups)}, {time.monotonic() - started:.0f} s",
                flush=True,
            )
        if step in reported:
            held_out = {
                name: x for name, x in data.held_out.items() if x and name != "core"
            }
            figures = (
                f"{name} {best_f1(network, x, embeddings):.3f}"
                for name, x in held_out.items()
            )
            print(f"after {seen} sentences, F1 on", ", ".join(figures), flush=True)


def restored(path: Path | None) -> Network:
    """The network that was saved at `path`, or else the shipped one."""
    weights = torch.load(path) if path else shipped_weights()
    network = Network(pretrained())
    for layer in network.layers():
        layer.prune(len(weights["deep.layers.0.widen.bias"]))
    network.load_state_dict(network.state_dict() | weights)
    return network


def parser_with_data(description: str | None) -> argparse.ArgumentParser:
    """A parser with the arguments that say where the data is."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "data", type=Path, help="the folder of the labelled and unlabelled sets"
    )
    parser.add_argument(
        "--prepare", type=Path, default=Path("target/release/examples/prepare")
    )
    return parser


def main() -> None:
    """Takes one step of training."""
    parser = parser_with_data(__doc__)
    parser.add_argument("step", choices=STEPS)
    parser.add_argument("output", type=Path)
    parser.add_argument(
        "--start",
        type=Path,
        help="the output of the step before; else the shipped weights",
    )
    parser.add_argument(
        "--stress", type=Path, nargs="*", default=[], help="marked files to repeat"
    )
    arguments = parser.parse_args()
    plan = STEPS[arguments.step]
    torch.manual_seed(plan.seed)
    # Tiny gradients are otherwise many times slower to multiply.
    torch.set_flush_denormal(True)
    data = Data.load(arguments.prepare, arguments.data)
    stressed = examples.written(arguments.prepare, arguments.stress, True)
    data.stressed = [x for text in stressed for x in text if is_informative(x)] * STRESS
    print(
        sum(map(len, data.training.values())),
        "documents;",
        {x: len(y) for x, y in data.held_out.items()},
        "held out",
    )
    is_new = arguments.step == "first"
    network = Network(pretrained()) if is_new else restored(arguments.start)
    if arguments.step == "pruned":
        for layer in network.layers():
            layer.prune(PRUNED_WIDTH)
    train(network, data, plan)
    torch.save(network.state_dict(), arguments.output)


if __name__ == "__main__":
    main()
