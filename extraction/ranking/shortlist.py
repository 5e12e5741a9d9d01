"""From every candidate of a field to the few values worth a closer look."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from scipy.special import softmax

from extraction.ranking.matching import Matches
from extraction.ranking.network import ShortlistNetwork
from extraction.ranking.signals import IS_EMBEDDED

SIZE = 8
_NEGLIGIBLE = 0.002
_KEPT, _AT_ONCE = 40, 2048


@dataclass(frozen=True)
class RankedValue:
    value: int
    """Its number among the field's distinct values."""
    place: int
    """The likeliest of the places that show it."""
    chance: float
    """Of all those places together."""
    shown_at: int | None = None
    """The likeliest place that a visitor sees, where `place` is embedded data and there is a fit one."""


@dataclass(frozen=True)
class Ranking:
    values: list[RankedValue]
    """The likeliest first."""
    absent: float

    @property
    def shortlist(self) -> list[RankedValue]:
        return [value for at, value in enumerate(self.values[:SIZE]) if at < 2 or value.chance > _NEGLIGIBLE]


def load_networks(path: Path) -> list[ShortlistNetwork]:
    """One network was fitted for each fold of the training sites. They vote together."""
    weights = load_file(path)
    folds = len({name.partition(".")[0] for name in weights})
    networks = torch.nn.ModuleList(ShortlistNetwork() for _ in range(folds))
    networks.load_state_dict(weights)
    return list(networks.eval())


@torch.inference_mode()
def rank(networks: Sequence[ShortlistNetwork], matches: Matches | None, values: np.ndarray) -> Ranking:
    """`values` numbers the value of each place, from 0. With no place there are no matches."""
    if matches is None:
        return Ranking([], 1.0)
    logits = np.zeros(len(values) + 1)
    for start in range(0, len(values), _AT_ONCE):
        part = np.arange(start, min(start + _AT_ONCE, len(values)))
        for network in networks:
            scores, absent = network([matches.only(part)])
            logits[part] += scores[0].numpy() / len(networks)
            logits[-1] += (start == 0) * float(absent) / len(networks)
    chances, absent_chance = np.split(softmax(logits), [-1])
    by_value = np.bincount(values, chances)
    likeliest = np.zeros(len(by_value), int)
    order = np.argsort(chances, kind="stable")
    likeliest[values[order]] = order
    best = [value for value in np.argsort(-by_value, kind="stable")[:_KEPT] if by_value[value] > 0]
    visible = chances * (matches.signals[:, IS_EMBEDDED] == 0)
    ranked = []
    for value in best:
        place, shown = int(likeliest[value]), int(np.argmax(visible * (values == value)))
        fit = shown != place and values[shown] == value and visible[shown] > _NEGLIGIBLE * chances[place]
        ranked.append(RankedValue(int(value), place, float(by_value[value]), shown if fit else None))
    return Ranking(ranked, float(absent_chance[0]))
