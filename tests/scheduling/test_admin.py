import json
from datetime import timedelta

import pytest
from django.template import Context, Template

from scheduling.models import JobRun, Reading
from tests.scheduling.bank import NUMBER, bank_page, teach
from tests.scheduling.world import at

HOSTILE = '<p>Dólar (USD) paralelo &lt;img src=x onerror="throw 1"&gt;: 100,25</p><script>throw 2</script>'


@pytest.fixture
def held(quick_bank):
    """A week with a window in each state, which ends with a held reading."""
    bank = quick_bank
    bank.schedule(
        bank.entry(holidays=["2026-10-07"], checks={"usd": {"max_change_percent": 5}}, retry={"attempts": 1})
    )
    bank.tick("2026-10-05T09:00")
    bank.server.pages["/"] = bank_page(usd="100,40")
    bank.tick("2026-10-05T13:00")
    bank.server.pages["/"] = "<h1>Hola</h1>"
    bank.tick("13:00")
    bank.server.pages["/"] = bank_page(usd="1.002,50", more=HOSTILE)
    bank.tick(at("09:00") + timedelta(days=2))
    return Reading.objects.get(state="held")


def page_of(reading):
    return f"/admin/scheduling/reading/{reading.pk}/change/"


@pytest.mark.browser
def test_from_a_jobs_week_to_a_correction_in_one_click(held, quick_bank, admin_page):
    page = admin_page("ADMIN", "/admin/scheduling/job/")
    page.get_by_role("link", name="rates").first.click()
    page.wait_for_selector("#week")
    page.goto(f"{page.url}?week=2026-10-07")
    assert page.locator("#week tbody tr").first.locator("td").all_inner_texts()[:4] == [
        "Done",
        "Missed",
        "Holiday",
        "Held",
    ]
    assert page.locator("#week .job-is-failed").count() == 1
    assert page.locator(".job-chart figcaption").all_text_contents() == ["usd100.40", "eur117.25"]
    assert page.locator(".job-chart").first.locator("circle").count() == 2

    page.get_by_role("link", name="Review it").click()
    usd = page.get_by_role("group", name="usd")
    assert usd.locator("mark").first.inner_text() == "1.002,50"
    other = usd.locator(".job-option", has=page.locator("mark", has_text="100,25"))
    assert "<img src=x" in other.inner_text()
    other.get_by_role("button", name="Publish with this").click()
    page.get_by_text("The reading is published").wait_for()
    assert (quick_bank.file()["usd"], quick_bank.states()["08 AM"]) == ("100.25", "done")

    page.get_by_role("button", name="Run now").click()
    page.get_by_role("button", name="Running…").wait_for()
    assert JobRun.objects.get(status="QUEUED").requested_by == "admin"


@pytest.mark.browser
def test_a_typed_value_in_spanish_and_in_the_dark(held, quick_bank, admin_page):
    page = admin_page("ADMIN", page_of(held), locale="es-ES", color_scheme="dark")
    page.get_by_role("textbox", name="Otro valor: usd").fill("77")
    page.keyboard.press("Enter")
    page.get_by_text("no es un valor de la página. Solo se puede publicar").wait_for()
    assert "usd: " in (why := page.locator("#reading .job-is-held p").inner_text())
    assert why != held.reason
    assert quick_bank.file()["usd"] == "100.40"
    page.get_by_role("button", name="Confirmar y publicar").click()
    page.get_by_text("La lectura se ha publicado").wait_for()
    assert quick_bank.file()["usd"] == "1002.50"
    assert "," not in page.locator(".job-chart circle").last.get_attribute("cx")


def test_moderators_watch_and_cannot_act(held, staff):
    client = staff("MODERATOR")
    job = f"/admin/scheduling/job/{held.job_id}"
    lists = [f"/admin/scheduling/{model}/" for model in ("job", "reading", "jobrun")]
    lists.append(f"{lists[2]}{held.run_id}/change/")
    of_window = f"{lists[2]}?occurrence__id__exact={held.run.occurrence_id}"
    for path in [*lists, of_window, f"{job}/change/?week=0001-01-01", f"{job}/csv/", page_of(held)]:
        reply = client.get(path)
        assert (path, reply.status_code) == (path, 200)
        assert b"job-primary" not in reply.content
    assert client.post(f"{job}/run/").status_code == 403
    assert client.post(f"/admin/scheduling/reading/{held.pk}/decide/").status_code == 403
    assert staff("ADMIN").get(f"{job}/run/").status_code == 405
    assert staff("ADMIN").get("/admin/scheduling/job/%00/change/").status_code == 404


def test_a_snapshot_is_never_a_live_page(held, staff):
    path = f"/admin/scheduling/jobrun/{held.run_id}/snapshot/"
    own = staff("ADMIN").get(f"/admin/scheduling/reading/{held.pk}/snapshot/")
    reply = staff("ADMIN").get(path)
    assert b"<script>throw 2" in reply.content
    assert (own.content, own["Content-Type"]) == (reply.content, reply["Content-Type"])
    assert reply["Content-Type"].startswith("text/plain")
    assert reply["Content-Disposition"].startswith("attachment")
    assert (reply["X-Content-Type-Options"], reply["Content-Security-Policy"][:7]) == ("nosniff", "sandbox")
    assert staff("PLAYER").get(path).status_code == 302


def test_a_confirmation_that_cannot_be_written_stays_held_and_can_be_discarded(held, quick_bank, staff):
    path, decide = quick_bank.home / "downloads/rates.json", f"/admin/scheduling/reading/{held.pk}/decide/"
    path.unlink()
    path.mkdir()
    assert b"could not be written" in staff("ADMIN").post(decide, follow=True).content
    assert Reading.objects.get(pk=held.pk).state == "held"
    staff("ADMIN").post(decide, {"discard": ""})
    assert Reading.objects.get(pk=held.pk).state == "discarded"


def test_the_home_panel_leads_to_what_is_held_and_shows_a_broken_schedule(held, quick_bank):
    (quick_bank.home / "schedule.json").write_text('{"jobs": [{"name": "<b>"}]}')
    quick_bank.tick("2026-10-08T09:01")
    panel = Template("{% load job_panels %}{% jobs_panel %}").render(Context())
    assert page_of(held) in panel
    assert "Job &quot;&lt;b&gt;&quot;" in panel


def test_a_value_that_stands_twice_is_asked_about(quick_bank, staff):
    bank = quick_bank
    bank.schedule(bank.entry(checks={"usd": {"maximum": 50}}))
    metals = "".join(f"<tr><td>{metal}</td><td>44,40</td></tr>" for metal in ("Oro", "Plata"))
    bank.server.pages["/"] = bank_page().replace("</table>", f"{metals}</table>")
    bank.tick("09:00")
    client, decide = staff("ADMIN"), f"/admin/scheduling/reading/{Reading.objects.get().pk}/decide/"
    asked = client.post(decide, {"choice-0": "typed", "typed-0": "44,40"})
    places = {candidate.label.split()[0]: place for place, candidate in asked.context["places"]}
    assert (sorted(places), bank.file()) == (["Oro", "Plata"], None)
    client.post(decide, asked.context["answers"] | {"choice-0": places["Plata"]})
    assert Reading.objects.get(state="published").result.evidence["usd"].label.startswith("Plata")


def test_the_date_is_cleared_on_a_published_readings_page(quick_bank, staff):
    bank, schema = quick_bank, {"properties": {"usd": NUMBER}}
    (bank.home / "recipe.json").write_text(json.dumps(teach(bank_page(), "El dólar", schema, usd="100,10")))
    bank.schedule(bank.entry(extract_prompt="El dólar", schema=schema))
    bank.tick("2026-10-05T17:00")
    reading, client = Reading.objects.get(), staff("ADMIN")
    assert (b"Save the correction" in client.get(page_of(reading)).content, bank.file()) == (True, None)
    client.post(f"/admin/scheduling/reading/{reading.pk}/decide/", {"choice-date": "null", "correct": ""})
    assert bank.file() == {"usd": "100.10"}
