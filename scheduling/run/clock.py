"""When the clock is set back.

Nobody can tell whether it is wrong now or was wrong before, so no reading and no attempt is touched.
Windows that have ended ahead of the clock are only flagged, and open anew if their time does come.

No tick need have seen the clock while it was ahead: a worker or a command may have, between two ticks or on
another machine. So every tick also looks at what they stored.
"""

import logging
import math
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F

from scheduling.models import AT_ONCE, Job, JobRun, JobState, Occurrence, ScheduleState, Site, Target
from scheduling.rules import retries, windows
from scheduling.run import occurrences, politeness, status

log = logging.getLogger(__name__)

#: Machines that tick in turn never agree exactly.
TOLERANCE = timedelta(minutes=5)
SUBJECT = "clock"


def check(state: ScheduleState, now: datetime) -> None:
    if state.ticked_at and (back := state.ticked_at - now) > TOLERANCE:
        _go_back(state, back, now)
    _limit_waits(now)
    # A run that was asked for records its window with no tick.
    ahead = JobRun.objects.filter(started_at__gt=now + TOLERANCE, occurrence__early=False)
    for pk in set(ahead.exclude(requested_by="").values_list("job", flat=True)):
        with Job.locked_if_free(pk) as job:
            early = _flag_early(job, now) if job else []
        occurrences.local_markers().remove(early)


def _go_back(state: ScheduleState, back: timedelta, now: datetime) -> None:
    with transaction.atomic():
        if not ScheduleState.objects.filter(ticked_at=state.ticked_at).update(ticked_at=now):
            return  # Another tick was first.
        early = [key for job in Job.objects.select_for_update(no_key=True) for key in _flag_early(job, now)]
        for rows, moment in (
            (Job.objects, "quiet_until"),
            (Site.objects, "quiet_until"),
            (Occurrence.objects.filter(state=Occurrence.State.PENDING), "next_attempt_at"),
        ):
            # Waits that were already over too, which would otherwise begin again.
            rows.filter(**{f"{moment}__gt": now}).update(**{moment: F(moment) - back})
        Job.objects.filter(since__gt=now).update(since=None)
        Job.objects.update(review_at=AT_ONCE)
        Target.objects.filter(trouble=JobState.MISSED).update(trouble="", reason="")
        status.changed(Target.objects.all())
        if state.live:
            message = f"It went back from {state.ticked_at:%Y-%m-%d %H:%M} to {now:%Y-%m-%d %H:%M} UTC."
            status.announce(SUBJECT, "set back", f"{message} Ticks go on from there.")
    occurrences.local_markers().remove(early)


def _limit_waits(now: datetime) -> None:
    """No wait ends later than it would if it began now."""
    pending = Occurrence.objects.filter(state=Occurrence.State.PENDING, next_attempt_at__gt=now)
    for row in pending.select_related("job"):
        spec = row.job.spec
        retry = retries.backoff(spec.retry.backoff_seconds, row.attempts, row.marker(row.job))
        look = timedelta(seconds=spec.must_advance.every_seconds if spec.must_advance else 0)
        _limit(row, "next_attempt_at", now + max(retry, look))
    for job in Job.objects.filter(quiet_until__gt=now):
        _limit(job, "quiet_until", now + politeness.time_away(job))
    for site in Site.objects.filter(quiet_until__gt=now).defer("robots"):
        asked = math.inf if site.quiet_seconds is None else site.quiet_seconds
        _limit(site, "quiet_until", now + retries.retry_after(asked))


def _limit(row: Occurrence | Job | Site, moment: str, latest: datetime) -> None:
    if (until := getattr(row, moment)) > latest:
        with transaction.atomic():
            same = type(row).objects.filter(pk=row.pk, **{moment: until})
            if same.select_for_update(no_key=True, skip_locked=True).exists():
                same.update(**{moment: latest})


def _flag_early(job: Job, now: datetime) -> list[str]:
    today = windows.local_day(job.spec, now)
    rows = [
        row
        for row in job.occurrences.filter(day__gte=today)
        if row.day > today or ((slot := row.slot(job)) and slot.opens_at > now + TOLERANCE)
    ]
    for row in rows:
        if row.state == Occurrence.State.DONE or row.attempts:
            row.early = True
            row.save(update_fields=["early"])
        else:
            row.delete()
    return [row.marker(job) for row in rows]
