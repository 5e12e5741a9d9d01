"""The customer's job on the demo's bank for 60 days, read for real, through every accident of a bank."""

import json
import os
import random
import re
from collections import Counter
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from pathlib import Path

import pytest
import time_machine
from babel.dates import format_date

from extraction import ModelSettings, Page
from scheduling import history
from scheduling.run.reader import read_page
from scheduling.run.subprocesses import Visit
from tests.scheduling.bank import NUMBER, teach
from tests.scheduling.world import CARACAS, DOWN, World
from versus.core.models import Alert

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "versus/demo/site/banco.html").read_text()
DAYS = [date(2026, 10, 1) + timedelta(days=n) for n in range(60)]
POSTED_AT = time(16, 30)
TICKS = [time(0), time(9), time(13), time(17, 30), time(18, 1)]


class Bank(World):
    """It posts the next working day's rate each afternoon. Its holidays are not in the job's schedule."""

    def __init__(self, home, dice):
        super().__init__(home)
        weekdays = [day for n in range(-20, 70) if (day := DAYS[0] + timedelta(days=n)).weekday() < 5]
        holidays = dice.sample([day for day in weekdays if day in DAYS[3:]], 4)
        self.days = [day for day in weekdays if day not in holidays]
        self.rates = {day: f"{800 + 3 * n + dice.random():.4f}" for n, day in enumerate(self.days)}
        self.spells = [
            (kind, start, start + timedelta(hours=dice.choice([5, 20, 50, 80])))
            for kind in ("outage", "down", "cached", "frozen") * 2
            for start in [moment(DAYS[2], time(0)) + timedelta(days=dice.uniform(0, 55))]
        ]

    def since(self, kind):
        return next(
            (start for one, start, end in self.spells if one == kind and start <= self.now < end), None
        )

    def in_force(self, day):
        return self.rates[max(working for working in self.days if working <= day)]

    def visit(self, job, robots, alive):
        if self.since("down"):
            return DOWN
        as_of = self.now - timedelta(days=9) if self.since("cached") else self.since("frozen") or self.now
        posted = max(n for n, day in enumerate(self.days) if moment(day, POSTED_AT) <= as_of)
        day = self.days[posted + 1]
        usd = self.rates[day]
        html = PAGE[: PAGE.index("</section>\n\n<script>")]
        for code, rate in {"usd": usd, "eur": f"{float(usd) * 1.17:.4f}", "cny": "119.8834"}.items():
            html = html.replace(f'id="{code}">0,00', f'id="{code}">{rate.replace(".", ",")}')
        dated = f"<p>Fecha Valor: {format_date(day, 'EEEE, dd MMMM y', locale='es').title()}</p></section>"
        return Visit(Page(html + dated, job.url))

    def read(self, job, page, known, alive):
        if known.recipe is None:  # First readings have tests of their own.
            typed = {code: re.search(f'id="{code}">([^<]+)', page.html)[1] for code in ("usd", "eur")}
            schema = {"properties": dict.fromkeys(typed, NUMBER)}
            known = replace(known, recipe=teach(page.html, job.extract_prompt, schema, **typed))
        return read_page(job, page, known, ModelSettings("none")), ""


def moment(day, clock):
    return datetime.combine(day, clock, CARACAS)


EVENING = {"name": "EVE", "start": "20:00", "end": "23:59"}


def shipped(*more_windows):
    [job] = json.loads((ROOT / "config/schedule.json").read_bytes())["jobs"]
    return job | {"url": "http://127.0.0.1:9/", "windows": [*job["windows"], *more_windows]}


@pytest.mark.parametrize(("windows", "state"), [([EVENING], "ok"), ([], "stale")])
def test_an_evening_visit_gives_the_days_rate_from_midnight(db, home, windows, state):
    bank = Bank(home, random.Random(0))
    bank.spells = []
    bank.schedule(shipped(*windows))
    bank.tick(*(moment(DAYS[0], time(hour)) for hour in (9, 13, 20)), moment(DAYS[1], time(0)))
    assert (bank.status("bcv_rates")["state"], Alert.objects.count()) == (state, 0)
    assert (bank.file("bcv_rates")["usd"] == bank.in_force(DAYS[1])) == (state == "ok")


def test_the_manuals_script_reads_the_shipped_jobs_files_until_versus_dies(db, home, monkeypatch, capsys):
    bank = Bank(home, random.Random(0))
    bank.spells = []
    bank.schedule(shipped(EVENING))
    bank.tick(*(moment(DAYS[0], time(hour)) for hour in (9, 13, 20)), moment(DAYS[1], time(0)))
    script = re.search(r"```python\n(.*?)```", (ROOT / "docs/job-output.md").read_text(), re.DOTALL)[1]
    monkeypatch.chdir(home / "downloads")
    with time_machine.travel(moment(DAYS[1], time(8))):
        exec(script, {})
    assert float(capsys.readouterr().out) == float(bank.in_force(DAYS[1]))
    with time_machine.travel(moment(DAYS[1], time(14))), pytest.raises(SystemExit, match="out of date"):
        exec(script, {})


@pytest.mark.timeout(1200)
@pytest.mark.parametrize("seed", range(int(os.environ.get("SIXTY_DAYS_SEEDS", "1"))))
def test_the_file_and_history_are_right_or_say_that_they_may_not_be(db, home, seed):
    dice = random.Random(seed)
    bank, seen = Bank(home, dice), Counter()
    bank.schedule(shipped())
    for day in DAYS:
        # On some days the machine is off at one, so that the PM visit finds the next day's rate.
        for clock in [clock for clock in TICKS if clock != time(13) or dice.random() < 0.5]:
            bank.now = moment(day, clock)
            if not bank.since("outage"):
                bank.tick(bank.now)
            if status := bank.status("bcv_rates"):
                vouched = status["state"] == "ok" and bank.now < datetime.fromisoformat(status["staleAfter"])
                assert not vouched or bank.file("bcv_rates")["usd"] == bank.in_force(day), (bank.now, status)
                seen.update([status["state"], "ahead" if status["next"] else "", (clock, vouched)])

    job = bank.job("tasas_bcv")
    answers = {day: history.on(job, job.targets.get(), day, bank.now) for day in DAYS}
    sure = {day: str(answer.reading.data["usd"]) for day, answer in answers.items() if not answer.gap}
    assert sure == {day: bank.in_force(day) for day in sure}
    # Doubting everything would pass all of the above.
    assert len(sure) > 30
    assert seen[time(17, 30), True] > 30
    assert seen["ahead"] and seen["stale"] and seen["missed"] + seen["held"]
