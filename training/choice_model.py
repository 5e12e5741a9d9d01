"""A conditional logit: the weights under which the right one of each field's choices is likeliest."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

_MISLABELLED = 1e-3
"""Added to each likelihood, so that one wrong label cannot pull the weights far."""


def fit(fields: Sequence[tuple[np.ndarray, np.ndarray]], centre: np.ndarray) -> np.ndarray:
    """A field is each choice's terms, and which choices are right. The weights are drawn to `centre`."""
    width = max((len(own) for _, own in fields), default=1)
    terms, right = np.zeros((len(fields), width, len(centre))), np.zeros((len(fields), width), bool)
    offered = right.copy()
    for at, (rows, marks) in enumerate(fields):
        own = np.s_[at, : len(marks)]
        terms[own], right[own], offered[own] = rows, marks, True

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        shares = softmax(np.where(offered, terms @ weights, -np.inf), axis=1)
        won, away = (shares * right).sum(axis=1, keepdims=True), weights - centre
        slopes = np.einsum("fc,fct->t", shares * (won - right) / (won + _MISLABELLED), terms)
        return float(away @ away - np.log(won + _MISLABELLED).sum()), slopes + 2 * away

    return np.asarray(minimize(loss, centre, method="L-BFGS-B", jac=True).x)
