"""Learning, replaying and correcting."""

import json
import subprocess
import sys
from decimal import Decimal as D

import pytest

import extraction
from extraction import Choice, CorrectionError
from extraction.page import Page
from tests.extraction.conftest import page, read, schema, table

PROMPT, FIELDS = "Selling rate of the euro.", schema(eur="number")
FIRST = "<h2>Today</h2>" + table("Currency|Buy|Sell", "USD|36.10|36.52", "EUR|39.05|39.61")


def replay(first, second, prompt=PROMPT, fields=FIELDS):
    learned = read(first, prompt, fields)
    assert learned.status == "ok", learned.reason
    return read(second, prompt, fields, recipe=json.loads(json.dumps(learned.recipe)))


@pytest.mark.parametrize(
    "second",
    [
        table("Currency|Buy|Sell", "USD|1.10|1.52", "EUR|2.05|2.61"),
        table("Currency|Buy|Sell", "EUR|2.05|2.61", "JPY|0.1|0.2", "USD|1.10|1.52"),
        table("Currency|Sell|Mid|Buy", "USD|1.52|1.3|1.10", "EUR|2.61|2.3|2.05"),
        '<div class="new">'
        + table("Currency|Buy|Sell", "USD|1.10|1.52", "EUR|2.05|2.61").replace("<td", "<td class=x"),
    ],
    ids=["new values", "reordered rows", "new column", "new classes"],
)
def test_a_recipe_follows_labels(second):
    result = replay(FIRST, "<h2>Today</h2>" + second)
    assert (result.method, result.model, result.data) == ("recipe", None, {"eur": D("2.61")})


@pytest.mark.parametrize(
    "second",
    [
        "<h2>Today</h2>" + table("Currency|Buy|Sell", "USD|1.10|1.52", "GBP|2.05|2.61"),
        "<h2>Today</h2>" + table("Currency|Buy|Sell", "USD|1.10|1.52", "EUR|2.05|-"),
        "<h2>Today</h2>" + table("Currency|Buy|Mid", "USD|1.10|1.52", "EUR|2.05|2.61"),
        "<h2>Today</h2>" + table("Currency|Buy|Sell", "USD|0.00|0.00", "EUR|0.00|0.00"),
        "<h2>Today</h2>" + table("Currency|Buy|Sell", "EUR|1.10|1.52", "EUR|2.05|2.61"),
        "<h2>Last year</h2>" + table("Currency|Buy|Sell", "USD|1.10|1.52", "EUR|2.05|2.61"),
    ],
    ids=["row gone", "cell empty", "column gone", "placeholder", "row doubled", "another table"],
)
def test_a_recipe_that_no_longer_fits_goes_back_to_the_model(second):
    result = replay(FIRST, second)
    assert result.method == "model"
    assert "eur" in result.relearned


def test_the_latest_row_is_found_by_date_and_the_first_by_rank():
    before = table("Date|Value", "2024-03-02|11.5", "2024-03-01|10.5")
    after = table("Date|Value", "2024-03-02|11.5", "2024-03-04|13.5", "2024-03-03|12.5")
    latest = replay(before, after, "The latest value.", schema(value="number"))
    before, after = (
        table("#|Team|Points", "1|Bay|40", "2|Hill|38"),
        table("#|Team|Points", "2|Bay|40", "1|Hill|41"),
    )
    first = replay(before, after, "Points of the first team.", schema(points="integer"))
    assert (latest.method, latest.data) == ("recipe", {"value": D("13.5")})
    assert (first.method, first.data) == ("recipe", {"points": 41})


def test_a_price_with_no_label_is_not_taken_from_the_struck_one_that_takes_its_place():
    before = "<h1>Stool</h1><p><span class=a>$80.00</span></p>"
    after = "<h1>Chair</h1><p><span class=a style='text-decoration:line-through'>$95.00</span>"
    after += " <span class=b>$70.00</span></p>"
    assert replay(before, after, "Get the price.", schema(price="number")).data == {"price": D("70.00")}


def test_a_list_is_replayed_by_header():
    fields = schema(rates={"items": schema(currency="string", sell="number")})
    after = "<h2>Today</h2>" + table("Currency|Sell|Buy", "CHF|5.5|5.1", "USD|1.5|1.1", "EUR|2.6|2.0")
    result = replay(FIRST, after, "List each currency with its selling rate.", fields)
    assert result.method == "recipe"
    assert [row["sell"] for row in result.data["rates"]] == [D("5.5"), D("1.5"), D("2.6")]


def test_a_value_that_vanishes_is_not_published_as_null_and_one_that_appears_is_read():
    prompt, fields = "Selling rates of the dollar and the euro.", schema(usd="number", eur="number")
    without = table("Currency|Buy|Sell", "USD|1.10|1.52", "GBP|2.05|2.61")
    assert "is gone" in replay(FIRST, without, prompt, fields).reason
    assert replay(without, without, prompt, fields).method == "recipe"
    assert replay(without, FIRST, prompt, fields).data == {"usd": D("36.52"), "eur": D("39.61")}


def test_the_fields_of_the_first_reading_outlast_the_recipe():
    first = read("<p>Widgets: 12</p>", "Get the widgets.")
    again = read("<dl><dt>Widgets made</dt><dd>15</dd></dl>", first.prompt, recipe=first.recipe)
    assert (again.method, again.schema) == ("model", schema(widgets="number"))


@pytest.mark.parametrize(
    ("change", "why"),
    [({"version": 9}, "format 9"), ({"steps": 3}, "damaged"), ({"task": "x"}, "another prompt")],
)
def test_a_foreign_recipe_is_set_aside(change, why):
    result = read(FIRST, PROMPT, FIELDS, recipe=read(FIRST, PROMPT, FIELDS).recipe | change)
    assert (result.status, result.method) == ("ok", "model")
    assert why in result.relearned


@pytest.mark.processes
def test_replay_and_correction_load_no_heavy_library():
    script = (
        "import sys, extraction as e\n"
        "page, result = e.Page(sys.argv[1]), e.Result.from_json(sys.argv[2])\n"
        "recipe = e.correct(page, result, {}).recipe\n"
        "method = e.extract(page, result.prompt, recipe=recipe).method\n"
        "print(method, {'torch', 'sklearn', 'numpy'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, page(FIRST).html, read(FIRST, PROMPT, FIELDS).to_json()]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "recipe set()\n"


@pytest.mark.parametrize("how", ["place", "39.61", "39,61"])
def test_a_correction_is_remembered(how):
    unsure = read(FIRST, "Get the euro.", FIELDS)
    assert (unsure.status, unsure.data) == ("unsure", {"eur": D("39.05")})
    choice = (
        Choice(place=unsure.evidence["eur"].alternatives[0].place) if how == "place" else Choice(typed=how)
    )
    corrected = extraction.correct(page(FIRST), unsure, {"eur": choice})
    assert (corrected.status, corrected.method, corrected.data) == ("ok", "operator", {"eur": D("39.61")})
    later = read(FIRST.replace("39.61", "41.00"), "Get the euro.", recipe=corrected.recipe)
    assert (later.method, later.data) == ("recipe", {"eur": D("41.00")})


@pytest.mark.parametrize(("typed", "later"), [("1234", D("2345")), ("1.234", D("2.345"))])
def test_an_operator_settles_an_ambiguous_number_for_good(typed, later):
    first = Page("<p>Rate: 1.234</p>")
    corrected = extraction.correct(first, read(first, "Get the rate."), {"rate": Choice(typed=typed)})
    result = read(Page("<p>Rate: 2.345</p>"), "Get the rate.", recipe=corrected.recipe)
    assert (result.method, result.data) == ("recipe", {"rate": later})


@pytest.mark.parametrize(
    ("choices", "why"),
    [
        ({"eur": Choice(typed="39.62")}, "not a value on the page"),
        ({"eur": Choice(place="/nowhere")}, "not on this page"),
        ({"usd": Choice()}, "no field 'usd'"),
        ({"eur": Choice()}, "nothing to publish"),
    ],
)
def test_a_correction_cannot_invent(choices, why):
    with pytest.raises(CorrectionError, match=why):
        extraction.correct(page(FIRST), read(FIRST, "Get the euro.", FIELDS), choices)


def taught(body, prompt, fields, **typed):
    """The recipe that an operator leaves by typing the right values."""
    choices = {name: Choice(typed=text) for name, text in typed.items()}
    return extraction.correct(page(body), read(body, prompt, fields), choices).recipe


def shop(price, related="<s>$12.60</s> <b class=now>$9.45</b>"):
    card = "<li><h3><a href=#>{}</a></h3><p class=price>{}</p></li>"
    others = card.format("Soap", related) + card.format("Comb", "<b class=now>$3.00</b>")
    margin = f"<section class=related><h2>Related</h2><ul>{others}</ul></section>"
    return f"<h1>Sun cream</h1><p class=price>{price}</p>{margin}"


PRICES = "Get the price and the old price.", schema(price="number", old_price="number")
ON_SALE, NOT_ON_SALE = shop("<s>$25.50</s> <b class=now>$18.00</b>"), shop("<span class=amount>$21.00</span>")


def test_a_sale_that_ends_or_starts_is_followed_and_not_taken_from_a_related_item():
    ended = read(NOT_ON_SALE, *PRICES, recipe=taught(ON_SALE, *PRICES, price="18.00", old_price="25.50"))
    started = read(ON_SALE, *PRICES, recipe=taught(NOT_ON_SALE, *PRICES, price="21.00", old_price=None))
    assert (ended.method, ended.data) == ("recipe", {"price": D("21.00"), "old_price": None})
    assert (started.method, started.data) == ("recipe", {"price": D("18.00"), "old_price": D("25.50")})


def test_a_price_is_not_replayed_once_an_offer_stands_under_it():
    before = "<h1>Stool</h1><p>Price: $80.00</p>"
    result = replay(before, before + "<p>Sale price: $60.00</p>", "Get the price.", schema(price="number"))
    assert result.method == "model"


@pytest.mark.parametrize(
    ("before", "after", "fields"),
    [
        ("<p>Temperature: 21 °C</p>", "<p>Temperature: 70 °F</p>", schema(temperature="number")),
        ("<p>Seller: Acme</p>", "<p>Seller: N/A</p>", schema(seller="string")),
        (
            "<dl><dt>Seller</dt><dd>Acme</dd><dt>Brand</dt><dd>Oak</dd></dl>",
            "<dl><dt>Seller</dt><dd></dd><dt>Brand</dt><dd>Oak</dd></dl>",
            schema(seller="string"),
        ),
        (
            table("Date|Value", "2024-03-02|11.5", "2024-03-01|10.5"),
            table("Date|Value", "Today|12.5", "2024-03-02|11.5", "2024-03-01|10.5", "2024-02-29|9.5"),
            schema(latest_value="number"),
        ),
    ],
    ids=["another unit", "no value", "the next term", "an undated row"],
)
def test_a_value_that_changes_its_meaning_is_not_replayed(before, after, fields):
    prompt = f"Get the {next(iter(fields['properties'])).replace('_', ' ')}."
    assert replay(before, after, prompt, fields).method == "model"


def test_a_figure_whose_separator_changes_its_meaning_is_unsure():
    before = "<p>Diesel: 3.517</p><p>Tax: 0.18</p>"
    after = "<p>Diesel: 3.522</p><p>Envío: 9,99</p><p>Oferta: 1.204,50</p>"
    result = replay(before, page(after, "es"), "Get the diesel.", schema(diesel="number"))
    assert result.status == "unsure"
    assert "decimal mark" in result.reason


def test_a_row_is_known_by_its_name_whatever_its_rank():
    before, after = (
        table("Team|Points", "1 Bay|40", "2 Hill|38"),
        table("Team|Points", "1 Hill|41", "2 Bay|40"),
    )
    result = replay(before, after, "Points of Hill.", schema(points="integer"))
    assert (result.method, result.data) == ("recipe", {"points": 41})


def test_a_correction_outlasts_the_loss_of_another_field():
    prompt, fields = "Get the euro and the visitors.", schema(eur="number", visitors="integer")
    recipe = taught(FIRST + "<p>Visitors: 12</p>", prompt, fields, eur="39.61")
    result = read(FIRST + "<p>Visitors so far: 15</p>", prompt, fields, recipe=recipe)
    assert (result.status, result.method) == ("ok", "model")
    assert result.data == {"eur": D("39.61"), "visitors": 15}


def test_a_corrected_field_whose_place_is_gone_is_not_read_the_old_wrong_way():
    prompt, fields = "Get the rate.", schema(rate="number")
    recipe = taught("<p>Rate: 4.50</p><p>Agreed: 4.75</p>", prompt, fields, rate="4.75")
    assert read("<p>Rate: 4.60</p>", prompt, fields, recipe=recipe).status == "unsure"


def test_a_confirmed_null_holds_until_something_new_appears():
    prompt, fields = "Get the rate and the fee.", schema(rate="number", fee="number")
    body = "<p>Rate: 4.50</p><p>Late fee: 9.00</p>"
    recipe = taught(body, prompt, fields, fee=None)
    again = read(body.replace("9.00", "8.00"), prompt, fields, recipe=recipe)
    assert (again.method, again.data) == ("recipe", {"rate": D("4.50"), "fee": None})
    assert read(body + "<p>Fee: 2.00</p>", prompt, fields, recipe=recipe).method == "model"


@pytest.mark.parametrize(
    "after",
    [
        table("Currency|Buy|Sell", "USD|N/A|N/A", "EUR|N/A|N/A", "GBP|1.10|1.52"),
        table("Currency|Buy|Sell", "USD|0.00|0.00", "EUR|0.00|0.00"),
        table("Currency|Buy|Mid", "USD|1.10|1.52", "EUR|2.05|2.61"),
    ],
    ids=["mostly empty", "placeholders", "column gone"],
)
def test_a_list_that_no_longer_fits_is_not_replayed(after):
    fields = schema(rates={"items": schema(currency="string", sell="number")})
    result = replay(FIRST, "<h2>Today</h2>" + after, "List each currency with its selling rate.", fields)
    assert result.method == "model"


def test_the_saving_beside_a_price_does_not_stand_in_for_it():
    body = "<h1>Helmet</h1><div class=price><span class=a>{}</span> <span class=b>($15.00 less)</span></div>"
    task = "Get the price.", schema(price="number")
    recipe = taught(body.format("$74.95"), *task, price="74.95")
    assert read(body.format(""), *task, recipe=recipe).method == "model"
