"""What is said of a figure from further off, what arrives beside it, and what a sale puts round it."""

import re
from decimal import Decimal as D

import pytest

from extraction import Choice, Result, Status, correct
from extraction.candidates.document import Document
from extraction.schema import Kind
from tests.extraction.conftest import schema, table
from tests.extraction.recipes.scripts import URL, Job, page

SHOP = (
    "<!--top--><h1>Oak Stool</h1><div><div><!--over--><p class=price><b class=n>$84.50</b></p><!--under-->"
    "<p>Sold by Woodly</p><p>Made in a small workshop</p><button>Add to cart</button><!--end--></div>"
    "<ul><li>Condition: New</li><li>Ref: WD4410023</li><li>Stock: 12</li></ul></div>"
)
RATES = "<h1>Rates</h1>" + table("Account|Term|Rate", "Saver|None|3.10%", "Bond|1 year|84.50%") + "<hr>" * 3
FAR = "<h2>About us</h2><p>We are a bank.</p>"
LEAGUE = table("Pos|Team|Pts", "1|Lions|25", "2|Bears|21", "3|Wolves|17", "4|Hawks|12", "5|Otters|9")


def job_on(first, prompt="The figure of the Bond.", value="84.50"):
    return Job(first, prompt, schema(figure="number"), figure=D(value))


@pytest.mark.parametrize(
    ("first", "old", "new", "reason"),
    [
        (SHOP, "New", "Refurbished", "what follows `condition` was `New` and is now `Refurbished`"),
        (SHOP, "WD4410023", "WD4410871", "WD4410871"),
        (SHOP, "<!--top-->", "<p role=alert>These prices are out of date.</p>", "out of date"),
        (SHOP, "<!--end-->", "<p>Today: $69.00</p>", "a lower price is new"),
        (RATES, "1 year", "3 years", "3 years"),
        (RATES, "</table>", "<tr><td colspan=3>Includes a bonus of 2%</td></tr></table>", "a bonus"),
        (RATES + FAR + "<p>* Withdrawn last week.</p>", "84.50%", "84.50%*", "Withdrawn"),
        (RATES + FAR + "<p>1. Withdrawn last week.</p>", "84.50%", "84.50%<sup>1</sup>", "Withdrawn"),
        ("<p>Change: +84.50</p>", "+", "", "its sign"),
        ("<p>Sales rose by 84.50 points.</p>", "rose", "fell", "fell by"),
        ("<p>The index rose to 84.50 in May, up from 80.10.</p>", "rose", "fell", "fell to"),
        ("<p>Last: 84.50</p>", "84.50", "84.50 +1.80 (+2.18%)", "its text was"),
    ],
)
def test_what_is_said_of_a_figure_holds_it(first, old, new, reason):
    job = job_on(first)
    assert job.publishes(first.replace("84.50", "85.00")) == {"figure": D("85.00")}
    assert reason in job.holds(first.replace(old, new))
    job.confirm(figure=D("84.50"))
    assert job.publishes(first.replace(old, new))


def test_another_figure_in_other_markup_does_not_take_a_prices_place():
    job_on(SHOP).holds(SHOP.replace("<b class=n>$84.50</b>", "<i>$4.99</i>"))


def test_a_fact_that_has_changed_once_is_known_to_vary():
    job = job_on(SHOP)
    job.holds(SHOP.replace("New", "Boxed"))
    job.confirm()
    assert job.publishes(SHOP.replace("New", "Loose"))


def test_a_fact_that_the_job_also_reads_may_change():
    fields = schema(price="number", condition="string")
    job = Job(SHOP, "The price and the condition.", fields, price=D("84.50"), condition="New")
    assert job.publishes(SHOP.replace("New", "Used"))["condition"] == "Used"


@pytest.mark.parametrize(
    ("place", "line"),
    [
        ("<!--over-->", "<p>12 payments of</p>"),
        ("<!--over-->", "<p><a href=/club>Club members only</a></p>"),
        ("<!--under-->", "<p class=promo>with code OAK</p>"),
        ("Add to cart", "Place a bid"),
    ],
)
def test_a_slight_line_counts_when_the_price_has_moved_with_it(place, line):
    job, later = job_on(SHOP), SHOP.replace(place, line)
    assert job.publishes(later)
    assert "it has changed, and" in job.holds(later.replace("84.50", "70.00"))


@pytest.mark.parametrize(
    ("sale", "is_published"),
    [
        ("<s>$84.50</s> <b class=n>$69.00</b> -18%", True),
        ("Was <s>$84.50</s> Now <b class=n>$69.00</b>", True),
        ("<s>$84.50</s> <b class=n>$69.00</b></p><p>You save $15.50", True),
        ("<s>$84.50</s> <b class=n>$69.00</b></p><p>Sale", True),
        ("<s>$84.50</s> <b class=n>$69.00</b> save 30%", False),
        ("<s>$84.50</s> <b class=n>$69.00</b> members save 18%", False),
        ("<s>$84.50</s> Save <b class=n>$69.00</b>", False),
        ("<s>$84.50</s> <b class=n>$69.00</b> off", False),
        ("<s>$84.50</s> $15.50 Save <b class=n>$69.00</b>", False),
    ],
)
def test_a_sale_is_published_if_its_arithmetic_explains_all_that_is_new(sale, is_published):
    result = job_on(SHOP).read(SHOP.replace("<b class=n>$84.50</b>", sale))
    assert (result.status == "ok", result.data) == (is_published, {"figure": D("69.00")}), result.reason


@pytest.mark.parametrize(
    ("first", "old", "new"),
    [
        (SHOP, "Stock: 12", "Stock: 3"),
        (SHOP, "<li>Ref", "<li>Finish: Oiled</li><li>Ref"),
        (SHOP, "<!--top-->", "<p role=alert>Our office is closed on Monday.</p>"),
        (SHOP, "<b class=n>$84.50</b>", "<em class=n>$84.50</em>"),
        (RATES + FAR, "84.50%", "84.50%*"),
    ],
)
def test_what_leaves_it_the_same_figure_is_published(first, old, new):
    assert job_on(first).publishes(first.replace(old, new)) == {"figure": D("84.50")}


@pytest.mark.parametrize(("later", "value"), [("$1.02bn", 1_020_000_000), ("$950bn", None), ("€1bn", None)])
def test_a_multiplier_may_change_if_the_value_moves_little(later, value):
    result = job_on("<p>Size: $948m</p>", value="948000000").read(f"<p>Size: {later}</p>")
    assert (result.data["figure"] if result.status == "ok" else None) == value


def test_the_percentage_of_a_fall_has_its_sign():
    job = job_on("<p>Change: ▲1.80 (1.20%)</p>", value="1.20")
    assert job.read("<p>Change: ▼2.40 (1.59%)</p>").data == {"figure": D("-1.59")}


def test_a_figure_that_was_asked_for_must_stay():
    bands = table("Band|Price", "0-100 kWh|84.50", "101-300 kWh|90.10")
    job = job_on(bands, "The price of the first 100 kWh.")
    assert "was `100`" in job.holds(bands.replace("-100", "-50"))


@pytest.mark.parametrize(
    ("title", "status"),
    [("Woodly - Oak Stool", "ok"), ("(2) Oak Stool | Woodly", "ok"), ("Oak Stool | Woodly Outlet", "unsure")],
)
def test_a_titles_pieces_may_change_places(title, status):
    assert job_on(page(SHOP, "Oak Stool | Woodly")).read(page(SHOP, title)).status == status


def test_a_list_that_skips_a_rank_or_folds_its_rows_away_is_held():
    fields = schema(teams={"items": schema(team="string", points="integer")})
    job = Job(LEAGUE, "List the teams.", fields, teams="Lions | 25")
    row = "<tr><td>{}</td><td>{}</td><td>{}</td></tr>".format
    assert "a gap in its numbering" in job.holds(LEAGUE.replace(row(3, "Wolves", 17), ""))
    assert "now empty" in job.holds(re.sub("Lions|Bears|Wolves|Hawks|Otters", "Loading", LEAGUE))
    shorter = LEAGUE.replace(row(5, "Otters", 9), "")
    assert len(job.publishes(shorter)["teams"]) == 4
    assert "`All teams`" in job.holds(shorter + "<button>All teams</button>")


def test_a_run_of_capitals_is_found_again_by_the_words_round_it():
    def book(title, url):
        return page(f"<h1>Books</h1><h2 class=t>{title} (Paperback)</h2><p><b>By</b>: Ann Lee</p>", url=url)

    first, fields = book("Odd Hours", URL), schema(title="string", author="string")
    job = Job(first, "The title and the author.", fields, title="Odd Hours", author="Ann Lee")
    texts = Document(first).candidates(Kind.TEXT, True)
    assert not any(text.quote.startswith(":") for text in texts)
    run = next(text for text in texts if text.quote == "Odd Hours")
    job.recipe = correct(first, job.result, {"title": Choice(place=run.place, typed="Odd Hours")}).recipe
    later = book("No Law in the Land", URL + "2")
    assert job.publishes(later, same_subject=False)["title"] == "No Law in the Land"


def test_a_sibling_may_lack_a_value_if_its_reader_is_sure():
    fields = schema(price="number", weight="number")
    job = Job("<h1>Tea</h1><p>Price: $4.25</p><p>Weight: 250 g</p>", "Both.", fields, price=4.25, weight=250)
    body, found = "<h1>{}</h1><p>Price: $6.25</p>", {"price": D("6.25")}
    assert "is gone" in job.holds(body.format("Tea"), found)
    sibling = page(body.format("Mug"), url=URL + "2")
    assert "is gone" in job.holds(sibling, same_subject=False)
    assert job.publishes(sibling, found, same_subject=False) == found | {"weight": None}


def test_a_siblings_line_is_cut_where_its_declared_name_ends():
    def camera(name, shown, url):
        declared = f'<meta property="og:title" content="{name}">'
        return page(f"{declared}<h1>Shop</h1><p class=n>{shown}</p>", url=url)

    job = Job(camera("Lumo Z1", "Lumo Z1", URL), "What is it called?", schema(x="string"), x="Lumo Z1")
    later = camera("Lumo Z2", "Lumo Z2 - LZ2RED", URL + "2")
    assert job.publishes(later, same_subject=False) == {"x": "Lumo Z2"}
    assert "declares" in job.holds(camera("Lumo Z2", "Lumo Z2 Pro", URL + "2"), same_subject=False)
    moved = camera("Lumo 3' LCD", '</p><h2>Lumo 3" LCD</h2>', URL + "2")
    assert job.publishes(moved, same_subject=False, recipe=job.result.teaching["recipe"]) == {
        "x": 'Lumo 3" LCD'
    }


@pytest.mark.parametrize(("line", "status"), [("In stock", "ok"), ("Further details", "unsure")])
def test_a_line_of_the_template_does_not_say_yes_for_every_sibling(line, status):
    body = f"<h1>{{}}</h1><p class=s>{line}</p>"
    blank = Result(Status.UNSURE, prompt="Can it be had?", schema=schema(x="boolean"))
    job = job_on("<p>84.50</p>")
    job.prompt, job.schema = blank.prompt, blank.schema
    job.recipe = correct(page(body.format("Tea")), blank, {"x": Choice(place="/html/body/p")}).recipe
    assert job.read(page(body.format("Mug"), url=URL + "2"), same_subject=False).status == status


def test_a_row_known_only_by_its_code_is_not_replaced_by_one_that_was_equal():
    row = "<tr><td>{}</td><td>{}</td><td>0.10</td></tr>".format
    first = f"<table>{row(7601, '84.50')}{row(7699, '84.50')}</table>"
    blank = Result(Status.UNSURE, prompt="The value.", schema=schema(figure="number"))
    job = job_on("<p>84.50</p>", "The value.")
    job.recipe = correct(page(first), blank, {"figure": Choice(place="/html/body/table/tr[1]/td[2]")}).recipe
    assert job.publishes(first.replace("84.50", "85.00", 1)) == {"figure": D("85.00")}
    job.holds(first.replace("84.50", "", 1))


def test_an_adverts_heading_does_not_end_the_heading_over_a_table():
    body = "<h1>Bank</h1><h3>Savings</h3>" + "<p>Terms apply.</p>" * 16 + "{}" + RATES.partition("</h1>")[2]
    advert = "<div class=ad-slot><h3>Spring sale</h3><p>Chairs</p></div>"
    assert job_on(body.format("")).publishes(body.format(advert))


def test_the_start_of_a_meeting_does_not_pass_for_its_end():
    body = "<h1>Board</h1><h2><span class=a>May 9 @ 1:30 pm</span> - <span class=b>{}</span></h2><p>Room</p>"
    job = Job(body.format("4:00 pm"), "When does it end?", schema(end="string"), end="4:00 pm")
    assert job.publishes(body.format("5:00 pm")) == {"end": "5:00 pm"}
    job.holds(body.format(""))
