"""Of several values that look alike, the one that the prompt means is chosen, or the result is unsure."""

from decimal import Decimal

import pytest

from extraction.result import Status
from tests.extraction.conftest import page, read, schema, table


def card(name, *lines):
    return f"<li><h3><a href='#'>{name}</a></h3>{''.join(f'<p>{line}</p>' for line in lines)}</li>"


def cell(name, price):
    return f"<td><h5><a href='#'>{name}</a></h5><span class='regular-price'>${price}</span></td>"


def facts(*rows):
    cells = ("".join(f"<td>{text}</td>" for text in row.split("|")) for row in rows)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


LEAGUE = table(
    "Verein|Sp|S|U|N|Punkte", "Nordau|30|20|6|4|66", "Süden 04|30|17|8|5|59", "Westheim|30|9|3|18|30"
)
BARS = table("Bar|Sell|Buy", "0.5 g|61.20|55.10", "2.5 g|290.75|260.30", "5 g|571.40|520.90")
KETTLES = (
    "<h1>Kettles</h1><p>Price 20 to 50 €</p><ul>"
    + card("Aldera K1", "1.2 litres", "<s>79,99 €</s> 59,99 €")
    + card("Brisca Mini", "0.8 litres", "34,90 €")
    + card("Corvo Steel", "1.7 litres", "44,50 €")
    + "</ul>"
)


@pytest.mark.parametrize(
    ("body", "prompt", "expected"),
    [
        (facts("Sodium|1411 mg", "Iron|0.64 mg", "Zinc|1.59 mg"), "¿Cuánto sodio tiene?", {"sodio": 1411}),
        (facts("Sitzhöhe|42 cm", "Sitztiefe|78 cm", "Gewicht|61 kg"), "The seat depth", {"depth": 78}),
        (LEAGUE, "Wins and defeats of Westheim", {"wins": 9, "defeats": 18}),
        (BARS, "The sell price of the 5 g bar", {"sell": "571.40"}),
        (KETTLES, "How much is the Brisca?", {"price": "34.90"}),
        (table("País|Cambio", "Japón|0,2461", "Suiza|41,1020"), "Tasa del yen", {"jpy": "0.2461"}),
        (table("Moneda|Venta", "Euro|47,1210", "Unidad Indexada|6,2741"), "Valor de la UI", {"ui": "6.2741"}),
        (
            "<h1>Rates</h1><dl><dt>EUR</dt><dd><div>73.6720</div><div>1.9320</div></dd></dl>",
            "The rate of the euro",
            {"eur": "73.6720"},
        ),
        (
            facts("Ticker|ABCD3|Price|4.52", "Sector|Retail|Shares|6,748,930",
                "Market value|30,505,200|Debt|912,000"),
            "The price and the market value",
            {"price": "4.52", "market_value": 30505200},
        ),
        (
            "<h1>Fan</h1><p>899<span class='sr-only'>,</span><span>10€</span></p>",
            "The price",
            {"price": "899.10"},
        ),
        (
            facts("USD|۱,۳۱۶,۸۵۰", "AED|۵۰۹,۶۴۳", "KWD|۶,۰۱۴,۸۹۹"),
            "The rate of the AED",
            {"aed": 509643},
        ),
        (
            "<h1>Fryer</h1><a class='reviews'><div>(7,412)</div></a><p>£149.00</p>",
            "How many reviews?",
            {"reviews": 7412},
        ),
        (
            "<table><tr><th>Town<th>Rain</th></tr><tr><td>Alba<td>12.5</td></tr>"
            "<td>Borgo</td><td>30.1</td><tr><td>Cima<td>7.0</table>",
            "Rain in Alba and in Borgo",
            {"alba": "12.5", "borgo": "30.1"},
        ),
        (
            "<h1>Forecast</h1><ul>"
            + "".join(card(day, f"{a}°", f"{b}°") for day, a, b in [("Fri 30", 51, 70), ("Sat 31", 55, 73)])
            + "</ul>",
            "Low and high on Saturday the 31st",
            {"low": 55, "high": 73},
        ),
        (
            "<h1>Laptop</h1><div><p>$429.99</p><p>$459.99</p><p><s>$599.99</s></p></div>",
            "The lowest price of this product",
            {"price": "429.99"},
        ),
        (
            table("State|Area|Water %", "Alta|665,384|14.2", "Bay|1,976|90.7", "Cliff|268,596|2.7"),
            "Which is the biggest state, its area, and what percent is water?",
            {"state": "Alta", "area": 665384, "water": "14.2"},
        ),
    ],
    ids=[
        "glossary", "compound", "league letters", "decimal in a name", "named card", "currency by country",
        "acronym", "change after the rate", "two facts to a row", "hidden decimal mark", "Persian digits",
        "bracketed count", "missing tr", "bare low and high", "lowest price", "largest row",
    ],
)  # fmt: skip
def test_the_value_that_is_meant(body, prompt, expected):
    texts = {name for name, value in expected.items() if str(value)[0].isalpha()}
    fields = schema(**{name: "string" if name in texts else "number" for name in expected})
    wanted = {name: value if name in texts else Decimal(value) for name, value in expected.items()}
    assert read(body, prompt, fields).data == wanted


@pytest.mark.parametrize(
    ("body", "prompt", "expected"),
    [
        (
            "<h1>Lamp</h1><p>Item number: 030-391</p><p>$12.00</p>",
            "The item number",
            {"item": "030-391"},
        ),
        (
            "<h1>Gig</h1><p>Doors open: 20:00</p><p>Age: 18+</p>",
            "¿A qué hora abren puertas?",
            {"puertas": "20:00"},
        ),
    ],
    ids=["key cut from a phrase", "time of day"],
)
def test_the_text_that_is_meant(body, prompt, expected):
    assert read(body, prompt, schema(**dict.fromkeys(expected, "string"))).data == expected


def test_the_date_over_the_latest_column():
    body = table(
        "Currency|05 May 2025|06 May 2025|07 May 2025", "Euro|0.5712|0.5708|0.5721", "Yen|93.1|92.7|92.9"
    )
    result = read(body, "The latest rate of the euro, and its date", schema(eur="number", date="date"))
    assert result.data == {"eur": Decimal("0.5721"), "date": "2025-05-07"}


def test_a_run_of_days_shows_which_comes_first():
    body = table("Date|Rate", *(f"0{day}/11/2025|121.{day}0" for day in (6, 5, 4, 3)))
    result = read(body, "The latest rate and its date", schema(rate="number", date="date"))
    assert (result.status, result.data["date"]) == (Status.OK, "2025-11-06")


@pytest.mark.parametrize(
    ("body", "prompt", "field"),
    [
        (
            table("Currency|Cash buy|Transfer buy", "USD|1596.00|1597.00", "BHD|4173.82|"),
            "The transfer buy rate of the BHD",
            "bhd",
        ),
        (table("Month|2011|2012|2013", "July|391|402|455", "August|395|431|"), "August 2013", "august_2013"),
        (table("Currency|Code no.|Rate", "Pound|002|0.8418", "Rouble|244|n.d."), "The rouble", "rouble"),
        (KETTLES, "The old price of the Brisca", "old_price"),
        ("<h1>Flat</h1><dl><dt>Price per m²</dt><dd>3,750 €</dd></dl>", "How many square metres?", "m2"),
    ],
    ids=["empty cell", "another year", "column of codes", "another card", "money for a size"],
)
def test_a_neighbour_is_never_published(body, prompt, field):
    result = read(body, prompt, schema(**{field: "number"}))
    assert result.status is Status.UNSURE or result.data == {field: None}


PRICED = schema(items={"type": "array", "items": schema(name="string", price="number")})


def records(body, prompt):
    return [(row["name"], str(row["price"])) for row in read(page(body), prompt, PRICED).data["items"]]


def test_a_table_whose_cells_are_cards():
    top = cell("Cider kit", "40.00") + cell("Stout kit", "32.00")
    bottom = cell("Lager kit", "35.00") + cell("Porter kit", "38.00")
    body = f"<table><tr>{top}</tr><tr>{bottom}</tr></table>"
    assert records(body, "All the kits with their price") == [
        ("Cider kit", "40.00"), ("Stout kit", "32.00"), ("Lager kit", "35.00"), ("Porter kit", "38.00"),
    ]  # fmt: skip


def test_what_the_prompt_excludes():
    body = table("Seat|Price|Service fee", "Stalls|$95.00|$14.25", "Circle|$64.00|$9.60")
    assert records(body, "Each seat with its price, without the service fee") == [
        ("Stalls", "95.00"),
        ("Circle", "64.00"),
    ]


def test_a_list_about_something_else_is_unsure():
    body = (
        "<p>Compare certificates</p><p>"
        + "Other news. " * 200
        + "</p>"
        + table("Name|Price", "Prime|3.25", "Libor|0.33")
    )
    assert read(body, "List the certificates with their price", PRICED).status is Status.UNSURE


@pytest.mark.parametrize(
    ("template", "prompt", "field", "first", "second"),
    [
        (
            "<h1>Now</h1><div class='sky'><p>{}</p><p class='temp'>{} °C</p></div><p>Humidity: 80%</p>",
            "The temperature",
            "temperature",
            ("Cloudy", 7),
            ("Sunny", 21),
        ),
        (
            "<h1>Stew</h1>" + table("Prep time|Cook time", "{} minutes|{} minutes"),
            "The cooking time in minutes",
            "cook_minutes",
            (10, 25),
            (15, 30),
        ),
    ],
    ids=["a word over it", "the only row"],
)
def test_a_recipe_outlasts_the_values_beside_its_own(template, prompt, field, first, second):
    fields = schema(**{field: "number"})
    recipe = read(template.format(*first), prompt, fields).recipe
    again = read(template.format(*second), prompt, fields, recipe=recipe)
    assert (again.method, again.data) == ("recipe", {field: second[1]})


def test_preformatted_columns_are_a_table():
    body = "<pre>Tasas\nMoneda  Compra  Venta\n------\nDólar   36,10   36,28\nEuro    38,90   39,05</pre>"
    result = read(page(body, "es"), "Venta del euro", schema(eur="number"))
    assert (result.status, result.data) == (Status.OK, {"eur": Decimal("39.05")})


def test_the_rows_under_the_banner_that_the_prompt_names():
    body = (
        "<table><tr><th>Name<th>Price<tr><th colspan=2>Starters<tr><td>Soup<td>4.50<tr><td>Salad<td>5.50"
        "<tr><th colspan=2>Desserts<tr><td>Flan<td>3.20<tr><td>Sorbet<td>3.80</table>"
    )
    prompt = "List the desserts with their price"
    assert records(body, prompt) == [("Flan", "3.20"), ("Sorbet", "3.80")]
    assert len(records(body, "List every dish with its price")) == 4
    recipe = read(body, prompt, PRICED).recipe
    again = read(body.replace("3.20", "3.40"), prompt, PRICED, recipe=recipe)
    assert (again.method, [str(row["price"]) for row in again.data["items"]]) == ("recipe", ["3.40", "3.80"])
    assert read(body.replace("Desserts", "Drinks"), prompt, PRICED, recipe=recipe).method != "recipe"


def test_confidences_stay_between_0_and_1_among_many_like_values():
    body = "<h1>Stock</h1>" + "".join(f"<p>Shelf depth: {size}.5</p>" for size in range(10, 90))
    evidence = read(body, "The shelf's shipping", schema(shipping="number")).evidence["shipping"]
    confidences = [evidence.confidence, *(other.confidence for other in evidence.alternatives)]
    assert len(confidences) > 1
    assert all(0 < confidence < 1 for confidence in confidences)
