"""What an operator can do. The admin, the API and the command line all come here."""

import contextlib
from collections.abc import Iterator, Mapping
from datetime import date, datetime
from typing import TYPE_CHECKING

from django.db import transaction
from django.utils.translation import gettext as _

from extraction.result import Alternative, Result
from scheduling.models import Job, JobRun, JobState, Occurrence, Reading, Site
from scheduling.rules import windows
from scheduling.run import occurrences, output, readings, status

if TYPE_CHECKING:
    from extraction.correction import Choice


class Refused(Exception):
    """It cannot be done, and nothing was changed. The message says why."""

    def __init__(self, message: str, field: str = "", places: tuple[Alternative, ...] = ()) -> None:
        """`places` are where a value that was typed for `field` stands, if it stands in several."""
        super().__init__(message)
        self.field, self.places = field, places


def run_now(job: Job, by: str, now: datetime) -> JobRun:
    """Queue a run whatever the calendar and the back-off say. The caller wakes a worker, or runs it."""
    with Job.locked(job.pk) as job:
        _require_free(job, now)
        return JobRun.objects.create(job=job, requested_by=by, started_at=now)


def forget(job: Job, day: date, window: str, now: datetime) -> None:
    """Undo an occurrence's marker, attempts and back-off, so that it runs again if its window is open."""
    markers, key = occurrences.local_markers(), windows.marker_key(job.name, day, window)
    with Job.locked(job.pk) as job:
        rows = job.occurrences.filter(day=day, window=window)
        if not rows.exists() and not markers.among([key]):
            raise Refused(f"Nothing is recorded for {key}.")
        if job.runs.active().filter(occurrence__in=rows).exists():
            raise Refused(f"A run of {job} is under way; wait for it to end.")
        slot = windows.find_slot(job.spec, day, window)
        if slot and slot.closes_at > now:
            occurrences.reopen(job, job.occurrences.get_or_create(day=day, window=window)[0])
        else:
            rows.delete()
        job.quiet_until = None
        job.save()
        Site.objects.filter(origin__in=job.spec.origins).delete()
        transaction.on_commit(lambda: markers.remove([key]))


def confirm(
    reading: Reading,
    choices: Mapping[str, "Choice"],
    by: str,
    now: datetime,
    in_force: "Choice | None" = None,
) -> Reading:
    """Publish a held reading, with `choices` in place of its own values, and learn the recipe from it.

    One that a later reading has superseded enters history, and leaves that later one in the file.
    `in_force` corrects its date, or clears it for good.
    """
    _require_undecided(reading)
    result = corrected(reading, choices, in_force)
    with deciding(reading, now) as (job, reading):
        _require_undecided(reading)
        if result.data != reading.data:
            reading.corrected_from_json = reading.data_json
        reading.decided_by = by
        readings.fill(reading, job.spec, result)
        readings.teach(reading.target, result, now)
        readings.publish(job, reading, now)
        _end_held(job, reading, f"Confirmed by {by}.")
    return reading


def siblings_waiting(taught: Reading) -> str:
    """Advice, if other URLs of the job were held before there was a recipe to borrow."""
    if count := taught.job.targets.filter(active=True, trouble=JobState.HELD, recipe_json="").count():
        message = _("Other pages of this job are held (%(count)s). Run it now, and they use what you taught.")
        return message % {"count": count}
    return ""


def discard(reading: Reading, by: str, now: datetime) -> None:
    """Give up a held reading. The last good file stays, and the next window tries again."""
    with deciding(reading, now, strict=False) as (job, reading):
        if reading.state not in Reading.UNDECIDED:
            raise Refused(_("This reading is not held."))
        reading.state, reading.decided_by = Reading.State.DISCARDED, by
        reading.save()
        _end_held(job, reading, f"Its reading was discarded by {by}.")
        if not reading.target.readings.filter(state=Reading.State.HELD).exists():
            held = job.targets.filter(pk=reading.target_id, trouble=JobState.HELD)
            status.trouble(
                held, JobState.FAILED, f"{by} discarded the held reading; the last good file stays."
            )


def corrected(reading: Reading, choices: Mapping[str, "Choice"], in_force: "Choice | None") -> Result:
    from extraction.correction import CorrectionError, correct

    if in_force and reading.job.spec.date_field:
        raise Refused(_("This job's date is its field %(field)s.") % {"field": reading.job.spec.date_field})
    if reading.snapshot is None:
        raise Refused(_("The page of this reading is no longer kept."))
    recipe = None if reading.target.moved else reading.target.recipe
    visited = windows.local_day(reading.job.spec, reading.read_at)
    try:
        return correct(
            reading.snapshot.page(),
            reading.result,
            choices,
            recipe=recipe,
            in_force=in_force,
            visited=visited,
        )
    except CorrectionError as error:
        raise Refused(str(error), error.field, error.places) from None


@contextlib.contextmanager
def deciding(reading: Reading, now: datetime, strict: bool = True) -> Iterator[tuple[Job, Reading]]:
    """The job and the reading as they are under the lock. The files follow, or nothing is changed."""
    try:
        with Job.locked(reading.job_id) as job:
            yield job, Reading.objects.get(pk=reading.pk)
            output.update(job, now, strict=strict, day=reading.day)
    except output.WriteError as error:
        raise Refused(str(error)) from None


def _end_held(job: Job, reading: Reading, reason: str) -> None:
    occurrence = job.occurrences.filter(runs=reading.run_id, state=Occurrence.State.HELD).first()
    made = job.readings.filter(run__occurrence=occurrence)
    if occurrence and not made.filter(state__in=Reading.UNDECIDED).exists():
        published = made.filter(state=Reading.State.PUBLISHED).values("target")
        whole = reading.state == Reading.State.PUBLISHED and not job.targets.filter(active=True).exclude(
            pk__in=published
        )
        occurrences.end(job, occurrence, Occurrence.State.DONE if whole else Occurrence.State.FAILED, reason)


def _require_undecided(reading: Reading) -> None:
    if reading.state not in Reading.UNDECIDED:
        raise Refused(_("This reading is not held."))
    _require_current(reading)


def _require_current(reading: Reading) -> None:
    if not (reading.job.active and reading.target.active):
        raise Refused(_("The job is no longer in the schedule."))
    if reading.job.problem:
        raise Refused(reading.job.problem)
    if reading.edition != reading.target.edition:
        raise Refused(_("The job's URL, prompt or schema has changed since this reading was made."))


def _require_free(job: Job, now: datetime) -> None:
    if not job.active:
        raise Refused(_("The job is no longer in the schedule."))
    if not job.watched:
        raise Refused(job.problem or _("The job is paused."))
    job.runs.expire()
    if job.runs.active().exists():
        raise Refused(_("A run of this job is already under way."))
    if job.spec.origins <= occurrences.quiet_origins(now):
        raise Refused(_("The site has asked us to wait."))
