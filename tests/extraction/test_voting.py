"""How a language model is asked, and what its votes do."""

from decimal import Decimal as D
from types import SimpleNamespace

import numpy as np
import pytest

from extraction.decision import voting, weights
from extraction.llm.base import Reply
from extraction.llm.vote import spellings
from extraction.ranking import shortlist
from tests.extraction.conftest import read, schema, table


def after(chances, *rounds, billions=3.0):
    chances = np.array(chances)
    for votes, say in zip(
        rounds, weights.load().vote_weights(SimpleNamespace(billions=billions)), strict=False
    ):
        chances = voting.after_votes(chances, np.array(votes), say)
    return chances


class Insistent:
    name, fell_back, billions = "scripted", False, 3.0

    def __init__(self, answer):
        self.answer, self.contexts = answer, []

    def ask(self, instructions, context, questions):
        self.contexts.append(context)
        return [Reply(self.answer) for _ in questions]


def test_agreement_publishes_a_likely_value_and_dissent_holds_a_likelier_one():
    bar = weights.load().calibration.bar
    agreed = after(likely := np.array([0.8, 0.17, 0.01]), [1, 0, 0], [1, 0, 0])
    assert agreed[0] >= voting.bar_after(likely, agreed, bar) > bar
    assert voting.is_unsure(likelier := np.array([0.9, 0.07, 0.01]))
    assert after(likelier, [0, 1, 0], [0, 1, 0])[0] < bar


def test_a_model_that_contradicts_itself_publishes_nothing():
    assert after([0.5, 0.45, 0.01], [1, 0, 0], [0, 1, 0]).max() < weights.load().calibration.bar


def test_votes_cannot_publish_a_value_that_is_likely_none_of_the_choices():
    agreed = after(unlikely := np.array([0.02, 0.01, 0.01]), [1, 0, 0], [1, 0, 0])
    assert agreed.max() < voting.bar_after(unlikely, agreed, weights.load().calibration.bar)


def test_a_model_of_unknown_size_has_the_say_of_the_smallest_and_a_tiny_one_has_none():
    chances, votes = [0.5, 0.4, 0.05], [0, 1, 0]
    assert after(chances, votes, billions=None) == pytest.approx(after(chances, votes, billions=1.5))
    assert after(chances, votes, billions=70) == pytest.approx(after(chances, votes, billions=3))
    assert after(chances, votes, billions=0.3) == pytest.approx(chances, abs=1e-5)


def test_a_field_that_stays_unsure_is_asked_again_on_its_labelled_values():
    model = Insistent("no idea")
    result = read("<p>Rate: 1.25</p><p>Rate: 1.75</p>", "Get the rate.", schema(rate="number"), model=model)
    first, second = model.contexts
    assert result.status == "unsure" and result.compressed in first
    assert first != second and all("Rate: 1.25" in text and "Rate: 1.75" in text for text in model.contexts)


def test_no_vote_publishes_a_side_of_a_rate_that_the_prompt_does_not_name():
    rates, fields = table("Currency|Buy|Sell", "USD|36.10|36.52", "EUR|39.05|39.61"), schema(eur="number")
    unnamed = read(rates, "The euro rate.", fields, model=Insistent("39.61"))
    named = read(rates, "¿A cuánto venden el euro?", fields, model=Insistent("39.61"))
    assert (unnamed.status, named.status, named.data) == ("unsure", "ok", {"eur": D("39.61")})
    assert "the prompt names neither" in unnamed.reason


def test_the_model_may_point_at_a_value_that_it_was_shown_and_the_shortlist_lacks(monkeypatch):
    monkeypatch.setattr(shortlist, "SIZE", 1)
    monkeypatch.setattr("extraction.decision.weighing.FROM_OTHER_PARTS", 0)
    body, task = "<p>Rates today: 1.25 1.75</p>", ("Get the rate.", schema(rate="number"))
    (other,) = {D("1.25"), D("1.75")} - {read(body, *task).data["rate"]}

    def offered(answer):
        evidence = read(body, *task, model=Insistent(answer)).evidence["rate"]
        return {evidence.quote, *(one.quote for one in evidence.alternatives)}

    assert offered(str(other)) == {"1.25", "1.75"}
    assert offered("9.99") == {"1.25", "1.75"} - {str(other)}


@pytest.mark.parametrize(
    ("value", "quote", "spelled"),
    [
        (D("13700.50"), "₹13,700.50", ["₹13,700.50", "13,700.50", "13700.50", "13700.5"]),
        (D("-1.35"), "-1,35 %", ["-1,35", "-1.35"]),
        (12, "twelve", ['twelve"', '12"']),
        ("Acme (UK)", "Acme (UK)", ['Acme (UK"']),
        ("word " * 30, "word " * 30, [" ".join(["word"] * 18)]),
        ([100, 200], "100 ; 200 (2)", ["100"]),
        (False, "Sold out", ['no"']),
    ],
)
def test_the_ways_in_which_a_model_may_write_a_value(value, quote, spelled):
    assert spellings(value, quote) == spelled
