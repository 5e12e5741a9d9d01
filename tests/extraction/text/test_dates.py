from datetime import date

import pytest
from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from extraction.text.cldr_data import LANGUAGES
from extraction.text.dates import DateError, find_dates, infer_order, parse_date


def read(text, *others, **hints):
    return parse_date(text, infer_order([text, *others], **hints))


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-01",
        "2026-03-01T10:15:00Z",
        "2026/3/1",
        "01.03.2026",
        "1. 3. 2026",
        "Fecha Valor: Domingo, 01 Marzo 2026",
        "1º de marzo del 2026",
        "1 de março de 2026",
        "1er mars 2026",
        "Stand: 1. März 2026, 10:40 Uhr",
        "March 1st, 2026",
        "the 1st of March, 2026",
        "Mar. 1 2026",
        "01-MAR-26",
        "1 de Marzo de 2.026",
        "Sun Mar 1 10:00:00 UTC 2026",
        "Act.01.03.2026",
        "01MAR2026",
        "1 марта 2026 г.",
        "2026. március 1.",
        "2026年3月1日",
        "Sunday 03/01/2026",
        "domingo 01/03/2026",
    ],
)
def test_dates_that_explain_themselves(text):
    found = parse_date(text)
    assert (found.value, found.ambiguity) == (date(2026, 3, 1), None)


@pytest.mark.parametrize(
    ("others", "hints", "month"),
    [
        (["25/12/2021"], {"language": "en-US"}, 1),
        (["12/25/2021"], {"language": "es"}, 4),
        ([], {"language": "es"}, 1),
        ([], {"language": "en-GB"}, 1),
        ([], {"language": "en-US"}, 4),
        (["25/12/2021"], {"locale": "en_US"}, 4),
    ],
)
def test_locale_then_other_dates_then_language(others, hints, month):
    found = read("04/01/2022", *others, **hints)
    assert (found.value.month, found.ambiguity) == (month, None)


@pytest.mark.parametrize(
    ("others", "language"), [([], None), ([], "en"), (["25/12/2021", "12/25/2021"], "es")]
)
def test_ambiguity_is_reported_with_both_readings(others, language):
    found = read("04/01/2022", *others, language=language)
    assert {found.value, found.alternative} == {date(2022, 1, 4), date(2022, 4, 1)}
    assert "locale" in found.ambiguity


@pytest.mark.parametrize(
    "text",
    ["31/02/2024", "31 de enero", "March 2020", "v1.2.10", "10.10.10.10", "12 items 2024", "16-11-11-3"],
)
def test_what_is_no_whole_date(text):
    with pytest.raises(DateError):
        parse_date(text)


def test_both_ends_of_a_range():
    assert [found.value.day for found in find_dates("13/01/2024-15/01/2024")] == [13, 15]


def test_the_page_language_wins_a_month_name_that_two_share():
    assert read("5 listopada 2024", language="pl").value.month == 11
    assert read("5. listopada 2024.", language="hr").value.month == 10


@settings(deadline=None, max_examples=400)
@given(
    st.dates(date(1970, 1, 1), date(2060, 1, 1)),
    st.sampled_from([*sorted(LANGUAGES), "en_GB", "pt_PT", "de_AT"]),
    st.sampled_from(["medium", "long", "full"]),
)
def test_what_cldr_writes_is_read_back(value, locale, width):
    assert read(format_date(value, width, locale), locale=locale).value == value


@settings(deadline=None, max_examples=400)
@given(st.lists(st.sampled_from([*"0123/.-, \n٣", "12", "31", "2024", "may", " de ", "lunes"])).map("".join))
def test_any_text_gives_dates_at_true_places(text):
    end = 0
    for found in find_dates(text, infer_order(text)):
        assert found.start >= end
        assert text[found.start : found.end] == found.text
        end = found.end


@pytest.mark.parametrize(
    ("text", "page", "year", "is_sure"),
    [
        ("18-Apr-68", "The 1967–68 season", 1968, True),
        ("18/04/68", "Bonds due in 2068", 2068, True),
        ("18/04/71", "Bonds due in 2071", 2071, True),
        ("Thursday, 18/04/68", "", 1968, True),
        ("18-Apr-68", "© 2026", 2068, False),
        ("18-Apr-85", "© 2026", 1985, True),
        ("18-Apr-26", "Since 1926", 2026, True),
    ],
)
def test_the_page_tells_the_century_of_a_far_year_in_two_digits(text, page, year, is_sure):
    found = read(text, page)
    assert (found.value, not found.ambiguity) == (date(year, 4, 18), is_sure)
