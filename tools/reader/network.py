"""The reader's network: a pretrained encoder in two stages, each with a head that scores pairs.

Shapes are named B for sentences, T for positions and Q for ordered pairs.
"""

from typing import NamedTuple

import torch
from corpus import RELATIONS
from torch import Tensor, nn
from torch.nn.functional import dropout, gelu

# The orders of these lists are those of crates/reading.
SCORES = [*RELATIONS, "recalled"]
STARTERS = SCORES[: SCORES.index("hostile")]
STANCES = ["holds", "rumoured", "offered", "agreed", "denied", "ended"]
VALUES = ["when", "until", "amount", "stake", "role"]
ROLES = 9

WIDTH = 384
HEADS = 12
LAYERS = 6
SHALLOW_LAYERS = 2
LONGEST = 128
FARTHEST = 24
KEY_WIDTH = 48
DROPOUT = 0.1
# Added to a score that must not win a softmax.
NEVER = -1e4


class Outputs(NamedTuple):
    """What a head says of each ordered pair."""

    scores: Tensor  # B, Q, SCORES
    stances: Tensor  # B, Q, each starter and then any relation, STANCES
    bounds: (
        Tensor  # B, Q, the start and the end of each value, T; position 0 means none
    )
    vector: Tensor  # B, Q, the head's width


class Layer(nn.Module):
    """A layer of BERT, whose three projections for attention are one product."""

    def __init__(self, weights: dict[str, Tensor], number: int) -> None:
        super().__init__()

        def given(*names: str) -> dict[str, Tensor]:
            prefixes = [f"encoder.layer.{number}.{name}" for name in names]
            return {
                part: torch.cat([weights[f"{prefix}.{part}"] for prefix in prefixes])
                for part in ("weight", "bias")
            }

        self.project = linear(
            given(*(f"attention.self.{x}" for x in ("query", "key", "value")))
        )
        self.mix = linear(given("attention.output.dense"))
        self.mix_norm = norm(given("attention.output.LayerNorm"))
        self.widen = linear(given("intermediate.dense"))
        self.narrow = linear(given("output.dense"))
        self.output_norm = norm(given("output.LayerNorm"))
        self.importance: Tensor
        self.register_buffer("importance", torch.zeros(self.widen.out_features))

    def forward(self, states: Tensor, padding: Tensor | None) -> Tensor:
        batch = int(states.shape[0])
        parts = (
            self.project(states)
            .reshape(batch, -1, 3 * HEADS, WIDTH // HEADS)
            .transpose(1, 2)
        )
        queries, keys, values = parts.split(HEADS, 1)
        scores = queries @ keys.transpose(2, 3) * (WIDTH // HEADS) ** -0.5
        if padding is not None:
            scores = scores + padding[:, None, None]
        attended = (
            (scores.softmax(-1) @ values).transpose(1, 2).reshape(batch, -1, WIDTH)
        )
        states = self.mix_norm(
            states + dropout(self.mix(attended), DROPOUT, self.training)
        )
        change = self.narrow(gelu(self.widen(states)))
        return self.output_norm(states + dropout(change, DROPOUT, self.training))

    def note_importance(self) -> None:
        """Adds how much the last loss would change, to first order, without each inner unit."""
        weight = self.narrow.weight
        self.importance += (weight.detach() * weight.grad).sum(0).abs()

    def prune(self, width: int) -> None:
        """Keeps the `width` most important inner units."""
        kept = self.importance.topk(width).indices.sort().values
        widen, narrow = self.widen.state_dict(), self.narrow.state_dict()
        self.widen = linear({part: values[kept] for part, values in widen.items()})
        self.narrow = linear(narrow | {"weight": narrow["weight"][:, kept]})
        self.importance = self.importance[kept]


def linear(weights: dict[str, Tensor]) -> nn.Linear:
    """A dense layer with these weights."""
    outputs, inputs = weights["weight"].shape
    layer = nn.Linear(inputs, outputs)
    layer.load_state_dict(weights)
    return layer


def norm(weights: dict[str, Tensor]) -> nn.LayerNorm:
    """A layer normalisation with these weights."""
    layer = nn.LayerNorm(WIDTH, eps=1e-12)
    layer.load_state_dict(weights)
    return layer


class Head(nn.Module):
    """Scores a pair by its mentions, what stands between them, and one look at the sentence."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = nn.Linear(WIDTH, 2 * width)
        self.second = nn.Linear(WIDTH, 2 * width)
        self.between = nn.Linear(WIDTH, width)
        self.distance = nn.Embedding(2 * FARTHEST + 1, width)
        self.query = nn.Linear(2 * width, KEY_WIDTH + 1)
        self.key = nn.Linear(WIDTH, KEY_WIDTH)
        self.join = nn.Linear(2 * width + WIDTH, width)
        self.scores = nn.Linear(width, len(SCORES))
        self.stances = nn.Linear(width, (len(STARTERS) + 1) * len(STANCES))
        self.bound_queries = nn.Linear(width, 2 * len(VALUES) * KEY_WIDTH)
        self.bound_keys = nn.Linear(WIDTH, KEY_WIDTH)
        nn.init.normal_(self.distance.weight, std=0.1)
        # Nearly every pair lacks nearly every relation.
        nn.init.constant_(self.scores.bias, -5.0)

    def forward(
        self,
        states: Tensor,
        padding: Tensor | None,
        things: Tensor,
        first: Tensor,
        second: Tensor,
    ) -> Outputs:
        batch = int(states.shape[0])
        places = torch.arange(states.shape[1])

        def pooled(weights: Tensor) -> Tensor:
            return (weights / weights.sum(-1, keepdim=True).clamp(min=1)) @ states

        def side(place: Tensor) -> Tensor:
            # The closest mention counts twice as much as any other of the same thing.
            is_same = things[:, None] == things.gather(1, place)[..., None]
            return pooled(is_same.float() + (places == place[..., None]).float())

        is_between = (
            (places - first[..., None]) * (places - second[..., None]) < 0
        ).float()
        first_term, first_factor = self.first(side(first)).chunk(2, -1)
        second_term, second_factor = self.second(side(second)).chunk(2, -1)
        distance = self.distance((second - first).clamp(-FARTHEST, FARTHEST) + FARTHEST)
        summed = first_term + second_term + self.between(pooled(is_between)) + distance
        pair = torch.cat([gelu(summed), first_factor * second_factor], -1)

        query, between_bonus = self.query(pair).split([KEY_WIDTH, 1], -1)
        attention = query @ self.key(states).transpose(1, 2) * KEY_WIDTH**-0.5
        attention = attention + between_bonus * is_between
        if padding is not None:
            attention = attention + padding[:, None]
        joined = torch.cat([pair, attention.softmax(-1) @ states], -1)
        vector = gelu(self.join(dropout(joined, DROPOUT, self.training)))

        queries = self.bound_queries(vector).reshape(
            batch, -1, 2 * len(VALUES), KEY_WIDTH
        )
        bounds = (
            queries @ self.bound_keys(states).transpose(1, 2)[:, None] * KEY_WIDTH**-0.5
        )
        if padding is not None:
            bounds = bounds + padding[:, None, None]
        stances = self.stances(vector).reshape(
            batch, -1, len(STARTERS) + 1, len(STANCES)
        )
        return Outputs(self.scores(vector), stances, bounds, vector)


class Stage(nn.Module):
    """Some layers, and the head that reads their result."""

    def __init__(
        self, weights: dict[str, Tensor], layers: range, head_width: int
    ) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Layer(weights, number) for number in layers)
        self.head = Head(head_width)

    def forward(
        self,
        states: Tensor,
        padding: Tensor | None,
        things: Tensor,
        first: Tensor,
        second: Tensor,
    ) -> tuple[Tensor, Outputs]:
        for layer in self.layers:
            states = layer(states, padding)
        return states, self.head(states, padding, things, first, second)


class Network(nn.Module):
    """The shallow stage reads every sentence, and the deep one those that may state a fact."""

    def __init__(self, weights: dict[str, Tensor]) -> None:
        super().__init__()
        segment = weights["embeddings.token_type_embeddings.weight"][0]
        places = weights["embeddings.position_embeddings.weight"][:LONGEST]
        self.places = nn.Embedding.from_pretrained(places + segment, freeze=False)
        self.roles = nn.Embedding(ROLES, WIDTH)
        nn.init.normal_(self.roles.weight, std=0.02)
        nn.init.zeros_(self.roles.weight[:2])
        self.norm = norm(
            {x: weights[f"embeddings.LayerNorm.{x}"] for x in ("weight", "bias")}
        )
        self.shallow = Stage(weights, range(SHALLOW_LAYERS), 128)
        self.deep = Stage(weights, range(SHALLOW_LAYERS, LAYERS), 256)

    def layers(self) -> list[Layer]:
        """Those of both stages."""
        return [*self.shallow.layers, *self.deep.layers]

    def embed(self, words: Tensor, roles: Tensor) -> Tensor:
        """The first states, from the embeddings of the words."""
        places = self.places(torch.arange(words.shape[1]))
        return dropout(
            self.norm(words + places + self.roles(roles)), DROPOUT, self.training
        )
