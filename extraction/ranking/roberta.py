"""The published reranker's network, an XLM-RoBERTa with one output, under its published parameter names.

Importing transformers for it would cost 185 MB and 3 CPU seconds at every cold start.
"""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import gelu, scaled_dot_product_attention

from extraction.ranking.vocabulary import Table

PAD = 1


def _group(**parts: nn.Module) -> Any:
    return nn.ModuleDict(parts)


class _Layer(nn.Module):
    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        width, inner, eps = config["hidden_size"], config["intermediate_size"], config["layer_norm_eps"]
        self._heads = config["num_attention_heads"]
        self.attention = _group(
            self=_group(**{name: nn.Linear(width, width) for name in ("query", "key", "value")}),
            output=_group(dense=nn.Linear(width, width), LayerNorm=nn.LayerNorm(width, eps)),
        )
        self.intermediate = _group(dense=nn.Linear(width, inner))
        self.output = _group(dense=nn.Linear(inner, width), LayerNorm=nn.LayerNorm(width, eps))

    def forward(self, states: Tensor, every: Tensor, mask: Tensor) -> Tensor:
        """The next `states`, which are those of `every` token or of the first few."""
        query, key, value = (
            linear(inputs).unflatten(-1, (self._heads, -1)).transpose(1, 2)
            for linear, inputs in zip(self.attention.self.values(), (states, every, every), strict=True)
        )
        attended = scaled_dot_product_attention(query, key, value, mask).transpose(1, 2).flatten(2)
        states = self.attention.output.LayerNorm(self.attention.output.dense(attended) + states)
        return self.output.LayerNorm(self.output.dense(gelu(self.intermediate.dense(states))) + states)


class Roberta(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        config, weights = (
            json.loads((folder / "config.json").read_bytes()),
            load_file(folder / "model.safetensors"),
        )
        width = config["hidden_size"]
        self._words = Table(folder, "roberta.embeddings.word_embeddings.weight")
        self._places = weights["roberta.embeddings.position_embeddings.weight"]
        self._type = weights["roberta.embeddings.token_type_embeddings.weight"][0]
        with torch.device("meta"):  # No memory for weights that the file's are about to replace.
            self.classifier = _group(dense=nn.Linear(width, width), out_proj=nn.Linear(width, 1))
            self.roberta = _group(
                embeddings=_group(LayerNorm=nn.LayerNorm(width, config["layer_norm_eps"])),
                encoder=_group(
                    layer=nn.ModuleList(_Layer(config) for _ in range(config["num_hidden_layers"]))
                ),
            )
        self.load_state_dict({name: weights[name] for name in self.state_dict()}, assign=True)

    def forward(self, ids: Tensor) -> Tensor:
        """A score for each row of ids."""
        present = ids != PAD
        words = torch.from_numpy(self._words.rows(ids.flatten().tolist())).unflatten(0, ids.shape)
        places = self._places[present.cumsum(dim=1) * present + PAD]
        states = self.roberta.embeddings.LayerNorm(words + self._type + places)
        *layers, last = self.roberta.encoder.layer
        for layer in layers:
            states = layer(states, states, present[:, None, None])
        states = last(states[:, :1], states, present[:, None, None])  # Only the first token is scored.
        return self.classifier.out_proj(self.classifier.dense(states[:, 0]).tanh())[:, 0]
