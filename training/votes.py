"""Language models' opinions on a sample of unsure fields, and the weights that they earn.

Being slow to gather, the opinions are kept in `data/`.
"""

import hashlib
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize

from benchmarks.cases import FOLDS, fold_of
from extraction.decision import voting
from extraction.decision.weights import MeasuredModel
from extraction.llm.base import Model
from extraction.llm.vote import ask
from training.examples import DATA
from training.shortlist import Ranked

FOLDER = DATA / "votes"
_FIRST = ("monitoring", "extraction")


@dataclass(frozen=True)
class Voted:
    ranked: Ranked
    chances: np.ndarray
    votes: np.ndarray

    def after(self, weights: Sequence[float]) -> np.ndarray:
        return voting.after_votes(self.chances, self.votes, weights)


def gather(model: Model, ranked: Sequence[Ranked], chances: Sequence[np.ndarray], count: int) -> None:
    """Asks as a reading does, a request's unsure fields together, until the model's file has `count`."""
    path = FOLDER / f"{model.name.replace('/', '--')}.json"
    known = _read(path)["votes"] if path.exists() else {}
    for fields in _unsure(ranked, chances):
        if len(known) < count and any(_digest(one.example.id) not in known for one, _ in fields):
            shown = voting.shown([(one.weighed, chance) for one, chance in fields])
            prompt, ballots = (
                fields[0][0].weighed.pool.query.prompt,
                [one.weighed.ballot for one, _ in fields],
            )
            for (one, _), votes in zip(fields, ask(model, prompt, shown, ballots), strict=True):
                odds = [] if votes is None else np.round(votes, 3).tolist()
                known[_digest(one.example.id)] = dict(zip(_choices(one), odds, strict=False))
            lines = ",\n".join(
                f"{json.dumps(key)}: {json.dumps(odds)}" for key, odds in sorted(known.items())
            )
            path.write_text(f'{{"billions": {model.billions:.2f}, "votes": {{\n{lines}\n}}}}\n')


def _unsure(ranked: Sequence[Ranked], chances: Sequence[np.ndarray]) -> list[list[tuple[Ranked, np.ndarray]]]:
    """By request, in one order for all models: the corpus's monitored pages first, and the rest shuffled."""
    requests = defaultdict(list)
    for one, chance in zip(ranked, chances, strict=True):
        if voting.is_unsure(chance) and one.example.set != "prompt-only":
            requests[one.example.set, one.example.case].append((one, chance))
    turns = {key: (key[0] not in _FIRST, random.Random(key[1]).random()) for key in requests}
    return [requests[key] for key in sorted(requests, key=lambda key: turns[key])]


def measured(
    ranked: Sequence[Ranked], chances: Sequence[np.ndarray]
) -> Iterator[tuple[MeasuredModel, list[Voted]]]:
    """Each model, with the fields where it was offered all of the likely choices."""
    for path in sorted(FOLDER.glob("*.json")):
        kept, found = _read(path), []
        for one, chance in zip(ranked, chances, strict=True):
            if odds := kept["votes"].get(_digest(one.example.id)):
                offered = np.array([choice in odds for choice in _choices(one)])
                if chance[offered].sum() > 0.9 * chance.sum():
                    found.append(Voted(one, chance, np.array([odds.get(c, 0.0) for c in _choices(one)])))
        yield MeasuredModel(path.stem.replace("--", "/"), kept["billions"], fit(found)), found


def fit(voted: Sequence[Voted]) -> list[float]:
    """The weights under which the right answers are likeliest.

    They are drawn towards nothing, so that a model that was asked less has less say.
    """

    def loss(weights: Any) -> float:
        pairs = ((one.after(weights), one.ranked.right) for one in voted)
        right = [after[right].sum() if right.any() else 1 - after.sum() for after, right in pairs]
        return float(-np.log(np.array(right) + 1e-3).sum() + weights @ weights)

    return [
        round(weight, 3) for weight in minimize(loss, np.zeros(voting.TERMS), method="L-BFGS-B").x.tolist()
    ]


def out_of_fold(voted: Sequence[Voted]) -> list[np.ndarray]:
    folds = [fit([one for one in voted if fold_of(one.ranked.example.site) != fold]) for fold in range(FOLDS)]
    return [one.after(folds[fold_of(one.ranked.example.site)]) for one in voted]


def _read(path: Path) -> Any:
    return json.loads(path.read_text())


def _choices(one: Ranked) -> list[str]:
    return [*(_digest(str(value)) for value in one.weighed.pool.values), "absent"]


def _digest(text: str) -> str:
    """The pages are their publishers', so none of their text is kept."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
