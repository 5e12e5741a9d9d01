"""Language models' opinions on a sample of unsure fields, and the weights that they earn.

Being slow to gather, the opinions are kept in `data/`.
"""

import hashlib
import json
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.cases import FOLDS, Case, equal, fold_of
from extraction.candidates.document import Document
from extraction.decision import voting
from extraction.decision.asking import Standing
from extraction.decision.weights import MeasuredModel, Weights
from extraction.llm.base import Model
from extraction.reading import Reading
from extraction.schema import fields_of
from training import choice_model
from training.examples import DATA, WATCHED, answers_to, example_id
from training.shortlist import Ranked

FOLDER = DATA / "votes"
_OF_A_SITE = 4
"""How many of a site's cases in one set are asked before any other site has had its turn."""
_ENOUGH = 200
"""On fewer fields a model's rare, sure mistakes go unseen, so it gets only that share of its say."""
_ABSENT = "absent"

Say = list[list[float]]


@dataclass(frozen=True)
class Voted:
    ranked: Ranked
    chances: np.ndarray
    """Before any vote. Like the other arrays, it has an entry for a value that the model brought in."""
    right: np.ndarray
    rounds: list[np.ndarray]

    def after(self, say: Sequence[Sequence[float]]) -> np.ndarray:
        chances = self.chances
        for votes, weights in zip(self.rounds, say, strict=False):
            chances = voting.after_votes(chances, votes, weights)
            if not voting.is_unsure(chances):
                break
        return chances


def in_turn(cases: Sequence[Case]) -> list[Case]:
    """In one order for all models: the corpus's monitored cases first, then mostly others of their sites."""
    watched = {case.site for case in cases if case.set in WATCHED}
    seen: Counter[tuple[str, str]] = Counter()
    turns = {}
    for case in sorted(cases, key=lambda case: _digest(case.id)):
        chance = random.Random(case.id).random()
        if case.set in WATCHED:
            turns[case] = seen[case.site, case.set] // _OF_A_SITE + chance / 20
        else:
            turns[case] = (seen[case.site, case.set] + chance) * (1 / 40 if case.site in watched else 1)
        seen[case.site, case.set] += 1
    return sorted(cases, key=lambda case: turns[case])


def gather(model: Model, cases: Iterable[Case], weights: Callable[[Case], Weights], count: int) -> None:
    """Asks as a reading does, until the model's file has `count` fields."""
    path = FOLDER / f"{model.name.replace('/', '--')}.json"
    known = _read(path)["votes"] if path.exists() else {}
    for case in (case for case in cases if isinstance(case.expected, dict)):
        fields = fields_of(case.schema)
        ids = {
            part: _digest(example_id(case.set, case.id, f.name, part.name))
            for f in fields
            for part in f.columns or [f]
        }
        if len(known) >= count or any(key in known for key in ids.values()):
            continue
        reading = Reading(Document(case.page), case.prompt, fields, weights(case))
        reading.rerank()
        if unsure := [(one, len(one.chances)) for one in reading.unsure()]:
            reading.ask(model)
            known |= {ids[one.weighed.pool.query.field]: _kept(one, size, case) for one, size in unsure}
            lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(own)}" for key, own in sorted(known.items()))
            path.write_text(f'{{"billions": {model.billions:.2f}, "votes": {{\n{lines}\n}}}}\n')


def _kept(one: Standing, size: int, case: Case) -> dict[str, Any]:
    """Each choice's votes, a round at a time. Of a value that the model brought in, whether it is right."""
    pool = one.weighed.pool
    values = [pool.values[choice.value] for choice in one.weighed.choices]
    rounds = np.round([votes for votes in one.votes if votes is not None], 3).T.tolist()
    kept: dict[str, Any] = dict(zip([*(_digest(str(v)) for v in values), _ABSENT], rounds, strict=False))
    if len(one.chances) > size:
        is_right = any(equal(values[-1], answer) for answer in answers_to(case, pool.query.field))
        kept["brought in"] = {"votes": kept.pop(_digest(str(values[-1]))), "right": is_right}
    return kept


def measured(
    ranked: Sequence[Ranked], chances: Sequence[np.ndarray]
) -> Iterator[tuple[MeasuredModel, list[Voted]]]:
    """Each model, with the unsure fields where it was offered all of the likely choices."""
    for path in sorted(FOLDER.glob("*.json")):
        kept, found = _read(path), []
        for one, chance in zip(ranked, chances, strict=True):
            if voting.is_unsure(chance) and (odds := kept["votes"].get(_digest(one.example.id))):
                offered = np.array([choice in odds for choice in _choices(one)])
                if chance[offered].sum() > 0.9 * chance.sum():
                    found.append(_voted(one, chance, odds))
        yield MeasuredModel(path.stem.replace("--", "/"), kept["billions"], fit(found)), found


def _voted(one: Ranked, chances: np.ndarray, odds: dict[str, Any]) -> Voted:
    right, rows = one.right, [odds.get(choice, [0] * len(odds[_ABSENT])) for choice in _choices(one)]
    if other := odds.get("brought in"):
        chances, right = voting.with_another_choice(chances), np.insert(right, -1, other["right"])
        rows.insert(-1, other["votes"])
    return Voted(one, chances, right, list(np.array(rows, float).T))


def fit(voted: Sequence[Voted]) -> Say:
    """For each round in turn, the weights under which the right answers are likeliest.

    They are drawn towards nothing, so that a model that was asked less has less say.
    """
    say: Say = []
    for turn in range(voting.ROUNDS):
        asked = [(one.after(say), one.rounds[turn], one.right) for one in voted if len(one.rounds) > turn]
        fields = [
            (voting.terms(chances, votes), np.append(right, not right.any()))
            for chances, votes, right in asked
            if voting.is_unsure(chances)
        ]
        found = choice_model.fit(fields, voting.NO_SAY) - voting.NO_SAY
        say.append(np.round(found * min(1, len(voted) / _ENOUGH), 3).tolist())
    return say


def out_of_fold(voted: Sequence[Voted], rounds: int = voting.ROUNDS) -> list[np.ndarray]:
    folds = [fit([one for one in voted if fold_of(one.ranked.example.site) != fold]) for fold in range(FOLDS)]
    return [one.after(folds[fold_of(one.ranked.example.site)][:rounds]) for one in voted]


def whole(
    voted: Sequence[Voted], ranked: Sequence[Ranked], chances: Sequence[np.ndarray], bar: float
) -> tuple[list[Ranked], list[np.ndarray]]:
    """Every field of the requests that were voted on. Their chances are scaled so that `bar` does for all."""
    after = {
        one.ranked.example.id: (
            replace(one.ranked, right=one.right),
            new * bar / voting.bar_after(one.chances, new, bar),
        )
        for one, new in zip(voted, out_of_fold(voted), strict=True)
    }
    asked = {one.ranked.example.case for one in voted}
    pairs = zip(ranked, chances, strict=True)
    found = [after.get(one.example.id, (one, own)) for one, own in pairs if one.example.case in asked]
    found = [pair for pair in found if pair[0].example.set != "prompt-only"]
    return [one for one, _ in found], [own for _, own in found]


def _read(path: Path) -> Any:
    return json.loads(path.read_text())


def _choices(one: Ranked) -> list[str]:
    return [*(_digest(str(value)) for value in one.weighed.pool.values), _ABSENT]


def _digest(text: str) -> str:
    """The pages are their publishers', so none of their text is kept."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
