"""What a language model is shown, and what its votes do."""

from types import SimpleNamespace

import numpy as np
import pytest

import extraction
from extraction.decision import voting, weights
from tests.extraction.conftest import page, table


def after(chances, votes, billions=3.0):
    say = weights.load().vote_weights(SimpleNamespace(billions=billions))
    return voting.after_votes(np.array(chances), np.array(votes), say)


def test_agreement_publishes_a_likely_value_and_dissent_holds_a_likelier_one():
    bar = weights.load().calibration.bar
    agreed = after(likely := np.array([0.8, 0.17, 0.01]), [1, 0, 0])
    assert agreed[0] >= voting.bar_after(likely, agreed, bar) > bar
    assert voting.is_unsure(likelier := np.array([0.9, 0.07, 0.01]))
    assert after(likelier, [0, 1, 0]).max() < bar


def test_a_vote_cannot_publish_a_value_that_is_likely_none_of_the_choices():
    assert after([0.1, 0.05, 0.01], [1, 0, 0]).max() < weights.load().calibration.bar


def test_a_model_of_unknown_size_has_the_say_of_the_smallest_and_a_tiny_one_has_none():
    chances, votes = [0.5, 0.4, 0.05], [0, 1, 0]
    assert after(chances, votes, None) == pytest.approx(after(chances, votes, 1.5))
    assert after(chances, votes, 70) == pytest.approx(after(chances, votes, 3))
    assert after(chances, votes, 0.3) == pytest.approx(chances)


def test_the_model_reads_the_subject_and_then_the_values_in_the_pages_order():
    body = "<h1>Markets</h1><h2>Grain</h2>" + table("Crop|Price", "Wheat|541", "Oats|301", "Barley|412")
    subject, section, *rows = extraction.compress(page(body), "The price of barley.").splitlines()
    assert "Markets" in subject and section == "# Grain"
    assert [row.split()[0] for row in rows if "Price" in row][:3] == ["Wheat", "Oats", "Barley"]


def test_a_sentence_is_not_repeated_for_each_of_its_figures():
    body = (
        "<p>At noon the harbour had 14 ships moored, 6 waiting and 3 leaving, said the master's office.</p>"
    )
    assert extraction.compress(page(body), "How many ships are waiting?").count("6 waiting") == 1
