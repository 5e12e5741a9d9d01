"""A correction on one URL of a job, when the others have borrowed the same wrong place."""

import json

import pytest

from extraction import Choice, ModelSettings, Page
from scheduling import amending, operations
from scheduling.models import Reading
from scheduling.run.reader import read_page
from scheduling.run.subprocesses import Visit
from tests.scheduling.bank import NUMBER, teach
from tests.scheduling.world import World, at, entry
from tests.support.teaching import without_reader

PROMPT, SCHEMA = "The price.", {"properties": {"price": NUMBER}}
PRICES = {"kettle": "24.50", "toaster": "31.20", "iron": "18.75"}


def product(name):
    dates = "<p>Rates effective 5 October 2026</p>"
    return f"<h1>{name}</h1><div><p>Fitting: €1{PRICES[name]}</p><p>Item: €{PRICES[name]}</p>{dates}</div>"


class Shop(World):
    """Each URL starts from a recipe that reads the fitting for the price."""

    def __init__(self, home):
        super().__init__(home)
        self.meanwhile = lambda: None
        (home / "recipe.json").write_text(json.dumps(teach(product("iron"), PROMPT, SCHEMA, price="118.75")))
        urls = {name: f"http://127.0.0.1:9/{name}" for name in PRICES}
        self.schedule(entry(url=None, urls=urls, extract_prompt=PROMPT, schema=SCHEMA, recipe="recipe.json"))

    def visit(self, job, robots, alive):
        return Visit(Page(product(job.url.rpartition("/")[2]), job.url))

    def read(self, job, page, known, alive):
        self.meanwhile()
        with without_reader():
            return read_page(job, page, known, ModelSettings("none")), ""

    def prices(self):
        return {name: data["price"] for name, data in self.file().items()}

    def correct_the_kettle(self, **how):
        reading = Reading.objects.filter(target__name="kettle").latest("id")
        amending.correct(reading, by="ana", now=self.now, **how)


@pytest.fixture
def shop(db, home):
    shop = Shop(home)
    shop.tick("09:00")
    assert shop.prices() == {name: f"1{price}" for name, price in PRICES.items()}
    return shop


def test_the_others_are_held_once_with_the_corrected_place_proposed(shop):
    shop.correct_the_kettle(choices={"price": Choice(typed="24.50")})
    shop.tick("13:00")
    toaster, iron = Reading.objects.filter(state="held").order_by("id")
    assert "corrected on another" in toaster.reason
    assert [str(held.data["price"]) for held in (toaster, iron)] == ["31.20", "18.75"]

    operations.confirm(toaster, {}, "ana", at("13:10"))
    # One page may truly differ, and saying so puts no doubt on the others.
    operations.confirm(iron, {"price": Choice(typed="118.75")}, "ana", at("13:10"))
    shop.tick("2026-10-07T09:00")
    assert not Reading.objects.filter(state="held").exists()
    assert shop.prices() == PRICES | {"iron": "118.75"}


def test_a_date_that_is_cleared_on_one_is_cleared_on_the_others(shop):
    assert all(Reading.objects.values_list("dated", flat=True))
    shop.correct_the_kettle(choices={}, in_force=Choice())
    shop.tick("13:00")
    later = Reading.objects.filter(read_at=at("13:00"))
    assert list(later.values_list("state", "dated")) == [("published", False)] * 3


def test_a_correction_during_a_reading_is_not_overwritten_by_it(shop):
    def correct_once():
        shop.meanwhile = lambda: None
        shop.correct_the_kettle(choices={"price": Choice(typed="24.50")})

    shop.meanwhile = correct_once
    shop.tick("2026-10-07T09:00", "2026-10-07T09:30")
    assert shop.prices()["kettle"] == "24.50"
