"""The date on which a reading is in force."""

from decimal import Decimal as D
from pathlib import Path

import pytest

from extraction import Choice, CorrectionError, Page, extract
from tests.extraction.conftest import schema, table
from tests.extraction.recipes.scripts import Job
from tests.support import traps

RATES = table("Currency|Rate", "USD|36.52", "EUR|39.61")
BOX = "<h1>Bank</h1><div><h2>Rates</h2>" + RATES + "<p>Value date: {}</p></div>"


def job_on(body):
    return Job(body, "The dollar.", schema(usd="number"), usd=D("36.52"))


@pytest.mark.parametrize(
    ("body", "day"),
    [
        (BOX.format("Tuesday, 5 January 2027"), "2027-01-05"),
        (RATES.replace("<table>", "<table><caption>Rates on 5 January 2027</caption>"), "2027-01-05"),
        (table("Date|USD", "2027-01-04|36.10", "2027-01-05|36.52"), "2027-01-05"),
        (RATES.replace("Currency", "2027-01-05"), "2027-01-05"),
        ("<p>Vigentes desde el 5 de enero de 2027</p>" + RATES, "2027-01-05"),
        ("<p>Customer since 5 January 2027</p>" + RATES, None),
        (table("Date|USD", "2027-01-04|36.52", "2027-01-05|36.10"), None),
        ("<h1>Stool</h1><p>$36.52</p><p>Delivery by 5 January 2027</p>", None),
        ("<h1>Stool</h1><p>$36.52</p><p>5 January 2027: we open in Leeds</p>", None),
        (RATES + "<h2>News</h2><p>Updated 5 January 2027</p>", None),
        (RATES + "<p>Valid until 5 January 2027</p>", None),
        (RATES + "<p>As of 4 January 2027</p><p>Effective 5 January 2027</p>", None),
    ],
    ids=[
        "box",
        "caption",
        "latest row",
        "corner",
        "valid since",
        "since",
        "older row",
        "delivery",
        "news",
        "another section",
        "an end",
        "two",
    ],
)
def test_the_date_is_taken_only_when_it_surely_dates_the_values(body, day):
    result = job_on(body).result
    assert (result.in_force_on, result.data) == (day, {"usd": D("36.52")})


def test_a_row_that_was_asked_for_by_its_date_does_not_follow_the_newest():
    series = table("Date|USD", "2027-01-04|36.10", "2027-01-05|36.52")
    job = Job(series, "The dollar on 5 January 2027.", schema(usd="number"), usd=D("36.52"))
    assert job.result.in_force_on is None


def test_a_released_recipe_gains_the_date_at_its_first_replay():
    frozen = traps.rows(Path(__file__).parents[2] / "release" / "recipes" / "recipes.jsonl")
    row = next(row for row in frozen if row["id"] == "overruled-0")
    dated = Page(row["html"] + "<p>Value date: 5 January 2027</p>")
    result = extract(dated, row["prompt"], recipe=row["recipe"], same_subject=True)
    assert (result.method, result.in_force_on, "in_force" in result.recipe) == ("recipe", "2027-01-05", True)


def test_the_date_is_found_among_like_sections():
    section = "<section><h2>{}</h2><div><i>EUR</i> <b>{}</b></div><div><i>USD</i> <b>{}</b></div>{}</section>"
    body = "".join(
        section.format(*parts)
        for parts in (
            ("Cash", "40.10", "37.20", "<p>Value date: 4 January 2027</p>"),
            ("Cards", "40.30", "37.40", ""),
            ("Official", "39.61", "36.52", "<p>Value date: 5 January 2027</p>"),
        )
    )
    assert job_on(body).result.in_force_on == "2027-01-05"


def test_the_date_is_replayed_and_its_loss_is_held_once():
    job = job_on(BOX.format("5 January 2027"))
    job.publishes(BOX.format("Wednesday, 6 January 2027"))
    assert (job.result.method, job.result.in_force_on) == ("recipe", "2027-01-06")
    assert job.result.in_force_evidence.label == "Value date"
    undated = BOX.replace("<p>Value date: {}</p>", "")
    assert "the date in force" in job.holds(undated)
    assert job.confirm().in_force_on is None
    job.publishes(undated)
    job.publishes(BOX.format("7 January 2027"))
    assert job.result.in_force_on == "2027-01-07"


def test_an_operator_corrects_the_date_or_clears_it_for_good():
    body = BOX + "<p>Settles {}</p>"
    job = job_on(body.format("5 January 2027", "7 January 2027"))
    (other,) = job.result.in_force_evidence.alternatives
    assert job.confirm(in_force=Choice(place=other.place)).in_force_on == "2027-01-07"
    assert job.read(body.format("6 January 2027", "8 January 2027")).in_force_on == "2027-01-08"
    with pytest.raises(CorrectionError, match="on the page"):
        job.confirm(in_force=Choice(typed="2027-01-09"))
    assert job.confirm(in_force=Choice()).in_force_on is None
    assert job.confirm().in_force_on is None
    job.publishes(body.format("7 January 2027", "9 January 2027"))
    assert job.result.in_force_on is None
