"""The operator's flows in a real Chromium, with real visits."""

import json
import os

import pytest
from django.utils import timezone

from extraction import extract
from scheduling import operations
from scheduling.models import Draft, Job, Reading
from scheduling.run import queue
from scheduling.studio import drafts
from tests.scheduling.bank import bank_page
from tests.support.studio import click_on

pytestmark = pytest.mark.browser
HELD = int(os.environ.get("HELD_READINGS", 3))
HOSTILE = "<p>Dólar paralelo &lt;img src=x onerror=&quot;throw 1&quot;&gt;: <b>100,25</b></p>"


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_an_address_to_a_job_and_then_to_a_hold(home, site, admin_page, monkeypatch):
    monkeypatch.setenv("VERSUS_MODEL", "none")
    site.pages["/"] = bank_page(more=HOSTILE)
    page = admin_page("ADMIN", "/admin/scheduling/job/new/")
    page.get_by_label("Address of the page").fill(site.url())
    page.keyboard.press("Enter")
    page.get_by_text("Waiting for a worker").wait_for()
    list(drafts.work_off())
    page.get_by_text("Click a value on the page").wait_for()
    click_on(page, "#viewer", "100,10", Draft.objects.get().snapshot)
    page.get_by_label("Name of the field").fill("usd")
    page.keyboard.press("Tab")
    page.locator('.job-mark[data-label="usd"]').wait_for()
    page.get_by_label("Show it as text").check()
    page.locator(".job-outline .job-mark", has_text="100,10").wait_for()
    page.get_by_role("button", name="Tell me when").click()
    page.get_by_label("Condition").select_option("above")
    page.get_by_label("Limit").fill("101")
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")
    page.get_by_role("button", name="Save the job").click()
    page.get_by_text("The job is saved").wait_for()
    assert fits(page)
    job = Job.objects.get()
    assert json.loads((home / job.spec.output_path).read_text()) == {"usd": 100.10}
    assert job.spec.notify[0].above == 101

    site.pages["/"] = bank_page(usd="1.002,50", more=HOSTILE)
    operations.run_now(job, "ana", timezone.now())
    list(queue.work_off())
    held = Reading.objects.get(state="held")
    page.set_viewport_size({"width": 1360, "height": 860})
    page.goto(f"/admin/scheduling/reading/{held.pk}/change/")
    for side in ("then", "now"):
        page.locator(f"#{side} .job-sheet .job-mark").wait_for()
    click_on(page, "#now", "100,25", held.pictured)
    page.locator(".job-option:has(:checked)", has_text="100.25").wait_for()
    page.keyboard.press("Enter")
    page.get_by_text("The reading is published").wait_for()
    assert json.loads((home / job.spec.output_path).read_text()) == {"usd": 100.25}


def test_held_readings_are_decided_by_the_keyboard_on_a_phone_in_spanish(quick_bank, admin_page):
    bank = quick_bank
    bank.schedule(*(bank.entry(name=name, checks={"usd": {"maximum": 50}}) for name in map(str, range(HELD))))
    bank.read = lambda job, page, known, alive: (replayed(job, page, bank.home), "")
    bank.tick("09:00")
    third = Reading.objects.all()[2].job.name
    first = f"/admin/scheduling/reading/{Reading.objects.first().pk}/change/"
    page = admin_page("ADMIN", first, locale="es-ES", viewport={"width": 390, "height": 800})
    page.locator("#now .job-outline .job-mark").first.wait_for()
    for key in ("n", "Enter", "d", *["Enter"] * (HELD - 2)):
        page.locator("#reading[data-ready]").wait_for()
        assert fits(page)
        with page.expect_navigation():
            page.keyboard.press(key)
    states = dict(Reading.objects.values_list("job__name", "state"))
    assert states == dict.fromkeys(states, "published") | {third: "discarded"}
    assert len(states) == HELD
    page.goto("/admin/scheduling/job/")
    assert fits(page)


def replayed(job, page, home):
    """With no reader, which would only look for other candidates."""
    recipe = json.loads((home / "recipe.json").read_text())
    return extract(page, job.extract_prompt, schema=job.output_schema, recipe=recipe)
