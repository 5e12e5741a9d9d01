"""The editor's routes, with pages read in this process."""

import json
import re
from datetime import timedelta

import pytest

from extraction.fetch import load
from extraction.page import FetchOptions, Page
from scheduling.config import edit
from scheduling.models import Draft, Job, JobRun, Reading
from scheduling.run.subprocesses import Visit
from scheduling.studio import drafts
from tests.scheduling.bank import bank_page
from tests.scheduling.world import at, entry, showing
from versus.core import outbox

JOBS = "/admin/scheduling/job"
CARDS = "".join(
    f'<li class="card"><h3>{name}</h3><p class="price">{price} €</p></li>'
    for name, price in (("Faro azul", "12,50"), ("Nube &lt;b&gt;", "8,25"), ("Brisa", "30,00"))
)


class Editing:
    def __init__(self, client, reply, chain):
        assert reply.status_code == 302, reply.context["page_form"].errors
        self.client, self.url = client, reply.url
        for draft in Draft.objects.claim_each():
            drafts.carry_out(draft, chain)
        self.layout = client.get(f"{self.url}page/").json()

    def node(self, text):
        rows = (row for block in self.layout["outline"] for row in block.get("rows") or [[block["line"]]])
        return next(cell[0] for row in rows for cell in row if cell and cell[1].startswith(text))

    def do(self, action, **given):
        return self.client.post(f"{self.url}values/", {"action": action, **given}).json()

    def save(self, **changes):
        shown = {f.name: f.value() for f in self.client.get(self.url).context["job_form"] if f.value()}
        return self.client.post(f"{self.url}save/", shown | changes)


@pytest.fixture
def new(quick_bank, staff):
    quick_bank.schedule()
    client = staff("ADMIN")
    return lambda: Editing(client, client.post(f"{JOBS}/new/", {"url": quick_bank.server.url()}), quick_bank)


def test_values_that_are_pointed_at_are_published_and_read_again(quick_bank, new):
    quick_bank.server.pages["/"] = bank_page(more="<p>Entre 15 y 20 sucursales abren</p>")
    editing = new()
    assert "at least one value" in editing.save().content.decode()
    (field,) = editing.do("value", node=editing.node("117,25"))["fields"]
    editing.do("rename", field=field["name"], name="usd")
    assert "no value of its type" in editing.do("point", field="usd", node=editing.node("Tipo de"))["problem"]
    editing.do("point", field="usd", node=editing.node("100,10"))
    offers = editing.do("value", node=editing.node("Entre"))["offers"]
    assert [offer["value"] for offer in offers[:2]] == ["15", "20"]
    added = editing.do("value", node=editing.node("Entre"), place=offers[1]["place"])["fields"][1]
    editing.do("remove", field=added["name"])
    assert editing.save(name="rates", notify='[{"field": "usd", "above": 101}]').status_code == 302

    assert (quick_bank.file(), Reading.objects.get().decided_by) == ({"usd": "100.10"}, "admin")
    quick_bank.server.pages["/"] = bank_page(usd="102,00")
    quick_bank.tick(Reading.objects.get().read_at + timedelta(minutes=1))
    assert (quick_bank.file(), Reading.objects.first().result.method) == ({"usd": "102.00"}, "recipe")
    assert quick_bank.alerts() == ["changed"]


def test_a_table_and_a_row_of_cards_give_their_rows(quick_bank, new):
    quick_bank.server.pages["/"] = bank_page(more=f"<h2>Lámparas</h2><ul>{CARDS}</ul>")
    editing = new()
    for node in sorted(editing.layout["lists"]):
        state = editing.do("list", node=node)
    assert "Nube &lt;b&gt;" in state["fields"][1]["table"]
    editing.save(name="rates")
    rates, lamps = quick_bank.file().values()
    assert rates == [{"moneda": "USD", "tasa": "100.10"}, {"moneda": "EUR", "tasa": "117.25"}]
    assert list(lamps[1].values()) == ["Nube <b>", "8.25"]


def test_a_lists_columns_are_renamed_dropped_added_and_retyped(quick_bank, new):
    def page(price):
        rows = f"<tr><td>Faro<td>007<td>{price} €<td>12<tr><td>Nube<td>042<td>8,25 €<td>3"
        return (
            f"<html lang=es><table><tr><th>Nombre<th>Código<th>Precio<th>Stock{rows}</table><p>Lote: 0051</p>"
        )

    quick_bank.server.pages["/"] = page("12,50")
    editing = new()
    editing.do("list", node=editing.layout["lists"][0])
    for column in ("precio", "stock"):
        editing.do("remove", field=f"rows.{column}")
    editing.do("type", field="rows.codigo", type="string")
    editing.do("column", field="rows", node=editing.node("8,25"))
    editing.do("rename", field="rows.precio", name="eur")
    assert "of its own" in editing.do("rename", field="rows.eur", name="nombre")["problem"]
    assert "no such values" in editing.do("type", field="rows.nombre", type="date")["problem"]
    assert editing.do("value", node=editing.node("Lote"))["fields"][1]["type"] == "number"
    assert editing.do("type", field="lote", type="integer")["fields"][1]["type"] == "integer"
    editing.save(name="rates")
    quick_bank.server.pages["/"] = page("13,00")
    quick_bank.tick(Reading.objects.get().read_at + timedelta(minutes=1))
    rows = [
        {"nombre": "Faro", "codigo": "007", "eur": "13.00"},
        {"nombre": "Nube", "codigo": "042", "eur": "8.25"},
    ]
    assert quick_bank.file() == {"rows": rows, "lote": 51}


def test_a_file_is_shown_as_a_table(quick_bank, new):
    quick_bank.visit = lambda *_: Visit(Page.from_bytes(b"code,rate\nUSD,1.25\nEUR,1.50\n", "text/csv"))
    editing = new()
    assert [block["headers"] for block in editing.layout["outline"] if "rows" in block] == [["code", "rate"]]
    (field,) = editing.do("value", node=editing.node("1.50"))["fields"]
    assert (field["value"], field["node"]) == ("1.50", editing.node("1.50"))


def test_an_edit_changes_only_what_was_changed_and_yields_to_another(quick_bank, staff):
    bank, client = quick_bank, staff("ADMIN")
    typed = bank.entry(days="lun-vie", url=bank.server.url("/?k=hunter2"), headers={"X": "${BANK}"})
    bank.schedule(typed)
    bank.tick("09:00")
    route = f"{JOBS}/{bank.job().pk}"
    first, second = (Editing(client, client.post(f"{route}/edit/"), bank) for _ in range(2))
    assert b"hunter2" not in client.get(first.url).content
    elsewhere = client.post(first.url, {"url": "http://127.0.0.1:10/", "prompt": typed["extract_prompt"]})
    assert b"has secrets" in elsewhere.content
    emptied = client.post(first.url, {"url": bank.server.url("/?k=***"), "prompt": ""})
    assert b"at least one value" in Editing(client, emptied, bank).save().content
    first.save(timezone="UTC")
    assert (edit.entry_of("rates"), Reading.objects.count()) == (typed | {"timezone": "UTC"}, 1)
    assert b"meanwhile" in second.save(timezone="Asia/Tokyo").content

    assert Editing(client, client.post(f"{route}/edit/", {"copy": ""}), bank)
    assert json.loads(Draft.objects.get(version="").entry_json).keys() == typed.keys() - {"headers", "recipe"}
    for button in ("pause", "resume"):
        client.post(f"{route}/act/", {button: ""})
        assert bank.job().spec.paused == (button == "pause")
    client.post(f"{route}/act/", {"remove": ""})
    assert not bank.job().active


def test_trouble_comes_first_and_a_busy_jobs_page_stays_small(world, staff, keyed):
    world.schedule(entry(name="a", every="15m", windows=None), entry(name="z", url="http://127.0.0.1:9/down"))
    rows = [{"n": "=x", "p": 1}, {"n": "y", "p": 2}]
    world.site, world.pages = [showing(usd="100.10", rows=rows)], {"down": Visit(problem="No answer.")}
    world.tick(at("09:00") + timedelta(days=700))
    one = Reading.objects.get()
    keys = {
        name: getattr(one, name) for name in ("job", "target", "state", "day", "in_force_on", "data_json")
    }
    moments = (one.read_at - timedelta(minutes=15 * n) for n in range(1, 1000))
    Reading.objects.bulk_create(
        Reading(run=JobRun.objects.first(), read_at=moment, **keys) for moment in moments
    )
    client = staff("ADMIN")
    listed = client.get(f"{JOBS}/")
    assert [(job.name, job.state) for job in listed.context["cl"].result_list] == [
        ("z", "failed"),
        ("a", "ok"),
    ]
    assert b"job-spark" in listed.content
    page = client.get(f"{JOBS}/{Job.objects.get(name='a').pk}/change/")
    assert (page.context["sampled"], len(page.context["by_day"])) == ((334, 1000), 7)

    sheet = keyed("readings")
    table = client.get(f"/api/jobs/a/history.csv?key={sheet.key}&rows=rows&last=1&decimal=comma")
    lines = [line.split(";")[2:] for line in table.content.decode().splitlines()]
    assert lines == [["usd", "rows.n", "rows.p"], ["100,10", "'=x", "1"], ["100,10", "y", "2"]]
    assert sheet.get("/api/jobs/a/history.csv?rows=usd").status_code == 400


def test_the_test_buttons_send_and_the_page_shows_how_it_went(world, site, staff, monkeypatch):
    site.pages["/people"] = ""
    monkeypatch.setenv("VERSUS_ALERT_URLS", site.url("/people").replace("http:", "json:"))
    world.schedule(entry(webhook=site.url("/hunter2")))
    world.tick("08:00")
    client, route = staff("ADMIN"), f"{JOBS}/{world.job().pk}"
    for button in ("test_notice", "test_webhook"):
        client.post(f"{route}/act/", {button: ""})
    outbox.deliver()
    assert [request.path for request in site.requests] == ["/people", "/hunter2"]
    shown = client.get(f"{route}/change/").content.decode()
    assert all(text in shown for text in ("Delivered", "Given up (HTTP 404)", "whsec_"))
    assert "hunter2" not in shown
    assert b"whsec_" not in staff("MODERATOR").get(f"{route}/change/").content
    assert client.get("/admin/core/alert/", {"subject": "job rates"}).context["cl"].result_count == 2


def test_a_held_list_has_its_changed_rows_marked_and_many_are_retracted_at_once(world, staff):
    world.schedule(entry(checks={"rows.p": {"maximum": 5}}))
    before, after = [{"n": "a", "p": 1}, {"n": "b", "p": 2}], [{"n": "c", "p": 3}, {"n": "a", "p": 6}]
    world.site = [showing(rows=before), showing(rows=before), showing(rows=after)]
    world.tick("2026-10-05T13:00", "09:00", "13:00")
    client, keys = staff("ADMIN"), list(Reading.objects.values_list("pk", flat=True))
    shown = client.get(f"/admin/scheduling/reading/{keys[0]}/change/").content.decode()
    assert re.findall(r"job-row-(\w+)", shown) == ["added", "changed", "gone"]
    assert "<del>1</del> 6" in shown
    client.post("/admin/scheduling/reading/", {"action": "retract", "_selected_action": keys})
    assert list(Reading.objects.values_list("state", flat=True)) == ["held", "retracted", "retracted"]
    assert world.file() is None


def test_a_list_that_goes_on_says_so_until_its_pages_are_followed(quick_bank, new, monkeypatch):
    head = "<html lang=en><table><tr><th>Town<th>Level"
    quick_bank.server.pages["/"] = f"{head}<tr><td>Alba<td>7.5<tr><td>Bara<td>3.5</table><a href=/2>Next</a>"
    quick_bank.server.pages["/2"] = f"{head}<tr><td>Cala<td>9.5<tr><td>Duna<td>1.5</table>"
    monkeypatch.setattr("extraction.fetch.paging.PAUSE_SECONDS", 0)
    editing = new()
    assert "goes on (Next)" in editing.do("list", node=editing.layout["lists"][0])["fields"][0]["doubt"]
    again = editing.client.post(
        editing.url, {"url": quick_bank.server.url(), "max_pages": 5, "no_browser": "on"}
    )
    monkeypatch.setattr(
        quick_bank,
        "visit",
        lambda job, *_: Visit(load(job.url, FetchOptions(max_pages=job.max_pages), False)),
    )
    editing = Editing(editing.client, again, quick_bank)
    assert not editing.do("list", node=editing.layout["lists"][0])["fields"][0]["doubt"]
    editing.save(name="rates")
    assert [row["town"] for row in quick_bank.file()["rows"]] == ["Alba", "Bara", "Cala", "Duna"]
    assert (Job.objects.get().spec.max_pages, Job.objects.get().spec.browser) == (5, False)
