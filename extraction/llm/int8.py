"""Run a model's matrix products in 8 bits on a CPU.

Torch's own dynamic quantisation gives all tokens one scale, and a few huge activations then flatten the rest
to noise. Here each token has its own scale, and a rotation first spreads every outlier over its neighbours.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from safetensors import safe_open
from torch import nn

BLOCK = 64
_ROWS_IN_CACHE, _AT_ONCE = 64, 4
_ZERO = 64
"""Inputs keep to 7 bits; with 8 the sums overflow on processors that lack VNNI."""


def supported() -> bool:
    return "x86" in torch.backends.quantized.supported_engines and hasattr(
        torch.ops.onednn, "qlinear_prepack"
    )


def _hadamard(size: int) -> torch.Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < size:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix / len(matrix) ** 0.5


_ROTATION = _hadamard(BLOCK)


def _rotate(rows: torch.Tensor) -> torch.Tensor:
    return (rows.reshape(-1, BLOCK) @ _ROTATION).reshape(rows.shape)


class Int8Linear(nn.Module):
    def __init__(self, weights: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        whole = torch.empty(weights.shape, dtype=torch.int8)
        scales = torch.empty(len(whole))
        for start in range(0, len(whole), _ROWS_IN_CACHE):
            rows = slice(start, start + _ROWS_IN_CACHE)
            weight = _rotate(weights.detach()[rows].float())
            scales[rows] = weight.abs().amax(dim=1).clamp(min=1e-8) / 127
            whole[rows] = weight.div_(scales[rows, None]).round_()
        self.packed = torch.ops.onednn.qlinear_prepack(whole, None)
        self.scales, self.zeros = scales, torch.zeros(len(scales), dtype=torch.long)
        self.bias = None if bias is None else bias.detach().float()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rotated = _rotate(inputs)
        largest = torch.maximum(rotated.amax(dim=-1, keepdim=True), -rotated.amin(dim=-1, keepdim=True))
        scales = largest.clamp(min=1e-8) / (_ZERO - 1)
        whole = rotated.div_(scales).add_(_ZERO + 0.5).to(torch.int8).view(torch.uint8)
        outputs: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            whole,
            1.0,
            _ZERO,
            self.packed,
            self.scales,
            self.zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        ).mul_(scales)
        return outputs if self.bias is None else outputs + self.bias


def quantise(network: nn.Module, folder: Path) -> None:
    """Replace the layers one by one, so that the whole model is never in memory as it is stored.

    The network's own weights are views of its mapped files, whose pages would stay resident once read. So
    each is read through a mapping of its own, and the table of words stays as it is.
    """
    files = {
        key: path for path in folder.glob("*.safetensors") for key in safe_open(path, "pt").offset_keys()
    }
    keys = {id(weights): key for key, weights in network.named_parameters()}

    def replace(path: str) -> None:
        key = keys[id((layer := layers[path]).weight)]
        weights = safe_open(files[key], "pt").get_tensor(key) if key in files else layer.weight
        network.set_submodule(path, Int8Linear(weights, layer.bias))

    layers = {path: layer for path, layer in network.named_modules() if type(layer) is nn.Linear}
    paths = [path for path, layer in layers.items() if layer.in_features % BLOCK == 0]
    # The largest goes first, while there is room for its copies.
    paths.sort(key=lambda path: -layers[path].weight.numel())
    # Packing a layer takes long, and uses one core.
    with ThreadPoolExecutor(min(torch.get_num_threads(), _AT_ONCE)) as pool:
        list(pool.map(replace, paths))
    for module in network.modules():
        if isinstance(module, nn.Embedding):
            module.register_forward_hook(lambda _module, _ids, vectors: vectors.float())
        else:
            for weights in module.parameters(recurse=False):
                weights.data = weights.data.float()
