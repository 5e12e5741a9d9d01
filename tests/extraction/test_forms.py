"""Values with a form of their own, and rows that a prompt chooses by their place."""

from datetime import date

import pytest

from extraction.result import Status
from extraction.text.dates import find_ranges
from tests.extraction.conftest import page, read, schema, table

CONTACT = (
    "<h1>Contact</h1><p>Write to desk@example.org or call us.</p>"
    "<p>Tel. +34 910 555 012, Fax +34 910 555 013</p>"
)
RANKING = table("#|Team|Points", *(f"{n}|Team {name}|{40 - 3 * n}" for n, name in enumerate("PQRSTUV", 1)))
SERIES = table("Date|Rate", "2024-03-06|7.15", "2024-03-05|7.12", "2024-03-04|7.09")


@pytest.mark.parametrize(
    ("body", "prompt", "expected"),
    [
        (CONTACT, "The e-mail address", {"email": "desk@example.org"}),
        (CONTACT, "The phone and the fax", {"phone": "+34 910 555 012", "fax": "+34 910 555 013"}),
        ("<h1>Tool</h1><p>Download version 2.14.1 now</p>", "The version", {"version": "2.14.1"}),
    ],
)
def test_a_text_is_cut_to_its_form(body, prompt, expected):
    result = read(body, prompt, schema(**dict.fromkeys(expected, "string")))
    assert (result.status, result.data) == (Status.OK, expected)


@pytest.mark.parametrize(
    ("body", "prompt", "expected"),
    [
        ("<h1>Atlas</h1><p>Paperback 9780306406157 in stock</p>", "The ISBN", {"isbn": "9780306406157"}),
        ("<h1>Fund</h1><p>Class A IE00B4L5Y983 daily</p>", "The ISIN", {"isin": "IE00B4L5Y983"}),
        (RANKING, "The team in fifth place", {"team": "Team T"}),
        (RANKING, "The second to last team", {"team": "Team U"}),
    ],
)
def test_a_text_cut_to_its_form_or_chosen_by_its_place_is_right_or_held(body, prompt, expected):
    result = read(body, prompt, schema(**dict.fromkeys(expected, "string")))
    assert result.status is Status.UNSURE or (result.status, result.data) == (Status.OK, expected)


def test_a_text_of_another_form_is_not_published_under_the_right_label():
    body = "<h1>Contact</h1><dl><dt>E-mail</dt><dd>Use the form</dd><dt>City</dt><dd>Lima</dd></dl>"

    assert read(body, "The e-mail address", schema(email="string")).status is Status.UNSURE


def test_the_earliest_row_is_found_by_its_date_or_held():
    result = read(SERIES, "The oldest rate", schema(rate="number"))
    assert result.status is Status.UNSURE or str(result.data["rate"]) == "7.09"


def test_the_latest_row_is_not_published_as_the_previous_one():
    result = read(SERIES, "The previous rate", schema(rate="number"))

    assert result.status is Status.UNSURE or str(result.data["rate"]) == "7.12"


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("del 3 al 9 de mayo de 2026", [(date(2026, 5, 3), date(2026, 5, 9))]),
        ("May 30 - June 2, 2026", [(date(2026, 5, 30), date(2026, 6, 2))]),
        ("12–14 October 2026", [(date(2026, 10, 12), date(2026, 10, 14))]),
        ("30 December - 2 January 2027", []),
        ("30 - 31 February 2026", []),
    ],
)
def test_the_ends_of_a_range_share_their_month_and_year(text, ends):
    assert [(first.value, last.value) for first, last in find_ranges(text)] == ends


def test_a_range_gives_a_start_and_an_end_or_is_held():
    fair = page("<h1>Feria del libro</h1><p>Fechas: del 3 al 9 de mayo de 2026</p>", "es")

    result = read(fair, "La fecha de inicio y la de fin", schema(inicio="date", fin="date"))

    assert result.status is Status.UNSURE or result.data == {"inicio": "2026-05-03", "fin": "2026-05-09"}


def test_a_date_that_is_struck_out_gives_way():
    body = "<h1>Call for papers</h1><p>Deadline: <s>3 May 2026</s> 17 May 2026</p>"

    assert read(body, "The deadline", schema(deadline="date")).data == {"deadline": "2026-05-17"}


def test_a_struck_date_with_no_successor_is_not_published():
    body = "<h1>Call for papers</h1><p>Deadline: <s>3 May 2026</s> postponed</p>"

    assert read(body, "The deadline", schema(deadline="date")).status is Status.UNSURE


def test_lines_that_count_up_are_a_list():
    body = "<h1>Steps</h1><p>1. Wash the rice<br>2. Boil the water<br>3. Serve it hot</p>"

    steps = read(body, "List the steps", schema(steps={"type": "array", "items": {"type": "string"}}))

    assert [step.split()[-1] for step in steps.data["steps"]] == ["rice", "water", "hot"]
