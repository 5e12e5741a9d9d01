"""What a language model is shown of the fields that are unsure, and what its votes do to their chances."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from extraction.compression.excerpt import excerpt
from extraction.decision.weighing import Weighed

_SURE = 0.97
"""The model is asked under this confidence. It is over the bar, so that a vote can also hold a value."""
TERMS = 4
_FEWEST, _MOST, _UNLIKELY = 4, 6, 0.01
_FLOOR = 0.03


def is_unsure(chances: np.ndarray) -> bool:
    return len(chances) > 1 and chances.max() < _SURE


def shown(fields: Sequence[tuple[Weighed, np.ndarray]], max_chars: int | None = None) -> str:
    """The time of a vote goes on reading, so choices that no vote could save are left out."""
    return excerpt([(weighed.pool, _likeliest(weighed, chances)) for weighed, chances in fields], max_chars)


def _likeliest(weighed: Weighed, chances: np.ndarray) -> list[int]:
    order = np.argsort(-chances[:-1], kind="stable")[:_MOST]
    return [
        weighed.choices[at].place
        for turn, at in enumerate(order)
        if turn < _FEWEST or chances[at] > _UNLIKELY
    ]


def after_votes(chances: np.ndarray, votes: np.ndarray, weights: Sequence[float]) -> np.ndarray:
    """By Bayes' rule over the choices, "absent", and an answer that is none of them."""
    prior = np.append(chances, max(1 - chances.sum(), 0))
    terms = np.zeros((len(prior), TERMS))
    terms[:-1, :2] = np.column_stack([np.log(votes + _FLOOR), votes])
    terms[-2:, 2:] = np.eye(2)
    return np.asarray(softmax(np.log(prior + 1e-9) + terms @ weights)[:-1])


def bar_after(before: np.ndarray, after: np.ndarray, bar: float) -> float:
    """A value that only a vote took over the bar is allowed half the doubt: most such lie near it."""
    return bar if before[after.argmax()] >= bar else (1 + bar) / 2
