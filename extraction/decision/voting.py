"""What a language model's votes do to a field's chances."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

_SURE = 0.97
"""The model is asked under this confidence. It is over the bar, so that a vote can also hold a value."""
ROUNDS = 2
NO_SAY = np.eye(6)[0]
"""The weights of `terms` that leave the chances as they were."""
_FLOOR = 0.03


def is_unsure(chances: np.ndarray) -> bool:
    return len(chances) > 1 and chances.max() < _SURE


def with_another_choice(chances: np.ndarray) -> np.ndarray:
    """A value from outside the shortlist takes half the chance that the answer is none of the choices."""
    return np.insert(chances, -1, max(1 - chances.sum(), 0) / 2)


def after_votes(chances: np.ndarray, votes: np.ndarray, weights: Sequence[float]) -> np.ndarray:
    """By Bayes' rule over the choices, "absent", and an answer that is none of them."""
    return np.asarray(softmax(terms(chances, votes) @ (NO_SAY + weights))[:-1])


def terms(chances: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Votes that sum to little mean that the model would have written something else."""
    found = np.zeros((len(chances) + 1, len(NO_SAY)))
    found[:, 0] = np.log(np.append(chances, max(1 - chances.sum(), 0)) + 1e-7)
    found[:-1, 1:3] = np.column_stack([np.log(votes / (votes.sum() + _FLOOR) + _FLOOR), votes])
    found[-2:, 3:5] = np.eye(2)
    found[-1, 5] = max(1 - votes.sum(), 0)
    return found


def bar_after(before: np.ndarray, after: np.ndarray, bar: float) -> float:
    """A value that only votes took over the bar is allowed half the doubt: most such lie near it."""
    if len(after) > len(before):
        before = with_another_choice(before)
    return bar if before[after.argmax()] >= bar else (1 + bar) / 2
