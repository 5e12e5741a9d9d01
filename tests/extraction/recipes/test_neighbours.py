"""A figure beside a value may be one of its terms, which masking would hide."""

from datetime import date, timedelta
from decimal import Decimal as D

import pytest

from tests.extraction.conftest import schema, table
from tests.extraction.recipes.scripts import Job

BOX = "<h1>Offer</h1><div><p class=v>{}</p><p>{}</p></div>"
ACCOUNTS = table("Account|Minimum balance|Rate", "Saver|$500|3.10%", "Bond|$1,000|4.25%")
LEAGUE = table("Pos|Team|Pts", "1|Lions|25", "2|Bears|21", "3|Wolves|17")
TODAY = date(2026, 10, 1)


def job_on(first):
    job = Job(first, "The figure of the Bond.", schema(figure="number"), figure=D("4.25"))
    job.publishes(first, visited=TODAY)
    return job


def after_moves(first, days):
    """A job whose value has moved once on each of these days, and nothing else."""
    job = job_on(first)
    for move, day in enumerate(days):
        job.publishes(first.replace("4.25", f"4.3{move + 1}"), visited=TODAY + timedelta(days=day))
    return job


@pytest.mark.parametrize(
    ("first", "old", "new"),
    [
        (ACCOUNTS, "$1,000", "$25,000"),
        (BOX.format("$4.25", "Minimum order: 10"), "10", "50"),
        (BOX.format("Snow: 4.25 m", "Measured at 1,800 m"), "1,800", "2,500"),
        (BOX.format("$4.25", "Check-out 14 March 2027"), "14 March", "21 March"),
    ],
)
def test_a_figure_that_looks_set_may_not_change_with_the_value(first, old, new):
    later, job = first.replace(old, new), job_on(first)
    reason = job.holds(later.replace("4.25", "4.75"), visited=TODAY)
    assert f"had `{old}" in reason and f"now has `{new}" in reason
    assert job_on(first).publishes(later, visited=TODAY) == {"figure": D("4.25")}


@pytest.mark.parametrize(
    ("term", "old", "new"), [("Gauge height: 17 m", "17", "43"), ("Stay until 8 Oct", "8 Oct", "9 Oct")]
)
def test_any_figure_that_has_stood_still_while_the_value_moved_is_asked_about_once(term, old, new):
    first = BOX.format("$4.25", term)
    later = first.replace("4.25", "4.75").replace(old, new)
    assert after_moves(first, [1, 2]).publishes(later, visited=TODAY)
    assert after_moves(first, [1, 1, 1, 1]).publishes(later, visited=TODAY)
    job = after_moves(first, [1, 2, 3])
    assert f"now has `{new}" in job.holds(later, visited=TODAY)
    job.confirm()
    assert job.publishes(first, visited=TODAY)


@pytest.mark.parametrize(
    ("first", "old", "new"),
    [
        (BOX.format("Last: $4.25", "Year's high: $9.15"), "9.15", "9.45"),
        (BOX.format("$4.25", "10 reviews"), "10", "15"),
        (BOX.format("$4.25", "Delivery in 5 days"), "in 5", "in 10"),
        (ACCOUNTS, "$500", "$900"),
    ],
)
def test_the_values_own_kind_routine_counts_and_other_rows_may_change_at_any_time(first, old, new):
    assert after_moves(first, [1, 2, 3]).publishes(first.replace(old, new), visited=TODAY)


def test_a_figure_that_has_changed_once_is_no_term():
    first = BOX.format("$4.25", "Watchers: 17")
    job = job_on(first)
    for day, watchers in enumerate([20, 20, 20, 20, 20, 25], 1):
        later = first.replace("17", str(watchers)).replace("4.25", f"4.{day}1")
        assert job.publishes(later, visited=TODAY + timedelta(days=day))


def test_a_figure_that_the_job_also_reads_may_change():
    fields = schema(rate="number", minimum="number")
    job = Job(ACCOUNTS, "The Bond's rate and minimum.", fields, rate=D("4.25"), minimum=1000)
    assert job.publishes(ACCOUNTS.replace("1,000", "5,000").replace("4.25", "4.75"))["minimum"] == 5000


def test_words_that_are_new_in_the_values_own_row_hold_it():
    later = table("Account|Minimum balance|Rate|Status", "Saver|$500|3.10%|Open", "Bond|$1,000|4.25%|Closed")
    assert "now says `Closed`" in job_on(ACCOUNTS).holds(later)


@pytest.mark.parametrize(
    ("prompt", "fields", "taught"),
    [
        ("The points of the Lions.", schema(x="integer"), 25),
        ("The first team.", schema(x="string"), "Lions"),
        ("List the teams.", schema(x={"items": schema(team="string", points="integer")}), "Lions | 25"),
    ],
)
def test_a_name_that_gains_a_mark_is_held(prompt, fields, taught):
    Job(LEAGUE, prompt, fields, x=taught).holds(LEAGUE.replace("Lions", "Lions (C)"))
