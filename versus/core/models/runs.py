"""A run and its lease: what a crawl and an attempt at a job have in common.

QUEUED → RUNNING → SUCCEEDED, FAILED or CANCELLED. Each step is one conditional UPDATE, so of any
number of workers that try it exactly one succeeds. Leases go by the database's clock.
"""

import contextlib
import logging
import os
import socket
import time
import uuid
from collections.abc import Iterator
from datetime import timedelta
from typing import Any, TypeVar

from django.db import Error as DatabaseFault
from django.db import connection, models, transaction
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from versus.core.config import config
from versus.core.redaction import printable, redact

log = logging.getLogger(__name__)


class RunStatus(models.TextChoices):
    QUEUED = "QUEUED", _("Queued")
    RUNNING = "RUNNING", _("Running")
    SUCCEEDED = "SUCCEEDED", _("Succeeded")
    FAILED = "FAILED", _("Failed")
    CANCELLED = "CANCELLED", _("Cancelled")


ACTIVE = (RunStatus.QUEUED, RunStatus.RUNNING)


class LeaseLost(Exception):
    """The run is no longer this worker's: it expired or was cancelled."""


def _from_now(seconds: float) -> models.Expression:
    return models.ExpressionWrapper(Now() + timedelta(seconds=seconds), models.DateTimeField())


R = TypeVar("R", bound="Run")


class RunQuerySet(models.QuerySet[R]):
    def active(self) -> "RunQuerySet[R]":
        return self.filter(status__in=ACTIVE)

    def expire(self) -> list[R]:
        """Fail the runs whose worker went silent or never came, and return those that this call failed."""
        lease = config().lease_seconds
        # Taken before the clock was set back, a dead worker's lease would last until it caught up.
        ahead = self.filter(status=RunStatus.RUNNING, lease_until__gt=_from_now(2 * lease))
        if ahead.exists():
            with transaction.atomic():
                free = list(
                    ahead.select_for_update(skip_locked=True, of=["self"]).values_list("pk", flat=True)
                )
                ahead.filter(pk__in=free).update(lease_until=_from_now(lease))
        overdue = self.filter(status__in=ACTIVE, lease_until__lt=Now())
        if not overdue.exists():
            return []
        with transaction.atomic():
            # A row locked by a frozen worker must not freeze the caller too.
            runs = list(overdue.select_for_update(skip_locked=True, of=["self"]))
            for run in runs:
                lost = f"its worker ({run.worker}) stopped answering"
                run.abort(RunStatus.FAILED, lost if run.worker else "no worker took it")
        return runs

    def limit_waiting(self) -> bool:
        """Whether any run is queued. From the first call on, `expire` gives it up in time."""
        queued = self.filter(status=RunStatus.QUEUED)
        if not queued.exists():
            return False
        queued.filter(lease_until=None).update(lease_until=_from_now(config().queue_seconds))
        return True

    def claim_each(self) -> Iterator[R]:
        """Take queued runs one at a time, the oldest first, until none is left."""
        while run := self.filter(status=RunStatus.QUEUED).order_by("started_at").first():
            if run.claim():
                yield run


class Run(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    status = models.CharField(_("status"), max_length=16, choices=RunStatus, default=RunStatus.QUEUED)
    #: When the run was asked for.
    started_at = models.DateTimeField(_("started"), default=timezone.now)
    finished_at = models.DateTimeField(_("finished"), null=True, blank=True)
    #: Null while a worker that had to pass it over waits to be woken.
    sent_at = models.DateTimeField(null=True, editable=False, db_default=Now())
    #: Running: when it expires without a heartbeat. Queued: when waiting for a worker is given up.
    lease_until = models.DateTimeField(null=True, editable=False)
    worker = models.CharField(_("worker"), max_length=255, blank=True)
    reason = models.TextField(_("reason"), blank=True)
    log = models.TextField(_("log"), blank=True)

    objects = RunQuerySet.as_manager()

    _last_heartbeat = 0.0

    class Meta:
        abstract = True

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    def claim(self) -> bool:
        """Take a queued run. False if someone else has, as when a message is delivered twice."""
        self._last_heartbeat = time.monotonic()
        return self._move(
            [RunStatus.QUEUED],
            status=RunStatus.RUNNING,
            worker=f"{socket.gethostname()}:{os.getpid()}",
            lease_until=_from_now(config().lease_seconds),
        )

    def heartbeat(self, **fields: Any) -> bool:
        """Extend the lease, and write `fields` with it. False, and nothing written, if it is lost."""
        lease_until = _from_now(config().lease_seconds)
        return bool(self._row([RunStatus.RUNNING]).update(lease_until=lease_until, **fields))

    def keep_alive(self) -> bool:
        """`heartbeat` for a supervisor: it bears a database outage for as long as the lease lasts."""
        try:
            held = self.heartbeat()
        except DatabaseFault as error:
            log.warning("No heartbeat for run %s: %s", self.pk, error)
            connection.close()
            return time.monotonic() - self._last_heartbeat < config().lease_seconds
        self._last_heartbeat = time.monotonic()
        return held

    @contextlib.contextmanager
    def holding(self) -> Iterator[None]:
        """A transaction during which nobody can take the run away. Raises `LeaseLost` if someone has."""
        with transaction.atomic():
            self.hold()
            yield

    def hold(self) -> None:
        """`holding`, for the rest of the caller's own transaction."""
        if not self.heartbeat():
            raise LeaseLost(f"run {self.pk} is no longer running")

    def finish(self, status: RunStatus, reason: str = "", **fields: Any) -> bool:
        """End a run that this worker holds. False, and nothing written, if the lease is lost."""
        return self._end([RunStatus.RUNNING], status, reason, fields)

    def abort(self, status: RunStatus, reason: str, **fields: Any) -> bool:
        """End a queued or running run from outside; its worker stops at its next heartbeat."""
        return self._end(list(ACTIVE), status, reason, fields)

    def _end(self, was: list[RunStatus], status: RunStatus, reason: str, fields: dict[str, Any]) -> bool:
        fields = {"finished_at": timezone.now(), **fields}
        return self._move(was, status=status, reason=printable(redact(reason)), lease_until=None, **fields)

    def _move(self, was: list[RunStatus], **fields: Any) -> bool:
        if not self._row(was).update(**fields):
            return False
        for name, value in fields.items():
            if hasattr(value, "resolve_expression"):
                vars(self).pop(name, None)  # The database worked it out, and is asked if anyone looks.
            else:
                setattr(self, name, value)
        return True

    def _row(self, statuses: list[RunStatus]) -> "models.QuerySet[Any]":
        return type(self)._base_manager.filter(pk=self.pk, status__in=statuses)
