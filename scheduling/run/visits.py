"""The middle of an attempt: each URL in turn is visited, read and judged. Nothing is published here."""

import contextlib
import dataclasses
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from django.db import IntegrityError, transaction

from extraction.page import Page
from extraction.result import Result, Status
from scheduling import history
from scheduling.config.spec import JobSpec, host_of, origin_of
from scheduling.models import Job, JobRun, JobState, Occurrence, Snapshot, Target
from scheduling.rules import checks, windows
from scheduling.rules.checks import Action, Baseline
from scheduling.run import occurrences, politeness, readings, status, unchanged
from scheduling.run.subprocesses import Chain, Visit
from versus.core.models import LeaseLost
from versus.core.processes.children import LOG_CHARACTERS

log = logging.getLogger(__name__)

Clock = Callable[[], datetime]


@dataclass
class Tally:
    """What an attempt has met with. Each text begins with its URL's name, if that has one."""

    failures: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)
    #: Why a date is still awaited.
    waiting: str = ""
    #: Visits that gave a page to read, and those that gave a block page.
    pages: int = 0
    blocks: int = 0
    #: A block page or robots.txt turned it away.
    refused: bool = False

    @property
    def failure(self) -> str:
        more = f" And {len(self.failures) - 1} more failed." if len(self.failures) > 1 else ""
        return self.failures[0] + more if self.failures else ""


class Visitor:
    def __init__(
        self, job: Job, run: JobRun, occurrence: Occurrence | None, clock: Clock, chain: Chain
    ) -> None:
        self._job, self._spec, self._run, self._occurrence = job, job.spec, run, occurrence
        self._clock, self._chain = clock, chain
        self._day = occurrence.day if occurrence else windows.local_day(job.spec, clock())
        self._slot = occurrence.slot(job) if occurrence else None
        self._tally = Tally()
        self._blocks_in_a_row = Counter[str]()
        self._lent: dict[int, dict[str, Any]] | None = None

    def take(self, targets: Sequence[Target], on_host_free: Callable[[str], object]) -> Tally:
        for target in targets:
            spec = self._spec.for_visit(target.name, self._day)
            saved = self._occurrence.unread if self._occurrence else None
            if saved and saved.target_id == target.pk:
                self._read(target, spec, saved)
            else:
                snapshot = self._visit(target, spec)
                on_host_free(host_of(spec.url))
                if snapshot:
                    self._read(target, spec, snapshot)
        return self._tally

    def _visit(self, target: Target, spec: JobSpec) -> Snapshot | None:
        """The page, if there is one and it needs reading."""
        origin = origin_of(spec.url)
        blocking = self._blocks_in_a_row[origin] >= politeness.BLOCKS_BORNE
        if blocking or origin in occurrences.quiet_origins(self._clock()):
            with self._holding():
                self._note("", visiting="")
                self._fail(target, occurrences.KEPT_AWAY, refused=blocking, final=blocking)
            return None
        began = self._take_host(host_of(spec.url))
        visit = self._fetch(target, spec, began)
        with self._holding():
            politeness.remember(origin, visit, self._clock())
            self._blocks_in_a_row[origin] = self._blocks_in_a_row[origin] + 1 if visit.blocked else 0
            if not visit.problem and self._take_unchanged(target, spec, visit, began):
                return None
            page = visit.page or (Page("") if visit.screenshot else None)
            snapshot = Snapshot.keep(target, page, began, visit.seconds, visit.screenshot) if page else None
            if snapshot and visit.etag:
                Snapshot.objects.filter(pk=snapshot.pk).update(etag=visit.etag)
            self._note(visit.log, visiting="", **({} if self._tally.failures else {"snapshot": snapshot}))
            if visit.problem:
                self._tally.blocks += visit.blocked
                # A job of one URL backs off as a whole. One of many waits for the next window.
                final = visit.final or (visit.blocked and bool(target.name))
                self._fail(target, visit.problem, refused=visit.blocked or visit.disallowed, final=final)
                return None
            if self._occurrence and self._occurrence.unread_id is None:
                self._save_occurrence(unread=snapshot)
        return snapshot

    def _fetch(self, target: Target, spec: JobSpec, began: datetime) -> Visit:
        robots = politeness.known_robots(origin_of(spec.url), began) if spec.obey_robots else None
        is_tagged = not spec.browser and unchanged.has_etag(target)
        earlier = unchanged.earlier(Target.objects.get(pk=target.pk), spec, began) if is_tagged else None
        if not (earlier and (etag := earlier.etag_for(spec))):
            return self._chain.visit(spec, robots, self._run.keep_alive)
        visit = self._chain.visit(spec, robots, self._run.keep_alive, etag)
        return dataclasses.replace(visit, page=earlier.snapshot.page()) if visit.not_modified else visit

    def _take_unchanged(self, target: Target, spec: JobSpec, visit: Visit, began: datetime) -> bool:
        """Judge the last result anew, if the visit found the page that it came from."""
        if not (visit.page and unchanged.was_last_seen(target, visit.page)):
            return False
        fresh = Target.objects.filter(pk=target.pk, edition=target.edition, active=True).first()
        if not (fresh and (earlier := unchanged.earlier(fresh, spec, began))):
            return False
        snapshot, result = earlier.seen_again(began, visit.seconds)
        if (baseline := unchanged.baseline_if_passing(fresh, self._spec, result)) is None:
            return False
        self._note(visit.log, visiting="", **({} if self._tally.failures else {"snapshot": snapshot}))
        if visit.etag != snapshot.etag:
            Snapshot.objects.filter(pk=snapshot.pk).update(etag=visit.etag)
        self._tally.pages += 1
        self._judge(fresh, snapshot, result, baseline)
        return True

    def _take_host(self, host: str) -> datetime:
        """Wait until nobody else visits the host. The claim has already taken the first."""
        while True:
            try:
                with transaction.atomic():
                    now = self._clock()
                    if not self._run.heartbeat(visiting=host, visited_at=now):
                        raise LeaseLost
                    return now
            except IntegrityError:
                time.sleep(0.2)
                self._run.heartbeat()
                JobRun.objects.expire()

    def _read(self, target: Target, spec: JobSpec, snapshot: Snapshot) -> None:
        if self._lent is None:
            self._lent = readings.lendable(self._job)
        edition, target = target.edition, Target.objects.get(pk=target.pk)
        baseline = readings.baseline(target)
        known = readings.known(target, self._lent, baseline.past, windows.local_day(spec, snapshot.taken_at))
        result, output_text = self._chain.read(spec, snapshot.page(), known, self._run.keep_alive)
        result = dataclasses.replace(result, seconds={**result.seconds, "render": snapshot.seconds})
        with self._holding():
            model = {"model": occurrences.safe(result.model)[:300]} if result.model else {}
            shown = {} if self._tally.failures else {"snapshot": snapshot}
            self._run.fell_back |= result.fell_back
            self._note(output_text, fell_back=self._run.fell_back, **model, **shown)
            if self._occurrence and self._occurrence.unread_id == snapshot.pk and not result.model_failed:
                self._save_occurrence(unread=None)
            blocked = result.status is Status.BLOCKED
            self._tally.blocks += blocked
            self._tally.pages += not blocked
            # A correction that came meanwhile must not be overwritten by what the old recipe read.
            as_it_was = {"edition": edition, "active": True, "recipe_json": target.recipe_json}
            if not Target.objects.filter(pk=target.pk, **as_it_was).exists():
                self._fail(target, "The job was edited while its page was being read.")
            elif blocked or result.status is Status.FAILED:
                self._fail(target, result.reason, refused=blocked, final=blocked and bool(target.name))
            elif checks.found_nothing(result):
                self._fail(target, checks.NOTHING_FOUND)
            else:
                self._judge(target, snapshot, result, baseline)

    def _judge(self, target: Target, snapshot: Snapshot, result: Result, baseline: Baseline) -> None:
        spec, must_pass = self._spec, self._date_to_pass(target)
        verdict = checks.judge(spec, result, baseline, windows.local_day(spec, snapshot.taken_at), must_pass)
        reading = readings.record(spec, target, self._run, snapshot, self._day, result, verdict)
        if result.method != "recipe":
            self._lent = None
        if verdict.action is Action.HOLD:
            self._tally.held.append(_named(target, verdict.reason))
        elif must_pass and reading.in_force_on <= must_pass:
            self._tally.waiting = _named(target, f"{spec.date_field} is still {reading.in_force_on}.")
        if verdict.action is Action.HOLD or not must_pass or reading.in_force_on > must_pass:
            Target.objects.filter(pk=target.pk).update(ended_in=self._occurrence)
        if self._occurrence and verdict.action is not Action.LOOK_AGAIN:
            self._save_occurrence(unwritten=reading)

    def _date_to_pass(self, target: Target) -> date | None:
        if (slot := self._slot) is None or not self._spec.advance_in(slot.window):
            return None
        earlier = history.visits(target).filter(read_at__lt=slot.opens_at)
        before = earlier.values_list("in_force_on", flat=True).first()
        return checks.date_to_pass(self._spec, slot.window, slot.day, before)

    def _fail(self, target: Target, reason: str, *, refused: bool = False, final: bool = False) -> None:
        """With `final`, trying again in this window would find the same."""
        self._tally.failures.append(_named(target, reason))
        self._tally.refused |= refused
        row = Target.objects.filter(pk=target.pk)
        if refused or (final and self._occurrence):
            status.trouble(row, JobState.BLOCKED if refused else JobState.FAILED, reason)
        else:
            row.filter(trouble="").update(reason=occurrences.safe(reason))
        if final:
            row.update(ended_in=self._occurrence)

    def _save_occurrence(self, **fields: Any) -> None:
        assert self._occurrence
        for name, value in fields.items():
            setattr(self._occurrence, name, value)
        self._occurrence.save(update_fields=list(fields))

    def _note(self, output_text: str, **fields: object) -> None:
        self._run.log = (self._run.log + output_text)[-LOG_CHARACTERS:]
        self._run.heartbeat(log=self._run.log, **fields)

    @contextlib.contextmanager
    def _holding(self) -> Iterator[None]:
        # The definition is not loaded again, since it grows with the number of URLs.
        with Job.locked(self._job.pk, "id"):
            self._run.hold()
            yield


def _named(target: Target, text: str) -> str:
    return f"{target.name}: {text}" if target.name else text
