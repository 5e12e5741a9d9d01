"""What shops, banks and agencies do to their pages, and above all to what is chosen on them."""

from dataclasses import replace
from decimal import Decimal as D

import pytest

from extraction import correct
from tests.extraction.conftest import schema, table
from tests.extraction.recipes.scripts import Job

PRICE = "<h1>Trail Runner 2.5</h1><div><p class=price>£4.25</p>{}</div>"
FAR = "<h1>Fuel</h1><div>{}</div>" + "<p>We collect these each morning.</p>" * 4 + "<p>Diesel: 4.25</p>"
DECLARED = '<script type="application/ld+json">{"@type": "Product", "sku": "TR-1"}</script>'
SERIES = table("Date|Level", "14 Oct 2026|4.25", "13 Oct 2026|4.15", "12 Oct 2026|4.05")


def job_on(first, prompt="The latest figure."):
    return Job(first, prompt, schema(figure="number"), figure=D("4.25"))


def row(template, mark, chosen, names=("North", "South", "West")):
    return "".join(template.format(mark if name == chosen else "", name) for name in names)


CONTROLS = {
    "class": lambda at: row('<span class="pestana {}">{}</span> ', "activa", at),
    "built class": lambda at: row('<button class="k3 {}">{}</button>', "x9f", at),
    "class inside": lambda at: row('<li><a class="{}" href="?r">{}</a></li>', "on", at),
    "aria": lambda at: row("<button {}>{}</button>", 'aria-pressed="true"', at),
    "menu": lambda at: f"<select name=r>{row('<option {}>{}</option>', 'selected', at)}</select>",
    "radio": lambda at: row("<label><input type=radio name=r {}>{}</label>", "checked", at),
    "box": lambda at: f"<input name=r value={at}>",
}


@pytest.mark.parametrize("control", CONTROLS.values(), ids=CONTROLS)
def test_another_choice_is_held_wherever_its_control_stands(control):
    job = job_on(FAR.format(control("North")))
    assert job.publishes(FAR.format(control("North")).replace("4.25", "4.75")) == {"figure": D("4.75")}
    assert "chosen on the page was `North` and is now `South`" in job.holds(FAR.format(control("South")))


def test_a_choice_varies_only_once_a_third_has_been_accepted():
    def showing(at):
        return FAR.format(row('<button class="{}">{}</button>', "active", at, ("Aa", "Bb", "Cc", "Dd")))

    job = job_on(showing("Aa"))
    for at in ("Bb", "Cc"):
        job.holds(showing(at))
        job.confirm()
    assert job.publishes(showing("Dd"))


@pytest.mark.parametrize(
    ("first", "old", "new"),
    [
        (FAR.format(CONTROLS["class inside"]("North")), "North", "Northern"),
        (FAR.format(CONTROLS["class inside"]("South")), "<div>", "<div><li><a href=?e>East</a></li>"),
        (FAR.format(CONTROLS["built class"]("North")), "x9f", "q2c"),
        (FAR.format(CONTROLS["menu"]("North")), "North", "October"),
        (FAR.format("<input name=result value=950>"), "950", "961"),
        (PRICE.format("<p>In stock</p>"), "In stock", "Only 3 left in stock"),
        (PRICE.format("<p>Order now for delivery on Tuesday</p>"), "on Tuesday", "tomorrow"),
        (PRICE.format("<p>Reviewed 2 years ago</p>"), "2 y", "3 y"),
        (PRICE.format("<hr>"), "<hr>", "<p>Last updated: 3 November 2026</p>"),
        (PRICE.format("<p>At close: 14 October 2026 4:00 PM EDT</p>"), "EDT", "EST"),
        (PRICE.format(""), "£", "GBP "),
        ("<h1>Dollar today 4.25</h1><p>Buy: 4.05</p><p>Sell: 4.25</p>", "4.05", "4.10"),
        ("<h1>Buying at 4.05</h1><p>Buy: 4.05</p><p>Sell: 4.25</p>", "4.05", "4.10"),
        ("<h1>Prices</h1><h3>Inflation</h3><p>4.25%</p><p>Annual change, April 2026</p>", "April", "May"),
    ],
)
def test_what_leaves_the_meaning_alone_is_published(first, old, new):
    assert job_on(first).publishes(first.replace(old, new)) == {"figure": D("4.25")}


@pytest.mark.parametrize(
    ("first", "old", "new", "reason"),
    [
        (PRICE.format(""), "2.5", "3.0", "was `2.5` and is now `3.0`"),
        (PRICE.format("<label>Quantity <input name=n value=1></label>"), "=1", "=2", "was `1`"),
        (PRICE.format("<p>2 nights, 2 adults</p>"), "2 n", "3 n", "3 nights"),
        (PRICE.format("<p>In stock</p>"), "In stock", "No stock", "No stock"),
        (PRICE.format("<p>Today</p>"), "Today", "Yesterday", "Yesterday"),
        (PRICE.format("").replace("£", "$"), "$", "USD ", "USD"),
        ("<h1>Loans</h1><p>Term: 5 years</p><p>Rate: 4.25%</p>", "5 y", "2 y", "2 years"),
        (FAR.format("<hr>"), "<hr>", "<p>You see trade prices, without VAT</p>", "without tax"),
        (FAR.format("<label><input type=checkbox name=v>Net</label>"), "=v", "=v checked", "`Net: yes`"),
        ("<h1>Rates</h1><div><img alt='US dollar'><b>4.25</b></div>", "US", "Canadian", "Canadian dollar"),
        (FAR.format("<p>Base 2015 = 100</p>"), "2015", "2025", "2025=100"),
        (DECLARED + PRICE.format(""), "TR-1", "TR-2", "SKU"),
        (SERIES, "14 Oct 2026", "21 Oct 2026 (forecast)", "forecast"),
    ],
)
def test_what_changes_the_meaning_is_held(first, old, new, reason):
    assert reason in job_on(first).holds(first.replace(old, new))


@pytest.mark.parametrize(("prompt", "status"), [("The level.", "unsure"), ("The level in week 41.", "ok")])
def test_a_row_of_a_series_that_was_not_asked_for_does_not_outlive_its_successor(prompt, status):
    def weeks(*more):
        return table("Period|Level", "Week 39|4.05", "Week 40|4.15", "Week 41|4.25", *more)

    job = job_on(weeks("Target|5.00"), prompt)
    assert job.publishes(weeks("Target|5.00", "Floor|3.00"))
    assert job.read(weeks("Week 42|4.35", "Target|5.00")).status == status


@pytest.mark.parametrize("sentinel", ["0.00", "-999", "9999.00"])
def test_a_sentinel_is_held_unless_that_is_turned_off(sentinel):
    job = job_on("<p>Level: 4.25</p>")
    assert job.publishes(f"<p>Level: {sentinel}</p>", hold_sentinels=False) == {"figure": D(sentinel)}
    assert "placeholder" in job.holds(f"<p>Level: {sentinel}</p>")


def test_a_count_may_grow_through_all_nines():
    job = Job("<p>Members: 99850</p>", "The members.", schema(members="integer"), members=99850)
    assert job.publishes("<p>Members: 99999</p>") == {"members": 99999}


def test_a_code_does_not_give_way_to_words():
    job = Job("<p>Version: 4.2.1</p>", "The version.", schema(version="string"), version="4.2.1")
    assert job.publishes("<p>Version: 4.10.0</p>") == {"version": "4.10.0"}
    assert "is now `words`" in job.holds("<p>Version: coming soon</p>")


def test_a_price_is_published_beside_a_sell_out_that_the_job_also_reads():
    fields, body = schema(price="number", available="boolean"), PRICE.format("<p>In stock</p>")
    job = Job(body, "The price, and is it in stock?", fields, price=D("4.25"), available=True)
    assert job.publishes(body.replace("In stock", "Out of stock"))["available"] is False


def test_a_slide_show_is_no_choice():
    def showing(at):
        return FAR.format(f"<ul class=carousel>{CONTROLS['class inside'](at)}</ul>")

    assert job_on(showing("North")).publishes(showing("West"))


@pytest.mark.parametrize(
    ("fields", "taught", "other"),
    [
        (schema(x="number"), D("4.25"), D("4.95")),
        (schema(x={"items": schema(name="string", rate="number")}), "USD | 4.25", "USD | 4.95"),
    ],
)
def test_a_namesake_does_not_take_the_place_of_a_value_that_is_gone(fields, taught, other):
    today, average = (table("Currency|Sell", f"USD|{rate}", f"EUR|1{rate}") for rate in ("4.25", "4.95"))
    body = "<h1>Rates</h1><div class=a>{}</div><div class=b>{}</div>"
    job = Job(body.format(today, average), "The dollar.", fields, x=taught)
    job.holds(body.format("", average), finding={"x": other})


def test_a_like_place_with_no_label_does_not_take_the_place_of_a_value_that_is_gone():
    box = "<div class=author><div class=name>{}</div><div>Newsroom</div><div>Madrid</div></div>"
    text = "".join(f"<p>Lane {lane} stays closed until the works end.</p>" for lane in "abcdefghijklmnopqrst")
    body = f"<h1>Bridge closes</h1>{box}<article>{text}</article>{box}"
    job = Job(body.format("Ana Ruiz", "Ana Ruiz"), "The author.", schema(x="string"), x="Ana Ruiz")
    job.recipe = correct(job.page, replace(job.result, recipe=None), {}).recipe  # Pointed at, not typed.
    job.holds(body.format("", "Ben Okoro"), finding={"x": "Ben Okoro"})


def test_the_next_date_of_a_list_does_not_slide_into_the_place_of_one_that_is_gone():
    days = ["MAY 19, 2022", "JUNE 16, 2022", "NO JULY MEETING", "AUGUST 18, 2022", "SEPTEMBER 15, 2022"]
    body = "<h1>Board</h1><ul>" + "".join(f"<li>{day}</li>" for day in days) + "</ul>"
    fields = {"type": "object", "properties": {"day": {"type": "string", "format": "date"}}}
    job = Job(body, "The day of the August meeting.", fields, day="2022-08-18")
    assert job.publishes(body.replace("AUGUST 18", "AUGUST 25")) == {"day": "2022-08-25"}
    assert "moved into its place" in job.holds(body.replace("AUGUST 18, 2022", ""))


def test_an_unchanged_page_is_published_however_many_namesakes_it_has():
    boxes = (f"<h2>Pump {chr(97 + n) * 3}</h2><p>Level: {4.25 + n // 3}</p>" for n in range(26))
    body = "<h1>Pumps</h1>" + "".join(boxes)
    assert job_on(body, "The level of pump aaa.").publishes(body)


def test_a_namesake_that_was_equal_by_chance_is_no_rival_when_it_parts():
    def season(total):
        tables = (table("Driver|Points", f"Ana|{points}", "Bea|3.5") for points in ("4.25", total))
        return "<h1>Rally</h1><h2>Race</h2>{}<h2>Season</h2>{}".format(*tables)

    assert job_on(season("4.25"), "Ana's points in the race.").publishes(season("9.5")) == {
        "figure": D("4.25")
    }
