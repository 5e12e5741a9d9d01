"""The schedule as it was last adopted: its jobs, their URLs, and what the sites have asked of us."""

import contextlib
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import simplejson
from django.db import models, transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from scheduling.config import stored
from scheduling.config.spec import JobSpec
from scheduling.config.validators import MAX_NAME

#: As a `review_at`: whatever the clock says.
AT_ONCE = datetime(1970, 1, 1, tzinfo=UTC)


class ScheduleState(models.Model):
    """The one row that says which file was last read, and how far the ticks have come."""

    digest = models.CharField(max_length=64, blank=True)
    #: Why that file was refused. The jobs then stay as the last good file left them.
    problem = models.TextField(blank=True)
    ticked_at = models.DateTimeField(null=True)
    #: The real clock has ticked here, so a tick at a given time may no longer change anything.
    live = models.BooleanField(default=False)
    pruned_on = models.DateField(null=True)

    class Meta:
        db_table = "schedule_state"

    def __str__(self) -> str:
        return self.digest

    @classmethod
    def load(cls) -> "ScheduleState":
        return cls.objects.get_or_create(pk=1)[0]

    @classmethod
    def present(cls) -> datetime:
        """Now; or, in a home that has known only `tick --at`, the time of its last tick."""
        return cls.objects.filter(live=False).values_list("ticked_at", flat=True).first() or timezone.now()


class JobState(models.TextChoices):
    """Of a job or one of its URLs, the most pressing first."""

    HELD = "held", pgettext_lazy("job", "Held")
    BLOCKED = "blocked", pgettext_lazy("job", "Blocked")
    FAILED = "failed", pgettext_lazy("job", "Failed")
    MISSED = "missed", pgettext_lazy("job", "Missed")
    STALE = "stale", pgettext_lazy("job", "Stale")
    NEW = "new", pgettext_lazy("job", "New")
    OK = "ok", pgettext_lazy("job", "Up to date")
    PAUSED = "paused", pgettext_lazy("job", "Paused")


class Job(models.Model):
    name = models.CharField(_("name"), max_length=MAX_NAME, unique=True)
    #: Its entry in the last good schedule. It may hold a proxy's password, so it is never shown.
    definition = models.TextField(editable=False)
    #: False once the schedule no longer has it; its history stays.
    active = models.BooleanField(_("in the schedule"), default=True)
    #: The first tick that saw its present calendar. No earlier window counts as missed.
    since = models.DateTimeField(null=True, editable=False)
    #: Block pages in a row, and how long they keep the job away.
    blocks = models.PositiveIntegerField(default=0, editable=False)
    quiet_until = models.DateTimeField(null=True, editable=False)

    # The rest follows from its targets, and is set by `run.status.refresh` alone.
    state = models.CharField(_("state"), max_length=16, choices=JobState, default=JobState.NEW)
    #: The newest reading that the output file holds.
    latest = models.ForeignKey("Reading", models.SET_NULL, null=True, editable=False, related_name="+")
    stale_after = models.DateTimeField(null=True, editable=False)
    #: When the mere passing of time next changes its state or its file.
    review_at = models.DateTimeField(null=True, editable=False)
    #: The digest that each of its files should have, by path, so that a tick can check them cheaply.
    files = models.JSONField(default=dict, editable=False)

    class Meta:
        db_table = "jobs"
        ordering = ["name"]
        verbose_name = _("job")
        verbose_name_plural = _("jobs")

    def __str__(self) -> str:
        return self.name

    @property
    def spec(self) -> JobSpec:
        return stored.load(self.definition)[0]

    @property
    def problem(self) -> str:
        """Why its stored definition is no longer valid, if it is not."""
        return stored.load(self.definition)[1]

    @property
    def watched(self) -> bool:
        """Whether its calendar counts."""
        return self.active and not self.spec.paused and not self.problem

    @property
    def subject(self) -> str:
        """Its name in alerts."""
        return f"job {self.name}"

    @classmethod
    @contextlib.contextmanager
    def locked(cls, pk: int, *only: str) -> Iterator["Job"]:
        """A transaction in which nobody else changes the job, its occurrences or its output file."""
        with transaction.atomic():
            jobs = cls.objects.select_for_update(no_key=True)
            yield (jobs.only(*only) if only else jobs).get(pk=pk)

    @classmethod
    @contextlib.contextmanager
    def locked_if_free(cls, pk: int) -> Iterator["Job | None"]:
        """None if someone is at work on the job. A tick does not wait: the next will see what came of it."""
        with transaction.atomic():
            yield cls.objects.select_for_update(no_key=True, skip_locked=True).filter(pk=pk).first()


class FormerName(models.Model):
    """What a job was called before it was renamed."""

    name = models.CharField(primary_key=True, max_length=MAX_NAME)
    job = models.ForeignKey(Job, models.CASCADE, related_name="+")

    class Meta:
        db_table = "job_former_names"

    def __str__(self) -> str:
        return self.name


class Target(models.Model):
    """One URL of a job, with its own recipe, history and holds."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="targets", db_index=False)
    #: Its key in `urls`. Empty for a job's only `url`.
    name = models.CharField(max_length=MAX_NAME, blank=True)
    active = models.BooleanField(default=True)
    #: Counts the edits of its URL, prompt or schema. A reading of an earlier edition cannot be published.
    edition = models.PositiveIntegerField(default=1)

    #: Text, because a JSON column would reorder the fields, and with them the output file.
    recipe_json = models.TextField(blank=True)
    #: The recipe was learned at another URL, so it knows where to look but not what the page is about.
    moved = models.BooleanField(default=False)
    #: When a model or an operator last taught it, which is what makes a recipe worth lending to siblings.
    taught_at = models.DateTimeField(null=True)

    #: What has been alerted on since it last published: held, blocked, failed or missed.
    trouble = models.CharField(max_length=16, blank=True)
    #: That alert's text, or why its last attempt failed.
    reason = models.TextField(blank=True)
    #: The occurrence in which it needs no further visit.
    ended_in = models.ForeignKey("Occurrence", models.SET_NULL, null=True, related_name="+")

    # The rest follows from its readings and the clock, and is set by `run.status.refresh` alone.
    #: The reading in the output file, the one in force, and the next that is dated ahead.
    latest = models.ForeignKey("Reading", models.SET_NULL, null=True, related_name="+")
    current = models.ForeignKey("Reading", models.SET_NULL, null=True, related_name="+")
    ahead = models.ForeignKey("Reading", models.SET_NULL, null=True, related_name="+")
    #: How its readings stand, trouble aside: new, ok or stale.
    freshness = models.CharField(max_length=16, default=JobState.NEW)
    stale_after = models.DateTimeField(null=True)
    #: Its page has kept a date for too long.
    overdue = models.BooleanField(default=False)
    review_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "job_targets"
        constraints = [models.UniqueConstraint(fields=["job", "name"], name="one_target")]

    def __str__(self) -> str:
        return self.name

    @property
    def recipe(self) -> dict[str, Any] | None:
        return simplejson.loads(self.recipe_json) if self.recipe_json else None

    @property
    def state(self) -> str:
        # While a job's only page is being retried, the value in its file is as good as it was.
        failing = self.reason and (self.name or self.freshness == JobState.NEW)
        return self.trouble or (JobState.FAILED.value if failing else self.freshness)


class Site(models.Model):
    """What one origin has asked of us, which holds for every job that visits it."""

    origin = models.CharField(primary_key=True, max_length=300)
    #: From Retry-After. Its length is kept too, in case the clock was ahead.
    quiet_until = models.DateTimeField(null=True)
    quiet_seconds = models.FloatField(null=True)
    robots = models.TextField(blank=True)
    robots_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "job_sites"

    def __str__(self) -> str:
        return self.origin
