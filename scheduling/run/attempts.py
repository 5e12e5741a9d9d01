"""One attempt, from claim to marker: visit and read each URL, then write.

What each stage gains is stored before the next begins, so an attempt that follows a failure or a kill
takes up the work from there, and the site is not visited again. Every store is made under the job's lock
and the run's lease: a worker that lost its lease can change nothing.
"""

import contextlib
import logging
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from django.db import IntegrityError
from django.utils import timezone

from scheduling.config.spec import host_of
from scheduling.models import Job, JobRun, JobState, Occurrence, Reading, Target
from scheduling.rules import retries, windows
from scheduling.rules.retries import Step
from scheduling.run import occurrences, output, politeness, readings
from scheduling.run.subprocesses import Chain, Children
from scheduling.run.visits import Clock, Tally, Visitor
from versus.core.models import LeaseLost, RunStatus

log = logging.getLogger(__name__)

State, Outcome = Occurrence.State, JobRun.Outcome


class Attempt:
    def __init__(
        self,
        run: JobRun,
        clock: Clock = timezone.now,
        chain: Chain | None = None,
        on_host_free: Callable[[str], object] = lambda host: None,
    ) -> None:
        self.run, self.job = run, run.job
        self.occurrence: Occurrence | None = None
        self._clock, self._chain, self._on_host_free = clock, chain or Children(), on_host_free
        self._targets: list[Target] = []

    def make(self) -> None:
        """Take a queued run to its end, unless its first host is being visited: then it stays queued."""
        try:
            if self._claim():
                visitor = Visitor(self.job, self.run, self.occurrence, self._clock, self._chain)
                self._conclude(visitor.take(self._targets, self._on_host_free))
        except LeaseLost:
            log.warning("Run %s of %s lost its lease, and has stopped.", self.run.pk, self.job)
        except Exception as error:
            # If this cannot be stored either, the lease ends the run.
            with contextlib.suppress(Exception):
                self._fail(f"An unexpected error: {type(error).__name__}: {error}")
            raise
        finally:
            if not self.run.is_active:
                for host in self.job.spec.hosts:
                    self._on_host_free(host)

    def _claim(self) -> bool:
        try:
            with Job.locked(self.run.job_id) as self.job:
                now = self._clock()
                self.run.refresh_from_db()
                if self.run.status != RunStatus.QUEUED:
                    return False
                if refusal := self._why_not(now):
                    self.run.abort(RunStatus.CANCELLED, refusal, finished_at=now)
                    return False
                occurrence, self._targets = self.occurrence, self._to_read(now)
                visit = self._targets and not (occurrence and occurrence.unread_id)
                host = host_of(self.job.spec.addresses[self._targets[0].name]) if visit else ""
                self.run.claim()
                self.run.heartbeat(occurrence=occurrence, visiting=host)
                if occurrence:
                    occurrence.attempts += 1
                    self._back_off(occurrence, now, "")
        except IntegrityError:  # The host is being visited.
            self.run.refresh_from_db()
            return False
        return True

    def _why_not(self, now: datetime) -> str:
        """Look again at what the tick saw, since the run may have waited long in the queue."""
        quiet = occurrences.quiet_origins(now)
        if self.run.requested_by:
            if not self.job.watched or self.job.spec.origins <= quiet:
                return occurrences.NOT_DUE
            self.occurrence = self._open_occurrence(now)
            return ""
        self.occurrence = occurrence = self.run.occurrence
        if occurrence is None or occurrence.state != State.PENDING:
            return occurrences.NOT_DUE
        if self._is_marked(occurrence):
            occurrences.end(self.job, occurrence, State.DONE, occurrences.MARKED)
            return occurrences.MARKED
        step = occurrences.step_of(self.job, occurrence, quiet, now)
        return "" if step is Step.RUN else occurrences.NOT_DUE

    def _open_occurrence(self, now: datetime) -> Occurrence | None:
        """A run that was asked for counts for a window that still lacks a reading, which saves a visit."""
        for slot in windows.slots_between(self.job.spec, now, now):
            if not slot.holiday:
                found, _ = self.job.occurrences.get_or_create(day=slot.day, window=slot.window)
                if found.state in (State.PENDING, State.FAILED) and not self._is_marked(found):
                    found.state, found.unread, found.unwritten = State.PENDING, None, None
                    self.job.targets.filter(ended_in=found).update(ended_in=None)
                    return found
        return None

    def _is_marked(self, occurrence: Occurrence) -> bool:
        return not occurrence.forgotten and bool(occurrences.marked([occurrence.marker(self.job)]))

    def _to_read(self, now: datetime) -> list[Target]:
        """Those in trouble go last, so that they cannot use up a site's patience before the others."""
        occurrence, slot = self.occurrence, self.occurrence.slot(self.job) if self.occurrence else None
        if occurrence and slot and occurrence.unwritten_id:
            spent = slot.closes_at <= now or occurrence.attempts >= self.job.spec.retry.attempts
            if spent or not self.job.spec.urls:
                return []  # Only the write is left.
        order = {name: place for place, name in enumerate(self.job.spec.addresses)}
        saved = occurrence.unread.target_id if occurrence and occurrence.unread else None
        return sorted(
            occurrences.unfinished(self.job, occurrence).defer("recipe_json"),
            key=lambda target: (target.pk != saved, bool(target.reason), order[target.name]),
        )

    def _conclude(self, tally: Tally) -> None:
        try:
            with self._holding():
                now = self._clock()
                politeness.note_blocks(self.job, tally.blocks, tally.pages, now)
                accepted = self.job.readings.filter(state=Reading.State.ACCEPTED).order_by("id")
                new = list(accepted.select_related("target").defer("result_json", "target__recipe_json"))
                for reading in new:
                    readings.publish(self.job, reading, now)
                self._finish(tally, published=bool(new))
                if self.occurrence:
                    self._move_on(self.occurrence, tally, bool(new), now)
                output.update(self.job, now, strict=bool(new))
        except output.WriteError as error:
            self.run.refresh_from_db()
            self._fail(str(error))

    def _finish(self, tally: Tally, published: bool) -> None:
        if tally.failures:
            self._end_run(RunStatus.FAILED, Outcome.BLOCKED if tally.refused else "", tally.failure)
        elif tally.held:
            self._end_run(RunStatus.SUCCEEDED, Outcome.HELD, tally.held[0])
        elif published:
            self._end_run(RunStatus.SUCCEEDED, Outcome.PUBLISHED)
        else:
            # With nothing read, all that was left was a write, which a later run has made.
            outcome = Outcome.UNCHANGED if tally.waiting else Outcome.SUPERSEDED
            self._end_run(RunStatus.SUCCEEDED, outcome, tally.waiting)

    def _move_on(self, occurrence: Occurrence, tally: Tally, published: bool, now: datetime) -> None:
        job, rule = self.job, self.job.spec.must_advance
        occurrence.unwritten = None
        if not occurrences.unfinished(job, occurrence).exists():
            troubles = dict(
                job.targets.filter(active=True).exclude(trouble="").values_list("trouble", "reason")
            )
            failed = State.FAILED if troubles.keys() & {JobState.FAILED, JobState.BLOCKED} else State.DONE
            state = State.HELD if JobState.HELD in troubles else failed
            occurrences.end(job, occurrence, state, tally.held[0] if tally.held else tally.failure)
            return
        if tally.failures or not rule:
            self._back_off(occurrence, now, tally.failure)
        else:
            occurrence.attempts -= 1  # A look that worked is no failure.
            occurrence.published |= published
            occurrence.next_attempt_at = now + timedelta(seconds=rule.every_seconds)
            occurrence.reason = tally.waiting
            occurrence.save()
        occurrences.settle(job, occurrence, occurrences.step_of(job, occurrence, set(), now))

    def _fail(self, reason: str) -> None:
        with self._holding():
            self._end_run(RunStatus.FAILED, "", reason)
            now = self._clock()
            if occurrence := self.occurrence:
                self._back_off(occurrence, now, reason)
                occurrences.settle(
                    self.job, occurrence, occurrences.step_of(self.job, occurrence, set(), now)
                )
            output.update(self.job, now)

    def _back_off(self, occurrence: Occurrence, now: datetime, reason: str) -> None:
        wait = retries.backoff(
            self.job.spec.retry.backoff_seconds, occurrence.attempts, occurrence.marker(self.job)
        )
        occurrence.next_attempt_at, occurrence.reason = now + wait, occurrences.safe(reason)
        occurrence.save()

    def _end_run(self, status: RunStatus, outcome: str, reason: str = "") -> None:
        self.run.finish(status, reason, outcome=outcome, visiting="", finished_at=self._clock())
        log.info("%s, %s: %s. %s", self.job, self.occurrence or "on request", outcome or "failed", reason)

    @contextlib.contextmanager
    def _holding(self) -> Iterator[None]:
        with Job.locked(self.run.job_id) as self.job:
            self.run.hold()
            if self.occurrence:
                self.occurrence.refresh_from_db()
            yield
