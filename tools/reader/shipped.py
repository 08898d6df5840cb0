"""Reads the shipped 8-bit weights back, so that training can go on from them."""

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor
from vocabulary import WEIGHTS


def stage_weights(file: str) -> dict[str, Tensor]:
    """The weights in one of the files that export.py writes, by their names there."""
    graph = onnx.load(WEIGHTS / file).graph
    stored = {one.name: torch.tensor(to_array(one)) for one in graph.initializer}
    weights = {
        name: x for name, x in stored.items() if name.endswith(("weight", "bias"))
    }
    for node in graph.node:
        if node.op_type == "MatMulInteger":
            # Only the name of the product still says which layer a matrix belongs to.
            layer = ".".join(node.name.split("/")[1:-1])
            matrix = node.input[1].removesuffix("_quantized")
            multiples = (
                stored[f"{matrix}_quantized"].float() - stored[f"{matrix}_zero_point"]
            )
            weights[f"{layer}.weight"] = (multiples * stored[f"{matrix}_scale"]).T
    return weights


def shipped_weights() -> dict[str, Tensor]:
    """Those of both stages, by their names in the network. What no stage uses is missing."""
    shallow, deep = stage_weights("shallow.onnx"), stage_weights("deep.onnx")
    return {name.removeprefix("network."): x for name, x in shallow.items()} | {
        name.replace("stage.", "deep.", 1): x for name, x in deep.items()
    }
