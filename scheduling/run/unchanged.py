"""A page that is as it was at the last reading gives the same result, so it need not be read again.

Only the result is spared. It is judged, dated and published as any other, and shares the earlier snapshot.
"""

import copy
import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from extraction.page import Page
from extraction.result import Result, dumps
from scheduling import history
from scheduling.config.spec import JobSpec
from scheduling.models import Snapshot, Target
from scheduling.rules import checks, windows
from scheduling.rules.checks import Baseline
from scheduling.run import readings

#: After this a page is read again in any case, so that an upgrade's mends reach it.
LIFETIME = timedelta(days=7)
_DATE = re.compile(r'"\d{4}-\d\d-\d\d"')


@dataclass(frozen=True)
class Earlier:
    snapshot: Snapshot
    result: Result

    def etag_for(self, spec: JobSpec) -> str:
        """Never for a browser: a page that a script fills answers 304 while its values change."""
        is_whole = not spec.browser and spec.max_pages == 1 and self.snapshot.url == spec.url
        return self.snapshot.etag if is_whole else ""

    def seen_again(self, at: datetime, seconds: float) -> tuple[Snapshot, Result]:
        """The stored row keeps the time of its own visit."""
        snapshot = copy.copy(self.snapshot)
        snapshot.taken_at, snapshot.seconds = at, seconds
        return snapshot, replace(self.result, seconds={"render": seconds})


def has_etag(target: Target) -> bool:
    return bool(history.visits(target).values_list("snapshot__etag", flat=True).first())


def was_last_seen(target: Target, page: Page) -> bool:
    """Whether the last published reading is of this very page."""
    snapshot = Snapshot.objects.filter(pk=history.visits(target).values("snapshot")[:1]).first()
    saved = snapshot.page() if snapshot else None
    return saved is not None and (saved.url, saved.status, saved.html) == (page.url, page.status, page.html)


def earlier(target: Target, spec: JobSpec, now: datetime) -> Earlier | None:
    """The last published reading, if a replay of its page would give the same today. `target` is fresh."""
    last = history.visits(target).first()
    if last is None or last.edition != target.edition or last.decided_by or target.moved:
        return None
    snapshot, result = last.snapshot, last.result
    if snapshot is None or not timedelta(0) <= now - snapshot.taken_at < LIFETIME:
        return None
    if (result.method, result.locale, result.recipe) != ("recipe", spec.locale, target.recipe):
        return None
    # A date with no year takes one from the day of the visit.
    has_dates = result.in_force_on or _DATE.search(dumps(result.data))
    if has_dates and windows.local_day(spec, snapshot.taken_at) != windows.local_day(spec, now):
        return None
    return Earlier(snapshot, result)


def baseline_if_passing(target: Target, spec: JobSpec, result: Result) -> Baseline | None:
    """None if the job's checks now hold it: its reviewer needs the other candidates, and so a reading."""
    baseline = readings.baseline(target)
    return None if any(checks.failed_checks(spec, result.data, baseline.past)) else baseline
