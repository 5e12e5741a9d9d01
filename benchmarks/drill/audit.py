"""What must hold when the drill is over. Each function yields what does not."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import simplejson
from django.db.models import Count

from benchmarks.drill.director import PER_PAGE, Director
from benchmarks.drill.faults import PAGES
from questions.models import Question
from scheduling.models import JobRun, Occurrence, Reading
from spiders.models import Spider, SpiderRun, SpiderStatus
from versus.core.models import RunStatus


def audit(drill: Director) -> list[str]:
    missing = [] if drill.look_at_files(drill.jobs) else ["an output file is missing"]
    days = [broken for day in range(drill.day + 1) for broken in audit_day(drill, day)]
    return [*missing, *days, *_questions(drill), *_leftovers(drill)]


def audit_day(drill: Director, day: int) -> Iterator[str]:
    date, eve = drill.date(day), drill.date(day - 1)
    rows = {row.job.name: row for row in Occurrence.objects.filter(day=date).select_related("job")}
    published = defaultdict(list)
    readings = Reading.objects.filter(state=Reading.State.PUBLISHED, day__in=[eve, date])
    for job, on, url, text in readings.values_list("job__name", "day", "target__name", "data_json"):
        published[job, on, url].append(simplejson.loads(text, use_decimal=True))
    for job, urls in drill.urls.items():
        occasion, name = (job, day), f"{job} on day {day}"
        if not (row := rows.get(job)):
            yield f"{name} is not recorded"
        elif row.state != Occurrence.State.DONE:
            yield f"{name} is {row.state}, with its next attempt at {row.next_attempt_at}. {row.reason}"
        visits = sum(len(drill.shown[occasion, url]) for url in urls)
        if visits > len(urls) + drill.harmed[occasion]:
            yield f"{name} made {visits} visits to {len(urls)} URLs, with {drill.harmed[occasion]} faults"
        new = {url: published[job, date, url] for url in urls}
        for url in urls:
            shown = [Decimal(rate.replace(",", ".")) for rate in drill.shown[occasion, url]]
            if [data["usd"] in shown for data in new[url]] != [True]:
                yield f"{name} {url} published {new[url]}, and was shown {shown}"
            bodies = drill.webhooks[occasion, url].values()
            told = [simplejson.loads(body, use_decimal=True)["data"] for body in bodies]
            if told != new[url]:
                yield f"{name} {url} published {new[url]}, and its webhooks were {told}"
        old = {url: published[job, eve, url] for url in urls}
        yield from _file(name, drill.contents[occasion], old, new)


def _file(
    name: str, contents: set[bytes], old: dict[str, list[Any]], new: dict[str, list[Any]]
) -> Iterator[str]:
    """A file of several URLs may for a time lag on some, but never holds what was not published."""
    up_to_date = False
    for content in contents:
        try:
            data = simplejson.loads(content, use_decimal=True)
        except ValueError:
            yield f"the file of {name} was not whole: {content!r}"
            continue
        held = {url: [values] for url, values in ({"": data} if "" in new else data).items()}
        up_to_date |= held == new
        if any(values not in (old.get(url), new.get(url)) for url, values in held.items()):
            yield f"the file of {name} held {data}, which is not its published reading"
    if not up_to_date:
        yield f"the file of {name} never held all of that day's readings"


def _questions(drill: Director) -> Iterator[str]:
    stored = Counter(Question.objects.values_list("run_id", flat=True))
    if Question.objects.values("text").distinct().count() != stored.total():
        yield "a question is stored twice"
    if Question.objects.filter(type="BINARY").annotate(n=Count("options")).exclude(n=2).exists():
        yield "a question lacks its options, or has them twice"
    if not stored:
        yield "no question was stored"
    for run in SpiderRun.objects.all():
        if run.questions_inserted != stored[run.pk] or stored[run.pk] < drill.committed[run.pk]:
            counts = f"{run.questions_inserted}, had {drill.committed[run.pk]} and has {stored[run.pk]}"
            yield f"crawl {run.pk} counts {counts} questions"
        if run.status == RunStatus.SUCCEEDED and run.questions_inserted + run.duplicate != PAGES * PER_PAGE:
            yield f"crawl {run.pk} claims success with only part of its questions"


def _leftovers(drill: Director) -> Iterator[str]:
    for model in (JobRun, SpiderRun):
        if stuck := model.objects.filter(finished_at=None).count():
            yield f"{stuck} {model.__name__} rows have not ended"
    if Spider.objects.filter(status=SpiderStatus.RUNNING).exists():
        yield "a spider is stuck in RUNNING"
    if (made := SpiderRun.objects.count()) != drill.crawls:
        yield f"{made} crawls were made, of {drill.crawls}"
    for process in drill.cluster.survivors():
        yield f"a process is left: {process}"
    for path in [*(drill.cluster.folder / "tmp").iterdir(), *drill.outputs.glob(".*")]:
        yield f"a temporary file is left: {path.name}"
