"""A tick with nothing due, at ten times the number of jobs."""

import json
from datetime import UTC, datetime

from benchmarks.report import Ratio, cpu_milliseconds, scratch_database
from versus.core.config import config

_ZONES = ["UTC", "Europe/Madrid", "America/Caracas", "Asia/Tokyo"]
_NOW = datetime(2026, 10, 6, 12, tzinfo=UTC)


def measure(scale: float) -> list[Ratio]:
    few = max(10, round(100 * scale))
    with scratch_database():
        (few_time, few_queries), (many_time, many_queries) = _idle_tick(few), _idle_tick(10 * few)
    work, beside = f"A tick with nothing due, {10 * few:,} jobs", f"{few:,} jobs"
    note = "The costliest idle case: every job is in an open window that is done."
    return [
        Ratio(work, many_time, "CPU ms", beside, few_time, at_most=10, note=note),
        Ratio(f"{work}: queries", many_queries, "queries", beside, few_queries, at_least=1, at_most=1),
    ]


def _idle_tick(count: int) -> tuple[float, int]:
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from scheduling.models import JobRun, Occurrence
    from scheduling.run import occurrences, ticks

    jobs = [
        {
            "name": f"job{n}",
            "url": f"http://127.0.0.1:9/{n}",
            "days": "Mon-Fri",
            "timezone": _ZONES[n % len(_ZONES)],
            "holidays": "VE",
            "windows": [{"name": "day", "start": f"{n // 60 % 7}:{n % 60:02}", "end": "23:00"}],
            "extract_prompt": "The price",
            "output_path": f"{n}.json",
        }
        for n in range(count)
    ]
    config().schedule.write_text(json.dumps({"jobs": jobs}))
    occurrences.local_markers().mark([f"schedule:{job['name']}:{_NOW.date()}:day" for job in jobs])
    ticks.tick(_NOW)
    # Without redb there are no markers, and the first tick has queued every job.
    JobRun.objects.all().delete()
    Occurrence.objects.update(state=Occurrence.State.DONE)
    with CaptureQueriesContext(connection) as queries:
        report = ticks.tick(_NOW)
    if report.queued or len(report.notes) != count:
        raise RuntimeError("The jobs were meant to be open and done.")
    return cpu_milliseconds(lambda: ticks.tick(_NOW), repeat=15), len(queries)
