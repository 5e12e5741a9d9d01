"""The list of spiders with 100,000 runs, beside the same with a hundredth of them."""

from datetime import timedelta
from functools import partial

from benchmarks.report import Ratio, cpu_milliseconds, scratch_database

RUNS = 100_000
REQUESTS = 15
PAGES = {
    "Spider list (API)": "/api/admin/spiders",
    "Spider list (admin, with its charts)": "/admin/spiders/spider/",
    "List of runs (admin)": "/admin/spiders/spiderrun/",
}


def measure(scale: float) -> list[Ratio]:
    large = max(100, round(RUNS * scale))
    with scratch_database():
        small = _timed(large // 100)
        return [
            Ratio(
                f"{work}, {large:,} runs", taken, "CPU ms", f"{large // 100:,} runs", small[work], at_most=2
            )
            for work, taken in _timed(large).items()
        ]


def _timed(count: int) -> dict[str, float]:
    from django.test import Client

    from versus.core.auth import tokens
    from versus.core.models import Role, User

    _grow_to(count)
    admin, _ = User.objects.get_or_create(username="bench", role=Role.ADMIN)
    client = Client(
        headers={"host": "localhost", "authorization": f"Bearer {tokens.issue(admin).access_token}"}
    )
    client.force_login(admin, "versus.core.roles.RoleBackend")
    times = {}
    for work, path in PAGES.items():
        if (status := client.get(path).status_code) != 200:
            raise RuntimeError(f"{path} answered {status}")
        times[work] = cpu_milliseconds(partial(client.get, path), REQUESTS)
    return times


def _grow_to(count: int) -> None:
    from django.db import connection
    from django.utils import timezone

    from spiders import catalog
    from spiders.models import Spider, SpiderRun

    catalog.sync()
    spiders, now = list(Spider.objects.all()), timezone.now()

    def run(number: int) -> SpiderRun:
        when = now - timedelta(minutes=number)
        counts = {"found": 500, "questions_inserted": 20, "duplicate": 480, "log": "Read a page\n" * 50}
        spider = spiders[number % len(spiders)]
        return SpiderRun(spider=spider, status="SUCCEEDED", started_at=when, finished_at=when, **counts)

    SpiderRun.objects.bulk_create(map(run, range(SpiderRun.objects.count(), count)), batch_size=1000)
    for spider in spiders:
        spider.last_run = spider.runs.first()
        spider.save()
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
