"""The fit that weighs the reader's opinions, and a language model's votes."""

import numpy as np
import pytest
from scipy.special import softmax

from training import choice_model


def test_it_finds_the_weights_that_the_choices_were_drawn_by():
    chance, weights, fields = np.random.default_rng(0), [1.0, -2.0, 0.5], []
    for count in chance.integers(2, 6, 2000):
        terms = chance.normal(size=(count, 3))
        fields.append((terms, np.arange(count) == chance.choice(count, p=softmax(terms @ weights))))
    assert choice_model.fit(fields, np.zeros(3)) == pytest.approx(weights, rel=0.15)


def test_with_no_evidence_the_weights_stay_at_their_centre():
    assert choice_model.fit([], np.array([1.0, 0.0])).tolist() == [1, 0]
