"""What must hold when the drill is over. Each function yields what does not."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

import simplejson
from django.db.models import Count

from benchmarks.drill.director import PER_PAGE, Director
from benchmarks.drill.faults import PAGES
from questions.models import Question
from scheduling.models import Job, JobRun, Occurrence, Reading
from spiders.models import Spider, SpiderRun, SpiderStatus
from versus.core.models import RunStatus


def audit(drill: Director) -> list[str]:
    drill.look_at_files()
    return [*_occurrences(drill), *_questions(drill), *_leftovers(drill)]


def _occurrences(drill: Director) -> Iterator[str]:
    done = Counter(Occurrence.objects.filter(state=Occurrence.State.DONE).values_list("job__name", flat=True))
    published = Counter(
        Reading.objects.filter(state=Reading.State.PUBLISHED).values_list("job__name", flat=True)
    )
    latest = {job.name: job.latest.data for job in Job.objects.select_related("latest") if job.latest}
    for job in drill.jobs:
        if (done[job], published[job]) != (1, 1):
            yield f"{job} is done {done[job]} times and published {published[job]} times"
        if len(drill.shown[job]) > 1 + drill.harmed[job]:
            yield f"{job} made {len(drill.shown[job])} visits, with {drill.harmed[job]} faults"
        if len(drill.contents[job]) != 1:
            yield f"the file of {job} had {len(drill.contents[job])} contents"
        shown = [Decimal(rate.replace(",", ".")) for rate in drill.shown[job]]
        for content in drill.contents[job]:
            try:
                data = simplejson.loads(content, use_decimal=True)
            except ValueError:
                yield f"the file of {job} was not whole: {content!r}"
            else:
                if data != latest.get(job) or data["usd"] not in shown:
                    yield f"the file of {job} held {data}, which is not its published reading"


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
