"""The cross-encoder that reads a request beside each shortlisted value in its setting.

It is a published reranker, plus small low-rank updates to its upper layers that ship in the package.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from extraction.ranking.roberta import PAD, Roberta
from extraction.ranking.vocabulary import Splitter

_RANK, _TUNED_LAYERS = 16, 8
_REQUEST_TOKENS, _SETTING_TOKENS = 36, 66
_START, _END = 0, 2


class _Adapted(nn.Module):
    def __init__(self, base: nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Linear(base.in_features, _RANK, bias=False)
        self.up = nn.Linear(_RANK, base.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.base(inputs) + self.up(2 * self.down(inputs))


class Encoder:
    def __init__(self, folder: Path, updates: Path | None) -> None:
        self._splitter = Splitter(folder)
        self.network = Roberta(folder)
        self.network.requires_grad_(False).classifier.requires_grad_(True)
        for parent in list(self.network.roberta.encoder.layer[-_TUNED_LAYERS:].modules()):
            for name, child in list(parent.named_children()):
                if isinstance(child, nn.Linear):
                    setattr(parent, name, _Adapted(child))
        if updates:
            self.network.load_state_dict(load_file(updates), strict=False)

    def updates(self) -> dict[str, Tensor]:
        return {name: weight for name, weight in self.network.named_parameters() if weight.requires_grad}

    def logits(self, request: str, passages: Sequence[str]) -> Tensor:
        asked = [_START, *self._tokens(request)[:_REQUEST_TOKENS], _END, _END]
        rows = [torch.tensor([*asked, *self._window(text), _END]) for text in passages]
        return self.network(pad_sequence(rows, batch_first=True, padding_value=PAD))

    @torch.inference_mode()
    def scores(self, request: str, passages: Sequence[str]) -> np.ndarray:
        """In log odds against "absent"."""
        return self.logits(request, passages).numpy() if passages else np.zeros(0)

    def _window(self, text: str) -> list[int]:
        """Where the labels are long, the outermost are what is dropped."""
        labels, mark, rest = text.partition("[[")
        return [*self._tokens(labels)[22 - _SETTING_TOKENS :], *self._tokens(mark + rest)][:_SETTING_TOKENS]

    def _tokens(self, text: str) -> list[int]:
        return self._splitter.ids(text.encode(errors="replace").decode())
