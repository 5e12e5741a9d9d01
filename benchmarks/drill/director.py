"""Plays the sites, hands out the work, and strikes when a worker reaches the chosen step."""

import contextlib
import json
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import product
from typing import Any

from django.db import Error as DatabaseFault
from django.db import connection

from benchmarks.drill import faults
from benchmarks.drill.cluster import Cluster
from benchmarks.drill.faults import PAGES, Fault, Step
from questions.models import Question
from scheduling.models import JobRun, Occurrence
from spiders import catalog, runs
from spiders.models import SpiderRun
from tests.scheduling.bank import NUMBER, teach
from tests.support.site import Reply, Site
from versus.core.config import config
from versus.core.processes import dispatch

#: More than a batch, so that a crawl that is struck has stored some of its questions.
PER_PAGE = 700
_PAGE = """<!doctype html><html lang="es"><title>Banco del Río</title><h1>Tipo de cambio oficial</h1>
<table><tr><th>Moneda</th><th>Tasa</th></tr>
<tr><td>USD</td><td>{}</td></tr><tr><td>EUR</td><td>117,25</td></tr></table></html>"""
_PROMPT, _SCHEMA = "Las tasas del dólar y del euro", {"properties": {"usd": NUMBER, "eur": NUMBER}}
_STALLED_SECONDS = 180
_NOON = timedelta(hours=12)
_REDELIVERIES = 40  # A second apart, within the visit's time limit.
#: Faults that may cost every worker its attempt. A worker frozen in a transaction locks all of SQLite.
_WIDE = (Fault.STOP_DATABASE, Fault.FULL_DISK)
#: Faults that may cost their own job a visit. Any other must cost none.
_HARMFUL = (Fault.KILL_CHILD, Fault.KILL_WORKER, Fault.FREEZE)

#: A job, and the number of the day.
Occasion = tuple[str, int]


class Director:
    def __init__(
        self, cluster: Cluster, site: Site, jobs: int, days: int, crawls: int, seed: int, harm: bool
    ) -> None:
        self.cluster, self.days, self.crawls = cluster, days, crawls
        self.jobs = [f"job{number}" for number in range(jobs)]
        #: The names of each job's URLs. Every twentieth has several.
        self.urls = {job: ["a", "b", "c"] if n % 20 == 4 else [""] for n, job in enumerate(self.jobs)}
        self.outputs = cluster.outputs
        self.day, self._first_day = 0, datetime.now(UTC).date()
        self._site, self._chance = site, random.Random(seed)
        services = connection.vendor == "postgresql"
        # Only the first half is struck, so that the second shows whether memory stays flat.
        occasions = list(product(self.jobs, range((days + 1) // 2)))
        for_jobs = faults.for_jobs(len(occasions) if harm else 0, services, self._chance)
        for_crawls = faults.for_crawls((crawls + 1) // 2 if harm else 0, services, self._chance)
        #: What has yet to strike, by occurrence or by the number of the crawl.
        self.planned: dict[Occasion | int, tuple[Fault, Step | int]] = {
            **dict(zip(self._chance.sample(occasions, len(for_jobs)), for_jobs, strict=True)),
            **dict(enumerate(for_crawls)),
        }
        self.struck: Counter[Fault] = Counter()
        #: By occurrence and URL, the rate that each visit was shown.
        self.shown: dict[tuple[Occasion, str], list[str]] = defaultdict(list)
        #: By occurrence: the faults that met it, and all that its file held.
        self.harmed: Counter[Occasion] = Counter()
        self.contents: dict[Occasion, set[bytes]] = defaultdict(set)
        #: By occurrence and URL, the body of each webhook by its id. One may come twice, with the same id.
        self.webhooks: dict[tuple[Occasion, str], dict[str, bytes]] = defaultdict(dict)
        #: The most questions ever seen committed, by run.
        self.committed: Counter[Any] = Counter()
        #: At the end of each day.
        self.memory: list[float] = []
        self._at_work: dict[int, str] = {}
        self._worker_of: dict[str, int] = {}
        #: When the latest wake-up that has been dealt with was received.
        self._handled_from = 0.0
        self._crawl, self._harm = -1, harm
        site.pages |= {
            "/step": self._step,
            "/handled": self._handled,
            "/rates": self._rates,
            "/webhook": self._webhook,
            "/questions": self._questions,
        }

    def date(self, day: int) -> date:
        return self._first_day + timedelta(days=day)

    def write_schedule(self) -> None:
        recipe, rate = self.cluster.folder / "recipe.json", _rate(0, 0, 0)
        recipe.write_text(json.dumps(teach(_PAGE.format(rate), _PROMPT, _SCHEMA, usd=rate, eur="117,25")))
        common = {
            "timezone": "UTC",
            "days": "Mon-Sun",
            "windows": [{"name": "W", "start": "06:00", "end": "18:00"}],
            "extract_prompt": _PROMPT,
            "schema": _SCHEMA,
            "recipe": str(recipe),
            "browser": False,
            "webhook": self._site.url("/webhook"),
            "obey_robots": False,
            "retry": {"attempts": 20, "backoff_seconds": 1},
        }
        jobs = []
        for number, name in enumerate(self.jobs):
            # Two names for the one server, since a host gets one visit at a time.
            url = self._site.url(f"/rates?{name}.").replace(
                "127.0.0.1", ["127.0.0.1", "localhost"][number % 2]
            )
            urls = {key: url + key for key in self.urls[name]}
            own = {"name": name, "output_path": str(self.outputs / f"{name}.json")}
            jobs.append(common | own | ({"url": url} if "" in urls else {"urls": urls}))
        config().schedule.write_text(json.dumps({"jobs": jobs}))

    def run(self) -> Iterator[None]:
        """Set the clock to noon of each day in turn. Yields after each, and ends if one is left undone."""
        for day in range(self.days):
            self.day = day
            self.cluster.set_clock(datetime.combine(self.date(day), datetime.min.time(), UTC) + _NOON)
            if not self._see_day_out():
                return
            self.memory.append(self.cluster.memory())
            yield

    def _see_day_out(self) -> bool:
        """False if none of its work has advanced for a long time."""
        total = (self.day + 1) * (len(self.jobs) + sum(map(len, self.urls.values())))
        done, advanced = 0, time.monotonic()
        while time.monotonic() - advanced < _STALLED_SECONDS:
            self.cluster.revive()
            self._site.requests.clear()
            self.look_at_files(list(self._at_work.values()))
            if not self._harm and any(len(visits) > 1 for visits in list(self.shown.values())):
                return False  # With no fault to excuse a second visit, the drill has already failed.
            try:
                ended = Occurrence.objects.exclude(state=Occurrence.State.PENDING).count()
                self._crawl_in_step(ended)
                crawled = SpiderRun.objects.exclude(finished_at=None).count()
                idle = not JobRun.objects.active().exists() and self.cluster.is_whole
                ended += len(self.webhooks)
            except DatabaseFault:
                connection.close()
            else:
                if ended + crawled > done:
                    done, advanced = ended + crawled, time.monotonic()
                crawls_wait = self.day + 1 == self.days and crawled < self.crawls
                if idle and ended == total and not crawls_wait and self.look_at_files(self.jobs):
                    return True
            time.sleep(0.2 if self.days == 1 else 1)
        return False

    def look_at_files(self, jobs: list[str]) -> bool:
        """Whether each is there."""
        found = 0
        for job in jobs:
            with contextlib.suppress(FileNotFoundError, IsADirectoryError):
                content = (self.outputs / f"{job}.json").read_bytes()
                self.contents[job, self.day].add(content)
                found += 1
        return found == len(jobs)

    def _crawl_in_step(self, occurrences_ended: int) -> None:
        """Start the crawls one after another, spread over the occurrences."""
        if running := SpiderRun.objects.active().first():
            stored = Question.objects.filter(run_id=running.pk).count()
            self.committed[running.pk] = max(self.committed[running.pk], stored)
            return
        number = SpiderRun.objects.count()
        if number < self.crawls and number <= self.crawls * occurrences_ended / len(self.jobs) / self.days:
            self._crawl = number
            runs.start(catalog.find("drill"), by="the drill")

    def _step(self, request: Any) -> str:
        """Answers whether the attempt is to halt at its later steps too."""
        report = json.loads(request.body)
        job, worker = report["job"], report["pid"]
        self._at_work[worker], self._worker_of[job] = job, worker
        self.look_at_files([job])
        watched = (job, self.day) in self.planned or self.harmed[job, self.day] > 0
        self._reached((job, self.day), Step(report["step"]), worker)
        return json.dumps(watched)

    def _handled(self, request: Any) -> str:
        self._handled_from = max(self._handled_from, json.loads(request.body)["began"])
        return ""

    def _redeliver(self) -> None:
        """Hold a visit open until another worker has been through the queue, so that no race decides."""
        began = time.monotonic()
        for _ in range(_REDELIVERIES):  # The busy worker may itself take a copy, to keep for later.
            dispatch._send("scheduling.run", ())
            time.sleep(1)
            if self._handled_from > began:
                return

    def _rates(self, request: Any) -> str:
        job, url = request.path.partition("?")[2].split(".")
        shown = self.shown[(job, self.day), url]
        shown.append(rate := _rate(self.urls[job].index(url), self.day, len(shown)))
        self._reached((job, self.day), Step.DURING_VISIT, self._worker_of[job])
        return _PAGE.format(rate)

    def _webhook(self, request: Any) -> Reply:
        if time.monotonic() < self.cluster.receiver_down_until:
            return Reply(status=503)
        message = json.loads(request.body)
        occasion = message["job"], (date.fromisoformat(message["inForceOn"]) - self._first_day).days
        self.webhooks[occasion, message["urlName"] or ""][request.headers["webhook-id"]] = request.body
        return Reply()

    def _questions(self, request: Any) -> str:
        crawl, page = self._crawl, int(request.path.partition("?")[2])
        if crawl in self.planned:
            with contextlib.suppress(DatabaseFault), contextlib.closing(connection):
                if run := SpiderRun.objects.active().exclude(worker="").first():
                    self._reached(crawl, page, int(run.worker.rpartition(":")[2]))
        # Each crawl repeats the last page of the one before.
        first = (crawl * (PAGES - 1) + page) * PER_PAGE
        items = [_item(number) for number in range(first, first + PER_PAGE)]
        return json.dumps({"items": items, "next": f"/questions?{page + 1}" if page + 1 < PAGES else None})

    def _reached(self, work: Occasion | int, step: Step | int, worker: int) -> None:
        fault, chosen = self.planned.get(work, (None, None))
        if fault is None or chosen != step:
            return
        del self.planned[work]
        self.struck[fault] += 1
        if fault is Fault.REDELIVER:
            self._redeliver()
        else:
            self.cluster.strike(fault, worker, work[0] if isinstance(work, tuple) else "", self._chance)
        if fault in _WIDE or (fault is Fault.FREEZE and connection.vendor == "sqlite"):
            alive = {process.pid for process in self.cluster.processes.values()}
            self.harmed.update((job, self.day) for pid, job in list(self._at_work.items()) if pid in alive)
        elif fault in _HARMFUL and isinstance(work, tuple):
            self.harmed[work] += 1


def _rate(url: int, day: int, visit: int) -> str:
    """New for each, so that a file shows whose it is."""
    return f"10{url},{day:03}{10 + visit}"


def _item(number: int) -> dict[str, Any]:
    if number % 2:
        answer = {"type": "NUMERIC", "correct_value": number, "unit": "puntos"}
    else:
        options = [{"text": "Sí", "is_correct": True}, {"text": "No", "is_correct": False}]
        answer = {"type": "BINARY", "options": options}
    return {"text": f"¿Pregunta {number}?", "category": "PRUEBA", **answer}
