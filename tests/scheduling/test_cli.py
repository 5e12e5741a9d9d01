import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from scheduling.models import JobRun, Reading
from tests.scheduling.bank import Bank, bank_page
from tests.scheduling.world import entry
from tests.support.processes import versus
from versus.cli import main

ROOT = Path(__file__).parents[2]


def schedule(*args):
    return CliRunner().invoke(main, ["schedule", *map(str, args)], catch_exceptions=False)


@pytest.mark.processes
def test_four_ticks_in_four_processes_visit_twice(embedded, home, site, recipe, redb, monkeypatch):
    bank = Bank(home, site, recipe)
    bank.schedule(bank.entry(timezone=None))
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    times = ["2026-06-02T10:15", "2026-06-02T11:00", "2026-06-02T04:05Z", "2026-06-06T10:00"]
    ticks = [versus("schedule", "tick", "--at", time) for time in times]
    am, pm = "schedule:rates:2026-06-02:AM", "schedule:rates:2026-06-02:PM"
    assert [tick.returncode for tick in ticks] == [0] * 4, [tick.stderr for tick in ticks]
    assert [tick.stdout for tick in ticks[:2]] == [f"{am}\tpublished\n", f"{am}\tskipped: EJECUTADO\n"]
    assert [request.path for request in site.requests] == ["/robots.txt", "/", "/"]
    assert versus("schedule", "markers").stdout == f"{am}\tEJECUTADO\n{pm}\tEJECUTADO\n"
    assert [path.name for path in (home / "downloads").iterdir()] == ["rates.json"]


def test_check_shows_the_coming_windows_and_the_normal_form(home):
    typed = entry(days="lun-VIE", proxy="http://ana:hunter2@127.0.0.1:3128")
    (home / "schedule.json").write_text(json.dumps({"jobs": [typed]}))
    assert (
        "Tue 2026-10-06 13:00-18:00  PM  (open now)" in schedule("check", "--at", "2026-10-06T18:00Z").stdout
    )
    assert json.loads(schedule("check", "--json").stdout) == {
        "jobs": [entry(proxy="http://***@127.0.0.1:3128")]
    }


def test_a_bad_file_or_call_exits_2_unless_a_good_schedule_is_known(world):
    world.schedule(entry(days=["Funday"]))
    for call in (["check"], ["tick"], ["status"]):
        refused = schedule(*call)
        assert (refused.exit_code, refused.stdout) == (2, "")
        assert 'Job "rates", key "days"' in refused.stderr
    world.schedule(entry())
    for call in (
        ["tick", "--at", "noon"],
        ["run", "nobody"],
        ["confirm", 7],
        ["forget", "rates", "2026-10-06", "AM"],
    ):
        assert schedule(*call).exit_code == 2
    world.schedule(entry(days=["Funday"]))
    kept = schedule("tick", "--at", "2026-10-10T10:00")
    assert kept.exit_code == 0
    assert "the last good schedule is used" in kept.stderr


@pytest.mark.processes
def test_try_publishes_nothing_and_run_does(bank):
    tried = schedule("try", "rates")
    assert (tried.exit_code, json.loads(tried.stdout)["data"]["usd"]) == (0, 100.10)
    assert (bank.file(), JobRun.objects.count()) == (None, 0)
    assert schedule("run", "rates").exit_code == 0
    assert bank.file()["usd"] == "100.10"
    assert '"usd": 100.10' in schedule("status").stdout
    assert json.loads(schedule("status", "--json").stdout)[0]["state"] == "ok"


def test_the_manuals_way_of_correcting_a_held_reading(quick_bank):
    bank = quick_bank
    bank.schedule(bank.entry(checks={"usd": {"maximum": 200}}))
    bank.server.pages["/"] = bank_page(usd="1.001,00", more="<p>Dólar (USD), fe de erratas: 100,25</p>")
    bank.tick("09:00")
    held = Reading.objects.get(state="held")
    assert f"review {held.pk}" in schedule("status").stdout
    assert re.search(r"\d  100.25 .*\[100,25\]", schedule("review").stdout)
    assert "not a value on the page" in schedule("confirm", held.pk, "--set", "usd=77").stderr
    assert "has no candidate" in schedule("confirm", held.pk, "--pick", "usd=99").stderr
    assert bank.file() is None

    [example] = re.findall(
        r"^versus schedule (confirm \d+ --set .*?)(?: +#.*)?$", (ROOT / "docs/jobs.md").read_text(), re.M
    )
    command, _, *options = shlex.split(example)
    assert schedule(command, held.pk, *options).exit_code == 0
    assert (bank.file()["usd"], bank.states(), bank.alerts()) == (
        "100.25",
        {"06 AM": "done"},
        ["held", "recovered"],
    )
    assert schedule("confirm", held.pk).exit_code == schedule("discard", held.pk).exit_code == 2

    bank.server.pages["/"] = bank_page(usd="1.001,00", more="<p>Dólar (USD), fe de erratas: 100,75</p>")
    bank.tick("13:00")
    assert (bank.file()["usd"], bank.job().latest.result.method) == ("100.75", "recipe")
    assert list(bank.file()) == ["usd", "eur", "fecha_valor"]
