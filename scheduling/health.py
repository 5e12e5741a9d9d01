"""How each job is doing, for monitoring and for people."""

from dataclasses import dataclass
from datetime import datetime

from scheduling.models import Job
from versus.core import alerts
from versus.core.models import Condition

NEW = "new"


@dataclass(frozen=True)
class JobHealth:
    name: str
    #: new, ok, held, failed, missed or blocked: the state last alerted on.
    state: str
    #: When the reading in the output file was taken from the page.
    read_at: datetime | None


def job_health() -> list[JobHealth]:
    """Every job of the schedule, by name."""
    jobs = list(Job.objects.filter(active=True).select_related("latest").only("name", "latest__read_at"))
    states = states_of(jobs)
    return [JobHealth(job.name, states[job.pk], job.latest.read_at if job.latest else None) for job in jobs]


def states_of(jobs: list[Job]) -> dict[int, str]:
    """The state of each job, by its key."""
    known = dict(
        Condition.objects.filter(subject__in=[job.subject for job in jobs]).values_list("subject", "state")
    )
    return {job.pk: known.get(job.subject, alerts.OK if job.latest_id else NEW) for job in jobs}
