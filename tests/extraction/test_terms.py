"""A figure counts only in the terms that were asked for: its unit, currency, direction, period and kind."""

from decimal import Decimal

import pytest

from extraction.result import Status
from tests.extraction.conftest import read, schema, table


def numbers(*names):
    return schema(**dict.fromkeys(names, "number"))


def facts(*rows):
    pairs = (row.split("|") for row in rows)
    return "<h1>Details</h1><dl>" + "".join(f"<dt>{key}</dt><dd>{text}</dd>" for key, text in pairs) + "</dl>"


DECISION = (
    "<h1>Policy decision</h1><p>The committee raised the policy rate by 0.25 points, from 4.25% to 4.50%.</p>"
)
FIXINGS = table("Purity|AM|PM", "Gold 999|71,420|71,655", "Gold 916|65,421|65,636")


@pytest.mark.parametrize(
    ("body", "prompt", "expected"),
    [
        (facts("Weight|4.4 lb (2.1 kg)", "Colour|Red"), "The weight in kg", {"weight": "2.1"}),
        (facts("Weight|4.4 lb (2.1 kg)", "Colour|Red"), "The weight", {"weight_lb": "4.4"}),
        (
            table("Peak|Height (ft)|Height (m)", "Arval|9,843|3,000", "Bruma|6,890|2,100"),
            "The height of Bruma in metres",
            {"height": "2100"},
        ),
        (
            table("Pair|Rate", "EUR/USD|1.0842", "USD/EUR|0.9223", "GBP/USD|1.2710"),
            "The USD/EUR rate",
            {"rate": "0.9223"},
        ),
        (DECISION, "The new policy rate", {"policy_rate": "4.50"}),
        (DECISION, "The previous policy rate", {"previous_rate": "4.25"}),
        (
            "<h1>Prices</h1><p>Consumer prices fell 0.3% in May.</p>",
            "The change in consumer prices",
            {"change": "-0.3"},
        ),
        (
            facts("Size (W x D x H)|45 x 50 x 90 cm", "Weight|7 kg"),
            "The depth and the height",
            {"depth": "50", "height": "90"},
        ),
        (facts("52-week high-low|31.20 - 18.75", "Volume|9,100"), "The 52-week low", {"low": "18.75"}),
        (FIXINGS, "The PM rate of gold 999", {"gold_999_pm": "71655"}),
        (FIXINGS, "The AM rate of gold 916", {"gold_916_am": "65421"}),
        (
            table("Term|Rate", "1M|3.61%", "3M|3.72%", "1Y|3.95%"),
            "The 3 month rate",
            {"rate": "3.72"},
        ),
        (
            table("Period|Revenue", "Q1 2024|410.5", "Q2 2024|432.1", "Q3 2024|455.8"),
            "The revenue of the second quarter of 2024",
            {"revenue": "432.1"},
        ),
        (
            table("State|Population", "West Virginia|1,770,071", "Virginia|8,715,698", "Ohio|11,785,935"),
            "The population of Virginia",
            {"population": "8715698"},
        ),
        (
            facts("Revenue|$1.2 billion", "Profit|$340 million"),
            "The revenue and the profit, in millions",
            {"revenue": "1200", "profit": "340"},
        ),
        (
            "<h1>Drill</h1><p>£100.00 excl. VAT</p><p>£120.00 incl. VAT</p>",
            "The price with VAT",
            {"price": "120.00"},
        ),
        (
            "<h1>Gold</h1><div><p>24K gold</p><p>$78.40</p></div><div><p>18K gold</p><p>$58.80</p></div>",
            "The price of 24K gold",
            {"price": "78.40"},
        ),
    ],
)
def test_the_figure_in_the_terms_that_were_asked_for_is_chosen(body, prompt, expected):
    result = read(body, prompt, numbers(*expected))

    assert result.data == {name: Decimal(value) for name, value in expected.items()}


@pytest.mark.parametrize(
    ("body", "prompt", "field"),
    [
        (facts("Weight|4.4 lb", "Colour|Red"), "The weight in kg", "weight"),
        (facts("Temperature|71 °F", "Humidity|40%"), "The temperature", "temp_c"),
        (facts("Price|$19.90", "Colour|Red"), "The price in euros", "price"),
        (facts("Salary|$4,200 per month", "Hours|40"), "The annual salary", "salary"),
        (table("Pair|Rate", "EUR/USD|1.0842", "GBP/USD|1.2710"), "The USD/EUR rate", "rate"),
        (table("Currency|Units|Rate", "JPY|100|4.6120", "USD|1|6.9012"), "The rate of one yen", "jpy"),
        (facts("Dimensions|45 x 50 x 90 cm", "Weight|7 kg"), "The depth", "depth"),
        (facts("Inflation forecast|3.1%", "Meetings|8"), "The inflation", "inflation"),
        (facts("GDP per capita|$31,200", "Area|9,100"), "The GDP", "gdp"),
        (facts("Dólar paralelo|52,30", "Visitas|910"), "La tasa oficial del dólar", "usd"),
        ("<h1>Lamp</h1><p>Free shipping over $50.00</p>", "The shipping cost", "shipping"),
        (table("City|Population (thousands)", "Arval|912", "Bruma|455"), "Population of Bruma", "population"),
        (
            table("State|Population", "West Virginia|1,770,071", "Ohio|11,785,935"),
            "Virginia's size",
            "population",
        ),
        (table("Shop|Price", "Alba|$12.10", "Brisa|$15.20", "Cima|$13.40"), "Second highest price", "price"),
        (table("Purity|AM|PM", "Gold 999|71,420|", "Gold 916|65,421|"), "Gold 999, PM rate", "gold_999_pm"),
        (table("Purity|AM", "Gold 999|71,420", "Gold 916|65,421"), "The PM rate of gold 999", "gold_999_pm"),
        (table("Purity|PM", "Gold 999|71,420", "Gold 916|65,421"), "The rate of gold 999", "gold_999_am"),
    ],
)
def test_a_figure_in_other_terms_is_never_published(body, prompt, field):
    result = read(body, prompt, numbers(field))

    assert result.status is Status.UNSURE


def test_the_reason_says_that_the_unit_differs():
    result = read(facts("Weight|4.4 lb", "Colour|Red"), "The weight in kg", numbers("weight"))

    assert "'4.4' is not in the unit, currency or direction that was asked for" in result.reason


def test_a_recommended_price_is_not_the_percentage_beside_it():
    body = "<h1>Steel wheel</h1>" + table("RRP|<s>£43.40</s> (-36%)", "Price per unit|£27.63")
    result = read(body, "What one wheel costs and its RRP.", numbers("price", "rrp"))
    assert (result.status, result.data) == (Status.OK, {"price": Decimal("27.63"), "rrp": Decimal("43.40")})


@pytest.mark.parametrize(("asked", "status"), [("ISA", Status.UNSURE), ("Flexi", Status.OK)])
def test_the_open_tab_is_not_taken_for_a_closed_one(asked, status):
    body = (
        "<title>Flexi loans, ISA rates and cards</title><h1>Welcome to Moneywell</h1>"
        "<p>Ask in a branch about an ISA.</p><h2>Compare</h2>"
        + table("Product|Rate", "Flexi 30 years|4.02%", "Flexi 15 years|3.15%", "Flexi 10 years|3.05%")
        + f"<div hidden>{table('Product|Rate', '1 year ISA|0.99%', '2 year ISA|1.20%')}</div>"
    )
    rows = {"type": "array", "items": schema(product="string", rate="number")}
    result = read(body, f"List the {asked} terms with their rates.", {"properties": {"terms": rows}})
    assert result.status is status
