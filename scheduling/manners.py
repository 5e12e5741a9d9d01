"""Remembering what a site has told us: its robots.txt, Retry-After, and block pages."""

from datetime import datetime, timedelta

from scheduling import pacing
from scheduling.chain import Visit
from scheduling.models import Job, Site

#: As RFC 9309 allows.
ROBOTS_LIFETIME = timedelta(hours=24)


def must_ask_robots(job: Job, now: datetime) -> bool:
    return job.spec.obey_robots and not (job.robots_at and now - ROBOTS_LIFETIME < job.robots_at <= now)


def remember(job: Job, visit: Visit, now: datetime) -> None:
    if visit.allowed:
        job.robots_at = now
    if visit.problem and visit.retry_after is not None:
        until = now + pacing.retry_after(visit.retry_after)
        Site.objects.update_or_create(origin=job.spec.origin, defaults={"quiet_until": until})
    if visit.blocked:
        note_block(job, now)
    elif not visit.problem:
        job.blocks, job.quiet_until = 0, None
    job.save()


def note_block(job: Job, now: datetime) -> None:
    job.blocks += 1
    job.quiet_until = now + pacing.backoff(job.spec.retry.blocked_seconds, job.blocks, job.name)
    job.save()
