"""Remembering what a site has told us: its robots.txt, Retry-After, and block pages."""

from datetime import datetime, timedelta

from scheduling.models import Job, Site
from scheduling.rules import retries
from scheduling.run.subprocesses import Visit
from versus.core.redaction import printable

#: As RFC 9309 allows.
ROBOTS_LIFETIME = timedelta(hours=24)
#: One block page may be about one URL. So many in a row are about us, and end the visits to that site.
BLOCKS_BORNE = 3


def known_robots(origin: str, now: datetime) -> str | None:
    fresh = Site.objects.filter(robots_at__gt=now - ROBOTS_LIFETIME, robots_at__lte=now)
    return fresh.filter(origin=origin).values_list("robots", flat=True).first()


def remember(origin: str, visit: Visit, now: datetime) -> None:
    told: dict[str, object] = {}
    if visit.robots is not None:
        told |= {"robots": printable(visit.robots), "robots_at": now}
    if visit.problem and visit.retry_after is not None:
        wait = retries.retry_after(visit.retry_after)
        told |= {"quiet_until": now + wait, "quiet_seconds": wait.total_seconds()}
    if told:
        Site.objects.update_or_create(origin=origin, defaults=told)


def note_blocks(job: Job, blocks: int, pages: int, now: datetime) -> None:
    """After an attempt that met so many block pages and so many others. The caller saves the job."""
    if pages:
        job.blocks, job.quiet_until = 0, None
    elif blocks >= min(BLOCKS_BORNE, len(job.spec.addresses)):
        job.blocks += 1
        job.quiet_until = now + time_away(job)


def time_away(job: Job) -> timedelta:
    return retries.backoff(job.spec.retry.blocked_seconds, job.blocks, job.name)
