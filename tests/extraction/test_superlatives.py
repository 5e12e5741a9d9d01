"""One value of a long list, picked by "the cheapest" or "the highest"."""

from decimal import Decimal as D

import pytest

from extraction import correct, reading
from extraction.candidates.document import Document
from extraction.chosen import ChosenValue, FieldDecision
from extraction.decision.superlatives import settle, superlative
from extraction.query.field_query import make_queries
from extraction.schema import fields_of
from tests.extraction.conftest import page, read, schema, table

NAMES = [f"Station {first}{second}" for first in "ABC" for second in "klmnopqr"]


def prices(shift=0, below=""):
    cents = [150 + (at * 7 + shift + 5) % 24 for at in range(24)]
    rows = (
        f"{name}|{['Leeds', 'York'][at % 2]}|${cents[at] / 100:.2f}|${(400 - cents[at]) / 100:.2f}"
        for at, name in enumerate(NAMES)
    )
    return page(f"<h1>Fuel prices</h1>{table('Station|Town|Diesel|Petrol', *rows)}{below}")


def picked(prompt, shown=None, **types):
    [query] = make_queries(prompt, fields_of(schema(**types)), None)
    return reading._by_superlative(superlative(query), query, Document(shown or prices()))


@pytest.mark.parametrize(
    ("prompt", "types", "value"),
    [
        ("The lowest diesel price", {"diesel": "number"}, D("1.50")),
        ("The highest petrol price", {"petrol": "number"}, D("2.50")),
        ("Which station has the cheapest petrol?", {"station": "string"}, "Station Aq"),
    ],
)
def test_the_row_is_found_by_comparing(prompt, types, value):
    assert picked(prompt, **types).value == value


@pytest.mark.parametrize(
    "prompt",
    [
        "The lowest diesel price in York",
        "The second lowest diesel price",
        "The lowest diesel price at night",
        "The diesel price at the largest station",
        "The price at the cheapest station",
    ],
)
def test_a_further_condition_or_an_unclear_measure_is_not_guessed(prompt):
    assert picked(prompt, diesel="number") is None


def test_the_name_of_a_column_is_no_condition_though_some_rows_have_it():
    shown = page(table("Station|Price", "North Station|$1.49", "Bridge|$1.47", "Meadow|$1.52", "Ford|$1.55"))
    assert picked("The cheapest station", shown, station="string").value == "Bridge"


def test_the_cheapest_of_one_page_of_several_is_held():
    shown = prices(below="<p>Page 1 of 3")
    assert "Page 1 of 3" in picked("The lowest diesel price", shown, diesel="number").doubt


def test_a_recipe_follows_the_extreme_but_not_through_half_a_list():
    task = ("The lowest diesel price", schema(diesel="number"))
    recipe = correct(prices(), read(prices(), *task), {}).recipe
    again = read(prices(shift=9), *task, recipe=recipe)
    assert (again.method, again.data) == ("recipe", {"diesel": D("1.50")})
    assert "incomplete" in read(prices().marked("scrolling was stopped"), *task, recipe=recipe).reason


def settled(prompt, quote, shown, **types):
    """With a reader that is sure of the first value so written."""
    [query], document = make_queries(prompt, fields_of(schema(**types)), None), Document(shown)
    found = next(figure for figure in document.figures if figure.quote == quote)
    asked, sure = superlative(query), FieldDecision(ChosenValue(found.value, found), 0.99)
    return settle(asked, sure, reading._by_superlative(asked, query, document))


def test_a_sure_reader_is_overruled_by_the_figures():
    decision = settled("The lowest diesel price", "$1.55", prices(), diesel="number")
    assert (decision.value, decision.alternatives[0][0].value) == (D("1.50"), D("1.55"))


@pytest.mark.parametrize("heading", ["", "<h2>Cheapest stations</h2>"])
def test_a_sure_reader_does_not_publish_the_cheapest_of_one_page_of_several(heading):
    rows = table("Station|Diesel", "North|$1.41", "Bridge|$1.47", "Meadow|$1.52", "Ford|$1.55")
    shown = page(f"<h1>Fuel prices</h1>{heading}{rows}<p>Page 1 of 3")
    assert "Page 1 of 3" in settled("The lowest diesel price", "$1.41", shown, diesel="number").doubt


def test_a_figure_outside_the_list_is_held_unless_the_page_calls_it_the_lowest():
    task = ("The lowest diesel price", "$1.20")
    assert "also has '$1.20'" in settled(*task, prices(below="<p>Diesel: $1.20"), diesel="number").doubt
    decision = settled(*task, prices(below="<p>Cheapest diesel this year: $1.20"), diesel="number")
    assert (decision.value, decision.doubt) == (D("1.20"), "")


def test_a_named_row_needs_no_comparing():
    shown = page(table("Day|High|Low", "Monday|21|12", "Tuesday|24|13", "Friday|19|11"))
    decision = settled("The highest temperature on Monday", "21", shown, high="number")
    assert (decision.value, decision.doubt) == (21, "")
