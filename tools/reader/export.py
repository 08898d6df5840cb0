"""Calibrates a trained network on held-out real text, and writes its two stages with 8-bit weights."""

import tempfile
from pathlib import Path

import torch
from batches import UNKNOWN
from network import STARTERS, WIDTH, Network
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from train import Data, parser_with_data, readings, restored
from vocabulary import WEIGHTS, vocabulary

VECTOR_WIDTH = 32
CUTOFFS = (0.3, 0.5, 0.6, 0.7, 0.8, 0.9)
GATES = (-4.0, -3.5, -3.0, -2.5, -2.0)


class Shallow(nn.Module):
    """The first stage, for one sentence."""

    def __init__(self, network: Network, vectors: Tensor) -> None:
        super().__init__()
        self.network = network
        # The principal components of `vectors`, scaled to a mean square of 1.
        self.mean = vectors.mean(0)
        axes = (
            torch.linalg.svd(vectors - self.mean, full_matrices=False)
            .Vh[:VECTOR_WIDTH]
            .T
        )
        axes = axes / ((vectors - self.mean) @ axes).std(0).sqrt()
        self.axes = axes / ((vectors - self.mean) @ axes).std()

    def forward(
        self,
        words: Tensor,
        roles: Tensor,
        things: Tensor,
        first: Tensor,
        second: Tensor,
    ) -> tuple[Tensor, ...]:
        states = self.network.embed(words, roles)
        states, outputs = self.network.shallow(states, None, things, first, second)
        vectors = (outputs.vector[0] - self.mean) @ self.axes
        return states, outputs.scores[0], outputs.stances[0], vectors


class Deep(nn.Module):
    """The second stage, for one sentence."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.stage = network.deep

    def forward(
        self, states: Tensor, things: Tensor, first: Tensor, second: Tensor
    ) -> tuple[Tensor, ...]:
        _, outputs = self.stage(states, None, things, first, second)
        return outputs.scores[0], outputs.stances[0], outputs.bounds[0]


def platt(scores: Tensor, truths: Tensor) -> tuple[float, float]:
    """The slope and the offset that make `scores` the likeliest log odds."""
    line = torch.tensor([1.0, 0.0], requires_grad=True)
    optimiser = torch.optim.LBFGS([line], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = binary_cross_entropy_with_logits(
            line[0] * scores + line[1], truths, reduction="sum"
        )
        total.backward()
        return total

    optimiser.step(loss)
    slope, offset = line.tolist()
    return slope, offset


def calibrate(network: Network, data: Data) -> Tensor:
    """Fits the deep stage's scores, prints what they give, and returns the shallow stage's vectors."""
    sentences = [
        one for name in ("wire", "events", "chosen") for one in data.held_out[name]
    ]
    parts = []
    for batch, shallow, deep in readings(network, sentences, vocabulary()[1]):
        targets = batch.scores[..., : len(STARTERS)]
        is_known, is_pair = targets != UNKNOWN, (targets != UNKNOWN).any(-1)
        gate = (
            shallow.scores[..., : len(STARTERS)]
            .masked_fill(~is_known, -99)
            .amax((1, 2))
        )
        columns = (
            deep.scores[..., : len(STARTERS)],
            targets,
            gate[:, None, None].expand_as(targets),
        )
        parts.append(
            [*(column[is_known] for column in columns), gate, shallow.vector[is_pair]]
        )
    scores, truths, gates, sentence_gates, vectors = map(
        torch.cat, zip(*parts, strict=True)
    )

    # Only scores that could be listed need be right.
    slope, offset = platt(scores[scores > -3], truths[scores > -3])
    with torch.no_grad():
        network.deep.head.scores.weight[: len(STARTERS)] *= slope
        network.deep.head.scores.bias[: len(STARTERS)] *= slope
        network.deep.head.scores.bias[: len(STARTERS)] += offset
    chances = (slope * scores + offset).sigmoid()
    print(f"slope {slope:.2f}, offset {offset:.2f}")
    for cutoff in CUTOFFS:
        listed = truths[chances >= cutoff]
        print(
            f"from {cutoff}: precision {listed.mean():.3f}, recall {listed.sum() / truths.sum():.3f}"
        )
    for least in GATES:
        passed = (sentence_gates >= least).float().mean()
        kept = (gates[(chances >= 0.5) & (truths == 1)] >= least).float().mean()
        print(
            f"a gate at {least} passes {passed:.2f} of the sentences, and {kept:.3f} of the facts"
        )
    return vectors


def write(
    stage: nn.Module, inputs: dict[str, Tensor], outputs: list[str], name: str
) -> None:
    """Writes `stage` to the file called `name`."""
    axes = {
        x: {1: "pairs" if x in ("first", "second") else "positions"} for x in inputs
    }
    with tempfile.TemporaryDirectory() as folder:
        whole = Path(folder) / name
        torch.onnx.export(
            stage.eval(),
            tuple(inputs.values()),
            whole,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=20,
            dynamo=False,
        )
        # With seven bits, no sum saturates on processors that lack instructions for 8-bit products.
        quantize_dynamic(
            whole,
            WEIGHTS / name,
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )


def main() -> None:
    """Writes `shallow.onnx` and `deep.onnx`."""
    parser = parser_with_data(__doc__)
    parser.add_argument("network", type=Path)
    arguments = parser.parse_args()
    network = restored(arguments.network)
    vectors = calibrate(network, Data.load(arguments.prepare, arguments.data))

    states = torch.zeros(1, 7, WIDTH)
    numbers = torch.arange(7)[None]
    pairs = {"things": numbers + 1, "first": numbers[:, 1:5], "second": numbers[:, 2:6]}
    inputs = {"words": states, "roles": numbers, **pairs}
    outputs = ["states", "scores", "stances", "vectors"]
    write(Shallow(network, vectors), inputs, outputs, "shallow.onnx")
    write(
        Deep(network),
        {"states": states, **pairs},
        ["scores", "stances", "bounds"],
        "deep.onnx",
    )


if __name__ == "__main__":
    main()
