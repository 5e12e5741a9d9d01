"""Dropping what is no longer needed. Published values, their times and their attempts are kept for ever."""

from dataclasses import replace
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Max, Q

from extraction.result import Evidence, Result
from scheduling import conf
from scheduling.models import JobRun, Reading, ScheduleState, Snapshot, Target
from scheduling.run import cookies, occurrences
from scheduling.studio import drafts, pictures

_BATCH = 200
#: How long an attempt that left no reading is kept.
_FRUITLESS = timedelta(days=365)


def prune_daily(state: ScheduleState, now: datetime) -> None:
    today = now.date()
    if state.pruned_on == today or not ScheduleState.objects.exclude(pruned_on=today).update(pruned_on=today):
        return
    settings = conf.settings()
    logged_before = now - timedelta(days=settings.job_log_days)
    JobRun.objects.filter(started_at__lt=logged_before).exclude(log="").update(log="")
    _drop_pages(now - timedelta(days=settings.snapshot_days))
    _drop_attempts(now - max(_FRUITLESS, timedelta(days=settings.job_log_days)))
    occurrences.local_markers().trim()
    cookies.prune()
    drafts.prune(now)


def _drop_pages(before: datetime) -> None:
    # A held or superseded reading can be confirmed only against its page. History needs one for a day.
    undecided = Reading.objects.filter(state__in=Reading.UNDECIDED, snapshot__isnull=False).order_by()
    last_of_day = undecided.values("target", "day", "in_force_on").annotate(last=Max("id")).values("last")
    needed = Reading.objects.filter(
        Q(pk__in=last_of_day) | Q(state=Reading.State.ACCEPTED), snapshot__isnull=False
    )
    old = Snapshot.objects.filter(taken_at__lt=before).exclude(pk__in=needed.values("snapshot"))
    shown = pictures.still_shown() | set(needed.values_list("pictured", flat=True))
    keys = [pk for pk in old.values_list("pk", flat=True) if pk not in shown]
    if not keys:
        return
    in_use = {pk for row in Target.objects.values_list("latest", "current", "ahead") for pk in row}
    for start in range(0, len(keys), _BATCH):
        batch = keys[start : start + _BATCH]
        with transaction.atomic():
            readings = Reading.objects.filter(snapshot__in=batch)
            readings.filter(state=Reading.State.UNCHANGED).only("pk").delete()
            for pk in set(readings.values_list("pk", flat=True)) - in_use:
                _shorten(Reading.objects.select_for_update().get(pk=pk))
            Snapshot.objects.filter(pk__in=batch).only("pk").delete()


def _shorten(reading: Reading) -> None:
    """Drop what serves only to correct it against its page. One that taught a recipe stays whole."""
    published = reading.state == Reading.State.PUBLISHED
    if published and reading.result.method != "recipe":
        return
    before = Reading.objects.filter(
        target=reading.target_id, state=Reading.State.PUBLISHED, pk__lt=reading.pk
    )
    repeats = published and before.values_list("data_json", flat=True).first() == reading.data_json
    short = shortened(reading.result, keep_evidence=not repeats).to_json()
    # Setting the key makes SQLite place the row anew. Otherwise it would keep a page to itself for ever.
    Reading.objects.filter(pk=reading.pk).update(id=F("id"), result_json=short)


def shortened(result: Result, keep_evidence: bool) -> Result:
    def bare(evidence: Evidence) -> Evidence:
        return replace(evidence, alternatives=())

    return replace(
        result,
        evidence={name: bare(found) for name, found in result.evidence.items()} if keep_evidence else {},
        in_force_evidence=result.in_force_evidence and bare(result.in_force_evidence),
        compressed="",
        prompt="",
        schema=None,
        recipe=None,
        teaching=None,
    )


def _drop_attempts(before: datetime) -> None:
    fruitless = JobRun.objects.filter(finished_at__lt=before, readings=None).order_by()
    while keys := list(fruitless.values_list("pk", flat=True)[:_BATCH]):
        JobRun.objects.filter(pk__in=keys).only("pk").delete()
