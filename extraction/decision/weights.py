"""What the reader has learned, and the two published models that it stands on."""

import json
import logging
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from extraction.decision.calibration import Calibration
from extraction.llm.base import Model, ModelError
from extraction.llm.download import locate
from extraction.llm.pretrained import base_models
from extraction.ranking.embeddings import Embeddings
from extraction.ranking.encoder import Encoder
from extraction.ranking.network import ShortlistNetwork
from extraction.ranking.shortlist import load_networks

log = logging.getLogger(__name__)

WEIGHTS = Path(__file__).parents[1] / "weights"
_SENSES = WEIGHTS / "senses.safetensors"
_SMALLEST_USEFUL = 1.0
"""Billions of parameters. No smaller model was measured, so none is given a say."""


@dataclass(frozen=True)
class Weights:
    embeddings: Embeddings
    networks: list[ShortlistNetwork]
    encoder: Encoder | None
    calibration: Calibration
    models: dict[str, float]
    """The weight of each language model that was measured. Any other has the least of them."""
    notice: np.ndarray | None = None
    """Of `notices.features`."""

    def model_weight(self, model: Model) -> float:
        if model.billions is not None and model.billions < _SMALLEST_USEFUL:
            return 0.0
        return self.models.get(model.name, min(self.models.values()))


def load() -> Weights:
    """Models that could not be had are sought again at the next reading."""
    try:
        return _with_models(*base_models())
    except ModelError as error:
        log.warning("READING WITHOUT THE ENCODER, so more readings will be held. %s", error)
        return _bare()


@cache
def _with_models(embeddings: str, encoder: str) -> Weights:
    fitted, folders = _fitted(), (locate(embeddings), locate(encoder))
    return replace(
        _bare(),
        embeddings=Embeddings(folders[0], _SENSES),
        encoder=Encoder(folders[1], WEIGHTS / "encoder.safetensors"),
        calibration=Calibration(**fitted["full"]),
        notice=np.array(fitted["notice"]),
    )


@cache
def _bare() -> Weights:
    fitted, networks = _fitted(), load_networks(WEIGHTS / "shortlist.safetensors")
    return Weights(Embeddings(None, _SENSES), networks, None, Calibration(**fitted["bare"]), fitted["models"])


def _fitted() -> Any:
    return json.loads((WEIGHTS / "decision.json").read_text(encoding="utf-8"))
