"""Examples as tensors, and the ways in which they are varied for training."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from examples import Example, Pair, Row
from network import LONGEST, NEVER, SCORES, STANCES, STARTERS, VALUES, Network, Outputs
from torch import Tensor

# Roles, as input.rs numbers them.
CAPITALISED = 1
TYPED = range(2, 6)
UNTYPED = 6
# People and organisations. Whether a place is a country or a town bears on its facts.
SWAPPABLE = (2, 3)

# How often a sentence is shown as a watchlist gives it: with some names unmarked, and no types.
WATCHED = 0.1
# How often a name is shown without its words, as in a phrase: in those sentences, and in others.
BLANK_IF_WATCHED = 0.35
BLANK = 0.1
# How often a name is shown with the words of another name of its type.
SWAPPED = 0.2

POSITIONS_A_BATCH = 900
MOST_PAIRS = 40
UNKNOWN = -1


@dataclass
class Batch:
    """The inputs and targets of some examples. What is not known is UNKNOWN."""

    examples: list[Example]
    pairs: list[list[Pair]]
    words: Tensor
    roles: Tensor
    padding: Tensor
    things: Tensor
    places: Tensor
    scores: Tensor
    # 1 for each relation of which the pair has at least one.
    either: Tensor
    # 1 for each stance that a relation may have.
    stances: Tensor
    bounds: Tensor

    def read(self, network: Network) -> tuple[Outputs, Outputs]:
        """What the shallow and the deep stage make of it."""
        context = (self.padding, self.things, *self.places.unbind(-1))
        states, shallow = network.shallow(
            network.embed(self.words, self.roles), *context
        )
        return shallow, network.deep(states, *context)[1]


def varied(
    example: Example, names: dict[int, list[list[int]]], draw: random.Random
) -> Example:
    """The same sentence with other `names`, or as another way of finding names might give it."""
    is_watched = draw.random() < WATCHED
    pieces: dict[int, list[int]] = {}
    for thing, (first, *_) in example.mentions().items():
        role = example.positions[first]["role"]
        if draw.random() < (BLANK_IF_WATCHED if is_watched else BLANK):
            pieces[thing] = []
        elif role in SWAPPABLE and draw.random() < SWAPPED:
            pieces[thing] = draw.choice(names[role])
    positions = [
        position | {"pieces": pieces[position["thing"]]}
        if position["thing"] in pieces and position["role"] in TYPED
        else position
        for position in example.positions
    ]
    example = replace(example, positions=positions)
    return watched(example, draw) if is_watched else example


def names_in(examples: list[Example]) -> dict[int, list[list[int]]]:
    """The pieces of every mention in `examples` whose role may be swapped, by that role."""
    positions = [position for example in examples for position in example.positions]
    return {
        role: [x["pieces"] for x in positions if x["role"] == role]
        for role in SWAPPABLE
    }


def watched(example: Example, draw: random.Random) -> Example:
    """The sentence with only some of its things marked, and those without a type."""
    stated = [pair for pair, target in example.targets.items() if target.stances]
    kept = set(
        draw.choice(stated if stated and draw.random() < 0.7 else list(example.targets))
    )
    kept |= {thing for thing in example.mentions() if draw.random() < 0.3}
    positions: list[Row] = []
    for position in example.positions:
        if position["thing"] in kept:
            positions.append(
                position | {"role": UNTYPED} if position["role"] in TYPED else position
            )
        elif position["thing"] is None:
            positions.append(position)
        else:
            for piece in position["pieces"]:
                positions.append(
                    position | {"pieces": [piece], "role": CAPITALISED, "thing": None}
                )
    # The values' positions have moved.
    targets = {
        pair: replace(target, values={})
        for pair, target in example.targets.items()
        if kept.issuperset(pair)
    }
    fits = len(positions) <= LONGEST
    return replace(example, positions=positions, targets=targets) if fits else example


def grouped(examples: list[Example]) -> Iterator[list[Example]]:
    """The examples in groups of like length, which need little padding."""
    group: list[Example] = []
    for example in sorted(
        examples, key=lambda one: (len(one.positions) // 3, len(one.targets))
    ):
        if (len(group) + 1) * len(example.positions) > POSITIONS_A_BATCH:
            yield group
            group = []
        group.append(example)
    yield group


def closest(example: Example) -> dict[Pair, Pair]:
    """The closest mentions of each pair that anything is known of, for the closest pairs."""
    mentions = example.mentions()
    places = {
        (a, b): min(
            itertools.product(mentions[a], mentions[b]),
            key=lambda two: (abs(two[0] - two[1]), min(two)),
        )
        for (a, b), target in example.targets.items()
        if any(score is not None for score in target.scores.values())
    }

    def rank(pair: Pair) -> tuple[bool, int, list[int]]:
        is_stated = any(
            example.targets[order].stances for order in (pair, (pair[1], pair[0]))
        )
        return not is_stated, abs(places[pair][0] - places[pair][1]), sorted(pair)

    return {pair: places[pair] for pair in sorted(places, key=rank)[:MOST_PAIRS]}


def batch_of(examples: list[Example], embeddings: Tensor) -> Batch:
    """The tensors of `examples`."""
    pairs = [closest(example) for example in examples]
    length = max(len(example.positions) for example in examples)
    by_position, by_pair = (
        (len(examples), length),
        (len(examples), max(1, *map(len, pairs))),
    )
    roles = np.zeros(by_position, np.int64)
    things = np.full(by_position, UNKNOWN)
    padding = np.full(by_position, NEVER, np.float32)
    places = np.zeros((*by_pair, 2), np.int64)
    scores = np.full((*by_pair, len(SCORES)), UNKNOWN, np.float32)
    either = np.zeros((*by_pair, len(SCORES)), np.float32)
    stances = np.zeros((*by_pair, len(STARTERS) + 1, len(STANCES)), np.float32)
    bounds = np.full((*by_pair, 2 * len(VALUES)), UNKNOWN)
    pieces: list[int] = []
    offsets = []
    for row, example in enumerate(examples):
        for place, position in enumerate(example.positions):
            offsets.append(len(pieces))
            pieces += position["pieces"]
            roles[row, place] = position["role"]
            things[row, place] = (
                UNKNOWN if position["thing"] is None else position["thing"]
            )
        offsets += [len(pieces)] * (length - len(example.positions))
        padding[row, : len(example.positions)] = 0
        for column, (pair, mentions) in enumerate(pairs[row].items()):
            target = example.targets[pair]
            places[row, column] = mentions
            scores[row, column] = [
                UNKNOWN if x is None else x for x in target.scores.values()
            ]
            either[row, column, [SCORES.index(x) for x in target.either]] = 1
            for relation, allowed in target.stances.items():
                for stance in map(STANCES.index, allowed):
                    stances[row, column, [STARTERS.index(relation), -1], stance] = 1
            for name, run in target.values.items():
                bounds[row, column].reshape(-1, 2)[VALUES.index(name)] = run
    words = torch.nn.functional.embedding_bag(
        torch.tensor(pieces), embeddings, torch.tensor(offsets)
    )
    arrays = map(
        torch.from_numpy,
        (roles, padding, things, places, scores, either, stances, bounds),
    )
    return Batch(
        examples, [list(x) for x in pairs], words.reshape(*by_position, -1), *arrays
    )
