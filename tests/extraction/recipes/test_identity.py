"""What leaves a field's identity alone, what holds a reading, and what one confirmation teaches."""

from decimal import Decimal as D

import pytest

from tests.extraction.conftest import schema, table
from tests.extraction.recipes.scripts import URL, Job, page

RATES = "<h2>Today</h2>" + table("Currency|Buy|Sell", "USD|36.10|36.52", "EUR|39.05|39.61")


def euro():
    return Job(RATES, "Selling rate of the euro.", schema(eur="number"), eur=D("39.61"))


def kettle(buy='<span class="price">$49.99</span><p class="stock">In stock</p>', name="Kettle K200", **more):
    related = "".join(
        f'<div class="card"><h3>{other}</h3><span class="price">${price}</span></div>'
        for other, price in (("Toaster", "29.99"), ("Blender", "79.00"))
    )
    body = f'<div><h1>{name}</h1><div class="buy">{buy}</div><p>A 1.7 litre steel kettle.</p></div>'
    return page(f"{body}<h2>You may also like</h2><div>{related}</div>", name, **more)


def price():
    return Job(kettle(), "The price.", schema(price="number"), price=D("49.99"))


@pytest.mark.parametrize(
    "later",
    [
        table("Currency|Buy|Sell", "EUR|2.05|2.61", "JPY|0.1|0.2", "USD|1.10|1.52"),
        table("Currency|Sell|Mid|Buy|Trend", "USD|1.52|1.3|1.10|▲", "EUR|2.61|2.3|2.05|▼"),
        "<div class=new>"
        + table("Currency|Buy|Sell", "USD|1.1|1.5", "EUR|2.05|2.61").replace("<td", "<td class=x"),
        '<div class="ad"><h3>Loans from 4.9%</h3></div>'
        + table("Currency|Buy|Sell", "USD|1|2", "EUR|2.05|2.61*"),
    ],
    ids=["rows", "columns", "classes and a wrapper", "an advert and a footnote mark"],
)
def test_new_figures_and_markup_are_read_by_the_recipe_alone(later):
    job = euro()
    assert (job.publishes("<h2>Today</h2>" + later), job.result.method) == ({"eur": D("2.61")}, "recipe")


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Sell", "Sell (£)", "eur: the column was `Sell` and is now `Sell (£)`"),
        ("Today", "Last year", "the heading over it was `Today` and is now `Last year`"),
        ("</h2>", "</h2><p>Indicative only</p>", "now says `Indicative only`"),
        (
            "</table>",
            "</table><footer>All rates in GBP</footer>",
            "its figures are in was not given and is now `GBP`",
        ),
        ("39.61", "39,612", "its decimal mark was `.`"),
        ("39.61", "&lt;39.61", "its text was `#` and is now `<#`"),
        ("39.61", "0.00", "may be a placeholder"),
        ("39.61", "-999", "may be a placeholder"),
        ("39.61", "-", "it used to be under `EUR · Sell`, and is gone"),
        ("USD", "EUR", "fits as well"),
        (
            "</table>",
            "</table><h2>From Monday</h2>" + table("Currency|Sell", "USD|1.5", "EUR|2.5"),
            "fits as well",
        ),
    ],
)
def test_any_other_change_is_held_with_then_and_now(old, new, reason):
    assert reason in euro().holds(RATES.replace(old, new))


def test_a_sold_out_kettle_never_costs_its_litres_and_recovers_by_itself():
    job = price()
    recipe = job.recipe
    assert "is gone" in job.holds(kettle("<p>Sold out</p>"), finding={"price": D("1.7")})
    assert "is gone" in job.holds(kettle("<p>Sold out</p>"), finding={"price": D("29.99")})
    assert (job.publishes(kettle()), job.recipe) == ({"price": D("49.99")}, recipe)


def test_a_redesign_is_published_if_the_new_reading_has_the_old_identity_and_both_layouts_are_kept():
    job = Job("<h1>Fund</h1><p class=a>$12.50</p>", "The price.", schema(price="number"), price=D("12.50"))
    job.recipe["steps"]["price"]["taught"] = ""
    after = "<h1>Fund</h1><section><b>{}</b></section><button>Follow</button>"
    assert "its text was" in job.holds(after.format("$13.10 per month"), finding={"price": D("13.10")})
    assert job.publishes(after.format("$13.10"), finding={"price": D("13.10")}) == {"price": D("13.10")}
    assert (job.result.method, "gone" in job.result.relearned) == ("model", True)
    assert job.publishes(after.format("$13.20")) == {"price": D("13.20")}
    assert job.publishes("<h1>Fund</h1><p class=a>$12.70</p>") == {"price": D("12.70")}


def test_one_confirmation_teaches_a_change_and_not_the_next():
    job = price()
    in_euros = '<span class="price">{}46.99</span><p class="stock">In stock</p>'
    job.holds(kettle(in_euros.format("€")))
    assert job.confirm().data == {"price": D("46.99")}
    assert job.publishes(kettle(in_euros.format("€"))) == {"price": D("46.99")}
    assert job.publishes(kettle()) == {"price": D("49.99")}
    assert "£" in job.holds(kettle(in_euros.format("£")))


def test_a_sale_that_was_taught_once_comes_and_goes():
    job = price()
    sale = '<span class="price">$49.99</span><p class="stock">In stock</p><p class=deal>Sale price: ${}</p>'
    assert "Sale price" in job.holds(kettle(sale.format("39.99")))
    job.confirm(price=D("39.99"))
    assert job.publishes(kettle()) == {"price": D("49.99")}
    assert job.publishes(kettle(sale.format("35.00"))) == {"price": D("35.00")}


def test_text_that_changed_between_accepted_readings_stops_counting_but_for_its_units():
    body = "<h1>Now</h1><div><p>{}</p><p class=t>{} °C</p></div>"
    job = Job(body.format("Cloudy", 7), "The temperature", schema(degrees="number"), degrees=7)
    assert "`Cloudy` and is now `Sunny`" in job.holds(body.format("Sunny", 21))
    job.confirm()
    assert job.publishes(body.format("Light rain", 12)) == {"degrees": 12}
    assert "°F" in job.holds(body.format("Fog", 54).replace("°C", "°F"))


def test_another_fields_text_may_change_beside_a_value():
    body = "<h1>Now</h1><div><p class=s>{}</p><p class=t>{} °C</p></div>"
    fields = schema(sky="string", degrees="number")
    job = Job(body.format("Cloudy", 7), "The sky and the temperature", fields, sky="Cloudy", degrees=7)
    assert job.publishes(body.format("Sunny", 21)) == {"sky": "Sunny", "degrees": 21}


def test_the_subject_counts_at_the_recipes_own_url_and_always_for_a_job():
    drill, elsewhere = {"name": "Drill X9"}, "https://shop.test/drill"
    job = price()
    assert "`Kettle K200` and is now `Drill X9`" in job.holds(kettle(**drill), same_subject=False)
    assert "shop.test/drill" in job.holds(kettle(url=elsewhere, requested_url=URL), same_subject=False)
    assert job.publishes(kettle(**drill, url=elsewhere), same_subject=False)
    assert job.publishes(kettle(**drill, url=None), same_subject=False)
    assert job.holds(kettle(**drill, url=elsewhere))
    assert job.publishes(kettle(url=URL + "?day=2027-01-04"))
    assert job.publishes(kettle(url="https://www.shop.test/kettle/?session=7", requested_url=URL))
    euros = '<span class="price">€49.99</span>'
    assert "€" in job.holds(kettle(euros, **drill, url=elsewhere), same_subject=False)


def test_a_successor_that_was_confirmed_lets_no_other_product_in():
    job = price()
    job.holds(kettle(name="Kettle K300"))
    job.confirm()
    assert job.publishes(kettle(name="Kettle K300"))
    assert job.holds(kettle(name="Kettle K400"))


def test_no_secret_of_the_url_is_in_the_recipe():
    first = kettle(url=URL + "/new?key=hunter2&sid=abc123", requested_url=URL + "?key=hunter2")
    recipe = str(Job(first, "The price.", schema(price="number"), price=D("49.99")).recipe)
    assert "hunter2" not in recipe and "abc123" not in recipe


def test_a_sibling_lends_its_places_and_each_page_keeps_its_own_subject():
    lent, job = price().recipe, price()
    drill = kettle('<span class="price">$129.00</span><p class="stock">Few left</p>', "Drill", url=URL + "2")
    assert job.publishes(drill, recipe=None, sibling=[euro().recipe, lent]) == {"price": D("129.00")}
    assert "`Drill` and is now `Kettle K200`" in job.holds(kettle(url=URL + "2"), sibling=[lent])


def test_teaching_one_page_a_new_layout_teaches_its_siblings():
    def redesigned(name, amount):
        return page(f"<h1>{name}</h1><section><em class=cost>{amount}</em></section>", name, url=URL + name)

    taught = Job(redesigned("Drill", "$129.00"), "The price.", schema(price="number"), price=D("129.00"))
    job = price()
    job.holds(redesigned("Kettle K200", "€44.00"), sibling=[taught.recipe])
    assert job.publishes(redesigned("Kettle K200", "$44.00"), sibling=[taught.recipe]) == {
        "price": D("44.00")
    }


@pytest.mark.parametrize(
    ("prompt", "first", "value", "later", "expected"),
    [
        (
            "Points of the first team.",
            "#|Team|Points,1|Bay|40,2|Hill|38",
            40,
            "#|Team|Points,2|Bay|40,1|Hill|41",
            41,
        ),
        ("Points of Bay.", "Team|Points,1 Bay|40,2 Hill|38", 40, "Team|Points,1 Hill|44,2 Bay|43", 43),
        ("The cheapest fare.", "Line|Fare,Red|12,Blue|14", 12, "Line|Fare,Red|15,Blue|13", 13),
        (
            "Highest rate of the dollar.",
            "Moneda|Tasa,Dólar|40,Yuan|5",
            40,
            "Moneda|Tasa,Dólar|41,Euro|45",
            41,
        ),
        (
            "The close.",
            "Date|Close,2024-03-02|11,2024-03-01|10",
            11,
            "Date|Close,2024-03-02|11,2024-03-04|13",
            13,
        ),
        (
            "Close on 2 March 2024.",
            "Date|Close,2024-03-02|11,2024-03-01|10",
            11,
            "Date|Close,2024-03-04|13,2024-03-02|11",
            11,
        ),
        (
            "Output of Peru.",
            "Land|2023|2024,Peru|15|16,Chad|3|4",
            16,
            "Land|2024|2025,Peru|16|17,Chad|4|5",
            17,
        ),
        (
            "Output of Peru in 2024.",
            "Land|2023|2024,Peru|15|16,Chad|3|4",
            16,
            "Land|2024|2025,Peru|16|17,Chad|4|5",
            16,
        ),
        (
            "The cooking time.",
            "Prep time|Cook time,10 minutes|25 minutes",
            25,
            "Prep time|Cook time,15 minutes|1 hour",
            60,
        ),
    ],
)
def test_a_row_is_followed_by_what_chose_it(prompt, first, value, later, expected):
    job = Job(table(*first.split(",")), prompt, schema(value="number"), value=value)
    assert job.publishes(table(*later.split(","))) == {"value": expected}


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("<p>Seller: Acme</p>", "<p>Seller: N/A</p>"),
        ("<dl><dt>Seller<dd>Acme<dt>Brand<dd>Oak</dl>", "<dl><dt>Seller<dd><dt>Brand<dd>Oak</dl>"),
        (
            "<h1>Stool</h1><p>Acme</p><p><a href=/>Reviews</a></p>",
            "<h1>Stool</h1><p><a href=/>Reviews</a></p>",
        ),
    ],
    ids=["a placeholder", "the next term", "the next line"],
)
def test_text_that_is_gone_is_not_replaced_by_its_neighbour(first, later):
    Job(first, "The seller.", schema(seller="string"), seller="Acme").holds(later)


def test_a_statement_is_believed_when_it_denies_and_not_whatever_it_says():
    body = "<h1>Stool</h1><p class=stock>{}</p>"
    job = Job(body.format("In stock"), "Is it in stock?", schema(in_stock="boolean"), in_stock=True)
    assert job.publishes(body.format("Out of stock")) == {"in_stock": False}
    assert "Back in spring" in job.holds(body.format("Back in spring"))


def test_a_null_holds_until_something_new_appears_and_a_value_that_vanishes_is_no_null():
    body, fields = "<p>Rate: 4.50</p><p>Late fee: 9.00</p>", schema(rate="number", fee="number")
    job = Job(body, "The rate and the fee.", fields, rate=D("4.50"), fee=None)
    assert (job.publishes(body.replace("9.00", "8.00"))["fee"], job.result.method) == (None, "recipe")
    both = {"rate": D("4.50"), "fee": D("2.00")}
    assert job.publishes(body + "<p>Fee: 2.00</p>", finding=both) == both
    assert job.publishes(body)["fee"] is None
    assert "is gone" in Job(body + "<p>Fee: 2.00</p>", job.prompt, fields, **both).holds(body)


LIST = schema(rates={"items": schema(currency="string", sell="number")})
ROWS = [{"currency": "USD", "sell": D("36.52")}, {"currency": "EUR", "sell": D("39.61")}]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Sell", "Mid", "no longer where it was"),
        ("39.61", "£39.61", "the currency or sign was"),
        ("39.61", "from 39.61", "the text was"),
        ("39.61", "39,612", "decimal mark"),
        ("39.61", "-999", "placeholder"),
        ("Today", "Last year", "the heading over it"),
        ("</table>", "</table><p>Page 1 of 4</p>", "Page 1 of 4"),
    ],
)
def test_a_list_has_an_identity_too(old, new, reason):
    job = Job(RATES, "List each currency with its selling rate.", LIST, rates=ROWS)
    assert job.publishes(RATES.replace("36.52", "36.99"))["rates"][0]["sell"] == D("36.99")
    assert reason in job.holds(RATES.replace(old, new))


def test_confirming_a_short_list_does_not_lift_the_schema():
    fields = schema(rates=LIST["properties"]["rates"] | {"minItems": 3})
    assert "limits" in Job(RATES, "List the rates.", fields, rates=ROWS).holds(RATES)


def test_a_list_that_the_browser_could_not_finish_is_held():
    job = Job(RATES, "List each currency with its selling rate.", LIST, rates=ROWS)
    assert "still growing" in job.holds(page(RATES, incomplete="the list was still growing"))


def test_cards_are_found_again_by_their_names_when_their_classes_change():
    card = "<li class=c><h3 class=n>{}</h3><p class=p>${}</p></li>"
    body = "<h1>Menu</h1><ul>" + "".join(
        card.format(*row) for row in (("Soup", 4.5), ("Flan", 3.2), ("Tea", 1.5))
    )
    fields = schema(dishes={"items": schema(name="string", price="number")})
    job = Job(body, "List the dishes.", fields, dishes="Soup | 4.5")
    later = job.publishes(body.replace("class=", "class=x").replace("3.2", "3.4"))
    assert [row["price"] for row in later["dishes"]] == [D("4.5"), D("3.4"), D("1.5")]
