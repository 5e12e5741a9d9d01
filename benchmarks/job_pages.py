"""The admin's list with many jobs, and a job's page with a year of readings, each beside a small case."""

from datetime import timedelta
from typing import Any

from benchmarks.report import Ratio, cpu_milliseconds, scratch_database


def measure(scale: float) -> list[Ratio]:
    jobs, days = max(50, round(1000 * scale)), max(7, round(365 * scale))
    with scratch_database():
        from django.test import Client

        from versus.core.models import User

        client = Client(SERVER_NAME="localhost")
        client.force_login(User.objects.create_user("ana", role="ADMIN"), "versus.core.roles.RoleBackend")
        times = []
        for job_count, day_count in ((50, 7), (jobs, days)):
            busy = _fill(job_count, day_count)
            pages = ("/admin/scheduling/job/", f"/admin/scheduling/job/{busy}/change/?days=365")
            times.append([_milliseconds(client, page) for page in pages])
    (few, week), (many, year) = times
    return [
        Ratio(f"The list of {jobs:,} jobs", many, "CPU ms", "50 jobs", few, at_most=2),
        Ratio(f"A job's page, 96 readings a day for {days} days", year, "CPU ms", "7 days", week, at_most=3),
    ]


def _milliseconds(client: Any, page: str) -> float:
    if (status := client.get(page).status_code) != 200:
        raise RuntimeError(f"{page} gave {status}")
    return cpu_milliseconds(lambda: client.get(page), 5)


def _fill(count: int, days: int) -> int:
    """Jobs that read every 15 minutes. Returns the id of the one with so many days of readings."""
    from django.utils import timezone

    from scheduling.config import stored
    from scheduling.models import Job, JobRun, Reading, Target
    from tests.scheduling.world import spec

    Job.objects.all().delete()
    now, definition = timezone.now(), stored.dump(spec(every="15m", windows=None, days=None))
    jobs = Job.objects.bulk_create(
        Job(name=f"{n:04}", definition=definition, state="ok") for n in range(count)
    )
    # Only the first page of the list reads its jobs' history.
    for job in jobs[:50]:
        target, run = Target.objects.create(job=job), JobRun.objects.create(job=job, status="SUCCEEDED")
        moments = [now - timedelta(minutes=15 * n) for n in range(96 * days if job is jobs[0] else 30)][::-1]
        same = {"job": job, "target": target, "run": run, "state": "published"}
        target.latest = job.latest = Reading.objects.bulk_create(
            Reading(
                **same, read_at=at, day=at.date(), in_force_on=at.date(), data_json=f'{{"usd": {at.hour}}}'
            )
            for at in moments
        )[-1]
        target.save()
        job.save()
    return jobs[0].pk
