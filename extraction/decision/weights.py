"""What the reader has learned, and the two published models that it stands on."""

import json
import logging
from dataclasses import dataclass
from functools import cache
from pathlib import Path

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
class MeasuredModel:
    name: str
    billions: float
    weights: list[list[float]]
    """Of `voting.after_votes`, for each round."""


@dataclass(frozen=True)
class Weights:
    embeddings: Embeddings
    networks: list[ShortlistNetwork]
    encoder: Encoder | None
    calibration: Calibration
    models: list[MeasuredModel]
    notice: np.ndarray | None
    """Of `notices.features`."""

    def vote_weights(self, model: Model) -> list[list[float]]:
        """Those of the measured model that is nearest in size. One of unknown size counts as the smallest."""
        size = model.billions or _SMALLEST_USEFUL
        nearest = min(self.models, key=lambda measured: abs(measured.billions - size))
        return [[weight * (size >= _SMALLEST_USEFUL) for weight in own] for own in nearest.weights]


def load() -> Weights:
    """Models that could not be had are sought again at the next reading."""
    try:
        return _with_models(*base_models())
    except ModelError as error:
        log.warning("READING WITHOUT THE ENCODER, so more readings will be held. %s", error)
        return _bare()


@cache
def _with_models(embeddings: str, encoder: str) -> Weights:
    folders = locate(embeddings), locate(encoder)
    return _weights(Embeddings(folders[0], _SENSES), Encoder(folders[1], WEIGHTS / "encoder.safetensors"))


@cache
def _bare() -> Weights:
    return _weights(Embeddings(None, _SENSES), None)


def _weights(embeddings: Embeddings, encoder: Encoder | None) -> Weights:
    fitted = json.loads((WEIGHTS / "decision.json").read_text(encoding="utf-8"))
    return Weights(
        embeddings,
        load_networks(WEIGHTS / "shortlist.safetensors"),
        encoder,
        Calibration(**fitted["full" if encoder else "bare"]),
        [MeasuredModel(**model) for model in fitted["models"]],
        np.array(fitted["notice"]) if encoder else None,
    )
