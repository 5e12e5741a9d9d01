from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from extraction.numerals import NumberError, find_numbers, infer_convention, parse_number


def read(text, *others, **hints):
    return parse_number(text, infer_convention([text, *others], **hints))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1.234,56", "1234.56"),
        ("1,234.56", "1234.56"),
        ("1 234 567,8", "1234567.8"),
        ("1\xa0234", "1234"),
        ("1\u202f234,567", "1234.567"),
        ("1'234.50", "1234.50"),
        ("CHF 1’234.–", "1234"),
        ("1.299,- €", "1299"),
        ("12,34,567.89", "1234567.89"),
        ("1.234.567", "1234567"),
        ("$1'250,000.00", "1250000.00"),
        ("Q7.65", "7.65"),
        ("1億2000万", "120000000"),
        ("0,125", "0.125"),
        ("1234.567", "1234.567"),
        ("139,40160000", "139.40160000"),
        ("0.12345678901234567890123456789012", "0.12345678901234567890123456789012"),
        (".75", "0.75"),
        ("−3", "-3"),
        ("–3,5 °C", "-3.5"),
        ("-$4.50", "-4.50"),
        ("$-4.50", "-4.50"),
        ("1.234,56-", "-1234.56"),
        ("$(1,234.50)", "-1234.50"),
        ("(2020)", "2020"),
        ("+0.43%", "0.43"),
        ("Bs.36,50", "36.50"),
        ("USD36.50", "36.50"),
        ("S/ 52.30", "52.30"),
        ("R$ 1.887.316,13", "1887316.13"),
        ("$19⁹⁹", "19.99"),
        ("1.299⁹⁵ €", "1299.95"),
        ("19€99", "19.99"),
        ("1½", "1.5"),
        ("1.5e3", "1500"),
        ("5,97 × 10²⁴ kg", "5970000000000000000000000"),
        ("١٢٣٫٤٥", "123.45"),
        ("26.9M", "26900000"),
        ("11.49B", "11490000000"),
        ("6.21K", "6210"),
        ("€105.6m", "105600000"),
        ("£1.2bn", "1200000000"),
        ("105,60 Mill. £", "105600000"),
        ("2,5 Mio. €", "2500000"),
        ("1,1 Mrd.", "1100000000"),
        ("900 mil €", "900000"),
        ("2 billion", "2000000000"),
        ("1 billón", "1000000000000"),
        ("3,2 bilhões", "3200000000"),
        ("1,5 млн", "1500000"),
        ("₹2.5 crore", "25000000"),
        ("人口3.5万人", "35000"),
        ("1,69 m", "1.69"),
        ("40 min", "40"),
        ("12 km", "12"),
        ("5 MB", "5"),
        ("85 M²", "85"),
        ("3 miles", "3"),
    ],
)
def test_spellings_that_explain_themselves(text, value):
    number = parse_number(text)
    assert (str(number.value), number.ambiguity) == (value, None)


@pytest.mark.parametrize(
    ("text", "locale", "value"),
    [
        ("1,2 M de suscriptores", "es", 1_200_000),
        ("850 mil", "es", 850_000),
        ("1 millón 200 mil 500 pesos", "es", 1_200_500),
        ("1´234.567", "es", 1_234_567),
        ("1'234.567", "de-CH", Decimal("1234.567")),
        ("3,4 mil millones", "es", 3_400_000_000),
        ("2 billones", "es", 2 * 10**12),
        ("2 billions", "fr", 2 * 10**12),
        ("3,15 Bill. £", "en", 3_150_000_000),
        ("4,5 mi", "pt-BR", 4_500_000),
        ("4.5 mi", "en", Decimal("4.5")),
        ("900 dzd. €", "nl", 900_000),
        ("9.776", "es_VE", 9776),
        ("9.776", "es-MX", Decimal("9.776")),
        ("1,659 €", "de", Decimal("1.659")),
    ],
)
def test_locale_decides(text, locale, value):
    number = read(text, locale=locale)
    assert (number.value, number.ambiguity) == (value, None)


def test_ambiguity_is_reported_with_both_readings():
    number = read("9.776")
    assert (number.value, number.alternative) == (9776, Decimal("9.776"))
    assert "'9.776' may be 9776 or 9.776" in number.ambiguity
    assert "locale" in number.ambiguity


@pytest.mark.parametrize(
    ("text", "others", "language"),
    [
        ("9.776", ["1.234,56", "1,234.56"], "es"),
        ("3,340", [], "es"),
        ("S/ 3.745", [], "es"),
        ("$5.000", [], "en"),
        ("1,2 B", [], "es"),
        ("12 MM", [], "es"),
        ("5 mil", [], "en"),
        ("(1,234.50)", [], "en"),
        ("in 3 100 metre races", [], "en"),
    ],
)
def test_what_stays_ambiguous(text, others, language):
    assert read(text, *others, language=language).ambiguity


def test_other_numbers_outrank_the_language_and_a_locale_outranks_both():
    assert read("2.498", "105,60 Mill. £", language="en").value == 2498
    assert read("3.745", "S/ 52.30", language="es").value == Decimal("3.745")
    assert read("2.498", "105,60 €", locale="en").value == Decimal("2.498")


def test_sizes_and_model_names_do_not_turn_a_price_into_a_fraction():
    number = read("$3.499", "9.5", "10.5", "11.5", "Runner 5.4", language="es-AR")
    assert (number.value, number.ambiguity) == (3499, None)


def test_each_table_of_a_mixed_page_has_its_own_convention():
    notes, wires = ["73,2500", "1,250"], ["73.9800", "1.250"]
    page = infer_convention(notes + wires, language="es")
    assert page.decimal is None
    assert [infer_convention(cells, within=page).decimal for cells in (notes, wires, ["7"])] == [
        ",",
        ".",
        None,
    ]


def test_brackets_are_negative_in_a_column_of_accounts():
    number = read("(310)", "1,200.00", "(45.10)", "980.25", "77.00")
    assert (number.value, number.ambiguity) == (-310, None)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("S/ 52.30-37%", ["52.30", "37"]),
        ("5 / 20", ["5", "20"]),
        ("10-20", ["10", "20"]),
        ("5 m £20", ["5", "20"]),
        ("12\n345", ["12", "345"]),
        ("17,098,246 (6,601,667)", ["17098246", "6601667"]),
        ("M185 on 30.06.2018, 2020-03-23 or 16/12/2010 at 10:40 from 10.0.0.1", []),
        ("1,23,4", []),
        ("9" * 41, []),
    ],
)
def test_numbers_in_running_text(text, values):
    assert [str(number.value) for number in find_numbers(text)] == values


def test_a_range_may_share_its_multiplier():
    low, high = find_numbers("1.5-2 million")
    assert "may apply to '1.5'" in low.ambiguity
    assert (high.value, high.ambiguity) == (2_000_000, None)


def test_the_parts_of_a_number():
    first, second = find_numbers("Worth 105,60 Mill. £, a share of <0.1%")
    assert (first.text, first.digits, first.currency) == ("105,60 Mill. £", "105,60", "£")
    assert first.unscaled == Decimal("105.6")
    assert (second.percent, second.approximate) == (True, True)


@pytest.mark.parametrize("text", ["N.A.", "", "5 / 20", "NaN"])
def test_parse_wants_exactly_one(text):
    with pytest.raises(NumberError):
        parse_number(text)


def test_an_unknown_locale_is_named():
    with pytest.raises(ValueError, match="'klingon'"):
        infer_convention(locale="klingon")


@settings(deadline=None, max_examples=300)
@given(
    st.integers(0, 6).flatmap(lambda places: st.decimals(-(10**12), 10**12, places=places)),
    st.sampled_from(["en", "en_IN", "es", "es_MX", "de", "fr", "pt_BR", "ru", "sv", "pl"]),
)
def test_what_cldr_writes_is_read_back_or_called_ambiguous(value, locale):
    text = format_decimal(value, locale=locale, decimal_quantization=False)
    assert read(text, locale=locale).value == value
    blind = parse_number(text)
    assert blind.value == value or (blind.ambiguity and blind.alternative == value)


PIECES = [*"0123456789.,' \xa0\n-−+()%$€eM½²⁹٣٫×", "000", "10", " mil", " millones", "USD", "^", "B"]


@settings(deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text())
def test_any_text_gives_finite_numbers_at_true_places(text):
    end = 0
    for number in find_numbers(text, infer_convention(text, language="es")):
        assert number.value.is_finite()
        assert number.start >= end
        assert text[number.start : number.end] == number.text
        assert number.digits in number.text
        end = number.end


@pytest.mark.parametrize("error", ["#DIV/0!", "#¡DIV/0!", "#ДЕЛ/0!", "#DZIEL/0!", "Err:502"])
def test_a_spreadsheets_error_is_no_number(error):
    assert [number.text for number in find_numbers(f"USD {error} EUR 1.08")] == ["EUR 1.08"]
